import { narrow, POWERS_OF_TEN, SAFE_DIGITS } from '../../values/exact.js';
import type { Text } from '../../values/text.js';
import type { Exact } from '../../values/types.js';

export type DecimalMark = '.' | ',';

/** A number as someone wrote it, taken apart. */
export interface WrittenNumber {
  readonly sign: '' | '-';
  /** Without thousands marks. */
  readonly whole: string;
  readonly fraction: string;
  /** Such as `e-5`, or empty. */
  readonly exponent: string;
  readonly isGrouped: boolean;
  /** It has a plus sign, a leading zero or a mark with no digits after it, all of which a number would lose. */
  readonly isCodeLike: boolean;
}

const WITH_POINT =
  /^([-+\u2212]?)([1-9]\d{0,2}([,'\u2019 \u00a0\u2009\u202f])\d{3}(?:\3\d{3})*|\d*)(?:\.(\d*))?([eE][-+]?\d+)?$/;
const WITH_COMMA =
  /^([-+\u2212]?)([1-9]\d{0,2}([.'\u2019 \u00a0\u2009\u202f])\d{3}(?:\3\d{3})*|\d+)(?:,(\d+))?([eE][-+]?\d+)?$/;

export function readNumber(value: string, mark: DecimalMark): WrittenNumber | undefined {
  const match = (mark === '.' ? WITH_POINT : WITH_COMMA).exec(value);
  if (match === null || (!match[2] && !match[4]) || (match[3] && match[5])) return undefined;
  const whole = match[3] ? match[2].replaceAll(match[3], '') : match[2];
  return {
    sign: match[1] === '' || match[1] === '+' ? '' : '-',
    whole,
    fraction: match[4] ?? '',
    exponent: match[5] ?? '',
    isGrouped: match[3] !== undefined,
    isCodeLike: match[1] === '+' || match[4] === '' || (whole.length > 1 && whole[0] === '0'),
  };
}

/** Digits before the mark, not counting a lone zero. */
export function wholeDigits({ whole }: WrittenNumber): number {
  return whole === '0' ? 0 : whole.length;
}

/** The number times 10^scale. Digits past the scale are cut off. */
export function exactOf({ sign, whole, fraction }: WrittenNumber, scale: number): Exact {
  const digits = `${sign}${whole || '0'}${fraction.padEnd(scale, '0').slice(0, scale)}`;
  return whole.length + scale <= SAFE_DIGITS ? Number(digits) + 0 : narrow(BigInt(digits));
}

export function doubleOf({ sign, whole, fraction, exponent }: WrittenNumber): number {
  return Number(`${sign}${whole}.${fraction}${exponent}`);
}

/** Whether a double keeps the number: an id keeps every digit, and no size turns into infinity or zero. */
export function fitsDouble(number: WrittenNumber): boolean {
  const { whole, fraction, exponent } = number;
  if (exponent === '' && whole.length <= SAFE_DIGITS) return true;
  const size = Math.abs(doubleOf(number));
  if (exponent === '' && fraction === '') return String(size) === whole;
  return size !== Number.POSITIVE_INFINITY && (size !== 0 || !/[1-9]/.test(whole + fraction));
}

const NON_FINITE = new Map([
  ...['nan', '-nan'].map((word) => [word, Number.NaN] as const),
  ...['inf', '+inf', 'infinity', '+infinity'].map((word) => [word, Number.POSITIVE_INFINITY] as const),
  ...['-inf', '-infinity'].map((word) => [word, Number.NEGATIVE_INFINITY] as const),
]);

/** NaN and the infinities, as programs print them. */
export function readNonFinite(value: string): number | undefined {
  return NON_FINITE.get(value.toLowerCase());
}

const ZERO = 0x30;
const MINUS = 0x2d;

/**
 * The common spellings, straight from the bytes: no leading zero, no thousands mark, and at most 15 digits once
 * scaled. NaN for any other.
 */
export function readShortExact({ bytes: { buffer }, start, end }: Text, markByte: number, scale: number): number {
  const first = buffer[start] === MINUS ? start + 1 : start;
  let value = 0;
  let mark = end;
  for (let i = first; i < end; i++) {
    const digit = buffer[i] - ZERO;
    if (digit >= 0 && digit <= 9) value = value * 10 + digit;
    else if (buffer[i] === markByte && mark === end && i + 1 < end) mark = i;
    else return Number.NaN;
  }
  const digits = mark - first;
  const missing = mark === end ? scale : scale - (end - mark - 1);
  if (digits <= 0 || missing < 0 || digits + scale > SAFE_DIGITS) return Number.NaN;
  if (digits > 1 && buffer[first] === ZERO) return Number.NaN;
  value *= POWERS_OF_TEN[missing];
  return first > start ? 0 - value : value;
}

const BIG_POWERS: bigint[] = [];

function bigPower(exponent: number): bigint {
  BIG_POWERS[exponent] ??= 10n ** BigInt(exponent);
  return BIG_POWERS[exponent];
}

/** As `readShortExact`, for up to 30 digits once scaled, such as an id or a double printed in full. */
export function readLongExact(
  { bytes: { buffer }, start, end }: Text,
  markByte: number,
  scale: number,
): Exact | undefined {
  const first = buffer[start] === MINUS ? start + 1 : start;
  let high = 0;
  let low = 0;
  let count = 0;
  let mark = end;
  for (let i = first; i < end; i++) {
    const digit = buffer[i] - ZERO;
    if (digit < 0 || digit > 9) {
      if (buffer[i] !== markByte || mark < end || i + 1 === end) return undefined;
      mark = i;
    } else if (count++ < SAFE_DIGITS) high = high * 10 + digit;
    else low = low * 10 + digit;
  }
  const digits = mark - first;
  const missing = digits + scale - count;
  if (digits <= 0 || missing < 0 || digits + scale > 2 * SAFE_DIGITS) return undefined;
  if (digits > 1 && buffer[first] === ZERO) return undefined;
  const afterHigh = Math.max(0, count - SAFE_DIGITS) + missing;
  const value = BigInt(high) * bigPower(afterHigh) + BigInt(low === 0 ? 0 : low * POWERS_OF_TEN[missing]);
  return narrow(first > start ? -value : value);
}
