import { tableText } from './script.js';

const BOOLEAN_TYPE = 16;

/** What PostgreSQL gives for a record, as its own text but for booleans, which Sluice spells out. */
export async function postgresOutcome(postgres, { sql, expected }) {
  if (expected === undefined) return void (await postgres.exec(sql));
  const parsers = Object.fromEntries(Object.keys(postgres.parsers).map((type) => [type, (text) => text]));
  parsers[BOOLEAN_TYPE] = (text) => String(text === 't');
  const { fields, rows } = await postgres.query(sql, [], { rowMode: 'array', parsers });
  return tableText([fields.map(({ name }) => name), ...rows]);
}
