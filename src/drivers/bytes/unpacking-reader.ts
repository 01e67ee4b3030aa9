import type { Duplex } from 'node:stream';
import type { ByteReader } from './input.js';
import { converter, inflater, type Packing } from './packing.js';

const PACKED_CHUNK = 1 << 18;
/** So much is held back until it is known whether the text ends with it. */
const TAIL_BYTES = 1 << 16;
/** zlib works on a thread of its own, this far ahead of the reader. */
const READ_AHEAD = 1 << 21;

/** Reads packed bytes as text, from some place in that text. What comes before a failure is given first. */
export class UnpackingReader implements ByteReader {
  private readonly stream: Duplex;
  private readonly chunks: Buffer[] = [];
  private buffered = 0;
  private hasEnded = false;
  private failure: unknown;
  private wake: (() => void) | undefined;

  constructor(
    private readonly packed: { read(target: Uint8Array): number; close(): void },
    private readonly packing: Packing,
    private toSkip: number,
    private readonly describeFailure: (cause: unknown) => Error,
    /** Sees the last bytes before they are read, and may throw. */
    private inspectTail?: (tail: Buffer) => void,
  ) {
    const convert = converter(packing.encoding);
    this.stream = inflater(packing)
      .on('data', (chunk) => this.receive(convert(chunk)))
      .on('end', () => {
        this.hasEnded = true;
        this.receive(convert());
      })
      .on('error', (cause) => {
        this.failure = cause;
        this.wake?.();
      });
    this.feed();
  }

  read(target: Uint8Array): number | Promise<number> {
    if (this.hasEnded) {
      this.inspectTail?.(Buffer.concat(this.chunks));
      this.inspectTail = undefined;
    }
    const available = this.hasEnded || this.failure ? this.buffered : this.buffered - TAIL_BYTES;
    if (available > 0 || this.hasEnded) return this.take(target.subarray(0, available));
    // Not thrown, so that the lane hands on the rows that it has before it fails.
    if (this.failure) return Promise.reject(this.describeFailure(this.failure));
    return new Promise<void>((resolve) => {
      this.wake = resolve;
    }).then(() => this.read(target));
  }

  close(): void {
    this.stream.destroy();
    this.packed.close();
  }

  private feed(): void {
    if (this.stream.destroyed) return;
    try {
      const chunk = Buffer.allocUnsafe(Math.min(PACKED_CHUNK, this.packing.packedSize));
      const count = this.packed.read(chunk);
      if (count === 0) this.stream.end();
      else this.stream.write(chunk.subarray(0, count), () => this.feed());
    } catch (error) {
      this.stream.destroy(error as Error);
    }
  }

  private receive(chunk: Buffer): void {
    const skipped = Math.min(this.toSkip, chunk.length);
    this.toSkip -= skipped;
    if (skipped < chunk.length) this.chunks.push(chunk.subarray(skipped));
    this.buffered += chunk.length - skipped;
    if (this.buffered >= READ_AHEAD) this.stream.pause();
    this.wake?.();
  }

  private take(target: Uint8Array): number {
    for (let filled = 0; filled < target.length; ) {
      const [chunk] = this.chunks;
      const count = chunk.copy(target, filled);
      if (count === chunk.length) this.chunks.shift();
      else this.chunks[0] = chunk.subarray(count);
      filled += count;
    }
    this.buffered -= target.length;
    if (this.buffered < READ_AHEAD) this.stream.resume();
    return target.length;
  }
}
