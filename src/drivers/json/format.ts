import { findLineEnd } from '../csv/splitter.js';
import { BLOCK_BYTES, type Block } from '../text/block.js';
import { defineFormat, Fault, type RecordFormat, type Split } from '../text/format.js';
import { jsonFault } from './faults.js';
import { markText, Scanner, skipRecords, skipSpace } from './scanner.js';

/** Only `inArray` changes what is read; the rest helps to find a record from the middle of another. */
export interface JsonShape {
  readonly inArray: boolean;
  /** In the sample, each record has one line to itself. */
  readonly isOneLine: boolean;
  /** The first byte of the first record. */
  readonly opening: number;
  /** The line end, indentation and first byte with which it begins, if it begins a line. */
  readonly lineStart?: string;
}

export const OPEN_ARRAY = 0x5b;
export const CLOSE_ARRAY = 0x5d;
export const OPEN_OBJECT = 0x7b;
const COMMA = 0x2c;
/** An array inside a record is taken for the records themselves if it goes on for longer. */
const TRIAL_BYTES = 1 << 17;
const LONGEST_SKIP = 1 << 20;
const MOST_TRIALS = 10_000;

/** A record is a JSON value, from its first byte to that of the next. A field's window is a value as it is written. */
class JsonFormat implements RecordFormat {
  private scanner: Scanner | undefined;

  constructor(private readonly shape: JsonShape) {}

  /** A place from which records follow each other. From inside a record, its closing bracket soon ends that. */
  guessStart(block: Block, from: number, end: number, isLast: boolean): number {
    const { inArray, isOneLine } = this.shape;
    const buffer = block.bytes.buffer.subarray(0, end);
    const mayReadOn = !isLast && end - from < BLOCK_BYTES;
    let at = this.candidateAfter(buffer, from);
    if (!isOneLine) markText(block, at, end);
    for (let trials = 0; at < end && !isOneLine && trials < MOST_TRIALS; trials++) {
      const stop = Math.min(end, at + TRIAL_BYTES);
      const { reached, failure } = skipRecords({ block, at, stop, end, isLast }, inArray);
      if (!failure) return at;
      if (failure.at >= end) return mayReadOn ? -1 : at;
      at = this.candidateAfter(buffer, reached);
    }
    return at === end && mayReadOn ? -1 : at;
  }

  split(split: Split): void {
    if (this.scanner?.split !== split) this.scanner = new Scanner(split, this.shape.inArray);
    const { failure } = this.scanner.read();
    if (!failure || (failure.at >= split.end && !split.isLast)) return;
    const fault = jsonFault(split, failure, this.shape.isOneLine);
    const isSkippable = failure.cause !== 'keys' && failure.cause !== 'file-end';
    if (isSkippable && this.shape.isOneLine) throw fault;
    const next = isSkippable ? this.afterBrokenRecord(split, failure.at) : null;
    if (next !== undefined) throw new Fault(fault.offset, fault.problem, fault.details, next);
  }

  /** Only its indentation tells where the next record begins. Undefined if that takes more bytes, null if nothing tells. */
  private afterBrokenRecord({ block, at, end, isLast }: Split, failedAt: number): number | null | undefined {
    const { lineStart } = this.shape;
    if (lineStart === undefined) return failedAt >= end ? end : null;
    const found = block.bytes.buffer.subarray(0, end).indexOf(lineStart, at);
    if (found >= 0) return found + 1;
    if (!isLast) return end - at < LONGEST_SKIP ? undefined : null;
    return end;
  }

  private candidateAfter(buffer: Buffer, from: number): number {
    const { inArray, isOneLine, opening } = this.shape;
    const end = buffer.length;
    const find = (byte: number, start: number): number => {
      const found = buffer.indexOf(byte, start);
      return found < 0 ? end : found;
    };
    if (!isOneLine && (opening === OPEN_OBJECT || opening === OPEN_ARRAY)) return find(opening, from + 1);
    const separator = inArray ? find(COMMA, from) : findLineEnd(buffer, from, end);
    return skipSpace(buffer, Math.min(end, separator + 1), end);
  }
}

export const jsonFormat = defineFormat('json', (shape: JsonShape) => new JsonFormat(shape));
