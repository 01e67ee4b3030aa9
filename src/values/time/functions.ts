import type { FunctionDescriptor } from '../descriptors.js';
import { arithmeticFunctions } from './arithmetic.js';
import { clockFunctions } from './clock.js';
import { constructFunctions } from './construct.js';
import { extractFunctions } from './extract.js';
import { formattingFunctions } from './formatting.js';
import { spanFunctions } from './spans.js';
import { truncateFunctions } from './truncate.js';

export const timeFunctions: readonly FunctionDescriptor[] = [
  ...arithmeticFunctions,
  ...clockFunctions,
  ...extractFunctions,
  ...truncateFunctions,
  ...spanFunctions,
  ...constructFunctions,
  ...formattingFunctions,
];
