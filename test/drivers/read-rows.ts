import { sniffCsv } from '../../src/drivers/csv/sniff.js';
import { RecordSplitter } from '../../src/drivers/csv/splitter.js';
import { fieldNotice, fieldParser, widenField } from '../../src/drivers/text/field-type.js';
import { exactToString } from '../../src/values/exact.js';
import { Bytes, Text } from '../../src/values/text.js';
import { isExact, scaleOf, typeName } from '../../src/values/types.js';

export const settings = { timezone: 'UTC', now: 0 };

export function bytesOf(content) {
  const source = Buffer.from(content);
  const bytes = Bytes.allocate(source.length);
  bytes.buffer.set(source);
  return bytes;
}

export function inputOf(content, name = 'data.csv') {
  const source = Buffer.from(content);
  const input = {
    name,
    size: source.length,
    bytesRead: 0,
    read(position, length) {
      if (position < 0 || length < 0 || position + length > source.length)
        throw new RangeError('read outside the file');
      input.bytesRead += length;
      return bytesOf(source.subarray(position, position + length));
    },
  };
  return input;
}

export function show(value, type) {
  if (value === null || value === undefined) return value;
  if (isExact(type)) return exactToString(value, scaleOf(type));
  if (type.kind === 'date') return new Date(value * 86_400_000).toISOString().slice(0, 10);
  if (!type.kind.startsWith('time')) return String(value);
  const iso = new Date(Number(value) / 1000).toISOString().replace('.000', '');
  return type.kind === 'time' ? iso.slice(11, -1) : type.kind === 'timestamp' ? iso.slice(0, -1) : iso;
}

/** A serial scan over the sniffer, the splitter and the parsers, with each value as text. */
export function readTable(content, options = {}, name = 'data.csv') {
  const layout = sniffCsv(inputOf(content, name), options);
  const records = splitAll(bytesOf(content), layout);
  const fields = layout.columns.map(({ field }) => field);
  const columns = fields.map((_, i) => {
    for (;;) {
      const parse = fieldParser(fields[i], settings);
      const values = records.map((cells) => (cells[i] ? parse(cells[i]) : null));
      const misfit = records[values.indexOf(undefined)]?.[i];
      if (!misfit) return values.map((value) => show(value, fields[i].type));
      const wider = widenField(fields[i], misfit, { file: name, offset: misfit.start });
      if (wider === fields[i]) throw new Error(`${misfit} does not fit`);
      fields[i] = wider;
    }
  });
  const names = layout.columns.map((column) => column.name);
  return {
    layout,
    names,
    types: fields.map(({ type }) => typeName(type)),
    rows: records.map((_, row) => columns.map((values) => values[row])),
    notices: [...layout.notices, ...fields.flatMap((field, i) => fieldNotice(field, names[i]) ?? [])],
  };
}

function splitAll(bytes, { dialect, dataStart, dataEnd, columns }) {
  const splitter = new RecordSplitter(dialect);
  const records = [];
  for (let at = dataStart; at < dataEnd; ) {
    at = splitter.split(bytes, at, dataEnd, true);
    if (at < 0) throw new Error(`the quote at ${splitter.openQuote} never closes`);
    if (splitter.isComment || (columns.length > 1 && splitter.isBlank())) continue;
    const { starts, ends, count } = splitter;
    const cells = Array.from({ length: count }, (_, i) => (starts[i] < 0 ? null : new Text(bytes, starts[i], ends[i])));
    if (cells.slice(columns.length).some((cell) => cell && cell.end > cell.start)) throw new Error('surplus fields');
    records.push(cells);
  }
  return records;
}
