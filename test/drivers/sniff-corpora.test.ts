import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { corpus, openForTests } from '../harness.js';
import { readTable } from './read-rows.js';

const data = corpus('data');
const db = await openForTests();

const read = (path, options = {}) => readTable(readFileSync(join(data, path)), options, path);

describe.skipIf(!data)('public delimited files', () => {
  test('csv-spectrum', async () => {
    const files = readdirSync(join(data, 'csv-spectrum/csvs'));
    expect(files.length).toBeGreaterThan(10);
    for (const file of files) {
      const rows = await db.query('SELECT * FROM read_csv(?, all_varchar => true)', [
        join(data, 'csv-spectrum/csvs', file),
      ]);
      const expected = JSON.parse(readFileSync(join(data, 'csv-spectrum/json', file.replace('.csv', '.json')), 'utf8'));
      expect(rows, file).toEqual(expected);
    }
  });

  test('csvkit: every file is read, but for those that are refused for their cause', () => {
    const refused = {};
    for (const file of readdirSync(join(data, 'csvkit/examples')).filter((name) => /\.[ct]sv$/.test(name))) {
      try {
        expect(read(`csvkit/examples/${file}`).layout.hasHeader, file).toBe(!file.startsWith('no_header'));
      } catch (error) {
        refused[file] = /surplus|empty$|UTF-8/.exec(error.message)?.[0] ?? error.message;
      }
    }
    expect(refused).toEqual({
      'bad.csv': 'surplus',
      'bad_skip_lines.csv': 'surplus',
      'empty.csv': 'empty',
      'test_latin1.csv': 'UTF-8',
      'test_utf16_big.csv': 'UTF-8',
      'test_utf16_little.csv': 'UTF-8',
    });
  });

  test.each(['test_locale', 'test_date_format'])('csvkit: %s has the values of its converted twin', (name) => {
    expect(read(`csvkit/examples/${name}.csv`).rows).toEqual(read(`csvkit/examples/${name}_converted.csv`).rows);
  });

  test.each([
    ['vega/airports.csv', 3376, 'text text text text text decimal(38,8) decimal(38,8)'],
    ['vega/unemployment.tsv', 3218, 'integer decimal(38,3)'],
    ['vega/zipcodes.csv', 42_049, 'text decimal(38,6) decimal(38,6) text text text'],
    ['tpch/tables/orders.csv', 15_000, 'integer integer text decimal(38,2) date text text integer text'],
  ])('%s', (path, count, expected) => {
    const { rows, types, notices } = read(path);
    expect([rows.length, types.join(' '), notices]).toEqual([count, expected, []]);
  });
});
