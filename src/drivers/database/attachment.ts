import type { Execution } from '../../exec/execution.js';
import { SluiceError } from '../../values/errors.js';
import { named, suggestion } from '../../values/names.js';
import { NativeTable, RemoteTable } from './remote-table.js';
import type { Select } from './select.js';
import type { Server, TableDescription, TableName } from './server.js';
import { databaseError, keptAlive, Session } from './session.js';
import { id, sql } from './sql.js';
import type { TableScope } from './table-scope.js';

/** A table that the server has described. */
export interface Found extends TableDescription {
  readonly name: TableName;
}

/** A database under the name that queries know it by. Nothing connects until a query names it. */
export class Attachment {
  private readonly sessions = new WeakMap<Execution, Session>();
  private opened: Server | undefined;

  constructor(
    readonly name: string,
    private readonly open: () => Server,
    readonly isWritable: boolean,
    readonly pushesDown: boolean,
  ) {}

  get server(): Server {
    try {
      this.opened ??= this.open();
      return this.opened;
    } catch (error) {
      throw databaseError(this.name, error);
    }
  }

  /** The transaction that all the reads of one run share. */
  session(execution: Execution): Session {
    const session = this.sessions.get(execution) ?? this.newSession(execution, 'read');
    this.sessions.set(execution, session);
    return session;
  }

  newSession(execution: Execution, access: 'read' | 'write'): Session {
    const session = new Session(this.name, this.server, execution, access);
    execution.own({ release: () => session.close() });
    return session;
  }

  tables(execution: Execution, name?: string): Promise<TableName[]> {
    return this.session(execution).use((connection) => this.server.tables(connection, name));
  }

  /** As a query writes it. */
  fullName({ schema, name, isVisible }: TableName): string {
    return [this.name, ...(isVisible ? [] : [schema]), name].join('.');
  }

  /** `parts` are a table's name, perhaps after that of its schema. */
  async resolve(execution: Execution, parts: readonly string[]): Promise<TableName | undefined> {
    const name = parts[parts.length - 1];
    const all = await this.tables(execution, name);
    const inSchema =
      parts.length === 1 ? all.filter((table) => table.isVisible) : named(all, parts[0], (table) => table.schema);
    const found = named(inSchema, name, (table) => table.name);
    if (found.length <= 1) return found[0];
    const names = found.map((table) => this.fullName(table)).join(' or ');
    throw new SluiceError('AMBIGUOUS_NAME', `"${[this.name, ...parts].join('.')}" could be ${names}`);
  }

  async find(execution: Execution, parts: readonly string[]): Promise<Found> {
    const name = await this.resolve(execution, parts);
    if (name)
      return { name, ...(await this.session(execution).use((connection) => this.server.describe(connection, name))) };
    const written = [this.name, ...parts].join('.');
    const known = (await this.tables(execution)).map((table) => this.fullName(table));
    throw new SluiceError('UNKNOWN_NAME', `there is no table "${written}"`, {
      hint: suggestion(written, known, 'The tables are'),
    });
  }

  table({ name, rows, termsAs }: Found, scope: TableScope): RemoteTable {
    const select = (alias: string): Select => ({
      terms: scope.scaled(termsAs(alias)),
      from: sql`${id(name.schema, name.name)} as ${id(alias)}`,
      where: [],
      orderBy: [],
    });
    const fields = select('t').terms.map(({ name, type }) => ({ name, type }));
    return new RemoteTable(this, fields, rows, scope, select);
  }

  /** Gives a table for each time that the statement is bound. */
  async native(execution: Execution, statement: string, scope: TableScope): Promise<() => NativeTable> {
    const text = statement.trim().replace(/;$/, '');
    const fields = await this.session(execution).use((connection) => connection.describe(text));
    if (fields.length === 0) throw new SluiceError('INVALID_QUERY', 'query() takes a statement that gives rows');
    return () => new NativeTable(this, text, fields, scope);
  }

  async close(): Promise<void> {
    const server = this.opened;
    this.opened = undefined;
    if (server) await keptAlive(server.close());
  }
}
