import { SluiceError } from '../../values/errors.js';
import { textOf } from '../../values/text.js';
import type { Input } from '../bytes/input.js';
import { checkedOptions } from '../csv/options.js';
import { headLines, layoutOf, readHead, sampleRows, type TypeOptions, typedColumns } from '../log/sample.js';
import type { TextLayout } from '../text/text-source.js';
import { recordsFormat } from './format.js';
import { dialectOf, LineSplitter, shapeOf } from './lines.js';

export interface RecordsOptions extends TypeOptions {
  readonly lines?: number;
  readonly delim?: string;
  readonly quote?: string;
  readonly skip?: number;
  /** The number of fields in each line. */
  readonly columns?: readonly number[];
}

const MOST_LINES = 1000;
const MOST_COLUMNS = 10_000;
const RECORDS_SAMPLED = 200;
const DELIMITERS = ['\t', ',', ';', '|'];

export function recordsLayout(input: Input, options: RecordsOptions): TextLayout {
  const { lines = 0, columns } = options;
  if (lines < 1 || lines > MOST_LINES)
    throw new SluiceError(
      'INVALID_OPTION',
      `read_records needs the lines in a record, from 1 to ${MOST_LINES}, as in lines => 3`,
    );
  if (columns && (columns.length !== lines || columns.some((count) => count < 1)))
    throw new SluiceError('INVALID_OPTION', `columns must list ${lines} numbers from 1: the fields in each line`);
  const { delim, quote = '"' } = checkedOptions(options);
  const head = readHead(input, options.skip);
  const sample = headLines(head).slice(0, RECORDS_SAMPLED * lines);
  const dialect = dialectOf(delim ?? detectDelimiter(sample, lines), quote);
  const splitter = new LineSplitter(dialect);
  const counts = sample
    .map(textOf)
    .map(({ bytes, start, end }) => Math.max(1, splitter.split(bytes, start, end).count));
  const widths = columns ?? byLine(whileInStep(counts, lines), lines).map((seen) => Math.max(1, ...seen));
  if (widths.reduce((sum, width) => sum + width) > MOST_COLUMNS)
    throw new SluiceError('LIMIT_EXCEEDED', `a record of ${input.name} has more than ${MOST_COLUMNS} fields`, {
      file: input.name,
    });
  const shapes = byLine(sample, lines).map((seen) => sharesOf(seen.map((line) => shapeOf(line, dialect.delimiter))));
  const format = recordsFormat({ dialect, widths, shapes });
  const names = widths.flatMap((width, line) => Array.from({ length: width }, (_, i) => `l${line + 1}_c${i + 1}`));
  const rows = sampleRows(head, format, names);
  const detected = { reader: 'read_records', options: { delim: dialect.delimiter, columns: widths } };
  return { ...layoutOf(head, format, typedColumns(input, names, rows, options), rows), detected };
}

/** For each line of a record, the items that stand at that place. */
function byLine<T>(items: readonly T[], lines: number): T[][] {
  const places = Array.from({ length: lines }, (): T[] => []);
  for (const [i, item] of items.entries()) places[i % lines].push(item);
  return places;
}

function sharesOf(values: readonly string[]): Record<string, number> {
  const shares: Record<string, number> = {};
  for (const value of values) shares[value] = (shares[value] ?? 0) + 1 / values.length;
  return shares;
}

/** The one that most often cuts a line as it cuts the same line of the record before. */
function detectDelimiter(sample: readonly string[], lines: number): string {
  const scores = DELIMITERS.map((delimiter) => {
    const counts = sample.map((line) => line.split(delimiter).length);
    return counts.filter((count, i) => count > 1 && count === (counts[i - lines] ?? counts[i + lines] ?? count)).length;
  });
  // Tabs are seldom part of a value, so they win with less.
  return 2 * scores[0] >= Math.max(...scores) ? DELIMITERS[0] : DELIMITERS[scores.indexOf(Math.max(...scores))];
}

/**
 * After a missing or extra line, the fields of the first record come round at other places. Those must not pass for
 * wider lines, which would hide the fault from the scan.
 */
function whileInStep(counts: readonly number[], lines: number): readonly number[] {
  const checked = Math.max(lines, counts.length - 2 * lines);
  const endsShifted = (shift: number): boolean =>
    counts.every((count, i) => i < checked || count === counts[(i + shift) % lines]);
  if (counts.length < 3 * lines || endsShifted(0)) return counts;
  const isShifted = counts.slice(0, lines).some((_, shift) => endsShifted(shift));
  return isShifted ? counts.slice(0, lines) : counts;
}
