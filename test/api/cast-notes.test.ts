import { expect, test } from 'vitest';
import { openForTests, scratchFolder } from '../harness.js';

const db = await openForTests();
const folder = scratchFolder();

test('a failed cast of a text column shows the value and line that made it text', async () => {
  const file = folder.write('k,v\na,1\nb,oops\n');
  await expect(db.query('SELECT sum(v::int) FROM read_csv(?)', [file])).rejects.toMatchObject({
    code: 'INVALID_VALUE',
    hint: expect.stringContaining('"oops" on line 3'),
  });
});
