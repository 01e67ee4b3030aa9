// A file, a generator from another module, an array and a database's table, joined as if they were alike.
// node examples/databases/mixed-sources.js postgres://… (or mysql://…), after employees.js has loaded the table.
import { fileURLToPath } from 'node:url';
import { open, sql } from 'sluice-sql';
import { badges } from '../data/badges.js';

const path = fileURLToPath(new URL('../data/people.txt', import.meta.url));
const colours = [
  { badge: 1, colour: 'red' },
  { badge: 2, colour: 'blue' },
];
const db = await open({ attach: { hr: process.argv[2] } });

const withOperators = await db
  .file(path)
  .joinx(db.from(badges()), { on: 'ID' })
  .joinx(db.table('hr.employee').select('EID AS ID', 'SALARY').sortx('ID'), { on: 'ID' })
  .join(db.from(colours), { on: 'badge' })
  .select('ID', 'Name', 'colour', 'SALARY')
  .fetch();

db.register('badges', badges);
db.register('colours', colours);
const withSql = await db.query(sql`
  SELECT ID, people.Name, colour, SALARY
  FROM ${path} AS people JOIN badges USING (ID) JOIN colours USING (badge) JOIN hr.employee ON EID = ID
  ORDER BY ID`);

console.log(JSON.stringify({ withOperators, withSql }, null, 2));
await db.close();
