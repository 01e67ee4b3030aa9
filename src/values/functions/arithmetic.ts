import { isTrimmed, widerDecimal } from '../coercion.js';
import type { CallSite, FunctionDescriptor, Overload, Signature } from '../descriptors.js';
import { checkedDouble } from '../doubles.js';
import { SluiceError } from '../errors.js';
import {
  absolute,
  addDecimals,
  addIntegers,
  checkedDecimal,
  checkedInteger,
  divideTruncating,
  divisionByZero,
  multiplyDecimals,
  multiplyIntegers,
  multiplyUnchecked,
  narrow,
  negate,
  powerOfTen,
  quotient,
  remainder,
  rescale,
  subtractDecimals,
  subtractIntegers,
} from '../exact.js';
import { DOUBLE, decimal, type Exact, INTEGER, MAX_DIGITS, type SqlType, scaleOf } from '../types.js';
import { fallible, firstType, infallible } from './define.js';

// No result is -0, which `-(0 / 5)` would otherwise print: adding zero turns it into 0.

type Operation = (a: Exact, b: Exact) => Exact;

function widerOperand({ types }: CallSite): SqlType {
  return widerDecimal(types[0], types[1]);
}

/** An operation on two decimals at the wider of their scales. `scaled` is a literal of the caller's, so it inlines. */
function onDecimals(
  returns: Signature['returns'],
  plain: Operation,
  scaled: (aFactor: Exact, bFactor: Exact) => Operation,
): Overload {
  return {
    parameters: ['decimal', 'decimal'],
    returns,
    implement: ({ types }) => {
      const gap = scaleOf(types[0]) - scaleOf(types[1]);
      return gap === 0 ? plain : scaled(powerOfTen(Math.max(-gap, 0)), powerOfTen(Math.max(gap, 0)));
    },
  };
}

function productType(site: CallSite): SqlType {
  if (site.types.some(isTrimmed)) return widerOperand(site);
  const scale = scaleOf(site.types[0]) + scaleOf(site.types[1]);
  if (scale <= MAX_DIGITS) return decimal(scale);
  throw new SluiceError('OVERFLOW', `the product would have ${scale} decimal places, and a decimal has ${MAX_DIGITS}`, {
    hint: 'Round an operand to fewer places, or cast it to double precision.',
  });
}

function decimalProduct({ types }: CallSite, result: SqlType): Operation {
  const full = scaleOf(types[0]) + scaleOf(types[1]);
  const kept = scaleOf(result);
  if (full === kept) return multiplyDecimals;
  return (a, b) => asDecimal(rescale(multiplyUnchecked(a, b), full, kept));
}

export function asInteger(value: Exact): Exact {
  return typeof value === 'number' ? value : checkedInteger(value);
}

export function asDecimal(value: Exact): Exact {
  return typeof value === 'number' ? value : checkedDecimal(value);
}

function divideDoubles(a: number, b: number): number {
  return b === 0 && !Number.isNaN(a) ? divisionByZero() : checkedDouble(a / b + 0, a);
}

function isInt32(value: Exact): value is number {
  return typeof value === 'number' && (value | 0) === value;
}

function onBits(run: Operation): Overload[] {
  return [infallible(['integer', 'integer'], INTEGER, run)];
}

function shiftCount(count: Exact): bigint {
  return BigInt(count) & 63n;
}

