import type { FuncCall, Node, SortBy, TypeName } from '@pgsql/types';
import { type Expr, exprKey, FALSE, TRUE } from '../../plan/expressions.js';
import type { AggregateCall, SortKey } from '../../plan/relations.js';
import { integer, type Typer } from '../../plan/typing.js';
import { aggregateNames, findAggregate } from '../../values/aggregates/index.js';
import { SluiceError, unsupported } from '../../values/errors.js';
import { findFunction, functionNames } from '../../values/functions/index.js';
import { suggestion } from '../../values/names.js';
import { MAKE_INTERVAL_ARGUMENTS } from '../../values/time/construct.js';
import { TEXT } from '../../values/types.js';
import { bodiesOf, bodyOf, functionName } from '../syntax/nodes.js';
import { castTo } from './casts.js';
import type { ExpressionBinder } from './expressions.js';
import { SET_FUNCTIONS } from './set-functions.js';
import { WINDOW_FUNCTIONS } from './windows.js';

function notAllowed(what: string, expressions: ExpressionBinder, hint?: string): SluiceError {
  return new SluiceError('INVALID_QUERY', `${what} is not allowed in ${expressions.clause.name}`, hint ? { hint } : {});
}

export function bindCall(expressions: ExpressionBinder, call: FuncCall): Expr {
  const { typer, clause } = expressions;
  const name = functionName(call);
  if (call.func_variadic)
    throw unsupported('VARIADIC', { hint: 'To join the elements of a list, use array_to_string.' });
  if (call.over) {
    if (!clause.window) throw notAllowed('a window function', expressions, 'To filter on one, use QUALIFY.');
    return clause.window(call);
  }
  if (WINDOW_FUNCTIONS.includes(name) && call.agg_within_group) throw unsupported(`${name} WITHIN GROUP`);
  if (WINDOW_FUNCTIONS.includes(name)) throw new SluiceError('INVALID_QUERY', `${name} needs an OVER clause`);
  if (findAggregate(name)) {
    const owner = expressions.ownerOf(call);
    if (owner !== expressions) return bindCall(owner, call);
    if (!clause.aggregate)
      throw notAllowed(`the aggregate ${name}`, expressions, clause.name === 'WHERE' ? 'Use HAVING.' : undefined);
    return clause.aggregate(call);
  }
  if (SET_FUNCTIONS.includes(name)) {
    if (!clause.generator) throw notAllowed(name, expressions);
    return clause.generator(call);
  }
  const cast = name === '$try' && bodyOf(call.args?.[0], 'TypeCast');
  if (cast) return castTo(typer, expressions.bind(cast.arg), cast.typeName as TypeName, true);
  if (name.startsWith('$'))
    throw notAllowed(name === '$map' ? 'a {…} value' : name.slice(1).toUpperCase(), expressions);
  if (!findFunction(name) && name !== 'if' && name !== 'ifnull') {
    const hint = suggestion(name, [...functionNames(), ...aggregateNames(), ...WINDOW_FUNCTIONS, ...SET_FUNCTIONS]);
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
  const row = name === 'count' && call.agg_distinct && call.args?.length === 1 && bodyOf(call.args[0], 'RowExpr');
  const given = row ? [rowKey(expressions.typer, expressions.bindAll(row.args))] : expressions.bindAll(call.args);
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

/** A text that is the same for rows whose fields are not distinct. */
function rowKey(typer: Typer, fields: readonly Expr[]): Expr {
  // -0 equals 0 and a day equals 24 hours, but they print differently.
  const canonical = (field: Expr): Expr => {
    if (field.type.kind === 'double') return typer.call('+', field, integer(0));
    return field.type.kind === 'interval' ? typer.call('justify_interval', field) : typer.settle(field);
  };
  return typer.cast(typer.call('json_build_array', ...fields.map(canonical)), TEXT);
}
