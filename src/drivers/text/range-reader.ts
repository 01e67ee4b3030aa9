import { Batch, NO_ROWS } from '../../exec/data/batch.js';
import { NumberVector, TextVector, type Vector, vectorFor } from '../../exec/data/vectors.js';
import { type Context, defineSource } from '../../exec/pipeline.js';
import { quoted } from '../../values/errors.js';
import { Bytes, textOf } from '../../values/text.js';
import { typeName } from '../../values/types.js';
import { type ByteReader, type Input, inputOf, openInput } from '../bytes/input.js';
import { CR, LF } from '../csv/splitter.js';
import { BLOCK_BYTES, Block, COLUMN_BYTES } from './block.js';
import { ColumnDecoder, type ColumnMemory } from './column-decoder.js';
import { ENCODING_HINT, firstInvalidLine, invalidText } from './encoding.js';
import { type FieldType, readAlike, widenField } from './field-type.js';
import { buildFormat, Fault, type FormatSpec, type RecordFormat, type Split } from './format.js';
import type { Keys } from './keys.js';
import type { Reject } from './rejects.js';
import { Sieve } from './sieve.js';

/** One file of a table. Plain data. */
export interface TextFile {
  readonly input: Input;
  readonly format: FormatSpec;
  readonly dataStart: number;
  readonly dataEnd: number;
  /** For each column of the table, its field in this file's records, or -1. */
  readonly fieldOf: readonly number[];
  readonly keys?: Keys;
}

export const HIDDEN_COLUMNS = ['_file', '_line', '_raw'] as const;
export type HiddenColumn = (typeof HIDDEN_COLUMNS)[number];

export interface TextColumn {
  readonly name: string;
  readonly field: FieldType;
}

export interface ScanSpec {
  readonly files: readonly TextFile[];
  readonly columns: readonly (HiddenColumn | (TextColumn & { readonly index: number }))[];
  /** A survey gives no rows. It counts them and their lines, and widens each field until all its values fit. */
  readonly isSurvey: boolean;
  /** Bad records are skipped. The last `unwanted` columns are there only to be checked. */
  readonly skips?: { readonly unwanted: number; readonly emitsRejects?: boolean };
}

/** The records that begin from `start` up to `end`. Unless it `isExact`, `start` may lie inside a record. */
export interface Range {
  readonly file: number;
  readonly start: number;
  readonly end: number;
  readonly isExact: boolean;
  /** The line that `start` is on, where that is known. */
  readonly line?: number;
}

export interface RangeReport {
  /** Where its first record was taken to begin, and where the first one of the next range does. */
  start: number;
  end: number;
  rows: number;
  lines: number;
  rejected: number;
  fault?: Fault;
  /** The stream has a last line that its head gave no sign of. */
  hasOddEnd?: boolean;
  /** A value did not fit its field. */
  hasMisfit?: boolean;
  /** Keys that the file was not known to have, in the order in which they came. */
  newKeys?: string[];
  /** From a survey: each column's field, widened. */
  fields?: (FieldType | undefined)[];
}

const LONGEST_RECORD = 64 << 20;
const BLOCK_GROWTH = 16;
const LEAST_READ = 1 << 10;
const BYTES_PER_CELL = 16;

/** Reads ranges of a table's files on one thread: fills a block, has the format split it, and decodes the wanted fields. */
class RangeReader {
  private readonly capacity: number;
  private readonly fields: (FieldType | undefined)[];
  private readonly wanted: ScanSpec['columns'];
  private readonly wantsRecords: boolean;
  private readonly ownVectors: readonly Vector[];
  private readonly sieve: Sieve | undefined;
  private block = Block.take();
  private memory: ColumnMemory[] = [];
  private decoders: (ColumnDecoder | undefined)[] = [];
  private file!: TextFile;
  private format!: RecordFormat;
  private split!: Split;
  private report!: RangeReport;
  /** The place in the file of the block's offset 0. */
  private origin = 0;
  /** The block as it was read, before escapes were resolved in it. */
  private original: Bytes | undefined;
  /** What ends the batch early. */
  private fault: Fault | undefined;
  private line = 0;
  private countedTo = 0;

