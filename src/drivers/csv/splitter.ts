import type { Bytes } from '../../values/text.js';
import type { Dialect } from './dialect.js';

/** From `split`: the record goes on past `end`. On the last bytes of a file, a quote never closes. */
export const INCOMPLETE = -1;
/** From `split`: a quoted field ran over a line end, and the next quote does not end a field. */
export const BROKEN_QUOTE = -2;

const TAB = 0x09;
export const LF = 0x0a;
export const CR = 0x0d;
const SPACE = 0x20;
/** Equals no byte. */
const NONE = -1;

/** The offset after the line end at `at`. */
export function afterLineEnd(buffer: Uint8Array, at: number, end: number): number {
  return buffer[at] === CR && at + 1 < end && buffer[at + 1] === LF ? at + 2 : Math.min(at + 1, end);
}

/** The offset of the first line end from `at`, or `end`. */
export function findLineEnd(buffer: Uint8Array, at: number, end: number): number {
  let i = at;
  while (i < end && buffer[i] !== LF && buffer[i] !== CR) i++;
  return i;
}

/** The exact state machine for delimited text, one record at a time. */
export class RecordSplitter {
  /** Each field's window, without its quotes; both are -1 for an empty unquoted field. A wide record replaces the arrays. */
  starts: Int32Array = new Int32Array(16);
  ends: Int32Array = new Int32Array(16);
  /** 0 for an empty line or a comment. */
  count = 0;
  /** After a negative result: where the unfinished quoted field opens, or -1. */
  openQuote = -1;
  isComment = false;
  /** How many fields of the record have text after their closing quote, and so stand as they were written. */
  looseQuotes = 0;

  private readonly delimiter: Uint8Array;
  private readonly comment: Uint8Array;
  private readonly quote: number;
  /** NONE where doubling the quote is the only escape. */
  private readonly escape: number;
  private readonly runs: boolean;
  /** The byte that pads fields, or NONE. */
  private readonly padding: number;
  /** 1 for each byte that may end an unquoted field. */
  private readonly stops = new Uint8Array(256);
  /** The fields that hold escapes: the index of a quoted one, the complement of that of an unquoted one. */
  private readonly escaped: number[] = [];
  private escapedCount = 0;
  private isOnlySpaces = false;

  constructor(dialect: Dialect) {
    this.delimiter = Buffer.from(dialect.delimiter);
    this.comment = Buffer.from(dialect.comment);
    this.quote = dialect.quote === '' ? NONE : dialect.quote.charCodeAt(0);
    this.escape = dialect.escape === '' || dialect.escape === dialect.quote ? NONE : dialect.escape.charCodeAt(0);
    this.runs = dialect.runs;
    this.padding = dialect.trim && this.delimiter[0] !== SPACE ? SPACE : NONE;
    this.stops[LF] = this.stops[CR] = this.stops[this.delimiter[0]] = 1;
    if (this.escape !== NONE) this.stops[this.escape] = 1;
  }

  /**
   * Reads the record at `at` and gives the offset after its line end, or INCOMPLETE or BROKEN_QUOTE.
   * Escapes are resolved in `bytes`, so a complete record can be split only once.
   */
  split(bytes: Bytes, at: number, end: number, isLast: boolean): number {
    const buffer = bytes.buffer;
    this.count = this.looseQuotes = this.escapedCount = 0;
    this.openQuote = -1;
    this.isComment = this.comment.length > 0 && startsWith(buffer, at, end, this.comment);
    const stop = this.isComment ? findLineEnd(buffer, at, end) : this.readFields(buffer, at, end, isLast);
    if (stop < 0) return stop;
    // A CR at the very end may be half of a CRLF.
    if (!isLast && (stop === end || (stop + 1 === end && buffer[stop] === CR))) return INCOMPLETE;
    if (this.count === 1 && this.starts[0] < 0) this.count = 0;
    this.isOnlySpaces = this.count === 1 && isWhiteSpace(buffer, at, stop);
    for (let i = 0; i < this.escapedCount; i++) this.resolveEscapes(buffer, this.escaped[i]);
    return afterLineEnd(buffer, stop, end);
  }

  /** Whether the record holds nothing: an empty line, a comment, a line of spaces or a row of bare separators. */
  isBlank(): boolean {
    for (let i = 0; i < this.count; i++) if (this.starts[i] >= 0) return this.isOnlySpaces;
    return true;
  }

