import { quoted, SluiceError } from '../errors.js';

/** A set of characters is held as source text that JavaScript's engine and, but for `\u`, re2js both read. */
export type Node =
  | { readonly kind: 'characters'; readonly source: string }
  | { readonly kind: 'sequence' | 'choice'; readonly parts: readonly Node[] }
  | { readonly kind: 'capture'; readonly body: Node }
  | { readonly kind: 'repeat'; readonly body: Node; readonly min: number; readonly max: number; readonly lazy: boolean }
  | { readonly kind: 'look'; readonly opening: string; readonly body: Node }
  | { readonly kind: 'anchor'; readonly at: Anchor }
  | { readonly kind: 'backreference'; readonly group: number };

export type Anchor = 'start' | 'end' | 'lineStart' | 'lineEnd' | 'boundary' | 'noBoundary' | 'wordStart' | 'wordEnd';

/** In `perl`, `\b` is a word boundary, `.` stops at a newline, and the first alternative that fits wins. */
export type RegexStyle = 'postgres' | 'perl';

export interface ParsedRegex {
  readonly root: Node;
  readonly ignoreCase: boolean;
  /** One entry for each capturing group. */
  readonly groupNames: readonly (string | undefined)[];
}

export const WORD = '\\p{L}\\p{Nd}_';
const ANY = '\\x00-\\u{10ffff}';
const CLASSES: Readonly<Record<string, string>> = {
  alnum: '\\p{L}\\p{Nd}',
  alpha: '\\p{L}',
  ascii: '\\x00-\\x7f',
  blank: ' \\t',
  cntrl: '\\p{Cc}',
  digit: '0-9',
  graph: '!-~\\u{a1}-\\u{10ffff}',
  lower: '\\p{Ll}',
  print: ' -~\\u{a0}-\\u{10ffff}',
  punct: '!-\\x2f\\x3a-@\\x5b-`\\x7b-~\\p{P}',
  space: ' \\t-\\r',
  upper: '\\p{Lu}',
  word: WORD,
  xdigit: '0-9A-Fa-f',
};
const SHORTHANDS: Readonly<Record<string, string>> = {
  d: CLASSES.digit,
  s: CLASSES.space,
  w: WORD,
  D: '\\x00-\\x2f\\x3a-\\u{10ffff}',
  S: '\\x00-\\x08\\x0e-\\x1f!-\\u{10ffff}',
  W: 'Pd Ps Pe Pi Pf Po S Z Cc Cf M Nl No'.replace(/(\w+) ?/g, '\\p{$1}'),
};
const ANCHORS: Readonly<Record<string, Anchor>> = {
  A: 'start',
  Z: 'end',
  y: 'boundary',
  Y: 'noBoundary',
  m: 'wordStart',
  M: 'wordEnd',
};
const PERL_ANCHORS: Readonly<Record<string, Anchor>> = { ...ANCHORS, b: 'boundary', B: 'noBoundary', z: 'end' };
const CONTROLS: Readonly<Record<string, number>> = { a: 7, b: 8, B: 0x5c, e: 27, f: 12, n: 10, r: 13, t: 9, v: 11 };

const MOST_REPEATS = 255;
const DEEPEST = 200;

export function invalidRegex(pattern: string, reason: string): SluiceError {
  return new SluiceError('INVALID_VALUE', `invalid regular expression ${quoted(pattern)}: ${reason}`, {
    value: pattern,
  });
}

/** Reads PostgreSQL's syntax and flags, and named groups besides. */
export function parseRegex(pattern: string, flags: string, style: RegexStyle): ParsedRegex {
  return new Parser(pattern, style).parse(flags);
}

function spelled(code: number): string {
  const character = String.fromCodePoint(code);
  if (code >= 0x80) return `\\u{${code.toString(16)}}`;
  return /\w/.test(character) ? character : `\\x${code.toString(16).padStart(2, '0')}`;
}

function characters(source: string): Node {
  return { kind: 'characters', source };
}

