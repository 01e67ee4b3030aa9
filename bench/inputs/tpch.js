// The corpus holds TPC-H's tables at scale 0.01. Larger ones are copies of them with the keys shifted.
import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { DATA_FOLDER } from './files.js';

const CORPORA = process.env.SLUICE_CORPORA || fileURLToPath(new URL('../../../shared', import.meta.url));
export const TPCH_CORPUS = resolve(CORPORA, 'data/tpch');
export const TPCH_TABLES = ['customer', 'lineitem', 'nation', 'orders', 'part', 'partsupp', 'region', 'supplier'];

const FIXED_TABLES = ['nation', 'region'];
const KEY_RANGES = { custkey: 1500, orderkey: 60_000, partkey: 2000, suppkey: 100 };
// These spell out their row's key, as in Customer#000000001.
const NAME_RANGES = { c_name: KEY_RANGES.custkey, s_name: KEY_RANGES.suppkey };

/** A function from a column's stored value to its value in a given copy. */
function shifterFor(column) {
  const keyRange = KEY_RANGES[column.split('_')[1]];
  if (keyRange) return (key, copy) => Number(key) + copy * keyRange;
  const nameRange = NAME_RANGES[column];
  if (!nameRange) return (value) => value;
  return (name, copy) => name.replace(/\d+/, (key) => String(Number(key) + copy * nameRange).padStart(key.length, '0'));
}

function* lines(table, copies) {
  const stored = readFileSync(join(TPCH_CORPUS, 'tables', `${table}.csv`), 'utf8');
  const [header, ...rows] = stored.match(/.+/g).map((line) => line.split('|'));
  const shifters = header.map(shifterFor);
  yield `${header.join('|')}\n`;
  for (let copy = 0; copy < (FIXED_TABLES.includes(table) ? 1 : copies); copy++) {
    for (const row of rows) yield `${row.map((value, i) => shifters[i](value, copy)).join('|')}\n`;
  }
}

export function tpchTable(table, scale) {
  const copies = Math.max(1, Math.round(100 * scale));
  return { path: join(DATA_FOLDER, `tpch-${copies}`, `${table}.csv`), lines: () => lines(table, copies) };
}
