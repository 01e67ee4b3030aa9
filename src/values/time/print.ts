import type { Settings } from '../descriptors.js';
import type { ByteWriter } from '../text.js';
import type { Exact, Interval, SqlType } from '../types.js';
import { civilDay, civilFromDays, civilMonth, civilYear } from './calendar.js';
import { daysOf, HOUR, SECOND, shift, timeOf } from './micros.js';
import { COLON, MINUS, PLUS, SPACE, ZERO } from './scan.js';
import { offsetOf, sessionZone } from './zones.js';

const DOT = 0x2e;
const LETTER_T = 0x54;
const LETTER_Z = 0x5a;
/** 0001-01-01. */
const FIRST_DAY_AD = -719_162;

/** `sql` is PostgreSQL's text. `iso` puts a T between date and time, and a timestamptz in UTC with a Z. */
export function timePrinter(
  type: SqlType,
  settings: Settings,
  style: 'sql' | 'iso',
): (out: ByteWriter, value: never) => void {
  const separator = style === 'iso' ? LETTER_T : SPACE;
  switch (type.kind) {
    case 'date':
      return (out, days: number) => {
        printDate(out, days);
        printEra(out, days);
      };
    case 'time':
      return printTime;
    case 'timestamp':
      return (out, wallClock: Exact) => printEra(out, printDateAndTime(out, wallClock, separator));
    case 'timestamptz': {
      if (style === 'iso') return printUtc;
      const zone = sessionZone(settings.timezone);
      return (out, instant: Exact) => {
        const offset = offsetOf(instant, zone);
        const days = printDateAndTime(out, shift(instant, offset * SECOND), separator);
        printOffset(out, offset);
        printEra(out, days);
      };
    }
    default:
      return printInterval;
  }
}

function printUtc(out: ByteWriter, instant: Exact): void {
  const days = printDateAndTime(out, instant, LETTER_T);
  out.byte(LETTER_Z);
  printEra(out, days);
}

function putTwoDigits(bytes: Uint8Array, at: number, value: number): void {
  const tens = (value * 103) >> 10;
  bytes[at] = ZERO + tens;
  bytes[at + 1] = ZERO + value - tens * 10;
}

function printDate(out: ByteWriter, days: number): void {
  const civil = civilFromDays(days);
  let year = days < FIRST_DAY_AD ? 1 - civilYear(civil) : civilYear(civil);
  if (year > 9999) {
    out.string(String(Math.floor(year / 10_000)));
    year %= 10_000;
  }
  out.reserve(10);
  const bytes = out.bytes.buffer;
  const at = out.end;
  const century = (year / 100) | 0;
  putTwoDigits(bytes, at, century);
  putTwoDigits(bytes, at + 2, year - century * 100);
  bytes[at + 4] = MINUS;
  putTwoDigits(bytes, at + 5, civilMonth(civil));
  bytes[at + 7] = MINUS;
  putTwoDigits(bytes, at + 8, civilDay(civil));
  out.end = at + 10;
}

function printEra(out: ByteWriter, days: number): void {
  if (days < FIRST_DAY_AD) out.string(' BC');
}

/** Up to 99 hours. */
function printTime(out: ByteWriter, time: number): void {
  out.reserve(15);
  const bytes = out.bytes.buffer;
  const at = out.end;
  const seconds = (time / SECOND) | 0;
  const minutes = (seconds / 60) | 0;
  const hours = (minutes / 60) | 0;
  putTwoDigits(bytes, at, hours);
  bytes[at + 2] = COLON;
  putTwoDigits(bytes, at + 3, minutes - hours * 60);
  bytes[at + 5] = COLON;
  putTwoDigits(bytes, at + 6, seconds - minutes * 60);
  const micros = (time - seconds * SECOND) | 0;
  out.end = micros === 0 ? at + 8 : putFraction(bytes, at + 8, micros);
}

/** Returns the position after the last digit that is not zero. */
function putFraction(bytes: Uint8Array, at: number, micros: number): number {
  bytes[at] = DOT;
  putTwoDigits(bytes, at + 1, (micros / 10_000) | 0);
  putTwoDigits(bytes, at + 3, ((micros / 100) | 0) % 100);
  putTwoDigits(bytes, at + 5, micros % 100);
  let end = at + 7;
  while (bytes[end - 1] === ZERO) end--;
  return end;
}

/** Returns the day, whose era is printed last of all. */
function printDateAndTime(out: ByteWriter, wallClock: Exact, separator: number): number {
  const days = daysOf(wallClock);
  printDate(out, days);
  out.byte(separator);
  printTime(out, timeOf(wallClock));
  return days;
}

function printPair(out: ByteWriter, before: number, value: number): void {
  out.reserve(3);
  out.bytes.buffer[out.end] = before;
  putTwoDigits(out.bytes.buffer, out.end + 1, value);
  out.end += 3;
}

/** `+01`, with minutes and seconds only where it has them. */
export function printOffset(out: ByteWriter, offset: number): void {
  const seconds = Math.abs(offset) | 0;
  printPair(out, offset < 0 ? MINUS : PLUS, (seconds / 3600) | 0);
  if (seconds % 3600 !== 0) printPair(out, COLON, ((seconds / 60) | 0) % 60);
  if (seconds % 60 !== 0) printPair(out, COLON, seconds % 60);
}

/** A positive part that follows a negative one shows its sign. */
function printInterval(out: ByteWriter, { months, days, micros }: Interval): void {
  let previous = 0;
  const lead = (count: number): string => (previous === 0 ? '' : previous < 0 && count > 0 ? ' +' : ' ');
  const part = (count: number, unit: string): void => {
    if (count === 0) return;
    out.string(`${lead(count)}${count} ${unit}${count === 1 ? '' : 's'}`);
    previous = count;
  };
  part(Math.trunc(months / 12), 'year');
  part(months % 12, 'mon');
  part(days, 'day');
  if (micros === 0 && previous !== 0) return;
  const hundredsOfHours = Math.floor(Math.abs(micros) / (100 * HOUR));
  out.string(`${lead(micros)}${micros < 0 ? '-' : ''}${hundredsOfHours || ''}`);
  printTime(out, Math.abs(micros) - hundredsOfHours * 100 * HOUR);
}
