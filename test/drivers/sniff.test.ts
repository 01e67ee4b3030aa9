import { describe, expect, test } from 'vitest';
import { sniffCsv } from '../../src/drivers/csv/sniff.js';
import { holdsSums } from '../../src/drivers/csv/totals.js';
import { SluiceError } from '../../src/values/errors.js';
import { DATE, decimal, INTEGER, TEXT, typeName } from '../../src/values/types.js';
import { seededRandom } from '../harness.js';
import { inputOf, readTable } from './read-rows.js';

/** Lines are set apart by ` / `. */
const file = (lines) => `${lines.replaceAll(' / ', '\n')}\n`;
const printed = ({ names, rows }) =>
  [names, ...rows].map((row) => row.map((cell) => cell ?? '∅').join('¦')).join(' / ');
const sampledTypes = (content) => sniffCsv(inputOf(content), {}).columns.map(({ field }) => typeName(field.type));

describe('files that are read whole, with no notice', () => {
  test.each([
    ['name / Ann / Bob;Jr', 'name / Ann / Bob;Jr'],
    ['name / Bob;Jr', 'name / Bob;Jr'],
    ['full name / Ann Lee / Bob Ray', 'full name / Ann Lee / Bob Ray'],
    ['2024-01-05 10:00:00 / 2024-01-06 11:00:00', 'c1 / 2024-01-05T10:00:00 / 2024-01-06T11:00:00'],
    ['id,c / 1,a / #2,b / 3,c', 'id¦c / 1¦a / #2¦b / 3¦c'],
    ['#id,c / 1,a', '#id¦c / 1¦a'],
    ['#,c / 1,a', '#¦c / 1¦a'],
    ['#f00,1 / #0f0,2 / red,3', 'c1¦c2 / #f00¦1 / #0f0¦2 / red¦3'],
    ['id,sex,cc / 1,F,NO / 2,F,NO', 'id¦sex¦cc / 1¦F¦NO / 2¦F¦NO'],
    ['item,size / disk,5" drive / cable,2m', 'item¦size / disk¦5" drive / cable¦2m'],
    ['k,v / a,5 / b,N/A / c,7', 'k¦v / a¦5 / b¦∅ / c¦7'],
    ['k,v / a,N/A / b,5', 'k¦v / a¦∅ / b¦5'],
    ['k,v / a,- / b,5', 'k¦v / a¦∅ / b¦5'],
    ['k;v / a;1,50 / b;2', 'k¦v / a¦1.50 / b¦2.00'],
    ['a;1,50 / b;2,25', 'c1¦c2 / a¦1.50 / b¦2.25'],
    ['Name;Preis, EUR / a;1,50 / b;2,25', 'Name¦Preis, EUR / a¦1.50 / b¦2.25'],
    ['id,tags / 1,a;b;c / 2,d;e;f', 'id¦tags / 1¦a;b;c / 2¦d;e;f'],
    ['1,a|b / 2,c|d', 'c1¦c2 / 1¦a|b / 2¦c|d'],
    ['v / 1,50 / 2,25', 'v / 1.50 / 2.25'],
    ['0.0 / 7.5 / 1.5', 'c1 / 0.0 / 7.5 / 1.5'],
    ['00123 / 5', 'c1 / 00123 / 5'],
    ['x,NA / y,5', 'c1¦c2 / x¦∅ / y¦5'],
    ['10.0.0.1,GET / 10.0.0.2,PUT', 'c1¦c2 / 10.0.0.1¦GET / 10.0.0.2¦PUT'],
    ['country,2019,2020 / FR,1.5,2 / DE,3.5,4', 'country¦2019¦2020 / FR¦1.5¦2 / DE¦3.5¦4'],
    ['Ann,1990,1995 / Bob,1980,1999', 'c1¦c2¦c3 / Ann¦1990¦1995 / Bob¦1980¦1999'],
    ['place,1/22/20,1/23/20 / a,0,1', 'place¦1/22/20¦1/23/20 / a¦0¦1'],
    ['id,name,1,2,3 / 7,a,0.5,0.6,0.7 / 8,b,0.1,0.2,0.3', 'id¦name¦1¦2¦3 / 7¦a¦0.5¦0.6¦0.7 / 8¦b¦0.1¦0.2¦0.3'],
    [',0,1 / 0,0.5,0.6 / 1,0.1,0.2', 'c1¦0¦1 / 0¦0.5¦0.6 / 1¦0.1¦0.2'],
    ['x  y / 1   2 / 10  20', 'x¦y / 1¦2 / 10¦20'],
    ['x y / 1 2', 'x¦y / 1¦2'],
    ['\ufeff"a",b / 1,2', 'a¦b / 1¦2'],
    ['sep=; / a;b,c / 1;2', 'a¦b,c / 1¦2'],
    [' / a,b /  / 1,2 / , /    / 3', 'a¦b / 1¦2 / 3¦∅'],
    ['a,b, / 1,2, / 3,4,', 'a¦b / 1¦2 / 3¦4'],
    ['a,b / 1,2, / 3,4,', 'a¦b / 1¦2 / 3¦4'],
    ['a,b, / 1,2,x', 'a¦b¦c3 / 1¦2¦x'],
    ['a,b,c / 1,b / 2', 'a¦b¦c / 1¦b¦∅ / 2¦∅¦∅'],
    ['a;b;c / 1 / 2;x;y', 'a¦b¦c / 1¦∅¦∅ / 2¦x¦y'],
    ['a, b / 1, "x, y" / 2, z', 'a¦b / 1¦x, y / 2¦z'],
    ['a  | b / x  | 1 / yy | 2', 'a¦b / x¦1 / yy¦2'],
    ['a ,b  / 1, x  / 2,y / 3,z', 'a¦b / 1¦ x  / 2¦y / 3¦z'],
    ['a,b / 1,"say \\"hi\\", ok"', 'a¦b / 1¦say "hi", ok'],
    ['a,b / "C:\\temp\\",1 / D:\\,2', 'a¦b / C:\\temp\\¦1 / D:\\¦2'],
    ['a,a,,a_1,__proto__ / 1,2,3,4,5', 'a¦a_2¦c3¦a_1¦__proto__ / 1¦2¦3¦4¦5'],
    ['v / 1 /  / 2 /  / ', 'v / 1 / ∅ / 2'],
    [',k,v / 0,a,oops / 1,b,5', 'c1¦k¦v / 0¦a¦oops / 1¦b¦5'],
    ['a,b', 'a¦b'],
    ['k,v / Total,5', 'k¦v / Total¦5'],
    ['k,v / a,1 / "x / Total,1",2', 'k¦v / a¦1 / x\nTotal,1¦2'],
  ])('%s', (lines, expected) => {
    const table = readTable(file(lines));
    expect([printed(table), table.notices]).toEqual([expected, []]);
  });
});

