import { SluiceError } from '../errors.js';
import type { ByteWriter } from '../text.js';
import type { Exact, Interval } from '../types.js';
import {
  dayOfMonth,
  dayOfWeek,
  dayOfYear,
  isoDayOfWeek,
  isoWeekOf,
  isoYearOf,
  JULIAN_DAY_OF_1970,
  monthOf,
  periodOf,
  quarterOf,
  yearOf,
} from './calendar.js';
import { quotient, rest } from './interval.js';
import { DAY, daysOf, HOUR, MINUTE, SECOND, SECONDS_PER_DAY, shift, timeOf } from './micros.js';
import { type Element, type FieldElement, OFFSET_WIDTHS, type PatternField } from './pattern-syntax.js';
import { printOffset } from './print.js';
import { MINUS, ZERO } from './scan.js';
import { offsetOf, type Zone } from './zones.js';

/** A timestamp's day, time and offset; or an interval's parts. */
interface Parts {
  months: number;
  days: number;
  time: number;
  offset: number;
}

type Getter = (parts: Parts) => number;
type Writer = (out: ByteWriter, parts: Parts) => void;

const yearOfEra = (year: number): number => (year > 0 ? year : 1 - year);

/** The last digits of a year, or the first of a fraction, are as many as the element is wide. */
function clockGetter({ field, width }: FieldElement): Getter | undefined {
  switch (field) {
    case 'hour':
      return ({ time }) => quotient(time, HOUR);
    case 'hour12':
      return ({ time }) => rest(quotient(time, HOUR), 12) || 12;
    case 'meridiem':
      return ({ time }) => (rest(time, DAY) >= 12 * HOUR ? 1 : 0);
    case 'minute':
      return ({ time }) => rest(quotient(time, MINUTE), 60);
    case 'second':
      return ({ time }) => rest(quotient(time, SECOND), 60);
    case 'secondOfDay':
      return ({ time }) => quotient(time, SECOND);
    case 'fraction':
      return ({ time }) => quotient(rest(time, SECOND) * 1000, 10 ** (9 - width));
    default:
      return undefined;
  }
}

const DATE_GETTERS: Partial<Record<PatternField, Getter>> = {
  year: ({ days }) => yearOfEra(yearOf(days)),
  isoYear: ({ days }) => yearOfEra(isoYearOf(days)),
  century: ({ days }) => periodOf(yearOf(days), 100),
  era: ({ days }) => (yearOf(days) > 0 ? 0 : 1),
  quarter: ({ days }) => quarterOf(days),
  month: ({ days }) => monthOf(days),
  day: ({ days }) => dayOfMonth(days),
  dayOfYear: ({ days }) => dayOfYear(days),
  isoDayOfYear: ({ days }) => (isoWeekOf(days) - 1) * 7 + isoDayOfWeek(days),
  dayOfWeek: ({ days }) => dayOfWeek(days),
  dayOfWeekFromOne: ({ days }) => dayOfWeek(days) + 1,
  isoDayOfWeek: ({ days }) => isoDayOfWeek(days),
  isoWeek: ({ days }) => isoWeekOf(days),
  weekOfYear: ({ days }) => Math.ceil(dayOfYear(days) / 7),
  weekOfMonth: ({ days }) => Math.ceil(dayOfMonth(days) / 7),
  sundayWeek: ({ days }) => Math.floor((dayOfYear(days) + 6 - dayOfWeek(days)) / 7),
  mondayWeek: ({ days }) => Math.floor((dayOfYear(days) + 7 - isoDayOfWeek(days)) / 7),
  julian: ({ days }) => days + JULIAN_DAY_OF_1970,
  epoch: (parts) => epochSeconds(parts),
  offsetMinute: ({ offset }) => quotient(Math.abs(offset), 60) % 60,
};

const epochSeconds = ({ days, time, offset }: Parts): number =>
  days * SECONDS_PER_DAY + quotient(time, SECOND) - offset;

const INTERVAL_GETTERS: Partial<Record<PatternField, Getter>> = {
  year: ({ months }) => quotient(months, 12),
  month: ({ months }) => rest(months, 12),
  day: ({ days }) => days,
  dayOfYear: ({ months, days }) => months * 30 + days,
};

