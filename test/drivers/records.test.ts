import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { corpus, seededRandom } from '../harness.js';
import {
  COARSE,
  db,
  expectEverywhere,
  FINE,
  failureOf,
  folder,
  joined,
  linesOf,
  ROUNDS,
  rowsOf,
  typesOf,
} from './line-readers.js';

const N = null;
const TWO = 'read_records(?, lines => 2)';

describe('the examples', () => {
  const scenarios = corpus('scenarios');
  const run = (example, ...params) =>
    execFileSync(
      process.execPath,
      ['dist/cli.cjs', '--format', 'tsv', '-f', `examples/${example}`, ...params.flatMap((param) => ['-p', param])],
      { encoding: 'utf8', stdio: 'pipe' },
    );
  const exported = (log) => {
    const out = join(folder.path, 'rows.tsv');
    run('records-to-rows.sql', `log=${log}`, `out=${out}`);
    return readFileSync(out, 'utf8');
  };

  test('on their own data', () => {
    const log = 'examples/data/visits.txt';
    expect(linesOf(exported(log)).slice(0, 2)).toEqual([
      'UserID\tTime\tIP\tURL\tLocation',
      '101\t2024-05-01 09:00:00\t192.0.2.1\t/page/1\tOslo',
    ]);
    expect(run('records-by-location.sql', `log=${log}`, 'least=2')).toBe('Location\tpv\nLima\t2\nOslo\t3\n');
  });

  test.skipIf(!scenarios)('scenarios 0a and 0b', () => {
    const log = join(scenarios, 'Social.txt');
    const expected = (name) => readFileSync(join(scenarios, name), 'utf8');
    expect(exported(log)).toBe(expected('expected_000_records.tsv'));
    expect(run('records-by-location.sql', `log=${log}`, 'least=2000')).toBe(expected('expected_000_pv.tsv'));
  });
});

test('names, types and the delimiter come from the lines', async () => {
  for (const delimiter of '\t,;|') {
    const text = '\ufeffa 2024-01-05\n1 0.10 007\n'.replaceAll(' ', delimiter);
    expect(await typesOf(TWO, text)).toMatch(/^l1_c1 text, l1_c2 date, l2_c1 integer, l2_c2 decimal.*, l2_c3 text$/);
  }
});

test('blank lines count, and a last record may lack lines', async () => {
  await expectEverywhere(FINE, `SELECT *, _line FROM ${TWO}`, 'a,b\n\n\n\nc,d\n1\ne,f', [
    ['a', 'b', N, '1'],
    [N, N, N, '3'],
    ['c', 'd', '1', '5'],
    ['e', 'f', N, '7'],
  ]);
  await expectEverywhere(FINE, `SELECT * FROM ${TWO}`, 'a\nb\n\n', [['a', 'b']]);
});

test('a quote never reaches past its line', () =>
  expectEverywhere(FINE, `SELECT * FROM ${TWO}`, '"a,""b""",c\n"d,e\nf",g\nh,i\n', [
    ['a,"b"', 'c', '"d', 'e'],
    ['f"', 'g', 'h', 'i'],
  ]));

test('skip, and a delimiter of several characters', async () => {
  expect(
    await rowsOf("SELECT * FROM read_records(?, lines => 2, skip => 1, delim => '::')", 'title\na::b\nc\n'),
  ).toEqual([['a', 'b', 'c']]);
});

test.each([5, 20_000])('a line that is lost after %i records is an error', async (count) => {
  const record = 'a\tb\tc\n1\t2\n';
  const text = `${record.repeat(count)}a\tb\tc\n${record.repeat(count)}`;
  await expectEverywhere(COARSE, `SELECT count(*) FROM ${TWO}`, text, { code: 'BAD_ROW', line: 2 * count + 2 });
});

test('lines that look alike are counted, and a late value widens its column', () => {
  const text = `${Array.from({ length: 60_000 }, (_, i) => `${i % 3}\t1\n`).join('')}0\t1\n1\t1\n2\t1.5\n`;
  const sql = 'SELECT max(l1_c1), min(l3_c1), sum(l3_c2) FROM read_records(?, lines => 3)';
  return expectEverywhere(COARSE, sql, text, [['0', '2', '20001.5']]);
});

test('a cursor skips whole records', async () => {
  const path = folder.write(Array.from({ length: 60_000 }, (_, i) => `${i}\n`).join(''));
  const cursor = COARSE[1].cursor(`SELECT * FROM ${TWO}`, [path]);
  await cursor.skip(25_000);
  expect(await cursor.fetch(1)).toEqual([{ l1_c1: 50_000, l2_c1: 50_001 }]);
  await cursor.close();
});

test.each(['read_records(?)', 'read_records(?, lines => 0)', 'read_records(?, lines => 2, columns => [1])'])(
  '%s is refused',
  async (source) => {
    expect(await failureOf(rowsOf(`SELECT * FROM ${source}`, 'a\n', [], db))).toMatchObject({ code: 'INVALID_OPTION' });
  },
);

test('random files give what splitting them by hand does', async () => {
  const random = seededRandom(2);
  const QUOTED = { '"x,y"': 'x,y', '"é"""': 'é"', '""': '' };
  for (let round = 0; round < 16 * ROUNDS; round++) {
    const isLong = round % 8 === 7;
    const widths = Array.from({ length: 1 + random.below(4) }, () => 1 + random.below(3));
    const cells = ['', 'a', '12', '😀', ...random.pick([[], Object.keys(QUOTED), ['5" x']])];
    const randomLine = (_, i) => {
      const width = widths[i % widths.length];
      return Array.from({ length: random.below(10) === 0 ? random.below(width) : width }, () =>
        random.pick(cells),
      ).join();
    };
    const text = joined(random, Array.from({ length: isLong ? 12_000 : random.below(20) }, randomLine));
    const lines = linesOf(text);
    const expected = [];
    for (let first = 0; first < lines.length; first += widths.length) {
      const record = lines.slice(first, first + widths.length);
      if (record.length < widths.length && record.join('') === '') break;
      const fields = widths.flatMap((width, k) => {
        const found = (record[k] ?? '').split(/,(?!y)/);
        return Array.from({ length: width }, (_, i) => QUOTED[found[i]] ?? (found[i] || N));
      });
      expected.push([String(first + 1), ...fields]);
    }
    const source = `read_records(?, lines => ${widths.length}, delim => ',', columns => [${widths}], all_varchar => true)`;
    const handles = isLong ? COARSE : FINE;
    if (!isLong) await expectEverywhere(handles, `SELECT _line, * FROM ${source}`, text, expected);
    await expectEverywhere(
      handles,
      `SELECT * FROM ${source}`,
      text,
      expected.map((row) => row.slice(1)),
    );
    await expectEverywhere(handles, `SELECT count(*) FROM ${source}`, text, [[String(expected.length)]]);
  }
});

test('a record with a surplus field is skipped whole', () => {
  const sql = "SELECT *, _line FROM read_records(?, lines => 2, delim => ',', columns => [1, 1], on_error => 'skip')";
  return expectEverywhere(FINE, sql, 'a\nb\nc,x\nd\ne\nf\n', [
    ['a', 'b', '1'],
    ['e', 'f', '5'],
  ]);
});
