import type { FuncCall, Node, WindowDef } from '@pgsql/types';
import { allOf, type Column, constant, type Expr, exprKey, newColumn, TRUE } from '../../plan/expressions.js';
import {
  type Frame,
  type FrameBound,
  type Relation,
  type SortKey,
  WHOLE_PARTITION,
  type Window,
  type WindowCall,
} from '../../plan/relations.js';
import { mapExprs } from '../../plan/traversal.js';
import { integer, type Typer } from '../../plan/typing.js';
import { findAggregate } from '../../values/aggregates/index.js';
import { SluiceError, unsupported } from '../../values/errors.js';
import { named } from '../../values/names.js';
import { DOUBLE, INTEGER, INTERVAL, isNumeric, UNKNOWN } from '../../values/types.js';
import { functionName } from '../syntax/nodes.js';
import { bindAggregate, bindSortKeys } from './calls.js';
import type { ExpressionBinder } from './expressions.js';
import { rowItems } from './operators.js';

/** The least and the most arguments of each. */
const ARGUMENT_COUNTS: Readonly<Record<string, readonly [number, number]>> = {
  row_number: [0, 0],
  rank: [0, 0],
  dense_rank: [0, 0],
  percent_rank: [0, 0],
  cume_dist: [0, 0],
  ntile: [1, 1],
  lag: [1, 3],
  lead: [1, 3],
  first_value: [1, 1],
  last_value: [1, 1],
  nth_value: [2, 2],
};

export const WINDOW_FUNCTIONS = Object.keys(ARGUMENT_COUNTS);

// The bits of `frameOptions`, from PostgreSQL's parsenodes.h. Each bit for the end is twice that for the start.
const NON_DEFAULT = 0x1;
const ROWS = 0x4;
const GROUPS = 0x8;
const START_UNBOUNDED_PRECEDING = 0x20;
const START_UNBOUNDED_FOLLOWING = 0x80;
const START_PRECEDING = 0x800;
const START_FOLLOWING = 0x2000;
const EXCLUSIONS = { row: 0x8000, group: 0x10000, ties: 0x20000 } as const;

interface Spec {
  readonly partition: readonly Expr[];
  readonly order: readonly SortKey[];
  readonly calls: Map<string, WindowCall>;
  /** Windows that must run before it. */
  readonly helpers: Omit<Window, 'input'>[];
}

/** The window calls of one SELECT, gathered by the order that they need. */
export class Windows {
  private readonly specs = new Map<string, Spec>();

  constructor(private readonly definitions: readonly WindowDef[]) {}

  add(expressions: ExpressionBinder, node: FuncCall): Column {
    const definition = this.resolve(node.over as WindowDef);
    const partition = expressions
      .bindAll(definition.partitionClause?.flatMap(rowItems))
      .map((expr) => expressions.typer.settle(expr));
    const order = bindSortKeys(expressions, definition.orderClause);
    const { distinct, ...call } = {
      ...bindFunction(expressions, node),
      frame: bindFrame(expressions, definition, order),
    };
    const spec: Spec = this.specs.get(keyOf([partition, order])) ?? { partition, order, calls: new Map(), helpers: [] };
    this.specs.set(keyOf([partition, order]), spec);
    const key = keyOf([call.name, distinct, call.args, call.filter, call.frame]);
    if (!spec.calls.has(key)) spec.calls.set(key, distinct ? firstOfEachValue(expressions.typer, call, spec) : call);
    return (spec.calls.get(key) as WindowCall).column;
  }

  over(input: Relation, rewrite: (expr: Expr) => Expr): Relation {
    // One that needs no order sees the rows as they come, and the longest order may serve the shorter ones.
    const length = ({ partition, order }: Spec): number => partition.length + order.length || Number.MAX_SAFE_INTEGER;
    const specs = [...this.specs.values()].sort((a, b) => length(b) - length(a));
    return specs
      .flatMap(({ partition, order, calls, helpers }) => [
        ...helpers,
        { kind: 'window' as const, partition, order, calls: [...calls.values()] },
      ])
      .reduce<Relation>((below, window) => mapExprs({ ...window, input: below }, rewrite), input);
  }

  private resolve(over: WindowDef, isDefinition = false): WindowDef {
    const name = isDefinition ? over.refname : (over.name ?? over.refname);
    if (name === undefined) return over;
    const earlier = isDefinition ? this.definitions.slice(0, this.definitions.indexOf(over)) : this.definitions;
    const [found] = named(earlier, name, (definition) => definition.name);
    if (!found) throw new SluiceError('UNKNOWN_NAME', `there is no window "${name}"`);
    const base = this.resolve(found, true);
    if (name === over.name && !isDefinition) return base;
    if (over.partitionClause || (over.orderClause && base.orderClause) || (base.frameOptions ?? 0) & NON_DEFAULT) {
      throw new SluiceError('INVALID_QUERY', `the window "${name}" can be added to, but not overridden`);
    }
    return { ...over, partitionClause: base.partitionClause, orderClause: over.orderClause ?? base.orderClause };
  }
}

