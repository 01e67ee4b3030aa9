import { expect, test } from 'vitest';

/** A column's type, a literal for it, and the type and the text that it has in Sluice. */
const COMMON = [
  ['smallint', '-32768', 'integer', '-32768'],
  ['bigint', '9223372036854775807', 'integer', '9223372036854775807'],
  [
    'decimal(38,10)',
    '1234567890123456789012345678.0123456789',
    'decimal(38,10)',
    '1234567890123456789012345678.0123456789',
  ],
  ['decimal(10,6)', '0.000042', 'decimal(38,6)', '0.000042'],
  ['decimal(65,30)', '123456789012.5', 'decimal', '123456789012.5'],
  ['double precision', '0.30000000000000004', 'double', '0.30000000000000004'],
  ['double precision', '-1.5e300', 'double', '-1.5e+300'],
  ['float4', '1.2345678', 'double', '1.2345678'],
  ['varchar(20)', "'é😀\t\r\n\"x'''", 'text', 'é😀\t\r\n"x\''],
  ['text', "''", 'text', ''],
  ['char(5)', "'ab'", 'text', 'ab'],
  ['date', "'0987-06-05'", 'date', '0987-06-05'],
  ['time(6)', "'23:59:58.000001'", 'time', '23:59:58.000001'],
  ['json', `'[12345678901234567890]'`, 'json', '[12345678901234567890]'],
];
const POSTGRES = [
  ['boolean', 'true', 'boolean', 'true'],
  ['numeric', '0.000042', 'decimal', '0.000042'],
  ['money', '1234.5', 'decimal', '1234.5'],
  ['float8', "'NaN'", 'double', 'NaN'],
  ['text', "'\\N\\'", 'text', '\\N\\'],
  ['timestamp', "'9999-12-31 23:59:59.999999'", 'timestamp', '9999-12-31 23:59:59.999999'],
  ['timestamptz', "'2024-01-01T00:00Z'", 'timestamptz', '2024-01-01 00:00:00+00'],
  ['interval', "'1 year -2 days 03:00:00.5'", 'interval', '1 year -2 days +03:00:00.5'],
  ['bytea', "'\\x00ff0a5c'", 'bytea', '\\x00ff0a5c'],
  ['integer[]', "'{1,NULL,3}'", 'integer[]', '{1,NULL,3}'],
  ['text[]', `'{"a b","c\\\\d"}'`, 'text[]', '{"a b","c\\\\d"}'],
  ['uuid', "'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11'", 'text', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'],
  ['inet', "'10.0.0.1'", 'text', '10.0.0.1'],
  ['point', "'(1,2)'", 'text', '(1,2)'],
  ['mood', "'sad'", 'text', 'sad'],
  ['price', '1.5', 'decimal(38,2)', '1.50'],
];
const MYSQL = [
  ['tinyint(1)', '25', 'integer', '25'],
  ['bigint unsigned', '18446744073709551615', 'decimal(38,0)', '18446744073709551615'],
  ['int(5) zerofill', '42', 'integer', '42'],
  ['year', '2024', 'integer', '2024'],
  ['bit(10)', "b'1000000001'", 'integer', '513'],
  ['varchar(9) character set latin1', "'é€'", 'text', 'é€'],
  ['text', "'\\\\N\\0'", 'text', '\\N\0'],
  ['datetime(6)', "'9999-12-31 23:59:59.999999'", 'timestamp', '9999-12-31 23:59:59.999999'],
  ['timestamp null', "'2024-01-01 09:00:00'", 'timestamptz', '2024-01-01 00:00:00+00'],
  ['blob', "x'00fffefd0a'", 'bytea', '\\x00fffefd0a'],
  ["enum('sad', 'glad')", "'sad'", 'text', 'sad'],
  ["set('a', 'b')", "'b,a'", 'text', 'a,b'],
  ['point', 'point(1, 2)', 'text', 'POINT(1 2)'],
];

export function types({ server, db, either, isPostgres, rows, texts, handle }) {
  test('every common type arrives whole, and so does NULL', async () => {
    const cases = [...COMMON, ...either(POSTGRES, MYSQL)];
    if (isPostgres)
      await server.query("CREATE TYPE mood AS ENUM ('sad', 'glad'); CREATE DOMAIN price AS numeric(8, 2)");
    await server.query(`CREATE TABLE kinds (id integer, ${cases.map(([type], i) => `c${i} ${type}`)});
      INSERT INTO kinds VALUES (1, ${cases.map(([, literal]) => literal)}), (2, ${cases.map(() => 'NULL')})`);
    const described = (await rows('DESCRIBE crm.kinds')).slice(1).map(([, type]) => type);
    // MariaDB's JSON is another name for text.
    const isJsonText = !isPostgres && (await server.query('SELECT version()'))[0][0].includes('MariaDB');
    expect(described).toEqual(cases.map(([, , type]) => (type === 'json' && isJsonText ? 'text' : type)));
    const parallel = await handle({ threads: 2, tuning: { alwaysParallel: true, batchRows: 1 } });
    for (const each of [db, parallel]) {
      expect(await texts('SELECT * EXCLUDE (id) FROM crm.kinds ORDER BY id', each)).toEqual([
        cases.map(([, , , text]) => text),
        cases.map(() => null),
      ]);
    }
  });

  test('a number with no declared scale keeps all its places', async () => {
    const third = '0.333333333333333333333333';
    await server.query(`CREATE TABLE shares (id integer, share ${either('numeric', 'decimal(65,30)')});
      INSERT INTO shares SELECT id, CASE WHEN id < 200000 THEN 0 ELSE ${third} END FROM big`);
    expect(await texts('SELECT share FROM crm.shares WHERE id > 199998 ORDER BY id')).toEqual([['0'], [third]]);
    expect(await texts('SELECT sum(share) FROM crm.shares')).toEqual([[third]]);
    expect(await texts("SELECT * FROM query('crm', 'SELECT max(share) FROM shares')")).toEqual([[third]]);
    const cursor = db.cursor('SELECT share FROM crm.shares ORDER BY id');
    await cursor.fetch(1);
    await expect(cursor.fetch()).rejects.toMatchObject({ code: 'TYPE_CHANGED' });
  });

  test('a row may be larger than a block', async () => {
    await server.query(`CREATE TABLE wide (id integer, body ${either('text', 'longtext')});
      INSERT INTO wide VALUES (1, 'a'), (2, repeat('é', 900000)), (3, 'b')`);
    expect(await rows('SELECT length(body) FROM crm.wide ORDER BY id')).toEqual([[1], [900000], [1]]);
  });

  if (isPostgres)
    test('a value that Sluice cannot hold is an error that names the column', async () => {
      await server.query(`CREATE TABLE odd (total numeric, due date); INSERT INTO odd VALUES ('NaN', 'infinity')`);
      for (const column of ['total', 'due'])
        await expect(rows(`SELECT ${column} FROM crm.odd`)).rejects.toMatchObject({ code: 'INVALID_VALUE', column });
    });

  if (!isPostgres)
    test('a date that is in no calendar is NULL with a notice, also to the server', async () => {
      await server.query(`SET @mode = @@sql_mode, sql_mode = 'ALLOW_INVALID_DATES'; CREATE TABLE odd (due date NOT NULL);
      INSERT INTO odd VALUES ('2020-05-00'), ('0000-00-00'), ('2021-02-30'), ('2020-05-01'); SET sql_mode = @mode`);
      expect(await rows('SELECT due FROM crm.odd ORDER BY due')).toEqual([['2020-05-01'], [null], [null], [null]]);
      expect(db.notices.join()).toContain('"due"');
      expect(await rows("SELECT count(*), min(due) FROM crm.odd WHERE due < '2030-01-01'")).toEqual([
        [1, '2020-05-01'],
      ]);
      expect(await rows('SELECT count(*) FROM crm.odd WHERE due IS NULL')).toEqual([[3]]);
    });

  test('tables, views and schemas are found by name in any letter case', async () => {
    const [table, column] = either(['"Order Lines"', '"a.b as ""c?"'], ['`Order Lines`', '`a.b as "c?`']);
    await server.query(`CREATE SCHEMA sales; CREATE TABLE sales.${table} (${column} integer);
      INSERT INTO sales.${table} VALUES (7); CREATE VIEW few AS SELECT id FROM big WHERE id < 3`);
    expect(await db.query('SELECT * FROM CRM.Sales."order lines" WHERE "a.b as ""c?" = 7')).toEqual([
      { 'a.b as "c?': 7 },
    ]);
    expect(await db.table('crm.FEW').sortx('few.id').fetch()).toEqual([{ id: 1 }, { id: 2 }]);
    expect(await rows('SHOW TABLES')).toEqual(
      expect.arrayContaining([
        ['crm.big', 'table'],
        ['crm.few', 'view'],
      ]),
    );
    await expect(rows('SELECT * FROM crm.bgi')).rejects.toMatchObject({
      code: 'UNKNOWN_NAME',
      position: 14,
      hint: 'Did you mean "crm.big"?',
    });
    await expect(db.table("crm.big'; --\\").fetch()).rejects.toMatchObject({ code: 'UNKNOWN_NAME' });
  });

  test("query() runs the database's own SQL, in its order", async () => {
    const native = `SELECT id, amount, ${either("'\\xff'::bytea", "x'ff'")} AS b, NULL AS n, '?' AS id FROM big WHERE id < 3 ORDER BY 1 DESC; `;
    expect(await db.query("SELECT * FROM query('crm', ?)", [native], { rowMode: 'array', asText: true })).toEqual([
      ['2', '0.50', '\\xff', null, '?'],
      ['1', '0.25', '\\xff', null, '?'],
    ]);
    expect(
      await rows("SELECT count(*), max(name) FROM query('crm', 'SELECT id, name FROM big WHERE id < 4 -- few')"),
    ).toEqual([[3, 'name 3']]);
    await expect(rows("SELECT * FROM query('crm', 'SELECT nothing FROM big')")).rejects.toMatchObject({
      code: 'DATABASE',
    });
  });
}
