import { existsSync, readFileSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { exportOptions } from '../api/export.js';
import { type Database, open, SluiceError } from '../api/index.js';
import { type InternalOptions, milliseconds } from '../api/options.js';
import { type Call, HELP, readCall, WrongCall } from './arguments.js';
import { errorText, noticeText } from './messages.js';
import { exportScript, printScript } from './script.js';
import { isTerminal, StandardStream } from './standard-stream.js';

const LARGE_FILE_BYTES = 8 << 20;
const FAILED_QUERY = 1;
const WRONG_CALL = 2;
const SIGNAL_STATUS = { SIGHUP: 129, SIGINT: 130, SIGTERM: 143 };

const out = new StandardStream(1);
const messages = new StandardStream(2);
let lastMessage: Promise<unknown> | undefined;

/** A message that cannot be written has nowhere else to go. */
function tell(text: string): void {
  lastMessage = messages.write(text).catch(() => {});
}

async function run(call: Call): Promise<void> {
  if (call.wants === 'help') return out.write(HELP);
  if (call.wants === 'version')
    return out.write(`${createRequire(import.meta.url)('sluice-sql/package.json').version}\n`);
  const sql = call.sql ?? (await readScript(call.scriptFile));
  const db = await openFor(call, sql);
  if (call.output !== undefined) return exportScript(db, sql, call, call.output);
  return printScript(db, sql, call, call.format ?? ((await isTerminal(1)) ? 'table' : 'csv'), out);
}

/** Checks every option first, so that a wrong call runs nothing. */
async function openFor(call: Call, sql: string): Promise<Database> {
  const isInputFree = call.sql !== undefined || (call.scriptFile ?? '-') !== '-';
  const options: InternalOptions = {
    ...call.handle,
    usesCallingThread: true,
    expectsLargeWork: namesLargeFile(sql),
    onNotice: (notice) => tell(noticeText(notice)),
    stdin() {
      if (isInputFree) return process.stdin;
      throw new WrongCall('standard input holds the script, so it cannot be a table', 'Give the script with -f.');
    },
  };
  try {
    if (call.timeout !== undefined) milliseconds(call.timeout);
    if (call.output !== undefined && call.format !== 'table') exportOptions(call.output, { format: call.format });
    return await open(options);
  } catch (error) {
    throw error instanceof SluiceError ? new WrongCall(error.message, error.hint) : error;
  }
}

/** A guess, and a wrong one costs only the start of a thread. */
function namesLargeFile(sql: string): boolean {
  const paths = sql.slice(0, 1 << 14).match(/'[^'\n]+\.\w+'/g) ?? [];
  return paths.some((path) => existsSync(path.slice(1, -1)) && statSync(path.slice(1, -1)).size > LARGE_FILE_BYTES);
}

async function readScript(path = '-'): Promise<string> {
  if (path === '-' && (await isTerminal(0)))
    throw new WrongCall('there is no SQL to run', 'sluice --help has examples.');
  try {
    if (path === '-') return await (await import('node:stream/consumers')).text(process.stdin);
    return new TextDecoder().decode(readFileSync(path));
  } catch (error) {
    throw new WrongCall(`cannot read the script ${path}: ${reasonOf(error as Error)}`, '');
  }
}

/** Node's message, without the code before it and the system call after. */
function reasonOf({ message }: Error): string {
  return /^\w+: ([^,]+),/.exec(message)?.[1] ?? message;
}

/** Reports an error, and gives the exit status for it. */
function report(error: NodeJS.ErrnoException): number {
  // The reader has all that it wants, as `head` does.
  if (error.code === 'EPIPE' || (error.code === 'ECONNRESET' && error.syscall === 'write')) return 0;
  if (error instanceof SluiceError || error instanceof WrongCall) tell(errorText(error));
  else if (error.syscall === 'write') tell(errorText({ message: `cannot write the result: ${reasonOf(error)}` }));
  else tell(errorText({ message: String(error), hint: `This is a fault in Sluice, ${faultPlace(error)}.` }));
  return error instanceof WrongCall ? WRONG_CALL : FAILED_QUERY;
}

function faultPlace({ stack }: Error): string {
  return /^\s+(at .*)$/m.exec(stack ?? '')?.[1] ?? 'at an unknown place';
}

async function main(): Promise<void> {
  // Exiting stops the threads and removes unfinished output. Spill files have no name to remove.
  for (const [signal, status] of Object.entries(SIGNAL_STATUS)) process.on(signal, () => process.exit(status));
  let status = 0;
  try {
    await run(readCall(process.argv.slice(2)));
  } catch (error) {
    status = report(error as Error);
  }
  await lastMessage;
  process.exit(status);
}

void main();