function findGetter(element: FieldElement, getters: typeof DATE_GETTERS): Getter | undefined {
  const { field, width } = element;
  if (field !== 'yearEnding' && field !== 'isoYearEnding') return clockGetter(element) ?? getters[field];
  const year = getters[field === 'yearEnding' ? 'year' : 'isoYear'];
  return year && ((parts) => year(parts) % 10 ** width);
}

function writeNumber(out: ByteWriter, value: number, width: number, pad: number): void {
  if (value < 0) out.byte(MINUS);
  let remaining = Math.abs(value);
  let length = 1;
  for (let limit = 10; remaining >= limit; limit *= 10) length++;
  for (let i = length; i < width; i++) out.byte(pad);
  out.reserve(length);
  const bytes = out.bytes.buffer;
  for (let at = out.end + length - 1; at >= out.end; at--) {
    const tens = Math.floor(remaining / 10);
    bytes[at] = ZERO + remaining - tens * 10;
    remaining = tens;
  }
  out.end += length;
}

function fieldWriter({ field, width, pad, words, ordinals }: FieldElement, get: Getter): Writer {
  if (words) {
    const padded = words.map((word) => word.padEnd(width, pad));
    const first = field === 'month' ? 1 : 0;
    return (out, parts) => out.string(padded[get(parts) - first]);
  }
  const fewest = pad === '' && field !== 'fraction' ? 0 : width;
  const padByte = (pad || '0').charCodeAt(0);
  return (out, parts) => {
    const value = get(parts);
    // PostgreSQL counts a fraction's sign as one of its digits.
    writeNumber(out, value, value < 0 && field === 'fraction' ? fewest - 1 : fewest, padByte);
    if (ordinals) out.string(ordinalSuffix(Math.abs(value), ordinals));
  };
}

function ordinalSuffix(value: number, suffixes: readonly string[]): string {
  const isTeen = Math.floor(value / 10) % 10 === 1;
  return (!isTeen && suffixes[value % 10]) || suffixes[0];
}

function offsetWriter({ field, width }: FieldElement): Writer {
  if (width === OFFSET_WIDTHS.short) return (out, { offset }) => printOffset(out, offset - rest(offset, 60));
  return (out, { offset }) => {
    out.string(offset < 0 ? '-' : '+');
    writeNumber(out, quotient(Math.abs(offset), 3600), 2, ZERO);
    if (field === 'offsetHour') return;
    if (width === OFFSET_WIDTHS.extended) out.string(':');
    writeNumber(out, quotient(Math.abs(offset), 60) % 60, 2, ZERO);
  };
}

/** The element's sample word shows which letter case is wanted. */
function zoneWriter({ words }: FieldElement, zone: Zone | undefined): Writer {
  return (out, parts) => {
    const name = zone ? zone.abbreviationAt(epochSeconds(parts)) : '';
    if (name === undefined) printOffset(out, parts.offset);
    else out.string(words?.[0] === 'utc' ? name.toLowerCase() : name);
  };
}

function joined(elements: readonly Element[], writerOf: (element: FieldElement) => Writer): Writer {
  const writers = elements.map(
    (element): Writer => (typeof element === 'string' ? (out) => out.string(element) : writerOf(element)),
  );
  return (out, parts) => {
    for (const write of writers) write(out, parts);
  };
}

/** Writes an instant on the wall clock of `zone`; with no zone, a timestamp as it is. */
export function timestampWriter(elements: readonly Element[], zone?: Zone): (out: ByteWriter, value: Exact) => void {
  const write = joined(elements, (element) => {
    const get = findGetter(element, DATE_GETTERS);
    if (get) return fieldWriter(element, get);
    return element.field === 'zone' ? zoneWriter(element, zone) : offsetWriter(element);
  });
  return (out, value) => {
    const offset = zone ? offsetOf(value, zone) : 0;
    const wallClock = shift(value, offset * SECOND);
    write(out, { months: 0, days: daysOf(wallClock), time: timeOf(wallClock), offset });
  };
}

export function intervalWriter(elements: readonly Element[]): (out: ByteWriter, value: Interval) => void {
  const write = joined(elements, (element) => {
    const get = element.field === 'month' && element.words ? undefined : findGetter(element, INTERVAL_GETTERS);
    if (get) return fieldWriter(element, get);
    throw new SluiceError('INVALID_VALUE', 'the pattern has a calendar or zone field, which a time or interval lacks');
  });
  return (out, { months, days, micros }) => write(out, { months, days, time: micros, offset: 0 });
}
