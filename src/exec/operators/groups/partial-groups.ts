import { defineSink } from '../../pipeline.js';
import { hashPartitioner, PartitionWriter, type StoreSpec } from '../storage.js';
import { Aggregator, type GroupingSpec } from './aggregator.js';

/** A table this large that has hardly met a key twice is not worth growing. */
const MANY_GROUPS = 1 << 21;

/** The keys are the first fields of a partial result. */
export function keyFields({ keys }: GroupingSpec): number[] {
  return keys.map((_, i) => i);
}

/** Groups one thread's rows, and writes the partial results to partitions by hash: at the end, or when its table is full. */
export const partialSink = defineSink(
  'partial groups',
  (spec: GroupingSpec & StoreSpec & { partitions: number }, context) => {
    const aggregator = new Aggregator(spec, context);
    const partitioner = hashPartitioner(keyFields(spec), spec.partitions, 1);
    let writer: PartitionWriter | undefined;
    let rowsSeen = 0;
    function* flush(): Generator<void> {
      writer ??= new PartitionWriter(spec, spec.partitions, context);
      yield* aggregator.writePartials(writer.rows, partitioner);
    }
    return {
      push(batch) {
        aggregator.add(batch);
        rowsSeen += batch.count;
      },
      *relieve() {
        const isFutile = aggregator.groupCount > MANY_GROUPS && aggregator.groupCount > 0.8 * rowsSeen;
        if (!aggregator.isFull && !isFutile) return;
        yield* flush();
        aggregator.clear();
        rowsSeen = 0;
      },
      *finish() {
        yield* flush();
        writer?.announce();
      },
    };
  },
);
