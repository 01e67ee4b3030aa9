import { allOf, conjuncts, type Expr, isCall, isConstant, isVolatile, TRUE } from '../expressions.js';
import { columnsOf, idsOf, type Join, type JoinKey, type Relation } from '../relations.js';
import { bottomUp, readsAny, readsOnly } from '../traversal.js';

/** Takes the equalities between the two sides out of each join's condition, to hash or merge on. */
export function findJoinKeys(relation: Relation): Relation {
  return bottomUp(relation, (node) => (node.kind === 'join' ? withKeys(node) : node));
}

function withKeys(join: Join): Join {
  const [leftIds, rightIds] = [idsOf(columnsOf(join.left)), idsOf(columnsOf(join.right))];
  const keys = [...join.keys];
  const rest: Expr[] = [];
  for (const predicate of conjuncts(join.condition)) {
    const key = asKey(predicate, leftIds, rightIds);
    if (key) keys.push(key);
    else rest.push(predicate);
  }
  const condition = allOf(rest);
  if (join.mark && keys.length === 0 && isConstant(condition, true)) {
    const key = asKey(join.mark.test, leftIds, rightIds);
    if (key) return { ...join, keys: [key], nullAware: !key.nullsMatch, mark: { ...join.mark, test: TRUE } };
  }
  return { ...join, keys, condition };
}

export function asKey(
  predicate: Expr,
  leftIds: ReadonlySet<number>,
  rightIds: ReadonlySet<number>,
): JoinKey | undefined {
  const nullsMatch = isCall(predicate, 'not');
  const comparison = nullsMatch ? predicate.args[0] : predicate;
  if (!isCall(comparison, nullsMatch ? 'is_distinct_from' : '=') || isVolatile(comparison)) return undefined;
  const [a, b] = comparison.args;
  const fits = (left: Expr, right: Expr): boolean =>
    readsOnly(left, leftIds) && readsOnly(right, rightIds) && readsAny(right, rightIds);
  if (fits(a, b)) return { left: a, right: b, nullsMatch };
  return fits(b, a) ? { left: b, right: a, nullsMatch } : undefined;
}
