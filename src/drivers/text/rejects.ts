import { resolve } from 'node:path';
import type { Execution, Statistics } from '../../exec/execution.js';
import { quoted, SluiceError } from '../../values/errors.js';
import { FileWriter } from '../output/file-writer.js';

/** A record that was skipped. Plain data. */
export interface Reject {
  readonly file: string;
  readonly line: number;
  readonly cause: string;
  readonly raw: string;
}

/** What `on_error => 'skip'` and `rejects` ask for. */
export interface Skipping {
  readonly rejects: string | undefined;
}

export function skippingOf(onError: string | undefined, rejects: string | undefined): Skipping | undefined {
  if (onError !== undefined && onError !== 'skip' && onError !== 'stop')
    throw new SluiceError('INVALID_OPTION', `on_error must be 'stop' or 'skip', not ${quoted(onError)}`);
  if (onError === 'skip') return { rejects };
  if (rejects !== undefined) throw new SluiceError('INVALID_OPTION', "the option rejects needs on_error => 'skip'");
  return undefined;
}

export function skippedNotice(count: number, where: string, { rejects }: Skipping): string {
  const listing = rejects === undefined ? "rejects => 'rejects.csv' lists" : `${rejects} lists`;
  return `skipped ${count} bad ${count === 1 ? 'row' : 'rows'} in ${where}: ${listing} ${count === 1 ? 'it' : 'them'}`;
}

/** For each query, known by its statistics, the table that each file of rejects belongs to. */
const owners = new WeakMap<Statistics, Map<string, { table: object; isWritten: boolean }>>();

/** Writes a table's rejects as CSV, once in a query however often that reads the table or starts again. */
export async function writeRejects(
  path: string,
  table: object,
  { statistics }: Execution,
  batches: AsyncIterable<readonly Reject[]>,
): Promise<void> {
  const files = owners.get(statistics) ?? new Map();
  const entry = files.get(resolve(path)) ?? { table, isWritten: false };
  owners.set(statistics, files.set(resolve(path), entry));
  if (entry.table !== table)
    throw new SluiceError('INVALID_OPTION', `two different readers have rejects => ${quoted(path)}: give each its own`);
  if (entry.isWritten) return;
  const writer = await FileWriter.open(path, path.endsWith('.gz'));
  try {
    await writer.write(Buffer.from('file,line,cause,raw\n'));
    for await (const rejects of batches) await writer.write(Buffer.from(rejects.map(csvLine).join('')));
    await writer.commit();
    entry.isWritten = true;
  } finally {
    await writer.close();
  }
}

function csvLine({ file, line, cause, raw }: Reject): string {
  const field = (text: string): string => `"${text.replaceAll('"', '""')}"`;
  return `${field(file)},${line},${field(cause)},${field(raw)}\n`;
}
