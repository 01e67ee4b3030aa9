import { chdb, duckdb, sluice, sqlString } from '../engines.js';
import { accessLog } from '../inputs/access-log.js';
import { rowsAt } from '../inputs/fields.js';
import { orders } from '../inputs/orders.js';

// Each query reads FROM t. The peers infer doubles for fractions, so sums of them are listed as doubles.
const ACCESS_QUERIES = {
  count: { sql: 'SELECT count(*) AS n FROM t' },
  filter: { sql: 'SELECT ts, ip, url, bytes FROM t WHERE status = 500 AND bytes > 170000 ORDER BY ts' },
  like: { sql: "SELECT count(*) AS n, sum(bytes) AS sent FROM t WHERE url LIKE '%out/1%' AND agent LIKE '%Safari%'" },
  'few-groups': {
    sql: 'SELECT city, count(*) AS pv, avg(latency) AS mean FROM t WHERE status = 200 GROUP BY city ORDER BY pv DESC, city',
    doubles: ['mean'],
  },
  'integer-groups': {
    sql: 'SELECT user_id, count(*) AS n, sum(bytes) AS sent FROM t GROUP BY user_id ORDER BY sent DESC, user_id LIMIT 10',
  },
  'text-groups': {
    sql: 'SELECT session, count(*) AS n, sum(bytes) AS sent FROM t GROUP BY session ORDER BY n DESC, session LIMIT 10',
  },
  'time-buckets': {
    sql: "SELECT date_trunc('hour', ts) AS bucket, count(*) AS n, sum(bytes) AS sent FROM t GROUP BY bucket ORDER BY bucket",
  },
  'top-n': { sql: 'SELECT ts, ip, url, bytes, agent FROM t ORDER BY bytes DESC, ts LIMIT 100' },
};

const ORDERS_QUERIES = {
  count: { sql: 'SELECT count(*) AS n FROM t' },
  filter: {
    sql: "SELECT order_id, recipient, amount, note FROM t WHERE country = '日本' AND shipped IS NULL AND amount > 2500 ORDER BY order_id",
    doubles: ['amount'],
  },
  like: { sql: "SELECT count(*) AS n, sum(quantity) AS units FROM t WHERE recipient LIKE '%Müller%'" },
  'few-groups': {
    sql: 'SELECT country, state, count(shipped) AS n, sum(amount) AS total, avg(discount) AS mean FROM t GROUP BY country, state ORDER BY country, state',
    doubles: ['total', 'mean'],
  },
  'integer-groups': {
    sql: 'SELECT customer_id, count(*) AS n, sum(amount) AS total FROM t GROUP BY customer_id ORDER BY n DESC, customer_id LIMIT 10',
    doubles: ['total'],
  },
  'text-groups': {
    sql: 'SELECT recipient, count(*) AS n, sum(quantity) AS units FROM t GROUP BY recipient ORDER BY units DESC, recipient LIMIT 10',
  },
  'time-buckets': {
    sql: "SELECT date_trunc('month', ordered) AS bucket, count(*) AS n, sum(amount) AS total FROM t GROUP BY bucket ORDER BY bucket",
    doubles: ['total'],
  },
  'top-n': {
    sql: 'SELECT order_id, recipient, shipped, amount FROM t ORDER BY amount DESC, order_id LIMIT 100',
    doubles: ['amount'],
  },
};

const inClickHouseWords = (sql) =>
  sql.replace("date_trunc('hour', ", 'toStartOfHour(').replace("date_trunc('month', ", 'toStartOfMonth(');

function casesOver(file, input, queries) {
  const path = sqlString(input.path);
  const reading = (source, sql) => sql.replace(/FROM t\b/, () => `FROM ${source}`);
  return Object.entries(queries).map(([name, { sql, doubles }]) => ({
    name: `${file}/${name}`,
    inputs: [input],
    sql: reading(path, sql),
    spellings: { chdb: reading(`file(${path}, CSVWithNames)`, inClickHouseWords(sql)) },
    doubles,
  }));
}

export default {
  title: 'one query over one CSV file, types inferred',
  engines: [sluice, duckdb, chdb],
  cases: (scale) => [
    ...casesOver('access', accessLog(rowsAt(scale)), ACCESS_QUERIES),
    ...casesOver('orders', orders(rowsAt(scale)), ORDERS_QUERIES),
  ],
};
