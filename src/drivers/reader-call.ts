import { isNumeric, type SqlType, typeName } from '../values/types.js';
import { optionsOf, READERS, type Reader } from './readers.js';
import { HAS_COMMA } from './text/evidence.js';
import { borrowsNotation } from './text/field-type.js';
import type { TextColumn } from './text/range-reader.js';
import type { TextLayout } from './text/text-source.js';

/** A reader's call with what was detected written out, as SQL that gives the same table. */
export function readerCall(
  called: string,
  path: unknown,
  given: Readonly<Record<string, unknown>>,
  { detected, columns }: TextLayout,
): string | undefined {
  const reader = detected?.reader ?? called;
  if (reader.startsWith('$')) return undefined;
  const known = optionsOf(READERS.get(reader) as Reader);
  const numbers = columns.filter(({ field }) => isNumeric(field.type) || field.doubt === 'decimal-mark');
  const hasCommas = numbers.length > 0 && numbers.every(({ field }) => field.mark === ',');
  const { types: _, ...written } = given;
  const options = {
    ...detected?.options,
    decimal_separator: hasCommas ? ',' : undefined,
    ...written,
    types: given.all_varchar || reader !== 'read_csv' ? given.types : typesToDeclare(columns, hasCommas),
  };
  const named = Object.entries(options).filter(([name, value]) => value != null && Object.hasOwn(known, name));
  return `${reader}(${[literal(path), ...named.map(([name, value]) => `${name} => ${literal(name === 'delim' && value === '\t' ? '\\t' : value)}`)].join(', ')})`;
}

/** A type alone does not say how dates or commas are written, so such columns are left to be detected. */
function typesToDeclare(columns: readonly TextColumn[], hasCommas: boolean): Record<string, string> | undefined {
  const lendsMark = columns.some(({ field }) => isNumeric(field.type) && borrowsNotation(field));
  const needsMark = (type: SqlType, facts: number): boolean =>
    isNumeric(type) && !hasCommas && (lendsMark || (facts & HAS_COMMA) !== 0);
  const declarable = columns.filter(
    ({ field: { isDeclared, type, order, evidence } }) =>
      isDeclared || (type.kind !== 'unknown' && !order && !needsMark(type, evidence.facts)),
  );
  if (declarable.length === 0) return undefined;
  return Object.fromEntries(declarable.map(({ name, field }) => [name, typeName(field.type)]));
}

function literal(value: unknown): string {
  if (typeof value === 'string') return `'${value.replaceAll("'", "''")}'`;
  if (Array.isArray(value)) return `[${value.map(literal).join(', ')}]`;
  if (typeof value !== 'object' || value === null) return String(value);
  const entries = Object.entries(value).map(([name, each]) => `${literal(name)}: ${literal(each)}`);
  return `{${entries.join(', ')}}`;
}
