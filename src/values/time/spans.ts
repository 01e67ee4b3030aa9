import type { FunctionDescriptor, Overload } from '../descriptors.js';
import { subtractIntegers } from '../exact.js';
import { fallible } from '../functions/define.js';
import type { Text } from '../text.js';
import { BOOLEAN, type Exact, INTEGER, INTERVAL, type Interval } from '../types.js';
import { addInterval } from './arithmetic.js';
import { dayOfMonth, lastDayOfMonth, monthNumber } from './calendar.js';
import { intervalOf, justifyDays, justifyHours, justifyInterval, negateInterval, quotient } from './interval.js';
import { DAY, daysOf, floorTo, SECOND, shift, timeOf, timestampAt, unitsOf } from './micros.js';
import { prepared, zoneOf } from './overloads.js';
import { unitNamed } from './truncate.js';
import { UNIT_LENGTHS, type Unit } from './units.js';
import { offsetOf, toWallClock, UTC, type Zone } from './zones.js';

// What lies between two moments.

/** Field by field on the wall clock, borrowing days from the earlier one's month. */
function age(later: Exact, earlier: Exact, zone: Zone): Interval {
  if (later < earlier) return negateInterval(age(earlier, later, zone));
  const to = toWallClock(later, zone);
  const from = toWallClock(earlier, zone);
  const time = timeOf(to) - timeOf(from);
  const days = dayOfMonth(daysOf(to)) - dayOfMonth(daysOf(from)) - (time < 0 ? 1 : 0);
  const months = monthNumber(daysOf(to)) - monthNumber(daysOf(from));
  if (days >= 0) return intervalOf(months, days, timeOf(time));
  return intervalOf(months - 1, days + dayOfMonth(lastDayOfMonth(daysOf(from))), timeOf(time));
}

function ages(kind: 'timestamp' | 'timestamptz'): Overload[] {
  return [
    {
      parameters: [kind, kind],
      returns: INTERVAL,
      infallible: true,
      implement: (site) => {
        const zone = kind === 'timestamp' ? UTC : zoneOf(site);
        return (later: Exact, earlier: Exact) => age(later, earlier, zone);
      },
    },
    {
      parameters: [kind],
      returns: INTERVAL,
      infallible: true,
      implement: (site) => {
        const zone = kind === 'timestamp' ? UTC : zoneOf(site);
        const midnight = floorTo(toWallClock(site.settings.now, zoneOf(site)), DAY);
        return (earlier: Exact) => age(midnight, toWallClock(earlier, zone), UTC);
      },
    },
  ];
}

/** Counts the starts of a unit after one instant, up to and including another. */
function boundaryCounter(unit: Unit, zone: Zone): (from: Exact, to: Exact) => Exact {
  const [part, length] = UNIT_LENGTHS[unit];
  if (unit === 'microsecond') return (from, to) => subtractIntegers(to, from);
  if (part === 'micros') {
    // One offset for both, so that a change of the clocks adds no hour.
    return (from, to) => {
      const offset = offsetOf(from, zone) * SECOND;
      return unitsOf(shift(to, offset), length) - unitsOf(shift(from, offset), length);
    };
  }
  const dayOf = (instant: Exact): number => daysOf(toWallClock(instant, zone));
  if (part === 'days') return (from, to) => quotient(dayOf(to) - dayOf(from), length);
  const number = (instant: Exact): number => Math.floor(monthNumber(dayOf(instant)) / length);
  return (from, to) => number(to) - number(from);
}

function difference(kind: 'timestamp' | 'timestamptz' | 'date'): Overload {
  return {
    parameters: ['text', kind, kind],
    returns: INTEGER,
    implement: (site) => {
      const zone = kind === 'timestamptz' ? zoneOf(site) : UTC;
      const counterOf = prepared(site, 0, (name) => boundaryCounter(unitNamed(name), zone));
      if (kind !== 'date') return (unit: Text, from: Exact, to: Exact) => counterOf(unit)(from, to);
      return (unit: Text, from: number, to: number) => counterOf(unit)(timestampAt(from, 0), timestampAt(to, 0));
    },
  };
}

