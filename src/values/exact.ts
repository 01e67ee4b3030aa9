import { SluiceError } from './errors.js';
import type { Bytes } from './text.js';
import { decimal, type Exact, INTEGER, MAX_DIGITS, type SqlType } from './types.js';

// Arithmetic on whole numbers: in doubles while the result is a safe integer, and only then in BigInt.
// The operators are spelled out one by one so that each inlines with its own type feedback.

const MAX_SAFE = Number.MAX_SAFE_INTEGER;
const MAX_SAFE_BIG = BigInt(MAX_SAFE);
const INTEGER_LIMIT = 1n << 63n;
const DECIMAL_LIMIT = 10n ** BigInt(MAX_DIGITS);
/** Any number of this many digits is a safe integer. */
export const SAFE_DIGITS = 15;
/** Every power of ten that a double holds exactly. */
export const POWERS_OF_TEN: readonly number[] = Array.from({ length: 23 }, (_, exponent) => Number(`1e${exponent}`));

export function narrow(value: bigint): Exact {
  return value >= -MAX_SAFE_BIG && value <= MAX_SAFE_BIG ? Number(value) : value;
}

export function powerOfTen(exponent: number): Exact {
  return exponent <= SAFE_DIGITS ? POWERS_OF_TEN[exponent] : 10n ** BigInt(exponent);
}

export function fitsInteger(value: Exact): boolean {
  return typeof value === 'number' || (value >= -INTEGER_LIMIT && value < INTEGER_LIMIT);
}

export function fitsDecimal(value: Exact): boolean {
  return typeof value === 'number' || (value > -DECIMAL_LIMIT && value < DECIMAL_LIMIT);
}

export function checkedInteger(value: bigint): Exact {
  if (fitsInteger(value)) return narrow(value);
  throw new SluiceError('OVERFLOW', `integer out of range: ${value} needs more than 64 bits`, {
    hint: 'A decimal holds 38 digits: cast an operand with ::numeric(38,0).',
  });
}

export function checkedDecimal(value: bigint): Exact {
  if (fitsDecimal(value)) return narrow(value);
  throw new SluiceError('OVERFLOW', `decimal out of range: the result needs more than ${MAX_DIGITS} digits`, {
    hint: 'Round an operand to fewer places, or cast it to double precision.',
  });
}

export function addIntegers(a: Exact, b: Exact): Exact {
  if (typeof a === 'number' && typeof b === 'number' && Math.abs(a + b) <= MAX_SAFE) return a + b;
  return wideSum(a, b, checkedInteger);
}

export function addDecimals(a: Exact, b: Exact): Exact {
  if (typeof a === 'number' && typeof b === 'number' && Math.abs(a + b) <= MAX_SAFE) return a + b;
  return wideSum(a, b, checkedDecimal);
}

export function subtractIntegers(a: Exact, b: Exact): Exact {
  if (typeof a === 'number' && typeof b === 'number' && Math.abs(a - b) <= MAX_SAFE) return a - b;
  return wideSum(a, -b, checkedInteger);
}

export function subtractDecimals(a: Exact, b: Exact): Exact {
  if (typeof a === 'number' && typeof b === 'number' && Math.abs(a - b) <= MAX_SAFE) return a - b;
  return wideSum(a, -b, checkedDecimal);
}

// Here and below, adding zero turns -0 into 0.
export function multiplyIntegers(a: Exact, b: Exact): Exact {
  if (typeof a === 'number' && typeof b === 'number' && Math.abs(a * b) <= MAX_SAFE) return a * b + 0;
  return wideProduct(a, b, checkedInteger);
}

export function multiplyDecimals(a: Exact, b: Exact): Exact {
  if (typeof a === 'number' && typeof b === 'number' && Math.abs(a * b) <= MAX_SAFE) return a * b + 0;
  return wideProduct(a, b, checkedDecimal);
}

/** With no upper limit, for steps on the way to a result. */
export function multiplyUnchecked(a: Exact, b: Exact): Exact {
  if (typeof a === 'number' && typeof b === 'number' && Math.abs(a * b) <= MAX_SAFE) return a * b + 0;
  return wideProduct(a, b, narrow);
}

function wideSum(a: Exact, b: Exact, finish: (value: bigint) => Exact): Exact {
  return finish(BigInt(a) + BigInt(b));
}

function wideProduct(a: Exact, b: Exact, finish: (value: bigint) => Exact): Exact {
  return finish(BigInt(a) * BigInt(b));
}

export function negate(value: Exact): Exact {
  return typeof value === 'number' ? 0 - value : -value;
}

export function absolute(value: Exact): Exact {
  return value < 0 ? negate(value) : value;
}

export function divisionByZero(): never {
  throw new SluiceError('DIVISION_BY_ZERO', 'division by zero', { hint: 'x / nullif(y, 0) gives NULL instead.' });
}

/** Has the sign of `a`. */
export function remainder(a: Exact, b: Exact): Exact {
  if (typeof a === 'number' && typeof b === 'number' && b !== 0) return (a % b) + 0;
  return b === 0 ? divisionByZero() : narrow(BigInt(a) % BigInt(b));
}

export function divideTruncating(a: Exact, b: Exact): Exact {
  if (typeof a === 'number' && typeof b === 'number' && b !== 0) return Math.trunc(a / b) + 0;
  return b === 0 ? divisionByZero() : narrow(BigInt(a) / BigInt(b));
}

/** Rounds a half away from zero. The divisor is positive. */
export function divideRounding(a: Exact, b: Exact): Exact {
  if (typeof a !== 'number' || typeof b !== 'number') return wideRoundedQuotient(BigInt(a), BigInt(b));
  const whole = Math.trunc(a / b);
  return whole + (2 * Math.abs(a - whole * b) >= b ? Math.sign(a) : 0);
}

