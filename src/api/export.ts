import { FileWriter } from '../drivers/output/file-writer.js';
import { planText, TEXT_FORMATS, type TextFormatName, type TextOutput } from '../drivers/output/text-formats.js';
import { Restart } from '../exec/execution.js';
import type { Parcel } from '../exec/pipeline.js';
import { columnsOf, type Relation } from '../plan/relations.js';
import { containsNode } from '../plan/traversal.js';
import { quoted, SluiceError } from '../values/errors.js';
import { uniqueNames } from '../values/names.js';
import { checkOptionNames, type QueryOptions } from './options.js';
import type { Attempt } from './query.js';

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

export function checkFormat(format: unknown): TextFormatName {
  const known = TEXT_FORMATS.find((name) => name === String(format).toLowerCase());
  if (known) return known;
  throw new SluiceError('INVALID_OPTION', `there is no output format ${quoted(String(format))}`, {
    hint: `The formats are ${TEXT_FORMATS.join(', ')}.`,
  });
}

export function exportOptions(path: unknown, options: ExportOptions): Export {
  checkOptionNames(options, ['format', 'delimiter', 'header', 'compression']);
  if (typeof path !== 'string' || path === '')
    throw new SluiceError('INVALID_OPTION', 'the path to write to must be text that is not empty');
  const [, extension, gz] = /(?:\.(\w+?))??(\.gz)?$/i.exec(path) ?? [];
  const {
    format = EXTENSIONS[extension?.toLowerCase()] ?? extension ?? 'csv',
    compression = gz ? 'gzip' : 'none',
    header,
  } = options;
  const delimiter = options.delimiter === '\\t' ? '\t' : options.delimiter;
  if (delimiter !== undefined && !/^[\t -!#-~]$/.test(delimiter))
    throw new SluiceError(
      'INVALID_OPTION',
      `the delimiter must be one ASCII character, not ${quoted(String(delimiter))}`,
    );
  if (compression !== 'gzip' && compression !== 'none')
    throw new SluiceError('INVALID_OPTION', `compression must be gzip or none, not ${quoted(String(compression))}`);
  return { path, format: checkFormat(format), delimiter, header, isGzip: compression === 'gzip' };
}

/** The result as text, in pieces that are valid until the next is asked for. */
async function* textPieces(
  attempt: Attempt,
  plan: Relation,
  output: TextOutput & Pick<QueryOptions, 'numbers'>,
): AsyncGenerator<Parcel> {
  const columns = columnsOf(plan);
  const { wideColumns } = attempt.query;
  const names = uniqueNames(columns.map(({ name }) => name));
  const wide = columns.map(
    ({ id }, i) =>
      output.numbers !== undefined || wideColumns.has(names[i]) || attempt.binding.fields.get(id)?.isWide === true,
  );
  const { format, delimiter, header } = output;
  const { head, sink, firstSkip, tail } = planText({ format, delimiter, header, columns, wide });
  const { operation, stream } = await attempt.open(plan);
  yield { data: head, length: head.length, rows: 0 };
  let skip = firstSkip;
  try {
    for await (const { data, length, rows } of operation.outputs<Parcel>(stream, sink)) {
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
export async function exportFile(attempt: Attempt, relation: Relation, target: Export): Promise<number> {
  const plan = attempt.plan(relation);
  const file = await FileWriter.open(target.path, target.isGzip);
  let written = 0;
  try {
    if (!file.canStartAgain) await attempt.confirmTypes(plan);
    for await (const { data, rows } of textPieces(attempt, plan, target)) {
      await file.write(data);
      written += rows;
    }
    attempt.query.throwIfStopped();
    await file.commit();
  } finally {
    await file.close();
  }
  return written;
}

const HELD_BYTES = 4 << 20;
const HELD_BYTES_UNDER_LIMIT = 32 << 20;

/**
 * The result as text for a reader that cannot give it back. The first megabytes are held, since most results end there;
 * before more than that leaves, the types are checked against all the rows.
 */
export function irrevocableText(
  task: (attempt: Attempt) => Promise<Relation>,
  output: TextOutput & Pick<QueryOptions, 'numbers'>,
): (attempt: Attempt) => AsyncGenerator<Uint8Array> {
  let hasBegun = false;
  return async function* (attempt) {
    if (hasBegun) throw attempt.conflict ?? new SluiceError('IO', 'a file changed while it was being read');
    const plan = attempt.plan(await task(attempt));
    if (columnsOf(plan).length === 0) return;
    const held: Uint8Array[] = [];
    let room = containsNode(plan, (node) => node.kind === 'limit') ? HELD_BYTES_UNDER_LIMIT : HELD_BYTES;
    for await (const { data } of textPieces(attempt, plan, output)) {
      if (!hasBegun && data.length > room) {
        await attempt.confirmTypes(plan);
        hasBegun = true;
        yield* held.splice(0);
      }
      room -= data.length;
      if (hasBegun) yield data;
      else held.push(Buffer.from(data));
    }
    if (!hasBegun) yield Buffer.concat(held);
  };
}
