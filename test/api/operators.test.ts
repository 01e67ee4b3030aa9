import { describe, expect, test } from 'vitest';
import { sql } from '../../src/api/index.js';
import { MODES, openForTests, scratchFolder, seededRandom } from '../harness.js';

const { write } = scratchFolder();
const people = write('id,name,state,Unit Price\n3,Cy,CA,1.50\n1,Ada,NY,2.25\n2,Bo,,0.10\n4,Di,CA,9.00\n', 'people.csv');
const states = write('state,name\nCA,California\nTX,Texas\n', 'states.csv');
const values = async (cursor) => (await cursor.fetch()).map(Object.values);
const names = async (cursor) => (await cursor.columns()).map(({ name }) => name);
const sorted = (rows) => rows.map((row) => JSON.stringify(row)).sort();

for (const [mode, options] of Object.entries(MODES)) {
  const db = await openForTests(options);
  const file = () => db.file(people);

  describe(mode, () => {
    test('where, derive, select and limit', async () => {
      const cursor = file().where('id > 1').derive('id * 2 AS twice', 'upper(name) AS name');
      expect(await names(cursor)).toEqual(['id', 'name', 'state', 'Unit Price', 'twice']);
      expect(await values(cursor.select('name', 'Unit Price', 'twice -- a comment', '_line').limit(2))).toEqual([
        ['CY', 1.5, 6, 2],
        ['BO', 0.1, 4, 4],
      ]);
    });

    test('fields picks by position and by name', async () => {
      expect(await db.file(people, { fields: [2, 'ID', 2] }).fetch(1)).toEqual([{ name: 'Cy', id: 3, name_1: 'Cy' }]);
      await expect(db.file(people, { fields: [5] }).fetch()).rejects.toThrow('from 1 to 4');
    });

    test('hidden columns last until a select', async () => {
      const cursor = db.file(people, { fields: ['id'] }).where((row) => Object.keys(row).join() === 'id' && row.id < 3);
      expect(await values(cursor.sortx('id DESC').select('id', '_line'))).toEqual([
        [2, 4],
        [1, 3],
      ]);
      expect(await values(file().conjx(file()).where('id = 4').select('_line'))).toEqual([[5], [5]]);
      await expect(file().select('id').where('_line > 1').fetch()).rejects.toMatchObject({ code: 'UNKNOWN_NAME' });
    });

    test('sortx is stable, with NULLs last; top is its start', async () => {
      expect(await values(file().sortx('state DESC').select('id'))).toEqual([[1], [3], [4], [2]]);
      expect(await values(file().sortx('state NULLS FIRST', '-id').select('id'))).toEqual([[2], [4], [3], [1]]);
      expect(await values(file().top(2, '"Unit Price" DESC').select('id'))).toEqual([[4], [1]]);
    });

    test('groups are ordered by key; distinct drops repeats', async () => {
      expect(await file().groups('state', { n: 'count(*)', 'The Sum': 'sum("Unit Price")' }).fetch()).toEqual([
        { state: 'CA', n: 2, 'The Sum': 10.5 },
        { state: 'NY', n: 1, 'The Sum': 2.25 },
        { state: null, n: 1, 'The Sum': 0.1 },
      ]);
      expect(await file().groups(['id % 2 AS odd']).fetch()).toEqual([{ odd: 0 }, { odd: 1 }]);
      expect(await file().groups([], { n: 'count(*)' }).fetch()).toEqual([{ n: 4 }]);
      expect(await values(file().distinct('state').sortx('state'))).toEqual([['CA'], ['NY'], [null]]);
      expect(await file().conjx(file()).distinct().skip()).toBe(4);
    });

    test('fetchGroup gives runs, across parcels and between other calls', async () => {
      const rows = Array.from({ length: 3000 }, (_, i) => ({ i, key: i < 2500 ? null : i >> 8 }));
      const cursor = db.from(rows);
      expect(await cursor.fetchGroup('key')).toEqual(rows.slice(0, 2500));
      await cursor.skip(10);
      expect(await cursor.fetchGroup(['key'])).toEqual(rows.slice(2510, 2560));
      expect(await cursor.fetchGroup(sql`i < ${2900}`)).toEqual(rows.slice(2560, 2900));
      expect(await cursor.fetchGroup('key')).toEqual(rows.slice(2900));
      expect(await cursor.fetchGroup('key')).toEqual([]);
    });

    test('join keeps the left order, and names tell the sides apart', async () => {
      const joined = file().join(db.file(states), { on: 'state', type: 'left' });
      expect(await names(joined)).toEqual(['state', 'id', 'name', 'Unit Price', 'name_1']);
      expect(await values(joined.select('id', 'states.name'))).toEqual([
        [3, 'California'],
        [1, null],
        [2, null],
        [4, 'California'],
      ]);
      await expect(joined.select('name').fetch()).rejects.toMatchObject({ code: 'AMBIGUOUS_NAME' });
      const next = file()
        .as('a')
        .join(file().as('b'), { on: ['state', { left: 'id + 1', right: 'id' }] });
      expect(await values(next.select('a.name', 'b.name'))).toEqual([['Cy', 'Di']]);
    });

    test.each(['inner', 'left', 'right', 'full', 'semi', 'anti'])(
      '%s joins are m x n, and NULL never matches',
      async (type) => {
        const random = seededRandom(7);
        const side = (id) =>
          Array.from({ length: 60 }, (_, i) => ({
            k: i % 9 === 0 ? null : (i >> 3) * 2 + (i % 8 > 5 ? random.below(2) : 0),
            [id]: i,
          })).sort((a, b) => (a.k ?? -1) - (b.k ?? -1));
        const [left, right] = [side('a').slice(0, 50), side('b').filter(({ k }) => k !== 2)];
        const matches = (row, others) => others.filter(({ k }) => k !== null && k === row.k);
        const inner = left.flatMap((l) => matches(l, right).map(({ b }) => [l.k, l.a, b]));
        const lonelyLeft = left.filter((l) => matches(l, right).length === 0).map(({ k, a }) => [k, a, null]);
        const lonelyRight = right.filter((r) => matches(r, left).length === 0).map(({ k, b }) => [k, null, b]);
        const expected = {
          inner,
          left: [...inner, ...lonelyLeft],
          right: [...inner, ...lonelyRight],
          full: [...inner, ...lonelyLeft, ...lonelyRight],
          semi: left.filter((l) => matches(l, right).length > 0).map(Object.values),
          anti: lonelyLeft.map((row) => row.slice(0, 2)),
        }[type];
        for (const method of ['joinx', 'join'])
          expect(sorted(await values(db.from(left)[method](db.from(right), { on: 'k', type })))).toEqual(
            sorted(expected),
          );
      },
    );

    test('joinx names the row that is out of order, also past the last match', async () => {
      const cursor = db.from([1, 2]).joinx(db.from([1, 2, 7, 5]), { on: 'value' });
      await expect(cursor.fetch()).rejects.toMatchObject({
        code: 'NOT_ORDERED',
        message: expect.stringContaining('row 4 of the right input (5)'),
      });
    });

    test('sortx after a left joinx puts NULL keys last', async () => {
      const cursor = db.from([null, 1, 2]).joinx(db.from([2]), { on: 'value', type: 'left' });
      expect(await values(cursor.sortx('value'))).toEqual([[1], [2], [null]]);
    });

    test('mergex, conjx and pjoin', async () => {
      const [a, b] = [
        db.from([
          { k: 5, s: 'a' },
          { k: 1, s: 'a' },
        ]),
        db.from([
          { s: 'b', k: 5 },
          { s: 'b', k: 2.5 },
        ]),
      ];
      expect(await values(a.mergex([b], 'k DESC'))).toEqual([
        [5, 'a'],
        [5, 'b'],
        [2.5, 'b'],
        [1, 'a'],
      ]);
      await expect(a.mergex(b, ['k']).fetch()).rejects.toMatchObject({ code: 'NOT_ORDERED' });
      expect(await values(a.conjx(db.from([]), b).select('k'))).toEqual([[5], [1], [5], [2.5]]);
      await expect(a.conjx(db.from([{ s: 1, z: 2 }])).fetch()).rejects.toThrow('cannot match the columns');
      expect(await values(db.from(['x']).pjoin(a))).toEqual([
        ['x', 5, 'a'],
        [null, 1, 'a'],
      ]);
    });

    test('operators take the rows that are left', async () => {
      const cursor = file();
      await cursor.fetch(1);
      const rest = cursor.sortx('id DESC');
      await expect(cursor.fetch()).rejects.toMatchObject({ code: 'CLOSED' });
      expect((await rest.columns())[3].type).toBe('decimal(38,2)');
      expect(await values(rest.select('id'))).toEqual([[4], [2], [1]]);
    });
  });
}

