import { SluiceError } from '../../../values/errors.js';
import type { ChunkQueue } from '../chunk-queue.js';
import { MARKED_TEXT, type WireField } from '../wire.js';

const CHUNK_BYTES = 1 << 17;
const { fieldEnd, rowEnd, special } = MARKED_TEXT;

type Row = readonly (Buffer | null)[];

/** Gathers the rows that mysql2 gives one by one into chunks of the wire format. */
export class ChunkBuilder {
  private buffer = Buffer.allocUnsafeSlow(CHUNK_BYTES);
  private length = 0;

  constructor(
    private readonly chunks: ChunkQueue,
    /** Absent where the server has joined each row's cells. */
    private readonly fields: readonly WireField[] | undefined,
  ) {}

  add(row: Row): void {
    const bytes = this.fields ? this.join(row, this.fields) : row[0];
    if (bytes === null) {
      this.chunks.fail(new SluiceError('LIMIT_EXCEEDED', "a row is larger than the server's max_allowed_packet"));
      return;
    }
    if (this.length + bytes.length >= this.buffer.length) {
      this.flush();
      if (bytes.length >= this.buffer.length) this.buffer = Buffer.allocUnsafeSlow(bytes.length + 1);
    }
    // The rows of a slow statement do not wait for a full chunk.
    if (this.length === 0) setImmediate(() => this.flush());
    this.buffer.set(bytes, this.length);
    this.length += bytes.length;
    this.buffer[this.length++] = rowEnd;
  }

  flush(): void {
    const { length } = this;
    this.length = 0;
    if (length > 0) this.chunks.push(new Uint8Array(this.buffer.subarray(0, length)));
  }

  private join(row: Row, fields: readonly WireField[]): Buffer {
    const cells = row.map((cell, i) =>
      cell === null ? String.fromCharCode(special) : cell.toString(fields[i].type.kind === 'bytea' ? 'hex' : 'latin1'),
    );
    return Buffer.from(cells.join(String.fromCharCode(fieldEnd)), 'latin1');
  }
}
