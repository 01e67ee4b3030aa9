import { once } from 'node:events';
import { existsSync, mkdtempSync, readdirSync, readFileSync, readlinkSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { scratchFolder } from '../harness.js';
import { gather, sluice, start } from './command.js';

const folder = scratchFolder();
const newFolder = () => mkdtempSync(join(folder.path, 'run-'));
const isLinux = process.platform === 'linux';

const ROWS = 120_000;
const LATE = 110_000;
const NOTE = 'x'.repeat(70);
const rowsAs = (usual) =>
  Array.from({ length: ROWS }, (_, i) => `${i},${i === LATE ? '1.5' : usual},${NOTE}\n`).join('');
const big = folder.write(`id,v,note\n${rowsAs('1')}`);
const ALL = `SELECT * FROM '${big}'`;
const SORTED = `${ALL} ORDER BY id DESC`;
const ENDLESS = `SELECT count(*) FROM '${big}' a, '${big}' b WHERE (a.id * b.id) % 7 = 9`;
const eventually = (check) => vi.waitFor(check, { timeout: 60_000, interval: 20 });

describe.concurrent('megabytes of rows with a value past the sample', () => {
  const isRight = (text) => text === `id,v,note\n${rowsAs('1.0')}`;

  test('through a pipe', async () => {
    const { stdout, status } = await sluice([ALL, '--threads', '2']);
    expect([status, isRight(stdout)]).toEqual([0, true]);
  });

  test('through -o, and through a redirection', async () => {
    const cwd = newFolder();
    await Promise.all([sluice([ALL, '-o', 'a.csv'], { cwd }), sluice([ALL], { cwd, shell: '"$@" > b.csv' })]);
    expect(readdirSync(cwd).map((name) => isRight(readFileSync(join(cwd, name), 'utf8')))).toEqual([true, true]);
  });

  test('through a pipe that does not block and whose reader is slow to begin', async () => {
    const { child, ended } = start([ALL], {
      env: { ...process.env, NODE_OPTIONS: '--import=data:text/javascript,process.stdout' },
    });
    await once(child.stdout, 'readable');
    expect([isRight(await gather(child.stdout)), await ended]).toEqual([true, { status: 0, stderr: '' }]);
  });
});

describe.concurrent('stopping', () => {
  test('a closed pipe ends the command quietly', async () => {
    const result = await sluice([ALL], { shell: '{ "$@"; echo $? >&2; } | head -n 1' });
    expect(result).toEqual({ status: 0, stdout: 'id,v,note\n', stderr: '0\n' });
  });

  test('--timeout', async () => {
    const result = await sluice([ENDLESS, '--timeout', '200ms']);
    expect(result).toEqual({ status: 1, stdout: '', stderr: expect.stringContaining('longer than 200 ms') });
  });

  test.each([
    ['SIGINT', 130],
    ['SIGTERM', 143],
  ])('%s leaves an earlier output as it was', async (signal, status) => {
    const cwd = newFolder();
    writeFileSync(join(cwd, 'out.csv'), 'earlier');
    const { child, ended } = start(
      [`SELECT a.id FROM '${big}' a, '${big}' b WHERE a.id * b.id % 7 = 9`, '-o', 'out.csv'],
      { cwd },
    );
    await eventually(() => expect(readdirSync(cwd)).toHaveLength(2));
    child.kill(signal);
    expect(await ended).toEqual({ status, stderr: '' });
    expect([readdirSync(cwd), readFileSync(join(cwd, 'out.csv'), 'utf8')]).toEqual([['out.csv'], 'earlier']);
  });

  test.skipIf(!isLinux).each([
    ['SIGINT', 130],
    ['SIGKILL', null],
  ])('spill files are private, and gone after %s while the pipe is full', async (signal, status) => {
    const temp = newFolder();
    const { child, ended } = start([SORTED, '--memory', '2MB', '--temp-dir', temp]);
    await once(child.stdout, 'readable');
    const open = readdirSync(`/proc/${child.pid}/fd`).map((fd) => `/proc/${child.pid}/fd/${fd}`);
    const spills = open.filter((path) => existsSync(path) && readlinkSync(path).startsWith(temp));
    const modes = new Set(spills.map((path) => statSync(path).mode & 0o777));
    child.kill(signal);
    expect([(await ended).status, [...modes], readdirSync(temp)]).toEqual([status, [0o600], []]);
  });

  test('a failed query leaves neither output nor spill files', async () => {
    const cwd = newFolder();
    const sql = `SELECT 1 / id, note FROM (${SORTED} LIMIT ${ROWS}) sorted`;
    const { status, stderr } = await sluice([sql, '--memory', '2MB', '--temp-dir', '.', '-o', 'out.csv'], { cwd });
    expect([status, stderr, readdirSync(cwd)]).toEqual([1, expect.stringContaining('division by zero'), []]);
  });
});

describe.concurrent.skipIf(!isLinux)('no room on the disk is a clear error', () => {
  const LIMITED = 'ulimit -f 100; exec "$@"';

  test.each([
    ['standard output', [ALL], '"$@" > /dev/full', /^error: cannot write the result: no space left on device\n$/],
    ['a device', [ALL, '-o', '/dev/full'], undefined, /^error: cannot write \/dev\/full: the disk is full\n$/],
    ['a file', [ALL, '-o', 'out.csv'], LIMITED, /^error: cannot write out.csv: .*limit on the size/],
    [
      'spilling',
      [SORTED, '--memory', '2MB', '--temp-dir', '.'],
      LIMITED,
      /^error: cannot use a temporary file.*\n.*--temp-dir/,
    ],
  ])('%s', async (_, args, shell, message) => {
    const cwd = newFolder();
    const { status, stderr } = await sluice(args, { cwd, shell });
    expect([status, stderr, readdirSync(cwd)]).toEqual([1, expect.stringMatching(message), []]);
  });
});
