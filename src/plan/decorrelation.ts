import { SluiceError } from '../values/errors.js';
import { BOOLEAN, INTEGER, TEXT } from '../values/types.js';
import {
  allOf,
  type Column,
  conjuncts,
  copyColumn,
  type Expr,
  isConstant,
  isVolatile,
  newColumn,
  TRUE,
} from './expressions.js';
import {
  type Aggregate,
  aggregate,
  columnsOf,
  extend,
  filter,
  idsOf,
  type Join,
  join,
  type Limit,
  materialize,
  ONE_ROW,
  project,
  type Recursive,
  type Relation,
  shared,
  WHOLE_PARTITION,
} from './relations.js';
import { asKey } from './rules/find-join-keys.js';
import {
  bottomUp,
  containsNode,
  copyRelation,
  exprsOf,
  mapExprs,
  outerColumns,
  readsAny,
  referencedColumns,
  substitute,
  substitution,
  without,
} from './traversal.js';
import { integer, mayFail, type Typer } from './typing.js';

/** A join whose right side may read columns of its left side, as joins that do not. */
export function joinDependent(node: Join, typer: Typer): Relation {
  const ids = idsOf(columnsOf(node.left));
  if (!isCorrelated(node.right, ids)) return node;
  const decorrelator = new Decorrelator(ids, typer);
  const joined = decorrelator.join(node);
  if (!decorrelator.copiesOuter) return joined;
  const intervals = outerColumns(node.right).filter(({ id, type }) => ids.has(id) && type.kind === 'interval');
  if (intervals.length > 0)
    return project(joinDependent(passingAsText(node, intervals, typer), typer), columnsOf(node));
  const mustStore = containsNode(node.left, mayVary) && canStore(node.left);
  return mustStore ? decorrelator.join({ ...node, left: shared(node.left, 'outer rows') }) : joined;
}

/** `1 day` equals `24 hours`, but a subquery can tell them apart and must run for each. */
function passingAsText(node: Join, columns: readonly Column[], typer: Typer): Join {
  const texts = columns.map(({ name }) => newColumn(name, TEXT));
  const printed = columns.map((column) => typer.cast(column, TEXT));
  const parsed = texts.map((text, i) => typer.cast(text, columns[i].type));
  const replacements = substitution(columns, parsed);
  const right = bottomUp(node.right, (part) => mapExprs(part, (expr) => substitute(expr, replacements)));
  return { ...node, left: extend(node.left, texts, printed), right };
}

/** Whether two runs can give different rows: by chance, by the order of their input, or by the rounding of a sum. */
function mayVary(node: Relation): boolean {
  if (node.kind === 'aggregate') return node.calls.length > 0;
  return node.kind === 'limit' || node.kind === 'window' || exprsOf(node).some(isVolatile);
}

function canStore(relation: Relation): boolean {
  return outerColumns(relation).length === 0 && !containsNode(relation, (node) => node.kind === 'working');
}

function isCorrelated(relation: Relation, ids: ReadonlySet<number>): boolean {
  return outerColumns(relation).some(({ id }) => ids.has(id));
}

/** A relation that reads no outer column, and the conditions that tie its rows to the outer ones. */
interface Detached {
  readonly relation: Relation;
  readonly predicates: readonly Expr[];
}

class Decorrelator {
  copiesOuter = false;

  constructor(
    private readonly outerIds: ReadonlySet<number>,
    private readonly typer: Typer,
  ) {}

  join(node: Join): Relation {
    if (node.type === 'inner') return filter(this.apply(node.left, node.right), node.condition);
    const { relation, predicates } = this.detach(node.left, node.right);
    return { ...node, right: relation, condition: allOf([...predicates, node.condition]) };
  }

  /** Each row of `outer` beside each row that `inner` gives for it. */
  private apply(outer: Relation, inner: Relation): Relation {
    if (inner === ONE_ROW) return outer;
    if (!isCorrelated(inner, this.outerIds)) return join('inner', outer, inner);
    switch (inner.kind) {
      case 'project': {
        const own = columnsOf(outer);
        return project(this.apply(outer, inner.input), [...own, ...inner.columns], [...own, ...inner.exprs]);
      }
      case 'filter':
      case 'unnest':
        return { ...inner, input: this.apply(outer, inner.input) };
      case 'aggregate':
        if (inner.keys.length === 0) {
          return this.withEmptyGroups(
            outer,
            inner,
            (grouping) => this.pullUpGroups(grouping) ?? this.overDomain(outer, grouping),
          );
        }
    }
    const { relation, predicates } = this.detach(outer, inner);
    return join('inner', outer, relation, allOf(predicates));
  }

  private detach(outer: Relation, inner: Relation): Detached {
    return this.pullUp(inner) ?? this.overDomain(outer, inner);
  }

