import type { Execution } from '../../exec/execution.js';
import { Executor } from '../../exec/executor.js';
import { decodeValues, parcelsOf } from '../../exec/operators/parcels.js';
import { typesOf } from '../../exec/operators/row-steps.js';
import { optimize } from '../../plan/optimizer.js';
import { aggregate, scan } from '../../plan/relations.js';
import { Typer } from '../../plan/typing.js';
import { textOf } from '../../values/text.js';
import { isNumeric, type Value } from '../../values/types.js';
import type { Input } from '../bytes/input.js';
import { widenField } from '../text/field-type.js';
import type { TextLayout, TextSource } from '../text/text-source.js';
import { csvFormat } from './format.js';
import { type CsvLayout, csvInput } from './layout.js';
import { type CsvOptions, type SuspectedTotal, sniffCsv } from './sniff.js';
import { holdsSums, totalNotice } from './totals.js';

export function csvLayout(input: Input, options: CsvOptions): TextLayout {
  const sniffed = sniffCsv(csvInput(input), options);
  const { dialect, dataStart, dataEnd, columns, fieldsPerRecord, averageRowBytes, notices, suspectedTotal } = sniffed;
  const format = csvFormat({ dialect, columnCount: columns.length, fieldsPerRecord });
  return {
    cursor: 'file',
    label: input.name,
    files: [{ input, format, dataStart, dataEnd, fieldOf: columns.map((_, i) => i) }],
    columns,
    averageRowBytes,
    notices,
    detected: { reader: 'read_csv', options: detectedOptions(sniffed) },
    settle: suspectedTotal && ((source, execution) => checkTotal(source, suspectedTotal, execution)),
  };
}

function detectedOptions({ dialect, hasHeader, isFenced, skippedLines }: CsvLayout): Record<string, unknown> {
  return {
    delim: dialect.delimiter,
    quote: dialect.quote,
    escape: dialect.escape === dialect.quote ? undefined : dialect.escape,
    // Either would keep the lines of a fence, or the titles inside it, from being found.
    ...(isFenced ? {} : { header: hasHeader, skip: skippedLines }),
  };
}

/** A last row that is labelled as a total is left out only if it holds the sums of the rows above. */
async function checkTotal(source: TextSource, total: SuspectedTotal, execution: Execution): Promise<TextLayout> {
  for (let before: TextLayout | undefined; before !== source.layout; ) {
    before = source.layout;
    await source.survey(
      execution,
      before.columns.map((_, i) => i),
      true,
    );
  }
  const { layout } = source;
  const [file] = layout.files;
  const isLeftOut = holdsSums(
    total,
    layout.columns.map(({ field }) => field),
    await columnSums(source, execution),
  );
  const notices = [...layout.notices, totalNotice(file.input.name, total, isLeftOut)];
  if (isLeftOut) return { ...layout, notices };
  const columns = layout.columns.map(({ name, field }, i) => {
    const cell = total.cells[i];
    return {
      name,
      field: cell ? widenField(field, textOf(cell), { file: file.input.name, offset: total.start }) : field,
    };
  });
  return { ...layout, notices, columns, files: [{ ...file, dataEnd: total.end }] };
}

async function columnSums(source: TextSource, execution: Execution): Promise<(Value | undefined)[]> {
  const typer = new Typer(execution.settings);
  const rows = scan(source.table());
  const numbers = rows.columns.filter(({ type }, i) => isNumeric(type) && i < source.layout.columns.length);
  const executor = new Executor(execution);
  const stream = await executor.open(
    optimize(
      aggregate(
        rows,
        [],
        numbers.map((column) => typer.aggregate('sum', column)),
      ),
      typer,
    ),
  );
  let sums: Value[] = [];
  for await (const parcel of parcelsOf(executor.operation, stream)) [sums] = decodeValues(typesOf(stream), parcel);
  return rows.columns.map((column) => sums[numbers.indexOf(column)]);
}
