import {
  backward,
  byteLength,
  countCharacters,
  forEachPart,
  forward,
  lower,
  lowerCharacter,
  Needle,
  upper,
  upperCharacter,
} from '../characters.js';
import type { CallSite, FunctionDescriptor, Overload } from '../descriptors.js';
import { partPrinter, printer } from '../print.js';
import { type ByteWriter, beginText, endText, type Text, textOf } from '../text.js';
import { BYTEA, type Exact, INTEGER, TEXT, type Value } from '../types.js';
import { fallible, infallible, invalidArgument, limitSize } from './define.js';

// Functions that make a new text.

function joinTwo(a: Text, b: Text): Text {
  const out = beginText();
  out.text(a);
  out.text(b);
  return endText();
}

function joinPrinted({ types, settings }: CallSite) {
  const [printFirst, printSecond] = types.map((type) => printer(type, settings));
  return (a: never, b: never) => {
    const out = beginText();
    printFirst(out, a);
    printSecond(out, b);
    return endText();
  };
}

/** Joins the arguments from `first` on that are not NULL. */
function joiner({ types, settings }: CallSite, first: number) {
  const printers = types.map((type) => partPrinter(type, settings));
  return (values: readonly Value[], separator?: Text) => {
    const out = beginText();
    for (let i = first, isFirst = true; i < values.length; i++) {
      if (values[i] === null) continue;
      if (separator && !isFirst) out.text(separator);
      printers[i](out, values[i] as never);
      isFirst = false;
    }
    return endText();
  };
}

function replace(text: Text, from: Text, to: Text): Text {
  const needle = new Needle(from);
  if (needle.length === 0 || needle.find(text.bytes.view, text.start, text.end) < 0) return text;
  const out = beginText();
  forEachPart(text, needle, (part) => {
    if (part.start > text.start) out.text(to);
    out.text(part);
    limitSize('replace', out.end - out.start);
  });
  return endText();
}

function translate(text: Text, from: Text, to: Text): Text {
  const [sources, targets] = [[...from.toString()], [...to.toString()]];
  const translated = (character: string) => {
    const index = sources.indexOf(character);
    return index < 0 ? character : (targets[index] ?? '');
  };
  return textOf(Array.from(text.toString(), translated).join(''));
}

function writeRepeated(out: ByteWriter, text: Text, bytes: number): void {
  if (bytes <= 0) return;
  out.reserve(bytes);
  out.bytes.buffer.fill(text.bytes.buffer.subarray(text.start, text.end), out.end, out.end + bytes);
  out.end += bytes;
}

function repeat(text: Text, times: Exact): Text {
  const bytes = byteLength(text) * Number(times);
  limitSize('repeat', bytes);
  writeRepeated(beginText(), text, bytes);
  return endText();
}

function padding(name: 'lpad' | 'rpad'): Overload[] {
  const pad = (text: Text, length: Exact, fill = textOf(' ')) => {
    const missing = Math.max(Number(length) - countCharacters(text, text.start, text.end), 0);
    const period = countCharacters(fill, fill.start, fill.end);
    const partial = forward(fill, fill.start, missing % period) - fill.start;
    const bytes = period === 0 ? 0 : Math.floor(missing / period) * byteLength(fill) + partial;
    limitSize(name, bytes);
    const out = beginText();
    if (name === 'lpad') writeRepeated(out, fill, bytes);
    out.copy(text.bytes, text.start, forward(text, text.start, Number(length)));
    if (name === 'rpad') writeRepeated(out, fill, bytes);
    return endText();
  };
  return [fallible(['text', 'integer'], TEXT, pad), fallible(['text', 'integer', 'text'], TEXT, pad)];
}

function overlay(
  text: Text,
  part: Text,
  from: Exact,
  count: Exact = countCharacters(part, part.start, part.end),
): Text {
  if (from < 1) invalidArgument(`overlay counts positions from 1, and was given ${from}`);
  const out = beginText();
  out.copy(text.bytes, text.start, forward(text, text.start, Number(from) - 1));
  out.text(part);
  out.copy(text.bytes, forward(text, text.start, Number(from) - 1 + Number(count)), text.end);
  return endText();
}

function reverse(text: Text): Text {
  const out = beginText();
  for (let end = text.end; end > text.start; ) {
    const start = backward(text, end, 1);
    out.copy(text.bytes, start, end);
    end = start;
  }
  return endText();
}

function initcap(text: Text): Text {
  const capitalised = (word: string) =>
    Array.from(word, (character, i) => (i === 0 ? upperCharacter(character) : lowerCharacter(character))).join('');
  return textOf(text.toString().replace(/[\p{Alphabetic}\p{Nd}]+/gu, capitalised));
}

