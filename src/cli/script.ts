import type { Cursor, Database } from '../api/index.js';
import type { Call, Format } from './arguments.js';
import { type Cells, preview } from './preview.js';
import type { StandardStream } from './standard-stream.js';
import { plainLines, tableText } from './table.js';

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
  for (let i = 0; i < unread.length; i++) {
    const once = [unread[i]];
    const result = await preview(() => once.pop() ?? cursors()[i]);
    if (result.columns.length === 0) continue;
    const isPlan = result.columns.length === 1 && result.columns[0].name === 'plan' && /\bexplain\b/i.test(sql);
    await out.write(gap + (isPlan ? plainLines(result) : tableText(result)));
    gap = '\n';
  }
}

/** Runs the statements in turn, and writes the result of the last to a file. */
export async function exportScript(db: Database, sql: string, call: Call, path: string): Promise<void> {
  const { parameters, timeout, format } = call;
  const cursors = db.script(sql, parameters, { timeout });
  for (const [i, cursor] of cursors.entries()) {
    if (i === cursors.length - 1) await cursor.export(path, { format: format === 'table' ? undefined : format });
    else await cursor.skip();
  }
}
