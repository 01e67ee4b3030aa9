import { closeSync } from 'node:fs';
import { Bytes, SLACK } from '../../values/text.js';
import { type Arena, locked } from './arena.js';
import { openTempFile, readTempFile, writeTempFile } from './temp-file.js';

/** A store as it travels to another thread. */
export interface StoreHandle {
  readonly owner: number;
  readonly tempDir: string;
  /** A lock, the spill file's descriptor or 0, and then its length as a double. */
  readonly file: SharedArrayBuffer;
}

/** Where some rows of a store are. `extents` holds a position, a length and a row count for each stretch of them. */
export interface Part {
  readonly extents: number[];
  bytes: number;
  rows: number;
}

export interface Extent {
  /** In the arena, or when negative in the spill file. */
  readonly position: number;
  readonly length: number;
  readonly rows: number;
}

export function emptyPart(): Part {
  return { extents: [], bytes: 0, rows: 0 };
}

export function addExtent(part: Part, { position, length, rows }: Extent): void {
  part.extents.push(position, length, rows);
  part.bytes += length;
  part.rows += rows;
}

export function extentsOf({ extents }: Part): Extent[] {
  return Array.from({ length: extents.length / 3 }, (_, i) => ({
    position: extents[3 * i],
    length: extents[3 * i + 1],
    rows: extents[3 * i + 2],
  }));
}

export function joinParts(parts: readonly Part[]): Part {
  const joined = emptyPart();
  for (const part of parts) for (const extent of extentsOf(part)) addExtent(joined, extent);
  return joined;
}

/** The part cut between extents into pieces of about `bytes`. */
export function slicePart(part: Part, bytes: number): Part[] {
  const slices: Part[] = [];
  for (const extent of extentsOf(part)) {
    if (slices.length === 0 || slices[slices.length - 1].bytes + extent.length > bytes) slices.push(emptyPart());
    addExtent(slices[slices.length - 1], extent);
  }
  return slices;
}

const DESCRIPTOR = 1;
const FIRST_SEGMENT = 1 << 16;
const LARGEST_SEGMENT = 1 << 21;

/** Bytes that are written once and read by any thread: in the arena while it has room, and then in a temporary file. */
export class Store {
  private readonly control: Int32Array;
  private readonly fileLength: Float64Array;
  private segment: Uint8Array = new Uint8Array(0);
  private nextSegmentBytes = FIRST_SEGMENT;
  private readBuffer: Bytes | undefined;

  constructor(
    readonly handle: StoreHandle,
    private readonly arena: Arena,
  ) {
    this.control = new Int32Array(handle.file, 0, 2);
    this.fileLength = new Float64Array(handle.file, 8, 1);
  }

  static create(arena: Arena, owner: number, tempDir: string): Store {
    return new Store({ owner, tempDir, file: new SharedArrayBuffer(16) }, arena);
  }

  get spilledBytes(): number {
    return this.fileLength[0];
  }

  /** Appends whole rows to a part. */
  write(part: Part, data: Uint8Array, rows: number): void {
    addExtent(part, { position: this.keep(data) ?? this.spill(data), length: data.length, rows });
  }

  /** Valid until this object's next read. */
  read(extent: Extent): Bytes {
    if (extent.position >= 0) return new Bytes(this.arena.memory.pages, extent.position, extent.length + SLACK);
    if (!this.readBuffer || this.readBuffer.buffer.length < extent.length + SLACK)
      this.readBuffer = Bytes.allocate(2 * extent.length);
    this.readInto(extent, this.readBuffer, 0);
    return this.readBuffer;
  }

  /** Copies a whole part, and tells where it ends. */
  load(part: Part, target: Bytes, at: number): number {
    let end = at;
    for (const extent of extentsOf(part)) {
      this.readInto(extent, target, end);
      end += extent.length;
    }
    return end;
  }

  /** No thread may use the store afterwards. */
  release(): void {
    this.arena.freeAll(this.handle.owner);
    if (this.control[DESCRIPTOR] !== 0) closeSync(this.control[DESCRIPTOR]);
    this.control[DESCRIPTOR] = 0;
  }

  readInto({ position, length }: Extent, target: Bytes, at: number): void {
    if (position >= 0) target.buffer.set(new Uint8Array(this.arena.memory.pages, position, length), at);
    else
      readTempFile(
        this.control[DESCRIPTOR],
        this.handle.tempDir,
        target.buffer.subarray(at, at + length),
        -position - 1,
      );
  }

  private keep(data: Uint8Array): number | undefined {
    if (this.segment.length < data.length + SLACK) {
      const segment = this.arena.allocateStored(
        Math.max(this.nextSegmentBytes, data.length + SLACK),
        this.handle.owner,
      );
      if (!segment) return undefined;
      this.segment = segment;
      this.nextSegmentBytes = Math.min(LARGEST_SEGMENT, 2 * this.nextSegmentBytes);
    }
    const position = this.segment.byteOffset;
    this.segment.set(data);
    this.segment = this.segment.subarray(data.length);
    return position;
  }

  private spill(data: Uint8Array): number {
    const position = locked(this.control, () => {
      this.control[DESCRIPTOR] ||= openTempFile(this.handle.tempDir);
      this.fileLength[0] += data.length;
      return this.fileLength[0] - data.length;
    });
    writeTempFile(this.control[DESCRIPTOR], this.handle.tempDir, data, position);
    return -position - 1;
  }
}
