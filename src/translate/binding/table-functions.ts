import type { FuncCall, Node, RangeFunction } from '@pgsql/types';
import { fromPlain, newColumn } from '../../plan/expressions.js';
import { materialize, ONE_ROW, project } from '../../plan/relations.js';
import { findAggregate } from '../../values/aggregates/index.js';
import { SluiceError, unsupported } from '../../values/errors.js';
import { findFunction } from '../../values/functions/index.js';
import { toJavaScript } from '../../values/javascript.js';
import { suggestion } from '../../values/names.js';
import { INTEGER } from '../../values/types.js';
import { bareName, bodyOf, callOf, functionName, itemsOf, stringsOf } from '../syntax/nodes.js';
import type { Binder, Surroundings } from './binder.js';
import type { ExpressionBinder } from './expressions.js';
import { bindTable } from './from.js';
import { standalone } from './query.js';
import { type Bound, boundQuery, type ScopeColumn } from './scope.js';
import { bindSetFunction, SET_FUNCTIONS } from './set-functions.js';

/** A call in FROM: a set-returning function, a reader of files, or an ordinary function as one row. */
export function bindTableFunction(binder: Binder, node: RangeFunction, surroundings: Surroundings): Bound {
  const expressions = standalone(binder, surroundings, 'FROM');
  const nodes = (node.functions ?? []).map((item) => itemsOf(item)[0]);
  const calls = nodes.flatMap((each) => bodyOf(each, 'FuncCall') ?? []);
  const name = calls[0] ? functionName(calls[0]) : '';
  if (node.coldeflist) throw unsupported('a column definition list');
  const table = node.alias ? binder.source.spelled(node.alias.aliasname ?? '', calls[0]?.location) : name;
  if (calls.length === nodes.length && calls.every((call) => SET_FUNCTIONS.includes(functionName(call))))
    return bindRowSets(expressions, calls, table, node.ordinality === true);
  if (nodes.length > 1 || node.ordinality)
    throw unsupported('ROWS FROM or WITH ORDINALITY on this function', {
      hint: "A file's rows have the column _line.",
    });
  if (calls[0] && !findFunction(name) && !findAggregate(name)) return bindReader(expressions, calls[0], name);
  const value = binder.typer.settle(expressions.bind(nodes[0]));
  return boundQuery(project(ONE_ROW, [newColumn(table, value.type)], [value]), table);
}

function bindRowSets(
  expressions: ExpressionBinder,
  calls: readonly FuncCall[],
  table: string,
  isNumbered: boolean,
): Bound {
  const sets = calls.map((call) =>
    bindSetFunction(expressions.typer, functionName(call), expressions.bindAll(call.args)),
  );
  const isScalar = sets.length === 1 && sets[0].outputs.length === 1;
  const outputs = sets.flatMap((set, i) =>
    set.outputs.map(({ name, expr }) => ({ name: name ?? (isScalar ? table : functionName(calls[i])), expr })),
  );
  const ordinality = newColumn('ordinality', INTEGER);
  if (isNumbered) outputs.push({ name: ordinality.name, expr: ordinality });
  const { relation, columns } = materialize(
    { kind: 'unnest', input: ONE_ROW, generators: sets.flatMap((set) => set.generators), ordinality },
    outputs.map(({ expr }) => expr),
  );
  const named: ScopeColumn[] = columns.map((column, i) => ({ column: { ...column, name: outputs[i].name }, table }));
  // The table's name also stands for its one value, whatever that column is called.
  if (isScalar) named.push({ column: { ...columns[0], name: table }, table, isHidden: true });
  return { relation, columns: named };
}

function bindReader(expressions: ExpressionBinder, call: FuncCall, name: string): Bound {
  const { binder } = expressions;
  const { catalog } = binder.binding;
  const args: unknown[] = [];
  const options = new Map<string, unknown>();
  for (const node of call.args ?? []) {
    const [arrow, equals] = [bodyOf(node, 'NamedArgExpr'), bodyOf(node, 'A_Expr')];
    const option = (
      arrow?.name ?? (stringsOf(equals?.name)[0] === '=' ? bareName(equals?.lexpr) : undefined)
    )?.toLowerCase();
    if (option === undefined) args.push(readerArgument(expressions, node));
    else if (options.has(option)) throw binder.error('INVALID_OPTION', `the option ${option} is given twice`, node);
    else options.set(option, readerArgument(expressions, (arrow?.arg ?? equals?.rexpr) as Node));
  }
  const table = catalog.read(name, args, Object.fromEntries(options));
  if (!table) {
    const hint = suggestion(name, [...catalog.names().readers, ...SET_FUNCTIONS], 'The table functions are');
    throw new SluiceError('UNKNOWN_NAME', `there is no table function ${name}`, { hint });
  }
  // `FROM 'data/orders.csv'` can be called `orders`.
  const stem = name === '$file' && typeof args[0] === 'string' ? /([^/\\.]*)[^/\\]*$/.exec(args[0])?.[1] : undefined;
  return bindTable(binder.binding, table, stem ?? name);
}

/** A constant as a JavaScript value. */
function readerArgument(expressions: ExpressionBinder, node: Node): unknown {
  const { binder } = expressions;
  const parameter = bodyOf(node, 'ParamRef')?.number;
  if (parameter) return binder.at(node, () => binder.parameterValue(binder.source.rewritten.parameters[parameter - 1]));
  const entries = callOf(node, '$map')?.args?.map((each) => readerArgument(expressions, each));
  if (entries) return Object.fromEntries(entries.flatMap((key, i) => (i % 2 === 0 ? [[key, entries[i + 1]]] : [])));
  const expr = expressions.bind(node);
  if (expr.kind !== 'constant')
    throw binder.error('INVALID_OPTION', 'the arguments of a table function must be constants', node);
  return expr.value === null ? null : toJavaScript(expr.type, binder.typer.settings)(fromPlain(expr.value) as never);
}
