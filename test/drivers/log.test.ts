import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { seededRandom } from '../harness.js';
import {
  COARSE,
  damaged,
  db,
  expectEverywhere,
  FINE,
  folder,
  isBlank,
  joined,
  linesOf,
  ROUNDS,
  rowsOf,
  typesOf,
} from './line-readers.js';

const N = null;
const STAMP = '[10/Oct/2000:13:55:36 -0700]';
const TIME = '2000-10-10 20:55:36+00';
const access = (request = 'GET / HTTP/1.1', rest = '200 5 "-" "curl"') => `1.2.3.4 - - ${STAMP} "${request}" ${rest}`;
const COMBINED = "read_log(?, format => 'combined')";
const SYSLOG = [
  'Jan  5 10:00:00 web1 sshd[123]: Failed password: é',
  '<13>Feb 15 10:00:01 web1 last message repeated 2 times',
  '2024-01-05T10:00:00.123456+01:00 web1 kernel: [1.5] up',
  '<34>1 2003-10-11T22:14:15.003Z host.example su - ID47 [a@1 x="]\\"y"][b] \ufeffhello',
  '<165>1 - - - 8710 - -',
];
const LOG4J = [
  '2024-01-05 10:00:00,123 [main] ERROR com.x.Foo - boom',
  '2024-01-05 10:00:01,123 INFO  [pool-1 [x]] org.Bar: ok: yes',
  '2024-01-05 10:00:02.123  WARN 123 --- [           main] o.s.Boot          : Started',
  '[2024-01-05 10:00:03,123] INFO Started it (kafka.Server)',
  '2024-01-05 10:00:04,123 - app.db - WARNING - slow',
];
const LOGFMT = ['at=2024-01-05T10:00:00Z level=info msg="a \\"b\\" c=d" n=1', 'n=2.5 level= msg="" é=x=y'];

describe('access logs', () => {
  test('the columns of combined', async () => {
    const line = `::1 id frank o ${STAMP} "GET /é?q=1 HTTP/2.0" 200 2326 "http://x/" "a \\"b\\" \\\\"`;
    await expectEverywhere(FINE, `SELECT *, _raw FROM ${COMBINED}`, line, [
      ['::1', 'id', 'frank o', TIME, 'GET', '/é?q=1', 'HTTP/2.0', '200', '2326', 'http://x/', 'a "b" \\', line],
    ]);
    expect(await typesOf(COMBINED, line)).toBe(
      'ip text, ident text, user text, time timestamptz, method text, path text, protocol text, status integer, bytes integer, referer text, agent text',
    );
  });

  test('a dash is NULL, and further fields are left out', async () => {
    const sql = `SELECT ident, user, status, bytes, referer, agent FROM ${COMBINED}`;
    expect(await rowsOf(sql, access('-', '000 - "-" "" 0.12 "more"'))).toEqual([[N, N, '0', N, N, '']]);
  });

  test.each([
    ['GET /a b HTTP/1.0', ['GET', '/a b', 'HTTP/1.0']],
    ['GET /', ['GET', '/', N]],
    ['GET /\\"x\\" HTTP/1.1', ['GET', '/"x"', 'HTTP/1.1']],
    ['M-SEARCH * HTTP/1.1', ['M-SEARCH', '*', 'HTTP/1.1']],
    ['GET HTTP/1.1', ['GET', N, 'HTTP/1.1']],
    ['\\x16\\x03\\x01 \\x00', [N, N, N]],
    ['GET', [N, N, N]],
    ['-', [N, N, N]],
    ['', [N, N, N]],
  ])('the request %j', async (request, parts) => {
    expect(await rowsOf(`SELECT method, path, protocol, status FROM ${COMBINED}`, access(request))).toEqual([
      [...parts, '200'],
    ]);
  });

  test.each([
    'junk',
    access().slice(0, -1),
    `example.org:80 ${access()}`,
    access().slice(0, 20) + access(),
    access().replace('10/Oct', '31/Sep'),
    access().replace('200 5', 'OK 5'),
  ])('%j stays as a row of NULLs', async (line) => {
    const rows = await rowsOf(`SELECT ip, time, status, _line, _raw FROM ${COMBINED}`, `${access()}\n\n${line}\n`);
    expect(rows[1]).toEqual([N, N, N, '3', line]);
    expect(db.notices.at(-1)).toMatch(/does not match 1 of the first 2/);
  });

  test('times agree with Date', async () => {
    const random = seededRandom(1);
    const cases = Array.from({ length: 500 }, () => {
      const seconds = random.below(4e9);
      const [zone, minutes] = random.pick([
        ['+0000', 0],
        ['-0330', -210],
        ['+0545', 345],
        ['+1400', 840],
      ]);
      const [, day, month, year, clock] = new Date(seconds * 1000 + minutes * 60_000).toUTCString().split(' ');
      return { seconds, line: access().replace(STAMP, `[${day}/${month}/${year}:${clock} ${zone}]`) };
    });
    const rows = await rowsOf(
      `SELECT extract(epoch FROM time)::bigint FROM ${COMBINED}`,
      cases.map(({ line }) => line).join('\n'),
    );
    expect(rows.flat().map(Number)).toEqual(cases.map(({ seconds }) => seconds));
  });

  test('a type that is asked for gets the text as it was written', async () => {
    const sql = "SELECT time, status FROM read_log(?, types => {'time': 'text'})";
    expect(await rowsOf(sql, access())).toEqual([[STAMP.slice(1, -1), '200']]);
  });
});

