import type { Accumulator, AggregateDescriptor, AggregateOverload } from '../descriptors.js';
import { DOUBLE, INTEGER, type SqlType } from '../types.js';

// Means and sums of squared deviations, updated by Welford's method and merged by Chan's:
// no large sums are subtracted, so values far from zero lose nothing.

const COUNT = 0;
const MEAN_X = 1;
const XX = 2;
const MEAN_Y = 3;
const YY = 4;
const XY = 5;

/** Merges one variable, before the count is updated. Gives the distance between the two means. */
function mergeVariable(
  numbers: Float64Array,
  mean: number,
  others: Float64Array,
  otherMean: number,
  count: number,
  share: number,
): number {
  const gap = others[otherMean] - numbers[mean];
  numbers[mean] += gap * share;
  numbers[mean + 1] += others[otherMean + 1] + count * share * gap * gap;
  return gap;
}

function merging(hasTwoVariables: boolean): Accumulator['merge'] {
  return ({ numbers }, at, { numbers: others }, otherAt) => {
    const [count, otherCount] = [numbers[at + COUNT], others[otherAt + COUNT]];
    if (otherCount === 0) return;
    const share = otherCount / (count + otherCount);
    numbers[at + COUNT] += otherCount;
    const gapX = mergeVariable(numbers, at + MEAN_X, others, otherAt + MEAN_X, count, share);
    if (!hasTwoVariables) return;
    const gapY = mergeVariable(numbers, at + MEAN_Y, others, otherAt + MEAN_Y, count, share);
    numbers[at + XY] += others[otherAt + XY] + count * share * gapX * gapY;
  };
}

/** Gives the value's distance from the mean before it. */
function addVariable(numbers: Float64Array, mean: number, count: number, value: number): number {
  const gap = value - numbers[mean];
  numbers[mean] += gap / count;
  numbers[mean + 1] += gap * (value - numbers[mean]);
  return gap;
}

/** `lost` is the degrees of freedom that the estimate gives up: 1 for a sample, 0 for a population. */
function spread(lost: number, finish: (variance: number) => number): AggregateOverload[] {
  const accumulator: Accumulator = {
    width: 3,
    add: ({ numbers }, at, x: number) => {
      addVariable(numbers, at + MEAN_X, ++numbers[at + COUNT], x);
    },
    merge: merging(false),
    result: ({ numbers }, at) =>
      numbers[at + COUNT] > lost ? finish(numbers[at + XX] / (numbers[at + COUNT] - lost)) : null,
  };
  return [{ parameters: ['double'], returns: DOUBLE, implement: () => accumulator }];
}

interface Moments {
  readonly count: number;
  readonly meanX: number;
  readonly meanY: number;
  readonly xx: number;
  readonly yy: number;
  readonly xy: number;
}

const addPair: Accumulator['add'] = ({ numbers }, at, y: number, x: number) => {
  const count = ++numbers[at + COUNT];
  const gapX = addVariable(numbers, at + MEAN_X, count, x);
  addVariable(numbers, at + MEAN_Y, count, y);
  numbers[at + XY] += gapX * (y - numbers[at + MEAN_Y]);
};

function ofPairs(
  name: string,
  summary: string,
  exampleResult: string,
  finish: (moments: Moments) => number | null,
  returns: SqlType = DOUBLE,
): AggregateDescriptor {
  const result: Accumulator['result'] = ({ numbers }, at) => {
    const [count, meanX, meanY, xx, yy, xy] = [COUNT, MEAN_X, MEAN_Y, XX, YY, XY].map((field) => numbers[at + field]);
    return count === 0 && returns === DOUBLE ? null : finish({ count, meanX, meanY, xx, yy, xy });
  };
  const implement = () => ({ width: 6, add: addPair, merge: merging(true), result });
  return {
    names: [name],
    summary,
    example: [`${name}(y, x) FROM (VALUES (3, 1), (7, 3)) t(y, x)`, exampleResult],
    overloads: [{ parameters: ['double', 'double'], returns, implement }],
  };
}

function correlation({ xx, yy, xy }: Moments): number | null {
  if (xx === 0 || yy === 0) return null;
  const product = xx * yy;
  const scale =
    product === 0 || product === Number.POSITIVE_INFINITY ? Math.sqrt(xx) * Math.sqrt(yy) : Math.sqrt(product);
  return Math.min(Math.max(xy / scale, -1), 1);
}

const SAMPLE = 'FROM (VALUES (1), (3), (5)) t(x)';
const POPULATION = 'FROM (VALUES (1), (5)) t(x)';

export const statisticsAggregates: readonly AggregateDescriptor[] = [
  {
    names: ['stddev_samp', 'stddev'],
    summary: 'The standard deviation of a sample.',
    example: [`stddev(x) ${SAMPLE}`, '2'],
    overloads: spread(1, Math.sqrt),
  },
  {
    names: ['stddev_pop'],
    summary: 'The standard deviation of a population.',
    example: [`stddev_pop(x) ${POPULATION}`, '2'],
    overloads: spread(0, Math.sqrt),
  },
  {
    names: ['var_samp', 'variance'],
    summary: 'The variance of a sample.',
    example: [`variance(x) ${SAMPLE}`, '4'],
    overloads: spread(1, (variance) => variance),
  },
  {
    names: ['var_pop'],
    summary: 'The variance of a population.',
    example: [`var_pop(x) ${POPULATION}`, '4'],
    overloads: spread(0, (variance) => variance),
  },
  ofPairs('corr', "Pearson's correlation coefficient.", '1', correlation),
  ofPairs('covar_samp', 'The covariance of a sample.', '4', ({ xy, count }) => (count > 1 ? xy / (count - 1) : null)),
  ofPairs('covar_pop', 'The covariance of a population.', '2', ({ xy, count }) => xy / count),
  ofPairs('regr_slope', 'The slope of the least-squares line of y on x.', '2', ({ xx, xy }) =>
    xx === 0 ? null : xy / xx,
  ),
  ofPairs('regr_intercept', "That line's y where x is 0.", '1', ({ meanX, meanY, xx, xy }) =>
    xx === 0 ? null : meanY - (meanX * xy) / xx,
  ),
  ofPairs('regr_r2', "The share of y's variance that the line explains.", '1', (moments) =>
    moments.xx === 0 ? null : (correlation(moments) ?? 1) ** 2,
  ),
  ofPairs('regr_count', 'The number of rows in which neither is NULL.', '2', ({ count }) => count, INTEGER),
  ofPairs('regr_avgx', 'The mean of x in those rows.', '2', ({ meanX }) => meanX),
  ofPairs('regr_avgy', 'The mean of y in those rows.', '5', ({ meanY }) => meanY),
  ofPairs('regr_sxx', 'The sum of the squared deviations of x.', '2', ({ xx }) => xx),
  ofPairs('regr_syy', 'The sum of the squared deviations of y.', '8', ({ yy }) => yy),
  ofPairs('regr_sxy', 'The sum of the products of the deviations.', '4', ({ xy }) => xy),
];
