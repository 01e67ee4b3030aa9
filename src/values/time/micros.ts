import { narrow } from '../exact.js';
import type { Exact } from '../types.js';
import { isDayInRange, outOfRange } from './calendar.js';

// Timestamps are numbers from 1685 to 2255 and bigints outside. Only this file tells the two apart; its bigint
// halves are separate functions so that the number halves stay small enough to inline.
// Math.floor(x / n) is exact for every safe integer x, and much faster than % on doubles.

export const MILLISECOND = 1000;
export const SECOND = 1_000_000;
export const MINUTE = 60_000_000;
export const HOUR = 3_600_000_000;
export const DAY = 86_400_000_000;
export const SECONDS_PER_DAY = 86_400;

const SAFE = Number.MAX_SAFE_INTEGER;
/** Days that leave room for thousands more in the same safe integer. */
const NEAR_DAYS = 100_000;

/** Whole units since 1970, rounded down. */
export function unitsOf(timestamp: Exact, unit: number): number {
  return typeof timestamp === 'number' ? Math.floor(timestamp / unit) : wideUnits(timestamp, unit);
}

function wideUnits(timestamp: bigint, unit: number): number {
  return Number((timestamp - BigInt(wideRemainder(timestamp, unit))) / BigInt(unit));
}

/** What is left over after whole units; never negative. */
export function remainderOf(timestamp: Exact, unit: number): number {
  return typeof timestamp === 'number' && timestamp - unit >= -SAFE
    ? timestamp - Math.floor(timestamp / unit) * unit
    : wideRemainder(BigInt(timestamp), unit);
}

function wideRemainder(timestamp: bigint, unit: number): number {
  const rest = Number(timestamp % BigInt(unit));
  return rest < 0 ? rest + unit : rest;
}

export const daysOf = (timestamp: Exact): number => unitsOf(timestamp, DAY);
export const timeOf = (timestamp: Exact): number => remainderOf(timestamp, DAY);

export function shift(timestamp: Exact, micros: number): Exact {
  if (typeof timestamp === 'number' && Math.abs(timestamp + micros) <= SAFE) return timestamp + micros;
  return wideShift(timestamp, micros);
}

function wideShift(timestamp: Exact, micros: number): Exact {
  return narrow(BigInt(timestamp) + BigInt(micros));
}

/** The last multiple of `unit` that is not after the timestamp. */
export function floorTo(timestamp: Exact, unit: number): Exact {
  return typeof timestamp === 'number' && timestamp - unit >= -SAFE
    ? Math.floor(timestamp / unit) * unit
    : wideShift(timestamp, -remainderOf(timestamp, unit));
}

/** `micros` may be negative or longer than a day. */
export function timestampAt(days: number, micros: number): Exact {
  const timestamp = days * DAY + micros;
  return Math.abs(days) < NEAR_DAYS && Math.abs(timestamp) <= SAFE ? timestamp : wideAt(days, micros);
}

function wideAt(days: number, micros: number): Exact {
  return wideShift(BigInt(days) * BigInt(DAY), micros);
}

export function isTimestampInRange(timestamp: Exact): boolean {
  return typeof timestamp === 'number' || isDayInRange(daysOf(timestamp));
}

export function checkedTimestamp(timestamp: Exact): Exact {
  if (!isTimestampInRange(timestamp)) throw outOfRange('timestamp');
  return timestamp;
}

/** To the nearest whole number, and a half to the even one, as PostgreSQL rounds fractions of a microsecond. */
export function roundToEven(value: number): number {
  const rounded = Math.round(value);
  return rounded - value === 0.5 && rounded % 2 !== 0 ? rounded - 1 : rounded + 0;
}

/** Microseconds since midnight, where the clock can show that. It can show a leap second and 24:00:00. */
export function validTime(hour: number, minute: number, second: number, micros: number): number | undefined {
  const time = ((hour * 60 + minute) * 60 + second) * SECOND + micros;
  return hour < 0 || minute < 0 || minute > 59 || second < 0 || second > 60 || time > DAY ? undefined : time;
}
