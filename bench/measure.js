import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { firstDifference } from './answers.js';

const PRELOAD = fileURLToPath(new URL('processes/peak-memory.cjs', import.meta.url));

/** Node's arguments for one engine on one case. */
export function argsFor(engine, benchCase, threads, answerPath) {
  return engine.args({
    sql: benchCase.spellings?.[engine.name] ?? benchCase.sql,
    threads,
    memory: benchCase.memory,
    file: benchCase.toFile ? answerPath : undefined,
  });
}

/** Runs a whole process in the answer's folder, where a peer's spill files then go too. */
export async function runProcess(engine, benchCase, threads, answerPath) {
  const args = ['--require', PRELOAD, ...argsFor(engine, benchCase, threads, answerPath)];
  const stdout = benchCase.toFile ? 'ignore' : openSync(answerPath, 'w');
  const options = { cwd: dirname(answerPath), env: { ...process.env, TZ: 'UTC' } };
  const start = performance.now();
  const child = spawn(process.execPath, args, { ...options, stdio: ['ignore', stdout, 'pipe', 'pipe'] });
  const [[status, signal], errors, peak] = await Promise.all([
    once(child, 'exit'),
    text(child.stderr),
    text(child.stdio[3]),
  ]);
  const seconds = (performance.now() - start) / 1000;
  if (!benchCase.toFile) closeSync(stdout);
  if (status !== 0) return { failure: `failed (${signal ?? `status ${status}`}): ${errors.trim().slice(0, 600)}` };
  if (!peak) return { failure: 'ended without reporting its peak memory' };
  return { seconds, peakBytes: Number(peak) };
}

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/**
 * Warms each engine up and checks its answer, then times those that passed, in turn.
 * Answers are held against `checker`'s, made without a budget, or else against the first peer's.
 * Gives the median time and highest peak by engine name, and the problem of each engine that has one.
 */
export async function measureCase(benchCase, { engines, checker, threads, runs, scratch }) {
  const problems = new Map();
  const healthy = () => engines.filter((engine) => !problems.has(engine.name));
  const answerOf = (engine) => join(scratch, `${engine.name}.csv`);
  const discardAnswer = (engine) => rmSync(answerOf(engine), { force: true });
  async function run(engine, variant = benchCase) {
    const result = await runProcess(engine, variant, threads, answerOf(engine));
    if (result.failure) problems.set(engine.name, result.failure);
    return result;
  }

  for (const engine of engines) await run(engine);
  if (checker) await run(checker, { ...benchCase, memory: undefined });
  const candidates = checker ? [checker] : healthy();
  const reference = candidates.find(({ name }) => name !== 'sluice' && !problems.has(name));
  for (const engine of healthy()) {
    if (!reference || engine === reference) continue;
    const difference = firstDifference(answerOf(reference), answerOf(engine), benchCase.doubles);
    if (difference) problems.set(engine.name, `disagrees with ${reference.name}: ${difference}`);
  }
  for (const engine of [...engines, ...candidates]) discardAnswer(engine);

  const samples = new Map(engines.map((engine) => [engine, []]));
  for (let round = 0; round < runs; round++) {
    for (const engine of healthy()) {
      samples.get(engine).push(await run(engine));
      discardAnswer(engine);
    }
  }

  const results = new Map();
  for (const engine of healthy()) {
    results.set(engine.name, {
      seconds: median(samples.get(engine).map(({ seconds }) => seconds)),
      peakBytes: Math.max(...samples.get(engine).map(({ peakBytes }) => peakBytes)),
    });
  }
  return { results, problems };
}
