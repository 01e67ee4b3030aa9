import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { corpus, MODES, openForTests, scratchFolder } from '../harness.js';

const folder = scratchFolder();
const db = await openForTests();
const tiny = await openForTests(MODES['tiny batches']);
let files = 0;
const write = (content, extension = 'jsonl') => folder.write(content, `data-${++files}.${extension}`);
const from = (path, options = '') => `read_json('${path}'${options && `, ${options}`})`;
const read = (content, options = '', columns = '*') =>
  db.query(`SELECT ${columns} FROM ${from(write(content), options)}`);
const linesOf = (values) => values.map((value) => `{"v":${value}}\n`).join('');

async function column(path, options = '') {
  const [{ type }] = await db
    .query(`DESCRIBE SELECT v FROM ${from(path, options)}`, [])
    .then((rows) => rows.map((row) => ({ type: Object.values(row)[1] })));
  const rows = await db.query(`SELECT v::text AS v FROM ${from(path, options)}`);
  return [type, rows.map(({ v }) => v)];
}

describe('values', () => {
  test.each([
    [['1', '-2', 'null'], 'integer', ['1', '-2', null]],
    [['0.10', '2'], 'decimal(38,2)', ['0.10', '2.00']],
    [['1.234', '2.500'], 'decimal(38,3)', ['1.234', '2.500']],
    [['9223372036854775807'], 'integer', ['9223372036854775807']],
    [['9999999999999999999', '9999999999999999998'], 'decimal(38,0)', ['9999999999999999999', '9999999999999999998']],
    [['1.5e3', '2'], 'double', ['1500', '2']],
    [[`[${'7'.repeat(120)}.5]`], 'json', [`[${'7'.repeat(120)}.5]`]],
    [['1e999', '2'], 'json', ['1e999', '2']],
    [['true', 'false', 'null'], 'boolean', ['true', 'false', null]],
    [['"12"', '"0.5"'], 'text', ['12', '0.5']],
    [['"true"', '"null"', '""', '"N/A"'], 'text', ['true', 'null', '', 'N/A']],
    [['""'], 'text', ['']],
    [['"2024-01-05"', '""', '"\\u0032024-02-29"'], 'date', ['2024-01-05', null, '2024-02-29']],
    [['"2024-01-05"', '"2024-01-05T10:30:00"'], 'timestamp', ['2024-01-05 00:00:00', '2024-01-05 10:30:00']],
    [['"2024-05-01T10:00:00.000-07:00"'], 'timestamptz', ['2024-05-01 17:00:00+00']],
    [['"2024-01-05"', '"2024-02-30"'], 'text', ['2024-01-05', '2024-02-30']],
    [['"13/02/2024"'], 'text', ['13/02/2024']],
    [['5', '"N/A"', '7'], 'integer', ['5', null, '7']],
    [['1', '"1"', '"N/A"'], 'json', ['1', '"1"', '"N/A"']],
    [['["\\u00f6\\/\\ud83d\\ude00\\n\\u0022"]'], 'json', ['["ö/😀\\n\\u0022"]']],
    [['1', 'true'], 'json', ['1', 'true']],
    [['"2024-01-05"', '20240105'], 'json', ['"2024-01-05"', '20240105']],
    [['{ "a b" : [1.50, "\\" x"] }', '[ ]', 'null'], 'json', ['{"a b":[1.50,"\\" x"]}', '[]', null]],
    [['"a\\n\\t\\"\\\\\\/\\u00e9\\u65e5\\ud83d\\ude00"', '"\\ud83d!"'], 'text', ['a\n\t"\\/é日😀', '\ufffd!']],
  ])('%j is %s', async (values, type, texts) => {
    expect(await column(write(linesOf(values)))).toEqual([type, texts]);
  });

  test('a nested value can be taken apart', async () => {
    expect(await read('{"u":{"id":7,"tags":["a","b"]}}', '', "u->>'id' AS id, u->'tags'->>1 AS tag")).toEqual([
      { id: '7', tag: 'b' },
    ]);
  });
});

