import type { RowSpool } from '../drivers/memory/row-spool.js';
import type { TableField } from '../plan/catalog.js';
import { type Binding, Pending, type View } from '../translate/binding/binder.js';
import { bindTable } from '../translate/binding/from.js';
import type { Bound } from '../translate/binding/scope.js';
import { resultOf } from '../translate/cursors/single-input.js';
import type { LazySource } from './lazy-source.js';
import type { Query } from './query.js';
import type { Task } from './statements.js';

/** How a cursor's rows are made. Using it changes nothing, so several cursors can be derived from one. */
export interface Recipe {
  readonly view: View;
  /** All that it reads and that must be closed with it. */
  readonly sources: readonly LazySource[];
  /** For a statement, which may do more than give rows. Only `run` has its effects. */
  readonly statement?: Readonly<Record<Purpose, Task>>;
}

export type Purpose = 'run' | 'columns' | 'explain';

export function taskOf({ view, statement }: Recipe, purpose: Purpose = 'run'): Task {
  return statement?.[purpose] ?? (async ({ binding }) => resultOf(view(binding)));
}

export async function retire({ sources }: Recipe): Promise<void> {
  await Promise.all(sources.map((source) => source.retire()));
}

export function queryOf(binding: Binding): Query {
  return binding.catalog as Query;
}

/** A spool as a table. Unless its fields are known or `expected`, binding waits for its first rows. */
export function bindSpool(
  binding: Binding,
  spool: RowSpool,
  expected?: readonly TableField[],
  onScan?: (fields: readonly number[]) => void,
): Bound {
  if (!expected && !spool.isPrepared) throw new Pending(spool.prepare());
  if (spool.isEmpty && spool.fields?.length === 0)
    return { relation: { kind: 'values', columns: [], rows: [] }, columns: [] };
  const table = spool.table(expected, onScan);
  queryOf(binding).conflicts.push(table.conflict);
  return bindTable(binding, table);
}
