import type { Expr } from '../../../plan/expressions.js';
import type { Frame, FrameBound, SortKey } from '../../../plan/relations.js';
import type { Value } from '../../../values/types.js';
import { keyComparator } from '../groups/ordered-accumulator.js';
import type { Boundaries } from './row-seeker.js';

/** Where the current row stands. Ends are exclusive. */
export class Position {
  row = 0;
  partitionStart = 0;
  partitionEnd = 0;
  peerStart = 0;
  peerEnd = 0;
  /** How many peer groups of the partition come before this one. */
  peerGroup = 0;
}

/** What a window function reads rows through. Each call makes a new reader, with a place of its own in the rows. */
export interface RowAccess {
  valuesOf(expr: Expr): (row: number) => Value;
  peers(): Boundaries;
  readonly order: readonly SortKey[];
}

/** Gives a frame's first row, or the row after its last. */
type Edge = (position: Position) => number;

function edgeOf(bound: FrameBound, isEnd: boolean, access: RowAccess): Edge {
  switch (bound.kind) {
    case 'unbounded':
      return isEnd ? (position) => position.partitionEnd : (position) => position.partitionStart;
    case 'rows': {
      const offset = bound.offset + Number(isEnd);
      return ({ row, partitionStart, partitionEnd }) => Math.max(partitionStart, Math.min(partitionEnd, row + offset));
    }
    case 'groups':
      if (bound.offset !== 0) return groupEdge(bound.offset + Number(isEnd), access.peers());
      return isEnd ? (position) => position.peerEnd : (position) => position.peerStart;
    case 'value':
      return valueEdge(bound, isEnd, access);
  }
}

function groupEdge(offset: number, peers: Boundaries): Edge {
  let edge = 0;
  let group = 0;
  return ({ row, partitionStart, partitionEnd, peerGroup }) => {
    if (row === partitionStart) [edge, group] = [row, 0];
    for (; group < peerGroup + offset && edge < partitionEnd; group++) edge = peers.after(edge, partitionEnd);
    return edge;
  };
}

function valueEdge({ key, limit }: FrameBound & { kind: 'value' }, isEnd: boolean, access: RowAccess): Edge {
  const [keyAt, limitAt] = [access.valuesOf(key), access.valuesOf(limit)];
  const compare = keyComparator({ ...access.order[0], expr: key });
  const comesBefore = (row: number, bound: Value): boolean => compare(keyAt(row), bound) < Number(isEnd) / 2;
  let edge = 0;
  return ({ row, partitionStart, partitionEnd }) => {
    const bound = limitAt(row);
    if (row === partitionStart) edge = row;
    // Taking months off a timestamp can move the bound back a little.
    while (edge > partitionStart && !comesBefore(edge - 1, bound)) edge--;
    while (edge < partitionEnd && comesBefore(edge, bound)) edge++;
    return edge;
  };
}

/** The rows of the current frame as starts and ends in turn: one range, or with EXCLUDE three. The array is reused. */
export function frameRanges(
  { start, end, exclude }: Frame,
  access: RowAccess,
): (position: Position) => readonly number[] {
  const [startOf, endOf] = [edgeOf(start, false, access), edgeOf(end, true, access)];
  const ranges = new Array<number>(exclude === 'none' ? 2 : 6).fill(0);
  return (position) => {
    const from = startOf(position);
    const to = Math.max(from, endOf(position));
    ranges[0] = from;
    ranges[ranges.length - 1] = to;
    if (exclude === 'none') return ranges;
    const clamped = (row: number): number => Math.max(from, Math.min(to, row));
    const { row, peerStart, peerEnd } = position;
    ranges[1] = clamped(exclude === 'row' ? row : peerStart);
    ranges[2] = clamped(row);
    ranges[3] = clamped(exclude === 'ties' ? row + 1 : row);
    ranges[4] = clamped(exclude === 'row' ? row + 1 : peerEnd);
    return ranges;
  };
}
