import { type Expr, exprKey, isConstant } from '../expressions.js';
import { ascending, type Join, limit, type Relation, type SortKey } from '../relations.js';
import { bottomUp } from '../traversal.js';

/** Where rows are ordered already: drops the sort, groups them as they stream, and merges instead of hashing. */
export function useOrder(relation: Relation): Relation {
  return bottomUp(relation, (node) => {
    switch (node.kind) {
      case 'sort':
        if (!startsWith(orderOf(node.input), node.keys)) return node;
        return node.limit === undefined ? node.input : limit(node.input, node.limit);
      case 'window':
        return startsWith(orderOf(node.input), windowOrder(node)) ? { ...node, presorted: true } : node;
      case 'aggregate': {
        const leading = new Set(
          orderOf(node.input)
            .slice(0, node.keys.length)
            .map(({ expr }) => exprKey(expr)),
        );
        const grouped = node.keys.length > 0 && node.keys.every((key) => leading.has(exprKey(key)));
        return grouped ? { ...node, streaming: true } : node;
      }
      case 'join':
        return canMerge(node) ? { ...node, method: 'merge' } : node;
      default:
        return node;
    }
  });
}

export function windowOrder(window: { partition: readonly Expr[]; order: readonly SortKey[] }): SortKey[] {
  return [...window.partition.map(ascending), ...window.order];
}

function canMerge(join: Join): boolean {
  const onlyDropsRows = join.type === 'semi' || join.type === 'anti';
  return (
    (!join.method || (join.method === 'lookup' && onlyDropsRows)) &&
    ['inner', 'left', 'right', 'full', 'semi', 'anti'].includes(join.type) &&
    join.keys.length > 0 &&
    isConstant(join.condition, true) &&
    join.keys.every((key) => !key.nullsMatch) &&
    startsWith(
      orderOf(join.left),
      join.keys.map((key) => ascending(key.left)),
    ) &&
    startsWith(
      orderOf(join.right),
      join.keys.map((key) => ascending(key.right)),
    )
  );
}

function startsWith(order: readonly SortKey[], wanted: readonly SortKey[]): boolean {
  const same = (a: SortKey, b?: SortKey): boolean =>
    b !== undefined &&
    exprKey(a.expr) === exprKey(b.expr) &&
    a.descending === b.descending &&
    a.nullsFirst === b.nullsFirst;
  return wanted.every((key, i) => same(key, order[i]));
}

/** The order that the rows are known to have. */
export function orderOf(relation: Relation): readonly SortKey[] {
  switch (relation.kind) {
    case 'sort':
      return relation.keys;
    case 'window':
      return windowOrder(relation);
    case 'filter':
    case 'limit':
    case 'ordinal':
    case 'unnest':
      return orderOf(relation.input);
    case 'union':
      return relation.mergeKeys ?? [];
    case 'aggregate':
      return relation.streaming ? orderOf(relation.input).slice(0, relation.keys.length) : [];
    case 'join':
      if (!relation.method || relation.type === 'right' || relation.type === 'full') return [];
      // A merge lets a row with a NULL key stand anywhere, so only one that drops such rows is in key order.
      return relation.method === 'merge' && (relation.type === 'inner' || relation.type === 'semi')
        ? relation.keys.map((key) => ascending(key.left))
        : orderOf(relation.left);
    case 'project': {
      const order = orderOf(relation.input);
      if (order.length === 0) return order;
      const outputs = relation.exprs.map(exprKey);
      const positions = order.map(({ expr }) => outputs.lastIndexOf(exprKey(expr)));
      const kept = positions.includes(-1) ? positions.slice(0, positions.indexOf(-1)) : positions;
      return kept.map((position, i) => ({ ...order[i], expr: relation.columns[position] }));
    }
    default:
      return [];
  }
}
