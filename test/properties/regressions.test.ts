import { expect, test } from 'vitest';
import { comparable, openEveryMode, openPostgres, textRows } from './oracles.js';

const TABLES = [
  'CREATE TABLE settings (id bigint, kind text, value text)',
  "INSERT INTO settings VALUES (1, 'number', '10'), (2, 'word', 'ten'), (3, 'number', '30'), (4, NULL, NULL)",
  'CREATE TABLE numbers (n bigint)',
  'INSERT INTO numbers VALUES (0), (1), (2), (3), (NULL)',
];

const SPANS = "(VALUES (1, '24 hours'::interval), (2, '1 day'), (3, '24 hours'), (4, '1 mon -1 day'), (5, '29 days'))";
const DESCENDING = '(SELECT i FROM generate_series(1, 900) i ORDER BY i DESC) t';

/** Each gives the rows that PostgreSQL gives. */
const QUERIES = {
  'equal intervals form one group': `SELECT count(*), count(DISTINCT span) FROM ${SPANS} t(id, span) GROUP BY span`,
  'equal intervals join': `SELECT * FROM ${SPANS} a(id, span) JOIN ${SPANS} b(id, span) ON a.span = b.span`,
  'equal intervals are peers': `SELECT id, rank() OVER (ORDER BY span), count(*) OVER (PARTITION BY span) FROM ${SPANS} t(id, span)`,
  'equal intervals are ordered by the next key': `SELECT id FROM ${SPANS} t(id, span) ORDER BY span, id LIMIT 2`,
  'a scalar subquery keeps the order beneath it': `SELECT i, (SELECT count(*) FROM generate_series(1, 900) j WHERE j = i + 1) FROM ${DESCENDING} LIMIT 3`,
  'IN keeps the order beneath it': `SELECT array_agg(i) FROM ${DESCENDING} WHERE i::text NOT IN (SELECT (j * 2)::text FROM generate_series(1, 2000) j)`,
  'a factor of an OR stays behind its guards':
    'SELECT n FROM numbers WHERE (n <> 0 AND 6 % n = 0) OR (n > 2 AND 6 % n = 0)',
  'a window does not fail on rows that its FILTER leaves out':
    "SELECT sum(value::int) FILTER (WHERE kind = 'number') OVER () FROM settings",
  'a correlated subquery draws a random number for each outer row':
    'SELECT count(*) BETWEEN 1 AND 199 FROM generate_series(1, 200) i WHERE EXISTS (SELECT 1 FROM numbers WHERE n = 1 AND i > 0 AND random() < 0.5)',
  'a subquery tells equal intervals apart': `SELECT id, (SELECT max(n || ' ' || span) FROM numbers) FROM ${SPANS} t(id, span)`,
  'a subquery in the condition of an outer join stays behind its CASE':
    'SELECT n, id FROM numbers LEFT JOIN settings ON id = CASE WHEN n > 0 THEN (SELECT max(i.id % n) FROM settings i) END',
  'cot(0) is infinite': 'SELECT cot(0)',
  'to_char with an empty template is NULL': "SELECT to_char(DATE '2024-03-05', '')",
  'a subquery does not fail under a CASE that passes it by':
    'SELECT n, CASE WHEN n <> 0 THEN (SELECT sum(id % n) FROM settings) END FROM numbers',
  'a subquery does not fail in an ELSE that is not reached':
    "SELECT CASE WHEN kind <> 'number' THEN 0 ELSE (SELECT value::int FROM settings i WHERE i.id = o.id) END FROM settings o",
  'a subquery does not fail after OR or COALESCE has its answer':
    'SELECT n = 0 OR EXISTS (SELECT 1 FROM settings WHERE id % n = 1), coalesce(nullif(n, 1), (SELECT max(id % n) FROM settings)) FROM numbers',
  'an uncorrelated subquery does not fail under a CASE that passes it by':
    'SELECT CASE WHEN n > 9 THEN (SELECT 5 % count(*) FROM settings WHERE id > 9) END FROM numbers',
  'a correlated aggregate does not fail on rows that no outer row asks for':
    "SELECT (SELECT sum(value::int) FROM settings WHERE kind = wanted) FROM (VALUES ('number'), ('none')) t(wanted)",
  'a correlated IN does not fail on rows that no outer row asks for':
    'SELECT n FROM numbers WHERE n % 2 = 1 AND n * 10 IN (SELECT value::int FROM settings WHERE id = n OFFSET 0)',
  'a subquery sees the same random values as the query around it':
    'SELECT (SELECT count(*) FROM numbers WHERE n > r) FROM (SELECT random() * 0.5 + 0.25 AS r FROM settings) t',
  'a subquery in the condition of a left join reads both sides':
    'SELECT n, id FROM numbers LEFT JOIN settings o ON id = (SELECT min(id) FROM settings i WHERE i.id > n AND i.kind = o.kind)',
  'a subquery in the condition of a right join reads both sides':
    'SELECT n, id FROM numbers RIGHT JOIN settings o ON n IN (SELECT id + 1 FROM settings i WHERE i.id = o.id)',
  'a correlated WITH query is used twice':
    'SELECT n, (WITH w AS (SELECT id FROM settings WHERE id > n) SELECT count(*) FROM w x, w y) FROM numbers',
  'a WITH query over the working rows is used twice':
    'WITH RECURSIVE r(x) AS (SELECT 1 UNION ALL (WITH w AS (SELECT * FROM r) SELECT a.x + b.x FROM w a, w b WHERE a.x < 9)) SELECT * FROM r',
  'VALUES reads an outer column': 'SELECT n, x FROM numbers LEFT JOIN LATERAL (VALUES (n), (n + 1)) v(x) ON x > 1',
  'a list keeps the order of its correlated subquery':
    'SELECT n, ARRAY(SELECT id FROM settings WHERE id > n ORDER BY id DESC) FROM numbers',
  'a recursion reads an outer column':
    'SELECT n, (WITH RECURSIVE r(x) AS (SELECT n UNION SELECT x + 1 FROM r WHERE x < n * 2) SELECT sum(x) FROM r) FROM numbers',
};

const handles = await openEveryMode();
const postgres = await openPostgres();
for (const sql of TABLES) await Promise.all([postgres.run(sql), ...Object.values(handles).map((db) => db.query(sql))]);

test.each(Object.entries(QUERIES))('%s', async (_, sql) => {
  const expected = comparable(await postgres.rows(sql));
  for (const [mode, db] of Object.entries(handles)) expect(comparable(await textRows(db, sql)), mode).toEqual(expected);
});
