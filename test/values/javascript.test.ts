import { expect, test } from 'vitest';
import { fromJavaScript, toJavaScript } from '../../src/values/javascript.js';
import { jsonPrinter } from '../../src/values/json-print.js';
import { printedBy } from '../../src/values/print.js';
import { typeName } from '../../src/values/types.js';
import { literal, outcome, settings, show } from './calls.js';

test.each([
  ['9007199254740991', 9007199254740991],
  ['9007199254740993', '9007199254740993'],
  ['0.10', 0.1],
  ['90071992547409.91', '90071992547409.91'],
  ['1234567890123456.78', '1234567890123456.78'],
  [`'12.5'::numeric`, 12.5],
  [`'2024-01-05 10:00:00.000001+01'::timestamptz`, '2024-01-05T09:00:00.000001Z'],
  [`'36 hours'::interval`, '36:00:00'],
  [`'\\x00ff'::bytea`, Buffer.from([0, 255])],
  [`'{1,NULL}'::int8[]`, [1, null]],
  [
    `'[12345678901234567891, "12345678901234567891", 1.50, 1e999]'::json`,
    ['12345678901234567891', '12345678901234567891', 1.5, '1e999'],
  ],
])('%s in JavaScript', (sql, expected) => {
  const { value, type } = literal(sql);
  expect(toJavaScript(type, settings)(value)).toEqual(expected);
});

test.each([
  [-0, 'integer', '0'],
  [0.25, 'decimal(38,2)', '0.25'],
  [0.1 + 0.2, 'double', '0.30000000000000004'],
  [1e300, 'double', '1e+300'],
  [Number.NaN, 'double', 'NaN'],
  [2n ** 64n, 'decimal(38,0)', '18446744073709551616'],
  ['😀', 'text', '😀'],
  [undefined, 'text', null],
  [new Date('9999-01-01T00:00:00.001Z'), 'timestamptz', '9999-01-01 00:00:00.001+00'],
  [new Uint8Array([1, 2]), 'bytea', '\\x0102'],
  [[1, null, 2.5], 'decimal(38,1)[]', '{1.0,NULL,2.5}'],
  [{ a: [1] }, 'json', '{"a":[1]}'],
])('%o as a parameter', (given, type, text) => {
  const converted = fromJavaScript(given);
  expect([typeName(converted.type), show(converted)]).toEqual([type, text]);
});

test('what has no SQL value is refused', () => {
  const refused = [
    '\ud800',
    10n ** 38n,
    new Date(Number.NaN),
    new Map(),
    Symbol(),
    () => 1,
    [1, 'a'],
    [1, true],
    { a: 1n },
  ];
  for (const given of refused) expect(outcome(() => fromJavaScript(given))).toEqual({ error: 'INVALID_PARAMETER' });
});

test('a JSON value is printed on one line', () => {
  const { value, type } = literal(`'{"a":\r\n"x\\ny"}'::json`);
  expect(String(printedBy(jsonPrinter(type, settings), value))).toBe('{"a":  "x\\ny"}');
});
