import { byName, type Family } from '../catalog.js';
import type { FunctionDescriptor } from '../descriptors.js';
import { timeFunctions } from '../time/functions.js';
import { arithmeticFunctions } from './arithmetic.js';
import { comparisonFunctions } from './comparison.js';
import { encodingFunctions } from './encodings.js';
import { formatFunctions } from './format.js';
import { jsonFunctions } from './json.js';
import { likeFunctions } from './like.js';
import { listFunctions } from './lists.js';
import { mathFunctions } from './math.js';
import { networkFunctions } from './networks.js';
import { numberFormatFunctions } from './number-format.js';
import { plannerFunctions } from './planner.js';
import { regexFunctions } from './regex.js';
import { roundingFunctions } from './rounding.js';
import { substringFunctions } from './substrings.js';
import { textBuildingFunctions } from './text-building.js';
import { typeFunctions } from './typeof.js';
import { urlFunctions } from './urls.js';

export const functionFamilies: readonly Family<FunctionDescriptor>[] = [
  { title: 'Comparison', descriptors: comparisonFunctions },
  {
    title: 'Numbers',
    descriptors: [...arithmeticFunctions, ...roundingFunctions, ...mathFunctions, ...numberFormatFunctions],
  },
  { title: 'Text', descriptors: [...substringFunctions, ...textBuildingFunctions, ...formatFunctions] },
  { title: 'Patterns', descriptors: [...likeFunctions, ...regexFunctions] },
  { title: 'Dates and times', descriptors: timeFunctions },
  { title: 'Lists', descriptors: listFunctions },
  { title: 'JSON', descriptors: jsonFunctions },
  { title: 'URLs and IP addresses', descriptors: [...urlFunctions, ...networkFunctions] },
  { title: 'Encodings and hashes', descriptors: encodingFunctions },
  { title: 'Types', descriptors: typeFunctions },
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
