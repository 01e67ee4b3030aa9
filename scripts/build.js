// Builds dist/: the WebAssembly kernel, the library, the worker and the command.
import { execFileSync } from 'node:child_process';
import { chmodSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import asc from 'assemblyscript/asc';
import { build } from 'esbuild';

async function buildKernel() {
  const path = 'src/drivers/text/kernel.as.ts';
  // The kernels of all formats are compiled as one file, so that they share their private functions.
  const parts = readdirSync('src', { recursive: true }).filter((name) => name.endsWith('.as.ts'));
  const joined = parts.sort().map((name) => readFileSync(join('src', name), 'utf8'));
  // Each private function must be inlined. A decorator on a function is not TypeScript, so it is added here.
  const source = joined.join('\n').replace(/^function /gm, '@inline function ');
  const { error } = await asc.main(
    `${path} -o dist/kernel.wasm -O3 --enable simd --importMemory --runtime stub --noAssert`.split(' '),
    { stderr: process.stderr, readFile: (name) => (name === path ? source : null) },
  );
  if (error) throw error;
}

const common = { bundle: true, platform: 'node', target: 'node20.19', packages: 'external', logLevel: 'warning' };

/** Packages that every run needs go into the bundle, and so into its cache. The parser's module stays in its package. */
const bundleStartUpPackages = {
  name: 'start-up packages',
  setup({ onLoad, onResolve }) {
    const resolve = createRequire(import.meta.url).resolve;
    onResolve({ filter: /^(libpg-query|fastest-levenshtein|@pgsql\/types)$/ }, ({ path }) => ({ path: resolve(path) }));
    onLoad({ filter: /syntax.postgres\.ts$/ }, ({ path }) => ({
      contents: readFileSync(path, 'utf8').replace(
        "createRequire(import.meta.url)('libpg-query')",
        "require('libpg-query')",
      ),
      loader: 'ts',
    }));
    onLoad({ filter: /libpg-query\.js$/ }, ({ path }) => ({
      contents: `const __dirname = require('node:path').dirname(require('node:module').createRequire(__filename).resolve('libpg-query'));\n${readFileSync(path, 'utf8')}`,
    }));
  },
};

/** One bundle serves as the command and as the worker, so that one cache of bytecode serves both. */
async function buildProgram() {
  const contents = `
    if (__filename.endsWith('worker.cjs')) require('./src/api/worker.ts');
    else require('./src/cli/main.ts');`;
  const { outputFiles } = await build({
    ...common,
    stdin: { contents, resolveDir: '.' },
    write: false,
    format: 'cjs',
    minifyWhitespace: true,
    lineLimit: 200,
    plugins: [bundleStartUpPackages],
    supported: { 'dynamic-import': false },
    define: { 'import.meta.url': '__filename' },
    banner: { js: "(function (require, __filename) { 'use strict';" },
    footer: { js: '})' },
  });
  // esbuild leaves regular expressions as they are, and ASCII is read faster.
  const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  writeFileSync('dist/program.js', outputFiles[0].text.replace(/[\u0080-\uffff]/g, escaped));
  const launcher = { ...common, format: 'cjs', entryPoints: ['src/api/launcher.ts'] };
  await build({ ...launcher, outfile: 'dist/worker.cjs' });
  await build({ ...launcher, outfile: 'dist/cli.cjs', banner: { js: '#!/usr/bin/env node' } });
  chmodSync('dist/cli.cjs', 0o755);
}

/** Only functions that have run are in the cache, so it is written after some ordinary queries. */
function writeCodeCache() {
  const folder = mkdtempSync(join(tmpdir(), 'sluice-build-'));
  const file = join(folder, 'sample.csv');
  const rows = Array.from({ length: 3000 }, (_, i) => `${i},"a, ${i % 7}",${i}.50,2024-01-05,2024-01-05 10:00:00\n`);
  writeFileSync(file, `id,name,amount,day,at\n${rows.join('')}`);
  const script = `
    SELECT name, count(*), sum(amount), avg(id), min(day) FROM read_csv(:file) WHERE id > 5 AND name LIKE '%a%' GROUP BY 1 ORDER BY 2 DESC LIMIT 5;
    SELECT date_trunc('hour', a.at), b.* FROM read_csv(:file) a JOIN read_csv(:file) b ON a.id = b.id WHERE a.id IN (1, 2) ORDER BY 2`;
  const env = { ...process.env, SLUICE_WRITE_CODE_CACHE: '1' };
  try {
    execFileSync(process.execPath, ['dist/cli.cjs', '-p', `file=${file}`, script], {
      env,
      stdio: ['ignore', 'ignore', 'inherit'],
    });
  } finally {
    rmSync(folder, { recursive: true });
  }
}

mkdirSync('dist', { recursive: true });
await Promise.all([
  buildProgram(),
  build({ ...common, format: 'esm', entryPoints: ['src/api/index.ts'], outfile: 'dist/index.js' }),
  buildKernel(),
]);
writeCodeCache();
