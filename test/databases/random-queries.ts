import { expect, test } from 'vitest';
import { seededRandom } from '../harness.js';

const QUERIES = Number(process.env.SLUICE_DATABASE_QUERIES ?? 60);
const TEXTS = ['a', 'A', 'a ', 'á', 'B', 'b', '', 'ß', 'ss', 'Z', '😀', 'ｚ', "it's", 'a\\b', 'a%', 'ab'].map(
  (text) => `'${text.replaceAll("'", "''")}'`,
);
const VALUES = {
  integer: ['0', '1', '2', '3', '-1', '7', '2147483647', '-2147483648'],
  decimal: ['0.00', '1.00', '1.50', '-2.25', '99999.99'],
  double: ['0.5', '0.1', '-3', '1e100'].map((text) => `'${text}'::double precision`),
  text: TEXTS,
  date: ['2024-01-01', '2023-12-31', '1969-07-20'].map((text) => `date '${text}'`),
  timestamptz: ['2024-01-01 00:00Z', '2023-12-31 15:00Z', '2024-01-01 08:59:59.5Z'].map(
    (text) => `timestamptz '${text}'`,
  ),
};
/** Each column's kind, and its types in PostgreSQL and in MySQL. */
const COLUMNS = {
  i: ['integer', 'integer', 'integer'],
  j: ['integer', 'bigint', 'bigint'],
  n: ['decimal', 'numeric(9,2)', 'decimal(9,2)'],
  f: ['double', 'float8', 'double'],
  s: ['text', 'text COLLATE "en-US-x-icu"', 'varchar(9)'],
  u: ['text', 'text COLLATE ignoring_case', 'varchar(9) COLLATE utf8mb4_unicode_ci'],
  v: ['text', 'citext', 'text COLLATE utf8mb4_bin'],
  d: ['date', 'date', 'date'],
  z: ['timestamptz', 'timestamptz', 'timestamp(6) null'],
};
const KINDS = Object.keys(VALUES);

function queryMaker({ below, pick }) {
  const some = (make, most) => Array.from({ length: 1 + below(most) }, make);
  const choose = (...makers) => pick(makers)();
  const column = (tables, kind) =>
    `${pick(tables)}.${pick(Object.keys(COLUMNS).filter((name) => COLUMNS[name][0] === kind))}`;
  const exact = () => pick(['integer', 'decimal']);

  function value(tables, kind, depth = 1) {
    if (depth === 0 || below(3) > 0) return column(tables, kind);
    const other = () => (below(2) ? pick(VALUES[kind]) : value(tables, kind, depth - 1));
    return choose(
      () => `coalesce(${column(tables, kind)}, ${other()})`,
      () => `CASE WHEN ${condition(tables, 0)} THEN ${other()} ELSE ${other()} END`,
      () => (kind === 'text' ? `lower(${column(tables, kind)})` : column(tables, kind)),
      () =>
        ['integer', 'decimal'].includes(kind)
          ? `(${column(tables, kind)} ${pick([...'+-*'])} ${column(tables, pick([kind, 'integer']))})`
          : column(tables, kind),
    );
  }

  function condition(tables, depth = 2) {
    const kind = pick([...KINDS, 'text', 'text']);
    const operand = value(tables, kind, depth && 1);
    const comparison = pick(['=', '=', '<>', '<', '<=', '>', '>=', 'IS DISTINCT FROM']);
    if (depth > 0 && below(2))
      return `${pick(['', '', 'NOT '])}(${condition(tables, depth - 1)} ${pick(['AND', 'OR'])} ${condition(tables, depth - 1)})`;
    return choose(
      () => `${operand} ${comparison} ${pick(VALUES[kind])}`,
      () => `${operand} ${comparison} ${value(tables, kind === 'integer' ? exact() : kind, 0)}`,
      () =>
        `${operand} ${pick(['IN', 'NOT IN'])} (${[...some(() => pick(VALUES[kind]), 3), ...(below(5) ? [] : ['NULL'])]})`,
      () => `${operand} IS ${pick(['', 'NOT '])}NULL`,
      () =>
        `${column(tables, 'text')} ${pick(['LIKE', 'NOT LIKE'])} ${pick(["'a%'", "'%b'", "'_'", "'a_'", "'s%'", "'a\\%'", "'a'"])}`,
    );
  }

  const key = (a, b) => {
    const kind = pick(['integer', 'text', 'text', pick(KINDS)]);
    return `${column([a], kind)} = ${column([b], kind)}${below(3) ? '' : ` AND ${condition([a, b], 0)}`}`;
  };
  const table = (name) =>
    choose(
      () => `$${name}`,
      () => `$${name}`,
      () => `(SELECT * FROM $${name} x WHERE ${condition(['x'], 1)})`,
      () => `(SELECT * FROM $${name} x ORDER BY ${value(['x'], pick(KINDS))} DESC, id LIMIT 20)`,
      () => `(SELECT * EXCLUDE (s, i), coalesce(s, 'a') AS s, coalesce(i, 1) AS i FROM $${name})`,
    );
  const aggregate = (tables) =>
    choose(
      () => 'count(*)',
      () => `count(${pick(['', 'DISTINCT '])}${value(tables, pick(KINDS))})`,
      () => `${pick(['min', 'max'])}(${value(tables, pick(KINDS))})`,
      () => `${pick(['sum', 'avg'])}(${value(tables, exact())})`,
    ) + (below(5) ? '' : ` FILTER (WHERE ${condition(tables, 0)})`);

  return () => {
    const tables = below(2) ? ['a'] : ['a', 'b'];
    const join =
      tables.length > 1 ? `${pick(['', '', 'LEFT', 'RIGHT', 'FULL'])} JOIN ${table('two')} b ON ${key('a', 'b')}` : '';
    const tests = [
      ...(below(3) ? [condition(tables)] : []),
      ...(below(4) ? [] : [`${pick(['', 'NOT'])} EXISTS (SELECT FROM ${table('two')} c WHERE ${key('a', 'c')})`]),
    ];
    const isGrouped = below(2) === 0;
    const keys =
      isGrouped && below(4) === 0 ? [] : some(() => (below(6) ? value(tables, pick(KINDS)) : condition(tables, 0)), 2);
    const outputs = [...keys, ...(isGrouped ? some(() => aggregate(tables), 2) : [])];
    const order = outputs.map((_, i) => `${outputs.length - i} ${pick(['', 'DESC'])} ${pick(['', '', 'NULLS FIRST'])}`);
    return `SELECT ${outputs.map((output, i) => `${output} AS c${i}`)} FROM ${table('one')} a ${join}
      ${tests.length > 0 ? `WHERE ${tests.join(' AND ')}` : ''}
      ${isGrouped && keys.length > 0 ? `GROUP BY ${keys.map((_, i) => i + 1)} ${below(4) ? '' : 'HAVING count(*) > 1'}` : ''}
      ORDER BY ${order} ${below(2) ? '' : `LIMIT ${below(9)} OFFSET ${below(3)}`}`;
  };
}