  constructor(
    private readonly spec: ScanSpec,
    private readonly context: Context,
  ) {
    const { columns } = spec;
    this.capacity = Math.min(
      context.batchRows,
      Math.floor(COLUMN_BYTES / BYTES_PER_CELL / (columns.length + 2) / 2) * 2,
    );
    this.fields = columns.map((column) => (typeof column === 'string' ? undefined : column.field));
    this.wanted = columns.slice(0, columns.length - (spec.skips?.unwanted ?? 0));
    this.sieve = spec.skips && new Sieve();
    this.wantsRecords = spec.skips !== undefined || columns.includes('_raw') || columns.includes('_line');
    this.ownVectors = columns.map((column) =>
      column === '_line'
        ? new NumberVector()
        : typeof column === 'string'
          ? new TextVector()
          : vectorFor(column.field.type),
    );
    context.onClose(() => this.block.giveBack());
  }

  *read(range: Range): Generator<Batch> {
    const file = this.spec.files[range.file];
    if (file !== this.file) {
      this.file = file;
      this.format = buildFormat(file.format);
      this.layOut();
    }
    if (this.spec.isSurvey) this.resetFields();
    const position = range.isExact ? range.start : range.start - 1;
    this.report = {
      start: range.start,
      end: range.start,
      rows: 0,
      lines: 0,
      rejected: 0,
      fields: this.spec.isSurvey ? this.fields : undefined,
    };
    this.context.report(this.report);
    this.origin = position - this.block.dataAt;
    Object.assign(this.split, { at: this.block.dataAt, end: this.block.dataAt, isLast: position >= file.dataEnd });
    this.split.newKeys = new Set();
    this.line = range.line ?? 0;
    const reader = openInput(
      file.input,
      position,
      Number.isFinite(file.dataEnd) ? undefined : (tail) => this.checkEnd(tail),
    );
    try {
      if (!range.isExact) yield* this.findStart(reader, range);
      yield* this.readRecords(reader, range);
    } catch (error) {
      if (!(error instanceof Fault)) throw error;
      this.report.fault = new Fault(this.origin + error.offset, error.problem, error.details);
    } finally {
      reader.close();
    }
    this.report.fields &&= [...this.fields];
  }

  private checkEnd(tail: Buffer): void {
    if (this.format.endsPlainly?.(inputOf(this.file.input.name, tail)) ?? true) return;
    this.report.hasOddEnd = true;
    throw new Fault(this.split.at, 'the end of the file must be seen first');
  }

  private *findStart(reader: ByteReader, range: Range): Generator<Batch> {
    for (let start = -1; start < 0; ) {
      yield* this.fill(reader, range);
      start = this.format.guessStart(this.block, this.split.at, this.split.end, this.split.isLast);
      if (start >= 0) this.split.at = start;
    }
    this.report.start = this.origin + this.split.at;
  }

  /** The rows before a fault are given first, so that what a query sees does not depend on where a batch ends. */
  private *readRecords(reader: ByteReader, range: Range): Generator<Batch> {
    this.countedTo = this.split.at;
    let encodingFault = this.endAtInvalidText();
    while (this.origin + this.split.at < range.end) {
      const { split } = this;
      const from = split.at;
      this.splitBatch(range);
      const isFull = split.rows === split.capacity;
      if (split.newKeys.size > (this.report.newKeys?.length ?? 0)) this.report.newKeys = [...split.newKeys];
      if (this.report.newKeys && !this.spec.isSurvey) return;
      if (split.at > from) {
        const batch = this.finishBatch(from);
        if (this.report.hasMisfit) return;
        yield batch;
      }
      if (this.fault) throw this.fault;
      if (isFull || this.origin + split.at >= range.end) continue;
      if (encodingFault) throw encodingFault;
      if (split.isLast) break;
      if (this.passOverLongRecord()) continue;
      yield* this.fill(reader, range);
      encodingFault = this.endAtInvalidText();
    }
    this.report.end = this.origin + this.split.at;
  }

  private splitBatch(range: Range): void {
    const { split } = this;
    split.rows = 0;
    split.stop = Math.min(split.end, range.end - this.origin);
    this.fault = undefined;
    while (split.at < split.stop) {
      try {
        this.format.split(split);
        return;
      } catch (error) {
        if (!(error instanceof Fault)) throw error;
        if (!this.sieve || error.recordEnd === null) this.fault = error;
        if (this.fault || !this.sieve?.passOver(split, error)) return;
      }
    }
  }

