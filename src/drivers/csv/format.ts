import { quoted } from '../../values/errors.js';
import { Bytes } from '../../values/text.js';
import type { Input } from '../bytes/input.js';
import { BLOCK_BYTES, type Block } from '../text/block.js';
import { defineFormat, Fault, type RecordFormat, type Split } from '../text/format.js';
import { type Dialect, isPlainDialect } from './dialect.js';
import { csvInput } from './layout.js';
import { afterLineEnd, BROKEN_QUOTE, CR, findLineEnd, LF, RecordSplitter } from './splitter.js';
import { endOfFilledLines, lastRow } from './tail.js';
import { looksLikeTotal } from './totals.js';

interface CsvShape {
  readonly dialect: Dialect;
  readonly columnCount: number;
  readonly fieldsPerRecord: number;
}

// The words in which the index kernel leaves its results, and the kinds of byte that it can be told to expect.
const ESCAPES = 0;
const UNEXPECTED = 2;
const EXPECTS_QUOTES = 1;
const EXPECTS_CR = 2;
/** Valid UTF-8 never holds it, so it stands for the quote of a dialect that has none. */
const NO_BYTE = 0xff;
const MOST_LINES_TRIED = 1000;

/** Regular records go through the SIMD index; any other record, and any other dialect, through the exact splitter. */
class CsvFormat implements RecordFormat {
  private readonly splitter: RecordSplitter;
  private readonly isIndexable: boolean;
  private readonly delimiter: number;
  private readonly quote: number;
  /** The index is fastest when it looks only for the kinds of byte that have turned up. */
  private expects = 0;
  private generation = -1;
  private indexedTo = 0;
  private indexedRows = 0;
  private nextRow = 0;
  private hasEscapes = false;

  constructor(private readonly shape: CsvShape) {
    const { dialect } = shape;
    this.splitter = new RecordSplitter(dialect);
    this.isIndexable = isPlainDialect(dialect);
    this.delimiter = dialect.delimiter.charCodeAt(0);
    this.quote = dialect.quote === '' ? NO_BYTE : dialect.quote.charCodeAt(0);
  }

  guessStart({ bytes: { buffer } }: Block, from: number, end: number, isLast: boolean): number {
    const lineAfter = (at: number): number => afterLineEnd(buffer, findLineEnd(buffer, at, end), end);
    const first = lineAfter(from);
    if (first === end) return isLast ? end : -1;
    for (let start = first, tried = 0; start < end && tried < MOST_LINES_TRIED; start = lineAfter(start), tried++) {
      if (!this.looksQuoted(buffer, start, end)) return start;
    }
    return first;
  }

  split(split: Split): void {
    while (split.rows < split.capacity && split.at < split.stop) {
      const regular = this.isIndexable ? this.countRegular(split) : 0;
      if (regular > 0) this.takeRegular(split, regular);
      else if (!this.takeRecord(split)) return;
    }
  }

  endsPlainly(tail: Input): boolean {
    const { columnCount, dialect } = this.shape;
    const input = csvInput(tail);
    if (columnCount === 1) return endOfFilledLines(input, 0, input.size) === input.size;
    const last = lastRow(input, 0, input.size, dialect);
    return last !== undefined && !looksLikeTotal(last, columnCount);
  }

  /** Whether the next quote seems to close a field, and the line is no whole record by itself. */
  private looksQuoted(buffer: Buffer, start: number, end: number): boolean {
    const ahead = buffer.subarray(0, end);
    let quote = ahead.indexOf(this.quote, start);
    while (quote >= 0 && ahead[quote + 1] === this.quote) quote = ahead.indexOf(this.quote, quote + 2);
    const isEdge = (at: number): boolean => ahead[at] === this.delimiter || ahead[at] === LF || ahead[at] === CR;
    if (quote < 0 || !isEdge(quote + 1)) return false;
    const length = findLineEnd(buffer, start, end) - start;
    const line = Bytes.allocate(length);
    buffer.copy(line.buffer, 0, start, start + length);
    const isRecord =
      this.splitter.split(line, 0, length, true) >= 0 && this.splitter.count === this.shape.fieldsPerRecord;
    return !isRecord && (!isEdge(quote - 1) || quote === start);
  }

  private countRegular(split: Split): number {
    const { block } = split;
    if (this.generation !== split.generation || split.at >= this.indexedTo) this.index(split);
    while (this.nextRow < this.indexedRows && this.startOfRow(block, this.nextRow) < split.at) this.nextRow++;
    if (this.startOfRow(block, this.nextRow) !== split.at) return 0;
    const most = Math.min(this.indexedRows - this.nextRow, split.capacity - split.rows);
    const regular = block.kernel.countRegular(
      block.rowEndsAt + 4 * this.nextRow,
      most,
      this.shape.fieldsPerRecord,
      split.stop,
    );
    return this.shape.fieldsPerRecord > this.shape.columnCount ? this.countWithEmptyEnds(block, regular) : regular;
  }

