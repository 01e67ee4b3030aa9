import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { sniffCsv } from '../../src/drivers/csv/sniff.js';
import { openForTests, scratchFolder } from '../harness.js';
import { inputOf } from './read-rows.js';

const folder = scratchFolder();
const db = await openForTests();
const parallel = await openForTests({ threads: 2, tuning: { rangeBytes: 3000, batchRows: 100, alwaysParallel: true } });
const run = (sql, content, on = db) => on.query(sql, [folder.write(content)], { rowMode: 'array', asText: true });
const ROWS = 3000;
const LATE = 1100;

describe('a value past the sample gives what it would have given in row 1', () => {
  const QUERIES = [
    'SELECT * FROM read_csv($1) ORDER BY id',
    `SELECT v FROM read_csv($1) WHERE id IN (5, 2900)`,
    'SELECT v, count(*) FROM read_csv($1) GROUP BY v ORDER BY v',
    'SELECT min(v), max(v), count(v) FROM read_csv($1)',
    'SELECT sum(v) FROM read_csv($1)',
    'SELECT max(length(v)) FROM read_csv($1)',
    'SELECT max(extract(hour FROM v)) FROM read_csv($1)',
    'SELECT count(*) FROM read_csv($1) WHERE v > 1',
    'SELECT count(*) FROM read_csv($1) WHERE v IS NULL',
    "SELECT count(*) FROM read_csv($1) WHERE v = 'LATE'",
    "SELECT count(*) FROM read_csv($1) WHERE v LIKE '0%'",
    "SELECT DISTINCT coalesce(v, '7'), v::text, typeof(v) FROM read_csv($1) ORDER BY 1",
    'SELECT DISTINCT typeof(v) FROM read_csv($1)',
    'SELECT count(*) FROM read_csv($1) a JOIN read_csv($1) b ON a.v = b.v AND a.id = b.id',
    'SELECT sum(10 / v) FROM read_csv($1) WHERE v <> 0',
    'SELECT max(v + 1) FROM read_csv($1)',
    'DESCRIBE SELECT * FROM read_csv($1)',
  ];

  test.each([
    ['1', '1.5'],
    ['1', '00123'],
    ['1', '9999999999999999999'],
    ['9223372036854775807', '0.5'],
    ['0.10', '1e3'],
    ['1.500', '2,25'],
    ['2024-01-05', '2024-01-05 10:30:00'],
    ['2024-01-05 10:30:00', '2024-01-05T10:30:00+02:00'],
    ['01/02/2024', '13/02/2024'],
    ['true', 'maybe'],
    ['NA', '5'],
    ['', '5'],
    ['', '2024-01-05'],
    ['', 'word'],
  ])('%j, then %j', async (usual, late) => {
    const lines = Array.from({ length: ROWS }, (_, id) => `${id}\t${id === LATE ? late : usual}\n`);
    const lateFile = `id\tv\n${lines.join('')}`;
    const earlyFile = `id\tv\n${lines[LATE]}${lines.toSpliced(LATE, 1).join('')}`;
    const sampled = (content) => {
      const { type, mark } = sniffCsv(inputOf(content), {}).columns[1].field;
      return { type, mark };
    };
    expect(sampled(lateFile)).not.toEqual(sampled(earlyFile));
    for (const [i, query] of QUERIES.entries()) {
      const outcome = (content, on) => run(query.replace('LATE', late), content, on).catch(({ code }) => code);
      expect.soft(await outcome(lateFile, i % 2 ? db : parallel), query).toEqual(await outcome(earlyFile, db));
    }
  });

  test('in an exported file', async () => {
    const path = join(folder.path, 'out.csv');
    const values = Array.from({ length: ROWS }, (_, i) => (i === LATE ? '1.5' : '1'));
    await parallel.cursor('SELECT * FROM read_csv(?)', [folder.write(`v\n${values.join('\n')}`)]).export(path);
    expect(readFileSync(path, 'utf8')).toBe(`v\n${'1.0\n'.repeat(LATE)}1.5\n${'1.0\n'.repeat(ROWS - LATE - 1)}`);
  });
});