export const arithmeticFunctions: readonly FunctionDescriptor[] = [
  {
    names: ['+'],
    summary: 'Adds. The sum of two decimals has the wider scale.',
    example: ['1.5 + 0.25', '1.75'],
    overloads: [
      fallible(['integer', 'integer'], INTEGER, addIntegers),
      onDecimals(
        widerOperand,
        addDecimals,
        (x, y) => (a, b) => addDecimals(multiplyUnchecked(a, x), multiplyUnchecked(b, y)),
      ),
      fallible(['double', 'double'], DOUBLE, (a: number, b: number) => checkedDouble(a + b, a, b)),
      ...(['integer', 'decimal', 'double'] as const).map((kind) => infallible([kind], firstType, (a: Exact) => a)),
    ],
  },
  {
    names: ['-'],
    summary: 'Subtracts, or negates.',
    example: ['1 - 0.25', '0.75'],
    overloads: [
      fallible(['integer', 'integer'], INTEGER, subtractIntegers),
      onDecimals(
        widerOperand,
        subtractDecimals,
        (x, y) => (a, b) => subtractDecimals(multiplyUnchecked(a, x), multiplyUnchecked(b, y)),
      ),
      fallible(['double', 'double'], DOUBLE, (a: number, b: number) => checkedDouble(a - b, a, b)),
      fallible(['integer'], INTEGER, (a: Exact) => asInteger(negate(a))),
      infallible(['decimal'], firstType, negate),
      infallible(['double'], DOUBLE, (a: number) => 0 - a),
    ],
  },
  {
    names: ['*'],
    summary: 'Multiplies. The product of two decimals has the sum of their scales.',
    example: ['1.5 * 0.20', '0.300'],
    overloads: [
      fallible(['integer', 'integer'], INTEGER, multiplyIntegers),
      { parameters: ['decimal', 'decimal'], returns: productType, implement: decimalProduct },
      fallible(['double', 'double'], DOUBLE, (a: number, b: number) => checkedDouble(a * b + 0, a, b)),
    ],
  },
  {
    names: ['/'],
    summary: 'Divides, giving a double. It never truncates.',
    example: ['7 / 2', '3.5'],
    overloads: [
      onDecimals(DOUBLE, quotient, (x, y) => (a, b) => quotient(multiplyUnchecked(a, x), multiplyUnchecked(b, y))),
      fallible(['double', 'double'], DOUBLE, divideDoubles),
    ],
  },
  {
    names: ['div'],
    summary: 'Divides and drops the fraction.',
    example: ['div(-7, 2)', '-3'],
    overloads: [
      fallible(['integer', 'integer'], INTEGER, (a: Exact, b: Exact) => asInteger(divideTruncating(a, b))),
      onDecimals(
        decimal(0),
        divideTruncating,
        (x, y) => (a, b) => asDecimal(divideTruncating(multiplyUnchecked(a, x), multiplyUnchecked(b, y))),
      ),
      fallible(['double', 'double'], DOUBLE, (a: number, b: number) => Math.trunc(divideDoubles(a, b)) + 0),
    ],
  },
  {
    names: ['%', 'mod'],
    summary: 'The remainder, with the sign of the first argument.',
    example: ['-7 % 2', '-1'],
    overloads: [
      fallible(['integer', 'integer'], INTEGER, remainder),
      onDecimals(
        widerOperand,
        remainder,
        (x, y) => (a, b) => remainder(multiplyUnchecked(a, x), multiplyUnchecked(b, y)),
      ),
      fallible(['double', 'double'], DOUBLE, (a: number, b: number) => (b === 0 ? divisionByZero() : (a % b) + 0)),
    ],
  },
  {
    names: ['abs', '@'],
    summary: 'The absolute value.',
    example: ['abs(-1.50)', '1.50'],
    overloads: [
      fallible(['integer'], INTEGER, (a: Exact) => asInteger(absolute(a))),
      infallible(['decimal'], firstType, absolute),
      infallible(['double'], DOUBLE, Math.abs),
    ],
  },
  {
    names: ['&'],
    summary: 'Bitwise AND.',
    example: ['12 & 10', '8'],
    overloads: onBits(bitwiseAnd),
  },
  {
    names: ['|'],
    summary: 'Bitwise OR.',
    example: ['12 | 10', '14'],
    overloads: onBits(bitwiseOr),
  },
  {
    names: ['#'],
    summary: 'Bitwise exclusive OR.',
    example: ['12 # 10', '6'],
    overloads: onBits(bitwiseXor),
  },
  {
    names: ['~'],
    summary: 'Bitwise NOT.',
    example: ['~ 5', '-6'],
    overloads: [infallible(['integer'], INTEGER, (a: Exact) => subtractIntegers(-1, a))],
  },
  {
    names: ['<<'],
    summary: 'Shifts the 64 bits left.',
    example: ['1 << 4', '16'],
    overloads: onBits((a, count) =>
      isInt32(a) && isInt32(count) && count >= 0 && count < 22
        ? a * (1 << count)
        : narrow(BigInt.asIntN(64, BigInt(a) << shiftCount(count))),
    ),
  },
  {
    names: ['>>'],
    summary: 'Shifts the 64 bits right, keeping the sign.',
    example: ['-16 >> 2', '-4'],
    overloads: onBits((a, count) =>
      typeof a === 'number' && isInt32(count) && count >= 0 && count < 31
        ? Math.floor(a / (1 << count))
        : narrow(BigInt(a) >> shiftCount(count)),
    ),
  },
];

export function bitwiseAnd(a: Exact, b: Exact): Exact {
  return isInt32(a) && isInt32(b) ? a & b : narrow(BigInt(a) & BigInt(b));
}

export function bitwiseOr(a: Exact, b: Exact): Exact {
  return isInt32(a) && isInt32(b) ? a | b : narrow(BigInt(a) | BigInt(b));
}

export function bitwiseXor(a: Exact, b: Exact): Exact {
  return isInt32(a) && isInt32(b) ? a ^ b : narrow(BigInt(a) ^ BigInt(b));
}
