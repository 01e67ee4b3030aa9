import type { Cells, Preview } from './preview.js';
import { visible, widthOf } from './terminal-text.js';

const NULL = 'NULL';
const NUMERIC_TYPE = /^(integer|double|decimal)[^[]*$/;

/** A result as lines of aligned columns, under their names and types. */
export function tableText({ columns, first, last, count }: Preview): string {
  const head = [columns.map(({ name }) => visible(name)), columns.map(({ type }) => type)];
  const shown = (rows: readonly Cells[]): string[][] => rows.map((row) => row.map(cellText));
  const body = last.length === 0 ? shown(first) : [...shown(first), columns.map(() => '...'), ...shown(last)];
  const all = [...head, ...body];
  const widths = columns.map((_, i) => Math.max(...all.map((row) => widthOf(row[i]))));
  const isNumeric = columns.map(({ type }) => NUMERIC_TYPE.test(type));
  const line = (row: readonly string[]): string => {
    const cells = row.map((cell, i) => {
      const padding = ' '.repeat(widths[i] - widthOf(cell));
      return isNumeric[i] ? padding + cell : cell + padding;
    });
    return ` ${cells.join(' │ ')}`.trimEnd();
  };
  const rule = widths.map((width) => '─'.repeat(width + 2)).join('┼');
  const ends = last.length === 0 ? '' : `; the first ${first.length} and the last ${last.length} are shown`;
  return [...head.map(line), rule, ...body.map(line), `(${count} ${count === 1 ? 'row' : 'rows'}${ends})\n`].join('\n');
}

/** Text that could be taken for NULL stands in quotes. */
function cellText(value: string | null): string {
  if (value === null) return NULL;
  return value === NULL ? `"${value}"` : visible(value);
}

/** A result of one column with nothing around it, for a plan. */
export function plainLines({ first, last }: Preview): string {
  return [...first, ...(last.length > 0 ? [['...']] : []), ...last].map(([line]) => `${cellText(line)}\n`).join('');
}
