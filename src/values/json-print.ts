import type { Settings } from './descriptors.js';
import { doubleToString } from './doubles.js';
import { type Printer, printer } from './print.js';
import type { ByteWriter, Text } from './text.js';
import { timePrinter } from './time/print.js';
import type { SqlType, Value } from './types.js';

const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const SPACE = 0x20;

/** Writes a value as JSON, on one line. Exact numbers are bare and keep every digit. */
export function jsonPrinter(type: SqlType, settings: Settings): Printer {
  switch (type.kind) {
    case 'unknown':
    case 'text':
      return writeJsonString;
    case 'json':
      return writeOnOneLine;
    case 'boolean':
    case 'integer':
    case 'decimal':
      return printer(type, settings);
    case 'double':
      return (out, value: number) => out.string(Number.isFinite(value) ? doubleToString(value) : `"${value}"`);
    case 'bytea':
      return (out, { bytes, start, end }: Text) => out.string(`"\\\\x${bytes.buffer.toString('hex', start, end)}"`);
    case 'list':
      return jsonListPrinter(type.element, settings, ',');
    default:
      return inQuotes(timePrinter(type, settings, type.kind === 'interval' ? 'sql' : 'iso'));
  }
}

export function jsonListPrinter(element: SqlType, settings: Settings, separator: string): Printer {
  const print = jsonPrinter(element, settings);
  return (out, list: readonly Value[]) => {
    out.string('[');
    for (let i = 0; i < list.length; i++) {
      if (i > 0) out.string(separator);
      if (list[i] === null) out.string('null');
      else print(out, list[i] as never);
    }
    out.string(']');
  };
}

export function writeJsonString(out: ByteWriter, text: Text): void {
  const source = text.bytes.buffer;
  out.reserve(text.end - text.start + 2);
  const target = out.bytes.buffer;
  let at = out.end;
  target[at++] = QUOTE;
  for (let i = text.start; i < text.end; i++) {
    const byte = source[i];
    if (byte < SPACE || byte === QUOTE || byte === BACKSLASH) {
      out.string(JSON.stringify(text.toString()));
      return;
    }
    target[at++] = byte;
  }
  target[at++] = QUOTE;
  out.end = at;
}

/** In valid JSON a control character can only be white space between tokens. */
function writeOnOneLine(out: ByteWriter, json: Text): void {
  out.text(json);
  const buffer = out.bytes.buffer;
  for (let i = out.end - (json.end - json.start); i < out.end; i++) if (buffer[i] < SPACE) buffer[i] = SPACE;
}

function inQuotes(print: Printer): Printer {
  return (out, value) => {
    out.byte(QUOTE);
    print(out, value);
    out.byte(QUOTE);
  };
}
