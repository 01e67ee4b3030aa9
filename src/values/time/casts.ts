import type { Settings } from '../descriptors.js';
import { quoted, SluiceError } from '../errors.js';
import type { Text } from '../text.js';
import type { Exact, Interval, SqlType, TypeKind, Value } from '../types.js';
import { intervalOf } from './interval.js';
import { parseLiteral } from './literal.js';
import { daysOf, isTimestampInRange, timeOf, timestampAt } from './micros.js';
import { parseDate, parseInterval, parseTime, parseTimestamp, parseTimestamptz } from './parse.js';
import { sessionZone, toInstant, toWallClock } from './zones.js';

type Caster = (value: never) => Value;

/** A cast to or from a date, time, timestamp or interval, other than to text. Undefined where there is none. */
export function timeCaster(from: SqlType, to: SqlType, settings: Settings): Caster | undefined {
  if (from.kind === 'text' || from.kind === 'unknown') return textCaster(to.kind, settings);
  const zone = sessionZone(settings.timezone);
  switch (`${from.kind} to ${to.kind}`) {
    case 'date to date':
    case 'time to time':
    case 'timestamp to timestamp':
    case 'timestamptz to timestamptz':
    case 'interval to interval':
      return (value: Value) => value;
    case 'date to timestamp':
      return (days: number) => timestampAt(days, 0);
    case 'date to timestamptz':
      return (days: number) => toInstant(timestampAt(days, 0), zone);
    case 'timestamp to date':
      return daysOf;
    case 'timestamp to time':
      return timeOf;
    case 'timestamp to timestamptz':
      return (wallClock: Exact) => toInstant(wallClock, zone);
    case 'timestamptz to date':
      return (instant: Exact) => daysOf(toWallClock(instant, zone));
    case 'timestamptz to time':
      return (instant: Exact) => timeOf(toWallClock(instant, zone));
    case 'timestamptz to timestamp':
      return (instant: Exact) => toWallClock(instant, zone);
    case 'time to interval':
      return (time: number) => intervalOf(0, 0, time);
    case 'interval to time':
      return (interval: Interval) => timeOf(interval.micros);
    default:
      return undefined;
  }
}

function textCaster(kind: TypeKind, settings: Settings): ((text: Text) => Value) | undefined {
  switch (kind) {
    case 'date':
      return (text) => parseDate(text) ?? castLiteral(text, kind, settings);
    case 'time':
      return (text) => parseTime(text) ?? castLiteral(text, kind, settings);
    case 'timestamp':
      return (text) => parseTimestamp(text) ?? castLiteral(text, kind, settings);
    case 'timestamptz':
      return (text) => parseTimestamptz(text, settings.timezone) ?? castLiteral(text, kind, settings);
    case 'interval':
      return (text) => parseInterval(text) ?? refuseText(text, kind);
    default:
      return undefined;
  }
}

/** As in PostgreSQL, parts that the type does not hold are dropped. */
function castLiteral(text: Text, kind: TypeKind, settings: Settings): Exact {
  const { days, time, zone } = parseLiteral(text.toString(), settings) ?? {};
  if (kind === 'time') return time ?? refuseText(text, kind);
  if (days === undefined) return refuseText(text, kind);
  if (kind === 'date') return days;
  const wallClock = timestampAt(days, time ?? 0);
  const value = kind === 'timestamp' ? wallClock : toInstant(wallClock, zone ?? sessionZone(settings.timezone));
  return isTimestampInRange(value) ? value : refuseText(text, kind);
}

export function refuseText(text: Text, kind: TypeKind): never {
  const value = text.toString();
  const hint = hintFor(value);
  throw new SluiceError('INVALID_VALUE', `${quoted(value)} is not a valid ${kind}`, hint ? { value, hint } : { value });
}

function hintFor(value: string): string | undefined {
  if (/^\s*[+-]?infinity\s*$/i.test(value)) return 'Infinite dates, timestamps and intervals are not supported.';
  const [, separator, year] = /^\s*\d\d?([-/.])\d\d?\1(\d+)/.exec(value) ?? [];
  if (!year) return undefined;
  const format = ['%d', '%m', year.length > 2 ? '%Y' : '%y'].join(separator);
  return `Say which part is the day and which the month, as in strptime(value, '${format}').`;
}
