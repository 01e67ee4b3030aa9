import { quoted, SluiceError, unsupported } from '../values/errors.js';
import { suggestion } from '../values/names.js';
import { parseType } from '../values/type-names.js';
import { type Input, readPiece } from './bytes/input.js';
import type { CsvOptions } from './csv/layout.js';
import { csvLayout } from './csv/source.js';
import { fixedLayout } from './fixed/source.js';
import { jsonLayout } from './json/source.js';
import { logLayout, recognisedLog } from './log/source.js';
import { recordsLayout } from './records/source.js';
import { linesLayout } from './text/line-format.js';
import type { TextLayout } from './text/text-source.js';

type OptionKind = 'text' | 'boolean' | 'integer' | 'integers' | 'texts' | 'types';

/** A table function over text. */
export interface Reader {
  readonly options: Readonly<Record<string, OptionKind>>;
  layout(input: Input, options: never): TextLayout;
}

const FIELD_OPTIONS = {
  nullstr: 'texts',
  all_varchar: 'boolean',
  decimal_separator: 'text',
  dateformat: 'text',
  timestampformat: 'text',
  types: 'types',
} as const;

const readCsv: Reader = {
  options: {
    delim: 'text',
    quote: 'text',
    escape: 'text',
    header: 'boolean',
    skip: 'integer',
    skip_footer: 'integer',
    comment: 'text',
    names: 'texts',
    ...FIELD_OPTIONS,
  },
  layout: (input, options: CsvOptions) => csvLayout(input, options),
};

const { decimal_separator: _, ...JSON_OPTIONS } = FIELD_OPTIONS;
const readJson: Reader = { options: { format: 'text', ...JSON_OPTIONS }, layout: jsonLayout };

/** An option that only delimited text has says that it is no log. */
function delimitedOrLog(input: Input, options: CsvOptions): TextLayout {
  const isDelimited = Object.keys(readCsv.options).some((option) => option in options && !(option in FIELD_OPTIONS));
  const log = isDelimited ? undefined : recognisedLog(input, options);
  return log ? readBy('read_log', log) : csvLayout(input, options);
}

function readBy(reader: string, layout: TextLayout): TextLayout {
  return { ...layout, detected: layout.detected ?? { reader, options: {} } };
}

const OPENING_BYTES = 64;

/** JSON has commas too, and must not pass for delimited text. */
function layoutByKind(input: Input, options: CsvOptions): TextLayout {
  const length = Math.min(input.size, OPENING_BYTES);
  const opening = readPiece(input, 0, length).buffer.toString('utf8', 0, length);
  if (/\.(json|jsonl|ndjson|geojson)(\.gz)?$/i.test(input.name) || /^\s*(\[\s*)?\{\s*"/.test(opening))
    return readBy('read_json', jsonLayout(input, refuseOthers(readJson, options)));
  const extension = /\.(parquet|xlsx)(\.gz)?$/i.exec(input.name)?.[1];
  const kind = extension && `a .${extension} file`;
  if (kind === undefined) return delimitedOrLog(input, options);
  throw unsupported(`reading ${kind}`, { file: input.name, hint: 'read_csv and read_lines read any file as text.' });
}

function refuseOthers<Options extends object>(reader: Reader, options: Options): Options {
  const other = Object.keys(options).find((option) => option in readCsv.options && !(option in reader.options));
  if (other === undefined) return options;
  throw new SluiceError('INVALID_OPTION', `this kind of file has no option ${quoted(other)}`);
}

/** `$file` is a bare path. */
export const READERS: ReadonlyMap<string, Reader> = new Map<string, Reader>([
  ['$file', { ...readCsv, layout: layoutByKind }],
  ['read_csv', readCsv],
  [
    'read_log',
    {
      options: { format: 'text', pattern: 'text', start: 'text', skip: 'integer', ...FIELD_OPTIONS },
      layout: logLayout,
    },
  ],
  [
    'read_records',
    {
      options: {
        lines: 'integer',
        delim: 'text',
        quote: 'text',
        columns: 'integers',
        skip: 'integer',
        ...FIELD_OPTIONS,
      },
      layout: recordsLayout,
    },
  ],
  [
    'read_fixed',
    {
      options: { widths: 'integers', names: 'texts', header: 'boolean', skip: 'integer', ...FIELD_OPTIONS },
      layout: fixedLayout,
    },
  ],
  ['read_json', readJson],
  ['read_lines', { options: {}, layout: linesLayout }],
]);

/** Every reader has them. */
const SHARED_OPTIONS = { encoding: 'text', on_error: 'text', rejects: 'text' } as const;

export function optionsOf(reader: Reader): Reader['options'] {
  return { ...reader.options, ...SHARED_OPTIONS };
}

const WANTED: Readonly<Record<OptionKind, string>> = {
  text: 'text',
  boolean: 'true or false',
  integer: 'a whole number',
  integers: 'a list of whole numbers',
  texts: 'text or a list of texts',
  types: "a list of types, or names with types as in {'zip': 'text'}",
};

/** The options with the types that the reader expects. A parameter from the command line is always text. */
export function checkOptions(
  name: string,
  reader: Reader,
  given: Readonly<Record<string, unknown>>,
): Record<string, unknown> {
  const known = optionsOf(reader);
  const entries = Object.entries(given).filter(([, value]) => value !== undefined && value !== null);
  return Object.fromEntries(
    entries.map(([option, value]) => {
      if (!Object.hasOwn(known, option)) {
        const hint = suggestion(option, Object.keys(known), 'Its options are');
        throw new SluiceError(
          'INVALID_OPTION',
          `${name === '$file' ? 'this kind of file' : name} has no option ${quoted(option)}`,
          { hint },
        );
      }
      const converted = convert(known[option], value);
      if (converted === undefined)
        throw new SluiceError('INVALID_OPTION', `the option ${option} takes ${WANTED[known[option]]}`);
      return [option, converted];
    }),
  );
}

function convert(kind: OptionKind, value: unknown): unknown {
  const isText = (each: unknown): each is string => typeof each === 'string';
  switch (kind) {
    case 'text':
      return isText(value) ? value : undefined;
    case 'boolean':
      return /^(true|false)$/i.test(String(value)) ? /^true$/i.test(String(value)) : undefined;
    case 'integer':
      return /^-?\d+$/.test(String(value)) ? Number(value) : undefined;
    case 'integers':
      return /^\[?\d+(, *\d+)*\]?$/.test(String(value)) ? String(value).match(/\d+/g)?.map(Number) : undefined;
    case 'texts':
      return [value].flat().every(isText) ? [value].flat() : undefined;
    case 'types':
      if (typeof value !== 'object' || !Object.values(value as object).every(isText)) return undefined;
      return Array.isArray(value)
        ? value.map(parseType)
        : Object.fromEntries(Object.entries(value as object).map(([name, type]) => [name, parseType(type)]));
  }
}
