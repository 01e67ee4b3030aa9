import { backward, countCharacters, forward, lower, Needle } from '../characters.js';
import type { FunctionDescriptor, Overload } from '../descriptors.js';
import { quoted } from '../errors.js';
import { type Text, textOf } from '../text.js';
import { BOOLEAN, TEXT } from '../types.js';
import { constantText, fallible, invalidArgument, rememberingLast } from './define.js';

// A pattern is segments with `%` between them. Taking the first place where each fits is always right,
// so nothing is tried twice and the time is linear in the text.

type Matcher = (text: Text) => boolean;

/** Literal runs, and null for each `_`. */
type Segment = readonly (Needle | null)[];

const TOKEN = /%+|_|(?:[^%_\\]|\\.)+/gs;
const DANGLING_ESCAPE = /(?<!\\)(?:\\\\)*\\$/;

function parseSegments(pattern: string): Segment[] {
  const segments: (Needle | null)[][] = [[]];
  for (const token of pattern.match(TOKEN) ?? []) {
    if (token.startsWith('%')) segments.push([]);
    else segments.at(-1)?.push(token === '_' ? null : new Needle(textOf(token.replace(/\\(.)/gs, '$1'))));
  }
  return segments;
}

function likeMatcher(pattern: string): Matcher {
  if (DANGLING_ESCAPE.test(pattern)) return () => false;
  const segments = parseSegments(pattern);
  if (segments.some((segment) => segment.includes(null))) return wildcardMatcher(segments);
  const needles = segments.map((segment) => segment[0] ?? new Needle(textOf('')));
  const [prefix, suffix, middle] = [needles[0], needles[needles.length - 1], needles.slice(1, -1)];
  if (needles.length === 1) {
    return (text) => text.end - text.start === prefix.length && prefix.isAt(text.bytes.view, text.start);
  }
  if (middle.length === 0 && suffix.length === 0) {
    return (text) => text.end - text.start >= prefix.length && prefix.isAt(text.bytes.view, text.start);
  }
  if (middle.length === 0 && prefix.length === 0) {
    return (text) => text.end - text.start >= suffix.length && suffix.isAt(text.bytes.view, text.end - suffix.length);
  }
  if (middle.length === 1 && prefix.length + suffix.length === 0) {
    const inner = middle[0];
    return (text) => inner.find(text.bytes.view, text.start, text.end) >= 0;
  }
  return ({ bytes: { view }, start, end }) => {
    let at = start + prefix.length;
    const limit = end - suffix.length;
    if (at > limit || !prefix.isAt(view, start) || !suffix.isAt(view, limit)) return false;
    for (let i = 0; i < middle.length; i++) {
      const found = middle[i].find(view, at, limit);
      if (found < 0) return false;
      at = found + middle[i].length;
    }
    return true;
  };
}

function wildcardMatcher(segments: readonly Segment[]): Matcher {
  const [first, last, middle] = [segments[0], segments[segments.length - 1], segments.slice(1, -1)];
  if (segments.length === 1) return (text) => endOfMatchAt(first, text, text.start) === text.end;
  const lastReversed = last.toReversed();
  return (text) => {
    let at = endOfMatchAt(first, text, text.start);
    for (let i = 0; i < middle.length && at >= 0; i++) at = endOfNextMatch(middle[i], text, at);
    if (at < 0) return false;
    let start = text.end;
    for (const needle of lastReversed) start = needle ? start - needle.length : backward(text, start, 1);
    return start >= at && endOfMatchAt(last, text, start) === text.end;
  };
}

/** -1 if the segment does not stand at `from`. */
function endOfMatchAt(segment: Segment, text: Text, from: number): number {
  let at = from;
  for (const needle of segment) {
    if (needle ? at + needle.length > text.end || !needle.isAt(text.bytes.view, at) : at === text.end) return -1;
    at = needle ? at + needle.length : forward(text, at, 1);
  }
  return at;
}

function endOfNextMatch(segment: Segment, text: Text, from: number): number {
  for (let at = from; at < text.end; at = forward(text, at, 1)) {
    if (segment[0]) at = segment[0].find(text.bytes.view, at, text.end);
    if (at < 0) break;
    const end = endOfMatchAt(segment, text, at);
    if (end >= 0) return end;
  }
  return -1;
}

function foldingMatcher(pattern: Text): Matcher {
  const matches = likeMatcher(lower(pattern).toString());
  return (text) => matches(lower(text));
}

function like(compile: (pattern: Text) => Matcher, wanted: boolean): Overload[] {
  const implement: Overload['implement'] = (site) => {
    const constant = constantText(site, 1);
    if (!constant) {
      const matcherFor = rememberingLast(compile);
      return (text: Text, pattern: Text) => matcherFor(pattern)(text) === wanted;
    }
    if (DANGLING_ESCAPE.test(constant.toString())) {
      invalidArgument(
        `the LIKE pattern ${quoted(constant.toString())} ends with its escape character`,
        'Write \\\\ to match a backslash.',
      );
    }
    const matches = compile(constant);
    return wanted ? matches : (text: Text) => !matches(text);
  };
  return [{ parameters: ['text', 'text'], returns: BOOLEAN, infallible: true, implement }];
}

const exactMatcher = (pattern: Text) => likeMatcher(pattern.toString());

/** The one character of an ESCAPE clause, or the empty string for none. */
function escapeCharacter(clause: Text): string {
  if (countCharacters(clause, clause.start, clause.end) > 1) {
    invalidArgument(`the escape ${quoted(clause.toString())} is longer than one character`);
  }
  return clause.toString();
}

export function withBackslashEscapes(pattern: Text, clause: Text): Text {
  const marker = escapeCharacter(clause);
  let result = '';
  let isEscaped = false;
  for (const character of pattern.toString()) {
    const isMarker: boolean = character === marker && !isEscaped;
    result += isMarker ? '\\' : character === '\\' && !isEscaped ? '\\\\' : character;
    isEscaped = isMarker;
  }
  return textOf(result);
}

export const likeFunctions: readonly FunctionDescriptor[] = [
  {
    names: ['~~'],
    summary: 'LIKE: `%` is any run of characters, `_` is one character, and `\\` escapes either.',
    example: [`'/api/users' LIKE '/api/%'`, 'true'],
    overloads: like(exactMatcher, true),
  },
  {
    names: ['!~~'],
    summary: 'NOT LIKE.',
    example: [`'abc' NOT LIKE 'a_'`, 'true'],
    overloads: like(exactMatcher, false),
  },
  {
    names: ['~~*'],
    summary: 'ILIKE: LIKE in any letter case.',
    example: [`'Googlebot' ILIKE '%BOT%'`, 'true'],
    overloads: like(foldingMatcher, true),
  },
  {
    names: ['!~~*'],
    summary: 'NOT ILIKE.',
    example: [`'abc' NOT ILIKE 'A%'`, 'false'],
    overloads: like(foldingMatcher, false),
  },
  {
    names: ['like_escape'],
    summary: 'Rewrites a pattern to use `\\` as its escape character, as `LIKE … ESCAPE` does.',
    example: [`'50%' LIKE '50!%' ESCAPE '!'`, 'true'],
    overloads: [fallible(['text', 'text'], TEXT, withBackslashEscapes)],
  },
];
