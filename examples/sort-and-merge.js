// Registrations are sorted and merged with candidates, who are in order already; a small file gives each state's level.
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { open, sql } from 'sluice-sql';

const [folder = fileURLToPath(new URL('data', import.meta.url)), offset = 1, count = 3] = process.argv.slice(2);
const [registrations, candidates, levels] = ['RegisterSiteA.csv', 'candidates.csv', 'ExamLevel.txt'].map((name) =>
  join(folder, name),
);
const db = await open();

const withLevels = db
  .file(candidates)
  .select('ID', 'STATE')
  .join(db.file(levels).select('STATE', 'LEVEL AS LocalLEVEL'), { on: 'STATE', type: 'left' });
const result = db
  .file(registrations)
  .sortx('ID')
  .joinx(withLevels, { on: 'ID' })
  .select('ID', 'NAME', 'REGTIME', 'LEVEL', 'LEVEL IS NOT DISTINCT FROM LocalLEVEL AS SAME')
  .sortx('REGTIME', 'ID');
await result.skip(Number(offset));
const withOperators = await result.fetch(Number(count));
await result.close();

const withSql = await db.query(sql`
  SELECT ID, r.NAME, REGTIME, r.LEVEL, r.LEVEL IS NOT DISTINCT FROM l.LEVEL AS SAME
  FROM ${registrations} r JOIN ${candidates} c USING (ID) LEFT JOIN ${levels} l USING (STATE)
  ORDER BY REGTIME, ID OFFSET ${offset} LIMIT ${count}`);

console.log(JSON.stringify({ withOperators, withSql }, null, 2));
await db.close();
