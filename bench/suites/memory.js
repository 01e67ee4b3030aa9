import { duckdb, sluice, sqlString } from '../engines.js';
import { rowsAt } from '../inputs/fields.js';
import { ORDER_ID_STEP, orders } from '../inputs/orders.js';

// Apart from the sort, each query ends in sums that depend on every row, so a short answer checks all the work.
const queriesOver = (file) => [
  { name: 'full-sort', sql: `SELECT * FROM ${file} ORDER BY recipient, order_id`, toFile: true },
  {
    name: 'group-per-row',
    sql: `SELECT count(*) AS n, max(items) AS largest, sum(order_id % 1009 * units) AS checksum
      FROM (SELECT order_id, count(*) AS items, sum(quantity) AS units FROM ${file} GROUP BY order_id) AS g`,
  },
  {
    name: 'self-join',
    sql: `SELECT b.country, count(*) AS n, sum(a.customer_id % 1013 * b.quantity) AS checksum
      FROM ${file} AS a JOIN ${file} AS b ON b.order_id = a.order_id + ${ORDER_ID_STEP}
      GROUP BY b.country ORDER BY b.country`,
  },
  {
    name: 'window',
    sql: `SELECT place, count(*) AS n, sum(order_id % 1009 * running) AS checksum
      FROM (SELECT order_id, row_number() OVER w AS place, sum(quantity) OVER w AS running FROM ${file}
        WINDOW w AS (PARTITION BY customer_id ORDER BY ordered, order_id)) AS ranked
      GROUP BY place ORDER BY place`,
  },
];

export default {
  title: 'the orders file in a budget of 128 MB, checked against DuckDB without one',
  engines: [sluice],
  checker: duckdb,
  threads: 2,
  onRequest: true,
  cases(scale) {
    const input = orders(rowsAt(scale));
    return queriesOver(sqlString(input.path)).map((query) => ({ ...query, inputs: [input], memory: '128MB' }));
  },
};
