import { unsupported } from '../../values/errors.js';
import { BOOLEAN } from '../../values/types.js';
import { joinDependent } from '../decorrelation.js';
import {
  allOf,
  argsOf,
  conjuncts,
  constant,
  contains,
  copyColumn,
  type Expr,
  FALSE,
  isCall,
  isConstant,
  isVolatile,
  mapArgs,
  newColumn,
  type Subquery,
  TRUE,
} from '../expressions.js';
import {
  aggregate,
  columnsOf,
  extend,
  filter,
  idsOf,
  type Join,
  join,
  limit,
  project,
  type Relation,
} from '../relations.js';
import {
  bottomUp,
  containsNode,
  exprsOf,
  mapExprs,
  mapInputs,
  outerColumns,
  readsAny,
  substitute,
  substitution,
} from '../traversal.js';
import { mayFail, type Typer } from '../typing.js';

/** Turns every subquery and every LATERAL into ordinary joins, innermost first. Nothing runs once per row. */
export function unnestSubqueries(relation: Relation, typer: Typer): Relation {
  return bottomUp(relation, (node) => {
    if (!exprsOf(node).some(hasSubquery)) return node.kind === 'join' ? joinDependent(node, typer) : node;
    if (node.kind === 'filter') return keepingOrder(unnestFilter(node.input, node.predicate, typer), node.input);
    if (node.kind === 'join') return unnestJoin(node, typer);
    if (!('input' in node)) return node;
    const hoister = new Hoister(node.input, typer);
    const changed = mapExprs(node, (expr) => hoister.hoist(expr));
    return project({ ...changed, input: keepingOrder(hoister.relation, node.input) } as Relation, columnsOf(node));
  });
}

/** A subquery does not disturb the ORDER BY beneath it, so its joins keep the order of their left side. */
function keepingOrder(joined: Relation, input: Relation): Relation {
  const mark = (node: Relation): Relation => {
    if (node === input) return node;
    return node.kind === 'join' ? { ...node, method: 'lookup', left: mark(node.left) } : mapInputs(node, mark);
  };
  return isSorted(input) ? mark(joined) : joined;
}

function isSorted(relation: Relation): boolean {
  if (relation.kind === 'shared') return isSorted(relation.definition);
  if (relation.kind === 'join') return relation.method === 'lookup' && isSorted(relation.left);
  if (relation.kind === 'project' || relation.kind === 'filter' || relation.kind === 'limit')
    return isSorted(relation.input);
  return relation.kind === 'sort';
}

function hasSubquery(expr: Expr): boolean {
  return contains(expr, (part) => part.kind === 'subquery');
}

function hasFallibleExpr(node: Relation): boolean {
  return exprsOf(node).some(mayFail);
}

/** Joins subqueries to a relation one by one, and leaves a column in the place of each. */
class Hoister {
  private readonly done = new Map<Subquery, Expr>();

  constructor(
    public relation: Relation,
    private readonly typer: Typer,
  ) {}

  /** `guard` holds for the rows on which the expression is evaluated at all. */
  hoist(expr: Expr, guard: Expr = TRUE): Expr {
    if (!hasSubquery(expr)) return expr;
    if (expr.kind !== 'subquery') {
      const args: Expr[] = [];
      for (const arg of argsOf(expr)) args.push(this.hoist(arg, allOf([guard, this.reaches(expr, args)])));
      return { ...expr, args } as Expr;
    }
    if (!isConstant(guard, true) && !isVolatile(guard) && containsNode(expr.relation, hasFallibleExpr)) {
      return this.guarded(expr, guard);
    }
    if (!this.done.has(expr)) this.done.set(expr, this.columnFor(expr));
    return this.done.get(expr) as Expr;
  }

  /** A subquery that decides alone whether a row stays. */
  keepRows(type: 'semi' | 'anti', subquery: Subquery): void {
    const test = this.testOf(subquery);
    this.attach(join(type, this.relation, this.rowsOf(subquery), test));
  }

  /** Whether evaluation goes on to the argument that follows `earlier`. Never NULL. */
  private reaches({ kind }: Expr, earlier: readonly Expr[]): Expr {
    const fails = (condition: Expr): Expr => this.typer.when(condition, FALSE, TRUE);
    switch (kind) {
      case 'case': {
        const conditions = earlier.filter((_, i) => i % 2 === 0);
        const own = earlier.length % 2 === 1 ? conditions.splice(-1) : [];
        return allOf([...conditions.map(fails), ...own.map((each) => this.typer.when(each, TRUE, FALSE))]);
      }
      case 'coalesce':
        return allOf(earlier.map((each) => this.typer.call('is_null', each)));
      case 'or':
        return allOf(earlier.map(fails));
      case 'and':
        return allOf(earlier.map((each) => fails(this.typer.negated(each))));
      default:
        return TRUE;
    }
  }

