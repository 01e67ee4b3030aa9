import { DuckDBInstance } from '@duckdb/node-api';
import { afterAll, describe, test } from 'vitest';
import { openForTests, scratchFolder, seededRandom } from '../harness.js';
import { Expressions, forSluice } from './expressions.js';
import { comparable, difference, expectNoFailures, seeds, textRows, withoutPadding } from './oracles.js';
import { TYPES } from './tables.js';

const folder = scratchFolder();
const instance = await DuckDBInstance.create(':memory:', { threads: '1' });
const duckdb = await instance.connect();
afterAll(() => instance.closeSync());

const BUDGETS = {
  '64KB': await openForTests({ memory: '64KB', threads: 2, tuning: { alwaysParallel: true, rangeBytes: 100_000 } }),
  '1MB': await openForTests({ memory: '1MB', threads: 3, tuning: { alwaysParallel: true, rangeBytes: 50_000 } }),
  '8MB': await openForTests({ memory: '8MB', threads: 2, tuning: { alwaysParallel: true } }),
  default: await openForTests(),
};

const PREFIX = 'a prefix that is longer than any sort key/'.repeat(2);

/** Each column's type, and a maker of its values. `hot` has one value in most rows. */
const COLUMNS = {
  id: ['small', (_, row) => row],
  hot: ['small', ({ below }) => (below(10) < 8 ? 7 : below(3000))],
  few: ['small', ({ below }) => below(5) - 1],
  many: ['small', ({ below }, _, rows) => below(rows) - 1000],
  wide: ['wide', ({ below }) => BigInt(below(3) - 1) * 2n ** 53n + BigInt(below(4000) - 2000)],
  price: ['decimal', ({ below, pick }) => `${pick(['', '', '-', '900719925474'])}${1 + below(99)}.${below(10)}5`],
  ratio: ['double', ({ below }) => (below(4000) - 2000) / 8],
  path: ['text', ({ below, pick }) => `"${pick([PREFIX, PREFIX, 'é', ''])}${below(10) < 3 ? '' : below(9000)}"`],
  word: ['text', ({ pick }) => `"${pick([...TYPES.text.values, 'x,""y""\nz'])}"`],
  flag: ['boolean', ({ below }) => below(3) === 0],
  day: ['date', ({ below }) => new Date((below(900) - 100) * 864e5).toISOString().slice(0, 10)],
  seen: ['timestamp', ({ below }) => new Date(below(5000) * 3_333_500).toISOString().slice(0, -1)],
};
const SCOPE = Object.entries(COLUMNS).map(([sql, [type]]) => ({ sql, type }));
const KEYS = Object.keys(COLUMNS).slice(1);

/** Makes a file the table `t` everywhere. */
async function useFile(random, count) {
  const cell = ([, make], i, row) => (i > 0 && random.below(20) === 0 ? '' : make(random, row, count));
  const lines = Array.from({ length: count }, (_, row) =>
    Object.values(COLUMNS).map((column, i) => cell(column, i, row)),
  );
  const path = folder.write(`${Object.keys(COLUMNS)}\n${lines.join('\n')}\n`, 't.csv');
  const types = SCOPE.map(({ sql, type }) => `'${sql}': '${TYPES[type].sql}'`);
  const reader = (more) => `SELECT * FROM read_csv('${path}', header => true, types => {${types}}${more})`;
  await duckdb.run(
    `CREATE OR REPLACE TABLE t AS ${reader(`, quote => '"', escape => '"', allow_quoted_nulls => false`)}`,
  );
  for (const db of Object.values(BUDGETS)) await db.query(`CREATE OR REPLACE VIEW t AS ${reader('')}`);
}

const SPELLINGS = new Map(Object.entries({ inf: 'Infinity', nan: 'NaN', '-nan': 'NaN', '-0': '0' }));
const respelled = (cell) => SPELLINGS.get(withoutPadding(cell)) ?? withoutPadding(cell);

/** `sql` is for Sluice, and `oracle` for DuckDB where that needs more. */
async function failuresOf({ sql, oracle = sql, isOrdered = false }, budgets) {
  const reader = await duckdb.runAndReadAll(`SELECT columns(*)::text FROM (${forSluice(oracle)})`);
  const expected = comparable(reader.getRows(), isOrdered, respelled);
  const failures = [];
  for (const budget of budgets) {
    const lines = textRows(BUDGETS[budget], forSluice(sql)).then((rows) => comparable(rows, isOrdered, respelled));
    const found = await difference(lines, expected);
    if (found) failures.push(`${budget}: ${found}\n${forSluice(sql)}`);
  }
  return failures;
}

test('random expressions and groupings give the rows that DuckDB gives', { timeout: 0 }, async () => {
  await useFile(seededRandom(1), 300);
  const failures = [];
  for (const seed of seeds(80)) {
    const random = seededRandom(seed * 7919);
    const maker = new Expressions(random, { portable: true });
    const value = (type = maker.typeIn(SCOPE)) => maker.expression(type, SCOPE, 3);
    const where = maker.chance(0.6) ? `WHERE ${value('boolean')}` : '';
    const sql = maker.oneOf(
      () => `SELECT id, ${value()}, ${value()} FROM t ${where}`,
      () => `SELECT x, y, count(*), sum(n), avg(n::float8), min(v), max(v), count(DISTINCT v)
        FROM (SELECT ${value()} x, ${value()} y, ${value('small')} n, ${value('text')} v FROM t ${where}) computed GROUP BY x, y`,
    );
    failures.push(...(await failuresOf({ sql }, ['default'])));
  }
  expectNoFailures(failures);
});

