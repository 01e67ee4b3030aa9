import { expect, test } from 'vitest';
import { SluiceError } from '../../src/api/index.js';
import { openForTests, scratchFolder, seededRandom } from '../harness.js';

const folder = scratchFolder();
const db = await openForTests();
const cutUp = await Promise.all(
  [
    [1, 1],
    [1, 7],
    [2, 50],
    [3, 333],
  ].map(([threads, rangeBytes]) =>
    openForTests({ threads, tuning: { rangeBytes, batchRows: 5, alwaysParallel: threads > 1 } }),
  ),
);
const SEEDS = Number(process.env.SLUICE_JSON_SEEDS ?? 1);
let files = 0;
const write = (content) => folder.write(content, `random-${++files}.json`);

const PIECES = [
  'a',
  ' ',
  'é',
  '日',
  '😀',
  '"',
  '\\',
  '\n',
  '\0',
  '/',
  '},{"a":',
  '{}',
  '[',
  ']',
  ',',
  'a longer run of plain text, which is more than one look takes in',
];
const KEYS = ['a', 'A', 'b c', 'é"', 'null', 'a key that is longer than one lead can hold', 'x', 'y'];
const listOf = (length, item) => Array.from({ length }, item);

function valueMakers({ below, pick }) {
  const makers = [
    () => `s${listOf(below(6), () => pick(PIECES)).join('')}`,
    () => below(2_000_000) - 1000,
    () => (below(20_000) - 999) / 100,
    () => below(2) === 0,
    () => null,
    (depth) => listOf(depth > 2 ? 0 : below(4), () => pick(makers)(depth + 1)),
    (depth) => Object.fromEntries(listOf(depth > 2 ? 0 : below(3), () => [pick(KEYS), pick(makers)(depth + 1)])),
    (depth) => pick(makers)(depth),
  ];
  return makers;
}

function randomRecords(random, count) {
  const makers = valueMakers(random);
  const columns = KEYS.map((key) => [key, random.pick(makers)]);
  return listOf(count, () => {
    const present = random.below(3)
      ? columns.filter(() => random.below(6))
      : listOf(random.below(5), () => random.pick(columns));
    return Object.fromEntries([['id', random.below(100)], ...present.map(([key, make]) => [key, make(0)])]);
  });
}

const inAscii = (text) =>
  text.replace(/[\u0080-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
const WRITERS = {
  lines: (records) => records.map((record) => `${JSON.stringify(record)}\n`).join(''),
  'spaced lines': (records) =>
    records.map((record) => inAscii(JSON.stringify(record, null, 1).replaceAll('\n', ''))).join('\r\n\r\n'),
  array: (records) => JSON.stringify(records),
  'indented array': (records) => JSON.stringify(records, null, 2),
  'indented objects': (records) => records.map((record) => JSON.stringify(record, null, 4)).join('\n'),
  'joined objects': (records) => records.map((record) => JSON.stringify(record)).join(''),
};

function asRows(records) {
  const nulls = Object.fromEntries(records.flatMap(Object.keys).map((key) => [key, null]));
  return records.map((record) => ({ ...nulls, ...record }));
}

test.each(Object.keys(WRITERS))(
  '%s: the rows are those of JSON.parse, however the file is cut up',
  async (name) => {
    for (let seed = 1; seed <= 4 * SEEDS; seed++) {
      const records = randomRecords(seededRandom(seed * 31 + name.length), 12);
      const path = write(WRITERS[name](records));
      const places = await db.query('SELECT _line, _raw FROM read_json(?)', [path]);
      expect(places.map(({ _raw }) => JSON.parse(_raw))).toEqual(records);
      for (const handle of [db, cutUp[seed % cutUp.length]]) {
        expect(await handle.query('SELECT * FROM read_json(?)', [path]), `seed ${seed}`).toEqual(asRows(records));
        expect(await handle.query('SELECT _line, _raw FROM read_json(?)', [path])).toEqual(places);
      }
    }
  },
  600_000,
);

test.each(Object.keys(WRITERS))('%s: records cross blocks', async (name) => {
  const records = randomRecords(seededRandom(name.length), 2500);
  const rows = await db.query('SELECT * FROM read_json(?)', [write(WRITERS[name](records))]);
  expect(JSON.stringify(rows)).toBe(JSON.stringify(asRows(records)));
});

function damaged({ below, pick }, text) {
  const characters = [...text];
  for (let edits = 1 + below(2); edits > 0; edits--)
    characters.splice(
      1 + below(characters.length),
      below(3),
      ...listOf(below(2), () => pick([...'"\\{}[],:0-.eEu \t\0nx'])),
    );
  return characters.slice(0, below(8) ? undefined : 1 + below(characters.length)).join('');
}

function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

test('a damaged array is read if JSON.parse reads it, and is an error with a line if not', async () => {
  const random = seededRandom(5);
  let valid = 0;
  for (let i = 0; i < 250 * SEEDS; i++) {
    const text = damaged(random, WRITERS[random.pick(['array', 'indented array'])](randomRecords(random, 3)));
    const sql = `SELECT _raw FROM read_json('${write(text)}', format => 'array')`;
    const outcome = await db.query(sql).catch((error) => error);
    if (parsed(text)) {
      valid++;
      expect(
        outcome.map(({ _raw }) => JSON.parse(_raw)),
        text,
      ).toEqual(parsed(text));
    } else {
      expect(outcome, text).toBeInstanceOf(SluiceError);
      expect(outcome, text).toMatchObject({ code: 'BAD_ROW', line: expect.any(Number) });
    }
    if (i % 5 === 0) expect(await cutUp[1].query(sql).catch((error) => error), text).toEqual(outcome);
  }
  expect(valid).toBeGreaterThan(10);
}, 600_000);

test('a damaged line is a row or is named, and no line is lost', async () => {
  const random = seededRandom(6);
  for (let i = 0; i < 100 * SEEDS; i++) {
    const lines = randomRecords(random, 6).map((record) => JSON.stringify(record));
    const at = random.below(lines.length);
    lines[at] = damaged(random, lines[at]);
    const outcome = await (i % 4 ? db : cutUp[1])
      .query('SELECT *, _line FROM read_json(?)', [write(lines.join('\n'))])
      .catch((error) => error);
    if (parsed(lines[at]))
      expect(
        outcome.map(({ _line }) => _line),
        lines[at],
      ).toEqual([1, 2, 3, 4, 5, 6]);
    else expect(outcome, lines[at]).toMatchObject({ code: 'BAD_ROW', line: at + 1 });
  }
}, 600_000);