class Parser {
  private at = 0;
  private ignoreCase = false;
  private dotStopsAtNewline: boolean;
  private anchorsAtLines = false;
  private isExpanded = false;
  private isLiteral = false;
  private readonly groupNames: (string | undefined)[] = [];

  constructor(
    private readonly pattern: string,
    private readonly style: RegexStyle,
  ) {
    this.dotStopsAtNewline = style === 'perl';
  }

  parse(flags: string): ParsedRegex {
    for (const flag of flags) this.setFlag(flag);
    if (!this.isLiteral) for (const flag of this.take(/\(\?([a-z]+)\)/y)?.[1] ?? '') this.setFlag(flag);
    const root = this.isLiteral ? this.literal() : this.choice(0);
    if (this.at < this.pattern.length) this.fail('a ) has no (');
    return { root, ignoreCase: this.ignoreCase, groupNames: this.groupNames };
  }

  private setFlag(flag: string): void {
    if (flag === 'i' || flag === 'c') this.ignoreCase = flag === 'i';
    else if (flag === 'x' || flag === 't') this.isExpanded = flag === 'x';
    else if (flag === 'q') this.isLiteral = true;
    else if (!'mnpsw'.includes(flag)) this.fail(`there is no flag ${quoted(flag)}`);
    else if (this.style === 'perl' && flag === 's') this.dotStopsAtNewline = false;
    else if (this.style === 'perl' && flag === 'm') this.anchorsAtLines = true;
    else {
      this.dotStopsAtNewline = 'mnp'.includes(flag);
      this.anchorsAtLines = 'mnw'.includes(flag);
    }
  }

  private fail(reason: string): never {
    throw invalidRegex(this.pattern, reason);
  }

  private take(token: RegExp): RegExpExecArray | null {
    token.lastIndex = this.at;
    const match = token.exec(this.pattern);
    if (match) this.at = token.lastIndex;
    return match;
  }

  private nextCode(missing: string): number {
    return this.take(/./suy)?.[0].codePointAt(0) ?? this.fail(missing);
  }