describe('inputs that are easy to misread', () => {
  const ones = (late) => `v\n${'1\n'.repeat(99_999)}${late}\n${'1\n'.repeat(10)}`;
  const lines = (text) => `${text.replaceAll(' / ', '\n')}\n`;

  test.each([
    ['a late fraction', ones('1.5'), 'sum(v)', '100010.5'],
    ['a late code', ones('00123'), 'min(v)', '00123'],
    ['a late time', `d\n${'2024-01-05\n'.repeat(100_000)}2024-01-05 10:30:00\n`, 'max(d)::time', '10:30:00'],
    ['a late quote', `a,b\n${'1,x\n'.repeat(25_000)}2,"y,z"\n`, 'max(b)', 'y,z'],
    ['a semicolon in one column', lines('name / Ann / Bob;Jr'), '*', 'Ann / Bob;Jr'],
    ['a row that starts with #', lines('id,c / 1,a / #2,b / 3,c'), 'id', '1 / #2 / 3'],
    ['F and NO', lines('id,sex,cc / 1,F,NO / 2,F,NO'), 'sex, cc', 'F|NO / F|NO'],
    ['an inch mark', lines('item,size / disk,5" drive / cable,2m'), 'size', '5" drive / 2m'],
    [
      'long ids',
      lines('id / 9999999999999999999 / 9999999999999999998'),
      'count(DISTINCT id), min(id)',
      '2|9999999999999999998',
    ],
    ['money', lines('m / 0.10 / 0.20'), 'sum(m)', '0.30'],
    ['N/A among numbers', lines('k,v / a,5 / b,N/A / c,7'), 'sum(v)', '12'],
    ['decimal commas', `k;v\n${'a;1,50\n'.repeat(3000)}`, 'sum(v)', '4500.00'],
    ['no header', lines('0.0 / 7.5 / 1.5'), 'c1', '0.0 / 7.5 / 1.5'],
    ['aligned columns', lines('x  y / 1   2 / 10  20'), 'x, y', '1|2 / 10|20'],
    ['a 12-hour clock', lines('t / 12:10:00 AM'), 't', '00:10:00'],
    ['an offset', lines('t / 2024-05-01T10:00:00.000-07:00'), 'extract(hour FROM t)', '17'],
  ])('%s', async (_, content, select, expected) => {
    const rows = await run(`SELECT ${select} FROM read_csv(?)`, content);
    expect(rows.map((row) => row.join('|')).join(' / ')).toBe(expected);
  });

  test('a quote that never closes', async () => {
    const failure = { line: 2, message: expect.stringContaining('never closes') };
    await expect(run('SELECT * FROM read_csv(?)', lines('a,b / 1,"x / 2,y / 3,z'))).rejects.toMatchObject(failure);
  });
});

describe.each([
  ['one thread', db],
  ['small ranges', parallel],
])('a last row called Total in a large file: %s', (_, on) => {
  const body = `k,v\n${'a,2\n'.repeat(3000)}b,0.5\n${'a,2\n'.repeat(5000)}`;

  test.each([
    ['Total,"16,000.5"', ['8001', '16000.5', '8002'], 'is left out'],
    ['Total,7.25', ['8002', '16007.75', '8003'], 'is read as data'],
  ])('%s', async (last, expected, notice) => {
    expect(await run('SELECT count(*), sum(v), max(_line) FROM read_csv(?)', `${body}${last}\n`, on)).toEqual([
      expected,
    ]);
    expect(on.notices.splice(0).at(-1)).toContain(notice);
    expect(await run('SELECT count(*) FROM read_csv(?)', `${body}${last}\n`, on)).toEqual([[expected[0]]]);
  });

  test('does not keep a bad row from being reported', async () => {
    await expect(run('SELECT count(*) FROM read_csv(?)', `${body}a,1,2\nTotal,1\n`, on)).rejects.toThrow('line 8003');
  });
});
