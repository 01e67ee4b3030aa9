import type { SortKey } from '../../../plan/relations.js';
import type { Operation } from '../../operation.js';
import { bytesOf, type Parcel, type Stream } from '../../pipeline.js';
import { parcelStream } from '../parcels.js';
import { projected } from '../row-steps.js';
import { RowList } from './pairs.js';
import { OrderedCursor } from './row-cursor.js';

/** Merges streams with the same columns, each ordered by the keys. Of equal rows, those of an earlier stream come first. */
export function merged(operation: Operation, inputs: readonly Stream[], keys: readonly SortKey[]): Stream {
  const cursors = inputs.map(
    (input, i) =>
      new OrderedCursor(operation, input, keys, { operator: 'mergex', input: `#${i + 1}`, ignoresNulls: false }),
  );
  async function* tasks(): AsyncGenerator<Parcel> {
    const rows = new RowList();
    try {
      for (const cursor of cursors) await cursor.refill();
      for (let next = smallest(cursors); next; next = smallest(cursors)) {
        if (rows.isFull) yield rows.take();
        rows.add(next.bytes, next.row);
        if (!next.advance()) await next.refill();
      }
      yield rows.take();
    } finally {
      for (const cursor of cursors) await cursor.close();
    }
  }
  const bytes = inputs.reduce((sum, input) => sum + bytesOf(input), 0);
  return projected(parcelStream(cursors[0].stream.columns, { bytes, tasks }), inputs[0].columns);
}

function smallest(cursors: readonly OrderedCursor[]): OrderedCursor | undefined {
  let best: OrderedCursor | undefined;
  for (const cursor of cursors) {
    if (!cursor.hasEnded && (!best || cursor.compareKey(best.bytes, best.keyStart, best.keyEnd) < 0)) best = cursor;
  }
  return best;
}
