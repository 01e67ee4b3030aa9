import { SluiceError } from '../errors.js';

// The proleptic Gregorian calendar on days since 1970-01-01. Year 0 is 1 BC.

export const MONTH_NAMES =
  'January February March April May June July August September October November December'.split(' ');
export const DAY_NAMES = 'Sunday Monday Tuesday Wednesday Thursday Friday Saturday'.split(' ');

export const JULIAN_DAY_OF_1970 = 2_440_588;

/** PostgreSQL's range of timestamps, 4714-11-24 BC to 294276-12-31. Dates share it, so every date is a timestamp. */
const FIRST_DAY = -JULIAN_DAY_OF_1970;
const LAST_DAY = 106_762_939;
const FIRST_YEAR = -4713;
const LAST_YEAR = 294_276;

// Counting from 1 March of a year long ago puts the leap day last and keeps every quotient positive.
const YEARS_BEFORE_ZERO = 6000;
const DAYS_IN_400_YEARS = 146_097;
const DAYS_IN_4_YEARS = 1461;
const DAYS_BEFORE_1970 = 719_468 + (YEARS_BEFORE_ZERO / 400) * DAYS_IN_400_YEARS;

/** The month must be 1 to 12. The day may run past its end. */
export function daysFromCivil(year: number, month: number, day: number): number {
  const marchYear = (year + YEARS_BEFORE_ZERO - (month < 3 ? 1 : 0)) | 0;
  const marchMonth = month < 3 ? month + 9 : month - 3;
  const century = (marchYear / 100) | 0;
  const leapDays = (marchYear >> 2) - century + (century >> 2);
  return marchYear * 365 + leapDays + (((153 * marchMonth + 2) / 5) | 0) + day - 1 - DAYS_BEFORE_1970;
}

/** Year, month and day packed in one small integer, for `civilYear`, `civilMonth` and `civilDay`. */
export function civilFromDays(days: number): number {
  const quarterDays = (4 * (days + DAYS_BEFORE_1970) + 3) | 0;
  const century = (quarterDays / DAYS_IN_400_YEARS) | 0;
  const inCentury = (quarterDays - century * DAYS_IN_400_YEARS) | 3;
  const year = (inCentury / DAYS_IN_4_YEARS) | 0;
  const inYear = (inCentury - year * DAYS_IN_4_YEARS) >> 2;
  const marchMonth = ((5 * inYear + 2) / 153) | 0;
  const day = inYear - (((153 * marchMonth + 2) / 5) | 0) + 1;
  // January and February belong to the next year: 1 when marchMonth > 9, without a branch to mispredict.
  const carry = (marchMonth + 6) >> 4;
  return ((century * 100 + year + carry - YEARS_BEFORE_ZERO) << 9) | ((marchMonth + 3 - 12 * carry) << 5) | day;
}

export const civilYear = (civil: number): number => civil >> 9;
export const civilMonth = (civil: number): number => (civil >> 5) & 15;
export const civilDay = (civil: number): number => civil & 31;

export const yearOf = (days: number): number => civilYear(civilFromDays(days));
export const monthOf = (days: number): number => civilMonth(civilFromDays(days));
export const dayOfMonth = (days: number): number => civilDay(civilFromDays(days));
export const quarterOf = (days: number): number => ((monthOf(days) + 2) / 3) | 0;
export const dayOfYear = (days: number): number => days - daysFromCivil(yearOf(days), 1, 0);

/** Sunday is 0. */
export const dayOfWeek = (days: number): number => ((days + DAYS_BEFORE_1970 + 3) | 0) % 7;
/** Monday is 1. */
export const isoDayOfWeek = (days: number): number => dayOfWeek(days - 1) + 1;
export const mondayOf = (days: number): number => days - dayOfWeek(days - 1);

// An ISO week belongs to the year of its Thursday.
export const isoYearOf = (days: number): number => yearOf(mondayOf(days) + 3);
export const isoWeekOf = (days: number): number => ((dayOfYear(mondayOf(days) + 3) + 6) / 7) | 0;
export const startOfIsoYear = (year: number): number => mondayOf(daysFromCivil(year, 1, 4));

/** Which century or millennium a year is in. The first starts with year 1 and follows number -1. */
export function periodOf(year: number, length: number): number {
  return year > 0 ? Math.ceil(year / length) : Math.ceil(year / length) - 1;
}

export function daysInMonth(year: number, month: number): number {
  if (month !== 2) return 30 + ((month + (month >> 3)) & 1);
  return (year & 3) === 0 && (year % 100 !== 0 || year % 400 === 0) ? 29 : 28;
}

export function lastDayOfMonth(days: number): number {
  const civil = civilFromDays(days);
  return days - civilDay(civil) + daysInMonth(civilYear(civil), civilMonth(civil));
}

export function isDayInRange(days: number): boolean {
  return days >= FIRST_DAY && days <= LAST_DAY;
}

/** Undefined where there is no such day. */
export function validDate(year: number, month: number, day: number): number | undefined {
  if (year < FIRST_YEAR || year > LAST_YEAR || month < 1 || month > 12 || day < 1) return undefined;
  if (day > 28 && day > daysInMonth(year, month)) return undefined;
  const days = daysFromCivil(year, month, day);
  return days < FIRST_DAY ? undefined : days;
}

export function outOfRange(type: string): SluiceError {
  return new SluiceError('OVERFLOW', `${type} out of range`);
}

export function checkedDate(days: number): number {
  if (!isDayInRange(days)) throw outOfRange('date');
  return days;
}

/** Months since the start of year 0. */
export function monthNumber(days: number): number {
  const civil = civilFromDays(days);
  return civilYear(civil) * 12 + civilMonth(civil) - 1;
}

/** A day that the new month lacks becomes its last. */
export function addMonths(days: number, months: number): number {
  const target = monthNumber(days) + months;
  const year = Math.floor(target / 12);
  const month = target - year * 12 + 1;
  if (year < FIRST_YEAR || year > LAST_YEAR) throw outOfRange('timestamp');
  return daysFromCivil(year, month, Math.min(dayOfMonth(days), daysInMonth(year, month)));
}
