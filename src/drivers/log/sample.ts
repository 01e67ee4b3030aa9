import { isUtf8 } from 'node:buffer';
import { SluiceError } from '../../values/errors.js';
import { type Bytes, Text } from '../../values/text.js';
import type { SqlType } from '../../values/types.js';
import { type Input, readPiece } from '../bytes/input.js';
import type { CsvOptions } from '../csv/layout.js';
import { nextLine } from '../csv/lines.js';
import { declaredTypes } from '../csv/options.js';
import { BLOCK_BYTES, Block } from '../text/block.js';
import { declaredField, type FieldOptions, initialField, shareNotation, widenField } from '../text/field-type.js';
import { buildFormat, Fault, type FormatSpec, type Split } from '../text/format.js';
import type { TextColumn } from '../text/range-reader.js';
import type { TextLayout } from '../text/text-source.js';

// Sampling for the readers that go by lines: the format that will scan the file is run on its head.

const HEAD_BYTES = 1 << 16;
const MOST_ROWS = 200;
const MOST_CELLS = 20_000;
const BYTE_ORDER_MARK = Buffer.from('\ufeff');

/** The first bytes of a file's data. */
export interface Head {
  readonly input: Input;
  /** Where they begin in the file. */
  readonly start: number;
  readonly bytes: Bytes;
  readonly length: number;
  readonly isAll: boolean;
}

export interface SampleRow {
  /** Offsets in the file. */
  readonly start: number;
  readonly end: number;
  readonly cells: readonly (Text | null)[];
}

export interface TypeOptions extends FieldOptions, Pick<CsvOptions, 'types'> {}

export function headAt(input: Input, start: number, most = HEAD_BYTES): Head {
  const length = Math.min(most, input.size - start);
  return { input, start, bytes: readPiece(input, start, length), length, isAll: start + length === input.size };
}

/** What follows a byte-order mark and `skip` lines. */
export function readHead(input: Input, skip = 0): Head {
  if (skip < 0) throw new SluiceError('INVALID_OPTION', `skip must be a whole number from 0, not ${skip}`);
  let head = headAt(input, 0);
  if (BYTE_ORDER_MARK.equals(head.bytes.buffer.subarray(0, 3))) head = headAt(input, BYTE_ORDER_MARK.length);
  for (let left = skip; left > 0 && head.length > 0; ) {
    let at = 0;
    for (; left > 0 && at < head.length; left--) {
      const next = nextLine(head.bytes.buffer, at, head.length);
      if (next === head.length && !head.isAll) break;
      at = next;
    }
    head = at > 0 ? headAt(input, head.start + at) : headAt(input, head.start, 2 * head.length);
  }
  return head;
}

/** The whole lines of the head. */
export function headLines({ bytes, length, isAll }: Head): string[] {
  const lines = bytes.buffer.toString('utf8', 0, length).split(/\r\n?|\n/);
  return lines.at(-1) === '' || (!isAll && lines.length > 1) ? lines.slice(0, -1) : lines;
}

/** The first rows that are valid text, up to any faulty one: it is for the scan to report those. */
export function sampleRows(head: Head, format: FormatSpec, names: readonly string[], most = MOST_ROWS): SampleRow[] {
  const block = Block.take();
  try {
    const { dataAt, words } = block;
    const length = Math.min(head.length, BLOCK_BYTES);
    const end = dataAt + head.bytes.buffer.copy(block.bytes.buffer, dataAt, 0, length);
    block.seal(end);
    const capacity = Math.min(most, Math.ceil(MOST_CELLS / (names.length + 1)));
    const [records, ...fields] = Array.from({ length: names.length + 1 }, (_, i) => {
      const at = (block.columnsAt >> 2) + 2 * i * capacity;
      return {
        field: i - 1,
        starts: words.subarray(at, at + capacity),
        ends: words.subarray(at + capacity, at + 2 * capacity),
      };
    });
    const isLast = head.isAll && length === head.length;
    const split: Split = {
      block,
      fields,
      records,
      capacity,
      keys: names,
      newKeys: new Set(),
      at: dataAt,
      stop: end,
      end,
      isLast,
      generation: 0,
      rows: 0,
    };
    try {
      buildFormat(format).split(split);
    } catch (error) {
      if (!(error instanceof Fault)) throw error;
    }
    const bytes = new Text(block.bytes, dataAt, end).keep();
    const shift = bytes.start - dataAt;
    const rows = Array.from({ length: split.rows }, (_, row) => ({
      start: head.start + records.starts[row] - dataAt,
      end: head.start + records.ends[row] - dataAt,
      cells: fields.map(({ starts, ends }) =>
        starts[row] < 0 ? null : new Text(bytes.bytes, starts[row] + shift, ends[row] + shift),
      ),
    }));
    return rows.filter(({ start, end }) => isUtf8(head.bytes.buffer.subarray(start - head.start, end - head.start)));
  } finally {
    block.giveBack();
  }
}

/** Java and Python put a comma before the milliseconds. */
const COMMA_TIME = /^\d{4}-\d\d-\d\d([ T])\d\d:\d\d:\d\d,\d{1,6}(Z|[-+][\d:]+)?$/;

function withTimeFormat(options: TypeOptions, first: Text | null | undefined): TypeOptions {
  const match = first && COMMA_TIME.exec(first.toString());
  return match ? { timestampformat: `%Y-%m-%d${match[1]}%H:%M:%S,%f${match[2] ? '%z' : ''}`, ...options } : options;
}

/** A column's type is the user's, or else the one that its format `knows`, or else that of its values. */
export function typedColumns(
  { name: file }: Input,
  names: readonly string[],
  rows: readonly SampleRow[],
  options: TypeOptions,
  known: readonly (SqlType | undefined)[] = [],
): TextColumn[] {
  const declared = declaredTypes(file, names, options);
  const fields = names.map((_, i) => {
    const knownType = options.all_varchar ? undefined : known[i];
    if (knownType && !declared[i]) return declaredField(knownType, options);
    const own = withTimeFormat(options, rows.find(({ cells }) => cells[i])?.cells[i]);
    let field = initialField(own);
    for (const { cells, start } of rows) if (cells[i]) field = widenField(field, cells[i], { file, offset: start });
    return declared[i] ? declaredField(declared[i], own, field) : field;
  });
  return shareNotation(fields).map((field, i) => ({ name: names[i], field }));
}

export function layoutOf(
  { input, start, length }: Head,
  format: FormatSpec,
  columns: readonly TextColumn[],
  rows: readonly SampleRow[],
  notices: readonly string[] = [],
): TextLayout {
  return {
    cursor: 'file',
    label: input.name,
    files: [{ input, format, dataStart: start, dataEnd: input.size, fieldOf: columns.map((_, i) => i) }],
    columns,
    averageRowBytes: Math.max(1, rows.length > 0 ? (rows[rows.length - 1].end - start) / rows.length : length),
    notices,
  };
}
