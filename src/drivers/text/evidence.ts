import { fitsInteger, SAFE_DIGITS } from '../../values/exact.js';
import { Text } from '../../values/text.js';
import { type TimestampKind, timestampKind } from '../../values/time/parse.js';
import { isDigit } from '../../values/time/scan.js';
import { isTooFine, readClock, readDate, startsWithDateName, type WrittenDate } from './date-notation.js';
import { exactOf, fitsDouble, readNonFinite, readNumber, type WrittenNumber, wholeDigits } from './number-notation.js';

/**
 * What the values of a column have shown. Facts only accumulate and sizes only grow, so the evidence of a set of
 * values is the same in whatever order they come.
 */
export interface Evidence {
  /** A union of the bits below. */
  readonly facts: number;
  /** The most digits after the mark, if that is a point and if it is a comma. */
  readonly pointScale: number;
  readonly commaScale: number;
  /** The most digits before it. */
  readonly pointDigits: number;
  readonly commaDigits: number;
}

export type Examiner = (text: Text) => Evidence;

// Some value is…
export const IS_TEXT = 1 << 0;
export const IS_BOOLEAN = 1 << 1;
export const IS_NUMBER = 1 << 2;
export const IS_DATE = 1 << 3;
export const IS_TIME = 1 << 4;
/** `NA` and the like. */
export const IS_MARKER = 1 << 5;
export const IS_NON_FINITE = 1 << 6;

// Some number…
export const RULES_OUT_POINT = 1 << 7;
export const RULES_OUT_COMMA = 1 << 8;
export const HAS_COMMA = 1 << 9;
export const HAS_EXPONENT = 1 << 10;
export const EXCEEDS_INTEGER = 1 << 11;
export const EXCEEDS_DOUBLE = 1 << 12;
/** `555 123 456` or `192.168.100.200`: a number only among numbers with a fraction. */
export const MAY_BE_CODE = 1 << 13;

// Some date or time…
export const RULES_OUT_DAY_FIRST = 1 << 14;
export const RULES_OUT_MONTH_FIRST = 1 << 15;
export const DEPENDS_ON_ORDER = 1 << 16;
export const HAS_SHORT_YEAR = 1 << 17;
export const HAS_CLOCK = 1 << 18;
export const HAS_OFFSET = 1 << 19;
export const IS_TOO_FINE = 1 << 20;

/** …is in the format that the user gave. One that is a number too, such as 20240105, may end as either. */
export const IS_FORMATTED = 1 << 21;

// Other columns of the file are written with…
export const FILE_HAS_POINT = 1 << 22;
export const FILE_HAS_COMMA = 1 << 23;
export const FILE_HAS_DAY_FIRST = 1 << 24;
export const FILE_HAS_MONTH_FIRST = 1 << 25;

/** The file looks as if its points could mark thousands. */
export const FILE_MAY_GROUP = 1 << 26;

// In JSON, some value is written as…
export const IS_JSON_STRING = 1 << 27;
export const IS_JSON_NUMBER = 1 << 28;
export const IS_JSON_BOOLEAN = 1 << 29;
/** An object or an array counts as all of them. */
export const JSON_KINDS = IS_JSON_STRING | IS_JSON_NUMBER | IS_JSON_BOOLEAN;

export const FACTS_OF_KIND: Readonly<Record<TimestampKind, number>> = {
  date: IS_DATE,
  timestamp: IS_DATE | HAS_CLOCK,
  timestamptz: IS_DATE | HAS_CLOCK | HAS_OFFSET,
};

export function evidenceFrom(facts: number): Evidence {
  return { facts, pointScale: 0, commaScale: 0, pointDigits: 0, commaDigits: 0 };
}

/** `a` itself where `b` adds nothing. */
export function joinEvidence(a: Evidence, b: Evidence): Evidence {
  const facts = a.facts | b.facts;
  const isWider = b.pointScale > a.pointScale || b.commaScale > a.commaScale;
  const isLonger = b.pointDigits > a.pointDigits || b.commaDigits > a.commaDigits;
  if (facts === a.facts && !isWider && !isLonger) return a;
  return {
    facts,
    pointScale: Math.max(a.pointScale, b.pointScale),
    commaScale: Math.max(a.commaScale, b.commaScale),
    pointDigits: Math.max(a.pointDigits, b.pointDigits),
    commaDigits: Math.max(a.commaDigits, b.commaDigits),
  };
}

/** In lower case, the values with no digit that are not simply text. */
const WORDS = new Map([
  ...['', 'na', 'n/a', '#n/a', 'null', '\\n', '-'].map((word) => [word, IS_MARKER] as const),
  ['true', IS_BOOLEAN],
  ['false', IS_BOOLEAN],
]);

const LONGEST_TYPED_VALUE = 400;

