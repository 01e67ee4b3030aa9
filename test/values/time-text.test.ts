import { describe, expect, test } from 'vitest';
import { Text, textOf } from '../../src/values/text.js';
import {
  civilDay,
  civilFromDays,
  civilMonth,
  civilYear,
  dayOfWeek,
  daysFromCivil,
} from '../../src/values/time/calendar.js';
import { compareIntervals } from '../../src/values/time/interval.js';
import { DAY, floorTo, HOUR, remainderOf, unitsOf } from '../../src/values/time/micros.js';
import {
  parseDate,
  parseInterval,
  parseTime,
  parseTimestamp,
  parseTimestamptz,
  timestampKind,
} from '../../src/values/time/parse.js';
import { formatKind, strptimeParser } from '../../src/values/time/pattern.js';
import { checkZone } from '../../src/values/time/zones.js';
import { call, print, seeded } from './time-harness.js';

const iso = (value) => (value === undefined ? undefined : print({ kind: 'timestamptz' }, value, 'Asia/Tokyo', 'iso'));
const text = (value) => ['text', value];

test('the calendar agrees with Date', () => {
  const random = seeded(1);
  for (let i = 0; i < 3000; i++) {
    const days = i < 1500 ? 10_000 + i : random(-2_440_588, 99_000_000);
    const date = new Date(days * 86_400_000);
    const civil = civilFromDays(days);
    const parts = [civilYear(civil), civilMonth(civil), civilDay(civil)];
    expect([...parts, dayOfWeek(days), daysFromCivil(...parts)]).toEqual([
      date.getUTCFullYear(),
      date.getUTCMonth() + 1,
      date.getUTCDate(),
      date.getUTCDay(),
      days,
    ]);
  }
});

test('rounding down in doubles is exact up to the last safe integer', () => {
  for (const unit of [1000, 700_001, HOUR, DAY]) {
    const last = Number.MAX_SAFE_INTEGER - (Number.MAX_SAFE_INTEGER % unit);
    for (const value of [last - 1, last, Number.MAX_SAFE_INTEGER, 1].flatMap((value) => [value, -value])) {
      const rest = ((BigInt(value) % BigInt(unit)) + BigInt(unit)) % BigInt(unit);
      const floor = BigInt(value) - rest;
      expect([remainderOf(value, unit), floorTo(value, unit), unitsOf(value, unit)].map(BigInt)).toEqual([
        rest,
        floor,
        floor / BigInt(unit),
      ]);
    }
  }
});

describe('ISO text', () => {
  test('no parser drops a part', () => {
    const texts = ['2024-01-05', '2024-01-05 10:30', '2024-01-05T10:30:00,5+01:00', '10:30', '20240105'].map(textOf);
    const accepted = (parse) => texts.map((value) => parse(value, 'UTC') !== undefined);
    expect(texts.map(timestampKind)).toEqual(['date', 'timestamp', 'timestamptz', undefined, undefined]);
    expect(accepted(parseDate)).toEqual([true, false, false, false, false]);
    expect(accepted(parseTimestamp)).toEqual([true, true, false, false, false]);
    expect(accepted(parseTimestamptz)).toEqual([true, true, true, false, false]);
    expect(accepted(parseTime)).toEqual([false, false, false, true, false]);
  });

  test.each(['0001-01-01T00:00:00Z', '9999-12-31T23:59:59.999999Z', '1969-12-31T23:59:59.5Z'])(
    '%s prints as it was read',
    (value) => expect(iso(parseTimestamptz(textOf(value), 'Asia/Tokyo'))).toBe(value),
  );

  test('day and month are never guessed', () => {
    expect(() => call('::date', [text('01/02/2024')])).toThrow(
      expect.objectContaining({
        code: 'INVALID_VALUE',
        value: '01/02/2024',
        hint: expect.stringContaining('strptime'),
      }),
    );
    for (const value of ['01-02-03', '1.2.2024 10:30', '05 Jan 24'])
      expect(() => call('::timestamp', [text(value)])).toThrow(value);
  });
});

test.each([
  ['2024-01-15T10:30:15.125+01:30', (value) => parseTimestamptz(value, 'UTC')],
  ['10:30:15.25 PM', parseTime],
  ['15/Jan/2024:10:30:15 +0130', strptimeParser('%d/%b/%Y:%H:%M:%S %z', 'UTC')],
  ['2024 15 September', strptimeParser('%Y %d %B', 'UTC')],
  ['-1700000000', strptimeParser('%s', 'UTC')],
])('bytes after the end of %s are not read', (source, parse) => {
  const whole = textOf(source);
  for (let length = 0; length <= source.length; length++) {
    const padded = textOf(`${source.slice(0, length)}\0\0\0\0`);
    const alone = parse(new Text(padded.bytes, padded.start, padded.start + length));
    parse(textOf('something else'));
    expect(parse(new Text(whole.bytes, whole.start, whole.start + length))).toBe(alone);
  }
  expect(parse(whole)).toBeDefined();
});

