import { expect, test } from 'vitest';

export function pushdown({ server, either, rows, plan, moved, folder }) {
  test.each([
    ['SELECT name FROM crm.big WHERE id IN (3, 190000) ORDER BY id', [['name 3'], ['name 190000']]],
    ['SELECT id > 0 FROM crm.big LIMIT 1', [[true]]],
    ['SELECT upper(name) FROM crm.big ORDER BY id DESC LIMIT 1 OFFSET 2', [['NAME 199998']]],
    ['SELECT id FROM crm.big ORDER BY id OFFSET 199999', [[200000]]],
    ["SELECT id FROM crm.big WHERE name = 'name 77' OR name LIKE 'name 199999%' ORDER BY 1", [[77], [199999]]],
    ['SELECT count(*), avg(id), sum(amount * 2) FILTER (WHERE id < 3) FROM crm.big', [[200000, 100000.5, 1.5]]],
    ['SELECT count(DISTINCT part) FROM crm.big', [[100]]],
    [
      'SELECT part, max(id) FROM crm.big GROUP BY 1 HAVING min(id) < 3 ORDER BY 2 DESC',
      [
        [2, 199902],
        [1, 199901],
      ],
    ],
    ['SELECT b.name FROM crm.big a JOIN crm.big b ON b.id = a.part WHERE a.id = 105', [['name 5']]],
    ['SELECT a.id, b.id FROM crm.big a LEFT JOIN crm.big b ON b.id = a.part WHERE a.id = 100', [[100, null]]],
    ['SELECT count(*) FROM crm.big a WHERE NOT EXISTS (SELECT FROM crm.big b WHERE b.id = a.part)', [[2000]]],
  ])('only the result crosses the wire: %s', async (sql, expected) => {
    expect(await rows(sql)).toEqual(expected);
    expect(await moved(sql)).toBe(expected.length);
  });

  test('what the server might answer otherwise stays here, and no LIMIT goes beneath it', async () => {
    const sql = 'SELECT id FROM crm.big WHERE id <= 50 AND id / 2 = 3.5 LIMIT 1';
    expect(await rows(sql)).toEqual([[7]]);
    expect(await plan(sql)).not.toMatch(/database .*( \/ |limit)/);
    expect(await moved(sql)).toBe(50);
  });

  test('only the columns that are used are fetched', async () => {
    expect(await plan('SELECT upper(name) FROM crm.big WHERE id = 1')).not.toContain('amount');
  });

  test('text compares by code point under any collation', async () => {
    await server.query(`CREATE TABLE words (k varchar(9) ${either('COLLATE "en-US-x-icu"', '')});
      INSERT INTO words VALUES ('x'), ('X'), ('x '), ('B'), ('a')`);
    expect(await rows("SELECT k FROM crm.words WHERE k = 'x'")).toEqual([['x']]);
    expect(await rows("SELECT k FROM crm.words WHERE k <> 'x' ORDER BY k")).toEqual([['B'], ['X'], ['a'], ['x ']]);
    expect(await rows('SELECT k FROM crm.words GROUP BY k')).toHaveLength(5);
    const path = folder.write('k\nB\na\n');
    expect(await rows(`SELECT k FROM '${path}' JOIN crm.words USING (k) ORDER BY k`)).toEqual([['B'], ['a']]);
  });

  test('long texts are told apart by their last letter', async () => {
    await server.query(`CREATE TABLE essays (id integer, body text);
      INSERT INTO essays VALUES (1, concat(repeat('x', 5000), 'b')), (2, concat(repeat('x', 5000), 'a'))`);
    expect(await rows('SELECT id FROM crm.essays ORDER BY body')).toEqual([[2], [1]]);
    expect(await rows('SELECT count(DISTINCT body) FROM crm.essays')).toEqual([[2]]);
  });

  test('now() is computed once and sent', async () => {
    await server.query(`CREATE TABLE events (ts ${either('timestamptz', 'timestamp')});
      INSERT INTO events VALUES (now()), (now() - interval '1' hour)`);
    const sql = "SELECT ts FROM crm.events WHERE ts > now() - interval '5 minutes'";
    expect(await plan(sql)).toMatch(/database .*'20\d\d-.*moved 1 row/);
  });

  test('a text stays a text', async () => {
    for (const text of ["' OR 1=1 --", "\\' OR 1=1 --", '?', '$1', 'a\0b', '😀'])
      expect(await rows('SELECT id FROM crm.big WHERE id < 9 AND (name = ? OR id = 1)', [text])).toEqual([[1]]);
  });
}
