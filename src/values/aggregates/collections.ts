import type { Accumulator, AggregateDescriptor, AggregateOverload, CallSite } from '../descriptors.js';
import { constantText, firstType, limitSize } from '../functions/define.js';
import { jsonKeyPrinter, nullableJsonPrinter } from '../json/building.js';
import { jsonListPrinter } from '../json-print.js';
import { printedBy } from '../print.js';
import { beginText, endText, type Text, textOf } from '../text.js';
import { JSON_TYPE, listOf, type Value } from '../types.js';
import { gather, gathered, kept, mergeGathered } from './slots.js';

// Aggregates that keep every row, in order.

function collecting(add: Accumulator['add'], finish: (values: readonly Value[]) => Value): Accumulator {
  return {
    width: 1,
    add,
    merge: mergeGathered,
    result: (states, at) => {
      const values = gathered(states, at);
      return values ? finish(values) : null;
    },
  };
}

const addOne: Accumulator['add'] = (states, at, value: Value) => gather(states, at, kept(value));

/** Gathers a separator before each value. The first is left out of the result. */
function joining(site: CallSite): Accumulator {
  const constant = site.types.length === 1 ? textOf(',') : constantText(site, 1)?.keep();
  return collecting(
    (states, at, value: Text | null, separator: Text | null) => {
      if (value === null) return;
      gather(states, at, constant ?? kept(separator));
      gather(states, at, value.keep());
    },
    (parts) => {
      const out = beginText();
      for (let i = 1; i < parts.length; i++) {
        if (parts[i] !== null) out.text(parts[i] as Text);
        limitSize('string_agg', out.end - out.start);
      }
      return endText();
    },
  );
}

function jsonArray({ types, settings }: CallSite): Accumulator {
  const print = jsonListPrinter(types[0], settings, ', ');
  return collecting(addOne, (values) => printedBy(print, values));
}

function jsonObject({ types, settings }: CallSite): Accumulator {
  const [printKey, printValue] = [jsonKeyPrinter(types[0], settings), nullableJsonPrinter(types[1], settings)];
  return collecting(
    (states, at, key: never, value: never) => {
      const out = beginText();
      printKey(out, key);
      out.string(' : ');
      printValue(out, value);
      gather(states, at, endText());
    },
    (pairs) => textOf(`{ ${pairs.join(', ')} }`),
  );
}

function inOrder(overload: AggregateOverload): AggregateOverload {
  return { ...overload, takesNulls: true, orderSensitive: true };
}

export const collectionAggregates: readonly AggregateDescriptor[] = [
  {
    names: ['string_agg'],
    summary: 'The texts that are not NULL, with a separator between them: a comma by default.',
    example: [`string_agg(x, '-' ORDER BY x) FROM (VALUES ('b'), ('a')) t(x)`, 'a-b'],
    overloads: ([['text', 'text'], ['text'], ['bytea', 'bytea']] as const).map((parameters) =>
      inOrder({ parameters, returns: firstType, implement: joining }),
    ),
  },
  {
    names: ['array_agg', 'list'],
    summary: 'The values as a list, NULLs included.',
    example: ['array_agg(x ORDER BY x) FROM (VALUES (2), (1)) t(x)', '{1,2}'],
    overloads: [
      inOrder({
        parameters: ['T'],
        returns: ({ types }) => listOf(types[0]),
        implement: () => collecting(addOne, (values) => [...values]),
      }),
    ],
  },
  {
    names: ['json_agg', 'jsonb_agg'],
    summary: 'The values as a JSON array.',
    example: ['json_agg(x ORDER BY x) FROM (VALUES (2), (1)) t(x)', '[1, 2]'],
    overloads: [inOrder({ parameters: ['any'], returns: JSON_TYPE, implement: jsonArray })],
  },
  {
    names: ['json_object_agg', 'jsonb_object_agg'],
    summary: 'Keys and values as a JSON object.',
    example: [`json_object_agg(k, v) FROM (VALUES ('a', 1)) t(k, v)`, '{ "a" : 1 }'],
    overloads: [inOrder({ parameters: ['any', 'any'], returns: JSON_TYPE, implement: jsonObject })],
  },
];
