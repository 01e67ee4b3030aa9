import type { Column } from '../../plan/expressions.js';
import type { SqlType } from '../../values/types.js';
import type { Batch } from '../data/batch.js';
import { hashRows } from '../data/hashing.js';
import { RowWriter } from '../data/row-writer.js';
import { RowLayout, RowReader } from '../data/rows.js';
import { withRoom } from '../data/vectors.js';
import {
  addExtent,
  emptyPart,
  extentsOf,
  joinParts,
  type Part,
  Store,
  type StoreHandle,
  slicePart,
} from '../memory/store.js';
import type { Operation } from '../operation.js';
import {
  type Context,
  defineSink,
  defineSource,
  type Feed,
  type Piece,
  type Resource,
  type Sink,
  type Stream,
  streamOf,
} from '../pipeline.js';
import { typesOf } from './row-steps.js';

// Rows between pipelines. Whether they are in memory or on disk is the store's business alone.

export interface StoreSpec {
  readonly store: StoreHandle;
  readonly types: readonly SqlType[];
}

/** Stored rows, in one or more partitions. */
export interface Stored extends StoreSpec {
  readonly columns: readonly Column[];
  readonly parts: readonly Part[];
  readonly resource: Resource;
}

/** What a storing sink emits. */
type NewParts = ReadonlyMap<number, Part>;

const WRITES_PER_MESSAGE = 1024;

/** Writes rows to the partitions of a store, and tells the coordinator where they are. */
export class PartitionWriter {
  readonly rows: RowWriter;
  private parts = new Map<number, Part>();
  private writes = 0;

  constructor(
    { store: handle, types }: StoreSpec,
    partitions: number,
    private readonly context: Context,
  ) {
    const store = new Store(handle, context.arena);
    this.rows = new RowWriter(new RowLayout(types), partitions, context.workspace(), (partition, data, rows) => {
      if (!this.parts.has(partition)) this.parts.set(partition, emptyPart());
      store.write(this.parts.get(partition) as Part, data, rows);
      if (++this.writes % WRITES_PER_MESSAGE === 0) this.emitParts();
    });
  }

  write(batch: Batch, partitions?: Int32Array): void {
    this.rows.write(batch.vectors(), batch.count, partitions);
  }

  announce(): void {
    this.rows.flush();
    this.emitParts();
  }

  private emitParts(): void {
    if (this.parts.size > 0) this.context.emit(this.parts satisfies NewParts);
    this.parts = new Map();
  }
}

/** Gives each row of a batch its partition. */
export type Partitioner = (batch: Batch) => Int32Array | undefined;

/** Each round of partitioning takes another seed, so that it splits what the round before kept together. */
export function hashPartitioner(keys: readonly number[], partitions: number, seed: number): Partitioner {
  let hashes: Int32Array | undefined;
  return (batch) => {
    if (partitions === 1) return undefined;
    hashes = withRoom(hashes, batch.count);
    hashRows(batch.vectors(keys), batch.count, hashes, seed);
    for (let i = 0; i < batch.count; i++) hashes[i] = ((hashes[i] >>> 16) * partitions) >>> 16;
    return hashes;
  };
}

export function scatteringSink(spec: StoreSpec, partitions: number, partitioner: Partitioner, context: Context): Sink {
  const writer = new PartitionWriter(spec, partitions, context);
  return {
    push: (batch) => writer.write(batch, partitioner(batch)),
    finish() {
      writer.announce();
      return [];
    },
  };
}

const inOrderSink = defineSink('store in order', (spec: StoreSpec, context) => {
  const writer = new PartitionWriter(spec, 1, context);
  return { push: (batch) => writer.write(batch), endTask: () => writer.announce() };
});

const byHashSink = defineSink(
  'store by hash',
  (spec: StoreSpec & { keys: readonly number[]; partitions: number; seed: number }, context) =>
    scatteringSink(spec, spec.partitions, hashPartitioner(spec.keys, spec.partitions, spec.seed), context),
);