const keysOf = (maker, most) => maker.shuffled(KEYS).slice(0, 1 + maker.random.below(most));
const orderOf = (maker, most) => keysOf(maker, most).map((key) => maker.sortKey(key));

/** A sort is stable, which DuckDB is told by a last key. */
function stableSort(maker, range) {
  const sql = `SELECT id, ${maker.random.pick(KEYS)} AS other FROM t ORDER BY ${orderOf(maker, 3)}`;
  return { sql: `${sql} ${range}`, oracle: `${sql}, id ${range}`, isOrdered: true };
}

const SHAPES = {
  sort: (maker) => stableSort(maker, ''),
  top: (maker) =>
    stableSort(maker, `LIMIT ${maker.random.pick([1, 10, 1500, 12_000])} OFFSET ${maker.random.pick([0, 3, 2500])}`),
  grouping(maker) {
    const keys = keysOf(maker, 3);
    const calls = [
      'count(*)',
      'sum(price)',
      'sum(ratio)',
      'min(path)',
      'max(wide)',
      'count(DISTINCT many)',
      'median(ratio)',
    ];
    const ordered = `md5(string_agg(word, '' ORDER BY ${orderOf(maker, 1)}, id))`;
    const groups = maker.chance(0.2) ? `ROLLUP (${keys})` : keys;
    return { sql: `SELECT ${keys}, ${maker.shuffled([...calls, ordered]).slice(0, 3)} FROM t GROUP BY ${groups}` };
  },
  'set operation'(maker) {
    const side = `SELECT ${keysOf(maker, 2)} FROM t WHERE`;
    const operator = maker.random.pick(['UNION', 'INTERSECT', 'EXCEPT', 'INTERSECT ALL', 'EXCEPT ALL']);
    return { sql: `${side} id % 3 > 0 ${operator} ${side} id % 4 = 0` };
  },
  join(maker) {
    const { pick } = maker.random;
    const key = pick(['hot', 'hot', 'many', 'wide', 'path']);
    const order = maker.chance(0.3) ? 'ORDER BY k' : '';
    // One side keeps few rows of each key, so that the result stays small.
    const sides = [
      `SELECT id, ${key} k, word FROM t`,
      `SELECT min(id) id, ${key} k, min(word) word FROM t WHERE id % 3 > 0 GROUP BY k, id % 2`,
    ];
    const [x, y] = maker.shuffled(sides).map((side) => `(${side} ${order})`);
    const on = `x.k ${pick(['=', '=', 'IS NOT DISTINCT FROM'])} y.k ${pick(['', '', 'AND (x.id + y.id) % 3 > 0'])}`;
    const sql = maker.oneOf(
      ...['', 'LEFT', 'RIGHT', 'FULL'].map(
        (type) => () => `SELECT x.id, y.id, x.word, y.k FROM ${x} x ${type} JOIN ${y} y ON ${on}`,
      ),
      () => `SELECT id FROM ${x} x WHERE ${pick(['', 'NOT'])} EXISTS (SELECT 1 FROM ${y} y WHERE ${on})`,
      () => `SELECT id, k IN (SELECT k FROM ${y} y ${pick(['', 'WHERE k IS NOT NULL'])}) FROM ${x} x`,
    );
    return { sql };
  },
  window(maker) {
    const { pick } = maker.random;
    const partition = pick(['', 'PARTITION BY hot', 'PARTITION BY flag', 'PARTITION BY path']);
    const bounds = pick([
      '1500 PRECEDING AND CURRENT ROW',
      '1100 PRECEDING AND 2100 FOLLOWING',
      '3 FOLLOWING AND 1030 FOLLOWING',
      '2 PRECEDING AND UNBOUNDED FOLLOWING',
      'UNBOUNDED PRECEDING AND 1025 PRECEDING',
    ]);
    const total = `${partition} ORDER BY ${orderOf(maker, 2)}, id`;
    const byValue = `${partition} ORDER BY ${maker.sortKey(pick(['many', 'hot', 'ratio']))}`;
    const frame = pick([`${total} ROWS`, `${byValue} RANGE`, `${byValue} GROUPS`]);
    const exclusion = pick(['', '', 'EXCLUDE CURRENT ROW', 'EXCLUDE GROUP', 'EXCLUDE TIES']);
    const framed = `${pick(['sum(price)', 'min(path)', 'max(wide)', 'count(word)'])} OVER (${frame} BETWEEN ${bounds} ${exclusion})`;
    const placed = `${pick(['row_number()', 'ntile(7)', 'lag(path, 1300)', 'lead(wide, 2)', 'nth_value(word, 1200)'])} OVER (${total})`;
    return { sql: `SELECT id, ${framed}, ${pick([placed, placed, `rank() OVER (${byValue})`])} FROM t` };
  },
};

describe('large tables with skewed keys give the rows that DuckDB gives, within small budgets', () => {
  test.each(seeds(1))('seed %i', { timeout: 0 }, async (seed) => {
    const random = seededRandom(seed * 7919);
    await useFile(random, seed % 4 === 3 ? 100_000 : 20_000);
    const failures = [];
    for (const shape of Object.values(SHAPES)) {
      for (const budget of ['64KB', '1MB', '8MB'])
        failures.push(...(await failuresOf(shape(new Expressions(random)), [budget])));
    }
    expectNoFailures(failures);
  });
});
