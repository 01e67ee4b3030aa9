import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { gunzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { open } from '../../src/api/index.js';
import { openForTests, scratchFolder } from '../harness.js';

const db = await openForTests({ threads: 2, tuning: { rangeBytes: 1 << 15 } });
const folder = scratchFolder();
const ROWS = 200_000;
const lines = (header, lineAt) => `${header}\n${Array.from({ length: ROWS }, (_, i) => lineAt(i)).join('\n')}\n`;
const numbers = folder.write(lines('n,pad', (i) => `${i},${'x'.repeat(50)}`));
const LATE = 123_457;
const late = (usual, odd) => folder.write(lines('n,v', (i) => `${i},${i === LATE ? odd : usual}`));
const ns = (rows) => rows.map(({ n }) => n);

test('fetch and skip are exact, in the order they were called', async () => {
  const cursor = db.file(numbers);
  const [a, skipped, b] = await Promise.all([cursor.fetch(2), cursor.skip(150_000), cursor.fetch(3)]);
  expect([ns(a), skipped, ns(b)]).toEqual([[0, 1], 150_000, [150_002, 150_003, 150_004]]);
  expect(await cursor.fetch(0)).toEqual([]);
  expect(await cursor.skip(ROWS)).toBe(49_995);
  expect([await cursor.fetch(), await cursor.skip(1), cursor.stats.rows]).toEqual([[], 0, ROWS]);
  await expect(cursor.fetch(1.5)).rejects.toMatchObject({ code: 'INVALID_OPTION' });
});

test('skip on a plain file scans none of what it passes; skip after sortx', async () => {
  const cursor = db.file(numbers);
  await cursor.skip(ROWS - 2);
  expect(ns(await cursor.fetch())).toEqual([ROWS - 2, ROWS - 1]);
  expect(cursor.stats.bytesRead).toBeLessThan(1 << 17);
  const sorted = db.file(numbers).sortx('n DESC');
  expect(await sorted.skip(ROWS - 3)).toBe(ROWS - 3);
  expect(ns(await sorted.fetch(5))).toEqual([2, 1, 0]);
});

test('batches', async () => {
  const sizes = [];
  for await (const rows of db.file(numbers).limit(2500).batches(1000)) sizes.push(rows.length);
  expect(sizes).toEqual([1000, 1000, 500]);
});

test('a column is numbers, or strings in every row, or what was asked for', async () => {
  const query = 'SELECT * FROM (VALUES (1, 1, 0.5), (2, 9007199254740993, 1.25)) t(a, b, c)';
  expect((await db.query(query))[0]).toEqual({ a: 1, b: '1', c: 0.5 });
  expect(await db.cursor(query).fetch(1)).toEqual([{ a: 1, b: '1', c: 0.5 }]);
  expect((await db.query(query, [], { numbers: 'string' }))[0]).toEqual({ a: '1', b: '1', c: '0.50' });
  expect((await db.query(query, [], { numbers: 'bigint', rowMode: 'array' }))[1]).toEqual([
    2n,
    9007199254740993n,
    '1.25',
  ]);
});

describe('a value past the sample', () => {
  const begun = async (path) => {
    const cursor = db.file(path);
    await cursor.fetch(10);
    return cursor;
  };

  test('that no number holds fails an open cursor', async () => {
    await expect((await begun(late('1', '9007199254740993'))).fetch()).rejects.toMatchObject({
      code: 'PRECISION_LOSS',
      column: 'v',
    });
  });

  test.each([
    ['1', '1.5', 1.5, 'decimal(38,1)'],
    ['2024-01-01', '2024-01-01 10:30:00', '2024-01-01T10:30:00', 'timestamp'],
  ])('%s then %s lets it go on', async (usual, odd, value, type) => {
    const path = late(usual, odd);
    const cursor = await begun(path);
    expect((await cursor.columns())[1].type).not.toBe(type);
    const rows = await cursor.fetch();
    expect(rows.every(({ n }, i) => n === i + 10)).toBe(true);
    expect([rows.length, rows[LATE - 10].v, (await cursor.columns())[1].type]).toEqual([ROWS - 10, value, type]);
    const rest = (await begun(late(usual, odd))).groups([], { n: 'count(*)', v: 'max(v)' });
    expect(await rest.fetch()).toEqual([{ n: ROWS - 10, v: value }]);
  });

  test('that makes text fails an open cursor with the line and the option, and no other', async () => {
    await expect((await begun(late('1', '00123'))).fetch()).rejects.toMatchObject({
      code: 'TYPE_CHANGED',
      line: LATE + 2,
      hint: expect.stringContaining('types =>'),
    });
    expect(
      await db
        .file(late('1', '00123'))
        .where(({ v }) => v !== '1')
        .fetch(),
    ).toEqual([{ n: LATE, v: '00123' }]);
  });
});

describe('writing', () => {
  const query = `SELECT * FROM (VALUES (1, 'a,"b'), (2, NULL), (3, '')) t(n, s)`;
  const csv = 'n,s\n1,"a,""b"\n2,\n3,""\n';
  const rows = [
    { n: 1, s: 'a,"b' },
    { n: 2, s: null },
    { n: 3, s: '' },
  ];
  const checks = {
    csv: (bytes) => expect(String(bytes)).toBe(csv),
    'csv.gz': (bytes) => expect(String(gunzipSync(bytes))).toBe(csv),
    tsv: (bytes) => expect(String(bytes)).toMatch(/^n\ts\n1\t.*\n2\t\n3\t/),
    json: (bytes) => expect(JSON.parse(bytes)).toEqual(rows),
    jsonl: (bytes) =>
      expect(
        String(bytes)
          .trim()
          .split('\n')
          .map((line) => JSON.parse(line)),
      ).toEqual(rows),
  };

  test.each(Object.keys(checks))('export and COPY to %s', async (extension) => {
    const [exported, copied] = ['exported', 'copied'].map((name) => join(folder.path, `${name}.${extension}`));
    expect(await db.cursor(query).export(exported)).toBe(3);
    await db.query(`COPY (${query}) TO ?`, [copied]);
    for (const path of [exported, copied]) checks[extension](readFileSync(path));
  });

  test('export and toStream take the rows that are left', async () => {
    const [a, b, path] = [db.cursor(query), db.cursor(query), join(folder.path, 'rest.csv')];
    await Promise.all([a.skip(1), b.fetch(2)]);
    expect([await a.export(path), a.stats.rows, await a.fetch()]).toEqual([2, 2, []]);
    expect(readFileSync(path, 'utf8')).toBe('n,s\n2,\n3,""\n');
    expect(await text(b.toStream('jsonl'))).toBe('{"n":3,"s":""}\n');
    await expect(a.export(path)).rejects.toMatchObject({ code: 'CLOSED' });
  });

  test('a failure leaves an existing file as it was', async () => {
    const path = folder.write('precious', 'kept.csv');
    const before = readdirSync(folder.path);
    await expect(db.file(numbers).derive(`1 / (n - ${LATE})`).export(path)).rejects.toMatchObject({
      code: 'DIVISION_BY_ZERO',
    });
    await expect(text(db.file(numbers).derive(`1 / (n - ${LATE})`).toStream())).rejects.toMatchObject({
      code: 'DIVISION_BY_ZERO',
    });
    expect([readFileSync(path, 'utf8'), readdirSync(folder.path)]).toEqual(['precious', before]);
  });
});

test('a statement with effects runs once, and not for columns or explain', async () => {
  await db.query('CREATE TABLE t (a integer)');
  const insert = db.cursor('INSERT INTO t VALUES (1), (2)');
  expect(await insert.columns()).toEqual([]);
  await insert.explain();
  expect(await db.query('SELECT * FROM t')).toEqual([]);
  await insert.fetch();
  await Promise.all([insert.fetch(), insert.columns(), insert.explain()]);
  expect([insert.stats.rowsWritten, await db.query('SELECT count(*) AS n FROM t')]).toEqual([2, [{ n: 2 }]]);
  await expect(db.cursor('DROP TABLE t').limit(1).fetch()).rejects.toThrow('gives no rows');
  expect(await db.cursor('DESCRIBE t').select('column_name').fetch()).toEqual([{ column_name: 'a' }]);
});

test('a paused cursor or stream reads a bounded distance ahead', async () => {
  const [plain, filtered, streamed] = [db.file(numbers), db.file(numbers).where(() => true), db.file(numbers)];
  await Promise.all([plain.fetch(1), filtered.fetch(1)]);
  const stream = streamed.toStream();
  await new Promise((resolve) => stream.once('readable', resolve));
  await setTimeout(200);
  for (const { stats } of [plain, filtered, streamed]) expect(stats.bytesRead).toBeLessThan(stats.bytesToRead / 2);
  stream.destroy();
  await Promise.all([plain.close(), filtered.close()]);
});

test.skipIf(process.platform !== 'linux')(
  'nothing is left after close, an error, break, abort or dispose',
  async () => {
    const own = await open({ memory: '4MB', threads: 2, tempDir: folder.path });
    const { pool } = own.engine.environment;
    const held = () => [readdirSync('/proc/self/fd').length, pool.arena.usedBytes, own.engine.queries.size];
    const busy = (options) =>
      own
        .file(numbers, options)
        .where(() => true)
        .sortx('n DESC');
    await busy().skip();
    const before = held();
    const endings = [
      async () => {
        const cursor = busy();
        await cursor.fetch(1);
        expect(held()[0]).toBeGreaterThan(before[0]);
        await cursor[Symbol.asyncDispose]();
      },
      () => expect(busy().derive('1 / (n - 150000)').fetch()).rejects.toThrow('zero'),
      async () => {
        for await (const _ of busy()) break;
      },
      async () => {
        const controller = new AbortController();
        const cursor = busy({ signal: controller.signal });
        await cursor.fetch(1);
        controller.abort();
        await expect(cursor.fetch()).rejects.toMatchObject({ code: 'ABORTED' });
      },
    ];
    for (const end of endings) {
      await end();
      expect(held()).toEqual(before);
    }
    await own[Symbol.asyncDispose]();
    await expect(own.query('SELECT 1')).rejects.toMatchObject({ code: 'CLOSED' });
  },
);

test('an open handle and abandoned cursors let the process end', () => {
  const script = `
    import { open } from 'sluice-sql';
    const db = await open();
    const endless = (async function* () { for (;;) yield 1; })();
    const cursors = [db.file(process.argv[1], { timeout: '1h' }), db.from(endless).where(() => true)];
    for (const cursor of cursors) console.log((await cursor.fetch(2)).length);`;
  const output = execFileSync(process.execPath, ['--input-type=module', '-e', script, numbers], { timeout: 20_000 });
  expect(String(output)).toBe('2\n2\n');
});
