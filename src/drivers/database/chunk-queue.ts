const MOST_WAITING_CHUNKS = 8;

/** Chunks on their way from a socket to their reader. The socket rests while too many wait. */
export class ChunkQueue implements AsyncIterator<Uint8Array> {
  private readonly waiting: Uint8Array[] = [];
  private hasEnded = false;
  private failure: unknown;
  private wake = (): void => {};

  constructor(
    private readonly pause: () => void,
    private readonly resume: () => void,
  ) {}

  push(chunk: Uint8Array): void {
    if (this.waiting.push(chunk) >= MOST_WAITING_CHUNKS) this.pause();
    this.wake();
  }

  end(): void {
    this.hasEnded = true;
    this.wake();
  }

  fail(error: unknown): void {
    this.failure ??= error;
    this.wake();
  }

  async next(): Promise<IteratorResult<Uint8Array>> {
    if (this.waiting.length <= MOST_WAITING_CHUNKS / 2) this.resume();
    while (!this.failure && !this.hasEnded && this.waiting.length === 0) {
      await new Promise<void>((resolve) => {
        this.wake = resolve;
      });
    }
    if (this.failure) throw this.failure;
    const value = this.waiting.shift();
    return value ? { done: false, value } : { done: true, value };
  }
}
