import { readNumber } from '../text/number-notation.js';
import { isData, kindBelow, kindOf } from './cells.js';
import type { Dialect } from './dialect.js';
import type { Head } from './head.js';
import { findTableStart } from './header.js';
import type { CsvOptions } from './layout.js';
import { labelsOf, type Row, readRows, spanOf } from './rows.js';

/** Rarer in ordinary text first, which settles a tie. */
const DELIMITERS = ['\t', ';', '|', ','];
const ROWS_TRIED = 40;
const TEXT_TRIED = 1 << 16;
const BACKSLASH = '\\';

/** One way to read the head, and how well the rows agree with it. */
interface Trial {
  readonly dialect: Dialect;
  /** From the table's first row. */
  readonly table: Row[];
  /** From 0 to 1. */
  readonly regularity: number;
}

export function detectDialect(name: string, head: Head, options: CsvOptions): Dialect {
  const text = head.bytes.buffer.toString('latin1', head.start, Math.min(head.end, head.start + TEXT_TRIED));
  const quote = options.quote ?? '"';
  const dialectFor = (delimiter: string): Dialect => ({
    delimiter,
    quote,
    escape: options.escape || quote,
    comment: options.comment ?? '',
    trim: isPadded(text, delimiter),
    runs: false,
  });
  const tryDialect = (dialect: Dialect) => trial(head, dialect, options);

  const stated = options.delim ?? head.statedDelimiter;
  const hinted = /\.(tsv|tab)(\.\w+)?$/i.test(name) ? '\t' : /\.csv(\.\w+)?$/i.test(name) ? ',' : undefined;
  let dialect: Dialect | undefined;
  if (stated === ' ') {
    const [single, runs] = [false, true].map((runs) => tryDialect({ ...dialectFor(' '), runs }));
    // Single spaces with empty fields between them are regular too, but aligned columns have a name for each.
    dialect =
      single.regularity >= runs.regularity && !single.table[0]?.cells.includes(null) ? single.dialect : runs.dialect;
  } else if (stated !== undefined) dialect = dialectFor(stated);
  else {
    const present = DELIMITERS.filter((delimiter) => text.includes(delimiter)).map(dialectFor);
    dialect =
      present.length === 1 && isEvident(text, present[0]) ? present[0] : bestOf(present.map(tryDialect), hinted);
    if (dialect === undefined && text.includes(' ')) {
      const spaced = tryDialect({ ...dialectFor(' '), runs: true });
      if (isSpacedTable(spaced, head, hinted !== undefined)) dialect = spaced.dialect;
    }
    dialect ??= { ...dialectFor(oneColumnDelimiter(text, hinted)), trim: false };
  }
  return options.escape === undefined && text.includes(BACKSLASH) ? withEscape(dialect, text, head) : dialect;
}

