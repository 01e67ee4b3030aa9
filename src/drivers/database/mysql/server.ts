import type { Socket } from 'node:net';
import type * as Mysql from 'mysql2';
import { ChunkQueue } from '../chunk-queue.js';
import { CANCEL_MILLISECONDS, type Connection, type Reading, type Server } from '../server.js';
import { joined, lazily, raw, type Sql, sql } from '../sql.js';
import type { WireField } from '../wire.js';
import { describe, resultField, SORTED_BYTES, tables } from './catalog.js';
import { ChunkBuilder } from './chunks.js';
import { MYSQL, textLiteral } from './dialect.js';
import { poolOptions } from './url.js';

const mysql = lazily<typeof Mysql>('mysql2');

/** What mysql2 has and its types leave out. */
type Client = Mysql.PoolConnection & { stream: Socket };
type Prepared = Mysql.PrepareStatementInfo & { columns: Mysql.FieldPacket[] };
type Cells = (Buffer | null)[];

const SETTINGS: Readonly<Record<string, string>> = {
  time_zone: "'+00:00'",
  character_set_results: "'utf8mb4'",
  // The server would drop a cursor that rests for a minute.
  net_write_timeout: '31536000',
  max_sort_length: String(SORTED_BYTES),
  sql_select_limit: '18446744073709551615',
};
const STRICT = { sql_mode: "concat_ws(',', nullif(@@sql_mode, ''), 'STRICT_ALL_TABLES')" };

function assignments(settings: readonly (readonly [string, Sql])[]): Sql {
  return sql`set ${joined(settings.map(([name, value]) => sql`session ${raw(name)} = ${value}`))}`;
}

/** From a connection outside the pool, which may be full. */
function kill({ config, threadId }: Client): Promise<void> {
  const { host, port, socketPath, user, password, ssl, authPlugins, serverPublicKey, allowPublicKeyRetrieval } = config;
  const killer = mysql().createConnection({
    host,
    port,
    socketPath,
    user,
    password,
    ssl,
    authPlugins,
    serverPublicKey,
    allowPublicKeyRetrieval,
    connectTimeout: CANCEL_MILLISECONDS,
  });
  return new Promise((resolve) => {
    killer.on('error', () => {});
    // It fails if the thread has ended already.
    killer.query({ sql: `kill ${threadId}`, timeout: CANCEL_MILLISECONDS }, (error) => {
      if (error?.fatal || error?.code === 'PROTOCOL_SEQUENCE_TIMEOUT') killer.destroy();
      else killer.end(() => {});
      resolve();
    });
  });
}

class MysqlConnection implements Connection {
  private isOut = true;
  private isUsed = false;
  private restoring: Sql | undefined;
  private failure: unknown;
  /** Wakes whoever waits for the server. mysql2 does not tell a streaming query that its connection is lost. */
  private wake = (): void => {};
  private readonly fail = (error: unknown): void => {
    this.failure ??= error;
    this.wake();
  };

  constructor(private readonly client: Client) {
    client.on('error', this.fail);
  }

  async begin(access: 'read' | 'write'): Promise<void> {
    this.isUsed = true;
    const pinned = Object.entries({ ...SETTINGS, ...(access === 'write' && STRICT) });
    // A statement that commits by itself would escape a transaction that alone is read-only.
    const [[readOnly]] = await this.rows(
      sql`show session variables where variable_name in ('tx_read_only', 'transaction_read_only')`,
    );
    if (access === 'read') pinned.push([readOnly as string, '1']);
    const [before] = await this.rows(sql`select ${joined(pinned.map(([name]) => raw(`@@session.${name}`)))}`);
    const literal = (value: string | null): Sql =>
      value === null || /^\d+$/.test(value) ? raw(value ?? 'null') : textLiteral(value);
    this.restoring = assignments(pinned.map(([name], i) => [name, literal(before[i])]));
    await this.rows(assignments(pinned.map(([name, value]) => [name, raw(value)])));
    if (access === 'read') await this.rows(sql`set transaction isolation level repeatable read`);
    await this.rows(
      access === 'read' ? sql`start transaction with consistent snapshot, read only` : sql`start transaction`,
    );
  }

