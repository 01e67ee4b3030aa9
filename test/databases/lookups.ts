import { expect, test } from 'vitest';

export function lookups({ server, either, isPostgres, rows, plan, moved, folder, handle }) {
  const keys = (count, step) => {
    const lines = Array.from(
      { length: count },
      (_, i) => `${1 + i * step},name ${1 + i * step},${(1 + i * step) % 100}\n`,
    );
    return `'${folder.write(`id,name,part\n${lines.join('')}-1,NAME 5,\n,,1\n`)}'`;
  };
  const few = keys(500, 397);

  test.each([
    [`SELECT count(*) FROM ${few} f JOIN crm.big b USING (id)`, 500],
    [`SELECT count(*) - count(amount) FROM ${few} f LEFT JOIN crm.big b USING (id)`, 2],
    [`SELECT count(*) FROM ${few} f WHERE id IN (SELECT id FROM crm.big)`, 500],
    [`SELECT count(*) FROM crm.big WHERE id IN (SELECT id FROM ${few})`, 500],
    [`SELECT count(*) FROM ${few} f WHERE NOT EXISTS (SELECT FROM crm.big b WHERE b.id = f.id)`, 2],
    [`SELECT count(*) FROM ${few} f JOIN crm.big b USING (name)`, 500],
    [`SELECT count(*) FROM ${few} f JOIN crm.big b USING (part, name)`, 500],
    [`SELECT sum(n) FROM ${few} f JOIN (SELECT name, count(*) AS n FROM crm.big GROUP BY 1) b USING (name)`, 500],
  ])('only the matching rows are fetched: %#', async (sql, expected) => {
    expect(await rows(sql)).toEqual([[expected]]);
    expect(await plan(sql)).toContain('looked up 501 keys in 1 statement, moved 500 rows');
  });

  test('the choice rests on the real number of different keys', async () => {
    expect(await moved(`SELECT count(*) FROM ${keys(300_000, 0)} f JOIN crm.big b USING (id)`)).toBe(1);
    expect(await plan(`SELECT count(*) FROM ${keys(60_000, 3)} f JOIN crm.big b USING (id)`)).toContain(
      '(moved 200000 rows)',
    );
    expect(await moved(`SELECT * FROM ${few} f JOIN crm.big b USING (id) WHERE f.part = 1000`)).toBe(0);
  });

  test('no row comes twice when keys in two batches differ in letter case alone', async () => {
    const names = Array.from({ length: 7000 }, (_, i) => `name ${i + 1}\nNAME ${i + 1}\n`);
    const sql = `SELECT count(*) FROM '${folder.write(`name,x\n${names.join('').replaceAll('\n', ',1\n')}`)}' f JOIN crm.big b USING (name)`;
    expect(await rows(sql)).toEqual([[7000]]);
    expect(await plan(sql)).toContain('looked up 14000 keys in 2 statements, moved 7000 rows');
  });

  test('a LIMIT keeps its meaning', async () => {
    expect(
      await rows(`SELECT id FROM ${few} f JOIN (SELECT id FROM crm.big ORDER BY id LIMIT 400) b USING (id) ORDER BY 1`),
    ).toEqual([[1], [398]]);
  });

  test('a key that the column cannot hold matches nothing', async () => {
    const [type, value] = either(['uuid', 'md5(name)::uuid'], ['varchar(40) character set latin1', "concat('é', id)"]);
    await server.query(`CREATE TABLE tokens (token ${type} PRIMARY KEY); INSERT INTO tokens SELECT ${value} FROM big WHERE id <= 30000;
      ANALYZE ${either('', 'TABLE')} tokens`);
    const [[token]] = await rows('SELECT token FROM crm.tokens LIMIT 1');
    const sql = `SELECT token FROM (VALUES ('${token}'), ('${token.toUpperCase()}'), ('😀')) v(token) JOIN crm.tokens USING (token)`;
    expect(await rows(sql)).toEqual([[token]]);
    expect(await moved(sql)).toBe(1);
    expect(await rows("SELECT * FROM crm.tokens WHERE token = '😀'")).toEqual([]);
  });

  test('the right to read is enough', async () => {
    await server.query(
      `CREATE USER reader ${isPostgres ? 'PASSWORD' : 'IDENTIFIED BY'} 'reader'; GRANT SELECT ON big TO reader`,
    );
    const db = await handle({ attach: { crm: server.url.replace(/owner:[^@]+/, 'reader:reader') } });
    expect(await rows(`SELECT count(*) FROM ${few} f JOIN crm.big b USING (id)`, [], db)).toEqual([[500]]);
  });
}
