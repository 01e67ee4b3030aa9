import { columnsOf, type Recursive } from '../../plan/relations.js';
import { Bytes } from '../../values/text.js';
import { Selector } from '../data/batch.js';
import { RowLayout, RowReader } from '../data/rows.js';
import { emptyPart } from '../memory/store.js';
import { Workspace } from '../memory/workspace.js';
import type { Operation } from '../operation.js';
import type { Parcel, Stream } from '../pipeline.js';
import { GroupTable } from './groups/group-table.js';
import { copyParcel, encodeVectors, parcelStream, parcelsOf } from './parcels.js';
import { projected, typesOf } from './row-steps.js';
import type { Stored } from './storage.js';

/** Rounds run only as their rows are asked for, so a LIMIT ends an endless recursion. */
export function recursed(operation: Operation, node: Recursive, setWorkingRows: (rows: Stored) => void): Stream {
  const { execution } = operation;
  const types = typesOf(node);
  async function* tasks(): AsyncGenerator<Parcel> {
    const memory = execution.newStore();
    const workspace = new Workspace(execution.environment.pool.arena, memory.store.handle.owner, execution.workLimit);
    const newRowsOf = node.distinct ? unseenRows(new RowLayout(types), workspace) : copyParcel;
    let working: Stored | undefined;
    do {
      const relation = working ? node.step : node.seed;
      const { store, resource } = execution.newStore();
      const part = emptyPart();
      for await (const parcel of parcelsOf(
        operation,
        projected(await operation.input(relation), columnsOf(relation)),
      )) {
        const fresh = newRowsOf(parcel);
        if (fresh.rows === 0) continue;
        store.write(part, fresh.data.subarray(0, fresh.length), fresh.rows);
        yield fresh;
      }
      await working?.resource.release();
      working = { store: store.handle, types, columns: node.columns, parts: [part], resource };
      setWorkingRows(working);
    } while (working.parts[0].rows > 0);
    await working.resource.release();
    await memory.resource.release();
  }
  return parcelStream(node.columns, { bytes: 0, tasks });
}

/** For UNION without ALL. The rows seen so far stay in memory. */
function unseenRows(layout: RowLayout, workspace: Workspace): (parcel: Parcel) => Parcel {
  const seen = new GroupTable(layout, workspace);
  const reader = new RowReader(layout);
  const selector = new Selector();
  return ({ data, length, rows }) => {
    const [batch] = reader.batches(Bytes.over(data), 0, length, rows);
    seen.find(batch.vectors(), layout.types.length, batch.count);
    return encodeVectors(layout, selector.take(batch, seen.added, seen.addedCount).vectors(), seen.addedCount);
  };
}
