import { expect, test } from 'vitest';
import { aggregates } from '../../src/values/aggregates/index.js';
import { functionFamilies } from '../../src/values/functions/index.js';
import { openForTests } from '../harness.js';

const db = await openForTests();
const descriptors = [...functionFamilies.flatMap((family) => family.descriptors), ...aggregates];

test.each(descriptors.map(({ example }) => example))('%s', async (sql, result) => {
  const rows = await db.query(`SELECT ${sql}`, [], { rowMode: 'array', asText: true });
  expect(rows).toEqual([[result === 'NULL' ? null : result]]);
});
