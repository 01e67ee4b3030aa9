import type { SluiceError } from '../api/index.js';
import { visible, widthOf } from './terminal-text.js';

type Failure = Pick<SluiceError, 'message' | 'hint' | 'sql' | 'position'>;

/** Of a long line, this many characters are shown on each side of the place. */
const CONTEXT = 60;

export function noticeText(notice: string): string {
  return `notice: ${visible(notice)}\n`;
}

export function errorText({ message, hint, sql, position }: Failure): string {
  const place = sql === undefined || position === undefined ? '' : excerpt(sql, position);
  return `error: ${visible(message)}\n${place}${hint ? `hint: ${visible(hint)}\n` : ''}`;
}

/** The line of SQL, numbered, with a caret under the place. */
function excerpt(sql: string, position: number): string {
  const linesBefore = sql.slice(0, position).split(/\r\n?|\n/);
  const left = [...linesBefore[linesBefore.length - 1]];
  const right = [...sql.slice(position).split(/[\r\n]/, 1)[0]];
  const shown = (characters: string[]): string => visible(characters.join('').replaceAll('\t', '  '));
  const lead = `  ${linesBefore.length} | ${left.length > CONTEXT ? '...' : ''}${shown(left.slice(-CONTEXT))}`;
  const rest = `${shown(right.slice(0, CONTEXT))}${right.length > CONTEXT ? '...' : ''}`;
  return `${lead}${rest}\n${' '.repeat(widthOf(lead))}^\n`;
}