  /** Takes the rows out that are not valid text or do not fit a declared type, and accounts for all that were skipped. */
  private sift(sieve: Sieve): void {
    const { split, file, spec } = this;
    const causes = new Map(sieve.invalidRows(split).map((row) => [row, invalidText(file.input)]));
    for (const [i, column] of spec.columns.entries()) {
      if (typeof column === 'string' || !column.field.isDeclared || file.fieldOf[column.index] < 0) continue;
      const decoder = this.decoderFor(i);
      const misfits: number[] = [];
      decoder.decode(split.rows, misfits);
      for (const row of misfits) if (!causes.has(row)) causes.set(row, misfit(decoder.textAt(row).toString(), column));
    }
    sieve.remove(split, causes);
    const rejections = sieve.take();
    this.report.rejected += rejections.length;
    if (!spec.skips?.emitsRejects || rejections.length === 0) return;
    const rejects = rejections.map(({ start, end, cause }): Reject => {
      const raw = (this.original as Bytes).buffer.toString('utf8', start, end).replace(/\r?\n$|\r$/, '');
      return { file: file.input.name, line: this.countLinesTo(start), cause, raw };
    });
    this.context.emit(rejects);
  }

  /** Cuts the block short at a line that is not UTF-8, and gives the fault for whoever needs to read on. */
  private endAtInvalidText(): Fault | undefined {
    const { block, split } = this;
    if (this.sieve) return void this.sieve.maskInvalidText(split);
    const start = firstInvalidLine(block.bytes.buffer, split.at, split.end, split.isLast);
    if (start < 0) return undefined;
    // One byte more shows that a CR before it is a whole line end.
    split.end = start + 1;
    split.isLast = false;
    block.seal(split.end);
    return new Fault(start, invalidText(this.file.input), { hint: ENCODING_HINT });
  }

  private passOverLongRecord(): boolean {
    const { split } = this;
    const from = split.at;
    if (split.end - from < LONGEST_RECORD || !this.sieve?.passOver(split, longRecord(from))) return false;
    split.rows = 0;
    this.finishBatch(from);
    return true;
  }

  /** Moves what is not split yet to the front of the block, and reads more after it. */
  private *fill(reader: ByteReader, range: Range): Generator<Batch> {
    const { at, end } = this.split;
    const old = this.block;
    const kept = end - at;
    if (kept >= LONGEST_RECORD) throw longRecord(at);
    if (kept === old.capacity) {
      this.block = Block.take(Math.min(LONGEST_RECORD, old.capacity * BLOCK_GROWTH));
      this.layOut();
    }
    const { block, split } = this;
    (kept > 0 && this.original ? this.original : old.bytes).buffer.copy(block.bytes.buffer, block.dataAt, at, end);
    if (block !== old) old.giveBack();
    this.origin += at - block.dataAt;
    this.countedTo = block.dataAt;
    split.at = block.dataAt;
    split.end = block.dataAt + kept;
    const position = this.origin + split.end;
    const likelyNeeded = Math.min(BLOCK_BYTES, Math.max(0, range.end - position) + LEAST_READ);
    const wanted = Math.min(Math.max(likelyNeeded, kept), block.capacity - kept, this.file.dataEnd - position);
    let count = wanted > 0 ? reader.read(block.bytes.buffer.subarray(split.end, split.end + wanted)) : 0;
    if (typeof count !== 'number') count = yield* this.context.wait(count);
    split.end += count;
    split.isLast = count === 0 || position + count >= this.file.dataEnd;
    split.generation++;
    block.seal(split.end);
    if (!this.sieve && !this.spec.columns.includes('_raw')) return;
    if (this.original?.buffer.length !== block.bytes.buffer.length)
      this.original = new Bytes(new ArrayBuffer(block.bytes.buffer.length));
    block.bytes.buffer.copy(this.original.buffer, split.at, split.at, split.end);
  }

  /** Gives each column its arrays in the block. Two more sets serve for the records' windows and for a list of rows. */
  private layOut(): void {
    const { block, capacity, spec } = this;
    const memory = block.words.buffer;
    const stride = BYTES_PER_CELL * (capacity + (capacity % 2));
    this.memory = Array.from({ length: spec.columns.length + 2 }, (_, i) => {
      const at = block.columnsAt + i * stride;
      return {
        values: new Float64Array(memory, at, capacity),
        starts: new Int32Array(memory, at + 8 * capacity, capacity),
        ends: new Int32Array(memory, at + 12 * capacity, capacity),
      };
    });
    const fields = spec.columns.flatMap((column, i) => {
      const field = typeof column === 'string' ? -1 : this.file.fieldOf[column.index];
      return field < 0 ? [] : [{ field, starts: this.memory[i].starts, ends: this.memory[i].ends }];
    });
    const records = this.wantsRecords ? this.memory[spec.columns.length] : undefined;
    this.split = {
      block,
      fields,
      records,
      capacity,
      keys: this.file.keys?.names ?? [],
      newKeys: this.split?.newKeys ?? new Set(),
      at: 0,
      stop: 0,
      end: 0,
      isLast: false,
      generation: (this.split?.generation ?? 0) + 1,
      rows: 0,
    };
    this.decoders = [];
  }

