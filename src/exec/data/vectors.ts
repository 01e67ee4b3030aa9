import { packValue, unpackValue } from '../../values/packing.js';
import { Bytes, ByteWriter, equalText, Text } from '../../values/text.js';
import { type Exact, type SqlType, storageOf, type Value } from '../../values/types.js';

// One column of a batch. Vectors are reused: what one holds is valid until its operator makes the next batch.

/** Something that rows can be picked from. */
export interface ColumnSource {
  /** Fills `into`, a vector of this column's kind, with the rows named by the first `count` of `rows`. */
  gather(rows: Int32Array, count: number, into: Vector): void;
}

const NO_NUMBERS = new Float64Array(0);
const NO_INTEGERS = new Int32Array(0);
const NO_BYTES = Bytes.allocate(0);

function roomFor(count: number): number {
  return count <= 8 ? 8 : 2 ** Math.ceil(Math.log2(count));
}

/** The array if it has room for `count`, else a larger one with nothing of its content. */
export function withRoom(array: Int32Array | undefined, count: number): Int32Array {
  return array && array.length >= count ? array : new Int32Array(roomFor(count));
}

let ascendingRows: Int32Array = NO_INTEGERS;

/** 0, 1, 2 and so on, to at least `count`. Never written to. */
export function allRows(count: number): Int32Array {
  if (ascendingRows.length < count) ascendingRows = withRoom(undefined, count).map((_, i) => i);
  return ascendingRows;
}

/** Booleans, numbers, dates and times. NaN in `values` means NULL, unless `wide` has the real value: a bigint, or NaN itself. */
export class NumberVector implements ColumnSource {
  wide: (Exact | undefined)[] | undefined = undefined;

  constructor(public values: Float64Array = NO_NUMBERS) {}

  reset(count: number): void {
    if (this.values.length < count) this.values = new Float64Array(roomFor(count));
    this.wide = undefined;
  }

  /** For a row whose slot holds NaN. */
  isNull(row: number): boolean {
    return this.wide === undefined || this.wide[row] === undefined;
  }

  get(row: number): Exact | null {
    const value = this.values[row];
    return Number.isNaN(value) ? (this.wide?.[row] ?? null) : value;
  }

  set(row: number, value: Exact | null): void {
    if (typeof value === 'number' && !Number.isNaN(value)) this.values[row] = value;
    else this.setOdd(row, value);
  }

  setOdd(row: number, value: Exact | null): void {
    this.values[row] = Number.NaN;
    if (value === null) return;
    this.wide ??= new Array(this.values.length);
    this.wide[row] = value;
  }

  gather(rows: Int32Array, count: number, into: Vector): void {
    const target = into as NumberVector;
    target.reset(count);
    const from = this.values;
    const to = target.values;
    if (this.wide) for (let i = 0; i < count; i++) target.set(i, this.get(rows[i]));
    else for (let i = 0; i < count; i++) to[i] = from[rows[i]];
  }
}

/** Text, and packed intervals and lists, as windows on shared bytes. Start and end are -1 for NULL. */
export class TextVector implements ColumnSource {
  private own: ByteWriter | undefined = undefined;

  constructor(
    public bytes: Bytes = NO_BYTES,
    public starts: Int32Array = NO_INTEGERS,
    public ends: Int32Array = NO_INTEGERS,
  ) {}

  reset(count: number): void {
    this.starts = withRoom(this.starts, count);
    this.ends = withRoom(this.ends, count);
    this.own?.clear();
  }

  get(row: number): Text | null {
    const start = this.starts[row];
    return start < 0 ? null : new Text(this.bytes, start, this.ends[row]);
  }

  set(row: number, text: Text | null): void {
    if (text === null) {
      this.starts[row] = -1;
      this.ends[row] = -1;
      return;
    }
    this.begin(row).text(text);
    this.finish(row);
  }

  setPacked(row: number, value: Value): void {
    if (value === null) {
      this.set(row, null);
      return;
    }
    packValue(this.begin(row), value);
    this.finish(row);
  }

  /** The writer to put a row's bytes in, up to `finish`. */
  begin(row: number): ByteWriter {
    this.own ??= new ByteWriter();
    this.starts[row] = this.own.end;
    return this.own;
  }

  finish(row: number): void {
    const own = this.own as ByteWriter;
    this.ends[row] = own.end;
    if (this.bytes !== own.bytes) this.bytes = own.bytes;
  }

  gather(rows: Int32Array, count: number, into: Vector): void {
    const target = into as TextVector;
    target.reset(count);
    target.bytes = this.bytes;
    const { starts, ends } = this;
    const toStarts = target.starts;
    const toEnds = target.ends;
    for (let i = 0; i < count; i++) {
      toStarts[i] = starts[rows[i]];
      toEnds[i] = ends[rows[i]];
    }
  }
}

export type Vector = NumberVector | TextVector;

export function vectorFor(type: SqlType): Vector {
  return storageOf(type) === 'number' ? new NumberVector() : new TextVector();
}

export function isNullAt(vector: Vector, row: number): boolean {
  return vector instanceof TextVector ? vector.starts[row] < 0 : vector.get(row) === null;
}

/** A value as a vector or a row holds it. */
export type StoredValue = Exact | Text | null;

/** Equality as grouping has it: NULL equals NULL, and NaN equals NaN. */
export function sameStored(a: StoredValue, b: StoredValue): boolean {
  return a instanceof Text ? b instanceof Text && equalText(a, b) : a === b || Object.is(a, b);
}

export function keepStored(stored: StoredValue): StoredValue {
  return stored instanceof Text ? stored.keep() : stored;
}

export function asValue(stored: StoredValue, type: SqlType): Value {
  if (stored === null) return null;
  if (type.kind === 'boolean') return stored !== 0;
  return stored instanceof Text && storageOf(type) === 'packed' ? unpackValue(stored.bytes, stored.start) : stored;
}

export function valueAt(vector: Vector, row: number, type: SqlType): Value {
  return asValue(vector.get(row), type);
}

export function setValue(vector: Vector, row: number, value: Value): void {
  if (vector instanceof NumberVector)
    vector.set(row, typeof value === 'boolean' ? Number(value) : (value as Exact | null));
  else if (value instanceof Text) vector.set(row, value);
  else vector.setPacked(row, value);
}
