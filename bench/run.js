import { mkdirSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { basename, join } from 'node:path';
import { Argument, InvalidArgumentError, program } from 'commander';
import { DATA_FOLDER, ensureInput } from './inputs/files.js';
import { argsFor, measureCase } from './measure.js';
import { printMachine, SuiteTable } from './report.js';

/**
 * @typedef {object} Suite The default export of a file in suites/.
 * @property {string} title
 * @property {import('./engines.js').Engine[]} engines Those that are timed.
 * @property {(scale: number) => Case[]} cases
 * @property {import('./engines.js').Engine} [checker] Gives the expected answers, and is not timed.
 * @property {string[]} [notes] Printed above the table.
 * @property {string} [skip] Why the suite cannot run on this machine.
 * @property {boolean} [onRequest] Runs only when named.
 * @property {(suite: Suite, scratch: string) => Promise<void>} [run] Measures and prints by itself.
 * @property {number} [runs]
 * @property {number} [threads]
 *
 * @typedef {object} Case
 * @property {string} name
 * @property {import('./inputs/files.js').Input[]} inputs
 * @property {string} sql Its answer must have one possible order.
 * @property {Record<string, string>} [spellings] By engine name, what it runs in place of `sql`.
 * @property {string[]} [doubles] Result columns that some engine computes in floating point.
 * @property {string} [memory]
 * @property {boolean} [toFile]
 */

const DEFAULT_RUNS = 5;
const SUITE_FOLDER = new URL('suites/', import.meta.url);

async function loadSuites() {
  const files = readdirSync(SUITE_FOLDER).filter((file) => file.endsWith('.js'));
  const load = async (file) => ({
    name: basename(file, '.js'),
    ...(await import(new URL(file, SUITE_FOLDER))).default,
  });
  return Promise.all(files.sort().map(load));
}

function positive(text) {
  if (!(Number(text) > 0 && Number.isFinite(Number(text))))
    throw new InvalidArgumentError('Expected a number above 0.');
  return Number(text);
}

function count(text) {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Expected a whole number above 0.');
  return Number(text);
}

function parseArguments(suites) {
  const known = new Set(suites.flatMap(({ engines }) => engines.map(({ name }) => name)));
  function engineNames(text) {
    const names = text.split(',');
    if (!names.every((name) => known.has(name)))
      throw new InvalidArgumentError(`Choose from ${[...known].join(', ')}.`);
    return names;
  }
  program
    .name('npm run bench --')
    .addArgument(new Argument('[suites...]', 'suites to run').choices(suites.map(({ name }) => name)))
    .option('--only <regex>', 'run the cases whose names match', (text) => new RegExp(text))
    .option('--engines <names>', 'engines to time, separated by commas', engineNames)
    .option('--runs <n>', `timed runs of each case (default: ${DEFAULT_RUNS}, or the suite's own)`, count)
    .option('--threads <n>', "threads for every engine (default: every core, or the suite's own)", count)
    .option('--scale <factor>', 'size of the inputs; 1 is about 1 GB', positive, 1)
    .option('--list', "print each case's Sluice command line, and run nothing")
    .parse();
  return { names: program.args, ...program.opts() };
}

/** The suites asked for, each cut down to the chosen engines and cases. */
function select(suites, { names, only, engines, runs, threads, scale }) {
  const named = names.map((name) => suites.find((suite) => suite.name === name));
  return (names.length > 0 ? named : suites.filter((suite) => !suite.onRequest))
    .map((suite) => ({
      ...suite,
      engines: suite.engines.filter(({ name }) => engines?.includes(name) ?? true),
      cases: suite.skip ? [] : suite.cases(scale).filter(({ name }) => only?.test(name) ?? true),
      runs: runs ?? suite.runs ?? DEFAULT_RUNS,
      threads: threads ?? suite.threads ?? availableParallelism(),
    }))
    .filter((suite) => suite.engines.length > 0 && (suite.skip || suite.cases.length > 0));
}

function shellWord(word) {
  if (/^[\w./=-]+$/.test(word)) return word;
  return /["$`\\!]/.test(word) ? `'${word.replaceAll("'", "'\\''")}'` : `"${word}"`;
}

function listCommands(suite) {
  const engine = suite.engines.find(({ name }) => name === 'sluice') ?? suite.engines[0];
  for (const benchCase of suite.cases) {
    const args = argsFor(engine, benchCase, suite.threads, join(DATA_FOLDER, 'answer.csv'));
    console.log(`# ${suite.name} ${benchCase.name}\nnode ${args.map(shellWord).join(' ')}`);
  }
}

/** Answers go beside the inputs, where there is room for them. */
function makeScratch() {
  mkdirSync(DATA_FOLDER, { recursive: true });
  const scratch = mkdtempSync(join(DATA_FOLDER, 'scratch-'));
  process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));
  process.on('SIGINT', () => process.exit(130));
  return scratch;
}

async function runSuite(suite, scratch) {
  for (const input of suite.cases.flatMap(({ inputs }) => inputs)) await ensureInput(input);
  console.log(`\n${suite.name}: ${suite.title} (threads: ${suite.threads}, runs: ${suite.runs})`);
  for (const note of suite.notes ?? []) console.log(note);
  if (suite.run) return suite.run(suite, scratch);
  if (suite.engines.length === 1 && !suite.checker) console.log('With one engine, answers are not checked.');
  const namesOf = (items) => items.map(({ name }) => name);
  const table = new SuiteTable(namesOf(suite.engines), namesOf(suite.cases));
  table.printHeader();
  for (const benchCase of suite.cases) {
    const outcome = await measureCase(benchCase, { ...suite, scratch });
    table.printCase(benchCase.name, outcome);
    if (outcome.problems.size > 0) process.exitCode = 1;
  }
  table.printSummary();
}

async function main() {
  const all = await loadSuites();
  const options = parseArguments(all);
  const selected = select(all, options);
  if (selected.length === 0) throw new Error('no case matches these suites, --only and --engines');
  for (const { name, skip } of selected) if (skip) console.log(`# ${name} is skipped: ${skip}`);
  const suites = selected.filter(({ skip }) => !skip);
  if (options.list) return suites.forEach(listCommands);

  const engines = new Set(suites.flatMap(({ engines, checker }) => engines.concat(checker ?? [])));
  const versions = [...engines].map((engine) => `${engine.name} ${engine.prepare()}`);
  printMachine(versions, options.scale);
  const scratch = makeScratch();
  for (const suite of suites) await runSuite(suite, scratch);
}

await main().catch((error) => program.error(`error: ${error.message}`));
