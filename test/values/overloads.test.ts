import { expect, test } from 'vitest';
import { findAggregate } from '../../src/values/aggregates/index.js';
import { isLossless } from '../../src/values/casts.js';
import { commonType } from '../../src/values/coercion.js';
import { findFunction } from '../../src/values/functions/index.js';
import { chooseOverload } from '../../src/values/overloads.js';
import { call, typeNamed } from './calls.js';

const types = (names) => names.split(' ').map(typeNamed);

test.each([
  ['+', 'unknown unknown', 'int8 int8'],
  ['-', 'unknown', 'int8'],
  ['sum', 'unknown', 'int8'],
  ['+', 'int8 numeric(38,2)', 'numeric(38,0) numeric(38,2)'],
  ['+', 'numeric(38,0) int8', 'numeric(38,0) numeric(38,0)'],
  ['*', 'numeric(38,2) float8', 'float8 float8'],
  ['+', 'timestamp unknown', 'timestamp interval'],
  ['=', 'unknown unknown', 'text text'],
  ['=', 'date unknown', 'date date'],
  ['<', 'date timestamptz', 'timestamptz timestamptz'],
  ['left', 'unknown numeric(38,0)', 'text int8'],
  ['||', 'unknown int8', 'text int8'],
  ['||', 'int8[] unknown', 'int8[] int8[]'],
  ['||', 'text[] text', 'text[] text'],
  ['||', 'unknown[] int8', 'int8[] int8'],
  ['->', 'json unknown', 'json text'],
  ['concat', 'unknown int8', 'text int8'],
  ['+', 'text int8', undefined],
  ['=', 'text int8', undefined],
  ['left', 'int8 int8', undefined],
  ['left', 'text numeric(38,1)', undefined],
])('%s of %s takes %s', (name, given, wanted) => {
  const { overloads } = findFunction(name) ?? findAggregate(name);
  expect(chooseOverload(overloads, types(given))?.types).toEqual(wanted && types(wanted));
});

test('a quoted number is not rounded to the scale of the decimal beside it', () => {
  expect(call('=', ['1.56', `'1.555'`])).toBe('false');
  expect(call('compare_any', ['1.56', `'{1.555}'`, `'='`])).toBe('false');
});

test.each([
  ['unknown unknown', 'unknown'],
  ['numeric(38,1) numeric(38,3)', 'numeric(38,3)'],
  ['numeric numeric(38,3)', 'numeric'],
  ['float8[] int8[]', 'float8[]'],
  ['timestamp date', 'timestamp'],
  ['date int8', undefined],
  ['int8[] int8', undefined],
])('the common type of %s is %s', (given, wanted) => {
  expect(commonType(...types(given))).toEqual(wanted && typeNamed(wanted));
});

test('a cast is lossless only if no value can make it fail', () => {
  const safe = ['int8 float8', 'int8 numeric(38,19)', 'date text', 'int8[] float8[]'];
  const unsafe = ['text int8', 'int8 numeric(38,20)', 'numeric(38,0) numeric(38,1)', 'float8 int8'];
  expect([...safe, ...unsafe].filter((pair) => isLossless(...types(pair)))).toEqual(safe);
});
