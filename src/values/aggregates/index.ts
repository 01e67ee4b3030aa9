import { byName } from '../catalog.js';
import type { AggregateDescriptor } from '../descriptors.js';
import { choiceAggregates } from './choices.js';
import { collectionAggregates } from './collections.js';
import { quantileAggregates } from './quantiles.js';
import { statisticsAggregates } from './statistics.js';
import { sumAggregates } from './sums.js';

export const aggregates: readonly AggregateDescriptor[] = [
  ...sumAggregates,
  ...choiceAggregates,
  ...collectionAggregates,
  ...quantileAggregates,
  ...statisticsAggregates,
];

const named = byName(aggregates);

/** By its name in lower case. */
export function findAggregate(name: string): AggregateDescriptor | undefined {
  return named.get(name);
}

export function aggregateNames(): string[] {
  return [...named.keys()];
}
