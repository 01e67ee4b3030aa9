import { forEachPart, forward, Needle } from '../characters.js';
import { comparator, withNullsLast } from '../compare.js';
import type { CallSite, FunctionDescriptor, Overload, Signature } from '../descriptors.js';
import { partPrinter } from '../print.js';
import { beginText, endText, equalText, Text } from '../text.js';
import { BOOLEAN, type Exact, INTEGER, listOf, type SqlType, TEXT, UNKNOWN, type Value } from '../types.js';
import { elementType, firstType, infallible, limitSize } from './define.js';

type List = readonly Value[];
type Equal = (a: Value, b: Value) => boolean;

function withNulls(overload: Overload): Overload {
  return { ...overload, takesNulls: true };
}

/** An overload that compares the elements of its first argument, with NULL equal to NULL. */
function comparingElements(
  parameters: Signature['parameters'],
  returns: Signature['returns'],
  implement: (equal: Equal) => (list: never, other: never, more: never) => Value,
): Overload {
  return {
    parameters,
    returns,
    infallible: true,
    implement: ({ types }) => {
      const compare = withNullsLast(comparator(elementType(types[0])));
      return implement((a, b) => compare(a, b) === 0);
    },
  };
}

function holds(list: List, value: Value, equal: Equal): boolean {
  return value !== null && list.some((element) => equal(element, value));
}

function depthOf(type: SqlType): number {
  return type.kind === 'list' ? 1 + depthOf(type.element) : 0;
}

function flattened(list: List): Value[] {
  return list.flatMap((element) => (Array.isArray(element) ? flattened(element) : [element]));
}

/** NULL where there is no such dimension, or it is empty. */
function lengthAlong(list: List, dimension: Exact): number | null {
  if (dimension > 1) return Array.isArray(list[0]) ? lengthAlong(list[0], Number(dimension) - 1) : null;
  return dimension === 1 && list.length > 0 ? list.length : null;
}

function joining({ types, settings }: CallSite) {
  let element = types[0];
  for (let depth = depthOf(element); depth > 0; depth--) element = elementType(element);
  const print = partPrinter(element, settings);
  return (list: List | null, separator: Text | null, nullText: Text | null = null) => {
    if (list === null || separator === null) return null;
    const out = beginText();
    const shown = flattened(list).filter((value) => value !== null || nullText !== null);
    for (const [i, value] of shown.entries()) {
      if (i > 0) out.text(separator);
      if (value !== null) print(out, value as never);
      else if (nullText) out.text(nullText);
      limitSize('array_to_string', out.end - out.start);
    }
    return endText();
  };
}

function split(text: Text | null, separator: Text | null, nullText: Text | null = null): Value {
  if (text === null) return null;
  const parts: Value[] = [];
  const add = (part: Text) => parts.push(nullText && equalText(part, nullText) ? null : part);
  if (separator === null) {
    for (let at = text.start; at < text.end; at = forward(text, at, 1)) {
      add(new Text(text.bytes, at, forward(text, at, 1)));
    }
  } else if (text.start < text.end) {
    if (separator.start === separator.end) add(text);
    else forEachPart(text, new Needle(separator), add);
  }
  return parts;
}

const concatenate = withNulls(
  infallible(['T[]', 'T[]'], firstType, (a: List | null, b: List | null) => (a && b ? [...a, ...b] : (a ?? b))),
);
const append = withNulls(
  infallible(['T[]', 'T'], firstType, (list: List | null, value: Value) => [...(list ?? []), value]),
);
const prepend = withNulls(
  infallible(
    ['T', 'T[]'],
    ({ types }) => types[1],
    (value: Value, list: List | null) => [value, ...(list ?? [])],
  ),
);

