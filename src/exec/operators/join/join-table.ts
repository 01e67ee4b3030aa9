import { Bytes, SLACK } from '../../../values/text.js';
import { type Batch, NO_ROWS } from '../../data/batch.js';
import { hashRows } from '../../data/hashing.js';
import { aligned, type RowLayout, RowReader } from '../../data/rows.js';
import { isNullAt, NumberVector, type Vector, withRoom } from '../../data/vectors.js';
import { extentsOf, type Part, type Store } from '../../memory/store.js';
import { zero } from '../../memory/workspace.js';
import { defineStep } from '../../pipeline.js';
import { addHashes, filterWords } from './key-filter.js';

// The hashed side of a join: its rows side by side, chained by bucket. The last field of each row is its link. It holds
// the hash of the keys as a number, or NULL where a key is NULL and cannot match. Building the table turns it into two
// words: the hash, and the offset of the next row of the chain, whose lowest bit tells that this row has found a match.

export const MATCHED = 1;
/** The first row has NULL in every field. It stands in for a missing match, and its offset ends a chain. */
export const NULL_ROW = 0;

export interface KeyFields {
  readonly positions: readonly number[];
  readonly nullsMatch: readonly boolean[];
}

export const linkStep = defineStep(
  'hash keys',
  ({ positions, nullsMatch }: KeyFields) => {
    const links = new NumberVector();
    let hashes: Int32Array | undefined;
    return (batch) => {
      const keys = batch.vectors(positions);
      hashes = withRoom(hashes, batch.count);
      hashRows(keys, batch.count, hashes);
      links.reset(batch.count);
      links.values.set(hashes.subarray(0, batch.count));
      for (const [k, key] of keys.entries()) if (!nullsMatch[k]) unlinkNulls(key, batch.count, links.values);
      return [batch.plus(links)];
    };
  },
  { keepsRows: true },
);

function unlinkNulls(key: Vector, count: number, links: Float64Array): void {
  if (key instanceof NumberVector) {
    for (let i = 0; i < count; i++) if (Number.isNaN(key.values[i]) && key.isNull(i)) links[i] = Number.NaN;
  } else for (let i = 0; i < count; i++) if (isNullAt(key, i)) links[i] = Number.NaN;
}

/** What tells where the pieces of a table lie in its one region of memory. */
export interface TableShape {
  readonly rows: number;
  /** Where the rows end. */
  readonly end: number;
  readonly filters: number;
}

export function shapeOf(layout: RowLayout, part: Part, filters: number): TableShape {
  return { rows: part.rows, end: layout.fixedSize + part.bytes, filters };
}

function bucketCount(rows: number): number {
  return 2 ** Math.ceil(Math.log2(Math.max(2, 1.5 * rows)));
}

export function regionBytes({ rows, end, filters }: TableShape): number {
  return aligned(SLACK) + end + 4 * (bucketCount(rows) + filters * filterWords(rows));
}

export class JoinTable {
  readonly bytes: Bytes;
  /** The rows as words, for their links. */
  readonly words: Int32Array;
  readonly heads: Int32Array;
  readonly filters: readonly Int32Array[];
  /** Where a row's link is, in words from its start. */
  readonly link: number;

  constructor(
    readonly layout: RowLayout,
    readonly shape: TableShape,
    region: Uint8Array,
  ) {
    let at = region.byteOffset;
    const next = (count: number): Int32Array => {
      at += 4 * count;
      return new Int32Array(region.buffer, at - 4 * count, count);
    };
    this.bytes = new Bytes(region.buffer, at, shape.end + SLACK);
    this.words = next((shape.end + aligned(SLACK)) / 4);
    this.heads = next(bucketCount(shape.rows));
    this.filters = Array.from({ length: shape.filters }, () => next(filterWords(shape.rows)));
    this.link = layout.fixedSize / 4 - 2;
  }

  /** Copies the rows in and chains them. It goes from the last to the first, so that each chain is in input order. */
  *build(store: Store, part: Part, filterFields: readonly number[]): Generator<Batch> {
    for (const words of [this.heads, ...this.filters]) zero(words);
    this.bytes.buffer.set(this.layout.nullRow().buffer.subarray(0, this.layout.fixedSize));
    const reader = new RowReader(this.layout, filterFields);
    let hashes: Int32Array | undefined;
    let end = this.shape.end;
    for (const extent of extentsOf(part).reverse()) {
      end -= extent.length;
      store.readInto(extent, this.bytes, end);
      const [batch] = reader.batches(this.bytes, end, end + extent.length, extent.rows);
      hashes = withRoom(hashes, batch.count);
      for (const [k, bits] of this.filters.entries()) {
        hashRows([batch.vector(k)], batch.count, hashes);
        addHashes(bits, hashes, batch.count);
      }
      this.chain(reader.rows, batch.count);
      yield NO_ROWS;
    }
  }

  private chain(rows: Int32Array, count: number): void {
    const { words, heads, link } = this;
    const view = this.bytes.view;
    const mask = heads.length - 1;
    for (let i = count - 1; i >= 0; i--) {
      const at = (rows[i] >> 2) + link;
      const hash = view.getFloat64(4 * at, true);
      words[at] = hash;
      if (Number.isNaN(hash)) words[at + 1] = NULL_ROW;
      else {
        words[at + 1] = heads[hash & mask];
        heads[hash & mask] = rows[i];
      }
    }
  }

  isMatched(row: number): boolean {
    return (this.words[(row >> 2) + this.link + 1] & MATCHED) !== 0;
  }

  /** Threads may race here, but they all write the same word. */
  setMatched(row: number): void {
    if (!this.isMatched(row)) this.words[(row >> 2) + this.link + 1] |= MATCHED;
  }
}
