import type { SortKey } from '../../../plan/relations.js';
import { comparator } from '../../../values/compare.js';
import { type Accumulator, States } from '../../../values/descriptors.js';
import { Text } from '../../../values/text.js';
import type { Value } from '../../../values/types.js';

const BYTES_PER_VALUE = 48;

function kept(value: Value): Value {
  if (value instanceof Text) return value.keep();
  return Array.isArray(value) ? value.map(kept) : value;
}

/** Orders values by a sort key, NULLs included. */
export function keyComparator({ expr, descending, nullsFirst }: SortKey): (a: Value, b: Value) => number {
  const compare = comparator(expr.type);
  return (a, b) => {
    if (a === null || b === null) return (Number(a === null) - Number(b === null)) * (nullsFirst ? -1 : 1);
    return descending ? compare(b, a) : compare(a, b);
  };
}

/** An aggregate with ORDER BY. Its `add` takes the sort keys before the arguments, and `inner` sees the rows at the end, in order. */
export function orderedAccumulator(inner: Accumulator, order: readonly SortKey[], argCount: number): Accumulator {
  const comparators = order.map(keyComparator);
  const stride = order.length + argCount;
  const collect = (states: States, at: number, values: readonly Value[]): void => {
    states.extras[at] ??= [];
    const all = states.extras[at] as Value[];
    for (const value of values) {
      all.push(kept(value));
      states.extraBytes += value instanceof Text ? BYTES_PER_VALUE + value.end - value.start : 8;
    }
  };
  return {
    width: 1,
    add: (states, at, ...values: Value[]) => collect(states, at, values),
    merge: (states, at, other, otherAt) => collect(states, at, (other.extras[otherAt] ?? []) as Value[]),
    result(states, at) {
      const all = (states.extras[at] ?? []) as Value[];
      const starts = Array.from({ length: all.length / stride }, (_, row) => row * stride).sort((a, b) => {
        for (let k = 0; k < comparators.length; k++) {
          const difference = comparators[k](all[a + k], all[b + k]);
          if (difference !== 0) return difference;
        }
        return 0;
      });
      const sorted = new States(new Float64Array(inner.width));
      for (const start of starts) inner.add(sorted, 0, ...(all.slice(start + order.length, start + stride) as never[]));
      return inner.result(sorted, 0);
    },
  };
}
