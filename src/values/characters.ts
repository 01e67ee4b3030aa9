import { beginText, endText, equalBytes, Text, textOf } from './text.js';

// Characters, letter case and searching, on UTF-8 bytes.

const HIGH_BITS = 0x80808080 | 0;
const LOW_BITS = 0x01010101;
const LOWER_CASE_BIT = 0x20;

function isContinuation(byte: number): boolean {
  return (byte & 0xc0) === 0x80;
}

export function byteLength(text: Text): number {
  return text.end - text.start;
}

export function countCharacters({ bytes }: Text, start: number, end: number): number {
  let at = start;
  while (at + 4 <= end && (bytes.view.getInt32(at, true) & HIGH_BITS) === 0) at += 4;
  let count = end - start;
  for (; at < end; at++) if (isContinuation(bytes.buffer[at])) count--;
  return count;
}

/** The offset `count` characters after `from`, or the text's end. */
export function forward({ bytes, end }: Text, from: number, count: number): number {
  const buffer = bytes.buffer;
  let at = from;
  for (let left = count; left > 0 && at < end; left--) {
    do at++;
    while (at < end && isContinuation(buffer[at]));
  }
  return at;
}

/** The offset `count` characters before `from`, or the text's start. */
export function backward({ bytes, start }: Text, from: number, count: number): number {
  const buffer = bytes.buffer;
  let at = from;
  for (let left = count; left > 0 && at > start; left--) {
    do at--;
    while (at > start && isContinuation(buffer[at]));
  }
  return at;
}

/** Bytes to look for. */
export class Needle {
  readonly length: number;
  private readonly view: DataView;
  private readonly start: number;
  /** The first byte and the last, each four times over. */
  private readonly firsts: number;
  private readonly lasts: number;

  constructor({ bytes, start, end }: Text) {
    this.length = end - start;
    this.view = bytes.view;
    this.start = start;
    this.firsts = Math.imul(bytes.buffer[start], LOW_BITS);
    this.lasts = Math.imul(bytes.buffer[Math.max(start, end - 1)], LOW_BITS);
  }

  /** The caller sees to it that `length` bytes are there. */
  isAt(view: DataView, at: number): boolean {
    return equalBytes(view, at, this.view, this.start, this.length);
  }

  /** The offset of the first occurrence between `from` and `end`, or -1. */
  find(view: DataView, from: number, end: number): number {
    const { length, firsts, lasts } = this;
    if (length === 0) return from;
    const latest = end - length;
    // Four places at a time: a byte of `differences` is zero where both the first and the last byte are right.
    for (let at = from; at <= latest; at += 4) {
      const differences = (view.getInt32(at, true) ^ firsts) | (view.getInt32(at + length - 1, true) ^ lasts);
      for (let zeros = (differences - LOW_BITS) & ~differences & HIGH_BITS; zeros !== 0; zeros &= zeros - 1) {
        const candidate = at + ((31 - Math.clz32(zeros & -zeros)) >> 3);
        if (candidate <= latest && this.isAt(view, candidate)) return candidate;
      }
    }
    return -1;
  }
}

export function lower(text: Text): Text {
  return flipCase(text, 0x41) ?? textOf(text.toString().replace(/\p{Changes_When_Lowercased}/gu, lowerCharacter));
}

export function upper(text: Text): Text {
  return flipCase(text, 0x61) ?? textOf(text.toString().replace(/\p{Changes_When_Uppercased}/gu, upperCharacter));
}

// As in PostgreSQL, one character stays one character, whatever stands around it: ß does not become SS.
export function lowerCharacter(character: string): string {
  return character === 'İ' ? 'i' : character.toLowerCase();
}

export function upperCharacter(character: string): string {
  const mapped = character.toUpperCase();
  return mapped.length === character.length ? mapped : character;
}

/** Changes the case of the 26 letters from `firstLetter` on. Undefined unless the text is ASCII. */
function flipCase(text: Text, firstLetter: number): Text | undefined {
  const { start, end } = text;
  const source = text.bytes.buffer;
  let at = start;
  while (at < end && source[at] < 0x80 && (source[at] - firstLetter) >>> 0 >= 26) at++;
  if (at === end) return text;
  const out = beginText();
  out.reserve(end - start);
  const target = out.bytes.buffer;
  for (let i = start, j = out.end; i < end; i++, j++) {
    const byte = source[i];
    if (byte >= 0x80) return undefined;
    target[j] = (byte - firstLetter) >>> 0 < 26 ? byte ^ LOWER_CASE_BIT : byte;
  }
  out.end += end - start;
  return endText();
}

/** Calls `visit` with each part of the text between separators, which are not empty. */
export function forEachPart(text: Text, separator: Needle, visit: (part: Text) => void): void {
  for (let at = text.start; ; ) {
    const found = separator.find(text.bytes.view, at, text.end);
    visit(new Text(text.bytes, at, found < 0 ? text.end : found));
    if (found < 0) return;
    at = found + separator.length;
  }
}
