import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { POWERS_OF_TEN } from '../../values/exact.js';
import { Bytes } from '../../values/text.js';
import { daysFromCivil } from '../../values/time/calendar.js';
import type { JsonKernel } from '../json/scanner.js';
import type { LogKernel } from '../log/kernel.js';
import type { RecordsKernel } from '../records/format.js';

/** See kernel.as.ts. */
export interface Kernel extends JsonKernel, LogKernel, RecordsKernel {
  findEnds(expects: number, start: number, end: number, delimiter: number, quote: number, masks: number): number;
  listRecords(
    wantsFields: boolean,
    start: number,
    end: number,
    masks: number,
    separators: number,
    rowEnds: number,
  ): number;
  countRegular(rowEnds: number, most: number, width: number, stop: number): number;
  fieldWindows(
    separators: number,
    width: number,
    count: number,
    quote: number,
    endsLine: boolean,
    hasEscapes: boolean,
    starts: number,
    ends: number,
  ): void;
  decodeNumbers(starts: number, ends: number, count: number, scale: number, values: number, odd: number): number;
  decodeDates(starts: number, ends: number, count: number, values: number, odd: number): number;
  decodeTimestamps(starts: number, ends: number, count: number, isZoned: boolean, values: number, odd: number): number;
  countLineEnds(start: number, end: number): number;
}

declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Memory: new (limits: { initial: number }) => { buffer: ArrayBuffer };
  Instance: new (module: object, imports: object) => { exports: unknown };
};

/** Small enough that a block and its index stay in a core's own cache. */
export const BLOCK_BYTES = 1 << 18;
/** Room for the windows and values of one batch. */
export const COLUMN_BYTES = 1 << 22;
const WASM_PAGE = 1 << 16;
const POWERS_AT = 64;
const MONTHS_AT = 256;
const FIRST_YEAR = 1900;
const MONTHS = 256 * 12;
const COLUMNS_AT = 1 << 14;
/** The kernels read and write a little past both ends. */
const MARGIN = 256;
const MOST_IDLE_BLOCKS = 4;

let kernelModule: object | undefined;
const idleBlocks: Block[] = [];

/**
 * The memory that a thread reads text into, with the kernels that work on it. It never grows, because growing a
 * WebAssembly memory makes V8 check every typed array of the thread from then on; a long record gets a larger block.
 */
export class Block {
  readonly kernel: Kernel;
  readonly bytes: Bytes;
  readonly words: Int32Array;
  readonly columnsAt = COLUMNS_AT;
  /** The index covers `BLOCK_BYTES` at a time, each of which may be a separator and a record's end. */
  readonly separatorsAt = COLUMNS_AT + COLUMN_BYTES;
  readonly rowEndsAt = this.separatorsAt + 4 * (BLOCK_BYTES + MARGIN);
  readonly masksAt = this.rowEndsAt + 4 * (BLOCK_BYTES + MARGIN);
  /** It comes after two bits of masks for each of its bytes. */
  readonly dataAt: number;
  /** As long as the data, for values that must be rewritten. It takes no memory until it is touched. */
  readonly spareAt: number;
  private hasCalendar = false;

  private constructor(readonly capacity: number) {
    kernelModule ??= new WebAssembly.Module(readFileSync(createRequire(import.meta.url).resolve('#kernel')));
    this.dataAt = this.masksAt + Math.ceil(capacity / 256) * 64 + MARGIN;
    this.spareAt = this.dataAt + capacity + MARGIN;
    const memory = new WebAssembly.Memory({ initial: Math.ceil((this.spareAt + capacity + MARGIN) / WASM_PAGE) });
    this.kernel = new WebAssembly.Instance(kernelModule, { env: { memory } }).exports as Kernel;
    this.bytes = new Bytes(memory.buffer);
    this.words = new Int32Array(memory.buffer);
    new Float64Array(memory.buffer, POWERS_AT).set(POWERS_OF_TEN);
  }

  static take(capacity = BLOCK_BYTES): Block {
    return (capacity === BLOCK_BYTES && idleBlocks.pop()) || new Block(capacity);
  }

  giveBack(): void {
    if (this.capacity === BLOCK_BYTES && idleBlocks.length < MOST_IDLE_BLOCKS) idleBlocks.push(this);
  }

  /** Keeps what an earlier read left after the data from looking like separators. */
  seal(end: number): void {
    this.bytes.buffer.fill('x', end, end + 128);
  }

  /** Must come before a date is decoded. */
  loadCalendar(): void {
    if (this.hasCalendar) return;
    this.hasCalendar = true;
    for (let month = 0; month <= MONTHS; month++) {
      this.words[MONTHS_AT / 4 + month] = daysFromCivil(FIRST_YEAR + Math.floor(month / 12), (month % 12) + 1, 1);
    }
  }
}
