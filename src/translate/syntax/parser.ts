import type { Node, RangeVar } from '@pgsql/types';
import { type ErrorDetails, SluiceError } from '../../values/errors.js';
import { type Rewritten, rewriteAdditions } from './additions.js';
import { stringsOf, wordsFor } from './nodes.js';
import { postgres } from './postgres.js';
import { syntaxError } from './syntax-errors.js';
import { spelling, splitStatements, type Token, tokenize } from './tokens.js';

/** The statements of a script, each parsed when it is first asked for its tree. `?` counts on from one to the next. */
export function parseScript(sql: string): ParsedStatement[] {
  let positional = 0;
  return splitStatements(tokenize(sql)).map(
    (tokens) =>
      new ParsedStatement(
        sql,
        tokens,
        rewriteAdditions(tokens, () => positional++),
      ),
  );
}

/** PostgreSQL's tree of one statement, with the way back from its locations and lower-cased names to what the user wrote. */
export class ParsedStatement {
  /** Where each rewritten token begins in the parser's input, in bytes. */
  private readonly offsets: number[] = [];
  private tree: Node | undefined;

  constructor(
    readonly sql: string,
    private readonly written: readonly Token[],
    readonly rewritten: Rewritten,
  ) {
    let offset = 0;
    for (const { text } of rewritten.tokens) {
      this.offsets.push(offset);
      offset += Buffer.byteLength(text) + 1;
    }
  }

  /** The statement as the user wrote it. */
  get text(): string {
    return this.sql.slice(this.written[0].position, this.end);
  }

  /** Its first word, in lower case. */
  get verb(): string {
    return this.written[0].word;
  }

  /** What kind of statement it is, such as `CREATE INDEX`. */
  get command(): string {
    const words = this.written
      .slice(0, 5)
      .map(({ word }) => word.toUpperCase())
      .join(' ')
      .replace(/ (OR REPLACE|UNIQUE)\b/, '');
    if (words.startsWith('WITH')) return wordsFor(this.node);
    return /^((CREATE|ALTER|DROP) (MATERIALIZED )?|SHOW )?\w*/.exec(words)?.[0] ?? '';
  }

  get node(): Node {
    this.tree ??= this.parse();
    return this.tree;
  }

  place(location: number | undefined): ErrorDetails {
    return { sql: this.sql, position: this.rewritten.tokens[this.tokenAt(location ?? 0)].position };
  }

  /** How the user spelt a name that the parser gives, at or after a location. */
  spelled(name: string, location = 0): string {
    const long = /^\$name(\d+)$/.exec(name);
    if (long) return this.rewritten.longNames[Number(long[1])] ?? name;
    const { tokens } = this.rewritten;
    for (let i = this.tokenAt(location); i < tokens.length; i++)
      if (spells(tokens[i], name)) return spelling(tokens[i]);
    return name;
  }

  allSpelled(names: readonly Node[] | undefined, location?: number): string[] {
    return stringsOf(names).map((name) => this.spelled(name, location));
  }

  /** The dotted parts of a table's name. */
  tableName({ catalogname, schemaname, relname, location }: RangeVar = {}): string[] {
    return [catalogname, schemaname, relname].flatMap((part) =>
      part === undefined ? [] : this.spelled(part, location),
    );
  }

  /** As `spelled`, for the alias that ends the select item at this location. */
  aliasSpelled(name: string, location = 0): string {
    const { tokens } = this.rewritten;
    let found = this.spelled(name, location);
    let depth = 0;
    for (let i = this.tokenAt(location); i < tokens.length && depth >= 0; i++) {
      const { text, word } = tokens[i];
      if (tokens[i].kind === 'symbol')
        depth += text.replace(/'.*'|[^([]/gs, '').length - text.replace(/'.*'|[^)\]]/gs, '').length;
      if (depth !== 0) continue;
      if (spells(tokens[i], name)) found = spelling(tokens[i]);
      const endsItem = word === ',' || word === 'union' || (word === 'from' && tokens[i - 1].word !== 'distinct');
      if (endsItem || tokens[i - 1]?.word === 'as') break;
    }
    return found;
  }

  private get end(): number {
    const last = this.written[this.written.length - 1];
    return last.position + last.text.length;
  }

  private tokenAt(location: number): number {
    let low = 0;
    for (let high = this.offsets.length - 1; low < high; ) {
      const middle = (low + high + 1) >> 1;
      if (this.offsets[middle] <= location) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  private parse(): Node {
    const text = this.rewritten.tokens.map((token) => token.text).join(' ');
    try {
      return postgres.parseSync(text).stmts?.[0].stmt as Node;
    } catch (error) {
      if (!postgres.hasSqlDetails(error)) throw error;
      if (/stack depth|memory exhausted/.test(error.message)) throw tooDeep();
      if (error.message.endsWith('end of input')) throw syntaxError(error.message, this.sql, this.written, this.end);
      const location = Buffer.byteLength([...text].slice(0, error.sqlDetails?.cursorPosition).join(''));
      throw syntaxError(error.message, this.sql, this.written, this.place(location).position as number);
    }
  }
}

function spells(token: Token, name: string): boolean {
  if (token.kind === 'string' || token.kind === 'symbol') return false;
  // PostgreSQL folds ASCII letters only.
  return token.text.startsWith('"') ? spelling(token) === name : token.word === name.toLowerCase();
}

export function tooDeep(): SluiceError {
  return new SluiceError('LIMIT_EXCEEDED', 'the SQL is nested too deeply');
}
