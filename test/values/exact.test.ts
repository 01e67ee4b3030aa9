import { expect, test } from 'vitest';
import {
  divideRounding,
  divideTruncating,
  exactLiteral,
  exactToString,
  multiplyIntegers,
  narrow,
  negate,
  parsePlainExact,
  quotient,
  remainder,
  toDouble,
} from '../../src/values/exact.js';
import { printed } from '../../src/values/print.js';
import { textOf } from '../../src/values/text.js';
import { decimal, INTEGER } from '../../src/values/types.js';
import { call, literal, outcome, seededRandom, settings, show } from './calls.js';

const random = seededRandom(11);

function anyExact(mostDigits) {
  const digits = BigInt(Array.from({ length: 1 + random(mostDigits) }, () => random(10)).join(''));
  return narrow(random(2) ? digits : -digits);
}

test('no operation gives -0', () => {
  const zeros = [multiplyIntegers(-1, 0), negate(0), remainder(-4, 2), divideTruncating(-1, 2), divideRounding(-1, 3)];
  expect([...zeros, quotient(0, -1), literal('-0.1::float8::int8').value]).toEqual(Array(7).fill(0));
});

test('what is printed reads back, at any scale', () => {
  for (let i = 0; i < 3000; i++) {
    const [value, scale] = [anyExact(20), random(25)];
    const digits = printed(value, decimal(scale), settings);
    expect(digits).toBe(exactToString(value, scale));
    expect(exactLiteral(digits).value).toBe(value);
    expect(toDouble(value, scale)).toBe(Number(digits));
    const { bytes, start, end } = textOf(digits);
    expect(parsePlainExact(bytes, start, end, scale)).toBe(typeof value === 'number' ? value : Number.NaN);
  }
});

test('a quotient is the nearest double', () => {
  for (let i = 0; i < 1000; i++) {
    const [a, b] = [anyExact(38), anyExact(38) || 1];
    expect(quotient(a, b)).toBe(Number(`${(BigInt(a) * 10n ** 200n) / BigInt(b)}e-200`));
  }
  expect(call('/', ['0.3', '0.1'])).toBe('3');
});

test('a literal is an integer if it is written as one and fits', () => {
  expect(['0x_ff', '1_000', '1e3', '1.50', '9223372036854775808'].map(exactLiteral)).toEqual([
    { value: 255, type: INTEGER },
    { value: 1000, type: INTEGER },
    { value: 1000, type: decimal(0) },
    { value: 150, type: decimal(2) },
    { value: 2n ** 63n, type: decimal(0) },
  ]);
  for (const source of ['1e38', '1e-39', '1e999999999', '', 'x']) expect(exactLiteral(source)).toBeUndefined();
});

test('a decimal stops at 38 digits', () => {
  expect(call('-', ['9'.repeat(38), '1'])).toBe(`${'9'.repeat(37)}8`);
  expect(outcome(() => call('+', ['9'.repeat(38), '1']))).toEqual({ error: 'OVERFLOW' });
  expect(outcome(() => call('*', ['1e-20', '1e-20']))).toEqual({ error: 'OVERFLOW' });
  expect(call('check_precision', ['9.99', '3'])).toBe('9.99');
  expect(outcome(() => call('check_precision', ['-10.00', '3']))).toEqual({ error: 'OVERFLOW' });
});

test('a numeric with no scale drops trailing zeros, and never digits of a text', () => {
  expect(call('*', [`'1.50'::numeric`, `'200'::numeric`])).toBe('300');
  expect(call('+', [`'1.50'::numeric`, '0.250'])).toBe('1.75');
  expect(show(literal(`'0.1${'0'.repeat(30)}'::numeric`))).toBe('0.1');
  expect(outcome(() => literal(`'1e-19'::numeric`))).toEqual({ error: 'OVERFLOW' });
});

test('rounding a double to constant places gives a decimal', () => {
  expect(call('round', ['2.5::float8', '2'])).toBe('2.50');
  expect(call('round', ['-2.5::float8'])).toBe('-3');
  expect(call('round', ['1234567890123456::float8', '0'])).toBe('1234567890123456');
  expect(outcome(() => call('round', [`'NaN'::float8`, '2']))).toEqual({ error: 'INVALID_VALUE' });
});
