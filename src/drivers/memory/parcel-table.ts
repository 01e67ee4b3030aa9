import type { ReadableTable } from '../../exec/operation.js';
import { parcelStream } from '../../exec/operators/parcels.js';
import { projected } from '../../exec/operators/row-steps.js';
import type { Feed, Parcel } from '../../exec/pipeline.js';
import type { Table } from '../../plan/catalog.js';
import { newColumn } from '../../plan/expressions.js';

/** A table of encoded rows. `feed` is called for each scan. */
export function parcelTable(table: Table, feed: () => Feed<Parcel>): ReadableTable {
  return {
    ...table,
    read(scan) {
      const columns = table.fields.map(({ name, type }) => newColumn(name, type));
      return projected(
        parcelStream(columns, feed()),
        scan.columns,
        scan.fields.map((field) => columns[field]),
      );
    },
  };
}