  async rows(statement: Sql): Promise<(string | null)[][]> {
    const rows = await this.run(MYSQL.text(statement));
    return Array.isArray(rows) ? rows.map((row: Cells) => row.map((cell) => cell?.toString() ?? null)) : [];
  }

  read({ text, nativeFields }: Reading): AsyncIterator<Uint8Array> {
    const { client } = this;
    const chunks = new ChunkQueue(
      () => client.pause(),
      () => client.resume(),
    );
    const builder = new ChunkBuilder(chunks, nativeFields);
    this.wake = () => chunks.fail(this.failure);
    client
      .query(this.options(text))
      .on('error', this.fail)
      .on('result', (row) => builder.add(row as unknown as Cells))
      .on('end', () => {
        builder.flush();
        chunks.end();
      });
    return chunks;
  }

  async describe(native: string): Promise<WireField[]> {
    // Preparing runs nothing, and refuses a second statement.
    const { columns } = await this.answer<Prepared>((done) => this.client.prepare(native, done as never));
    this.client.unprepare(native);
    const typeNames = mysql().Types as unknown as Readonly<Record<number, string>>;
    return columns.map((field) => resultField(field, typeNames[field.columnType as number] ?? ''));
  }

  async load(table: Sql, columns: Sql, chunks: Iterable<Uint8Array>): Promise<void> {
    const head = MYSQL.text(sql`insert into ${table} (${columns}) values `);
    for (const chunk of chunks) await this.run(head + Buffer.from(chunk.subarray(1)).toString('latin1'));
  }

  async finish(): Promise<void> {
    await this.rows(sql`commit and no chain no release`);
    if (this.restoring) await this.rows(this.restoring);
    this.release();
  }

  async discard(): Promise<void> {
    if (!this.isUsed) this.release();
    if (!this.isOut) return;
    this.isOut = false;
    this.fail(new Error('the statement was stopped'));
    this.client.destroy();
    // mysql2 would go on reading the rest of the rows.
    this.client.stream.destroy();
    await kill(this.client);
  }

  private release(): void {
    if (!this.isOut) return;
    this.isOut = false;
    this.client.off('error', this.fail);
    this.client.release();
  }

  /** Every cell as its bytes, whatever a borrowed pool is set to. A pool's own function gives way only to another. */
  private options(text: string): Mysql.QueryOptions {
    const typeCast: Mysql.TypeCast = typeof this.client.config.typeCast === 'function' && ((field) => field.buffer());
    return { sql: text, rowsAsArray: true, nestTables: false, namedPlaceholders: false, typeCast };
  }

  private run(text: string): Promise<unknown> {
    return this.answer((done) => this.client.query(this.options(text), done));
  }

  private async answer<T>(ask: (done: (error: unknown, result: T) => void) => void): Promise<T> {
    const results: T[] = [];
    ask((error, result) => {
      results.push(result);
      if (error) this.fail(error);
      else this.wake();
    });
    await this.until(() => results.length > 0);
    return results[0];
  }

  private async until(condition: () => boolean): Promise<void> {
    while (!this.failure && !condition()) {
      await new Promise<void>((resolve) => {
        this.wake = resolve;
      });
    }
    if (this.failure) throw this.failure;
  }
}

export function mysqlServer(target: string | Mysql.Pool): Server {
  const isOwn = typeof target === 'string';
  const pool = isOwn ? mysql().createPool(poolOptions(target)) : target;
  return {
    dialect: MYSQL,
    pool,
    undoesCreate: false,
    tables,
    describe,
    connect: () =>
      new Promise((resolve, reject) => {
        pool.getConnection((error, client) => {
          if (error) return reject(error);
          if (isOwn) (client as Client).stream.unref();
          resolve(new MysqlConnection(client as Client));
        });
      }),
    close: () => new Promise((resolve) => (isOwn ? pool.end(() => resolve()) : resolve())),
  };
}