export function randomQueries({ server, db, either, isPostgres, texts, handle, folder }) {
  test('pushdown changes no answer', async () => {
    const random = seededRandom(5);
    if (isPostgres) {
      await server.query(`CREATE EXTENSION citext;
        CREATE COLLATION ignoring_case (provider = icu, locale = 'und-u-ks-level1', deterministic = false)`);
    }
    const files = {};
    for (const name of ['one', 'two']) {
      const columns = Object.entries(COLUMNS).map(([column, [, ...types]]) => `${column} ${either(...types)}`);
      const indexes = [...'isud'].map((column) => `CREATE INDEX ${name}_${column} ON ${name} (${column})`);
      await server.query([`CREATE TABLE ${name} (id integer PRIMARY KEY, ${columns})`, ...indexes].join(';'));
      const cell = ([kind]) => (random.below(6) ? random.pick(VALUES[kind]) : 'NULL');
      const rows = Array.from({ length: 60 }, (_, id) => `(${id}, ${Object.values(COLUMNS).map(cell)})`);
      const select = `SELECT * FROM (VALUES ${rows}) t(id, ${Object.keys(COLUMNS)})`;
      const path = `${folder.path}/${name}.csv`;
      await db.query(`INSERT INTO crm.${name} ${select}; COPY (${select}) TO '${path}'`);
      files[name] = `read_csv('${path}', types => {'f': 'double'})`;
    }
    const plain = await handle({ pushesDown: false });
    const nextQuery = queryMaker(random);
    for (let i = 0; i < QUERIES; i++) {
      const query = nextQuery();
      const from = (...remote) =>
        query.replace(/\$(one|two)/g, (_, name) => (remote.includes(name) ? `crm.${name}` : files[name]));
      const sql = from('one', 'two');
      const expected = await texts(from());
      const answer = (sql, handle) => texts(sql, handle).catch((error) => error.message);
      expect(await answer(sql, db), sql).toEqual(expected);
      expect(await answer(sql, plain), `without pushdown: ${sql}`).toEqual(expected);
      if (query.includes('$two')) expect(await answer(from('two'), db), from('two')).toEqual(expected);
    }
  });
}
