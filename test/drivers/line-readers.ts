import { expect } from 'vitest';
import { openForTests, scratchFolder } from '../harness.js';

export const ROUNDS = Number(process.env.SLUICE_ROUNDS ?? 1);
export const folder = scratchFolder();

const tuned = async (threads, batchRows, rangeBytes) =>
  Object.assign(await openForTests({ threads, tuning: { batchRows, rangeBytes, alwaysParallel: threads > 1 } }), {
    label: `${threads} threads, batches of ${batchRows}, ranges of ${rangeBytes}`,
  });
export const db = await tuned(1, 4096, 4 << 20);
/** For files of some hundred bytes, and for those of several blocks. */
export const FINE = [db, await tuned(1, 1, 1), await tuned(1, 2, 7), await tuned(3, 3, 41)];
export const COARSE = [db, await tuned(2, 300, 50_001)];

/** Each value as text. `?` is a new file, so that no query profits from what another has learnt. */
export const rowsOf = (sql, content, params = [], handle = db) =>
  handle.query(sql, [folder.write(content, `${++files}.log`), ...params], { rowMode: 'array', asText: true });
let files = 0;

export const typesOf = async (source, content, params) =>
  (await rowsOf(`DESCRIBE SELECT * FROM ${source}`, content, params))
    .map(([name, type]) => `${name} ${type}`)
    .join(', ');

export const failureOf = (promise) => promise.then(undefined, ({ code, line }) => ({ code, line }));

/** The rows, or the code and line of the error, under each of the handles. */
export async function expectEverywhere(handles, sql, content, expected, params = []) {
  for (const handle of handles) {
    const label = `${handle.label}: ${sql}: ${JSON.stringify(content.slice(0, 1500))}`;
    expect(await failureOf(rowsOf(sql, content, params, handle)), label).toEqual(expected);
  }
}

export const linesOf = (text) =>
  text
    .replace(/(\r\n?|\n)$/, '')
    .split(/\r\n?|\n/)
    .slice(text === '' ? 1 : 0);
export const isBlank = (line) => /^[ \t]*$/.test(line);

/** Lines with one kind of line end or a mixture, and perhaps with none after the last. */
export function joined(random, lines) {
  const ends = random.pick([['\n'], ['\n'], ['\r\n'], ['\r'], ['\n', '\r\n', '\r']]);
  return lines
    .map((line, i) => line + (i === lines.length - 1 && random.below(3) === 0 ? '' : random.pick(ends)))
    .join('');
}

/** The line with a few characters lost, cut off or put in. */
export function damaged(random, line) {
  const characters = [...line];
  for (let n = random.below(3); n > 0; n--)
    characters.splice(
      random.below(characters.length + 1),
      random.pick([0, 0, 1, 3, 200]),
      random.pick([...' "\\[]-=:\té😀0', '']),
    );
  return characters.join('');
}
