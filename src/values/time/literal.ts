import type { Settings } from '../descriptors.js';
import { textOf } from '../text.js';
import { DAY_NAMES, MONTH_NAMES, validDate } from './calendar.js';
import { daysOf, timeOf } from './micros.js';
import { parseTime } from './parse.js';
import { fixedZone, offsetOf, sessionZone, toWallClock, UTC, writtenZone, type Zone } from './zones.js';

// The looser spellings that a cast accepts, beyond ISO 8601. None leaves the order of day and month in doubt.

/** The parts that a text had. */
export interface Literal {
  readonly days?: number;
  readonly time?: number;
  readonly zone?: Zone;
}

const LONGEST_LITERAL = 128;
const RELATIVE_DAYS = ['yesterday', 'today', 'tomorrow'];

const CLOCK = /(?:^|t|\s)(\d\d?):(\d\d?)(?::(\d\d?)(\.\d+)?)?(?:\s*([ap]m)\b)?/;
const COMPACT_CLOCK = /(?:(?<=^\d{8}|^\d{4}-\d\d-\d\d)[t\s]|^t?)(\d\d)(\d\d)(\d\d)?(\.\d+)?(?=$|[\sz+]|(?<=.{6})-)/;
const ZONE = /^[+-][\d:]+$|^[a-z][\w/+:-]*$/;

export function parseLiteral(source: string, settings: Settings): Literal | undefined {
  const text = source.trim().toLowerCase();
  if (text.length > LONGEST_LITERAL) return undefined;
  if (text === 'epoch') return { days: 0, time: 0, zone: UTC };
  if (text === 'allballs') return { time: 0 };
  if (text === 'now') {
    const zone = fixedZone(offsetOf(settings.now, sessionZone(settings.timezone)));
    const now = toWallClock(settings.now, zone);
    return { days: daysOf(now), time: timeOf(now), zone };
  }

  const clock = CLOCK.exec(text) ?? COMPACT_CLOCK.exec(text);
  const time = clock ? timeOfClock(clock) : undefined;
  if (clock && time === undefined) return undefined;

  const words = (clock ? text.replace(clock[0], ' ') : text).split(/[\s,]+/).filter(Boolean);
  const era = take(words, (word) => (word === 'bc' || word === 'ad' ? word : undefined));
  take(words, (word) => nameNumber(DAY_NAMES, word));
  // Asking Intl about a word is slow, so only a text that may be a date gets that far.
  const mayHaveZone = clock !== null || words.some((word) => /\d{3}/.test(word) || RELATIVE_DAYS.includes(word));
  const zone = take(words, (word) =>
    mayHaveZone && ZONE.test(word) && !isDateWord(word) ? writtenZone(word) : undefined,
  );
  if (words.length === 0) return clock ? { time, zone } : undefined;

  const date = words.join(' ');
  const days = RELATIVE_DAYS.includes(date)
    ? daysOf(toWallClock(settings.now, sessionZone(settings.timezone))) + RELATIVE_DAYS.indexOf(date) - 1
    : daysOfDate(date, era === 'bc');
  return days === undefined ? undefined : { days, time, zone };
}

function timeOfClock([, hour, minute, second = '0', fraction = '', meridiem = '']: string[]): number | undefined {
  return parseTime(textOf(`${hour}:${minute.padStart(2, '0')}:${second.padStart(2, '0')}${fraction}${meridiem}`));
}

/** Removes the first word that `read` makes something of. */
function take<T>(words: string[], read: (word: string) => T | undefined): T | undefined {
  for (const [index, word] of words.entries()) {
    const value = read(word);
    if (value === undefined) continue;
    words.splice(index, 1);
    return value;
  }
  return undefined;
}

/** From 1, for a name in full or cut to three letters or more. */
function nameNumber(names: readonly string[], word: string): number | undefined {
  return (word.length >= 3 && names.findIndex((name) => name.toLowerCase().startsWith(word)) + 1) || undefined;
}

function isDateWord(word: string): boolean {
  return RELATIVE_DAYS.includes(word) || nameNumber(MONTH_NAMES, word.split(/[-/]/)[0]) !== undefined;
}

function daysOfDate(date: string, isBeforeChrist: boolean): number | undefined {
  const parts = /^(\d{4})(\d\d)(\d\d)$/.exec(date)?.slice(1) ?? date.split(/\. |[-/. ]/);
  if (parts.length !== 3) return undefined;
  const named = take(parts, (part) => nameNumber(MONTH_NAMES, part));
  if (!parts.every((part) => /^\d+$/.test(part))) return undefined;
  if (named && parts[0].length <= 2) parts.reverse();
  const [year, month, day] = named ? [Number(parts[0]), named, Number(parts[1])] : parts.map(Number);
  if (parts[0].length < 3 || year === 0) return undefined;
  return validDate(isBeforeChrist ? 1 - year : year, month, day);
}
