import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { corpus, openForTests } from '../harness.js';

const folder = corpus('data', 'tpch');
const SETTINGS = {
  default: {},
  'spilling with threads': { memory: '32KB', threads: 2, tuning: { alwaysParallel: true } },
};
const QUERIES = Array.from({ length: 22 }, (_, i) => `q${String(i + 1).padStart(2, '0')}`);

function storedAnswer(name) {
  const lines = readFileSync(join(folder, 'answers', `${name}.csv`), 'utf8').split('\n');
  return lines.slice(1, -1).map((line) => line.split('|').map((cell) => cell.replace(/^"(.*)"$/, '$1')));
}

/** The stored answers give money two decimals even where the files have none. */
const withoutEndZeros = (number) => number.replace(/(\.\d*?)0+$/, '$1').replace(/\.$/, '');

function matcherFor(stored, type) {
  if (stored === '' || stored === 'NULL') return null;
  if (type === 'double') return expect.toSatisfy((text) => Math.abs(text - stored) <= Math.abs(stored) * 1e-12, stored);
  if (!/^(integer|decimal)/.test(type)) return stored;
  return expect.toSatisfy((text) => withoutEndZeros(text) === withoutEndZeros(stored), stored);
}

describe.skipIf(!folder).each(Object.entries(SETTINGS))('queries derived from TPC-H, %s', async (_, settings) => {
  const db = await openForTests(settings);

  beforeAll(async () => {
    for (const file of readdirSync(join(folder, 'tables'))) {
      await db.query(`CREATE VIEW ${basename(file, '.csv')} AS SELECT * FROM ?`, [join(folder, 'tables', file)]);
    }
  });

  test.each(QUERIES)('%s', async (name) => {
    const sql = readFileSync(join(folder, 'queries', `${name}.sql`), 'utf8');
    const columns = await db.query(`DESCRIBE ${sql}`);
    const expected = storedAnswer(name).map((row) => row.map((cell, i) => matcherFor(cell, columns[i].column_type)));
    const cursor = db.cursor(sql, [], { rowMode: 'array', asText: true });
    expect(await cursor.fetch()).toEqual(expected);
    expect(cursor.stats.bytesSpilled > 0).toBe(settings.memory !== undefined);
  });
});
