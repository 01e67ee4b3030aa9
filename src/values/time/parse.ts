import type { Text } from '../text.js';
import type { Exact } from '../types.js';
import { validDate } from './calendar.js';
import { SECOND, timestampAt, validTime } from './micros.js';
import {
  COLON,
  FAILED,
  hasWord,
  hourOfDay,
  isDigit,
  LOWER_CASE,
  MINUS,
  SPACE,
  scanFraction,
  scanned,
  scanOffset,
  twoDigits,
  ZERO,
} from './scan.js';
import { sessionZone, toInstant } from './zones.js';

export { parseInterval } from './parse-interval.js';

// ISO 8601 text, read from bytes. No parser drops a part that its type cannot hold: it returns undefined.

/** The narrowest type that holds every part of a text or pattern: a date alone, a time too, or an offset as well. */
export type TimestampKind = 'date' | 'timestamp' | 'timestamptz';

const DOT = 0x2e;
const COMMA = 0x2c;
const LETTER_T = 0x74;

const found = { days: 0, time: 0, offset: 0 };

/** `2024-01-05` or `2024-1-5`. */
function scanDate(bytes: Uint8Array, at: number, end: number): number {
  if (end - at < 8 || bytes[at + 4] !== MINUS) return FAILED;
  const century = twoDigits(bytes, at);
  const year = century * 100 + twoDigits(bytes, at + 2);
  const dayAt = bytes[at + 6] === MINUS ? at + 7 : at + 8;
  if (year < 1 || bytes[dayAt - 1] !== MINUS || dayAt >= end) return FAILED;
  const next = dayAt + 1 < end && isDigit(bytes[dayAt + 1]) ? dayAt + 2 : dayAt + 1;
  const days = validDate(year, oneOrTwoDigits(bytes, at + 5, dayAt - 1), oneOrTwoDigits(bytes, dayAt, next));
  if (days === undefined) return FAILED;
  found.days = days;
  return next;
}

function oneOrTwoDigits(bytes: Uint8Array, at: number, end: number): number {
  if (end - at === 2) return twoDigits(bytes, at);
  return isDigit(bytes[at]) ? bytes[at] - ZERO : FAILED;
}

/** `9:30`, `09:30:15` or `09:30:15.25`, and perhaps AM or PM. */
function scanTime(bytes: Uint8Array, at: number, end: number): number {
  const colon = bytes[at + 1] === COLON ? at + 1 : at + 2;
  let next = colon + 3;
  if (next > end || bytes[colon] !== COLON) return FAILED;
  let hour = oneOrTwoDigits(bytes, at, colon);
  let second = 0;
  let micros = 0;
  if (next + 3 <= end && bytes[next] === COLON) {
    second = twoDigits(bytes, next + 1);
    next += 3;
    if (next < end && (bytes[next] === DOT || bytes[next] === COMMA)) {
      next = scanFraction(bytes, next + 1, end);
      if (next === FAILED) return FAILED;
      micros = scanned.value;
    }
  }
  if (next + 2 <= end) {
    const word = bytes[next] === SPACE ? next + 1 : next;
    const isAfternoon = hasWord(bytes, word, end, 'pm');
    if (isAfternoon || hasWord(bytes, word, end, 'am')) {
      if (hour < 0) return FAILED;
      hour = hourOfDay(hour, isAfternoon);
      next = word + 2;
    }
  }
  const time = validTime(hour, twoDigits(bytes, colon + 1), second, micros);
  if (time === undefined) return FAILED;
  found.time = time;
  return next;
}

/** Which parts an ISO date or timestamp has; undefined when the text is not one. */
export function timestampKind(text: Text): TimestampKind | undefined {
  const bytes = text.bytes.buffer;
  const end = text.end;
  let at = scanDate(bytes, text.start, end);
  if (at === end) {
    found.time = 0;
    return 'date';
  }
  if (at === FAILED || (bytes[at] !== SPACE && (bytes[at] | LOWER_CASE) !== LETTER_T)) return undefined;
  at = scanTime(bytes, at + 1, end);
  if (at === end) return 'timestamp';
  if (at === FAILED || scanOffset(bytes, bytes[at] === SPACE ? at + 1 : at, end) !== end) return undefined;
  found.offset = scanned.value;
  return 'timestamptz';
}

/** A date with no time after it. */
export function parseDate(text: Text): number | undefined {
  return scanDate(text.bytes.buffer, text.start, text.end) === text.end ? found.days : undefined;
}

/** A time with no offset after it. */
export function parseTime(text: Text): number | undefined {
  return scanTime(text.bytes.buffer, text.start, text.end) === text.end ? found.time : undefined;
}

/** A date, perhaps with a time, and with no offset. */
export function parseTimestamp(text: Text): Exact | undefined {
  const kind = timestampKind(text);
  return kind === undefined || kind === 'timestamptz' ? undefined : timestampAt(found.days, found.time);
}

/** A text with no offset is on the wall clock of `zone`. */
export function parseTimestamptz(text: Text, zone: string): Exact | undefined {
  const kind = timestampKind(text);
  if (kind === undefined) return undefined;
  if (kind === 'timestamptz') return timestampAt(found.days, found.time - found.offset * SECOND);
  return toInstant(timestampAt(found.days, found.time), sessionZone(zone));
}
