import type { Cursor, Database } from '../api/index.js';
import { type Call, type Format, WrongCall } from './arguments.js';
import { type Cells, preview } from './preview.js';
import type { StandardStream } from './standard-stream.js';
import { plainLines, tableText } from './table.js';

const VERBS_WITHOUT_RESULT = ['copy', 'create', 'drop', 'insert'];

/** Runs the statements in turn, and prints each result. */
export async function printScript(
  db: Database,
  sql: string,
  { parameters, timeout }: Call,
  format: Format,
  out: StandardStream,
): Promise<void> {
  if (format !== 'table') {
    for (const cursor of db.script(sql, parameters, { timeout }))
      for await (const piece of cursor.text(format)) await out.write(piece);
    return;
  }
  const cursors = (): Cursor<Cells>[] => db.script(sql, parameters, { timeout, rowMode: 'array', asText: true });
  const unread = cursors();
  let gap = '';
  for (const [i, verb] of db.verbs(sql).entries()) {
    const once = [unread[i]];
    const result = await preview(() => once.pop() ?? cursors()[i]);
    if (result.columns.length === 0) continue;
    await out.write(gap + (verb === 'explain' ? plainLines(result) : tableText(result)));
    gap = '\n';
  }
}

/** Runs the statements in turn, and writes the result of the last query to a file. */
export async function exportScript(db: Database, sql: string, call: Call, path: string): Promise<void> {
  const { parameters, timeout, format } = call;
  const lastQuery = db.verbs(sql).findLastIndex((verb) => !VERBS_WITHOUT_RESULT.includes(verb));
  if (lastQuery < 0) throw new WrongCall('--output needs a query, and the SQL has none');
  for (const [i, cursor] of db.script(sql, parameters, { timeout }).entries()) {
    if (i === lastQuery) await cursor.export(path, { format: format === 'table' ? undefined : format });
    else await cursor.skip();
  }
}
