import type { Settings } from '../descriptors.js';
import { SluiceError } from '../errors.js';
import { jsonPrinter, writeJsonString } from '../json-print.js';
import type { Printer } from '../print.js';
import { ByteWriter, Text } from '../text.js';
import type { SqlType, Value } from '../types.js';
import { jsonKind } from './scan.js';

/** As `jsonPrinter`, and it takes NULL too. */
export function nullableJsonPrinter(type: SqlType, settings: Settings): Printer {
  const print = jsonPrinter(type, settings);
  return (out, value: Value) => (value === null ? out.string('null') : print(out, value as never));
}

/** Writes a value as an object's key: its JSON form, in quotes if it has none. */
export function jsonKeyPrinter(type: SqlType, settings: Settings): Printer {
  const print = jsonPrinter(type, settings);
  const scratch = new ByteWriter();
  return (out, key: Value) => {
    if (key === null) throw new SluiceError('INVALID_VALUE', 'the key of a JSON object cannot be NULL');
    scratch.clear();
    print(scratch, key as never);
    const json = new Text(scratch.bytes, scratch.start, scratch.end);
    if (jsonKind(json) === 'string') out.text(json);
    else writeJsonString(out, json);
  };
}
