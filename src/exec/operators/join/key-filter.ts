import type { Column } from '../../../plan/expressions.js';
import { Selector } from '../../data/batch.js';
import { hashRows, scramble } from '../../data/hashing.js';
import { withRoom } from '../../data/vectors.js';
import { defineStep, type Stream, withStep } from '../../pipeline.js';

/** The keys of a join's hashed side, as a Bloom filter: rows of the other side that fail it can be dropped anywhere below the join. */
export interface KeyFilter {
  readonly column: Column;
  /** Absent where there are too many keys for it to pay. */
  readonly bits?: Int32Array;
  /** How many rows the hashed side has, and its key column again, for a source that can look keys up. */
  readonly rows: number;
  readonly keys: () => Stream;
}

/** A power of two, with about sixteen bits for each key. */
export function filterWords(keys: number): number {
  return 2 ** Math.ceil(Math.log2(Math.max(2, keys / 2)));
}

/** Three bits of one word, so that a test reads memory once. */
function patternOf(hash: number): number {
  const other = scramble(hash);
  return (1 << (other >>> 27)) | (1 << (other >>> 22)) | (1 << (other >>> 17));
}

export function addHashes(bits: Int32Array, hashes: Int32Array, count: number): void {
  const mask = bits.length - 1;
  for (let i = 0; i < count; i++) bits[hashes[i] & mask] |= patternOf(hashes[i]);
}

function listPassing(bits: Int32Array, hashes: Int32Array, count: number, rows: Int32Array): number {
  const mask = bits.length - 1;
  let kept = 0;
  for (let i = 0; i < count; i++) {
    const pattern = patternOf(hashes[i]);
    rows[kept] = i;
    kept += Number((bits[hashes[i] & mask] & pattern) === pattern);
  }
  return kept;
}

const WORTHWHILE_SHARE = 0.7;
const BATCHES_TO_REST = 32;

const keyFilterStep = defineStep(
  'key filter',
  ({ position, bits }: { position: number; bits: Int32Array }) => {
    const selector = new Selector();
    let hashes: Int32Array | undefined;
    let rows: Int32Array | undefined;
    let resting = 0;
    return (batch) => {
      if (resting-- > 0) return [batch];
      hashes = withRoom(hashes, batch.count);
      rows = withRoom(rows, batch.count);
      hashRows([batch.vector(position)], batch.count, hashes);
      const kept = listPassing(bits, hashes, batch.count, rows);
      if (kept <= WORTHWHILE_SHARE * batch.count) return [selector.take(batch, rows, kept)];
      resting = BATCHES_TO_REST;
      return [batch];
    };
  },
  { isPure: true },
);

export function keyFiltered(stream: Stream, filters: readonly KeyFilter[]): Stream {
  return filters
    .toSorted((a, b) => a.rows - b.rows)
    .reduce((current, { column, bits }) => {
      const position = stream.columns.findIndex(({ id }) => id === column.id);
      return bits ? withStep(current, keyFilterStep({ position, bits })) : current;
    }, stream);
}
