import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { HELP } from '../../src/cli/arguments.js';
import { scratchFolder } from '../harness.js';
import { sluice } from './command.js';

const folder = scratchFolder();
const success = (stdout) => ({ status: 0, stdout, stderr: '' });
const outputPath = (name) => join(folder.path, name);

describe.concurrent('results', () => {
  test('a query over the example file', async () => {
    const sql =
      "SELECT city, count(*) AS pv FROM 'examples/access.csv' WHERE status = 200 GROUP BY city ORDER BY pv DESC LIMIT 2";
    expect(await sluice([sql])).toEqual(success('city,pv\nLondon,36\nBerlin,32\n'));
  });

  test.each([
    ['csv', 'a,b,c\n1,,""\n'],
    ['tsv', 'a\tb\tc\n1\t\t""\n'],
    ['json', '[\n{"a":1,"b":null,"c":""}\n]\n'],
    ['jsonl', '{"a":1,"b":null,"c":""}\n'],
  ])('--format %s', async (format, expected) => {
    expect(await sluice(["SELECT 1 a, NULL b, '' c", '--format', format])).toEqual(success(expected));
  });

  test('a script from an argument, a file or standard input', async () => {
    const script = '-- two results\nCREATE TABLE t AS SELECT 1 a; SELECT * FROM t; SELECT a + 1 b FROM t;';
    const runs = [sluice([script]), sluice(['-f', folder.write(`\ufeff${script}`)]), sluice([], { input: script })];
    expect(await Promise.all(runs)).toEqual(Array(3).fill(success('a\n1\nb\n2\n')));
  });

  test('parameters are typed by their use, and the zone is as given', async () => {
    const sql = "SELECT ? + 1 a, :text b, timestamptz '2024-01-01 00:00Z'::time c";
    const result = await sluice([sql, '-p', '1=-4', '-p', "text=x='y", '--timezone', 'Asia/Tokyo']);
    expect(result).toEqual(success("a,b,c\n-3,x='y,09:00:00\n"));
  });

  test('stdin joined with itself, and a notice apart from the result', async () => {
    const sql = 'SELECT a.k, b.k FROM stdin a JOIN stdin b ON a.v + 1 = b.v';
    const result = await sluice([sql], { input: 'k,v\nx,1\ny,2\nTotal,3\n' });
    expect(result).toEqual({
      status: 0,
      stdout: 'k,k\nx,y\n',
      stderr: expect.stringMatching(/^notice: .*left out.*\n$/),
    });
  });

  test('-o writes the last query, and the other statements just run', async () => {
    const path = outputPath('last.jsonl.gz');
    expect(await sluice(['CREATE TABLE t AS SELECT 2 a; SELECT 1; SELECT * FROM t; DROP TABLE t', '-o', path])).toEqual(
      success(''),
    );
    expect(gunzipSync(readFileSync(path)).toString()).toBe('{"a":2}\n');
  });

  test('--help and --version', async () => {
    expect(await sluice(['--help'])).toEqual(success(HELP));
    expect(await sluice(['--version'])).toEqual(
      success(`${JSON.parse(readFileSync('package.json', 'utf8')).version}\n`),
    );
  });
});

describe.concurrent('tables', () => {
  const table = async (sql, options) => (await sluice([sql, '--format', 'table'], options)).stdout.split('\n');

  test('types, alignment, NULL and control characters', async () => {
    const sql = String.raw`SELECT * FROM (VALUES (E'\x1b[2J\n', 1.5), ('NULL', NULL), ('東京', 10)) t(name, n)`;
    expect(await table(sql)).toEqual([
      expect.stringMatching(/^ name {6}│ +n$/),
      expect.stringMatching(/^ text {6}│ decimal/),
      expect.stringMatching(/^─{11}┼─+$/),
      expect.stringMatching(/^ \\x1b\[2J\\n │ +1\.5$/),
      expect.stringMatching(/^ "NULL" {4}│ +NULL$/),
      expect.stringMatching(/^ 東京 {6}│ +10\.0$/),
      '(3 rows)',
      '',
    ]);
  });

  test.each([
    ['1.5', 'decimal(38,1)', '0.0'],
    ['00123', 'text', '0'],
  ])('a long result shows its ends, as the late value %s types them', async (late, type, first) => {
    const values = Array.from({ length: 200_000 }, (_, i) => (i === 170_000 ? late : i));
    const lines = (await table('SELECT * FROM stdin', { input: `v\n${values.join('\n')}` })).map((line) => line.trim());
    expect([lines[1], lines[3], lines[23], Number(lines[43])]).toEqual([type, first, '...', 199_999]);
    expect(lines[44]).toBe('(200000 rows; the first 20 and the last 20 are shown)');
  });

  test('a plan is plain lines', async () => {
    expect((await table("EXPLAIN SELECT city FROM 'examples/access.csv'"))[0]).toMatch(/^file examples/);
  });
});

describe.concurrent('mistakes', () => {
  test('in the SQL: its line, a caret and the hint', async () => {
    expect(await sluice(["SELECT 1 a;\nSELECT\t'東', citty FROM 'examples/access.csv'"])).toEqual({
      status: 1,
      stdout: 'a\n1\n',
      stderr: [
        'error: there is no column "citty"',
        "  2 | SELECT  '東', citty FROM 'examples/access.csv'",
        '                    ^',
        'hint: Did you mean "city"?\n',
      ].join('\n'),
    });
  });

  test('in a file: its name, line and value, with no raw control character', async () => {
    const path = folder.write('a,b\n1,2\n3,4,\u009b31m\n', '\x1b[1m.csv');
    const { status, stdout, stderr } = await sluice(['SELECT * FROM read_csv(?)', '-p', `1=${path}`]);
    expect([status, stdout]).toEqual([1, '']);
    expect(stderr).toMatch(/^error: .*\\x1b\[1m\.csv, line 3: .*"\\x9b31m"/);
  });

  test.each([
    [['--nope'], '--nope'],
    [['SELECT', '1'], 'one argument'],
    [['SELECT 1', '--format', 'xml'], 'xml'],
    [['SELECT 1', '--threads', '0'], 'threads'],
    [['SELECT 1', '--memory', 'lots'], 'memory'],
    [['SELECT 1', '--timeout', 'soon'], 'timeout'],
    [['SELECT 1', '--timezone', 'Mars/Base'], 'Mars/Base'],
    [['SELECT 1', '-p', 'x'], 'NAME=VALUE'],
    [['SELECT 1', '-o', outputPath('x.docx')], 'docx'],
    [['-f', outputPath('absent.sql')], 'absent.sql: no such file'],
    [[], 'holds the script'],
  ])('in the call: %j', async (args, words) => {
    const result = await sluice(args, { input: 'SELECT * FROM stdin' });
    expect(result).toEqual({ status: 2, stdout: '', stderr: expect.stringContaining(words) });
    expect(existsSync(outputPath('x.docx'))).toBe(false);
  });
});