describe('a pasted log_format', () => {
  const FORMAT = `$remote_addr [$time_iso8601] "$request" $status up=$upstream_response_time \${uri}$is_args took the time $request_time`;
  const line = (upstream) =>
    `::1 [2024-01-05T10:00:00+01:00] "GET /a HTTP/1.1" 200 up=${upstream} /a? took the time 0.120 more\n`;
  const PASTED = 'read_log(?, format => ?)';

  test.each([
    FORMAT,
    `log_format  timed  '${FORMAT.slice(0, 13)}' # the client's\n   '${FORMAT.slice(13)}';`,
    `log_format timed escape=default "${FORMAT.replaceAll('"', '\\"')}";`,
  ])('%s', async (format) => {
    expect(await rowsOf(`SELECT * FROM ${PASTED}`, line('0.1') + line('-'), [format])).toEqual(
      ['0.1', N].map((upstream) => [
        '::1',
        '2024-01-05 09:00:00+00',
        'GET /a HTTP/1.1',
        'GET',
        '/a',
        'HTTP/1.1',
        '200',
        upstream,
        '/a?',
        '0.120',
      ]),
    );
  });

  test('a list of upstreams past the sample is one value, and makes its column text', async () => {
    const sql = `SELECT upstream_response_time, uri_is_args, count(*) FROM ${PASTED} GROUP BY 1, 2 ORDER BY 3`;
    const expected = [
      ['0.1, 0.2 : 0.3', '/a?', '1'],
      ['0.10', '/a?', '3000'],
    ];
    await expectEverywhere(COARSE, sql, line('0.10').repeat(3000) + line('0.1, 0.2 : 0.3'), expected, [FORMAT]);
  });

  test('literals at both ends, and tabs', async () => {
    const rows = await rowsOf(`SELECT * FROM ${PASTED}`, '{"a":"x\\"y"}\t7 8\n{"b":"x"}\t7', ['{"a":"$a"}\\t$b']);
    expect(rows).toEqual([
      ['x"y', '7 8'],
      [N, N],
    ]);
  });
});

test('syslog', async () => {
  await expectEverywhere(FINE, "SELECT * FROM read_log(?, format => 'syslog')", SYSLOG.join('\n'), [
    ['Jan  5 10:00:00', 'web1', 'sshd', '123', 'Failed password: é', N, N, N],
    ['Feb 15 10:00:01', 'web1', N, N, 'last message repeated 2 times', '13', N, N],
    ['2024-01-05T10:00:00.123456+01:00', 'web1', 'kernel', N, '[1.5] up', N, N, N],
    ['2003-10-11T22:14:15.003Z', 'host.example', 'su', N, 'hello', '34', 'ID47', '[a@1 x="]\\"y"][b]'],
    [N, N, N, '8710', N, '165', N, N],
  ]);
  expect(await rowsOf('SELECT time FROM ?', SYSLOG[2])).toEqual([['2024-01-05 09:00:00.123456+00']]);
  const dated = "SELECT strptime('2024 ' || time, '%Y %b %d %H:%M:%S') FROM ?";
  expect(await rowsOf(dated, SYSLOG[0])).toEqual([['2024-01-05 10:00:00']]);
  expect(db.notices.at(-1)).toMatch(/has no year/);
});