  /** The cheap way: lifts the correlated conditions out, where nothing else reads an outer column. */
  private pullUp(relation: Relation): Detached | undefined {
    if (!isCorrelated(relation, this.outerIds)) return { relation, predicates: [] };
    if (relation.kind === 'filter') {
      const below = this.pullUp(relation.input);
      return below && this.split(relation.predicate, below.predicates, (own) => filter(below.relation, own));
    }
    if (relation.kind === 'join' && relation.type === 'inner') {
      const [left, right] = [this.pullUp(relation.left), this.pullUp(relation.right)];
      if (!left || !right) return undefined;
      const lifted = [...left.predicates, ...right.predicates];
      return this.split(relation.condition, lifted, (own) => join('inner', left.relation, right.relation, own));
    }
    if (relation.kind === 'aggregate') return relation.keys.length > 0 ? this.pullUpGroups(relation) : undefined;
    if (this.needsOuterRows(relation)) return undefined;
    if (relation.kind === 'join') {
      const keepsLeftRows = relation.type !== 'right' && relation.type !== 'full';
      const left = keepsLeftRows && !isCorrelated(relation.right, this.outerIds) && this.pullUp(relation.left);
      return left ? { ...left, relation: { ...relation, left: left.relation } } : undefined;
    }
    if (relation.kind !== 'project' && relation.kind !== 'sort') return undefined;
    const below = this.pullUp(relation.input);
    if (!below) return undefined;
    if (relation.kind === 'sort') return { ...below, relation: { ...relation, input: below.relation } };
    const available = idsOf(columnsOf(below.relation));
    const extra = without(referencedColumns(below.predicates), relation.columns).filter(({ id }) => available.has(id));
    return {
      ...below,
      relation: project(below.relation, [...relation.columns, ...extra], [...relation.exprs, ...extra]),
    };
  }

  /** Once a condition is lifted past a node, the node also sees rows that no outer row asks for, and must not fail on them. */
  private needsOuterRows(node: Relation): boolean {
    return exprsOf(node).some((expr) => readsAny(expr, this.outerIds) || (node.kind !== 'join' && mayFail(expr)));
  }

  private split(predicate: Expr, lifted: readonly Expr[], build: (own: Expr) => Relation): Detached {
    const parts = conjuncts(predicate);
    const correlated = parts.filter((part) => readsAny(part, this.outerIds) || isVolatile(part));
    const relation = build(allOf(parts.filter((part) => !correlated.includes(part))));
    return { relation, predicates: [...lifted, ...correlated] };
  }

  /** Equalities with outer columns become grouping keys. */
  private pullUpGroups(node: Aggregate): Detached | undefined {
    const below = this.needsOuterRows(node) ? undefined : this.pullUp(node.input);
    if (!below) return undefined;
    const innerIds = idsOf(columnsOf(below.relation));
    const keys = below.predicates.map((predicate) => asKey(predicate, this.outerIds, innerIds));
    if (!keys.every((key) => key !== undefined)) return undefined;
    const { relation, columns } = materialize(
      below.relation,
      keys.map(({ right }) => right),
    );
    const predicates = keys.map(({ left, nullsMatch }, i) =>
      nullsMatch ? this.typer.same(left, columns[i]) : this.typer.call('=', left, columns[i]),
    );
    return { relation: aggregate(relation, referencedColumns([...node.keys, ...columns]), node.calls), predicates };
  }

  /** An aggregate with no GROUP BY answers for every outer row, also for those with no inner rows: a count is 0 there. */
  private withEmptyGroups(outer: Relation, node: Aggregate, group: (grouping: Aggregate) => Detached): Relation {
    const calls = node.calls.map((call) => ({ ...call, column: copyColumn(call.column) }));
    const found = newColumn('found', BOOLEAN);
    const always = newColumn('all', BOOLEAN);
    const { relation, predicates } = group(aggregate(extend(node.input, [always], [TRUE]), [always], calls));
    const results = calls.map((call) => {
      const empty = this.typer.resultOfNoRows(call);
      return isConstant(empty, null) ? call.column : this.typer.when(found, call.column, empty);
    });
    const joined = join('left', outer, extend(relation, [found], [TRUE]), allOf(predicates));
    return project(joined, [...columnsOf(outer), ...columnsOf(node)], [...columnsOf(outer), ...results]);
  }

  /** The general way: runs the inner relation once over all distinct outer values, carried along as extra columns. */
  private overDomain(outer: Relation, inner: Relation): Detached {
    this.copiesOuter = true;
    const read = outerColumns(inner).filter(({ id }) => this.outerIds.has(id));
    const positions = read.map(({ id }) => columnsOf(outer).findIndex((column) => column.id === id));
    const domain = (): Carried => {
      const rows = copyRelation(outer);
      const values = positions.map((position) => columnsOf(rows)[position]);
      return { relation: aggregate(rows, values), values };
    };
    const { relation, values } = this.carry(inner, read, domain);
    return { relation, predicates: this.sameValues(read, values) };
  }