describe('records', () => {
  const rows = [
    { a: 1, b: null },
    { a: 2, b: 'x' },
  ];
  test.each([
    ['lines', '{"a":1}\n{"a":2,"b":"x"}\n'],
    ['a mark, CRLF and blank lines', '\ufeff\r\n{"a":1}\r\n \r\n\r\n{"b":"x","a":2}'],
    ['CR', '{"a":1}\r{"a":2,"b":"x"}\r'],
    ['no separator', '{"a":1}{"a":2,"b":"x"}'],
    ['repeated and escaped keys', '{"a":0,"a":1,"b":"y","b":null}\n{"\\u0061":2,"b":"x"}'],
    ['an array', JSON.stringify(rows)],
    ['an indented array', `${JSON.stringify(rows, null, 2)}\n`],
    ['indented objects', rows.map((row) => JSON.stringify(row, null, '\t')).join('\n')],
  ])('%s', async (_, content) => {
    expect(await read(content)).toEqual(rows);
    expect(await tiny.query(`SELECT * FROM '${write(content, 'txt')}'`)).toEqual(rows);
  });

  test('a bare path is JSON by its extension, also in gzip', async () => {
    expect(await db.query(`SELECT * FROM '${write('[1,null,2]', 'json')}'`)).toEqual([
      { value: 1 },
      { value: null },
      { value: 2 },
    ]);
    expect(await db.query(`SELECT * FROM '${write(gzipSync('{"a":1}\n'), 'ndjson.gz')}'`)).toEqual([{ a: 1 }]);
  });

  test('lines of arrays are one column', async () => {
    expect(await read('[1,2]\n[3]\n')).toEqual([{ value: [1, 2] }, { value: [3] }]);
    expect(await read('[1,2]\n', "format => 'lines'")).toEqual([{ value: [1, 2] }]);
  });

  test('an empty array has no rows, and an empty object is a row', async () => {
    expect(await read(' [ ]\n')).toEqual([]);
    expect(await read('{}\n{}\n', '', 'count(*) AS n')).toEqual([{ n: 2 }]);
  });

  test('_line and _raw are those of the file, whatever is decoded', async () => {
    expect(
      await read('{"a":"x\\ny"}\n\n{"a":\n[1,\n2]}\n{"a":3} \n', "types => {'a': 'text'}", 'a, _line, _raw'),
    ).toEqual([
      { a: 'x\ny', _line: 1, _raw: '{"a":"x\\ny"}' },
      { a: '[1,2]', _line: 3, _raw: '{"a":\n[1,\n2]}' },
      { a: '3', _line: 6, _raw: '{"a":3}' },
    ]);
  });

  test('a record may be longer than a block', async () => {
    const long = JSON.stringify({ s: 'a\n'.repeat(300_000) });
    const lengths = [{ n: 600_000 }, { n: 1 }, { n: 600_000 }];
    expect(await read(`${long}\n{"s":"b"}\n${long}`, '', 'length(s) AS n')).toEqual(lengths);
    expect(await read(`[${long},{"s":"b"},${long}]`, '', 'length(s) AS n')).toEqual(lengths);
  });
});

describe('options', () => {
  test('types', async () => {
    const path = write(linesOf(['"12"', '3']));
    expect(await column(path, "types => {'V': 'integer'}")).toEqual(['integer', ['12', '3']]);
    expect(await column(path, 'all_varchar => true')).toEqual(['text', ['12', '3']]);
    await expect(column(path, "types => {'v': 'date'}")).rejects.toMatchObject({
      code: 'BAD_ROW',
      line: 1,
      column: 'v',
    });
    await expect(column(path, "types => {'w': 'date'}")).rejects.toMatchObject({ code: 'INVALID_OPTION' });
  });

  test('nullstr and dateformat', async () => {
    const path = write(linesOf(['"01/02/2024"', '"none"']));
    expect(await column(path, "dateformat => '%d/%m/%Y', nullstr => 'none'")).toEqual(['date', ['2024-02-01', null]]);
    expect(await column(path, "nullstr => 'none'")).toEqual(['text', ['01/02/2024', null]]);
  });
});

