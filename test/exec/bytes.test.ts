import { expect, test } from 'vitest';
import { Bytes, copyBytes, equalBytes } from '../../src/values/text.js';
import { seededRandom } from '../harness.js';

// Eight bytes are moved and compared as a double, so the bytes that spell NaNs and zeros are the ones at risk.
const RISKY = [0x00, 0x00, 0x01, 0x7f, 0x80, 0xf0, 0xf4, 0xf8, 0xff];

function riskyBytes(random, length) {
  const bytes = Bytes.allocate(length);
  const usual = random.pick(RISKY);
  for (let i = 0; i < length; i++) bytes.buffer[i] = random.below(3) === 0 ? random.pick(RISKY) : usual;
  return bytes;
}

test('a copy keeps every bit, before and after V8 optimizes it', () => {
  const random = seededRandom(1);
  const target = Bytes.allocate(64);
  let wrong = 0;
  for (let round = 0; round < 50_000; round++) {
    const length = random.below(40);
    const source = riskyBytes(random, length);
    copyBytes(source, 0, length, target, 3);
    if (!target.buffer.subarray(3, 3 + length).equals(source.buffer.subarray(0, length))) wrong++;
  }
  expect(wrong).toBe(0);
});

test('bytes are equal exactly when every bit is', () => {
  const random = seededRandom(2);
  let wrong = 0;
  for (let round = 0; round < 50_000; round++) {
    const length = random.below(30);
    const a = riskyBytes(random, length);
    const b = Bytes.allocate(length);
    a.buffer.copy(b.buffer);
    const changed = random.below(length + 4);
    b.buffer[changed] ^= random.pick([0x01, 0x80]);
    if (equalBytes(a.view, 0, b.view, 0, length) !== changed >= length) wrong++;
  }
  expect(wrong).toBe(0);
});
