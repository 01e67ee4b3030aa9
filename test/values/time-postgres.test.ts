import { PGlite } from '@electric-sql/pglite';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { call, orError, seeded } from './time-harness.js';

const pg = new PGlite();
beforeAll(async () => {
  await pg.exec(`CREATE FUNCTION attempt(expression text) RETURNS text LANGUAGE plpgsql AS $$
    DECLARE result text;
    BEGIN EXECUTE 'SELECT (' || expression || ')::text' INTO result; RETURN result;
    EXCEPTION WHEN data_exception OR feature_not_supported THEN RETURN 'error'; END $$`);
});
afterAll(() => pg.close());

function sqlOf(name, args) {
  const list = args.map(
    ([kind, text]) => `${text === null ? 'NULL' : `'${text}'`}::${kind === 'double' ? 'float8' : kind}`,
  );
  if (name.startsWith('::')) return list[0] + name;
  if (name === 'interval_of') return `INTERVAL '${args[0][1]}' ${args[1][1]}`;
  if (name === 'extract') return `trim_scale(round(pg_catalog.extract(${list}), 12))`;
  if (/^\w/.test(name)) return `pg_catalog.${name}(${list})`;
  return list.length === 1 ? `${name} ${list[0]}` : list.join(` ${name} `);
}

/** Each case is a name and its arguments. */
async function agree(cases, options = {}) {
  await pg.exec(`SET timezone = '${options.timezone ?? 'UTC'}'`);
  const expressions = cases.map(([name, ...args]) => sqlOf(name, args));
  const { rows } = await pg.query('SELECT attempt(e) FROM unnest($1::text[]) e', [expressions]);
  const differences = cases.flatMap(([name, ...args], i) => {
    const ours = orError(() => call(name, args, options));
    return ours === rows[i].attempt ? [] : [`${expressions[i]}: ${ours}, not ${rows[i].attempt}`];
  });
  expect(differences.slice(0, 25)).toEqual([]);
  expect(rows.some((row) => row.attempt !== 'error')).toBe(true);
}

const random = seeded(20_240_305);
const pick = (list) => list[random(0, list.length - 1)];
const times = (count, make) => Array.from({ length: count }, make);
const pad = (value, width = 2) => String(value).padStart(width, '0');
const text = (value) => ['text', value];
const integer = (low, high) => ['integer', random(low, high)];

const year = () =>
  pick([random(1971, 2037), random(1971, 2037), random(1, 9999), pick([1, 1684, 1685, 2000, 2255, 2256, 9999])]);
const day = (y = year()) =>
  `${pad(y, 4)}-${pick([`${pad(random(1, 12))}-${pad(random(1, 28))}`, pick(['01-01', '01-31', '03-31', '12-31'])])}`;
const clock = () =>
  `${pad(random(0, 23))}:${pad(random(0, 59))}:${pad(random(0, 59))}${pick(['', '.5', `.${pad(random(0, 999_999), 6)}`])}`;
const era = () => (random(0, 15) === 0 ? ' BC' : '');
const amount = (limit) => pick([0, random(0, limit), random(-limit, limit)]);
/** Around the changes of 2024 in New York, Berlin and Lord Howe, and that of 2018 in São Paulo. */
const nearChange = () =>
  `${pick(['2024-03-09', '2024-03-10', '2024-11-03', '2024-03-31', '2024-10-27', '2024-04-07', '2024-10-06', '2018-11-04', '2018-02-17'])} ${pad(pick([0, 1, 2, 3, 23]))}:${pick(['00', '15', '30'])}`;

const make = {
  date: () => day() + era(),
  time: clock,
  timestamp: () => pick([`${day()} ${clock()}${era()}`, `${day()} ${clock()}`, nearChange()]),
  timestamptz: () => pick([`${day()} ${clock()}`, nearChange()]) + pick(['', 'Z', '-05', '+0130']),
  interval: () =>
    `${amount(30)} mons ${amount(70)} days ${amount(200)} hours ${amount(5000)}${pick(['', '.25', '.000001'])} secs`,
  integer: () => random(-50_000, 50_000),
  double: () => pick([random(-9, 9), random(-5000, 5000) / 1000, 1 / 3]),
};
const any = (kind) => [kind, make[kind]()];
const sample = (count, name, kinds) => times(count, () => [name, ...kinds.split(' ').map(any)]);

const UNITS =
  'microseconds milliseconds second minute hour day week month quarter year decade century millennium'.split(' ');
const FIELDS = [
  ...UNITS,
  ...'dow isodow doy isoyear epoch julian timezone timezone_hour timezone_minute YEARS constructor'.split(' '),
];
const KINDS = ['date', 'time', 'timestamp', 'timestamptz', 'interval'];
const ZONES = [
  'UTC',
  'America/New_York',
  'Europe/Berlin',
  'Australia/Lord_Howe',
  'America/Sao_Paulo',
  'Asia/Kathmandu',
];

