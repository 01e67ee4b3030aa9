import type { FuncCall, Node, SortBy, TypeName } from '@pgsql/types';
import { type Expr, exprKey, FALSE, newColumn, TRUE } from '../../plan/expressions.js';
import type { AggregateCall, Generator, SortKey } from '../../plan/relations.js';
import { integer, TypeMismatch, type Typer } from '../../plan/typing.js';
import { aggregateNames, findAggregate } from '../../values/aggregates/index.js';
import { SluiceError, unsupported } from '../../values/errors.js';
import { findFunction, functionNames } from '../../values/functions/index.js';
import { suggestion } from '../../values/names.js';
import { MAKE_INTERVAL_ARGUMENTS } from '../../values/time/construct.js';
import { INTERVAL, isNumeric, TIMESTAMP, typeName, UNKNOWN } from '../../values/types.js';
import { bodiesOf, bodyOf, functionName } from '../syntax/nodes.js';
import { castTo } from './casts.js';
import type { ExpressionBinder } from './expressions.js';
import { WINDOW_FUNCTIONS } from './windows.js';

export const GENERATORS = ['unnest', 'generate_series'];

function notAllowed(what: string, expressions: ExpressionBinder, hint?: string): SluiceError {
  return new SluiceError('INVALID_QUERY', `${what} is not allowed in ${expressions.clause.name}`, hint ? { hint } : {});
}

export function bindCall(expressions: ExpressionBinder, call: FuncCall): Expr {
  const { typer, clause } = expressions;
  const name = functionName(call);
  if (call.over) {
    if (!clause.window) throw notAllowed('a window function', expressions, 'To filter on one, use QUALIFY.');
    return clause.window(call);
  }
  if (WINDOW_FUNCTIONS.includes(name)) throw new SluiceError('INVALID_QUERY', `${name} needs an OVER clause`);
  if (findAggregate(name)) {
    if (!clause.aggregate)
      throw notAllowed(`the aggregate ${name}`, expressions, clause.name === 'WHERE' ? 'Use HAVING.' : undefined);
    return clause.aggregate(call);
  }
  if (GENERATORS.includes(name)) {
    if (!clause.generator) throw notAllowed(name, expressions);
    return clause.generator(call);
  }
  const cast = name === '$try' && bodyOf(call.args?.[0], 'TypeCast');
  if (cast) return castTo(typer, expressions.bind(cast.arg), cast.typeName as TypeName, true);
  if (name.startsWith('$'))
    throw notAllowed(name === '$map' ? 'a {…} value' : name.slice(1).toUpperCase(), expressions);
  if (!findFunction(name) && name !== 'if' && name !== 'ifnull') {
    const hint = suggestion(name, [...functionNames(), ...aggregateNames(), ...WINDOW_FUNCTIONS, ...GENERATORS]);
    throw new SluiceError('UNKNOWN_NAME', `there is no function ${name}`, { hint });
  }
  if (call.agg_star || call.agg_distinct || call.agg_filter || call.agg_order)
    throw new SluiceError('INVALID_QUERY', `${name} is not an aggregate`);
  const args =
    name === 'make_interval'
      ? namedArguments(expressions, call, MAKE_INTERVAL_ARGUMENTS)
      : expressions.bindAll(call.args);
  if (name === 'ifnull' && args.length === 2) return typer.coalesce(...args);
  if (name !== 'if' || args.length !== 3) return typer.call(name, ...args);
  const [result, otherwise] = typer.unify(args.slice(1), 'if');
  return typer.when(typer.condition(args[0], 'if'), result, otherwise);
}

function namedArguments(expressions: ExpressionBinder, call: FuncCall, names: readonly string[]): Expr[] {
  const args: Expr[] = names.map(() => integer(0));
  for (const [position, node] of (call.args ?? []).entries()) {
    const given = bodyOf(node, 'NamedArgExpr');
    const index = given ? names.indexOf(given.name?.toLowerCase() ?? '') : position;
    if (index < 0)
      throw new SluiceError('UNKNOWN_NAME', `there is no argument ${given?.name}`, {
        hint: `They are ${names.join(', ')}.`,
      });
    args[index] = expressions.bind(given ? given.arg : node);
  }
  return args;
}

