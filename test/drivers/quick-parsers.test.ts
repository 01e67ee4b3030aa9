import { expect, test } from 'vitest';
import { readDate, readPaddedDate } from '../../src/drivers/text/date-notation.js';
import { exactOf, readLongExact, readNumber } from '../../src/drivers/text/number-notation.js';
import { textOf } from '../../src/values/text.js';
import { seededRandom } from '../harness.js';

const { below, pick } = seededRandom(1);
const digits = (count) => Array.from({ length: count }, () => below(10)).join('');

test('a long number read from its bytes is what the general parser gives', () => {
  let taken = 0;
  for (let i = 0; i < 5000; i++) {
    const written = `${pick(['', '-'])}${digits(below(22))}${pick(['', '.', '.', ','])}${digits(below(19))}`;
    const scale = below(24);
    const value = readLongExact(textOf(written), '.'.charCodeAt(0), scale);
    if (value === undefined) continue;
    taken++;
    const number = readNumber(written, '.');
    expect([number.isCodeLike, number.fraction.length <= scale, value], written).toEqual([
      false,
      true,
      exactOf(number, scale),
    ]);
  }
  expect(taken).toBeGreaterThan(500);
});

test('a padded date read from its bytes is what the general parser gives', () => {
  const two = (limit) => (below(40) === 0 ? 'x1' : String(below(limit)).padStart(2, '0'));
  let taken = 0;
  for (let i = 0; i < 5000; i++) {
    const between = pick([...'/.-,']);
    const clock = pick(['', ` ${two(26)}:${two(62)}`, ` ${two(26)}:${two(62)}:${two(62)}`, ' 10:30 PM']);
    const written = [two(33), two(15), pick(['2024', '1900', '0000', '24'])].join(between) + clock;
    const date = readPaddedDate(textOf(written));
    if (date === undefined) continue;
    taken++;
    expect(date, written).toEqual(readDate(written));
  }
  expect(taken).toBeGreaterThan(500);
});
