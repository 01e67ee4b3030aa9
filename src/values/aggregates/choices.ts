import { comparator } from '../compare.js';
import type { Accumulator, AggregateDescriptor, AggregateOverload, States } from '../descriptors.js';
import { bitwiseAnd, bitwiseOr, bitwiseXor } from '../functions/arithmetic.js';
import { firstType } from '../functions/define.js';
import { type Exact, storageOf, type Value } from '../types.js';
import { isEmpty, kept, load, NUMBER, SLOT_WIDTH, setExtra, store } from './slots.js';

// Aggregates whose state is one value.

type Add = (states: States, at: number, value: Value) => void;

/** Another state is merged by adding its value as one more row. */
function holdingOne(add: Add): Accumulator {
  return {
    width: SLOT_WIDTH,
    add,
    merge: (states, at, other, otherAt) => {
      if (!isEmpty(other, otherAt)) add(states, at, load(other, otherAt));
    },
    result: load,
  };
}

/** `sign` is 1 for the maximum and -1 for the minimum. */
function extreme(sign: number): AggregateOverload[] {
  const implement: AggregateOverload['implement'] = ({ types: [type] }) => {
    const compare = comparator(type);
    const addAny: Add = (states, at, value) => {
      if (isEmpty(states, at) || sign * compare(value, load(states, at)) > 0) store(states, at, value);
    };
    if (storageOf(type) !== 'number') return holdingOne(addAny);
    // Nearly every row is a number that does not beat the one held.
    return holdingOne((states, at, value) => {
      const numbers = states.numbers;
      if (typeof value === 'number' && numbers[at + 1] === NUMBER && sign * value <= sign * numbers[at]) return;
      addAny(states, at, value);
    });
  };
  return [{ parameters: ['T'], returns: firstType, implement }];
}

const keepFirst: Add = (states, at, value) => {
  if (isEmpty(states, at)) store(states, at, value);
};

/** Holds the best key and its value as a pair. The first row wins a tie. */
function valueAtExtreme(sign: number): AggregateOverload[] {
  const implement: AggregateOverload['implement'] = ({ types }) => {
    const compare = comparator(types[1]);
    const pairAt = (states: States, at: number) => states.extras[at] as [value: Value, key: Value] | undefined;
    const add = (states: States, at: number, value: Value, key: Value) => {
      const best = pairAt(states, at);
      if (!best || sign * compare(key, best[1]) > 0) setExtra(states, at, [kept(value), kept(key)]);
    };
    return {
      width: 1,
      add,
      merge: (states, at, other, otherAt) => {
        const pair = pairAt(other, otherAt);
        if (pair) add(states, at, ...pair);
      },
      result: (states, at) => pairAt(states, at)?.[0] ?? null,
    };
  };
  return [{ parameters: ['any', 'any'], returns: firstType, orderSensitive: true, implement }];
}

function bitwise(combine: (a: Exact, b: Exact) => Exact): AggregateOverload[] {
  const add: Add = (states, at, value) =>
    store(states, at, isEmpty(states, at) ? value : combine(load(states, at) as Exact, value as Exact));
  return [{ parameters: ['integer'], returns: firstType, implement: () => holdingOne(add) }];
}

const SEEN = 1;
const SETTLED = 2;

/** `decisive` is the value that settles the result once a row has it. */
function logical(decisive: boolean): AggregateOverload[] {
  const accumulator: Accumulator = {
    width: 1,
    add: ({ numbers }, at, value: boolean) => {
      numbers[at] |= value === decisive ? SETTLED : SEEN;
    },
    merge: ({ numbers }, at, other, otherAt) => {
      numbers[at] |= other.numbers[otherAt];
    },
    result: ({ numbers }, at) => (numbers[at] === 0 ? null : numbers[at] >= SETTLED === decisive),
  };
  return [{ parameters: ['boolean'], returns: firstType, implement: () => accumulator }];
}

function byPosition(add: Add): AggregateOverload[] {
  return [
    { parameters: ['T'], returns: firstType, takesNulls: true, orderSensitive: true, implement: () => holdingOne(add) },
  ];
}

export const choiceAggregates: readonly AggregateDescriptor[] = [
  {
    names: ['min'],
    summary: 'The smallest value.',
    example: ['min(x) FROM (VALUES (2), (1)) t(x)', '1'],
    overloads: extreme(-1),
  },
  {
    names: ['max'],
    summary: 'The largest value.',
    example: [`max(x) FROM (VALUES ('a'), ('b')) t(x)`, 'b'],
    overloads: extreme(1),
  },
  {
    names: ['any_value'],
    summary: 'One of the values that are not NULL.',
    example: ['any_value(x) FROM (VALUES (NULL), (7)) t(x)', '7'],
    overloads: [{ parameters: ['T'], returns: firstType, implement: () => holdingOne(keepFirst) }],
  },
  {
    names: ['first'],
    summary: "The first row's value, NULL or not.",
    example: ['first(x ORDER BY x DESC) FROM (VALUES (1), (2)) t(x)', '2'],
    overloads: byPosition(keepFirst),
  },
  {
    names: ['last'],
    summary: "The last row's value, NULL or not.",
    example: ['last(x ORDER BY x) FROM (VALUES (1), (2)) t(x)', '2'],
    overloads: byPosition(store),
  },
  {
    names: ['arg_min', 'argmin', 'min_by'],
    summary: 'The first argument in the row where the second is smallest. Rows with a NULL in either are passed over.',
    example: [`arg_min(k, v) FROM (VALUES ('a', 2), ('b', 1)) t(k, v)`, 'b'],
    overloads: valueAtExtreme(-1),
  },
  {
    names: ['arg_max', 'argmax', 'max_by'],
    summary: 'The first argument in the row where the second is largest. Rows with a NULL in either are passed over.',
    example: [`arg_max(k, v) FROM (VALUES ('a', 2), ('b', 1)) t(k, v)`, 'a'],
    overloads: valueAtExtreme(1),
  },
  {
    names: ['bool_and', 'every'],
    summary: 'Whether every value is true.',
    example: ['bool_and(x) FROM (VALUES (true), (false)) t(x)', 'false'],
    overloads: logical(false),
  },
  {
    names: ['bool_or'],
    summary: 'Whether some value is true.',
    example: ['bool_or(x) FROM (VALUES (true), (false)) t(x)', 'true'],
    overloads: logical(true),
  },
  {
    names: ['bit_and'],
    summary: 'The bitwise AND of the values.',
    example: ['bit_and(x) FROM (VALUES (12), (10)) t(x)', '8'],
    overloads: bitwise(bitwiseAnd),
  },
  {
    names: ['bit_or'],
    summary: 'The bitwise OR of the values.',
    example: ['bit_or(x) FROM (VALUES (12), (10)) t(x)', '14'],
    overloads: bitwise(bitwiseOr),
  },
  {
    names: ['bit_xor'],
    summary: 'The bitwise exclusive OR of the values.',
    example: ['bit_xor(x) FROM (VALUES (12), (10)) t(x)', '6'],
    overloads: bitwise(bitwiseXor),
  },
];
