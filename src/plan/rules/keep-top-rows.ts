import type { Relation } from '../relations.js';
import { bottomUp } from '../traversal.js';

/** A sort under a LIMIT keeps only the rows that the limit can reach. */
export function keepTopRows(relation: Relation): Relation {
  return bottomUp(relation, (node) =>
    node.kind === 'limit' && Number.isFinite(node.count)
      ? { ...node, input: withLimit(node.input, node.offset + node.count) }
      : node,
  );
}

function withLimit(relation: Relation, rows: number): Relation {
  if (relation.kind === 'project') return { ...relation, input: withLimit(relation.input, rows) };
  return relation.kind === 'sort' ? { ...relation, limit: Math.min(rows, relation.limit ?? rows) } : relation;
}
