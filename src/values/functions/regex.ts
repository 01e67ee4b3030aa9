import type { FunctionDescriptor, Implementation, Overload, Parameter } from '../descriptors.js';
import { compileRegex, type Match, type Regex } from '../regex/compile.js';
import { similarToRegex } from '../regex/similar.js';
import type { RegexStyle } from '../regex/syntax.js';
import { type Text, textOf } from '../text.js';
import { BOOLEAN, type Exact, INTEGER, listOf, type SqlType, TEXT, type Value } from '../types.js';
import { constantText, fallible, invalidArgument, limitSize, withOptional } from './define.js';
import { withBackslashEscapes } from './like.js';

type Compile = (pattern: Text, flags?: Text) => Regex;

const MOST_COMPILED = 256;

interface Reading {
  readonly style?: RegexStyle;
  /** Turns the flags argument into the flags to compile with. */
  readonly flags?: (given: string) => string;
}

/** Overloads of `f(text, pattern, …)`. The optional text parameter, if any, is the flags. */
function matching(
  parameters: readonly Parameter[],
  required: number,
  returns: SqlType,
  implement: (compile: Compile) => Implementation,
  { style = 'postgres', flags: adjust = (given) => given }: Reading = {},
): Overload[] {
  const flagsAt = parameters.indexOf('text', required);
  const compileAnew: Compile = (pattern, flags) => compileRegex(String(pattern), adjust(String(flags ?? '')), style);
  return withOptional(required, {
    parameters,
    returns,
    implement: (site) => {
      const [pattern, flags] = [constantText(site, 1), constantText(site, flagsAt)];
      if (!pattern || (site.types[flagsAt] && !flags)) return implement(caching(compileAnew));
      const regex = compileAnew(pattern, flags);
      return implement(() => regex);
    },
  });
}

function caching(compile: Compile): Compile {
  const compiled = new Map<string, Regex>();
  return (pattern, flags) => {
    const key = `${flags ?? ''}\0${pattern}`;
    if (compiled.size === MOST_COMPILED) compiled.clear();
    const regex = compiled.get(key) ?? compile(pattern, flags);
    compiled.set(key, regex);
    return regex;
  };
}

function operator(flags: string, wanted: boolean): Overload[] {
  const implement = (compile: Compile) => (text: Text, pattern: Text) =>
    compile(pattern).test(text.toString()) === wanted;
  return matching(['text', 'text'], 2, BOOLEAN, implement, { flags: () => flags });
}

function* matches(regex: Regex, input: string, from = 0): Generator<Match> {
  for (let match = regex.exec(input, from); match; ) {
    yield match;
    const end = match.index + match[0].length;
    const nextCharacter = (input.codePointAt(end) ?? 0) > 0xffff ? end + 2 : end + 1;
    match = regex.exec(input, match[0] === '' ? nextCharacter : end);
  }
}

function atLeast(least: number, name: string, value: Exact): number {
  return value >= least ? Number(value) : invalidArgument(`${name} must be ${least} or more, and is ${value}`);
}

/** The index in a string of the character at a position counted from 1. */
function indexAt(input: string, position: Exact): number {
  let index = 0;
  for (let left = atLeast(1, 'the start', position) - 1; left > 0 && index <= input.length; left--) {
    index += (input.codePointAt(index) ?? 0) > 0xffff ? 2 : 1;
  }
  return index;
}

function nthMatch(regex: Regex, input: string, start: Exact, nth: Exact): Match | undefined {
  let left = atLeast(1, 'the number of the match', nth);
  for (const match of matches(regex, input, indexAt(input, start))) if (--left === 0) return match;
  return undefined;
}

function textOrNull(value: string | undefined): Text | null {
  return value === undefined ? null : textOf(value);
}

function firstGroupOrAll(match: Match | null): Text | null {
  return textOrNull(match?.[match.length > 1 ? 1 : 0]);
}

function expand(replacement: string, match: Match): string {
  if (!replacement.includes('\\')) return replacement;
  return replacement.replace(/\\([1-9&\\])/g, (_, mark: string) =>
    mark === '\\' ? mark : (match[mark === '&' ? 0 : Number(mark)] ?? ''),
  );
}

/** Replaces the nth match, or every one if `nth` is 0. */
function replace(regex: Regex, text: Text, replacement: Text, start: Exact, nth: number): Text {
  const [input, template] = [text.toString(), replacement.toString()];
  let result = '';
  let copied = 0;
  let count = 0;
  for (const match of matches(regex, input, indexAt(input, start))) {
    if (++count < nth) continue;
    result += input.slice(copied, match.index) + expand(template, match);
    copied = match.index + match[0].length;
    limitSize('regexp_replace', result.length);
    if (count === nth) break;
  }
  return count === 0 ? text : textOf(result + input.slice(copied));
}

