import { Bytes, copyBytes, equalBytes, Text } from '../../values/text.js';
import { type Exact, type SqlType, storageOf } from '../../values/types.js';
import { Batch, Deferred } from './batch.js';
import {
  allRows,
  type ColumnSource,
  NumberVector,
  type TextVector,
  type Vector,
  vectorFor,
  withRoom,
} from './vectors.js';

// Rows as bytes: the one form in which they are hashed, sorted, spilled and sent between threads.
//
//   size | end of each text (complemented for NULL) | each number | the texts | 16 bytes for each bigint
//
// Offsets count from the start of the row, and rows and numbers are aligned to eight bytes.
// A number that is no plain double is a NaN whose high word says what it is.

const NULL_MARK = 0x7ff80000;
const NAN_MARK = 0x7ff90000;
const BIGINT_MARK = 0x7ffa0000;
const BIGINT_BYTES = 16;

export function aligned(size: number): number {
  return (size + 7) & ~7;
}

export function rowSize(bytes: Bytes, row: number): number {
  return bytes.view.getInt32(row, true);
}

/** For k from `from` to `to`: row `picks[k]` of some vectors, and the row at `rows[k]` of `bytes`. */
export interface Pairs {
  readonly picks: Int32Array;
  readonly bytes: Bytes;
  readonly rows: Int32Array;
  readonly from: number;
  readonly to: number;
  readonly differs: Int32Array;
}

export class RowLayout {
  /** Where each field's slot is. */
  readonly slots: readonly number[];
  readonly fixedSize: number;
  private readonly isNumber: readonly boolean[];
  private cursors: Int32Array | undefined;

  constructor(readonly types: readonly SqlType[]) {
    this.isNumber = types.map((type) => storageOf(type) === 'number');
    let textSlot = 0;
    let numberSlot = aligned(4 + 4 * this.isNumber.filter((isNumber) => !isNumber).length) - 8;
    this.slots = this.isNumber.map((isNumber) => {
      if (isNumber) numberSlot += 8;
      else textSlot += 4;
      return isNumber ? numberSlot : textSlot;
    });
    this.fixedSize = numberSlot + 8;
  }

  /** Sets `sizes[i]` to the size that row i will have, for the first `count` rows of `picks`. */
  measure(vectors: readonly Vector[], count: number, sizes: Int32Array, picks = allRows(count)): void {
    const { fixedSize } = this;
    for (let k = 0; k < count; k++) sizes[picks[k]] = fixedSize + 7;
    for (const vector of vectors) {
      if (!(vector instanceof NumberVector)) addLengths(vector, picks, count, sizes);
      else if (vector.wide) addBigints(vector.wide, picks, count, sizes);
    }
    for (let k = 0; k < count; k++) sizes[picks[k]] &= ~7;
  }

  /** Writes row `picks[k]` at `offsets[picks[k]]`, for k from `from` to `to`. Fields past the given vectors are left as they are. */
  write(
    vectors: readonly Vector[],
    picks: Int32Array,
    from: number,
    to: number,
    target: Bytes,
    offsets: Int32Array,
  ): void {
    this.cursors = withRoom(this.cursors, to);
    const cursors = this.cursors.fill(this.fixedSize, from, to);
    const place = { picks, from, to, target, offsets, cursors };
    for (let field = 0; field < vectors.length; field++) {
      if (!this.isNumber[field]) writeTexts(vectors[field] as TextVector, this.slots[field], place);
    }
    for (let field = 0; field < vectors.length; field++) {
      if (this.isNumber[field]) writeNumbers(vectors[field] as NumberVector, this.slots[field], place);
    }
    // Sizes come last, because copying a text may spill into the size of the next row.
    for (let k = from; k < to; k++) target.view.setInt32(offsets[picks[k]], aligned(cursors[k]), true);
  }

  numberAt(bytes: Bytes, row: number, field: number): Exact | null {
    const value = bytes.view.getFloat64(row + this.slots[field], true);
    return Number.isNaN(value) ? oddNumber(bytes.view, row, this.slots[field]) : value;
  }

