import { mkdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { MODES, openForTests, scratchFolder } from '../harness.js';

const scratch = scratchFolder();
let count = 0;
function folderWith(files) {
  const name = `set-${++count}`;
  mkdirSync(join(scratch.path, name));
  for (const [file, content] of Object.entries(files))
    scratch.write(file.endsWith('.gz') ? gzipSync(content) : content, join(name, file));
  return join(scratch.path, name);
}

describe.each(['default', 'tiny batches'])('%s', async (mode) => {
  const db = await openForTests(MODES[mode]);
  const all = (files, options = '') => db.query(`SELECT * FROM read_csv(?${options})`, [`${folderWith(files)}/*`]);

  test('files come in natural order, plain and gzip mixed, each with its own lines', async () => {
    const folder = folderWith({ 'a.10.gz': 'v\n3\n', 'a.2': 'v\n\n2\n', 'a.1.gz': 'v\n0\n1\n' });
    const rows = await db.query(`SELECT _file, _line, v FROM '${folder}/a.*' WHERE v IS NOT NULL`);
    expect(rows.map(({ _file, _line, v }) => `${basename(_file)}:${_line}:${v}`)).toEqual([
      'a.1.gz:2:0',
      'a.1.gz:3:1',
      'a.2:3:2',
      'a.10.gz:2:3',
    ]);
  });

  test('a list keeps its order, and may hold patterns', async () => {
    const folder = folderWith({ a1: 'x\n', a2: 'y\n', b: 'z\n' });
    const rows = await db.query(`SELECT line FROM read_lines(['${folder}/b', '${folder}/a?'])`);
    expect(rows.map(({ line }) => line)).toEqual(['z', 'x', 'y']);
  });

  test('a path that exists is no pattern, and parentheses never are', async () => {
    const folder = folderWith({ 'a [1].csv': 'v\n1\n', 'a 1.csv': 'v\n2\n', 'b (1).csv': 'v\n3\n' });
    expect(await db.query(`SELECT v FROM '${folder}/a [1].csv'`)).toEqual([{ v: 1 }]);
    expect(await db.query(`SELECT v FROM '${folder}/* (1).csv'`)).toEqual([{ v: 3 }]);
    await expect(db.query(`SELECT * FROM '${folder}/*.tsv'`)).rejects.toThrow('no file matches');
  });

  test('columns match by name, and none is dropped', async () => {
    expect(await all({ a: 'k,v\na,1\n', b: 'V;w;k\n2.5;x;b\n' })).toEqual([
      { k: 'a', v: 1, w: null },
      { k: 'b', v: 2.5, w: 'x' },
    ]);
    expect(await all({ a: 'k,v\na,1\n', b: 'V,v\n2,3\n' })).toEqual([
      { k: 'a', v: 1, V: null },
      { k: null, v: 3, V: 2 },
    ]);
  });

  test('a column that is empty in one file takes its type from another', async () => {
    const folder = folderWith({ a: 'k,d\na,2024-01-05\n', b: 'k,d\nb,\n' });
    expect(await db.query(`SELECT (d + 1)::text AS d FROM '${folder}/*'`)).toEqual([{ d: '2024-01-06' }, { d: null }]);
  });

  test('empty and header-only files do no harm', async () => {
    const files = { a: '', b: 'k,v\n', 'c.gz': '', d: 'k;v\nx;1,5\n', e: '\ufeff\r\n' };
    expect(await all(files)).toEqual([{ k: 'x', v: 1.5 }]);
    expect(await all(files, ", types => {'v': 'double'}")).toEqual([{ k: 'x', v: 1.5 }]);
    await expect(all({ a: '', b: '' })).rejects.toThrow('is empty');
  });

  test('types may name a column that only some file has', async () => {
    const files = { a: 'k\nx\n', b: 'k,zip\ny,1\n' };
    expect((await all(files, ", types => {'zip': 'text'}")).map(({ zip }) => zip)).toEqual([null, '1']);
    await expect(all(files, ", types => {'zap': 'text'}")).rejects.toThrow('"zap"');
  });

  test('each file loses its own totals row', async () => {
    const long = `k,v\n${'a,1\n'.repeat(5000)}Total,5000\n`;
    const folder = folderWith({ a: long, b: 'k,v\na,1\nb,2\nTotal,3\n', 'c.gz': long });
    expect(await db.query(`SELECT sum(v) FROM '${folder}/*'`)).toEqual([{ sum: 10_003 }]);
  });

  test('a filter on _file keeps the other files from being read', async () => {
    const rows = '1,2\n'.repeat(300);
    const folder = folderWith({ a: `k,v\n${rows}1,2,3\n`, b: `k,v\n${rows}1,0.5\n${rows}` });
    const sum = (condition) => db.query(`SELECT sum(v), max(_line) FROM '${folder}/*' WHERE ${condition}`);
    await expect(sum('k = 1')).rejects.toMatchObject({ line: 302 });
    expect(await sum("_file LIKE '%b' AND k = 1")).toEqual([{ sum: 1200.5, max: 602 }]);
    expect(await sum("_file = 'none'")).toEqual([{ sum: null, max: null }]);
  });

  test('hundreds of files', async () => {
    const files = Array.from({ length: 300 }, (_, i) => [`${i}${i % 2 ? '.gz' : ''}`, `v\n${i}\n`]);
    expect((await all(Object.fromEntries(files))).map(({ v }) => v)).toEqual([...files.keys()]);
  });
});
