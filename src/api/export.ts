import type { SpooledTable } from '../drivers/memory/row-spool.js';
import { FileWriter } from '../drivers/output/file-writer.js';
import { finalSort, sortedText } from '../drivers/output/sorted-text.js';
import { planText, TEXT_FORMATS, type TextFormatName, type TextOutput } from '../drivers/output/text-formats.js';
import { Restart } from '../exec/execution.js';
import type { Parcel } from '../exec/pipeline.js';
import type { Column } from '../plan/expressions.js';
import { columnsOf, limit, type Relation } from '../plan/relations.js';
import { containsNode } from '../plan/traversal.js';
import { quoted, SluiceError } from '../values/errors.js';
import { uniqueNames } from '../values/names.js';
import { checkOptionNames, type QueryOptions } from './options.js';
import type { Attempt } from './query.js';
import { checkResumable } from './result-reader.js';

/**
 * How rows are written as text.
 * @example await cursor.export('report.dat', { format: 'csv', delimiter: ';', header: false });
 */
export interface ExportOptions {
  /** By default from the path's extension. */
  readonly format?: TextFormatName;
  /** One character, for CSV. */
  readonly delimiter?: string;
  /** Whether CSV and TSV begin with the column names. They do by default. */
  readonly header?: boolean;
  /** By default gzip for a path that ends in `.gz`. */
  readonly compression?: 'gzip' | 'none';
}

interface Export extends TextOutput, Pick<QueryOptions, 'numbers'> {
  readonly path: string;
  readonly isGzip: boolean;
}

const EXTENSIONS: Readonly<Record<string, TextFormatName>> = {
  csv: 'csv',
  tsv: 'tsv',
  tab: 'tsv',
  txt: 'tsv',
  json: 'json',
  jsonl: 'jsonl',
  ndjson: 'jsonl',
};

function checkFormat(format: unknown): TextFormatName {
  const known = TEXT_FORMATS.find((name) => name === String(format).toLowerCase());
  if (known) return known;
  throw new SluiceError('INVALID_OPTION', `there is no output format ${quoted(String(format))}`, {
    hint: `The formats are ${TEXT_FORMATS.join(', ')}.`,
  });
}

