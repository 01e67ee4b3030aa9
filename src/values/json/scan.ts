import { quoted, SluiceError } from '../errors.js';
import { Text, textOf } from '../text.js';

// JSON read in place, so that numbers keep their digits and a part of a document is a window on it.

const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const COMMA = 0x2c;
const COLON = 0x3a;
const MINUS = 0x2d;
const PLUS = 0x2b;
const POINT = 0x2e;
const ZERO = 0x30;
const SPACE = 0x20;
const OPEN_ARRAY = 0x5b;
const OPEN_OBJECT = 0x7b;
const LOWER_E = 0x65;
const LOWER_CASE_BIT = 0x20;
/** From an opening bracket or brace to its closing one. */
const TO_CLOSING = 2;
const DEEPEST = 1000;
const ESCAPE = /^(?:["\\/bfnrt]|u[\da-fA-F]{4})/;

export type JsonKind = 'object' | 'array' | 'string' | 'number' | 'boolean' | 'null';

/** Is told of each element of the outermost array, or each member of the outermost object with its quoted key. */
export type Visitor = (start: number, end: number, keyStart: number, keyEnd: number) => void;

/** Checks a whole document, and gives it without the white space around it. */
export function scanJson(json: Text, visit?: Visitor): Text {
  const start = skipSpace(json, json.start);
  const end = skipValue(json, start, 0, visit);
  if (skipSpace(json, end) !== json.end) throw invalidJson(json, end);
  return new Text(json.bytes, start, end);
}

/** Judged by the first character alone. */
export function jsonKind(json: Text): JsonKind {
  switch (String.fromCharCode(peek(json, skipSpace(json, json.start)))) {
    case '{':
      return 'object';
    case '[':
      return 'array';
    case '"':
      return 'string';
    case 't':
    case 'f':
      return 'boolean';
    case 'n':
      return 'null';
    default:
      return 'number';
  }
}

/** The text that a JSON string stands for. */
export function unquoteJson(string: Text): Text {
  const buffer = string.bytes.buffer;
  for (let i = string.start; i < string.end; i++) {
    if (buffer[i] === BACKSLASH) return textOf(JSON.parse(string.toString()));
  }
  return new Text(string.bytes, string.start + 1, string.end - 1);
}

function invalidJson(json: Text, at: number, reason = 'is not valid JSON'): SluiceError {
  const value = json.toString();
  const place = at < json.end ? `see byte ${at - json.start + 1}` : 'it ends too early';
  return new SluiceError('INVALID_VALUE', `${quoted(value)} ${reason}: ${place}`, { value });
}

function peek(json: Text, at: number): number {
  return at < json.end ? json.bytes.buffer[at] : 0;
}

function skipSpace(json: Text, from: number): number {
  for (let at = from; ; at++) {
    const byte = peek(json, at);
    if (byte > SPACE || (byte !== SPACE && byte !== 0x0a && byte !== 0x0d && byte !== 0x09)) return at;
  }
}

function skipValue(json: Text, at: number, depth: number, visit?: Visitor): number {
  const first = peek(json, at);
  if (first === QUOTE) return skipString(json, at);
  if (first === OPEN_OBJECT || first === OPEN_ARRAY) return skipContainer(json, at, depth + 1, visit);
  if (first < OPEN_ARRAY) return skipNumber(json, at);
  const word = first === 0x74 ? 'true' : first === 0x66 ? 'false' : 'null';
  for (let i = 0; i < word.length; i++) if (peek(json, at + i) !== word.charCodeAt(i)) throw invalidJson(json, at);
  return at + word.length;
}

function skipContainer(json: Text, from: number, depth: number, visit?: Visitor): number {
  if (depth > DEEPEST) throw invalidJson(json, from, `is nested more than ${DEEPEST} deep`);
  const opening = peek(json, from);
  let at = skipSpace(json, from + 1);
  if (peek(json, at) === opening + TO_CLOSING) return at + 1;
  for (;;) {
    const keyStart = at;
    let keyEnd = at;
    if (opening === OPEN_OBJECT) {
      keyEnd = skipString(json, at);
      at = skipPast(json, keyEnd, COLON);
    }
    const end = skipValue(json, at, depth);
    visit?.(at, end, keyStart, keyEnd);
    at = skipSpace(json, end);
    if (peek(json, at) === opening + TO_CLOSING) return at + 1;
    at = skipPast(json, at, COMMA);
  }
}

function skipPast(json: Text, from: number, punctuation: number): number {
  const at = skipSpace(json, from);
  if (peek(json, at) !== punctuation) throw invalidJson(json, at);
  return skipSpace(json, at + 1);
}

function skipString(json: Text, from: number): number {
  if (peek(json, from) !== QUOTE) throw invalidJson(json, from);
  const { buffer } = json.bytes;
  const end = json.end;
  let at = from + 1;
  for (; at < end && buffer[at] >= SPACE; at++) {
    if (buffer[at] === QUOTE) return at + 1;
    if (buffer[at] !== BACKSLASH) continue;
    at++;
    if (buffer[at] !== QUOTE && !ESCAPE.test(buffer.toString('latin1', at, Math.min(at + 5, end)))) break;
  }
  throw invalidJson(json, at);
}

function skipNumber(json: Text, from: number): number {
  let at = peek(json, from) === MINUS ? from + 1 : from;
  at = peek(json, at) === ZERO ? at + 1 : skipDigits(json, at);
  if (peek(json, at) === POINT) at = skipDigits(json, at + 1);
  if ((peek(json, at) | LOWER_CASE_BIT) !== LOWER_E) return at;
  const sign = peek(json, at + 1);
  return skipDigits(json, sign === PLUS || sign === MINUS ? at + 2 : at + 1);
}

function skipDigits(json: Text, from: number): number {
  let at = from;
  while ((peek(json, at) ^ ZERO) <= 9) at++;
  if (at === from) throw invalidJson(json, at);
  return at;
}
