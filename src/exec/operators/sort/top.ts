import { type Bytes, compareBytes, compareText, copyBytes, type Text } from '../../../values/text.js';
import { type Batch, Selector } from '../../data/batch.js';
import { RowWriter } from '../../data/row-writer.js';
import { RowLayout, RowReader, rowSize } from '../../data/rows.js';
import { keepStored, NumberVector, type StoredValue, type TextVector, withRoom } from '../../data/vectors.js';
import type { Workspace } from '../../memory/workspace.js';
import { type Context, defineSink, type Sink } from '../../pipeline.js';
import { PartitionWriter, type StoreSpec } from '../storage.js';
import { RowSorter } from './radix-sort.js';
import { KeyEncoder, type KeyField } from './sort-keys.js';

interface TopSpec extends StoreSpec {
  readonly fields: readonly KeyField[];
  readonly limit: number;
}

const LEAST_SPARE_ROWS = 64;

/** Keeps a thread's first rows in sort order, and stores them with their keys. Most rows fall at one look at the first key. */
class TopRows implements Sink {
  private readonly layout: RowLayout;
  private readonly workspace: Workspace;
  private readonly encoder: KeyEncoder;
  private readonly writer: RowWriter;
  private readonly sorter: RowSorter;
  private readonly selectors = [new Selector(), new Selector()];
  private readonly picks: Int32Array[] = [];
  private ranks = new Float64Array(0);
  private kept: Bytes;
  private end = 0;
  private count = 0;
  /** The whole key and the first field of the last row that is still in. */
  private last: { key: Text; first: StoredValue } | undefined;

  constructor(
    private readonly spec: TopSpec,
    private readonly context: Context,
  ) {
    this.layout = new RowLayout(spec.types);
    this.workspace = context.workspace();
    this.encoder = new KeyEncoder({ fields: spec.fields, isUnique: true }, context);
    this.sorter = new RowSorter(this.layout, this.workspace);
    this.kept = this.workspace.bytes(0);
    this.writer = new RowWriter(this.layout, 1, this.workspace, (_, data, rows) => {
      const end = this.end + data.length;
      if (end + 8 > this.kept.buffer.length) this.kept = this.workspace.grown(this.kept, this.end, 2 * end);
      this.kept.buffer.set(data, this.end);
      this.end = end;
      this.count += rows;
    });
  }

  push(batch: Batch): void {
    const likely = this.narrow(0, batch, (rows) => this.listLikely(batch, rows));
    if (likely.count === 0) return;
    const keys = this.encoder.encode(likely);
    const better = this.narrow(1, likely.plus(keys), (rows) => this.listBetter(keys, likely.count, rows));
    if (better.count === 0) return;
    this.writer.write(better.vectors(), better.count);
    this.writer.flush();
    if (this.count >= this.spec.limit + (this.last ? Math.max(this.spec.limit, LEAST_SPARE_ROWS) : 0)) this.trim();
  }

  *finish(): Generator<void> {
    if (this.count > this.spec.limit) this.trim();
    const writer = new PartitionWriter(this.spec, 1, this.context);
    for (const batch of new RowReader(this.layout).batches(this.kept, 0, this.end, this.context.batchRows))
      yield writer.write(batch);
    writer.announce();
  }

  private narrow(stage: number, batch: Batch, list: (rows: Int32Array) => number): Batch {
    this.picks[stage] = withRoom(this.picks[stage], batch.count);
    return this.selectors[stage].take(batch, this.picks[stage], list(this.picks[stage]));
  }

  /** The rows that their first key does not rule out. */
  private listLikely(batch: Batch, rows: Int32Array): number {
    const { position, descending } = this.spec.fields[0];
    const vector = batch.vector(position);
    const sign = descending ? -1 : 1;
    const bound = this.last?.first ?? null;
    if (!(vector instanceof NumberVector)) return listTextsUpTo(vector, batch.count, bound as Text | null, sign, rows);
    const values = vector.values;
    const count = listNumbersUpTo(
      values,
      batch.count,
      bound === null ? Number.POSITIVE_INFINITY : sign * Number(bound),
      sign,
      rows,
    );
    if (count < 2 * this.spec.limit + LEAST_SPARE_ROWS) return count;
    // In input that runs the other way every row beats those before it, so the batch sets a bound of its own.
    if (this.ranks.length < count) this.ranks = new Float64Array(batch.count);
    for (let k = 0; k < count; k++)
      this.ranks[k] = Number.isNaN(values[rows[k]]) ? Number.POSITIVE_INFINITY : sign * values[rows[k]];
    return listNumbersUpTo(values, batch.count, nthSmallest(this.ranks, count, this.spec.limit - 1), sign, rows);
  }

  private listBetter({ bytes, starts, ends }: TextVector, count: number, rows: Int32Array): number {
    const key = this.last?.key;
    let kept = 0;
    for (let i = 0; i < count; i++) {
      if (!key || compareBytes(bytes.view, starts[i], ends[i], key.bytes.view, key.start, key.end) < 0)
        rows[kept++] = i;
    }
    return kept;
  }

  private trim(): void {
    const { layout, kept } = this;
    const order = this.sorter.sort(kept, this.end, this.count).subarray(0, this.spec.limit);
    const storedAt = (field: number): StoredValue => keepStored(layout.storedAt(kept, order[order.length - 1], field));
    this.last = { key: storedAt(layout.types.length - 1) as Text, first: storedAt(this.spec.fields[0].position) };
    this.kept = this.workspace.bytes(kept.buffer.length - 8);
    this.end = 0;
    this.count = order.length;
    for (const row of order) {
      copyBytes(kept, row, row + rowSize(kept, row), this.kept, this.end);
      this.end += rowSize(kept, row);
    }
    this.workspace.free(kept.buffer);
  }
}

/** NULLs and wide numbers, which are NaN here, are never ruled out. */
function listNumbersUpTo(values: Float64Array, count: number, bound: number, sign: number, rows: Int32Array): number {
  let kept = 0;
  for (let i = 0; i < count; i++) if (!(sign * values[i] > bound)) rows[kept++] = i;
  return kept;
}

function listTextsUpTo(vector: TextVector, count: number, bound: Text | null, sign: number, rows: Int32Array): number {
  let kept = 0;
  for (let i = 0; i < count; i++) {
    const text = vector.get(i);
    if (text === null || bound === null || sign * compareText(text, bound) <= 0) rows[kept++] = i;
  }
  return kept;
}

/** Quickselect. It reorders the values. */
function nthSmallest(values: Float64Array, count: number, n: number): number {
  for (let low = 0, high = count - 1; low < high; ) {
    const pivot = values[n];
    let i = low;
    let j = high;
    while (i <= j) {
      while (values[i] < pivot) i++;
      while (values[j] > pivot) j--;
      if (i > j) break;
      const swapped = values[i];
      values[i++] = values[j];
      values[j--] = swapped;
    }
    if (j < n) low = i;
    if (n < i) high = j;
  }
  return values[n];
}

export const topSink = defineSink('top rows', (spec: TopSpec, context) => new TopRows(spec, context));
