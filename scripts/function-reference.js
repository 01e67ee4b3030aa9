// Writes docs/functions.md from the descriptors.
import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

export const PAGE = new URL('../docs/functions.md', import.meta.url);

const INTRODUCTION = `# Functions and operators

\`npm run docs\` writes this page from the descriptors in \`src/values/\`.

A NULL argument gives NULL, and an aggregate passes over NULLs, unless the entry says otherwise. In a signature, \`T\` is
any one type and \`…\` repeats the last argument. An integer is taken wherever a decimal is, and both wherever a double is;
a date is taken for a timestamp.`;

const NOTES = {
  Numbers: `Integers have 64 bits and decimals 38 digits; going past either is an error. A \`numeric\` with no declared scale holds
18 places and prints without trailing zeros. Roots, powers and logarithms give doubles. \`round\` takes a half away from
zero for doubles too, since \`/\` and \`avg\` give them; a cast from double to integer takes it to the even number.`,
  Patterns: `Regular expressions have PostgreSQL's syntax and flags (\`i c n m s p w x q\`): \`\\y\` is a word boundary, \`.\` matches a
newline, and the longest match wins. A pattern with a lazy quantifier, a lookaround, a back reference, \`\\m\` or \`\\M\` takes
the first match in Perl's order instead. \`regexp_extract\` and \`regexp_extract_all\` always do, and read \`\\b\` as a word
boundary.

No pattern can run away: where backtracking could be slow, the match runs in linear time on re2js. That engine has no
lookarounds, back references, \`\\m\` or \`\\M\`, nor \`\\y\` for text with letters beyond ASCII; a match that needs one of them and
could be slow is refused with \`LIMIT_EXCEEDED\`.`,
  JSON: `A document may be json or text; text that is not JSON is an error. \`jsonb\` is another name for json: a value keeps its
spacing, the order of its keys and the digits of its numbers, and compares as its text does.`,
  Aggregates: `Each takes \`DISTINCT\`, \`ORDER BY\` and \`FILTER\`. Over no rows the counts are 0 and the others NULL. The last digits of a
variance, correlation or regression can vary with the number of threads.`,
};

async function loadFamilies() {
  const { outputFiles } = await build({
    stdin: {
      contents: `export { functionFamilies } from './functions/index.js'; export { aggregates } from './aggregates/index.js';`,
      resolveDir: fileURLToPath(new URL('../src/values', import.meta.url)),
    },
    bundle: true,
    format: 'esm',
    platform: 'node',
    write: false,
  });
  const source = Buffer.from(outputFiles[0].contents).toString('base64');
  const { functionFamilies, aggregates } = await import(`data:text/javascript;base64,${source}`);
  return [...functionFamilies, { title: 'Aggregates', descriptors: aggregates }];
}

const code = (text) => `\`${text}\``;
const row = (cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;

function signatures({ overloads, withinGroup }) {
  const forms = overloads.map(({ parameters, variadic }) => {
    if (!withinGroup || parameters.at(-1) !== 'boolean') return `(${parameters.join(', ')}${variadic ? '…' : ''})`;
    return `(${parameters.slice(1, -1).join(', ')}) ORDER BY ${parameters[0]}`;
  });
  return [...new Set(forms)].map(code).join('<br>');
}

function entry(descriptor) {
  const { names, summary, example } = descriptor;
  return row([names.map(code).join(', '), signatures(descriptor), summary, example.map(code).join(' → ')]);
}

function section({ title, descriptors }) {
  const table = [row(['Name', 'Arguments', 'Result', 'Example']), row(Array(4).fill('---')), ...descriptors.map(entry)];
  return [`## ${title}`, NOTES[title], table.join('\n')].filter(Boolean).join('\n\n');
}

export async function functionReference() {
  const families = await loadFamilies();
  const contents = families.map(({ title }) => `[${title}](#${title.toLowerCase().replaceAll(' ', '-')})`).join(' · ');
  return `${[INTRODUCTION, contents, ...families.map(section)].join('\n\n')}\n`;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) writeFileSync(PAGE, await functionReference());
