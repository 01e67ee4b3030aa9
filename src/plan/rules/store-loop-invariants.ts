import { copyColumn, newId } from '../expressions.js';
import { columnsOf, project, type Relation } from '../relations.js';
import { bottomUp, containsNode, mapInputs } from '../traversal.js';

/** What a recursive step reads that is the same in every round is computed once. */
export function storeLoopInvariants(relation: Relation): Relation {
  return bottomUp(relation, (node) => (node.kind === 'recursive' ? { ...node, step: stored(node.step) } : node));
}

function stored(relation: Relation): Relation {
  if (containsNode(relation, (node) => node.kind === 'working')) return mapInputs(relation, stored);
  if (relation.kind === 'shared' || relation.kind === 'values') return relation;
  const columns = columnsOf(relation);
  const sources = columns.map(copyColumn);
  return {
    kind: 'shared',
    id: newId(),
    name: 'invariant',
    definition: project(relation, sources, columns),
    columns,
    sources,
  };
}
