import { SluiceError } from '../../values/errors.js';
import type { Token } from './tokens.js';

const NAME_FOLLOWS = 'select distinct where by and or not on having from join when then else'.split(' ');
const BEGIN_VALUE = ['not', 'select', 'case', 'null', 'distinct'];

/** The parser's complaint in terms of the tokens that the user wrote, with a hint at the likely cause. */
export function syntaxError(message: string, sql: string, tokens: readonly Token[], position: number): SluiceError {
  const found = tokens.findIndex((token) => token.position === position);
  const told =
    found >= 0 && message.startsWith('syntax error') ? `syntax error at or near "${tokens[found].text}"` : message;
  const hint = hintAt(tokens, found >= 0 ? found : tokens.length);
  return new SluiceError('SYNTAX', told, { sql, position, ...(hint && { hint }) });
}

function hintAt(tokens: readonly Token[], index: number): string | undefined {
  const word = (offset: number): string => tokens[index + offset]?.word ?? '';
  if (word(0) === '?') return '? is a parameter. To test for a JSON key, use jsonb_exists(document, key).';
  if (word(-1) === 'top' && word(-2) === 'select') return 'For the first rows, end the query with LIMIT.';
  if (word(-1) === ',' && word(0) === 'from' && !['from', ','].includes(word(1)))
    return 'Remove the comma before FROM. If a column is called from, put it in double quotes: "from".';
  const reserved = [index, index - 1, index - 2].find((i) => isReservedAsName(tokens[i], tokens[i - 1]));
  if (reserved === undefined) return undefined;
  const { text } = tokens[reserved];
  return `${text} is a reserved word. To use it as a name, put it in double quotes: "${text}".`;
}

function isReservedAsName(token: Token | undefined, before: Token | undefined): boolean {
  if (token?.kind !== 'reserved' || !before || BEGIN_VALUE.includes(token.word)) return false;
  return before.kind === 'symbol' ? ![')', '*', ']'].includes(before.word) : NAME_FOLLOWS.includes(before.word);
}
