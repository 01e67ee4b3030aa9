import { unsupported } from '../../values/errors.js';
import { BOOLEAN } from '../../values/types.js';
import { joinDependent } from '../decorrelation.js';
import {
  allOf,
  conjuncts,
  contains,
  type Expr,
  isCall,
  mapArgs,
  newColumn,
  type Subquery,
  TRUE,
} from '../expressions.js';
import { aggregate, columnsOf, filter, idsOf, type Join, join, limit, project, type Relation } from '../relations.js';
import { bottomUp, exprsOf, mapExprs, outerColumns, readsAny } from '../traversal.js';
import type { Typer } from '../typing.js';

/** Turns every subquery and every LATERAL into ordinary joins, innermost first. Nothing runs once per row. */
export function unnestSubqueries(relation: Relation, typer: Typer): Relation {
  return bottomUp(relation, (node) => {
    if (!exprsOf(node).some(hasSubquery)) return node.kind === 'join' ? joinDependent(node, typer) : node;
    if (node.kind === 'filter') return unnestFilter(node.input, node.predicate, typer);
    if (node.kind === 'join') return unnestJoin(node, typer);
    if (!('input' in node)) return node;
    const hoister = new Hoister(node.input, typer);
    const changed = mapExprs(node, (expr) => hoister.hoist(expr));
    return project({ ...changed, input: hoister.relation } as Relation, columnsOf(node));
  });
}

function hasSubquery(expr: Expr): boolean {
  return contains(expr, (part) => part.kind === 'subquery');
}

/** Joins subqueries to a relation one by one, and leaves a column in the place of each. */
class Hoister {
  private readonly done = new Map<Subquery, Expr>();

  constructor(
    public relation: Relation,
    private readonly typer: Typer,
  ) {}

  hoist(expr: Expr): Expr {
    if (expr.kind !== 'subquery') return mapArgs(expr, (arg) => this.hoist(arg));
    if (!this.done.has(expr)) this.done.set(expr, this.columnFor(expr));
    return this.done.get(expr) as Expr;
  }

  /** A subquery that decides alone whether a row stays. */
  keepRows(type: 'semi' | 'anti', subquery: Subquery): void {
    const test = this.testOf(subquery);
    this.attach(join(type, this.relation, this.rowsOf(subquery), test));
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
  const hoist = (expr: Expr): Expr => {
    if (expr.kind !== 'subquery') return mapArgs(expr, hoist);
    if (!readsAny(expr, rightIds)) return left.hoist(expr);
    if (!readsAny(expr, leftIds)) return right.hoist(expr);
    throw unsupported("a subquery in an outer join's condition that reads both sides");
  };
  const condition = hoist(node.condition);
  return project(
    joinDependent({ ...node, left: left.relation, right: right.relation, condition }, typer),
    columnsOf(node),
  );
}
