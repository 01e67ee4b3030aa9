// Small tables with NULLs, duplicates and every type. Doubles are sums of powers of two, so they add up exactly in any order.

const words = (list) => list.split('|');

/** `small` and `wide` are both integers. They are kept apart so that arithmetic on them does not overflow. */
export const TYPES = {
  small: { sql: 'bigint', values: words('0|1|1|2|2|3|4|-1|7') },
  wide: { sql: 'bigint', values: words('1|2|9007199254740991|9007199254740992|9007199254740993|-9007199254740993') },
  decimal: {
    sql: 'numeric(38,2)',
    values: words('0.00|1.00|2.00|0.10|-2.50|90071992547409.93|12345678901234567890.12'),
  },
  double: { sql: 'float8', values: words('0|1|2|0.5|-1.25|1024|NaN|Infinity') },
  text: { sql: 'text', values: words('|a|a|b|B|ab|é|😀|a b|a long common prefix 1|a long common prefix 2') },
  boolean: { sql: 'boolean', values: words('true|false') },
  date: { sql: 'date', values: words('2024-02-29|2024-03-01|2024-03-02|1969-12-31') },
  timestamp: {
    sql: 'timestamp',
    values: words('2024-03-01 00:00:00|2024-03-01 10:30:00.5|1969-12-31 23:59:59|2300-01-01 00:00:00.000001'),
  },
  time: { sql: 'time', values: words('00:00:00|10:30:00.25|23:59:59') },
  timestamptz: {
    sql: 'timestamptz',
    values: words('2024-03-01 00:00:00+00|2024-03-01 02:00:00+02|2001-09-09 01:46:40+00'),
  },
  interval: { sql: 'interval', values: words('00:00:00|1 day|00:07:00|-3 days|1 year') },
  bytea: { sql: 'bytea', values: words('\\x|\\x00|\\x0000|\\x00ff|\\xff') },
  list: { sql: 'bigint[]', values: words('{}|{1}|{1,2}|{2,NULL}|{3,1,1}') },
};

const columns = (types) => Object.entries(types).map(([name, type]) => ({ name, type }));
const COMMON = { k: 'small', n: 'small', s: 'text' };

export const TABLES = [
  { name: 'a', rows: 12, columns: columns({ ...COMMON, w: 'wide', d: 'decimal', f: 'double', b: 'boolean' }) },
  { name: 'b', rows: 8, columns: columns({ ...COMMON, w: 'wide', day: 'date', at: 'timestamp', l: 'list' }) },
  { name: 'c', rows: 4, columns: columns({ ...COMMON, v: 'interval', t: 'time', z: 'timestamptz', y: 'bytea' }) },
  { name: 'file', rows: 14, columns: columns({ ...COMMON, w: 'wide', d: 'decimal', day: 'date' }) },
  { name: 'empty', rows: 0, columns: columns(COMMON) },
];

export const literal = (type, value) => `${value === null ? 'NULL' : `'${value}'`}::${TYPES[type].sql}`;

export function randomRows(random, table) {
  const cell = ({ type }) => (random.below(6) === 0 ? null : random.pick(TYPES[type].values));
  const rows = [];
  while (rows.length < table.rows) {
    rows.push(rows.length > 0 && random.below(8) === 0 ? random.pick(rows) : table.columns.map(cell));
  }
  return rows;
}

export function createTable({ name, columns }, rows) {
  const create = `CREATE TABLE ${name} (${columns.map((column) => `"${column.name}" ${TYPES[column.type].sql}`)})`;
  const values = rows.map((row) => `(${row.map((cell, i) => literal(columns[i].type, cell))})`);
  return rows.length > 0 ? [create, `INSERT INTO ${name} VALUES ${values}`] : [create];
}

export function createFileView({ name, columns }, rows, write) {
  const field = (cell, i) => (cell !== null && columns[i].type === 'text' ? `"${cell}"` : cell);
  const lines = [columns.map((column) => column.name), ...rows.map((row) => row.map(field))];
  const types = columns.map((column) => `'${column.name}': '${TYPES[column.type].sql}'`);
  const path = write(`${lines.join('\n')}\n`);
  return `CREATE OR REPLACE VIEW ${name} AS SELECT * FROM read_csv('${path}', header => true, types => {${types}})`;
}
