import { expect, test } from 'vitest';
import { analyse } from '../../src/values/regex/backtracking.js';
import { compileRegex } from '../../src/values/regex/compile.js';
import { parseRegex } from '../../src/values/regex/syntax.js';
import { outcome } from './calls.js';

const analysed = (pattern) => analyse(parseRegex(pattern, '', 'postgres'));

test.each(['^(a+)+$', '^(a|a)*$', '^(a|aa)+$', '^(\\w+\\s?)*$', '^(a?){40}a{40}$', '^a*a*a*a*a*a*a*a*$', '(a*)*\\yb'])(
  '%s does not run away',
  (pattern) => {
    const regex = compileRegex(pattern);
    const input = `${'a'.repeat(5000)}!`;
    expect([regex.test(input), regex.exec(input)]).toEqual([false, null]);
  },
);

test('a slow pattern that only backtracking can run is refused', () => {
  expect(outcome(() => compileRegex('^(a+)+\\1$').test('a'.repeat(50)))).toEqual({ error: 'LIMIT_EXCEEDED' });
});

test.each([
  '^(\\S+) \\S+ \\S+ \\[([^\\]]+)\\] "(GET|POST|PUT) (\\S+) [^"]*" (\\d{3}) (\\d+|-)',
  '(\\d{1,3}\\.){3}\\d{1,3}',
  '"((?:[^"\\\\]|\\\\.)*)"',
  '^https?://([^/]+)/.*$',
  '^(?!.*bot)(?!.*spider)(?!.*crawl).*Chrome',
])("%s runs on JavaScript's engine for an ordinary line", (pattern) => {
  const { longestSafeInput, firstIsLongest } = analysed(pattern);
  expect(longestSafeInput).toBeGreaterThan(1000);
  expect(firstIsLongest).toBe(true);
});

test('both engines find the same groups', () => {
  const pattern = '(\\w+)=([^[:space:]]*)( x)?\\y';
  const padding = ' '.repeat(analysed(pattern).longestSafeInput);
  for (const before of ['', padding]) {
    const match = compileRegex(pattern, 'i').exec(`${before}a=1 😀 Key=v-2 `, before.length + 3);
    expect([match.index - before.length, ...match]).toEqual([7, 'Key=v-2', 'Key', 'v-2', undefined]);
  }
});

test("Perl's style has named groups and \\b, and takes the first alternative", () => {
  const regex = compileRegex('\\b(?<level>WARN|WARNING)(.*)(?P<rest>\\n?)', '', 'perl');
  expect(regex.groupNames).toEqual(['level', undefined, 'rest']);
  expect(regex.exec('NOWARN WARNING\nx').slice(1)).toEqual(['WARN', 'ING', '\n']);
});
