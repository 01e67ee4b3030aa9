import { caster } from '../casts.js';
import { type Comparator, comparator } from '../compare.js';
import type {
  Accumulator,
  AggregateDescriptor,
  AggregateOverload,
  CallSite,
  Parameter,
  States,
} from '../descriptors.js';
import { firstType, invalidArgument } from '../functions/define.js';
import { addIntervals, negateInterval, scaleInterval } from '../time/interval.js';
import { DOUBLE, type Interval, listOf, typeName, type Value } from '../types.js';
import { gather, gathered, kept, mergeGathered, setExtra, sizeOf } from './slots.js';

/** Moves the value of a rank to its place, with none larger before it and none smaller after. Hoare's selection. */
function select(values: Value[], rank: number, compare: Comparator): Value {
  for (let low = 0, high = values.length - 1; low < high; ) {
    const pivot = values[low + Math.floor(Math.random() * (high - low + 1))];
    let [i, j] = [low, high];
    while (i <= j) {
      while (compare(values[i], pivot) < 0) i++;
      while (compare(values[j], pivot) > 0) j--;
      if (i > j) break;
      const moved = values[i];
      values[i++] = values[j];
      values[j--] = moved;
    }
    if (j < rank) low = i;
    if (rank < i) high = j;
  }
  return values[rank];
}

/** Finds the value at a fraction of the way through `count` values. */
type Quantile = (valueAt: (rank: number) => Value, count: number, fraction: number) => Value;

const discrete: Quantile = (valueAt, count, fraction) => valueAt(Math.max(Math.ceil(fraction * count) - 1, 0));

const continuous: Quantile = (valueAt, count, fraction) => {
  const position = fraction * (count - 1);
  const low = valueAt(Math.floor(position));
  const share = position % 1;
  if (share === 0) return low;
  const high = valueAt(Math.ceil(position));
  if (typeof low === 'number') return low + share * ((high as number) - low);
  const gap = addIntervals(high as Interval, negateInterval(low as Interval));
  return addIntervals(low as Interval, scaleInterval(gap, share));
};

/** The fractions and the direction are the same on every row of a group, so the first row's are kept. */
type Sample = [values: Value[], fractions: Value, isDescending: boolean];

function sampleAt(states: States, at: number): Sample | undefined {
  return states.extras[at] as Sample | undefined;
}

function addToSample(states: States, at: number, value: Value, fractions: Value = 0.5, isDescending = false): void {
  const sample = sampleAt(states, at);
  if (sample) {
    sample[0].push(typeof value === 'number' ? value : kept(value));
    states.extraBytes += sizeOf(value);
  } else setExtra(states, at, [[kept(value)], kept(fractions), isDescending]);
}

function quantiles(quantile: Quantile, { types: [type, fractionType = DOUBLE], settings }: CallSite): Accumulator {
  const compare = comparator(type);
  const asDoubles =
    caster(fractionType, fractionType.kind === 'list' ? listOf(DOUBLE) : DOUBLE, settings) ??
    invalidArgument(`the fractions of a percentile must be numbers, not ${typeName(fractionType)}`);
  return {
    width: 1,
    add: addToSample,
    merge: (states, at, other, otherAt) => {
      const [values = [], fractions, isDescending] = sampleAt(other, otherAt) ?? [];
      for (const value of values) addToSample(states, at, value, fractions, isDescending);
    },
    result: (states, at) => {
      const sample = sampleAt(states, at);
      if (!sample) return null;
      const [values, given, isDescending] = sample;
      const valueAt = (rank: number) => select(values, isDescending ? values.length - 1 - rank : rank, compare);
      const atFraction = (fraction: number | null) => {
        if (fraction === null) return null;
        if (!(fraction >= 0 && fraction <= 1)) invalidArgument(`the percentile ${fraction} is not between 0 and 1`);
        return quantile(valueAt, values.length, fraction);
      };
      const fractions = asDoubles(given as never) as number | (number | null)[];
      return Array.isArray(fractions) ? fractions.map(atFraction) : atFraction(fractions);
    },
  };
}

