import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { open, sql } from '../../src/api/index.js';
import { corpus, openForTests } from '../harness.js';

const folder = corpus('scenarios');
const db = await openForTests();

/** Each example does its job with cursor operators and in SQL. */
function run(example, ...args) {
  const { withOperators, withSql } = JSON.parse(execFileSync(process.execPath, [`examples/${example}`, ...args]));
  expect(withSql).toEqual(withOperators);
  return withOperators;
}

const OWN_ANSWERS = {
  'chosen-top.js': [
    ['E2', 99],
    ['E1', 25.5],
  ],
  'mixed-sources.js': [
    [2, 'Ben', 'blue'],
    [5, 'Eva', 'red'],
  ],
  'page-of-file.js': [
    [4, 'Dev', 'TX', 'M'],
    [5, 'Eva', 'NV', 'F'],
  ],
  'records-from-batches.js': [
    ['Lima', 2],
    ['Oslo', 3],
  ],
  'sort-and-merge.js': [
    [4, 'Dev', '2024-05-02T09:30:00', 'B', false],
    [5, 'Eva', '2024-05-02T09:30:00', 'A', false],
    [1, 'Ana', '2024-05-02T11:00:00', 'A', true],
  ],
};

test.each(readdirSync('examples').filter((name) => name.endsWith('.js')))('%s on its own data', (example) => {
  expect(run(example).map(Object.values)).toEqual(OWN_ANSWERS[example]);
});

describe.skipIf(!folder)('the reference scenarios', () => {
  const at = (name) => join(folder, name);
  const cellsOf = (name) =>
    readFileSync(at(name), 'utf8')
      .trimEnd()
      .split('\n')
      .map((line) => line.split('\t'));
  const byValue = (cell) => (/^[\d.]+$/.test(cell) ? Number(cell) : String(cell).replace(/(?<=\d)T(?=\d)/, ' '));
  const expectFile = (rows, name) =>
    expect([Object.keys(rows[0]), ...rows.map(Object.values)].map((row) => row.map(byValue))).toEqual(
      cellsOf(name).map((row) => row.map(byValue)),
    );

  test('0c', () => expectFile(run('records-from-batches.js', at('Social.txt'), '2000'), 'expected_000_pv.tsv'));

  test('1', () =>
    expectFile(run('chosen-top.js', at('sales.txt'), 'empID', 'amount', 'sum', '10'), 'expected_001_top.tsv'));

  test.each([
    [1, 1 << 20],
    [2, 4096],
    [3, 701],
  ])('1 with %i threads and ranges of %i bytes', async (threads, rangeBytes) => {
    const own = await open({ threads, tuning: { rangeBytes, alwaysParallel: true } });
    const amounts = new Map();
    for (const [, empID, amount] of cellsOf('sales.txt').slice(1))
      amounts.set(empID, [...(amounts.get(empID) ?? []), Number(amount)]);
    // The amounts are quarters, so doubles add them exactly.
    const sum = (list) => list.reduce((a, b) => a + b);
    for (const [name, compute] of Object.entries({
      sum,
      count: (list) => list.length,
      avg: (list) => sum(list) / list.length,
    })) {
      const expected = [...amounts]
        .map(([empID, list]) => ({ empID, x: compute(list) }))
        .sort((a, b) => b.x - a.x || a.empID.localeCompare(b.empID))
        .slice(0, 10);
      const x = sql`${sql.id(name)}(amount)`;
      expect(await own.file(at('sales.txt')).groups('empID', { x }).top(10, 'x DESC', 'empID').fetch()).toEqual(
        expected,
      );
      expect(
        await own.query(sql`SELECT empID, ${x} AS x FROM ${at('sales.txt')} GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10`),
      ).toEqual(expected);
    }
    await own.close();
  });

  test('2c', async () => {
    for (const cursor of [db.file(at('PersonnelInfo.txt')), db.cursor('SELECT * FROM ?', [at('PersonnelInfo.txt')])]) {
      expect(await cursor.skip(50_000)).toBe(50_000);
      expectFile(await cursor.fetch(100), 'expected_002_skip.tsv');
    }
  });

  test('2d', () =>
    expectFile(run('page-of-file.js', at('PersonnelInfo.txt'), '50000', '100'), 'expected_002_fields.tsv'));

  test('2e', () =>
    expect(run('mixed-sources.js', at('PersonnelInfo.txt')).map(Object.values)).toEqual([
      [2, 'P2', 'blue'],
      [5, 'P5', 'red'],
    ]));

  test('3', () => expectFile(run('sort-and-merge.js', folder, '1000', '100'), 'expected_003_page.tsv'));
});
