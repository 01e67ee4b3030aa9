import { SluiceError } from './errors.js';
import { numeralAt, POWERS_OF_TEN, parseNumeral, SAFE_DIGITS } from './exact.js';
import type { Exact } from './types.js';

/** The shortest digits that read back as the same double, laid out as PostgreSQL does. */
export function doubleToString(value: number): string {
  const magnitude = Math.abs(value);
  if ((magnitude >= 1e-4 && magnitude < 1e15) || !Number.isFinite(value)) return String(value);
  if (value === 0) return Object.is(value, -0) ? '-0' : '0';
  return value.toExponential().replace(/(?<=e[+-])\d$/, '0$&');
}

/** The result of an operation, which may be infinite only if an operand was. */
export function checkedDouble(result: number, a: number, b = 0): number {
  if (Math.abs(result) === Number.POSITIVE_INFINITY && Number.isFinite(a) && Number.isFinite(b)) throw doubleOverflow();
  return result;
}

function doubleOverflow(): SluiceError {
  return new SluiceError('OVERFLOW', 'double out of range: the result is too large');
}

/**
 * A finite double's first 15 digits, rounded to a scale. Like PostgreSQL it leaves out the rest, which are noise:
 * the double written 2.675 is a little less than that, and still rounds to 2.68.
 */
export function doubleAt(value: number, scale: number): Exact {
  const scaled = Math.abs(value) * POWERS_OF_TEN[scale];
  const isClearOfHalf = Math.abs(scaled - Math.floor(scaled) - 0.5) > scaled * 1e-14;
  if (isClearOfHalf) return Math.sign(value) * Math.round(scaled) + 0;
  return digitsAt(value.toPrecision(SAFE_DIGITS), scale);
}

/** What JavaScript printed for a double, rounded to a scale. */
export function digitsAt(printed: string, scale: number): Exact {
  const numeral = parseNumeral(printed);
  if (numeral) return numeralAt(numeral, scale);
  throw new SluiceError('INVALID_VALUE', `cannot convert ${printed} to an exact number`, { value: printed });
}
