import type { Column } from '../../plan/expressions.js';
import { Bytes, SLACK } from '../../values/text.js';
import type { SqlType, Value } from '../../values/types.js';
import { RowWriter } from '../data/row-writer.js';
import { RowLayout, RowReader, rowSize } from '../data/rows.js';
import { allRows, setValue, type Vector, valueAt, vectorFor } from '../data/vectors.js';
import type { Operation } from '../operation.js';
import {
  bytesOf,
  type Context,
  defineSink,
  defineSource,
  type Feed,
  type Parcel,
  type Stream,
  streamOf,
} from '../pipeline.js';
import { typesOf } from './row-steps.js';

// Rows on their way through the coordinator, for whatever must see all of them in order.

export function parcelWriter(types: readonly SqlType[], context: Context): RowWriter {
  return new RowWriter(new RowLayout(types), 1, context.workspace(), (_, data, rows) => context.emitParcel(data, rows));
}

const parcelSink = defineSink('parcels', (types: readonly SqlType[], context) => {
  const writer = parcelWriter(types, context);
  return {
    push: (batch) => writer.write(batch.vectors(), batch.count),
    pause: () => writer.flush(),
    endTask: () => writer.flush(),
  };
});

const parcelSource = defineSource('parcel', (types: readonly SqlType[], { batchRows }) => {
  const reader = new RowReader(new RowLayout(types));
  return ({ data, length }: Parcel) => reader.batches(Bytes.over(data), 0, length, batchRows);
});

/** The parcels must be the feed's own, as from `copyParcel`: a task may run long after it is handed over. */
export function parcelStream(columns: readonly Column[], feed: Feed<Parcel>): Stream {
  return streamOf(columns, parcelSource(typesOf({ columns })), feed);
}

export function parcelsOf(operation: Operation, stream: Stream): AsyncGenerator<Parcel> {
  return operation.outputs(stream, parcelSink(typesOf(stream)));
}

export function ownParcel(rowBytes: Uint8Array, rows: number): Parcel {
  const data = new Uint8Array(rowBytes.length + SLACK);
  data.set(rowBytes);
  return { data, length: rowBytes.length, rows };
}

export function copyParcel({ data, length, rows }: Parcel): Parcel {
  return ownParcel(data.subarray(0, length), rows);
}

/** Rows `from` to `to`, not copied and not decoded. */
export function sliceParcel(parcel: Parcel, from: number, to: number): Parcel {
  const bytes = Bytes.over(parcel.data);
  const after = (start: number, rows: number): number => {
    let at = start;
    for (let i = 0; i < rows; i++) at += rowSize(bytes, at);
    return at;
  };
  const start = after(0, from);
  const end = to === parcel.rows ? parcel.length : after(start, to - from);
  return { data: parcel.data.subarray(start), length: end - start, rows: to - from };
}

export function encodeVectors(layout: RowLayout, vectors: readonly Vector[], rows: number): Parcel {
  const offsets = new Int32Array(rows);
  layout.measure(vectors, rows, offsets);
  let length = 0;
  for (let i = 0; i < rows; i++) [offsets[i], length] = [length, length + offsets[i]];
  const bytes = Bytes.allocate(length);
  layout.write(vectors, allRows(rows), 0, rows, bytes, offsets);
  return { data: bytes.buffer, length, rows };
}

export function encodeValues(types: readonly SqlType[], rows: readonly (readonly Value[])[]): Parcel {
  const vectors = types.map((type, field) => {
    const vector = vectorFor(type);
    vector.reset(rows.length);
    for (let i = 0; i < rows.length; i++) setValue(vector, i, rows[i][field]);
    return vector;
  });
  return encodeVectors(new RowLayout(types), vectors, rows.length);
}

/** Lets the source drop leading rows where that is cheap, and tells how many it dropped. */
export async function skipAtSource({ branches }: Stream, rows: number): Promise<number> {
  const canSkip = rows > 0 && branches.length === 1 && branches[0].steps.every((step) => step.keepsRows);
  return (canSkip && (await branches[0].feed.skip?.(rows))) || 0;
}

const ASSUMED_ROW_BYTES = 100;

/** Stops its input as soon as it has enough. */
export function limited(operation: Operation, input: Stream, offset: number, count: number): Stream {
  async function* tasks(): AsyncGenerator<Parcel> {
    if (count === 0) return;
    let toSkip = offset - (await skipAtSource(input, offset));
    let wanted = count;
    for await (const parcel of parcelsOf(operation, input)) {
      const from = Math.min(toSkip, parcel.rows);
      const to = Math.min(parcel.rows, from + wanted);
      toSkip -= from;
      wanted -= to - from;
      if (to > from) yield copyParcel(sliceParcel(parcel, from, to));
      if (wanted === 0) return;
    }
  }
  return parcelStream(input.columns, { bytes: Math.min(bytesOf(input), count * ASSUMED_ROW_BYTES), tasks });
}

/** For a few rows. Texts are valid as long as the parcel. */
export function decodeValues(types: readonly SqlType[], { data, length, rows }: Parcel): Value[][] {
  const [batch] = new RowReader(new RowLayout(types)).batches(Bytes.over(data), 0, length, rows);
  return Array.from({ length: rows }, (_, row) => types.map((type, field) => valueAt(batch.vector(field), row, type)));
}
