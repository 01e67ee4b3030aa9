import { duckdb, sluice, sqlString } from '../engines.js';
import { accessLog } from '../inputs/access-log.js';

const input = accessLog(1000);
const log = sqlString(input.path);

export default {
  title: 'a file of 1,000 rows',
  engines: [sluice, duckdb],
  runs: 25,
  cases: () => [
    {
      name: 'small-groups',
      inputs: [input],
      sql: `SELECT city, count(*) AS pv FROM ${log} WHERE status = 200 GROUP BY city ORDER BY pv DESC, city LIMIT 10`,
    },
    { name: 'small-rows', inputs: [input], sql: `SELECT * FROM ${log}` },
  ],
};
