import { SluiceError } from '../../values/errors.js';
import type { FieldType } from './field-type.js';
import type { TextFile } from './range-reader.js';
import type { TextLayout } from './text-source.js';

/** For a file whose records name their own fields, so that any record may bring a new one. Plain data. */
export interface Keys {
  /** Those known so far, in the order in which they first appear. A key's place here is its field. */
  readonly names: readonly string[];
  /** What the column of a new key starts as, unless it is among the `declared`. */
  readonly blank: FieldType;
  readonly declared?: ReadonlyMap<string, FieldType>;
}

export const MOST_KEYS = 10_000;
export const MANY_KEYS_HINT = 'Each key becomes a column. If the keys are data, take the text apart from read_lines.';

/** The layout in which each file also has the keys found in it, each in the column of that name. */
export function withKeys(layout: TextLayout, found: ReadonlyMap<number, ReadonlySet<string>>): TextLayout {
  const columns = [...layout.columns];
  const columnOf = new Map(columns.map(({ name }, i) => [name, i]));
  const grown = layout.files.map((file, i): TextFile => {
    const known = new Set(file.keys?.names);
    const added = [...(found.get(i) ?? [])].filter((name) => !known.has(name));
    if (!file.keys || added.length === 0) return file;
    const { names, blank, declared } = file.keys;
    if (names.length + added.length > MOST_KEYS) {
      const details = { file: file.input.name, hint: MANY_KEYS_HINT };
      throw new SluiceError('LIMIT_EXCEEDED', `${details.file} has more than ${MOST_KEYS} different keys`, details);
    }
    const fieldOf = [...file.fieldOf];
    for (const [k, name] of added.entries()) {
      if (!columnOf.has(name)) columnOf.set(name, columns.push({ name, field: declared?.get(name) ?? blank }) - 1);
      fieldOf[columnOf.get(name) as number] = names.length + k;
    }
    return { ...file, fieldOf, keys: { ...file.keys, names: [...names, ...added] } };
  });
  if (grown.every((file, i) => file === layout.files[i])) return layout;
  const files = grown.map((file) => ({ ...file, fieldOf: columns.map((_, i) => file.fieldOf[i] ?? -1) }));
  return { ...layout, columns, files };
}
