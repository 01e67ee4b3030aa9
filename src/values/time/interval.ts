import { divisionByZero } from '../exact.js';
import type { Interval } from '../types.js';
import { outOfRange } from './calendar.js';
import { DAY, roundToEven, SECOND, SECONDS_PER_DAY } from './micros.js';

export const DAYS_PER_MONTH = 30;

// The fields of an interval divide towards zero. Neither of these gives -0.
export const quotient = (value: number, divisor: number): number => Math.trunc(value / divisor) + 0;
export const rest = (value: number, divisor: number): number => value - quotient(value, divisor) * divisor;

/** Months and days have 32 bits. The time part must be a safe integer, which is about 2.5 million hours. */
export function validInterval(months: number, days: number, micros: number): Interval | undefined {
  if ((months | 0) !== months || (days | 0) !== days || !Number.isSafeInteger(micros)) return undefined;
  return { months: months | 0, days: days | 0, micros: micros + 0 };
}

export function intervalOf(months: number, days: number, micros: number): Interval {
  const interval = validInterval(months, days, micros);
  if (!interval) throw outOfRange('interval');
  return interval;
}

export function addIntervals(a: Interval, b: Interval): Interval {
  return intervalOf(a.months + b.months, a.days + b.days, a.micros + b.micros);
}

export function negateInterval({ months, days, micros }: Interval): Interval {
  return intervalOf(-months, -days, -micros);
}

export function scaleInterval({ months, days, micros }: Interval, factor: number): Interval {
  return spillFractions(months * factor, days * factor, micros * factor);
}

export function divideInterval({ months, days, micros }: Interval, divisor: number): Interval {
  if (divisor === 0) divisionByZero();
  return spillFractions(months / divisor, days / divisor, micros / divisor);
}

const toSixPlaces = (value: number): number => roundToEven(value * 1e6) / 1e6;

/** A fraction of a month becomes days and a fraction of a day becomes time, rounded where PostgreSQL rounds. */
function spillFractions(months: number, days: number, micros: number): Interval {
  const spiltDays = toSixPlaces((months % 1) * DAYS_PER_MONTH);
  const spiltSeconds = toSixPlaces(((days % 1) + spiltDays - Math.trunc(spiltDays)) * SECONDS_PER_DAY);
  return intervalOf(
    Math.trunc(months),
    Math.trunc(days) + Math.trunc(spiltDays) + Math.trunc(spiltSeconds / SECONDS_PER_DAY),
    roundToEven(micros + (spiltSeconds % SECONDS_PER_DAY) * SECOND),
  );
}

/** By length, with a month as 30 days and a day as 24 hours. Negative, zero or positive. */
export function compareIntervals(a: Interval, b: Interval): number {
  const aDays = Math.floor(a.micros / DAY);
  const bDays = Math.floor(b.micros / DAY);
  const days = (a.months - b.months) * DAYS_PER_MONTH + (a.days - b.days) + (aDays - bDays);
  return days || a.micros - aDays * DAY - (b.micros - bDays * DAY);
}

/** Turns each 24 hours into a day, and gives days and time one sign. */
export function justifyHours({ months, days, micros }: Interval): Interval {
  const [wholeDays, rest] = carry(days, micros, DAY);
  return intervalOf(months, wholeDays, rest);
}

/** Turns each 30 days into a month, and gives months and days one sign. */
export function justifyDays({ months, days, micros }: Interval): Interval {
  const [wholeMonths, rest] = carry(months, days, DAYS_PER_MONTH);
  return intervalOf(wholeMonths, rest, micros);
}

export function justifyInterval({ months, days, micros }: Interval): Interval {
  const [wholeDays, rest] = carry(months * DAYS_PER_MONTH + days, micros, DAY);
  return justifyDays({ months: 0, days: wholeDays, micros: rest });
}

function carry(large: number, small: number, ratio: number): [large: number, small: number] {
  const whole = large + quotient(small, ratio);
  const left = rest(small, ratio);
  const borrowed = whole * left < 0 ? Math.sign(whole) : 0;
  return [whole - borrowed, left + borrowed * ratio];
}
