import { fstatSync, writeSync } from 'node:fs';

/** Any pipe takes this much without a reader. */
const PIPE_ROOM = 1 << 13;

/**
 * Standard output or error. It writes directly where it can, because Node's stream takes milliseconds to load. A pipe
 * that may be full gets the stream: a write that blocks would keep Ctrl-C waiting.
 */
export class StandardStream {
  private written = 0;
  private stream: NodeJS.WriteStream | undefined;

  constructor(private readonly descriptor: 1 | 2) {}

  /** Settles when `data` has left, and may be reused. */
  async write(data: Uint8Array | string): Promise<void> {
    let bytes = typeof data === 'string' ? Buffer.from(data) : data;
    this.written += bytes.length;
    if (!this.stream && (this.written <= PIPE_ROOM || !this.isPipe())) {
      try {
        while (bytes.length > 0) bytes = bytes.subarray(writeSync(this.descriptor, bytes));
        return;
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') throw error;
      }
    }
    // A failure reaches the callback as well.
    this.stream ??= (this.descriptor === 1 ? process.stdout : process.stderr).on('error', () => {});
    await new Promise<void>((resolve, reject) =>
      this.stream?.write(bytes, (error) => (error ? reject(error) : resolve())),
    );
  }

  private isPipe(): boolean {
    const stats = fstatSync(this.descriptor);
    return stats.isFIFO() || stats.isSocket();
  }
}

export async function isTerminal(descriptor: number): Promise<boolean> {
  return fstatSync(descriptor).isCharacterDevice() && (await import('node:tty')).isatty(descriptor);
}
