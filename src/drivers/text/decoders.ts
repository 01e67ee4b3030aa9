import type { Settings } from '../../values/descriptors.js';
import { unsupported } from '../../values/errors.js';
import { fitsDecimal, fitsInteger, numeralAt, parseNumeral } from '../../values/exact.js';
import type { Text } from '../../values/text.js';
import { daysOf, SECOND, timestampAt } from '../../values/time/micros.js';
import {
  parseDate,
  parseInterval,
  parseTime,
  parseTimestamp,
  parseTimestamptz,
  type TimestampKind,
} from '../../values/time/parse.js';
import { formatKind, strptimeParser } from '../../values/time/pattern.js';
import { hasWord } from '../../values/time/scan.js';
import { sessionZone, toInstant } from '../../values/time/zones.js';
import { type Exact, MAX_DIGITS, type SqlType, scaleOf, typeName, type Value } from '../../values/types.js';
import { type DateOrder, isTooFine, readClock, readDate, readPaddedDate, type WrittenDate } from './date-notation.js';
import { dateFacts, FACTS_OF_KIND } from './evidence.js';
import {
  type DecimalMark,
  doubleOf,
  exactOf,
  fitsDouble,
  readLongExact,
  readNonFinite,
  readNumber,
  readShortExact,
  wholeDigits,
} from './number-notation.js';
import { provenMark, type Reading } from './reading.js';

export type Decoder = (text: Text) => Value | undefined;

/**
 * Takes every trimmed spelling whose value the type holds in full. Where the reading leaves the decimal mark or the
 * order of dates open, it refuses values that depend on them.
 */
export function fullDecoder({ type, mark, order }: Reading, formats: readonly string[], settings: Settings): Decoder {
  switch (type.kind) {
    case 'boolean':
      return (text) => readTruth(text.toString());
    case 'integer':
    case 'decimal':
    case 'double':
      return (text) => decodeNumber(text.toString(), type, mark);
    case 'date':
    case 'timestamp':
    case 'timestamptz':
      return dateDecoder(type.kind, order, formats, settings);
    case 'time':
      return (text) => readClock(text.toString());
    case 'interval':
      return (text) => parseInterval(text);
    case 'json':
      return (text) => (isJson(text.toString()) ? text : undefined);
    default:
      throw unsupported(`reading a field of a text file as ${typeName(type)}`, {
        hint: 'Read it as text, and cast it.',
      });
  }
}

/** Takes the usual spellings with little work, and only those that are no news to a column with these facts. */
export function quickDecoder({ type, mark, order }: Reading, facts: number, settings: Settings): Decoder {
  switch (type.kind) {
    case 'boolean':
      return (text) => (isWord(text, 'true') ? true : isWord(text, 'false') ? false : undefined);
    case 'integer':
    case 'decimal':
      return quickExactDecoder(type, mark ?? '.', provenMark(facts) !== undefined && scaleOf(type) > 0);
    case 'double':
      return (text) => {
        const number = readNumber(text.toString(), mark ?? '.');
        return number && !number.isGrouped && !number.isCodeLike && fitsDouble(number) ? doubleOf(number) : undefined;
      };
    case 'date':
    case 'timestamp':
    case 'timestamptz': {
      const iso = isoDecoder(type.kind, settings);
      const written = writtenDateDecoder(type.kind, order, settings);
      return (text) => {
        if (isTooFine(text)) return undefined;
        const padded = readPaddedDate(text);
        const value = padded ? undefined : iso(text);
        const date = padded ?? (value === undefined ? readDate(text.toString()) : undefined);
        return date !== undefined && (dateFacts(date) & ~facts) === 0 ? written(date) : value;
      };
    }
    case 'time':
      return (text) => (isTooFine(text) ? undefined : parseTime(text));
    default:
      return () => undefined;
  }
}

function isWord({ bytes, start, end }: Text, word: string): boolean {
  return end - start === word.length && hasWord(bytes.buffer, start, end, word);
}

