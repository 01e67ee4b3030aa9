import { readFileSync, writeFileSync } from 'node:fs';
import { Script } from 'node:vm';

// The entry of the command and of each worker. It runs the bundle beside it from V8's cached bytecode, which saves
// about 30 ms. V8 ignores a cache that another version made.

const bundle = `${__dirname}/program.js`;
const isWarmingUp = process.env.SLUICE_WRITE_CODE_CACHE === '1';
const script = new Script(readFileSync(bundle, 'latin1'), {
  filename: bundle,
  cachedData: isWarmingUp ? undefined : readFileSync(`${bundle}.cache`),
});
if (isWarmingUp) process.on('exit', () => writeFileSync(`${bundle}.cache`, script.createCachedData()));
script.runInThisContext()(require, __filename);
