import { TRIMMED_DECIMAL } from '../../../values/coercion.js';
import * as types from '../../../values/types.js';
import type { Bare, Connection, TableDescription, TableName, Term } from '../server.js';
import { id, raw, type Sql, sql } from '../sql.js';
import type { WireField } from '../wire.js';
import { textLiteral } from './dialect.js';

/** A type with its domains taken off. */
interface BaseType {
  readonly name: string;
  readonly modifier: number;
  readonly element?: BaseType;
}

/** The server compares these as Sluice does. */
const COMPARABLE = new Map(
  Object.entries({
    bool: types.BOOLEAN,
    int2: types.INTEGER,
    int4: types.INTEGER,
    int8: types.INTEGER,
    float8: types.DOUBLE,
    date: types.DATE,
    time: types.TIME,
    timestamp: types.TIMESTAMP,
    timestamptz: types.TIMESTAMPTZ,
    bytea: types.BYTEA,
  }),
);
const FETCHED_ONLY = new Map(
  Object.entries({
    float4: types.DOUBLE,
    oid: types.INTEGER,
    interval: types.INTERVAL,
    json: types.JSON_TYPE,
    jsonb: types.JSON_TYPE,
  }),
);
/** Their cast to text is what they print. */
const TEXTUAL = ['text', 'varchar', 'bpchar', 'name', 'citext', 'uuid', 'enum'];
const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/;

function numericType(modifier: number): types.SqlType {
  const precision = (modifier - 4) >> 16;
  // Eleven bits with a sign.
  const scale = ((modifier - 4) << 21) >> 21;
  if (modifier < 4 || scale > types.MAX_DIGITS) return TRIMMED_DECIMAL;
  return precision > types.MAX_DIGITS && scale > TRIMMED_DECIMAL.scale
    ? TRIMMED_DECIMAL
    : types.decimal(Math.max(0, scale));
}

function sqlType({ name, modifier, element }: BaseType): types.SqlType {
  if (element) return types.listOf(sqlType(element));
  return name === 'numeric' ? numericType(modifier) : (COMPARABLE.get(name) ?? FETCHED_ONLY.get(name) ?? types.TEXT);
}

async function baseTypes(
  connection: Connection,
  columns: readonly { oid: number; modifier: number }[],
): Promise<BaseType[]> {
  const rows = await connection.rows(sql`
    with recursive used(oid) as (
      select unnest(array[${raw(columns.map(({ oid }) => oid).join(', '))}]::oid[])
      union select unnest(array[typbasetype, typelem]) from pg_catalog.pg_type join used using (oid))
    select oid,
      case when typtype = 'e' then 'enum' when typnamespace = 'pg_catalog'::regnamespace or typname = 'citext' then typname end,
      typbasetype, typtypmod, case when typoutput = 'array_out'::regproc and typdelim = ',' then typelem end
    from pg_catalog.pg_type join used using (oid)`);
  const known = new Map(rows.map(([oid, ...rest]) => [Number(oid), rest]));
  const resolve = (oid: number, modifier: number): BaseType => {
    const [name, base, ownModifier, element] = known.get(oid) ?? [];
    if (Number(base)) return resolve(Number(base), Number(ownModifier));
    return { name: name ?? '', modifier, element: element ? resolve(Number(element), modifier) : undefined };
  };
  return columns.map(({ oid, modifier }) => resolve(oid, modifier));
}

export async function resultFields(
  connection: Connection,
  columns: readonly { name: string; oid: number; modifier: number }[],
): Promise<WireField[]> {
  return (await baseTypes(connection, columns)).map((base, i) => ({ name: columns[i].name, type: sqlType(base) }));
}

