import type { Node, SelectStmt } from '@pgsql/types';
import {
  type Column,
  contains,
  type Expr,
  exprKey,
  isVolatile,
  newColumn,
  TRUE,
  uniqueExprs,
} from '../../plan/expressions.js';
import {
  aggregate,
  columnsOf,
  extend,
  filter,
  idsOf,
  project,
  type Relation,
  type SortKey,
  WHOLE_PARTITION,
} from '../../plan/relations.js';
import { readsAny } from '../../plan/traversal.js';
import { integer } from '../../plan/typing.js';
import { named } from '../../values/names.js';
import { INTEGER } from '../../values/types.js';
import {
  bareName,
  bodiesOf,
  bodyOf,
  callOf,
  functionName,
  integerOf,
  isWrittenAlike,
  locationOf,
} from '../syntax/nodes.js';
import type { Binder, Surroundings } from './binder.js';
import { bindAggregate, sortKey } from './calls.js';
import { type Clause, ExpressionBinder } from './expressions.js';
import { Grouping, groupingSets } from './grouping.js';
import { rowItems } from './operators.js';
import { type Bound, Scope } from './scope.js';
import { derivedName, type SelectItem, selectItems } from './select-list.js';
import { SelectedSets } from './selected-sets.js';
import { Windows } from './windows.js';

interface Output {
  readonly name: string;
  readonly expr: Expr;
}

/** Everything of a SELECT from its WHERE to its ORDER BY, over rows that are bound already. */
export function bindSelect(binder: Binder, select: SelectStmt, from: Bound, surroundings: Surroundings): Relation {
  return new SelectBinder(binder, select, from, surroundings).bind();
}

class SelectBinder {
  private readonly expressions: ExpressionBinder;
  private readonly items: readonly SelectItem[];
  private readonly inputIds: Set<number>;
  private readonly grouping: Grouping;
  private readonly windows: Windows;
  private readonly rowSets = new SelectedSets();
  private readonly windowIds = new Set<number>();
  private input: Relation;
  private outputs: readonly Output[] = [];

  constructor(
    private readonly binder: Binder,
    private readonly select: SelectStmt,
    from: Bound,
    surroundings: Surroundings,
  ) {
    this.input = from.relation;
    this.inputIds = idsOf(columnsOf(from.relation));
    this.grouping = new Grouping(this.inputIds);
    this.windows = new Windows(bodiesOf(select.windowClause, 'WindowDef'));
    this.expressions = new ExpressionBinder(binder, new Scope(from.columns, surroundings.outer), surroundings, {
      name: 'SELECT',
    });
    this.items = selectItems(this.expressions, select.targetList);
  }

  bind(): Relation {
    const { select } = this;
    if (select.intoClause)
      throw this.binder.unsupported('SELECT INTO', select.intoClause.rel?.location, 'Use CREATE TABLE … AS SELECT.');
    if (select.lockingClause) throw this.binder.unsupported('SELECT FOR UPDATE', 0);
    if (this.items.length === 0) throw this.binder.error('SYNTAX', 'SELECT needs at least one column', 0);
    const where = this.in('WHERE').condition(select.whereClause);
    const selecting = this.in('SELECT', 'generators');
    this.outputs = this.items.map((item) => this.bindItem(selecting, item));
    const sets = this.bindGroupBy();
    const having = this.in('HAVING', 'aggregates').condition(select.havingClause);
    const qualifyNode = bodiesOf(select.windowClause, 'WindowDef').find(({ name }) => name === '$qualify')
      ?.partitionClause?.[0];
    const qualify = this.in('QUALIFY', 'windows').condition(qualifyNode);
    const order = this.bindOrderBy();
    const distinctOn = (select.distinctClause ?? [])
      .filter((node) => Object.keys(node).length > 0)
      .map((node) => this.outputOrExpression(node, 'DISTINCT ON'));

    let relation = filter(this.input, where);
    let rewrite = (expr: Expr): Expr => expr;
    if (sets || this.grouping.isNeeded || select.havingClause) {
      relation = this.rowSets.beneath(relation, sets?.flat() ?? []);
      for (const { id } of columnsOf(relation)) this.inputIds.add(id);
      relation = this.grouping.over(relation, sets ?? [[]]);
      rewrite = (expr) => this.grouping.rewrite(expr, (column) => this.notGrouped(column));
    }
    relation = filter(this.windows.over(filter(relation, rewrite(having)), rewrite), rewrite(qualify));
    return this.finish(this.rowSets.over(relation, rewrite), rewrite, order, distinctOn);
  }

