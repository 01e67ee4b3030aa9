import { spawn } from 'node:child_process';
import { resolve } from 'node:path';

const COMMAND = resolve('dist/cli.cjs');

/** Starts the built command. `shell` is a line of sh in which "$@" is the command with its arguments. */
export function start(args, { shell, ...options } = {}) {
  const command = [process.execPath, COMMAND, ...args];
  const [program, ...rest] = shell ? ['sh', '-c', shell, 'sh', ...command] : command;
  const child = spawn(program, rest, options);
  // The command need not read all of its input.
  child.stdin.on('error', () => {});
  const stderr = gather(child.stderr);
  const ended = new Promise((done) => child.on('exit', (status) => done(status)));
  return { child, ended: ended.then(async (status) => ({ status, stderr: await stderr })) };
}

export async function gather(stream) {
  return Buffer.concat(await stream.toArray()).toString();
}

/** Runs the command to its end, with `input` on its standard input. */
export async function sluice(args, { input = '', ...options } = {}) {
  const { child, ended } = start(args, options);
  child.stdin.end(input);
  return { stdout: await gather(child.stdout), ...(await ended) };
}
