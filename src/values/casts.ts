import type { Settings } from './descriptors.js';
import { doubleAt, doubleToString } from './doubles.js';
import { quoted, SluiceError } from './errors.js';
import {
  divideRounding,
  exactToString,
  fitsDecimal,
  fitsInteger,
  multiplyUnchecked,
  narrow,
  powerOfTen,
  toDouble,
} from './exact.js';
import { jsonKind, scanJson } from './json/scan.js';
import {
  invalidValue,
  outOfRange,
  parseBoolean,
  parseBytea,
  parseDecimal,
  parseDouble,
  parseInteger,
  parseList,
} from './parse.js';
import { printedBy, printer } from './print.js';
import type { Text } from './text.js';
import { timeCaster } from './time/casts.js';
import { roundToEven } from './time/micros.js';
import {
  decimal,
  type Exact,
  INTEGER,
  isExact,
  isNumeric,
  type ListType,
  MAX_DIGITS,
  type SqlType,
  sameType,
  scaleOf,
  TEXT,
  type TypeKind,
  typeName,
  type Value,
} from './types.js';

export { TRIMMED_DECIMAL } from './coercion.js';

/** Converts a value that is not NULL. */
export type Cast = (value: never) => Value;

const INTEGER_DIGITS = 19;

const NEVER_FAILING: Partial<Record<TypeKind, readonly TypeKind[]>> = {
  boolean: ['integer'],
  integer: ['boolean', 'double'],
  decimal: ['double'],
  timestamp: ['date', 'time'],
};

const unchanged = (value: Value) => value;

function isText(type: SqlType): boolean {
  return type.kind === 'text' || type.kind === 'unknown';
}

/** Undefined if there is no such cast. */
export function caster(from: SqlType, to: SqlType, settings: Settings): Cast | undefined {
  if (sameType(from, to)) return unchanged;
  if (isText(to)) return isText(from) || from.kind === 'json' ? unchanged : toText(from, settings);
  if (isText(from)) return fromText(to, settings);
  if (from.kind === 'list') return to.kind === 'list' ? betweenLists(from, to, settings) : undefined;
  if (from.kind === 'json') return fromJson(to, settings);
  if (isNumeric(from) && isNumeric(to)) return betweenNumbers(from, to);
  if (from.kind === 'boolean' && to.kind === 'integer') return (value: boolean) => (value ? 1 : 0);
  if (from.kind === 'integer' && to.kind === 'boolean') return (value: Exact) => value !== 0;
  return timeCaster(from, to, settings);
}

/** Whether the cast never fails. */
export function isLossless(from: SqlType, to: SqlType): boolean {
  if (sameType(from, to) || isText(to)) return true;
  if (from.kind === 'list' && to.kind === 'list') return isLossless(from.element, to.element);
  if (to.kind === 'decimal') {
    if (from.kind === 'integer') return INTEGER_DIGITS + to.scale <= MAX_DIGITS;
    return from.kind === 'decimal' && to.scale <= from.scale;
  }
  return NEVER_FAILING[from.kind]?.includes(to.kind) ?? false;
}

function toText(from: SqlType, settings: Settings): Cast {
  const print = printer(from, settings);
  return (value: Value) => printedBy(print, value);
}

function fromText(to: SqlType, settings: Settings): Cast | undefined {
  switch (to.kind) {
    case 'boolean':
      return parseBoolean;
    case 'integer':
      return parseInteger;
    case 'decimal':
      return (text: Text) => parseDecimal(text, to);
    case 'double':
      return parseDouble;
    case 'bytea':
      return parseBytea;
    case 'json':
      return (text: Text) => {
        scanJson(text);
        return text;
      };
    case 'list': {
      const parseElement = caster(TEXT, innermost(to), settings) as (text: Text) => Value;
      return (text: Text) => parseList(text, to, parseElement);
    }
    default:
      return timeCaster(TEXT, to, settings);
  }
}

function innermost(type: SqlType): SqlType {
  return type.kind === 'list' ? innermost(type.element) : type;
}

function betweenLists(from: ListType, to: ListType, settings: Settings): Cast | undefined {
  const cast = caster(from.element, to.element, settings);
  if (!cast || cast === unchanged) return cast;
  return (list: readonly Value[]) => list.map((element) => (element === null ? null : cast(element as never)));
}

function fromJson(to: SqlType, settings: Settings): Cast | undefined {
  if (!isNumeric(to) && to.kind !== 'boolean') return undefined;
  const expected = to.kind === 'boolean' ? 'boolean' : 'number';
  const parse = to.kind === 'integer' ? parseRounded : fromText(to, settings);
  return (json: Text) => {
    const kind = jsonKind(json);
    if (kind === 'null') return null;
    if (parse && kind === expected) return parse(json as never);
    const value = json.toString();
    throw new SluiceError('INVALID_VALUE', `cannot cast the JSON ${kind} ${quoted(value)} to ${typeName(to)}`, {
      value,
      hint: '->> gives a JSON value as text, which can be cast.',
    });
  };
}

function parseRounded(text: Text): Exact {
  const value = parseDecimal(text, decimal(0));
  if (fitsInteger(value)) return value;
  throw outOfRange(text.toString(), INTEGER);
}

function betweenNumbers(from: SqlType, to: SqlType): Cast {
  const [fromScale, toScale] = [scaleOf(from), scaleOf(to)];
  if (to.kind === 'double') return (value: Exact) => toDouble(value, fromScale);
  if (!isExact(from)) return to.kind === 'integer' ? doubleToInteger : (value: number) => doubleToDecimal(value, to);
  if (to.kind === 'decimal' && fromScale === toScale) return unchanged;
  const factor = powerOfTen(Math.abs(toScale - fromScale));
  const fits = to.kind === 'integer' ? fitsInteger : fitsDecimal;
  const refuse = (value: Exact): never => {
    throw outOfRange(exactToString(value, fromScale), to);
  };
  if (toScale > fromScale) {
    return (value: Exact) => {
      const result = multiplyUnchecked(value, factor);
      return fitsDecimal(result) ? result : refuse(value);
    };
  }
  return (value: Exact) => {
    const result = divideRounding(value, factor);
    return fits(result) ? result : refuse(value);
  };
}

function doubleToInteger(value: number): Exact {
  return Math.abs(value) <= Number.MAX_SAFE_INTEGER ? roundToEven(value) : largeDoubleToInteger(value);
}

function largeDoubleToInteger(value: number): Exact {
  if (Number.isNaN(value)) throw invalidValue('NaN', INTEGER);
  if (Number.isFinite(value) && fitsInteger(BigInt(value))) return narrow(BigInt(value));
  throw outOfRange(doubleToString(value), INTEGER);
}

function doubleToDecimal(value: number, to: SqlType): Exact {
  const result = doubleAt(value, scaleOf(to));
  if (fitsDecimal(result)) return result;
  throw outOfRange(doubleToString(value), to);
}
