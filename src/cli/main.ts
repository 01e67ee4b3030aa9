import { readFileSync, writeSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { open } from '../api/index.js';

async function main(): Promise<void> {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      threads: { type: 'string' },
      memory: { type: 'string' },
      format: { type: 'string' },
      o: { type: 'string', short: 'o' },
      f: { type: 'string', short: 'f' },
    },
  });
  const db = await open({
    threads: values.threads ? Number(values.threads) : undefined,
    memory: values.memory,
    usesCallingThread: true,
  } as never);
  for (const cursor of db.script(values.f ? readFileSync(values.f, 'utf8') : positionals[0], [], {})) {
    if (values.o) await cursor.export(values.o);
    else for await (const piece of cursor.text((values.format ?? 'csv') as 'csv')) writeSync(1, piece);
  }
}
void main();
