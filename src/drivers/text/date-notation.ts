import { type Text, textOf } from '../../values/text.js';
import { MONTH_NAMES, validDate } from '../../values/time/calendar.js';
import { SECOND } from '../../values/time/micros.js';
import { parseTime } from '../../values/time/parse.js';
import { isDigit } from '../../values/time/scan.js';
import { parseOffset } from '../../values/time/zones.js';

export type DateOrder = 'day-first' | 'month-first';

/** A date as someone wrote it, taken apart. */
export interface WrittenDate {
  /** Days since 1970 under each order, where the calendar has that day. They are the same unless the order matters. */
  readonly dayFirst: number | undefined;
  readonly monthFirst: number | undefined;
  /** The century is left out, so the days above only say that this could be a date. */
  readonly hasShortYear: boolean;
  /** Microseconds since midnight. */
  readonly time: number | undefined;
  /** Seconds east of Greenwich. */
  readonly offset: number | undefined;
}

const YEAR_FIRST = /^(\d{4})([-/.])(\d\d?)\2(\d\d?)(?!\d)/;
const YEAR_LAST = /^(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)(?!\d)/;
const WEEKDAY = /^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6},? /i;
const DAY_THEN_NAME = /^(\d\d?)(?:st|nd|rd|th|\.)?([-/ ])([a-z]{3,9})\.?,?\2(\d{4}|\d\d)(?!\d)/i;
const NAME_THEN_DAY = /^([a-z]{3,9})\.?[-/ ](\d\d?)(?:st|nd|rd|th)?(?:, ?|[-/ ])(\d{4})(?!\d)/i;
const CLOCK_AND_OFFSET = /^(?:T|:|,? +)(\d.*?)(?: ?(Z|UTC|GMT|[-+]\d\d(?::?\d\d)?))?$/;
const LONGEST_DATE = 64;

/** A date in any usual spelling, perhaps with a time and an offset. */
export function readDate(value: string): WrittenDate | undefined {
  if (value.length > LONGEST_DATE) return undefined;
  let match = YEAR_LAST.exec(value);
  if (match) {
    const isVersionNumber = match[2] === '.' && match[4].length === 2 && match[0].length < 8;
    return isVersionNumber ? undefined : dateFrom(match, match[4], Number(match[3]), Number(match[1]), true);
  }
  match = YEAR_FIRST.exec(value);
  if (match) return dateFrom(match, match[1], Number(match[3]), Number(match[4]), false);
  if (!/[a-z]{3}/i.test(value)) return undefined;
  const named = value.replace(WEEKDAY, '');
  match = DAY_THEN_NAME.exec(named);
  if (match) return dateFrom(match, match[4], monthNamed(match[3]), Number(match[1]), false);
  match = NAME_THEN_DAY.exec(named);
  return match ? dateFrom(match, match[3], monthNamed(match[1]), Number(match[2]), false) : undefined;
}

const PADDED_DATE = '31/12/2024'.length;
const PADDED_MINUTE = '31/12/2024 23:59'.length;
const PADDED_SECOND = '31/12/2024 23:59:59'.length;
const [SPACE, MINUS, SLASH, COLON] = [0x20, 0x2d, 0x2f, 0x3a];

/** NaN unless both are digits. */
function twoDigits(buffer: Uint8Array, at: number): number {
  return isDigit(buffer[at]) && isDigit(buffer[at + 1]) ? (buffer[at] - ZERO) * 10 + buffer[at + 1] - ZERO : Number.NaN;
}

