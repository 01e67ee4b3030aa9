import { expect, test } from 'vitest';
import { openForTests } from '../harness.js';

const db = await openForTests();
await db.query('CREATE TABLE t AS SELECT x FROM generate_series(1, 10) x');

const numbers = (count) => Array.from({ length: count }, (_, i) => i);
const listed = (count, item, separator = ', ') => numbers(count).map(item).join(separator);
const nested = (depth, wrap, core) => numbers(depth).reduce(wrap, core);
const rowsOf = (sql, parameters) => db.query(sql, parameters, { rowMode: 'array' });

test.each([
  ['IN with 100,000 numbers', () => `SELECT count(*) FROM t WHERE x IN (${listed(100_000, (i) => 2 * i)})`, 5],
  [
    'IN with 20,000 texts',
    () => `SELECT count(*) FROM t WHERE x::text NOT IN (${listed(20_000, (i) => `'${i + 4}'`)})`,
    3,
  ],
  [
    'IN with 1,000 rows',
    () => `SELECT count(*) FROM t WHERE (x, 1) IN (${listed(1000, (i) => `(${i}, ${i % 2})`)})`,
    5,
  ],
  ['a list of 20,000', () => `SELECT count(*) FROM t WHERE x = ANY (ARRAY[${listed(20_000, (i) => 3 * i)}])`, 3],
  ['5,000 ORs', () => `SELECT count(*) FROM t WHERE ${listed(5000, (i) => `x = ${2 * i}`, ' OR ')}`, 5],
  ['2,000 ANDs', () => `SELECT count(*) FROM t WHERE ${listed(2000, (i) => `x <> ${i + 4}`, ' AND ')}`, 3],
  ['2,000 WHENs', () => `SELECT sum(CASE x ${listed(2000, (i) => `WHEN ${i} THEN ${2 * i}`, ' ')} END) FROM t`, 110],
  ['500 additions', () => `SELECT max(${listed(500, () => 'x', ' + ')}) FROM t`, 5000],
  ['1,000 UNION ALLs', () => `SELECT count(*) FROM (${listed(1000, (i) => `SELECT ${i}`, ' UNION ALL ')}) u`, 1000],
  ['500 UNIONs', () => `SELECT count(*) FROM (${listed(500, (i) => `SELECT x + ${i} FROM t`, ' UNION ')}) u`, 509],
  [
    '20,000 VALUES',
    () => `SELECT count(DISTINCT column2) FROM (VALUES ${listed(20_000, (i) => `(${i}, 'a${i}')`)}) v`,
    20_000,
  ],
  [
    '200 WITH queries',
    () =>
      `WITH c0 AS (TABLE t), ${listed(200, (i) => `c${i + 1} AS (SELECT x + 1 AS x FROM c${i})`)} SELECT max(x) FROM c200`,
    210,
  ],
  [
    '30 WITH queries each used twice',
    () =>
      `WITH c0 AS (TABLE t), ${listed(30, (i) => `c${i + 1} AS (TABLE c${i} UNION TABLE c${i})`)} SELECT count(*) FROM c30`,
    10,
  ],
  [
    '90 nested tables',
    () => nested(90, (sql) => `SELECT x + 1 AS x FROM (${sql}) s`, 'SELECT max(x) AS x FROM t'),
    100,
  ],
  ['40 nested subqueries in casts', () => nested(40, (sql) => `SELECT (${sql})::integer`, 'SELECT max(x) FROM t'), 10],
])('%s', async (_, sql, expected) => {
  expect(await rowsOf(sql())).toEqual([[expected]]);
});

test('a parameter of 200,000 values', async () => {
  expect(await rowsOf('SELECT count(*) FROM t WHERE x = ANY (?)', [numbers(200_000).map((i) => 2 * i)])).toEqual([[5]]);
});

test('1,000 columns', async () => {
  const wide = `SELECT ${listed(1000, (i) => `x + ${i} AS c${i}`)} FROM t`;
  expect(await rowsOf(`SELECT DISTINCT * FROM (${wide}) w ORDER BY c999 DESC LIMIT 1`)).toEqual([
    numbers(1000).map((i) => 10 + i),
  ]);
  expect(await rowsOf(`SELECT ${listed(1000, (i) => `max(c${i})`)} FROM (${wide}) w`)).toEqual([
    numbers(1000).map((i) => 10 + i),
  ]);
});

test.each([
  ['parentheses', () => `SELECT ${'('.repeat(20_000)}1${')'.repeat(20_000)}`],
  ['additions', () => `SELECT ${listed(30_000, () => 'x', ' + ')} FROM t`],
  ['calls', () => `SELECT ${nested(601, (sql) => `abs(${sql})`, 'x')} FROM t`],
  ['tables', () => nested(101, (sql) => `SELECT * FROM (${sql}) s`, 'TABLE t')],
  ['subqueries', () => nested(1000, (sql) => `SELECT (${sql})`, 'SELECT 1')],
  ['EXCEPTs', () => listed(5000, () => 'TABLE t', ' EXCEPT ')],
  ['joins', () => `SELECT 1 FROM ${listed(5000, (i) => `t t${i}`, ' CROSS JOIN ')}`],
])('%s nested too deeply are refused, and the handle goes on', async (_, sql) => {
  await expect(rowsOf(sql())).rejects.toMatchObject({ code: 'LIMIT_EXCEEDED' });
  expect(await rowsOf('SELECT count(*) FROM t')).toEqual([[10]]);
});