  /** A binder for a clause. Each level allows what the ones before it do. */
  private in(name: string, allowed?: 'aggregates' | 'windows' | 'generators'): ExpressionBinder {
    const aggregates: Partial<Clause> = {
      aggregate: (call) => this.grouping.add(bindAggregate(this.in('the argument of an aggregate'), call)),
      grouping: (args) => this.grouping.addIndicator(args.map((arg) => this.bindGroupKey(arg))),
    };
    const windows: Partial<Clause> = {
      ...aggregates,
      window: (call) => {
        const column = this.windows.add(this.in('a window function', 'aggregates'), call);
        this.windowIds.add(column.id);
        return column;
      },
    };
    const generators: Partial<Clause> = {
      ...windows,
      generator: (call) => {
        const args = this.in('the argument of a set-returning function', 'windows').bindAll(call.args);
        return this.rowSets.add(
          this.binder.typer,
          functionName(call),
          args,
          args.some((arg) => this.isAggregated(arg)),
        );
      },
    };
    const alias = (wanted: string): Node | undefined => {
      const [item] = named(this.items, wanted, (each) => ('node' in each ? each.alias : undefined));
      return item && 'node' in item ? item.node : undefined;
    };
    return this.expressions.within({
      name,
      alias,
      once: (expr) => this.computedOnce(expr),
      ...(allowed && { aggregates, windows, generators }[allowed]),
    });
  }

  private isAggregated(expr: Expr): boolean {
    return readsAny(expr, this.grouping.results) || readsAny(expr, this.windowIds);
  }

  private computedOnce(expr: Expr): Expr {
    if (this.isAggregated(expr) || readsAny(expr, this.rowSets.results) || this.select.groupClause) return expr;
    const column = newColumn('?column?', expr.type);
    this.input = extend(this.input, [column], [expr]);
    this.inputIds.add(column.id);
    return column;
  }

  private bindItem(expressions: ExpressionBinder, item: SelectItem): Output {
    if ('column' in item) return { name: item.column.name, expr: item.column };
    let expr = expressions.bind(item.node);
    // A constant that may be the key of a grouping set needs a type, and must be told from others with its value.
    if (expr.kind === 'constant' && this.select.groupClause?.some((node) => 'GroupingSet' in node))
      expr = { ...this.binder.typer.settle(expr) };
    const spell = (node: Node): string => {
      const reference = bodyOf(node, 'ColumnRef');
      if (!reference) return expressions.subqueryName(node);
      const [table, name] = [undefined, ...expressions.namesOf(reference.fields ?? [], reference.location)].slice(
        -2,
      ) as [string | undefined, string];
      return expressions.scope.find(name, table)?.column.name ?? name;
    };
    return { name: item.alias ?? derivedName(item.node, spell), expr };
  }

  private bindGroupBy(): Expr[][] | undefined {
    const { groupClause, groupDistinct } = this.select;
    if (!groupClause) return undefined;
    if (callOf(groupClause[0], '$all')) {
      const isKey = (expr: Expr): boolean =>
        !this.isAggregated(expr) && (readsAny(expr, this.inputIds) || readsAny(expr, this.rowSets.results));
      return [this.outputs.map(({ expr }) => expr).filter(isKey)];
    }
    const sets = groupingSets(groupClause, (node) => this.bindGroupKey(node));
    return groupDistinct
      ? [...new Map(sets.map((set) => [uniqueExprs(set).map(exprKey).sort().join(), set])).values()]
      : sets;
  }

  /** A bare name is an input column if there is one, and else a select item. */
  private bindGroupKey(node: Node): Expr {
    const name = this.nameOf(node);
    const isInput = name !== undefined && this.binder.at(node, () => this.expressions.scope.findOwn(name));
    const expr = (!isInput && this.outputFor(node, 'GROUP BY')) || this.in('GROUP BY', 'generators').bind(node);
    if (this.isAggregated(expr))
      throw this.binder.error('INVALID_QUERY', 'an aggregate or a window function is not allowed in GROUP BY', node);
    return expr;
  }

  private bindOrderBy(): SortKey[] {
    return bodiesOf(this.select.sortClause, 'SortBy').flatMap((by) =>
      callOf(by.node, '$all')
        ? this.outputs.map(({ expr }) => sortKey(expr, by))
        : rowItems(by.node).map((node) => sortKey(this.outputOrExpression(node, 'ORDER BY'), by)),
    );
  }

