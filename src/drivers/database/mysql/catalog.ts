import type { FieldPacket } from 'mysql2';
import { TRIMMED_DECIMAL } from '../../../values/coercion.js';
import * as types from '../../../values/types.js';
import { type Connection, type TableDescription, type TableName, type Term, UNKNOWN_ROWS } from '../server.js';
import { id, raw, type Sql, sql } from '../sql.js';
import type { WireField } from '../wire.js';
import { textLiteral } from './dialect.js';

/** Sessions sort by this many bytes of a value, of which a few hold its length. */
export const SORTED_BYTES = 1024;
const SYSTEM_SCHEMAS = "'information_schema', 'performance_schema', 'mysql', 'sys'";
const DATES = new Map(Object.entries({ date: types.DATE, datetime: types.TIMESTAMP, timestamp: types.TIMESTAMPTZ }));

interface ColumnFacts {
  readonly dataType: string;
  readonly columnType: string;
  readonly precision: number;
  readonly scale: number | undefined;
  readonly length: number;
  readonly charset: string | null;
  readonly collation: string | null;
  readonly isIndexed: boolean;
}

function decimalType(precision: number, scale: number): types.SqlType {
  return precision > types.MAX_DIGITS && scale > TRIMMED_DECIMAL.scale ? TRIMMED_DECIMAL : types.decimal(scale);
}

function textTerm(column: Sql, { dataType, charset, collation, length, isIndexed }: ColumnFacts): Omit<Term, 'name'> {
  const output = charset === 'utf8mb4' ? column : sql`convert(${column} using utf8mb4)`;
  // A text that the column's character set cannot hold makes a comparison fail.
  const accepts =
    charset === 'utf8mb4' ? undefined : charset?.startsWith('utf8') ? /^[^\u{10000}-\u{10ffff}]*$/u : /^\p{ASCII}*$/u;
  const bare = { sql: column, family: `text ${collation}`, isIndexed, isExact: false, accepts };
  return {
    type: types.TEXT,
    output,
    value: sql`cast(${output} as binary)`,
    bare: /char|text/.test(dataType) ? { ...bare, takesPatterns: true } : undefined,
    isLong: 4 * length > SORTED_BYTES - 4,
  };
}

function termOf(column: Sql, facts: ColumnFacts): Omit<Term, 'name'> {
  const { dataType, columnType, precision, scale, length, isIndexed } = facts;
  const comparable = (type: types.SqlType): Omit<Term, 'name'> => {
    const family = types.isExact(type) ? 'exact' : type.kind;
    return {
      type,
      output: column,
      value: column,
      bare: { sql: column, family, isIndexed, isExact: true, isOrdered: true },
    };
  };
  const date = DATES.get(dataType);
  if (date) {
    // A date such as 2020-05-00 is NULL here, so it must be there too.
    const value = sql`(case when year(${column}) > 0 and day(${column}) between 1 and day(last_day(${column})) then ${column} end)`;
    const bare = { sql: column, family: date.kind, isIndexed, isExact: false, isOrdered: true };
    return { type: date, output: column, value, bare, isRequired: false };
  }
  if (/^(tiny|small|medium|big)?int$/.test(dataType))
    return comparable(dataType === 'bigint' && columnType.includes('unsigned') ? types.decimal(0) : types.INTEGER);
  if (/binary|blob|^vector$/.test(dataType))
    return dataType === 'vector'
      ? { type: types.BYTEA, output: column }
      : { ...comparable(types.BYTEA), isLong: length > SORTED_BYTES - 4 };
  if (/geom|point|linestring|polygon/.test(dataType)) return { type: types.TEXT, output: sql`st_astext(${column})` };
  switch (dataType) {
    case 'decimal':
      return comparable(decimalType(precision, scale ?? 0));
    case 'double':
      // With declared places it is compared within a tolerance.
      return scale === undefined ? comparable(types.DOUBLE) : { type: types.DOUBLE, output: column };
    case 'float':
      // As it is, it would be printed with six digits.
      return { type: types.DOUBLE, output: sql`(${column} + 0e0)`, isSingle: true };
    case 'time':
      return comparable(types.TIME);
    case 'year':
    case 'bit': {
      const value = sql`(${column} + 0)`;
      return { type: precision === 64 ? types.decimal(0) : types.INTEGER, output: value, value };
    }
    case 'json':
      return { type: types.JSON_TYPE, output: sql`convert(${column} using utf8mb4)` };
    default:
      return textTerm(column, facts);
  }
}

