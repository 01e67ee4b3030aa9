import type { FunctionDescriptor, Overload } from '../descriptors.js';
import { quoted, SluiceError } from '../errors.js';
import { fallible } from '../functions/define.js';
import type { Text } from '../text.js';
import { DATE, type Exact, type Interval, TIMESTAMP, TIMESTAMPTZ } from '../types.js';
import { addMonths, dayOfMonth, daysFromCivil, mondayOf, monthNumber, yearOf } from './calendar.js';
import { intervalOf } from './interval.js';
import { checkedTimestamp, DAY, daysOf, floorTo, remainderOf, SECOND, shift, timestampAt } from './micros.js';
import { prepared, zoned, zoneOf } from './overloads.js';
import { findUnit, UNIT_LENGTHS, UNITS, type Unit } from './units.js';
import { argumentZone, offsetOf, toInstant, toWallClock, UTC, type Zone } from './zones.js';

export function unitNamed(name: string): Unit {
  const unit = findUnit(name);
  if (unit) return unit;
  const hint = `The units are ${UNITS.join(', ')}.`;
  throw new SluiceError('INVALID_VALUE', `unknown unit of time ${quoted(name)}`, { hint, value: name });
}

/** The first day of a span of `length` months, where one such span starts at month number `origin`. */
function startOfMonths(days: number, length: number, origin: number): number {
  const months = Math.floor((monthNumber(days) - origin) / length) * length + origin;
  const year = Math.floor(months / 12);
  return daysFromCivil(year, months - year * 12 + 1, 1);
}

function dateTruncator(unit: Unit): (days: number) => number {
  if (unit === 'week') return mondayOf;
  if (unit === 'month') return (days) => days - dayOfMonth(days) + 1;
  if (unit === 'year') return (days) => daysFromCivil(yearOf(days), 1, 1);
  const [part, length] = UNIT_LENGTHS[unit];
  // Centuries and millennia start with year 1, decades with year 0.
  const origin = unit === 'century' || unit === 'millennium' ? 12 : 0;
  return part === 'months' ? (days) => startOfMonths(days, length, origin) : (days) => days;
}

function truncator(unit: Unit): (wallClock: Exact) => Exact {
  const [part, length] = UNIT_LENGTHS[unit];
  if (part === 'micros') return (wallClock) => floorTo(wallClock, length);
  const truncate = dateTruncator(unit);
  return (wallClock) => checkedTimestamp(timestampAt(truncate(daysOf(wallClock)), 0));
}

/** Within a day the offset is kept, so that the two hours which share a wall clock stay apart. */
function zonedTruncator(unit: Unit): (instant: Exact, zone: Zone) => Exact {
  const [part, length] = UNIT_LENGTHS[unit];
  const truncate = truncator(unit);
  if (part !== 'micros') return (instant, zone) => toInstant(truncate(toWallClock(instant, zone)), zone);
  return (instant, zone) => shift(instant, -remainderOf(shift(instant, offsetOf(instant, zone) * SECOND), length));
}

export function truncateInterval({ months, days, micros }: Interval, unit: Unit): Interval {
  if (unit === 'week') throw new SluiceError('INVALID_VALUE', 'an interval cannot be truncated to weeks');
  const [part, length] = UNIT_LENGTHS[unit];
  if (part === 'months') return intervalOf(months - (months % length), 0, 0);
  return intervalOf(months, days, part === 'days' ? 0 : micros - (micros % length));
}

function truncation(
  kind: 'timestamp' | 'timestamptz' | 'date' | 'interval',
  make: (unit: Unit, zone: Zone) => (value: never) => Exact | Interval,
): Overload {
  return {
    parameters: ['text', kind],
    returns: kind === 'date' ? TIMESTAMP : { kind },
    implement: (site) => {
      const truncatorOf = prepared(site, 0, (name) => make(unitNamed(name), zoneOf(site)));
      return (unit: Text, value: never) => truncatorOf(unit)(value);
    },
  };
}

function strideOf({ months, days, micros }: Interval): number {
  const stride = days * DAY + micros;
  if (months === 0 && stride > 0 && stride <= Number.MAX_SAFE_INTEGER) return stride;
  throw new SluiceError(
    'INVALID_VALUE',
    'the width of a bin must be positive, under 285 years, and have no months or years',
    {
      hint: 'time_bucket takes whole months and years.',
    },
  );
}

function bin(width: Interval, timestamp: Exact, origin: Exact): Exact {
  const stride = strideOf(width);
  const past = remainderOf(timestamp, stride) - remainderOf(origin, stride);
  return checkedTimestamp(shift(timestamp, past < 0 ? -past - stride : -past));
}