function wideRoundedQuotient(a: bigint, b: bigint): Exact {
  return narrow((2n * a + (a < 0n ? -b : b)) / (2n * b));
}

/** The double nearest to a / b. */
export function quotient(a: Exact, b: Exact): number {
  if (typeof a === 'number' && typeof b === 'number' && b !== 0) return a / b + 0;
  return b === 0 ? divisionByZero() : wideQuotient(BigInt(a), BigInt(b));
}

function wideQuotient(a: bigint, b: bigint): number {
  // A quotient of over 64 bits, made odd when inexact, rounds as the true one does.
  const shift = 64 + 4 * b.toString(16).length;
  const shifted = a << BigInt(shift);
  const inexact = shifted % b === 0n ? 0n : a < 0n === b < 0n ? 1n : -1n;
  return Number(2n * (shifted / b) + inexact) / 2 ** (shift + 1);
}

/** The double nearest to a decimal. */
export function toDouble(value: Exact, scale: number): number {
  if (typeof value === 'number' && scale < POWERS_OF_TEN.length) return value / POWERS_OF_TEN[scale];
  return Number(`${value}e-${scale}`);
}

/** The same number at another scale, with a half rounded away from zero. */
export function rescale(value: Exact, from: number, to: number): Exact {
  return to >= from ? multiplyDecimals(value, powerOfTen(to - from)) : divideRounding(value, powerOfTen(from - to));
}

/** The digits, with `scale` of them after the point. */
export function exactToString(value: Exact, scale: number): string {
  if (scale === 0) return String(value);
  const digits = String(absolute(value)).padStart(scale + 1, '0');
  return `${value < 0 ? '-' : ''}${digits.slice(0, -scale)}.${digits.slice(-scale)}`;
}

/** `digits` times 10^-scale. The scale is negative for `1e3`. */
export interface Numeral {
  readonly digits: bigint;
  readonly scale: number;
  /** It was written with neither a point nor an exponent. */
  readonly whole: boolean;
}

const DECIMAL_NUMERAL = /^[+-]?(?=\.?\d)(\d[\d_]*)?(?:\.(\d[\d_]*)?)?(?:e([+-]?\d[\d_]*))?$/i;
const PREFIXED_NUMERAL = /^[+-]?(0x[\da-f_]+|0o[0-7_]+|0b[01_]+)$/i;
const STRAY_UNDERSCORE = /__|_$|_\./;

/** A number in any of PostgreSQL's spellings. */
export function parseNumeral(source: string): Numeral | undefined {
  if (STRAY_UNDERSCORE.test(source)) return undefined;
  const sign = source.startsWith('-') ? -1n : 1n;
  const prefixed = PREFIXED_NUMERAL.exec(source);
  if (prefixed) return { digits: sign * BigInt(prefixed[1].replaceAll('_', '')), scale: 0, whole: true };
  const match = /_e/i.test(source) ? null : DECIMAL_NUMERAL.exec(source);
  if (!match) return undefined;
  const [, whole, fraction, exponent] = match.map((part = '') => part.replaceAll('_', ''));
  return {
    digits: sign * BigInt(whole + fraction),
    scale: fraction.length - Number(exponent),
    whole: !/[.e]/i.test(source),
  };
}

/** The numeral rounded to a scale. The result may have more digits than a decimal holds. */
export function numeralAt({ digits, scale: own }: Numeral, scale: number): Exact {
  // The caps keep `1e999999999` cheap, and change neither "too large" nor "rounds to zero".
  if (scale >= own) return multiplyUnchecked(digits, powerOfTen(Math.min(scale - own, MAX_DIGITS + 1)));
  return divideRounding(digits, powerOfTen(Math.min(own - scale, String(digits).length + 1)));
}

/** A numeric literal as an integer, or as a decimal with its own scale. Undefined for no number, or over 38 digits. */
export function exactLiteral(source: string): { value: Exact; type: SqlType } | undefined {
  const numeral = parseNumeral(source);
  if (!numeral || numeral.scale > MAX_DIGITS) return undefined;
  const scale = Math.max(numeral.scale, 0);
  const value = numeralAt(numeral, scale);
  if (!fitsDecimal(value)) return undefined;
  return { value, type: numeral.whole && fitsInteger(value) ? INTEGER : decimal(scale) };
}

const ZERO = 0x30;
const MINUS = 0x2d;
const POINT = 0x2e;

/**
 * Reads `-123.45` at a scale, with no rounding. NaN for anything else (other spellings, more places than the scale,
 * a value that is not a safe integer), which is `parseNumeral`'s to judge. At scale 0 it takes no point.
 */
export function parsePlainExact(bytes: Bytes, start: number, end: number, scale: number): number {
  const buffer = bytes.buffer;
  const first = buffer[start] === MINUS ? start + 1 : start;
  let value = 0;
  let point = -1;
  for (let i = first; i < end; i++) {
    const digit = buffer[i] - ZERO;
    if (digit >= 0 && digit <= 9) value = value * 10 + digit;
    else if (digit === POINT - ZERO && point < 0 && i > first && scale > 0) point = i;
    else return Number.NaN;
  }
  const missing = point < 0 ? scale : scale - (end - point - 1);
  if (first >= end || missing < 0 || missing > SAFE_DIGITS) return Number.NaN;
  value *= POWERS_OF_TEN[missing];
  return value > MAX_SAFE ? Number.NaN : first > start ? 0 - value : value;
}
