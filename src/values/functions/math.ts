import type { FunctionDescriptor, Overload } from '../descriptors.js';
import { checkedDouble, doubleToString } from '../doubles.js';
import {
  absolute,
  addIntegers,
  divideTruncating,
  divisionByZero,
  multiplyDecimals,
  multiplyIntegers,
  multiplyUnchecked,
  narrow,
  powerOfTen,
  remainder,
  subtractDecimals,
} from '../exact.js';
import { BOOLEAN, DOUBLE, decimal, type Exact, INTEGER, scaleOf } from '../types.js';
import { asInteger } from './arithmetic.js';
import { fallible, infallible, invalidArgument } from './define.js';

function outsideDomain(name: string, ...values: number[]): never {
  return invalidArgument(`${name}(${values.map(doubleToString).join(', ')}) is not defined`);
}

/** A function of one double. It is an error for it to make NaN or an infinity out of anything else. */
function real(
  name: string,
  summary: string,
  example: FunctionDescriptor['example'],
  compute: (x: number) => number,
  ...otherNames: string[]
): FunctionDescriptor {
  const checked = (x: number) => {
    const result = compute(x);
    if (Number.isFinite(result) || Number.isNaN(x)) return result;
    return Number.isNaN(result) || x === 0 ? outsideDomain(name, x) : checkedDouble(result, x);
  };
  return { names: [name, ...otherNames], summary, example, overloads: [fallible(['double'], DOUBLE, checked)] };
}

function power(base: number, exponent: number): number {
  // JavaScript alone makes NaN of these.
  if (base === 1 || (base === -1 && Math.abs(exponent) === Number.POSITIVE_INFINITY)) return 1;
  const result = base ** exponent;
  const isUndefined = Number.isNaN(result)
    ? !Number.isNaN(base) && !Number.isNaN(exponent)
    : base === 0 && exponent < 0;
  return isUndefined ? outsideDomain('power', base, exponent) : checkedDouble(result, base, exponent);
}

function logarithm(base: number, x: number): number {
  if (base <= 0 || x <= 0) outsideDomain('log', base, x);
  if (base === 1) divisionByZero();
  const result = Math.log(x) / Math.log(base);
  // The quotient can miss a whole power: it makes 2.9999999999999996 of log(10, 1000).
  return base ** Math.round(result) === x ? Math.round(result) + 0 : result;
}

function greatestCommonDivisor(a: Exact, b: Exact): Exact {
  return b === 0 ? absolute(a) : greatestCommonDivisor(b, remainder(a, b));
}

function leastCommonMultiple(a: Exact, b: Exact): Exact {
  return a === 0 ? 0 : asInteger(absolute(multiplyIntegers(divideTruncating(a, greatestCommonDivisor(a, b)), b)));
}

function factorial(n: Exact): Exact {
  if (n < 0) outsideDomain('factorial', Number(n));
  let product: Exact = 1;
  for (let factor = 2; factor <= n; factor++) product = multiplyDecimals(product, factor);
  return product;
}

/** `inside` counts the whole buckets before a value that is within the bounds. */
function bucketOf<N extends Exact>(x: N, low: N, high: N, count: Exact, inside: () => Exact): Exact {
  if (count <= 0 || low === high) invalidArgument('width_bucket needs two different bounds and at least one bucket');
  if (low < high ? x < low : x > low) return 0;
  return addIntegers((low < high ? x >= high : x <= high) ? count : inside(), 1);
}

const exactBucket: Overload = {
  parameters: ['decimal', 'decimal', 'decimal', 'integer'],
  returns: INTEGER,
  implement: ({ types }) => {
    const scales = types.slice(0, 3).map(scaleOf);
    const factors = scales.map((scale) => powerOfTen(Math.max(...scales) - scale));
    return (...given: Exact[]) => {
      const [x, low, high] = factors.map((factor, i) => multiplyUnchecked(given[i], factor));
      return bucketOf(x, low, high, given[3], () =>
        divideTruncating(multiplyUnchecked(subtractDecimals(x, low), given[3]), subtractDecimals(high, low)),
      );
    };
  },
};

function doubleBucket(x: number, low: number, high: number, count: Exact): Exact {
  if (Number.isNaN(x) || !Number.isFinite(high - low)) outsideDomain('width_bucket', x, low, high, Number(count));
  const inside = () => Math.min(Math.floor(Number(count) * ((x - low) / (high - low))), Number(count) - 1);
  return bucketOf(x, low, high, count, inside);
}

function randomBetween(low: Exact, high: Exact): Exact {
  if (low > high) invalidArgument(`random needs its bounds in order, and was given ${low} and ${high}`);
  const [first, second] = crypto.getRandomValues(new BigUint64Array(2));
  return narrow(BigInt(low) + (((first << 64n) | second) % (BigInt(high) - BigInt(low) + 1n)));
}

const RADIANS_PER_DEGREE = Math.PI / 180;

