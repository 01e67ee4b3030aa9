import { PGlite } from '@electric-sql/pglite';
import { afterAll, expect } from 'vitest';
import { MODES, openForTests } from '../harness.js';

/** `SLUICE_SEEDS=1000-5000` asks for a longer search than the few seeds that a test has by itself. */
export function seeds(count) {
  const [first, end] = process.env.SLUICE_SEEDS?.split('-').map(Number) ?? [0, count];
  return Array.from({ length: end - first }, (_, i) => first + i);
}

export async function openEveryMode() {
  const handles = {};
  for (const [mode, options] of Object.entries(MODES)) handles[mode] = await openForTests(options);
  return handles;
}

export async function openPostgres() {
  const postgres = await PGlite.create();
  afterAll(() => postgres.close());
  await postgres.exec("SET timezone = 'UTC'");
  const parsers = Object.fromEntries(Object.keys(postgres.parsers).map((type) => [type, (text) => text]));
  parsers[16] = (text) => String(text === 't');
  return {
    run: (sql) => postgres.exec(sql),
    rows: async (sql) => (await postgres.query(sql, [], { rowMode: 'array', parsers })).rows,
  };
}

export const textRows = (db, sql) => db.query(sql, [], { rowMode: 'array', asText: true, timeout: '20s' });

/** A decimal has one scale for its whole column, so zeros at its end mean nothing. */
export const withoutPadding = (cell) => cell?.replace(/^(-?\d+)\.0+$|^(-?\d+\.\d*[1-9])0+$/, '$1$2') ?? null;

export function comparable(rows, isOrdered, normalized = withoutPadding) {
  const lines = rows.map((row) => JSON.stringify(row.map(normalized)));
  return isOrdered ? lines : lines.sort();
}

/** Where the rows or the error of a query first differ from the expected lines, or undefined. */
export async function difference(pendingLines, expected) {
  const lines = await pendingLines.catch((error) => error);
  if (lines instanceof Error) return `${lines.code}: ${lines.code === 'INTERNAL' ? lines.stack : lines.message}`;
  const at = (lines.length > expected.length ? lines : expected).findIndex((_, i) => lines[i] !== expected[i]);
  return at < 0
    ? undefined
    : `row ${at} is ${lines[at]}, not ${expected[at]} (${lines.length} rows for ${expected.length})`;
}

/** Shows the shortest, which are the easiest to understand. */
export function expectNoFailures(failures) {
  const shortest = failures.toSorted((a, b) => a.length - b.length).slice(0, 12);
  expect(failures.length, `\n${shortest.join('\n\n')}\n`).toBe(0);
}
