import type { Text } from './text.js';

export type SimpleKind =
  | 'unknown'
  | 'boolean'
  | 'integer'
  | 'double'
  | 'text'
  | 'date'
  | 'time'
  | 'timestamp'
  | 'timestamptz'
  | 'interval'
  | 'json'
  | 'bytea';

export interface DecimalType {
  readonly kind: 'decimal';
  readonly scale: number;
  /** A `numeric` with no declared scale: held at `scale`, printed without trailing zeros. */
  readonly trimmed?: true;
}

export interface ListType {
  readonly kind: 'list';
  readonly element: SqlType;
}

/** `unknown` is NULL, a quoted literal or a column with no values: held as text, and typed by where it is used. */
export type SqlType = { readonly kind: SimpleKind } | DecimalType | ListType;
export type TypeKind = SqlType['kind'];

/** A whole number. It is a bigint exactly when it is not a safe integer, so `===` compares two of them. */
export type Exact = number | bigint;

export interface Interval {
  readonly months: number;
  readonly days: number;
  readonly micros: number;
}

/**
 * A value as functions see it.
 *
 * | Type | Held as |
 * | --- | --- |
 * | boolean | boolean |
 * | integer; decimal | Exact; Exact, times 10^scale |
 * | double | number |
 * | date; time | days since 1970-01-01; microseconds since midnight |
 * | timestamp, timestamptz | Exact microseconds since 1970-01-01, on the wall clock and in UTC |
 * | text, json, bytea, unknown | Text |
 * | interval; list | Interval; array |
 */
export type Value = null | boolean | Exact | Text | Interval | readonly Value[];

export const UNKNOWN: SqlType = { kind: 'unknown' };
export const BOOLEAN: SqlType = { kind: 'boolean' };
export const INTEGER: SqlType = { kind: 'integer' };
export const DOUBLE: SqlType = { kind: 'double' };
export const TEXT: SqlType = { kind: 'text' };
export const DATE: SqlType = { kind: 'date' };
export const TIME: SqlType = { kind: 'time' };
export const TIMESTAMP: SqlType = { kind: 'timestamp' };
export const TIMESTAMPTZ: SqlType = { kind: 'timestamptz' };
export const INTERVAL: SqlType = { kind: 'interval' };
export const JSON_TYPE: SqlType = { kind: 'json' };
export const BYTEA: SqlType = { kind: 'bytea' };

export const MAX_DIGITS = 38;

export function decimal(scale: number): DecimalType {
  return { kind: 'decimal', scale };
}

export function listOf(element: SqlType): ListType {
  return { kind: 'list', element };
}

export function scaleOf(type: SqlType): number {
  return type.kind === 'decimal' ? type.scale : 0;
}

export function isExact(type: SqlType): boolean {
  return type.kind === 'integer' || type.kind === 'decimal';
}

export function isNumeric(type: SqlType): boolean {
  return isExact(type) || type.kind === 'double';
}

export function sameType(a: SqlType, b: SqlType): boolean {
  if (a.kind === 'list' && b.kind === 'list') return sameType(a.element, b.element);
  if (a.kind === 'decimal' && b.kind === 'decimal') return a.scale === b.scale && a.trimmed === b.trimmed;
  return a.kind === b.kind;
}

export function typeName(type: SqlType): string {
  if (type.kind === 'list') return `${typeName(type.element)}[]`;
  if (type.kind === 'decimal') return type.trimmed ? 'decimal' : `decimal(${MAX_DIGITS},${type.scale})`;
  return type.kind === 'unknown' ? 'text' : type.kind;
}

/** How a column holds a type: in a Float64Array, as the bytes themselves, or packed into bytes. */
export type Storage = 'number' | 'text' | 'packed';

export function storageOf(type: SqlType): Storage {
  switch (type.kind) {
    case 'unknown':
    case 'text':
    case 'json':
    case 'bytea':
      return 'text';
    case 'interval':
    case 'list':
      return 'packed';
    default:
      return 'number';
  }
}

/** A named, typed column. */
export interface Field {
  readonly name: string;
  readonly type: SqlType;
}
