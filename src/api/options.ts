import { availableParallelism, tmpdir, totalmem } from 'node:os';
import type { Tuning } from '../exec/execution.js';
import { LARGEST_ARENA } from '../exec/memory/arena.js';
import { quoted, SluiceError } from '../values/errors.js';
import { suggestion } from '../values/names.js';

/**
 * What a handle may use.
 * @example await open({ memory: '512MB', threads: 2 });
 */
export interface OpenOptions {
  /** Databases by the names that queries know them by: each a `postgres://` or `mysql://` URL, or a pool of pg or mysql2. */
  readonly attach?: Readonly<Record<string, string | object | undefined>>;
  /** The attached databases that may be written to. */
  readonly writable?: readonly string[];
  /** What all running queries of the handle may hold together, such as `'512MB'`. Beyond it they spill. By default a quarter of the machine's or container's memory. No more than 4 GB is ever used. */
  readonly memory?: string | number;
  /** By default, one for each core. */
  readonly threads?: number;
  /** Where spill files go. By default the system's temporary folder. */
  readonly tempDir?: string;
  /** The zone of `timestamptz` values in text and in date functions. UTC by default. */
  readonly timezone?: string;
  /** Hears what was left out of a file or could not be decided. By default notices go to standard error. */
  readonly onNotice?: (notice: string) => void;
}

/** For the command and for tests; not part of the public interface. */
export interface InternalOptions extends OpenOptions {
  readonly usesCallingThread?: boolean;
  /** Starts the threads at once, while the parser loads. */
  readonly expectsLargeWork?: boolean;
  /** What the table `stdin` reads. */
  readonly stdin?: () => AsyncIterable<Uint8Array>;
  readonly tuning?: Partial<Tuning>;
  readonly unoptimized?: boolean;
  /** Without it, a database is only asked for whole columns. */
  readonly pushesDown?: boolean;
}

/**
 * For one query or cursor. A derived cursor has those of the one it comes from.
 * @example await db.query('SELECT * FROM t', [], { signal, timeout: '5s', numbers: 'bigint' });
 */
export interface QueryOptions {
  /** Stops the query. */
  readonly signal?: AbortSignal;
  /** In milliseconds, or such as `'30s'`. */
  readonly timeout?: number | string;
  /** Rows as objects, the default, or as arrays. */
  readonly rowMode?: 'object' | 'array';
  /** Gives every integer and decimal as a string of its digits; or integers as bigints and decimals as such strings. */
  readonly numbers?: 'string' | 'bigint';
  /** Gives every value as the text that a CSV file would have for it. */
  readonly asText?: boolean;
}

const PUBLIC_OPTIONS = ['attach', 'writable', 'memory', 'threads', 'tempDir', 'timezone', 'onNotice'];
const INTERNAL_OPTIONS = ['usesCallingThread', 'expectsLargeWork', 'stdin', 'tuning', 'unoptimized', 'pushesDown'];
const BYTE_UNITS = {
  '': 1,
  b: 1,
  k: 2 ** 10,
  kb: 2 ** 10,
  kib: 2 ** 10,
  m: 2 ** 20,
  mb: 2 ** 20,
  mib: 2 ** 20,
  g: 2 ** 30,
  gb: 2 ** 30,
  gib: 2 ** 30,
};
const TIME_UNITS = { '': 1, ms: 1, s: 1000, m: 60_000, min: 60_000, h: 3_600_000 };
const DEFAULT_MEMORY_SHARE = 0.25;
const MOST_THREADS = 256;

function amount(
  option: string,
  value: string | number,
  units: Readonly<Record<string, number>>,
  example: string,
): number {
  const [, digits, unit = ''] = /^(\d+(?:\.\d+)?) *([a-z]*)$/i.exec(String(value).trim()) ?? [];
  const result = Number(digits) * units[unit.toLowerCase()];
  if (result > 0) return result;
  throw new SluiceError(
    'INVALID_OPTION',
    `${option} must be an amount such as ${example}, not ${quoted(String(value))}`,
  );
}

export function milliseconds(timeout: string | number): number {
  return Math.min(2 ** 31 - 1, amount('timeout', timeout, TIME_UNITS, '30s or 500ms'));
}

export function checkOptionNames(options: object, known: readonly string[], unlisted: readonly string[] = []): void {
  const [unknown] =
    Object.entries(options).find(
      ([name, value]) => value !== undefined && !known.includes(name) && !unlisted.includes(name),
    ) ?? [];
  if (unknown !== undefined)
    throw new SluiceError('INVALID_OPTION', `there is no option ${quoted(unknown)}`, {
      hint: suggestion(unknown, known, 'The options are'),
    });
}

export function checkQueryOptions(options: QueryOptions): QueryOptions {
  checkOptionNames(options, ['signal', 'timeout', 'rowMode', 'numbers', 'asText']);
  const choices = { rowMode: ['object', 'array'], numbers: ['string', 'bigint'] };
  for (const name of ['rowMode', 'numbers'] as const) {
    const value = options[name];
    if (value !== undefined && !choices[name].includes(value))
      throw new SluiceError(
        'INVALID_OPTION',
        `${name} must be ${choices[name].join(' or ')}, not ${quoted(String(value))}`,
      );
  }
  return options;
}

/** The options of the query, and the others. */
export function splitOptions<T extends QueryOptions>(options: T): [QueryOptions, Omit<T, keyof QueryOptions>] {
  const { signal, timeout, rowMode, numbers, asText, ...others } = options;
  return [checkQueryOptions({ signal, timeout, rowMode, numbers, asText }), others];
}

export function checkCount(method: string, count: number, least = 0): void {
  if (!(Number.isSafeInteger(count) || count === Number.POSITIVE_INFINITY) || count < least)
    throw new SluiceError('INVALID_OPTION', `${method} takes a whole number from ${least}, not ${count}`);
}

export function resolveOptions(options: InternalOptions): {
  memory: number;
  threads: number;
  tempDir: string;
  timezone: string;
} {
  checkOptionNames(options, PUBLIC_OPTIONS, INTERNAL_OPTIONS);
  const { threads = availableParallelism(), tempDir = tmpdir(), timezone = 'UTC' } = options;
  if (!Number.isInteger(threads) || threads < 1 || threads > MOST_THREADS) {
    throw new SluiceError('INVALID_OPTION', `threads must be a whole number from 1 to ${MOST_THREADS}, not ${threads}`);
  }
  const available = Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY);
  const share = available * DEFAULT_MEMORY_SHARE;
  const memory =
    options.memory === undefined
      ? share
      : Math.min(totalmem(), amount('memory', options.memory, BYTE_UNITS, '512MB or 2GB'));
  return { memory: Math.min(memory, LARGEST_ARENA), threads, tempDir, timezone };
}
