import { quoted, SluiceError } from '../../values/errors.js';
import { examinerOf, notationOf } from '../text/field-options.js';
import { declaredField, type FieldType, initialField } from '../text/field-type.js';
import { detectDialect } from './detect-dialect.js';
import type { Dialect } from './dialect.js';
import { checkEncoding, type Head, mayHaveTitles, readHead } from './head.js';
import {
  columnNames,
  findTableStart,
  isUnitsRow,
  judgeHeader,
  mayHoldNames,
  openingRows,
  stackedLabels,
} from './header.js';
import type { CsvColumn, CsvInput, CsvLayout, CsvOptions } from './layout.js';
import { countLines } from './lines.js';
import { checkedOptions, declaredTypes } from './options.js';
import { labelsOf, type Row, readRows, spanOf, usualWidth } from './rows.js';
import { sampleFields, widenByRows } from './sample.js';
import { endAboveFence, endAboveFooter, endOfFilledLines, lastRow } from './tail.js';
import { holdsSums, looksLikeTotal, sumRows, suspectedTotal, totalNotice } from './totals.js';

export type { CsvColumn, CsvInput, CsvLayout, CsvOptions, SuspectedTotal } from './layout.js';

/** The first rows of a file. */
interface Opening {
  readonly head: Head;
  readonly dialect: Dialect;
  readonly rows: readonly Row[];
}

/** The top of a table. */
interface Table {
  readonly hasHeader: boolean;
  readonly skippedLines: number;
  readonly dataStart: number;
  readonly names: readonly string[];
  readonly fieldsPerRecord: number;
  /** Its first rows of data. */
  readonly rows: readonly Row[];
  readonly notices: readonly string[];
}

const HEAD_CELLS = 400;
const FEWEST_HEAD_ROWS = 4;

/** Decides what a delimited file is, from its head, its end and a few places in between. */
export function sniffCsv(input: CsvInput, given: CsvOptions): CsvLayout {
  const options = checkedOptions(given);
  const size = endAboveFooter(input, options.skip_footer ?? 0);
  const opening = readOpening(input, size, options);
  const { head, dialect } = opening;
  const table = findTable(input.name, opening, size, options);
  const { hasHeader, skippedLines, dataStart, names, fieldsPerRecord } = table;
  const notices = [...table.notices];
  checkEncoding(input, head.bytes.buffer, head.end, dataStart);

  let end = head.isFenced ? endAboveFence(input, dataStart, size) : size;
  if (head.isFenced) notices.push(`the Markdown code fence around ${input.name} is left out`);
  // An empty line is a NULL inside a file of one column, but not after it.
  if (names.length === 1) end = endOfFilledLines(input, dataStart, end);
  const last =
    options.skip_footer === undefined && names.length > 1 ? lastRow(input, dataStart, end, dialect) : undefined;
  const isTotal =
    last !== undefined && last.start > (table.rows[0]?.start ?? end) && looksLikeTotal(last, names.length);
  const dataEnd = isTotal ? last.start : end;

  // The sums of a small file are checked here, which takes all of its rows.
  const isChecked = isTotal && head.isLast;
  const firstRows = isChecked
    ? readRows({ ...head, start: dataStart }, dialect, Number.POSITIVE_INFINITY).rows
    : table.rows.slice(0, Math.max(FEWEST_HEAD_ROWS, HEAD_CELLS / names.length));
  const rows = firstRows.filter((row) => row.start < dataEnd);
  const initial = initialField(options);
  const extent = { start: dataStart, end: dataEnd, dialect, fieldsPerRecord };
  const { fields, averageRowBytes } = sampleFields(
    input,
    extent,
    rows,
    names.map(() => initial),
  );

  const columns = declareColumns(input.name, names, fields, options);
  const layout = {
    dialect,
    hasHeader,
    isFenced: head.isFenced,
    skippedLines,
    dataStart,
    dataEnd,
    columns,
    fieldsPerRecord,
    averageRowBytes,
    notices,
  };
  if (!isTotal) return layout;
  const total = suspectedTotal(last, end);
  if (!isChecked) return { ...layout, suspectedTotal: total };
  const isLeftOut = holdsSums(total, fields, sumRows(rows, fields));
  notices.push(totalNotice(input.name, total, isLeftOut));
  if (isLeftOut) return layout;
  return {
    ...layout,
    dataEnd: end,
    columns: declareColumns(input.name, names, widenByRows(fields, [last], input.name), options),
  };
}

const FIRST_HEAD = 1 << 14;
const HEAD_GROWTH = 8;
/** Longer rows make do with fewer of them. */
const ENOUGH_ROWS = 8;
const LONG_HEAD = 1 << 20;
const LONGEST_HEAD = 1 << 26;

function readOpening(input: CsvInput, size: number, options: CsvOptions): Opening {
  for (let length = FIRST_HEAD; ; length *= HEAD_GROWTH) {
    const head = readHead(input, size, length, options);
    if (head.comments === 'endless' && !head.isLast && length < LONG_HEAD) continue;
    const dialect = detectDialect(input.name, head, options);
    const { rows, openQuote, isBroken } = openingRows(head, dialect);
    const wanted = length < LONG_HEAD ? ENOUGH_ROWS : length === LONG_HEAD ? 2 : 1;
    if (rows.length < wanted && !head.isLast && !isBroken && length < LONGEST_HEAD) continue;
    if (rows.length > 0 || (options.names?.length && openQuote === undefined)) return { head, dialect, rows };
    throw noRows(input, head, openQuote, options);
  }
}

