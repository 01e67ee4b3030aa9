import type { SortKey } from '../../../plan/relations.js';
import type { SqlType } from '../../../values/types.js';
import { RowLayout, RowReader } from '../../data/rows.js';
import { type Part, Store } from '../../memory/store.js';
import type { Operation } from '../../operation.js';
import {
  allResources,
  bytesOf,
  defineSource,
  type Feed,
  type Resource,
  type Stream,
  streamOf,
} from '../../pipeline.js';
import { limited } from '../parcels.js';
import { projected } from '../row-steps.js';
import { feedOf, type PartTask, partTasks, readStored, type Stored, storeInOrder, storeThrough } from '../storage.js';
import { RowSorter } from './radix-sort.js';
import { canSample, storeByRange } from './ranges.js';
import { KEY_COLUMN, withKey, withKeyFields } from './sort-keys.js';
import { topSink } from './top.js';

// Rows are scattered into ranges of their key, and each range is sorted by itself, so nothing is merged.
// The same path serves in memory and on disk. A range that turns out too large is scattered again.

/** About what a core's own cache holds twice over. */
const RANGE_BYTES = 3 << 20;
const LARGEST_RANGE_BYTES = 32 << 20;
const ROWS_NOT_WORTH_SPLITTING = 64;
/** What a kept row is taken to need, spare room included. */
const TOP_ROW_BYTES = 1024;
const MOST_TOP_ROWS = 200_000;

const rangeSource = defineSource(
  'sorted range',
  ({ types, width }: { types: readonly SqlType[]; width: number }, context) => {
    const layout = new RowLayout(types);
    const reader = new RowReader(
      layout,
      Array.from({ length: width }, (_, i) => i),
    );
    const workspace = context.workspace();
    const sorter = new RowSorter(layout, workspace);
    let bytes = workspace.bytes(0);
    return function* ({ store, part }: PartTask) {
      if (bytes.buffer.length < part.bytes + 8) bytes = workspace.grown(bytes, 0, part.bytes);
      const order = sorter.sort(bytes, new Store(store, context.arena).load(part, bytes, 0), part.rows);
      for (let from = 0; from < part.rows; from += context.batchRows) {
        yield reader.batch(bytes, order.subarray(from), Math.min(context.batchRows, part.rows - from));
      }
    };
  },
);

/** The first `limit` rows in order, or all. Only the first `width` columns are kept. */
export async function sorted(
  operation: Operation,
  input: Stream,
  keys: readonly SortKey[],
  limit?: number,
  width = input.columns.length,
): Promise<Stream> {
  if (limit === 0) return limited(operation, input, 0, 0);
  if (keys.length === 0) return limit === undefined ? input : limited(operation, input, 0, limit);
  const { workLimit } = operation.execution;
  const rangeBytes = Math.min(RANGE_BYTES, workLimit / 2);
  const { stream, fields } = withKeyFields(input, keys);
  const columns = input.columns.slice(0, width);
  const keyed = projected(withKey(stream, { fields, isUnique: true }), [...columns, KEY_COLUMN]);
  let stored: Stored;
  if (limit !== undefined && limit <= Math.min(MOST_TOP_ROWS, workLimit / TOP_ROW_BYTES)) {
    stored = await storeThrough(operation, stream, 1, (spec) => topSink({ ...spec, fields, limit }), [
      ...stream.columns,
      KEY_COLUMN,
    ]);
  } else if (canSample(keyed) && bytesOf(keyed) > rangeBytes) stored = await storeByRange(operation, keyed, rangeBytes);
  else stored = await storeInOrder(operation, keyed);

  const resources: Resource[] = [stored.resource];
  const split = (from: Stored, part: Part, depth: number): Promise<Stored> | undefined => {
    // One large range would leave the other threads idle.
    const largest =
      from.parts.length === 1 && depth === 1 ? rangeBytes : Math.min(LARGEST_RANGE_BYTES, 1.25 * workLimit);
    const isStuck = depth > 1 && from.parts.every((other) => other === part || other.rows === 0);
    const isWorthIt = part.bytes > largest && part.rows > ROWS_NOT_WORTH_SPLITTING && !isStuck;
    return isWorthIt ? storeByRange(operation, readStored(from, part), rangeBytes) : undefined;
  };
  const ranges = feedOf(stored.parts);
  const feed: Feed<PartTask> = {
    bytes: ranges.bytes,
    skip: ranges.skip,
    tasks: () => partTasks({ ...stored, parts: ranges.tasks() as Part[] }, split, resources),
  };
  const result = streamOf(columns, rangeSource({ types: stored.types, width }), feed, [allResources(resources)]);
  return limit === undefined ? result : limited(operation, result, 0, limit);
}
