import { createHash } from 'node:crypto';

const ENGINE = 'postgresql';

/** The statements and queries of a file that apply to the engine, up to its `halt`. */
export function parseRecords(text) {
  const records = [];
  for (const block of text.split(/(?:\r?\n){2,}/)) {
    const lines = block.split(/\r?\n/).filter((line) => line !== '' && !line.startsWith('#'));
    let applies = lines.length > 0;
    while (/^(skipif|onlyif) /.test(lines[0])) {
      const [condition, engine] = lines.shift().split(' ');
      applies &&= (engine === ENGINE) === (condition === 'onlyif');
    }
    if (!applies) continue;
    const [kind, detail, order = 'nosort'] = lines.shift().split(' ');
    if (kind === 'halt') break;
    const divider = lines.includes('----') ? lines.indexOf('----') : lines.length;
    const sql = lines.slice(0, divider).join('\n');
    if (kind === 'statement') records.push({ kind, sql, succeeds: detail === 'ok' });
    if (kind === 'query') records.push({ kind, sql, types: detail, order, expected: lines.slice(divider + 1) });
  }
  return records;
}

function cellText(value, type) {
  if (value === null) return 'NULL';
  if (type === 'T') return value === '' ? '(empty)' : value.replace(/[^ -~]/g, '@');
  if (type === 'R') return Number(value).toFixed(3);
  return /^-?\d+$/.test(value) ? value : String(Math.trunc(Number(value)));
}

/** Rows of text in the form of the record's expected lines: a value a line, or their hash. */
export function resultLines(rows, { types, order, expected }) {
  const lines = rows.map((row) => row.map((value, i) => `${cellText(value, types[i])}\n`).join(''));
  const values = (order === 'rowsort' ? lines.sort() : lines).join('').split('\n').slice(0, -1);
  if (order === 'valuesort') values.sort();
  if (!/^\d+ values hashing to /.test(expected[0])) return values;
  const hash = createHash('md5').update(values.map((value) => `${value}\n`).join(''));
  return [`${values.length} values hashing to ${hash.digest('hex')}`];
}
