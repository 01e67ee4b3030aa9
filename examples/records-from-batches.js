// A log has three lines for each visit. A function of our own makes the records, and the engine counts them.
import { fileURLToPath } from 'node:url';
import { open, sql } from 'sluice-sql';

const [path = fileURLToPath(new URL('data/visits.txt', import.meta.url)), least = 2] = process.argv.slice(2);

function* toRecords(rows) {
  for (let i = 0; i + 2 < rows.length; i += 3) {
    const [IP, Time, , URL] = rows[i].line.split('\t');
    const [UserID, , Location] = rows[i + 2].line.split('\t');
    yield { UserID, Time, IP, URL, Location };
  }
}

const db = await open();
// The size of a batch is a multiple of three, so no record is cut in two.
const visits = () => db.cursor(sql`SELECT line FROM read_lines(${path})`).mapBatches(30_000, toRecords);

const withOperators = await visits().groups('Location', { pv: 'count(*)' }).where(sql`pv >= ${least}`).fetch();

db.register('visits', visits());
const withSql = await db.query(sql`
  SELECT Location, count(*) AS pv FROM visits GROUP BY Location HAVING pv >= ${least} ORDER BY Location`);

console.log(JSON.stringify({ withOperators, withSql }, null, 2));
await db.close();
