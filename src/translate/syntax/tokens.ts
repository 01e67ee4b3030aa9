import type { ScanToken } from 'libpg-query';
import { SluiceError } from '../../values/errors.js';
import { postgres } from './postgres.js';

export interface Token {
  readonly text: string;
  /** Where it stands in the user's SQL. */
  readonly position: number;
  readonly kind: 'name' | 'keyword' | 'reserved' | 'string' | 'number' | 'parameter' | 'symbol';
  /** An unquoted word in lower case, or a symbol; otherwise empty. */
  readonly word: string;
}

const LONGEST_SQL = 16 << 20;
const KINDS: Readonly<Record<string, Token['kind']>> = {
  IDENT: 'name',
  SCONST: 'string',
  ICONST: 'number',
  FCONST: 'number',
  PARAM: 'parameter',
};
/** Keyword classes from this one on cannot name a column. */
const FIRST_RESERVED_CLASS = 3;

/** PostgreSQL's own tokens, without comments, and with each `?` taken out of the operator it was glued to. */
export function tokenize(sql: string): Token[] {
  if (sql.length > LONGEST_SQL)
    throw new SluiceError('LIMIT_EXCEEDED', `the SQL is longer than ${LONGEST_SQL >> 20} MB`);
  const zero = sql.indexOf('\0');
  if (zero >= 0) throw new SluiceError('SYNTAX', 'the SQL holds a NUL character', { sql, position: zero });
  if (sql.trim() === '') return [];
  const bytes = Buffer.from(sql);
  const tokens: Token[] = [];
  let [byte, position] = [0, 0];
  for (const { start, end, tokenName, keywordKind } of scan(sql)) {
    position += bytes.toString('utf8', byte, start).length;
    byte = start;
    if (tokenName.endsWith('COMMENT')) continue;
    const text = bytes.toString('utf8', start, end);
    const keyword = keywordKind >= FIRST_RESERVED_CLASS ? 'reserved' : 'keyword';
    const kind = keywordKind > 0 ? keyword : (KINDS[tokenName] ?? (text.endsWith("'") ? 'string' : 'symbol'));
    if (kind === 'symbol' && text.includes('`'))
      throw new SluiceError('SYNTAX', 'syntax error at or near "`"', {
        sql,
        position,
        hint: 'A name goes in double quotes.',
      });
    if (kind === 'symbol') tokens.push(...symbols(text, position));
    else tokens.push({ text, position, kind, word: kind === 'string' || text.endsWith('"') ? '' : text.toLowerCase() });
  }
  return tokens;
}

function scan(sql: string): ScanToken[] {
  try {
    return postgres.scanSync(sql).tokens;
  } catch (error) {
    if (!postgres.hasSqlDetails(error)) throw error;
    const position = [...sql].slice(0, error.sqlDetails?.cursorPosition).join('').length;
    throw new SluiceError('SYNTAX', error.message.replace(/ at or near .*/s, ''), { sql, position });
  }
}

function symbols(text: string, start: number): Token[] {
  return [...text.matchAll(/\?|[^?]+/g)].map(({ 0: part, index }) => ({
    text: part,
    position: start + index,
    kind: part === '?' ? 'parameter' : 'symbol',
    word: part,
  }));
}

/** The tokens of each statement of a script. */
export function splitStatements(tokens: readonly Token[]): Token[][] {
  const statements: Token[][] = [[]];
  for (const token of tokens) {
    if (token.word === ';') statements.push([]);
    else statements[statements.length - 1].push(token);
  }
  return statements.filter((statement) => statement.length > 0);
}

/** The name that a token spells. */
export function spelling({ text }: Token): string {
  return text.startsWith('"') ? text.slice(1, -1).replaceAll('""', '"') : text;
}
