// Builds dist/: the WebAssembly kernel, the library, the worker and the command.
import { chmodSync, mkdirSync, readFileSync } from 'node:fs';
import asc from 'assemblyscript/asc';
import { build } from 'esbuild';

mkdirSync('dist', { recursive: true });

const KERNEL = 'src/drivers/text/kernel.as.ts';
// Each private function must be inlined. A decorator on a function is not TypeScript, so it is added here.
const kernelSource = readFileSync(KERNEL, 'utf8').replace(/^function /gm, '@inline function ');
const { error } = await asc.main(
  `${KERNEL} -o dist/kernel.wasm -O3 --enable simd --importMemory --runtime stub --noAssert`.split(' '),
  { stderr: process.stderr, readFile: (name) => (name === KERNEL ? kernelSource : null) },
);
if (error) throw error;

const common = { bundle: true, platform: 'node', target: 'node20.19', packages: 'external', logLevel: 'warning' };
// CommonJS loads sooner, which counts for a command and for each thread.
const commonJs = { ...common, format: 'cjs', define: { 'import.meta.url': '__filename' } };

await Promise.all([
  build({ ...common, format: 'esm', entryPoints: ['src/api/index.ts'], outfile: 'dist/index.js' }),
  build({ ...commonJs, entryPoints: ['src/api/worker.ts'], outfile: 'dist/worker.cjs' }),
  build({
    ...commonJs,
    entryPoints: ['src/cli/main.ts'],
    outfile: 'dist/cli.cjs',
    banner: { js: '#!/usr/bin/env node' },
  }),
]);
chmodSync('dist/cli.cjs', 0o755);
