import { selectivity } from '../../plan/estimates.js';
import { allOf, type Column, conjuncts, type Expr } from '../../plan/expressions.js';
import {
  type Aggregate,
  type AggregateCall,
  columnsOf,
  type Filter,
  filter,
  givesRight,
  type Join,
  type JoinType,
  type Project,
  project,
  type Relation,
  type Sort,
} from '../../plan/relations.js';
import type { Typer } from '../../plan/typing.js';
import { isExact } from '../../values/types.js';
import { ExpressionPrinter } from './expressions.js';
import { nested, printSelect, type Select } from './select.js';
import type { Dialect, Term } from './server.js';
import { joined, type Sql, sql } from './sql.js';

/** A remote query, and the columns of the plan that its terms are. */
export interface Remote {
  readonly select: Select;
  readonly columns: readonly Column[];
}

/** A query that does an operator's work, and what is left to do here. */
export interface Absorbed extends Remote {
  readonly rest?: (scan: Relation) => Relation;
  /** The share of its input's rows that it gives, where that is not the operator's own. */
  readonly share?: number;
}

const MIRRORED: Partial<Record<JoinType, JoinType>> = { right: 'left', rightSemi: 'semi', rightAnti: 'anti' };

function isComplete<T>(items: readonly (T | undefined)[]): items is T[] {
  return !items.includes(undefined);
}

function limited(select: Select, offset: number, count: number): Select {
  const before = select.range ?? { offset: 0, count: Number.POSITIVE_INFINITY };
  const range = { offset: before.offset + offset, count: Math.min(count, Math.max(0, before.count - offset)) };
  return { ...select, range };
}

/** Grows a remote query by one operator, where the answer is certain to stay the same. */
export class Pushdown {
  constructor(
    private readonly dialect: Dialect,
    private readonly typer: Typer,
    private readonly newAlias: () => string,
  ) {}

  absorb(node: Relation, [input, other]: readonly Remote[]): Absorbed | undefined {
    switch (node.kind) {
      case 'filter':
        return this.filter(node, input);
      case 'project':
        return this.project(node, input);
      case 'aggregate':
        return this.aggregate(node, input);
      case 'sort':
        return this.sort(node, input);
      case 'limit':
        return Number.isSafeInteger(node.offset + (input.select.range?.offset ?? 0))
          ? { ...input, select: limited(input.select, node.offset, node.count) }
          : undefined;
      case 'join': {
        const mirrored = MIRRORED[node.type];
        if (!mirrored) return this.join(node, input, other);
        const keys = node.keys.map((key) => ({ ...key, left: key.right, right: key.left }));
        return this.join({ ...node, type: mirrored, keys }, other, input);
      }
      default:
        return undefined;
    }
  }

  /** The query in a form that more clauses can be added to, unless that would lose its order. */
  private opened(select: Select): Select | undefined {
    if (!select.groupBy && !select.range) return select;
    return select.orderBy.length > 0 ? undefined : nested(select, this.newAlias());
  }

  private printer(columns: readonly Column[], { terms }: Pick<Select, 'terms'>): ExpressionPrinter {
    return new ExpressionPrinter(this.dialect, columns, terms);
  }

  private filter(node: Filter, { select: given, columns }: Remote): Absorbed | undefined {
    const select = this.opened(given);
    if (!select) return undefined;
    const printer = this.printer(columns, select);
    const conditions = conjuncts(node.predicate).map((expr) => ({ expr, ...printer.condition(expr) }));
    const sent = conditions.filter(({ parts }) => parts.length > 0);
    if (sent.length === 0) return undefined;
    const left = conditions.filter(({ isExact }) => !isExact).map(({ expr }) => expr);
    return {
      select: { ...select, where: [...select.where, ...sent.flatMap(({ parts }) => parts)] },
      columns,
      rest: (scan) => filter(scan, allOf(left)),
      share: selectivity(allOf(sent.map(({ expr }) => expr))),
    };
  }

  private project(node: Project, { select: given, columns }: Remote): Absorbed | undefined {
    const onlyPicks = node.exprs.length > 0 && node.exprs.every(({ kind }) => kind === 'column');
    const select = onlyPicks || !given.groupBy ? given : this.opened(given);
    if (!select) return undefined;
    const printer = this.printer(columns, select);
    const terms = node.exprs.map((expr, i) => printer.term(expr, node.columns[i].name));
    return isComplete(terms) ? { select: { ...select, terms }, columns: node.columns } : undefined;
  }

