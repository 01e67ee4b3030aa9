import { expect, test } from 'vitest';
import { aggregateNames, findAggregate } from '../../src/values/aggregates/index.js';
import { findFunction, functionNames } from '../../src/values/functions/index.js';
import { seededRandom } from '../harness.js';
import { comparable, difference, expectNoFailures, openEveryMode, openPostgres, seeds, textRows } from './oracles.js';
import { TYPES } from './tables.js';

const ROWS = 6;

/** The SQL type and the values for each kind of parameter. */
const SAMPLES = {
  ...TYPES,
  integer: { sql: 'int', values: ['0', '1', '1', '2', '2', '3', '5', '12'] },
  decimal: { sql: 'numeric(38,2)', values: ['0.00', '1.00', '0.15', '-2.50', '7.25', '12.75'] },
  double: { sql: 'float8', values: ['0', '1', '0.5', '0.75', '-1.25', '3', '40'] },
  text: {
    sql: 'text',
    values: ['', 'a', 'm', 'a b,é', 'Héllo wörld 😀', '12', 'day', 'hour', 'UTC', 'YYYY-MM-DD', 'hex'],
  },
  json: { sql: 'json', values: ['{"a":1,"b":[1,"é"]}', '[1,null,{"a":2}]', '"a"', 'null'] },
  texts: { sql: 'text[]', values: ['{}', '{a}', '{b,1}', '{"a b",NULL}'] },
};
const STAND_INS = { any: ['small', 'text', 'date', 'decimal', 'boolean', 'list'], list: ['list', 'texts'] };

/** These tell of the moment or of the engine, and not of their arguments. */
const INCOMPARABLE = /^(now|pg_typeof|version|timeofday|\w+_timestamp|current_\w+)$/;

const handles = await openEveryMode();
const postgres = await openPostgres();
const known = new Set(
  (await postgres.rows('SELECT proname FROM pg_proc UNION SELECT oprname FROM pg_operator')).flat(),
);

/** The rows of a VALUES list, and a column or a constant for each parameter. */
function randomArguments(random, { parameters, variadic }) {
  const [element, list] = random.pick([
    ['small', 'list'],
    ['text', 'texts'],
  ]);
  const kinds = [...parameters, ...(variadic && random.below(2) ? parameters.slice(-1) : [])];
  const samples = kinds.map(
    (kind) => SAMPLES[{ T: element, 'T[]': list }[kind] ?? random.pick(STAND_INS[kind] ?? [kind])],
  );
  const value = ({ sql, values }) => `${random.below(9) === 0 ? 'NULL' : `'${random.pick(values)}'`}::${sql}`;
  const rows = Array.from({ length: ROWS }, (_, id) => `(${[id, ...samples.map(value)]})`);
  return {
    from: `(VALUES ${rows}) t(${['id', ...samples.map((_, i) => `c${i}`)]})`,
    args: samples.map((sample, i) => (i > 0 && random.below(3) === 0 ? value(sample) : `c${i}`)),
  };
}

function written(name, args) {
  if (/^\w/.test(name)) return `${name}(${args})`;
  return args.length === 1 ? `${name} ${args[0]}` : args.join(` ${name} `);
}

/** Inexact results agree to eleven digits, and JSON apart from its spaces. */
function rounded(cell) {
  if (/^-?\d+(\.\d+)?(e[-+]\d+)?$/.test(cell)) return Number(Number(cell).toFixed(11)).toPrecision(11);
  return /^[[{]/.test(cell) ? cell.replaceAll(' ', '') : cell;
}

/** `/` never truncates, and `round` takes a half away from zero for doubles too. */
const withDepartures = (sql) => sql.replace('c0 / ', 'c0 * 1.0 / ').replace('round(c0)', 'round(c0::numeric)');

/** Whether there was a result to compare. What either side refuses is left to the tests of each function. */
async function check(sql, failures) {
  const rows = await postgres.rows(withDepartures(sql)).catch(() => undefined);
  if (!rows) return false;
  for (const [mode, db] of Object.entries(handles)) {
    const lines = textRows(db, sql).then((ours) => comparable(ours, false, rounded));
    const found = await difference(lines, comparable(rows, false, rounded));
    if (found?.startsWith('UNSUPPORTED')) return false;
    if (!found) continue;
    failures.push(`${mode}: ${found}\n${sql}`);
    break;
  }
  return true;
}

const CATALOGS = {
  function: [functionNames(), findFunction, (call, from) => `SELECT id, ${call} FROM ${from}`],
  aggregate: [aggregateNames(), findAggregate, (call, from) => `SELECT ${call} FROM ${from} GROUP BY id % 3 = 0`],
};

test.each(Object.keys(CATALOGS))('every %s that PostgreSQL has gives its results', { timeout: 0 }, async (catalog) => {
  const [names, find, query] = CATALOGS[catalog];
  const failures = [];
  const compared = [];
  for (const seed of seeds(1)) {
    const random = seededRandom(seed * 7919);
    for (const name of names.filter((each) => known.has(each) && !INCOMPARABLE.test(each))) {
      for (const overload of find(name).overloads.filter(({ volatile }) => !volatile)) {
        const { from, args } = randomArguments(random, overload);
        if (await check(query(written(name, args), from), failures)) compared.push(name);
      }
    }
  }
  expectNoFailures(failures);
  expect(new Set(compared).size).toBeGreaterThan(names.length / 3);
});
