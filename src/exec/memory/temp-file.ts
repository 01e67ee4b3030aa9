import { openSync, readSync, unlinkSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { SluiceError } from '../../values/errors.js';

/** A file that only this user can read. Its name is removed at once, so it vanishes however the process ends. */
export function openTempFile(folder: string): number {
  return inTempFolder(folder, () => {
    const path = join(folder, `sluice-${crypto.randomUUID()}`);
    const descriptor = openSync(path, 'wx+', 0o600);
    unlinkSync(path);
    return descriptor;
  });
}

export function writeTempFile(descriptor: number, folder: string, data: Uint8Array, position: number): void {
  inTempFolder(folder, () => {
    for (let done = 0; done < data.length; )
      done += writeSync(descriptor, data, done, data.length - done, position + done);
  });
}

export function readTempFile(descriptor: number, folder: string, into: Uint8Array, position: number): void {
  inTempFolder(folder, () => {
    for (let done = 0; done < into.length; ) {
      const read = readSync(descriptor, into, done, into.length - done, position + done);
      if (read === 0) throw new Error('it is shorter than what was written');
      done += read;
    }
  });
}

function inTempFolder<T>(folder: string, action: () => T): T {
  try {
    return action();
  } catch (cause) {
    const { code, message } = cause as NodeJS.ErrnoException;
    const reason = code === 'ENOSPC' || code === 'EDQUOT' ? 'the disk is full' : message;
    const hint = 'Name another folder with --temp-dir or tempDir, or allow more memory.';
    throw new SluiceError('IO', `cannot use a temporary file in ${folder}: ${reason}`, { hint }, { cause });
  }
}