export const mathFunctions: readonly FunctionDescriptor[] = [
  {
    names: ['sign'],
    summary: '-1, 0 or 1.',
    example: ['sign(-8.4)', '-1'],
    overloads: [
      infallible(['decimal'], INTEGER, (x: Exact) => Math.sign(Number(x))),
      infallible(['double'], DOUBLE, (x: number) => Math.sign(x) || 0),
    ],
  },
  {
    names: ['power', 'pow', '^'],
    summary: 'The first argument to the power of the second.',
    example: ['2 ^ 10', '1024'],
    overloads: [fallible(['double', 'double'], DOUBLE, power)],
  },
  real('sqrt', 'The square root.', ['sqrt(2.25)', '1.5'], Math.sqrt, '|/'),
  real('cbrt', 'The cube root.', ['cbrt(27)', '3'], Math.cbrt, '||/'),
  real('exp', 'e to the power of the argument.', ['exp(0)', '1'], Math.exp),
  real('ln', 'The natural logarithm.', ['ln(1)', '0'], Math.log),
  real('log10', 'The logarithm to base 10.', ['log10(1000)', '3'], Math.log10, 'log'),
  real('log2', 'The logarithm to base 2.', ['log2(1024)', '10'], Math.log2),
  {
    names: ['log'],
    summary: 'With two arguments, the logarithm of the second to the base of the first.',
    example: ['log(2, 64)', '6'],
    overloads: [fallible(['double', 'double'], DOUBLE, logarithm)],
  },
  {
    names: ['pi'],
    summary: 'π.',
    example: ['pi()', '3.141592653589793'],
    overloads: [infallible([], DOUBLE, () => Math.PI)],
  },
  real('degrees', 'Radians as degrees.', ['degrees(pi())', '180'], (x) => x / RADIANS_PER_DEGREE),
  real('radians', 'Degrees as radians.', ['radians(180)', '3.141592653589793'], (x) => x * RADIANS_PER_DEGREE),
  real('sin', 'The sine of an angle in radians.', ['sin(0)', '0'], Math.sin),
  real('cos', 'The cosine.', ['cos(0)', '1'], Math.cos),
  real('tan', 'The tangent.', ['tan(0)', '0'], Math.tan),
  {
    names: ['cot'],
    summary: 'The cotangent.',
    example: ['round(cot(1), 4)', '0.6421'],
    overloads: [
      fallible(['double'], DOUBLE, (x: number) =>
        Math.abs(x) === Number.POSITIVE_INFINITY ? outsideDomain('cot', x) : 1 / Math.tan(x),
      ),
    ],
  },
  real('asin', 'The inverse sine, in radians.', ['asin(0)', '0'], Math.asin),
  real('acos', 'The inverse cosine.', ['acos(1)', '0'], Math.acos),
  real('atan', 'The inverse tangent.', ['atan(0)', '0'], Math.atan),
  {
    names: ['atan2'],
    summary: 'The angle of the point (x, y), given as y and then x.',
    example: ['degrees(atan2(1, 1))', '45'],
    overloads: [infallible(['double', 'double'], DOUBLE, Math.atan2)],
  },
  real('sinh', 'The hyperbolic sine.', ['sinh(0)', '0'], Math.sinh),
  real('cosh', 'The hyperbolic cosine.', ['cosh(0)', '1'], Math.cosh),
  real('tanh', 'The hyperbolic tangent.', ['tanh(0)', '0'], Math.tanh),
  real('asinh', 'The inverse hyperbolic sine.', ['asinh(0)', '0'], Math.asinh),
  real('acosh', 'The inverse hyperbolic cosine.', ['acosh(1)', '0'], Math.acosh),
  real('atanh', 'The inverse hyperbolic tangent.', ['atanh(0)', '0'], Math.atanh),
  {
    names: ['gcd'],
    summary: 'The greatest common divisor.',
    example: ['gcd(12, 18)', '6'],
    overloads: [
      fallible(['integer', 'integer'], INTEGER, (a: Exact, b: Exact) => asInteger(greatestCommonDivisor(a, b))),
    ],
  },
  {
    names: ['lcm'],
    summary: 'The least common multiple.',
    example: ['lcm(4, 6)', '12'],
    overloads: [fallible(['integer', 'integer'], INTEGER, leastCommonMultiple)],
  },
  {
    names: ['factorial'],
    summary: 'The factorial, up to that of 33.',
    example: ['factorial(5)', '120'],
    overloads: [fallible(['integer'], decimal(0), factorial)],
  },
  {
    names: ['width_bucket'],
    summary: 'Which of n equal buckets between two bounds a value is in: 0 before them, n + 1 after.',
    example: ['width_bucket(35, 0, 100, 10)', '4'],
    overloads: [exactBucket, fallible(['double', 'double', 'double', 'integer'], INTEGER, doubleBucket)],
  },
  {
    names: ['isnan'],
    summary: 'Whether a double is NaN.',
    example: [`isnan('NaN'::float8)`, 'true'],
    overloads: [infallible(['double'], BOOLEAN, Number.isNaN)],
  },
  {
    names: ['random'],
    summary: 'A random double from 0 up to 1, or a random integer between two bounds, both included.',
    example: ['random() < 1', 'true'],
    overloads: [
      { ...infallible([], DOUBLE, Math.random), volatile: true },
      { ...fallible(['integer', 'integer'], INTEGER, randomBetween), volatile: true },
    ],
  },
];
