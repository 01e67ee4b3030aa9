import { isTrimmed } from './coercion.js';
import type { Settings } from './descriptors.js';
import { doubleToString } from './doubles.js';
import { exactToString, POWERS_OF_TEN, SAFE_DIGITS } from './exact.js';
import { ByteWriter, beginText, endText, type Text } from './text.js';
import { timePrinter } from './time/print.js';
import { type Exact, MAX_DIGITS, type SqlType, type Value } from './types.js';

/** Writes a value that is not NULL. */
export type Printer = (out: ByteWriter, value: never) => void;

/** Writes the text that a cast to text gives. */
export function printer(type: SqlType, settings: Settings): Printer {
  switch (type.kind) {
    case 'unknown':
    case 'text':
    case 'json':
      return (out, value: Text) => out.text(value);
    case 'boolean':
      return (out, value: boolean) => out.string(value ? 'true' : 'false');
    case 'integer':
      return (out, value: Exact) => writeExact(out, value, 0);
    case 'decimal': {
      const scale = type.scale;
      if (isTrimmed(type) && scale > 0) return (out, value: Exact) => writeTrimmed(out, value, scale);
      return (out, value: Exact) => writeExact(out, value, scale);
    }
    case 'double':
      return (out, value: number) => out.string(doubleToString(value));
    case 'bytea':
      return (out, { bytes, start, end }: Text) => out.string(`\\x${bytes.buffer.toString('hex', start, end)}`);
    case 'list':
      return listPrinter(type.element, settings);
    default:
      return timePrinter(type, settings, 'sql');
  }
}

/** As `printer`, but booleans are `t` and `f`, as PostgreSQL has them inside lists, `concat` and `format`. */
export function partPrinter(type: SqlType, settings: Settings): Printer {
  return type.kind === 'boolean' ? (out, value: boolean) => out.string(value ? 't' : 'f') : printer(type, settings);
}

/** A value's text; `NULL` for NULL. */
export function printed(value: Value, type: SqlType, settings: Settings): string {
  return value === null ? 'NULL' : printedBy(printer(type, settings), value).toString();
}

export function printedBy(print: Printer, value: Value): Text {
  print(beginText(), value as never);
  return endText();
}

const ZERO = 0x30;
const MINUS = 0x2d;
const POINT = 0x2e;
const FOUR_ZEROS = 0x30303030;

/** The digits of a number below 10,000, one in each byte and the first in the lowest. */
function fourDigits(value: number): number {
  const hundreds = Math.imul(value, 5243) >> 19;
  const pairs = hundreds | ((value - Math.imul(hundreds, 100)) << 16);
  const tens = (Math.imul(pairs, 103) >> 10) & 0x000f000f;
  return tens | ((pairs - Math.imul(tens, 10)) << 8);
}

/** Writes a safe integer that is not negative, with zeros before it up to `width`, and tells where it ends. */
function putDigits(view: DataView, start: number, value: number, width: number): number {
  if (value < 10_000 && width <= 4) {
    const digits = fourDigits(value | 0);
    const marked = digits | (1 << (32 - (width << 3)));
    const dropped = (31 - Math.clz32(marked & -marked)) & 24;
    view.setInt32(start, (digits | FOUR_ZEROS) >>> dropped, true);
    return start + 4 - (dropped >> 3);
  }
  const higher = Math.floor(value / 10_000);
  const at = putDigits(view, start, higher, Math.max(1, width - 4));
  view.setInt32(at, fourDigits((value - higher * 10_000) | 0) | FOUR_ZEROS, true);
  return at + 4;
}

function writeExact(out: ByteWriter, value: Exact, scale: number): void {
  if (typeof value !== 'number' || scale > SAFE_DIGITS) {
    out.string(exactToString(value, scale));
    return;
  }
  out.reserve(MAX_DIGITS);
  const view = out.bytes.view;
  let at = out.end;
  if (value < 0) view.setUint8(at++, MINUS);
  const magnitude = Math.abs(value);
  const whole = scale === 0 ? magnitude : Math.floor(magnitude / POWERS_OF_TEN[scale]);
  at = putDigits(view, at, whole, 1);
  if (scale > 0) {
    view.setUint8(at, POINT);
    at = putDigits(view, at + 1, magnitude - whole * POWERS_OF_TEN[scale], scale);
  }
  out.end = at;
}

function writeTrimmed(out: ByteWriter, value: Exact, scale: number): void {
  writeExact(out, value, scale);
  const buffer = out.bytes.buffer;
  while (buffer[out.end - 1] === ZERO) out.end--;
  if (buffer[out.end - 1] === POINT) out.end--;
}

const NEEDS_QUOTES = /^$|^null$|[{},"\\ \t\n\r\v\f]/i;

function listPrinter(element: SqlType, settings: Settings): Printer {
  const print = partPrinter(element, settings);
  const scratch = new ByteWriter();
  const printElement = (value: Value): string => {
    if (value === null) return 'NULL';
    scratch.clear();
    print(scratch, value as never);
    const text = scratch.written().toString();
    return element.kind !== 'list' && NEEDS_QUOTES.test(text) ? `"${text.replace(/["\\]/g, '\\$&')}"` : text;
  };
  return (out, list: readonly Value[]) => out.string(`{${list.map(printElement).join(',')}}`);
}