/** What one value shows. Spaces around it are not part of a number or a date. */
export function evidenceOf(spaced: Text): Evidence {
  const text = trimmed(spaced);
  if (text.end - text.start > LONGEST_TYPED_VALUE) return evidenceFrom(IS_TEXT);
  const short = shortNumberEvidence(text);
  if (short !== undefined) return short;
  const kind = timestampKind(text);
  if (kind !== undefined)
    return evidenceFrom(FACTS_OF_KIND[kind] | (kind !== 'date' && isTooFine(text) ? IS_TOO_FINE : 0));
  const value = text.toString();
  const lower = value.toLowerCase();
  const word = WORDS.get(lower) ?? (readNonFinite(lower) === undefined ? undefined : IS_NON_FINITE);
  if (word !== undefined) return evidenceFrom(word);
  // Most text ends here, which spares a new process the compiling of the patterns for numbers and dates.
  if (lower[0] >= 'a' && lower[0] <= 'z' && !startsWithDateName(lower)) return evidenceFrom(IS_TEXT);
  if (!isDigit(text.bytes.buffer[text.end - 1]) && !value.includes(':')) return evidenceFrom(IS_TEXT);
  return numberEvidence(value) ?? evidenceFrom(temporalFacts(value, text));
}

const SPACE = 0x20;
const ZERO = 0x30;
const MINUS = 0x2d;
const POINT = 0x2e;

export function trimmed(text: Text): Text {
  const buffer = text.bytes.buffer;
  let { start, end } = text;
  while (start < end && buffer[start] === SPACE) start++;
  while (start < end && buffer[end - 1] === SPACE) end--;
  return end - start === text.end - text.start ? text : new Text(text.bytes, start, end);
}

/** What `numberEvidence` gives for the commonest numbers, with no string made. */
function shortNumberEvidence({ bytes: { buffer }, start, end }: Text): Evidence | undefined {
  const first = buffer[start] === MINUS ? start + 1 : start;
  let point = end;
  for (let i = first; i < end; i++) {
    const byte = buffer[i];
    if (byte >= ZERO && byte <= ZERO + 9) continue;
    if (byte !== POINT || point < end || i + 1 === end) return undefined;
    point = i;
  }
  const length = point - first;
  const isZero = buffer[first] === ZERO;
  if (length <= 0 || length > SAFE_DIGITS || (isZero && length > 1)) return undefined;
  const pointScale = point === end ? 0 : end - point - 1;
  const mayBeGrouped = pointScale === 3 && length <= 3 && !isZero;
  const facts = pointScale === 0 || mayBeGrouped ? IS_NUMBER : IS_NUMBER | RULES_OUT_COMMA;
  const pointDigits = isZero ? 0 : length;
  const commaDigits = mayBeGrouped ? length + 3 : pointScale === 0 ? pointDigits : 0;
  return { facts, pointScale, commaScale: 0, pointDigits, commaDigits };
}

const SHORTEST_LARGE_INTEGER = 19;
const CODE_IN_GROUPS = /^\d+( \d+)+$|^[12]?\d\d?(\.[0-2]\d\d){3}$/;

function numberEvidence(value: string): Evidence | undefined {
  const point = readNumber(value, '.');
  const hasComma = value.includes(',');
  const comma = hasComma || value.includes('.') ? readNumber(value, ',') : point;
  const number = point ?? comma;
  if (number === undefined) return undefined;
  if (number.isCodeLike) return evidenceFrom(IS_TEXT);
  let facts = IS_NUMBER;
  if (point === undefined) facts |= RULES_OUT_POINT;
  if (comma === undefined) facts |= RULES_OUT_COMMA;
  if (hasComma) facts |= HAS_COMMA;
  if (number.exponent !== '') facts |= HAS_EXPONENT;
  if (number.isGrouped && CODE_IN_GROUPS.test(value)) facts |= MAY_BE_CODE;
  if (!fitsDouble(number)) facts |= EXCEEDS_DOUBLE;
  if (exceedsInteger(number)) facts |= EXCEEDS_INTEGER;
  return {
    facts,
    pointScale: point?.fraction.length ?? 0,
    commaScale: comma?.fraction.length ?? 0,
    pointDigits: point ? wholeDigits(point) : 0,
    commaDigits: comma ? wholeDigits(comma) : 0,
  };
}

function exceedsInteger(number: WrittenNumber): boolean {
  return number.whole.length >= SHORTEST_LARGE_INTEGER && !fitsInteger(exactOf(number, 0));
}

function temporalFacts(value: string, text: Text): number {
  const date = readDate(value);
  if (date === undefined && readClock(value) === undefined) return IS_TEXT;
  return (date === undefined ? IS_TIME : dateFacts(date)) | (isTooFine(text) ? IS_TOO_FINE : 0);
}

export function dateFacts({ dayFirst, monthFirst, hasShortYear, time, offset }: WrittenDate): number {
  let facts = IS_DATE;
  if (dayFirst === undefined) facts |= RULES_OUT_DAY_FIRST;
  if (monthFirst === undefined) facts |= RULES_OUT_MONTH_FIRST;
  if (dayFirst !== monthFirst) facts |= DEPENDS_ON_ORDER;
  if (hasShortYear) facts |= HAS_SHORT_YEAR;
  if (time !== undefined) facts |= HAS_CLOCK;
  if (offset !== undefined) facts |= HAS_OFFSET;
  return facts;
}