const db = await openForTests();

test('joinx pairs a run of equal keys that is longer than a parcel', async () => {
  const run = db.cursor('SELECT 1 AS k, n FROM generate_series(1, 40000) AS n');
  const joined = db.from([{ k: 1 }, { k: 1 }, { k: 1 }]).joinx(run, { on: 'k' });
  expect(await values(joined.groups([], { n: 'count(*)', sum: 'sum(n)' }))).toEqual([[120_000, 3 * 20_000 * 40_001]]);
});

test('operators read nothing until rows are asked for, and explain names them', async () => {
  const missing = db.file('no such file.csv').sortx('a');
  await expect(missing.fetch()).rejects.toMatchObject({ code: 'FILE_NOT_FOUND' });
  const plan = await db.file(people).sortx('state').joinx(db.file(states), { on: 'state' }).explain();
  expect(plan).toMatch(/joinx.*sortx/s);
});

test.each([
  ['select', "* FROM 'other.csv'"],
  ['select', '1 UNION SELECT 2'],
  ['select', 'id; DROP TABLE t'],
  ['select', 'DISTINCT id'],
  ['select', 'id /*'],
  ['derive', '1 AS one WHERE false'],
  ['where', 'true ORDER BY 1'],
  ['where', 'true;'],
  ['where', 'true) OR (true'],
  ['where', ''],
  ['sortx', 'id LIMIT 1'],
  ['groups', 'id HAVING true'],
  ['distinct', 'id QUALIFY true'],
])('%s refuses %j', async (operator, text) => {
  await expect(db.file(people)[operator](text).fetch()).rejects.toMatchObject({ code: 'SYNTAX' });
});

