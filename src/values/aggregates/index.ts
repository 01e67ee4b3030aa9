import { byName } from '../catalog.js';
import type { AggregateDescriptor } from '../descriptors.js';
import { choiceAggregates } from './choices.js';
import { sumAggregates } from './sums.js';

export const aggregates: readonly AggregateDescriptor[] = [...sumAggregates, ...choiceAggregates];

const named = byName(aggregates);

/** By its name in lower case. */
export function findAggregate(name: string): AggregateDescriptor | undefined {
  return named.get(name);
}

export function aggregateNames(): string[] {
  return [...named.keys()];
}
