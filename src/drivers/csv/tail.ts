import type { Dialect } from './dialect.js';
import type { CsvInput } from './layout.js';
import { nextLine, previousLine } from './lines.js';
import { type Piece, type Row, readRows } from './rows.js';

const FIRST_READ = 1024;

/** The line that ends at `end`, cut at `floor`. */
function lineBefore(input: CsvInput, floor: number, end: number): Piece {
  for (let length = FIRST_READ; ; length *= 8) {
    const position = Math.max(floor, end - length);
    const bytes = input.read(position, end - position);
    const start = previousLine(bytes.buffer, end - position);
    if (start > 0 || position === floor) return { bytes, position, start, end: end - position, isLast: true };
  }
}

function textOfPiece({ bytes, start, end }: Piece): string {
  return bytes.buffer.toString('utf8', start, end);
}

/** The last line that holds more than white space and the characters of `filler`. */
function lastFilledLine(input: CsvInput, floor: number, end: number, filler: string): Piece | undefined {
  const blanks = Buffer.from(` \t\r\n${filler}`);
  for (let length = FIRST_READ; end > floor; length *= 8) {
    const position = Math.max(floor, end - length);
    const { buffer } = input.read(position, end - position);
    let last = end - position;
    while (last > 0 && blanks.includes(buffer[last - 1])) last--;
    if (last > 0) return lineBefore(input, floor, position + nextLine(buffer, last, end - position));
    if (position === floor) break;
  }
  return undefined;
}

/** Where the file ends without its last `lines` lines and the empty ones after them. */
export function endAboveFooter(input: CsvInput, lines: number): number {
  let end = lines === 0 ? input.size : endOfFilledLines(input, 0, input.size);
  for (let i = 0; i < lines && end > 0; i++) {
    const line = lineBefore(input, 0, end);
    end = line.position + line.start;
  }
  return end;
}

/** The end of the last line that is not empty. */
export function endOfFilledLines(input: CsvInput, floor: number, end: number): number {
  const line = lastFilledLine(input, floor, end, '');
  return line === undefined ? floor : line.position + line.end;
}

/** Where the file ends without the line that closes a Markdown code block. */
export function endAboveFence(input: CsvInput, floor: number, end: number): number {
  const line = lastFilledLine(input, floor, end, '');
  return line !== undefined && textOfPiece(line).trim() === '```' ? line.position + line.start : end;
}

/** The last row that is not blank, if it is on one line. */
export function lastRow(input: CsvInput, floor: number, end: number, dialect: Dialect): Row | undefined {
  const line = lastFilledLine(input, floor, end, dialect.delimiter);
  if (line === undefined) return undefined;
  // The last line of a longer record has the closing quote, and so an odd number of them.
  if (dialect.quote !== '' && textOfPiece(line).split(dialect.quote).length % 2 === 0) return undefined;
  return readRows(line, dialect, 1).rows[0];
}
