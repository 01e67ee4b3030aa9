import { execFileSync } from 'node:child_process';
import { writeFile } from 'node:fs/promises';
import { Readable } from 'node:stream';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { MODES, openForTests, scratchFolder, seededRandom } from '../harness.js';

const folder = scratchFolder();
const ROWS = 30_000;
const random = seededRandom(1);
// Too random to pack into the head that is sampled.
const lines = Array.from({ length: ROWS }, (_, i) => `${i},1,x${random.below(2 ** 30)}\n`);
const table = (last = '') => `id,v,s\n${lines.join('')}${last}`;
const withLine = (line) => `id,v,s\n${lines.toSpliced(20_000, 0, line).join('')}`;
const packed = (text) => folder.write(gzipSync(text, { level: 1 }));

describe.each([{}, { threads: 3, tuning: { alwaysParallel: true } }])('gzip with %j', async (options) => {
  const streaming = await openForTests({ ...options, tempDir: `${folder.path}/absent` });
  const db = await openForTests(options);

  test('is read, sorted and numbered with no temporary file', async () => {
    const path = packed(table());
    expect(await streaming.query(`SELECT sum(v), max(_line) FROM '${path}'`)).toEqual([{ sum: ROWS, max: ROWS + 1 }]);
    const sorted = await streaming.query(`SELECT id FROM '${path}' ORDER BY id DESC`);
    expect([sorted.length, sorted[0].id]).toEqual([ROWS, ROWS - 1]);
  });

  test('a late value widens its column, and a bad row has its line', async () => {
    expect(await streaming.query(`SELECT sum(v) FROM '${packed(withLine('0,0.5,x\n'))}'`)).toEqual([
      { sum: ROWS + 0.5 },
    ]);
    await expect(streaming.query(`SELECT count(*) FROM '${packed(withLine('0,1,x,y\n'))}'`)).rejects.toMatchObject({
      line: 20_002,
    });
  });

  test('a LIMIT ends before the place where the file is cut short', async () => {
    const path = folder.write(gzipSync(table()).subarray(0, -1000));
    expect(await streaming.query(`SELECT id FROM '${path}' LIMIT 1`)).toEqual([{ id: 0 }]);
    await expect(streaming.query(`SELECT count(*) FROM '${path}'`)).rejects.toThrow('cut short');
  });

  test('its end is read as that of a plain file', async () => {
    const total = `SELECT sum(v), max(id) FROM '${packed(table(`Total,${ROWS},\n`))}'`;
    expect(await db.query(total)).toEqual([{ sum: ROWS, max: ROWS - 1 }]);
    const described = await db.query(`DESCRIBE '${packed(table(`Total,${ROWS},\n`))}'`);
    expect(described[0].column_type).toBe('integer');
    const count = async (path, more = '') =>
      (await db.query(`SELECT count(*) FROM read_csv('${path}'${more})`))[0].count;
    expect(await count(packed(table('the end\n')), ', skip_footer => 1')).toBe(ROWS);
    expect(await count(packed(`${table().replaceAll(',', '_')}\n\n`))).toBe(ROWS);
  });
});

describe('pipes', async () => {
  const db = await openForTests({ ...MODES.default, stdin: () => Readable.from([gzipSync(table())]) });
  const selfJoin = (path) => db.query(`SELECT count(*) FROM ${path} a JOIN ${path} b USING (id)`);

  test('standard input may be gzip, and be read twice', async () => {
    expect(await selfJoin('stdin')).toEqual([{ count: ROWS }]);
  });

  test.skipIf(process.platform === 'win32')('so may a named pipe', async () => {
    const path = `${folder.path}/pipe`;
    execFileSync('mkfifo', [path]);
    const [rows] = await Promise.all([selfJoin(`'${path}'`), writeFile(path, gzipSync(table()))]);
    expect(rows).toEqual([{ count: ROWS }]);
  });
});

describe('encoding', async () => {
  const db = await openForTests();
  const read = (content, encoding, what = '*') =>
    db.query(`SELECT ${what} FROM read_csv(?, encoding => ?)`, [folder.write(content), encoding]);

  test('is converted, also inside gzip', async () => {
    const western = Buffer.from('name;price\nJos\xe9 \x80;1,5\n', 'latin1');
    for (const content of [western, gzipSync(western)])
      expect(await read(content, 'windows-1252')).toEqual([{ name: 'José €', price: 1.5 }]);
  });

  test('a character may lie across chunks', async () => {
    for (const name of ['s', 'st']) {
      const content = Buffer.from(`\ufeff${name}\n${`${'😀'.repeat(99)}\r\n`.repeat(2000)}`, 'utf16le');
      expect(await read(content, 'utf-16', `count(DISTINCT ${name}), sum(length(${name}))`)).toEqual([
        { count: 1, sum: 198_000 },
      ]);
    }
  });

  test('bytes that are not valid name the line and the option', async () => {
    const late = Buffer.from(withLine('0,1,\x81\n'), 'latin1');
    for (const encoding of ['utf-8', 'shift_jis'])
      await expect(read(late, encoding)).rejects.toMatchObject({
        line: 20_002,
        hint: expect.stringContaining('encoding =>'),
      });
  });
});
