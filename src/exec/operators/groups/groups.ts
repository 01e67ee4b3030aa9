import { type Aggregate, columnsOf } from '../../../plan/relations.js';
import { NO_ROWS, Selector } from '../../data/batch.js';
import { RowReader } from '../../data/rows.js';
import { allRows, keepStored, type StoredValue, sameStored, type Vector } from '../../data/vectors.js';
import { emptyPart, extentsOf, joinParts, type Part, Store } from '../../memory/store.js';
import type { Operation } from '../../operation.js';
import {
  allResources,
  bytesOf,
  defineSink,
  defineSource,
  type Parcel,
  type Piece,
  type Resource,
  type Stream,
  streamOf,
} from '../../pipeline.js';
import { copyParcel, parcelStream, parcelsOf, parcelWriter } from '../parcels.js';
import { typesOf } from '../row-steps.js';
import {
  type PartTask,
  partitionCount,
  partTasks,
  readStored,
  type Stored,
  type StoreSpec,
  storeByHash,
  storeThrough,
} from '../storage.js';
import { Aggregator, type GroupingSpec, partialColumns } from './aggregator.js';
import { keyFields, partialSink } from './partial-groups.js';

// Each thread groups its own rows and writes partial results to partitions by hash, at the end or whenever its table
// is full. Each partition is then merged by itself. Spilling is that same path, taken more often.

const INPUT_BYTES_PER_PARTITION = 4 << 20;
const MOST_FIRST_PARTITIONS = 256;
const MERGE_TASK_BYTES = 1 << 19;
const ROWS_NOT_WORTH_SPLITTING = 64;
const DEEPEST_SPLIT = 2;

const mergingSource = defineSource('merged groups', (spec: GroupingSpec, context) => {
  const aggregator = new Aggregator(spec, context);
  const reader = new RowReader(aggregator.layout);
  return function* ({ store: handle, part }: PartTask) {
    const store = new Store(handle, context.arena);
    aggregator.clear();
    if (spec.keys.length === 0) aggregator.ensureGroup();
    for (const extent of extentsOf(part)) {
      const bytes = store.read(extent);
      for (const batch of reader.batches(bytes, 0, extent.length, context.batchRows))
        aggregator.merge(batch, bytes, reader.rows);
      yield NO_ROWS;
    }
    yield* aggregator.finals();
  };
});

export async function grouped(operation: Operation, input: Stream, node: Aggregate): Promise<Stream> {
  const spec: GroupingSpec = { columns: input.columns, keys: node.keys, calls: node.calls };
  if (node.streaming) return streamingGroups(operation, input, spec, node);
  const { settings, workLimit } = operation.execution;
  const wanted = partitionCount(bytesOf(input), Math.min(INPUT_BYTES_PER_PARTITION, workLimit));
  const partitions = node.keys.length === 0 ? 1 : Math.min(MOST_FIRST_PARTITIONS, wanted);
  const sink = (store: StoreSpec): Piece => partialSink({ ...spec, ...store, partitions });
  const partials = await storeThrough(operation, input, partitions, sink, partialColumns(spec, settings));

  const resources: Resource[] = [partials.resource];
  const largest = workLimit / 3;
  const split = (stored: Stored, part: Part, depth: number): Promise<Stored> | undefined =>
    part.bytes > largest && part.rows > ROWS_NOT_WORTH_SPLITTING && depth <= DEEPEST_SPLIT
      ? storeByHash(
          operation,
          readStored(stored, part),
          keyFields(spec),
          partitionCount(part.bytes, largest / 2),
          depth + 1,
        )
      : undefined;
  const parts = combineSmall(partials.parts, Math.min(MERGE_TASK_BYTES, largest));
  const tasks = (): Iterable<PartTask> | AsyncIterable<PartTask> =>
    node.keys.length === 0
      ? [{ store: partials.store, part: parts[0] }]
      : partTasks({ ...partials, parts }, split, resources);
  const bytes = parts.reduce((sum, part) => sum + part.bytes, 0);
  return streamOf(columnsOf(node), mergingSource(spec), { bytes, tasks }, [allResources(resources)]);
}

function combineSmall(parts: readonly Part[], bytes: number): Part[] {
  const combined = [emptyPart()];
  for (const part of parts) {
    const last = combined[combined.length - 1];
    if (last.rows > 0 && last.bytes + part.bytes > bytes) combined.push(part);
    else combined[combined.length - 1] = joinParts([last, part]);
  }
  return combined;
}

/** Where the last run of equal keys begins. */
function lastRunStart(keys: readonly Vector[], count: number): number {
  let start = count - 1;
  while (start > 0 && keys.every((key) => sameStored(key.get(start), key.get(start - 1)))) start--;
  return start;
}

const streamingSink = defineSink('streaming groups', (spec: GroupingSpec, context) => {
  const aggregator = new Aggregator(spec, context);
  const writer = parcelWriter(typesOf({ columns: [...spec.keys, ...spec.calls.map(({ column }) => column)] }), context);
  const keyPositions = spec.keys.map((key) => spec.columns.findIndex(({ id }) => id === key.id));
  const selector = new Selector();
  const emitGroups = (): void => {
    for (const batch of aggregator.finals()) writer.write(batch.vectors(), batch.count);
    aggregator.clear();
  };
  let lastKeys: StoredValue[] = [];
  return {
    push(batch) {
      const keys = batch.vectors(keyPositions);
      const start = lastRunStart(keys, batch.count);
      if (start > 0) aggregator.add(selector.take(batch, allRows(start), start));
      if (start > 0 || !keys.every((key, i) => sameStored(key.get(0), lastKeys[i]))) emitGroups();
      aggregator.add(selector.take(batch, allRows(batch.count).subarray(start), batch.count - start));
      lastKeys = keys.map((key) => keepStored(key.get(start)));
    },
    endTask: () => writer.flush(),
    finish() {
      emitGroups();
      writer.flush();
      return [];
    },
  };
});

/** The input is computed in parallel; one thread then sees all of it in order. */
function streamingGroups(operation: Operation, input: Stream, spec: GroupingSpec, node: Aggregate): Stream {
  const bytes = bytesOf(input);
  const ordered = parcelStream(input.columns, { bytes, tasks: () => copies(parcelsOf(operation, input)) });
  const tasks = (): AsyncIterable<Parcel> =>
    copies(operation.outputs(ordered, streamingSink(spec), { isSerial: true }));
  return parcelStream(columnsOf(node), { bytes, tasks });
}

async function* copies(parcels: AsyncIterable<Parcel>): AsyncGenerator<Parcel> {
  for await (const parcel of parcels) yield copyParcel(parcel);
}
