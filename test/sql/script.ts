import { readdirSync, readFileSync } from 'node:fs';
import { SluiceError } from '../../src/api/index.js';

// A script is records between blank lines. A record is SQL, then `----` and what it gives: a header and rows, or an
// error. SQL with no `----` must only succeed. `-- parameters: JSON` gives parameters, and `# …` titles what follows.

const ROOT = new URL('.', import.meta.url);

export function readScript(path) {
  let title = '';
  return readFileSync(new URL(path, ROOT), 'utf8')
    .trimEnd()
    .split(/\n{2,}/)
    .flatMap((block) => {
      if (block.startsWith('#')) {
        title = block.split('\n')[0].slice(2);
        return [];
      }
      const [given, expected] = block.split('\n----\n');
      const [, parameters = '[]', sql] = /^(?:-- parameters: ([^\n]*)\n)?(.*)$/s.exec(given);
      return { title, sql, parameters: JSON.parse(parameters), expected };
    });
}

export function scriptsIn(folder) {
  return readdirSync(new URL(folder, ROOT)).map((name) => `${folder}/${name}`);
}

export function tableText(rows) {
  return rows.map((row) => row.map((cell) => (cell === '' ? "''" : (cell ?? 'NULL'))).join(' | ')).join('\n');
}

function errorText({ code, message, sql, position, hint }) {
  const lines = [`${code}: ${message}`];
  if (position !== undefined) {
    const before = sql.slice(0, position).split('\n');
    lines.push(sql.split('\n')[before.length - 1], `${' '.repeat(before.at(-1).length)}^`);
  }
  return [...lines, ...(hint ? [hint] : [])].join('\n');
}

export async function outcome(db, { sql, parameters, expected }) {
  try {
    if (expected === undefined) return void (await db.query(sql, parameters));
    const cursor = db.cursor(sql, parameters, { rowMode: 'array', asText: true });
    const names = (await cursor.columns()).map(({ name }) => name);
    const text = tableText([names, ...(await cursor.fetch())]);
    return sql.startsWith('EXPLAIN') ? text.replace(/\d+\.\d ms/g, '… ms') : text;
  } catch (error) {
    if (error instanceof SluiceError) return errorText(error);
    throw error;
  }
}
