import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { isAbsolute } from 'node:path';
import { quoted, SluiceError } from '../../values/errors.js';

const PATTERN = /[*?]|\[.+\]|\{.+\}/;

/** The files that a path stands for: itself if it exists or is no pattern, or else its matches in natural order. */
export function expandPath(path: string): string[] {
  if (!PATTERN.test(path) || path.includes('://') || existsSync(path)) return [path];
  const { globSync } = createRequire(import.meta.url)('tinyglobby') as typeof import('tinyglobby');
  const written = process.platform === 'win32' ? path.replaceAll('\\', '/') : path;
  // Parentheses are part of many names, as in "export (1).csv", and of no pattern.
  const matches = globSync(written.replace(/[()|]|^!/g, '\\$&'), {
    absolute: isAbsolute(path),
    expandDirectories: false,
  });
  if (matches.length === 0) throw new SluiceError('FILE_NOT_FOUND', `no file matches ${quoted(path)}`, { file: path });
  return matches
    .map((match) => ({ match, key: naturalKey(match) }))
    .sort((a, b) => (a.key < b.key ? -1 : 1))
    .map(({ match }) => match);
}

const WIDEST_NUMBER = 40;

/** Puts `log.2` before `log.10`, alike in every locale. */
function naturalKey(path: string): string {
  return `${path.replace(/\d+/g, (digits) => digits.padStart(WIDEST_NUMBER, '0'))}\0${path}`;
}