  /** A subquery must not fail for a row that never reaches it: it sees NULLs there, and its last step stays under the guard. */
  private guarded(subquery: Subquery, guard: Expr): Expr {
    const read = outerColumns(subquery.relation);
    const masked = read.map(copyColumn);
    const values = read.map((column) => this.typer.when(guard, column, constant(null, column.type)));
    this.relation = extend(this.relation, masked, values);
    const safe = substitute(subquery, substitution(read, masked)) as Subquery;
    const { form, relation } = safe;
    if (form !== 'scalar' || relation.kind !== 'project' || !givesOneRow(relation) || isVolatile(relation.exprs[0])) {
      return this.columnFor(safe);
    }
    this.attach(join('inner', this.relation, unnestSubqueries(relation.input, this.typer)));
    return this.hoist(relation.exprs[0], guard);
  }

  private columnFor(subquery: Subquery): Expr {
    if (subquery.form !== 'scalar') {
      const mark = { column: newColumn('exists', BOOLEAN), test: this.testOf(subquery) };
      this.attach({ ...join('mark', this.relation, this.rowsOf(subquery)), mark });
      return mark.column;
    }
    const rows = this.rowsOf(subquery);
    const [value] = columnsOf(rows);
    if (givesOneRow(rows)) {
      this.attach(join('inner', this.relation, rows));
      return value;
    }
    const calls = [this.typer.aggregate('any_value', value), this.typer.aggregate('count')];
    this.attach(join('inner', this.relation, aggregate(rows, [], calls)));
    return this.typer.cast(this.typer.call('single_row', calls[0].column, calls[1].column), subquery.type);
  }

  private testOf(subquery: Subquery): Expr {
    return subquery.form === 'any' ? this.hoist(subquery.args[0]) : TRUE;
  }

  private rowsOf({ form, relation }: Subquery): Relation {
    const rows = unnestSubqueries(form === 'exists' ? withoutOutput(relation) : relation, this.typer);
    return form === 'exists' && outerColumns(rows).length === 0 ? limit(rows, 1) : rows;
  }

  private attach(node: Join): void {
    this.relation = joinDependent(node, this.typer);
  }
}

function givesOneRow(relation: Relation): boolean {
  if (relation.kind === 'project') return givesOneRow(relation.input);
  if (relation.kind === 'values') return relation.rows.length === 1;
  return relation.kind === 'aggregate' && relation.keys.length === 0;
}

/** EXISTS asks for neither values, nor order, nor more than one row. */
function withoutOutput(relation: Relation): Relation {
  const changesNothing =
    relation.kind === 'project' ||
    relation.kind === 'sort' ||
    (relation.kind === 'limit' && relation.offset === 0 && relation.count > 0);
  return changesNothing ? withoutOutput(relation.input) : relation;
}

function unnestFilter(input: Relation, predicate: Expr, typer: Typer): Relation {
  const parts = conjuncts(predicate);
  // Plain conditions go first, so that a subquery sees only the rows that pass them.
  const hoister = new Hoister(filter(input, allOf(parts.filter((part) => !hasSubquery(part)))), typer);
  for (const part of parts.filter(hasSubquery)) {
    const negated = isCall(part, 'not') ? part.args[0] : undefined;
    if (part.kind === 'subquery' && part.form !== 'scalar') hoister.keepRows('semi', part);
    else if (negated?.kind === 'subquery' && negated.form === 'exists') hoister.keepRows('anti', negated);
    else {
      const test = hoister.hoist(part);
      hoister.relation = filter(hoister.relation, test);
    }
  }
  return project(hoister.relation, columnsOf(input));
}

function unnestJoin(node: Join, typer: Typer): Relation {
  if (node.type === 'inner' && !node.method) {
    return unnestFilter(joinDependent({ ...node, condition: TRUE }, typer), node.condition, typer);
  }
  const [left, right] = [new Hoister(node.left, typer), new Hoister(node.right, typer)];
  const [leftIds, rightIds] = [idsOf(columnsOf(node.left)), idsOf(columnsOf(node.right))];
  const readsBoth = (part: Expr): boolean =>
    part.kind === 'subquery' && readsAny(part, leftIds) && readsAny(part, rightIds);
  if (contains(node.condition, readsBoth)) return project(asLateral(node, typer), columnsOf(node));
  const hoist = (expr: Expr): Expr => {
    if (!readsAny(expr, rightIds)) return left.hoist(expr);
    return readsAny(expr, leftIds) ? mapArgs(expr, hoist) : right.hoist(expr);
  };
  const condition = hoist(node.condition);
  return project(
    joinDependent({ ...node, left: left.relation, right: right.relation, condition }, typer),
    columnsOf(node),
  );
}

/** An outer join as each row of its kept side beside the rows of the other side that pass the condition. */
function asLateral(node: Join, typer: Typer): Relation {
  if (node.method || (node.type !== 'left' && node.type !== 'right')) {
    throw unsupported("a subquery that reads both sides in this join's condition");
  }
  const [kept, other] = node.type === 'left' ? [node.left, node.right] : [node.right, node.left];
  return joinDependent(join('left', kept, unnestFilter(other, node.condition, typer)), typer);
}
