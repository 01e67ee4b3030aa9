import { type Column, constant, type Expr, FALSE, newColumn, TRUE } from '../../plan/expressions.js';
import {
  aggregate,
  columnsOf,
  extend,
  filter,
  materialize,
  project,
  type Relation,
  type Union,
} from '../../plan/relations.js';
import { integer, type Typer } from '../../plan/typing.js';
import { SluiceError } from '../../values/errors.js';
import { BOOLEAN, INTEGER } from '../../values/types.js';

/** The rows of all inputs, matched by position and cast to common types. The first input names the columns. */
export function unionAll(typer: Typer, operation: string, given: readonly Relation[]): Union {
  const all = given.map(columnsOf);
  const odd = all.find((columns) => columns.length !== all[0].length);
  if (odd)
    throw new SluiceError('INVALID_QUERY', `the sides of ${operation} have ${all[0].length} and ${odd.length} columns`);
  const typed = all[0].map((_, i) =>
    typer.unify(
      all.map((columns) => columns[i]),
      operation,
    ),
  );
  const inputs = given.map((input, k) =>
    materialize(
      input,
      typed.map((exprs) => exprs[k]),
    ),
  );
  return {
    kind: 'union',
    inputs: inputs.map(({ relation }) => relation),
    columns: all[0].map(({ name }, i) => newColumn(name, typed[i][0].type)),
    sources: inputs.map(({ columns }) => columns),
  };
}

/** INTERSECT and EXCEPT count each row on each side, so they run and spill as any grouping does. */
export function combine(
  typer: Typer,
  operation: 'UNION' | 'INTERSECT' | 'EXCEPT',
  isAll: boolean,
  inputs: readonly Relation[],
): Relation {
  if (operation === 'UNION') {
    const union = unionAll(typer, operation, inputs);
    return isAll ? union : aggregate(union, union.columns);
  }
  unionAll(typer, operation, inputs);
  const union = unionAll(
    typer,
    operation,
    inputs.map((input, k) => extend(input, [newColumn('first', BOOLEAN)], [k === 0 ? TRUE : FALSE])),
  );
  const keys = union.columns.slice(0, -1);
  const isFirst = union.columns[keys.length];
  const counts = [isFirst, typer.call('not', isFirst)].map((side) => ({ ...typer.aggregate('count'), filter: side }));
  const counted = aggregate(union, keys, counts);
  const copies = copiesOf(typer, operation, isAll, counts[0].column, counts[1].column);
  const kept = filter(counted, typer.call('>', copies, integer(0)));
  if (!isAll) return project(kept, keys);
  const generators = [
    { kind: 'series' as const, args: [integer(1), copies, integer(1)], column: newColumn('copy', INTEGER) },
  ];
  return project({ kind: 'unnest', input: kept, generators, ordinality: newColumn('ordinality', INTEGER) }, keys);
}

function copiesOf(typer: Typer, operation: string, isAll: boolean, first: Column, second: Column): Expr {
  if (operation === 'INTERSECT') return typer.call('least', first, second);
  return isAll
    ? typer.call('-', first, second)
    : typer.when(typer.call('=', second, integer(0)), first, constant(0, INTEGER));
}
