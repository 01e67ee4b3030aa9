import { concatenated, quotedName, Sql } from '../translate/cursors/fragment.js';
import { SluiceError } from '../values/errors.js';

const AFTER_IN = /\bin\s*(\(\s*)?$/i;

function fragmentOf(value: unknown): Sql {
  return value instanceof Sql ? value : new Sql(['', ''], [value]);
}

/** After IN, an array is its items; so is an array of fragments anywhere. Any other is one list value. */
function listOf(items: readonly unknown[], before: string): Sql {
  const [isAfterIn, bracket] = AFTER_IN.exec(before) ?? [];
  if (!isAfterIn) return items.some((item) => item instanceof Sql) ? sql.join(items) : fragmentOf(items);
  const list = items.length > 0 ? sql.join(items) : 'SELECT NULL WHERE false';
  return concatenated(bracket ? [list] : [' (', list, ')']);
}

/**
 * SQL in which every value is a parameter. Fragments nest, and an array is a list.
 * @example await db.query(sql`SELECT * FROM ${path} WHERE status IN (${[404, 500]}) AND ${sql`bytes > ${least}`}`);
 */
export function sql(texts: TemplateStringsArray, ...values: readonly unknown[]): Sql {
  if (!Array.isArray(texts) || !('raw' in texts))
    throw new SluiceError('INVALID_OPTION', 'sql is a template tag', { hint: 'Write sql`…`, with no brackets.' });
  // An escape that JavaScript does not know, such as \1, leaves only the raw text.
  const textAt = (i: number): string => texts[i] ?? texts.raw[i];
  const parts = values.flatMap((value, i) => [
    Array.isArray(value) ? listOf(value, textAt(i)) : fragmentOf(value),
    textAt(i + 1),
  ]);
  return concatenated([textAt(0), ...parts]);
}

/**
 * The name of a column, table or function, whatever characters it has. Several names are joined with dots.
 * @example cursor.groups(sql.id(key), { total: sql`${sql.id(aggregate)}(${sql.id(column)})` });
 */
sql.id = (...names: readonly string[]): Sql => {
  if (names.length === 0 || names.some((name) => typeof name !== 'string' || name === ''))
    throw new SluiceError('INVALID_OPTION', 'sql.id takes names, as text that is not empty');
  return new Sql([names.map(quotedName).join('.')]);
};

/**
 * Values or fragments with commas between them, or with another fragment.
 * @example cursor.where(sql.join([sql`a = ${a}`, sql`b = ${b}`], sql` AND `));
 */
sql.join = (items: readonly unknown[], separator: Sql = new Sql([', '])): Sql => {
  if (!Array.isArray(items) || !(separator instanceof Sql))
    throw new SluiceError('INVALID_OPTION', 'sql.join takes an array, and a separator such as sql` AND `');
  return concatenated(
    items.flatMap((item, i) => (i > 0 ? [' ', separator, ' ', fragmentOf(item)] : [fragmentOf(item)])),
  );
};
