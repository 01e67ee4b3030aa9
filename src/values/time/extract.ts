import type { CallSite, FunctionDescriptor, Overload } from '../descriptors.js';
import { quoted, SluiceError } from '../errors.js';
import { multiplyUnchecked, narrow, rescale, toDouble } from '../exact.js';
import { constantText, fallible } from '../functions/define.js';
import { type Text, textOf } from '../text.js';
import { DOUBLE, type Exact, INTEGER, type Interval, type SqlType, TEXT, TIMESTAMP } from '../types.js';
import {
  DAY_NAMES,
  dayOfMonth,
  dayOfWeek,
  dayOfYear,
  isoDayOfWeek,
  isoWeekOf,
  isoYearOf,
  JULIAN_DAY_OF_1970,
  MONTH_NAMES,
  monthOf,
  periodOf,
  quarterOf,
  yearOf,
} from './calendar.js';
import { DAYS_PER_MONTH, quotient, rest } from './interval.js';
import {
  checkedTimestamp,
  DAY,
  daysOf,
  HOUR,
  MILLISECOND,
  MINUTE,
  SECOND,
  timeOf,
  timestampAt,
  unitsOf,
} from './micros.js';
import { prepared, zoneOf } from './overloads.js';
import { findUnit } from './units.js';
import { offsetOf, toWallClock, type Zone } from './zones.js';

type Kind = 'timestamp' | 'timestamptz' | 'date' | 'time' | 'interval';
const KINDS: readonly Kind[] = ['timestamp', 'timestamptz', 'date', 'time', 'interval'];

/** Gives a field times ten to the power of its scale. */
type Reader<T> = (value: T) => Exact;
type Fields<T> = Readonly<Partial<Record<string, Reader<T>>>>;

const FINEST_SCALE = 12;
const SCALES: Readonly<Partial<Record<string, number>>> = { millisecond: 3, second: 6, epoch: 6, julian: FINEST_SCALE };

/** There is no year 0: 1 BC is -1. */
const skippingZero = (year: number): number => (year > 0 ? year : year - 1);

const DATE_FIELDS: Fields<number> = {
  day: dayOfMonth,
  dow: dayOfWeek,
  isodow: isoDayOfWeek,
  doy: dayOfYear,
  week: isoWeekOf,
  month: monthOf,
  quarter: quarterOf,
  year: (days) => skippingZero(yearOf(days)),
  isoyear: (days) => skippingZero(isoYearOf(days)),
  decade: (days) => Math.floor(yearOf(days) / 10),
  century: (days) => periodOf(yearOf(days), 100),
  millennium: (days) => periodOf(yearOf(days), 1000),
};

const withinMinute = (time: number): number => time - Math.floor(time / MINUTE) * MINUTE;

const TIME_FIELDS: Fields<number> = {
  microsecond: withinMinute,
  millisecond: withinMinute,
  second: withinMinute,
  minute: (time) => ((time / MINUTE) | 0) % 60,
  hour: (time) => (time / HOUR) | 0,
  epoch: (time) => time,
};

const INTERVAL_FIELDS: Fields<Interval> = {
  microsecond: ({ micros }) => rest(micros, MINUTE),
  millisecond: ({ micros }) => rest(micros, MINUTE),
  second: ({ micros }) => rest(micros, MINUTE),
  minute: ({ micros }) => rest(quotient(micros, MINUTE), 60),
  hour: ({ micros }) => quotient(micros, HOUR),
  day: ({ days }) => days,
  week: ({ days }) => quotient(days, 7),
  month: ({ months }) => rest(months, 12),
  quarter: ({ months }) => quotient(rest(months, 12), 3) + (months < 0 ? -1 : 1),
  year: ({ months }) => quotient(months, 12),
  decade: ({ months }) => quotient(months, 120),
  century: ({ months }) => quotient(months, 1200),
  millennium: ({ months }) => quotient(months, 12_000),
  // A year counts 365 days and 6 hours.
  epoch: ({ months, days, micros }) => {
    const years = quotient(months, 12);
    const wholeDays = years * 365 + quotient(years, 4) + rest(months, 12) * DAYS_PER_MONTH + days;
    return timestampAt(wholeDays, rest(years, 4) * 6 * HOUR + micros);
  },
};

