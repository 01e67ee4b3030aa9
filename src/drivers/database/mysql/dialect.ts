import { printed } from '../../../values/print.js';
import { type Text, textOf } from '../../../values/text.js';
import { MAX_DIGITS, type SqlType, scaleOf, storageOf, TEXT, TIMESTAMP, type Value } from '../../../values/types.js';
import { hexOf, IN_UTC, stringOf } from '../literals.js';
import { nested, printSelect, type Select } from '../select.js';
import type { Dialect, Term } from '../server.js';
import { compiled, joined, raw, type Sql, sql } from '../sql.js';
import { MARKED_TEXT } from '../wire.js';

const MOST_PLACES = 30;

/** Anything but plain ASCII goes as bytes, which mean the same under every `sql_mode` and connection character set. */
function quote(text: Text): string | undefined {
  const string = stringOf(text);
  if (string === undefined) return undefined;
  return /^[ -[\]-~]+$/.test(string) ? `'${string.replaceAll("'", "''")}'` : `_utf8mb4 x'${hexOf(text)}'`;
}

export function textLiteral(text: string): Sql {
  return raw(quote(textOf(text)) as string);
}

export function mysqlLiteral(value: Value, type: SqlType): string | undefined {
  if (value === null) return 'null';
  if (type.kind === 'bytea') return `x'${hexOf(value as Text)}'`;
  if (storageOf(type) === 'text') return quote(value as Text);
  const text = printed(value, type.kind === 'timestamptz' ? TIMESTAMP : type, IN_UTC);
  switch (type.kind) {
    case 'interval':
    case 'list':
      return mysqlLiteral(textOf(text), TEXT);
    case 'double':
      return Number.isFinite(value) ? (value as number).toExponential() : undefined;
    case 'time':
      return `time '${text}'`;
    case 'date':
    case 'timestamp':
    case 'timestamptz':
      return /^\d{4}-[^B]*$/.test(text) ? `${type.kind === 'date' ? 'date' : 'timestamp'} '${text}'` : undefined;
    default:
      return text;
  }
}

function mark(byte: number): Sql {
  return raw(`cast(x'${byte.toString(16)}' as binary)`);
}

function cell({ output, type, isRequired }: Term): Sql {
  const absent = mark(MARKED_TEXT.special);
  if (type.kind === 'bytea') return sql`if(${output} is null, ${absent}, hex(${output}))`;
  return isRequired ? output : sql`ifnull(${output}, ${absent})`;
}

/** mysql2 makes an object for each cell, so the server joins a row's cells into one. That is NULL if it is too long. */
function reading(given: Select): Sql {
  // MySQL does not see that an expression of a grouped expression is grouped too.
  const select = given.groupBy ? nested(given, 'g') : given;
  if (select.terms.length === 0) return printSelect(select);
  const [separator, cells] = [mark(MARKED_TEXT.fieldEnd), select.terms.map(cell)];
  // concat_ws is faster, but would skip the NULL that hex gives for a blob that is too long.
  const row = select.terms.some(({ type }) => type.kind === 'bytea')
    ? sql`concat(${joined(cells.flatMap((each) => [separator, each]).slice(1))})`
    : sql`concat_ws(${separator}, ${joined(cells)})`;
  return printSelect(select, [row]);
}

function like(text: Sql, pattern: string, isExact: boolean): Sql | undefined {
  // In bytes, `_` would be one byte of a character.
  if (isExact && pattern.includes('_')) return undefined;
  return sql`(${text} like ${isExact ? MYSQL.exactText(textLiteral(pattern)) : textLiteral(pattern)})`;
}

function columnType(type: SqlType): string {
  switch (type.kind) {
    case 'integer':
      return 'bigint';
    case 'decimal':
      return `decimal(${MAX_DIGITS}, ${type.scale})`;
    case 'time':
      return 'time(6)';
    case 'timestamp':
      return 'datetime(6)';
    case 'timestamptz':
      return 'timestamp(6) null';
    case 'bytea':
      return 'longblob';
    case 'boolean':
    case 'double':
    case 'date':
    case 'json':
      return type.kind;
    default:
      return 'longtext character set utf8mb4';
  }
}

export const MYSQL: Dialect = {
  name: 'mysql',
  wire: MARKED_TEXT,
  hashesJoins: false,
  text: (statement) => compiled(statement, 'MysqlQueryCompiler'),
  literal: (value, type) =>
    storageOf(type) === 'packed' || type.kind === 'json' || type.kind === 'unknown' || scaleOf(type) > MOST_PLACES
      ? undefined
      : mysqlLiteral(value, type),
  exactText: (text) => sql`cast(${text} as binary)`,
  widened: (number, type) =>
    scaleOf(type) > MOST_PLACES
      ? undefined
      : sql`cast(${number} as ${raw(type.kind === 'integer' ? 'signed' : `decimal(65, ${scaleOf(type)})`)})`,
  same: (a, b) => sql`(${a} <=> ${b})`,
  like,
  sortKey(value, direction, nullsFirst) {
    return sql`${value} is null ${raw(nullsFirst ? 'desc' : 'asc')}, ${value} ${direction}`;
  },
  reading,
  columnType: (type) => raw(columnType(type)),
};
