import { quoted } from '../../values/errors.js';
import { type Dialect, isPlainDialect } from '../csv/dialect.js';
import { afterLineEnd, CR, findLineEnd } from '../csv/splitter.js';
import { BLOCK_BYTES, type Block } from '../text/block.js';
import { defineFormat, Fault, type RecordFormat, type Split } from '../text/format.js';
import { LineSplitter, shapeOf } from './lines.js';

/** See records.as.ts. */
export interface RecordsKernel {
  countRegularGroups(rowEnds: number, most: number, widths: number, lines: number, stop: number): number;
}

interface RecordsShape {
  readonly dialect: Dialect;
  /** The number of fields in each line of a record. Fields are numbered through the whole record. */
  readonly widths: readonly number[];
  /** For each line of a record, the share of the sample that had each shape. */
  readonly shapes: readonly Readonly<Record<string, number>>[];
}

// The words in which the index kernel leaves its results, and the kinds of byte that it can be told to expect.
const ESCAPES = 0;
const UNEXPECTED = 2;
const EXPECTS_QUOTES = 1;
const EXPECTS_CR = 2;
const NO_BYTE = 0xff;
const RECORDS_FOR_GUESS = 4;

/** Every N lines are a record. Those with the usual fields go through the SIMD index, and the others line by line. */
class RecordsFormat implements RecordFormat {
  private readonly splitter: LineSplitter;
  private readonly quote: number;
  /** The first field of each line, and one past the last. */
  private readonly firstFields = [0];
  /** Where the lines of one record begin and end. */
  private readonly lineStarts: Int32Array;
  private readonly lineEnds: Int32Array;
  private expects = 0;
  private generation = -1;
  private indexedTo = 0;
  private indexedLines = 0;
  private nextLine = 0;
  private hasEscapes = false;

  constructor(private readonly shape: RecordsShape) {
    const { dialect, widths } = shape;
    this.splitter = new LineSplitter(dialect);
    this.quote = dialect.quote === '' ? NO_BYTE : dialect.quote.charCodeAt(0);
    for (const [line, width] of widths.entries()) this.firstFields.push(this.firstFields[line] + width);
    this.lineStarts = new Int32Array(widths.length + 1);
    this.lineEnds = new Int32Array(widths.length);
  }

  /** The line from which the next ones look most like those of the sample. That spares counting all lines before. */
  guessStart({ bytes: { buffer } }: Block, from: number, end: number, isLast: boolean): number {
    const { shapes, dialect } = this.shape;
    const starts = [afterLineEnd(buffer, findLineEnd(buffer, from, end), end)];
    const seen: string[] = [];
    for (let at = starts[0]; at < end && seen.length < RECORDS_FOR_GUESS * shapes.length; starts.push(at)) {
      const lineEnd = findLineEnd(buffer, at, end);
      seen.push(shapeOf(buffer.toString('utf8', at, lineEnd), dialect.delimiter));
      at = afterLineEnd(buffer, lineEnd, end);
    }
    if (starts.at(-1) === end && !isLast) return -1;
    const likeness = shapes.map((_, first) =>
      seen.reduce((sum, shape, i) => sum + (shapes[(i + shapes.length - first) % shapes.length][shape] ?? 0), 0),
    );
    return starts[likeness.indexOf(Math.max(...likeness))] ?? end;
  }

  split(split: Split): void {
    const isIndexable = isPlainDialect(this.shape.dialect);
    while (split.rows < split.capacity && split.at < split.stop) {
      const regular = isIndexable ? this.countRegular(split) : 0;
      if (regular > 0) this.takeRegular(split, regular);
      else if (!this.takeRecord(split)) return;
    }
  }

  private countRegular(split: Split): number {
    const { block, at } = split;
    const lines = this.shape.widths.length;
    if (this.generation !== split.generation || at >= this.indexedTo) this.index(split);
    while (this.nextLine < this.indexedLines && startOfLine(block, this.nextLine) < at) this.nextLine++;
    if (startOfLine(block, this.nextLine) !== at) return 0;
    const most = Math.min(Math.floor((this.indexedLines - this.nextLine) / lines), split.capacity - split.rows);
    const count = block.kernel.countRegularGroups(
      block.rowEndsAt + 4 * this.nextLine,
      most,
      block.masksAt,
      lines,
      split.stop,
    );
    if (!(this.expects & EXPECTS_QUOTES)) return count;
    if (block.kernel.countLineEnds(at, startOfLine(block, this.nextLine + count * lines)) === count * lines)
      return count;
    // The index has taken a line end to be inside quotes.
    this.indexedLines = this.nextLine;
    return 0;
  }

