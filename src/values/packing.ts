import { type Bytes, type ByteWriter, beginText, endText, Text } from './text.js';
import type { Exact, Interval, Value } from './types.js';

// Values as bytes that compare as the values do: sort keys, and the stored form of intervals and lists.

const END = 0;
const FALSE = 1;
const TRUE = 2;
const NUMBER = 3;
const TEXT = 4;
const INTERVAL = 5;
const LIST = 6;
const NULL = 7;

const ESCAPE = 1;
const SIGN_BIT = 1 << 31;
const NAN_HIGH_WORD = 0x7ff80000;
const HALF_OF_128_BITS = 1n << 127n;
const MICROS_PER_DAY = 86_400_000_000;

/** Eight bytes; past 2^53, where one double stands for many integers, the exact digits follow. */
export function packNumber(out: ByteWriter, value: Exact, descending = false): void {
  out.reserve(25);
  const view = out.bytes.view;
  const at = out.end;
  // Adding zero turns -0 into 0.
  const rounded = Number(value) + 0;
  view.setFloat64(at, rounded);
  const high = Number.isNaN(rounded) ? NAN_HIGH_WORD : view.getInt32(at);
  const low = Number.isNaN(rounded) ? 0 : view.getInt32(at + 4);
  const negative = high >> 31;
  const flip = descending ? -1 : 0;
  view.setInt32(at, high ^ (negative | SIGN_BIT) ^ flip);
  view.setInt32(at + 4, low ^ negative ^ flip);
  out.end = at + 8;
  if (Math.abs(rounded) > Number.MAX_SAFE_INTEGER) packDigits(out, value, descending);
}

function packDigits(out: ByteWriter, value: Exact, descending: boolean): void {
  out.byte(typeof value === 'bigint' ? TRUE : FALSE);
  if (typeof value !== 'bigint') return;
  const biased = (descending ? -value : value) + HALF_OF_128_BITS;
  out.bytes.view.setBigUint64(out.end, biased >> 64n);
  out.bytes.view.setBigUint64(out.end + 8, biased);
  out.end += 16;
}

/** The bytes, with 0 and 1 escaped, and a closing 0. */
export function packText(out: ByteWriter, from: Bytes, start: number, end: number, descending = false): void {
  out.reserve(2 * (end - start) + 1);
  const source = from.buffer;
  const target = out.bytes.buffer;
  const flip = descending ? 0xff : 0;
  let at = out.end;
  for (let i = start; i < end; i++) {
    const byte = source[i];
    if (byte <= ESCAPE) {
      target[at++] = ESCAPE ^ flip;
      target[at++] = (byte + 1) ^ flip;
    } else target[at++] = byte ^ flip;
  }
  target[at++] = END ^ flip;
  out.end = at;
}

export function packValue(out: ByteWriter, value: Value): void {
  if (value === null) out.byte(NULL);
  else if (typeof value === 'boolean') out.byte(value ? TRUE : FALSE);
  else if (typeof value !== 'object') {
    out.byte(NUMBER);
    packNumber(out, value);
  } else if (value instanceof Text) {
    out.byte(TEXT);
    packText(out, value.bytes, value.start, value.end);
  } else if ('months' in value) packInterval(out, value);
  else {
    out.byte(LIST);
    for (const element of value) packValue(out, element);
    out.byte(END);
  }
}

/** Intervals are ordered by their length, with a month as 30 days. */
function packInterval(out: ByteWriter, { months, days, micros }: Interval): void {
  const wholeDays = Math.floor(micros / MICROS_PER_DAY);
  out.byte(INTERVAL);
  for (const part of [months * 30 + days + wholeDays, micros - wholeDays * MICROS_PER_DAY, months, days]) {
    packNumber(out, part);
  }
}

/** The value that `packValue` wrote at `start`. It shares no memory with `bytes`. */
export function unpackValue(bytes: Bytes, start: number): Value {
  return new Unpacker(bytes, start).value();
}

const doubleBits = new DataView(new ArrayBuffer(8));

class Unpacker {
  constructor(
    private readonly bytes: Bytes,
    private at: number,
  ) {}

  value(): Value {
    const tag = this.bytes.buffer[this.at++];
    switch (tag) {
      case NUMBER:
        return this.number();
      case TEXT:
        return this.text();
      case INTERVAL:
        return this.interval();
      case LIST:
        return this.list();
      default:
        return tag === NULL ? null : tag === TRUE;
    }
  }

  private number(): Exact {
    const view = this.bytes.view;
    const high = view.getInt32(this.at);
    const negative = ~high >> 31;
    doubleBits.setInt32(0, high ^ (negative | SIGN_BIT));
    doubleBits.setInt32(4, view.getInt32(this.at + 4) ^ negative);
    this.at += 8;
    const rounded = doubleBits.getFloat64(0);
    if (!(Math.abs(rounded) > Number.MAX_SAFE_INTEGER) || view.getUint8(this.at++) === FALSE) return rounded;
    this.at += 16;
    return (view.getBigUint64(this.at - 16) << 64n) + view.getBigUint64(this.at - 8) - HALF_OF_128_BITS;
  }

  private text(): Text {
    const source = this.bytes.buffer;
    const out = beginText();
    for (let byte = source[this.at++]; byte !== END; byte = source[this.at++]) {
      out.byte(byte === ESCAPE ? source[this.at++] - 1 : byte);
    }
    return endText();
  }

  private interval(): Interval {
    const [length, rest, months, days] = [this.number(), this.number(), this.number(), this.number()].map(Number);
    return { months, days, micros: (length - months * 30 - days) * MICROS_PER_DAY + rest };
  }

  private list(): Value[] {
    const elements: Value[] = [];
    while (this.bytes.buffer[this.at] !== END) elements.push(this.value());
    this.at++;
    return elements;
  }
}
