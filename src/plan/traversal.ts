import { argsOf, type Column, copyColumn, type Expr, mapArgs } from './expressions.js';
import { columnsOf, type FrameBound, idsOf, type Relation, type SortKey } from './relations.js';

/** A shared definition is not an input: it is optimized once, apart from its uses. */
export function inputsOf(relation: Relation): readonly Relation[] {
  if ('input' in relation) return [relation.input];
  if (relation.kind === 'join') return [relation.left, relation.right];
  if (relation.kind === 'recursive') return [relation.seed, relation.step];
  return relation.kind === 'union' ? relation.inputs : [];
}

export function mapInputs(relation: Relation, change: (input: Relation) => Relation): Relation {
  const before = inputsOf(relation);
  const inputs = before.map((input) => change(input));
  if (inputs.every((input, i) => input === before[i])) return relation;
  if (relation.kind === 'join') return { ...relation, left: inputs[0], right: inputs[1] };
  if (relation.kind === 'recursive') return { ...relation, seed: inputs[0], step: inputs[1] };
  return relation.kind === 'union' ? { ...relation, inputs } : ({ ...relation, input: inputs[0] } as Relation);
}

export function bottomUp(relation: Relation, change: (node: Relation) => Relation): Relation {
  return change(mapInputs(relation, (input) => bottomUp(input, change)));
}

/** The node with each of its own expressions changed. */
export function mapExprs(relation: Relation, change: (expr: Expr) => Expr): Relation {
  const all = (exprs: readonly Expr[]): Expr[] => exprs.map((expr) => change(expr));
  const sortKeys = (keys: readonly SortKey[]): SortKey[] => keys.map((key) => ({ ...key, expr: change(key.expr) }));
  const bound = (edge: FrameBound): FrameBound =>
    edge.kind === 'value' ? { ...edge, key: change(edge.key), limit: change(edge.limit) } : edge;
  switch (relation.kind) {
    case 'filter':
      return { ...relation, predicate: change(relation.predicate) };
    case 'project':
      return { ...relation, exprs: all(relation.exprs) };
    case 'expand':
      return { ...relation, variants: relation.variants.map(all) };
    case 'unnest':
      return { ...relation, generators: relation.generators.map((each) => ({ ...each, args: all(each.args) })) };
    case 'sort':
      return { ...relation, keys: sortKeys(relation.keys) };
    case 'aggregate':
      return {
        ...relation,
        calls: relation.calls.map((call) => ({
          ...call,
          args: all(call.args),
          filter: change(call.filter),
          order: sortKeys(call.order),
        })),
      };
    case 'join':
      return {
        ...relation,
        keys: relation.keys.map((key) => ({ ...key, left: change(key.left), right: change(key.right) })),
        condition: change(relation.condition),
        mark: relation.mark && { ...relation.mark, test: change(relation.mark.test) },
      };
    case 'window':
      return {
        ...relation,
        partition: all(relation.partition),
        order: sortKeys(relation.order),
        calls: relation.calls.map((call) => ({
          ...call,
          args: all(call.args),
          filter: change(call.filter),
          frame: { ...call.frame, start: bound(call.frame.start), end: bound(call.frame.end) },
        })),
      };
    default:
      return relation;
  }
}

export function exprsOf(relation: Relation): Expr[] {
  const exprs: Expr[] = [];
  mapExprs(relation, (expr) => {
    exprs.push(expr);
    return expr;
  });
  return exprs;
}

/** The columns that expressions read from outside themselves. */
export function referencedColumns(exprs: readonly Expr[]): Column[] {
  const found = new Map<number, Column>();
  const visit = (expr: Expr): void => {
    if (expr.kind === 'column') found.set(expr.id, expr);
    else if (expr.kind === 'subquery') {
      outerColumns(expr.relation).forEach(visit);
      without(referencedColumns(expr.args), columnsOf(expr.relation)).forEach(visit);
    } else argsOf(expr).forEach(visit);
  };
  exprs.forEach(visit);
  return [...found.values()];
}

export function without(columns: readonly Column[], others: readonly Column[]): Column[] {
  const ids = idsOf(others);
  return columns.filter(({ id }) => !ids.has(id));
}

/** Whether the expression can be computed from these columns alone. */
export function readsOnly(expr: Expr, ids: ReadonlySet<number>): boolean {
  return referencedColumns([expr]).every(({ id }) => ids.has(id));
}

export function readsAny(expr: Expr, ids: ReadonlySet<number>): boolean {
  return referencedColumns([expr]).some(({ id }) => ids.has(id));
}

const knownOuterColumns = new WeakMap<Relation, Column[]>();

/** The columns that a correlated relation reads from the queries around it. */
export function outerColumns(relation: Relation): Column[] {
  let columns = knownOuterColumns.get(relation);
  if (!columns) {
    const inputs = inputsOf(relation);
    const read = referencedColumns([...exprsOf(relation), ...inputs.flatMap(outerColumns)]);
    columns = without(read, inputs.flatMap(columnsOf));
    knownOuterColumns.set(relation, columns);
  }
  return columns;
}

export type Substitution = ReadonlyMap<number, Expr>;

export function substitution(columns: readonly Column[], exprs: readonly Expr[]): Substitution {
  return new Map(columns.map(({ id }, i) => [id, exprs[i]]));
}

export function substitute(expr: Expr, replacements: Substitution): Expr {
  if (expr.kind === 'column') return replacements.get(expr.id) ?? expr;
  const changed = mapArgs(expr, (arg) => substitute(arg, replacements));
  if (changed.kind !== 'subquery') return changed;
  const relation = bottomUp(changed.relation, (node) => mapExprs(node, (inner) => substitute(inner, replacements)));
  return { ...changed, relation };
}

/** The same tree with new ids for the columns it makes, so that both can stand in one plan. */
export function copyRelation(relation: Relation): Relation {
  const outer = idsOf(outerColumns(relation));
  const copies = new Map<number, Column>();
  const copy = (part: unknown, key?: string): unknown => {
    if (typeof part !== 'object' || part === null || key === 'table' || key === 'rows' || key === 'type') return part;
    if (Array.isArray(part)) return part.map((element) => copy(element));
    const node = part as Expr | Relation;
    if (node.kind === 'shared') return { ...node, columns: copy(node.columns) };
    if (node.kind !== 'column') return Object.fromEntries(Object.entries(node).map(([k, v]) => [k, copy(v, k)]));
    if (!copies.has(node.id)) copies.set(node.id, outer.has(node.id) ? node : copyColumn(node));
    return copies.get(node.id);
  };
  return copy(relation) as Relation;
}

/** Whether any node of the tree, or of a subquery or a shared definition in it, passes the test. */
export function containsNode(relation: Relation, test: (node: Relation) => boolean): boolean {
  const inExpr = (expr: Expr): boolean =>
    (expr.kind === 'subquery' && containsNode(expr.relation, test)) || argsOf(expr).some(inExpr);
  const below = relation.kind === 'shared' ? [relation.definition] : inputsOf(relation);
  return test(relation) || below.some((input) => containsNode(input, test)) || exprsOf(relation).some(inExpr);
}
