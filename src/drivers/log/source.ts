import { quoted, SluiceError } from '../../values/errors.js';
import { suggestion } from '../../values/names.js';
import type { Text } from '../../values/text.js';
import { TEXT } from '../../values/types.js';
import type { Input } from '../bytes/input.js';
import { initialField } from '../text/field-type.js';
import { MOST_KEYS } from '../text/keys.js';
import type { TextColumn } from '../text/range-reader.js';
import type { TextLayout } from '../text/text-source.js';
import { type Grammar, logFormat, type Start } from './format.js';
import { keysIn } from './logfmt.js';
import { NAMED_FORMATS } from './named-formats.js';
import { nginxGrammar } from './nginx.js';
import { matcherOf } from './patterns.js';
import { type Head, layoutOf, readHead, type SampleRow, sampleRows, type TypeOptions, typedColumns } from './sample.js';

export interface LogOptions extends TypeOptions {
  readonly format?: string;
  readonly pattern?: string;
  readonly start?: string;
  readonly skip?: number;
}

const WHOLE: Grammar = { cutting: { kind: 'whole' }, names: ['record'], types: [TEXT] };
const LINES_TRIED = 40;
const ENTRIES_FOR_KEYS = 200;
const LOG_NAME = /(^|[._/\\-])(log|syslog|messages)([.-]\d+)*(\.gz)?$/i;

export function logLayout(input: Input, options: LogOptions): TextLayout {
  const head = readHead(input, options.skip);
  const start = options.start === undefined ? undefined : { source: options.start, isBuiltIn: false };
  const grammar = grammarOf(head, options, start);
  return layoutBy(head, { ...grammar, start: start ?? grammar.start }, options);
}

/** The layout of a bare path, if it is a log in a named format. Unless its name says so, its first line must. */
export function recognisedLog(input: Input, options: TypeOptions): TextLayout | undefined {
  if (/\.[ct]sv(\.gz)?$/i.test(input.name)) return undefined;
  const head = readHead(input);
  const grammar = recognise(head, LOG_NAME.test(input.name));
  return grammar && layoutBy(head, grammar, options);
}

function grammarOf(head: Head, { format, pattern }: LogOptions, start: Start | undefined): Grammar {
  if (format !== undefined && pattern !== undefined)
    throw new SluiceError('INVALID_OPTION', 'read_log takes a format or a pattern, not both');
  if (pattern !== undefined) return patternGrammar(pattern);
  if (format?.includes('$')) return nginxGrammar(format);
  if (format !== undefined) {
    if (Object.hasOwn(NAMED_FORMATS, format.toLowerCase()))
      return NAMED_FORMATS[format.toLowerCase()](() => sampledKeys(head, start));
    const hint = suggestion(format, Object.keys(NAMED_FORMATS), 'Paste an nginx log_format, or name one of');
    throw new SluiceError('INVALID_OPTION', `there is no log format ${quoted(format)}`, { hint });
  }
  const grammar = start ? WHOLE : recognise(head, true);
  if (grammar) return grammar;
  const file = head.input.name;
  const problem = head.length === 0 ? 'is empty, so its format is unknown' : 'is in none of the named log formats';
  throw new SluiceError('INVALID_OPTION', `${file} ${problem}`, {
    file,
    hint: "Give format => a name or an nginx log_format, or pattern => '(?<name>…)'. read_lines reads any text.",
  });
}

function patternGrammar(pattern: string): Grammar {
  const names = [...new Set(matcherOf(pattern, false).groupNames.filter((name) => name !== undefined))];
  if (names.length === 0)
    throw new SluiceError('INVALID_OPTION', 'the pattern has no named group', {
      hint: 'Write each column as (?<name>…).',
    });
  return { cutting: { kind: 'patterns', sources: [pattern], names, isBuiltIn: false }, names, types: [] };
}

function entriesOf(head: Head, start: Start | undefined, most: number): Text[] {
  return sampleRows(head, logFormat({ cutting: WHOLE.cutting, start }), WHOLE.names, most).map(
    ({ cells }) => cells[0] as Text,
  );
}

