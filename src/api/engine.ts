import { createRequire } from 'node:module';
import type { Attachment } from '../drivers/database/attachment.js';
import { DEFAULT_TUNING, type Environment } from '../exec/execution.js';
import { Pool } from '../exec/scheduling/pool.js';
import { SluiceError } from '../values/errors.js';
import { checkZone } from '../values/time/zones.js';
import { attachAll } from './attachments.js';
import { Files } from './files.js';
import type { Closable } from './lazy-source.js';
import { LocalTables } from './local-tables.js';
import { type InternalOptions, resolveOptions } from './options.js';
import type { Query } from './query.js';

/** What the queries of one handle share. */
export class Engine {
  readonly environment: Environment;
  readonly timezone: string;
  readonly files: Files;
  readonly tables: LocalTables;
  readonly attachments: readonly Attachment[];
  readonly queries = new Set<Query>();
  readonly sources = new Set<Closable>();
  private isClosed = false;

  constructor(readonly options: InternalOptions) {
    const { memory, threads, tempDir, timezone } = resolveOptions(options);
    checkZone(timezone);
    this.attachments = attachAll(options);
    const workerFile = (): string => createRequire(import.meta.url).resolve('#worker');
    const pool = new Pool({ threads, memory, workerFile, usesCallingThread: options.usesCallingThread === true });
    if (options.expectsLargeWork) pool.startWorkers();
    this.environment = { pool, tempDir, tuning: { ...DEFAULT_TUNING, ...options.tuning } };
    this.timezone = timezone;
    this.files = new Files(tempDir, options.stdin);
    this.tables = new LocalTables(tempDir);
  }

  notify(notice: string): void {
    if (this.options.onNotice) this.options.onNotice(notice);
    else process.emitWarning(notice, 'SluiceNotice');
  }

  throwIfClosed(): void {
    if (this.isClosed) throw new SluiceError('CLOSED', 'the handle is closed');
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await Promise.all(
      [...this.queries].map((query) => query.close(new SluiceError('CLOSED', 'the handle was closed'))),
    );
    await Promise.allSettled([...this.sources, ...this.attachments].map((source) => source.close()));
    this.files.close();
    this.tables.close();
    await this.environment.pool.close();
  }
}
