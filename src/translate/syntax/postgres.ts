import { createRequire } from 'node:module';
import { setFlagsFromString } from 'node:v8';

type Library = typeof import('libpg-query');

const V8_DEFAULT_TIERING_BUDGET = Number.parseInt(process.versions.v8, 10) < 12 ? 1_800_000 : 13_000_000;

let loading: Promise<void> | undefined;

/** PostgreSQL's scanner and parser, once `loadParser` has settled. */
export let postgres: Library;

/**
 * The grammar is one function of 100 KB. After a single statement V8 would spend 200 ms of a core optimizing it, and
 * the process would wait for that before it exits. An instance takes its budget for this when it is made.
 */
export function loadParser(): Promise<void> {
  loading ??= (async () => {
    postgres = createRequire(import.meta.url)('libpg-query');
    setFlagsFromString('--wasm-tiering-budget=2000000000');
    try {
      await postgres.loadModule();
    } finally {
      setFlagsFromString(`--wasm-tiering-budget=${V8_DEFAULT_TIERING_BUDGET}`);
    }
  })();
  return loading;
}
