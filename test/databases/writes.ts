import { expect, test } from 'vitest';

export function writes({ server, db, either, isPostgres, rows, texts, handle, pool, folder }) {
  test('an attachment is read-only unless it is named as writable', async () => {
    await server.query('CREATE TABLE kept (id integer); INSERT INTO kept VALUES (1)');
    const reader = await handle();
    for (const sql of ['INSERT INTO crm.kept VALUES (2)', 'CREATE TABLE crm.other AS SELECT 1'])
      await expect(reader.query(sql)).rejects.toMatchObject({ code: 'READ_ONLY' });
    await server.query(
      either(
        "CREATE FUNCTION wipe() RETURNS integer LANGUAGE sql AS 'DELETE FROM kept RETURNING 1'",
        'CREATE FUNCTION wipe() RETURNS integer DETERMINISTIC BEGIN DELETE FROM kept; RETURN 1; END',
      ),
    );
    await expect(rows("SELECT * FROM query('crm', 'SELECT wipe()')")).rejects.toThrow(/read.only/i);
    for (const native of [
      'DELETE FROM kept',
      'DELETE FROM kept RETURNING id',
      'DROP TABLE kept',
      'SELECT 1; COMMIT; DELETE FROM kept',
    ])
      await expect(rows("SELECT * FROM query('crm', ?)", [native])).rejects.toMatchObject({
        code: expect.stringMatching(/DATABASE|INVALID_QUERY/),
      });
    expect(await rows('TABLE crm.kept')).toEqual([[1]]);
  });

  test('CREATE TABLE AS keeps every value', async () => {
    const select = `SELECT 9223372036854775807 AS i, 0.10 AS "D d", 1e-7::double precision AS f, E'\\\\.\\t\\n''é😀?' AS t, '' AS e, NULL AS n,
      date '2024-02-29' AS day, time '10:00:00.5' AS clock, timestamp '1900-01-01 00:00:00.000001' AS ts,
      timestamptz '2024-01-01 00:00Z' AS tz, '\\x00ff'::bytea AS b${either(", true AS ok, ['a b', NULL] AS l, interval '1 day' AS span", '')}`;
    await db.query(`CREATE TABLE crm.made AS ${select}`);
    expect(await texts('TABLE crm.made')).toEqual(await texts(select));
    await expect(db.query('CREATE TABLE crm.made AS SELECT 1')).rejects.toThrow('already');
    await db.query('CREATE TABLE IF NOT EXISTS crm.made AS SELECT 1');
  });

  test("columns that are left out get the server's defaults", async () => {
    await server.query(
      `CREATE TABLE signups (id ${either('serial', 'integer AUTO_INCREMENT')} PRIMARY KEY, plan varchar(4) DEFAULT 'free', email text)`,
    );
    await db.query("INSERT INTO crm.signups (email) VALUES ('a'), (NULL)");
    expect(await rows('SELECT * FROM crm.signups ORDER BY id')).toEqual([
      [1, 'free', 'a'],
      [2, 'free', null],
    ]);
    await expect(db.query("INSERT INTO crm.signups (plan) VALUES ('too long')")).rejects.toMatchObject({
      code: 'DATABASE',
    });
  });

  test('a write is all or nothing, over one connection', async () => {
    const db = await handle({ attach: { crm: pool() }, writable: ['crm'] });
    await server.query('CREATE TABLE copies (id integer PRIMARY KEY, name text)');
    for (const repeated of [2, 50000]) {
      const sql = `INSERT INTO crm.copies SELECT CASE WHEN id = ${repeated} THEN 1 ELSE id END, name FROM crm.big WHERE id <= 50000`;
      await expect(db.query(sql)).rejects.toMatchObject({ code: 'DATABASE' });
    }
    await expect(
      db.query('CREATE TABLE crm.broken AS SELECT 1 / (id - 50000) AS x FROM crm.big'),
    ).rejects.toMatchObject({ code: 'DIVISION_BY_ZERO' });
    await expect(
      db.query(`CREATE TABLE crm.broken AS SELECT ${either('?', "timestamptz '1900-01-01'")} AS x`, ['\0']),
    ).rejects.toMatchObject({ code: 'DATABASE' });
    expect(String(await rows('SHOW TABLES', [], db))).not.toMatch(/broken|draft/);
    const cursor = db.cursor('INSERT INTO crm.copies SELECT id, name FROM crm.big WHERE id <= 50000');
    await cursor.fetch();
    expect(cursor.stats.rowsWritten).toBe(50000);
    expect(await rows('SELECT count(*) FROM crm.copies', [], db)).toEqual([[50000]]);
  });

  test('a query that starts again writes once', async () => {
    const lines = Array.from({ length: 300_000 }, (_, i) => (i === 170_001 ? '1.5' : '1'));
    const path = folder.write(`n\n${lines.join('\n')}\n`);
    await db.query(`CREATE TABLE crm.widened AS SELECT n FROM '${path}'`);
    expect(await rows('SELECT count(*), sum(n) FROM crm.widened')).toEqual([[300000, 300000.5]]);
  });

  if (!isPostgres)
    test('a table without transactions is refused', async () => {
      await server.query('CREATE TABLE plain (id integer) ENGINE = MyISAM');
      await expect(db.query('INSERT INTO crm.plain VALUES (1)')).rejects.toMatchObject({ code: 'UNSUPPORTED' });
    });
}
