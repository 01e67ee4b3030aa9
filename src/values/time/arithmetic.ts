import type { FunctionDescriptor, Overload } from '../descriptors.js';
import { fallible, infallible } from '../functions/define.js';
import { DATE, type Exact, INTEGER, INTERVAL, type Interval, TIME, TIMESTAMP, TIMESTAMPTZ } from '../types.js';
import { addMonths, checkedDate } from './calendar.js';
import { addIntervals, divideInterval, intervalOf, justifyHours, negateInterval, scaleInterval } from './interval.js';
import { checkedTimestamp, daysOf, shift, timeOf, timestampAt } from './micros.js';
import { zoned } from './overloads.js';
import { toInstant, toWallClock, UTC, type Zone } from './zones.js';

/** Months and then days move the wall clock; the rest is elapsed time. `sign` is -1 to subtract. */
export function addInterval(timestamp: Exact, { months, days, micros }: Interval, zone: Zone, sign = 1): Exact {
  let moved = timestamp;
  if (months !== 0) moved = moveDate(moved, sign * months, 0, zone);
  if (days !== 0) moved = moveDate(moved, 0, sign * days, zone);
  return checkedTimestamp(shift(moved, sign * micros));
}

function moveDate(instant: Exact, months: number, days: number, zone: Zone): Exact {
  const wallClock = toWallClock(instant, zone);
  const date = months === 0 ? daysOf(wallClock) + days : addMonths(daysOf(wallClock), months);
  return toInstant(checkedTimestamp(timestampAt(date, timeOf(wallClock))), zone);
}

function elapsed(later: Exact, earlier: Exact): Interval {
  return justifyHours({ months: 0, days: daysOf(later) - daysOf(earlier), micros: timeOf(later) - timeOf(earlier) });
}

/** The overloads that `+` and `-` share. */
function moves(sign: number): Overload[] {
  return [
    fallible(['date', 'integer'], DATE, (days: number, count: Exact) => checkedDate(days + sign * Number(count))),
    fallible(['date', 'interval'], TIMESTAMP, (days: number, by: Interval) =>
      addInterval(timestampAt(days, 0), by, UTC, sign),
    ),
    fallible(['timestamp', 'interval'], TIMESTAMP, (wallClock: Exact, by: Interval) =>
      addInterval(wallClock, by, UTC, sign),
    ),
    zoned(
      ['timestamptz', 'interval'],
      TIMESTAMPTZ,
      (zone) => (instant: Exact, by: Interval) => addInterval(instant, by, zone, sign),
    ),
    infallible(['time', 'interval'], TIME, (time: number, by: Interval) => timeOf(shift(time, sign * by.micros))),
  ];
}

function eitherOrder(overload: Overload): Overload[] {
  const swapped: Overload = {
    ...overload,
    parameters: overload.parameters.toReversed(),
    implement: (site, result) => {
      const run = overload.implement(site, result);
      return (a, b) => run(b, a);
    },
  };
  return [overload, swapped];
}

export const arithmeticFunctions: readonly FunctionDescriptor[] = [
  {
    names: ['+'],
    summary: 'Adds days or a time to a date, or an interval to a date, time, timestamp or interval.',
    example: ["DATE '2024-01-31' + INTERVAL '1 month'", '2024-02-29 00:00:00'],
    overloads: [
      fallible(['interval', 'interval'], INTERVAL, addIntervals),
      ...[
        ...moves(1),
        fallible(['date', 'time'], TIMESTAMP, (days: number, time: number) =>
          checkedTimestamp(timestampAt(days, time)),
        ),
      ].flatMap(eitherOrder),
    ],
  },
  {
    names: ['-'],
    summary: 'Subtracts days or an interval. Two dates differ by days; two times or timestamps by an interval.',
    example: ["DATE '2024-03-01' - DATE '2024-02-01'", '29'],
    overloads: [
      infallible(['date', 'date'], INTEGER, (a: number, b: number) => a - b),
      infallible(['timestamp', 'timestamp'], INTERVAL, elapsed),
      infallible(['timestamptz', 'timestamptz'], INTERVAL, elapsed),
      infallible(['time', 'time'], INTERVAL, (a: number, b: number) => intervalOf(0, 0, a - b)),
      fallible(['interval', 'interval'], INTERVAL, (a: Interval, b: Interval) => addIntervals(a, negateInterval(b))),
      ...moves(-1),
      fallible(['interval'], INTERVAL, negateInterval),
    ],
  },
  {
    names: ['*'],
    summary: 'Multiplies an interval by a number.',
    example: ["INTERVAL '1 month' * 1.5", '1 mon 15 days'],
    overloads: eitherOrder(fallible(['interval', 'double'], INTERVAL, scaleInterval)),
  },
  {
    names: ['/'],
    summary: 'Divides an interval by a number.',
    example: ["INTERVAL '1 day' / 4", '06:00:00'],
    overloads: [fallible(['interval', 'double'], INTERVAL, divideInterval)],
  },
];
