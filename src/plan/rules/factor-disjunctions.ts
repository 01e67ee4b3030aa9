import { allOf, anyOf, conjuncts, disjuncts, type Expr, exprKey, isVolatile } from '../expressions.js';
import type { Relation } from '../relations.js';
import { bottomUp } from '../traversal.js';
import { mayFail } from '../typing.js';

/** `(a AND b) OR (a AND c)` becomes `a AND (b OR c)`, so that `a` can be pushed down or serve as a join key. */
export function factorDisjunctions(relation: Relation): Relation {
  return bottomUp(relation, (node) => {
    if (node.kind === 'filter') return { ...node, predicate: factorAll(node.predicate) };
    return node.kind === 'join' ? { ...node, condition: factorAll(node.condition) } : node;
  });
}

function factorAll(predicate: Expr): Expr {
  return allOf(conjuncts(predicate).map(factor));
}

function factor(expr: Expr): Expr {
  if (expr.kind !== 'or' || isVolatile(expr)) return expr;
  const branches = disjuncts(expr).map(conjuncts);
  const keys = branches.map((branch) => new Set(branch.map(exprKey)));
  const isInAll = (part: Expr): boolean => keys.every((branch) => branch.has(exprKey(part)));
  // A part that can fail may not overtake a condition that guards it.
  const isUnguarded = (part: Expr): boolean =>
    branches.every((branch) => branch.slice(0, branch.map(exprKey).indexOf(exprKey(part))).every(isInAll));
  const isCommon = (part: Expr): boolean => isInAll(part) && (!mayFail(part) || isUnguarded(part));
  const common = branches[0]?.filter(isCommon) ?? [];
  if (common.length === 0) return expr;
  const rest = branches.map((branch) => branch.filter((part) => !isCommon(part)));
  return allOf(rest.some((branch) => branch.length === 0) ? common : [...common, anyOf(rest.map(allOf))]);
}
