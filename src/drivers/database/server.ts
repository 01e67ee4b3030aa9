import type { SqlType, Value } from '../../values/types.js';
import type { Select } from './select.js';
import type { Sql } from './sql.js';
import type { WireField, WireFormat } from './wire.js';

// What the shared code needs of each kind of database.

/** A column as the server's indexes know it. Its equality finds at least the rows that Sluice's does. */
export interface Bare {
  readonly sql: Sql;
  /** Two columns can be compared bare if they agree in this. */
  readonly family: string;
  /** It is the first column of an index. */
  readonly isIndexed: boolean;
  /** Its equality finds no other rows. */
  readonly isExact: boolean;
  /** Its order is Sluice's too. */
  readonly isOrdered?: boolean;
  /** A pattern that finds at least the right rows can be matched against it. */
  readonly takesPatterns?: boolean;
  /** The only texts that it can be compared with. */
  readonly accepts?: RegExp;
  /** It holds no text but those. */
  readonly holdsOnlyAccepted?: boolean;
}

/** A value that the server can give for each row. */
export interface Term extends WireField {
  /** What is fetched. */
  readonly output: Sql;
  /** The form that compares, groups and sorts as it would here. Without one, it can only be fetched. */
  readonly value?: Sql;
  readonly bare?: Bare;
  readonly isRequired?: boolean;
  /** The server would sort and group it by its first bytes alone. */
  readonly isLong?: boolean;
  /** It is not NULL just because the columns it is made of are. */
  readonly isComputed?: boolean;
}

export interface Dialect {
  readonly name: 'postgres' | 'mysql';
  readonly wire: WireFormat;
  /** Whether it can join large tables without an index. */
  readonly hashesJoins: boolean;
  text(statement: Sql): string;
  /** Undefined for a value that no column of the server can hold. */
  literal(value: Value, type: SqlType): string | undefined;
  /** A text literal as `Term.value` has text. */
  exactText(literal: Sql): Sql;
  /** A number in the server's type that computes as this type does. */
  widened(number: Sql, type: SqlType): Sql | undefined;
  same(a: Sql, b: Sql): Sql;
  like(text: Sql, pattern: string, isExact: boolean): Sql | undefined;
  sortKey(value: Sql, direction: Sql, nullsFirst: boolean): Sql;
  /** The statement that gives a query's rows in the wire format. */
  reading(select: Select): Sql;
  columnType(type: SqlType): Sql;
}

export interface TableName {
  readonly schema: string;
  readonly name: string;
  readonly kind: 'table' | 'view';
  /** It can be named without its schema. */
  readonly isVisible: boolean;
}

export interface TableDescription {
  readonly rows: number;
  /** A failed write leaves no trace in it. */
  readonly isTransactional: boolean;
  termsAs(alias: string): Term[];
}

/** A statement that gives rows. A user's own comes with its fields. */
export interface Reading {
  readonly text: string;
  readonly nativeFields?: readonly WireField[];
}

/** One connection, out of its pool. It runs one statement at a time. */
export interface Connection {
  /** Starts a transaction with one snapshot, and pins the settings that values are written by. */
  begin(access: 'read' | 'write'): Promise<void>;
  /** For a few rows. */
  rows(statement: Sql): Promise<(string | null)[][]>;
  /** Chunks of whole rows, each the caller's to keep. */
  read(reading: Reading): AsyncIterator<Uint8Array>;
  /** The columns of a user's statement, which is refused unless it is one query. */
  describe(native: string): Promise<WireField[]>;
  /** Adds rows that `rowSink` has written. */
  load(table: Sql, columns: Sql, chunks: Iterable<Uint8Array>): Promise<void>;
  /** Commits, and gives the connection back as it was found. */
  finish(): Promise<void>;
  /** Stops what runs on the server, fails whoever waits for it, and drops the connection. */
  discard(): Promise<void>;
}

export interface Server {
  readonly dialect: Dialect;
  /** The same object for all attachments that draw on one pool. */
  readonly pool: object;
  /** Whether a rollback undoes CREATE TABLE. */
  readonly undoesCreate: boolean;
  connect(): Promise<Connection>;
  /** All tables and views, or those with this name in any letter case. */
  tables(connection: Connection, name?: string): Promise<TableName[]>;
  describe(connection: Connection, table: TableName): Promise<TableDescription>;
  /** Ends the pool, unless it is borrowed. */
  close(): Promise<void>;
}

/** For a view or a statement whose size the server does not tell. */
export const UNKNOWN_ROWS = 100_000;
/** How long a server may take to accept a connection, and to hear that a statement is to stop. */
export const CONNECT_MILLISECONDS = 10_000;
export const CANCEL_MILLISECONDS = 2000;
