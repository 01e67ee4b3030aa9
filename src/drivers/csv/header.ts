import { type Examiner, evidenceOf } from '../text/evidence.js';
import { isData, kindBelow, kindOf, kindUnder } from './cells.js';
import type { Dialect } from './dialect.js';
import { isFilled, labelsOf, type Piece, type Row, type Rows, readRows, spanOf, usualWidth } from './rows.js';

// Where the table starts among a file's first rows, and which of its rows are not data.

/** `names`: the rows below prove it a header. `words`: nothing tells either way. */
export type HeaderVerdict = 'names' | 'words' | 'data';

export function judgeHeader(rows: readonly Row[], at: number, examine: Examiner = evidenceOf): HeaderVerdict {
  const labels = labelsOf(rows[at]);
  const kinds = rows[at].cells.map((cell) => kindUnder(examine, cell));
  const hasData = kinds.some(isData);
  const periods = hasData && namesPeriods(labels);
  let asNames = 0;
  let asData = 0;
  let gaps = 0;
  for (let column = 0; column < kinds.length; column++) {
    const kind = kinds[column];
    const below = kindBelow(rows, at + 1, column, examine);
    if (kind === 'missing') {
      // A data frame leaves its first column, the index, without a name.
      if (isData(below) && (column > 0 || labels[0] !== '')) gaps++;
    } else if (kind === 'word') {
      if (isData(below) && !hasData) return 'names';
      if (isData(below)) asNames++;
    } else if (below === 'number' && (kind === 'date' || kind === 'time')) asNames++;
    else if (periods && isPeriod(labels[column]) && isUnlikeRowsBelow(rows, at, column)) asNames++;
    else asData++;
  }
  if (asNames > 0 && asNames >= asData) return 'names';
  const startsWithName = asNames > 0 || (labels[0] === '' && labels[1] === '0');
  if (startsWithName && countsUp(labels.filter((_, column) => isData(kinds[column])))) return 'names';
  return asData + gaps > 0 ? 'data' : 'words';
}

/** Numbered columns, as in `id,1,2,3`. */
function countsUp(labels: readonly string[]): boolean {
  return labels.length > 1 && labels.every((label, i) => label === String(Number(labels[0]) + i));
}

function isPeriod(label: string): boolean {
  return /^(19|20)\d\d(-\d\d)?$/.test(label);
}

/** Years or months in order across the row, as in `country,2019,2020`. */
function namesPeriods(labels: readonly string[]): boolean {
  const periods = labels.filter(isPeriod);
  const rises = periods.slice(1).map((period, i) => Number(period > periods[i]) - Number(period < periods[i]));
  return rises.length > 0 && rises.every((rise) => rise !== 0 && rise === rises[0]);
}

function isUnlikeRowsBelow(rows: readonly Row[], at: number, column: number): boolean {
  return at + 1 < rows.length && !isPeriod(rows[at + 1].cells[column]?.toString().trim() ?? '');
}

const FEW_ROWS = 24;
const MANY_ROWS = 200;
const MOST_TITLE_ROWS = 60;

/** Enough rows to judge a file by: more of them where it does not start as a table. */
export function openingRows(head: Piece, dialect: Dialect): Rows {
  const few = readRows(head, dialect, FEW_ROWS);
  return few.rows.length < FEW_ROWS || startsAsTable(few.rows) ? few : readRows(head, dialect, MANY_ROWS);
}

function startsAsTable(rows: readonly Row[]): boolean {
  const width = countFilled(rows[0]);
  return width > 2 && !String(rows[0].cells[0]).startsWith('#') && rows.every((row) => row.cells.length === width);
}

/** The index of the table's first row. Rows above it are comments, titles or details of an export. */
export function findTableStart(rows: readonly Row[]): number {
  if (rows.length === 0 || startsAsTable(rows)) return 0;
  const first = countComments(rows);
  const body = rows.slice(first);
  if (body.length < 2) return first;
  if (body.every((row) => row.cells.length === 1)) return first + (isTitleOfOneColumn(body) ? 1 : 0);
  let start = 0;
  let fullest = countFilled(body[0]);
  for (let at = 1; at < Math.min(body.length, MOST_TITLE_ROWS); at++) {
    const filled = countFilled(body[at]);
    if (filled > fullest ? startsTable(body, at, fullest) : followsDetails(body, at)) start = at;
    fullest = Math.max(fullest, filled);
  }
  return first + start;
}

/** Leading lines that start with `#`, short of one that is the header, as in `#id,name`. */
function countComments(rows: readonly Row[]): number {
  const marked = rows.findIndex((row) => !String(row.cells[0]).startsWith('#'));
  if (marked <= 0) return 0;
  const last = rows[marked - 1];
  const width = usualWidth(rows.slice(marked));
  const isProse = /^#[#\s]/.test(String(last.cells[0]));
  if (width === 1) return isProse ? marked : 0;
  // Where spaces set the fields apart, the mark is a cell of its own.
  if (String(last.cells[0]) === '#' && last.cells.length > width) return marked;
  if (last.cells.length === 1 || (isProse && countFilled(last) !== width)) return marked;
  if (judgeHeader(rows, marked) === 'names') return marked;
  return judgeHeader(rows, marked - 1) === 'data' ? 0 : marked - 1;
}

function isTitleOfOneColumn(rows: readonly Row[]): boolean {
  return rows[1].followsBlank && kindOf(rows[0].cells[0]) === 'word' && judgeHeader(rows, 1) === 'names';
}

