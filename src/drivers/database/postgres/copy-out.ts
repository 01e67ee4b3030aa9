import type { Readable } from 'node:stream';
import type { Connection, Submittable } from 'pg';
import { ChunkQueue } from '../chunk-queue.js';

/** A message is its kind, its length without that, and its body. */
const HEADER_BYTES = 5;
const COPY_DATA = 0x64;
const READY_FOR_QUERY = 0x5a;

/**
 * COPY … TO STDOUT, as a statement that pg can run. While it does, runs of rows are taken from the socket with their
 * headers still on, and pg hears only the other messages. A reader that makes an object for each row takes longer than the server.
 */
export class CopyOut implements Submittable {
  readonly chunks = new ChunkQueue(
    () => this.socket?.pause(),
    () => this.socket?.resume(),
  );
  private socket: Readable | undefined;
  private forward: (data: Buffer) => void = () => {};
  /** The start of a message that has not all come, and how many bytes more it needs at least. */
  private begun: Buffer[] = [];
  private missing = 0;

  constructor(private readonly text: string) {}

  submit(connection: Connection): void {
    this.socket = connection.stream;
    [this.forward] = this.socket.listeners('data') as (typeof this.forward)[];
    this.socket.on('data', this.receive).off('data', this.forward);
    (connection as unknown as { query(text: string): void }).query(this.text);
  }

  /** pg puts its own here, to end a pool's `query_timeout`. */
  callback(): void {}

  handleCommandComplete(): void {}

  handleReadyForQuery(): void {
    this.callback();
    this.chunks.end();
  }

  handleError(error: unknown): void {
    this.callback();
    this.chunks.fail(error);
  }

  private readonly receive = (piece: Buffer): void => {
    this.begun.push(piece);
    this.missing -= piece.length;
    if (this.missing > 0) return;
    const data = Buffer.concat(this.begun);
    let [from, at] = [0, 0];
    for (this.missing = 0; at + HEADER_BYTES <= data.length; ) {
      const end = at + 1 + data.readInt32BE(at + 1);
      this.missing = end - data.length;
      if (this.missing > 0) break;
      if (data[at] !== COPY_DATA) {
        if (at > from) this.chunks.push(data.subarray(from, at));
        if (data[at] === READY_FOR_QUERY) {
          this.socket?.on('data', this.forward).off('data', this.receive);
          this.forward(data.subarray(at));
          return;
        }
        this.forward(data.subarray(at, end));
        from = end;
      }
      at = end;
    }
    if (at > from) this.chunks.push(data.subarray(from, at));
    this.begun = [data.subarray(at)];
  };
}
