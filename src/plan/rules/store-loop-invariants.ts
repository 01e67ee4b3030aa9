import { type Relation, shared } from '../relations.js';
import { bottomUp, containsNode, mapInputs } from '../traversal.js';

/** What a recursive step reads that is the same in every round is computed once. */
export function storeLoopInvariants(relation: Relation): Relation {
  return bottomUp(relation, (node) => (node.kind === 'recursive' ? { ...node, step: stored(node.step) } : node));
}

function stored(relation: Relation): Relation {
  if (containsNode(relation, (node) => node.kind === 'working')) return mapInputs(relation, stored);
  return relation.kind === 'shared' || relation.kind === 'values' ? relation : shared(relation, 'invariant');
}
