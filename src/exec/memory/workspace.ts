import { SluiceError } from '../../values/errors.js';
import { Bytes, SLACK } from '../../values/text.js';
import type { Arena } from './arena.js';

const SMALLEST_FROM_ARENA = 1 << 14;
/** Offsets into a region are 32-bit. */
export const LARGEST_REGION = 2 ** 31 - 2 ** 16;

/** The memory that one operator works in, on one thread. It is never refused, but tells the operator when to spill. */
export class Workspace {
  private used = 0;
  private readonly overdrafts = new Set<ArrayBufferLike>();

  constructor(
    private readonly arena: Arena,
    private readonly owner: number,
    readonly limit: number,
  ) {}

  /** Whether holding `extra` bytes more would pass the limit, or the handle's budget is spent. */
  isFull(extra = 0): boolean {
    return this.used + extra > this.limit || this.overdrafts.size > 0;
  }

  /** Not zeroed, and with slack after it. */
  bytes(length: number): Bytes {
    return Bytes.over(this.region(length + SLACK));
  }

  /** Not zeroed. */
  integers(count: number): Int32Array {
    const region = this.region(4 * count);
    return new Int32Array(region.buffer, region.byteOffset, count);
  }

  /** A larger region with the first `filled` bytes of the old one, which is given back. */
  grown(old: Bytes, filled: number, length: number): Bytes {
    const bytes = this.bytes(length);
    bytes.buffer.set(old.buffer.subarray(0, filled));
    this.free(old.buffer);
    return bytes;
  }

  free(array: ArrayBufferView): void {
    this.used -= array.byteLength;
    this.overdrafts.delete(array.buffer);
    this.arena.free(new Uint8Array(array.buffer, array.byteOffset, array.byteLength));
  }

  private region(length: number): Uint8Array {
    if (length > LARGEST_REGION)
      throw new SluiceError('LIMIT_EXCEEDED', 'one step of the query needs more than 2 GB at once');
    this.used += length;
    if (length < SMALLEST_FROM_ARENA) return new Uint8Array(length);
    const region = this.arena.allocate(length, this.owner);
    if (region) return region;
    const overdraft = new Uint8Array(length);
    this.overdrafts.add(overdraft.buffer);
    return overdraft;
  }
}

/** `fill` is many times slower on shared memory. */
export function zero(words: Int32Array): Int32Array {
  const pairs = new Float64Array(words.buffer, words.byteOffset, words.length >> 1);
  for (let i = 0; i < pairs.length; i++) pairs[i] = 0;
  words[words.length - 1] = 0;
  return words;
}
