import type { CallSite, FunctionDescriptor, Implementation, Overload, Parameter } from '../descriptors.js';
import { quoted, SluiceError } from '../errors.js';
import { jsonKeyPrinter, nullableJsonPrinter } from '../json/building.js';
import { asText, elements, jsonContains, member, members } from '../json/parts.js';
import { jsonKind, scanJson } from '../json/scan.js';
import { jsonPrinter } from '../json-print.js';
import { type Printer, printedBy } from '../print.js';
import { beginText, endText, Text, textOf } from '../text.js';
import { BOOLEAN, type Exact, INTEGER, JSON_TYPE, listOf, type SqlType, TEXT, type Value } from '../types.js';
import { fallible, infallible, invalidArgument } from './define.js';

/** The document may be json, or text that holds JSON. */
function reading(others: readonly Parameter[], returns: SqlType, run: Implementation): Overload[] {
  return (['json', 'text'] as const).map((kind) => fallible([kind, ...others], returns, run));
}

function element(json: Text, index: Exact): Text | null {
  return elements(json)?.at(Number(index)) ?? null;
}

function atPath(json: Text, path: readonly Value[]): Text | null {
  let current: Text | null = path.length === 0 ? scanJson(json) : json;
  for (const step of path) {
    if (current === null || step === null) return null;
    if (jsonKind(current) !== 'array') current = member(current, step instanceof Text ? step : textOf(String(step)));
    else current = /^[+-]?\d+$/.test(String(step)) ? element(current, Number(String(step))) : null;
  }
  return current;
}

function variadic(overloads: readonly Overload[]): Overload[] {
  return overloads.map((overload) => ({ ...overload, variadic: true }));
}

function notA(kind: string, json: Text): never {
  return invalidArgument(`${quoted(json.toString())} is not a JSON ${kind}`);
}

function isValid(text: Text): boolean {
  try {
    scanJson(text);
    return true;
  } catch (error) {
    if (error instanceof SluiceError) return false;
    throw error;
  }
}

function hasKey(json: Text, key: Text): boolean {
  if (jsonKind(json) === 'object') return member(json, key) !== null;
  return jsonContains(json, textOf(JSON.stringify(key.toString())));
}

function merge(a: Text, b: Text): Text {
  const [first, second] = [members(a), members(b)];
  if (!first || !second) return textOf(`[${[a, b].flatMap((json) => elements(json) ?? scanJson(json)).join(', ')}]`);
  const pairs = Array.from(new Map([...first, ...second]), ([key, value]) => `${JSON.stringify(key)}: ${value}`);
  return textOf(`{${pairs.join(', ')}}`);
}

function building(brackets: '[]' | '{}'): Overload[] {
  const isObject = brackets === '{}';
  const implement = ({ types, settings }: CallSite) => {
    if (isObject && types.length % 2 !== 0) invalidArgument('json_build_object needs a value after each key');
    const isKey = (i: number) => isObject && i % 2 === 0;
    const printers: Printer[] = types.map((type, i) =>
      (isKey(i) ? jsonKeyPrinter : nullableJsonPrinter)(type, settings),
    );
    return (...values: never[]) => {
      const out = beginText();
      out.string(brackets[0]);
      for (let i = 0; i < values.length; i++) {
        if (i > 0) out.string(isKey(i - 1) ? ' : ' : ', ');
        printers[i](out, values[i]);
      }
      out.string(brackets[1]);
      return endText();
    };
  };
  return [
    { parameters: [], returns: JSON_TYPE, implement },
    { parameters: ['any'], variadic: true, returns: JSON_TYPE, takesNulls: true, implement },
  ];
}

