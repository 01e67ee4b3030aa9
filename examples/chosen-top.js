// The caller picks the file, the columns, the aggregate and N. With sql.id, each name stays a name.
import { fileURLToPath } from 'node:url';
import { open, sql } from 'sluice-sql';

const sales = fileURLToPath(new URL('data/sales.txt', import.meta.url));
const [path = sales, groupBy = 'empID', column = 'amount', aggregate = 'sum', count = 2] = process.argv.slice(2);

const key = sql.id(groupBy);
const value = sql`${sql.id(aggregate)}(${sql.id(column)})`;
const db = await open();

const withOperators = await db
  .file(path)
  .groups(key, { sumAmount: value })
  .top(Number(count), 'sumAmount DESC', key)
  .fetch();

const withSql = await db.query(sql`
  SELECT ${key}, ${value} AS sumAmount FROM ${path} GROUP BY 1 ORDER BY sumAmount DESC, 1 LIMIT ${count}`);

console.log(JSON.stringify({ withOperators, withSql }, null, 2));
await db.close();
