import { closeSync } from 'node:fs';
import { openTempFile, readTempFile, writeTempFile } from '../../exec/memory/temp-file.js';
import { copyParcel, ownParcel } from '../../exec/operators/parcels.js';
import type { Parcel } from '../../exec/pipeline.js';
import { SLACK } from '../../values/text.js';

const MOST_BYTES_IN_MEMORY = 8 << 20;
const JOINED_BYTES = 1 << 17;

interface SpilledParcel {
  readonly position: number;
  readonly length: number;
  readonly rows: number;
}

/** Rows that outlast a query, in order: the first few megabytes in memory, the rest in a temporary file. */
export class ParcelLog {
  private readonly entries: (Parcel | SpilledParcel)[] = [];
  private descriptor: number | undefined;
  private fileLength = 0;
  bytes = 0;
  rows = 0;

  constructor(private readonly tempDir: string) {}

  get length(): number {
    return this.entries.length;
  }

  append(parcel: Parcel): void {
    const { data, length, rows } = parcel;
    if (this.bytes + length <= MOST_BYTES_IN_MEMORY) this.entries.push(copyParcel(parcel));
    else {
      this.descriptor ??= openTempFile(this.tempDir);
      writeTempFile(this.descriptor, this.tempDir, data.subarray(0, length), this.fileLength);
      this.entries.push({ position: this.fileLength, length, rows });
      this.fileLength += length;
    }
    this.bytes += length;
    this.rows += rows;
  }

  /** Adds all of another log, or on a failure none. */
  appendAll(other: ParcelLog): void {
    const { length, bytes, rows } = this;
    try {
      for (const parcel of other.parcels()) this.append(parcel);
    } catch (error) {
      this.entries.length = length;
      Object.assign(this, { bytes, rows });
      throw error;
    }
  }

  /** The parcel is the caller's to keep, and not to change. */
  at(index: number): Parcel {
    const entry = this.entries[index];
    if ('data' in entry) return entry;
    const data = new Uint8Array(entry.length + SLACK);
    readTempFile(this.descriptor as number, this.tempDir, data.subarray(0, entry.length), entry.position);
    return { data, length: entry.length, rows: entry.rows };
  }

  /** The first `count` parcels, with small ones joined, so that rows added one at a time are still read in batches. */
  *parcels(count = this.length): Generator<Parcel> {
    for (let index = 0; index < count; ) {
      const group = [this.at(index++)];
      for (let bytes = group[0].length; index < count && bytes + this.entries[index].length <= JOINED_BYTES; index++) {
        bytes += this.entries[index].length;
        group.push(this.at(index));
      }
      const rows = group.reduce((sum, parcel) => sum + parcel.rows, 0);
      yield group.length === 1
        ? group[0]
        : ownParcel(Buffer.concat(group.map(({ data, length }) => data.subarray(0, length))), rows);
    }
  }

  release(): void {
    if (this.descriptor !== undefined) closeSync(this.descriptor);
    this.descriptor = undefined;
  }
}
