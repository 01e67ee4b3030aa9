import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { openForTests, scratchFolder } from '../harness.js';

const db = await openForTests();
const { write } = scratchFolder();
const types = async (cursor) => (await cursor.columns()).map(({ type }) => type);

function counted(count, rowAt) {
  const seen = { pulls: 0, hasEnded: false };
  function* rows() {
    try {
      while (seen.pulls < count) yield rowAt(seen.pulls++);
    } finally {
      seen.hasEnded = true;
    }
  }
  return Object.assign(seen, { rows: rows() });
}

test('values come back unchanged', async () => {
  const row = {
    i: 1,
    d: 0.1 + 0.2,
    s: '007',
    b: true,
    j: { a: [1] },
    l: ['é'],
    m: [1, 'a'],
    y: Buffer.from('x'),
    n: null,
  };
  const cursor = db.from([{ ...row, t: new Date(0), big: 2n ** 62n + 1n }]);
  expect(await types(cursor)).toEqual([
    'integer',
    'double',
    'text',
    'boolean',
    'json',
    'text[]',
    'json',
    'bytea',
    'text',
    'timestamptz',
    'integer',
  ]);
  expect(await cursor.fetch()).toEqual([{ ...row, t: '1970-01-01T00:00:00Z', big: '4611686018427387905' }]);
  const odd = [Number.NaN, 1e300, -Infinity, 5e-324, 1];
  expect((await db.from(odd).fetch()).map(({ value }) => value)).toEqual(odd);
  expect(await db.from([2n ** 62n + 1n, 0.5]).fetch()).toEqual([{ value: '4611686018427387905' }, { value: '0.5' }]);
});

test('arrays, iterables, async generators and streams', async () => {
  const rows = [{ a: 1 }, { a: 2 }];
  const sources = [
    rows,
    new Set(rows),
    rows.values(),
    Readable.from(rows),
    (async function* () {
      yield* rows;
    })(),
  ];
  for (const source of sources) expect(await db.from(source).fetch()).toEqual(rows);
  expect(await db.from([[1, 'x'], [2]]).fetch()).toEqual([
    { c1: 1, c2: 'x' },
    { c1: 2, c2: null },
  ]);
  expect(await db.from([]).fetch()).toEqual([]);
  expect(
    await db
      .from([], { types: { a: 'integer' } })
      .where('a > 1')
      .fetch(),
  ).toEqual([]);
  expect(
    await db
      .from([{ day: '2024-02-28' }], { types: { day: 'date' } })
      .select('day + 2 AS day')
      .fetch(),
  ).toEqual([{ day: '2024-03-01' }]);
  const reused = { a: 0 };
  expect(await db.from(counted(2, (i) => Object.assign(reused, { a: i + 1 })).rows).fetch()).toEqual(rows);
});

test('a stream of bytes is refused, as is a value that SQL has no type for', async () => {
  expect(() => db.from(Readable.from(['a,b\n'], { objectMode: false }))).toThrow('a stream of bytes');
  await expect(db.from([{ a: 1 }, { a: () => 1 }]).fetch()).rejects.toThrow('row 2, column "a"');
  await expect(db.from(['\ud800']).fetch()).rejects.toMatchObject({ code: 'INVALID_VALUE' });
});

test('a late fraction, key or string widens without replaying the generator or the function', async () => {
  const source = counted(9000, (i) => ({
    n: i === 3000 ? 0.5 : i,
    s: i === 7000 ? 'x' : i,
    ...(i === 5000 && { late: true }),
  }));
  let calls = 0;
  const rows = await db.from(source.rows).fetch();
  expect([rows.length, source.pulls]).toEqual([9000, 9000]);
  expect([rows[1], rows[3000].n, rows[5000].late, rows[7000].s]).toEqual([
    { n: 1, s: '1', late: null },
    0.5,
    true,
    'x',
  ]);
  const filtered = db.from(counted(9000, (i) => (i === 8000 ? 0.5 : 1)).rows).where(() => ++calls);
  expect(await filtered.groups([], { sum: 'sum(value)' }).fetch()).toEqual([{ sum: 8999.5 }]);
  expect(calls).toBe(9000);
});

test('an open cursor goes on after a fraction and a new key, and fails on a string', async () => {
  const cursor = db.from(
    counted(90_000, (i) => ({ n: i === 50_000 ? 0.5 : i === 80_000 ? 'x' : i, ...(i === 40_000 && { late: 1 }) })).rows,
  );
  await cursor.fetch(10);
  const rows = await cursor.fetch(50_000);
  expect([rows[0].n, rows[39_990], rows[49_990].n]).toEqual([10, { n: 40_000, late: 1 }, 0.5]);
  await expect(cursor.fetch()).rejects.toMatchObject({ code: 'TYPE_CHANGED', column: 'n' });
});

test('a restart reads back rows that went to disk', async () => {
  const source = counted(12_000, (i) => ({ n: i === 11_999 ? 0.5 : 1, pad: 'x'.repeat(1000) }));
  expect(await db.from(source.rows).groups([], { n: 'sum(n)', length: 'sum(length(pad))' }).fetch()).toEqual([
    { n: 11_999.5, length: 12e6 },
  ]);
});

test('a stream of text that has begun goes on after a fraction', async () => {
  const pad = 'x'.repeat(100);
  const output = await text(
    db.from(counted(90_000, (i) => ({ n: i === 89_000 ? 0.5 : i, pad })).rows).toStream('json'),
  );
  expect(JSON.parse(output).map(({ n }) => n)).toEqual(
    Array.from({ length: 90_000 }, (_, i) => (i === 89_000 ? 0.5 : i)),
  );
});