export async function tables(connection: Connection, name?: string): Promise<TableName[]> {
  const wanted =
    name === undefined
      ? sql`nspname !~ '^pg_' and nspname <> 'information_schema' and not relispartition and pg_catalog.has_any_column_privilege(c.oid, 'select')`
      : sql`(relname = ${textLiteral(name)} or lower(relname::text collate "default") = lower(${textLiteral(name)}))`;
  const rows = await connection.rows(sql`
    select nspname, relname, relkind in ('v', 'm'), pg_catalog.pg_table_is_visible(c.oid)
    from pg_catalog.pg_class c join pg_catalog.pg_namespace n on n.oid = relnamespace
    where relkind in ('r', 'p', 'f', 'v', 'm') and ${wanted}`);
  return (rows as string[][]).map(([schema, name, isView, isVisible]) => ({
    schema,
    name,
    kind: isView === 't' ? 'view' : 'table',
    isVisible: isVisible === 't',
  }));
}

interface ColumnFacts {
  readonly base: BaseType;
  readonly collation: string;
  readonly isDeterministic: boolean;
  readonly isIndexed: boolean;
  readonly isUtf8: boolean;
}

function textForms(column: Sql, facts: ColumnFacts): Pick<Term, 'output' | 'value' | 'bare'> {
  const { base, collation, isDeterministic, isIndexed, isUtf8 } = facts;
  const isPlain = base.name === 'text' || base.name === 'varchar';
  // The cast also takes the padding off a char(n).
  const output = isPlain ? column : sql`${column}::text`;
  const isUuid = base.name === 'uuid';
  const bare: Bare = {
    sql: column,
    family: `${isPlain ? 'text' : base.name} ${collation}`,
    isIndexed,
    isExact: isUuid || (isPlain && isDeterministic),
    takesPatterns: isPlain && isDeterministic,
    accepts: isUuid ? UUID : isUtf8 ? undefined : /^\p{ASCII}*$/u,
    holdsOnlyAccepted: isUuid,
  };
  // Only in UTF-8 is the order of bytes that of code points, and can any text be sent.
  return {
    output,
    value: isUtf8 ? sql`${output} collate "C"` : undefined,
    bare: base.name === 'enum' ? undefined : bare,
  };
}

function termOf(column: Sql, facts: ColumnFacts): Omit<Term, 'name'> {
  const { base, isIndexed } = facts;
  const type = sqlType(base);
  if (base.name === 'money') return { type: TRIMMED_DECIMAL, output: sql`${column}::numeric` };
  if (TEXTUAL.includes(base.name)) return { type, ...textForms(column, facts) };
  if (!COMPARABLE.has(base.name) && base.name !== 'numeric') return { type, output: column };
  const family = types.isExact(type) ? 'exact' : type.kind;
  return {
    type,
    output: column,
    value: column,
    bare: { sql: column, family, isIndexed, isExact: true, isOrdered: true },
  };
}

export async function describe(connection: Connection, { schema, name }: TableName): Promise<TableDescription> {
  const columns = (await connection.rows(sql`
    select attname, atttypid, atttypmod, attnotnull and relkind <> 'f', attcollation, coalesce(collisdeterministic, true),
      exists (select from pg_catalog.pg_index where indrelid = c.oid and indkey[0] = attnum and indpred is null),
      current_setting('server_encoding') = 'UTF8'
    from pg_catalog.pg_attribute
      join pg_catalog.pg_class c on c.oid = attrelid
      join pg_catalog.pg_namespace n on n.oid = relnamespace
      left join pg_catalog.pg_collation l on l.oid = attcollation
    where nspname = ${textLiteral(schema)} and relname = ${textLiteral(name)} and attnum > 0 and not attisdropped
    order by attnum`)) as string[][];
  const bases = await baseTypes(
    connection,
    columns.map(([, oid, modifier]) => ({ oid: Number(oid), modifier: Number(modifier) })),
  );
  // The planner's estimate also covers views, partitions and tables that were never analyzed.
  const [[plan]] = await connection.rows(sql`explain (format json) select from ${id(schema, name)}`);
  return {
    rows: JSON.parse(plan as string)[0].Plan['Plan Rows'],
    isTransactional: true,
    termsAs: (alias) =>
      columns.map(([name, , , required, collation, ...flags], i) => {
        const [isDeterministic, isIndexed, isUtf8] = flags.map((flag) => flag === 't');
        const facts = { base: bases[i], collation, isDeterministic, isIndexed, isUtf8 };
        return { name, isRequired: required === 't', ...termOf(id(alias, name), facts) };
      }),
  };
}
