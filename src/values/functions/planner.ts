import { comparator } from '../compare.js';
import type { CallSite, FunctionDescriptor, Overload } from '../descriptors.js';
import { SluiceError, unsupported } from '../errors.js';
import { absolute, exactToString, powerOfTen } from '../exact.js';
import { chooseOverload } from '../overloads.js';
import { BOOLEAN, type Exact, MAX_DIGITS, type SqlType, scaleOf, typeName, type Value } from '../types.js';
import { fallible, firstType } from './define.js';

// Functions that the binder and the planner call. They are not part of the language.

type Lookup = (name: string) => FunctionDescriptor | undefined;
type List = readonly Value[];
type Test = (a: Value, b: Value) => boolean;

function operatorTest(find: Lookup, symbol: string, { types: [type], settings }: CallSite): Test {
  const overloads = find(symbol)?.overloads ?? [];
  const chosen = chooseOverload(overloads, [type, type]);
  const overload = chosen?.types.every(({ kind }) => kind === type.kind) ? overloads[chosen.index] : undefined;
  if (overload?.returns !== BOOLEAN) throw unsupported(`${symbol} with ANY or ALL on ${typeName(type)}`);
  return overload.implement({ types: [type, type], constants: [undefined, undefined], settings }, BOOLEAN) as Test;
}

/** Whether a value is among the list's, by binary search. */
function membership(list: List, type: SqlType): (value: Value) => boolean {
  const compare = comparator(type);
  const sorted = list.filter((element) => element !== null).sort(compare);
  return (value) => {
    for (let low = 0, high = sorted.length; low < high; ) {
      const middle = (low + high) >>> 1;
      const order = compare(sorted[middle], value);
      if (order === 0) return true;
      if (order < 0) low = middle + 1;
      else high = middle;
    }
    return false;
  };
}

/** `decisive` is the outcome for one element that settles the whole: true for ANY, false for ALL. */
function quantified(find: Lookup, decisive: boolean): Overload[] {
  const implement: Overload['implement'] = (site) => {
    const symbol = String(site.constants[2]);
    const constant = site.constants[1] as List | null | undefined;
    if (constant?.length && symbol === (decisive ? '=' : '<>')) {
      const contains = membership(constant, site.types[0]);
      const otherwise = constant.includes(null) ? null : !decisive;
      return (value: Value) => (value === null ? null : contains(value) ? decisive : otherwise);
    }
    // One test for each element of a constant list, so that each keeps its compiled pattern.
    const shared = operatorTest(find, symbol, site);
    const tests = constant?.map(() => operatorTest(find, symbol, site));
    return (value: Value, list: List | null) => {
      if (list === null) return null;
      let result: boolean | null = !decisive;
      for (let i = 0; i < list.length; i++) {
        if (value === null || list[i] === null) result = null;
        else if ((tests ? tests[i] : shared)(value, list[i]) === decisive) return decisive;
      }
      return result;
    };
  };
  return [{ parameters: ['T', 'T[]', 'text'], returns: BOOLEAN, takesNulls: true, implement }];
}

function precisionCheck({ types }: CallSite) {
  const scale = scaleOf(types[0]);
  return (value: Exact, precision: Exact) => {
    if (absolute(value) < powerOfTen(Math.min(Number(precision), MAX_DIGITS))) return value;
    const digits = exactToString(value, scale);
    throw new SluiceError('OVERFLOW', `${digits} is out of range for numeric(${precision},${scale})`, {
      value: digits,
    });
  };
}

function singleRow(value: Value, count: Exact | null): Value {
  if (count === null || count <= 1) return value;
  throw new SluiceError('TOO_MANY_ROWS', 'a subquery used as a value returned more than one row', {
    hint: 'Aggregate the rows, add LIMIT 1, or use IN.',
  });
}

export function plannerFunctions(find: Lookup): FunctionDescriptor[] {
  return [
    {
      names: ['compare_any'],
      summary: 'Whether the operator holds for some element.',
      example: ['2 = ANY (ARRAY[1, 2])', 'true'],
      overloads: quantified(find, true),
    },
    {
      names: ['compare_all'],
      summary: 'Whether the operator holds for every element.',
      example: ['2 > ALL (ARRAY[1, 2])', 'false'],
      overloads: quantified(find, false),
    },
    {
      names: ['check_precision'],
      summary: 'The decimal itself, or an error if it has more digits than the precision.',
      example: ['1.5::numeric(3,2)', '1.50'],
      overloads: [{ parameters: ['decimal', 'integer'], returns: firstType, implement: precisionCheck }],
    },
    {
      names: ['single_row'],
      summary: "A subquery's value, or an error if it had more than one row.",
      example: ['(SELECT 1)', '1'],
      overloads: [{ ...fallible(['T', 'integer'], firstType, singleRow), takesNulls: true }],
    },
  ];
}