/** What `readDate` gives for the commonest spellings with the year last, with no string made. */
export function readPaddedDate({ bytes: { buffer }, start, end }: Text): WrittenDate | undefined {
  const length = end - start;
  const between = buffer[start + 2];
  // A minus sign, a point or a slash.
  if (length < PADDED_DATE || between < MINUS || between > SLASH || buffer[start + 5] !== between) return undefined;
  const first = twoDigits(buffer, start);
  const second = twoDigits(buffer, start + 3);
  const year = 100 * twoDigits(buffer, start + 6) + twoDigits(buffer, start + 8);
  if (!(year > 0 && first + second > 0)) return undefined;
  let time: number | undefined;
  if (length > PADDED_DATE) {
    const hasSeconds = length === PADDED_SECOND && buffer[start + PADDED_MINUTE] === COLON;
    if (!hasSeconds && length !== PADDED_MINUTE) return undefined;
    if (buffer[start + PADDED_DATE] !== SPACE || buffer[start + 13] !== COLON) return undefined;
    const hour = twoDigits(buffer, start + 11);
    const minute = twoDigits(buffer, start + 14);
    const seconds = hasSeconds ? twoDigits(buffer, start + 17) : 0;
    if (!(hour < 24 && minute < 60 && seconds < 60)) return undefined;
    time = ((hour * 60 + minute) * 60 + seconds) * SECOND;
  }
  const dayFirst = validDate(year, second, first);
  const monthFirst = validDate(year, first, second);
  if (dayFirst === undefined && monthFirst === undefined) return undefined;
  return { dayFirst, monthFirst, hasShortYear: false, time, offset: undefined };
}

function dateFrom(
  match: RegExpExecArray,
  year: string,
  month: number,
  day: number,
  maySwap: boolean,
): WrittenDate | undefined {
  if (year === '0000') return undefined;
  const dayFirst = validDate(Number(year), month, day);
  const monthFirst = maySwap ? validDate(Number(year), day, month) : dayFirst;
  if (dayFirst === undefined && monthFirst === undefined) return undefined;
  const hasShortYear = year.length === 2;
  if (match[0].length === match.input.length) {
    return { dayFirst, monthFirst, hasShortYear, time: undefined, offset: undefined };
  }
  const rest = CLOCK_AND_OFFSET.exec(match.input.slice(match[0].length));
  if (rest === null) return undefined;
  const zone: string | undefined = rest[2];
  const time = readClock(rest[1]);
  const offset = zone === undefined ? undefined : /^[A-Z]/.test(zone) ? 0 : parseOffset(zone);
  if (time === undefined || (zone !== undefined && offset === undefined)) return undefined;
  return { dayFirst, monthFirst, hasShortYear, time, offset };
}

const NAME_STARTS = 'jan feb mar apr may jun jul aug sep oct nov dec mon tue wed thu fri sat sun'.split(' ');

/** Whether a value in lower case starts like the name of a month or a weekday. */
export function startsWithDateName(lower: string): boolean {
  return NAME_STARTS.includes(lower.slice(0, 3));
}

/** Some systems put a narrow no-break space before AM and PM. */
export function readClock(value: string): number | undefined {
  return parseTime(textOf(value.replace('\u202f', ' ')));
}

/** From 1, or 0 for no month. */
function monthNamed(name: string): number {
  const spelled = name[0].toUpperCase() + name.slice(1).toLowerCase();
  if (spelled.length > 3 && spelled !== 'Sept') return MONTH_NAMES.indexOf(spelled) + 1;
  return MONTH_NAMES.findIndex((month) => month.startsWith(spelled)) + 1;
}

const MICROSECOND_DIGITS = 6;
const SHORTEST_FINE_CLOCK = '0:00:00.0000001'.length;
const ZERO = 0x30;

/** Whether a time or timestamp has digits, other than zeros, below a microsecond. */
export function isTooFine({ bytes: { buffer }, start, end }: Text): boolean {
  if (end - start < SHORTEST_FINE_CLOCK) return false;
  for (let i = start, digits = 0; i < end; i++) {
    digits = isDigit(buffer[i]) ? digits + 1 : 0;
    if (digits > MICROSECOND_DIGITS && buffer[i] !== ZERO) return true;
  }
  return false;
}
