import { estimatedRows } from '../estimates.js';
import { columnsOf, idsOf, type Join, type Relation } from '../relations.js';
import { bottomUp, mapInputs, readsOnly } from '../traversal.js';
import { mayFail } from '../typing.js';

/** A semi join against fewer rows than the one table it tests goes beneath the inner joins, like a filter. */
export function pushSemiJoins(relation: Relation): Relation {
  return bottomUp(relation, (node) =>
    node.kind === 'join' && node.type === 'semi' && !node.method && !mayFail(node.condition) ? sink(node) : node,
  );
}

function sink(semi: Join): Relation {
  const inner = semi.left;
  if (inner.kind !== 'join' || inner.type !== 'inner' || inner.method) return semi;
  const target = [inner.left, inner.right].find((side) =>
    readsOnly(semi.condition, idsOf([...columnsOf(side), ...columnsOf(semi.right)])),
  );
  if (!target) return semi;
  const pushed = sink({ ...semi, left: target });
  const stayedOnTop = pushed.kind === 'join' && pushed.right === semi.right;
  const pays = target.kind !== 'join' && estimatedRows(semi.right) < estimatedRows(target);
  return stayedOnTop && !pays ? semi : mapInputs(inner, (side) => (side === target ? pushed : side));
}
