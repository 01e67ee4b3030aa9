import type { Node } from '@pgsql/types';
import { type Column, copyColumn } from '../../plan/expressions.js';
import {
  aggregate,
  columnsOf,
  filter,
  limit,
  materialize,
  project,
  type Relation,
  type SortKey,
} from '../../plan/relations.js';
import { SluiceError } from '../../values/errors.js';
import { named } from '../../values/names.js';
import { type Binding, NO_SURROUNDINGS } from '../binding/binder.js';
import { sortKey } from '../binding/calls.js';
import { type Bound, boundQuery, Scope, type ScopeColumn } from '../binding/scope.js';
import { bindSelect } from '../binding/select.js';
import { bodiesOf, bodyOf, integerOf } from '../syntax/nodes.js';
import { expressionsOver, listFor, parseClause, parseSelect } from './clauses.js';
import { concatenated, type Expression, quotedName, type Sql } from './fragment.js';

// The cursor operators that have one input, as changes to a bound relation.

/** Under this table name, `derive` selects all that its input has, hidden or not. */
const KEPT = '$kept';

export function shownColumns({ columns }: Bound): ScopeColumn[] {
  return new Scope(columns).star();
}

/** A relation with just these columns, of which one may stand twice. */
export function resultOf(bound: Bound, columns: readonly ScopeColumn[] = shownColumns(bound)): Relation {
  const sources = columns.map(({ column }) => column);
  const seen = new Set<number>();
  const once = (column: Column): Column => (seen.size < seen.add(column.id).size ? column : copyColumn(column));
  return project(bound.relation, sources.map(once), sources);
}

/** A column by its name, or by its position from 1. */
export function columnAt(input: Bound, field: string | number): ScopeColumn {
  const scope = new Scope(input.columns);
  const found = typeof field === 'string' ? scope.findOwn(field) : scope.star()[field - 1];
  if (found) return found;
  if (typeof field === 'string') throw scope.unknownColumn(field);
  throw new SluiceError('INVALID_OPTION', `there is no column ${field}: they count from 1 to ${scope.star().length}`);
}

export function bindFields(input: Bound, fields: readonly (string | number)[]): Bound {
  const picked = fields.map((field) => columnAt(input, field));
  const hidden = input.columns.filter((each) => each.isHidden && !picked.includes(each));
  const all = [...picked.map((each) => ({ ...each, isHidden: false })), ...hidden];
  const relation = resultOf(input, all);
  return { relation, columns: columnsOf(relation).map((column, i) => ({ ...all[i], column })) };
}

export function bindAlias({ relation, columns }: Bound, table: string): Bound {
  return { relation, columns: columns.filter((each) => !each.needsTable).map((each) => ({ ...each, table })) };
}

export function bindWhere(binding: Binding, input: Bound, condition: Expression): Bound {
  const { binder, select } = parseClause(binding, 'whereClause', condition);
  const predicate = expressionsOver(input, binder, 'where').condition(select.whereClause);
  return { ...input, relation: filter(input.relation, predicate) };
}

function selected(binding: Binding, input: Bound, ...parts: readonly Expression[]): Relation {
  const { binder, select } = parseSelect(binding, concatenated(['SELECT ', ...parts]));
  return bindSelect(binder, select, input, NO_SURROUNDINGS);
}

export function bindColumns(binding: Binding, input: Bound, expressions: readonly Expression[]): Bound {
  return boundQuery(selected(binding, input, listFor(binding, input, 'targetList', expressions)));
}

