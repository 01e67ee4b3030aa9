import { type Column, type Expr, exprKey, fromPlain, uniqueExprs } from '../../../plan/expressions.js';
import type { SortKey, Window, WindowCall } from '../../../plan/relations.js';
import { windowOrder } from '../../../plan/rules/use-order.js';
import { exprsOf, mapExprs } from '../../../plan/traversal.js';
import { NO_ROWS } from '../../data/batch.js';
import { RowReader } from '../../data/rows.js';
import { setValue, vectorFor } from '../../data/vectors.js';
import { type Part, slicePart } from '../../memory/store.js';
import type { Operation } from '../../operation.js';
import { defineSource, type Stream, streamOf } from '../../pipeline.js';
import { withColumns } from '../row-steps.js';
import { sorted } from '../sort/sortx.js';
import { type StoreSpec, storeInOrder } from '../storage.js';
import { Position, type RowAccess } from './frames.js';
import { Boundaries, Pages, RowSeeker } from './row-seeker.js';
import { windowFunction } from './window-functions.js';

// The sorted rows are stored. Each task takes the partitions that begin in its stretch of them, and reads on to their ends.

const TASK_BYTES = 1 << 21;
const ROWS_BETWEEN_TURNS = 1 << 16;

/** Every expression is a stored column or a constant. */
interface WindowSpec extends StoreSpec {
  readonly part: Part;
  readonly columns: readonly Column[];
  /** How many of the columns leave again. */
  readonly width: number;
  readonly partition: readonly Expr[];
  readonly order: readonly SortKey[];
  readonly calls: readonly WindowCall[];
}

interface RowRange {
  readonly start: number;
  readonly end: number;
}

const windowSource = defineSource('window', (spec: WindowSpec, { arena, settings, batchRows }) => {
  const pages = new Pages(spec, spec.part, arena);
  const fieldOf = (column: Column): number => spec.columns.findIndex(({ id }) => id === column.id);
  const fieldsOf = (exprs: readonly Expr[]): number[] => exprs.filter((expr) => expr.kind === 'column').map(fieldOf);
  const access: RowAccess = {
    order: spec.order,
    peers: () => new Boundaries(pages, fieldsOf(spec.order.map(({ expr }) => expr))),
    valuesOf(expr) {
      if (expr.kind === 'constant') {
        const value = fromPlain(expr.value);
        return () => value;
      }
      const [seeker, field] = [new RowSeeker(pages), fieldOf(expr as Column)];
      return (row) => seeker.value(row, field);
    },
  };
  const functions = spec.calls.map((call) => windowFunction(call, access, settings));
  const results = spec.calls.map(({ column }) => vectorFor(column.type));
  const [partitions, peers] = [new Boundaries(pages, fieldsOf(spec.partition)), access.peers()];
  const reader = new RowReader(pages.layout, spec.columns.slice(0, spec.width).map(fieldOf));
  const current = new RowSeeker(pages);
  const position = new Position();

  /** Computes rows up to `limit`, or to a partition that is not this task's or whose end is not near. */
  const compute = (from: number, limit: number, taskEnd: number): number => {
    for (let row = from; row < limit; row++) {
      if (row === position.partitionEnd) {
        const reach = Math.min(pages.rows, row + ROWS_BETWEEN_TURNS);
        const end = row < taskEnd ? partitions.after(row, reach) : reach;
        if (end === reach) return row;
        beginPartition(row, end);
      }
      if (row === position.peerEnd) {
        position.peerStart = row;
        position.peerEnd = peers.after(row, position.partitionEnd);
        position.peerGroup++;
      }
      position.row = row;
      for (let k = 0; k < functions.length; k++) setValue(results[k], row - from, functions[k](position));
    }
    return limit;
  };
  const beginPartition = (start: number, end: number): void => {
    position.partitionStart = start;
    position.partitionEnd = end;
    position.peerEnd = start;
    position.peerGroup = -1;
  };

  return function* ({ start, end }: RowRange) {
    let row = start === 0 ? 0 : partitions.after(start - 1, end);
    beginPartition(row, row);
    while (row < end || row < position.partitionEnd) {
      if (row === position.partitionEnd) {
        let partitionEnd = row + 1;
        for (let reach = partitionEnd; partitionEnd === reach && reach < pages.rows; yield NO_ROWS) {
          reach = Math.min(pages.rows, reach + ROWS_BETWEEN_TURNS);
          partitionEnd = partitions.after(partitionEnd - 1, reach);
        }
        beginPartition(row, partitionEnd);
      }
      const index = current.seek(row);
      const limit = Math.min(current.end, row + batchRows);
      for (const vector of results) vector.reset(limit - row);
      const count = compute(row, limit, end) - row;
      yield reader.batch(current.bytes, current.offsets.subarray(index), count).plus(...results);
      row += count;
    }
  };
});

export async function windowed(operation: Operation, input: Stream, node: Window): Promise<Stream> {
  const exprs = uniqueExprs(exprsOf(node).filter((expr) => expr.kind !== 'constant'));
  const { stream, positions } = withColumns(input, exprs);
  const columns = new Map(exprs.map((expr, i) => [exprKey(expr), stream.columns[positions[i]]]));
  const { partition, order, calls } = mapExprs(node, (expr) => columns.get(exprKey(expr)) ?? expr) as Window;
  const ordered = node.presorted ? stream : await sorted(operation, stream, windowOrder({ partition, order }));
  const { store, types, parts, resource } = await storeInOrder(operation, ordered);
  let start = 0;
  const ranges = slicePart(parts[0], TASK_BYTES).map(({ rows }): RowRange => {
    start += rows;
    return { start: start - rows, end: start };
  });
  const source = windowSource({
    store,
    types,
    part: parts[0],
    columns: stream.columns,
    width: input.columns.length,
    partition,
    order,
    calls,
  });
  return streamOf(
    [...input.columns, ...calls.map(({ column }) => column)],
    source,
    { bytes: parts[0].bytes, tasks: () => ranges },
    [resource],
  );
}
