import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { findProgram, MISSING, START } from '../../test/databases/servers.js';
import { sluice, sqlString } from '../engines.js';
import { median, runProcess } from '../measure.js';

const KEYS = 5000;
const COLUMNS = 'id bigint, name varchar(40), plan varchar(10), visits integer, balance decimal(12, 2), joined date';
const valuesOf = (n) => `${n}, concat('user ', ${n}), concat('plan ', ${n} % 7), ${n} % 1000, ${n} % 100000 * 0.25`;

const SERVERS = {
  postgres: {
    load: (rows) => [
      `CREATE UNLOGGED TABLE users (${COLUMNS})`,
      `INSERT INTO users SELECT ${valuesOf('n')}, date '2020-01-01' + n % 1500 FROM generate_series(1, ${rows}) n`,
      'ALTER TABLE users ADD PRIMARY KEY (id)',
      'VACUUM ANALYZE users',
    ],
    peer: 'psql \\copy',
    command: ({ url }) => ['psql', '-X', `${url}?sslmode=disable`, '-c', '\\copy (SELECT * FROM users) TO pstdout CSV'],
  },
  mysql: {
    load: (rows) => [
      `CREATE TABLE users (${COLUMNS}, PRIMARY KEY (id))`,
      'SET unique_checks = 0, foreign_key_checks = 0',
      `INSERT INTO users SELECT ${valuesOf('seq')}, date '2020-01-01' + INTERVAL seq % 1500 DAY FROM seq_1_to_${rows}`,
      'ANALYZE TABLE users',
    ],
    peer: 'mariadb --quick',
    command({ url, port }) {
      const { hostname, username, password } = new URL(url);
      const login = [`-h${hostname}`, `-P${port}`, `-u${username}`, `-p${password}`, '--skip-ssl'];
      return ['mariadb', '--no-defaults', ...login, '--quick', '--batch', '-N', '-e', 'SELECT * FROM users', 'main'];
    },
  },
};

async function timeProgram([program, ...args], answerPath) {
  const output = openSync(answerPath, 'w');
  const start = performance.now();
  const [status] = await once(spawn(program, args, { stdio: ['ignore', output, 'inherit'] }), 'exit');
  closeSync(output);
  return status === 0 ? { seconds: (performance.now() - start) / 1000 } : { failure: `${program} failed` };
}

function countLines(path) {
  const bytes = readFileSync(path);
  let lines = 0;
  for (let at = bytes.indexOf(10); at >= 0; at = bytes.indexOf(10, at + 1)) lines++;
  return lines;
}

/** As a service has it: the drivers are loaded and a connection is open. */
async function timeOnHandle(url, { threads, runs }, queries, answerPath) {
  const { open } = await import('../../dist/index.js');
  const db = await open({ attach: { crm: url }, threads });
  const times = [];
  for (const sql of queries) {
    const samples = [];
    for (let round = 0; round < runs; round++) {
      const start = performance.now();
      await db.cursor(sql).export(answerPath);
      samples.push((performance.now() - start) / 1000);
    }
    times.push(median(samples));
  }
  await db.close();
  return times;
}

async function measure({ name, rows }, server, { threads, runs }, scratch) {
  const { load, peer, command } = SERVERS[name];
  for (const statement of load(rows)) await server.query(statement);
  const [keys, answer] = [join(scratch, 'keys.csv'), join(scratch, 'answer.csv')];
  const count = Math.min(KEYS, rows);
  // A prime step visits different keys all over the table.
  writeFileSync(keys, `id\n${Array.from({ length: count }, (_, i) => `${1 + ((i * 15_485_863) % rows)}\n`).join('')}`);
  const engine = { name: 'sluice', args: (job) => [...sluice.args(job), '--attach', `crm=${server.url}`] };
  const query = (sql) => runProcess(engine, { sql }, threads, answer);
  const lookup = `SELECT u.* FROM ${sqlString(keys)} k JOIN crm.users u USING (id)`;
  const tenth = Math.floor(rows / 10);
  const jobs = [
    { label: peer, lines: rows, run: () => timeProgram(command(server), answer) },
    { label: 'sluice, all rows', lines: rows + 1, run: () => query('SELECT * FROM crm.users') },
    { label: 'sluice, a tenth', lines: tenth + 1, run: () => query(`SELECT * FROM crm.users LIMIT ${tenth}`) },
    { label: `sluice, ${count} keys`, lines: count + 1, run: () => query(lookup) },
  ].map((job) => ({ ...job, samples: [] }));
  for (let round = 0; round <= runs; round++) {
    for (const { label, lines, run, samples } of jobs) {
      const sample = await run();
      if (sample.failure) throw new Error(`${label}: ${sample.failure}`);
      if (round > 0) samples.push(sample);
      else if (countLines(answer) !== lines) throw new Error(`${label} did not write ${lines} lines`);
    }
  }
  const times = jobs.map(({ samples }) => median(samples.map(({ seconds }) => seconds)));
  console.log(`${name}, ${rows} rows`);
  for (const [i, { label, samples }] of jobs.entries()) {
    const peak = Math.max(...samples.map(({ peakBytes }) => peakBytes)) / 2 ** 20;
    console.log(
      `  ${label.padEnd(20)}${times[i].toFixed(3).padStart(8)} s${peak ? `${peak.toFixed(0).padStart(6)} MB` : ''}`,
    );
  }
  await query(`EXPLAIN ANALYZE ${lookup}`);
  const [moved] = /moved \d+ rows?/.exec(readFileSync(answer, 'utf8'));
  console.log(`  a full read has ${((100 * times[0]) / times[1]).toFixed(0)}% of the speed of ${peer}`);
  console.log(`  the lookup ${moved}, and is ${(times[1] / times[3]).toFixed(1)}x as fast as a full read`);
  const [all, some] = await timeOnHandle(server.url, { threads, runs }, ['SELECT * FROM crm.users', lookup], answer);
  console.log(`  on an open handle: ${all.toFixed(3)} s and ${some.toFixed(3)} s, ${(all / some).toFixed(1)}x`);
}

const missing = [...Object.values(MISSING), ...['psql', 'mariadb'].filter((name) => !findProgram(name))].filter(
  Boolean,
);

export default {
  title: "a table read whole and by a file's keys, from throwaway servers on loopback",
  engines: [sluice],
  notes: ['The number of rows in each answer is checked.'],
  skip: missing.length > 0 ? `it needs ${missing.join(', ')}` : undefined,
  runs: 3,
  cases: (scale) =>
    Object.keys(SERVERS).map((name) => ({
      name,
      inputs: [],
      sql: 'SELECT * FROM crm.users',
      rows: Math.ceil(1e7 * scale),
    })),
  async run(suite, scratch) {
    for (const benchCase of suite.cases) {
      const server = await START[benchCase.name]();
      try {
        await measure(benchCase, server, suite, scratch);
      } finally {
        await server.stop();
      }
    }
  },
};