  private aggregate(node: Aggregate, { select: given, columns }: Remote): Absorbed | undefined {
    const select = node.streaming || columnsOf(node).length === 0 ? undefined : this.opened(given);
    if (!select) return undefined;
    const printer = this.printer(columns, select);
    const parts = node.calls.map((call) => this.partsOf(call));
    const calls = parts.flatMap(({ calls }) => calls);
    const keys = node.keys.map((key): Term | undefined => {
      const term = printer.term(key, key.name);
      return term?.value && !term.isLong ? { ...term, output: term.value } : undefined;
    });
    const terms = [...keys, ...calls.map((call) => printer.aggregate(call))];
    if (!isComplete(terms)) return undefined;
    const groupBy = terms.slice(0, keys.length).map(({ output }) => output);
    const results = [...node.keys, ...parts.map(({ result }) => result)];
    return {
      select: { ...select, terms, groupBy, orderBy: [] },
      columns: [...node.keys, ...calls.map(({ column }) => column)],
      rest: calls.length > node.calls.length ? (scan) => project(scan, columnsOf(node), results) : undefined,
    };
  }

  /** Each server rounds a mean in its own way, so it gives the sum and the count. */
  private partsOf(call: AggregateCall): { calls: AggregateCall[]; result: Expr } {
    if (call.name !== 'avg' || !isExact(call.args[0].type)) return { calls: [call], result: call.column };
    const { filter, distinct } = call;
    const calls = ['sum', 'count'].map((name) => ({ ...this.typer.aggregate(name, call.args[0]), filter, distinct }));
    return { calls, result: this.typer.call('/', calls[0].column, calls[1].column) };
  }

  private sort(node: Sort, { select: given, columns }: Remote): Absorbed | undefined {
    const select = this.opened(given);
    if (!select) return undefined;
    const printer = this.printer(columns, select);
    const keys = node.keys.map((key) => printer.sortKey(key));
    if (!isComplete(keys)) return undefined;
    // A sort is stable, so an earlier order decides its ties.
    const sorted = { ...select, orderBy: [...keys, ...select.orderBy] };
    return { select: node.limit === undefined ? sorted : limited(sorted, 0, node.limit), columns };
  }

  private join(node: Join, first: Remote, second: Remote): Absorbed | undefined {
    const { type, keys } = node;
    const keepsOrder = node.method !== undefined && (node.method !== 'lookup' || first.select.orderBy.length > 0);
    // Without a key, the product would be larger than the two tables.
    if (keepsOrder || node.nullAware || keys.length === 0 || type === 'full' || type === 'mark') return undefined;
    const left = this.opened(first.select);
    const needsNesting = type === 'left' && second.select.terms.some(({ isComputed }) => isComputed);
    const right = needsNesting ? nested(second.select, this.newAlias()) : this.opened(second.select);
    if (!left || !right) return undefined;

    const columns = [...first.columns, ...second.columns];
    const printer = this.printer(columns, { terms: [...left.terms, ...right.terms] });
    const isFast = ({ left, right, nullsMatch }: Join['keys'][number]): boolean =>
      !nullsMatch &&
      (this.dialect.hashesJoins ||
        printer.isIndexed(right, left) ||
        (type === 'inner' && printer.isIndexed(left, right)));
    const conditions = [
      ...keys.map((key) =>
        key.nullsMatch ? this.typer.same(key.left, key.right) : this.typer.call('=', key.left, key.right),
      ),
      ...conjuncts(node.condition),
    ].map((expr) => printer.condition(expr));
    if (!keys.some(isFast) || !conditions.every(({ isExact }) => isExact)) return undefined;

    const on: Sql[] = [...conditions.flatMap(({ parts }) => parts), ...right.where];
    if (!givesRight(type)) {
      const exists = sql`exists (${printSelect({ ...right, where: on, orderBy: [] }, [])})`;
      const where = [...left.where, type === 'semi' ? exists : sql`not ${exists}`];
      return { select: { ...left, where }, columns: first.columns };
    }
    const operator = type === 'left' ? sql`left join` : sql`join`;
    const from = sql`${left.from} ${operator} ${right.isJoin ? sql`(${right.from})` : right.from} on ${joined(on, ' and ')}`;
    const rightTerms = right.terms.map((term) => ({ ...term, isRequired: term.isRequired && type === 'inner' }));
    return {
      select: { terms: [...left.terms, ...rightTerms], from, isJoin: true, where: left.where, orderBy: [] },
      columns,
    };
  }
}
