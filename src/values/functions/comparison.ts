import { comparator, compareDoubles } from '../compare.js';
import type { FunctionDescriptor, Implementation, Overload } from '../descriptors.js';
import { compareText, equalText, type Text } from '../text.js';
import { BOOLEAN, type Exact, type SqlType, storageOf, type Value } from '../types.js';
import { firstType, infallible } from './define.js';

/** One comparison, spelled out for each way of holding a value so that each inlines with its own type feedback. */
interface Comparison {
  readonly exact: (a: Exact, b: Exact) => boolean;
  readonly double: (a: number, b: number) => boolean;
  readonly text: (a: Text, b: Text) => boolean;
  readonly order: (order: number) => boolean;
}

type Test = (a: Value, b: Value) => boolean;

const EQUAL: Comparison = {
  exact: (a, b) => a === b,
  double: (a, b) => a === b || (Number.isNaN(a) && Number.isNaN(b)),
  text: equalText,
  order: (order) => order === 0,
};

function testFor(comparison: Comparison, type: SqlType): Test {
  if (type.kind === 'double') return comparison.double as Test;
  const storage = storageOf(type);
  if (storage !== 'packed') return (storage === 'text' ? comparison.text : comparison.exact) as Test;
  const compare = comparator(type);
  return (a, b) => comparison.order(compare(a, b));
}

function comparing(comparison: Comparison): Overload[] {
  const implement: Overload['implement'] = ({ types }) => testFor(comparison, types[0]);
  return [{ parameters: ['T', 'T'], returns: BOOLEAN, infallible: true, implement }];
}

/** `sign` is 1 for the greatest and -1 for the least. */
function extreme(sign: number): Overload[] {
  const implement: Overload['implement'] = ({ types }): Implementation => {
    const compare = comparator(types[0]);
    const better = (a: Value, b: Value) => (a === null || (b !== null && sign * compare(b, a) > 0) ? b : a);
    return types.length === 2 ? better : (...values: Value[]) => values.reduce(better);
  };
  return [{ parameters: ['T'], variadic: true, returns: firstType, takesNulls: true, infallible: true, implement }];
}

export const comparisonFunctions: readonly FunctionDescriptor[] = [
  {
    names: ['='],
    summary: 'Equal.',
    example: ['1.50 = 1.5', 'true'],
    overloads: comparing(EQUAL),
  },
  {
    names: ['<>', '!='],
    summary: 'Not equal.',
    example: [`'a' <> 'A'`, 'true'],
    overloads: comparing({
      exact: (a, b) => a !== b,
      double: (a, b) => compareDoubles(a, b) !== 0,
      text: (a, b) => !equalText(a, b),
      order: (order) => order !== 0,
    }),
  },
  {
    names: ['<'],
    summary: 'Less than. Text compares by code point, and NaN is the largest double.',
    example: [`'Z' < 'a'`, 'true'],
    overloads: comparing({
      exact: (a, b) => a < b,
      double: (a, b) => !(a >= b || Number.isNaN(a)),
      text: (a, b) => compareText(a, b) < 0,
      order: (order) => order < 0,
    }),
  },
  {
    names: ['<='],
    summary: 'Less than or equal.',
    example: ['2 <= 2', 'true'],
    overloads: comparing({
      exact: (a, b) => a <= b,
      double: (a, b) => a <= b || Number.isNaN(b),
      text: (a, b) => compareText(a, b) <= 0,
      order: (order) => order <= 0,
    }),
  },
  {
    names: ['>'],
    summary: 'Greater than.',
    example: ['2 > 10', 'false'],
    overloads: comparing({
      exact: (a, b) => a > b,
      double: (a, b) => !(a <= b || Number.isNaN(b)),
      text: (a, b) => compareText(a, b) > 0,
      order: (order) => order > 0,
    }),
  },
  {
    names: ['>='],
    summary: 'Greater than or equal.',
    example: ['2.5 >= 2', 'true'],
    overloads: comparing({
      exact: (a, b) => a >= b,
      double: (a, b) => a >= b || Number.isNaN(a),
      text: (a, b) => compareText(a, b) >= 0,
      order: (order) => order >= 0,
    }),
  },
  {
    names: ['not'],
    summary: 'NOT.',
    example: ['NOT true', 'false'],
    overloads: [infallible(['boolean'], BOOLEAN, (value: boolean) => !value)],
  },
  {
    names: ['is_null'],
    summary: 'IS NULL.',
    example: ['NULL IS NULL', 'true'],
    overloads: [{ ...infallible(['any'], BOOLEAN, (value: Value) => value === null), takesNulls: true }],
  },
  {
    names: ['is_distinct_from'],
    summary: 'IS DISTINCT FROM: not equal, with NULL as a value like any other.',
    example: ['1 IS DISTINCT FROM NULL', 'true'],
    overloads: [
      {
        parameters: ['T', 'T'],
        returns: BOOLEAN,
        takesNulls: true,
        infallible: true,
        implement: ({ types }) => {
          const equal = testFor(EQUAL, types[0]);
          return (a: Value, b: Value) => (a === null || b === null ? a !== b : !equal(a, b));
        },
      },
    ],
  },
  {
    names: ['nullif'],
    summary: 'NULL if the two are equal, else the first.',
    example: [`coalesce(nullif('-', '-'), 'none')`, 'none'],
    overloads: [
      {
        parameters: ['T', 'T'],
        returns: firstType,
        takesNulls: true,
        infallible: true,
        implement: ({ types }) => {
          const equal = testFor(EQUAL, types[0]);
          return (a: Value, b: Value) => (a !== null && b !== null && equal(a, b) ? null : a);
        },
      },
    ],
  },
  {
    names: ['greatest'],
    summary: 'The largest argument that is not NULL.',
    example: ['greatest(1, NULL, 3)', '3'],
    overloads: extreme(1),
  },
  {
    names: ['least'],
    summary: 'The smallest argument that is not NULL.',
    example: ['least(2, 1.5)', '1.5'],
    overloads: extreme(-1),
  },
];
