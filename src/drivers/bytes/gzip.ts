import { type Input, openInput, readPiece } from './input.js';

const GZIP_MARK = 0x1f8b;
const CHUNK_BYTES = 1 << 18;

export function isGzip(input: Input): boolean {
  return input.size >= 2 && readPiece(input, 0, 2).buffer.readUInt16BE(0) === GZIP_MARK;
}

/** The bytes of all the input's members, one after another. */
export async function* gunzip(input: Input): AsyncGenerator<Uint8Array> {
  const [{ createGunzip }, { pipeline }] = await Promise.all([import('node:zlib'), import('node:stream')]);
  // A failure of either stream ends the iteration with it.
  yield* pipeline(chunksOf(input), createGunzip({ chunkSize: CHUNK_BYTES }), () => {});
}

async function* chunksOf(input: Input): AsyncGenerator<Uint8Array> {
  const reader = openInput(input, 0);
  try {
    for (;;) {
      const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
      const count = await reader.read(chunk);
      if (count === 0) return;
      yield chunk.subarray(0, count);
    }
  } finally {
    reader.close();
  }
}