describe('with other options of every reader', () => {
  const SKIP = "on_error => 'skip'";
  const indented = (a) => JSON.stringify({ a, b: [{ a: 0 }] }, null, 2);
  test.each([
    ['lines', 'a":9}\n{"a":1}\n{"a":9,"c":\n\n {"a":2}\n2024 started\n{"a":3}\n{"a":9'],
    ['indented objects', [1, 9, 2, 3].map(indented).join('\n').replace('9,', '9')],
    [
      'an indented array',
      JSON.stringify(
        [1, 9, 2, 3, 8].map((a) => ({ a, b: [{ a: 0 }] })),
        null,
        2,
      )
        .replace('9,', '9')
        .slice(0, -9),
    ],
    ['an array that is cut off', '[{"a":1},{"a":2},{"a":3},{"a":'],
    ['an array with bad text', Buffer.from('[{"a":1},{"a":9,"b":"\xe9"},{"a":2},{"a":3}]', 'latin1')],
  ])('on_error skips the broken records of %s', async (_, content) => {
    for (const handle of [db, tiny])
      expect(await handle.query(`SELECT a FROM ${from(write(content), SKIP)}`)).toEqual([{ a: 1 }, { a: 2 }, { a: 3 }]);
  });

  test('on_error cannot find the next record of an array on one line', async () => {
    await expect(read('[{"a":1},{"a":x},{"a":3}]', SKIP)).rejects.toMatchObject({ code: 'BAD_ROW' });
  });

  test('a long gzip file gains a late key', async () => {
    const rows = Array.from({ length: 60_000 }, (_, a) => (a === 59_999 ? { a, b: 'late' } : { a }));
    for (const text of [rows.map((row) => JSON.stringify(row)).join('\n'), JSON.stringify(rows, null, 1)]) {
      const path = write(gzipSync(text), 'json.gz');
      expect(await db.query(`SELECT count(*) AS n, max(b) AS b FROM '${path}'`)).toEqual([{ n: 60_000, b: 'late' }]);
    }
  });

  test('files are matched by key', async () => {
    const paths = [write('{"a":1}'), write('[]'), write('[{"b":"x","a":"1"}]')];
    expect(await db.query('SELECT * FROM read_json(?)', [paths])).toEqual([
      { a: 1, b: null },
      { a: '1', b: 'x' },
    ]);
  });

  test('a glob does not mix JSON with other text', async () => {
    folder.write('{"a":"x"}', 'mixed-1.txt');
    folder.write('a,b\n1,2\n', 'mixed-2.txt');
    await expect(db.query(`SELECT * FROM '${folder.path}/mixed-*.txt'`)).rejects.toThrow('is JSON, but');
  });
});

describe('past the sample', () => {
  const ROWS = 40_000;
  const withLate = () => write(`${'{"a":1}\n'.repeat(ROWS)}{"z":"2024-01-05","a":2,"b":0.5}\n{"a":3}\n`);

  test('a key is a column for *', async () => {
    const rows = await db.query(`SELECT * FROM '${withLate()}'`);
    expect([rows.length, rows[0], rows[ROWS]]).toEqual([
      ROWS + 2,
      { a: 1, z: null, b: null },
      { a: 2, z: '2024-01-05', b: 0.5 },
    ]);
    expect((await db.query(`DESCRIBE '${withLate()}'`)).map((row) => Object.values(row)[1])).toEqual([
      'integer',
      'date',
      'decimal(38,1)',
    ]);
  });

  test('a key can be named, and typed', async () => {
    expect(await db.query(`SELECT sum(b) AS b, max(z) + 1 AS z FROM '${withLate()}'`)).toEqual([
      { b: 0.5, z: '2024-01-06' },
    ]);
    expect(await db.query(`SELECT max(b) AS b FROM ${from(withLate(), "types => {'b': 'text'}")}`)).toEqual([
      { b: '0.5' },
    ]);
    await expect(db.query(`SELECT c FROM '${withLate()}'`)).rejects.toMatchObject({ code: 'UNKNOWN_NAME' });
    await expect(db.query(`SELECT a FROM ${from(withLate(), "types => {'c': 'text'}")}`)).rejects.toMatchObject({
      code: 'INVALID_OPTION',
    });
  });

  test('a key comes before an alias of its name', async () => {
    expect(await db.query(`SELECT a AS b FROM '${withLate()}' WHERE b < 2`)).toEqual([{ b: 2 }]);
  });

  test('a cursor goes on, and skips, past a new key', async () => {
    const cursor = db.cursor(`SELECT * FROM '${withLate()}'`);
    expect(await cursor.fetch(1)).toEqual([{ a: 1 }]);
    await cursor.skip(ROWS - 1);
    expect(await cursor.fetch(1)).toEqual([{ a: 2, z: '2024-01-05', b: 0.5 }]);
    await cursor.close();
  });

  test.each([
    ['1', '1.5'],
    ['1', '"00123"'],
    ['"a"', '5'],
    ['"a"', '[]'],
    ['true', '"true"'],
    ['null', '{}'],
    ['"N/A"', '5'],
    ['"2024-01-05"', '"2024-01-05 10:30:00"'],
    ['"2024-01-05"', '"soon"'],
  ])('%s and then %s read as they do the other way round', async (usual, late) => {
    const many = Array(2000).fill(usual);
    const texts = async (values) => (await read(linesOf(values), '', 'v::text AS v')).map(({ v }) => v);
    expect((await texts([...many, late])).reverse()).toEqual(await texts([late, ...many]));
  });

  test('keys that are data meet a limit', async () => {
    const content = Array.from({ length: 30_000 }, (_, i) => `{"${'k'.repeat(40)}${i}":1}\n`).join('');
    await expect(read(content, '', 'count(*)')).rejects.toMatchObject({ code: 'LIMIT_EXCEEDED' });
  });
});