/** The only candidate, and the first line has it. */
function isEvident(text: string, { delimiter }: Dialect): boolean {
  return delimiter === ',' && /^[^\r\n"#]*,/.test(text) && !/^[^\r\n,]* [^\r\n,]*,/.test(text);
}

function trial(head: Head, dialect: Dialect, options: CsvOptions): Trial {
  const { rows } = readRows(head, dialect, ROWS_TRIED);
  const table = options.skip === undefined ? rows.slice(findTableStart(rows)) : rows;
  const width = table[0]?.cells.length ?? 0;
  if (width < 2) return { dialect, table, regularity: 0 };
  let score = 0.75 * (rows.length - table.length);
  for (const row of table) {
    const isWhole = row.cells.length >= width && spanOf(row) <= width;
    score += (isWhole ? 1 : row.cells.length > 1 ? 0.5 : 0) / (row.looseQuotes > 0 ? 2 : 1);
  }
  return { dialect, table, regularity: score / rows.length };
}

const NEARLY_EQUAL = 0.1;

function bestOf(trials: readonly Trial[], hinted: string | undefined): Dialect | undefined {
  const viable = trials.filter(({ dialect, regularity }) => regularity > (dialect.delimiter === hinted ? 0 : 0.5));
  const best = Math.max(...viable.map(({ regularity }) => regularity));
  const close = viable.filter(({ regularity }) => regularity >= best - NEARLY_EQUAL);
  if (close.length < 2) return close[0]?.dialect;
  const costs = close.map((each) => clutter(each) - each.regularity - (each.dialect.delimiter === hinted ? 0.01 : 0));
  return close[costs.indexOf(Math.min(...costs))].dialect;
}

const ROWS_INSPECTED = 8;

/** How many other delimiters stay inside the cells of a row. Commas are common in text, and belong in numbers. */
function clutter({ table }: Trial): number {
  const rows = table.slice(0, ROWS_INSPECTED);
  let count = 0;
  for (const label of rows.flatMap(labelsOf)) {
    if (kindOf(label) === 'number') continue;
    for (const [mark] of label.matchAll(/\t|[;|,](?! )|, /g))
      count += mark === '\t' ? 4 : mark === ', ' ? 0.25 : mark === ',' ? 0.9 : 1;
  }
  return count / rows.length;
}

/** Words are set apart by spaces too, so more than an equal count of them is needed. */
function isSpacedTable({ table, regularity }: Trial, head: Head, hasOtherExtension: boolean): boolean {
  if (regularity < 0.85 || table.length < 2) return false;
  const lineOf = (row: Row) => head.bytes.buffer.toString('utf8', row.start, row.end).trim();
  if (kindOf(lineOf(table[1])) === 'date' || kindOf(lineOf(table[1])) === 'time') return false;
  const kinds = table[0].cells.map((_, column) => kindBelow(table, 1, column));
  const alignedRows = table.filter((row) => lineOf(row).includes('  ')).length;
  if (2 * alignedRows >= table.length) return true;
  return hasOtherExtension ? kinds.every((kind) => kind === 'number') : kinds.some(isData);
}

/** A file of one column is read with a delimiter that leaves its values whole, but shows up a surplus field. */
function oneColumnDelimiter(text: string, hinted: string | undefined): string {
  if (hinted === '\t' || !text.includes(',')) return hinted ?? ',';
  const values = text
    .split(/[\r\n]+/, ROWS_TRIED)
    .slice(1)
    .filter(Boolean);
  const numbers = values.filter((value) => value.includes(',') && readNumber(value, ',') !== undefined);
  if (2 * numbers.length >= values.length) return ';';
  return hinted ?? (text.includes('\t') ? ',' : '\t');
}

const LINES_INSPECTED = 12;

/** Whether spaces stand beside most delimiters, from the first line that has one. */
function isPadded(text: string, delimiter: string): boolean {
  if (delimiter === ' ' || !(text.includes(`${delimiter} `) || text.includes(` ${delimiter}`))) return false;
  let padded = 0;
  let all = 0;
  const lines = text.replace(/"[^"]*"/g, '""').split(/[\r\n]+/, LINES_INSPECTED);
  for (const line of lines.filter((each) => !each.startsWith('# '))) {
    const parts = line.split(delimiter);
    for (let i = 1; i < parts.length; i++) {
      if (parts[i] === '') continue;
      all++;
      if (parts[i].startsWith(' ') || parts[i - 1].endsWith(' ')) padded++;
    }
    if (all > 0 && padded === 0) return false;
  }
  return 2 * padded > all;
}

/** Backslashes escape only where RFC 4180 makes a worse job of the rows: `"C:\temp\"` is an ordinary field. */
function withEscape(dialect: Dialect, text: string, head: Head): Dialect {
  if (!text.includes(BACKSLASH + dialect.delimiter) && !(dialect.quote && text.includes(BACKSLASH + dialect.quote))) {
    return dialect;
  }
  const escaping = { ...dialect, escape: BACKSLASH };
  return countFlaws(head, escaping) < countFlaws(head, dialect) ? escaping : dialect;
}

function countFlaws(head: Head, dialect: Dialect): number {
  const { rows, isBroken } = readRows(head, dialect, Number.POSITIVE_INFINITY);
  const table = rows.slice(findTableStart(rows));
  const flawed = table.filter((row) => row.looseQuotes > 0 || row.cells.length !== table[0].cells.length);
  return isBroken ? head.end - (rows.at(-1)?.end ?? 0) + flawed.length : flawed.length;
}