  private outputOrExpression(node: Node, clause: string): Expr {
    return this.outputFor(node, clause) ?? this.in(clause, 'generators').bind(node);
  }

  private nameOf(node: Node): string | undefined {
    const name = bareName(node);
    return name && this.binder.source.spelled(name, locationOf(node));
  }

  /** The select item that a number or a bare name stands for. */
  private outputFor(node: Node, clause: string): Expr | undefined {
    const position = integerOf(node);
    if (position !== undefined) {
      if (!this.outputs[position - 1])
        throw this.binder.error('INVALID_QUERY', `${clause} ${position} is not a position in the select list`, node);
      return this.outputs[position - 1].expr;
    }
    if ('A_Const' in node) {
      throw this.binder.error(
        'INVALID_QUERY',
        `${clause} takes no constant but a position`,
        node,
        'A column name goes in double quotes.',
      );
    }
    const name = this.nameOf(node);
    if (name === undefined) return this.outputWithSubquery(node);
    const found = uniqueExprs(named(this.outputs, name, (output) => output.name).map(({ expr }) => expr));
    if (found.length > 1) throw this.binder.error('AMBIGUOUS_NAME', `${clause} "${name}" is ambiguous`, node);
    return found[0];
  }

  /** Two subqueries never bind to equal expressions, so an item that holds one is recognized by how it is written. */
  private outputWithSubquery(node: Node): Expr | undefined {
    return this.outputs.find(({ expr }, i) => {
      const item = this.items[i];
      return 'node' in item && contains(expr, (part) => part.kind === 'subquery') && isWrittenAlike(item.node, node);
    })?.expr;
  }

  private notGrouped({ id, name }: Column): Error {
    const message = `the column "${name}" must be in GROUP BY or inside an aggregate`;
    return this.binder.error(
      'INVALID_QUERY',
      message,
      this.expressions.locations.get(id),
      'GROUP BY ALL groups by every item that is not an aggregate.',
    );
  }

  /** The select list, then DISTINCT and ORDER BY, which may need columns that are dropped again afterwards. */
  private finish(
    input: Relation,
    rewrite: (expr: Expr) => Expr,
    order: readonly SortKey[],
    distinctOn: readonly Expr[],
  ): Relation {
    const available = idsOf(columnsOf(input));
    const [columns, exprs, written]: [Column[], Expr[], Expr[]] = [[], [], []];
    const add = ({ name, expr: original }: Output): Column => {
      const expr = rewrite(original);
      const passesThrough = expr.kind === 'column' && available.delete(expr.id);
      columns.push(passesThrough ? { ...expr, name } : newColumn(name, expr.type));
      exprs.push(expr);
      written.push(original);
      return columns[columns.length - 1];
    };
    const columnFor = (expr: Expr): Column => {
      const isAlike = (other: Expr): boolean => exprKey(other) === exprKey(expr) && !isVolatile(expr);
      return (
        columns[written.indexOf(expr)] ??
        columns[written.findIndex(isAlike)] ??
        add({ name: expr.kind === 'column' ? expr.name : '?column?', expr })
      );
    };
    const visible = this.outputs.map(add);
    const keys = order.map((key) => ({ ...key, expr: columnFor(key.expr) }));
    const partition = distinctOn.map(columnFor);
    let relation: Relation = project(input, columns, exprs);
    if (partition.length > 0) relation = this.firstOfEach(relation, partition, keys);
    else if (this.select.distinctClause) {
      if (columns.length > visible.length)
        throw this.binder.error(
          'INVALID_QUERY',
          'with SELECT DISTINCT, ORDER BY can use only what is selected',
          bodiesOf(this.select.sortClause, 'SortBy')[0].node,
        );
      relation = aggregate(relation, visible);
    }
    if (keys.length > 0) relation = { kind: 'sort', input: relation, keys };
    return columnsOf(relation).length > visible.length ? project(relation, visible) : relation;
  }

  private firstOfEach(input: Relation, partition: readonly Column[], keys: readonly SortKey[]): Relation {
    const column = newColumn('row_number', INTEGER);
    const order = keys.filter(({ expr }) => !partition.includes(expr as Column));
    const calls = [{ column, name: 'row_number', args: [], filter: TRUE, frame: WHOLE_PARTITION }];
    return filter({ kind: 'window', input, partition, order, calls }, this.binder.typer.call('=', column, integer(1)));
  }
}
