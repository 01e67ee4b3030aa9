import { duckdb, sluice, sqlString } from '../engines.js';
import { eventArray, eventLines } from '../inputs/events.js';
import { rowsAt } from '../inputs/fields.js';

/** A record is about twice as long as a row of the CSV inputs. */
const SHARE_OF_ROWS = 0.48;

// Each query reads FROM t. DuckDB infers doubles for fractions, and a struct for a nested object.
const QUERIES = {
  count: { sql: 'SELECT count(*) AS n FROM t' },
  filter: { sql: "SELECT id, ts, url, note FROM t WHERE kind = 'purchase' AND cached AND bytes > 170000 ORDER BY id" },
  like: { sql: "SELECT count(*) AS n, sum(bytes) AS sent FROM t WHERE url LIKE '%out/1%'" },
  'few-groups': {
    sql: 'SELECT country, kind, count(*) AS n, sum(amount) AS total FROM t GROUP BY country, kind ORDER BY country, kind',
    doubles: ['total'],
  },
  'text-groups': {
    sql: 'SELECT session, count(*) AS n, sum(bytes) AS sent FROM t GROUP BY session ORDER BY n DESC, session LIMIT 10',
  },
  'time-buckets': {
    sql: "SELECT date_trunc('day', ts) AS bucket, count(*) AS n, sum(bytes) AS sent FROM t GROUP BY bucket ORDER BY bucket",
  },
  nested: {
    sql: "SELECT device->>'os' AS os, count(*) AS n FROM t GROUP BY 1 ORDER BY 1",
    duckdb: 'SELECT device.os AS os, count(*) AS n FROM t GROUP BY 1 ORDER BY 1',
  },
  'top-n': { sql: 'SELECT id, ts, kind, user_id, session, url, bytes FROM t ORDER BY bytes DESC, id LIMIT 100' },
};

function casesOver(file, input, names) {
  const reading = (sql) => sql.replace(/FROM t\b/, () => `FROM ${sqlString(input.path)}`);
  return names.map((name) => {
    const { sql, duckdb = sql, doubles } = QUERIES[name];
    return {
      name: `${file}/${name}`,
      inputs: [input],
      sql: reading(sql),
      spellings: { duckdb: reading(duckdb) },
      doubles,
    };
  });
}

export default {
  title: 'one query over one JSON file, types inferred',
  engines: [sluice, duckdb],
  cases: (scale) => [
    ...casesOver('lines', eventLines(rowsAt(scale * SHARE_OF_ROWS)), Object.keys(QUERIES)),
    ...casesOver('array', eventArray(rowsAt(scale * SHARE_OF_ROWS)), ['few-groups']),
  ],
};
