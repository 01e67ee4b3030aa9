import { compareText } from './text.js';
import { compareIntervals } from './time/interval.js';
import { type Exact, type SqlType, storageOf, type Value } from './types.js';

export type Comparator = (a: Value, b: Value) => number;

/** Orders two values of one type, neither of them NULL. */
export function comparator(type: SqlType): Comparator {
  if (type.kind === 'list') return listComparator(comparator(type.element)) as Comparator;
  if (type.kind === 'interval') return compareIntervals as Comparator;
  if (type.kind === 'double') return compareDoubles as Comparator;
  return (storageOf(type) === 'text' ? compareText : compareExact) as Comparator;
}

function compareExact(a: Exact, b: Exact): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

/** NaN equals itself and is the largest. */
export function compareDoubles(a: number, b: number): number {
  return a < b ? -1 : a > b ? 1 : Number(Number.isNaN(a)) - Number(Number.isNaN(b));
}

/** NULL equals itself and is the largest. */
export function withNullsLast(compare: Comparator): Comparator {
  return (a, b) => (a === null || b === null ? Number(a === null) - Number(b === null) : compare(a, b));
}

function listComparator(compareElements: Comparator) {
  const compare = withNullsLast(compareElements);
  return (a: readonly Value[], b: readonly Value[]): number => {
    for (let i = 0; i < a.length && i < b.length; i++) {
      const order = compare(a[i], b[i]);
      if (order !== 0) return order;
    }
    return a.length - b.length;
  };
}