  /** What a range with a wrong start has widened must not pass on to the next. */
  private resetFields(): void {
    for (const [i, column] of this.spec.columns.entries())
      if (typeof column !== 'string') this.fields[i] = column.field;
  }

  private finishBatch(from: number): Batch {
    const { block, split, report } = this;
    if (this.sieve) this.sift(this.sieve);
    const vectors = this.wanted.map((column, i) =>
      typeof column === 'string' ? this.hiddenColumn(column, i) : this.decode(column, i),
    );
    if (this.spec.isSurvey) report.lines += block.kernel.countLineEnds(from, split.at);
    if (this.wantsRecords) this.countLinesTo(split.at);
    report.rows += split.rows;
    return this.spec.isSurvey ? NO_ROWS : new Batch(split.rows, vectors);
  }

  private decode({ name, index }: TextColumn & { index: number }, i: number): Vector {
    const { rows } = this.split;
    if (this.file.fieldOf[index] < 0) return filled(this.ownVectors[i], rows, null);
    for (;;) {
      const decoder = this.decoderFor(i);
      const { field } = decoder;
      const row = decoder.decode(rows);
      if (row < 0) return decoder.vector;
      const text = decoder.textAt(row);
      const wider = widenField(field, text, { file: this.file.input.name, offset: this.origin + text.start });
      if (readAlike(wider, field)) {
        const details = {
          column: name,
          value: text.toString(),
          hint: field.isDeclared ? 'Leave the column out of types, and its type will fit its values.' : undefined,
        };
        this.fault = new Fault(text.start, misfit(details.value, { name, field }), details);
        this.split.rows = row;
        return decoder.vector;
      }
      if (!this.spec.isSurvey) {
        this.report.hasMisfit = true;
        return decoder.vector;
      }
      this.fields[i] = wider;
    }
  }

  private decoderFor(i: number): ColumnDecoder {
    const field = this.fields[i] as FieldType;
    if (this.decoders[i]?.field !== field) {
      const rowList = this.memory[this.memory.length - 1].starts;
      this.decoders[i] = new ColumnDecoder(field, this.block, this.memory[i], rowList, this.context.settings);
    }
    return this.decoders[i] as ColumnDecoder;
  }

  private hiddenColumn(column: HiddenColumn, i: number): Vector {
    const { rows } = this.split;
    const vector = this.ownVectors[i];
    if (column === '_file') return filled(vector, rows, this.file.input.name);
    const { starts, ends } = this.memory[this.spec.columns.length];
    vector.reset(rows);
    if (vector instanceof NumberVector) {
      for (let row = 0; row < rows; row++) vector.values[row] = this.countLinesTo(starts[row]);
      return vector;
    }
    vector.bytes = this.original as Bytes;
    const { buffer } = vector.bytes;
    for (let row = 0; row < rows; row++) {
      let end = ends[row];
      if (end > starts[row] && buffer[end - 1] === LF) end--;
      if (end > starts[row] && buffer[end - 1] === CR) end--;
      vector.starts[row] = starts[row];
      vector.ends[row] = end;
    }
    return vector;
  }

  private countLinesTo(offset: number): number {
    this.line += this.block.kernel.countLineEnds(this.countedTo, offset);
    this.countedTo = offset;
    return this.line;
  }
}

function misfit(value: string, { name, field }: TextColumn): string {
  return `${quoted(value)} in column ${quoted(name)} is not a valid ${typeName(field.type)}`;
}

function longRecord(at: number): Fault {
  return new Fault(at, `the record is longer than ${LONGEST_RECORD >> 20} MB`, {
    code: 'LIMIT_EXCEEDED',
    hint: 'A quote that never closes has this effect.',
  });
}

function filled(vector: Vector, count: number, text: string | null): Vector {
  vector.reset(count);
  if (vector instanceof NumberVector) vector.values.fill(Number.NaN);
  else {
    vector.set(0, text === null ? null : textOf(text));
    vector.starts.fill(vector.starts[0]);
    vector.ends.fill(vector.ends[0]);
  }
  return vector;
}

export const rangeSource = defineSource('text ranges', (spec: ScanSpec, context) => {
  const reader = new RangeReader(spec, context);
  return (range: Range) => reader.read(range);
});