// Buckets count from a Monday, or for months from a January.
const JANUARY_1_2000 = 10_957;
const MONDAY_JANUARY_3_2000 = JANUARY_1_2000 + 2;

function bucket(width: Interval, timestamp: Exact, origin?: Exact): Exact {
  if (width.months <= 0 || width.days !== 0 || width.micros !== 0) {
    return bin(width, timestamp, origin ?? MONDAY_JANUARY_3_2000 * DAY);
  }
  const first = origin === undefined ? JANUARY_1_2000 : daysOf(origin) - dayOfMonth(daysOf(origin)) + 1;
  const spans = Math.floor((monthNumber(daysOf(timestamp)) - monthNumber(first)) / width.months);
  return checkedTimestamp(timestampAt(addMonths(first, spans * width.months), 0));
}

/** Buckets of days and months follow the wall clock. Shorter ones are of equal length, at the offset of the moment. */
function zonedBucket(width: Interval, instant: Exact, zone: Zone): Exact {
  if (width.months !== 0 || width.days !== 0) return toInstant(bucket(width, toWallClock(instant, zone)), zone);
  const offset = offsetOf(instant, zone) * SECOND;
  return shift(bucket(width, shift(instant, offset)), -offset);
}

export const truncateFunctions: readonly FunctionDescriptor[] = [
  {
    names: ['date_trunc', 'datetrunc'],
    summary:
      'Rounds down to a unit from microsecond to millennium. Weeks start on Monday. A third argument names the time zone.',
    example: ["date_trunc('hour', TIMESTAMP '2024-03-05 10:30:15')", '2024-03-05 10:00:00'],
    overloads: [
      truncation('timestamp', truncator),
      truncation('timestamptz', (unit, zone) => {
        if (zone === UTC) return truncator(unit);
        const truncate = zonedTruncator(unit);
        return (instant: Exact) => truncate(instant, zone);
      }),
      truncation('date', (unit) => {
        const truncate = dateTruncator(unit);
        return (days: number) => checkedTimestamp(timestampAt(truncate(days), 0));
      }),
      truncation('interval', (unit) => (interval: Interval) => truncateInterval(interval, unit)),
      {
        parameters: ['text', 'timestamptz', 'text'],
        returns: TIMESTAMPTZ,
        implement: (site) => {
          const truncatorOf = prepared(site, 0, (name) => zonedTruncator(unitNamed(name)));
          const zoneNamed = prepared(site, 2, argumentZone);
          return (unit: Text, instant: Exact, zone: Text) => truncatorOf(unit)(instant, zoneNamed(zone));
        },
      },
    ],
  },
  {
    names: ['date_bin'],
    summary: 'The start of the bin that holds a timestamp, for bins of one width counted from an origin.',
    example: ["date_bin('15 minutes', TIMESTAMP '2024-03-05 10:44:00', TIMESTAMP '2024-01-01')", '2024-03-05 10:30:00'],
    overloads: [
      fallible(['interval', 'timestamp', 'timestamp'], TIMESTAMP, bin),
      fallible(['interval', 'timestamptz', 'timestamptz'], TIMESTAMPTZ, bin),
    ],
  },
  {
    names: ['time_bucket'],
    summary:
      'As date_bin, but the width may be whole months and the origin left out: it is then Monday 2000-01-03, or for months 2000-01-01.',
    example: ["time_bucket(INTERVAL '5 minutes', TIMESTAMP '2024-03-05 10:44:00')", '2024-03-05 10:40:00'],
    overloads: [
      fallible(['interval', 'timestamp'], TIMESTAMP, bucket),
      zoned(
        ['interval', 'timestamptz'],
        TIMESTAMPTZ,
        (zone) => (width: Interval, instant: Exact) => zonedBucket(width, instant, zone),
      ),
      fallible(['interval', 'date'], DATE, (width: Interval, days: number) =>
        daysOf(bucket(width, timestampAt(days, 0))),
      ),
      fallible(['interval', 'timestamp', 'timestamp'], TIMESTAMP, bucket),
      zoned(
        ['interval', 'timestamptz', 'timestamptz'],
        TIMESTAMPTZ,
        (zone) => (width: Interval, instant: Exact, origin: Exact) =>
          width.months === 0 && width.days === 0
            ? bin(width, instant, origin)
            : toInstant(bucket(width, toWallClock(instant, zone), toWallClock(origin, zone)), zone),
      ),
      fallible(['interval', 'date', 'date'], DATE, (width: Interval, days: number, origin: number) =>
        daysOf(bucket(width, timestampAt(days, 0), timestampAt(origin, 0))),
      ),
    ],
  },
];
