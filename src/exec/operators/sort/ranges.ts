import { Bytes, compareBytes } from '../../../values/text.js';
import type { SqlType } from '../../../values/types.js';
import { RowLayout } from '../../data/rows.js';
import { type TextVector, withRoom } from '../../data/vectors.js';
import type { Operation } from '../../operation.js';
import { build, defineSink, defineSource, type Piece, type Source, type Stream } from '../../pipeline.js';
import { typesOf } from '../row-steps.js';
import {
  type Partitioner,
  partitionCount,
  type Stored,
  type StoreSpec,
  scatteringSink,
  storeThrough,
} from '../storage.js';

// Cuts rows into ranges of their sort key, the last column, at splitters taken from a sample.
// Keys travel to the coordinator as strings with one character per byte, which sort as the bytes do.

const MOST_SAMPLE_PIECES = 2048;
const KEYS_PER_PIECE = 12;
const KEYS_PER_RANGE = 32;

interface Sample {
  readonly keys: readonly string[];
  readonly rowBytes: number;
}

/** Runs many of a source's small tasks as one. Each has the index of the real task around it, which its keys end with. */
const samplingSource = defineSource('sample', (source: Piece, context) => {
  const read = build<Source<unknown>>(source, context);
  return function* (pieces: readonly { index: number; task: unknown }[]) {
    for (const { index, task } of pieces) {
      context.taskIndex = index;
      yield* read(task);
    }
  };
});

const samplingSink = defineSink(
  'sample keys',
  ({ types, keysPerBatch }: { types: readonly SqlType[]; keysPerBatch: number }, context) => {
    const layout = new RowLayout(types);
    const sample = { keys: [] as string[], rowBytes: 0 };
    let sizes: Int32Array | undefined;
    return {
      push(batch) {
        const vectors = batch.vectors();
        const { bytes, starts, ends } = vectors[vectors.length - 1] as TextVector;
        sizes = withRoom(sizes, batch.count);
        layout.measure(vectors, batch.count, sizes);
        for (let i = 0; i < batch.count; i++) sample.rowBytes += sizes[i];
        const stride = Math.ceil(batch.count / keysPerBatch);
        for (let i = stride >> 1; i < batch.count; i += stride)
          sample.keys.push(bytes.buffer.toString('latin1', starts[i], ends[i]));
      },
      finish() {
        context.emit(sample satisfies Sample);
        return [];
      },
    };
  },
);

export function canSample({ branches }: Stream): boolean {
  return (
    branches.length === 1 && branches[0].feed.sample !== undefined && branches[0].steps.every((step) => step.isPure)
  );
}

/** Stores the rows in ranges of about `rangeBytes`. The stream must be one that `canSample`. */
export async function storeByRange(operation: Operation, stream: Stream, rangeBytes: number): Promise<Stored> {
  const splitters = await findSplitters(operation, stream, rangeBytes);
  return storeThrough(operation, stream, splitters.length + 1, (spec) => rangeSink({ ...spec, splitters }));
}

async function findSplitters(operation: Operation, stream: Stream, rangeBytes: number): Promise<string[]> {
  const [{ source, feed, steps }] = stream.branches;
  const expected = partitionCount(2 * feed.bytes, rangeBytes);
  const pieces = feed.sample?.(Math.min(MOST_SAMPLE_PIECES, 4 * expected));
  if (!pieces) return [];
  const middle = pieces.tasks.length >> 1;
  const halves = { bytes: feed.bytes, tasks: () => [pieces.tasks.slice(0, middle), pieces.tasks.slice(middle)] };
  const keysPerBatch = Math.max(KEYS_PER_PIECE, Math.ceil((KEYS_PER_RANGE * expected) / pieces.tasks.length));
  const sampled = { ...stream, resources: [], branches: [{ source: samplingSource(source), feed: halves, steps }] };
  // A piece may begin inside a record. An error that is real comes again when all rows are read.
  const samples = await operation
    .drain<Sample>(sampled, samplingSink({ types: typesOf(stream), keysPerBatch }))
    .catch(() => []);
  const keys = samples.flatMap((sample) => sample.keys).sort();
  const bytes = (samples.reduce((sum, sample) => sum + sample.rowBytes, 0) * feed.bytes) / Math.max(1, pieces.bytes);
  const ranges = Math.min(keys.length, partitionCount(bytes, rangeBytes));
  return Array.from({ length: Math.max(0, ranges - 1) }, (_, i) => keys[Math.floor(((i + 1) * keys.length) / ranges)]);
}

const rangeSink = defineSink('store by range', (spec: StoreSpec & { splitters: readonly string[] }, context) =>
  scatteringSink(spec, spec.splitters.length + 1, rangePartitioner(spec.splitters), context),
);

/** Six bytes of a key as a number, with zeros past its end. */
function prefixOf(view: DataView, start: number, end: number): number {
  if (start + 6 <= end) return view.getUint32(start) * 65536 + view.getUint16(start + 4);
  let prefix = 0;
  for (let at = start; at < start + 6; at++) prefix = prefix * 256 + (at < end ? view.getUint8(at) : 0);
  return prefix;
}

/** A row's range is the number of splitters at or below its key. Most rows are placed by comparing numbers alone. */
function rangePartitioner(splitters: readonly string[]): Partitioner {
  if (splitters.length === 0) return () => undefined;
  const all = Bytes.allocate(splitters.reduce((sum, splitter) => sum + splitter.length, 0));
  const bounds = new Int32Array(splitters.length + 1);
  for (const [i, splitter] of splitters.entries())
    bounds[i + 1] = bounds[i] + all.buffer.write(splitter, bounds[i], 'latin1');
  const first = splitters[0];
  const last = splitters[splitters.length - 1];
  let shared = 0;
  while (shared < first.length && first[shared] === last[shared]) shared++;
  const prefixes = new Float64Array(2 ** Math.ceil(Math.log2(splitters.length + 1))).fill(Number.POSITIVE_INFINITY);
  for (let i = 0; i < splitters.length; i++) prefixes[i] = prefixOf(all.view, bounds[i] + shared, bounds[i + 1]);
  const sameUntil = Int32Array.from(splitters, (_, i) => prefixes.lastIndexOf(prefixes[i]) + 1);

  const rangeOf = (view: DataView, start: number, end: number): number => {
    const order = shared === 0 ? 0 : compareBytes(view, start, Math.min(end, start + shared), all.view, 0, shared);
    if (order !== 0) return order < 0 ? 0 : splitters.length;
    const prefix = prefixOf(view, start + shared, end);
    let low = 0;
    for (let step = prefixes.length >> 1; step > 0; step >>= 1)
      low += step & -Number(prefixes[low + step - 1] < prefix);
    if (prefixes[low] !== prefix) return low;
    for (let high = sameUntil[low]; low < high; ) {
      const middle = (low + high) >> 1;
      if (compareBytes(all.view, bounds[middle], bounds[middle + 1], view, start, end) <= 0) low = middle + 1;
      else high = middle;
    }
    return low;
  };

  let ranges: Int32Array | undefined;
  return (batch) => {
    const { bytes, starts, ends } = batch.vector(batch.columns.length - 1) as TextVector;
    ranges = withRoom(ranges, batch.count);
    for (let i = 0; i < batch.count; i++) ranges[i] = rangeOf(bytes.view, starts[i], ends[i]);
    return ranges;
  };
}
