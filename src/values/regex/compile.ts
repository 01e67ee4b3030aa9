import { createRequire } from 'node:module';
import type { RE2JS } from 're2js';
import { quoted, SluiceError } from '../errors.js';
import { analyse } from './backtracking.js';
import { type Anchor, invalidRegex, type Node, parseRegex, type RegexStyle, WORD } from './syntax.js';

/** The whole match and then each group, undefined where it took no part. */
export interface Match extends ReadonlyArray<string | undefined> {
  readonly 0: string;
  readonly index: number;
}

export interface Regex {
  /** One entry for each capturing group. */
  readonly groupNames: readonly (string | undefined)[];
  test(input: string): boolean;
  /** The first match at or after an index. */
  exec(input: string, from?: number): Match | null;
}

/**
 * A pattern that cannot run away. JavaScript's engine, which is far faster, takes each input that is short enough for
 * its worst case to be harmless. re2js takes the rest in linear time, and finds PostgreSQL's longest match where
 * backtracking could stop at a shorter one.
 */
export function compileRegex(pattern: string, flags = '', style: RegexStyle = 'postgres'): Regex {
  try {
    return compile(pattern, flags, style);
  } catch (error) {
    throw error instanceof SyntaxError ? invalidRegex(pattern, error.message.replace(/.*: /s, '')) : error;
  }
}

function compile(pattern: string, flags: string, style: RegexStyle): Regex {
  const parsed = parseRegex(pattern, flags, style);
  const { root, ignoreCase, groupNames } = parsed;
  const { longestSafeInput, firstIsLongest } = analyse(parsed);
  const native = new RegExp(print(root, NATIVE_ANCHORS), ignoreCase ? 'giu' : 'gu');
  const wantsLongest = style === 'postgres' && !firstIsLongest && !contains(root, isLazy);
  const needsBacktracking = contains(root, isBeyondLinear);
  const hasBoundary = contains(root, (node) => node.kind === 'anchor' && /boundary/i.test(node.at));
  let linear: RE2JS | undefined;

  /** Undefined where the input is for JavaScript's engine. */
  const linearFor = (input: string, needsLongest: boolean): RE2JS | undefined => {
    const isSafe = input.length <= longestSafeInput;
    if (isSafe && !needsLongest) return undefined;
    if (needsBacktracking || (hasBoundary && NON_ASCII_WORD.test(input))) {
      if (isSafe) return undefined;
      throw tooCostly(pattern, input);
    }
    linear ??= compileLinear(pattern, print(root, LINEAR_ANCHORS), ignoreCase, wantsLongest);
    return linear;
  };

  return {
    groupNames,
    test: (input) => {
      native.lastIndex = 0;
      return (linearFor(input, false) ?? native).test(input);
    },
    exec: (input, from = 0) => {
      const matcher = linearFor(input, wantsLongest)?.matcher(input);
      native.lastIndex = from;
      if (!matcher) return native.exec(input);
      if (from > input.length || !matcher.find(from)) return null;
      const groups = Array.from({ length: groupNames.length + 1 }, (_, group) => matcher.group(group) ?? undefined);
      return Object.assign(groups, { 0: groups[0] ?? '', index: matcher.start() });
    },
  };
}

/** re2js knows only ASCII words. */
const NON_ASCII_WORD = /(?![\0-\x7f])[\p{L}\p{Nd}]/u;

function compileLinear(pattern: string, source: string, ignoreCase: boolean, longest: boolean): RE2JS {
  const { RE2JS } = createRequire(import.meta.url)('re2js') as typeof import('re2js');
  const flags = (ignoreCase ? RE2JS.CASE_INSENSITIVE : 0) | (longest ? RE2JS.LONGEST_MATCH : 0);
  try {
    return RE2JS.compile(source.replaceAll('\\u{', '\\x{'), flags);
  } catch (error) {
    throw invalidRegex(pattern, (error as Error).message);
  }
}

function tooCostly(pattern: string, input: string): SluiceError {
  const message = `the regular expression ${quoted(pattern)} could take too long on ${quoted(input)}`;
  const hint = 'Anchor it, repeat less inside repeats, or do without lookarounds, back references and word edges.';
  return new SluiceError('LIMIT_EXCEEDED', message, { hint });
}

function isLazy(node: Node): boolean {
  return node.kind === 'repeat' && node.lazy;
}

function isBeyondLinear(node: Node): boolean {
  return node.kind === 'anchor' ? !(node.at in LINEAR_ANCHORS) : node.kind === 'look' || node.kind === 'backreference';
}

function contains(node: Node, test: (node: Node) => boolean): boolean {
  if (test(node)) return true;
  return 'parts' in node
    ? node.parts.some((part) => contains(part, test))
    : 'body' in node && contains(node.body, test);
}

type Anchors = Readonly<Partial<Record<Anchor, string>>>;

const WORD_START = `(?<![${WORD}])(?=[${WORD}])`;
const WORD_END = `(?<=[${WORD}])(?![${WORD}])`;
const NATIVE_ANCHORS: Required<Anchors> = {
  start: '^',
  end: '$',
  lineStart: '(?:^|(?<=\\n))',
  lineEnd: '(?=\\n|$)',
  boundary: `(?:${WORD_START}|${WORD_END})`,
  noBoundary: `(?!${WORD_START}|${WORD_END})`,
  wordStart: WORD_START,
  wordEnd: WORD_END,
};
const LINEAR_ANCHORS: Anchors = {
  start: '^',
  end: '$',
  lineStart: '(?m:^)',
  lineEnd: '(?m:$)',
  boundary: '\\b',
  noBoundary: '\\B',
};

function print(node: Node, anchors: Anchors): string {
  switch (node.kind) {
    case 'characters':
      return node.source;
    case 'sequence':
      return node.parts.map((part) => print(part, anchors)).join('');
    case 'choice':
      return `(?:${node.parts.map((part) => print(part, anchors)).join('|')})`;
    case 'capture':
      return `(${print(node.body, anchors)})`;
    case 'repeat':
      return `(?:${print(node.body, anchors)}){${node.min},${Number.isFinite(node.max) ? node.max : ''}}${node.lazy ? '?' : ''}`;
    case 'look':
      return `${node.opening}${print(node.body, anchors)})`;
    case 'anchor':
      return anchors[node.at] ?? '';
    case 'backreference':
      return `(?:\\${node.group})`;
  }
}