function quickExactDecoder(type: SqlType, mark: DecimalMark, takesGroups: boolean): Decoder {
  const scale = scaleOf(type);
  const markByte = mark.charCodeAt(0);
  return (text) => {
    const short = readShortExact(text, markByte, scale);
    if (!Number.isNaN(short)) return short;
    const long = readLongExact(text, markByte, scale);
    if (long !== undefined) return type.kind === 'integer' && !fitsInteger(long) ? undefined : long;
    const number = readNumber(text.toString(), mark);
    if (number === undefined || number.isCodeLike || number.exponent !== '') return undefined;
    if (number.isGrouped && !takesGroups) return undefined;
    if (number.fraction.length > scale || wholeDigits(number) + scale > MAX_DIGITS) return undefined;
    const value = exactOf(number, scale);
    return type.kind === 'integer' && !fitsInteger(value) ? undefined : value;
  };
}

function decodeNumber(value: string, type: SqlType, mark: DecimalMark | undefined): Value | undefined {
  if (mark === undefined && value.includes(',') && readNumber(value, ',') !== undefined) return undefined;
  const number = readNumber(value, mark ?? '.');
  if (type.kind === 'double') {
    if (number === undefined) return readNonFinite(value);
    return Number.isFinite(doubleOf(number)) ? doubleOf(number) : undefined;
  }
  const numeral = number && parseNumeral(`${number.sign}${number.whole}.${number.fraction}${number.exponent}`);
  if (numeral === undefined) return undefined;
  const excess = numeral.scale - scaleOf(type);
  if (excess > 0 && /[1-9]/.test(String(numeral.digits).slice(-excess))) return undefined;
  const exact = numeralAt(numeral, scaleOf(type));
  return (type.kind === 'integer' ? fitsInteger(exact) : fitsDecimal(exact)) ? exact : undefined;
}

function readTruth(value: string): boolean | undefined {
  return /^(?:t|true|y|yes|on|1)$/i.test(value) ? true : /^(?:f|false|n|no|off|0)$/i.test(value) ? false : undefined;
}

function isJson(value: string): boolean {
  try {
    JSON.parse(value);
    return true;
  } catch {
    return false;
  }
}

function isoDecoder(kind: TimestampKind, { timezone }: Settings): Decoder {
  if (kind === 'timestamptz') return (text) => parseTimestamptz(text, timezone);
  return kind === 'date' ? parseDate : parseTimestamp;
}

function dateDecoder(
  kind: TimestampKind,
  order: DateOrder | undefined,
  formats: readonly string[],
  settings: Settings,
): Decoder {
  const patterns = formats
    .filter((format) => (FACTS_OF_KIND[formatKind(format)] & ~FACTS_OF_KIND[kind]) === 0)
    .map((format) => strptimeParser(format, kind === 'timestamptz' ? settings.timezone : 'UTC'));
  const iso = isoDecoder(kind, settings);
  const written = writtenDateDecoder(kind, order, settings);
  return (text) => {
    for (const pattern of patterns) {
      const timestamp = pattern(text);
      if (timestamp !== undefined) return kind === 'date' ? daysOf(timestamp) : timestamp;
    }
    const value = iso(text);
    const date = value === undefined ? readDate(text.toString()) : undefined;
    return date === undefined ? value : written(date);
  };
}

function writtenDateDecoder(
  kind: TimestampKind,
  order: DateOrder | undefined,
  settings: Settings,
): (date: WrittenDate) => Exact | undefined {
  const zone = sessionZone(kind === 'timestamptz' ? settings.timezone : 'UTC');
  return (date) => {
    const days = daysUnder(date, order);
    const { time, offset } = date;
    if (days === undefined || date.hasShortYear) return undefined;
    if (kind === 'date') return time === undefined ? days : undefined;
    if (offset === undefined) return toInstant(timestampAt(days, time ?? 0), zone);
    return kind === 'timestamptz' ? timestampAt(days, (time ?? 0) - offset * SECOND) : undefined;
  };
}

function daysUnder({ dayFirst, monthFirst }: WrittenDate, order: DateOrder | undefined): number | undefined {
  if (order !== undefined) return order === 'day-first' ? dayFirst : monthFirst;
  return dayFirst === undefined || monthFirst === undefined || dayFirst === monthFirst
    ? (dayFirst ?? monthFirst)
    : undefined;
}
