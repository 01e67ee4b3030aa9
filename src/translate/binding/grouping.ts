import type { Node } from '@pgsql/types';
import {
  allOf,
  type Column,
  constant,
  copyColumn,
  type Expr,
  exprKey,
  FALSE,
  mapArgs,
  newColumn,
  TRUE,
  uniqueExprs,
} from '../../plan/expressions.js';
import {
  type Aggregate,
  type AggregateCall,
  aggregate,
  columnsOf,
  idsOf,
  materialize,
  ONE_ROW,
  project,
  type Relation,
} from '../../plan/relations.js';
import { exprsOf, mapExprs, referencedColumns, substitute, substitution } from '../../plan/traversal.js';
import { integer } from '../../plan/typing.js';
import { SluiceError, unsupported } from '../../values/errors.js';
import { BOOLEAN, INTEGER } from '../../values/types.js';
import { bodyOf } from '../syntax/nodes.js';
import { rowItems } from './operators.js';

const MOST_SETS = 4096;

/** The sets of keys that a GROUP BY stands for: one, unless it has ROLLUP, CUBE or GROUPING SETS. */
export function groupingSets(items: readonly Node[], bindKey: (node: Node) => Expr): Expr[][] {
  const product = (lists: readonly Expr[][][]): Expr[][] =>
    lists.reduce(
      (sets, choices) => {
        if (sets.length * choices.length > MOST_SETS)
          throw new SluiceError('LIMIT_EXCEEDED', `there are more than ${MOST_SETS} grouping sets`);
        return sets.flatMap((set) => choices.map((choice) => [...set, ...choice]));
      },
      [[]],
    );
  const setsOf = (node: Node): Expr[][] => {
    const { kind, content = [] } = bodyOf(node, 'GroupingSet') ?? {};
    if (!kind) return [rowItems(node).map(bindKey)];
    if (kind === 'GROUPING_SET_SETS') return content.flatMap(setsOf);
    const parts = content.map((part) => setsOf(part)[0]);
    if (kind === 'GROUPING_SET_CUBE') return product(parts.map((part) => [part, []]));
    return [...parts.map((_, dropped) => parts.slice(0, parts.length - dropped).flat()), []];
  };
  return product(items.map(setsOf));
}

/** The aggregates of one SELECT, and the grouping that computes them. */
export class Grouping {
  private readonly calls = new Map<string, AggregateCall>();
  private readonly indicators: { column: Column; args: readonly Expr[] }[] = [];
  private readonly keys = new Map<string, Column>();

  /** Select items that are constants, but NULL in the sets that leave them out. */
  private readonly constantKeys = new Set<Expr>();

  constructor(private readonly inputIds: ReadonlySet<number>) {}

  get isNeeded(): boolean {
    return this.calls.size > 0 || this.indicators.length > 0;
  }

  get results(): Set<number> {
    return idsOf([...this.calls.values(), ...this.indicators].map(({ column }) => column));
  }

  add(call: AggregateCall): Column {
    const exprs = exprsOf(aggregate(ONE_ROW, [], [call]));
    const read = referencedColumns(exprs);
    if (read.length > 0 && !read.some(({ id }) => this.inputIds.has(id)))
      throw unsupported('an aggregate of only outer columns in this place');
    const key = JSON.stringify([
      call.name,
      call.distinct,
      exprs.map(exprKey),
      call.order.map((each) => [each.descending, each.nullsFirst]),
    ]);
    if (!this.calls.has(key)) this.calls.set(key, call);
    return (this.calls.get(key) as AggregateCall).column;
  }

  /** `GROUPING(a, b)`: a bit for each argument that the row's set leaves out. */
  addIndicator(args: readonly Expr[]): Column {
    const column = newColumn('grouping', INTEGER);
    this.indicators.push({ column, args });
    return column;
  }

  over(input: Relation, sets: readonly (readonly Expr[])[]): Relation {
    const exprs = uniqueExprs(sets.flat());
    const { relation, columns } = materialize(input, exprs);
    for (const [i, expr] of exprs.entries()) this.keys.set(exprKey(expr), columns[i]);
    for (const key of sets.length > 1 ? sets.flat() : []) if (key.kind === 'constant') this.constantKeys.add(key);
    const plain = aggregate(relation, columns, [...this.calls.values()]);
    return sets.length === 1 && this.indicators.length === 0 ? plain : this.overSets(plain, sets);
  }

  /** The expression as it reads after the grouping. `refuse` makes the error for a column that is gone by then. */
  rewrite(expr: Expr, refuse: (column: Column) => Error): Expr {
    const replace = (part: Expr): Expr =>
      part.kind === 'constant' && !this.constantKeys.has(part)
        ? part
        : (this.keys.get(exprKey(part)) ?? mapArgs(part, replace));
    const rewritten = replace(expr);
    const lost = referencedColumns([rewritten]).find(
      (column) => this.inputIds.has(column.id) && !this.keys.has(exprKey(column)),
    );
    if (lost) throw refuse(lost);
    return rewritten;
  }

  /** Every row goes in once for each set, with NULL for the keys outside it. The aggregates read copies that stay whole. */
  private overSets(plain: Aggregate, sets: readonly (readonly Expr[])[]): Relation {
    const available = idsOf(columnsOf(plain.input));
    const read = referencedColumns(exprsOf(plain)).filter(({ id }) => available.has(id));
    const copies = read.map(copyColumn);
    const isReal = newColumn('real', BOOLEAN);
    const keys = [...plain.keys, newColumn('set', INTEGER), ...this.indicators.map(({ column }) => column)];
    const keysFor = (set: readonly Expr[], number: number): Expr[] => {
      const members = idsOf(set.map((expr) => this.keyFor(expr)));
      const bits = ({ args }: { args: readonly Expr[] }): Expr =>
        integer(args.reduce((sum, arg) => 2 * sum + Number(!members.has(this.keyFor(arg).id)), 0));
      return [
        ...plain.keys.map((key) => (members.has(key.id) ? key : constant(null, key.type))),
        integer(number),
        ...this.indicators.map(bits),
      ];
    };
    const columns = [...keys, ...copies, isReal];
    const inner = columns.map(copyColumn);
    const expanded: Relation = {
      kind: 'expand',
      input: plain.input,
      columns: inner,
      variants: sets.map((set, i) => [...keysFor(set, i), ...read, TRUE]),
    };
    // The empty set has its row even when there is no input, so it gets one that no aggregate counts.
    const nulls = read.map(({ type }) => constant(null, type));
    const seeds = sets.flatMap((set, i) =>
      set.length > 0 ? [] : [project(ONE_ROW, columns.map(copyColumn), [...keysFor(set, i), ...nulls, FALSE])],
    );
    const inputs = [expanded, ...seeds];
    const { calls } = mapExprs(plain, (expr) => substitute(expr, substitution(read, copies))) as Aggregate;
    const union: Relation = { kind: 'union', inputs, columns, sources: inputs.map(columnsOf) };
    return aggregate(
      union,
      keys,
      calls.map((call) => ({ ...call, filter: allOf([isReal, call.filter]) })),
    );
  }

  private keyFor(expr: Expr): Column {
    const key = this.keys.get(exprKey(expr));
    if (!key) throw new SluiceError('INVALID_QUERY', 'the arguments of GROUPING must be keys of the GROUP BY');
    return key;
  }
}