/** The same string for parts of windows that are written alike. */
function keyOf(parts: readonly unknown[]): string {
  return JSON.stringify(parts, (_, part) => (part?.kind && part.type ? exprKey(part) : part));
}

/** DISTINCT as a filter that keeps the first row of each value. That row is in any frame that grows from the start by whole peer groups. */
function firstOfEachValue(typer: Typer, call: WindowCall, spec: Spec): WindowCall {
  const { start, end, exclude } = call.frame;
  if (start.kind !== 'unbounded' || end.kind === 'rows' || exclude !== 'none') {
    throw unsupported('DISTINCT over this frame', {
      hint: 'It works over a whole partition, and over RANGE or GROUPS from UNBOUNDED PRECEDING.',
    });
  }
  const column = newColumn('row_number', INTEGER);
  spec.helpers.push({
    kind: 'window',
    partition: [...spec.partition, ...[...call.args, call.filter].filter(({ kind }) => kind !== 'constant')],
    order: spec.order,
    calls: [{ column, name: 'row_number', args: [], filter: TRUE, frame: WHOLE_PARTITION }],
  });
  return { ...call, filter: allOf([call.filter, typer.call('=', column, integer(1))]) };
}

function bindFunction(
  expressions: ExpressionBinder,
  node: FuncCall,
): Omit<WindowCall, 'frame'> & { distinct?: boolean } {
  const name = functionName(node);
  if (node.agg_order && !node.agg_within_group) throw unsupported('ORDER BY among the arguments of a window function');
  if (findAggregate(name)) {
    const { column, overload, args, filter, distinct } = bindAggregate(expressions, node);
    return { column, name, overload, args, filter, distinct };
  }
  if (!WINDOW_FUNCTIONS.includes(name))
    throw new SluiceError('INVALID_QUERY', `${name} is neither a window function nor an aggregate`);
  const given = expressions.bindAll(node.args);
  const [least, most] = ARGUMENT_COUNTS[name];
  if (given.length < least || given.length > most || node.agg_filter || node.agg_distinct)
    throw new SluiceError('INVALID_QUERY', `${name} does not take these arguments`);
  const args = typedArguments(expressions.typer, name, given);
  const type =
    name.includes('_value') || most === 3
      ? args[0].type
      : name === 'percent_rank' || name === 'cume_dist'
        ? DOUBLE
        : INTEGER;
  return { column: newColumn(name, type), name, args, filter: TRUE };
}

function typedArguments(typer: Typer, name: string, [first, second, third]: readonly Expr[]): Expr[] {
  if (name === 'ntile') return [typer.cast(first, INTEGER)];
  if (name === 'nth_value') return [typer.settle(first), typer.cast(second, INTEGER)];
  if (name !== 'lag' && name !== 'lead') return first ? [typer.settle(first)] : [];
  const [value, otherwise] = typer.unify([first, third ?? constant(null, UNKNOWN)], name);
  return [value, typer.cast(second ?? integer(1), INTEGER), otherwise];
}

function bindFrame(expressions: ExpressionBinder, definition: WindowDef, order: readonly SortKey[]): Frame {
  const { typer } = expressions;
  const options = definition.frameOptions ?? 0;
  if (order.length === 0 && !(options & NON_DEFAULT)) return WHOLE_PARTITION;
  const bound = (bits: number, offsetNode: Node | undefined): FrameBound => {
    if (bits & (START_UNBOUNDED_PRECEDING | START_UNBOUNDED_FOLLOWING)) return { kind: 'unbounded' };
    const direction = bits & START_PRECEDING ? -1 : bits & START_FOLLOWING ? 1 : 0;
    if (direction === 0) return { kind: options & ROWS ? 'rows' : 'groups', offset: 0 };
    const given = expressions.bind(offsetNode);
    const isCount = (options & (ROWS | GROUPS)) !== 0;
    if (!isCount && order.length !== 1)
      throw new SluiceError('INVALID_QUERY', 'a RANGE with an offset needs exactly one ORDER BY key');
    const isTime = !isCount && !isNumeric(order[0].expr.type) && given.type.kind === 'unknown';
    const offset = isCount ? typer.cast(given, INTEGER) : isTime ? typer.cast(given, INTERVAL) : given;
    if (offset.kind !== 'constant' || offset.value === null || Number(offset.value) < 0) {
      throw expressions.binder.error(
        'INVALID_QUERY',
        'a frame offset must be a constant that is not NULL or negative',
        offsetNode,
      );
    }
    if (isCount) return { kind: options & ROWS ? 'rows' : 'groups', offset: direction * Number(offset.value) };
    const moved = typer.call(direction < 0 === order[0].descending ? '+' : '-', order[0].expr, offset);
    const [key, limit] = typer.unify([order[0].expr, moved], 'RANGE');
    return { kind: 'value', key, limit };
  };
  const exclude = (['row', 'group', 'ties'] as const).find((kind) => options & EXCLUSIONS[kind]) ?? 'none';
  return { start: bound(options, definition.startOffset), end: bound(options >> 1, definition.endOffset), exclude };
}
