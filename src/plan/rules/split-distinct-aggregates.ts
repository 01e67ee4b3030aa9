import { INTEGER } from '../../values/types.js';
import {
  allOf,
  type Column,
  constant,
  copyColumn,
  type Expr,
  exprKey,
  isConstant,
  newColumn,
  TRUE,
} from '../expressions.js';
import {
  type Aggregate,
  type AggregateCall,
  aggregate,
  columnsOf,
  materialize,
  project,
  type Relation,
} from '../relations.js';
import { bottomUp, exprsOf, referencedColumns } from '../traversal.js';
import { integer, type Typer } from '../typing.js';

/** `count(DISTINCT x)` becomes a grouping by x and a count over that, so that it runs in parallel and spills as any grouping does. */
export function splitDistinctAggregates(relation: Relation, typer: Typer): Relation {
  return bottomUp(relation, (node) => {
    if (node.kind !== 'aggregate' || !node.calls.some((call) => call.distinct)) return node;
    const sharesArgs = new Set(node.calls.map(setKey)).size === 1;
    return sharesArgs && node.calls.every((call) => isConstant(call.filter, true))
      ? splitOneSet(node)
      : splitSets(node, typer);
  });
}

function varyingArgs(call: AggregateCall): Expr[] {
  return call.args.filter((arg) => arg.kind !== 'constant');
}

function setKey(call: AggregateCall): string {
  return call.distinct ? [call.filter, ...varyingArgs(call)].map(exprKey).join() : '';
}

/** The call over columns that hold its distinct arguments. */
function overColumns(call: AggregateCall, columns: readonly Column[], filter: Expr): AggregateCall {
  const keys = varyingArgs(call).map(exprKey);
  const replaced = (expr: Expr): Expr => columns[keys.indexOf(exprKey(expr))] ?? expr;
  const order = call.order.map((key) => ({ ...key, expr: replaced(key.expr) }));
  return { ...call, args: call.args.map(replaced), order, distinct: false, filter };
}

function splitOneSet(node: Aggregate): Relation {
  // With constant arguments alone there would be no key, and an empty input would still give a row.
  const exprs = varyingArgs(node.calls[0]);
  const { relation, columns } = materialize(node.input, exprs.length > 0 ? exprs : [TRUE]);
  const input = aggregate(relation, referencedColumns([...node.keys, ...columns]));
  return { ...node, input, calls: node.calls.map((call) => overColumns(call, columns, TRUE)) };
}

/** A FILTER and the arguments that are wanted distinct under it. */
interface DistinctSet {
  readonly exprs: readonly Expr[];
  readonly columns: readonly Column[];
}

/**
 * Each input row goes in once for each set of arguments, with NULLs for the other sets, and once more for the plain
 * calls. The inner grouping removes the duplicates; each outer call then reads the rows of its own set.
 */
function splitSets(node: Aggregate, typer: Typer): Relation {
  const sets = new Map<string, DistinctSet>();
  for (const call of node.calls.filter(({ distinct }) => distinct)) {
    const guarded = (arg: Expr): Expr =>
      isConstant(call.filter, true) ? arg : typer.when(call.filter, arg, constant(null, arg.type));
    const exprs = [call.filter, ...varyingArgs(call).map(guarded)];
    sets.set(setKey(call), { exprs, columns: exprs.map(({ type }) => newColumn('?column?', type)) });
  }
  const setNumber = newColumn('set', INTEGER);
  const isPlainRow = typer.call('=', setNumber, integer(0));
  const plain = node.calls.filter(({ distinct }) => !distinct);
  const partials = plain.map((call) => ({
    ...call,
    column: copyColumn(call.column),
    filter: allOf([isPlainRow, call.filter]),
  }));

  const all = [...sets.values()];
  const passing = referencedColumns([...node.keys, ...exprsOf({ ...node, calls: plain })]);
  const variantOf = (number: number): Expr[] => [
    ...passing,
    integer(number),
    ...all.flatMap(({ exprs }, i) => (i + 1 === number ? exprs : exprs.map(({ type }) => constant(null, type)))),
  ];
  const variants = [...all.map((_, i) => variantOf(i + 1)), ...(plain.length > 0 ? [variantOf(0)] : [])];
  const added = [setNumber, ...all.flatMap(({ columns }) => columns)];
  const expanded: Relation = { kind: 'expand', input: node.input, columns: [...passing, ...added], variants };

  const calls = node.calls.map((call) => {
    if (!call.distinct)
      return { ...typer.aggregate('any_value', partials[plain.indexOf(call)].column), filter: isPlainRow };
    const [passed, ...columns] = (sets.get(setKey(call)) as DistinctSet).columns;
    return { ...overColumns(call, columns, passed), column: copyColumn(call.column) };
  });
  // An empty input has no inner row, and its count is still 0.
  const results = calls.map(({ column }, i) => typer.coalesce(column, typer.resultOfNoRows(node.calls[i])));
  const outer = aggregate(aggregate(expanded, [...node.keys, ...added], partials), node.keys, calls);
  return project(outer, columnsOf(node), [...node.keys, ...results]);
}