  private skipIgnored(): void {
    this.take(this.isExpanded ? /(?:\s|#.*|\(\?#[^)]*\))*/y : /(?:\(\?#[^)]*\))*/y);
  }

  private literal(): Node {
    const parts: Node[] = [];
    while (this.at < this.pattern.length) parts.push(characters(spelled(this.nextCode(''))));
    return { kind: 'sequence', parts };
  }

  private choice(depth: number): Node {
    if (depth > DEEPEST) this.fail('it is nested too deeply');
    const branches: Node[] = [];
    do {
      const parts: Node[] = [];
      for (this.skipIgnored(); !this.take(/(?=[|)]|$)/y); this.skipIgnored()) parts.push(this.repeat(this.atom(depth)));
      branches.push({ kind: 'sequence', parts });
    } while (this.take(/\|/y));
    return branches.length === 1 ? branches[0] : { kind: 'choice', parts: branches };
  }

  private repeat(body: Node): Node {
    this.skipIgnored();
    const quantifier = this.take(/(?:([*+?])|\{(\d+)(,?)(\d*)\})(\??)/y);
    if (!quantifier) return body;
    if (body.kind === 'anchor' || body.kind === 'look') this.fail('a quantifier has nothing to repeat');
    const [, sign, least, comma, most, lazy] = quantifier;
    const min = sign ? Number(sign === '+') : Number(least);
    const isOpen = sign ? sign !== '?' : comma !== '' && most === '';
    const max = isOpen ? Number.POSITIVE_INFINITY : sign ? 1 : Number(most || least);
    if (min > max || (isOpen ? min : max) > MOST_REPEATS) this.fail(`counts must rise, to ${MOST_REPEATS} at most`);
    return { kind: 'repeat', body, min, max, lazy: lazy !== '' };
  }

  private atom(depth: number): Node {
    if (this.take(/[*+?]|\{\d/y)) this.fail('a quantifier is unfinished, or has nothing to repeat');
    if (this.take(/\(/y)) return this.group(depth + 1);
    if (this.take(/\^/y)) return { kind: 'anchor', at: this.anchorsAtLines ? 'lineStart' : 'start' };
    if (this.take(/\$/y)) return { kind: 'anchor', at: this.anchorsAtLines ? 'lineEnd' : 'end' };
    if (this.take(/\./y)) return characters(this.dotStopsAtNewline ? '[^\\n]' : `[${ANY}]`);
    if (this.take(/\[\[:<:\]\]/y)) return { kind: 'anchor', at: 'wordStart' };
    if (this.take(/\[\[:>:\]\]/y)) return { kind: 'anchor', at: 'wordEnd' };
    if (this.take(/\[/y)) return this.bracket();
    if (this.take(/\\W/y)) return characters(`[^${WORD}]`);
    const anchors = this.style === 'perl' ? PERL_ANCHORS : ANCHORS;
    const anchor = this.pattern[this.at] === '\\' ? anchors[this.pattern[this.at + 1]] : undefined;
    if (anchor) {
      this.at += 2;
      return { kind: 'anchor', at: anchor };
    }
    const group = Number(this.take(/\\([1-9]\d*)/y)?.[1] ?? 0);
    if (group > this.groupNames.length) this.fail(`there is no group ${group} to refer to`);
    if (group > 0) return { kind: 'backreference', group };
    const member = this.member();
    return characters(typeof member === 'number' ? spelled(member) : `[${member}]`);
  }

  private group(depth: number): Node {
    const marker = this.take(/\?(?::|<?[=!])/y)?.[0];
    if (!marker) this.groupNames.push(this.take(/\?P?<([^>]+)>/y)?.[1]);
    const body = this.choice(depth);
    if (!this.take(/\)/y)) this.fail('a ( is never closed');
    if (!marker) return { kind: 'capture', body };
    return marker === '?:' ? body : { kind: 'look', opening: `(${marker}`, body };
  }

  private bracket(): Node {
    let source = this.take(/\^/y) ? (this.dotStopsAtNewline && this.style === 'postgres' ? '^\\n' : '^') : '';
    do {
      if (this.take(/\[[.=]/y)) this.fail('collating elements are not supported');
      const name = this.take(/\[:(\w*):\]/y)?.[1];
      if (name !== undefined && !Object.hasOwn(CLASSES, name)) this.fail(`there is no class [:${name}:]`);
      const low = name === undefined ? this.member() : CLASSES[name];
      const high = this.take(/-(?!\])/y) ? this.member() : undefined;
      if (high === undefined) source += typeof low === 'number' ? spelled(low) : low;
      else if (typeof low === 'number' && typeof high === 'number' && low <= high) {
        source += `${spelled(low)}-${spelled(high)}`;
      } else this.fail('a range must go from one character up to another');
    } while (!this.take(/\]/y));
    return characters(`[${source}]`);
  }

  /** One character's code, or the inside of a bracket for a class. */
  private member(): number | string {
    if (!this.take(/\\/y)) return this.nextCode('a [ is never closed');
    const property = this.take(/[pP]\{[A-Z][a-z]?\}/y);
    if (property) return `\\${property[0]}`;
    const number = this.take(/u([\da-fA-F]{4})|U([\da-fA-F]{8})|x([\da-fA-F]+)|(0[0-7]{0,2})/y);
    if (number) {
      const code = number[4] ? Number.parseInt(number[4], 8) : Number.parseInt(number[0].slice(1), 16);
      return code <= 0x10ffff ? code : this.fail(`no character has the code \\${number[0]}`);
    }
    const letter = this.take(/[a-zA-Z\d]/y)?.[0];
    if (!letter) return this.nextCode('it ends with a backslash');
    return SHORTHANDS[letter] ?? CONTROLS[letter] ?? this.fail(`there is no escape \\${letter}`);
  }
}
