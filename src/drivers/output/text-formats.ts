import { RowLoop } from '../../exec/codegen/row-loop.js';
import type { Batch } from '../../exec/data/batch.js';
import { TextVector, withRoom } from '../../exec/data/vectors.js';
import { type Context, defineSink, defineStep, type Piece, type Sink } from '../../exec/pipeline.js';
import type { Column } from '../../plan/expressions.js';
import type { Settings } from '../../values/descriptors.js';
import { precisionLoss } from '../../values/errors.js';
import { toJavaScript } from '../../values/javascript.js';
import { jsonPrinter } from '../../values/json-print.js';
import { uniqueNames } from '../../values/names.js';
import { type Printer, printedBy, printer } from '../../values/print.js';
import { type Bytes, ByteWriter, copyBytes, type Text, textOf } from '../../values/text.js';
import { type Exact, isExact, storageOf } from '../../values/types.js';

export const TEXT_FORMATS = ['csv', 'tsv', 'json', 'jsonl'] as const;
export type TextFormatName = (typeof TEXT_FORMATS)[number];

export interface TextOutput {
  readonly format: TextFormatName;
  readonly delimiter?: string;
  readonly header?: boolean;
}

export interface OutputSpec extends TextOutput {
  readonly columns: readonly Column[];
  /** The exact columns that JSON gives as strings of digits. */
  readonly wide: readonly boolean[];
}

/** What stands before each field and after the last, and how a field is written. */
interface RowSyntax {
  readonly before: readonly string[];
  readonly after: string;
  readonly nullText: string;
  readonly printers: readonly Printer[];
}

const QUOTE = 0x22;
const PARCEL_BYTES = 1 << 20;

function delimiterOf({ format, delimiter }: TextOutput): string {
  return delimiter ?? (format === 'tsv' ? '\t' : ',');
}

const LOW_BITS = 0x01010101;
const HIGH_BITS = 0x80808080 | 0;
const QUOTES = 0x22222222;

/** Has a high bit set if a byte of the word is below that of `limits`. */
function below(word: number, limits: number): number {
  return ((word - limits) | 0) & ~word;
}

/** Quotes a field that is empty or holds the delimiter, a quote or a control character. It copies and tests four bytes at a time. */
function fieldWriter(delimiter: number): (out: ByteWriter, text: Text) => void {
  const delimiters = Math.imul(delimiter, LOW_BITS);
  return (out, { bytes, start, end }) => {
    out.reserve(end - start + 2);
    out.end = copyField(bytes, start, end, out, delimiters);
  };
}

function copyField(bytes: Bytes, start: number, end: number, out: ByteWriter, delimiters: number): number {
  const from = bytes.view;
  const to = out.bytes.view;
  const shift = out.end - start;
  let separators = 0;
  let quotes = 0;
  for (let i = start; i < end; i += 4) {
    const word = from.getInt32(i, true);
    to.setInt32(i + shift, word, true);
    // Bytes past the end count for nothing.
    const inField = ~(((end - i - 4) >> 31) << ((end - i) << 3));
    separators |= (below(word ^ delimiters, LOW_BITS) | below(word, 0x0e0e0e0e)) & inField;
    quotes |= below(word ^ QUOTES, LOW_BITS) & inField;
  }
  if (((separators | quotes) & HIGH_BITS) === 0 && end > start) return end + shift;
  if ((quotes & HIGH_BITS) !== 0) return copyWithQuotes(bytes, start, end, out);
  to.setUint8(out.end, QUOTE);
  copyBytes(bytes, start, end, out.bytes, out.end + 1);
  to.setUint8(end + shift + 1, QUOTE);
  return end + shift + 2;
}

function copyWithQuotes({ buffer: source }: Bytes, start: number, end: number, out: ByteWriter): number {
  out.reserve(2 * (end - start) + 2);
  const target = out.bytes.buffer;
  let at = out.end;
  target[at++] = QUOTE;
  for (let i = start; i < end; i++) {
    target[at++] = source[i];
    if (source[i] === QUOTE) target[at++] = QUOTE;
  }
  target[at++] = QUOTE;
  return at;
}

function delimitedSyntax(spec: OutputSpec, settings: Settings): RowSyntax {
  const delimiter = delimiterOf(spec);
  const writeField = fieldWriter(delimiter.charCodeAt(0));
  const printers = spec.columns.map(({ type }): Printer => {
    if (storageOf(type) === 'text' && type.kind !== 'bytea') return writeField;
    const print = printer(type, settings);
    const neverNeedsQuotes = storageOf(type) === 'number' && ',;|\t'.includes(delimiter);
    return neverNeedsQuotes ? print : (out, value) => writeField(out, printedBy(print, value));
  });
  return { before: spec.columns.map((_, i) => (i === 0 ? '' : delimiter)), after: '\n', nullText: '', printers };
}