export const jsonFunctions: readonly FunctionDescriptor[] = [
  {
    names: ['->'],
    summary: "An object's member, or an array's element counted from 0 or, if negative, from the end.",
    example: [`'{"a": [1, 2]}'::json -> 'a'`, '[1, 2]'],
    overloads: [...reading(['text'], JSON_TYPE, member), ...reading(['integer'], JSON_TYPE, element)],
  },
  {
    names: ['->>'],
    summary: 'The same as text: a string loses its quotes, and null is NULL.',
    example: [`'{"user": "ann"}'::json ->> 'user'`, 'ann'],
    overloads: [
      ...reading(['text'], TEXT, (json: Text, key: Text) => asText(member(json, key))),
      ...reading(['integer'], TEXT, (json: Text, index: Exact) => asText(element(json, index))),
    ],
  },
  {
    names: ['#>'],
    summary: 'The value at a path of keys and indexes.',
    example: [`'{"a": [{"b": "x"}]}'::json #> '{a,0,b}'`, '"x"'],
    overloads: reading(['list'], JSON_TYPE, atPath),
  },
  {
    names: ['#>>'],
    summary: 'The value at a path, as text.',
    example: [`'{"a": [{"b": "x"}]}'::json #>> '{a,0,b}'`, 'x'],
    overloads: reading(['list'], TEXT, (json: Text, path: Value[]) => asText(atPath(json, path))),
  },
  {
    names: ['json_extract_path', 'jsonb_extract_path'],
    summary: 'The value at the path that the other arguments give.',
    example: [`json_extract_path('{"a": {"b": 1}}', 'a')`, '{"b": 1}'],
    overloads: variadic(reading(['text'], JSON_TYPE, (json: Text, ...path: Text[]) => atPath(json, path))),
  },
  {
    names: ['json_extract_path_text', 'jsonb_extract_path_text'],
    summary: 'The same as text.',
    example: [`json_extract_path_text('{"a": {"b": 1}}', 'a', 'b')`, '1'],
    overloads: variadic(reading(['text'], TEXT, (json: Text, ...path: Text[]) => asText(atPath(json, path)))),
  },
  {
    names: ['json_array_length', 'jsonb_array_length'],
    summary: 'The number of elements in an array.',
    example: [`json_array_length('[1, [2, 3]]')`, '2'],
    overloads: reading([], INTEGER, (json: Text) => (elements(json) ?? notA('array', json)).length),
  },
  {
    names: ['json_elements'],
    summary: "An array's elements as a list, for `unnest`.",
    example: [`json_elements('[1, 2]')`, '{1,2}'],
    overloads: reading([], listOf(JSON_TYPE), (json: Text) => elements(json) ?? notA('array', json)),
  },
  {
    names: ['json_keys'],
    summary: "An object's keys as a list.",
    example: [`json_keys('{"a": 1, "b": 2}')`, '{a,b}'],
    overloads: reading([], listOf(TEXT), (json: Text) =>
      Array.from((members(json) ?? notA('object', json)).keys(), textOf),
    ),
  },
  {
    names: ['json_typeof', 'jsonb_typeof'],
    summary: 'One of object, array, string, number, boolean and null.',
    example: [`json_typeof('1.5')`, 'number'],
    overloads: reading([], TEXT, (json: Text) => textOf(jsonKind(scanJson(json)))),
  },
  {
    names: ['json_valid'],
    summary: 'Whether a text is JSON.',
    example: [`json_valid('{"a": }')`, 'false'],
    overloads: [infallible(['text'], BOOLEAN, isValid), infallible(['json'], BOOLEAN, isValid)],
  },
  {
    names: ['jsonb_exists'],
    summary: "Whether an object has a key, or an array a string. It is PostgreSQL's `?`.",
    example: [`jsonb_exists('{"a": null}', 'a')`, 'true'],
    overloads: reading(['text'], BOOLEAN, hasKey),
  },
  {
    names: ['@>'],
    summary: 'Whether the first document holds all that the second does.',
    example: [`'{"a": 1, "b": 2}'::jsonb @> '{"a": 1}'`, 'true'],
    overloads: reading(['json'], BOOLEAN, jsonContains),
  },
  {
    names: ['<@'],
    summary: 'Whether the second document holds all that the first does.',
    example: [`'[3]'::jsonb <@ '[1, 2]'`, 'false'],
    overloads: [fallible(['json', 'json'], BOOLEAN, (inner: Text, outer: Text) => jsonContains(outer, inner))],
  },
  {
    names: ['||'],
    summary: "Merges two objects, the second's members winning, or joins two arrays.",
    example: [`'{"a": 1}'::jsonb || '{"b": 2}'`, '{"a": 1, "b": 2}'],
    overloads: [fallible(['json', 'json'], JSON_TYPE, merge)],
  },
  {
    names: ['to_json', 'to_jsonb', 'array_to_json'],
    summary: 'A value as JSON.',
    example: [`to_json(ARRAY['a', 'b'])`, '["a","b"]'],
    overloads: [
      {
        parameters: ['any'],
        returns: JSON_TYPE,
        infallible: true,
        implement: ({ types, settings }) => {
          const print = jsonPrinter(types[0], settings);
          return (value: Value) => printedBy(print, value);
        },
      },
    ],
  },
  {
    names: ['json_build_object', 'jsonb_build_object'],
    summary: 'An object of keys and values given in turn.',
    example: [`json_build_object('a', 1, 'b', NULL)`, '{"a" : 1, "b" : null}'],
    overloads: building('{}'),
  },
  {
    names: ['json_build_array', 'jsonb_build_array'],
    summary: 'An array of the arguments.',
    example: [`json_build_array(1, 'a')`, '[1, "a"]'],
    overloads: building('[]'),
  },
];
