import { duckdb, sluice, sqlString } from '../engines.js';
import { rowsAt } from '../inputs/fields.js';
import { combinedLog, threeLineRecords } from '../inputs/logs.js';

// DuckDB has no reader for either kind of file, so each question has a spelling of its own, the fastest of those tried.
// Some lean on what these files lack, such as escaped quotes or lines of another shape.

function csv(path, delimiter, names, more = '') {
  const columns = names.split(' ').map((name) => `'${name}': 'VARCHAR'`);
  return `read_csv(${path}, delim = '${delimiter}', quote = '', escape = '', header = false, auto_detect = false, columns = {${columns}}${more})`;
}

/** Cutting at quotes beats cutting at spaces, regexp_extract and split_part on whole lines. */
function combinedQueries(path) {
  const cut = csv(path, '"', 'head request numbers referer gap agent tail');
  const sent = 'sum(TRY_CAST(substr(numbers, 6) AS BIGINT)) AS sent';
  return {
    statuses: [
      `SELECT status, count(*) AS n, sum(bytes) AS sent FROM ${path} GROUP BY 1 ORDER BY 1`,
      `SELECT substr(numbers, 2, 3) AS status, count(*) AS n, ${sent} FROM ${cut} GROUP BY 1 ORDER BY 1`,
    ],
    paths: [
      `SELECT path, count(*) AS n FROM ${path} WHERE status = 404 GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10`,
      `SELECT split_part(request, ' ', 2) AS path, count(*) AS n FROM ${cut} WHERE numbers LIKE ' 404%' GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10`,
    ],
    clients: [
      `SELECT ip, count(*) AS n, sum(bytes) AS sent FROM ${path} GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10`,
      `SELECT split_part(head, ' ', 1) AS ip, count(*) AS n, ${sent} FROM ${cut} GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10`,
    ],
    hours: [
      `SELECT date_trunc('hour', time) AS bucket, count(*) AS n FROM ${path} GROUP BY 1 ORDER BY 1`,
      `SELECT strptime(hours || zone, '%d/%b/%Y:%H%z') AS bucket, sum(n) AS n
       FROM (SELECT substr(head, -28, 14) AS hours, substr(head, -7, 5) AS zone, count(*) AS n FROM ${cut} GROUP BY ALL) GROUP BY 1 ORDER BY 1`,
    ],
    bots: [
      `SELECT count(*) AS n, sum(bytes) AS sent FROM ${path} WHERE agent LIKE '%bot%'`,
      `SELECT count(*) AS n, ${sent} FROM ${cut} WHERE agent LIKE '%bot%'`,
    ],
  };
}

/** A question about one line needs no numbering. For several, lag beats grouping by the number of the record. */
function recordQueries(path) {
  const records = `read_records(${path}, lines => 3)`;
  const thirdLines = csv(path, '\t', 'a b c', ', ignore_errors = true');
  const lagging = (columns) =>
    `(SELECT ${columns} FROM ${csv(path, '\t', 'a b c d', ', null_padding = true')} QUALIFY row_number() OVER () % 3 = 0)`;
  const first = (column, name) => `lag(${column}, 2) OVER () AS ${name}`;
  const locations = (place, source) =>
    `SELECT ${place} AS place, count(*) AS pv FROM ${source} GROUP BY 1 HAVING count(*) >= 2000 ORDER BY 1`;
  const posts = (source) => `SELECT l3_c3, count(*) AS pv FROM ${source} WHERE l1_c3 = 'POST' GROUP BY 1 ORDER BY 1`;
  const visits = (source) =>
    `SELECT l3_c1, l1_c2, l1_c4 FROM ${source} WHERE l3_c1 < 100 AND l1_c4 LIKE '/api/%' ORDER BY l1_c2`;
  return {
    locations: [locations('l3_c3', records), locations('c', thirdLines)],
    posts: [posts(records), posts(lagging(`c AS l3_c3, ${first('c', 'l1_c3')}`))],
    visits: [
      visits(records),
      visits(lagging(`TRY_CAST(a AS INTEGER) AS l3_c1, ${first('b', 'l1_c2')}, ${first('d', 'l1_c4')}`)),
    ],
  };
}

const casesOver = (file, input, queriesFor) =>
  Object.entries(queriesFor(sqlString(input.path))).map(([name, [sql, theirs]]) => ({
    name: `${file}/${name}`,
    inputs: [input],
    sql,
    spellings: { duckdb: theirs },
  }));

export default {
  title: 'a combined access log, and records of three lines',
  engines: [sluice, duckdb],
  cases: (scale) => [
    ...casesOver('combined', combinedLog(Math.ceil(rowsAt(scale) / 2)), combinedQueries),
    ...casesOver('records', threeLineRecords(rowsAt(scale)), recordQueries),
  ],
};
