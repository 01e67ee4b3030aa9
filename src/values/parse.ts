import { isTrimmed } from './coercion.js';
import { quoted, SluiceError } from './errors.js';
import { fitsDecimal, fitsInteger, numeralAt, parseNumeral, parsePlainExact } from './exact.js';
import { beginText, endText, type Text, textOf } from './text.js';
import {
  BOOLEAN,
  BYTEA,
  type DecimalType,
  DOUBLE,
  type Exact,
  INTEGER,
  type ListType,
  type SqlType,
  typeName,
  type Value,
} from './types.js';

// Text read as PostgreSQL's input functions read it.

export function invalidValue(value: string, type: SqlType): SluiceError {
  return new SluiceError('INVALID_VALUE', `${quoted(value)} is not a valid ${typeName(type)}`, { value });
}

export function outOfRange(value: string, type: SqlType): SluiceError {
  return new SluiceError('OVERFLOW', `${quoted(value)} is out of range for ${typeName(type)}`, { value });
}

export function parseInteger(text: Text): Exact {
  const plain = parsePlainExact(text.bytes, text.start, text.end, 0);
  return Number.isNaN(plain) ? parseAnyInteger(text.toString()) : plain;
}

function parseAnyInteger(source: string): Exact {
  const numeral = parseNumeral(source.trim());
  if (!numeral?.whole) throw invalidValue(source, INTEGER);
  if (!fitsInteger(numeral.digits)) throw outOfRange(source, INTEGER);
  return numeralAt(numeral, 0);
}

export function parseDecimal(text: Text, type: DecimalType): Exact {
  const plain = parsePlainExact(text.bytes, text.start, text.end, type.scale);
  return Number.isNaN(plain) ? parseAnyDecimal(text.toString(), type) : plain;
}

function parseAnyDecimal(source: string, type: DecimalType): Exact {
  const numeral = parseNumeral(source.trim());
  if (!numeral) throw invalidValue(source, type);
  const value = numeralAt(numeral, type.scale);
  if (!fitsDecimal(value)) throw outOfRange(source, type);
  const surplus = numeral.scale - type.scale;
  if (isTrimmed(type) && surplus > 0 && /[1-9]/.test(String(numeral.digits).slice(-surplus))) {
    throw new SluiceError('OVERFLOW', `${quoted(source)} has more than ${type.scale} decimal places`, {
      value: source,
      hint: 'Name the places to keep, as in numeric(38,24).',
    });
  }
  return value;
}

const FINITE_DOUBLE = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i;

export function parseDouble(text: Text): number {
  const source = text.toString().trim();
  if (FINITE_DOUBLE.test(source)) {
    const value = Number(source);
    if (!Number.isFinite(value) || (value === 0 && /^[+\-0.]*[1-9]/.test(source))) throw outOfRange(source, DOUBLE);
    return value;
  }
  if (/^[+-]?nan$/i.test(source)) return Number.NaN;
  if (!/^[+-]?inf(?:inity)?$/i.test(source)) throw invalidValue(text.toString(), DOUBLE);
  return source.startsWith('-') ? Number.NEGATIVE_INFINITY : Number.POSITIVE_INFINITY;
}

export function parseBoolean(text: Text): boolean {
  const word = text.toString().trim();
  if (/^(?:t|tr|tru|true|y|ye|yes|on|1)$/i.test(word)) return true;
  if (/^(?:f|fa|fal|fals|false|n|no|of|off|0)$/i.test(word)) return false;
  throw invalidValue(text.toString(), BOOLEAN);
}

/** One character for each byte. */
export function latin1({ bytes, start, end }: Text): string {
  return bytes.buffer.toString('latin1', start, end);
}

export function bytesOf(source: string, encoding: BufferEncoding): Text {
  const out = beginText();
  out.reserve(Buffer.byteLength(source, encoding));
  out.end += out.bytes.buffer.write(source, out.end, encoding);
  return endText();
}

/** `\x` and hexadecimal digits, or the bytes themselves with `\\` and `\ooo` escapes. */
export function parseBytea(text: Text): Text {
  const source = latin1(text);
  if (source.startsWith('\\x')) return parseHex(source.slice(2));
  const unescaped = source.replace(/\\(\\|[0-3][0-7]{2})?/g, (_, code?: string) => {
    if (code === undefined) throw invalidValue(text.toString(), BYTEA);
    return code === '\\' ? code : String.fromCharCode(Number.parseInt(code, 8));
  });
  return bytesOf(unescaped, 'latin1');
}

export function parseHex(source: string): Text {
  const digits = source.replace(/[ \t\r\n]/g, '');
  if (digits.length % 2 !== 0 || /[^\da-f]/i.test(digits)) throw invalidValue(source, BYTEA);
  return bytesOf(digits, 'hex');
}

const LIST_TOKEN = /\s*(?:[{},]|"(?:[^"\\]|\\.)*"|(?:[^\s{},"\\]|\\.)(?:\s*(?:[^\s{},"\\]|\\.))*)/gsy;

/** `{1,2,NULL}`, with quotes and backslashes as in PostgreSQL. `parseElement` reads what is not a list itself. */
export function parseList(text: Text, type: ListType, parseElement: (text: Text) => Value): Value {
  const source = text.toString();
  const tokens = source.match(LIST_TOKEN) ?? [];
  let at = 0;
  const next = () => tokens[at++]?.trimStart() ?? '';
  const read = (expected: SqlType): Value => {
    const token = next();
    if (token.toUpperCase() === 'NULL' && at > 1) return null;
    if (expected.kind === 'list' ? token !== '{' : /^[{},]?$/.test(token)) throw invalidValue(source, type);
    if (expected.kind !== 'list') {
      return parseElement(textOf((token.startsWith('"') ? token.slice(1, -1) : token).replace(/\\(.)/gs, '$1')));
    }
    const elements: Value[] = [];
    let separator = tokens[at]?.trimStart() === '}' ? next() : ',';
    for (; separator === ','; separator = next()) elements.push(read(expected.element));
    if (separator !== '}') throw invalidValue(source, type);
    return elements;
  };
  const list = read(type);
  if (tokens.slice(0, at).join('') !== source.trimEnd()) throw invalidValue(source, type);
  return list;
}
