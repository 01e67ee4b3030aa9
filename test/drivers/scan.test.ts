import { describe, expect, test } from 'vitest';
import { BLOCK_BYTES } from '../../src/drivers/text/block.js';
import { openForTests, scratchFolder, seededRandom } from '../harness.js';
import { referenceRead } from './reference-reader.js';

const ROUNDS = Number(process.env.SLUICE_ROUNDS ?? 1);
const folder = scratchFolder();
const tuned = async (threads, batchRows, rangeBytes) =>
  Object.assign(await openForTests({ threads, tuning: { batchRows, rangeBytes, alwaysParallel: threads > 1 } }), {
    label: `${threads} threads, batches of ${batchRows}, ranges of ${rangeBytes}`,
  });
const whole = await tuned(1, 2048, 4 << 20);
const FINE = [whole, await tuned(1, 1, 1), await tuned(1, 2, 7), await tuned(3, 3, 23), await tuned(1, 5, 150)];
const COARSE = [whole, await tuned(2, 7, 50_001), await tuned(1, 2048, BLOCK_BYTES + 1)];

const CSV = `read_csv(?, delim => ',', escape => '"', header => true, skip => 0, all_varchar => true)`;
const NAMES = ['a', 'b', 'c', 'd'];
const rowsOf = (db, sql, path) => db.query(sql, [path], { rowMode: 'array' });
const faultOf = (promise) => promise.then(undefined, ({ code, line, column }) => ({ code, line, column }));

/** Each query gets a file of its own, so that none profits from what an earlier one has learnt. */
async function expectAsReference(db, text, width) {
  const { rows, fault } = referenceRead(text, width);
  const label = `${db.label}: ${JSON.stringify(text.slice(0, 2000))}`;
  const check = async (select, expected) => {
    const found = await faultOf(rowsOf(db, `SELECT ${select} FROM ${CSV}`, folder.write(text)));
    expect(found, `${select}; ${label}`).toEqual(fault ? { code: 'BAD_ROW', ...fault } : expected);
  };
  await check('*, _line, _raw', rows);
  await check(
    '*',
    rows.map((row) => row.slice(0, width)),
  );
  const last = NAMES[width - 1];
  await check(`count(*), count(${last})`, [[rows.length, rows.filter((row) => row[width - 1] !== null).length]]);
  const cursor = db.cursor(`SELECT _raw FROM ${CSV}`, [folder.write(text)], { rowMode: 'array' });
  const half = rows.length >> 1;
  expect(await cursor.skip(half), label).toBe(half);
  expect((await cursor.fetch(rows.length - half)).flat(), label).toEqual(rows.slice(half).map((row) => row.at(-1)));
  await cursor.close();
}

function randomFile(random, { rows, faults = [] }) {
  const width = 1 + random.below(4);
  const ends = random.pick([['\n'], ['\n'], ['\r\n'], ['\r'], ['\n', '\r\n', '\r']]);
  const some = (parts, most) => Array.from({ length: random.below(most) }, () => random.pick(parts)).join('');
  const bare = () => some([...'xyz01é€😀'], 6);
  const quoted = () => `"${some(['x', ',', ',', '""', 'é', '\n1,2\n', '\r\n', ...ends], 6)}"`;
  const stray = () => random.pick(['5" x', 'x""y', 'x"', '"5"x']);
  const kinds = random.pick([[bare], [bare, quoted], [quoted], [bare, bare, bare, bare, quoted, stray]]);
  const trailing = width > 1 && random.below(5) === 0 ? ',' : '';
  const isRagged = random.below(2) === 0;
  const line = () => {
    if (faults.length > 0 && random.below(rows) === 0) return random.pick(faults);
    if (isRagged && random.below(8) === 0) return random.pick(['', ',', ',,,,,', ' ', 'short']);
    return Array.from({ length: width }, () => random.pick(kinds)()).join(',') + trailing;
  };
  const filled = Array(width).fill('x').join(',');
  const lines = [NAMES.slice(0, width).join(','), ...Array.from({ length: rows }, line), filled];
  const text = lines.map((each) => each + random.pick(ends)).join('');
  return { width, text: random.below(3) === 0 ? text.trimEnd() : text };
}

