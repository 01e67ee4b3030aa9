import mysql from 'mysql2/promise';
import pg from 'pg';
import { afterAll, describe, onTestFinished, test } from 'vitest';
import { open } from '../../src/api/index.js';
import { openForTests, scratchFolder } from '../harness.js';
import { connections } from './connections.js';
import { lookups } from './lookups.js';
import { pushdown } from './pushdown.js';
import { randomQueries } from './random-queries.js';
import { scenarios } from './scenarios.js';
import { MISSING, START } from './servers.js';
import { types } from './types.js';
import { writes } from './writes.js';

/** The one suite that every kind of database must pass. */
export async function testDatabase(kind) {
  if (MISSING[kind]) {
    if (process.env.CI) throw new Error(`${MISSING[kind]} is not installed`);
    console.warn(`Skipping the tests of ${kind}: ${MISSING[kind]} is not installed.`);
    test.skip(`${kind} needs a server`, () => {});
    return;
  }
  const server = await START[kind]();
  afterAll(() => server.stop());
  const isPostgres = kind === 'postgres';
  const either = (postgres, mysql) => (isPostgres ? postgres : mysql);
  const attach = { crm: server.url };
  const db = await openForTests({ attach, memory: '256MB', writable: ['crm'] });

  const digits = `(${Array.from({ length: 10 }, (_, d) => `SELECT ${d} AS d`).join(' UNION ALL ')})`;
  await server.query(`
    CREATE TABLE big (id integer PRIMARY KEY, name varchar(40) NOT NULL, part integer, amount decimal(10, 2));
    INSERT INTO big SELECT n, concat('name ', n), n % 100, n % 1000 * 0.25
    FROM (SELECT 1 + a.d + 10 * b.d + 100 * c.d + 1000 * d.d + 10000 * e.d + 100000 * f.d AS n
      FROM ${[...'abcdef'].map((alias) => `${digits} ${alias}`).join(', ')} WHERE f.d < 2) numbers ORDER BY n;
    CREATE INDEX big_name ON big (name);
    ANALYZE ${either('', 'TABLE')} big`);

  const context = {
    server,
    db,
    isPostgres,
    either,
    folder: scratchFolder(),
    rows: (sql, parameters = [], handle = db) => handle.query(sql, parameters, { rowMode: 'array' }),
    texts: (sql, handle = db) => handle.query(sql, [], { rowMode: 'array', asText: true }),
    plan: async (sql) => (await db.query(`EXPLAIN ANALYZE ${sql}`)).map(({ plan }) => plan).join('\n'),
    /** How many rows cross the wire. */
    moved: async (sql) =>
      [...(await context.plan(sql)).matchAll(/moved (\d+) row/g)].reduce((sum, [, n]) => sum + Number(n), 0),
    /** A handle for one test. */
    async handle(options = {}) {
      const handle = await open({ attach, memory: '256MB', onNotice: (notice) => db.notices.push(notice), ...options });
      onTestFinished(() => handle.close());
      return handle;
    },
    /** A service's own pool, of one connection, for one test. */
    pool(options = {}) {
      const pool = isPostgres
        ? new pg.Pool({ connectionString: server.url, max: 1 })
        : mysql.createPool({ uri: server.url, connectionLimit: 1, ...options });
      onTestFinished(() => pool.end());
      return pool;
    },
    /** The ids of the other connections that are in a statement or, on PostgreSQL, a transaction. */
    async busy() {
      const rows = await server.query(
        either(
          "SELECT pid FROM pg_stat_activity WHERE backend_type = 'client backend' AND state <> 'idle' AND pid <> pg_backend_pid()",
          "SELECT id FROM information_schema.processlist WHERE user = 'owner' AND command <> 'Sleep'",
        ),
      );
      return rows.flat();
    },
  };
  for (const part of [types, pushdown, lookups, connections, writes, scenarios, randomQueries])
    describe(part.name, () => part(context));
}
