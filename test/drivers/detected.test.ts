import { describe, expect, test } from 'vitest';
import { openForTests, scratchFolder } from '../harness.js';

const folder = scratchFolder();
const db = await openForTests();
const file = (lines) => folder.write(`${lines.split(' / ').join('\n')}\n`);
const texts = async (sql) => (await db.query(sql)).map((row) => Object.values(row).join('|'));

test.each([
  ['name / Ann / Bob;Jr', '*', ['Ann', 'Bob;Jr']],
  ['id,c / 1,a / #2,b / 3,c', 'count(*)', ['3']],
  ['id,sex,cc / 1,F,NO / 2,F,NO', 'DISTINCT sex, cc', ['F|NO']],
  ['item,size / disk,5" drive / cable,2m', 'size', ['5" drive', '2m']],
  ['id / 9999999999999999999 / 9999999999999999998', 'min(id)::text, count(DISTINCT id)', ['9999999999999999998|2']],
  ['m / 0.10 / 0.20', 'sum(m)::text', ['0.30']],
  ['k,v / a,5 / b,N/A / c,7', 'sum(v)', ['12']],
  ['0.0 / 7.5 / 1.5', 'count(c1)', ['3']],
  ['x  y / 1   2 / 10  20', 'x + y', ['3', '30']],
  ['t,at / 12:10:00 AM,2024-05-01T10:00:00.000-07:00', 't::text, extract(hour FROM "at")', ['00:10:00|17']],
])('%s', async (lines, what, expected) => {
  expect(await texts(`SELECT ${what} FROM '${file(lines)}'`)).toEqual(expected);
});

test.each([
  ['v', '1', '1.5', 'sum(v)', '100010.5'],
  ['v', '1', '00123', 'min(v)', '00123'],
  ['v', '2024-01-05', '2024-01-05 10:30:00', 'max(v)::text', '2024-01-05 10:30:00'],
  ['a,b', '1,x', '2,"y,z"', 'max(b)', 'y,z'],
  ['k;v', 'a;1,50', 'a;1,50', 'sum(v)::text', '150015.00'],
])('%s: many of %s, and far down %s', async (header, usual, odd, what, expected) => {
  const path = folder.write(`${header}\n${`${usual}\n`.repeat(90_000)}${odd}\n${`${usual}\n`.repeat(10_009)}`);
  expect(await texts(`SELECT ${what} FROM '${path}'`)).toEqual([expected]);
});

test('a quote that never closes has its line', async () => {
  await expect(db.query(`FROM '${file('a,b / 1,"x / 2,y / 3,z')}'`)).rejects.toMatchObject({ line: 2 });
});

test.each(['v + 1', 'sum(v)', "date_trunc('day', v)"])('%s shows what made the column text', async (use) => {
  await expect(db.query(`SELECT ${use} FROM '${file('k,v / a,1 / b,oops')}'`)).rejects.toMatchObject({
    hint: expect.stringContaining('"oops" on line 3'),
  });
});

test.each([
  ['01/02/2024', '13/02/2024', '2024-02-01'],
  ['1.500', '2,25', '1500'],
])('%s is read as a late %s in a column that is not selected proves', async (open, proof, expected) => {
  const rows = `${open};${open}\n`.repeat(1000);
  const path = folder.write(`a;b\n${rows}${open};${proof}\n${rows}${rows}`);
  expect(await texts(`SELECT DISTINCT a::text FROM '${path}'`)).toEqual([expected]);
});

describe('a header of two rows', () => {
  test.each(['Region,Sales, / ,q1,q2', 'Region,Sales,Sales / ,q1,q2'])('%s is joined', async (header) => {
    expect(await db.query(`FROM '${file(`${header} / N,1,2`)}'`)).toEqual([
      { Region: 'N', 'Sales q1': 1, 'Sales q2': 2 },
    ]);
  });

  test('over two columns is joined where a name spans them', async () => {
    expect(await db.query(`FROM '${file('Sales,Sales / q1,q2 / 1,2')}'`)).toEqual([{ 'Sales q1': 1, 'Sales q2': 2 }]);
  });

  test.each(['k,v / a,m / b,5', 'k,v / a,oops / b,5 / c,6'])('%s loses no row', async (lines) => {
    expect((await texts(`FROM '${file(lines)}'`)).join(' / ')).toBe(lines.slice(6).replaceAll(',', '|'));
  });

  test('that could be data stays data, with a notice that names the option', async () => {
    const path = file('Place,Sales / region,amount / N,1');
    expect(await db.query(`FROM '${path}'`)).toHaveLength(2);
    expect(db.notices.at(-1)).toContain('give skip => 1');
    expect(await db.query(`FROM read_csv('${path}', skip => 1)`)).toEqual([{ region: 'N', amount: 1 }]);
  });
});

test.each([
  "Report of May /  / id;it's;amount / 1;a;1,50 / 2;b;1.000,25 / Total;;1.001,75",
  'sep=| / a|b / 13/02/2024|01/02/2024',
  'a\tb\tc / 1\t\t02134',
  'x  y / 1   2 / 10  20',
  'a, b / 1, x / 2, y',
  'a,b / 1,"x\\"y" / 2,"z\\",w"',
  '1,2.5 / 3,4',
  '```csv / a,b / 1,2 / ```',
  't,w / s,kg / 1,2 / 3,4',
  '# made today / # by me / a,b / "1,234.5",2024-01-05 10:00:00',
])('DESCRIBE gives a call that reads the same table: %s', async (lines) => {
  const path = file(lines);
  const described = await db.query(`DESCRIBE '${path}'`);
  const call = db.notices.at(-1).replace(/^read as /, '');
  expect(call).toMatch(/^read_csv\(.*delim => /);
  expect(await db.query(`DESCRIBE SELECT * FROM ${call}`)).toEqual(described);
  expect(await db.query(`FROM ${call}`)).toEqual(await db.query(`FROM '${path}'`));
});
