import { appendFileSync } from 'node:fs';
import { Readable } from 'node:stream';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { openForTests, scratchFolder } from '../harness.js';

const folder = scratchFolder();
const input = Readable.from(['v\n', '1\n', '2\n'].map((line) => Buffer.from(line)));
const db = await openForTests({ stdin: () => input });
const sum = async (path) => (await db.query('SELECT sum(v) FROM read_csv(?)', [path]))[0].sum;

test('a file is read as it is now', async () => {
  const path = folder.write('v\n1\n', 'changing.csv');
  expect(await sum(path)).toBe(1);
  folder.write('v\n2\n', 'changing.csv');
  expect(await sum(path)).toBe(2);
  appendFileSync(path, '0.5\n');
  expect(await sum(path)).toBe(2.5);
});

test('queries that begin together each see all of standard input', async () => {
  expect(await Promise.all([sum('stdin'), sum('stdin')])).toEqual([3, 3]);
});

test('a path that is no file', async () => {
  await expect(sum(`${folder.path}/absent.csv`)).rejects.toMatchObject({ code: 'FILE_NOT_FOUND' });
  await expect(sum(folder.path)).rejects.toThrow('it is a folder');
});

test('an option that is misspelt or has a wrong value is refused by name', async () => {
  const read = (option) => db.query(`SELECT * FROM read_csv(?, ${option})`, [folder.write('v\n1\n')]);
  await expect(read("delimm => ';'")).rejects.toMatchObject({ hint: expect.stringContaining('delim') });
  await expect(read("on_error => 'ignore'")).rejects.toThrow("on_error must be 'stop' or 'skip'");
  await expect(read("rejects => 'bad.csv'")).rejects.toThrow("needs on_error => 'skip'");
  await expect(read("encoding => 'klingon'")).rejects.toThrow('there is no encoding');
});

describe('gzip', () => {
  const packed = gzipSync(`v\n${'1\n'.repeat(200_000)}`);

  test('members are read one after another', async () => {
    expect(await sum(folder.write(Buffer.concat([packed, gzipSync('0.5\n')]), 'two.csv.gz'))).toBe(200_000.5);
  });

  test('a file that is cut short or damaged is an error', async () => {
    for (const length of [2, 200, packed.length - 1])
      await expect(sum(folder.write(packed.subarray(0, length)))).rejects.toThrow('cut short');
    const damaged = Buffer.from(packed);
    damaged[damaged.length - 6] ^= 1;
    await expect(sum(folder.write(damaged))).rejects.toThrow('damaged');
  });
});
