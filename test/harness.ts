import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { afterAll } from 'vitest';
import { open } from '../src/api/index.js';

/** Settings that never change an answer. Every behaviour should hold under each. */
export const MODES = {
  default: {},
  unoptimized: { unoptimized: true },
  'tiny batches': { threads: 3, tuning: { batchRows: 3, rangeBytes: 64, alwaysParallel: true } },
  spilling: { memory: '8KB', tuning: { batchRows: 16 } },
};

/** A handle that closes when the test file ends. Call it outside a test. Its notices gather in `notices`. */
export async function openForTests(options = {}) {
  const notices = [];
  const db = await open({ onNotice: (notice) => notices.push(notice), ...options });
  afterAll(() => db.close());
  return Object.assign(db, { notices });
}

/** A folder that is removed when the test file ends. Call it outside a test. */
export function scratchFolder() {
  const path = mkdtempSync(join(tmpdir(), 'sluice-test-'));
  afterAll(() => rmSync(path, { recursive: true, force: true }));
  let count = 0;
  const write = (content, name = `file-${++count}.csv`) => {
    writeFileSync(join(path, name), content);
    return join(path, name);
  };
  return { path, write };
}

/** A path in the public test data, or undefined where that is absent. In CI its absence is a failure. */
export function corpus(...parts) {
  const path = resolve(process.env.SLUICE_CORPORA ?? '../shared', ...parts);
  if (existsSync(path)) return path;
  if (process.env.CI) throw new Error(`the test data ${path} is missing`);
  console.warn(`Skipping the tests that need ${path}; SLUICE_CORPORA names the folder.`);
  return undefined;
}

/** Numbers from 0 to 1 that depend on the seed alone. */
export function seededRandom(seed) {
  let state = seed;
  const next = () => {
    state = (Math.imul(state, 1664525) + 1013904223) | 0;
    return (Math.imul(state ^ (state >>> 15), 0x2c1b3c6d) >>> 0) / 2 ** 32;
  };
  const below = (limit) => Math.floor(next() * limit);
  return { next, below, pick: (items) => items[below(items.length)] };
}
