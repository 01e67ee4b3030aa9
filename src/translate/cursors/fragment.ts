import { SluiceError } from '../../values/errors.js';
import { tokenize } from '../syntax/tokens.js';

/**
 * SQL text with values that stay parameters. The `sql` tag makes it.
 * @example const recent: Sql = sql`day >= ${since}`;
 */
export class Sql {
  /** @internal A value stands between each two texts. */
  constructor(
    readonly texts: readonly string[],
    readonly values: readonly unknown[] = [],
  ) {}
}

/**
 * SQL text, or a fragment from the `sql` tag.
 * @example const keys: Expression[] = ['amount DESC', sql.id(column)];
 */
export type Expression = string | Sql;

/** Strings in it are SQL text. */
export function concatenated(parts: readonly Expression[], separator = ''): Sql {
  const [texts, values]: [string[], unknown[]] = [[''], []];
  for (const [i, part] of parts.entries()) {
    const piece = asFragment(part);
    texts[texts.length - 1] += (i > 0 ? separator : '') + piece.texts[0];
    for (const [k, value] of piece.values.entries()) {
      values.push(value);
      texts.push(piece.texts[k + 1]);
    }
  }
  return new Sql(texts, values);
}

function asFragment(expression: Expression): Sql {
  if (expression instanceof Sql) return expression;
  if (typeof expression === 'string') return new Sql([expression]);
  throw new SluiceError('INVALID_OPTION', `SQL must be text or an sql fragment, not ${typeof expression}`);
}

export function quotedName(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

/** The text with `$1`, `$2` and so on for its values. */
export function rendered(expression: Expression): { text: string; values: readonly unknown[] } {
  const { texts, values } = asFragment(expression);
  const text = texts.map((part, i) => (i === 0 ? part : ` $${i} ${part}`)).join('');
  const marks = tokenize(text).filter(({ kind }) => kind === 'parameter');
  if (marks.length === values.length && marks.every((mark, i) => mark.text === `$${i + 1}`)) return { text, values };
  const [message, hint] =
    marks.length < values.length
      ? ['a value stands inside quotes or a comment', 'Leave out the quotes: a value is never pasted into the text.']
      : ['a parameter has no value here', 'Put the value itself in an sql`…` fragment.'];
  throw new SluiceError('INVALID_PARAMETER', message, { sql: text, hint });
}