const OFFSET_FIELDS: Fields<number> = {
  timezone: (offset) => offset,
  timezone_hour: (offset) => quotient(offset, 3600),
  timezone_minute: (offset) => rest(quotient(offset, 60), 60),
};

function julianDay(wallClock: Exact): Exact {
  const one = 10 ** FINEST_SCALE;
  const fraction = Math.round((timeOf(wallClock) / DAY) * one);
  return narrow(BigInt(daysOf(wallClock) + JULIAN_DAY_OF_1970) * BigInt(one) + BigInt(fraction));
}

const own = <T>(fields: Fields<T>, name: string): Reader<T> | undefined =>
  Object.hasOwn(fields, name) ? fields[name] : undefined;

function timestampReader(field: string): Reader<Exact> | undefined {
  if (field === 'epoch') return (timestamp) => timestamp;
  if (field === 'julian') return julianDay;
  const ofDate = own(DATE_FIELDS, field);
  if (ofDate) return (wallClock) => ofDate(daysOf(wallClock));
  const ofTime = own(TIME_FIELDS, field);
  return ofTime && ((wallClock) => ofTime(timeOf(wallClock)));
}

function findReader(field: string, kind: Kind, zone: Zone): Reader<never> | undefined {
  if (kind === 'time') return own(TIME_FIELDS, field);
  if (kind === 'interval') return own(INTERVAL_FIELDS, field);
  const read = timestampReader(field);
  if (kind === 'date') {
    if (read && (field === 'epoch' || field === 'julian')) return (days: number) => read(timestampAt(days, 0));
    return own(DATE_FIELDS, field);
  }
  if (kind === 'timestamp' || field === 'epoch') return read;
  if (read) return (instant: Exact) => read(toWallClock(instant, zone));
  const ofOffset = own(OFFSET_FIELDS, field);
  return ofOffset && ((instant: Exact) => ofOffset(offsetOf(instant, zone)));
}

const fieldNamed = (name: string): string => findUnit(name) ?? name.toLowerCase();
const scaleOfField = (name: string): number =>
  (Object.hasOwn(SCALES, fieldNamed(name)) && SCALES[fieldNamed(name)]) || 0;

/** A date has no time fields in `extract`, while `date_part` takes it as midnight. */
function fieldReader(name: string, kind: Kind, zone: Zone, asDouble: boolean): Reader<never> {
  const field = fieldNamed(name);
  const read = findReader(field, kind, zone) ?? (asDouble && kind === 'date' && own(TIME_FIELDS, field) && (() => 0));
  if (!read) throw new SluiceError('INVALID_VALUE', `type ${kind} has no field ${quoted(name)}`, { value: name });
  const scale = scaleOfField(name);
  return asDouble && scale > 0 ? (value) => toDouble(read(value), scale) : read;
}

function resultType(scale: number, asDouble: boolean): SqlType {
  return scale === 0 ? INTEGER : asDouble ? DOUBLE : { kind: 'decimal', scale, trimmed: true };
}

/** A field that is not a constant may be any, so its result has the finest scale. */
function extraction(kind: Kind, asDouble: boolean): Overload {
  const scaleAt = (site: CallSite): number => {
    const name = constantText(site, 0)?.toString();
    return name === undefined ? FINEST_SCALE : scaleOfField(name);
  };
  return {
    parameters: ['text', kind],
    returns: (site) => resultType(scaleAt(site), asDouble),
    implement: (site) => {
      const readerOf = prepared(site, 0, (name): Reader<never> => {
        const read = fieldReader(name, kind, zoneOf(site), asDouble);
        const [from, to] = [scaleOfField(name), scaleAt(site)];
        return asDouble || from === to ? read : (value) => rescale(read(value), from, to);
      });
      return (field: Text, value: never) => readerOf(field)(value);
    },
  };
}

/** One field as a function of its own, for each type that has it. */
function fieldOverloads(field: string, kinds: readonly Kind[]): Overload[] {
  return kinds.map((kind) => ({
    parameters: [kind],
    returns: field === 'epoch' ? DOUBLE : INTEGER,
    infallible: true,
    implement: (site) => fieldReader(field, kind, zoneOf(site), true),
  }));
}