/** Runs a stream into a sink that writes rows of `columns` through a `PartitionWriter`. */
export async function storeThrough(
  operation: Operation,
  stream: Stream,
  partitions: number,
  sink: (spec: StoreSpec) => Piece,
  columns = stream.columns,
): Promise<Stored> {
  const { store, resource } = operation.execution.newStore();
  const spec = { store: store.handle, types: typesOf({ columns }) };
  const parts = Array.from({ length: partitions }, emptyPart);
  for await (const written of operation.outputs<NewParts>(stream, sink(spec))) {
    for (const [partition, part] of written) for (const extent of extentsOf(part)) addExtent(parts[partition], extent);
  }
  return { ...spec, columns, parts, resource };
}

export function storeInOrder(operation: Operation, stream: Stream): Promise<Stored> {
  return storeThrough(operation, stream, 1, inOrderSink);
}

export function storeByHash(
  operation: Operation,
  stream: Stream,
  keys: readonly number[],
  partitions: number,
  seed: number,
): Promise<Stored> {
  return storeThrough(operation, stream, partitions, (spec) => byHashSink({ ...spec, keys, partitions, seed }));
}

/** More would make each write so small that the list of them outgrows the budget. A large partition is split again. */
const MOST_PARTITIONS = 256;

/** How many partitions of about `target` bytes to make. */
export function partitionCount(bytes: number, target: number): number {
  return Math.max(1, Math.min(MOST_PARTITIONS, Math.ceil(bytes / target)));
}

/** Reads the rows of parts as batches. */
export class PartReader {
  readonly rows: RowReader;
  private readonly store: Store;

  constructor(
    { store, types }: StoreSpec,
    private readonly context: Context,
    fields?: readonly number[],
  ) {
    this.store = new Store(store, context.arena);
    this.rows = new RowReader(new RowLayout(types), fields);
  }

  *batches(part: Part): Generator<Batch> {
    for (const extent of extentsOf(part))
      yield* this.rows.batches(this.store.read(extent), 0, extent.length, this.context.batchRows);
  }
}

const storedSource = defineSource('stored rows', (spec: StoreSpec, context) => {
  const reader = new PartReader(spec, context);
  return (part: Part) => reader.batches(part);
});

const TASK_BYTES = 1 << 21;

/** A feed of these parts as they are. */
export function feedOf(parts: readonly Part[]): Feed<Part> {
  let first = 0;
  return {
    bytes: parts.reduce((sum, part) => sum + part.bytes, 0),
    tasks: () => parts.slice(first),
    skip(rows) {
      let skipped = 0;
      while (first < parts.length && skipped + parts[first].rows <= rows) skipped += parts[first++].rows;
      return skipped;
    },
  };
}

/** The rows of one part, or of all in turn. The store stays when the stream has run. */
export function readStored({ store, types, columns, parts }: Stored, part = joinParts(parts)): Stream {
  const slices = slicePart(part, TASK_BYTES);
  const sample: Feed<Part>['sample'] = (count) => {
    const extents = slices.flatMap((slice, index) => slicePart(slice, 0).map((task) => ({ index, task })));
    const tasks = extents.filter((_, i) => i % Math.ceil(extents.length / count) === 0);
    return { tasks, bytes: tasks.reduce((sum, { task }) => sum + task.bytes, 0) };
  };
  return streamOf(columns, storedSource({ store, types }), { ...feedOf(slices), sample });
}

/** As `readStored`, and the store is released when the stream has run. */
export function consumeStored(stored: Stored): Stream {
  return { ...readStored(stored), resources: [stored.resource] };
}

/** Stored rows as a task that needs no other knowledge. */
export interface PartTask {
  readonly store: StoreHandle;
  readonly part: Part;
}

/** Tasks for the parts in order, where a part that `split` takes on is replaced by the parts that it gives. */
export async function* partTasks(
  stored: Stored,
  split: (stored: Stored, part: Part, depth: number) => Promise<Stored> | undefined,
  resources: Resource[],
  depth = 1,
): AsyncGenerator<PartTask> {
  for (const part of stored.parts) {
    const finer = await split(stored, part, depth);
    if (finer) {
      resources.push(finer.resource);
      yield* partTasks(finer, split, resources, depth + 1);
    } else if (part.rows > 0) yield { store: stored.store, part };
  }
}
