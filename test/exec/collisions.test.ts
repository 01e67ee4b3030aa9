import { expect, test } from 'vitest';
import { hashText } from '../../src/exec/data/hashing.js';
import { textOf } from '../../src/values/text.js';
import { openForTests, scratchFolder } from '../harness.js';

const db = await openForTests();
const folder = scratchFolder();

/** Pairs of different texts with one hash, as a table's first key has it. */
function collidingPairs(count) {
  const seen = new Map();
  const pairs = [];
  for (let i = 0; pairs.length < count; i++) {
    const key = `key-${(i * 7919).toString(36)}-${i}`;
    const { bytes, start, end } = textOf(key);
    const hash = hashText(0x27d4eb2f, bytes.view, start, end);
    if (seen.has(hash)) pairs.push([seen.get(hash), key]);
    seen.set(hash, key);
  }
  return pairs;
}

const pairs = collidingPairs(3);
const file = folder.write(`k,v\n${pairs.map(([a, b]) => `${a},1\n${b},10\n${b},10\n${a},1\n`).join('')}`);

test('keys with one hash are different groups', async () => {
  const rows = await db.query('SELECT k, sum(v) AS total FROM read_csv(?) GROUP BY k', [file]);
  expect(Object.fromEntries(rows.map(({ k, total }) => [k, total]))).toEqual(
    Object.fromEntries(
      pairs.flatMap(([a, b]) => [
        [a, 2],
        [b, 20],
      ]),
    ),
  );
});

test('keys with one hash do not join', async () => {
  const sql =
    'SELECT count(*) AS n, count(*) FILTER (WHERE a.v <> b.v) AS mixed FROM read_csv($1) a JOIN read_csv($1) b USING (k)';
  expect(await db.query(sql, [file])).toEqual([{ n: 24, mixed: 0 }]);
});