  /** Where a text begins, whether or not it is NULL. */
  textStart(view: DataView, row: number, slot: number): number {
    // Both are read either way: V8 throws away code that meets a branch it has not seen.
    const { fixedSize } = this;
    const stored = view.getInt32(row + slot - 4, true);
    const before = slot === 4 ? fixedSize : stored;
    return row + (before ^ (before >> 31));
  }

  storedAt(bytes: Bytes, row: number, field: number): Exact | Text | null {
    if (this.isNumber[field]) return this.numberAt(bytes, row, field);
    const end = bytes.view.getInt32(row + this.slots[field], true);
    return end < 0 ? null : new Text(bytes, this.textStart(bytes.view, row, this.slots[field]), row + end);
  }

  /** Compares the vector with a field of rows, NULL being equal to NULL. Marks the pairs that differ, and tells whether any did. */
  markUnequal(vector: Vector, field: number, pairs: Pairs): boolean {
    return vector instanceof NumberVector
      ? this.markUnequalNumbers(vector, field, pairs)
      : this.markUnequalTexts(vector, this.slots[field], pairs);
  }

  private markUnequalNumbers(
    vector: NumberVector,
    field: number,
    { picks, bytes, rows, from, to, differs }: Pairs,
  ): boolean {
    const values = vector.values;
    const view = bytes.view;
    const slot = this.slots[field];
    let any = false;
    for (let k = from; k < to; k++) {
      if (values[picks[k]] === view.getFloat64(rows[k] + slot, true)) continue;
      if (Object.is(vector.get(picks[k]), this.numberAt(bytes, rows[k], field))) continue;
      differs[k] = 1;
      any = true;
    }
    return any;
  }

  private markUnequalTexts(
    vector: TextVector,
    slot: number,
    { picks, bytes, rows, from, to, differs }: Pairs,
  ): boolean {
    const { starts, ends } = vector;
    const own = vector.bytes.view;
    const view = bytes.view;
    let any = false;
    for (let k = from; k < to; k++) {
      const row = rows[k];
      const start = starts[picks[k]];
      const length = ends[picks[k]] - start;
      const end = view.getInt32(row + slot, true);
      const first = this.textStart(view, row, slot);
      if (start < 0 ? end < 0 : row + end - first === length && equalBytes(own, start, view, first, length)) continue;
      differs[k] = 1;
      any = true;
    }
    return any;
  }

  /** One row with NULL in every field. */
  nullRow(): Bytes {
    const vectors = this.types.map(vectorFor);
    for (const vector of vectors) {
      vector.reset(1);
      vector.set(0, null);
    }
    const bytes = Bytes.allocate(this.fixedSize);
    this.write(vectors, allRows(1), 0, 1, bytes, allRows(1));
    return bytes;
  }
}

interface Placement {
  readonly picks: Int32Array;
  readonly from: number;
  readonly to: number;
  readonly target: Bytes;
  readonly offsets: Int32Array;
  /** How far each row is filled. */
  readonly cursors: Int32Array;
}

function addLengths({ starts, ends }: TextVector, picks: Int32Array, count: number, sizes: Int32Array): void {
  for (let k = 0; k < count; k++) {
    const i = picks[k];
    sizes[i] += ends[i] - starts[i];
  }
}

function addBigints(wide: readonly (Exact | undefined)[], picks: Int32Array, count: number, sizes: Int32Array): void {
  for (let k = 0; k < count; k++) if (typeof wide[picks[k]] === 'bigint') sizes[picks[k]] += BIGINT_BYTES;
}

function writeTexts(
  { bytes, starts, ends }: TextVector,
  slot: number,
  { picks, from, to, target, offsets, cursors }: Placement,
): void {
  const view = target.view;
  for (let k = from; k < to; k++) {
    const i = picks[k];
    const row = offsets[i];
    const start = starts[i];
    const filled = cursors[k] + ends[i] - start;
    copyBytes(bytes, start, ends[i], target, row + cursors[k]);
    cursors[k] = filled;
    view.setInt32(row + slot, filled ^ (start >> 31), true);
  }
}

function writeNumbers(
  vector: NumberVector,
  slot: number,
  { picks, from, to, target, offsets, cursors }: Placement,
): void {
  const values = vector.values;
  const view = target.view;
  for (let k = from; k < to; k++) {
    const i = picks[k];
    if (Number.isNaN(values[i])) cursors[k] += writeOddNumber(vector.get(i), view, offsets[i], slot, cursors[k]);
    else view.setFloat64(offsets[i] + slot, values[i], true);
  }
}

