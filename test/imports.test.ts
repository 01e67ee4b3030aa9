import { readdirSync, readFileSync } from 'node:fs';
import { posix, sep } from 'node:path';
import { expect, test } from 'vitest';

const sources = readdirSync('src', { recursive: true })
  .filter((path) => path.endsWith('.ts'))
  .map((path) => ({ path: path.replaceAll(sep, '/'), text: readFileSync(`src/${path}`, 'utf8') }));
const folderOf = (path) => path.split('/')[0];

/** What each folder may import, from the table in the architecture page. */
function documentedRule() {
  const rule = new Map();
  const rows = readFileSync('docs/architecture.md', 'utf8').matchAll(/^\| `(\w+)\/` +\|[^|]+\| ([^|]+?) +\|$/gm);
  for (const [, folder, allowed] of rows)
    rule.set(folder, allowed === 'all above' ? [...rule.keys()] : allowed.split(', '));
  return rule;
}

test('the architecture page lists every folder', () => {
  expect(new Set(documentedRule().keys())).toEqual(new Set(sources.map(({ path }) => folderOf(path))));
});

test('a folder imports only what the architecture page allows', () => {
  const rule = documentedRule();
  const crossings = sources.flatMap(({ path, text }) =>
    [...text.matchAll(/(?:from |import ?\(?)'(\.[^']+)'/g)]
      .map(([, target]) => ({ path, target: posix.join(posix.dirname(path), target) }))
      .filter(({ target }) => target.endsWith('.js') && folderOf(target) !== folderOf(path)),
  );
  expect(crossings).not.toEqual([]);
  expect(crossings.filter(({ path, target }) => !rule.get(folderOf(path))?.includes(folderOf(target)))).toEqual([]);
});

test('only one file calls new Function or eval', () => {
  const compilers = sources.filter(({ text }) => /\bnew Function\(|(?<![.\w])eval\(/.test(text));
  expect(compilers.map(({ path }) => path)).toEqual(['exec/codegen/compile.ts']);
});
