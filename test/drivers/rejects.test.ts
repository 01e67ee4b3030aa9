import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { MODES, openForTests, scratchFolder, seededRandom } from '../harness.js';

const folder = scratchFolder();
const rejects = `${folder.path}/rejects.csv`;
const latin = (text) => Buffer.from(text, 'latin1');
const linesIn = (text) => text.split(/\r\n|\r|\n/).length;

describe.each(['default', 'tiny batches'])('%s', async (mode) => {
  const db = await openForTests(MODES[mode]);
  const listed = () => db.query('SELECT line, cause, raw FROM read_csv(?, all_varchar => true)', [rejects]);
  const bad = latin('n,s,v\n1,a,1\n2,b,1,more\nx,c,oops\n4,\xe9,1\n5,"two\nlines",1\n6,"open,1\n7,g,1\n');
  const source = (path, more = '') => `read_csv('${path}', types => {'n': 'integer'}, on_error => 'skip'${more})`;

  test('the same rows are skipped whichever columns are selected', async () => {
    const from = source(folder.write(bad));
    for (const what of ['count(*)', 'count(n)', 'count(s)', 'count(_raw)', 'sum(v)'])
      expect(await db.query(`SELECT ${what} AS n FROM ${from}`)).toEqual([{ n: 3 }]);
    expect(db.notices.at(-1)).toMatch(/^skipped 4 bad rows in \S+: rejects/);
  });

  test('rejects have their line, cause and text', async () => {
    await db.query(`SELECT * FROM ${source(folder.write(gzipSync(bad)), `, rejects => '${rejects}'`)} LIMIT 1`);
    expect(await listed()).toEqual([
      { line: '3', cause: expect.stringContaining('4 fields'), raw: '2,b,1,more' },
      { line: '4', cause: '"x" in column "n" is not a valid integer', raw: 'x,c,oops' },
      { line: '5', cause: 'the text is not valid UTF-8', raw: '4,\ufffd,1' },
      { line: '8', cause: expect.stringContaining('never closes'), raw: '6,"open,1' },
    ]);
  });

  test('a restart and a second scan list and count nothing twice', async () => {
    const rows = '1,1\n'.repeat(500);
    const path = folder.write(`k,v\n1,1,1\n${rows}1,0.5\n${rows}${rows}`);
    for (const more of ['', `, rejects => '${rejects}'`]) {
      db.notices.length = 0;
      const from = `read_csv('${folder.write(readFileSync(path))}', on_error => 'skip'${more})`;
      expect(await db.query(`SELECT sum(v) + (SELECT count(*) FROM ${from}) AS n FROM ${from}`)).toEqual([
        { n: 3001.5 },
      ]);
      expect(db.notices).toEqual([expect.stringMatching(/^skipped 1 bad row in/)]);
    }
    expect(await listed()).toHaveLength(1);
  });

  test('rejects never overwrite an input, or those of another reader', async () => {
    const path = folder.write(bad);
    await expect(db.query(`SELECT * FROM ${source(path, `, rejects => '${path}'`)}`)).rejects.toThrow('overwrite');
    const [a, b] = [path, folder.write(bad)].map((each) => source(each, `, rejects => '${rejects}'`));
    await expect(db.query(`SELECT * FROM ${a} a, ${b} b`)).rejects.toThrow('two different readers');
  });
});

describe('on random bytes', async () => {
  const handles = await Promise.all([MODES.default, { tuning: { batchRows: 3, rangeBytes: 16 } }].map(openForTests));
  const PIECES = [
    '1',
    '22',
    'a',
    ',',
    ',',
    ',',
    '\n',
    '\n',
    '\n1,2,3\n',
    '\r\n',
    '\r',
    '"',
    '""',
    ' ',
    '\xff',
    '\xc3\xa9',
    '\xc3',
    '\\',
    '\0',
  ];
  const seeds = Array.from({ length: 20 }, (_, seed) => seed);
  const noise = ({ below, pick }) => Array.from({ length: below(120) }, () => pick(PIECES)).join('');

  test.each([
    ['read_csv', ", header => true, skip => 0, skip_footer => 0, delim => ',', types => {'a': 'integer'}", 3],
    ['read_lines', '', 0],
  ])('%s accounts for every line, alike at any range size', async (reader, options, width) => {
    for (const seed of seeds) {
      const text = `a,b,c\n1,x,y\n${noise(seededRandom(seed))}\n1,x,y`;
      const path = folder.write(seed % 4 === 0 ? gzipSync(latin(text)) : latin(text));
      const outcomes = [];
      for (const db of handles) {
        const from = `${reader}('${path}', on_error => 'skip', rejects => '${rejects}'${options})`;
        const [{ count }] = await db.query(`SELECT count(*) FROM ${from}`);
        const rows = await db.query(`SELECT _line::text AS line, _raw AS raw, * FROM ${from}`);
        const skipped = await db.query(
          `SELECT line, raw FROM read_csv('${rejects}', all_varchar => true, escape => '"')`,
        );
        expect(count, `seed ${seed}`).toBe(rows.length);
        outcomes.push([...rows, ...skipped]);
      }
      expect(outcomes[1], `seed ${seed}`).toEqual(outcomes[0]);
      const uses = text.split(/\r\n|\r|\n/).map(() => 0);
      for (const { line, raw } of outcomes[0]) for (let i = 0; i < linesIn(raw); i++) uses[Number(line) - 1 + i]++;
      const lost = text
        .split(/\r\n|\r|\n/)
        .filter((line, i) => uses[i] !== 1 && !(uses[i] === 0 && width > 0 && (i === 0 || /^[ ,]*$/.test(line))));
      expect(lost, `seed ${seed}`).toEqual([]);
    }
  });

  test('with no options there is a table or an error about the file', async () => {
    for (const seed of seeds) {
      const path = folder.write(latin(noise(seededRandom(seed)).replaceAll(/[\x80-\xff]/g, seed % 3 ? '' : '$&')));
      const [first, second] = await Promise.all(
        handles.map((db) => db.query(`SELECT * FROM read_csv('${path}')`).catch(({ code, line }) => ({ code, line }))),
      );
      expect(second, `seed ${seed}`).toEqual(first);
      expect([undefined, 'BAD_ROW'], `seed ${seed}`).toContain(first.code);
    }
  });
});
