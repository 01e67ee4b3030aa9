import { spelling, type Token } from './tokens.js';

// Rewrites Sluice's additions to PostgreSQL's grammar as things that PostgreSQL's parser accepts. Most become calls of
// functions whose names begin with `$`, which the binder knows. Every new token keeps the position of its cause.

/** A parameter's place among the positional ones, from 0, or its name. */
export type ParameterKey = number | string;

export interface Rewritten {
  readonly tokens: readonly Token[];
  readonly prefix?: 'describe' | 'summarize';
  /** What `$1`, `$2` and so on stand for in `tokens`. */
  readonly parameters: readonly ParameterKey[];
  /** The parser cuts names at 63 bytes, so `"$nameN"` stands for `longNames[N]`. */
  readonly longNames: readonly string[];
  /** `COPY … TO ?` */
  readonly copyTarget?: ParameterKey;
}

const LONGEST_NAME = 63;
const CLAUSES = new Set(
  'select where group having window order limit offset fetch union intersect except values'.split(' '),
);
const AFTER_QUALIFY = new Set('window order limit offset fetch union intersect except )'.split(' '));
const QUERY_STARTS = new Set(['select', 'with', 'values', 'table', '(']);
/** Keywords that could name a column, but here expect a value after them. */
const EXPECT_VALUE = new Set(['by', 'between', 'escape', 'zone']);
/** Reserved words that end a value. */
const END_VALUE = new Set(
  'end null true false all asc desc user current_date current_timestamp isnull notnull'.split(' '),
);

/** An open bracket, or the statement itself. */
interface Frame {
  readonly kind: 'group' | 'subscript' | 'map';
  /** Where in the output the call or list that it belongs to begins. */
  readonly start?: number;
  /** What its closing bracket becomes. */
  readonly closer?: string;
  /** Set once a SELECT shows that FROM begins a clause here, and is not part of `extract(… FROM …)`. */
  clause?: string;
  /** The index of the last token of a `*` and the EXCLUDE or REPLACE that it has so far. */
  starEnd?: number;
  readonly role?: 'star modifier' | 'distinct on';
}

export function rewriteAdditions(tokens: readonly Token[], nextPositional: () => number): Rewritten {
  return new Rewriter(tokens, nextPositional).run();
}

function quotedName(token: Token): Token {
  return { ...token, text: `"${token.text}"`, kind: 'name' };
}

class Rewriter {
  private readonly output: Token[] = [];
  private readonly frames: Frame[] = [{ kind: 'group' }];
  private readonly parameters: ParameterKey[] = [];
  private readonly longNames: string[] = [];
  private copyTarget: ParameterKey | undefined;
  private distinctOnEnd: number | undefined;
  private expectsTable = false;
  private at = 0;

  constructor(
    private readonly input: readonly Token[],
    private readonly nextPositional: () => number,
  ) {}

  run(): Rewritten {
    const first = this.peek(0);
    const prefix = first === 'summarize' ? first : first === 'describe' || first === 'desc' ? 'describe' : undefined;
    if (prefix) this.at++;
    if (this.peek(0) === 'from' || (prefix && !QUERY_STARTS.has(this.peek(0)))) {
      this.emit(this.peek(0) === 'from' ? 'SELECT *' : 'SELECT * FROM');
      this.expectsTable = this.peek(0) !== 'from';
      this.frame.clause = 'select';
    }
    for (; this.at < this.input.length; this.at++) this.rewrite(this.input[this.at]);
    if (this.frame.clause === 'qualify') this.emit(')');
    const { parameters, longNames, copyTarget } = this;
    return { tokens: this.output, prefix, parameters, longNames, copyTarget };
  }

  private get frame(): Frame {
    return this.frames[this.frames.length - 1];
  }

  private peek(offset: number): string {
    return this.input[this.at + offset]?.word ?? '';
  }

  private emit(text: string): void {
    const { position } = this.input[Math.min(this.at, this.input.length - 1)];
    this.output.push({ text, position, kind: 'symbol', word: '' });
  }

  private followsValue(): boolean {
    const before = this.input[this.at - 1];
    if (!before) return false;
    if (before.kind === 'symbol') return [')', ']', '}'].includes(before.word);
    return before.kind === 'reserved' ? END_VALUE.has(before.word) : !EXPECT_VALUE.has(before.word);
  }

  private rewrite(token: Token): void {
    const isTable = this.expectsTable;
    this.expectsTable = false;
    const parameter = this.takeParameter(token);
    if (parameter !== undefined) this.rewriteParameter(parameter, isTable);
    else if (isTable && token.kind === 'string') this.emit(`"$file"(${token.text})`);
    else if (this.frame.kind === 'map' && this.peek(1) === ':' && token.kind !== 'string') {
      this.emit(`'${spelling(token).replaceAll("'", "''")}'`);
    } else if (token.kind === 'symbol') this.rewriteSymbol(token, isTable);
    else if (token.kind !== 'string' && Buffer.byteLength(spelling(token)) > LONGEST_NAME && token.kind !== 'number') {
      this.emit(`"$name${this.longNames.push(spelling(token)) - 1}"`);
    } else if (token.word === 'user' || (token.word !== '' && this.peek(1) === '=>')) {
      this.output.push(quotedName(token));
    } else if (
      this.peek(-1) === '.' ||
      (this.peek(-1) === 'as' && !QUERY_STARTS.has(token.word)) ||
      !this.rewriteWord(token)
    ) {
      this.output.push(token);
    }
  }

