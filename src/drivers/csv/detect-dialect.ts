import { textOf } from '../../values/text.js';
import { readNumber } from '../text/number-notation.js';
import { isData, kindBelow, kindOf } from './cells.js';
import type { Dialect } from './dialect.js';
import { type Head, mayHaveTitles } from './head.js';
import { findTableStart, openingRows } from './header.js';
import type { CsvOptions } from './layout.js';
import { type Row, readRows, spanOf } from './rows.js';

/** Rarer in ordinary text first, which settles a tie. */
const DELIMITERS = ['\t', ';', '|', ','];
/** A row above the table counts for less than a whole row, and for more than a ragged one. */
const TITLE_SCORE = 0.9;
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
  const lines = firstLines(text, quote);
  const dialectFor = (delimiter: string, runs = false): Dialect => ({
    delimiter,
    quote,
    escape: options.escape || quote,
    comment: options.comment ?? '',
    trim: isPadded(lines, delimiter),
    runs,
  });
  const attempt = (delimiter: string, runs = false) => trial(head, dialectFor(delimiter, runs), options);

  const guess = (): Dialect => {
    const hinted = hintedDelimiter(name);
    const best = bestOf(
      DELIMITERS.filter((each) => text.includes(each)).map((each) => attempt(each)),
      hinted,
    );
    if (best !== undefined) return best;
    const spaced = text.includes(' ') ? attempt(' ', true) : undefined;
    if (spaced !== undefined && isSpacedTable(spaced, head, hinted !== undefined)) return spaced.dialect;
    return { ...dialectFor(oneColumnDelimiter(text, hinted)), trim: false };
  };
  const known = options.delim ?? head.statedDelimiter ?? evidentDelimiter(lines);
  const dialect = known === undefined ? guess() : dialectFor(known, known === ' ' && hasRuns(attempt(' ')));
  return options.escape === undefined && text.includes(BACKSLASH) ? withEscape(dialect, text, head) : dialect;
}

const LINES_INSPECTED = 8;

/** With the content of quoted fields taken out. */
function firstLines(text: string, quote: string): string[] {
  const parts = quote === '' ? [text] : text.split(quote, 64 * LINES_INSPECTED);
  const bare = parts.filter((_, i) => i % 2 === 0).join(quote);
  return bare.split(bare.includes('\n') ? '\n' : '\r', LINES_INSPECTED).filter((line) => line.trim() !== '');
}

function hintedDelimiter(name: string): string | undefined {
  const extensions = name.toLowerCase().split('.').slice(1).slice(-2);
  return extensions.includes('tsv') || extensions.includes('tab') ? '\t' : extensions.includes('csv') ? ',' : undefined;
}

/** The usual case, which needs no trials: the first line has one kind of delimiter, and the next have as many. */
function evidentDelimiter(lines: readonly string[]): string | undefined {
  const present = DELIMITERS.filter((delimiter) => lines[0]?.includes(delimiter));
  if (present.length !== 1 || lines[0].startsWith('#')) return undefined;
  const width = lines[0].split(present[0]).length;
  return lines.every((line) => line.split(present[0]).length === width) ? present[0] : undefined;
}

/** Single spaces with empty fields between them are regular too, but they leave no gaps in the first row. */
function hasRuns({ table, regularity }: Trial): boolean {
  return regularity < 1 || table[0].cells.includes(null);
}

function trial(head: Head, dialect: Dialect, options: CsvOptions): Trial {
  const { rows } = openingRows(head, dialect);
  const table = mayHaveTitles(options) ? rows.slice(findTableStart(rows)) : rows;
  const width = table[0]?.cells.length ?? 0;
  if (width < 2) return { dialect, table, regularity: 0 };
  let score = TITLE_SCORE * (rows.length - table.length);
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

/** How unlikely each is inside a cell. */
const CLUTTER: Readonly<Record<string, number>> = { '\t': 4, ';': 1, '|': 1, ',': 0.9, ', ': 0.25 };

/** How much of the other delimiters stays inside the cells of a row. A clean number counts the other way. */
function clutter({ table }: Trial): number {
  const rows = table.slice(0, LINES_INSPECTED);
  let count = 0;
  for (const cell of rows.flatMap((row) => row.cells)) {
    if (kindOf(cell) === 'number') count -= 0.5;
    else if (cell !== null) for (const [mark] of cell.toString().matchAll(/[\t;|]|, ?/g)) count += CLUTTER[mark];
  }
  return count / rows.length;
}

/** Words are set apart by spaces too, so more than an equal count of them is needed. */
function isSpacedTable({ table, regularity }: Trial, head: Head, hasOtherExtension: boolean): boolean {
  if (regularity < 0.85 || table.length < 2) return false;
  const lineOf = (row: Row) => head.bytes.buffer.toString('utf8', row.start, row.end).trim();
  if (['date', 'time'].includes(kindOf(textOf(lineOf(table[1]))))) return false;
  const kinds = table[0].cells.map((_, column) => kindBelow(table, 1, column));
  const alignedRows = table.filter((row) => lineOf(row).includes('  ')).length;
  if (2 * alignedRows >= table.length) return true;
  return hasOtherExtension ? kinds.every((kind) => kind === 'number') : kinds.some(isData);
}

/** A file of one column is read with a delimiter that leaves its values whole, but shows up a surplus field. */
function oneColumnDelimiter(text: string, hinted: string | undefined): string {
  if (hinted === '\t' || !text.includes(',')) return hinted ?? ',';
  const values = text
    .split(/[\r\n]+/, 8 * LINES_INSPECTED)
    .slice(1)
    .filter(Boolean);
  const numbers = values.filter((value) => value.includes(',') && readNumber(value, ',') !== undefined);
  if (2 * numbers.length >= values.length) return ';';
  return hinted ?? (text.includes('\t') ? ',' : '\t');
}

/** Whether spaces stand beside most delimiters, from the first line that has one. */
function isPadded(lines: readonly string[], delimiter: string): boolean {
  if (delimiter === ' ') return false;
  let padded = 0;
  let all = 0;
  for (const line of lines.filter((each) => !each.startsWith('# '))) {
    const parts = line.split(delimiter);
    for (let i = 1; i < parts.length; i++) {
      if (parts[i] === '' || parts[i] === '\r') continue;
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
