import type { Column, Expr } from '../expressions.js';
import { columnsOf, idsOf, project, type Relation } from '../relations.js';
import { exprsOf, mapInputs, referencedColumns } from '../traversal.js';

/** Drops every column that nothing reads, so that scans decode and buffers hold no more than they must. */
export function pruneColumns(relation: Relation): Relation {
  const columns = columnsOf(relation);
  const pruned = exactly(relation, columns);
  return columnsOf(pruned).every(({ name }, i) => name === columns[i].name) ? pruned : project(pruned, columns);
}

/** The relation with these columns in this order, and no others. */
function exactly(relation: Relation, columns: readonly Column[]): Relation {
  const pruned = prune(relation, idsOf(columns));
  const given = columnsOf(pruned);
  const same = given.length === columns.length && given.every(({ id }, i) => id === columns[i].id);
  return same ? pruned : project(pruned, columns);
}

function prune(relation: Relation, needed: ReadonlySet<number>): Relation {
  const node = dropUnneeded(relation, needed);
  if (node.kind === 'recursive') return mapInputs(node, pruneColumns);
  if (node.kind === 'union') return { ...node, inputs: node.inputs.map((input, k) => exactly(input, node.sources[k])) };
  const passesColumnsOn = node.kind !== 'project' && node.kind !== 'expand' && node.kind !== 'aggregate';
  const read: Expr[] = [...exprsOf(node), ...(node.kind === 'aggregate' ? node.keys : [])];
  const below = new Set([...idsOf(referencedColumns(read)), ...(passesColumnsOn ? needed : [])]);
  const buffers = node.kind === 'join' || node.kind === 'sort' || node.kind === 'window' || node.kind === 'limit';
  const pruned = mapInputs(node, (input) =>
    buffers
      ? exactly(
          input,
          columnsOf(input).filter(({ id }) => below.has(id)),
        )
      : prune(input, below),
  );
  return pruned.kind === 'project' && onlyReorders(pruned.columns, pruned.exprs) ? pruned.input : pruned;
}

function onlyReorders(columns: readonly Column[], exprs: readonly Expr[]): boolean {
  return exprs.every((expr, i) => expr.kind === 'column' && expr.id === columns[i].id);
}

function dropUnneeded(node: Relation, needed: ReadonlySet<number>): Relation {
  const mergeKeys = idsOf(
    referencedColumns(node.kind === 'union' ? (node.mergeKeys ?? []).map(({ expr }) => expr) : []),
  );
  const columns = columnsOf(node);
  const kept = <T>(list: readonly T[]): T[] =>
    list.filter((_, i) => needed.has(columns[i].id) || mergeKeys.has(columns[i].id));
  const isNeeded = ({ column }: { column: Column }): boolean => needed.has(column.id);
  switch (node.kind) {
    case 'scan':
      return { ...node, columns: kept(columns), fields: kept(node.fields) };
    case 'values':
      return { ...node, columns: kept(columns), rows: node.rows.map(kept) };
    case 'project':
      return { ...node, columns: kept(columns), exprs: kept(node.exprs) };
    case 'expand':
      return { ...node, columns: kept(columns), variants: node.variants.map(kept) };
    case 'union':
      return { ...node, columns: kept(columns), sources: node.sources.map(kept) };
    case 'shared':
      return { ...node, columns: kept(columns), sources: kept(node.sources) };
    case 'aggregate':
      return { ...node, calls: node.calls.filter(isNeeded) };
    case 'window':
      return node.calls.some(isNeeded)
        ? { ...node, calls: node.calls.filter(isNeeded) }
        : dropUnneeded(node.input, needed);
    case 'ordinal':
      return isNeeded(node) ? node : dropUnneeded(node.input, needed);
    default:
      return node;
  }
}
