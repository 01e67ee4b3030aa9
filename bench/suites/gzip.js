import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { duckdb, sluice, sqlString } from '../engines.js';
import { accessLog } from '../inputs/access-log.js';
import { listOf, rowsAt } from '../inputs/fields.js';
import { DATA_FOLDER } from '../inputs/files.js';

const FILES = 20;

const QUERIES = {
  count: { sql: 'SELECT count(*) AS n FROM t' },
  filter: { sql: 'SELECT ts, ip, url, bytes FROM t WHERE status = 500 AND bytes > 170000 ORDER BY ts' },
  'few-groups': {
    sql: 'SELECT city, count(*) AS pv, avg(latency) AS mean FROM t WHERE status = 200 GROUP BY city ORDER BY pv DESC, city',
    doubles: ['mean'],
  },
};

/** Writes the access log in parts that each have the header, and gives their names. */
function* writeParts(folder, rows) {
  const lines = accessLog(rows).lines();
  const header = lines.next().value;
  for (let part = 1; part <= FILES; part++) {
    const name = `part-${part}.csv.gz`;
    const text = listOf(Math.ceil(rows / FILES), () => lines.next().value ?? '').join('');
    writeFileSync(join(folder, name), gzipSync(header + text));
    yield `${name}\n`;
  }
}

export default {
  title: `one query over ${FILES} gzip files, types inferred`,
  engines: [sluice, duckdb],
  cases: (scale) => {
    const folder = join(DATA_FOLDER, `access-${rowsAt(scale)}-gzip`);
    // The list of parts exists only once they are all whole.
    const inputs = [{ path: join(folder, 'parts.txt'), lines: () => writeParts(folder, rowsAt(scale)) }];
    const from = `FROM ${sqlString(join(folder, '*.csv.gz'))}`;
    return Object.entries(QUERIES).map(([name, { sql, doubles }]) => ({
      name,
      inputs,
      sql: sql.replace(/FROM t\b/, () => from),
      doubles,
    }));
  },
};
