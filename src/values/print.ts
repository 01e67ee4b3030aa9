import { isTrimmed } from './coercion.js';
import type { Settings } from './descriptors.js';
import { doubleToString } from './doubles.js';
import { exactToString, POWERS_OF_TEN } from './exact.js';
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
const LARGEST_INT32 = 0x7fffffff;

function writeExact(out: ByteWriter, value: Exact, scale: number): void {
  if (typeof value !== 'number') {
    out.string(exactToString(value, scale));
    return;
  }
  out.reserve(MAX_DIGITS + 3);
  const buffer = out.bytes.buffer;
  let start = out.end;
  if (value < 0) buffer[start++] = MINUS;
  let rest = Math.abs(value);
  let digits = scale + 1;
  while (digits < POWERS_OF_TEN.length && rest >= POWERS_OF_TEN[digits]) digits++;
  const point = scale > 0 ? start + digits - scale : -1;
  if (scale > 0) buffer[point] = POINT;
  let at = start + digits + (scale > 0 ? 1 : 0);
  out.end = at;
  while (rest > LARGEST_INT32) {
    const tens = Math.floor(rest / 10);
    if (--at === point) at--;
    buffer[at] = ZERO + (rest - tens * 10);
    rest = tens;
  }
  // Division by a constant is far cheaper on 32-bit integers.
  for (let small = rest | 0; at > start; ) {
    const tens = (small / 10) | 0;
    if (--at === point) at--;
    buffer[at] = ZERO + (small - tens * 10);
    small = tens;
  }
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
