import { type Bytes, copyBytes } from '../../values/text.js';
import type { Workspace } from '../memory/workspace.js';
import { aligned, type RowLayout, rowSize } from './rows.js';
import { allRows, type Vector, withRoom } from './vectors.js';

/** Takes a stretch of whole rows of one partition. The bytes are reused afterwards. */
export type RowConsumer = (partition: number, data: Uint8Array, rows: number) => void;

const MOST_PER_PARTITION = 1 << 17;
const MOST_IN_ALL = 1 << 24;
const LEAST_PER_PARTITION = 256;
/** Between partitions: a copy may run over its end, and equal strides would share cache sets. */
const GAP = 72;

/** Encodes batches as rows, gathering each partition's in a small buffer that is handed on when it is full. */
export class RowWriter {
  private readonly capacity: number;
  private readonly staging: Bytes;
  private readonly filled: Int32Array;
  private readonly counts: Int32Array;
  private sizes: Int32Array | undefined;
  private offsets: Int32Array | undefined;

  constructor(
    private readonly layout: RowLayout,
    partitions: number,
    private readonly workspace: Workspace,
    private readonly consume: RowConsumer,
  ) {
    const share = Math.floor(Math.min(MOST_IN_ALL, workspace.limit) / partitions);
    this.capacity = aligned(Math.max(LEAST_PER_PARTITION, Math.min(MOST_PER_PARTITION, share)));
    this.staging = workspace.bytes(partitions * (this.capacity + GAP));
    this.filled = new Int32Array(partitions);
    this.counts = new Int32Array(partitions);
  }

  /** Row i goes to `partitions[i]`, or else to partition 0. */
  write(vectors: readonly Vector[], count: number, partitions?: Int32Array): void {
    this.sizes = withRoom(this.sizes, count);
    this.offsets = withRoom(this.offsets, count);
    this.layout.measure(vectors, count, this.sizes);
    for (let from = 0; from < count; ) {
      const to = this.place(this.sizes, this.offsets, partitions, from, count);
      this.layout.write(vectors, allRows(count), from, to, this.staging, this.offsets);
      from = to;
      if (to === count) break;
      const partition = partitions ? partitions[to] : 0;
      this.flushPartition(partition);
      if (this.sizes[to] > this.capacity) this.writeAlone(vectors, from++, partition);
    }
  }

  /** As `write`, for rows that are encoded already and lie at `rows` of `source`. */
  copy(source: Bytes, rows: Int32Array, count: number, partitions?: Int32Array): void {
    const { filled, counts, capacity, staging } = this;
    for (let i = 0; i < count; i++) {
      const partition = partitions === undefined ? 0 : partitions[i];
      const size = rowSize(source, rows[i]);
      if (filled[partition] + size > capacity) this.flushPartition(partition);
      if (size > capacity) this.consume(partition, source.buffer.subarray(rows[i], rows[i] + size), 1);
      else {
        copyBytes(source, rows[i], rows[i] + size, staging, partition * (capacity + GAP) + filled[partition]);
        filled[partition] += size;
        counts[partition]++;
      }
    }
  }

  flush(): void {
    for (let partition = 0; partition < this.filled.length; partition++) this.flushPartition(partition);
  }

  /** Gives rows their offsets until one does not fit, and tells which that is. */
  private place(
    sizes: Int32Array,
    offsets: Int32Array,
    partitions: Int32Array | undefined,
    from: number,
    count: number,
  ): number {
    const { filled, counts, capacity } = this;
    for (let i = from; i < count; i++) {
      const partition = partitions === undefined ? 0 : partitions[i];
      const end = filled[partition] + sizes[i];
      if (end > capacity) return i;
      offsets[i] = partition * (capacity + GAP) + filled[partition];
      filled[partition] = end;
      counts[partition]++;
    }
    return count;
  }

  private flushPartition(partition: number): void {
    if (this.counts[partition] === 0) return;
    const start = partition * (this.capacity + GAP);
    this.consume(
      partition,
      this.staging.buffer.subarray(start, start + this.filled[partition]),
      this.counts[partition],
    );
    this.filled[partition] = 0;
    this.counts[partition] = 0;
  }

  private writeAlone(vectors: readonly Vector[], row: number, partition: number): void {
    const [size, offsets] = [(this.sizes as Int32Array)[row], this.offsets as Int32Array];
    const bytes = this.workspace.bytes(size);
    offsets[row] = 0;
    this.layout.write(vectors, allRows(row + 1), row, row + 1, bytes, offsets);
    this.consume(partition, bytes.buffer.subarray(0, size), 1);
    this.workspace.free(bytes.buffer);
  }
}
