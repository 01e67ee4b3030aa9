import type { Exact } from '../../values/types.js';
import { NumberVector, type TextVector, type Vector } from './vectors.js';

const double = new Float64Array(1);
const doubleWords = new Int32Array(double.buffer);
const NULL_HASH = 0x2545f491;

function mix(hash: number, word: number): number {
  const product = Math.imul(hash ^ word, 0x9e3779b1);
  return product ^ (product >>> 15);
}

/** Spreads every bit of a hash over all the others. */
export function scramble(hash: number): number {
  const product = Math.imul(hash, 0x85ebca6b);
  return product ^ (product >>> 13);
}

function mixDouble(hash: number, value: number): number {
  double[0] = value;
  return mix(mix(hash, doubleWords[0]), doubleWords[1]);
}

function mixOdd(hash: number, value: Exact | null): number {
  if (typeof value !== 'bigint') return mix(hash, NULL_HASH);
  return mixDouble(mix(hash, Number(BigInt.asIntN(32, value))), Number(value));
}

function mixNumbers(vector: NumberVector, count: number, hashes: Int32Array): void {
  const values = vector.values;
  for (let i = 0; i < count; i++) {
    const value = values[i];
    let hash = hashes[i];
    if ((value | 0) === value) hash = mix(hash, value | 0);
    else hash = Number.isNaN(value) ? mixOdd(hash, vector.get(i)) : mixDouble(hash, value);
    hashes[i] = scramble(hash);
  }
}

/** From 4 to 16 bytes are read as four overlapping words, so that no branch depends on the length. */
export function hashText(seed: number, view: DataView, start: number, end: number): number {
  let hash = (seed + end - start) | 0;
  if (end - start < 4)
    return scramble(mix(scramble(hash), view.getInt32(start, true) & ((1 << ((end - start) << 3)) - 1)));
  const step = ((7 - end + start) >> 31) & 4;
  hash = mix(mix(Math.imul(hash, 0x27d4eb2f), view.getInt32(start, true)), view.getInt32(start + step, true));
  for (let at = start + 8; at < end - 8; at += 4) hash = mix(hash, view.getInt32(at, true));
  return scramble(mix(mix(hash, view.getInt32(end - 4 - step, true)), view.getInt32(end - 4, true)));
}

function mixTexts({ bytes, starts, ends }: TextVector, count: number, hashes: Int32Array): void {
  const view = bytes.view;
  for (let i = 0; i < count; i++) {
    hashes[i] = starts[i] < 0 ? mix(hashes[i], NULL_HASH) : hashText(hashes[i], view, starts[i], ends[i]);
  }
}

/** A hash of each row's keys. Another seed gives hashes that have nothing to do with these. */
export function hashRows(keys: readonly Vector[], count: number, hashes: Int32Array, seed = 0): void {
  hashes.fill(Math.imul(seed + 1, 0x27d4eb2f), 0, count);
  for (const key of keys) {
    if (key instanceof NumberVector) mixNumbers(key, count, hashes);
    else mixTexts(key, count, hashes);
  }
}