test('wrong arguments are refused by name', async () => {
  const cursor = db.file(people);
  expect(() => cursor.join(cursor, { on: 'id', type: 'outer' })).toThrow('no join type "outer"');
  expect(() => cursor.joinx(cursor, {})).toThrow('needs `on`');
  expect(() => cursor.conjx([{ id: 1 }])).toThrow('a cursor of the same handle');
  expect(() => cursor.limit(-1)).toThrow('whole number');
  expect(() => cursor.select()).toThrow('at least one');
  expect(() => db.cursor('SELECT 1', [], { numbers: 'big' })).toThrow('numbers must be');
});

describe('the sql tag', () => {
  const ids = async (condition) => (await values(db.file(people).where(condition).select('id'))).flat();

  test('values are parameters, and fragments nest', async () => {
    expect(await db.query(sql`SELECT ${"'; DROP TABLE t; --"} AS a, ${sql`${1} + ${2}`} AS b`)).toEqual([
      { a: "'; DROP TABLE t; --", b: 3 },
    ]);
    expect(await db.cursor(sql`SELECT id FROM ${people} LIMIT ${1}`, { rowMode: 'array' }).fetch()).toEqual([[3]]);
    expect(await ids(sql.join([sql`id > ${1}`, sql`state = ${'CA'}`], sql`AND`))).toEqual([3, 4]);
  });

  test('arrays are lists', async () => {
    expect(await ids(sql`id = ANY(${[1, 2]})`)).toEqual([1, 2]);
    expect(await ids(sql`name IN (${['Bo', 'Di']}) OR id IN ${[3]}`)).toEqual([3, 2, 4]);
    expect(await ids(sql`id IN (${[]})`)).toEqual([]);
  });

  test('sql.id is one name, whatever it holds', async () => {
    const total = (aggregate, column) =>
      db
        .file(people)
        .groups([], { x: sql`${sql.id(aggregate)}(${sql.id(column)})` })
        .fetch();
    expect(await total('MAX', 'unit price')).toEqual([{ x: 9 }]);
    await expect(total('sum', 'id") + sum("id')).rejects.toMatchObject({ code: 'UNKNOWN_NAME' });
    await expect(total('1 + sum', 'id')).rejects.toMatchObject({ code: 'UNKNOWN_NAME' });
  });

  test('a value in quotes, and a parameter without a value, are errors', async () => {
    await expect(ids(sql`name = '${'Bo'}'`)).rejects.toThrow('inside quotes');
    await expect(db.query(sql`SELECT ?, ${1}`)).rejects.toMatchObject({ code: 'INVALID_PARAMETER' });
  });
});
