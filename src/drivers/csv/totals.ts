import { quoted } from '../../values/errors.js';
import { addDecimals, rescale, toDouble } from '../../values/exact.js';
import { type Text, textOf } from '../../values/text.js';
import { type Exact, isExact, isNumeric, scaleOf, type Value } from '../../values/types.js';
import { type FieldType, fieldParser, widenField } from '../text/field-type.js';
import { kindOf } from './cells.js';
import type { SuspectedTotal } from './layout.js';
import { labelsOf, type Row, spanOf } from './rows.js';

const TOTAL_LABEL =
  /^(?:(?:grand|overall) )?(?:totals?|sum|summe|gesamt(?:summe)?|insgesamt|totale|totaal|totalt|summa|suma|итого|всего|合计|总计|合計|총계|합계)(?: (?:general|général|geral|result))? ?:?$/i;

/** Whether a row is labelled as a total, and has a number. */
export function looksLikeTotal(row: Row, width: number): boolean {
  if (spanOf(row) > width) return false;
  const labels = labelsOf(row);
  const isLabel = (label: string) => label.length > 1 && TOTAL_LABEL.test(label);
  return labels.some(isLabel) && labels.some((label) => kindOf(label) === 'number');
}

export function suspectedTotal(row: Row, end: number): SuspectedTotal {
  return { start: row.start, end, cells: row.cells.map((cell) => cell?.toString() ?? null) };
}

/** Numbers read the same in every zone and at any time. */
const ANY_SETTINGS = { timezone: 'UTC', now: 0 };
const RELATIVE_ERROR = 1e-9;

/**
 * Whether each number in the row, under a column of numbers, is that column's sum.
 * `sums` has one value for each field, of the field's type, and is null or undefined where there is none.
 */
export function holdsSums(
  total: SuspectedTotal,
  fields: readonly FieldType[],
  sums: readonly (Value | undefined)[],
): boolean {
  const verdicts = fields.flatMap((field, i) => {
    const cell = total.cells[i];
    const verdict = cell && isNumeric(field.type) ? isSum(textOf(cell), field, (sums[i] ?? 0) as Exact) : undefined;
    return verdict ?? [];
  });
  return verdicts.length > 0 && verdicts.every(Boolean);
}

/** Undefined where the cell is no number. */
function isSum(cell: Text, field: FieldType, sum: Exact): boolean | undefined {
  const wider = widenField(field, cell, { file: '', offset: 0 });
  const stated = isNumeric(wider.type) ? fieldParser(wider, ANY_SETTINGS)(cell) : undefined;
  if (typeof stated !== 'number' && typeof stated !== 'bigint') return undefined;
  const scale = scaleOf(field.type);
  if (isExact(wider.type) && scaleOf(wider.type) <= scale) return stated === rescale(sum, scale, scaleOf(wider.type));
  // Digits past the column's own come from a sum of doubles.
  const expected = toDouble(sum, scale);
  return Math.abs(toDouble(stated, scaleOf(wider.type)) - expected) <= RELATIVE_ERROR * Math.abs(expected);
}

/** The sum of each column of numbers. The fields hold every cell. */
export function sumRows(rows: readonly Row[], fields: readonly FieldType[]): (Exact | undefined)[] {
  return fields.map((field, column) => {
    if (!isNumeric(field.type)) return undefined;
    const parse = fieldParser(field, ANY_SETTINGS);
    let sum: Exact = 0;
    for (const { cells } of rows) {
      const cell = cells[column];
      const value = ((cell && parse(cell)) ?? 0) as Exact;
      sum = isExact(field.type) ? addDecimals(sum, value) : Number(sum) + Number(value);
    }
    return sum;
  });
}

/** What to tell the user once `holdsSums` has decided. */
export function totalNotice(file: string, total: SuspectedTotal, isLeftOut: boolean): string {
  const row = `the last row of ${file}, labelled ${quoted(total.cells.find((cell) => TOTAL_LABEL.test(cell?.trim() ?? '')) ?? '')},`;
  return isLeftOut
    ? `${row} holds the sums of the rows above and is left out: skip_footer => 0 keeps it`
    : `${row} does not hold the sums of the rows above and is read as data: skip_footer => 1 leaves it out`;
}
