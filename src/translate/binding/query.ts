import type { Node, SelectStmt } from '@pgsql/types';
import { type Column, constant, copyColumn, type Expr, newColumn, TRUE } from '../../plan/expressions.js';
import { columnsOf, filter, limit, ONE_ROW, project, type Relation, WHOLE_PARTITION } from '../../plan/relations.js';
import { integer, type Typer } from '../../plan/typing.js';
import { SluiceError } from '../../values/errors.js';
import { INTEGER, TEXT, UNKNOWN } from '../../values/types.js';
import { bodyOf, itemsOf, wordsFor } from '../syntax/nodes.js';
import { type Binder, NO_SURROUNDINGS, type Surroundings } from './binder.js';
import { ExpressionBinder } from './expressions.js';
import { bindFrom } from './from.js';
import { boundQuery, Scope } from './scope.js';
import { bindSelect } from './select.js';
import { combine } from './set-operations.js';
import { bindWith } from './with.js';

const ALL_COLUMNS: Node[] = [{ ResTarget: { val: { ColumnRef: { fields: [{ A_Star: {} }] } } } }];

/** The query that a statement holds. */
export function bindStatementQuery(binder: Binder, node: Node | undefined): Relation {
  const select = bodyOf(node, 'SelectStmt');
  if (!select) throw binder.unsupported(`${wordsFor(node as Node)} in the place of a query`, 0);
  return bindQuery(binder, select, NO_SURROUNDINGS);
}

/** A whole query as a relation whose columns are its result, in order and by name. */
export function bindQuery(binder: Binder, query: SelectStmt, surroundings: Surroundings): Relation {
  return settled(binder.typer, bindUntyped(binder, query, surroundings));
}

/** As `bindQuery`, but a column of quoted literals has no type yet: a set operation or an INSERT gives it one. */
export function bindUntyped(binder: Binder, query: SelectStmt, outer: Surroundings): Relation {
  return binder.nested('query', () => {
    const surroundings = bindWith(binder, query.withClause, outer);
    return bindLimit(binder, query, bindOrdered(binder, query, surroundings), surroundings);
  });
}

function bindOrdered(binder: Binder, query: SelectStmt, surroundings: Surroundings): Relation {
  const { valuesLists, sortClause } = query;
  if (!valuesLists && !query.larg)
    return bindSelect(binder, query, bindFrom(binder, query.fromClause ?? [], surroundings), surroundings);
  const rows = valuesLists
    ? bindValues(binder, valuesLists, surroundings)
    : bindSetOperation(binder, query, surroundings);
  return sortClause
    ? bindSelect(binder, { targetList: ALL_COLUMNS, sortClause }, boundQuery(rows), surroundings)
    : rows;
}

/** Columns of no type become text, except those known to hold only NULLs, which can still be used as anything. */
function settled(typer: Typer, relation: Relation): Relation {
  const columns = columnsOf(relation);
  const exprs = columns.map((column) =>
    column.type.kind === 'unknown' && holdsLiteral(relation, column) ? typer.cast(column, TEXT) : column,
  );
  if (exprs.every((expr, i) => expr === columns[i])) return relation;
  return project(
    relation,
    exprs.map((expr, i) => (expr === columns[i] ? columns[i] : newColumn(columns[i].name, TEXT))),
    exprs,
  );
}

function holdsLiteral(relation: Relation, column: Column): boolean {
  const position = columnsOf(relation).findIndex(({ id }) => id === column.id);
  if (position < 0) return false;
  if (relation.kind === 'values') return relation.rows.some((row) => row[position] !== null);
  if (relation.kind === 'union')
    return relation.inputs.some((input, k) => holdsLiteral(input, relation.sources[k][position]));
  const expr = relation.kind === 'project' ? relation.exprs[position] : column;
  if (expr.kind !== 'column') return expr.kind === 'constant' && expr.value !== null;
  return 'input' in relation && holdsLiteral(relation.input, expr);
}

export function renamed(relation: Relation, names: readonly string[], owner: string): Relation {
  const columns = columnsOf(relation);
  if (names.length > columns.length)
    throw new SluiceError(
      'INVALID_QUERY',
      `${owner} has ${columns.length} columns, but ${names.length} names are given`,
    );
  return names.length === 0
    ? relation
    : project(
        relation,
        columns.map((column, i) => ({ ...column, name: names[i] ?? column.name })),
      );
}

