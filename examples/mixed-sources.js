// A file, a generator from another module and an array, joined as if they were alike.
import { fileURLToPath } from 'node:url';
import { open, sql } from 'sluice-sql';
import { badges } from './data/badges.js';

const [path = fileURLToPath(new URL('data/people.txt', import.meta.url))] = process.argv.slice(2);
const colours = [
  { badge: 1, colour: 'red' },
  { badge: 2, colour: 'blue' },
];
const db = await open();

const withOperators = await db
  .file(path)
  .joinx(db.from(badges()), { on: 'ID' })
  .join(db.from(colours), { on: 'badge' })
  .select('ID', 'Name', 'colour')
  .fetch();

db.register('badges', badges);
db.register('colours', colours);
const withSql = await db.query(sql`
  SELECT ID, Name, colour FROM ${path} JOIN badges USING (ID) JOIN colours USING (badge) ORDER BY ID`);

console.log(JSON.stringify({ withOperators, withSql }, null, 2));
await db.close();
