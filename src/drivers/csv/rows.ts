import { isUtf8 } from 'node:buffer';
import { Bytes, Text } from '../../values/text.js';
import type { Dialect } from './dialect.js';
import { BROKEN_QUOTE, RecordSplitter } from './splitter.js';

/** A stretch of a file that starts at a record. */
export interface Piece {
  readonly bytes: Bytes;
  /** The file offset of the first of `bytes`. */
  readonly position: number;
  readonly start: number;
  readonly end: number;
  /** No data follows `end`. */
  readonly isLast: boolean;
}

/** A record that is not blank. */
export interface Row {
  /** File offsets. */
  readonly start: number;
  readonly end: number;
  /** Null for an empty unquoted field. */
  readonly cells: (Text | null)[];
  readonly looseQuotes: number;
  readonly followsBlank: boolean;
  /** Its bytes are UTF-8. */
  readonly isValid: boolean;
}

export interface Rows {
  readonly rows: Row[];
  /** The file offset of a quote that stopped the reading, since it does not close or not within the piece. */
  readonly openQuote?: number;
  /** More bytes would not close that quote. */
  readonly isBroken: boolean;
}

/** The first rows of a piece, which stays as it is. */
export function readRows(piece: Piece, dialect: Dialect, limit: number): Rows {
  const { position, end, isLast } = piece;
  const bytes = Bytes.allocate(end);
  bytes.buffer.set(piece.bytes.buffer.subarray(0, end));
  const splitter = new RecordSplitter(dialect);
  const rows: Row[] = [];
  const isAllValid = isUtf8(bytes.buffer.subarray(piece.start, end));
  let followsBlank = false;
  for (let at = piece.start; at < end && rows.length < limit; ) {
    const next = splitter.split(bytes, at, end, isLast);
    if (next < 0) {
      const openQuote = splitter.openQuote < 0 ? undefined : position + splitter.openQuote;
      return { rows, openQuote, isBroken: isLast || next === BROKEN_QUOTE };
    }
    const { starts, ends, count, looseQuotes } = splitter;
    const isBlank = splitter.isBlank();
    if (!isBlank) {
      const cells: (Text | null)[] = [];
      for (let i = 0; i < count; i++) cells.push(starts[i] < 0 ? null : new Text(bytes, starts[i], ends[i]));
      const isValid = isAllValid || isUtf8(bytes.buffer.subarray(at, next));
      rows.push({ start: position + at, end: position + next, cells, looseQuotes, followsBlank, isValid });
    }
    followsBlank = isBlank;
    at = next;
  }
  return { rows, isBroken: false };
}

/** The cells without surrounding white space; an empty one is ''. */
export function labelsOf(row: Row): string[] {
  return row.cells.map((cell) => (cell === null ? '' : cell.toString().trim()));
}

export function isFilled(cell: Text | null | undefined): cell is Text {
  return cell != null && cell.end > cell.start;
}

/** The number of fields up to the last one that is not empty. */
export function spanOf(row: Row): number {
  let span = row.cells.length;
  while (span > 0 && !isFilled(row.cells[span - 1])) span--;
  return span;
}

/** The commonest number of fields; of two as common, the one met first. */
export function usualWidth(rows: readonly Row[]): number {
  const counts = new Map<number, number>();
  for (const { cells } of rows) counts.set(cells.length, (counts.get(cells.length) ?? 0) + 1);
  let usual = 0;
  counts.forEach((count, width) => {
    if (count > (counts.get(usual) ?? 0)) usual = width;
  });
  return usual;
}
