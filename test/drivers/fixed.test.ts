import { expect, test } from 'vitest';
import { seededRandom } from '../harness.js';
import {
  COARSE,
  expectEverywhere,
  FINE,
  failureOf,
  isBlank,
  joined,
  linesOf,
  ROUNDS,
  rowsOf,
  typesOf,
} from './line-readers.js';

const N = null;
const fixed = (options = '') => `read_fixed(?, widths => [5, 4, 6]${options})`;
const ROWS = 'Zoë    1202134\n😀😀    -3\n\nAnn  1.5  10001  \n';

test('widths count characters, and spaces are padding', () =>
  expectEverywhere(FINE, `SELECT *, _line FROM ${fixed()}`, ROWS, [
    ['Zoë', '12.0', '02134', '1'],
    ['😀😀', '-3.0', N, '2'],
    ['Ann', '1.5', '10001', '4'],
  ]));

test.each([
  ['', '', 'c1 c2 c3'],
  ['name n   zip\n', '', 'name n zip'],
  ['\ufeffname n   zip\r\n---- --- -----\r\n', '', 'name n zip'],
  ['Report\n\nname     zip\n', ', skip => 2, header => true', 'name c2 zip'],
  ['name n   zip\n', ", names => ['a', 'b']", 'a b zip'],
])('the names under %j%s', async (above, options, names) => {
  expect((await typesOf(fixed(options), above + ROWS)).replace(/ \w+(\(.*?\))?(,|$)/g, '')).toBe(names);
  expect(await rowsOf(`SELECT count(*) FROM ${fixed(options)}`, above + ROWS)).toEqual([['3']]);
});

test('types may be given', async () => {
  expect(await rowsOf(`SELECT c3 FROM ${fixed(", types => {'c3': 'integer'}")}`, ROWS)).toEqual([
    ['2134'],
    [N],
    ['10001'],
  ]);
});

test('a value past the sample widens its column', () =>
  expectEverywhere(COARSE, `SELECT sum(c2) FROM ${fixed()}`, `${'a    1\n'.repeat(30_000)}b    1.5`, [['30001.5']]));

test('text past the last width is an error', () =>
  expectEverywhere(FINE, `SELECT count(*) FROM ${fixed()}`, `${ROWS}${'x'.repeat(16)}\n`, {
    code: 'BAD_ROW',
    line: 5,
  }));

test.each([
  'read_fixed(?)',
  'read_fixed(?, widths => [0])',
  "read_fixed(?, widths => ['a'])",
  "read_fixed(?, widths => [1], names => ['a', 'b'])",
])('%s is refused', async (source) =>
  expect(await failureOf(rowsOf(`SELECT * FROM ${source}`, 'a\n'))).toMatchObject({ code: 'INVALID_OPTION' }),
);

test('random files give what slicing them by hand does', async () => {
  const random = seededRandom(3);
  for (let round = 0; round < 16 * ROUNDS; round++) {
    const isLong = round % 8 === 7;
    const characters = [...random.pick(['ab1  "', 'a é€😀 '])];
    const randomLine = () => Array.from({ length: random.below(16) }, () => random.pick(characters)).join('');
    const text = joined(random, Array.from({ length: isLong ? 10_000 : random.below(15) }, randomLine));
    const expected = linesOf(text).flatMap((line, i) => {
      const cell = (from, to) => [...line].slice(from, to).join('').trim() || N;
      return isBlank(line) ? [] : [[cell(0, 5), cell(5, 9), cell(9, 15), String(i + 1), line]];
    });
    const sql = `SELECT *, _line, _raw FROM ${fixed(', header => false, all_varchar => true')}`;
    await expectEverywhere(isLong ? COARSE : FINE, sql, text, expected);
  }
});

test('a line that is too long can be skipped', () =>
  expectEverywhere(FINE, `SELECT c1 FROM ${fixed(", on_error => 'skip'")}`, `a\n${'x'.repeat(16)}\nb`, [['a'], ['b']]));
