// A cursor on a database: two pages and an early close, then a query with parameters.
// node examples/databases/employees.js postgres://… (or mysql://…). It loads the table employee if that is not there.
import { fileURLToPath } from 'node:url';
import { open, sql } from 'sluice-sql';

const [url, path = fileURLToPath(new URL('employee.txt', import.meta.url)), page = 2] = process.argv.slice(2);
const size = Number(page);
const db = await open({ attach: { hr: url }, writable: ['hr'] });
await db.query(sql`CREATE TABLE IF NOT EXISTS hr.employee AS SELECT * FROM ${path}`);

async function secondPage(cursor) {
  await cursor.fetch(size);
  const rows = await cursor.fetch(size);
  // This stops the statement on the server, and frees the connection.
  await cursor.close();
  return rows;
}

const employees = () => db.table('hr.employee');
const withOperators = {
  secondPage: await secondPage(employees().sortx('EID')),
  women: await employees().where(sql`EID > ${size} AND GENDER = ${'F'}`).sortx('EID').fetch(),
};
const withSql = {
  secondPage: await secondPage(db.cursor('SELECT * FROM hr.employee ORDER BY EID')),
  women: await db.cursor('SELECT * FROM hr.employee WHERE EID > ? AND GENDER = ? ORDER BY EID', [size, 'F']).fetch(),
};

console.log(JSON.stringify({ withOperators, withSql }, null, 2));
await db.close();
