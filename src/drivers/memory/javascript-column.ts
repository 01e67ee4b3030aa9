import { TextVector, type Vector } from '../../exec/data/vectors.js';
import { caster } from '../../values/casts.js';
import type { Settings } from '../../values/descriptors.js';
import { SluiceError } from '../../values/errors.js';
import { SAFE_DIGITS, toDouble } from '../../values/exact.js';
import { fromJavaScript, type TypedValue, toJavaScript } from '../../values/javascript.js';
import { printed } from '../../values/print.js';
import { textOf } from '../../values/text.js';
import {
  BOOLEAN,
  DOUBLE,
  INTEGER,
  isExact,
  JSON_TYPE,
  listOf,
  type SqlType,
  scaleOf,
  TEXT,
  UNKNOWN,
  type Value,
} from '../../values/types.js';
import { type Typing, vectorOf, widened, widener } from './conversion.js';

// One column of JavaScript values as a vector. NULL is null by now, and never undefined.

export interface TypedVector extends Typing {
  readonly vector: Vector;
}

/** With the narrowest type that gives every value back unchanged. */
export function inferredVector(values: readonly unknown[], settings: Settings): TypedVector {
  const type = plainTypeOf(values);
  if (type === TEXT) return { type, vector: textVector(values as (string | null)[]) };
  if (type === INTEGER)
    return { type, vector: vectorOf(type, values.length, (row) => (values[row] === 0 ? 0 : (values[row] as Value))) };
  if (type) return { type, vector: vectorOf(type, values.length, (row) => values[row] as Value) };
  const typed = values.map((value) => typedValue(value, settings));
  const common = typed.reduce<Typing>(widened, { type: UNKNOWN });
  const valueIn = (row: number): Value => {
    const { value, type: own } = typed[row];
    return value === null ? null : widener(own, common.type, settings)(value as never);
  };
  return { ...common, vector: vectorOf(common.type, values.length, valueIn) };
}

/** For the usual column: all numbers, all strings or all booleans. */
function plainTypeOf(values: readonly unknown[]): SqlType | undefined {
  const first = values.find((value) => value !== null);
  if (first === undefined) return UNKNOWN;
  if (typeof first === 'string')
    return values.every((value) => typeof value === 'string' || value === null) ? TEXT : undefined;
  if (typeof first === 'boolean')
    return values.every((value) => typeof value === 'boolean' || value === null) ? BOOLEAN : undefined;
  if (values.every((value) => Number.isSafeInteger(value) || value === null)) return INTEGER;
  return values.every((value) => typeof value === 'number' || value === null) ? DOUBLE : undefined;
}

function textVector(values: readonly (string | null)[]): TextVector {
  const vector = new TextVector();
  vector.reset(values.length);
  for (let row = 0; row < values.length; row++) {
    const value = values[row];
    if (value === null) {
      vector.set(row, null);
      continue;
    }
    vector.begin(row).string(value);
    vector.finish(row);
    // This refuses half of a surrogate pair, which UTF-8 cannot hold.
    if (vector.ends[row] - vector.starts[row] !== value.length) fromJavaScript(value);
  }
  return vector;
}

function typedValue(given: unknown, settings: Settings): TypedValue & Typing {
  if (typeof given === 'number' && !Number.isSafeInteger(given)) return { value: given, type: DOUBLE };
  const { value, type } = Array.isArray(given) ? listOrJson(given) : fromJavaScript(given);
  const isWide = typeof given === 'bigint' && typeof toJavaScript(type, settings)(value as never) === 'string';
  return { value, type: holdsValue(value) ? withText(type) : type, isWide };
}

function listOrJson(items: readonly unknown[]): TypedValue {
  try {
    return fromJavaScript(items);
  } catch {
    // Items of several kinds make no list.
    return { value: jsonOf(items), type: JSON_TYPE };
  }
}

function jsonOf(value: unknown): Value {
  return fromJavaScript({ toJSON: () => value }).value;
}

function holdsValue(value: Value): boolean {
  return Array.isArray(value) ? value.some(holdsValue) : value !== null;
}

/** A string is text here, where a parameter would take its type from its use. */
function withText(type: SqlType): SqlType {
  return type.kind === 'list' ? listOf(withText(type.element)) : type.kind === 'unknown' ? TEXT : type;
}

/** With a type that the column had before, if that gives every value back unchanged. */
export function keptVector(values: readonly unknown[], before: Typing, settings: Settings): TypedVector | undefined {
  const read = values.every((value) => value === null) ? () => null : readerFor(before, settings);
  if (!read) return undefined;
  try {
    const kept = values.map((value) => (value === null ? null : read(value)));
    if (kept.includes(undefined)) return undefined;
    const isWide = isExact(before.type) && values.some((value) => typeof value === 'string');
    return { type: before.type, isWide, vector: vectorOf(before.type, kept.length, (row) => kept[row] as Value) };
  } catch (error) {
    if (error instanceof SluiceError) return undefined;
    throw error;
  }
}

/** Gives undefined or throws for a value that does not fit. Types that are inferred anyway have none. */
function readerFor({ type, isWide }: Typing, settings: Settings): ((value: unknown) => Value | undefined) | undefined {
  const parse = caster(TEXT, type, settings) as (text: unknown) => Value;
  const parsed = (text: string, spell: (value: never) => unknown, wanted: unknown = text): Value | undefined => {
    const value = parse(textOf(text));
    return spell(value as never) === wanted ? value : undefined;
  };
  const spell = toJavaScript(type, settings);
  const scale = scaleOf(type);
  switch (type.kind) {
    case 'integer':
    case 'decimal':
      return (value) => {
        if (typeof value === 'string')
          return isWide ? parsed(value, (each) => printed(each, type, settings)) : undefined;
        if (typeof value !== 'number') return undefined;
        const scaled = Math.round(value * 10 ** scale) + 0;
        return Math.abs(scaled) < 10 ** SAFE_DIGITS && toDouble(scaled, scale) === value
          ? scaled
          : parsed(String(value), spell, value);
      };
    case 'double':
      return (value) => (typeof value === 'number' ? value : undefined);
    case 'json':
      return (value) => (typeof value === 'function' || typeof value === 'symbol' ? undefined : jsonOf(value));
    case 'date':
    case 'time':
    case 'timestamp':
    case 'timestamptz':
    case 'interval':
      return (value) => (typeof value === 'string' ? parsed(value, spell) : undefined);
    default:
      return undefined;
  }
}