/** For each kind of value, with one fraction and with a list of them. */
function atFractions(quantile: Quantile, kinds: readonly Parameter[], ...rest: Parameter[]): AggregateOverload[] {
  const implement = (site: CallSite) => quantiles(quantile, site);
  return kinds.flatMap((kind): AggregateOverload[] => [
    { parameters: [kind, 'double', ...rest], returns: firstType, implement },
    { parameters: [kind, 'list', ...rest], returns: ({ types }) => listOf(types[0]), implement },
  ]);
}

const INTERPOLATED: readonly Parameter[] = ['double', 'interval'];

/** The number at `at` is 1 for a descending order, in which the largest value wins a tie. */
function mostFrequent({ types }: CallSite): Accumulator {
  const compare = comparator(types[0]);
  return {
    width: 1,
    add: (states, at, value: Value, isDescending = false) => {
      gather(states, at, kept(value));
      states.numbers[at] = Number(isDescending);
    },
    merge: (states, at, other, otherAt) => {
      mergeGathered(states, at, other, otherAt);
      states.numbers[at] ||= other.numbers[otherAt];
    },
    result: (states, at) => {
      const sorted = gathered(states, at)?.sort(compare) ?? [];
      let best: Value = null;
      for (let i = 0, run = 0, longest = 0; i < sorted.length; i++) {
        run = i > 0 && compare(sorted[i - 1], sorted[i]) === 0 ? run + 1 : 1;
        if (run + states.numbers[at] > longest) [best, longest] = [sorted[i], run];
      }
      return best;
    },
  };
}

export const quantileAggregates: readonly AggregateDescriptor[] = [
  {
    names: ['median'],
    summary: 'The middle value, or the mean of the middle two.',
    example: ['median(x) FROM (VALUES (1), (2), (10), (20)) t(x)', '6'],
    overloads: INTERPOLATED.map((kind) => ({
      parameters: [kind],
      returns: firstType,
      implement: (site) => quantiles(continuous, site),
    })),
  },
  {
    names: ['percentile_cont'],
    summary: 'The value at a fraction of the way through, or at each of a list of them, interpolated.',
    example: ['percentile_cont(0.25) WITHIN GROUP (ORDER BY x) FROM (VALUES (10), (20)) t(x)', '12.5'],
    withinGroup: true,
    overloads: atFractions(continuous, INTERPOLATED, 'boolean'),
  },
  {
    names: ['percentile_disc'],
    summary: 'The first value at or past a fraction of the way through, or each of a list of them.',
    example: ['percentile_disc(ARRAY[0.5, 1]) WITHIN GROUP (ORDER BY x) FROM (VALUES (10), (20)) t(x)', '{10,20}'],
    withinGroup: true,
    overloads: atFractions(discrete, ['T'], 'boolean'),
  },
  {
    names: ['quantile_cont'],
    summary: '`percentile_cont`, with the value as its first argument.',
    example: ['quantile_cont(x, 0.25) FROM (VALUES (10), (20)) t(x)', '12.5'],
    overloads: atFractions(continuous, INTERPOLATED),
  },
  {
    names: ['quantile_disc', 'quantile'],
    summary: '`percentile_disc`, with the value as its first argument.',
    example: ['quantile_disc(x, 0.75) FROM (VALUES (10), (20)) t(x)', '20'],
    overloads: atFractions(discrete, ['T']),
  },
  {
    names: ['mode'],
    summary: 'The most frequent value; on a tie, the first in order.',
    example: ['mode() WITHIN GROUP (ORDER BY x) FROM (VALUES (1), (2), (2)) t(x)', '2'],
    withinGroup: true,
    overloads: [
      { parameters: ['T', 'boolean'], returns: firstType, implement: mostFrequent },
      { parameters: ['T'], returns: firstType, implement: mostFrequent },
    ],
  },
];