function sampledKeys(head: Head, start: Start | undefined): string[] {
  return [...new Set(entriesOf(head, start, ENTRIES_FOR_KEYS).flatMap((entry) => keysIn(entry).keys))].slice(
    0,
    MOST_KEYS,
  );
}

function isMatched({ cells }: SampleRow): boolean {
  return cells.some((cell) => cell !== null);
}

/** A table may have a time and a word too, so a line speaks for syslog only if it names its program. */
function speaksFor({ names }: Grammar): (row: SampleRow) => boolean {
  const app = names.indexOf('app');
  return app < 0 ? isMatched : ({ cells }) => cells[app] !== null;
}

/** Any text may hold an `=`, so a line speaks for logfmt only if it is little else than pairs with plain keys. */
function isPlainLogfmt(entry: Text): boolean {
  const { keys, bareWords } = keysIn(entry);
  return keys.length > 1 + 2 * bareWords && keys.every((key) => /^[\w.@#/-]+$/.test(key));
}

/** The first named format that most of the first entries match. */
function recognise(head: Head, mayOpenOddly: boolean): Grammar | undefined {
  const fits = (grammar: Grammar, most: number): boolean => {
    const matches =
      grammar.cutting.kind === 'logfmt'
        ? entriesOf(head, undefined, most).map(isPlainLogfmt)
        : sampleRows(head, logFormat(grammar), grammar.names, most).map(speaksFor(grammar));
    return matches.length > 0 && 2 * matches.filter(Boolean).length >= matches.length;
  };
  const found = Object.entries(NAMED_FORMATS).find(([, make]) => {
    const grammar = make(() => []);
    return (mayOpenOddly || fits({ ...grammar, start: undefined }, 1)) && fits(grammar, LINES_TRIED);
  });
  return found && { ...found[1](() => sampledKeys(head, undefined)), format: found[0] };
}

function layoutBy(head: Head, grammar: Grammar, options: TypeOptions): TextLayout {
  const { cutting, start, types } = grammar;
  const hasKeys = cutting.kind === 'logfmt';
  // A key that has a type is a column, even if the sample lacks it.
  const typed = hasKeys && !Array.isArray(options.types) ? Object.keys(options.types ?? {}) : [];
  const isSampled = (key: string): boolean => grammar.names.some((name) => name.toLowerCase() === key.toLowerCase());
  const names = [...grammar.names, ...typed.filter((key) => !isSampled(key))];
  if (names.length === 0) {
    const file = head.input.name;
    throw new SluiceError('INVALID_OPTION', `${file} has no key=value pair in its first records`, {
      file,
      hint: "Name a key, as in types => {'msg': 'text'}, or leave the first lines out with skip.",
    });
  }
  const format = logFormat({ cutting, start });
  const rows = sampleRows(head, format, names);
  const columns = typedColumns(head.input, names, rows, options, types);
  const layout = {
    ...layoutOf(head, format, columns, rows, noticesOn(head.input.name, columns, rows)),
    detected: { reader: 'read_log', options: { format: grammar.format } },
  };
  return hasKeys
    ? { ...layout, files: [{ ...layout.files[0], keys: { names, blank: initialField(options) } }] }
    : layout;
}

function noticesOn(file: string, columns: readonly TextColumn[], rows: readonly SampleRow[]): string[] {
  const notices: string[] = [];
  const unmatched = rows.filter((row) => !isMatched(row)).length;
  if (unmatched > 0)
    notices.push(
      `${file}: the format does not match ${unmatched} of the first ${rows.length} records; such a row is all NULL, and _raw has its text`,
    );
  const column = columns.findIndex(({ name, field }) => name === 'time' && field.madeText);
  const time = rows.find(isMatched)?.cells[column]?.toString() ?? '';
  if (/^[A-Z][a-z]{2} [ \d]?\d [\d:]{8}$/.test(time))
    notices.push(
      `${file}: the column "time" is read as text, since ${quoted(time)} has no year: strptime('2024 ' || time, '%Y %b %d %H:%M:%S') gives it one`,
    );
  return notices;
}
