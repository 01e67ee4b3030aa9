import { Bytes, ByteWriter } from '../../../values/text.js';
import type { SqlType } from '../../../values/types.js';
import { RowLayout, RowReader, rowSize } from '../../data/rows.js';
import { bytesOf, defineSource, type Parcel, type Stream, streamOf } from '../../pipeline.js';
import { ownParcel } from '../parcels.js';
import type { RowCursor } from './row-cursor.js';

const PARCEL_BYTES = 1 << 17;

/** Whole rows, gathered for a parcel. */
export class RowList {
  rows = 0;
  readonly data = new ByteWriter();

  get isFull(): boolean {
    return this.data.end >= PARCEL_BYTES;
  }

  add(bytes: Bytes, row: number): void {
    this.data.copy(bytes, row, row + rowSize(bytes, row));
    this.rows++;
  }

  clear(): void {
    this.data.clear();
    this.rows = 0;
  }

  take(): Parcel {
    const parcel = ownParcel(this.data.written(), this.rows);
    this.clear();
    return parcel;
  }
}

export type PairedParcels = readonly [Parcel, Parcel];

/** Rows of two cursors side by side. The coordinator only copies bytes; a lane decodes them. */
export class PairList {
  private readonly left = new RowList();
  private readonly right = new RowList();
  private readonly nullLeft: Bytes;
  private readonly nullRight: Bytes;

  constructor(left: RowCursor, right: RowCursor) {
    this.nullLeft = left.layout.nullRow();
    this.nullRight = right.layout.nullRow();
  }

  get isFull(): boolean {
    return this.left.isFull || this.right.isFull;
  }

  /** A side that is not given is all NULL. */
  add(left: Bytes | undefined, leftRow: number, right?: Bytes, rightRow = 0): void {
    this.left.add(left ?? this.nullLeft, leftRow);
    this.right.add(right ?? this.nullRight, rightRow);
  }

  take(): PairedParcels {
    return [this.left.take(), this.right.take()];
  }
}

const pairSource = defineSource('paired rows', (sides: readonly (readonly SqlType[])[], { batchRows }) => {
  const readers = sides.map((types) => new RowReader(new RowLayout(types)));
  return function* (parcels: PairedParcels) {
    const [left, right] = parcels.map(({ data, length }, side) =>
      readers[side].batches(Bytes.over(data), 0, length, batchRows),
    );
    for (const batch of left) yield batch.plus(...right.next().value.columns);
  };
});

/** The pairs that `pair` makes of the two cursors, which are closed afterwards. */
export function pairedStream(
  left: RowCursor,
  right: RowCursor,
  pair: (pairs: PairList) => AsyncGenerator<PairedParcels>,
): Stream {
  async function* tasks(): AsyncGenerator<PairedParcels> {
    const pairs = new PairList(left, right);
    try {
      await left.refill();
      await right.refill();
      yield* pair(pairs);
      yield pairs.take();
    } finally {
      await left.close();
      await right.close();
    }
  }
  const feed = { bytes: bytesOf(left.stream) + bytesOf(right.stream), tasks };
  return streamOf(
    [...left.stream.columns, ...right.stream.columns],
    pairSource([left.layout.types, right.layout.types]),
    feed,
  );
}
