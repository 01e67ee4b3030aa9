import { quoted } from '../../values/errors.js';
import { narrow, rescale, toDouble } from '../../values/exact.js';
import { type Exact, isExact, isNumeric, type SqlType, scaleOf, type Value } from '../../values/types.js';
import { type FieldType, fieldParser } from '../text/field-type.js';
import { doubleOf, exactOf, readNumber } from '../text/number-notation.js';
import { isData, kindOf } from './cells.js';
import type { SuspectedTotal } from './layout.js';
import { labelsOf, type Row, spanOf } from './rows.js';

const TOTAL_LABELS = [
  ...['total', 'totals', 'grand total', 'overall total', 'total result', 'sum'],
  ...['summe', 'gesamt', 'gesamtsumme', 'gesamtergebnis', 'insgesamt', 'totaal', 'totalt', 'summa'],
  ...[
    'total général',
    'total general',
    'total geral',
    'totale',
    'suma',
    'итого',
    'всего',
    '合计',
    '总计',
    '合計',
    '합계',
  ],
];

function isTotalLabel(cell: string | null): boolean {
  const label = cell?.trim().toLowerCase() ?? '';
  return TOTAL_LABELS.includes(label.endsWith(':') ? label.slice(0, -1).trim() : label);
}

/** Whether a row is labelled as a total, and has a figure. */
export function looksLikeTotal(row: Row, width: number): boolean {
  return spanOf(row) <= width && labelsOf(row).some(isTotalLabel) && row.cells.map(kindOf).some(isData);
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
    const verdict = cell && isNumeric(field.type) ? isSum(cell.trim(), field.type, (sums[i] ?? 0) as Exact) : undefined;
    return verdict ?? [];
  });
  return verdicts.length > 0 && verdicts.every(Boolean);
}

/** Undefined where the cell is no number. A total may have thousands marks where no row needed any. */
function isSum(cell: string, type: SqlType, sum: Exact): boolean | undefined {
  const readings = (['.', ','] as const).flatMap((mark) => readNumber(cell, mark) ?? []);
  if (readings.length === 0) return undefined;
  const scale = scaleOf(type);
  return readings.some((stated) => {
    const places = stated.fraction.length;
    if (isExact(type) && stated.exponent === '' && places <= scale) {
      return exactOf(stated, places) === rescale(sum, scale, places);
    }
    // Digits past the column's own come from a sum of doubles.
    const expected = toDouble(sum, scale);
    return Math.abs(doubleOf(stated) - expected) <= RELATIVE_ERROR * Math.abs(expected);
  });
}

/** The sum of each column of numbers. The fields hold every cell. */
export function sumRows(rows: readonly Row[], fields: readonly FieldType[]): (Exact | undefined)[] {
  return fields.map((field, column) => {
    if (!isNumeric(field.type)) return undefined;
    const parse = fieldParser(field, ANY_SETTINGS);
    let sum: Exact = 0;
    for (const { cells } of rows.filter((row) => spanOf(row) <= fields.length)) {
      const cell = cells[column];
      const value = ((cell && parse(cell)) ?? 0) as Exact;
      sum = isExact(field.type) ? narrow(BigInt(sum) + BigInt(value)) : Number(sum) + Number(value);
    }
    return sum;
  });
}

/** What to tell the user once `holdsSums` has decided. */
export function totalNotice(file: string, total: SuspectedTotal, isLeftOut: boolean): string {
  const row = `the last row of ${file}, labelled ${quoted(total.cells.find(isTotalLabel) ?? '')},`;
  return isLeftOut
    ? `${row} holds the sums of the rows above and is left out: skip_footer => 0 keeps it`
    : `${row} is read as data, since it was not found to hold the sums of the rows above: skip_footer => 1 leaves it out`;
}
