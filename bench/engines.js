import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

/**
 * @typedef {object} Engine
 * @property {string} name
 * @property {() => string} prepare Makes the engine ready to run, and gives its version.
 * @property {(job: Job) => string[]} args Node's arguments for a process that writes the answer as CSV with a header.
 *
 * @typedef {object} Job
 * @property {string} sql
 * @property {number} threads
 * @property {string} [memory] A budget such as `256MB`.
 * @property {string} [file] Where the answer goes; standard output without it.
 */

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const versionOf = (folder) => JSON.parse(readFileSync(here(`${folder}/package.json`), 'utf8')).version;

export const sqlString = (text) => `'${text.replaceAll("'", "''")}'`;

/** @type {Engine} */
export const sluice = {
  name: 'sluice',
  prepare() {
    if (!existsSync(here('../dist/cli.cjs'))) throw new Error('dist/cli.cjs is missing: run `npm run build` first');
    return versionOf('..');
  },
  args: ({ sql, threads, memory, file }) => [
    here('../dist/cli.cjs'),
    ...['--threads', String(threads)],
    ...(memory ? ['--memory', memory] : []),
    ...(file ? ['-o', file] : ['--format', 'csv']),
    sql,
  ],
};

/** @type {Engine} */
export const duckdb = {
  name: 'duckdb',
  prepare: () => versionOf('../node_modules/@duckdb/node-api'),
  args: ({ sql, threads, memory, file = '/dev/stdout' }) => [
    here('processes/duckdb.cjs'),
    `COPY (${sql}) TO ${sqlString(file)} (FORMAT csv)`,
    `threads=${threads}`,
    // Its MB is 10^6 bytes; MiB gives it the larger reading of the budget.
    ...(memory ? [`memory_limit=${memory.replace(/B$/, 'iB')}`] : []),
  ],
};

/** @type {Engine} Takes no budget and writes only to standard output. */
export const chdb = {
  name: 'chdb',
  prepare() {
    if (!existsSync(here('node_modules/chdb'))) {
      console.error('Installing chdb (545 MB) into bench/node_modules');
      // The lock file pins only the Linux x64 binary, so `npm ci` would refuse it; this still follows the lock.
      execFileSync('npm', ['install', '--no-save', '--no-audit', '--no-fund'], {
        cwd: here('.'),
        stdio: ['ignore', 2, 2],
      });
    }
    return versionOf('node_modules/chdb');
  },
  args: ({ sql, threads }) => [
    here('processes/chdb.cjs'),
    `${sql} SETTINGS max_threads = ${threads}, max_parsing_threads = ${threads}, format_csv_null_representation = ''`,
  ],
};