describe('the same as a serial reader for any threads, batches and ranges', () => {
  test.each(FINE.map((db, i) => [db.label, db, i]))('small files: %s', async (_, db, seed) => {
    const random = seededRandom(seed);
    for (let round = 0; round < 14 * ROUNDS; round++) {
      const faults = round % 3 === 0 ? ['1,2,3,4,5', '1,2,3,4,,"x\ny"', '"open', 'x,"a\nb"c'] : [];
      const { text, width } = randomFile(random, { rows: db === whole ? 150 : 14, faults });
      await expectAsReference(db, text, width);
    }
  });

  test.each(COARSE.map((db, i) => [db.label, db, i]))('files of several blocks: %s', async (_, db, seed) => {
    const random = seededRandom(100 + seed);
    for (let round = 0; round < ROUNDS; round++) {
      const { text, width } = randomFile(random, { rows: 20_000 });
      await expectAsReference(db, text, width);
    }
  });

  test.each([
    ['a quoted field that holds rows', `"${'1,""x""\n2,y\r\n'.repeat(50_000)}"`],
    ['a quoted field with no quote inside', `"${'1,x\n'.repeat(150_000)}"`],
    ['a bare field', '€'.repeat(200_000)],
  ])('%s, longer than a block', async (_, field) => {
    for (const db of COARSE) await expectAsReference(db, `a,b\n${'1,x\n'.repeat(99)}2,${field}\n3,y\n${field},4`, 2);
  });

  test("characters, line ends and doubled quotes across a block's edge", async () => {
    const row = `1,${'x'.repeat(1021)}\n`;
    for (let shift = 0; shift < 14; shift++) {
      const text = `a,b\n${row.repeat(255)}2,${'y'.repeat(1020 - shift)}\n😀,"""é"\r\n3,z\n`;
      await expectAsReference(whole, text, 2);
    }
  });
});

describe('the first bad row is the one reported', () => {
  const TYPED = "SELECT * FROM read_csv(?, types => ['integer', 'integer'])";
  const BAD = [
    ['x,1', { column: 'a', value: 'x' }],
    ['1,2.5.', { column: 'b', value: '2.5.' }],
    ['1,2,3', { column: 3, value: '3' }],
    ['1,"2', { column: 2 }],
  ];

  test.each(BAD)('%s', async (first, details) => {
    for (const db of FINE) {
      const path = folder.write(`a,b\n${'1,2\r\n'.repeat(30)}${first}\n1,y\nz,2\n4,5,6\n`);
      const message = expect.stringContaining(`${path}, line 32: `);
      await expect(rowsOf(db, TYPED, path), db.label).rejects.toMatchObject({
        file: path,
        line: 32,
        message,
        ...details,
      });
      expect(await rowsOf(db, `${TYPED} LIMIT 30`, path), db.label).toHaveLength(30);
    }
  });

  test('bytes that are not UTF-8', async () => {
    for (const db of [whole, FINE[4], COARSE[1]]) {
      const rows = `a,b\n${'1,2\r'.repeat(9000)}`;
      const read = (rest) => rowsOf(db, TYPED, folder.write(Buffer.from(rows + rest, 'latin1')));
      await expect(read('é,1\n1,2,3\n')).rejects.toThrow('line 9002: the text is not valid UTF-8');
      await expect(read('x,1\n1,é\n')).rejects.toThrow('line 9002: "x"');
      await expect(read('1,Ã')).rejects.toThrow('line 9002: the text is not valid UTF-8');
    }
  });
});

describe('read_lines', () => {
  test.each(FINE.map((db, i) => [db.label, db, i]))('%s', async (_, db, seed) => {
    const random = seededRandom(seed);
    for (let round = 0; round < 15 * ROUNDS; round++) {
      const text = Array.from({ length: random.below(40) }, () => random.pick([...'\n\n\r\r", é😀'])).join('');
      const lines = text.split(/\r\n?|\n/);
      if (lines.at(-1) === '') lines.pop();
      const path = folder.write(random.pick(['', '\ufeff']) + text);
      expect((await rowsOf(db, 'SELECT * FROM read_lines(?)', path)).flat(), JSON.stringify(text)).toEqual(lines);
      expect(await rowsOf(db, 'SELECT _line, _raw FROM read_lines(?)', path)).toEqual(lines.map((x, i) => [i + 1, x]));
    }
  });

  test('a line longer than a block', async () => {
    const lines = ['1', 'é'.repeat(400_000), '', '2'];
    for (const db of COARSE)
      expect((await rowsOf(db, 'SELECT * FROM read_lines(?)', folder.write(lines.join('\r\n')))).flat()).toEqual(lines);
  });
});
