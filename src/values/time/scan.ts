import { roundToEven, SECOND } from './micros.js';

// The pieces that ISO text and patterns have in common. Each reads from `at`, leaves what it found in `scanned`,
// and returns the position after it, or FAILED.

export const FAILED = -1;

export const SPACE = 0x20;
export const PLUS = 0x2b;
export const MINUS = 0x2d;
export const ZERO = 0x30;
export const COLON = 0x3a;
/** Or-ed into an ASCII letter, gives its lower case. */
export const LOWER_CASE = 0x20;

export const scanned = { value: 0 };

export const isDigit = (byte: number): boolean => (byte - ZERO) >>> 0 < 10;
export const isLetter = (byte: number): boolean => ((byte | LOWER_CASE) - 0x61) >>> 0 < 26;

/** Negative unless both bytes are digits. */
export function twoDigits(bytes: Uint8Array, at: number): number {
  const tens = bytes[at] - ZERO;
  const ones = bytes[at + 1] - ZERO;
  return tens >>> 0 < 10 && ones >>> 0 < 10 ? tens * 10 + ones : -10_000;
}

/** One digit or more, as far as `end`. */
export function scanDigits(bytes: Uint8Array, at: number, end: number): number {
  let value = 0;
  let next = at;
  for (; next < end && isDigit(bytes[next]); next++) value = value * 10 + bytes[next] - ZERO;
  scanned.value = value;
  return next > at ? next : FAILED;
}

const MICROS_PER_DIGIT = [SECOND, 100_000, 10_000, 1000, 100, 10, 1];
const DIGITS_IN_A_DOUBLE = 15;

/** The digits after a decimal point, as microseconds. */
export function scanFraction(bytes: Uint8Array, at: number, end: number): number {
  let next = scanDigits(bytes, at, Math.min(end, at + DIGITS_IN_A_DOUBLE));
  if (next === FAILED) return FAILED;
  const length = next - at;
  if (length <= 6) scanned.value *= MICROS_PER_DIGIT[length];
  else scanned.value = roundToEven((scanned.value / 10 ** length) * SECOND);
  while (next < end && isDigit(bytes[next])) next++;
  return next;
}

/** Whether `word`, of lower-case letters, stands here in any letter case. */
export function hasWord(bytes: Uint8Array, at: number, end: number, word: string): boolean {
  if (at + word.length > end) return false;
  for (let i = 0; i < word.length; i++) if ((bytes[at + i] | LOWER_CASE) !== word.charCodeAt(i)) return false;
  return true;
}

/** `Z`, `UTC`, `GMT`, `+05`, `+0530`, `+05:30` or `-04:56:02`, as seconds east. */
export function scanOffset(bytes: Uint8Array, at: number, end: number): number {
  const sign = bytes[at];
  if (sign !== PLUS && sign !== MINUS) {
    scanned.value = 0;
    if (hasWord(bytes, at, end, 'z')) return at + 1;
    return hasWord(bytes, at, end, 'utc') || hasWord(bytes, at, end, 'gmt') ? at + 3 : FAILED;
  }
  let next = at + 3;
  const hours = next <= end ? twoDigits(bytes, at + 1) : FAILED;
  if (hours < 0 || hours > 15) return FAILED;
  let seconds = hours * 3600;
  for (let unit = 60; unit >= 1 && next < end; unit = (unit / 60) | 0) {
    const digits = bytes[next] === COLON ? next + 1 : next;
    const count = digits + 2 <= end ? twoDigits(bytes, digits) : FAILED;
    if (count < 0 || count > 59) break;
    seconds += count * unit;
    next = digits + 2;
  }
  scanned.value = sign === MINUS ? 0 - seconds : seconds;
  return next;
}

/** The hour from 0 to 23 for one on a 12-hour clock; negative where there is none. */
export function hourOfDay(hour: number, isAfternoon: boolean): number {
  return hour > 12 ? FAILED : (hour % 12) + (isAfternoon ? 12 : 0);
}