function noRows({ name: file }: CsvInput, head: Head, openQuote: number | undefined, options: CsvOptions): SluiceError {
  if (openQuote !== undefined) {
    const line = countLines(head.bytes.buffer, openQuote) + 1;
    const hint = "If quotes are ordinary characters in this file, give quote => ''.";
    return new SluiceError('BAD_ROW', `the quote opened on line ${line} of ${file} never closes`, { file, line, hint });
  }
  if (!head.isLast)
    return new SluiceError('LIMIT_EXCEEDED', `no record of ${file} ends in its first ${LONGEST_HEAD >> 20} MB`, {
      file,
    });
  const skipped = options.skip || options.skip_footer ? ' apart from the lines that are skipped' : '';
  return new SluiceError('BAD_ROW', `${file} is empty${skipped}`, {
    file,
    hint: 'With names => […] it is a table with no rows.',
  });
}

function findTable(file: string, { head, dialect, rows: all }: Opening, size: number, options: CsvOptions): Table {
  const titles = mayHaveTitles(options) ? findTableStart(all) : 0;
  const rows = all.slice(titles);
  const start = rows[0]?.start ?? head.start;
  const skippedLines = countLines(head.bytes.buffer, start);
  const notices: string[] = [];
  if (titles > 0 || head.comments === 'passed') {
    const example = titles > 0 ? `, such as ${shown(all[0], dialect)}` : '';
    const lines = skippedLines === 1 ? '1 line' : `${skippedLines} lines`;
    notices.push(`left out ${lines} above the table in ${file}${example}: skip => N says where it starts`);
  }
  const hasHeader = rows.length > 0 && (options.header ?? startsWithHeader(rows, options));
  const hasUnits = hasHeader && isUnitsRow(rows, 1);
  if (hasUnits) {
    notices.push(
      `left out the row of units under the header of ${file}, ${shown(rows[1], dialect)}: header => false with skip => ${skippedLines + 1} keeps it`,
    );
  }
  const mayBeStacked = hasHeader && !hasUnits && mayHoldNames(rows, 1, examinerOf(notationOf(options)));
  const stacked = mayBeStacked ? stackedLabels(rows[0], rows[1]) : undefined;
  if (stacked) {
    notices.push(
      `the header of ${file} has two rows, and their names are joined: header => false with skip => ${skippedLines + 1} reads the second as data`,
    );
  } else if (mayBeStacked && options.header === undefined) {
    notices.push(
      `the row under the header of ${file}, ${shown(rows[1], dialect)}, is read as data and makes its columns text: if it holds names too, give skip => ${skippedLines + 1}`,
    );
  }
  const above = Number(hasHeader) + Number(hasUnits || stacked !== undefined);
  const data = rows.slice(above);
  const labels = stacked ?? (hasHeader ? labelsOf(rows[0]) : []);
  const width = Math.max(
    options.names?.length ?? 0,
    widthOf(rows, hasHeader, rows.at(-1)?.end === size, dialect, options),
  );
  const names = columnNames([...(options.names ?? []), ...labels.slice(options.names?.length ?? 0)], width);
  const dataStart = above > 0 ? rows[above - 1].end : start;
  return {
    hasHeader,
    skippedLines,
    dataStart,
    names,
    fieldsPerRecord: Math.max(width, usualWidth(data)),
    rows: data,
    notices,
  };
}

function shown(row: Row, { delimiter }: Dialect): string {
  return quoted(labelsOf(row).slice(0, spanOf(row)).join(delimiter));
}

/** Someone who gives names usually has a file without them, so there a header needs proof. */
function startsWithHeader(rows: readonly Row[], options: CsvOptions): boolean {
  const { names } = options;
  const verdict = judgeHeader(rows, 0, examinerOf(notationOf(options)));
  if (verdict !== 'words' || names === undefined) return verdict !== 'data';
  return labelsOf(rows[0]).some((label, i) => label.toLowerCase() === names[i]?.toLowerCase());
}

/** The number of columns, which leaves out the empty fields that separators at the end of every line make. */
function widthOf(
  rows: readonly Row[],
  hasHeader: boolean,
  isWhole: boolean,
  dialect: Dialect,
  options: CsvOptions,
): number {
  if (rows.length === 0) return 0;
  const fields = hasHeader ? rows[0].cells.length : Math.max(rows[0].cells.length, usualWidth(rows));
  // With no names to go by, an empty last field may be a column whose values come later.
  const mayFill = !hasHeader && !isWhole && dialect.delimiter !== '|' && options.names === undefined;
  return mayFill ? fields : Math.max(1, Math.min(fields, Math.max(...rows.map(spanOf))));
}

function declareColumns(
  file: string,
  names: readonly string[],
  sampled: readonly FieldType[],
  options: CsvOptions,
): CsvColumn[] {
  const types = declaredTypes(file, names, options);
  return names.map((name, i) => {
    const type = types[i];
    return { name, field: type === undefined ? sampled[i] : declaredField(type, options, sampled[i]) };
  });
}