/** A binder for expressions that have no FROM of their own. */
export function standalone(binder: Binder, surroundings: Surroundings, clause: string): ExpressionBinder {
  return new ExpressionBinder(binder, new Scope([], surroundings.outer), surroundings, { name: clause });
}

function bindValues(binder: Binder, lists: readonly Node[], surroundings: Surroundings): Relation {
  const expressions = standalone(binder, surroundings, 'VALUES');
  const given = lists.map((list) => expressions.bindAll(itemsOf(list)));
  const odd = given.findIndex((row) => row.length !== given[0].length);
  if (odd >= 0)
    throw binder.error('INVALID_QUERY', 'the rows of VALUES must have the same length', itemsOf(lists[odd])[0]);
  const typed = given[0].map((_, i) => {
    const exprs = given.map((row) => row[i]);
    return exprs.every(({ type }) => type.kind === 'unknown')
      ? exprs
      : binder.at(itemsOf(lists[0])[i], () => binder.typer.unify(exprs, 'VALUES'));
  });
  return valuesOf(given.map((_, row) => typed.map((exprs) => exprs[row])));
}

/** Rows of expressions whose types agree. */
export function valuesOf(rows: readonly (readonly Expr[])[]): Relation {
  const columns = rows[0].map(({ type }, i) => newColumn(`column${i + 1}`, type));
  const plain = rows.map((row) => row.flatMap((expr) => (expr.kind === 'constant' ? [expr.value] : [])));
  if (plain.every((row) => row.length === columns.length)) return { kind: 'values', columns, rows: plain };
  const inputs = rows.map((row) => project(ONE_ROW, columns.map(copyColumn), row));
  return inputs.length === 1 ? inputs[0] : { kind: 'union', inputs, columns, sources: inputs.map(columnsOf) };
}

function bindSetOperation(binder: Binder, query: SelectStmt, surroundings: Surroundings): Relation {
  const operation = query.op?.replace('SETOP_', '') as 'UNION' | 'INTERSECT' | 'EXCEPT';
  const operands = [query.rarg as SelectStmt];
  let left = query.larg as SelectStmt;
  // A long chain of unions becomes one.
  const isPlain = (node: SelectStmt): boolean =>
    !node.sortClause && !node.limitCount && !node.limitOffset && !node.withClause;
  for (
    ;
    operation === 'UNION' && left.op === query.op && left.all === query.all && isPlain(left);
    left = left.larg as SelectStmt
  ) {
    operands.push(left.rarg as SelectStmt);
  }
  const inputs = [left, ...operands.reverse()].map((operand) => bindUntyped(binder, operand, surroundings));
  return binder.at(query.rarg?.targetList?.[0], () => combine(binder.typer, operation, query.all === true, inputs));
}

function bindLimit(binder: Binder, query: SelectStmt, input: Relation, surroundings: Surroundings): Relation {
  const amount = (node: Node | undefined, clause: string): number | undefined => {
    const given = node ? standalone(binder, surroundings, clause).bind(node) : constant(null, UNKNOWN);
    const expr = binder.at(node, () => binder.typer.fold(binder.typer.cast(given, INTEGER)));
    if (expr.kind !== 'constant')
      throw binder.error('UNSUPPORTED', `a ${clause} that is not a constant is not supported`, node);
    if (Number(expr.value) < 0) throw binder.error('INVALID_VALUE', `${clause} must not be negative`, node);
    return expr.value === null ? undefined : Number(expr.value);
  };
  const [count, offset] = [amount(query.limitCount, 'LIMIT'), amount(query.limitOffset, 'OFFSET') ?? 0];
  if (count === undefined && offset === 0) return input;
  if (query.limitOption !== 'LIMIT_OPTION_WITH_TIES' || !count)
    return limit(input, count ?? Number.POSITIVE_INFINITY, offset);
  const sort = input.kind === 'project' ? input.input : input;
  if (sort.kind !== 'sort') throw binder.error('INVALID_QUERY', 'WITH TIES needs an ORDER BY', query.limitCount);
  const column = newColumn('rank', INTEGER);
  const calls = [{ column, name: 'rank', args: [], filter: TRUE, frame: WHOLE_PARTITION }];
  const ranked = filter(
    { kind: 'window', input: sort.input, partition: [], order: sort.keys, calls },
    binder.typer.call('<=', column, integer(offset + count)),
  );
  return project(limit(ranked, Number.POSITIVE_INFINITY, offset), columnsOf(input));
}
