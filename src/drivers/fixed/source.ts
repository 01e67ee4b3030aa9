import { SluiceError } from '../../values/errors.js';
import type { Input } from '../bytes/input.js';
import { columnNames } from '../csv/header.js';
import { nextLine } from '../csv/lines.js';
import {
  headAt,
  layoutOf,
  readHead,
  type SampleRow,
  sampleRows,
  type TypeOptions,
  typedColumns,
} from '../log/sample.js';
import { evidenceOf, IS_MARKER, IS_TEXT } from '../text/evidence.js';
import type { TextLayout } from '../text/text-source.js';
import { fixedFormat } from './format.js';

export interface FixedOptions extends TypeOptions {
  readonly widths?: readonly number[];
  readonly names?: readonly string[];
  readonly header?: boolean;
  readonly skip?: number;
}

const MOST_COLUMNS = 10_000;
const WIDEST = 100_000;

export function fixedLayout(input: Input, options: FixedOptions): TextLayout {
  const { widths = [], names = [] } = options;
  if (widths.length === 0 || widths.length > MOST_COLUMNS || widths.some((width) => width < 1 || width > WIDEST))
    throw new SluiceError('INVALID_OPTION', `read_fixed needs widths from 1 to ${WIDEST}, as in widths => [10, 4, 8]`);
  if (names.length > widths.length)
    throw new SluiceError('INVALID_OPTION', `names lists ${names.length} names, but there are ${widths.length} widths`);
  const format = fixedFormat(widths);
  const top = readHead(input, options.skip);
  const all = sampleRows(top, format, columnNames([], widths.length));
  const hasRule = all.length > 1 && all[1].cells.every((cell) => /^[-=+| ]+$/.test(String(cell)));
  const hasHeader = all.length > 0 && (options.header ?? (hasRule || startsWithNames(all)));
  const above = all.slice(0, hasHeader ? 1 + Number(hasRule) : 0);
  const rows = all.slice(above.length);
  const labels = widths.map((_, i) => names[i] ?? above[0]?.cells[i]?.toString() ?? '');
  const columns = typedColumns(input, columnNames(labels, widths.length), rows, options);
  const headerEnd = above.at(-1)?.end;
  const head = headerEnd
    ? headAt(input, top.start + nextLine(top.bytes.buffer, headerEnd - top.start, top.length))
    : top;
  return {
    ...layoutOf(head, format, columns, rows),
    detected: { reader: 'read_fixed', options: { header: hasHeader } },
  };
}

/** Whether the first row is all words, and one of them stands above values that are not. */
function startsWithNames([first, ...rest]: readonly SampleRow[]): boolean {
  if (!first.cells.every((cell) => cell && evidenceOf(cell).facts & IS_TEXT && /^\D/.test(String(cell)))) return false;
  return first.cells.some((_, i) => {
    const values = rest.flatMap(({ cells }) => cells[i] ?? []).filter((cell) => evidenceOf(cell).facts !== IS_MARKER);
    return (
      values.length > 0 && values.every((cell) => !(evidenceOf(cell).facts & IS_TEXT) || /^\d+$/.test(String(cell)))
    );
  });
}
