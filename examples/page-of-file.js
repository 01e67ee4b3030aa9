// One page from the middle of a file, with some of its columns. The rows before it are not decoded.
import { fileURLToPath } from 'node:url';
import { open, sql } from 'sluice-sql';

const people = fileURLToPath(new URL('data/people.txt', import.meta.url));
const [path = people, offset = 3, count = 2] = process.argv.slice(2);
const db = await open();

const cursor = db.file(path, { fields: [1, 2, 6, 3] });
await cursor.skip(Number(offset));
const withOperators = await cursor.fetch(Number(count));
await cursor.close();

const withSql = await db.query(sql`SELECT ID, Name, State, Gender FROM ${path} OFFSET ${offset} LIMIT ${count}`);

console.log(JSON.stringify({ withOperators, withSql }, null, 2));
await db.close();
