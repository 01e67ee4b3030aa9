import { createWriteStream, openSync, realpathSync, renameSync, rmSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Writable } from 'node:stream';
import { fileError } from '../bytes/input.js';

const unfinished = new Set<string>();

function removeUnfinished(): void {
  for (const path of unfinished) rmSync(path, { force: true });
}

/** Writes a file beside its target and renames it when it is complete, so that a failure never harms what was there. */
export class FileWriter {
  private constructor(
    private readonly name: string,
    private readonly stream: Writable,
    /** Settles when the file is closed. */
    private readonly closed: Promise<void>,
    private readonly paths: { readonly temporary: string; readonly target: string } | undefined,
  ) {}

  static async open(name: string, isGzip: boolean): Promise<FileWriter> {
    const { finished, pipeline } = await import('node:stream/promises');
    const gzip = isGzip ? (await import('node:zlib')).createGzip({ chunkSize: 1 << 18 }) : undefined;
    try {
      const existing = statSync(name, { throwIfNoEntry: false });
      // A device or a pipe cannot be replaced, and holds nothing that could be harmed.
      const target = existing?.isFile() ? realpathSync(name) : existing ? undefined : name;
      const paths =
        target === undefined
          ? undefined
          : {
              target,
              temporary: join(dirname(target), `.${basename(target).slice(0, 64)}.${crypto.randomUUID()}.tmp`),
            };
      // Opened at once, so that an exit cannot come between the file's making and its removal. A pipe may have to wait.
      const fd = paths && openSync(paths.temporary, 'wx', existing?.mode);
      if (paths && unfinished.size === 0) process.once('exit', removeUnfinished);
      if (paths) unfinished.add(paths.temporary);
      const file = createWriteStream(name, { fd });
      const closed = gzip ? pipeline(gzip, file) : finished(file);
      closed.catch(() => {});
      return new FileWriter(name, gzip ?? file, closed, paths);
    } catch (error) {
      throw fileError('write', name, error);
    }
  }

  get canStartAgain(): boolean {
    return this.paths !== undefined;
  }

  /** Settles when `data` may be reused. */
  write(data: Uint8Array): Promise<void> {
    return new Promise((resolve, reject) => {
      this.stream.write(data, (error) =>
        error ? this.closed.then(resolve, (cause) => reject(fileError('write', this.name, cause))) : resolve(),
      );
    });
  }

  async commit(): Promise<void> {
    try {
      this.stream.end();
      await this.closed;
      if (this.paths) renameSync(this.paths.temporary, this.paths.target);
    } catch (error) {
      throw fileError('write', this.name, error);
    }
  }

  /** Removes whatever was not committed. */
  async close(): Promise<void> {
    this.stream.destroy();
    await this.closed.catch(() => {});
    if (!this.paths) return;
    rmSync(this.paths.temporary, { force: true });
    unfinished.delete(this.paths.temporary);
    if (unfinished.size === 0) process.off('exit', removeUnfinished);
  }
}
