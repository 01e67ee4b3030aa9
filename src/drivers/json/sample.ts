import { Text } from '../../values/text.js';
import { type Input, readPiece } from '../bytes/input.js';
import { findLineEnd } from '../csv/splitter.js';
import { BLOCK_BYTES, Block } from '../text/block.js';
import { type FieldType, widenField } from '../text/field-type.js';
import type { Split } from '../text/format.js';
import { markText, Scanner, skipRecords, skipSpace } from './scanner.js';

/** The first bytes of a file in a block, from the first that is not white space. */
export type Head = Pick<Split, 'block' | 'at' | 'stop' | 'end' | 'isLast'>;

const BYTE_ORDER_MARK = '\ufeff';
const QUOTE = 0x22;
const LONGEST_HEAD = 64 << 20;
const HEAD_GROWTH = 16;
const TYPED_ROWS = 1024;
const TYPED_CELLS = 8192;

/** Enough for one whole record. The caller gives the block back. */
export function readHead(input: Input, capacity = BLOCK_BYTES): Head {
  const block = Block.take(capacity);
  const { buffer } = block.bytes;
  const length = Math.min(input.size, capacity);
  readPiece(input, 0, length).buffer.copy(buffer, block.dataAt, 0, length);
  const hasMark = buffer.toString('utf8', block.dataAt, block.dataAt + Math.min(3, length)) === BYTE_ORDER_MARK;
  const end = block.dataAt + length;
  const at = skipSpace(buffer, block.dataAt + (hasMark ? 3 : 0), end);
  markText(block, at, end);
  const head = { block, at, stop: end, end, isLast: length === input.size && !input.isHead };
  if (length === input.size || capacity >= LONGEST_HEAD || holdsRecord(head)) return head;
  block.giveBack();
  return readHead(input, capacity * HEAD_GROWTH);
}

function holdsRecord(head: Head): boolean {
  const { buffer } = head.block.bytes;
  const inArray = buffer[head.at] === '['.charCodeAt(0);
  const at = skipSpace(buffer, head.at + Number(inArray), head.end);
  const { failure } = skipRecords({ ...head, at, stop: at + 1 }, inArray);
  return failure === undefined || failure.at < head.end;
}

function splitOf(head: Head, keys: readonly string[], capacity: number): Split {
  const { words, columnsAt } = head.block;
  const array = (i: number): Int32Array =>
    words.subarray(columnsAt / 4 + i * capacity, columnsAt / 4 + (i + 1) * capacity);
  const fields = keys.map((_, field) => ({ field, starts: array(2 * field), ends: array(2 * field + 1) }));
  return { ...head, fields, records: undefined, capacity, keys, newKeys: new Set(), generation: 0, rows: 0 };
}

/** It goes on after a line that is not JSON, which is for the scan to report or to skip. */
function readLeniently(split: Split, inArray: boolean): Split {
  const { buffer } = split.block.bytes;
  const scanner = new Scanner(split, inArray);
  for (let { failure } = scanner.read(); failure && failure.at < split.end && !inArray; { failure } = scanner.read()) {
    do split.at = findLineEnd(buffer, split.at, split.end) + 1;
    while (split.at < split.end && buffer[split.at] !== '{'.charCodeAt(0));
  }
  return split;
}

export function sampleKeys(head: Head, inArray: boolean): { names: string[]; rows: number; averageRowBytes: number } {
  const { newKeys, at, rows } = readLeniently(splitOf(head, [], head.end), inArray);
  return { names: [...newKeys], rows, averageRowBytes: Math.max(1, at - head.at) / Math.max(1, rows) };
}

export function sampleFields(
  file: string,
  head: Head,
  inArray: boolean,
  keys: string[],
  blank: FieldType,
): FieldType[] {
  const { bytes, dataAt } = head.block;
  const capacity = Math.min(TYPED_ROWS, Math.ceil(TYPED_CELLS / Math.max(1, keys.length)) + 16);
  const { fields, rows } = readLeniently(splitOf(head, keys, capacity), inArray);
  return fields.map(({ starts, ends }) => {
    let field = blank;
    for (let row = 0; row < rows; row++) {
      const start = starts[row];
      if (start < 0 || (field.plain && field.type.kind === 'text' && bytes.buffer[start] === QUOTE)) continue;
      field = widenField(field, new Text(bytes, start, ends[row]), { file, offset: start - dataAt });
    }
    return field;
  });
}