describe('rows that are not data are left out with a notice', () => {
  test.each([
    ['Sales report /  / k,v / a,1', 'above the table'],
    ['Sales report, / , / k,v / a,1', 'above the table'],
    ['Report / k;v / a;1', 'above the table'],
    ['Sales, by region / k\tv / a\t1', 'above the table'],
    ['# Exported: today, 10:00 / # Source: here / k,v / a,1', 'above the table'],
    ['Details, / k,v / a,1', 'above the table'],
    ['Account:,123 / Period:,2024 /  / k,v / a,1', 'above the table'],
    ['# run 1 / k   v / a   1', 'above the table'],
    ['k,v / ,kg / a,1', 'units'],
    ['k,v / [-],[m/s] / a,1', 'units'],
    ['k | v / --|-- / a | 1', 'units'],
    ['k,v / a,1 / Total,1 / , / ', 'holds the sums'],
    ['```csv / k,v / a,1 / ```', 'code fence'],
  ])('%s', (lines, words) => {
    const table = readTable(file(lines));
    expect([printed(table), table.notices]).toEqual(['k¦v / a¦1', [expect.stringContaining(words)]]);
  });

  test('a long block of comments, whose last line is the header', () => {
    const table = readTable(`${'##note="a, b\n'.repeat(3000)}#k\tv\na\t1\n`);
    expect([printed(table), table.notices]).toEqual(['#k¦v / a¦1', [expect.stringContaining('3000 lines')]]);
  });

  test('a total with thousands marks that no row has', () => {
    expect(printed(readTable(file('k,v / a,600 / b,700 / Total,"1,300"')))).toBe('k¦v / a¦600 / b¦700');
  });

  test('a last row that only calls itself a total is data', () => {
    const table = readTable(file('k,v / a,1 / Total,2.5'));
    expect([printed(table), table.notices]).toEqual(['k¦v / a¦1.0 / Total¦2.5', [expect.stringContaining('as data')]]);
  });

  test('the total of a large file is left for the scan to check, and out of the types', () => {
    const content = `id,v\n${'1,0.10\n'.repeat(5000)}Total,"500.0"\n`;
    const { suspectedTotal, dataEnd, columns } = sniffCsv(inputOf(content), {});
    const fields = columns.map(({ field }) => field);
    expect(suspectedTotal).toEqual({ start: content.indexOf('Total'), end: content.length, cells: ['Total', '500.0'] });
    expect([dataEnd, fields.map(({ type }) => type)]).toEqual([suspectedTotal.start, [INTEGER, decimal(2)]]);
    expect([50_000, 50_100].map((sum) => holdsSums(suspectedTotal, fields, [5000, sum]))).toEqual([true, false]);
  });
});