  private index({ block, at, end, generation, fields }: Split): void {
    const { kernel, words, masksAt } = block;
    const delimiter = this.shape.dialect.delimiter.charCodeAt(0);
    do {
      this.indexedTo = kernel.findEnds(
        this.expects,
        at,
        Math.min(end, at + BLOCK_BYTES),
        delimiter,
        this.quote,
        masksAt,
      );
      this.expects |= words[UNEXPECTED];
    } while (words[UNEXPECTED] !== 0);
    this.indexedLines = kernel.listRecords(
      fields.length > 0,
      at,
      this.indexedTo,
      masksAt,
      block.separatorsAt,
      block.rowEndsAt,
    );
    this.generation = generation;
    this.hasEscapes = (words[ESCAPES] | words[ESCAPES + 1]) !== 0;
    this.nextLine = 0;
    // The masks have done their work, and their room is free.
    words.set(this.shape.widths, masksAt >> 2);
  }

  private takeRegular(split: Split, count: number): void {
    const { block, records, rows } = split;
    const lines = this.shape.widths.length;
    const first = firstSeparator(block, this.nextLine);
    const quote = this.expects & EXPECTS_QUOTES ? this.quote : -1;
    for (const { field, starts, ends } of split.fields) {
      block.kernel.fieldWindows(
        first + 4 * field,
        this.firstFields[lines],
        count,
        quote,
        (this.expects & EXPECTS_CR) !== 0 && this.firstFields.includes(field + 1),
        this.hasEscapes,
        starts.byteOffset + 4 * rows,
        ends.byteOffset + 4 * rows,
      );
    }
    for (let i = 0; records && i < count; i++) {
      records.starts[rows + i] = startOfLine(block, this.nextLine + i * lines);
      records.ends[rows + i] = startOfLine(block, this.nextLine + (i + 1) * lines);
    }
    this.nextLine += count * lines;
    split.rows += count;
    split.at = startOfLine(block, this.nextLine);
  }

  /** Tells whether the record was whole. The lines that a last record lacks count as empty. */
  private takeRecord(split: Split): boolean {
    const { block, at, end, rows, records } = split;
    const { lineStarts, lineEnds } = this;
    const { buffer } = block.bytes;
    const lines = lineEnds.length;
    lineStarts[0] = at;
    for (let line = 0; line < lines; line++) {
      const lineEnd = findLineEnd(buffer, lineStarts[line], end);
      // A CR at the very end may be half of a CRLF.
      if (!split.isLast && lineEnd + Number(buffer[lineEnd] === CR) >= end) return false;
      lineEnds[line] = lineEnd;
      lineStarts[line + 1] = afterLineEnd(buffer, lineEnd, end);
    }
    const next = lineStarts[lines];
    const isBlankRemainder = lineStarts[lines - 1] === end && buffer.toString('utf8', at, end).trim() === '';
    for (let line = 0; line < lines && !isBlankRemainder; line++) this.takeLine(split, line);
    split.at = next;
    if (isBlankRemainder) return true;
    if (records) {
      records.starts[rows] = at;
      records.ends[rows] = next;
    }
    split.rows++;
    return true;
  }

  private takeLine({ block: { bytes }, fields, rows }: Split, line: number): void {
    const width = this.shape.widths[line];
    const { starts, ends, count } = this.splitter.split(bytes, this.lineStarts[line], this.lineEnds[line]);
    for (let field = width; field < count; field++) {
      if (starts[field] === ends[field]) continue;
      const value = bytes.buffer.toString('utf8', starts[field], ends[field]);
      throw new Fault(
        this.lineStarts[line],
        `line ${line + 1} of the record has ${count} fields, but the table has ${width} for it: ${quoted(value)} is left over`,
        {
          column: field + 1,
          value,
          hint: `A line may be missing or extra above. If not, raise columns => [${this.shape.widths.join(', ')}].`,
        },
        this.lineStarts.at(-1),
      );
    }
    for (const wanted of fields) {
      const field = wanted.field - this.firstFields[line];
      if (field < 0 || field >= width) continue;
      wanted.starts[rows] = field < count ? starts[field] : -1;
      wanted.ends[rows] = field < count ? ends[field] : -1;
    }
  }
}

function firstSeparator({ words, rowEndsAt }: Block, line: number): number {
  return words[(rowEndsAt >> 2) + line];
}

function startOfLine(block: Block, line: number): number {
  return block.words[(firstSeparator(block, line) >> 2) - 1] + 1;
}

export const recordsFormat = defineFormat('records', (shape: RecordsShape) => new RecordsFormat(shape));