/** Row `at` is fuller than every row above it, the fullest of which has `fullest` cells. */
function startsTable(rows: readonly Row[], at: number, fullest: number): boolean {
  const row = rows[at];
  const above = rows.slice(0, at);
  const table = rows.slice(at);
  const width = row.cells.length;
  const following = table.slice(1);
  if (following.filter((next) => spanOf(next) > width).length * 2 > following.length) return false;
  // Rows of data above it mean that it is only a fuller row of a table that has begun.
  const isSetOff = row.followsBlank;
  const hasValues = (title: Row) => title.cells.length >= width && title.cells.slice(1).map(kindOf).some(isData);
  if (!isSetOff && above.some(hasValues)) return false;
  const verdict = judgeHeader(rows, at);
  if (verdict === 'names') {
    if (isSetOff || above.every((title) => title.cells.length < width || spanOf(title) === 1)) return true;
    // Names of groups of columns, or a header with a gap in it above an odd row of data.
    return !row.cells.map(kindOf).some(isData) && above.every((title) => countFilled(title) < width);
  }
  if (usualWidth(table) < width) return false;
  if (isSetOff && (verdict === 'words' ? fullest === 1 || 2 * fullest <= width : fullest === 1)) {
    return following.length > 0 || above.every(isSentence);
  }
  return fullest === 1 && width > 2 && following.length > 0 && above.every(isSentence);
}

/** Lines such as `Account:,123`, then a blank one, then a header. */
function followsDetails(rows: readonly Row[], at: number): boolean {
  const isDetail = (row: Row) => countFilled(row) === 1 || labelsOf(row)[0].endsWith(':');
  const isSetOff = rows[at].followsBlank && countFilled(rows[at]) > 1;
  return isSetOff && rows.slice(0, at).every(isDetail) && judgeHeader(rows, at) === 'names';
}

function isSentence(row: Row): boolean {
  return labelsOf(row).some((label) => label.includes(' '));
}

function countFilled(row: Row): number {
  let filled = 0;
  for (const cell of row.cells) if (isFilled(cell)) filled++;
  return filled;
}

const UNIT =
  /^(?:[([].*[)\]]|[%‰$€£¥]|°[CFK]?|(?:[kcmnµμ]?[mgsl]|[kMGm]?(?:Wh?|V|Hz|Pa|J|i?B)|h|min|sec|mL|hPa|m?bar|psi|ppm|ppb|rpm|mph|dB|ft|lbs?|oz|pcs|deg ?[CF]?|days|years|USD|EUR|GBP|CHF|JPY)[23²³]?(?:\/\S{1,6})?)$/;

/** Whether row `at`, just under the header, gives the units of the numbers below it. */
export function isUnitsRow(rows: readonly Row[], at: number): boolean {
  if (at + 1 >= rows.length) return false;
  if (rows[at].cells.some((cell) => isData(kindOf(cell)))) return false;
  const labels = labelsOf(rows[at]);
  let known = 0;
  let unknown = 0;
  for (const [column, label] of labels.entries()) {
    if (/^-*$|^units?:?$/i.test(label)) continue;
    const below = kindBelow(rows, at + 1, column);
    if (!isData(below)) {
      if (!/^[([].*[)\]]$/.test(label)) return false;
    } else if (kindOf(rows[at].cells[column]) !== 'word') return false;
    else if (UNIT.test(label)) known++;
    else unknown++;
  }
  if (known + unknown > 0) return known >= unknown;
  // Dashes alone: the units of numbers that have none, or a rule under the names.
  return labels.some(
    (label, i) => /^--/.test(label) || (label === '-' && labels.length > 1 && isData(kindBelow(rows, at + 1, i))),
  );
}

/** Whether row `at`, just under the header, has a word above each column of numbers or dates, as more names would. */
export function mayHoldNames(rows: readonly Row[], at: number, examine: Examiner): boolean {
  const kinds = rows[at]?.cells.map((cell) => kindUnder(examine, cell)) ?? [];
  if (kinds.length < 2 || kinds.some(isData)) return false;
  const aboveData = kinds.filter((_, column) => isData(kindBelow(rows, at + 1, column, examine)));
  return aboveData.length > 0 && aboveData.every((kind) => kind === 'word');
}

/** The names of a header in two rows, where the upper has a name over several columns: once, or over each. */
export function stackedLabels(upperRow: Row, lowerRow: Row): string[] | undefined {
  const [upper, lower] = [labelsOf(upperRow), labelsOf(lowerRow)];
  const spansColumns = upper.some((label, i) => i > 0 && lower[i] && (label === '' || label === upper[i - 1]));
  let group = '';
  const labels = upper.map((label, i) => {
    group = label || group;
    return lower[i] ? `${group} ${lower[i]}`.trim() : label;
  });
  const named = labels.filter(Boolean);
  return spansColumns && new Set(named).size === named.length ? labels : undefined;
}

/** Names for `width` columns: `c3` for a third that has none, `a_1` for a second `a`. */
export function columnNames(labels: readonly string[], width: number): string[] {
  const written = new Set(labels);
  const taken = new Set<string>();
  const suffixes = new Map<string, number>();
  return Array.from({ length: width }, (_, i) => {
    const base = labels[i] || `c${i + 1}`;
    let name = base;
    while (taken.has(name) || (name !== labels[i] && written.has(name))) {
      const suffix = (suffixes.get(base) ?? 0) + 1;
      suffixes.set(base, suffix);
      name = `${base}_${suffix}`;
    }
    taken.add(name);
    return name;
  });
}