test('points that could mark thousands are decimal points, with a notice', () => {
  for (const lines of ['k;v / a;1.234', 'k,v / a,1.200 / b,35']) {
    expect(readTable(file(lines)).notices).toEqual([expect.stringContaining("decimal_separator => ','")]);
  }
});

describe('options', () => {
  test.each([
    [{ header: false }, 'a,b / 1,2', 'c1¦c2 / a¦b / 1¦2'],
    [{ header: true }, '1,2 / 3,4', '1¦2 / 3¦4'],
    [{ names: ['x', 'y'] }, 'a,b / c,d', 'x¦y / a¦b / c¦d'],
    [{ names: ['x'] }, 'a,b / 1,2', 'x¦b / 1¦2'],
    [{ names: ['x', 'y'] }, '', 'x¦y'],
    [{ skip: 1, skip_footer: 2 }, 'a "title / a,b / 1,2 /  / end " / ', 'a¦b / 1¦2'],
    [{ skip_footer: 0 }, 'k,v / a,1 / Total,1', 'k¦v / a¦1 / Total¦1'],
    [{ comment: '#' }, '#x / v / 1 / #y / 2', 'v / 1 / 2'],
    [{ delim: '::', quote: "'" }, "a::b / 1::'x::y'", 'a¦b / 1¦x::y'],
    [{ delim: ' ' }, 'a b c / 1  3', 'a¦b¦c / 1¦∅¦3'],
    [{ delim: ' ' }, 'a   b / 1   3', 'a¦b / 1¦3'],
    [{ delim: '\\t', quote: '' }, 'a\tb / "\t1', 'a¦b / "¦1'],
    [{ types: { ZIP: INTEGER } }, 'zip,v / 007,007', 'zip¦v / 7¦007'],
    [
      { types: [decimal(3), DATE] },
      'a;b / 1,5;01/02/2024 / 1.234;13/02/2024',
      'a¦b / 1.500¦2024-02-01 / 1234.000¦2024-02-13',
    ],
    [{ all_varchar: true }, '1,2.50 / 3,NA', 'c1¦c2 / 1¦2.50 / 3¦NA'],
    [{ nullstr: '?' }, 'a,? / b,1', 'c1¦c2 / a¦∅ / b¦1'],
    [{ dateformat: '%d%b%Y' }, '05Jan2024,a / 06Jan2024,b', 'c1¦c2 / 2024-01-05¦a / 2024-01-06¦b'],
  ])('%j', (options, lines, expected) => {
    expect(printed(readTable(file(lines), options))).toBe(expected);
  });

  test.each([
    [{ delim: '' }, 'delim'],
    [{ quote: '""' }, 'quote'],
    [{ skip: -1 }, 'skip'],
    [{ decimal_separator: ';' }, 'decimal_separator'],
    [{ types: { nope: TEXT } }, '"nope"'],
    [{ types: [TEXT, TEXT, TEXT] }, '3 types'],
  ])('%j is refused', (options, words) => {
    expect(() => readTable('a,b\n1,2\n', options)).toThrow(words);
  });
});

