import { isUtf8 } from 'node:buffer';
import { findLineEnd } from '../csv/splitter.js';

export const ENCODING_HINT = "Name the file's encoding, as in encoding => 'windows-1252' (or 'utf-16').";
const LONGEST_CHARACTER = 4;

export function invalidText({ encoding = 'UTF-8' }: { readonly encoding?: string }): string {
  return `the text is not valid ${encoding}`;
}

/** Where the first line that is not UTF-8 begins, or -1. Unless the bytes are the last, they may end inside a character. */
export function firstInvalidLine(buffer: Uint8Array, from: number, to: number, isLast: boolean): number {
  const end = isLast ? to : beforeLastCharacter(buffer, from, to);
  if (isUtf8(buffer.subarray(from, end))) return -1;
  for (let start = from; ; ) {
    const lineEnd = findLineEnd(buffer, start, end);
    if (!isUtf8(buffer.subarray(start, lineEnd))) return start;
    start = lineEnd + 1;
  }
}

/** `to`, unless the last character has several bytes. */
function beforeLastCharacter(buffer: Uint8Array, from: number, to: number): number {
  for (let at = to - 1; at >= Math.max(from, to - LONGEST_CHARACTER) && buffer[at] >= 0x80; at--)
    if (buffer[at] >= 0xc0) return at;
  return to;
}