export async function tables(connection: Connection, name?: string): Promise<TableName[]> {
  const wanted =
    name === undefined
      ? sql`(table_schema = database() or (database() is null and table_schema not in (${raw(SYSTEM_SCHEMAS)})))`
      : sql`lower(convert(table_name using utf8mb4)) = lower(convert(${textLiteral(name)} using utf8mb4))`;
  const rows = await connection.rows(
    sql`select table_schema, table_name, table_type, database() from information_schema.tables where ${wanted}`,
  );
  return (rows as string[][]).map(([schema, name, type, current]) => ({
    schema,
    name,
    kind: type.includes('VIEW') ? 'view' : 'table',
    isVisible: schema === current,
  }));
}

export async function describe(connection: Connection, { schema, name, kind }: TableName): Promise<TableDescription> {
  // The catalog's own comparison may ignore letter case.
  const about = async (columns: Sql, source: Sql, rest: Sql): Promise<(string | null)[][]> => {
    const rows = await connection.rows(sql`
      select table_schema, table_name, ${columns} from ${source}
      where table_schema = ${textLiteral(schema)} and table_name = ${textLiteral(name)} ${rest}`);
    return rows.filter((row) => row[0] === schema && row[1] === name).map((row) => row.slice(2));
  };
  const columns = await about(
    sql`column_name, data_type, column_type, numeric_precision, numeric_scale, character_maximum_length,
      character_set_name, collation_name, is_nullable`,
    sql`information_schema.columns`,
    sql`order by ordinal_position`,
  );
  const indexed = (
    await about(
      sql`column_name`,
      sql`information_schema.statistics`,
      sql`and seq_in_index = 1 and index_type = 'BTREE'`,
    )
  ).flat();
  const [[transactions] = []] = await about(
    sql`transactions`,
    sql`information_schema.tables join information_schema.engines using (engine)`,
    sql``,
  );
  // The catalog's count may be a day old. MySQL's plan has more columns than MariaDB's.
  const [plan] =
    kind === 'view' ? [] : await connection.rows(sql`explain format=traditional select 1 from ${id(schema, name)}`);
  return {
    rows: Number(plan?.[plan.length > 10 ? 9 : 8] ?? UNKNOWN_ROWS),
    isTransactional: transactions === 'YES',
    termsAs: (alias) =>
      columns.map(([name, dataType, columnType, precision, scale, length, charset, collation, nullable]) => ({
        name: name as string,
        isRequired: nullable === 'NO' && kind === 'table',
        ...termOf(id(alias, name as string), {
          dataType: dataType as string,
          columnType: columnType as string,
          precision: Number(precision),
          scale: scale === null ? undefined : Number(scale),
          length: Number(length),
          charset,
          collation,
          isIndexed: indexed.includes(name),
        }),
      })),
  };
}

const BINARY_CHARSET = 63;
const UNSIGNED_FLAG = 32;

/** A column of a result, by the protocol's name for its type. */
export function resultField(field: FieldPacket, typeName: string): WireField {
  const { name, decimals, columnLength = 0, characterSet, flags } = field;
  const typeOf = (): types.SqlType => {
    if (typeName === 'LONGLONG' && Number(flags) & UNSIGNED_FLAG) return types.decimal(0);
    if (/^(TINY|SHORT|INT24|LONG|LONGLONG|YEAR)$/.test(typeName)) return types.INTEGER;
    if (typeName.endsWith('DECIMAL')) return decimalType(columnLength - 2, decimals);
    if (typeName === 'FLOAT' || typeName === 'DOUBLE') return types.DOUBLE;
    if (typeName === 'TIME') return types.TIME;
    if (typeName === 'JSON') return types.JSON_TYPE;
    const isBinary = characterSet === BINARY_CHARSET && typeName !== 'NULL';
    return DATES.get(typeName.toLowerCase()) ?? (isBinary ? types.BYTEA : types.TEXT);
  };
  return { name, type: typeOf() };
}