/** The same overloads, with their results passed through `convert`. */
function converted(
  overloads: Overload[],
  returns: SqlType,
  converter: () => (value: never) => Exact | Text,
): Overload[] {
  return overloads.map((overload) => ({
    ...overload,
    returns,
    implement: (site, result) => {
      const read = overload.implement(site, result);
      const convert = converter();
      return (value) => convert(read(value) as never);
    },
  }));
}

const DATED: readonly Kind[] = ['timestamp', 'timestamptz', 'date'];
const SAMPLE = "TIMESTAMP '2024-03-05 10:30:15.5'";

function fieldFunction(names: string[], summary: string, result: string, overloads: Overload[]): FunctionDescriptor {
  return { names, summary, example: [`${names[0]}(${SAMPLE})`, result], overloads };
}

function naming(field: string, names: readonly string[], first: number): Overload[] {
  return converted(fieldOverloads(field, DATED), TEXT, () => {
    const texts = names.map(textOf);
    return (value: number) => texts[value - first];
  });
}

const wholeSeconds = converted(
  fieldOverloads('microsecond', KINDS),
  INTEGER,
  () => (micros: number) => quotient(micros, SECOND),
);

const epochMilliseconds = DATED.map(
  (kind): Overload => ({
    parameters: [kind],
    returns: INTEGER,
    infallible: true,
    implement: () =>
      kind === 'date'
        ? (days: number) => days * (DAY / MILLISECOND)
        : (timestamp: Exact) => unitsOf(timestamp, MILLISECOND),
  }),
);

export const extractFunctions: readonly FunctionDescriptor[] = [
  {
    names: ['extract'],
    summary:
      'A field of a date, time, timestamp or interval: year, quarter, month, week, day, hour, minute, second, milliseconds, ' +
      'microseconds, dow, isodow, doy, isoyear, decade, century, millennium, epoch, julian, timezone, timezone_hour or timezone_minute.',
    example: [`extract(second FROM ${SAMPLE})`, '15.5'],
    overloads: KINDS.map((kind) => extraction(kind, false)),
  },
  {
    names: ['date_part', 'datepart'],
    summary: 'As extract, but a field that has a fraction is a double.',
    example: [`date_part('hour', ${SAMPLE})`, '10'],
    overloads: KINDS.map((kind) => extraction(kind, true)),
  },
  fieldFunction(['year'], 'The year.', '2024', fieldOverloads('year', [...DATED, 'interval'])),
  fieldFunction(['quarter'], 'The quarter, from 1 to 4.', '1', fieldOverloads('quarter', DATED)),
  fieldFunction(['month'], 'The month, from 1 to 12.', '3', fieldOverloads('month', [...DATED, 'interval'])),
  fieldFunction(['week', 'weekofyear'], 'The ISO 8601 week, from 1 to 53.', '10', fieldOverloads('week', DATED)),
  fieldFunction(['day', 'dayofmonth'], 'The day of the month.', '5', fieldOverloads('day', [...DATED, 'interval'])),
  fieldFunction(['dayofweek'], 'The day of the week, from 0 for Sunday.', '2', fieldOverloads('dow', DATED)),
  fieldFunction(['dayofyear'], 'The day of the year, from 1.', '65', fieldOverloads('doy', DATED)),
  fieldFunction(['hour'], 'The hour.', '10', fieldOverloads('hour', KINDS)),
  fieldFunction(['minute'], 'The minute.', '30', fieldOverloads('minute', KINDS)),
  fieldFunction(['second'], 'The second, without its fraction.', '15', wholeSeconds),
  fieldFunction(['dayname'], 'The English name of the day of the week.', 'Tuesday', naming('dow', DAY_NAMES, 0)),
  fieldFunction(['monthname'], 'The English name of the month.', 'March', naming('month', MONTH_NAMES, 1)),
  fieldFunction(
    ['epoch'],
    'Seconds since 1970, or the seconds in a time or interval.',
    '1709634615.5',
    fieldOverloads('epoch', KINDS),
  ),
  fieldFunction(['epoch_ms'], 'Milliseconds since 1970; or, given those, the timestamp.', '1709634615500', [
    ...epochMilliseconds,
    fallible(['integer'], TIMESTAMP, (milliseconds: Exact) =>
      checkedTimestamp(multiplyUnchecked(milliseconds, MILLISECOND)),
    ),
  ]),
];
