import { expect, test } from 'vitest';
import { scratchFolder, seededRandom } from '../harness.js';
import { forOracle, forSluice } from './expressions.js';
import { comparable, difference, expectNoFailures, openEveryMode, openPostgres, seeds, textRows } from './oracles.js';
import { Queries } from './queries.js';
import { createFileView, createTable, randomRows, TABLES } from './tables.js';

const QUERIES_PER_DATABASE = 50;
const LONGEST_QUERY = 2500;

const handles = await openEveryMode();
const postgres = await openPostgres();
const folder = scratchFolder();

async function fillTables(seed) {
  const random = seededRandom(seed);
  for (const table of TABLES) {
    const rows = randomRows(random, table);
    const statements = [`DROP TABLE IF EXISTS ${table.name}`, ...createTable(table, rows)];
    await postgres.run([...statements, `ANALYZE ${table.name}`].join(';'));
    const ours = table.name === 'file' ? [createFileView(table, rows, folder.write)] : statements;
    for (const db of Object.values(handles)) for (const sql of ours) await db.query(sql);
  }
}

function statementFor(seed) {
  const random = seededRandom(seed * 7919);
  for (;;) {
    const statement = new Queries(random).statement();
    if (statement.sql.length < LONGEST_QUERY) return statement;
  }
}

test('random queries give the rows that PostgreSQL gives, in every mode', { timeout: 0 }, async () => {
  const all = seeds(100);
  const failures = [];
  const refused = [];
  for (const seed of all) {
    if (seed === all[0] || seed % QUERIES_PER_DATABASE === 0) await fillTables(Math.floor(seed / QUERIES_PER_DATABASE));
    const { sql, isOrdered } = statementFor(seed);
    const expected = await postgres.rows(forOracle(sql)).catch((error) => void refused.push(error.message));
    if (!expected) continue;
    for (const [mode, db] of Object.entries(handles)) {
      const lines = textRows(db, forSluice(sql)).then((rows) => comparable(rows, isOrdered));
      const found = await difference(lines, comparable(expected, isOrdered));
      if (!found) continue;
      failures.push(`seed ${seed}, ${mode}: ${found}\n${forSluice(sql)}`);
      break;
    }
  }
  expectNoFailures(failures);
  expect(refused.length, refused.join('\n')).toBeLessThan(all.length / 10);
});
