import { createReadStream } from 'node:fs';
import { resolve } from 'node:path';
import { statOf } from '../drivers/bytes/input.js';
import { type Spool, spool } from '../drivers/bytes/spool.js';
import { checkOptions, READERS } from '../drivers/readers.js';
import { TextSource } from '../drivers/text/text-source.js';
import { Pending } from '../translate/binding/binder.js';
import { SluiceError } from '../values/errors.js';

export const STDIN = 'stdin';
const MOST_REMEMBERED = 256;
/** A file this young could change again without its time stamps showing it. */
const SETTLED_MILLISECONDS = 2000;

/** A handle's text tables. What was learnt of a file is remembered until the file changes. */
export class Files {
  private readonly remembered = new Map<string, { version: string; source: TextSource }>();
  private readonly spools = new Map<string, Spool>();

  constructor(
    private readonly tempDir: string,
    readonly stdin?: () => AsyncIterable<Uint8Array>,
  ) {}

  /** May throw `Pending`. */
  open(name: string, args: readonly unknown[], given: Readonly<Record<string, unknown>>): TextSource | undefined {
    const reader = READERS.get(name);
    if (!reader) return undefined;
    const [path] = args;
    if (args.length !== 1 || typeof path !== 'string')
      throw new SluiceError('INVALID_OPTION', 'a reader takes one path, and then options as name => value');
    const options = checkOptions(name, reader, given) as never;
    const stats = path === STDIN && this.stdin ? undefined : statOf(path);
    if (!stats?.isFile())
      return new TextSource(
        reader.layout(this.spooled(path, stats ? () => createReadStream(path) : this.stdin).input, options),
      );

    const key = JSON.stringify([name, path, resolve(path), given]);
    const version = [stats.ino, stats.size, stats.mtimeMs, stats.ctimeMs].join();
    const known = this.remembered.get(key);
    if (known?.version === version) return known.source;
    const source = new TextSource(
      reader.layout({ name: path, size: stats.size, location: { path: resolve(path), inode: stats.ino } }, options),
    );
    if (this.remembered.size >= MOST_REMEMBERED) this.remembered.clear();
    if (Date.now() - stats.ctimeMs > SETTLED_MILLISECONDS) this.remembered.set(key, { version, source });
    return source;
  }

  close(): void {
    for (const each of this.spools.values()) each.release();
    this.spools.clear();
  }

  private spooled(name: string, chunks: (() => AsyncIterable<Uint8Array>) | undefined): Spool {
    const known = this.spools.get(name);
    if (known) return known;
    throw new Pending(
      spool(name, (chunks as () => AsyncIterable<Uint8Array>)(), this.tempDir).then((each) =>
        this.spools.set(name, each),
      ),
    );
  }
}