function writeOddNumber(value: Exact | null, view: DataView, row: number, slot: number, filled: number): number {
  view.setInt32(row + slot, filled, true);
  view.setInt32(row + slot + 4, value === null ? NULL_MARK : typeof value === 'bigint' ? BIGINT_MARK : NAN_MARK, true);
  if (typeof value !== 'bigint') return 0;
  view.setBigInt64(row + filled, value, true);
  view.setBigInt64(row + filled + 8, (value - BigInt.asIntN(64, value)) >> 64n, true);
  return BIGINT_BYTES;
}

function oddNumber(view: DataView, row: number, slot: number): Exact | null {
  const mark = view.getInt32(row + slot + 4, true);
  if (mark !== BIGINT_MARK) return mark === NAN_MARK ? Number.NaN : null;
  const at = row + view.getInt32(row + slot, true);
  const [low, high] = [view.getBigInt64(at, true), view.getBigInt64(at + 8, true)];
  return high === 0n ? low : (high << 64n) + low;
}

/** One field of rows as a column, where a row is named by its offset. */
class RowField implements ColumnSource {
  constructor(
    private readonly layout: RowLayout,
    private readonly bytes: Bytes,
    private readonly slot: number,
  ) {}

  gather(rows: Int32Array, count: number, into: Vector): void {
    into.reset(count);
    if (into instanceof NumberVector) this.gatherNumbers(rows, count, into);
    else this.gatherTexts(rows, count, into);
  }

  private gatherNumbers(rows: Int32Array, count: number, into: NumberVector): void {
    const view = this.bytes.view;
    const slot = this.slot;
    const values = into.values;
    for (let i = 0; i < count; i++) {
      const value = view.getFloat64(rows[i] + slot, true);
      if (Number.isNaN(value)) into.setOdd(i, oddNumber(view, rows[i], slot));
      else values[i] = value;
    }
  }

  private gatherTexts(rows: Int32Array, count: number, into: TextVector): void {
    const { layout, slot } = this;
    const { starts, ends } = into;
    const view = this.bytes.view;
    into.bytes = this.bytes;
    for (let i = 0; i < count; i++) {
      const end = view.getInt32(rows[i] + slot, true);
      starts[i] = layout.textStart(view, rows[i], slot) | (end >> 31);
      ends[i] = (rows[i] + end) | (end >> 31);
    }
  }
}

/** Presents some fields of rows as batches, decoding a column only when it is read. */
export class RowReader {
  private readonly targets: readonly Vector[];
  private offsets: Int32Array | undefined;

  constructor(
    readonly layout: RowLayout,
    private readonly fields: readonly number[] = layout.types.map((_, i) => i),
  ) {
    this.targets = fields.map((field) => vectorFor(layout.types[field]));
  }

  batch(bytes: Bytes, rows: Int32Array, count: number): Batch {
    const column = (field: number, i: number): Deferred =>
      new Deferred(new RowField(this.layout, bytes, this.layout.slots[field]), rows, this.targets[i]);
    return new Batch(count, this.fields.map(column));
  }

  /** The offsets of the rows in the batch that `batches` gave last. */
  get rows(): Int32Array {
    return this.offsets as Int32Array;
  }

  *batches(bytes: Bytes, start: number, end: number, batchRows: number): Generator<Batch> {
    this.offsets = withRoom(this.offsets, Math.min(batchRows, (end - start) / this.layout.fixedSize));
    for (let at = start; at < end; ) {
      const count = listRows(bytes, at, end, this.offsets, batchRows);
      at = this.offsets[count - 1] + rowSize(bytes, this.offsets[count - 1]);
      yield this.batch(bytes, this.offsets, count);
    }
  }
}

/** Finds the offsets of up to `most` rows, and tells how many there are. */
export function listRows({ view }: Bytes, start: number, end: number, offsets: Int32Array, most: number): number {
  let count = 0;
  for (let at = start; at < end && count < most; at += view.getInt32(at, true)) offsets[count++] = at;
  return count;
}
