import { closeSync, fstatSync, openSync, readSync, type Stats, statSync } from 'node:fs';
import { quoted, SluiceError } from '../../values/errors.js';
import { Bytes } from '../../values/text.js';
import type { Packing } from './packing.js';
import { UnpackingReader } from './unpacking-reader.js';

/** Bytes that can be read again, from any place and by any thread. Plain data. */
export interface Input {
  /** What messages and `_file` call it. */
  readonly name: string;
  /** As it was when the query began. What is appended later is not read. Infinite for a stream not yet measured. */
  readonly size: number;
  readonly location:
    | { readonly path: string; readonly inode: number }
    | { readonly descriptor: number }
    | { readonly bytes: Buffer };
  /** The text comes of the bytes at `location` as a stream, so it can be read from its start only. */
  readonly packing?: Packing;
  /** What the text was converted from. */
  readonly encoding?: string;
  /** It is only the first lines of a stream. */
  readonly isHead?: boolean;
}

export function inputOf(name: string, bytes: Buffer): Input {
  return { name, size: bytes.length, location: { bytes } };
}

/** Reads an input onward from some place. */
export interface ByteReader {
  /** Fills the start of `target`, and tells how much: 0 only at the end. */
  read(target: Uint8Array): number | Promise<number>;
  close(): void;
}

const REASONS: Readonly<Record<string, string>> = {
  EACCES: 'permission is denied',
  EISDIR: 'it is a folder',
  ENOSPC: 'the disk is full',
  EDQUOT: 'the disk is full',
  EFBIG: 'it would exceed the limit on the size of a file',
  Z_BUF_ERROR: 'its gzip data is cut short',
  Z_DATA_ERROR: 'its gzip data is damaged',
  ENOENT: 'its folder does not exist',
};

/** A failure of the file system as a SluiceError. */
export function fileError(action: 'read' | 'write', name: string, cause: unknown): SluiceError {
  if (cause instanceof SluiceError) return cause;
  const { code = '', message } = cause as NodeJS.ErrnoException;
  if (action === 'read' && (code === 'ENOENT' || code === 'ENOTDIR'))
    return new SluiceError('FILE_NOT_FOUND', `there is no file ${quoted(name)}`, {
      file: name,
      hint: name.includes('://') ? 'URLs are not supported.' : undefined,
    });
  return new SluiceError('IO', `cannot ${action} ${name}: ${REASONS[code] ?? message}`, { file: name }, { cause });
}

function reading<T>(name: string, action: () => T): T {
  try {
    return action();
  } catch (cause) {
    throw fileError('read', name, cause);
  }
}

export function statOf(path: string): Stats {
  const stats = reading(path, () => statSync(path));
  if (stats.isDirectory()) throw fileError('read', path, { code: 'EISDIR' });
  return stats;
}

function changed(name: string, how: string): SluiceError {
  return new SluiceError('IO', `${name} was ${how} while it was being read`, {
    file: name,
    hint: 'Run the query again.',
  });
}

class FileReader implements ByteReader {
  private readonly descriptor: number = -1;

  constructor(
    private readonly input: Input,
    private position: number,
  ) {
    const { name, location } = input;
    if ('bytes' in location) return;
    this.descriptor = 'path' in location ? reading(name, () => openSync(location.path, 'r')) : location.descriptor;
    if ('path' in location && fstatSync(this.descriptor).ino !== location.inode) {
      this.close();
      throw changed(name, 'replaced');
    }
  }

  read(target: Uint8Array): number {
    const { name, size, location } = this.input;
    const wanted = Math.min(target.length, size - this.position);
    if (wanted <= 0) return 0;
    const count =
      'bytes' in location
        ? location.bytes.copy(target, 0, this.position)
        : reading(name, () => readSync(this.descriptor, target, 0, wanted, this.position));
    if (count === 0) throw changed(name, 'cut short');
    this.position += count;
    return count;
  }

  close(): void {
    if ('path' in this.input.location) closeSync(this.descriptor);
  }
}

/** `inspectTail` sees the last bytes of a stream before they are read. */
export function openInput(input: Input, position: number, inspectTail?: (tail: Buffer) => void): ByteReader {
  const { name, packing } = input;
  if (!packing) return new FileReader(input, position);
  const packed = new FileReader({ ...input, size: packing.packedSize }, 0);
  return new UnpackingReader(packed, packing, position, (cause) => fileError('read', name, cause), inspectTail);
}

/** A copy of a few bytes, for a sample. A reader is never given a stream to sample, but its head. */
export function readPiece(input: Input, position: number, length: number): Bytes {
  const bytes = Bytes.allocate(length);
  const reader = new FileReader(input, position);
  try {
    for (let filled = 0, count = 1; filled < length && count > 0; filled += count)
      count = reader.read(bytes.buffer.subarray(filled, length));
  } finally {
    reader.close();
  }
  return bytes;
}