function jsonSyntax({ format, columns, wide }: OutputSpec, settings: Settings): RowSyntax {
  const names = uniqueNames(columns.map(({ name }) => name));
  const printers = columns.map(({ type }, i): Printer => {
    const print = jsonPrinter(type, settings);
    if (!isExact(type)) return print;
    const convert = toJavaScript(type, settings) as (value: Exact) => unknown;
    return (out, value: Exact) => {
      if (wide[i]) out.byte(QUOTE);
      else if (typeof convert(value) === 'string') throw precisionLoss(names[i], convert(value) as string);
      print(out, value as never);
      if (wide[i]) out.byte(QUOTE);
    };
  });
  const opening = format === 'json' ? ',\n{' : '{';
  return {
    before: names.map((name, i) => `${i === 0 ? opening : ','}${JSON.stringify(name)}:`),
    after: format === 'json' ? '}' : '}\n',
    nullText: 'null',
    printers,
  };
}

/** Writes the text of each row of a batch, and notes where it ends. */
type RowPrinter = (batch: Batch, out: ByteWriter, ends: Int32Array) => void;

function rowPrinter(spec: OutputSpec, input: readonly Column[], settings: Settings): RowPrinter {
  const syntax = (spec.format.startsWith('json') ? jsonSyntax : delimitedSyntax)(spec, settings);
  const loop = new RowLoop(input, settings);
  const { program } = loop;
  const constant = (text: string): string => {
    if (text === '') return '';
    return Buffer.byteLength(text) === 1
      ? `out.byte(${program.bind(text.charCodeAt(0))});`
      : `out.text(${program.bind(textOf(text))});`;
  };
  loop.forEachRow(() => {
    for (const [i, column] of spec.columns.entries()) {
      program.line(constant(syntax.before[i]));
      loop.escapable((leave) => {
        const value = loop.value(column, `{ ${constant(syntax.nullText)} ${leave} }`);
        program.line(`${program.bind(syntax.printers[i], `${spec.format} ${column.type.kind}`)}(out, ${value});`);
      });
    }
    program.line(constant(syntax.after));
    program.line('ends[i] = out.end;');
  });
  return program.compile('batch', 'out', 'ends');
}

function parcelSink(context: Context, write: (batch: Batch, out: ByteWriter) => void): Sink {
  const out = new ByteWriter();
  let rows = 0;
  const flush = (): void => {
    if (rows > 0) context.emitParcel(out.written(), rows);
    out.clear();
    rows = 0;
  };
  return {
    push(batch) {
      write(batch, out);
      rows += batch.count;
      if (out.end >= PARCEL_BYTES) flush();
    },
    pause: flush,
    endTask: flush,
  };
}

const textSink = defineSink('text rows', (spec: OutputSpec, context) => {
  const print = rowPrinter(spec, spec.columns, context.settings);
  let ends: Int32Array | undefined;
  return parcelSink(context, (batch, out) => {
    ends = withRoom(ends, batch.count);
    print(batch, out, ends);
  });
});

/** Adds the text of each row as a column. */
export const printStep = defineStep(
  'print rows',
  ({ output, input }: { output: OutputSpec; input: readonly Column[] }, { settings }) => {
    const print = rowPrinter(output, input, settings);
    const out = new ByteWriter();
    let bounds: Int32Array | undefined;
    return (batch) => {
      bounds = withRoom(bounds, batch.count + 1);
      const ends = bounds.subarray(1);
      out.clear();
      print(batch, out, ends);
      return [batch.plus(new TextVector(out.bytes, bounds, ends))];
    };
  },
  { keepsRows: true, isPure: true },
);

/** For rows whose first column is their text. */
export const printedSink = defineSink('printed rows', (_: null, context) =>
  parcelSink(context, (batch, out) => {
    const { bytes, starts, ends } = batch.vector(0) as TextVector;
    for (let i = 0; i < batch.count; i++) out.copy(bytes, starts[i], ends[i]);
  }),
);

/** A format in pieces: the rows come from the sink's parcels, of which the first loses `firstSkip` bytes. */
export interface TextPlan {
  readonly head: Uint8Array;
  readonly sink: Piece;
  readonly firstSkip: number;
  readonly tail: Uint8Array;
}

export function planText(spec: OutputSpec): TextPlan {
  const head = new ByteWriter();
  const isArray = spec.format === 'json';
  if (isArray) head.string('[');
  else if (spec.format !== 'jsonl' && spec.header !== false) {
    const delimiter = delimiterOf(spec);
    for (const [i, { name }] of spec.columns.entries()) {
      fieldWriter(delimiter.charCodeAt(0))(head, textOf(name));
      head.string(i + 1 < spec.columns.length ? delimiter : '\n');
    }
  }
  return {
    head: head.written(),
    sink: textSink(spec),
    firstSkip: isArray ? 1 : 0,
    tail: Buffer.from(isArray ? '\n]\n' : ''),
  };
}