function firstOrAll(flags: Text | undefined): number {
  return flags?.toString().includes('g') ? 0 : 1;
}

const TAKES_GLOBAL: Reading = { flags: (given) => given.replaceAll('g', '') };

function split(regex: Regex, input: string): Value {
  const parts: Text[] = [];
  let copied = 0;
  for (const match of matches(regex, input)) {
    if (match[0] === '' && (match.index === copied || match.index === input.length)) continue;
    parts.push(textOf(input.slice(copied, match.index)));
    copied = match.index + match[0].length;
  }
  return [...parts, textOf(input.slice(copied))];
}

function groupOf(regex: Regex, group: Exact): number {
  if (group > regex.groupNames.length) invalidArgument(`the regular expression has no group ${group}`);
  return atLeast(0, 'the group', group);
}

function similarToText(pattern: Text, clause?: Text): Text {
  return textOf(similarToRegex(String(clause ? withBackslashEscapes(pattern, clause) : pattern)));
}

function nthSubstring(compile: Compile) {
  return (text: Text, pattern: Text, start: Exact = 1, nth: Exact = 1, flags?: Text, group: Exact = 0) => {
    const match = nthMatch(compile(pattern, flags), text.toString(), start, nth);
    return textOrNull(match?.[match.length === 1 && group === 1 ? 0 : atLeast(0, 'the group', group)]);
  };
}