export function sortKey(expr: Expr, { sortby_dir, sortby_nulls }: SortBy): SortKey {
  if (sortby_dir === 'SORTBY_USING') throw unsupported('ORDER BY … USING');
  return { expr, descending: sortby_dir === 'SORTBY_DESC', nullsFirst: sortby_nulls === 'SORTBY_NULLS_FIRST' };
}

export function bindSortKeys(expressions: ExpressionBinder, nodes: readonly Node[] | undefined): SortKey[] {
  return bodiesOf(nodes, 'SortBy').map((by) => sortKey(expressions.typer.settle(expressions.bind(by.node)), by));
}

export function bindAggregate(expressions: ExpressionBinder, call: FuncCall): AggregateCall {
  const name = functionName(call);
  const given = expressions.bindAll(call.args);
  const order = bindSortKeys(expressions, call.agg_order);
  const filter = expressions.condition(call.agg_filter, 'FILTER');
  if (call.agg_within_group) {
    if (!findAggregate(name)?.withinGroup || order.length !== 1)
      throw new SluiceError('INVALID_QUERY', `${name} does not take this WITHIN GROUP`);
    return {
      ...expressions.typer.aggregate(name, order[0].expr, ...given, order[0].descending ? TRUE : FALSE),
      filter,
    };
  }
  if (given.length === 0 && !call.agg_star) throw new SluiceError('INVALID_QUERY', `${name} needs an argument`);
  const typed = expressions.typer.aggregate(name, ...given);
  if (!call.agg_distinct) return { ...typed, filter, order };
  const argumentFor = (expr: Expr): Expr => {
    const arg = typed.args[given.findIndex((each) => exprKey(each) === exprKey(expr))];
    if (!arg)
      throw new SluiceError('INVALID_QUERY', 'with DISTINCT, an aggregate can be ordered only by its arguments');
    return arg;
  };
  const distinct = !['min', 'max', 'bool_and', 'bool_or'].includes(name);
  return { ...typed, filter, distinct, order: order.map((key) => ({ ...key, expr: argumentFor(key.expr) })) };
}

export function bindGenerators(expressions: ExpressionBinder, call: FuncCall): Generator[] {
  const { typer } = expressions;
  const args = expressions.bindAll(call.args);
  if (functionName(call) === 'generate_series') return [series(typer, args)];
  if (args.length === 0) throw new SluiceError('INVALID_QUERY', 'unnest needs a list');
  return args.map((list) => {
    if (list.type.kind !== 'list') throw new TypeMismatch(`unnest takes a list, not ${typeName(list.type)}`, [list]);
    return { kind: 'elements', args: [list], column: newColumn('unnest', list.type.element) };
  });
}

function series(typer: Typer, given: readonly Expr[]): Generator {
  if (given.length < 2 || given.length > 3)
    throw new SluiceError('INVALID_QUERY', 'generate_series takes a start, a stop and a step');
  const [first] = typer.unify(given.slice(0, 2), 'generate_series');
  let args: Expr[];
  if (isNumeric(first.type) || (first.type === UNKNOWN && given.length === 2)) {
    args = typer.unify([given[0], given[1], given[2] ?? integer(1)], 'generate_series');
  } else {
    const type = first.type.kind === 'timestamptz' ? first.type : TIMESTAMP;
    if (given.length < 3)
      throw new TypeMismatch(`generate_series over ${typeName(first.type)} needs an interval as its step`, given);
    args = [typer.cast(given[0], type), typer.cast(given[1], type), typer.cast(given[2], INTERVAL)];
  }
  return { kind: 'series', args, column: newColumn('generate_series', args[0].type) };
}
