import { parseArgs } from 'node:util';
import type { ExportOptions, OpenOptions } from '../api/index.js';

export type Format = 'table' | NonNullable<ExportOptions['format']>;

/** The command was called wrongly, as opposed to a query that failed. */
export class WrongCall extends Error {
  constructor(
    message: string,
    readonly hint = 'sluice --help lists the options.',
  ) {
    super(message);
  }
}

/** What the command line asks for. */
export interface Call {
  readonly wants: 'help' | 'version' | 'run';
  readonly sql?: string;
  readonly scriptFile?: string;
  readonly output?: string;
  readonly format?: Format;
  readonly parameters: Readonly<Record<string, string>>;
  readonly timeout?: string;
  readonly handle: OpenOptions;
}

const FORMATS: readonly Format[] = ['table', 'csv', 'tsv', 'json', 'jsonl'];

const OPTIONS = {
  file: { type: 'string', short: 'f' },
  output: { type: 'string', short: 'o' },
  format: { type: 'string' },
  param: { type: 'string', short: 'p', multiple: true },
  attach: { type: 'string', multiple: true },
  writable: { type: 'string', multiple: true },
  threads: { type: 'string' },
  memory: { type: 'string' },
  'temp-dir': { type: 'string' },
  timeout: { type: 'string' },
  timezone: { type: 'string' },
  help: { type: 'boolean', short: 'h' },
  version: { type: 'boolean' },
} as const;

export const HELP = `sluice: SQL over text files

  sluice "SELECT city, count(*) FROM 'access.csv' GROUP BY city"
  sluice "DESCRIBE 'access.csv'"
  sluice "SELECT * FROM 'access.csv' WHERE status = :s" -p s=404 -o missing.csv.gz
  cat access.csv | sluice "SELECT * FROM stdin LIMIT 5" --format jsonl
  sluice -f report.sql --memory 512MB

Usage: sluice [options] [SQL]     without SQL, a script is read from standard input

  -f, --file FILE          run a script
  -o, --output FILE        write the last query's result; the extension gives the
                           format and compression (.csv .tsv .json .jsonl, .gz)
      --format NAME        table (on a terminal), csv (in a pipe), tsv, json, jsonl
  -p, --param NAME=VALUE   the value of :NAME; 1=VALUE for $1 or the first ?
      --attach NAME=URL    a postgres:// or mysql:// database, read as NAME.table
      --writable NAME      allow INSERT and CREATE TABLE AS in that database
      --memory SIZE        such as 512MB; larger work spills to disk
      --threads N          by default, one for each core
      --temp-dir DIR       where spill files go
      --timeout TIME       for each statement, such as 30s
      --timezone ZONE      such as Europe/Paris; UTC by default
  -h, --help
      --version

Exit status: 0, 1 for a failed query, 2 for a wrong call, 130 for Ctrl-C.
`;

export function readCall(args: readonly string[]): Call {
  // SQL that opens with a comment looks like an option.
  const isCommented = (arg: string): boolean => /^--(\s|[^=]*\n)/.test(arg);
  const { values, positionals } = parse(args.filter((arg) => !isCommented(arg)));
  const [sql, surplus] = [...args.filter(isCommented), ...positionals];
  const attach = Object.fromEntries((values.attach ?? []).map(attachment));
  if (surplus !== undefined)
    throw new WrongCall(`the SQL must be one argument, but ${JSON.stringify(surplus)} follows it`, 'Put it in quotes.');
  if (sql !== undefined && values.file !== undefined) throw new WrongCall('give either SQL or --file, not both');
  const format = values.format === undefined ? undefined : formatNamed(values.format);
  if (format === 'table' && values.output !== undefined)
    throw new WrongCall('--output does not write tables', 'Redirect the table instead: --format table > FILE.');
  if (values.threads !== undefined && !/^\d+$/.test(values.threads))
    throw new WrongCall(`--threads takes a whole number, not ${JSON.stringify(values.threads)}`);
  return {
    wants: values.help ? 'help' : values.version ? 'version' : 'run',
    sql,
    scriptFile: values.file,
    output: values.output,
    format,
    parameters: Object.fromEntries((values.param ?? []).map(parameter)),
    timeout: values.timeout,
    handle: {
      attach,
      writable: values.writable,
      threads: values.threads === undefined ? undefined : Number(values.threads),
      memory: values.memory,
      tempDir: values['temp-dir'],
      timezone: values.timezone,
    },
  };
}

function parse(args: string[]) {
  try {
    return parseArgs({ args, options: OPTIONS, allowPositionals: true });
  } catch (error) {
    // The sentences after the first are advice on `--`, which is seldom the cause.
    const [problem] = (error as Error).message.split(/\.\s/);
    throw new WrongCall(problem[0].toLowerCase() + problem.slice(1));
  }
}

function formatNamed(name: string): Format {
  const format = FORMATS.find((each) => each === name.toLowerCase());
  if (format) return format;
  throw new WrongCall(`there is no format ${JSON.stringify(name)}`, `The formats are ${FORMATS.join(', ')}.`);
}

function attachment(assignment: string): [string, string] {
  const [, name, url] = /^([^=:/]+)=(.+)$/s.exec(assignment) ?? [];
  // The argument may hold a password, so it is not repeated.
  if (name === undefined) throw new WrongCall('--attach takes NAME=URL');
  return [name, url];
}

function parameter(assignment: string): [string, string] {
  const [, name, value] = /^[:$]?([^=]+)=(.*)$/s.exec(assignment) ?? [];
  if (name === undefined) throw new WrongCall(`--param takes NAME=VALUE, not ${JSON.stringify(assignment)}`);
  return [name, value];
}
