import { duckdb, sluice, sqlString } from '../engines.js';
import { accessLog } from '../inputs/access-log.js';
import { rowsAt } from '../inputs/fields.js';

export default {
  title: 'the whole access log sorted to a CSV file',
  engines: [sluice, duckdb],
  cases(scale) {
    const input = accessLog(rowsAt(scale));
    const sort = { inputs: [input], sql: `SELECT * FROM ${sqlString(input.path)} ORDER BY user_id, ts`, toFile: true };
    return [
      { name: 'sort-default', ...sort },
      { name: 'sort-256MB', ...sort, memory: '256MB' },
    ];
  },
};
