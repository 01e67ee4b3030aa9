import { isTrimmed } from '../../../values/coercion.js';
import { printed } from '../../../values/print.js';
import type { Text } from '../../../values/text.js';
import { MAX_DIGITS, type SqlType, storageOf, type Value } from '../../../values/types.js';
import { IN_UTC, stringOf } from '../literals.js';
import { printSelect } from '../select.js';
import type { Dialect } from '../server.js';
import { compiled, raw, type Sql, sql } from '../sql.js';
import { COPY_TEXT } from '../wire.js';

/** Sessions have `standard_conforming_strings` on, so a backslash is only itself. */
function quote(text: string): string {
  return `'${text.replaceAll("'", "''")}'`;
}

export function textLiteral(text: string): Sql {
  return raw(quote(text));
}

function nameOf(type: SqlType): string {
  switch (type.kind) {
    case 'unknown':
      return 'text';
    case 'integer':
      return 'bigint';
    case 'double':
      return 'float8';
    case 'decimal':
      return isTrimmed(type) ? 'numeric' : `numeric(${MAX_DIGITS}, ${type.scale})`;
    case 'list':
      return `${nameOf(type.element)}[]`;
    default:
      return type.kind;
  }
}

function literal(value: Value, type: SqlType): string | undefined {
  if (storageOf(type) === 'packed' || type.kind === 'json' || type.kind === 'unknown') return undefined;
  if (value === null) return `null::${nameOf(type)}`;
  if (type.kind === 'text') {
    const text = stringOf(value as Text);
    return text === undefined || text.includes('\0') ? undefined : quote(text);
  }
  const text = printed(value, type, IN_UTC);
  return ['integer', 'decimal', 'boolean'].includes(type.kind) ? text : `${quote(text)}::${nameOf(type)}`;
}

export const POSTGRES: Dialect = {
  name: 'postgres',
  wire: COPY_TEXT,
  hashesJoins: true,
  text: (statement) => compiled(statement, 'PostgresQueryCompiler'),
  literal,
  exactText: (text) => sql`${text} collate "C"`,
  widened: (number, type) => sql`cast(${number} as ${raw(type.kind === 'integer' ? 'bigint' : 'numeric')})`,
  same: (a, b) => sql`(${a} is not distinct from ${b})`,
  like: (text, pattern) => sql`(${text} like ${textLiteral(pattern)})`,
  sortKey: (value, direction, nullsFirst) => sql`${value} ${direction} nulls ${raw(nullsFirst ? 'first' : 'last')}`,
  reading: (select) => printSelect(select),
  columnType: (type) => raw(nameOf(type)),
};