describe.each(ZONES)('in %s', (timezone) => {
  test('casts', () =>
    agree(
      [
        ...['date', 'timestamp', 'timestamptz'].flatMap((from) =>
          ['date', 'timestamp', 'timestamptz'].flatMap((to) => sample(20, `::${to}`, from)),
        ),
        ...['timestamp', 'timestamptz', 'interval'].flatMap((from) => sample(10, '::time', from)),
        ...sample(5, '::interval', 'time'),
        ...sample(5, 'date', 'timestamptz'),
      ],
      { timezone },
    ));

  test('arithmetic', () => {
    const both = [
      'date integer',
      'date interval',
      'time interval',
      'timestamp interval',
      'timestamptz interval',
      'interval interval',
    ];
    return agree(
      [
        ...[...both, 'date time', 'time date', 'integer date', 'interval timestamptz'].flatMap((kinds) =>
          sample(10, '+', kinds),
        ),
        ...[...both, 'date date', 'time time', 'timestamp timestamp', 'timestamptz timestamptz', 'interval'].flatMap(
          (kinds) => sample(10, '-', kinds),
        ),
        ...times(30, () => ['+', ['timestamptz', nearChange()], ['interval', pick(['1 day', '24 hours', '1 hour'])]]),
        ...sample(30, '*', 'interval double'),
        ...sample(5, '*', 'double interval'),
        ...sample(30, '/', 'interval double'),
        ...sample(30, 'age', 'timestamp timestamp'),
        ...sample(30, 'age', 'timestamptz timestamptz'),
        ...['justify_days', 'justify_hours', 'justify_interval'].flatMap((name) => sample(20, name, 'interval')),
      ],
      { timezone },
    );
  });

  test.each([true, false])('extract, with a constant field: %s', (constant) =>
    agree(
      FIELDS.flatMap((field) =>
        KINDS.flatMap((kind) => [
          ['extract', text(field), any(kind)],
          ['date_part', text(field), any(kind)],
        ]),
      )
        // The last digit of a double depends on the order in which its parts are added.
        .filter(([name, [, field]]) => name === 'extract' || !/^(epoch|julian|second|milliseconds)$/.test(field)),
      { timezone, constant },
    ),
  );

  test('truncation and bins', () => {
    const widths = ['15 minutes', '1 day', '7 days 1 hour', '0.7 seconds', '1 month', '0', '-1 hour'];
    return agree(
      [
        ...UNITS.flatMap((unit) =>
          ['timestamp', 'timestamptz', 'interval'].flatMap((kind) =>
            times(4, () => ['date_trunc', text(unit), any(kind)]),
          ),
        ),
        ...UNITS.map((unit) => ['date_trunc', text(unit), any('timestamptz'), text(pick(ZONES))]),
        ...['timestamp', 'timestamptz'].flatMap((kind) =>
          times(20, () => ['date_bin', ['interval', pick(widths)], any(kind), any(kind)]),
        ),
      ],
      { timezone },
    );
  });

  test('AT TIME ZONE', () => {
    const zones = [...ZONES, 'asia/tokyo', 'PST', 'CET', 'BST', '+05:30', '-8', 'UTC+3', 'Etc/GMT-2', 'Mars/Olympus'];
    return agree(
      ['timestamp', 'timestamptz'].flatMap((kind) => [
        ...zones.map((zone) => ['timezone', text(zone), any(kind)]),
        ['timezone', text('Asia/Tokyo'), any('date')],
        ...['-8 hours', '5:30', '1 day'].map((offset) => ['timezone', ['interval', offset], any(kind)]),
      ]),
      { timezone },
    );
  });

  test('to_char', () => {
    const patterns = [
      'YYYY-MM-DD HH24:MI:SS.US OF',
      'Day, Month DDth YYYY BC',
      'FMDay FMMonth FMDDTH, FMHH12:MI a.m. DY dy Mon MON month',
      'IYYY IYY IY I IW ID IDDD DDD D WW W CC Q J RM rm FMRM',
      'YYY YY Y SSSS MS FF1 FF4 FMMS TZH:TZM "Q"Q "a \\"b\\"" é yyyy-mm-dd"T"hh24 TMMonth',
    ];
    return agree(
      patterns.flatMap((pattern) =>
        ['timestamp', 'timestamptz'].flatMap((kind) => times(10, () => ['to_char', any(kind), text(pattern)])),
      ),
      { timezone },
    );
  });
});

