import type { ErrorCode } from '../../values/errors.js';
import type { Input } from '../bytes/input.js';
import type { Block } from './block.js';

/** Something wrong with a record. The line is worked out only if it is reported. */
export class Fault {
  constructor(
    /** In the block while a format throws it, and in the file afterwards. */
    readonly offset: number,
    readonly problem: string,
    readonly details: {
      readonly column?: string | number;
      readonly value?: string;
      readonly hint?: string;
      readonly code?: ErrorCode;
    } = {},
    /** Where reading goes on if the record is skipped. By default that is the line after `offset`; null if it cannot. */
    readonly recordEnd?: number | null,
  ) {}
}

/** Where a format puts the windows of one wanted field, -1 for NULL. Both arrays lie in the block. */
export interface FieldWindows {
  readonly field: number;
  readonly starts: Int32Array;
  readonly ends: Int32Array;
}

/** The part of a block that is to be split, and the batch that comes of it. */
export interface Split {
  readonly block: Block;
  readonly fields: readonly FieldWindows[];
  /** Where each record begins and where the next could, if they are wanted. */
  readonly records: Omit<FieldWindows, 'field'> | undefined;
  readonly capacity: number;
  /** Where records name their fields: the key of each field, and the other keys that the format has met in this range. */
  readonly keys: readonly string[];
  newKeys: Set<string>;
  /** The start of the next record. The format moves it on. */
  at: number;
  /** Records that begin here or later belong to someone else. */
  stop: number;
  end: number;
  /** No bytes follow `end`. */
  isLast: boolean;
  /** Counts the times that the block was filled. */
  generation: number;
  rows: number;
}

/** How one kind of text is cut into records and fields. A scan does the rest: ranges, threads, types and errors. */
export interface RecordFormat {
  /** Where the first record after `from` probably begins, or -1 if that takes more bytes. A wrong guess costs time only. */
  guessStart(block: Block, from: number, end: number, isLast: boolean): number;
  /** Adds whole records until the batch is full, `stop` is reached or a record needs more bytes. It may throw a `Fault` for the record at `at`. */
  split(split: Split): void;
  /** Whether the last bytes of a stream are records like any others. If not, the stream is copied and sampled in full. */
  endsPlainly?(tail: Input): boolean;
}

/** A format as plain data. */
export interface FormatSpec {
  readonly name: string;
  readonly layout: unknown;
}

const builders = new Map<string, (layout: never) => RecordFormat>();

/** Gives a function that describes the format. Every thread must load the module that defines it. */
export function defineFormat<Layout>(
  name: string,
  build: (layout: Layout) => RecordFormat,
): (layout: Layout) => FormatSpec {
  builders.set(name, build);
  return (layout) => ({ name, layout });
}

export function buildFormat({ name, layout }: FormatSpec): RecordFormat {
  return (builders.get(name) as (layout: unknown) => RecordFormat)(layout);
}
