import { PGlite } from '@electric-sql/pglite';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { open } from '../../src/api/index.js';
import { MODES } from '../harness.js';
import { postgresOutcome } from './postgres.js';
import { outcome, readScript, scriptsIn } from './script.js';

async function check(path, outcomeOf) {
  for (const record of [...readScript('tables.sql'), ...readScript(path)]) {
    expect.soft(await outcomeOf(record), `${record.title}: ${record.sql}`).toBe(record.expected);
  }
}

async function checkSluice(path, settings) {
  const db = await open(settings);
  try {
    await check(path, (record) => outcome(db, record));
  } finally {
    await db.close();
  }
}

describe.each(Object.entries(MODES))('%s', (_, settings) => {
  test.each([...scriptsIn('postgres'), ...scriptsIn('sluice')])('%s', (path) => checkSluice(path, settings));
});

test.each(scriptsIn('plans'))('%s', (path) => checkSluice(path, MODES.default));

describe('PostgreSQL itself gives the answers in', () => {
  let postgres = null;
  beforeAll(async () => {
    postgres = await PGlite.create();
  });
  afterAll(() => postgres.close());

  test.each(scriptsIn('postgres'))('%s', async (path) => {
    await postgres.exec("DROP SCHEMA public CASCADE; CREATE SCHEMA public; SET timezone = 'UTC'");
    await check(path, (record) => postgresOutcome(postgres, record));
  });
});
