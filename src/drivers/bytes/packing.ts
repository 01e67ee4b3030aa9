import { createRequire } from 'node:module';
import type { Duplex } from 'node:stream';
import { quoted, SluiceError } from '../../values/errors.js';

/** What stands between the bytes of a file and UTF-8 text. Plain data. */
export interface Packing {
  readonly isGzip: boolean;
  readonly encoding: string | undefined;
  /** The size of the file itself. */
  readonly packedSize: number;
}

const CHUNK_BYTES = 1 << 18;
const REPLACEMENT = '\ufffd';
const NOT_UTF8 = 0xff;

const zlib = () => process.getBuiltinModule('node:zlib');
const iconv = () => createRequire(import.meta.url)('iconv-lite') as typeof import('iconv-lite');

/** The option `encoding`, or undefined where there is nothing to convert. */
export function checkedEncoding(encoding: string | undefined): string | undefined {
  if (encoding === undefined || /^utf-?8$/i.test(encoding)) return undefined;
  if (iconv().encodingExists(encoding) && !/^(hex|base64)$/i.test(encoding)) return encoding;
  const hint = "Usual ones are 'windows-1252', 'latin1', 'utf-16', 'shift_jis' and 'gb18030'.";
  throw new SluiceError('INVALID_OPTION', `there is no encoding ${quoted(encoding)}`, { hint });
}

/** Turns the chunks of one text into UTF-8. It is called with no chunk at the end. */
export function converter(encoding: string | undefined): (chunk?: Buffer) => Buffer {
  if (encoding === undefined) return (chunk) => chunk ?? Buffer.alloc(0);
  const decoder = iconv().getDecoder(encoding);
  const canSpellReplacement = /^(utf|ucs|gb-?18030)/i.test(encoding);
  let held = '';
  return (chunk) => {
    const text = held + (chunk ? decoder.write(chunk) : (decoder.end() ?? ''));
    // A chunk of UTF-16 may end between the halves of a character.
    held = chunk && /[\ud800-\udbff]/.test(text.slice(-1)) ? text.slice(-1) : '';
    const bytes = Buffer.from(text.slice(0, text.length - held.length));
    if (canSpellReplacement) return bytes;
    // What was invalid stays invalid, so that the reader names its line.
    for (let at = bytes.indexOf(REPLACEMENT); at >= 0; at = bytes.indexOf(REPLACEMENT, at)) bytes[at] = NOT_UTF8;
    return bytes;
  };
}

/** The text in a file's first bytes. Unless they are the whole file, it may end anywhere. */
export function unpackHead({ isGzip, encoding, packedSize }: Packing, head: Buffer): Buffer {
  const isWhole = head.length === packedSize;
  const bytes = isGzip ? zlib().gunzipSync(head, isWhole ? {} : { finishFlush: zlib().constants.Z_SYNC_FLUSH }) : head;
  const convert = converter(encoding);
  return Buffer.concat(isWhole ? [convert(bytes), convert()] : [convert(bytes)]);
}

/** A stream that gives the bytes of all gzip members, one after another; or passes on what is not gzip. */
export function inflater({ isGzip }: Packing): Duplex {
  return isGzip
    ? zlib().createGunzip({ chunkSize: CHUNK_BYTES })
    : new (process.getBuiltinModule('node:stream').PassThrough)();
}