describe('invalid JSON', () => {
  test.each([
    ['{"a":1,"b":tru}', 'expected a value, but found "tru}"'],
    ['{"a":1,"b":NaN}', 'expected a value, but found "NaN}"'],
    ['{"a":1,"b":01}', 'expected a comma or }'],
    ['{"a":1,"b":1.}', 'expected a digit'],
    ['{"a":1,}', 'expected a key in double quotes'],
    ['{"a":1,"b" 2}', 'expected a colon'],
    ['{"a":1,"b":[1}', 'expected a comma or ]'],
    ['{"a":1,"b":"\\x"}', 'a valid escape'],
    ['{"a":1,"b":"\t"}', 'the control character'],
    ['{"a":1,"b":"x', 'the line ends too early'],
    ['{"a":1,"b":', 'the line ends too early'],
    ['2024-01-05 started', 'expected the end of the line'],
    [`{"b":${'['.repeat(5000)}`, 'nested more than 1000 deep'],
    [Buffer.from('{"a":1,"b":"\xe9"}', 'latin1'), 'not valid UTF-8'],
  ])('line %#: the error is the same for any columns', async (line, cause) => {
    const good = Buffer.from('{"a":0,"b":0}\n'.repeat(20));
    const path = write(Buffer.concat([good, Buffer.from(line), Buffer.from('\n'), good]));
    for (const columns of ['*', 'a', 'count(*)'])
      for (const handle of [db, tiny]) {
        const error = { file: path, line: 21, message: expect.stringContaining(cause) };
        await expect(handle.query(`SELECT ${columns} FROM '${path}'`)).rejects.toMatchObject(error);
      }
  });

  test.each([
    ['[\n{"a":1},\n{"a":2}\n', 3, 'the file ends too early'],
    ['[\n{"a":1},\n{"a":', 3, 'the file ends too early'],
    ['[', 1, 'the file ends too early'],
    ['[{"a":1},\n]', 2, 'expected a value'],
    ['[{"a":1}]\n{"a":2}', 2, 'nothing after the array'],
    ['{\n "a": 1\n "b": 2\n}', 3, 'expected a comma or }'],
    ["{'a': 1}", 1, 'a key in double quotes'],
    ['a,b\n1,2\n', 1, 'expected a value'],
    [Buffer.from('\ufeff{"a":1}', 'utf16le'), 1, 'UTF-8'],
    [Buffer.from('{"a":1}', 'utf16le'), 1, 'UTF-8'],
  ])('document %#', async (content, line, cause) => {
    await expect(read(content, '', 'a')).rejects.toMatchObject({
      code: 'BAD_ROW',
      line,
      message: expect.stringContaining(cause),
    });
  });

  test('an empty file says so', async () => {
    await expect(read('\n')).rejects.toThrow('is empty');
  });
});

const examples = corpus('data', 'csvkit', 'examples');
test.skipIf(!examples).each(['testjson', 'testjson_multiline', 'testjson_nested', 'test_geojson'])(
  'csvkit: %s',
  async (name) => {
    const path = `${examples}/${name}.json`;
    const text = readFileSync(path, 'utf8');
    const records = name.endsWith('multiline')
      ? text
          .trim()
          .split('\n')
          .map((line) => JSON.parse(line))
      : [JSON.parse(text)].flat();
    const nulls = Object.fromEntries(records.flatMap(Object.keys).map((key) => [key, null]));
    // In testjson, "" stands for a missing number, date or boolean.
    const blanks = { boolean: null, date: null, datetime: null, float: null, integer: null };
    expect(await db.query('SELECT * FROM read_json(?)', [path])).toEqual(
      records.map((record) => ({ ...nulls, ...record, ...(record.float === '' && blanks) })),
    );
  },
);
