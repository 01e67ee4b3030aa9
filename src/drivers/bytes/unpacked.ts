import { fileError, type Input, inputOf, openInput, readPiece } from './input.js';
import { unpackHead } from './packing.js';

const GZIP_MARK = 0x1f8b;
const HEAD_LENGTHS = [1 << 16, 1 << 20];
const ENOUGH_LINES = 256;
const ENOUGH_BYTES = 1 << 15;
const CHUNK_BYTES = 1 << 18;
const LF = 0x0a;
const CR = 0x0d;

/** The file as UTF-8 text: itself, or a stream of unknown size. */
export function unpacked(file: Input, encoding: string | undefined): Input {
  const isGzip = file.size >= 2 && readPiece(file, 0, 2).buffer.readUInt16BE(0) === GZIP_MARK;
  if (!isGzip && encoding === undefined) return file;
  return { ...file, encoding, size: Number.POSITIVE_INFINITY, packing: { isGzip, encoding, packedSize: file.size } };
}

/** The first lines of a stream, or all of a small one, in memory. Undefined where its lines are too long for that. */
export function headOf({ packing, ...stream }: Input): Input | undefined {
  if (!packing) return stream;
  const { name, encoding } = stream;
  const file = { ...stream, size: packing.packedSize };
  for (const most of HEAD_LENGTHS) {
    const length = Math.min(most, file.size);
    let text: Buffer;
    try {
      text = unpackHead(packing, readPiece(file, 0, length).buffer.subarray(0, length));
    } catch (cause) {
      throw fileError('read', name, cause);
    }
    if (length === file.size) return { ...inputOf(name, text), encoding };
    const lineEnd = text.includes(LF) ? LF : CR;
    const lines = text.subarray(0, text.lastIndexOf(lineEnd) + 1);
    if (lines.length >= ENOUGH_BYTES && holds(lines, lineEnd, ENOUGH_LINES))
      return { ...inputOf(name, lines), encoding, isHead: true };
  }
  return undefined;
}

function holds(bytes: Buffer, byte: number, times: number): boolean {
  let found = 0;
  for (let at = bytes.indexOf(byte); at >= 0 && found < times; at = bytes.indexOf(byte, at + 1)) found++;
  return found === times;
}

/** Each chunk is good until the next is asked for. */
export async function* chunksOf(input: Input): AsyncGenerator<Uint8Array> {
  const reader = openInput(input, 0);
  const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
  try {
    for (let count = await reader.read(chunk); count > 0; count = await reader.read(chunk))
      yield chunk.subarray(0, count);
  } finally {
    reader.close();
  }
}
