import { quoted, SluiceError } from '../../values/errors.js';
import type { SqlType } from '../../values/types.js';
import type { CsvOptions } from './layout.js';

function invalid(message: string, hint?: string): SluiceError {
  return new SluiceError('INVALID_OPTION', message, { hint });
}

/** The options, once they are known to make sense together. A delimiter of `\t` is a tab. */
export function checkedOptions(options: CsvOptions): CsvOptions {
  const delim = options.delim === '\\t' ? '\t' : options.delim;
  if (delim !== undefined && (delim === '' || /[\r\n]/.test(delim)))
    throw invalid('delim must not be empty or hold a line end');
  for (const name of ['quote', 'escape'] as const) {
    const mark = options[name] ?? (name === 'quote' ? '"' : '');
    if (mark === '') continue;
    if (mark.length > 1 || mark < '!' || mark > '~')
      throw invalid(`${name} must be one ASCII character or '', not ${quoted(mark)}`);
    if (delim?.includes(mark)) throw invalid(`delim must not hold the ${name} character ${quoted(mark)}`);
  }
  if (options.comment && /[\r\n]/.test(options.comment)) throw invalid('comment must not hold a line end');
  for (const name of ['skip', 'skip_footer'] as const) {
    const lines = options[name] ?? 0;
    if (!Number.isSafeInteger(lines) || lines < 0) throw invalid(`${name} must be a whole number from 0, not ${lines}`);
  }
  return { ...options, delim };
}

const MOST_NAMES_LISTED = 20;

/** The type that `types` gives each column. Names match in any letter case; an exact match wins. */
export function declaredTypes(
  file: string,
  names: readonly string[],
  { types, isOneOfMany }: CsvOptions,
): readonly (SqlType | undefined)[] {
  if (types === undefined) return [];
  if (Array.isArray(types)) {
    if (types.length <= names.length || isOneOfMany) return types;
    throw invalid(`types lists ${types.length} types, but ${file} has ${names.length} columns`);
  }
  const exact = new Map(names.map((name, i) => [name, i]));
  const folded = new Map(names.map((name, i) => [name.toLowerCase(), i] as const).reverse());
  const declared: (SqlType | undefined)[] = [];
  for (const [name, type] of Object.entries(types)) {
    const column = exact.get(name) ?? folded.get(name.toLowerCase());
    if (column === undefined) {
      if (isOneOfMany) continue;
      const listed = names.slice(0, MOST_NAMES_LISTED).map(quoted).join(', ');
      throw invalid(
        `types names the column ${quoted(name)}, which ${file} does not have`,
        `Its columns are ${listed}${names.length > MOST_NAMES_LISTED ? ', …' : '.'}`,
      );
    }
    declared[column] = type;
  }
  return declared;
}
