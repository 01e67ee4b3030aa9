import type { FunctionDescriptor, Overload } from '../descriptors.js';
import { quoted, unsupported } from '../errors.js';
import { bytesOf, latin1, parseBytea, parseHex } from '../parse.js';
import { type Text, textOf } from '../text.js';
import { BYTEA, type Exact, TEXT } from '../types.js';
import { fallible, infallible, invalidArgument } from './define.js';

function bufferOf({ bytes, start, end }: Text): Buffer {
  return bytes.buffer.subarray(start, end);
}

function unknownFormat(format: Text): never {
  return invalidArgument(`there is no encoding ${quoted(format.toString())}`, 'Use hex, base64 or escape.');
}

function encode(data: Text, format: Text): Text {
  switch (format.toString().toLowerCase()) {
    case 'hex':
      return textOf(bufferOf(data).toString('hex'));
    case 'base64':
      // PostgreSQL breaks the lines as MIME does.
      return textOf(
        bufferOf(data)
          .toString('base64')
          .replace(/.{75}[^=]/g, '$&\n'),
      );
    case 'escape':
      return textOf(latin1(data).replace(/[\0\\\x80-\xff]/g, escapeByte));
    default:
      return unknownFormat(format);
  }
}

function escapeByte(byte: string): string {
  return `\\${byte === '\\' ? byte : byte.charCodeAt(0).toString(8).padStart(3, '0')}`;
}

function decode(text: Text, format: Text): Text {
  switch (format.toString().toLowerCase()) {
    case 'hex':
      return parseHex(text.toString());
    case 'base64': {
      const digits = text.toString().replace(/\s/g, '');
      if (digits.length % 4 === 0 && /^[A-Za-z\d+/]*={0,2}$/.test(digits)) return bytesOf(digits, 'base64');
      return invalidArgument(`${quoted(text.toString())} is not valid base64`);
    }
    case 'escape':
      return parseBytea(text);
    default:
      return unknownFormat(format);
  }
}

function sameBytes(data: Text, encoding: Text): Text {
  if (!/^utf-?8$/i.test(encoding.toString())) throw unsupported(`the encoding ${quoted(encoding.toString())}`);
  if (process.getBuiltinModule('node:buffer').isUtf8(bufferOf(data))) return data;
  return invalidArgument(`the bytes ${quoted(bufferOf(data).toString('hex'))} are not valid UTF-8`);
}

function hashing(algorithm: string, output: 'hex' | 'bytes'): Overload[] {
  const implement = () => {
    const { hash } = process.getBuiltinModule('node:crypto');
    return (data: Text) => bytesOf(hash(algorithm, bufferOf(data)), output === 'hex' ? 'latin1' : 'hex');
  };
  const returns = output === 'hex' ? TEXT : BYTEA;
  return (['text', 'bytea'] as const).map((kind) => ({ parameters: [kind], returns, infallible: true, implement }));
}

function inBase(base: number): Overload[] {
  const print = (value: Exact) => textOf((value < 0 ? BigInt.asUintN(64, BigInt(value)) : value).toString(base));
  return [infallible(['integer'], TEXT, print)];
}

function sha(bits: number, firstDigits: string): FunctionDescriptor {
  return {
    names: [`sha${bits}`],
    summary: `The SHA-${bits} hash, as bytes.`,
    example: [`left(encode(sha${bits}('abc'), 'hex'), 8)`, firstDigits],
    overloads: hashing(`sha${bits}`, 'bytes'),
  };
}

export const encodingFunctions: readonly FunctionDescriptor[] = [
  {
    names: ['to_hex'],
    summary: "An integer in hexadecimal; a negative one as 64 bits in two's complement.",
    example: ['to_hex(255)', 'ff'],
    overloads: inBase(16),
  },
  { names: ['to_oct'], summary: 'An integer in octal.', example: ['to_oct(8)', '10'], overloads: inBase(8) },
  { names: ['to_bin'], summary: 'An integer in binary.', example: ['to_bin(5)', '101'], overloads: inBase(2) },
  {
    names: ['encode'],
    summary: 'Bytes as `hex`, `base64` or `escape` text.',
    example: [`encode('hi'::bytea, 'base64')`, 'aGk='],
    overloads: [fallible(['bytea', 'text'], TEXT, encode)],
  },
  {
    names: ['decode'],
    summary: 'The bytes that `hex`, `base64` or `escape` text stands for.',
    example: [`decode('aGk=', 'base64')`, '\\x6869'],
    overloads: [fallible(['text', 'text'], BYTEA, decode)],
  },
  {
    names: ['convert_to'],
    summary: "A text's bytes. The encoding must be UTF8.",
    example: [`convert_to('é', 'UTF8')`, '\\xc3a9'],
    overloads: [fallible(['text', 'text'], BYTEA, sameBytes)],
  },
  {
    names: ['convert_from'],
    summary: 'Bytes as text. The encoding must be UTF8.',
    example: [`convert_from(decode('aGk=', 'base64'), 'UTF8')`, 'hi'],
    overloads: [fallible(['bytea', 'text'], TEXT, sameBytes)],
  },
  {
    names: ['md5'],
    summary: 'The MD5 hash, in hexadecimal.',
    example: [`md5('abc')`, '900150983cd24fb0d6963f7d28e17f72'],
    overloads: hashing('md5', 'hex'),
  },
  sha(224, '23097d22'),
  sha(256, 'ba7816bf'),
  sha(384, 'cb00753f'),
  sha(512, 'ddaf35a1'),
  {
    names: ['gen_random_uuid', 'uuid'],
    summary: 'A random UUID, as text.',
    example: ['length(gen_random_uuid()::text)', '36'],
    overloads: [{ ...infallible([], TEXT, () => textOf(crypto.randomUUID())), volatile: true }],
  },
];
