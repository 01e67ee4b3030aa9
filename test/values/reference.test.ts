import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { functionReference, PAGE } from '../../scripts/function-reference.js';

test('docs/functions.md is what `npm run docs` writes', async () => {
  expect(readFileSync(PAGE, 'utf8')).toBe(await functionReference());
});