describe('strptime', () => {
  test.each([
    ['%d/%b/%Y:%H:%M:%S %z', '10/Oct/2000:13:55:36 -0700', '2000-10-10T20:55:36Z'],
    ['%d.%m.%Y', '5.3.2024', '2024-03-05T00:00:00Z'],
    ['%m/%d/%Y %I:%M %p', '03/05/2024 12:07 am', '2024-03-05T00:07:00Z'],
    ['%F %H:%M %p', '2024-03-05 03:07 PM', '2024-03-05T15:07:00Z'],
    ['%y%m%d %T,%f', '690305 01:02:03,04', '1969-03-05T01:02:03.04Z'],
    ['%a %b %e %T %Z %Y', 'Tue MAR  5 01:02:03 CET 2024', '2024-03-05T00:02:03Z'],
    ['%B %-d, %Y', 'September 9, 9999', '9999-09-09T00:00:00Z'],
    ['%G-W%V-%u', '2020-W53-7', '2021-01-03T00:00:00Z'],
    ['%Y年%j', '2024年060', '2024-02-29T00:00:00Z'],
    ['%s', '1700000000', '2023-11-14T22:13:20Z'],
    ['%d.%m.%Y', '30.02.2024', undefined],
    ['%d.%m.%Y', '05.03.24', undefined],
    ['%d.%m.%y', '05.03.2024', undefined],
    ['%d.%m.%Y', '05.03.2024 10:30', undefined],
    ['%d.%m.%Y %H', '05.03.2024 24', undefined],
    ['%d.%m.%Y %I %p', '05.03.2024 13 PM', undefined],
  ])('%s reads %s', (format, value, expected) => {
    const parse = strptimeParser(format, 'UTC');
    expect([value, value, '', value].map((source) => iso(parse(textOf(source))))).toEqual([
      expected,
      expected,
      undefined,
      expected,
    ]);
  });

  test('a text with no offset is in the given zone', () =>
    expect(iso(strptimeParser('%F %R', 'Europe/Berlin')(textOf('2024-07-01 12:00')))).toBe('2024-07-01T10:00:00Z'));

  test('a format tells its parts', () =>
    expect(['%d.%m.%Y', '%c', '%F %T%z'].map(formatKind)).toEqual(['date', 'timestamp', 'timestamptz']));

  test('mistakes are named', () => {
    expect(() => formatKind('%Y-%q')).toThrow('"%q"');
    expect(() => call('strptime', [text('soon'), text('%F')])).toThrow(/"soon".*"%F"/);
    expect(() => call('strptime', [text('+0100'), text('%z')], { constant: false })).toThrow('must be a constant');
    expect(call('try_strptime', [text('soon'), text('%F')])).toBeNull();
  });
});

test('strftime', () => {
  const format = text('%a %A %b %B %e|%-d %j %U %W %G-%V-%u %y %l%p %T.%f %g %n %z %:z %Z %s %%');
  expect(
    call('strftime', [['timestamptz', '2023-01-01 14:05:06.012345'], format], { timezone: 'America/New_York' }),
  ).toBe(
    'Sun Sunday Jan January  1|1 001 01 00 2022-52-7 23  2PM 14:05:06.012345 012 012345000 -0500 -05:00 EST 1672599906 %',
  );
});

test("the present is the statement's start, in the session zone", () => {
  const inTokyo = (name, ...args) => call(name, args, { timezone: 'Asia/Tokyo' });
  expect(['now', 'localtimestamp', 'current_date', 'localtime'].map((name) => inTokyo(name))).toEqual([
    '2024-03-06 08:30:00+09',
    '2024-03-06 08:30:00',
    '2024-03-06',
    '08:30:00',
  ]);
  expect(['now', 'today', 'yesterday 10:00'].map((word) => inTokyo('::timestamp', text(word)))).toEqual([
    '2024-03-06 08:30:00',
    '2024-03-06 00:00:00',
    '2024-03-05 10:00:00',
  ]);
  expect(inTokyo('age', ['timestamp', '2023-03-05'])).toBe('1 year 1 day');
});

test('the timezone option', () => {
  expect(print({ kind: 'timestamptz' }, 0, '+05:30')).toBe('1970-01-01 05:30:00+05:30');
  expect(print({ kind: 'timestamptz' }, 0, 'america/new_york')).toBe('1969-12-31 19:00:00-05');
  for (const name of ['Mars/Olympus', 'BST', 'IST', 'UTC+3', '+25', '']) {
    expect(() => checkZone(name)).toThrow(expect.objectContaining({ code: 'INVALID_OPTION' }));
  }
});

test('intervals compare by length', () => {
  const compare = (a, b) => Math.sign(compareIntervals(parseInterval(textOf(a)), parseInterval(textOf(b))));
  expect([
    compare('1 month', '720 hours'),
    compare('1 day -1 us', '24 hours'),
    compare('1000 years 1 us', '1000 years'),
  ]).toEqual([0, -1, 1]);
});
