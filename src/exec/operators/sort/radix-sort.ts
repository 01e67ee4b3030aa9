import type { Bytes } from '../../../values/text.js';
import { listRows, type RowLayout } from '../../data/rows.js';
import type { Workspace } from '../../memory/workspace.js';

const LONGEST_INSERTION_SORT = 24;
const MOST_BUCKET_BITS = 12;
const SIGN_BIT = 1 << 31;

/** Sorts rows by their last field, a unique key, four bytes of it at a time from the front. */
export class RowSorter {
  private readonly counts = new Int32Array((1 << MOST_BUCKET_BITS) + 1);
  private arrays: Int32Array;
  private view: DataView = new DataView(new ArrayBuffer(0));
  private rows: Int32Array = new Int32Array(0);
  /** The four key bytes that each row is being ordered by, as a signed number. */
  private words: Int32Array = new Int32Array(0);
  private spareRows: Int32Array = new Int32Array(0);
  private spareWords: Int32Array = new Int32Array(0);
  /** Start, end and depth of the stretches still to sort; a negative depth says that their words are loaded. */
  private readonly pending: number[] = [];
  private readonly keySlot: number;

  constructor(
    private readonly layout: RowLayout,
    private readonly workspace: Workspace,
  ) {
    this.arrays = workspace.integers(0);
    this.keySlot = layout.slots[layout.slots.length - 1];
  }

  /** The offsets of the rows in order, valid until the next call. */
  sort(bytes: Bytes, end: number, count: number): Int32Array {
    if (this.arrays.length < 4 * count) {
      this.workspace.free(this.arrays);
      this.arrays = this.workspace.integers(4 * count);
    }
    [this.rows, this.words, this.spareRows, this.spareWords] = [0, 1, 2, 3].map((i) =>
      this.arrays.subarray(i * count, (i + 1) * count),
    );
    this.view = bytes.view;
    listRows(bytes, 0, end, this.rows, count);
    const { pending } = this;
    if (count > 1) pending.push(0, count, 0);
    while (pending.length > 0) {
      const depth = pending.pop() as number;
      const to = pending.pop() as number;
      const from = pending.pop() as number;
      if (depth >= 0) this.loadWords(from, to, depth);
      if (to - from <= LONGEST_INSERTION_SORT) this.insertionSort(from, to, depth ^ (depth >> 31));
      else this.distribute(from, to, depth ^ (depth >> 31));
    }
    return this.rows;
  }

  /** No key is the beginning of another, so two keys differ before either ends, and bytes past an end decide nothing. */
  private loadWords(from: number, to: number, depth: number): void {
    const { view, rows, words, layout, keySlot } = this;
    for (let i = from; i < to; i++)
      words[i] = view.getInt32(layout.textStart(view, rows[i], keySlot) + depth) ^ SIGN_BIT;
  }

  private insertionSort(from: number, to: number, depth: number): void {
    const { rows, words } = this;
    for (let i = from + 1; i < to; i++) {
      const word = words[i];
      const row = rows[i];
      let j = i;
      for (; j > from && words[j - 1] > word; j--) {
        words[j] = words[j - 1];
        rows[j] = rows[j - 1];
      }
      words[j] = word;
      rows[j] = row;
    }
    for (let start = from, i = from + 1; i <= to; i++) {
      if (i < to && words[i] === words[start]) continue;
      if (i - start > 1) this.pending.push(start, i, depth + 4);
      start = i;
    }
  }

  /** Spreads the rows over buckets that cover just the range of their words. */
  private distribute(from: number, to: number, depth: number): void {
    const { rows, words, spareRows, spareWords, counts } = this;
    let lowest = words[from];
    let highest = lowest;
    for (let i = from + 1; i < to; i++) {
      lowest = Math.min(lowest, words[i]);
      highest = Math.max(highest, words[i]);
    }
    if (lowest === highest) {
      this.pending.push(from, to, depth + 4);
      return;
    }
    const bits = Math.min(MOST_BUCKET_BITS, 30 - Math.clz32(to - from));
    const shift = Math.max(0, 32 - Math.clz32(highest - lowest) - bits);
    const buckets = ((highest - lowest) >>> shift) + 1;
    counts.fill(0, 0, buckets + 1);
    counts[0] = from;
    for (let i = from; i < to; i++) counts[((words[i] - lowest) >>> shift) + 1]++;
    for (let bucket = 0; bucket < buckets; bucket++) counts[bucket + 1] += counts[bucket];
    for (let i = from; i < to; i++) {
      const at = counts[(words[i] - lowest) >>> shift]++;
      spareRows[at] = rows[i];
      spareWords[at] = words[i];
    }
    for (let i = from; i < to; i++) {
      rows[i] = spareRows[i];
      words[i] = spareWords[i];
    }
    for (let bucket = 0, start = from; bucket < buckets; start = counts[bucket++]) {
      const end = counts[bucket];
      if (end - start > LONGEST_INSERTION_SORT) this.pending.push(start, end, ~depth);
      else if (end - start > 1) this.insertionSort(start, end, depth);
    }
  }
}