export const listFunctions: readonly FunctionDescriptor[] = [
  {
    names: ['list_value'],
    summary: 'A list of the arguments: `[a, b]` or `ARRAY[a, b]`.',
    example: ['ARRAY[1, NULL, 3]', '{1,NULL,3}'],
    overloads: [
      infallible([], listOf(UNKNOWN), () => []),
      {
        ...infallible(
          ['T'],
          ({ types }) => listOf(types[0]),
          (...values: Value[]) => values,
        ),
        variadic: true,
        takesNulls: true,
      },
    ],
  },
  {
    names: ['list_element'],
    summary: '`list[i]`, counting from 1. NULL outside the list.',
    example: ['(ARRAY[10, 20])[2]', '20'],
    overloads: [
      infallible(
        ['list', 'integer'],
        ({ types }) => elementType(types[0]),
        (list: List, index: Exact) => (index >= 1 && index <= list.length ? list[Number(index) - 1] : null),
      ),
    ],
  },
  {
    names: ['list_slice'],
    summary: '`list[from:to]`, with both ends included. Without `to`, the rest of the list.',
    example: ['(ARRAY[10, 20, 30])[2:3]', '{20,30}'],
    overloads: [['integer', 'integer'] as const, ['integer'] as const].map((bounds) =>
      infallible(['list', ...bounds], firstType, (list: List, from: Exact, to: Exact = list.length) =>
        list.slice(Math.max(Number(from) - 1, 0), Math.max(Number(to), 0)),
      ),
    ),
  },
  {
    names: ['cardinality'],
    summary: 'The number of elements, those of inner lists included.',
    example: ['cardinality(ARRAY[1, 2, 3])', '3'],
    overloads: [infallible(['list'], INTEGER, (list: List) => flattened(list).length)],
  },
  {
    names: ['array_length', 'array_upper'],
    summary: 'The length along a dimension, the first by default. NULL for an empty list.',
    example: ['array_length(ARRAY[1, 2, 3], 1)', '3'],
    overloads: [
      infallible(['list', 'integer'], INTEGER, lengthAlong),
      infallible(['list'], INTEGER, (list: List) => lengthAlong(list, 1)),
    ],
  },
  {
    names: ['array_lower'],
    summary: 'The first index along a dimension: 1, or NULL for an empty list.',
    example: ['array_lower(ARRAY[5], 1)', '1'],
    overloads: [
      infallible(['list', 'integer'], INTEGER, (list: List, dimension: Exact) => lengthAlong(list, dimension) && 1),
    ],
  },
  {
    names: ['||'],
    summary: 'Joins two lists, or a list and an element.',
    example: ['ARRAY[1, 2] || 3', '{1,2,3}'],
    overloads: [concatenate, append, prepend],
  },
  {
    names: ['array_cat'],
    summary: 'Joins two lists.',
    example: ['array_cat(ARRAY[1], ARRAY[2, 3])', '{1,2,3}'],
    overloads: [concatenate],
  },
  {
    names: ['array_append'],
    summary: 'Adds an element at the end.',
    example: ['array_append(ARRAY[1], 2)', '{1,2}'],
    overloads: [append],
  },
  {
    names: ['array_prepend'],
    summary: 'Adds an element at the start.',
    example: ['array_prepend(1, ARRAY[2])', '{1,2}'],
    overloads: [prepend],
  },
  {
    names: ['array_position'],
    summary: 'The index of the first equal element, or NULL.',
    example: [`array_position(ARRAY['a', 'b'], 'b')`, '2'],
    overloads: [
      withNulls(
        comparingElements(
          ['T[]', 'T'],
          INTEGER,
          (equal) => (list: List | null, value: Value) =>
            (list ?? []).findIndex((element) => equal(element, value)) + 1 || null,
        ),
      ),
    ],
  },
  {
    names: ['array_remove'],
    summary: 'The list without the elements equal to a value.',
    example: ['array_remove(ARRAY[1, NULL, 2], NULL)', '{1,2}'],
    overloads: [
      withNulls(
        comparingElements(
          ['T[]', 'T'],
          firstType,
          (equal) => (list: List | null, value: Value) => list?.filter((element) => !equal(element, value)) ?? null,
        ),
      ),
    ],
  },
  {
    names: ['array_replace'],
    summary: 'The list with each element equal to one value replaced by another.',
    example: ['array_replace(ARRAY[1, 2, 1], 1, 9)', '{9,2,9}'],
    overloads: [
      withNulls(
        comparingElements(
          ['T[]', 'T', 'T'],
          firstType,
          (equal) => (list: List | null, from: Value, to: Value) =>
            list?.map((element) => (equal(element, from) ? to : element)) ?? null,
        ),
      ),
    ],
  },
  {
    names: ['array_reverse'],
    summary: 'The elements in reverse order.',
    example: ['array_reverse(ARRAY[1, 2])', '{2,1}'],
    overloads: [infallible(['list'], firstType, (list: List) => list.toReversed())],
  },
  {
    names: ['array_sort'],
    summary: 'The elements in ascending order, NULLs last.',
    example: ['array_sort(ARRAY[3, NULL, 1])', '{1,3,NULL}'],
    overloads: [
      {
        parameters: ['list'],
        returns: firstType,
        infallible: true,
        implement: ({ types }) => {
          const compare = withNullsLast(comparator(elementType(types[0])));
          return (list: List) => list.toSorted(compare);
        },
      },
    ],
  },
  {
    names: ['list_contains', 'array_contains'],
    summary: 'Whether the list holds a value.',
    example: ['list_contains(ARRAY[1, 2], 2)', 'true'],
    overloads: [
      comparingElements(['T[]', 'T'], BOOLEAN, (equal) => (list: List, value: Value) => holds(list, value, equal)),
    ],
  },
  {
    names: ['@>'],
    summary: 'Whether the first list holds every element of the second.',
    example: ['ARRAY[1, 2, 3] @> ARRAY[3, 1]', 'true'],
    overloads: [
      comparingElements(['T[]', 'T[]'], BOOLEAN, (equal) => (a: List, b: List) => b.every((x) => holds(a, x, equal))),
    ],
  },
  {
    names: ['<@'],
    summary: 'Whether every element of the first list is in the second.',
    example: ['ARRAY[4] <@ ARRAY[1, 2]', 'false'],
    overloads: [
      comparingElements(['T[]', 'T[]'], BOOLEAN, (equal) => (a: List, b: List) => a.every((x) => holds(b, x, equal))),
    ],
  },
  {
    names: ['&&'],
    summary: 'Whether two lists have an element in common.',
    example: ['ARRAY[1, 2] && ARRAY[2, 3]', 'true'],
    overloads: [
      comparingElements(['T[]', 'T[]'], BOOLEAN, (equal) => (a: List, b: List) => a.some((x) => holds(b, x, equal))),
    ],
  },
  {
    names: ['array_to_string'],
    summary: 'The elements with a separator between them. NULLs are left out, or written as the third argument.',
    example: [`array_to_string(ARRAY[1, NULL, 3], '-', '?')`, '1-?-3'],
    overloads: [
      { parameters: ['list', 'text'], returns: TEXT, takesNulls: true, implement: joining },
      { parameters: ['list', 'text', 'text'], returns: TEXT, takesNulls: true, implement: joining },
    ],
  },
  {
    names: ['string_to_array', 'string_split'],
    summary: 'Splits at a separator, or into characters if it is NULL. Parts equal to the third argument become NULL.',
    example: [`string_to_array('a,b,c', ',')`, '{a,b,c}'],
    overloads: [
      withNulls(infallible(['text', 'text'], listOf(TEXT), split)),
      withNulls(infallible(['text', 'text', 'text'], listOf(TEXT), split)),
    ],
  },
];
