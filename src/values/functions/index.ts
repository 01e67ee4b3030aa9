import { byName, type Family } from '../catalog.js';
import type { FunctionDescriptor } from '../descriptors.js';
import { timeFunctions } from '../time/functions.js';
import { arithmeticFunctions } from './arithmetic.js';
import { comparisonFunctions } from './comparison.js';
import { likeFunctions } from './like.js';
import { listFunctions } from './lists.js';
import { plannerFunctions } from './planner.js';
import { roundingFunctions } from './rounding.js';
import { substringFunctions } from './substrings.js';
import { textBuildingFunctions } from './text-building.js';

export const functionFamilies: readonly Family<FunctionDescriptor>[] = [
  { title: 'Comparison', descriptors: comparisonFunctions },
  { title: 'Numbers', descriptors: [...arithmeticFunctions, ...roundingFunctions] },
  { title: 'Text', descriptors: [...substringFunctions, ...textBuildingFunctions] },
  { title: 'Patterns', descriptors: likeFunctions },
  { title: 'Dates and times', descriptors: timeFunctions },
  { title: 'Lists', descriptors: listFunctions },
];

const documented = byName(functionFamilies.flatMap((family) => family.descriptors));
const internal = byName(plannerFunctions(findFunction));

/** By its name in lower case, or an operator's symbol. */
export function findFunction(name: string): FunctionDescriptor | undefined {
  return documented.get(name) ?? internal.get(name);
}

/** Every name in the reference. */
export function functionNames(): string[] {
  return [...documented.keys()];
}