  private takeParameter(token: Token): ParameterKey | undefined {
    if (token.kind === 'parameter') return token.text === '?' ? this.nextPositional() : Number(token.text.slice(1)) - 1;
    const next = this.input[this.at + 1];
    const namesOne = token.word === ':' && next?.position === token.position + 1 && /^[\p{L}_]/u.test(next.word);
    // In `a[1:n]` and `{a:b}` the colon has a meaning of its own.
    if (!namesOne || (this.frame.kind !== 'group' && this.followsValue())) return undefined;
    this.at++;
    return next.text;
  }

  private rewriteParameter(key: ParameterKey, isTable: boolean): void {
    const number = this.parameters.push(key);
    const isCopyTarget = this.input[0].word === 'copy' && this.frames.length === 1 && this.output.at(-1)?.word === 'to';
    if (isCopyTarget) this.copyTarget = key;
    this.emit(isCopyTarget ? "'?'" : isTable ? `"$file"($${number})` : `$${number}`);
  }

  private rewriteSymbol(token: Token, isTable: boolean): void {
    const { frame } = this;
    switch (token.word) {
      case '(':
        this.frames.push({
          kind: 'group',
          role: this.peek(-2) === 'distinct' && this.peek(-1) === 'on' ? 'distinct on' : undefined,
          start: this.followsValue() && !['::', 'as', '.'].includes(this.peek(-2)) ? this.output.length - 1 : undefined,
          clause: isTable ? 'from' : undefined,
          closer: this.peek(-1) === 'try_cast' ? '))' : undefined,
        });
        this.expectsTable = isTable;
        break;
      case '[':
        if (this.followsValue()) this.frames.push({ kind: 'subscript' });
        else this.openList(isTable);
        break;
      case '{':
        this.frames.push({ kind: 'map', closer: ')' });
        this.emit('"$map"(');
        return;
      case ':':
        if (frame.kind !== 'map') break;
        this.emit(',');
        return;
      case ')':
      case ']':
      case '}':
        this.close(token);
        return;
      case '==':
        this.emit('=');
        return;
      case '*':
        if (this.isStar()) frame.starEnd = this.at;
        break;
      case ',':
        this.expectsTable = frame.clause === 'from';
    }
    this.output.push(token);
  }

  private openList(isTable: boolean): void {
    if (this.peek(-1) !== 'array') this.emit(isTable ? '"$file"(ARRAY' : 'ARRAY');
    this.frames.push({ kind: 'group', start: this.output.length - 1, closer: isTable ? '])' : undefined });
  }

  private close(bracket: Token): void {
    const { clause, closer, role, start } = this.frame;
    if (clause === 'qualify') this.emit(')');
    if (this.frames.length > 1) this.frames.pop();
    if (role === 'star modifier') this.frame.starEnd = this.at;
    if (role === 'distinct on') this.distinctOnEnd = this.at;
    if (closer) this.emit(closer);
    else this.output.push(bracket);
    // PostgreSQL takes a subscript after a call or a list only if that is in parentheses.
    if (start !== undefined && this.peek(1) === '[' && this.peek(2) !== ']') {
      this.output.splice(start, 0, { text: '(', position: this.output[start].position, kind: 'symbol', word: '' });
      this.emit(')');
    }
  }

  /** Tells whether it has written something in the word's place. */
  private rewriteWord({ word }: Token): boolean {
    const { frame } = this;
    const replaced = (text: string): boolean => {
      this.emit(text);
      return true;
    };
    if (frame.clause === 'qualify' && AFTER_QUALIFY.has(word)) {
      frame.clause = word;
      if (word === 'window') return replaced('),');
      this.emit(')');
    }
    if (word === 'qualify' && frame.clause && this.followsValue()) {
      const opening = frame.clause === 'window' ? ',' : 'WINDOW';
      frame.clause = 'qualify';
      return replaced(`${opening} "$qualify" AS (PARTITION BY`);
    }
    if (word === 'try_cast' && this.peek(1) === '(') return replaced('"$try"(CAST');
    if (word === 'json' && this.peek(-1) === 'format' && this.input[0].word === 'copy') return replaced("'json'");
    if (word === 'all' && this.peek(-1) === 'by' && this.endsList(1)) return replaced('"$all"()');
    if ((word === 'exclude' || word === 'replace') && frame.starEnd === this.at - 1)
      return this.rewriteStarModifier(word);
    if (word === 'from' && frame.clause && !(this.peek(-1) === 'distinct' && ['is', 'not'].includes(this.peek(-2)))) {
      frame.clause = word;
      this.expectsTable = true;
    } else if (word === 'join') this.expectsTable = true;
    else if (word === 'select' || (frame.clause && CLAUSES.has(word) && this.peek(-1) !== 'within'))
      frame.clause = word;
    return false;
  }

  private rewriteStarModifier(word: 'exclude' | 'replace'): boolean {
    const next = this.input[this.at + 1] as Token | undefined;
    if (next?.word === '(') {
      // Only a select list takes `value AS name`.
      this.emit(word === 'exclude' ? ', "$exclude"(' : ', "$replace"((SELECT');
      this.frames.push({ kind: 'group', closer: word === 'exclude' ? ')' : '))', role: 'star modifier' });
    } else if (next && word === 'exclude') {
      this.emit(', "$exclude"(');
      this.frame.starEnd = this.at + 1;
      this.output.push(next.word === 'user' ? quotedName(next) : next);
      this.emit(')');
    } else return false;
    this.at++;
    return true;
  }

  /** Whether this `*` stands for columns and does not multiply. */
  private isStar(): boolean {
    return ['select', 'distinct', ',', '.'].includes(this.peek(-1)) || this.distinctOnEnd === this.at - 1;
  }

  private endsList(offset: number): boolean {
    const word = this.peek(offset);
    return (
      this.at + offset >= this.input.length ||
      AFTER_QUALIFY.has(word) ||
      ['having', 'qualify', 'asc', 'desc', 'nulls'].includes(word)
    );
  }
}
