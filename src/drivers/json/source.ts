import type { Execution } from '../../exec/execution.js';
import { SluiceError } from '../../values/errors.js';
import type { SqlType } from '../../values/types.js';
import type { Input } from '../bytes/input.js';
import { declaredTypes } from '../csv/options.js';
import { afterLineEnd, findLineEnd } from '../csv/splitter.js';
import { ENCODING_HINT } from '../text/encoding.js';
import { declaredField, type FieldOptions, initialField } from '../text/field-type.js';
import { Fault } from '../text/format.js';
import type { TextLayout, TextSource } from '../text/text-source.js';
import { jsonFault } from './faults.js';
import { CLOSE_ARRAY, jsonFormat, OPEN_ARRAY, OPEN_OBJECT } from './format.js';
import { type Head, readHead, sampleFields, sampleKeys } from './sample.js';
import { BARE_VALUE, skipRecords, skipSpace } from './scanner.js';

export interface JsonOptions extends FieldOptions {
  readonly format?: string;
  readonly isOneOfMany?: boolean;
  readonly types?: readonly SqlType[] | Readonly<Record<string, SqlType>>;
}

const LINES_CHECKED = 8;
const LONGEST_INDENT = 64;

export function jsonLayout(input: Input, options: JsonOptions): TextLayout {
  if (options.format !== undefined && options.format !== 'array' && options.format !== 'lines')
    throw new SluiceError('INVALID_OPTION', "format must be 'array' or 'lines'");
  const head = readHead(input);
  try {
    return layoutOf(input, head, { ...options, decimal_separator: '.', isJson: true });
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    const line = 1 + head.block.kernel.countLineEnds(head.block.dataAt, error.offset);
    const { code = 'BAD_ROW', ...details } = error.details;
    throw new SluiceError(code, `${input.name}, line ${line}: ${error.problem}`, {
      ...details,
      file: input.name,
      line,
    });
  } finally {
    head.block.giveBack();
  }
}

function layoutOf(input: Input, whole: Head, options: JsonOptions): TextLayout {
  if (whole.at === whole.end && whole.isLast)
    throw new SluiceError('BAD_ROW', `${input.name} is empty`, { file: input.name });
  const inArray = isArray(whole, options.format);
  const head = inArray ? enterArray(whole) : whole;
  const { bytes, dataAt } = head.block;
  const shape = {
    inArray,
    opening: bytes.buffer[head.at],
    isOneLine: !inArray && hasLines(head),
    lineStart: lineStartOf(head, inArray),
  };
  const { names, rows, averageRowBytes } = sampleKeys(head, inArray);
  if (rows === 0) checkFirstRecord(head, inArray, shape.isOneLine);
  if (names.length === 0 && head.isLast && !options.isOneOfMany) names.push(BARE_VALUE);
  const blank = initialField(options);
  const fields = sampleFields(input.name, head, inArray, names, blank);
  const { types = [] } = options;
  const named = Array.isArray(types) ? [] : Object.entries(types as Record<string, SqlType>);
  const declared = new Map(named.map(([name, type]) => [name, declaredField(type, options)]));
  const file = {
    input,
    format: jsonFormat(shape),
    dataStart: head.at - dataAt,
    dataEnd: input.size,
    fieldOf: names.map((_, i) => i),
    keys: { names, blank, declared },
  };
  const layout = {
    cursor: 'file',
    label: input.name,
    files: [file],
    columns: names.map((name, i) => ({ name, field: declared.get(name) ?? fields[i] })),
    averageRowBytes,
    detected: { reader: 'read_json', options: { format: inArray ? 'array' : 'lines' } },
    notices: head.at === head.end ? [`${input.name} holds an empty array`] : [],
  };
  const folded = new Set(names.map((name) => name.toLowerCase()));
  if (head.isLast || options.isOneOfMany || named.every(([name]) => folded.has(name.toLowerCase())))
    return withTypes(layout, options);
  return { ...layout, settle: (source, execution) => withLateTypes(source, options, execution) };
}

function withTypes(layout: TextLayout, options: JsonOptions): TextLayout {
  const types = declaredTypes(
    layout.label,
    layout.columns.map(({ name }) => name),
    options,
  );
  const columns = layout.columns.map(({ name, field }, i) => {
    const type = types[i];
    return { name, field: type ? declaredField(type, options) : field };
  });
  return { ...layout, columns };
}

/** Only the whole file tells whether a name in `types` is a key or a mistake. */
async function withLateTypes(source: TextSource, options: JsonOptions, execution: Execution): Promise<TextLayout> {
  await source.survey(execution, [], true);
  return withTypes(source.layout, options);
}

/** A file that opens with an array holds its records in it, unless another array is seen to follow. */
function isArray(head: Head, format: string | undefined): boolean {
  const { buffer } = head.block.bytes;
  const opens = buffer[head.at] === OPEN_ARRAY;
  if (format === 'array' && !opens) throw new Fault(head.at, 'the JSON is not an array');
  if (!opens || format !== undefined) return format === 'array';
  const { reached, failure } = skipRecords({ ...head, stop: head.at + 1 }, false);
  return failure !== undefined || reached === head.end || buffer[reached] !== OPEN_ARRAY;
}

function enterArray(head: Head): Head {
  const { buffer } = head.block.bytes;
  const at = skipSpace(buffer, head.at + 1, head.end);
  if (at === head.end && head.isLast) throw jsonFault(head, { at, cause: 'value' }, false);
  if (at === head.end || buffer[at] !== CLOSE_ARRAY) return { ...head, at };
  const after = skipSpace(buffer, at + 1, head.end);
  if (after < head.end) throw jsonFault(head, { at: after, cause: 'file-end' }, false);
  return { ...head, at: after };
}

/** Whether one of the first lines is a whole record, with no other beside it. */
function hasLines(head: Head): boolean {
  const { buffer } = head.block.bytes;
  for (let at = head.at, lines = 0; at < head.end && lines < LINES_CHECKED; lines++) {
    const end = findLineEnd(buffer, at, head.end);
    if (lines === 0 || buffer[at] === OPEN_OBJECT) {
      const { reached, failure } = skipRecords({ ...head, at, stop: at + 1, end, isLast: true }, false);
      if (!failure && reached === end) return true;
    }
    at = afterLineEnd(buffer, end, head.end);
  }
  return false;
}

function lineStartOf({ block: { bytes, dataAt }, at }: Head, inArray: boolean): string | undefined {
  const before = bytes.buffer.toString('latin1', Math.max(dataAt, at - LONGEST_INDENT), at + 1);
  const isIndented = /^[{[]\r?\n/.test(bytes.buffer.toString('latin1', at, at + 3));
  return inArray || isIndented
    ? /\n[ \t]*[{[]$/.exec(inArray ? before : `\n${before.replace(/^\xef\xbb\xbf/, '')}`)?.[0]
    : undefined;
}

/** With no record to take columns from, a query would fail on their names, and hide the cause. */
function checkFirstRecord(head: Head, inArray: boolean, isOneLine: boolean): void {
  const { failure } = skipRecords({ ...head, stop: Math.min(head.end, head.at + 1) }, inArray);
  const { buffer } = head.block.bytes;
  const isUtf16 = buffer.subarray(head.at, Math.min(head.end, head.at + 4)).includes(0);
  if (isUtf16) throw new Fault(head.at, 'the text is not valid UTF-8', { hint: ENCODING_HINT });
  if (failure && (failure.at < head.end || head.isLast)) throw jsonFault(head, failure, isOneLine);
}
