import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { open } from '../../src/api/index.js';
import { corpus } from '../harness.js';
import { parseRecords, resultLines } from './sqllogictest-format.js';

const folder = corpus('data', 'sqllogictest');
const files = folder ? readdirSync(folder).filter((name) => name.endsWith('.test')) : [];

/** The files assume that `/` truncates and that NULLs sort first. Gives nothing for a record that does not apply. */
function adapted({ sql, order }) {
  const divided = sql.replaceAll('(a+b+c+d+e)/5', 'div(a+b+c+d+e, 5)');
  if (divided.includes('/') || /^CREATE (UNIQUE )?INDEX/.test(sql)) return undefined;
  if (order !== 'nosort') return divided;
  return divided.replace(/ORDER BY [\d, ]+$/, (clause) => clause.replace(/\d+/g, '$& NULLS FIRST'));
}

/** What is wrong with the outcome of a record, if anything. */
async function faultOf(db, record, sql) {
  try {
    const rows = await db.query(sql, [], { rowMode: 'array', asText: true });
    if (record.kind === 'statement') return record.succeeds ? undefined : 'it did not fail';
    const [actual, expected] = [resultLines(rows, record).join(' '), record.expected.join(' ')];
    return actual === expected ? undefined : `${actual} instead of ${expected}`;
  } catch (error) {
    return record.succeeds === false && error.code ? undefined : `${error.code}: ${error.message}`;
  }
}

describe.skipIf(!folder)('sqllogictest', () => {
  test.each(files)('%s', async (file) => {
    const db = await open();
    const faults = [];
    let queries = 0;
    for (const record of parseRecords(readFileSync(join(folder, file), 'utf8'))) {
      const sql = adapted(record);
      if (!sql) continue;
      if (record.kind === 'query') queries++;
      const fault = await faultOf(db, record, sql);
      if (fault) faults.push(`${sql} → ${fault}`);
    }
    await db.close();
    console.log(`${file}: ${queries - faults.length} of ${queries} queries`);
    expect(queries).toBeGreaterThan(0);
    expect(faults.slice(0, 20)).toEqual([]);
  });
});