  private sameValues(a: readonly Column[], b: readonly Column[]): Expr[] {
    return a.map((column, i) => this.typer.same(column, b[i]));
  }

  private carry(node: Relation, read: readonly Column[], domain: () => Carried): Carried {
    const down = (input: Relation): Carried => this.carry(input, read, domain);
    const rebound = (changed: Relation, values: readonly Column[]): Relation =>
      mapExprs(changed, (expr) => substitute(expr, substitution(read, values)));
    if (!isCorrelated(node, this.outerIds)) {
      const { relation, values } = domain();
      return { relation: node === ONE_ROW ? relation : join('inner', node, relation), values };
    }
    if (node.kind === 'join') return this.carryThroughJoin(node, down, rebound);
    if (node.kind === 'union') {
      const inputs = node.inputs.map(down);
      const values = read.map(copyColumn);
      const sources = inputs.map((input, k) => [...node.sources[k], ...input.values]);
      const columns = [...node.columns, ...values];
      return { relation: { ...node, inputs: inputs.map(({ relation }) => relation), columns, sources }, values };
    }
    if (node.kind === 'aggregate' && node.keys.length === 0) {
      const all = domain();
      const relation = this.withEmptyGroups(all.relation, node, (grouping) => {
        const groups = down(grouping);
        return { relation: groups.relation, predicates: this.sameValues(all.values, groups.values) };
      });
      return { relation, values: all.values };
    }
    if (node.kind === 'recursive') return this.carryThroughRecursion(node, read, down);
    if (!('input' in node)) throw new SluiceError('INTERNAL', `a ${node.kind} node reads an outer column`);
    const { relation: input, values } = down(node.input);
    return { relation: this.perValue(rebound({ ...node, input }, values), values), values };
  }

  /** The working rows carry their outer values from round to round. */
  private carryThroughRecursion(node: Recursive, read: readonly Column[], down: (input: Relation) => Carried): Carried {
    const tied = bottomUp(node.step, (part) => {
      if (part.kind !== 'working' || part.id !== node.id) return part;
      const own = read.map(copyColumn);
      const rows = filter({ ...part, columns: [...part.columns, ...own] }, allOf(this.sameValues(read, own)));
      return project(rows, part.columns);
    });
    const [seed, step] = [node.seed, tied].map((input) => {
      const { relation, values } = down(input);
      return project(relation, [...columnsOf(input), ...values]);
    });
    const values = read.map(copyColumn);
    return { relation: { ...node, seed, step, columns: [...node.columns, ...values] }, values };
  }

  private carryThroughJoin(
    node: Join,
    down: (input: Relation) => Carried,
    rebound: (changed: Relation, values: readonly Column[]) => Relation,
  ): Carried {
    const left = down(node.left);
    if (node.type !== 'right' && node.type !== 'full' && !isCorrelated(node.right, this.outerIds)) {
      return { relation: rebound({ ...node, left: left.relation }, left.values), values: left.values };
    }
    const right = down(node.right);
    const condition = allOf([...this.sameValues(left.values, right.values), node.condition]);
    const joined = rebound({ ...node, left: left.relation, right: right.relation, condition }, left.values);
    if (node.type !== 'full') return { relation: joined, values: node.type === 'right' ? right.values : left.values };
    const values = left.values.map(copyColumn);
    const either = left.values.map((column, i) => this.typer.coalesce(column, right.values[i]));
    return { relation: extend(joined, values, either), values };
  }

  /** The operator working apart for each outer value. */
  private perValue(node: Relation, values: readonly Column[]): Relation {
    switch (node.kind) {
      case 'project':
        return project(node.input, [...node.columns, ...values], [...node.exprs, ...values]);
      case 'expand':
        return {
          ...node,
          columns: [...node.columns, ...values],
          variants: node.variants.map((each) => [...each, ...values]),
        };
      case 'aggregate':
        return { ...node, keys: [...node.keys, ...values] };
      case 'window':
        return { ...node, partition: [...values, ...node.partition] };
      case 'limit':
        return this.limitPerValue(node, values);
      default:
        return node;
    }
  }

  /** A window's sort is stable, so the numbering follows an ORDER BY beneath. */
  private limitPerValue({ input, offset, count }: Limit, values: readonly Column[]): Relation {
    const column = newColumn('row_number', INTEGER);
    const calls = [{ column, name: 'row_number', args: [], filter: TRUE, frame: WHOLE_PARTITION }];
    const numbered: Relation = { kind: 'window', input, partition: values, order: [], calls };
    const last = Math.min(offset + count, Number.MAX_SAFE_INTEGER);
    return filter(
      numbered,
      allOf([this.typer.call('>', column, integer(offset)), this.typer.call('<=', column, integer(last))]),
    );
  }
}

/** A relation with the outer values that each of its rows belongs to. */
interface Carried {
  readonly relation: Relation;
  readonly values: readonly Column[];
}
