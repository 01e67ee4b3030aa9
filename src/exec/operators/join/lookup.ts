import { estimatedRows } from '../../../plan/estimates.js';
import type { Column } from '../../../plan/expressions.js';
import { aggregate, type Join, type JoinType, ONE_ROW, type Relation } from '../../../plan/relations.js';
import { containsNode } from '../../../plan/traversal.js';
import { Typer } from '../../../plan/typing.js';
import type { Operation } from '../../operation.js';
import type { Stream } from '../../pipeline.js';
import { grouped } from '../groups/groups.js';
import { filtered, projected } from '../row-steps.js';
import { readStored, type Stored, storeInOrder } from '../storage.js';
import type { KeyFilter } from './key-filter.js';

// A source that can look keys up, such as a database, gets the real keys of the join's other side as a key filter.

const SMALLEST_TABLE_TO_LOOK_UP = 20_000;
/** Storing a row here costs about this many times less than fetching one. */
const STORED_PER_FETCHED_ROW = 20;
/** These give no row for a right row without a match. */
const DROPS_RIGHT_MISSES: readonly JoinType[] = ['inner', 'left', 'semi', 'anti', 'mark'];

function looksUp(relation: Relation, leastRows: number): boolean {
  return containsNode(
    relation,
    (node) => node.kind === 'scan' && node.table.looksUpKeys === true && node.table.estimatedRows >= leastRows,
  );
}

/** Whether the left side should be computed first: it has more rows than the right, but it may have few keys. */
export function needsLeftKeys(node: Join): boolean {
  if (!DROPS_RIGHT_MISSES.includes(node.type) || node.nullAware || node.keys.length === 0) return false;
  const leastRows = Math.max(SMALLEST_TABLE_TO_LOOK_UP, estimatedRows(node.left) / STORED_PER_FETCHED_ROW);
  return looksUp(node.right, leastRows) && !looksUp(node.left, estimatedRows(node.right));
}

/** A filter for each key that is a plain column on the `target` side, from the stored rows of the other side. */
export function storedKeyFilters(
  node: Join,
  target: 'left' | 'right',
  stored: Stored,
  fields: readonly number[],
): (KeyFilter & { field: number })[] {
  return node.keys.flatMap(({ [target]: column, nullsMatch }, k) => {
    if (column.kind !== 'column' || nullsMatch) return [];
    const keys = (): Stream => projected(readStored(stored), [stored.columns[fields[k]]]);
    return [{ column, field: fields[k], rows: stored.parts[0].rows, keys }];
  });
}

/** The filter's different keys, without NULL. It must be called before the source's `read` returns. */
export async function distinctKeys(operation: Operation, filter: KeyFilter): Promise<Stored> {
  const all = filter.keys();
  const key: Column = all.columns[0];
  const typer = new Typer(operation.execution.settings);
  const present = filtered(all, typer.call('not', typer.call('is_null', key)));
  return storeInOrder(operation, await grouped(operation, present, aggregate(ONE_ROW, [key])));
}
