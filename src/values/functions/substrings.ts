import { backward, byteLength, countCharacters, forEachPart, forward, Needle } from '../characters.js';
import type { FunctionDescriptor, Overload } from '../descriptors.js';
import { Text } from '../text.js';
import { BOOLEAN, BYTEA, type Exact, INTEGER, TEXT } from '../types.js';
import { fallible, infallible, invalidArgument } from './define.js';

// Functions that measure a text, search it, or give a window on it. None copies a byte.

const SPACE = 0x20;

function rest(text: Text, from: Exact): Text {
  return new Text(text.bytes, forward(text, text.start, Number(from) - 1), text.end);
}

/** How many of the `count` places from `from` on are at 1 or later. */
function countFromOne(from: Exact, count: Exact): number {
  if (count < 0) invalidArgument(`a substring cannot have the negative length ${count}`);
  return Number(count) + Math.min(Number(from) - 1, 0);
}

export function substring(text: Text, from: Exact, count: Exact): Text {
  const start = forward(text, text.start, Number(from) - 1);
  return new Text(text.bytes, start, forward(text, start, countFromOne(from, count)));
}

function subBytes({ bytes, start, end }: Text, from: Exact, count: Exact = Number.MAX_SAFE_INTEGER): Text {
  const first = Math.min(start + Math.max(Number(from) - 1, 0), end);
  return new Text(bytes, first, Math.min(first + Math.max(countFromOne(from, count), 0), end));
}

function left(text: Text, count: Exact): Text {
  const end = count < 0 ? backward(text, text.end, -Number(count)) : forward(text, text.start, Number(count));
  return new Text(text.bytes, text.start, end);
}

function right(text: Text, count: Exact): Text {
  const start = count < 0 ? forward(text, text.start, -Number(count)) : backward(text, text.end, Number(count));
  return new Text(text.bytes, start, text.end);
}

function offsetOf(text: Text, part: Text): number {
  return new Needle(part).find(text.bytes.view, text.start, text.end);
}

function position(text: Text, part: Text): number {
  const found = offsetOf(text, part);
  return found < 0 ? 0 : countCharacters(text, text.start, found) + 1;
}

function splitPart(text: Text, separator: Text, field: Exact): Text {
  const { bytes, end } = text;
  const needle = new Needle(separator);
  if (field === 0) invalidArgument('split_part counts fields from 1, or from -1 for the last, and has no field 0');
  if (needle.length === 0) return field === 1 || field === -1 ? text : new Text(bytes, end, end);
  let before = field < 0 ? countParts(text, needle) + Number(field) : Number(field) - 1;
  for (let start = text.start; before >= 0; before--) {
    const found = needle.find(bytes.view, start, end);
    if (before === 0) return new Text(bytes, start, found < 0 ? end : found);
    if (found < 0) break;
    start = found + needle.length;
  }
  return new Text(bytes, end, end);
}

function countParts(text: Text, separator: Needle): number {
  let count = 0;
  forEachPart(text, separator, () => count++);
  return count;
}

function trimming(atStart: boolean, atEnd: boolean): Overload[] {
  const trimSpaces = ({ bytes, start, end }: Text) => {
    let first = start;
    let last = end;
    while (atStart && first < last && bytes.buffer[first] === SPACE) first++;
    while (atEnd && last > first && bytes.buffer[last - 1] === SPACE) last--;
    return new Text(bytes, first, last);
  };
  const trimCharacters = (text: Text, characters: Text) => {
    const isListed = (start: number, end: number) => offsetOf(characters, new Text(text.bytes, start, end)) >= 0;
    let { start, end } = text;
    while (atStart && start < end && isListed(start, forward(text, start, 1))) start = forward(text, start, 1);
    while (atEnd && end > start && isListed(backward(text, end, 1), end)) end = backward(text, end, 1);
    return new Text(text.bytes, start, end);
  };
  return [infallible(['text'], TEXT, trimSpaces), infallible(['text', 'text'], TEXT, trimCharacters)];
}

function textTest(test: (text: Text, part: Text) => boolean): Overload[] {
  return [infallible(['text', 'text'], BOOLEAN, test)];
}

