import { copyColumn, type Expr } from '../expressions.js';
import { type Aggregate, aggregate, extend, type Relation, type SortKey } from '../relations.js';
import { bottomUp } from '../traversal.js';
import type { Typer } from '../typing.js';

/** Keys are hashed and sorted as bytes, and `1 day` and `24 hours` are equal with different bytes. */
export function normalizeIntervalKeys(relation: Relation, typer: Typer): Relation {
  const normal = (expr: Expr): Expr => (isInterval(expr) ? typer.call('justify_interval', expr) : expr);
  const sortKeys = (keys: readonly SortKey[]): SortKey[] => keys.map((key) => ({ ...key, expr: normal(key.expr) }));
  return bottomUp(relation, (node) => {
    switch (node.kind) {
      case 'join':
        if (!node.keys.some((key) => isInterval(key.left))) return node;
        return {
          ...node,
          keys: node.keys.map((key) => ({ ...key, left: normal(key.left), right: normal(key.right) })),
        };
      case 'sort':
        return { ...node, keys: sortKeys(node.keys) };
      case 'window':
        return { ...node, partition: node.partition.map(normal), order: sortKeys(node.order) };
      case 'aggregate':
        return node.keys.some(isInterval) ? byNormalKeys(node, normal, typer) : node;
      default:
        return node;
    }
  });
}

function isInterval(expr: Expr): boolean {
  return expr.type.kind === 'interval';
}

/** A group shows its key as one of its rows has it. */
function byNormalKeys(node: Aggregate, normal: (expr: Expr) => Expr, typer: Typer): Relation {
  const intervals = node.keys.filter(isInterval);
  const normals = intervals.map(copyColumn);
  const shown = intervals.map((column) => ({ ...typer.aggregate('any_value', column), column }));
  const keys = [...node.keys.filter((key) => !isInterval(key)), ...normals];
  return aggregate(extend(node.input, normals, intervals.map(normal)), keys, [...node.calls, ...shown]);
}
