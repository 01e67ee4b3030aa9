import { argsOf, type Expr, mapArgs } from '../expressions.js';
import { project, type Relation } from '../relations.js';
import { bottomUp, exprsOf, inputsOf, mapExprs } from '../traversal.js';

/** A WITH query that is used once takes the place of its use, where filters can reach it and nothing is stored. */
export function inlineSingleUses(relation: Relation): Relation {
  const uses = new Map<number, number>();
  countUses(relation, uses);
  if (uses.size === 0) return relation;
  const inline = (tree: Relation): Relation =>
    bottomUp(tree, (node) => {
      if (node.kind !== 'shared') return mapExprs(node, inlineInExpr);
      if (uses.get(node.id) === 1) return project(inline(node.definition), node.columns, node.sources);
      if (!definitions.has(node.id)) definitions.set(node.id, inline(node.definition));
      return { ...node, definition: definitions.get(node.id) as Relation };
    });
  const inlineInExpr = (expr: Expr): Expr => {
    const changed = mapArgs(expr, inlineInExpr);
    return changed.kind === 'subquery' ? { ...changed, relation: inline(changed.relation) } : changed;
  };
  const definitions = new Map<number, Relation>();
  return inline(relation);
}

function countUses(relation: Relation, uses: Map<number, number>, weight = 1): void {
  if (relation.kind === 'shared') {
    if (!uses.has(relation.id)) countUses(relation.definition, uses);
    uses.set(relation.id, (uses.get(relation.id) ?? 0) + weight);
  }
  const inExpr = (expr: Expr): void => {
    if (expr.kind === 'subquery') countUses(expr.relation, uses, weight);
    argsOf(expr).forEach(inExpr);
  };
  exprsOf(relation).forEach(inExpr);
  for (const input of inputsOf(relation)) {
    // The step of a recursion runs many times.
    countUses(input, uses, relation.kind === 'recursive' && input === relation.step ? 2 : weight);
  }
}
