import type { RowEncoder } from './row-encoder.js';
import type { Chunk, ChunkSource } from './row-spool.js';

export type Rows<T = unknown> = Iterable<T> | AsyncIterable<T>;
type RowIterator = Iterator<unknown> | AsyncIterator<unknown>;

const CHUNK_ROWS = 1024;
/** How long rows of a slow source wait for more to join them. */
const GATHERING_MILLISECONDS = 10;
/** How long closing waits for a generator that is in the middle of an `await`. */
const CLOSING_MILLISECONDS = 200;

/** Ends an iterator, so that a generator's `finally` runs, or destroys a stream. */
export async function stopRows(rows: object): Promise<void> {
  const { destroy, return: end } = rows as { destroy?: () => void; return?: () => unknown };
  if (typeof destroy === 'function') destroy.call(rows);
  else await end?.call(rows);
}

/** The rows of an iterable, pulled a chunk at a time. */
export class IteratedRows implements ChunkSource {
  private iterator: RowIterator | undefined;
  private hasEnded = false;
  private hasGivenChunk = false;
  private failure: { readonly error: unknown } | undefined;
  /** The loop over an async iterator, which goes on after a chunk was taken early. */
  private filling: Promise<void> | undefined;
  private onRow: (() => void) | undefined;

  constructor(
    private readonly rows: Rows,
    private readonly encoder: RowEncoder,
  ) {}

  get isAtHand(): boolean {
    return Array.isArray(this.rows) || this.rows instanceof Set;
  }

  async next(): Promise<Chunk | undefined> {
    if (Symbol.asyncIterator in this.rows) await this.gather(this.rows);
    else this.pull(this.rows);
    if (this.encoder.count === 0 && this.failure) throw this.failure.error;
    if (this.encoder.count === 0 && this.hasGivenChunk) return undefined;
    this.hasGivenChunk = true;
    return this.encoder.take();
  }

  async close(): Promise<void> {
    if (this.hasEnded && !this.failure) return;
    this.hasEnded = true;
    const stopped = stopRows('destroy' in this.rows ? this.rows : (this.iterator ?? this.rows));
    await (this.filling ? within(CLOSING_MILLISECONDS, stopped) : stopped);
  }

  private get hasRoom(): boolean {
    return !this.hasEnded && this.encoder.count < CHUNK_ROWS;
  }

  private pull(rows: Iterable<unknown>): void {
    try {
      this.iterator ??= rows[Symbol.iterator]();
      while (this.hasRoom) this.accept(this.iterator.next() as IteratorResult<unknown>);
    } catch (error) {
      this.fail(error);
    }
  }

  private async gather(rows: AsyncIterable<unknown>): Promise<void> {
    this.filling ??= this.fill(rows).finally(() => {
      this.filling = undefined;
    });
    const { filling } = this;
    await within(GATHERING_MILLISECONDS, filling);
    if (this.encoder.count > 0 || this.hasEnded) return;
    await new Promise<void>((resolve) => {
      this.onRow = resolve;
      void filling.then(resolve);
    });
    await within(GATHERING_MILLISECONDS, filling);
  }

  private async fill(rows: AsyncIterable<unknown>): Promise<void> {
    try {
      this.iterator ??= rows[Symbol.asyncIterator]();
      while (this.hasRoom) {
        this.accept(await this.iterator.next());
        this.onRow?.();
        this.onRow = undefined;
      }
    } catch (error) {
      this.fail(error);
    }
  }

  private accept({ done, value }: IteratorResult<unknown>): void {
    if (done) this.hasEnded = true;
    else this.encoder.add(value);
  }

  /** The rows before a failure are still given, and a limit may end with them. */
  private fail(error: unknown): void {
    this.hasEnded = true;
    this.failure = { error };
  }
}

function within(milliseconds: number, work: Promise<void>): Promise<void> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(resolve, milliseconds);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
