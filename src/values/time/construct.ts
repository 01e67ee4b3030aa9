import type { FunctionDescriptor, Overload, Parameter } from '../descriptors.js';
import { SluiceError } from '../errors.js';
import { fallible } from '../functions/define.js';
import { type Text, textOf } from '../text.js';
import { DATE, type Exact, INTERVAL, type Interval, TIME, TIMESTAMP, TIMESTAMPTZ } from '../types.js';
import { lastDayOfMonth, validDate } from './calendar.js';
import { refuseText, timeCaster } from './casts.js';
import { intervalOf } from './interval.js';
import { checkedTimestamp, HOUR, MINUTE, roundToEven, SECOND, timestampAt, validTime } from './micros.js';
import { prepared, zoned } from './overloads.js';
import { parseInterval } from './parse-interval.js';
import { truncateInterval, unitNamed } from './truncate.js';
import { argumentZone, toInstant, writtenZone } from './zones.js';

// Values built from their parts.

/** A negative year is BC. */
function makeDate(year: Exact, month: Exact, day: Exact): number {
  const days = year === 0 ? undefined : validDate(Number(year) + (year < 0 ? 1 : 0), Number(month), Number(day));
  if (days === undefined) throw new SluiceError('INVALID_VALUE', `there is no date ${year}-${month}-${day}`);
  return days;
}

function makeTime(hour: Exact, minute: Exact, seconds: number): number {
  const time = seconds >= 0 ? validTime(Number(hour), Number(minute), seconds, 0) : undefined;
  if (time === undefined) throw new SluiceError('INVALID_VALUE', `there is no time ${hour}:${minute}:${seconds}`);
  return Number(hour) * HOUR + Number(minute) * MINUTE + roundToEven(seconds * SECOND);
}

type Fields = [year: Exact, month: Exact, day: Exact, hour: Exact, minute: Exact, seconds: number];
const FIELDS: readonly Parameter[] = ['integer', 'integer', 'integer', 'integer', 'integer', 'double'];

function makeTimestamp(...[year, month, day, hour, minute, seconds]: Fields): Exact {
  return checkedTimestamp(timestampAt(makeDate(year, month, day), makeTime(hour, minute, seconds)));
}

/** The order of make_interval's arguments, which a call may also give by name. */
export const MAKE_INTERVAL_ARGUMENTS = ['years', 'months', 'weeks', 'days', 'hours', 'mins', 'secs'] as const;

function makeInterval(...amounts: Exact[]): Interval {
  const [years = 0, months = 0, weeks = 0, days = 0, hours = 0, minutes = 0, seconds = 0] = amounts.map(Number);
  return intervalOf(
    years * 12 + months,
    weeks * 7 + days,
    hours * HOUR + minutes * MINUTE + roundToEven(seconds * SECOND),
  );
}

/** The qualifier is a unit, or a range such as `day to second`. Only `minute to second` reads `1:30` differently. */
function qualifiedReader(qualifier: string): (amount: Text) => Interval {
  const [first, last = first] = qualifier.split(/ to /i).map(unitNamed);
  const hasNoHours = first === 'minute' && last === 'second';
  return (amount) => {
    const text = hasNoHours ? textOf(amount.toString().replace(/(?<![\d:])\d+:\d+(?![\d:])/, '0:$&')) : amount;
    const interval = parseInterval(text, last) ?? refuseText(amount, 'interval');
    return last === 'second' || last === 'week' ? interval : truncateInterval(interval, last);
  };
}

/** An overload that does what a cast to date does. */
function castsToDate(kind: 'timestamp' | 'timestamptz' | 'date' | 'text'): Overload {
  return {
    parameters: [kind],
    returns: DATE,
    infallible: kind !== 'text',
    implement: (site) => timeCaster({ kind }, DATE, site.settings) as (value: never) => number,
  };
}

export const constructFunctions: readonly FunctionDescriptor[] = [
  {
    names: ['make_date'],
    summary: 'A date from year, month and day.',
    example: ['make_date(2024, 3, 5)', '2024-03-05'],
    overloads: [fallible(FIELDS.slice(0, 3), DATE, makeDate)],
  },
  {
    names: ['make_time'],
    summary: 'A time from hour, minute and seconds.',
    example: ['make_time(10, 30, 15.5)', '10:30:15.5'],
    overloads: [fallible(FIELDS.slice(3), TIME, makeTime)],
  },
  {
    names: ['make_timestamp'],
    summary: 'A timestamp from year, month, day, hour, minute and seconds.',
    example: ['make_timestamp(2024, 3, 5, 10, 30, 0)', '2024-03-05 10:30:00'],
    overloads: [fallible(FIELDS, TIMESTAMP, makeTimestamp)],
  },
  {
    names: ['make_timestamptz'],
    summary: "As make_timestamp, on the wall clock of the zone named last, or else the session's.",
    example: ["make_timestamptz(2024, 3, 5, 10, 30, 0, 'Asia/Tokyo')", '2024-03-05 01:30:00+00'],
    overloads: [
      zoned(
        FIELDS,
        TIMESTAMPTZ,
        (zone) =>
          (...fields: Fields) =>
            toInstant(makeTimestamp(...fields), zone),
      ),
      {
        parameters: [...FIELDS, 'text'],
        returns: TIMESTAMPTZ,
        implement: (site) => {
          const zoneNamed = prepared(site, FIELDS.length, (name) => writtenZone(name) ?? argumentZone(name));
          return (year: Exact, month: Exact, day: Exact, hour: Exact, minute: Exact, seconds: number, zone: Text) =>
            toInstant(makeTimestamp(year, month, day, hour, minute, seconds), zoneNamed(zone));
        },
      },
    ],
  },
  {
    names: ['make_interval'],
    summary: 'An interval from years, months, weeks, days, hours, mins and secs. Those left out are 0.',
    example: ['make_interval(0, 1, 0, 2, 3)', '1 mon 2 days 03:00:00'],
    overloads: Array.from({ length: MAKE_INTERVAL_ARGUMENTS.length + 1 }, (_, count) =>
      fallible(
        MAKE_INTERVAL_ARGUMENTS.slice(0, count).map((name) => (name === 'secs' ? 'double' : 'integer')),
        INTERVAL,
        makeInterval,
      ),
    ),
  },
  {
    names: ['interval_of'],
    summary: "What INTERVAL '3' MONTH means: a bare number counts the unit, and anything finer is dropped.",
    example: ["interval_of('3', 'month')", '3 mons'],
    overloads: [
      {
        parameters: ['text', 'text'],
        returns: INTERVAL,
        implement: (site) => {
          const readerOf = prepared(site, 1, qualifiedReader);
          return (amount: Text, qualifier: Text) => readerOf(qualifier)(amount);
        },
      },
    ],
  },
  {
    names: ['date'],
    summary: 'The same as a cast to date.',
    example: ["date(TIMESTAMP '2024-03-05 10:30:00')", '2024-03-05'],
    overloads: (['text', 'timestamp', 'timestamptz', 'date'] as const).map(castsToDate),
  },
  {
    names: ['last_day'],
    summary: 'The last day of the month.',
    example: ["last_day(DATE '2024-02-10')", '2024-02-29'],
    overloads: (['date', 'timestamp', 'timestamptz'] as const).map((kind) => ({
      ...castsToDate(kind),
      implement: (site, result) => {
        const toDate = castsToDate(kind).implement(site, result);
        return (value) => lastDayOfMonth(toDate(value) as number);
      },
    })),
  },
];
