import { caster } from './casts.js';
import { commonType } from './coercion.js';
import type { Settings } from './descriptors.js';
import { quoted, SluiceError } from './errors.js';
import { exactLiteral, multiplyUnchecked, POWERS_OF_TEN, SAFE_DIGITS, toDouble } from './exact.js';
import { printedBy, printer } from './print.js';
import { Bytes, Text, textOf } from './text.js';
import { timePrinter } from './time/print.js';
import {
  BOOLEAN,
  BYTEA,
  DOUBLE,
  type Exact,
  INTEGER,
  JSON_TYPE,
  listOf,
  type SqlType,
  scaleOf,
  TIMESTAMPTZ,
  typeName,
  UNKNOWN,
  type Value,
} from './types.js';

/** Converts a value that is not NULL. An exact number that a JavaScript number would change becomes a string. */
export function toJavaScript(type: SqlType, settings: Settings): (value: never) => unknown {
  switch (type.kind) {
    case 'boolean':
    case 'double':
      return (value: boolean | number) => value;
    case 'integer':
    case 'decimal':
      return exactToJavaScript(type, settings);
    case 'unknown':
    case 'text':
      return (value: Text) => value.toString();
    case 'json':
      return (value: Text) => parseKeepingDigits(value.toString());
    case 'bytea':
      return ({ bytes, start, end }: Text) => Buffer.from(bytes.buffer.subarray(start, end));
    case 'list': {
      const convert = toJavaScript(type.element, settings);
      return (list: readonly Value[]) => list.map((element) => (element === null ? null : convert(element as never)));
    }
    default: {
      const print = timePrinter(type, settings, type.kind === 'interval' ? 'sql' : 'iso');
      return (value: Value) => printedBy(print, value).toString();
    }
  }
}

function exactToJavaScript(type: SqlType, settings: Settings): (value: Exact) => number | string {
  const scale = scaleOf(type);
  const print = printer(type, settings);
  const limit = scale === 0 ? Number.POSITIVE_INFINITY : POWERS_OF_TEN[SAFE_DIGITS];
  return (value) => {
    if (typeof value === 'number' && Math.abs(value) < limit) return toDouble(value, scale);
    const digits = printedBy(print, value).toString();
    return survivesAsNumber(digits) ? Number(digits) : digits;
  };
}

/** Whether the nearest double prints as the same number. */
function survivesAsNumber(numeral: string): boolean {
  return significantDigits(numeral) === significantDigits(String(Number(numeral)));
}

function significantDigits(numeral: string): string {
  const digits = numeral.replace(/e.*|[-.]/gi, '');
  let end = digits.length;
  while (digits[end - 1] === '0') end--;
  return digits.slice(0, end).replace(/^0+/, '');
}

const LONG_NUMBER = /[\d.]{16}|\de[+-]?\d{3}/i;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

function parseKeepingDigits(json: string): unknown {
  const quoteIfChanged = (token: string) => (token.startsWith('"') || survivesAsNumber(token) ? token : `"${token}"`);
  return JSON.parse(LONG_NUMBER.test(json) ? json.replace(STRING_OR_NUMBER, quoteIfChanged) : json);
}

export interface TypedValue {
  readonly value: Value;
  readonly type: SqlType;
}

/** A parameter as a value. A string is `unknown`: typed by where it is used, like a quoted literal. */
export function fromJavaScript(value: unknown): TypedValue {
  if (value === null || value === undefined) return { value: null, type: UNKNOWN };
  if (typeof value === 'boolean') return { value, type: BOOLEAN };
  if (typeof value === 'number') return fromNumber(value);
  if (typeof value === 'bigint') return exactLiteral(String(value)) ?? refuse('a bigint of more than 38 digits');
  if (typeof value === 'string') {
    if (/\p{Surrogate}/u.test(value)) refuse(`the string ${quoted(value)}, which has half of a surrogate pair,`);
    return { value: textOf(value), type: UNKNOWN };
  }
  if (value instanceof Date) {
    if (Number.isNaN(value.getTime())) refuse('an invalid Date');
    return { value: multiplyUnchecked(value.getTime(), 1000), type: TIMESTAMPTZ };
  }
  if (value instanceof Uint8Array) {
    const bytes = Bytes.allocate(value.length);
    bytes.buffer.set(value);
    return { value: new Text(bytes, 0, value.length), type: BYTEA };
  }
  if (Array.isArray(value)) return fromArray(Array.from(value, fromJavaScript));
  if (typeof value !== 'object') refuse(`a ${typeof value}`);
  const prototype = Object.getPrototypeOf(value);
  if (prototype !== null && prototype !== Object.prototype) refuse(`an instance of ${value.constructor?.name}`);
  return fromObject(value);
}

function refuse(what: string, cause?: unknown): never {
  const hint = 'Pass a number, bigint, string, boolean, null, Date, Uint8Array, array or plain object.';
  throw new SluiceError('INVALID_PARAMETER', `${what} cannot be an SQL value`, { hint }, cause ? { cause } : undefined);
}

function fromNumber(value: number): TypedValue {
  if (Number.isSafeInteger(value)) return { value: value + 0, type: INTEGER };
  const digits = String(value);
  const exact = significantDigits(digits).length <= SAFE_DIGITS ? exactLiteral(digits) : undefined;
  return exact ?? { value, type: DOUBLE };
}

/** Elements are only ever cast between numbers, which no setting affects. */
const NO_SETTINGS: Settings = { timezone: 'UTC', now: 0 };

function fromArray(elements: readonly TypedValue[]): TypedValue {
  const present = elements.filter(({ value }) => value !== null);
  let shared = present[0]?.type ?? UNKNOWN;
  for (const { type } of present) {
    const mixesStrings = (shared.kind === 'unknown') !== (type.kind === 'unknown');
    const common = mixesStrings ? undefined : commonType(shared, type);
    shared = common ?? refuse(`an array of both ${typeName(shared)} and ${typeName(type)}`);
  }
  const cast = ({ value, type }: TypedValue) =>
    value === null ? null : (caster(type, shared, NO_SETTINGS)?.(value as never) ?? null);
  return { value: elements.map(cast), type: listOf(shared) };
}

function fromObject(value: object): TypedValue {
  try {
    return { value: textOf(JSON.stringify(value)), type: JSON_TYPE };
  } catch (error) {
    return refuse('an object that has no JSON form', error);
  }
}
