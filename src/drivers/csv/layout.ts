import type { Bytes } from '../../values/text.js';
import type { SqlType } from '../../values/types.js';
import { type Input, readPiece } from '../bytes/input.js';
import type { FieldOptions, FieldType } from '../text/field-type.js';
import type { Dialect } from './dialect.js';

export interface CsvInput {
  readonly name: string;
  readonly size: number;
  readonly encoding?: string;
  /** The file goes on past `size`. */
  readonly isHead?: boolean;
  /** A fresh copy, with SLACK after it. It is never asked for bytes past `size`. */
  read(position: number, length: number): Bytes;
}

export function csvInput(input: Input): CsvInput {
  return { ...input, read: (position, length) => readPiece(input, position, length) };
}

/** The options of `read_csv` that say what a file is. */
export interface CsvOptions extends FieldOptions {
  readonly delim?: string;
  readonly quote?: string;
  readonly escape?: string;
  readonly header?: boolean;
  /** Lines above the table. */
  readonly skip?: number;
  /** Lines below the table, not counting empty ones at the very end. */
  readonly skip_footer?: number;
  readonly comment?: string;
  readonly on_error?: string;
  /** The table has other files too, so `types` may name a column that this one lacks. */
  readonly isOneOfMany?: boolean;
  readonly names?: readonly string[];
  readonly types?: Readonly<Record<string, SqlType>> | readonly SqlType[];
}

export interface CsvColumn {
  readonly name: string;
  readonly field: FieldType;
}

/** A last row that is labelled as a total. */
export interface SuspectedTotal {
  readonly start: number;
  /** Where the data ends if this row is part of it. */
  readonly end: number;
  readonly cells: (string | null)[];
}

/** What a delimited file is. Plain data. */
export interface CsvLayout {
  readonly dialect: Dialect;
  readonly hasHeader: boolean;
  /** A Markdown code fence stands around it. */
  readonly isFenced: boolean;
  /** Lines above the header, or above the data where there is none. */
  readonly skippedLines: number;
  /** Byte offsets. */
  readonly dataStart: number;
  readonly dataEnd: number;
  readonly columns: CsvColumn[];
  /** Fields in a regular record: more than there are columns where lines end in a separator. */
  readonly fieldsPerRecord: number;
  readonly averageRowBytes: number;
  /** What was left out. Each column's own notice comes from `fieldNotice`, once its type is final. */
  readonly notices: string[];
  /** It stands after `dataEnd`, and is data after all unless `holdsSums`. */
  readonly suspectedTotal?: SuspectedTotal;
}
