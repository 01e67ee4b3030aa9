import { ascending, columnsOf, type Join } from '../../../plan/relations.js';
import { type Bytes, ByteWriter } from '../../../values/text.js';
import { rowSize } from '../../data/rows.js';
import type { Execution } from '../../execution.js';
import { emptyPart, extentsOf, type Store } from '../../memory/store.js';
import type { Operation } from '../../operation.js';
import type { Resource, Stream } from '../../pipeline.js';
import { projected } from '../row-steps.js';
import { type PairedParcels, type PairList, pairedStream, RowList } from './pairs.js';
import { OrderedCursor, RowCursor } from './row-cursor.js';

/** The right rows that have one key. A long run goes to a store, and is read again for each left row. */
class Run {
  readonly key = new ByteWriter();
  private readonly recent = new RowList();
  private older = emptyPart();
  private stored: { store: Store; resource: Resource } | undefined;

  constructor(private readonly execution: Execution) {}

  begin({ bytes, keyStart, keyEnd }: OrderedCursor): void {
    this.release();
    this.recent.clear();
    this.key.clear();
    this.key.copy(bytes, keyStart, keyEnd);
  }

  holdsKeyOf(cursor: OrderedCursor): boolean {
    return this.key.end > 0 && !cursor.hasNullKey && cursor.compareKey(this.key.bytes, 0, this.key.end) === 0;
  }

  add({ bytes, row }: RowCursor): void {
    if (this.recent.isFull) {
      this.stored ??= this.execution.newStore();
      this.stored.store.write(this.older, this.recent.data.written(), this.recent.rows);
      this.recent.clear();
    }
    this.recent.add(bytes, row);
  }

  get isShort(): boolean {
    return this.stored === undefined;
  }

  /** Pairs the left row with the rows that are not in the store. */
  pairRecent(left: RowCursor, pairs: PairList): void {
    pairAll(left, this.recent.data.bytes, this.recent.data.end, pairs);
  }

  *pairOlder(left: RowCursor, pairs: PairList): Generator<PairedParcels> {
    for (const extent of extentsOf(this.older)) {
      this.execution.throwIfStopped();
      pairAll(left, this.stored?.store.read(extent) as Bytes, extent.length, pairs);
      yield pairs.take();
    }
  }

  release(): void {
    if (!this.stored) return;
    void this.stored.resource.release();
    this.stored = undefined;
    this.older = emptyPart();
  }
}

function pairAll(left: RowCursor, bytes: Bytes, end: number, pairs: PairList): void {
  for (let row = 0; row < end; row += rowSize(bytes, row)) pairs.add(left.bytes, left.row, bytes, row);
}

/** Merges two inputs that are ordered by the keys. Both are read to their ends, since a late row out of order would have missed its match. */
export async function mergeJoin(operation: Operation, node: Join): Promise<Stream> {
  const cursorOf = async (side: 'left' | 'right'): Promise<OrderedCursor> => {
    const keys = node.keys.map((key) => ascending(key[side]));
    return new OrderedCursor(operation, await operation.input(node[side]), keys, {
      operator: 'joinx',
      input: side,
      ignoresNulls: true,
    });
  };
  const [left, right] = [await cursorOf('left'), await cursorOf('right')];
  const { type } = node;
  const keepsLeftMisses = type === 'left' || type === 'full' || type === 'anti';
  const keepsRightMisses = type === 'right' || type === 'full';
  const givesPairs = type !== 'semi' && type !== 'anti';
  const run = new Run(operation.execution);

  async function* merge(pairs: PairList): AsyncGenerator<PairedParcels> {
    while (!left.hasEnded || !right.hasEnded) {
      if (pairs.isFull) yield pairs.take();
      let moving = left;
      if (!right.hasEnded && (right.hasNullKey || run.holdsKeyOf(right))) {
        if (right.hasNullKey && keepsRightMisses) pairs.add(undefined, 0, right.bytes, right.row);
        if (!right.hasNullKey && givesPairs) run.add(right);
        moving = right;
      } else if (!left.hasEnded && run.holdsKeyOf(left)) {
        if (!run.isShort) yield* run.pairOlder(left, pairs);
        if (givesPairs) run.pairRecent(left, pairs);
        else if (type === 'semi') pairs.add(left.bytes, left.row);
      } else {
        const order = left.hasEnded
          ? 1
          : right.hasEnded || left.hasNullKey
            ? -1
            : left.compareKey(right.bytes, right.keyStart, right.keyEnd);
        if (order === 0) {
          run.begin(right);
          continue;
        }
        if (order < 0 && keepsLeftMisses) pairs.add(left.bytes, left.row);
        if (order > 0 && keepsRightMisses) pairs.add(undefined, 0, right.bytes, right.row);
        moving = order < 0 ? left : right;
      }
      if (!moving.advance()) await moving.refill();
    }
    run.release();
  }
  return projected(pairedStream(left, right, merge), columnsOf(node));
}

/** Pairs the Nth row of one input with the Nth of the other. The shorter one is filled with NULLs. */
export async function positionJoin(operation: Operation, node: Join): Promise<Stream> {
  const left = new RowCursor(operation, await operation.input(node.left));
  const right = new RowCursor(operation, await operation.input(node.right));
  return pairedStream(left, right, async function* (pairs) {
    while (!left.hasEnded || !right.hasEnded) {
      if (pairs.isFull) yield pairs.take();
      pairs.add(
        left.hasEnded ? undefined : left.bytes,
        left.hasEnded ? 0 : left.row,
        right.hasEnded ? undefined : right.bytes,
        right.hasEnded ? 0 : right.row,
      );
      if (!left.hasEnded && !left.advance()) await left.refill();
      if (!right.hasEnded && !right.advance()) await right.refill();
    }
  });
}
