import { SluiceError } from '../../values/errors.js';
import { type FieldType, mergeFields, shareNotation } from './field-type.js';
import { type TextLayout, TextSource } from './text-source.js';

const MOST_NOTICES = 5;

/** Several files as one table. Columns match by name, and in any letter case where that leaves no doubt. */
export function combineLayouts(label: string, layouts: readonly TextLayout[]): TextLayout {
  if (layouts.length === 1) return { ...layouts[0], label };
  const isJson = ({ files }: TextLayout): boolean => files[0].format.name === 'json';
  const other = layouts.find((layout) => isJson(layout) !== isJson(layouts[0]));
  if (other) {
    const [json, text] = isJson(other) ? [other, layouts[0]] : [layouts[0], other];
    const hint = 'Read each kind by itself, and join them with UNION ALL.';
    throw new SluiceError('INVALID_OPTION', `${json.label} is JSON, but ${text.label} is not`, { hint });
  }
  const names: string[] = [];
  const fields: FieldType[] = [];
  const exact = new Map<string, number>();
  const folded = new Map<string, number>();
  const places = layouts.map(({ columns, files }) => {
    const taken = new Set(columns.map(({ name }) => exact.get(name)));
    // Keys are data, in which case counts.
    const foldsCase = !files.some(({ keys }) => keys);
    return columns.map(({ name, field }) => {
      const alike = foldsCase ? folded.get(name.toLowerCase()) : undefined;
      const place = exact.get(name) ?? (taken.has(alike) && alike !== undefined ? undefined : alike) ?? names.length;
      if (place === names.length) {
        exact.set(name, names.push(name) - 1);
        if (alike === undefined) folded.set(name.toLowerCase(), place);
      }
      fields[place] = fields[place] ? mergeFields(fields[place], field) : field;
      taken.add(place);
      return place;
    });
  });
  const notices = layouts.flatMap((layout) => layout.notices);
  const more = notices.length - MOST_NOTICES;
  return {
    ...layouts[0],
    label,
    files: layouts.flatMap(({ files }, i) =>
      files.map((file) => {
        const fieldOf = names.map(() => -1);
        for (const [column, place] of places[i].entries()) fieldOf[place] = file.fieldOf[column];
        return { ...file, fieldOf };
      }),
    ),
    columns: shareNotation(fields).map((field, i) => ({ name: names[i], field })),
    averageRowBytes: layouts.reduce((sum, layout) => sum + layout.averageRowBytes, 0) / layouts.length,
    notices:
      more > 1 ? [...notices.slice(0, MOST_NOTICES), `${more} more notices about the files of ${label}`] : notices,
    detected: sharedDetection(layouts),
    settle: layouts.some(({ settle }) => settle)
      ? async (_, execution) => {
          const settled: TextLayout[] = [];
          for (const { settle, ...layout } of layouts)
            settled.push((await settle?.(new TextSource(layout), execution)) ?? layout);
          return combineLayouts(label, settled);
        }
      : undefined,
  };
}

/** What holds for every file. The rest is left to be detected for each. */
function sharedDetection([{ detected }, ...others]: readonly TextLayout[]): TextLayout['detected'] {
  if (!detected || others.some((other) => other.detected?.reader !== detected.reader)) return undefined;
  const isShared = ([name, value]: [string, unknown]): boolean =>
    others.every((other) => JSON.stringify(other.detected?.options[name]) === JSON.stringify(value));
  return { ...detected, options: Object.fromEntries(Object.entries(detected.options).filter(isShared)) };
}
