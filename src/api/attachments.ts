import { Attachment, type Found } from '../drivers/database/attachment.js';
import { mysqlServer } from '../drivers/database/mysql/server.js';
import { postgresServer } from '../drivers/database/postgres/server.js';
import type { Server } from '../drivers/database/server.js';
import { TableScope } from '../drivers/database/table-scope.js';
import { createTable, insertRows } from '../drivers/database/writer.js';
import type { Execution } from '../exec/execution.js';
import type { Table } from '../plan/catalog.js';
import { columnsOf, project } from '../plan/relations.js';
import { Pending, type View } from '../translate/binding/binder.js';
import { bindTable } from '../translate/binding/from.js';
import type { CreateTable, Statement } from '../translate/statements.js';
import { quoted, SluiceError, unsupported } from '../values/errors.js';
import { named, suggestion } from '../values/names.js';
import type { InternalOptions } from './options.js';
import type { Attempt } from './query.js';
import type { Recipe } from './recipe.js';

/** A URL may hold a password, so no error repeats it. */
function opener(name: string, target: unknown): () => Server {
  if (typeof target === 'string') {
    // PostgreSQL's URLs may have a user and no host.
    if (/^postgres(ql)?:\/\//i.test(target) && URL.canParse(target.replace('@/', '@host/')))
      return () => postgresServer(target);
    if (/^(mysql|mariadb):\/\//i.test(target) && URL.canParse(target)) return () => mysqlServer(target);
  } else if (typeof target === 'object' && target !== null) {
    // A pool of mysql2/promise wraps the one with callbacks.
    if ('getConnection' in target) return () => mysqlServer(('pool' in target ? target.pool : target) as never);
    if ('connect' in target && 'totalCount' in target) return () => postgresServer(target as never);
  }
  throw new SluiceError(
    'INVALID_OPTION',
    `the database ${quoted(name)} needs a postgres:// or mysql:// URL, or a pool of pg or mysql2`,
    typeof target === 'string' ? { hint: 'In a password, write / ? # and % as %2F %3F %23 and %25.' } : {},
  );
}

export function attachAll({ attach = {}, writable = [], pushesDown = true }: InternalOptions): Attachment[] {
  const names = Object.keys(attach);
  if (typeof attach !== 'object' || Array.isArray(attach) || !Array.isArray(writable))
    throw new SluiceError('INVALID_OPTION', 'attach takes an object of names and URLs, and writable a list of names');
  const stray = writable.find((name) => !names.includes(name));
  if (stray !== undefined) {
    const hint = suggestion(String(stray), names, 'The attached databases are');
    throw new SluiceError('INVALID_OPTION', 'writable names a database that is not attached', { hint });
  }
  return names.map((name) => new Attachment(name, opener(name, attach[name]), writable.includes(name), pushesDown));
}

/** A name with a dot in one of its parts is given as a list. */
export function tableRecipe(name: string | readonly string[]): Recipe {
  const parts = typeof name === 'string' ? name.split('.') : name;
  if (!Array.isArray(parts) || parts.length === 0 || parts.some((part) => typeof part !== 'string'))
    throw new SluiceError('INVALID_OPTION', "a table's name is a text such as 'crm.users', or a list of its parts");
  const view: View = (binding) => {
    const table = binding.catalog.lookup(parts);
    if (table) return bindTable(binding, table, parts.at(-1));
    const hint = suggestion(parts.join('.'), binding.catalog.names().tables);
    throw new SluiceError('UNKNOWN_NAME', `there is no table "${parts.join('.')}"`, { hint });
  };
  return { view, sources: [] };
}

/** A database need not give the same rows in the same order again, so a cursor cannot go on from where it was. */
function cannotResume(): SluiceError {
  return new SluiceError(
    'TYPE_CHANGED',
    "a late value changed a column's type after rows of a database were handed out",
    {
      hint: "Fetch all rows at once, or fix the type: with a file's option types, or a cast in query().",
    },
  );
}

/** The attached databases as one statement sees them. Each table is looked up once, when it is first named. */
export class AttachedTables {
  private readonly answers = new Map<string, unknown>();
  private readonly scope = new TableScope();

  constructor(
    private readonly attachments: readonly Attachment[],
    private readonly execution: () => Execution,
    private readonly conflicts: (() => SluiceError | undefined)[],
  ) {}

  /** Whether the name is that of a table in an attached database, be it there or not. */
  has(name: readonly string[]): boolean {
    return (name.length === 2 || name.length === 3) && this.attachment(name[0]) !== undefined;
  }

  lookup(name: readonly string[]): Table | undefined {
    if (!this.has(name)) return undefined;
    return this.attachment(name[0])?.table(this.found(name), this.scope);
  }

  /** The table function `query`. */
  native(args: readonly unknown[], options: object): Table {
    const [name, text] = args;
    if (args.length !== 2 || typeof name !== 'string' || typeof text !== 'string' || Object.keys(options).length > 0)
      throw new SluiceError('INVALID_OPTION', "query takes a database's name and a statement, both as text");
    const attachment = this.attachment(name);
    if (attachment)
      return this.awaited(['query', name, text], () => attachment.native(this.execution(), text, this.scope))();
    const names = this.attachments.map((each) => each.name);
    throw new SluiceError('UNKNOWN_NAME', `there is no database ${quoted(name)}`, {
      hint: suggestion(name, names, 'The attached databases are'),
    });
  }

  async list(): Promise<{ name: string; kind: string }[]> {
    const lists = this.attachments.map(async (attachment) =>
      (await attachment.tables(this.execution())).map((table) => ({
        name: attachment.fullName(table),
        kind: table.kind,
      })),
    );
    return (await Promise.all(lists)).flat();
  }

  /** Only the columns that the statement gives are sent, so that the others get the server's defaults. */
  async insert(attempt: Attempt, statement: Extract<Statement, { kind: 'insert' }>): Promise<number> {
    const { name, table, relation, given, omitted } = statement;
    const attachment = this.writable(name);
    if (given.length === 0 || given.some((field) => omitted.includes(field)))
      throw unsupported(`DEFAULT for some rows of a column, or for a whole row, of ${name.join('.')}`);
    const columns = given.map((field) => columnsOf(relation)[field]);
    const rows = await attempt.open(attempt.plan(project(relation, columns)));
    return insertRows(attachment, this.found(name), { ...rows, fields: given.map((field) => table.fields[field]) });
  }

  async createTable(attempt: Attempt, { name, fields, relation, ifAbsent }: CreateTable): Promise<number | undefined> {
    const attachment = this.writable(name);
    if (!relation) throw unsupported('CREATE TABLE without AS in an attached database');
    const existing = await attachment.resolve(attempt.execution, name.slice(1));
    if (existing && ifAbsent) return undefined;
    if (existing)
      throw new SluiceError('INVALID_QUERY', `there is a ${existing.kind} "${attachment.fullName(existing)}" already`);
    return createTable(attachment, name.slice(1), { ...(await attempt.open(attempt.plan(relation))), fields });
  }

  private attachment(name: string): Attachment | undefined {
    return named(this.attachments, name, (each) => each.name)[0];
  }

  private writable([name]: readonly string[]): Attachment {
    const attachment = this.attachment(name) as Attachment;
    if (attachment.isWritable) return attachment;
    throw new SluiceError('READ_ONLY', `the database ${quoted(attachment.name)} is attached read-only`, {
      hint: `Allow writes with --writable ${attachment.name}, or the option writable.`,
    });
  }

  private found(name: readonly string[]): Found {
    return this.awaited(['table', ...name], () =>
      (this.attachment(name[0]) as Attachment).find(this.execution(), name.slice(1)),
    );
  }

  /** A failure is thrown when the statement is bound again, so that it gets its place in the SQL. */
  private awaited<T>(question: readonly string[], ask: () => Promise<T>): T {
    const key = JSON.stringify(question);
    const answer = this.answers.get(key) as PromiseSettledResult<T> | undefined;
    if (!answer) throw new Pending(Promise.allSettled([ask()]).then(([settled]) => this.answers.set(key, settled)));
    if (answer.status === 'rejected') throw answer.reason;
    this.conflicts.push(cannotResume);
    return answer.value;
  }
}
