import { closeSync } from 'node:fs';
import { openTempFile, writeTempFile } from '../../exec/memory/temp-file.js';
import { fileError, type Input } from './input.js';

export interface Spool {
  readonly input: Input;
  release(): void;
}

/** Copies bytes that can be read only once, such as standard input, to a temporary file: a query may need them twice. */
export async function spool(name: string, chunks: AsyncIterable<Uint8Array>, tempDir: string): Promise<Spool> {
  const descriptor = openTempFile(tempDir);
  let size = 0;
  try {
    for await (const chunk of chunks) {
      writeTempFile(descriptor, tempDir, chunk, size);
      size += chunk.length;
    }
  } catch (error) {
    closeSync(descriptor);
    throw fileError('read', name, error);
  }
  return { input: { name, size, location: { descriptor } }, release: () => closeSync(descriptor) };
}
