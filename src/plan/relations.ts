import type { Table } from './catalog.js';
import {
  type Column,
  copyColumn,
  type Expr,
  isConstant,
  newColumn,
  newId,
  type PlainValue,
  TRUE,
} from './expressions.js';

/** `columns[i]` is field `fields[i]` of the table. */
export interface Scan {
  readonly kind: 'scan';
  readonly table: Table;
  readonly columns: readonly Column[];
  readonly fields: readonly number[];
}

export interface Values {
  readonly kind: 'values';
  readonly columns: readonly Column[];
  readonly rows: readonly (readonly PlainValue[])[];
}

export interface Filter {
  readonly kind: 'filter';
  readonly input: Relation;
  readonly predicate: Expr;
}

/** `columns[i]` is `exprs[i]`. A column that passes through stands in both lists. */
export interface Project {
  readonly kind: 'project';
  readonly input: Relation;
  readonly columns: readonly Column[];
  readonly exprs: readonly Expr[];
}

/** Each input row once for each variant, for grouping sets. */
export interface Expand {
  readonly kind: 'expand';
  readonly input: Relation;
  readonly columns: readonly Column[];
  readonly variants: readonly (readonly Expr[])[];
}

/** Repeats a row for each element of a list or a series. Several generators advance side by side. */
export interface Unnest {
  readonly kind: 'unnest';
  readonly input: Relation;
  readonly generators: readonly Generator[];
  readonly ordinality: Column;
}

/** `elements` takes a list; `series` takes a start, a stop and a step. */
export interface Generator {
  readonly kind: 'elements' | 'series';
  readonly args: readonly Expr[];
  readonly column: Column;
}

/** Adds a number that rises with the order of the rows, with gaps. */
export interface Ordinal {
  readonly kind: 'ordinal';
  readonly input: Relation;
  readonly column: Column;
}

export interface SortKey {
  readonly expr: Expr;
  readonly descending: boolean;
  readonly nullsFirst: boolean;
}

export interface AggregateCall {
  readonly column: Column;
  readonly name: string;
  readonly overload: number;
  readonly args: readonly Expr[];
  readonly filter: Expr;
  readonly distinct: boolean;
  readonly order: readonly SortKey[];
}

/** With no keys it gives one row, even for no input. */
export interface Aggregate {
  readonly kind: 'aggregate';
  readonly input: Relation;
  readonly keys: readonly Column[];
  readonly calls: readonly AggregateCall[];
  /** The input is ordered by the keys, so each group leaves when the next begins. */
  readonly streaming?: boolean;
}

/** `semi`, `anti` and `mark` give left rows; `rightSemi` and `rightAnti` are the same for right rows. */
export type JoinType = 'inner' | 'left' | 'right' | 'full' | 'semi' | 'anti' | 'rightSemi' | 'rightAnti' | 'mark';

export interface JoinKey {
  readonly left: Expr;
  readonly right: Expr;
  readonly nullsMatch: boolean;
}

/** Rows match when their keys are equal and the condition holds. A hash join builds its table on the right. */
export interface Join {
  readonly kind: 'join';
  readonly type: JoinType;
  readonly left: Relation;
  readonly right: Relation;
  readonly keys: readonly JoinKey[];
  readonly condition: Expr;
  /** A mark join adds this column: `test` ORed over the matching rows, in three-valued logic. */
  readonly mark?: { readonly column: Column; readonly test: Expr };
  /** The one key of a mark join is its test: a NULL on either side makes a miss unknown. */
  readonly nullAware?: boolean;
  /** `merge` takes inputs ordered by the keys, `position` pairs the Nth rows, `lookup` hashes and keeps the left order. */
  readonly method?: 'merge' | 'position' | 'lookup';
}

/** Stable. With `limit`, only that many rows are kept. */
export interface Sort {
  readonly kind: 'sort';
  readonly input: Relation;
  readonly keys: readonly SortKey[];
  readonly limit?: number;
}

export interface Limit {
  readonly kind: 'limit';
  readonly input: Relation;
  readonly offset: number;
  readonly count: number;
}

/** One input after another, or merged where each is ordered by `mergeKeys`. `sources[k][i]` of input k is `columns[i]`. */
export interface Union {
  readonly kind: 'union';
  readonly inputs: readonly Relation[];
  readonly columns: readonly Column[];
  readonly sources: readonly (readonly Column[])[];
  readonly mergeKeys?: readonly SortKey[];
}

/** `offset` counts rows or peer groups, negative before the current one; a `value` bound is where the order key reaches `limit`. */
export type FrameBound =
  | { readonly kind: 'unbounded' }
  | { readonly kind: 'rows' | 'groups'; readonly offset: number }
  | { readonly kind: 'value'; readonly key: Expr; readonly limit: Expr };

export interface Frame {
  readonly start: FrameBound;
  readonly end: FrameBound;
  readonly exclude: 'none' | 'row' | 'group' | 'ties';
}

/** `overload` is there for an aggregate, and absent for a ranking or navigation function. */
export interface WindowCall {
  readonly column: Column;
  readonly name: string;
  readonly overload?: number;
  readonly args: readonly Expr[];
  readonly filter: Expr;
  readonly frame: Frame;
}

