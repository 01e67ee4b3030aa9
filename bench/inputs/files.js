import { existsSync } from 'node:fs';
import { mkdir, rename, writeFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

/**
 * @typedef {object} Input
 * @property {string} path Holds the size, so that each scale has its own file.
 * @property {() => Iterable<string>} lines With their line ends; the same on every machine.
 */

export const DATA_FOLDER = resolve(process.env.SLUICE_BENCH_DATA || fileURLToPath(new URL('../data', import.meta.url)));

function* inChunks(lines) {
  let chunk = '';
  for (const line of lines) {
    chunk += line;
    if (chunk.length < 1 << 16) continue;
    yield chunk;
    chunk = '';
  }
  yield chunk;
}

/** Writes the file unless it is there. It gets its name only once whole, so an interrupted one is never reused. */
export async function ensureInput({ path, lines }) {
  if (existsSync(path)) return;
  console.error(`Writing ${path}`);
  await mkdir(dirname(path), { recursive: true });
  await writeFile(`${path}.partial`, inChunks(lines()));
  await rename(`${path}.partial`, path);
}
