import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { open } from '../../src/api/index.js';

test('many open handles do not keep the process from starting another', async () => {
  const handles = await Promise.all(Array.from({ length: 30 }, () => open()));
  for (const db of handles) await db.query('SELECT x FROM generate_series(1, 3) t(x) ORDER BY x DESC');
  expect(spawnSync(process.execPath, ['-e', '0']).status).toBe(0);
  await Promise.all(handles.map((db) => db.close()));
});

test.each([undefined, '4GB', '64GB'])('rows come back from threads with a budget of %s', async (memory) => {
  const db = await open({ memory, threads: 2, tuning: { alwaysParallel: true } });
  expect(await db.query('SELECT i FROM generate_series(1, 30000) t(i)')).toHaveLength(30_000);
  await db.close();
});