test('the abbreviations of zones', async () => {
  for (const timezone of ZONES.slice(0, 3)) {
    await agree(
      ['2024-01-01', '2024-07-01'].map((date) => ['to_char', ['timestamptz', date], text('TZ tz')]),
      { timezone },
    );
  }
});

test('to_char of intervals and times', () =>
  agree(
    ['HH24:MI:SS', 'YYYY MM DD HH12 MI SS MS US', 'FMHH24 SSSS DDD', 'Mon', 'Day'].flatMap((pattern) =>
      ['interval', 'time'].flatMap((kind) => times(10, () => ['to_char', any(kind), text(pattern)])),
    ),
  ));

test('dates and timestamps from text', () => {
  const texts = `2024-1-5|2024-01-05T10:30|2024-01-05t10:30:00z|2024-02-29|2023-02-29|2024-13-01|2024-00-10|0000-01-01|0001-01-01|9999-12-31 23:59:59.999999
    |2024-01-05 24:00:00|2024-01-05 24:00:01|2024-01-05 23:59:60|2024-01-05 10:60|2024-01-05 10:30:00.1234565|2024-01-05 10:30:00.9999999
    |2024-01-05 1:05 PM|2024-01-05 12:05am|2024-01-05 13:05 PM|2024-01-05 10:30:00 +0530|2024-01-05 10:30:00-04:56:02|2024-01-05 10:30+5|2024-01-05 10:30+16
    |2024-01-05 10:30:00 UTC|2024-01-05 10:30 Europe/Berlin|2024-07-05 10:30 PST|2024-01-05 10:30 UTC+3|2024-01-05 10:30 Nowhere/Land|2024-01-05 +02
    |January 5, 2024|5 Jan 2024|05-JAN-2024|2024-Jan-05|Sept 5 2024|Fri, 05 Jan 2024 10:30:00 GMT|Fri Jan 5 10:30:00 2024 EST|Fri Jan 05 10:30:00 +0100 2024
    |20240105|20240105T103000|20240105 103000|20240105T103000Z|20240105T103000-0500|2024/01/05|2024.01.05 10:30|2024-01-05 1:2:3|epoch| 2024-01-05 |0044-03-15 BC|12345-01-01
    |4714-11-24 BC|294276-12-31 23:59:59|2024-01|2024|x||2024-01-05x|2024-01-05 10|2024-01-05 10:30:00 x|February 30, 2024|10:30`;
  return agree(
    texts
      .split(/\n *\||\|/)
      .flatMap((value) => ['date', 'timestamp', 'timestamptz'].map((kind) => [`::${kind}`, text(value)])),
    { timezone: 'America/New_York' },
  );
});

test('times from text', () => {
  const texts =
    '10:30|1:05:09.25|24:00|24:01|12:00 AM|12:00 PM|11:59:60|103000|1030|T10:30|10:30+02|10:30 PST|2024-01-05 10:30|2024-01-05|allballs|25:00|10|';
  return agree(texts.split('|').map((value) => ['::time', text(value)]));
});

test('intervals from text', () => {
  const texts = `1 day|1 year 2 months 3 days 4 hours 5 minutes 6 seconds|1.5 years|1.55 months|1.5 weeks|-1.5 days|0.1 hour|1.5 ms|2.5 us|.5 s|1 decade 1 century 1 millennium
    |1:30|1:30:00|-1:30:15.5|1:30.5|100:00:00|1:60|1 2:03:04|-1 +2:03|-1 days +02:03:00|1-6|-1-6|1-12|1-2 3 4:05:06|5|1 day 5|@ 1 day ago|1 day -2 hours ago|1d2h3m|1 HR 30 MINS|- 1 day
    |1 day, 2 hours|1 day 1 day|1 hour 1:00|1 fortnight|day|1 2|ago||P1Y2M3DT4H5M6.5S|PT36H|P1.5Y|P2W|P-1M-2D|P0001-02-03T04:05:06|P|P1H|2147483648 days|178956971 years|0`;
  return agree(texts.split(/\n *\||\|/).map((value) => ['::interval', text(value)]));
});

test('an interval with its unit after it', () =>
  agree(
    ['year', 'month', 'day', 'hour', 'minute', 'second', 'minute to second', 'day to minute'].flatMap((unit) =>
      ['3', '-90', '1:30', '1.5', '1 year 2 months 3 days 04:05:06.7', 'x'].map((value) => [
        'interval_of',
        text(value),
        text(unit),
      ]),
    ),
  ));

