import type { Accumulator, AggregateDescriptor, States } from '../descriptors.js';
import { addDecimals, multiplyUnchecked, powerOfTen, quotient } from '../exact.js';
import { firstType } from '../functions/define.js';
import { addIntervals, divideInterval } from '../time/interval.js';
import { DOUBLE, decimal, type Exact, INTEGER, INTERVAL, type Interval, scaleOf, type Value } from '../types.js';
import { setExtra } from './slots.js';

// Every sum keeps its count at `at`, so that avg differs from sum only in its result.

const MAX_SAFE = Number.MAX_SAFE_INTEGER;

interface Sum<Total> extends Omit<Accumulator, 'result'> {
  readonly total: (states: States, at: number) => Total;
}

function finishing<Total>(sum: Sum<Total>, finish: (total: Total, count: number) => Value): Accumulator {
  const { width, add, merge, total } = sum;
  const result = (states: States, at: number) =>
    states.numbers[at] === 0 ? null : finish(total(states, at), states.numbers[at]);
  return { width, add, merge, result };
}

function plainSum<Total extends Value>(sum: Sum<Total>): () => Accumulator {
  return () => finishing(sum, (total) => total);
}

function addExact(states: States, at: number, value: Exact): void {
  const numbers = states.numbers;
  if (typeof value === 'number' && Math.abs(numbers[at + 1] + value) <= MAX_SAFE) numbers[at + 1] += value;
  else carry(states, at, value);
}

/** Moves the running sum into `extras`, which makes room for the next 53 bits' worth. */
function carry(states: States, at: number, value: Exact): void {
  setExtra(states, at, addDecimals(exactTotal(states, at), value));
  states.numbers[at + 1] = 0;
}

function exactTotal(states: States, at: number): Exact {
  return addDecimals((states.extras[at] as Exact | undefined) ?? 0, states.numbers[at + 1]);
}

const exactSum: Sum<Exact> = {
  width: 2,
  add: (states, at, value: Exact) => {
    states.numbers[at]++;
    addExact(states, at, value);
  },
  merge: (states, at, other, otherAt) => {
    states.numbers[at] += other.numbers[otherAt];
    addExact(states, at, exactTotal(other, otherAt));
  },
  total: exactTotal,
};

/** Knuth's two-sum: what each addition rounds away is summed apart, so the order of the rows hardly ever shows. */
function addDouble(numbers: Float64Array, at: number, value: number): void {
  const before = numbers[at + 1];
  const sum = before + value;
  const taken = sum - before;
  numbers[at + 1] = sum;
  numbers[at + 2] += before - (sum - taken) + (value - taken);
}

const doubleSum: Sum<number> = {
  width: 3,
  add: ({ numbers }, at, value: number) => {
    numbers[at]++;
    addDouble(numbers, at, value);
  },
  merge: ({ numbers }, at, other, otherAt) => {
    numbers[at] += other.numbers[otherAt];
    addDouble(numbers, at, other.numbers[otherAt + 1]);
    numbers[at + 2] += other.numbers[otherAt + 2];
  },
  total: ({ numbers }, at) => (Number.isFinite(numbers[at + 1]) ? numbers[at + 1] + numbers[at + 2] : numbers[at + 1]),
};

function intervalTotal({ numbers }: States, at: number): Interval {
  return { months: numbers[at + 1], days: numbers[at + 2], micros: numbers[at + 3] };
}

function addInterval(states: States, at: number, value: Interval, count = 1): void {
  const { months, days, micros } = addIntervals(intervalTotal(states, at), value);
  states.numbers.set([states.numbers[at] + count, months, days, micros], at);
}

const intervalSum: Sum<Interval> = {
  width: 4,
  add: (states, at, value: Interval) => addInterval(states, at, value),
  merge: (states, at, other, otherAt) => addInterval(states, at, intervalTotal(other, otherAt), other.numbers[otherAt]),
  total: intervalTotal,
};

function counting(add: Accumulator['add']): () => Accumulator {
  return () => ({
    width: 1,
    add,
    merge: (states, at, other, otherAt) => {
      states.numbers[at] += other.numbers[otherAt];
    },
    result: (states, at) => states.numbers[at],
  });
}

const countRows = counting((states, at) => {
  states.numbers[at]++;
});

const countTrue = counting((states, at, value: boolean) => {
  if (value) states.numbers[at]++;
});

export const sumAggregates: readonly AggregateDescriptor[] = [
  {
    names: ['count'],
    summary: 'The number of rows, or of values that are not NULL.',
    example: ['count(x) FROM (VALUES (1), (NULL), (3)) t(x)', '2'],
    overloads: [
      { parameters: [], returns: INTEGER, implement: countRows },
      { parameters: ['any'], returns: INTEGER, implement: countRows },
    ],
  },
  {
    names: ['count_if', 'countif'],
    summary: 'The number of rows for which a condition is true.',
    example: ['count_if(x > 1) FROM (VALUES (1), (2), (3)) t(x)', '2'],
    overloads: [{ parameters: ['boolean'], returns: INTEGER, implement: countTrue }],
  },
  {
    names: ['sum'],
    summary: 'The sum: exact to 38 digits for integers and decimals, and compensated for doubles.',
    example: ['sum(x) FROM (VALUES (0.10), (0.20)) t(x)', '0.30'],
    overloads: [
      { parameters: ['integer'], returns: decimal(0), implement: plainSum(exactSum) },
      { parameters: ['decimal'], returns: firstType, implement: plainSum(exactSum) },
      { parameters: ['double'], returns: DOUBLE, implement: plainSum(doubleSum) },
      { parameters: ['interval'], returns: INTERVAL, implement: plainSum(intervalSum) },
    ],
  },
  {
    names: ['avg', 'mean'],
    summary: 'The mean. For integers and decimals it is the double nearest to the exact one.',
    example: ['avg(x) FROM (VALUES (1), (2)) t(x)', '1.5'],
    overloads: [
      {
        parameters: ['decimal'],
        returns: DOUBLE,
        implement: ({ types }) => {
          const unit = powerOfTen(scaleOf(types[0]));
          return finishing(exactSum, (total, count) => quotient(total, multiplyUnchecked(count, unit)));
        },
      },
      { parameters: ['double'], returns: DOUBLE, implement: () => finishing(doubleSum, (sum, count) => sum / count) },
      { parameters: ['interval'], returns: INTERVAL, implement: () => finishing(intervalSum, divideInterval) },
    ],
  },
];
