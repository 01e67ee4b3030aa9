import { CR, LF } from '../csv/splitter.js';
import type { Block } from '../text/block.js';
import type { FieldWindows, Split } from '../text/format.js';

/** See kernel.as.ts. */
export interface JsonKernel {
  markJson(start: number, end: number, stops: number, others: number): void;
  clearJsonKeys(table: number): void;
  readJsonRecords(
    table: number,
    from: number,
    stop: number,
    end: number,
    isLast: boolean,
    inArray: boolean,
    firstRow: number,
    capacity: number,
    starts: number,
    ends: number,
  ): number;
  skipJsonRecords(from: number, stop: number, end: number, isLast: boolean, inArray: boolean): void;
  decodeJsonTexts(
    starts: number,
    ends: number,
    count: number,
    unquotes: boolean,
    spare: number,
    textStarts: number,
    textEnds: number,
    odd: number,
  ): number;
  decodeJsonBooleans(starts: number, count: number, values: number, odd: number): number;
  narrowWindows(starts: number, ends: number, count: number, bytes: number): void;
}

/** In the order of the kernel's numbers, from 1. */
const CAUSES = [
  'value',
  'key',
  'colon',
  'object-end',
  'array-end',
  'digit',
  'escape',
  'string-end',
  'line-end',
  'file-end',
  'depth',
  'keys',
] as const;
export type Cause = (typeof CAUSES)[number];

export interface Outcome {
  /** The start of the first record that was not taken. */
  readonly reached: number;
  /** Where that record failed, and what was wanted there. At the end of the text, more bytes may mend it. */
  readonly failure?: { readonly at: number; readonly cause: Cause };
}

// The kernel's results and its table of keys, in words.
const REACHED = 4;
const FAILED_AT = 5;
const CAUSE = 6;
const KEY_WORDS = 32;
const FIRST_KEY = 16 + 4096 + KEY_WORDS;
const STARTS = 24;
const ENDS = 25;
const SPELLING = 26;
const SPELLING_LENGTH = 27;

/** The key of a record that is no object. */
export const BARE_VALUE = 'value';

const SPACE = 0x20;
const TAB = 0x09;

export function skipSpace(buffer: Uint8Array, from: number, end: number): number {
  let at = from;
  while (at < end && (buffer[at] === SPACE || buffer[at] === LF || buffer[at] === CR || buffer[at] === TAB)) at++;
  return at;
}

function withZeroAt({ bytes: { buffer } }: Block, end: number, run: () => void): void {
  const covered = buffer[end];
  buffer[end] = 0;
  run();
  buffer[end] = covered;
}

function outcomeOf(block: Block, end: number, run: () => void): Outcome {
  const { words } = block;
  withZeroAt(block, end, run);
  const failure = words[CAUSE] === 0 ? undefined : { at: words[FAILED_AT], cause: CAUSES[words[CAUSE] - 1] };
  return { reached: words[REACHED], failure };
}

/** Must come before records are read from these bytes. */
export function markText(block: Block, at: number, end: number): void {
  const { masksAt, dataAt } = block;
  const stops = masksAt + 8 - (dataAt >> 3);
  withZeroAt(block, end, () => block.kernel.markJson(at, end, stops, stops + (dataAt - masksAt) / 2));
}

/** The text may be cut short of what was marked, at a line end. */
export function skipRecords(
  { block, at, stop, end, isLast }: Pick<Split, 'block' | 'at' | 'stop' | 'end' | 'isLast'>,
  inArray: boolean,
): Outcome {
  return outcomeOf(block, end, () => block.kernel.skipJsonRecords(at, stop, end, isLast, inArray));
}

/** Reads the records of one `Split`, and tells the kernel what each spelling of a key stands for. */
export class Scanner {
  private readonly wanted: ReadonlyMap<string, FieldWindows>;
  private readonly known: ReadonlySet<string>;
  /** It takes the room of the index, which JSON has no use for. */
  private readonly table: number;
  private placed = 0;
  private generation = -1;
  /** The set that has been told of keys which the table holds, and so would not tell of again. */
  private told: Set<string> | undefined;

  constructor(
    readonly split: Split,
    private readonly inArray: boolean,
  ) {
    this.wanted = new Map(split.fields.map((windows) => [split.keys[windows.field], windows]));
    this.known = new Set(split.keys);
    this.table = split.block.separatorsAt;
    this.forgetKeys();
  }

  read(): Outcome {
    const { split, table, inArray } = this;
    const { block, records, capacity } = split;
    if (this.told && this.told !== split.newKeys) this.forgetKeys();
    if (this.generation !== split.generation) markText(block, split.at, split.end);
    this.generation = split.generation;
    // A record that was skipped may have left white space.
    split.at = skipSpace(block.bytes.buffer, split.at, split.end);
    for (const { starts, ends } of split.fields) {
      starts.fill(-1, split.rows, capacity);
      ends.fill(-1, split.rows, capacity);
    }
    const [starts, ends] = records ? [records.starts.byteOffset, records.ends.byteOffset] : [0, 0];
    for (;;) {
      const { at, stop, end, isLast, rows } = split;
      const outcome = outcomeOf(block, end, () => {
        split.rows = block.kernel.readJsonRecords(table, at, stop, end, isLast, inArray, rows, capacity, starts, ends);
      });
      split.at = outcome.reached;
      const keyCount = block.words[table / 4];
      if (keyCount === this.placed) return outcome;
      if (outcome.failure) {
        // The keys of a record that is not whole do not count.
        this.forgetKeys();
        return outcome;
      }
      while (this.placed < keyCount) this.place(table / 4 + FIRST_KEY + KEY_WORDS * this.placed++);
    }
  }

  private place(key: number): void {
    const { words, bytes } = this.split.block;
    const spelling = bytes.buffer.toString(
      'utf8',
      words[key + SPELLING],
      words[key + SPELLING] + words[key + SPELLING_LENGTH],
    );
    const name: string = spelling === '' ? BARE_VALUE : JSON.parse(spelling);
    const windows = this.wanted.get(name);
    if (windows) {
      words[key + STARTS] = windows.starts.byteOffset;
      words[key + ENDS] = windows.ends.byteOffset;
    } else if (!this.known.has(name)) this.told = this.split.newKeys.add(name);
  }

  private forgetKeys(): void {
    this.split.block.kernel.clearJsonKeys(this.table);
    this.placed = 0;
    this.told = undefined;
  }
}