describe('bad files', () => {
  test.each([
    ['', 'is empty'],
    ['\ufeff\r\n\r\n', 'is empty'],
    ['\na,"b\n1,2\n', 'quote opened on line 2'],
    ['a,b\n1,"x\n2,y\n3,z\n', 'never closes'],
    ['a,b\n1,2,3\n4,5,6\n', 'surplus'],
    ['a,b\nx,y,z\np,q,r\n', 'surplus'],
    ['full name\nLee, Ann\nRay, Bob\n', 'surplus'],
    [Buffer.from('a,b\r\n1,2\r\n3,é\r\n', 'latin1'), 'line 3 of data.csv is not UTF-8'],
    [Buffer.from('\ufeffa,b\n', 'utf16le'), 'line 1 of data.csv is not UTF-8'],
    [Buffer.from('a,b\n', 'utf16le'), 'line 1 of data.csv is not UTF-8'],
  ])('%j', (content, words) => {
    expect(() => readTable(content)).toThrow(words);
  });

  test('random bytes give a layout inside the file, or a SluiceError', () => {
    const random = seededRandom(1);
    const parts = [...'aa11,,;\t|"  \n\n\n\r#\\.-é', 'Total', 'sep=', '```', '2020', 'kg'];
    for (let round = 0; round < 5000; round++) {
      const input = inputOf(Array.from({ length: random.below(40) }, () => random.pick(parts)).join(''));
      const options = random.pick([{}, {}, {}, { skip: 1 }, { skip_footer: 1 }, { names: ['x'] }, { delim: ' ' }]);
      try {
        const { dataStart, dataEnd, columns, averageRowBytes } = sniffCsv(input, options);
        expect(dataStart <= dataEnd && dataEnd <= input.size && columns.length > 0 && averageRowBytes > 0).toBe(true);
      } catch (error) {
        if (!(error instanceof SluiceError))
          throw new Error(JSON.stringify([String(input.read(0, input.size).buffer), options]), { cause: error });
      }
    }
  });
});

describe('large files', () => {
  const ones = '1\n'.repeat(50_000);

  test.each([
    [`v\n${ones}1.5\n${ones}`, 'decimal(38,1)', '1.5'],
    [`v\n${ones}00123\n${ones}`, 'text', '00123'],
    [`v\n${'2024-01-05\n'.repeat(50_000)}2024-01-05 10:30:00\n`, 'timestamp', '2024-01-05T10:30:00'],
    [`a,b\n${'1,x\n'.repeat(50_000)}2,"y,z"\n`, 'text', 'y,z'],
  ])('a value past the sample (%#)', (content, type, value) => {
    const { types, rows } = readTable(content);
    expect([types.at(-1), rows[50_000].at(-1)]).toEqual([type, value]);
  });

  test('the sample sees the middle and the end, and little else', () => {
    const content = `a,b,c\n${'1,1,é\n'.repeat(30_000)}${'1.5,1,"é"\n'.repeat(20_000)}${'1,1,é\n'.repeat(30_000)}1,x,é\n`;
    const input = inputOf(content);
    expect(sniffCsv(input, {}).columns.map(({ field }) => typeName(field.type))).toEqual([
      'decimal(38,1)',
      'text',
      'text',
    ]);
    expect(input.bytesRead).toBeLessThan(40_000);
  });

  test.each([20_000, 1_000_000])('%i lines inside a quoted field are not taken for rows', (lines) => {
    const rows = '1,x\n'.repeat(5000);
    expect(sampledTypes(`a,b\n${rows}2,"${'0.5,""y""\nz,y\n'.repeat(lines / 2)}"\n3,x\n`)).toEqual(['integer', 'text']);
  });

  test('thousands of columns, and records of megabytes', () => {
    const line = (cell) => `${Array.from({ length: 5000 }, cell).join(',')}\n`;
    expect(sampledTypes(line(() => 'a') + line((_, i) => i).repeat(30))).toEqual(Array(5000).fill('integer'));
    expect(sampledTypes(`a,b\n${`1,"${'x,y\n'.repeat(500_000)}"\n`.repeat(3)}`)).toEqual(['integer', 'text']);
  });
});
