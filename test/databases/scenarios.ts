import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { corpus } from '../harness.js';

export function scenarios({ server, busy }) {
  const folder = corpus('scenarios');

  /** Each example does its job with cursor operators and in SQL. */
  async function run(example, ...args) {
    const { stdout } = await promisify(execFile)(process.execPath, [
      `examples/databases/${example}`,
      server.url,
      ...args,
    ]);
    const { withOperators, withSql } = JSON.parse(stdout);
    expect(withSql).toEqual(withOperators);
    return withOperators;
  }

  test('the examples on their own data', async () => {
    const { secondPage, women } = await run('employees.js');
    expect([secondPage, women].map((rows) => rows.map(({ NAME }) => NAME))).toEqual([
      ['Cleo', 'Dan'],
      ['Cleo', 'Eva'],
    ]);
    expect((await run('mixed-sources.js')).map(Object.values)).toEqual([
      [2, 'Ben', 'blue', 4100],
      [5, 'Eva', 'red', 4700],
    ]);
  });

  test.skipIf(!folder)('a second page, and a query with parameters', async () => {
    await server.query('DROP TABLE IF EXISTS employee');
    const { secondPage, women } = await run('employees.js', join(folder, 'employee.txt'), '100');
    const asText = (rows) =>
      [Object.keys(rows[0]), ...rows.map(Object.values)].map((cells) => `${cells.join('\t')}\n`).join('');
    expect(asText(secondPage)).toBe(readFileSync(join(folder, 'expected_002_second_fetch.tsv'), 'utf8'));
    expect(asText(women)).toBe(readFileSync(join(folder, 'expected_002_params.tsv'), 'utf8'));
    await expect.poll(busy).toEqual([]);
  });
}