test('log4j, with a stack trace', async () => {
  const trace = '\njava.lang.Error: x\n\n\tat a.b(C.java:1)';
  const text = `Starting\n${LOG4J[0]}${trace}\n\n${LOG4J.slice(1).join('\n')}`;
  await expectEverywhere(FINE, "SELECT *, _line FROM read_log(?, format => 'log4j')", text, [
    [N, N, N, N, N, '1'],
    ['2024-01-05 10:00:00.123', 'ERROR', 'main', 'com.x.Foo', `boom${trace}`, '2'],
    ['2024-01-05 10:00:01.123', 'INFO', 'pool-1 [x]', 'org.Bar', 'ok: yes', '7'],
    ['2024-01-05 10:00:02.123', 'WARN', 'main', 'o.s.Boot', 'Started', '8'],
    ['2024-01-05 10:00:03.123', 'INFO', N, N, 'Started it (kafka.Server)', '9'],
    ['2024-01-05 10:00:04.123', 'WARNING', N, 'app.db', 'slow', '10'],
  ]);
});

describe('logfmt', () => {
  const SOURCE = "read_log(?, format => 'logfmt')";

  test('values', () =>
    expectEverywhere(
      FINE,
      `SELECT * FROM ${SOURCE}`,
      [...LOGFMT, 'no pairs', 'n=1 msg="open', 'n=1 word n=3'].join('\n'),
      [
        ['2024-01-05 10:00:00+00', 'info', 'a "b" c=d', '1.0', N],
        [N, N, '', '2.5', 'x=y'],
        [N, N, N, N, N],
        [N, N, N, N, N],
        [N, N, N, '3.0', N],
      ],
    ));

  test('a key past the sample is a column', async () => {
    const text = `${'a=1 b=x\n'.repeat(20_000)}late=7 a=2\n`;
    await expectEverywhere(COARSE, `SELECT * FROM ${SOURCE} WHERE a = 2`, text, [['2', N, '7']]);
    await expectEverywhere(COARSE, `SELECT sum(late) FROM ${SOURCE}`, text, [['7']]);
  });
});

describe('pattern and start', () => {
  test('groups are typed from their values', async () => {
    const pattern = '^(?P<who>\\S+) (paid|got) (?<amount>\\S+)(?: on (?<day>\\S+))? zip (?<zip>\\d+)';
    const text = 'Zoë paid 0.10 on 2024-01-05 zip 02134\n😀 got - zip 10001\nother\n';
    const source = 'read_log(?, pattern => ?)';
    const expected = [
      ['Zoë', '0.10', '2024-01-05', '02134'],
      ['😀', N, N, '10001'],
      [N, N, N, N],
    ];
    await expectEverywhere(FINE, `SELECT * FROM ${source}`, text, expected, [pattern]);
    expect(await typesOf(source, text, [pattern])).toMatch(/^who text, amount decimal.*, day date, zip text$/);
  });

  test('a value past the sample widens its column', () =>
    expectEverywhere(
      COARSE,
      "SELECT sum(n) FROM read_log(?, pattern => 'n (?<n>.*)')",
      `${'n 1\n'.repeat(30_000)}n 1.5`,
      [['30001.5']],
    ));

  test('a pattern that would backtrack without end', async () => {
    const sql = "SELECT a FROM read_log(?, pattern => '^(?<a>(a+)+)$')";
    expect(await rowsOf(sql, `${'a'.repeat(200)}!\naa`)).toEqual([[N], ['aa']]);
  });

  test('a record longer than a block', async () => {
    const long = `# b${'\n  more'.repeat(50_000)}`;
    const sql = "SELECT length(record), _line FROM read_log(?, start => '^#')";
    await expectEverywhere(COARSE, sql, `# a\n${long}\n# c`, [
      ['3', '1'],
      [String(long.length), '2'],
      ['3', '50003'],
    ]);
  });
});

describe('a bare path', () => {
  const firstColumns = async (content, name) =>
    Object.keys((await db.query('SELECT * FROM ?', [folder.write(content, name)]))[0]).join();

  test.each([
    ['access.log', `\ufeff${access()}\r\n`, /^ip,.*,agent$/],
    ['access.log.1', `cut off"\n${access()}\n${access()}`, /^ip,.*,agent$/],
    ['access.log.2.gz', gzipSync(access()), /^ip,.*,agent$/],
    ['web.txt', access('GET /', '200 5'), /^ip,.*,bytes$/],
    ['vhosts.log', `example.org:80 ${access()}`, /^host,port,ip,/],
    ['messages', SYSLOG.join('\n'), /^time,host,app/],
    ['app.log', LOG4J.join('\n'), /^time,level,thread/],
    ['service.log', LOGFMT[0], /^at,level,msg,n$/],
    ['table.log', 'a\tb\n1\t2\n', /^a,b$/],
    ['table.txt', 'time host state\n2024-01-05T10:00:00 a up\n2024-01-05T10:00:01 b up\n', /^time,host,state$/],
    ['headless.txt', '2024-01-05T10:00:00 1 2\n2024-01-05T10:00:01 3 4\n', /^c1,/],
    ['urls.txt', '1,/a?b=1\n2,/a?b=2\n', /^c1,c2$/],
  ])('%s', async (name, content, columns) => expect(await firstColumns(content, name)).toMatch(columns));
});

