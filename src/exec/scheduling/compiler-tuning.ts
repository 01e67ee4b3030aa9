import { setFlagsFromString } from 'node:v8';

/**
 * For a process that runs one script and exits. V8 11 has no quick optimizing tier, and by default spends 300 ms a
 * thread on code that runs once a batch. With a larger budget only the loops over rows get that far. Another flag voids
 * the cached bytecode that threads start from, so this must wait until they have all started. A flag that the compiler
 * itself reads must not be set here: it may be at work in the background, and then aborts the process.
 */
export function tuneCompilerForOneRun(): void {
  if (process.versions.v8.startsWith('11.')) setFlagsFromString('--interrupt-budget=600000');
}