type End = Exact | null;

/** Each period holds its start but not its end. With one end unknown, the other may still decide. */
function overlaps(a1: End, a2: End, b1: End, b2: End): boolean | null {
  const [aStart, aEnd] = ordered(a1, a2);
  const [bStart, bEnd] = ordered(b1, b2);
  if (aStart === null || bStart === null) return null;
  const [laterStart, earlierEnd] = aStart > bStart ? [aStart, bEnd] : [bStart, aEnd];
  if (aStart !== bStart && earlierEnd !== null && laterStart < earlierEnd) return true;
  return aEnd === null || bEnd === null ? null : aStart === bStart;
}

const ordered = (a: End, b: End): [End, End] => (a === null || (b !== null && a > b) ? [b, a] : [a, b]);

/** Either period may give its length in place of its end. */
function overlapping(kind: 'timestamp' | 'timestamptz' | 'time'): Overload[] {
  const ends = [kind, 'interval'] as const;
  const implement: Overload['implement'] = (site) => {
    const zone = kind === 'timestamptz' ? zoneOf(site) : UTC;
    const endOf = (start: End, end: End | Interval): End => {
      if (typeof end !== 'object' || end === null) return end;
      if (start === null) return null;
      return kind === 'time' ? timeOf(shift(start, end.micros)) : addInterval(start, end, zone);
    };
    return (a: End, aEnd: End | Interval, b: End, bEnd: End | Interval) =>
      overlaps(a, endOf(a, aEnd), b, endOf(b, bEnd));
  };
  return ends.flatMap((first) =>
    ends.map((second) => ({ parameters: [kind, first, kind, second], returns: BOOLEAN, takesNulls: true, implement })),
  );
}

export const spanFunctions: readonly FunctionDescriptor[] = [
  {
    names: ['age'],
    summary:
      'The years, months, days and time from the second timestamp to the first, or from a single one to the start of today.',
    example: ["age(TIMESTAMP '2024-03-05', TIMESTAMP '1990-06-20')", '33 years 8 mons 15 days'],
    overloads: [...ages('timestamp'), ...ages('timestamptz')],
  },
  {
    names: ['date_diff', 'datediff'],
    summary:
      'How many times a new unit begins on the way from one date or timestamp to another. Weeks are whole spans of seven days.',
    example: ["date_diff('month', DATE '2024-01-31', DATE '2024-03-01')", '2'],
    overloads: (['timestamp', 'timestamptz', 'date'] as const).map(difference),
  },
  {
    names: ['overlaps'],
    summary: 'Whether two periods share a moment. Each is a start and an end or a length; the end is not part of it.',
    example: ["(DATE '2024-01-01', DATE '2024-02-01') OVERLAPS (DATE '2024-01-31', INTERVAL '1 week')", 'true'],
    overloads: (['timestamp', 'timestamptz', 'time'] as const).flatMap(overlapping),
  },
  {
    names: ['justify_hours'],
    summary: 'Turns each 24 hours of an interval into a day.',
    example: ["justify_hours(INTERVAL '50 hours')", '2 days 02:00:00'],
    overloads: [fallible(['interval'], INTERVAL, justifyHours)],
  },
  {
    names: ['justify_days'],
    summary: 'Turns each 30 days of an interval into a month.',
    example: ["justify_days(INTERVAL '65 days')", '2 mons 5 days'],
    overloads: [fallible(['interval'], INTERVAL, justifyDays)],
  },
  {
    names: ['justify_interval'],
    summary: 'Does both justify_hours and justify_days, and gives all parts one sign.',
    example: ["justify_interval(INTERVAL '1 month -1 hour')", '29 days 23:00:00'],
    overloads: [fallible(['interval'], INTERVAL, justifyInterval)],
  },
];
