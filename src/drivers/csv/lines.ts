import { afterLineEnd, CR, findLineEnd, LF } from './splitter.js';

// Physical lines, whatever quotes they hold.

/** The number of line ends before `end`. */
export function countLines(buffer: Uint8Array, end: number): number {
  let lines = 0;
  for (let at = findLineEnd(buffer, 0, end); at < end; at = findLineEnd(buffer, afterLineEnd(buffer, at, end), end)) {
    lines++;
  }
  return lines;
}

/** The start of the line after the one that `at` is in, or `end`. */
export function nextLine(buffer: Uint8Array, at: number, end: number): number {
  return afterLineEnd(buffer, findLineEnd(buffer, at, end), end);
}

/** The start of the line that ends at `end`, with or without a line end, but no earlier than 0. */
export function previousLine(buffer: Uint8Array, end: number): number {
  let at = end;
  if (buffer[at - 1] === LF) at--;
  if (buffer[at - 1] === CR) at--;
  while (at > 0 && buffer[at - 1] !== LF && buffer[at - 1] !== CR) at--;
  return at;
}