/** Its rows leave ordered by `partition`, then `order`. */
export interface Window {
  readonly kind: 'window';
  readonly input: Relation;
  readonly partition: readonly Expr[];
  readonly order: readonly SortKey[];
  readonly calls: readonly WindowCall[];
  /** The input has that order already. */
  readonly presorted?: boolean;
}

/** One use of a result that is computed once for all uses with this id. `columns[i]` is `sources[i]` of the definition. */
export interface Shared {
  readonly kind: 'shared';
  readonly id: number;
  readonly name: string;
  readonly definition: Relation;
  readonly columns: readonly Column[];
  readonly sources: readonly Column[];
}

/** The seed, then `step` over the rows of the round before until it gives none. Both have the order of `columns`. */
export interface Recursive {
  readonly kind: 'recursive';
  readonly id: number;
  readonly seed: Relation;
  readonly step: Relation;
  readonly distinct: boolean;
  readonly columns: readonly Column[];
}

/** The rows of the round before, inside the step of the recursion with this id. */
export interface WorkingRows {
  readonly kind: 'working';
  readonly id: number;
  readonly columns: readonly Column[];
}

export type Relation =
  | Scan
  | Values
  | Filter
  | Project
  | Expand
  | Unnest
  | Ordinal
  | Aggregate
  | Join
  | Sort
  | Limit
  | Union
  | Window
  | Shared
  | Recursive
  | WorkingRows;

export const ONE_ROW: Values = { kind: 'values', columns: [], rows: [[]] };

export function givesLeft(type: JoinType): boolean {
  return type !== 'rightSemi' && type !== 'rightAnti';
}

export function givesRight(type: JoinType): boolean {
  return type !== 'semi' && type !== 'anti' && type !== 'mark';
}

const knownColumns = new WeakMap<Relation, readonly Column[]>();

export function columnsOf(relation: Relation): readonly Column[] {
  if ('columns' in relation) return relation.columns;
  let columns = knownColumns.get(relation);
  if (!columns) {
    columns = deriveColumns(relation);
    knownColumns.set(relation, columns);
  }
  return columns;
}

function deriveColumns(relation: Exclude<Relation, { columns: unknown }>): readonly Column[] {
  switch (relation.kind) {
    case 'filter':
    case 'sort':
    case 'limit':
      return columnsOf(relation.input);
    case 'ordinal':
      return [...columnsOf(relation.input), relation.column];
    case 'unnest':
      return [...columnsOf(relation.input), ...relation.generators.map(({ column }) => column), relation.ordinality];
    case 'window':
      return [...columnsOf(relation.input), ...relation.calls.map(({ column }) => column)];
    case 'aggregate':
      return [...relation.keys, ...relation.calls.map(({ column }) => column)];
    case 'join':
      return [
        ...(givesLeft(relation.type) ? columnsOf(relation.left) : []),
        ...(givesRight(relation.type) ? columnsOf(relation.right) : []),
        ...(relation.mark ? [relation.mark.column] : []),
      ];
  }
}

export function idsOf(columns: readonly Column[]): Set<number> {
  return new Set(columns.map(({ id }) => id));
}

export function scan(table: Table): Scan {
  const columns = table.fields.map(({ name, type }) => newColumn(name, type));
  return { kind: 'scan', table, columns, fields: columns.map((_, i) => i) };
}

export function filter(input: Relation, predicate: Expr): Relation {
  return isConstant(predicate, true) ? input : { kind: 'filter', input, predicate };
}

export function project(input: Relation, columns: readonly Column[], exprs: readonly Expr[] = columns): Project {
  return { kind: 'project', input, columns, exprs };
}

/** The input's columns and some more. */
export function extend(input: Relation, columns: readonly Column[], exprs: readonly Expr[]): Relation {
  if (columns.length === 0) return input;
  return project(input, [...columnsOf(input), ...columns], [...columnsOf(input), ...exprs]);
}

/** A column for each expression, computed where it is not a column already. */
export function materialize(input: Relation, exprs: readonly Expr[]): { relation: Relation; columns: Column[] } {
  const available = idsOf(columnsOf(input));
  const columns = exprs.map((expr) =>
    expr.kind === 'column' && available.has(expr.id) ? expr : newColumn('?column?', expr.type),
  );
  const isNew = (_: Expr, i: number): boolean => columns[i] !== exprs[i];
  return { relation: extend(input, columns.filter(isNew), exprs.filter(isNew)), columns };
}

export function join(type: JoinType, left: Relation, right: Relation, condition: Expr = TRUE): Join {
  return { kind: 'join', type, left, right, keys: [], condition };
}

export function aggregate(input: Relation, keys: readonly Column[], calls: readonly AggregateCall[] = []): Aggregate {
  return { kind: 'aggregate', input, keys, calls };
}

export function limit(input: Relation, count: number, offset = 0): Limit {
  return { kind: 'limit', input, offset, count };
}

/** The relation computed once, however often it is read or copied. */
export function shared(relation: Relation, name: string): Shared {
  const columns = columnsOf(relation);
  const sources = columns.map(copyColumn);
  return { kind: 'shared', id: newId(), name, definition: project(relation, sources, columns), columns, sources };
}

export function ascending(expr: Expr): SortKey {
  return { expr, descending: false, nullsFirst: false };
}

export const WHOLE_PARTITION: Frame = { start: { kind: 'unbounded' }, end: { kind: 'unbounded' }, exclude: 'none' };