function character(code: Exact): Text {
  const isSurrogate = code >= 0xd800 && code <= 0xdfff;
  if (code < 1 || code > 0x10ffff || isSurrogate) invalidArgument(`no character has the code ${code}`);
  return textOf(String.fromCodePoint(Number(code)));
}

function firstCode(text: Text): number {
  return text.bytes.buffer.toString('utf8', text.start, forward(text, text.start, 1)).codePointAt(0) ?? 0;
}

export const textBuildingFunctions: readonly FunctionDescriptor[] = [
  {
    names: ['||'],
    summary: 'Joins two texts, or a text and any other value. NULL if either is.',
    example: [`'page ' || 2`, 'page 2'],
    overloads: [
      infallible(['text', 'text'], TEXT, joinTwo),
      infallible(['bytea', 'bytea'], BYTEA, joinTwo),
      { parameters: ['text', 'any'], returns: TEXT, infallible: true, implement: joinPrinted },
      { parameters: ['any', 'text'], returns: TEXT, infallible: true, implement: joinPrinted },
    ],
  },
  {
    names: ['concat'],
    summary: 'Joins the arguments as text, leaving out NULLs.',
    example: [`concat('a', NULL, 1)`, 'a1'],
    overloads: [
      {
        parameters: ['any'],
        variadic: true,
        returns: TEXT,
        takesNulls: true,
        infallible: true,
        implement: (site) => {
          const join = joiner(site, 0);
          return (...values: Value[]) => join(values);
        },
      },
    ],
  },
  {
    names: ['concat_ws'],
    summary: 'Joins the other arguments with the first between them, leaving out NULLs.',
    example: [`concat_ws('-', 'a', NULL, 1)`, 'a-1'],
    overloads: [
      {
        parameters: ['text', 'any'],
        variadic: true,
        returns: TEXT,
        takesNulls: true,
        infallible: true,
        implement: (site) => {
          const join = joiner(site, 1);
          return (...values: Value[]) => (values[0] === null ? null : join(values, values[0] as Text));
        },
      },
    ],
  },
  {
    names: ['lower'],
    summary: 'In lower case.',
    example: [`lower('ÉCOLE')`, 'école'],
    overloads: [infallible(['text'], TEXT, lower)],
  },
  {
    names: ['upper'],
    summary: 'In upper case.',
    example: [`upper('école')`, 'ÉCOLE'],
    overloads: [infallible(['text'], TEXT, upper)],
  },
  {
    names: ['initcap'],
    summary: 'With the first letter of each word in upper case and the others in lower case.',
    example: [`initcap('new YORK')`, 'New York'],
    overloads: [infallible(['text'], TEXT, initcap)],
  },
  {
    names: ['replace'],
    summary: 'Replaces each occurrence of one text with another.',
    example: [`replace('a-b-c', '-', '+')`, 'a+b+c'],
    overloads: [fallible(['text', 'text', 'text'], TEXT, replace)],
  },
  {
    names: ['translate'],
    summary: 'Replaces each listed character with the one at its place in the second list, or removes it.',
    example: [`translate('1.234,5', ',.', '.')`, '1234.5'],
    overloads: [infallible(['text', 'text', 'text'], TEXT, translate)],
  },
  {
    names: ['overlay'],
    summary: 'Puts a text in place of the characters from a position on.',
    example: [`overlay('123456' PLACING '**' FROM 2 FOR 4)`, '1**6'],
    overloads: [
      fallible(['text', 'text', 'integer'], TEXT, overlay),
      fallible(['text', 'text', 'integer', 'integer'], TEXT, overlay),
    ],
  },
  {
    names: ['lpad'],
    summary: 'Fills on the left, with spaces by default, or cuts, to a length.',
    example: [`lpad('7', 3, '0')`, '007'],
    overloads: padding('lpad'),
  },
  {
    names: ['rpad'],
    summary: 'Fills on the right, with spaces by default, or cuts, to a length.',
    example: [`rpad('ab', 5, '.')`, 'ab...'],
    overloads: padding('rpad'),
  },
  {
    names: ['repeat'],
    summary: 'A text a number of times over.',
    example: [`repeat('ab', 3)`, 'ababab'],
    overloads: [fallible(['text', 'integer'], TEXT, repeat)],
  },
  {
    names: ['reverse'],
    summary: 'The characters in reverse order.',
    example: [`reverse('abc')`, 'cba'],
    overloads: [infallible(['text'], TEXT, reverse)],
  },
  {
    names: ['ascii'],
    summary: 'The code point of the first character; 0 for the empty text.',
    example: [`ascii('A')`, '65'],
    overloads: [infallible(['text'], INTEGER, firstCode)],
  },
  {
    names: ['chr'],
    summary: 'The character with a code point.',
    example: ['chr(8364)', '€'],
    overloads: [fallible(['integer'], TEXT, character)],
  },
];