  /** Gives the offset of the record's line end, or `end`. */
  private readFields(buffer: Buffer, at: number, end: number, isLast: boolean): number {
    const { quote, padding, runs, delimiter } = this;
    for (let i = at; ; i += delimiter.length) {
      if (padding !== NONE) i = this.skipPadding(buffer, i, end);
      if (runs) {
        while (startsWith(buffer, i, end, delimiter)) i += delimiter.length;
        if (i === end || buffer[i] === LF || buffer[i] === CR) return i;
      }
      i = i < end && buffer[i] === quote ? this.readQuoted(buffer, i, end, isLast) : this.readBare(buffer, i, i, end);
      if (i < 0 || i === end || buffer[i] === LF || buffer[i] === CR) return i;
    }
  }

  /** An unquoted field from `start`, whose end is looked for from `from`. */
  private readBare(buffer: Buffer, start: number, from: number, end: number): number {
    const stops = this.stops;
    let hasEscapes = false;
    let i = from;
    for (; ; i++) {
      while (i < end && stops[buffer[i]] === 0) i++;
      if (i === end) break;
      if (buffer[i] !== this.escape) {
        if (this.delimiter.length === 1 || this.endsField(buffer, i, end)) break;
      } else if (i + 1 < end && this.isEscapable(buffer[i + 1])) {
        hasEscapes = true;
        i = afterLineEnd(buffer, i + 1, end) - 1;
      }
    }
    let last = i;
    if (this.padding !== NONE) while (last > start && buffer[last - 1] === SPACE) last--;
    if (hasEscapes && from === start) this.escaped[this.escapedCount++] = ~this.count;
    if (last === start) this.add(-1, -1);
    else this.add(start, last);
    return i;
  }

  private readQuoted(buffer: Buffer, open: number, end: number, isLast: boolean): number {
    const { quote, escape: escapeMark } = this;
    let hasEscapes = false;
    let close = open + 1;
    for (; ; close += 2) {
      while (close < end && buffer[close] !== quote && buffer[close] !== escapeMark) close++;
      if (close >= end) return this.fail(open, INCOMPLETE);
      if (buffer[close] === quote && (close + 1 === end || buffer[close + 1] !== quote)) break;
      hasEscapes = true;
    }
    const next = this.padding === NONE ? close + 1 : this.skipPadding(buffer, close + 1, end);
    if (next === end || this.endsField(buffer, next, end)) {
      if (hasEscapes) this.escaped[this.escapedCount++] = this.count;
      this.add(open + 1, close);
      return next;
    }
    if (!isLast && next + this.delimiter.length > end) return INCOMPLETE;
    if (findLineEnd(buffer, open, close) < close) return this.fail(open, BROKEN_QUOTE);
    this.looseQuotes++;
    return this.readBare(buffer, open, next, end);
  }

  private fail(openQuote: number, result: number): number {
    this.openQuote = openQuote;
    return result;
  }

  private endsField(buffer: Buffer, at: number, end: number): boolean {
    return buffer[at] === LF || buffer[at] === CR || startsWith(buffer, at, end, this.delimiter);
  }

  private skipPadding(buffer: Buffer, at: number, end: number): number {
    let i = at;
    while (i < end && buffer[i] === SPACE) i++;
    return i;
  }

  /** Before any other byte the escape is itself a character, as in `\N` or `C:\temp`. */
  private isEscapable(byte: number): boolean {
    return this.stops[byte] === 1 || byte === this.quote;
  }

  private resolveEscapes(buffer: Buffer, entry: number): void {
    const field = entry < 0 ? ~entry : entry;
    const doubled = entry < 0 ? NONE : this.quote;
    const end = this.ends[field];
    let to = this.starts[field];
    for (let i = to; i < end; i++) {
      if (buffer[i] === doubled || (buffer[i] === this.escape && i + 1 < end && this.isEscapable(buffer[i + 1]))) i++;
      buffer[to++] = buffer[i];
    }
    // What is left over must not be half a character, or a line end that gets counted twice.
    for (let i = to; i < end; i++) buffer[i] = SPACE;
    this.ends[field] = to;
  }

  private add(start: number, end: number): void {
    if (this.count === this.starts.length) {
      this.starts = doubled(this.starts);
      this.ends = doubled(this.ends);
    }
    this.starts[this.count] = start;
    this.ends[this.count++] = end;
  }
}

function startsWith(buffer: Buffer, at: number, end: number, prefix: Uint8Array): boolean {
  if (at + prefix.length > end) return false;
  for (let i = 0; i < prefix.length; i++) if (buffer[at + i] !== prefix[i]) return false;
  return true;
}

function isWhiteSpace(buffer: Buffer, start: number, end: number): boolean {
  for (let i = start; i < end; i++) if (buffer[i] !== SPACE && buffer[i] !== TAB) return false;
  return true;
}

function doubled(array: Int32Array): Int32Array {
  const larger = new Int32Array(2 * array.length);
  larger.set(array);
  return larger;
}