/** A new column takes the place of one with its name. */
export function bindDerive(binding: Binding, input: Bound, expressions: readonly Expression[]): Bound {
  const kept = input.columns.map(({ column }) => ({ column, table: KEPT, needsTable: true }));
  const relation = selected(
    binding,
    { ...input, columns: [...input.columns, ...kept] },
    kept.length > 0 ? `"${KEPT}".*, ` : '',
    listFor(binding, input, 'targetList', expressions),
  );
  const outputs = columnsOf(relation);
  const columns: ScopeColumn[] = input.columns.map((each, i) => ({ ...each, column: outputs[i] }));
  const replaceable = new Set(new Scope(columns).star());
  const aliases = aliasesIn(binding, input, expressions);
  for (const column of outputs.slice(kept.length)) {
    const [old] = aliases.includes(column.name.toLowerCase())
      ? named(replaceable, column.name, (each) => each.column.name)
      : [];
    columns[replaceable.delete(old) ? columns.indexOf(old) : columns.length] = { column };
  }
  return { relation, columns };
}

function aliasesIn(binding: Binding, input: Bound, expressions: readonly Expression[]): string[] {
  const { binder, select } = parseClause(binding, 'targetList', listFor(binding, input, 'targetList', expressions));
  return bodiesOf(select.targetList, 'ResTarget').flatMap(({ name, location }) =>
    name === undefined ? [] : binder.source.aliasSpelled(name, location).toLowerCase(),
  );
}

export function bindLimit(input: Bound, count: number): Bound {
  return { ...input, relation: limit(input.relation, count) };
}

export function bindOrder(binding: Binding, input: Bound, keys: readonly Expression[]): SortKey[] {
  const { binder, select } = parseClause(binding, 'sortClause', listFor(binding, input, 'sortClause', keys));
  const expressions = expressionsOver(input, binder, 'a sort key');
  return bodiesOf(select.sortClause, 'SortBy').map((by) => {
    const node = by.node as Node;
    const position = integerOf(node);
    if (position !== undefined) return sortKey(columnAt(input, position).column, by);
    if ('A_Const' in node || 'ParamRef' in node)
      throw binder.error('INVALID_QUERY', 'a constant is no sort key', node, 'A name goes in double quotes or sql.id.');
    return sortKey(binding.typer.settle(expressions.bind(node)), by);
  });
}

export function bindSort(binding: Binding, input: Bound, expressions: readonly Expression[]): Bound {
  const order = bindOrder(binding, input, expressions);
  const { relation, columns } = materialize(
    input.relation,
    order.map(({ expr }) => expr),
  );
  const keys = order.map((key, i) => ({ ...key, expr: columns[i] }));
  return { ...input, relation: { kind: 'sort', input: relation, keys } };
}

export function bindGroups(
  binding: Binding,
  input: Bound,
  keys: readonly Expression[],
  aggregates: Readonly<Record<string, Expression>>,
): Bound {
  const results = Object.entries(aggregates).map(([name, expression]) => {
    if (countOf(binding, concatenated([expression])) !== 1)
      throw new SluiceError('SYNTAX', `the aggregate ${quotedName(name)} must be one expression`);
    return concatenated([expression, `\nAS ${quotedName(name)}`]);
  });
  if (keys.length === 0) return boundQuery(selected(binding, input, concatenated(results, ', '), ' GROUP BY ()'));
  const list = listFor(binding, input, 'targetList', keys);
  const positions = Array.from({ length: countOf(binding, list) }, (_, i) => i + 1).join(', ');
  const items = concatenated([list, ...results], '\n, ');
  return boundQuery(selected(binding, input, items, `\nGROUP BY ${positions} ORDER BY ${positions}`));
}

function countOf(binding: Binding, list: Sql): number {
  const { binder, select } = parseClause(binding, 'targetList', list);
  const items = bodiesOf(select.targetList, 'ResTarget');
  const star = items.find(({ val }) => bodyOf(val, 'ColumnRef')?.fields?.some((field) => 'A_Star' in field));
  if (star) throw binder.error('INVALID_QUERY', '* is not allowed here', star.location);
  return items.length;
}

export function bindDistinct(binding: Binding, input: Bound, expressions: readonly Expression[]): Bound {
  const rows = resultOf(expressions.length > 0 ? bindColumns(binding, input, expressions) : input);
  return columnsOf(rows).length === 0 ? bindLimit(input, 1) : boundQuery(aggregate(rows, columnsOf(rows)));
}
