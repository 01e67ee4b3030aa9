import { expect, test } from 'vitest';
import { Block } from '../../src/drivers/text/block.js';
import { ColumnDecoder } from '../../src/drivers/text/column-decoder.js';
import { declaredField, fieldParser, initialField, widenField } from '../../src/drivers/text/field-type.js';
import { textOf } from '../../src/values/text.js';
import { DATE, DOUBLE, decimal, INTEGER, TIMESTAMP, TIMESTAMPTZ } from '../../src/values/types.js';
import { seededRandom } from '../harness.js';

const ROUNDS = 4000 * Number(process.env.SLUICE_ROUNDS ?? 1);
const settings = { timezone: 'Asia/Kolkata', now: 0 };
const random = seededRandom(1);
const digits = (count) => Array.from({ length: count }, () => random.below(10)).join('');
const two = (limit) => String(random.below(limit)).padStart(2, '0');

const number = () =>
  random.pick(['', '', '-']) +
  random.pick(['0', digits(1 + random.below(5)), digits(1 + random.below(19))]) +
  random.pick(['', '', '.0', `.${digits(random.below(5))}`, `.${digits(random.below(18))}`]);
const year = () => random.pick([1899, 1900, 1969, 2000, 2023, 2024, 2100, 2155, 2156, digits(4)]);
const date = () => `${year()}-${random.pick(['02', two(14)])}-${random.pick(['28', '29', '31', two(33)])}`;
const fraction = () => random.pick(['', `.${digits(random.below(12))}`]);
const zone = () => random.pick(['', '', 'Z', `+${two(17)}`, `-${two(17)}:${two(62)}`, `+${two(17)}${two(62)}`]);
const timestamp = () => `${date()}${random.pick([' ', 'T'])}${two(25)}:${two(61)}:${two(62)}${fraction()}${zone()}`;

/** One character is changed, added or dropped. Among the new ones are the neighbours of the digits and of the marks. */
function nearMiss(text) {
  const at = random.below(text.length + 1);
  return text.slice(0, at) + random.pick(['', ...'09/:;.,-+ eTZz*é\0']) + text.slice(at + random.below(2));
}

const inferred = (value) => widenField(initialField({}), textOf(value), { file: 'f', offset: 0 });

test.each([
  ['integer', inferred('1'), number],
  ['decimal', inferred('1.25'), number],
  ['long decimal', inferred('0.123456789012'), number],
  ['double', inferred('1.5e3'), number],
  ['date', inferred('2024-01-05'), date],
  ['timestamp', inferred('2024-01-05 10:00:00'), timestamp],
  ['timestamptz', inferred('2024-01-05 10:00:00Z'), timestamp],
  ...[INTEGER, decimal(3), DOUBLE].map((type) => [`declared ${type.kind}`, declaredField(type, {}), number]),
  ...[DATE, TIMESTAMP, TIMESTAMPTZ].map((type) => [
    `declared ${type.kind}`,
    declaredField(type, {}),
    type === DATE ? date : timestamp,
  ]),
])('the kernel and the parser agree: %s', (_, field, spelling) => {
  expect(field.plain).toBe(true);
  const block = Block.take();
  const array = (Type, offset) => new Type(block.words.buffer, block.columnsAt + offset, 2);
  const memory = { values: array(Float64Array, 0), starts: array(Int32Array, 64), ends: array(Int32Array, 128) };
  const decoder = new ColumnDecoder(field, block, memory, array(Int32Array, 192), settings);
  const parse = fieldParser(field, settings);
  const differences = [];
  let accepted = 0;
  for (let round = 0; round < ROUNDS; round++) {
    const text = round % 2 === 0 ? spelling() : nearMiss(spelling());
    // What stands around the field must not count.
    block.bytes.buffer.write(
      `${digits(16)}${text}${random.pick(['1', '.5', 'Z', ':30', '-'])}${digits(8)}`,
      block.dataAt,
    );
    memory.starts[0] = block.dataAt + 16;
    memory.ends[0] = memory.starts[0] + Buffer.byteLength(text);
    const found = decoder.decode(1) < 0 ? decoder.vector.get(0) : undefined;
    const expected = parse(textOf(text));
    if (!Object.is(found, expected)) differences.push({ text, found, expected });
    if (expected !== undefined) accepted++;
  }
  block.giveBack();
  expect(differences.slice(0, 5)).toEqual([]);
  expect(accepted).toBeGreaterThan(ROUNDS / 20);
});
