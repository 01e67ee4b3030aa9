import { createReadStream, type Stats } from 'node:fs';
import { resolve } from 'node:path';
import { gunzip, isGzip } from '../drivers/bytes/gzip.js';
import { type Input, statOf } from '../drivers/bytes/input.js';
import { type Spool, spool } from '../drivers/bytes/spool.js';
import { checkOptions, READERS } from '../drivers/readers.js';
import { TextSource } from '../drivers/text/text-source.js';
import { Pending } from '../translate/binding/binder.js';
import { SluiceError } from '../values/errors.js';

export const STDIN = 'stdin';
const MOST_REMEMBERED = 256;

/** The bytes at a path, as they are now. */
interface Content {
  readonly input: Input;
  /** Changes when they do. */
  readonly version: string;
  /** They are so young that they could change again without `version` showing it. */
  readonly isFresh: boolean;
}

/** A handle's text tables. What was learnt of a file is remembered until the file changes. */
export class Files {
  private readonly remembered = new Map<string, { version: string; source: TextSource }>();
  private readonly spools = new Map<string, Spool | Promise<unknown>>();
  private isClosed = false;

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
    const options = checkOptions(name, reader, given);
    const { input, version, isFresh } = this.contentAt(path);
    const key = JSON.stringify([name, path, resolve(path), options]);
    const known = this.remembered.get(key);
    if (known?.version === version) return known.source;
    const text = isGzip(input) ? this.spooled(`gzip ${path} ${version}`, path, () => gunzip(input)) : input;
    const source = new TextSource(reader.layout(text, options as never));
    if (this.remembered.size >= MOST_REMEMBERED) this.remembered.clear();
    if (!isFresh) this.remembered.set(key, { version, source });
    return source;
  }

  close(): void {
    this.isClosed = true;
    for (const each of this.spools.values()) if ('release' in each) each.release();
    this.spools.clear();
  }

  private contentAt(path: string): Content {
    const stdin = path === STDIN ? this.stdin : undefined;
    const stats = stdin ? undefined : statOf(path);
    if (!stats?.isFile()) {
      const input = this.spooled(`pipe ${path}`, path, stdin ?? (() => createReadStream(path)));
      return { input, version: 'pipe', isFresh: false };
    }
    return {
      input: { name: path, size: stats.size, location: { path: resolve(path), inode: stats.ino } },
      version: [stats.dev, stats.ino, stats.size, stats.mtimeMs, stats.ctimeMs].join(),
      isFresh: isWithinTick(stats),
    };
  }

  /** One copy serves all queries, also those that come while it is being made: a pipe cannot be read again. */
  private spooled(key: string, name: string, chunks: () => AsyncIterable<Uint8Array>): Input {
    const known = this.spools.get(key);
    if (known && 'input' in known) return known.input;
    const copying =
      known ??
      spool(name, chunks(), this.tempDir).then(
        (copy) => (this.isClosed ? copy.release() : this.spools.set(key, copy)),
        (error) => {
          this.spools.delete(key);
          throw error;
        },
      );
    this.spools.set(key, copying);
    throw new Pending(copying);
  }
}

/** A file system's clock ticks every few milliseconds or, where it gives whole seconds, up to every two. */
function isWithinTick({ ctimeMs }: Stats): boolean {
  return Date.now() - ctimeMs <= (ctimeMs % 1000 === 0 ? 2000 : 30);
}