export const substringFunctions: readonly FunctionDescriptor[] = [
  {
    names: ['length', 'char_length', 'character_length'],
    summary: 'The number of characters, or of bytes in a bytea.',
    example: [`length('héllo')`, '5'],
    overloads: [
      infallible(['text'], INTEGER, (text: Text) => countCharacters(text, text.start, text.end)),
      infallible(['bytea'], INTEGER, byteLength),
    ],
  },
  {
    names: ['octet_length'],
    summary: 'The number of bytes.',
    example: [`octet_length('héllo')`, '6'],
    overloads: [infallible(['text'], INTEGER, byteLength), infallible(['bytea'], INTEGER, byteLength)],
  },
  {
    names: ['bit_length'],
    summary: 'The number of bits.',
    example: [`bit_length('ab')`, '16'],
    overloads: (['text', 'bytea'] as const).map((kind) =>
      infallible([kind], INTEGER, (text: Text) => 8 * byteLength(text)),
    ),
  },
  {
    names: ['substring', 'substr'],
    summary: 'The characters from a position, counted from 1: a number of them, or all that are left.',
    example: [`substring('sluice' FROM 2 FOR 3)`, 'lui'],
    overloads: [
      infallible(['text', 'integer'], TEXT, rest),
      fallible(['text', 'integer', 'integer'], TEXT, substring),
      infallible(['bytea', 'integer'], BYTEA, subBytes),
      fallible(['bytea', 'integer', 'integer'], BYTEA, subBytes),
    ],
  },
  {
    names: ['left'],
    summary: 'The first n characters; for a negative n, all but the last -n.',
    example: [`left('sluice', 2)`, 'sl'],
    overloads: [infallible(['text', 'integer'], TEXT, left)],
  },
  {
    names: ['right'],
    summary: 'The last n characters; for a negative n, all but the first -n.',
    example: [`right('sluice', 3)`, 'ice'],
    overloads: [infallible(['text', 'integer'], TEXT, right)],
  },
  {
    names: ['split_part'],
    summary: 'The nth part between separators; a negative n counts from the end.',
    example: [`split_part('/api/users/7', '/', 3)`, 'users'],
    overloads: [fallible(['text', 'text', 'integer'], TEXT, splitPart)],
  },
  {
    names: ['btrim', 'trim'],
    summary: 'Removes spaces, or the given characters, from both ends.',
    example: [`btrim('--a-b--', '-')`, 'a-b'],
    overloads: trimming(true, true),
  },
  {
    names: ['ltrim'],
    summary: 'Removes spaces, or the given characters, from the start.',
    example: [`ltrim('007', '0')`, '7'],
    overloads: trimming(true, false),
  },
  {
    names: ['rtrim'],
    summary: 'Removes spaces, or the given characters, from the end.',
    example: [`rtrim('/docs//', '/')`, '/docs'],
    overloads: trimming(false, true),
  },
  {
    names: ['strpos', 'position', 'instr'],
    summary: 'Where the second text first stands in the first, from 1; 0 if it does not.',
    example: [`position('ice' IN 'sluice')`, '4'],
    overloads: [infallible(['text', 'text'], INTEGER, position)],
  },
  {
    names: ['contains'],
    summary: 'Whether the first text holds the second.',
    example: [`contains('sluice', 'ui')`, 'true'],
    overloads: textTest((text, part) => offsetOf(text, part) >= 0),
  },
  {
    names: ['starts_with', '^@'],
    summary: 'Whether the first text starts with the second.',
    example: [`starts_with('sluice', 'sl')`, 'true'],
    overloads: textTest(
      (text, part) => byteLength(text) >= byteLength(part) && new Needle(part).isAt(text.bytes.view, text.start),
    ),
  },
  {
    names: ['ends_with'],
    summary: 'Whether the first text ends with the second.',
    example: [`ends_with('logo.png', '.png')`, 'true'],
    overloads: textTest(
      (text, part) =>
        byteLength(text) >= byteLength(part) && new Needle(part).isAt(text.bytes.view, text.end - byteLength(part)),
    ),
  },
];