test('an endless generator ends under limit, close and break', async () => {
  const endings = [
    async (cursor) =>
      expect(
        await cursor
          .where((row) => row.value % 2)
          .limit(2)
          .fetch(),
      ).toEqual([{ value: 1 }, { value: 3 }]),
    async (cursor) => {
      await cursor.fetch(1);
      await cursor.mapBatches(10, (rows) => rows).close();
    },
    async (cursor) => {
      for await (const _ of cursor.derive('1 AS one')) break;
    },
  ];
  for (const end of endings) {
    const source = counted(Infinity, (i) => i);
    await end(db.from(source.rows));
    expect(source.hasEnded).toBe(true);
    expect(source.pulls).toBeLessThan(100_000);
  }
});

test('rows of a source that stalls arrive, and it can be closed or timed out', async () => {
  const stalling = () => {
    const stream = new Readable({ objectMode: true, read() {} });
    stream.push({ a: 1 });
    return stream;
  };
  const stream = stalling();
  for await (const row of db.from(stream)) {
    expect(row).toEqual({ a: 1 });
    break;
  }
  expect(stream.destroyed).toBe(true);
  await expect(db.from(stalling(), { timeout: 30 }).fetch()).rejects.toMatchObject({ code: 'TIMEOUT' });
});

test("the caller's own errors come through, and are never an early end", async () => {
  const failure = new Error('mine');
  const fail = () => {
    throw failure;
  };
  await expect(db.from(counted(9000, (i) => (i < 5000 ? i : fail())).rows).fetch()).rejects.toBe(failure);
  await expect(db.from([1]).where(fail).fetch()).rejects.toBe(failure);
  await expect(
    db
      .from([1])
      .mapBatches(1, async () => fail())
      .fetch(),
  ).rejects.toBe(failure);
  await expect(
    db
      .from([1])
      .mapBatches(1, () => {})
      .fetch(),
  ).rejects.toThrow('must return an array');
});

test('a generator serves columns(), a self-join, and no second reading', async () => {
  const cursor = db.from(counted(3, (i) => i).rows);
  expect(await types(cursor)).toEqual(['integer']);
  expect(await cursor.joinx(cursor, { on: 'value' }).skip()).toBe(3);
  await expect(cursor.limit(1).fetch()).rejects.toMatchObject({ code: 'CLOSED' });
});

const typed = write(
  'day,price,at,id\n2024-01-31,0.10,2024-01-31 10:00:00.000001,9007199254740993\n2024-02-01,2.00,2024-02-01 00:00:00,7\n',
);

test('where(fn) keeps exact types, and may be async', async () => {
  const cursor = db.file(typed).where(async (row) => row.price < 1);
  expect(await types(cursor)).toEqual(['date', 'decimal(38,2)', 'timestamp', 'integer']);
  expect(await text(cursor.toStream('csv', { header: false }))).toBe(
    '2024-01-31,0.10,2024-01-31 10:00:00.000001,9007199254740993\n',
  );
  expect(
    await db
      .file(typed)
      .where(() => false)
      .groups([], { n: 'count(day)' })
      .fetch(),
  ).toEqual([{ n: 0 }]);
});

test('mapBatches keeps the types that still fit', async () => {
  const mapped = (change) =>
    db.file(typed).mapBatches(1, (rows) => rows.map((row, i) => ({ ...row, ...change(row, i) })));
  expect(await types(mapped(() => ({ more: 1 })))).toEqual([
    'date',
    'decimal(38,2)',
    'timestamp',
    'integer',
    'integer',
  ]);
  const changed = mapped(({ id, at }) => (id === '7' ? { price: 0.1 + 0.2, at: 'never', id: '007' } : { at }));
  expect(await changed.fetch()).toEqual([
    { day: '2024-01-31', price: 0.1, at: '2024-01-31T10:00:00.000001', id: '9007199254740993' },
    { day: '2024-02-01', price: 0.1 + 0.2, at: 'never', id: '007' },
  ]);
});

test('mapBatches gets exact batches, and may give no rows', async () => {
  const sizes = await db
    .from(counted(2500, (i) => i).rows)
    .mapBatches(1100, (rows) => [{ size: rows.length }])
    .fetch();
  expect(sizes.map(({ size }) => size)).toEqual([1100, 1100, 300]);
  expect(
    await db
      .file(typed)
      .mapBatches(1, () => [])
      .where('price > 1')
      .fetch(),
  ).toEqual([]);
});

test('register makes tables of arrays, functions and cursors', async () => {
  const array = [{ a: 1 }];
  const sources = [];
  db.register('list', array);
  db.register('made', () => sources[sources.push(counted(Infinity, (a) => ({ a }))) - 1].rows);
  db.register('once', db.from(counted(3, (a) => ({ a })).rows).where('a > 0'));
  const query = 'SELECT count(*) AS n FROM list JOIN (SELECT * FROM made LIMIT 5) m USING (a) JOIN once USING (a)';
  expect(await db.query(query)).toEqual([{ n: 1 }]);
  array.push({ a: 2 });
  expect(await db.query(query)).toEqual([{ n: 2 }]);
  expect(sources.map(({ hasEnded }) => hasEnded)).toEqual([true, true]);
  db.register(
    'list',
    db.cursor('SELECT * FROM list').mapBatches(1, (rows) => rows),
  );
  await expect(db.query('SELECT * FROM list')).rejects.toThrow('uses itself');
});
