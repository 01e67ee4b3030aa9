import { createReadStream, type Stats, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { type Input, statOf } from '../drivers/bytes/input.js';
import { expandPath } from '../drivers/bytes/paths.js';
import { type Spool, spool } from '../drivers/bytes/spool.js';
import { chunksOf } from '../drivers/bytes/unpacked.js';
import { FileSet } from '../drivers/file-set.js';
import { readerCall } from '../drivers/reader-call.js';
import { checkOptions, READERS } from '../drivers/readers.js';
import { type TextLayout, TextSource } from '../drivers/text/text-source.js';
import { Pending } from '../translate/binding/binder.js';
import { quoted, SluiceError } from '../values/errors.js';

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
  private readonly spools = new Map<string, Promise<Spool>>();
  private readonly pipes = new Map<string, Input>();
  private isClosed = false;

  constructor(
    private readonly tempDir: string,
    readonly stdin?: () => AsyncIterable<Uint8Array>,
  ) {}

  /** May throw `Pending`. */
  open(name: string, args: readonly unknown[], given: Readonly<Record<string, unknown>>): TextSource | undefined {
    const reader = READERS.get(name);
    if (!reader) return undefined;
    const paths = pathsIn(args);
    const options = checkOptions(name, reader, given);
    const contents = this.contentsAt(paths, options.rejects as string | undefined);
    const key = JSON.stringify([name, paths, resolve(), options]);
    const version = JSON.stringify(contents.map((content) => [content.input.name, content.version]));
    const known = this.remembered.get(key);
    if (known?.version === version) return known.source;

    const versions = new Map(contents.map((content) => [content.input.name, content.version]));
    const copy = (stream: Input): Promise<Input> =>
      this.spooled(JSON.stringify([stream, versions.get(stream.name)]), stream.name, () => chunksOf(stream));
    const inputs = contents.map(({ input }) => input);
    const files = new FileSet(paths.join(', '), inputs, reader, options, copy);
    const sourceOf = (layout: TextLayout, isRemembered: boolean): TextSource => {
      const source = new TextSource(layout, {
        copiedLayout: () => files.copiedLayout(),
        call: (known) => readerCall(name, args[0], given, known),
      });
      if (this.remembered.size >= MOST_REMEMBERED) this.remembered.clear();
      if (isRemembered) this.remembered.set(key, { version, source });
      return source;
    };
    const layout = files.layout();
    if (!layout) throw new Pending(files.copiedLayout().then((copied) => sourceOf(copied, true)));
    return sourceOf(layout, !contents.some(({ isFresh }) => isFresh));
  }

  close(): void {
    this.isClosed = true;
    for (const copying of this.spools.values()) void Promise.allSettled([copying.then(({ release }) => release())]);
    this.spools.clear();
  }

  private contentsAt(paths: readonly string[], rejects: string | undefined): Content[] {
    const target = rejects === undefined ? undefined : statSync(rejects, { throwIfNoEntry: false });
    const isRejects = (path: string): boolean => {
      const stats = target?.isFile() ? statSync(path, { throwIfNoEntry: false }) : undefined;
      return stats !== undefined && stats.ino === target?.ino && stats.dev === target.dev;
    };
    const files = paths.flatMap(expandPath);
    const harmed = files.find(isRejects);
    if (harmed === undefined) return files.map((path) => this.contentAt(path));
    throw new SluiceError('INVALID_OPTION', `rejects would overwrite ${quoted(harmed)}, which is being read`);
  }

  private contentAt(path: string): Content {
    const stdin = path === STDIN ? this.stdin : undefined;
    const stats = stdin ? undefined : statOf(path);
    if (stats?.isFile()) {
      return {
        input: { name: path, size: stats.size, location: { path: resolve(path), inode: stats.ino } },
        version: [stats.dev, stats.ino, stats.size, stats.mtimeMs, stats.ctimeMs].join(),
        isFresh: isWithinTick(stats),
      };
    }
    const input = this.pipes.get(path);
    if (input) return { input, version: 'pipe', isFresh: false };
    const copying = this.spooled(path, path, stdin ?? (() => createReadStream(path)));
    throw new Pending(copying.then((copy) => this.pipes.set(path, copy)));
  }

  /** One copy serves all queries, also those that come while it is being made: a pipe cannot be read again. */
  private async spooled(key: string, name: string, chunks: () => AsyncIterable<Uint8Array>): Promise<Input> {
    if (this.isClosed) throw new SluiceError('CLOSED', 'the query was closed');
    const copying = this.spools.get(key) ?? spool(name, chunks(), this.tempDir);
    this.spools.set(key, copying);
    try {
      return (await copying).input;
    } catch (error) {
      this.spools.delete(key);
      throw error;
    }
  }
}

function pathsIn(args: readonly unknown[]): string[] {
  const paths = args.flat();
  if (args.length === 1 && paths.length > 0 && paths.every((path) => typeof path === 'string')) return paths;
  throw new SluiceError(
    'INVALID_OPTION',
    'a reader takes one path or a list of paths, and then options as name => value',
  );
}

/** A file system's clock ticks every few milliseconds or, where it gives whole seconds, up to every two. */
function isWithinTick({ ctimeMs }: Stats): boolean {
  return Date.now() - ctimeMs <= (ctimeMs % 1000 === 0 ? 2000 : 30);
}
