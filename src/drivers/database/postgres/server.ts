import type { Socket } from 'node:net';
import type * as Streams from 'node:stream/promises';
import type * as Pg from 'pg';
import type * as Copy from 'pg-copy-streams';
import { CANCEL_MILLISECONDS, CONNECT_MILLISECONDS, type Connection, type Reading, type Server } from '../server.js';
import { lazily, type Sql, sql } from '../sql.js';
import type { WireField } from '../wire.js';
import { describe, resultFields, tables } from './catalog.js';
import { CopyOut } from './copy-out.js';
import { POSTGRES } from './dialect.js';

const pg = lazily<typeof Pg>('pg');
const copy = lazily<typeof Copy>('pg-copy-streams');
const streams = lazily<typeof Streams>('node:stream/promises');

/** They end with the transaction, so a borrowed connection needs no restoring. */
const SETTINGS = [
  "timezone = 'UTC'",
  "datestyle = 'ISO, YMD'",
  "intervalstyle = 'postgres'",
  "client_encoding = 'UTF8'",
  "bytea_output = 'hex'",
  'extra_float_digits = 3',
  'standard_conforming_strings = on',
].map((setting) => `set local ${setting}`);
const AS_TEXT = { getTypeParser: () => (text: string) => text } as Pg.CustomTypesConfig;

/** What pg has and its types leave out. */
type Client = Pg.PoolClient & Pg.Client & { processID: number; secretKey: number; unref(): void };
interface CancelConnection extends Pg.Connection {
  connect(portOrPath: number | string, host?: string): void;
  cancel(processID: number, secretKey: number): void;
}

/** The protocol's own request, which needs no login and no place in the pool. */
function cancel({ host, port, processID, secretKey }: Client): Promise<void> {
  const connection = new (pg().Connection)() as CancelConnection;
  const socket = connection.stream as Socket;
  return new Promise((resolve) => {
    connection.on('connect', () => connection.cancel(processID, secretKey)).on('error', () => {});
    socket.setTimeout(CANCEL_MILLISECONDS, () => socket.destroy()).on('close', () => resolve());
    if (host.startsWith('/')) connection.connect(`${host}/.s.PGSQL.${port}`);
    else connection.connect(port, host);
  });
}

class PostgresConnection implements Connection {
  private isOut = true;
  private isUsed = false;
  /** A lost socket fails the running statement too, but without a listener it would end the process. */
  private readonly ignore = (): void => {};

  constructor(private readonly client: Client) {
    client.on('error', this.ignore);
  }

  async begin(access: 'read' | 'write'): Promise<void> {
    this.isUsed = true;
    const mode = access === 'read' ? 'isolation level repeatable read read only' : 'read write';
    await this.client.query([`begin ${mode}`, ...SETTINGS].join('; '));
  }

  async rows(statement: Sql): Promise<(string | null)[][]> {
    return (await this.client.query({ text: POSTGRES.text(statement), rowMode: 'array', types: AS_TEXT })).rows;
  }

  read({ text }: Reading): AsyncIterator<Uint8Array> {
    return this.client.query(new CopyOut(`copy (\n${text}\n) to stdout`)).chunks;
  }

  async describe(native: string): Promise<WireField[]> {
    // The extended protocol refuses a second statement, which could end the read-only transaction.
    const query = { text: `select * from (\n${native}\n) as q limit 0`, queryMode: 'extended' };
    const { fields } = await this.client.query(query);
    return resultFields(
      this,
      fields.map(({ name, dataTypeID, dataTypeModifier }) => ({ name, oid: dataTypeID, modifier: dataTypeModifier })),
    );
  }

  async load(table: Sql, columns: Sql, chunks: Iterable<Uint8Array>): Promise<void> {
    const stream = this.client.query(copy().from(POSTGRES.text(sql`copy ${table} (${columns}) from stdin`)));
    // The stream cannot be written to or destroyed once the server has refused a row.
    const ended = streams().finished(stream.on('error', this.ignore));
    ended.catch(this.ignore);
    for (const chunk of chunks) {
      await new Promise<void>((resolve, reject) => {
        stream.once('error', reject).write(chunk, () => {
          stream.off('error', reject);
          resolve();
        });
      });
    }
    stream.end();
    await ended;
  }

  async finish(): Promise<void> {
    await this.client.query('commit');
    this.release(false);
  }

  async discard(): Promise<void> {
    if (!this.isOut) return;
    this.release(this.isUsed);
    if (!this.isUsed) return;
    this.client.connection.stream.destroy();
    await cancel(this.client);
  }

  private release(isBroken: boolean): void {
    if (!this.isOut) return;
    this.isOut = false;
    if (!isBroken) this.client.off('error', this.ignore);
    this.client.release(isBroken);
  }
}

function ownPool(url: string): Pg.Pool {
  const { Client, Pool } = pg();
  // The pool's own option would also limit the wait for a free connection.
  class PromptClient extends Client {
    constructor() {
      const config = { connectionString: url, fallback_application_name: 'sluice', keepAlive: true };
      super({
        ...config,
        connectionTimeoutMillis: 1000 * Number(process.env.PGCONNECT_TIMEOUT) || CONNECT_MILLISECONDS,
      });
    }
  }
  // The pool drops an idle connection that fails.
  return new Pool({ Client: PromptClient, allowExitOnIdle: true }).on('error', () => {});
}

export function postgresServer(target: string | Pg.Pool): Server {
  const isOwn = typeof target === 'string';
  const pool = isOwn ? ownPool(target) : target;
  return {
    dialect: POSTGRES,
    pool,
    undoesCreate: true,
    tables,
    describe,
    async connect() {
      const client = (await pool.connect()) as Client;
      if (isOwn) client.unref();
      return new PostgresConnection(client);
    },
    close: async () => (isOwn ? pool.end() : undefined),
  };
}
