import type { Limit, Relation } from '../relations.js';
import { bottomUp } from '../traversal.js';
import { mayFail } from '../typing.js';

/** A sort under a LIMIT keeps only the rows that the limit can reach. */
export function keepTopRows(relation: Relation): Relation {
  return bottomUp(relation, (node) =>
    node.kind === 'limit' && Number.isFinite(node.count)
      ? beforeFailures({ ...node, input: withLimit(node.input, node.offset + node.count) })
      : node,
  );
}

/** Rows are computed a batch at a time, and one past the limit must not fail the query. */
function beforeFailures(limit: Limit): Relation {
  const { input } = limit;
  if (input.kind !== 'project' || !input.exprs.some(mayFail)) return limit;
  return { ...input, input: beforeFailures({ ...limit, input: input.input }) };
}

function withLimit(relation: Relation, rows: number): Relation {
  if (relation.kind === 'project') return { ...relation, input: withLimit(relation.input, rows) };
  return relation.kind === 'sort' ? { ...relation, limit: Math.min(rows, relation.limit ?? rows) } : relation;
}