export function textOptions(format: unknown, options: Pick<ExportOptions, 'delimiter' | 'header'>): TextOutput {
  checkOptionNames(options, ['delimiter', 'header']);
  const delimiter = options.delimiter === '\\t' ? '\t' : options.delimiter;
  if (delimiter !== undefined && !/^[\t -!#-~]$/.test(delimiter))
    throw new SluiceError(
      'INVALID_OPTION',
      `the delimiter must be one ASCII character, not ${quoted(String(delimiter))}`,
    );
  return { format: checkFormat(format), delimiter, header: options.header };
}

export function exportOptions(path: unknown, options: ExportOptions): Export {
  checkOptionNames(options, ['format', 'delimiter', 'header', 'compression']);
  if (typeof path !== 'string' || path === '')
    throw new SluiceError('INVALID_OPTION', 'the path to write to must be text that is not empty');
  const [, extension, gz] = /(?:\.(\w+?))??(\.gz)?$/i.exec(path) ?? [];
  const {
    format = EXTENSIONS[extension?.toLowerCase()] ?? extension ?? 'csv',
    compression = gz ? 'gzip' : 'none',
    ...others
  } = options;
  if (compression !== 'gzip' && compression !== 'none')
    throw new SluiceError('INVALID_OPTION', `compression must be gzip or none, not ${quoted(String(compression))}`);
  return { path, ...textOptions(format, others), isGzip: compression === 'gzip' };
}

/** The result as text, in pieces that are valid until the next is asked for. */
async function* textPieces(
  attempt: Attempt,
  plan: Relation,
  output: TextOutput & Pick<QueryOptions, 'numbers'>,
  /** For a text that has begun: how many rows it has. */
  offset?: number,
): AsyncGenerator<Parcel> {
  const columns = columnsOf(plan);
  const { wideColumns } = attempt.query;
  const names = uniqueNames(columns.map(({ name }) => name));
  const wide = columns.map(
    ({ id }, i) =>
      output.numbers !== undefined || wideColumns.has(names[i]) || attempt.binding.fields.get(id)?.isWide === true,
  );
  const { format, delimiter, header } = output;
  const spec = { format, delimiter, header, columns, wide };
  const { head, sink, firstSkip, tail } = planText(spec);
  const rest = offset ? limit(plan, Number.POSITIVE_INFINITY, offset) : plan;
  const sort = finalSort(rest);
  const { operation, stream } = await attempt.open(sort?.input ?? rest);
  const parcels = sort ? sortedText(operation, stream, sort, spec) : operation.outputs<Parcel>(stream, sink);
  if (offset === undefined) yield { data: head, length: head.length, rows: 0 };
  let skip = offset ? 0 : firstSkip;
  try {
    for await (const { data, length, rows } of parcels) {
      yield { data: data.subarray(skip, length), length: length - skip, rows };
      skip = 0;
    }
  } catch (error) {
    if (!(error instanceof SluiceError) || error.code !== 'PRECISION_LOSS') throw error;
    wideColumns.add(String(error.column));
    throw new Restart(async () => error);
  }
  yield { data: tail, length: tail.length, rows: 0 };
}

/** Tells how many rows were written. */
export async function exportFile(attempt: Attempt, plan: Relation, target: Export): Promise<number> {
  const { query } = attempt;
  if (query.hasWrittenForGood)
    throw new SluiceError(
      'TYPE_CHANGED',
      `a late row changes the columns, but rows have been written to ${target.path}`,
    );
  const file = await FileWriter.open(target.path, target.isGzip);
  query.rowsSent = 0;
  try {
    if (!file.canStartAgain) await attempt.confirmTypes(plan);
    for await (const { data, rows } of textPieces(attempt, plan, target)) {
      query.hasWrittenForGood = !file.canStartAgain;
      await file.write(data);
      query.rowsSent += rows;
    }
    query.throwIfStopped();
    await file.commit();
  } finally {
    await file.close();
  }
  return query.rowsSent;
}

const HELD_BYTES = 4 << 20;
const HELD_BYTES_UNDER_LIMIT = 32 << 20;
const HELD_MILLISECONDS_IF_LIVE = 500;

/**
 * The result as text for a reader that cannot give it back. The first megabytes are held, since most results end there;
 * before more than that leaves, the types are checked against all the rows of the files.
 * Rows from JavaScript cannot be checked ahead, so after a restart the text goes on where it was.
 */
export function irrevocableText(
  task: (attempt: Attempt) => Promise<Relation>,
  output: TextOutput & Pick<QueryOptions, 'numbers'>,
): (attempt: Attempt) => AsyncGenerator<Uint8Array> {
  let sent: { readonly columns: readonly Column[]; rows: number } | undefined;
  return async function* (attempt) {
    const plan = await attempt.begin(task, sent !== undefined);
    if (columnsOf(plan).length === 0) return;
    if (sent) checkResumable(plan, sent.columns, false);
    const held: Uint8Array[] = [];
    let room = containsNode(plan, (node) => node.kind === 'limit') ? HELD_BYTES_UNDER_LIMIT : HELD_BYTES;
    const isLive = containsNode(plan, (node) => node.kind === 'scan' && (node.table as SpooledTable).isOpenEnded);
    const deadline = isLive ? performance.now() + HELD_MILLISECONDS_IF_LIVE : Number.POSITIVE_INFINITY;
    attempt.query.rowsSent = sent?.rows ?? 0;
    for await (const { data, rows } of textPieces(attempt, plan, output, sent?.rows)) {
      if (!sent && (data.length > room || performance.now() > deadline)) {
        await attempt.confirmTypes(plan);
        sent = { columns: columnsOf(plan), rows: 0 };
        yield* held.splice(0);
      }
      room -= data.length;
      attempt.query.rowsSent += rows;
      if (sent) sent.rows = attempt.query.rowsSent;
      if (sent) yield data;
      else held.push(Buffer.from(data));
    }
    if (!sent) yield Buffer.concat(held);
  };
}
