import { setFlagsFromString } from 'node:v8';

/**
 * For a process that runs one script and exits. V8 11 has no quick optimizing tier, and by default spends 300 ms a
 * thread on code that runs once a batch. With these flags only the loops over rows get that far. Other flags void the
 * cached bytecode that threads start from, so this must wait until they have all started.
 */
export function tuneCompilerForOneRun(): void {
  if (!process.versions.v8.startsWith('11.')) return;
  setFlagsFromString('--interrupt-budget=400000');
  setFlagsFromString('--max-inlined-bytecode-size=200');
  setFlagsFromString('--max-inlined-bytecode-size-cumulative=2000');
  // Nothing here resizes a buffer, and allowing for that costs a check on each access.
  setFlagsFromString('--no-harmony-rab-gsab');
}