test.each([
  ["read_log(?, format => 'combind')", /no log format "combind"/],
  ["read_log(?, format => 'common', pattern => '(?<a>.)')", /not both/],
  ["read_log(?, pattern => '(a)')", /no named group/],
  ["read_log(?, start => '(')", /invalid regular expression/],
  ["read_log(?, format => 'logfmt')", /no key=value pair/],
  ['read_log(?)', /none of the named log formats/],
])('%s is refused', (source, message) => expect(rowsOf(`SELECT * FROM ${source}`, 'text')).rejects.toThrow(message));

describe('damaged logs', () => {
  const LINES = [
    access(),
    access('POST /\\"é\\" HTTP/1.0', '404 - "http://x" "a \\\\" 1'),
    ...SYSLOG,
    ...LOG4J,
    ...LOGFMT,
  ];
  const randomLog = (random, lines, count) =>
    joined(
      random,
      Array.from({ length: count }, () =>
        random.below(8) === 0 ? random.pick(['', ' ']) : damaged(random, random.pick(lines)),
      ),
    );

  test.each([
    ["format => 'combined'", LINES.slice(0, 2)],
    ["format => 'syslog'", SYSLOG],
    ["format => 'logfmt'", LOGFMT],
    ["format => 'log4j'", LOG4J],
    ["pattern => '(?<a>\\S+) (?<b>.*)', start => '^[12]'", LINES],
  ])('%s loses no line, however the file is cut', async (options, lines) => {
    const random = seededRandom(options.length);
    const sql = `SELECT _line, _raw, * FROM read_log(?, ${options})`;
    for (let round = 0; round < 4 * ROUNDS; round++) {
      const isLong = round % 4 === 3 && lines !== LOGFMT;
      const text = randomLog(random, lines, isLong ? 5000 : 1 + random.below(8));
      const rows = await rowsOf(sql, text);
      const filled = (all, first) => all.flatMap((line, i) => (isBlank(line) ? [] : [`${first + i} ${line}`]));
      expect(rows.flatMap(([line, raw]) => filled(linesOf(raw), Number(line)))).toEqual(filled(linesOf(text), 1));
      const handles = (isLong ? COARSE : FINE).slice(1);
      await expectEverywhere(
        handles,
        sql.replace('_line, ', ''),
        text,
        rows.map((row) => row.slice(1)),
      );
    }
  });

  test('the kernel agrees with a regular expression', async () => {
    const random = seededRandom(9);
    const quoted = '"((?:[^"\\\\]|\\\\.)*)"';
    const reference = new RegExp(
      `^1\\.2\\.3\\.4 - - \\[10/Oct/2000:13:55:36 -0700\\] ${quoted} (\\d+|-) (\\d+|-) ${quoted} ${quoted}($|\\s)`,
      'u',
    );
    const lines = linesOf(randomLog(random, LINES.slice(0, 2), 3000 * ROUNDS)).filter((line) => reference.test(line));
    const value = (text) => (text === '-' ? N : text.replace(/\\(["\\])/g, '$1'));
    const expected = lines.map((line) => reference.exec(line)).map((match) => [TIME, value(match[4]), value(match[5])]);
    expect(lines.length).toBeGreaterThan(500);
    expect(await rowsOf(`SELECT time, referer, agent FROM ${COMBINED}`, lines.join('\n'))).toEqual(expected);
  });
});

test('rotated logs, plain and gzip, are one table', async () => {
  folder.write(`${access()}\n`, 'rotated.log');
  folder.write(gzipSync(`${access()}\n`.repeat(20_000)), 'rotated.log.1.gz');
  const rows = await db.query('SELECT count(time) AS n, sum(bytes) AS sent FROM ?', [`${folder.path}/rotated.log*`]);
  expect(rows).toEqual([{ n: 20_001, sent: 100_005 }]);
});

test('a line that is not UTF-8 is an error, or is skipped', async () => {
  const content = Buffer.from('a n=1\ncafé n=2\nb n=3', 'latin1');
  const sql = (more) => `SELECT n FROM read_log(?, pattern => 'n=(?<n>.*)'${more})`;
  await expectEverywhere(FINE, sql(''), content, { code: 'BAD_ROW', line: 2 });
  await expectEverywhere(FINE, sql(", on_error => 'skip'"), content, [['1'], ['3']]);
});