test('reading by a template', () => {
  const pairs = `05 Dec 2000|DD Mon YYYY;2024-1-5 3:04 pm|YYYY-MM-DD HH12:MI AM;20240105103000|YYYYMMDDHH24MISS;5/1/24|DD/MM/YY;5/1/70|DD/MM/YY;5/1/2024|DD/MM/YY
    ;2024/01/05|YYYY-MM-DD;2024-01-05|YYYY-MM-DD HH24:MI:SS;2024-01-05 10:30:00|YYYY-MM-DD;  2024   JUNE|YYYY Month;2024-02-30|YYYY-MM-DD;2024-13-01|YYYY-MM-DD
    ;2024-01-05T10:30:00.25|YYYY-MM-DD"T"HH24:MI:SS.MS;2024 10:30:00.000123|YYYY HH24:MI:SS.US;2024-01-05 10:30 -03:30|YYYY-MM-DD HH24:MI TZH:TZM
    ;2024-01-05 10:30 -00:30|YYYY-MM-DD HH24:MI TZH:TZM;2024-01-05 10:30-03|YYYY-MM-DD HH24:MITZH;2024-01-05 10 +05:30|YYYY-MM-DD HH24 OF;2024-01-05 10 PST|YYYY-MM-DD HH24 TZ
    ;2024-366|YYYY-DDD;2023-366|YYYY-DDD;2020-53-7|IYYY-IW-ID;2020-01|IYYY-IW;2020-010|IYYY-IDDD;2024 10|YYYY WW;2460000|J;44-03-15 BC|YYYY-MM-DD BC;10:30|HH24:MI
    ;Friday, January 5th 2024|Day, Month DDth YYYY;2024 VIII|YYYY RM;2024-01-05 13|YYYY-MM-DD HH12;2024-01-05 12|YYYY-MM-DD HH;2024-01-05 00|YYYY-MM-DD HH12
    ;2024-01-05 03 PM|YYYY-MM-DD HH24 AM;2024-01-05 25|YYYY-MM-DD HH24;2024-01-05 3600|YYYY-MM-DD SSSS;2024-01-05 90000|YYYY-MM-DD SSSS;x|YYYY;2024 Foo|YYYY Mon
    ;2024-03-10 02:30|YYYY-MM-DD HH24:MI;2024年1月5日|YYYY年MM月DD日;10:30 -00:30 2024|HH24:MI TZH:TZM YYYY;202401|YYYYMMDD;20240105 103000|YYYYMMDD HH24MISS;2024 - 01 - 05|YYYY-MM-DD;2024-01-05|YYYY - MM - DD`;
  return agree(
    pairs
      .split(/\s*;/)
      .flatMap((pair) => ['to_timestamp', 'to_date'].map((name) => [name, ...pair.split('|').map(text)])),
    { timezone: 'America/New_York' },
  );
});

test('values from their parts', () => {
  const date = () => [integer(-50, 2500), integer(0, 13), integer(0, 32)];
  const time = () => [integer(-1, 24), integer(0, 60), ['double', random(-100, 6100) / 100]];
  return agree(
    [
      ...times(40, () => ['make_date', ...date()]),
      ...times(40, () => ['make_time', ...time()]),
      ...times(20, () => ['make_timestamp', ...date(), ...time()]),
      ...times(20, () => ['make_timestamptz', ...date(), ...time()]),
      ...times(20, () => ['make_timestamptz', ...date(), ...time(), text(pick([...ZONES, '+02', 'PST']))]),
      ...times(20, () => ['make_interval', ...times(random(0, 6), () => integer(-99, 99))]),
      ['make_interval', ...times(6, () => integer(-99, 99)), ['double', 1.2345678]],
      ...times(40, () => ['to_timestamp', ['double', random(-1e9, 1e9) * pick([1, 2.001, 50.5])]]),
      ...[1e18, 'NaN', 253_402_300_799].map((seconds) => ['to_timestamp', ['double', seconds]]),
    ],
    { timezone: 'Europe/Berlin' },
  );
});

test('overlaps', () => {
  const end = () => ['timestamp', pick([null, ...[1, 2, 3, 4].map((n) => `2024-01-0${n}`)])];
  const either = () => pick([end(), ['interval', pick([null, '1 day', '-2 days'])]]);
  return agree(times(300, () => ['overlaps', end(), either(), end(), either()]));
});

test('the ends of the range, and of safe integers', () => {
  const edges = [
    '2255-06-05 23:47:34.740991',
    '2255-06-05 23:47:34.740992',
    '1684-07-28 00:12:25.259009',
    '1684-07-28 00:12:25.259008',
    '294276-12-31 23:59:59.999999',
    '4714-11-24 BC',
  ];
  return agree(
    edges.flatMap((edge) => [
      ...['1 us', '-1 us', '1 day', '-1 month', '300000 years'].map((step) => [
        '+',
        ['timestamp', edge],
        ['interval', step],
      ]),
      ...['second', 'hour', 'day'].flatMap((unit) =>
        ['date_trunc', 'extract'].map((name) => [name, text(unit), ['timestamp', edge]]),
      ),
    ]),
  );
});
