import type { Term } from './server.js';
import { id, joined, raw, type Sql, sql } from './sql.js';

/** One level of a remote query. */
export interface Select {
  readonly terms: readonly Term[];
  readonly from: Sql;
  readonly isJoin?: boolean;
  readonly where: readonly Sql[];
  /** Empty for one group of all rows. */
  readonly groupBy?: readonly Sql[];
  readonly orderBy: readonly Sql[];
  readonly range?: { readonly offset: number; readonly count: number };
}

/** MySQL has no OFFSET without a LIMIT. */
const ALL_ROWS = '9223372036854775807';

export function printSelect(select: Select, outputs = select.terms.map(({ output }) => output)): Sql {
  const { from, where, groupBy = [], orderBy, range } = select;
  const clauses = [sql`select ${outputs.length > 0 ? joined(outputs) : raw(1)} from ${from}`];
  if (where.length > 0) clauses.push(sql`where ${joined(where, ' and ')}`);
  if (groupBy.length > 0) clauses.push(sql`group by ${joined(groupBy)}`);
  if (orderBy.length > 0) clauses.push(sql`order by ${joined(orderBy)}`);
  if (range) clauses.push(sql`limit ${raw(Number.isSafeInteger(range.count) ? range.count : ALL_ROWS)}`);
  if (range?.offset) clauses.push(sql`offset ${raw(range.offset)}`);
  return joined(clauses, ' ');
}

/** The query as a table of an outer one, which does not keep its order. */
export function nested(select: Select, alias: string): Select {
  const outputs = select.terms.map(({ value, output }, i) => sql`${value ?? output} as ${id(`c${i + 1}`)}`);
  const terms = select.terms.map((term, i): Term => {
    const column = id(alias, `c${i + 1}`);
    return { ...term, output: column, value: term.value && column, bare: undefined, isComputed: false };
  });
  return { terms, from: sql`(${printSelect(select, outputs)}) as ${id(alias)}`, where: [], orderBy: [] };
}

export function withTerms(select: Select, fields: readonly number[]): Select {
  // Without an aggregate in its list, a query of one group would give a row for each row.
  if (fields.length === 0 && select.groupBy) return { ...nested(select, 'g'), terms: [] };
  return { ...select, terms: fields.map((field) => select.terms[field]) };
}
