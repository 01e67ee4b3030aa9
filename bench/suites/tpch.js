import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { duckdb, sluice, sqlString } from '../engines.js';
import { TPCH_CORPUS, TPCH_TABLES, tpchTable } from '../inputs/tpch.js';

const QUERY_FOLDER = join(TPCH_CORPUS, 'queries');
const DOUBLES = ['avg_qty', 'avg_price', 'avg_disc', 'mkt_share', 'promo_revenue', 'avg_yearly'];
// The copies of a row tie on everything but their keys.
const TIE_BREAKS = { q03: 'l_orderkey', q10: 'c_custkey', q11: 'ps_partkey', q18: 'o_orderkey' };
// DuckDB would infer doubles, whose rounding decides those ties, and Q15's equality, by chance.
const DECIMALS = {
  customer: ['c_acctbal'],
  lineitem: ['l_extendedprice', 'l_discount', 'l_tax'],
  orders: ['o_totalprice'],
  partsupp: ['ps_supplycost'],
  supplier: ['s_acctbal'],
};

function queryText(name, scale) {
  const stored = readFileSync(join(QUERY_FOLDER, `${name}.sql`), 'utf8');
  let sql = stored.replace(/\s+/g, ' ').replace(/; ?$/, '');
  if (TIE_BREAKS[name]) sql = sql.replace(/( LIMIT \d+)?$/, `, ${TIE_BREAKS[name]}$1`);
  if (name === 'q11' && scale > 1) sql = sql.replace('0.0001000000', (0.0001 / scale).toFixed(10));
  if (name === 'q17') sql = sql.replace('MED BOX', 'MED CAN');
  return sql;
}

function duckdbReader(table, path) {
  const types = DECIMALS[table]?.map((column) => `${column}: 'DECIMAL(15, 2)'`).join(', ');
  return `read_csv(${sqlString(path)}${types ? `, types = {${types}}` : ''})`;
}

function caseFor(name, scale) {
  const query = queryText(name, scale);
  const used = TPCH_TABLES.filter((table) => new RegExp(`\\b${table}\\b`).test(query));
  const inputs = used.map((table) => ({ table, ...tpchTable(table, scale) }));
  const views = inputs.map(({ table, path }) => `CREATE VIEW ${table} AS SELECT * FROM ${sqlString(path)}; `);
  // These plan as views do, and spare DuckDB from sampling each file once more at CREATE VIEW.
  const inlined = inputs.map(({ table, path }) => `${table} AS NOT MATERIALIZED (FROM ${duckdbReader(table, path)})`);
  return {
    name,
    inputs,
    sql: views.join('') + query,
    spellings: { duckdb: `WITH ${inlined.join(', ')} ${query.replace(/^WITH/, ',')}` },
    doubles: DOUBLES,
  };
}

export default {
  title: '22 queries straight from text files',
  notes: [
    'Derived from TPC-H and not comparable to TPC results: the tables of scale 0.01, repeated with shifted keys.',
    "Q3, Q10, Q11 and Q18 end their ORDER BY with a key, since the copies tie. Q11's fraction is as stored up to scale 1",
    "and divided by the scale above it; Q17 asks for 'MED CAN', as no stored part matches its 'MED BOX'.",
    'Both engines infer types, except that DuckDB is told which columns are decimals.',
  ],
  engines: [sluice, duckdb],
  skip: existsSync(QUERY_FOLDER) ? undefined : `${TPCH_CORPUS} is absent (SLUICE_CORPORA names the corpus folder)`,
  cases: (scale) =>
    readdirSync(QUERY_FOLDER)
      .sort()
      .map((file) => caseFor(basename(file, '.sql'), scale)),
};