export const regexFunctions: readonly FunctionDescriptor[] = [
  {
    names: ['~'],
    summary: 'Whether a regular expression matches somewhere in the text.',
    example: [`'GET /a.png' ~ '\\.(png|jpg)$'`, 'true'],
    overloads: operator('', true),
  },
  {
    names: ['~*'],
    summary: 'The same in any letter case.',
    example: [`'Googlebot' ~* 'BOT'`, 'true'],
    overloads: operator('i', true),
  },
  {
    names: ['!~'],
    summary: 'Whether a regular expression matches nowhere.',
    example: [`'abc' !~ '\\d'`, 'true'],
    overloads: operator('', false),
  },
  {
    names: ['!~*'],
    summary: 'The same in any letter case.',
    example: [`'abc' !~* 'B'`, 'false'],
    overloads: operator('i', false),
  },
  {
    names: ['regexp_like'],
    summary: 'Whether the pattern matches, under the flags if any are given.',
    example: [`regexp_like('Error', '^err', 'i')`, 'true'],
    overloads: matching(
      ['text', 'text', 'text'],
      2,
      BOOLEAN,
      (compile) => (text: Text, pattern: Text, flags?: Text) => compile(pattern, flags).test(text.toString()),
    ),
  },
  {
    names: ['regexp_match'],
    summary: "The first match's groups as a list, or the whole match if there are none. NULL if nothing matches.",
    example: [`regexp_match('id=42', '(\\w+)=(\\d+)')`, '{id,42}'],
    overloads: matching(
      ['text', 'text', 'text'],
      2,
      listOf(TEXT),
      (compile) => (text: Text, pattern: Text, flags?: Text) => {
        const match = compile(pattern, flags).exec(text.toString());
        return match?.slice(match.length > 1 ? 1 : 0).map(textOrNull) ?? null;
      },
    ),
  },
  {
    names: ['substring'],
    summary: "With a pattern: the first match's first group, or the whole match if it has none.",
    example: [`substring('took 15ms' FROM '(\\d+)ms')`, '15'],
    overloads: [
      ...matching(
        ['text', 'text'],
        2,
        TEXT,
        (compile) => (text: Text, pattern: Text) => firstGroupOrAll(compile(pattern).exec(text.toString())),
      ),
      {
        parameters: ['text', 'text', 'text'],
        returns: TEXT,
        implement: () => {
          const compile = caching((pattern, clause) => compileRegex(similarToText(pattern, clause).toString()));
          return (text: Text, pattern: Text, clause: Text) =>
            firstGroupOrAll(compile(pattern, clause).exec(text.toString()));
        },
      },
    ],
  },
  {
    names: ['regexp_substr'],
    summary: 'A match, or NULL. The other arguments are the start, which match, the flags and the group.',
    example: [`regexp_substr('a1 b22', '\\d+', 1, 2)`, '22'],
    overloads: matching(['text', 'text', 'integer', 'integer', 'text', 'integer'], 2, TEXT, nthSubstring),
  },
  {
    names: ['regexp_instr'],
    summary:
      'Where a match starts, or 0. The other arguments are the start, which match, 1 for where it ends, and the flags.',
    example: [`regexp_instr('a1 b22', '\\d+', 1, 2)`, '5'],
    overloads: matching(
      ['text', 'text', 'integer', 'integer', 'integer', 'text'],
      2,
      INTEGER,
      (compile) =>
        (text: Text, pattern: Text, start: Exact = 1, nth: Exact = 1, side: Exact = 0, flags?: Text) => {
          if (side !== 0 && side !== 1) invalidArgument(`regexp_instr takes 0 or 1 for the side, not ${side}`);
          const input = text.toString();
          const match = nthMatch(compile(pattern, flags), input, start, nth);
          return match ? [...input.slice(0, match.index + side * match[0].length)].length + 1 : 0;
        },
    ),
  },
  {
    names: ['regexp_count'],
    summary: 'The number of matches. The other arguments are the start and the flags.',
    example: [`regexp_count('a1 b22', '\\d')`, '3'],
    overloads: matching(
      ['text', 'text', 'integer', 'text'],
      2,
      INTEGER,
      (compile) =>
        (text: Text, pattern: Text, start: Exact = 1, flags?: Text) => {
          const input = text.toString();
          let count = 0;
          for (const _ of matches(compile(pattern, flags), input, indexAt(input, start))) count++;
          return count;
        },
    ),
  },
  {
    names: ['regexp_replace'],
    summary:
      'Replaces the first match, or all with the flag `g`. `\\1` is a group and `\\&` the match. Two integers give the start and which match, 0 for all.',
    example: [`regexp_replace('/users/7/posts/12', '\\d+', ':id', 'g')`, '/users/:id/posts/:id'],
    overloads: [
      ...matching(
        ['text', 'text', 'text', 'text'],
        3,
        TEXT,
        (compile) => (text: Text, pattern: Text, replacement: Text, flags?: Text) =>
          replace(compile(pattern, flags), text, replacement, 1, firstOrAll(flags)),
        TAKES_GLOBAL,
      ),
      ...matching(
        ['text', 'text', 'text', 'integer', 'integer', 'text'],
        4,
        TEXT,
        (compile) =>
          (text: Text, pattern: Text, replacement: Text, start: Exact, nth: Exact = 1, flags?: Text) =>
            replace(compile(pattern, flags), text, replacement, start, atLeast(0, 'the number of the match', nth)),
        TAKES_GLOBAL,
      ),
    ],
  },
  {
    names: ['regexp_split_to_array'],
    summary: 'Splits at each match.',
    example: [`regexp_split_to_array('a, b;c', '[,;] *')`, '{a,b,c}'],
    overloads: matching(
      ['text', 'text', 'text'],
      2,
      listOf(TEXT),
      (compile) => (text: Text, pattern: Text, flags?: Text) => split(compile(pattern, flags), text.toString()),
    ),
  },
  {
    names: ['regexp_extract'],
    summary: 'As in DuckDB: the first match or one of its groups, and the empty text if there is none.',
    example: [`regexp_extract('id=42', '=(\\d+)', 1)`, '42'],
    overloads: matching(
      ['text', 'text', 'integer', 'text'],
      2,
      TEXT,
      (compile) =>
        (text: Text, pattern: Text, group: Exact = 0, flags?: Text) => {
          const regex = compile(pattern, flags);
          const index = groupOf(regex, group);
          return textOf(regex.exec(text.toString())?.[index] ?? '');
        },
      { style: 'perl' },
    ),
  },
  {
    names: ['regexp_extract_all'],
    summary: 'As in DuckDB: a list of every match, or of one group of each.',
    example: [`regexp_extract_all('a1 b22', '\\d+')`, '{1,22}'],
    overloads: matching(
      ['text', 'text', 'integer', 'text'],
      2,
      listOf(TEXT),
      (compile) =>
        (text: Text, pattern: Text, group: Exact = 0, flags?: Text) => {
          const regex = compile(pattern, flags);
          const index = groupOf(regex, group);
          return Array.from(matches(regex, text.toString()), (match) => textOrNull(match[index]));
        },
      { style: 'perl' },
    ),
  },
  {
    names: ['similar_to_escape'],
    summary: 'A SIMILAR TO pattern as a regular expression.',
    example: [`'abc' SIMILAR TO '%(b|d)_'`, 'true'],
    overloads: withOptional(1, fallible(['text', 'text'], TEXT, similarToText)),
  },
];
