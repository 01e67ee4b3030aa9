import type { Execution } from '../../exec/execution.js';
import { SluiceError } from '../../values/errors.js';
import { ParcelLog } from '../memory/parcel-log.js';
import type { Connection, Reading, Server } from './server.js';

/** How long a query waits for a connection before it takes one from a query that has been idle as long. */
const PATIENCE_MILLISECONDS = 500;

interface OpenRead {
  readonly chunks: AsyncIterator<Uint8Array>;
  /** The chunks that were left when the connection was needed for something else. */
  readonly rest: ParcelLog;
  isAbandoned: boolean;
}

/** The sessions that hold a connection of each pool. */
const holders = new WeakMap<object, Set<Session>>();

/** Sockets do not keep the process alive, so that a forgotten cursor does not; waiting for one must. */
export async function keptAlive<T>(work: Promise<T>, meanwhile = (): void => {}): Promise<T> {
  const timer = setInterval(meanwhile, PATIENCE_MILLISECONDS);
  try {
    return await work;
  } finally {
    clearInterval(timer);
  }
}

export function databaseError(database: string, error: unknown): SluiceError {
  if (error instanceof SluiceError) return error;
  // A refusal at each of a host's addresses has no message of its own.
  const { message, code, detail } = error as { message?: string; code?: string; detail?: string };
  return new SluiceError('DATABASE', `${database}: ${message || code}`, detail ? { hint: detail } : {}, {
    cause: error,
  });
}

/**
 * One query's transaction on one database. All its statements share a connection, so they see one snapshot and never
 * wait for each other's place in the pool.
 */
export class Session {
  private connection: Connection | undefined;
  private open: OpenRead | undefined;
  private lastTurn: Promise<unknown> = Promise.resolve();
  private readonly logs = new Set<ParcelLog>();
  private turns = 0;
  private idleSince = 0;
  private hasYielded = false;
  private failure: SluiceError | undefined;
  private stopWaiting: ((reason: unknown) => void) | undefined;

  constructor(
    private readonly database: string,
    private readonly server: Server,
    private readonly execution: Pick<Execution, 'environment' | 'notify'>,
    private readonly access: 'read' | 'write' = 'read',
  ) {}

  /** Runs `action` with the connection to itself. */
  use<T>(action: (connection: Connection) => Promise<T>): Promise<T> {
    return this.inTurn(async () => {
      await this.setAside();
      return action(this.connection ?? (await this.connect()));
    });
  }

  async *read(reading: Reading): AsyncGenerator<Uint8Array> {
    const rest = new ParcelLog(this.execution.environment.tempDir);
    this.logs.add(rest);
    const read = await this.use(async (connection) => {
      this.open = { chunks: connection.read(reading), rest, isAbandoned: false };
      return this.open;
    });
    try {
      const next = (): Promise<Uint8Array | undefined> => this.inTurn(async () => this.pull(read));
      for (let chunk = await next(); chunk; chunk = await next()) yield chunk;
      for (let i = 0; i < rest.length; i++) {
        if (this.failure) throw this.failure;
        const { data, length } = rest.at(i);
        yield data.subarray(0, length);
      }
    } finally {
      read.isAbandoned = true;
      this.logs.delete(rest);
      rest.release();
    }
  }

  commit(): Promise<void> {
    return this.inTurn(() => this.giveBack());
  }

  /** Stops what is running, and undoes a write that was not committed. */
  async close(): Promise<void> {
    const isClean = !this.failure && !this.open && this.turns === 0 && this.access === 'read';
    this.failure ??= new SluiceError('CLOSED', 'the query was closed');
    this.stopWaiting?.(this.failure);
    for (const log of this.logs) log.release();
    const connection = this.letGo();
    if (connection)
      await keptAlive(isClean ? connection.finish().catch(() => connection.discard()) : connection.discard());
  }

  /** After a failure the transaction is of no more use, so every later turn fails too. */
  private inTurn<T>(action: () => Promise<T>): Promise<T> {
    this.turns++;
    const turn = this.lastTurn.then(async () => {
      try {
        if (this.failure) throw this.failure;
        return await keptAlive(action());
      } catch (error) {
        this.failure ??= databaseError(this.database, error);
        throw this.failure;
      } finally {
        this.turns--;
        this.idleSince = performance.now();
      }
    });
    this.lastTurn = turn.catch(() => {});
    return turn;
  }

  private async pull(read: OpenRead): Promise<Uint8Array | undefined> {
    if (this.open !== read) return undefined;
    const { done, value } = await read.chunks.next();
    if (this.failure) throw this.failure;
    if (done) this.open = undefined;
    return done ? undefined : value;
  }

  /** Frees the connection of an open read. Cancelling it would end the snapshot. */
  private async setAside(): Promise<void> {
    const read = this.open;
    if (!read) return;
    for (let data = await this.pull(read); data; data = await this.pull(read)) {
      if (!read.isAbandoned) read.rest.append({ data, length: data.length, rows: 0 });
    }
  }

  private async connect(): Promise<Connection> {
    const { server } = this;
    const rivals = holders.get(server.pool) ?? new Set();
    holders.set(server.pool, rivals);
    const connected = new Promise<Connection>((resolve, reject) => {
      this.stopWaiting = reject;
      server.connect().then((connection) => {
        if (this.failure) return connection.discard();
        this.connection = connection;
        rivals.add(this);
        return resolve(connection);
      }, reject);
    });
    const connection = await keptAlive(connected, () => [...rivals].some((rival) => rival.yieldIfIdle()));
    await connection.begin(this.access);
    if (this.hasYielded) {
      this.execution.notify(
        `${this.database} had no connection to spare, so this query reads it at two points in time`,
      );
    }
    return connection;
  }

  /** Its reader may be the very code that waits for the pool. */
  private yieldIfIdle(): boolean {
    const isIdle = this.turns === 0 && performance.now() - this.idleSince >= PATIENCE_MILLISECONDS;
    if (!isIdle || this.failure || this.access === 'write') return false;
    this.hasYielded = true;
    // The session keeps the failure for its reader.
    this.inTurn(() => this.setAside().then(() => this.giveBack())).catch(() => this.close());
    return true;
  }

  private async giveBack(): Promise<void> {
    await this.connection?.finish();
    this.letGo();
  }

  private letGo(): Connection | undefined {
    const { connection } = this;
    this.connection = undefined;
    holders.get(this.server.pool)?.delete(this);
    return connection;
  }
}