  /** Where lines end in a separator, a record is regular only if nothing follows it. */
  private countWithEmptyEnds(block: Block, rows: number): number {
    const { columnCount, fieldsPerRecord } = this.shape;
    const { words, bytes } = block;
    for (let row = 0; row < rows; row++) {
      const first = this.firstSeparator(block, this.nextRow + row) >> 2;
      const lineEnd = words[first + fieldsPerRecord - 1];
      const surplus = lineEnd - words[first + columnCount - 1] - Number(bytes.buffer[lineEnd - 1] === CR);
      if (surplus !== fieldsPerRecord - columnCount) return row;
    }
    return rows;
  }

  private index({ block, at, end, generation, fields }: Split): void {
    const { kernel, words, masksAt } = block;
    do {
      this.indexedTo = kernel.findEnds(
        this.expects,
        at,
        Math.min(end, at + BLOCK_BYTES),
        this.delimiter,
        this.quote,
        masksAt,
      );
      this.expects |= words[UNEXPECTED];
    } while (words[UNEXPECTED] !== 0);
    const wantsFields = fields.length > 0 || this.shape.fieldsPerRecord > this.shape.columnCount;
    this.indexedRows = kernel.listRecords(
      wantsFields,
      at,
      this.indexedTo,
      masksAt,
      block.separatorsAt,
      block.rowEndsAt,
    );
    this.generation = generation;
    this.hasEscapes = (words[ESCAPES] | words[ESCAPES + 1]) !== 0;
    this.nextRow = 0;
  }

  private firstSeparator({ words, rowEndsAt }: Block, row: number): number {
    return words[(rowEndsAt >> 2) + row];
  }

  private startOfRow(block: Block, row: number): number {
    return block.words[(this.firstSeparator(block, row) >> 2) - 1] + 1;
  }

  private takeRegular(split: Split, count: number): void {
    const { block, records, rows } = split;
    const width = this.shape.fieldsPerRecord;
    const first = this.firstSeparator(block, this.nextRow);
    const quote = this.expects & EXPECTS_QUOTES ? this.quote : -1;
    for (const { field, starts, ends } of split.fields) {
      const endsLine = field === width - 1 && (this.expects & EXPECTS_CR) !== 0;
      block.kernel.fieldWindows(
        first + 4 * field,
        width,
        count,
        quote,
        endsLine,
        this.hasEscapes,
        starts.byteOffset + 4 * rows,
        ends.byteOffset + 4 * rows,
      );
    }
    for (let i = 0; records && i < count; i++) {
      records.starts[rows + i] = this.startOfRow(block, this.nextRow + i);
      records.ends[rows + i] = this.startOfRow(block, this.nextRow + i + 1);
    }
    this.nextRow += count;
    split.rows += count;
    split.at = this.startOfRow(block, this.nextRow);
  }

  /** Tells whether the record was whole. */
  private takeRecord(split: Split): boolean {
    const { splitter } = this;
    const { block, at, rows, records } = split;
    const { columnCount } = this.shape;
    const next = splitter.split(block.bytes, at, split.end, split.isLast);
    if (next === BROKEN_QUOTE || (next < 0 && split.isLast)) {
      const hint = "If quotes are plain characters in this file, read it with read_csv(…, quote => '').";
      throw new Fault(splitter.openQuote, 'a quote opens here and never closes', { column: splitter.count + 1, hint });
    }
    if (next < 0) return false;
    for (let field = columnCount; field < splitter.count; field++) {
      if (splitter.starts[field] === splitter.ends[field]) continue;
      const value = block.bytes.buffer.toString('utf8', splitter.starts[field], splitter.ends[field]);
      const hint = 'A value that holds the delimiter must stand in quotes.';
      throw new Fault(
        at,
        `the row has ${splitter.count} fields, but the table has ${columnCount}: ${quoted(value)} is left over`,
        { column: field + 1, value, hint },
        next,
      );
    }
    split.at = next;
    if (columnCount === 1 ? splitter.isComment : splitter.isBlank()) return true;
    for (const { field, starts, ends } of split.fields) {
      starts[rows] = field < splitter.count ? splitter.starts[field] : -1;
      ends[rows] = field < splitter.count ? splitter.ends[field] : -1;
    }
    if (records) {
      records.starts[rows] = at;
      records.ends[rows] = next;
    }
    split.rows++;
    return true;
  }
}

export const csvFormat = defineFormat('csv', (shape: CsvShape) => new CsvFormat(shape));
