import type { Rows } from '../drivers/memory/iterated-rows.js';
import type { Parameters } from '../translate/binding/binder.js';
import { type Expression, rendered, Sql } from '../translate/cursors/fragment.js';
import { type ParsedStatement, parseScript } from '../translate/syntax/parser.js';
import { loadParser } from '../translate/syntax/postgres.js';
import { splitStatements, tokenize } from '../translate/syntax/tokens.js';
import { SluiceError } from '../values/errors.js';
import { tableRecipe } from './attachments.js';
import { Cursor, recipeOf } from './cursor.js';
import { Engine } from './engine.js';
import {
  checkQueryOptions,
  type InternalOptions,
  type OpenOptions,
  type QueryOptions,
  splitOptions,
} from './options.js';
import { Query } from './query.js';
import { type Recipe, retire, taskOf } from './recipe.js';
import { ResultReader, type Row } from './result-reader.js';
import { type FileOptions, type FromOptions, fileRecipe, freshRowsView, rowsRecipe } from './sources.js';
import { statementRecipe } from './statement-recipe.js';

interface Call {
  readonly text: () => string;
  readonly parameters: Parameters;
  readonly options: QueryOptions;
}

/** A fragment has its values in it, so its options may come second. */
function callOf(sql: Expression, second: Parameters | QueryOptions = [], third: QueryOptions = {}): Call {
  if (typeof sql === 'string')
    return { text: () => sql, parameters: (second ?? []) as Parameters, options: checkQueryOptions(third) };
  if (!(sql instanceof Sql)) throw new SluiceError('INVALID_OPTION', 'a query must be text or an sql fragment');
  if (Array.isArray(second) && second.length > 0)
    throw new SluiceError('INVALID_PARAMETER', 'an sql fragment takes no parameters but its own');
  return {
    text: () => rendered(sql).text,
    parameters: sql.values,
    options: checkQueryOptions({ ...second, ...third }),
  };
}

/**
 * A handle: threads, a memory budget, and the tables and views that were made on it.
 * @example const db: Database = await open();
 */
export class Database implements AsyncDisposable {
  /** @internal */
  constructor(private readonly engine: Engine) {}

  /**
   * Runs a statement, or several in turn, and gives the rows of the last.
   * @example const rows = await db.query('SELECT * FROM read_csv(?) WHERE status = ?', [path, 404]);
   */
  query<T = Row>(sql: Expression, parameters?: Parameters, options?: QueryOptions): Promise<T[]>;
  query<T = Row>(sql: Sql, options: QueryOptions): Promise<T[]>;
  async query<T>(sql: Expression, second?: Parameters | QueryOptions, third?: QueryOptions): Promise<T[]> {
    const { text, parameters, options } = callOf(sql, second, third);
    let rows: unknown[] = [];
    for (const statement of parseScript(text())) {
      const task = taskOf(statementRecipe(this.engine, () => statement, parameters));
      const reader = new ResultReader(new Query(this.engine, options), task, options, 'all at once');
      try {
        rows = await reader.fetch(Number.POSITIVE_INFINITY);
      } finally {
        await reader.close();
      }
    }
    return rows as T[];
  }

  /**
   * A cursor over one statement. It reads nothing yet.
   * @example const cursor = db.cursor("SELECT * FROM 'people.txt'");
   */
  cursor<T = Row>(sql: Expression, parameters?: Parameters, options?: QueryOptions): Cursor<T>;
  cursor<T = Row>(sql: Sql, options: QueryOptions): Cursor<T>;
  cursor<T>(sql: Expression, second?: Parameters | QueryOptions, third?: QueryOptions): Cursor<T> {
    const { text, parameters, options } = callOf(sql, second, third);
    const only = (): ParsedStatement => {
      const statements = parseScript(text());
      if (statements.length !== 1)
        throw new SluiceError('INVALID_QUERY', `a cursor takes one statement, not ${statements.length}`);
      return statements[0];
    };
    return new Cursor(this.engine, statementRecipe(this.engine, only, parameters), options);
  }

  /** @internal The first word of each statement of a script, in lower case. */
  verbs(sql: string): string[] {
    return splitStatements(tokenize(sql)).map(([first]) => first.word);
  }

  /** @internal A cursor for each statement of a script. Each must be read to its end before the next is begun. */
  script<T = Row>(sql: string, parameters: Parameters, options: QueryOptions): Cursor<T>[] {
    const { engine } = this;
    return parseScript(sql).map(
      (each) =>
        new Cursor(
          engine,
          statementRecipe(engine, () => each, parameters),
          options,
        ),
    );
  }

  /**
   * A cursor over a table or a view, of the handle or of an attached database. The name is never read as SQL.
   * @example const cursor = db.table('crm.users').where("plan = 'pro'");
   */
  table<T = Row>(name: string | readonly string[], options: QueryOptions = {}): Cursor<T> {
    return new Cursor(this.engine, tableRecipe(name), options);
  }

  /**
   * A cursor over a file, read as `FROM 'path'` reads it.
   * @example const cursor = db.file('people.txt', { fields: [1, 2, 'State'] });
   */
  file<T = Row>(path: string | URL | readonly string[], options: FileOptions = {}): Cursor<T> {
    const [queryOptions, fileOptions] = splitOptions(options);
    return new Cursor(this.engine, fileRecipe(path, fileOptions), queryOptions);
  }

  /**
   * A cursor over an array, an iterable, an async iterable or a Readable of objects. The values decide the types.
   * @example const cursor = db.from([{ id: 1, name: 'Ada' }, { id: 2, name: 'Grace' }]);
   */
  from<T = Row>(rows: Rows, options: FromOptions = {}): Cursor<T> {
    const [queryOptions, fromOptions] = splitOptions(options);
    return new Cursor(this.engine, rowsRecipe(this.engine, rows, fromOptions), queryOptions);
  }

  /**
   * Names rows as a table for SQL, in place of any view of that name. An array is read and a function is called afresh
   * for each query; rows that can be had only once are kept as they are read.
   * @example db.register('events', () => readEvents());
   */
  register(name: string, rows: Cursor<unknown> | Rows | (() => Rows), options: Pick<FromOptions, 'types'> = {}): void {
    const { engine } = this;
    engine.throwIfClosed();
    if (typeof name !== 'string' || name === '') throw new SluiceError('INVALID_OPTION', 'register takes a name first');
    const recipe = this.tableOf(rows, options);
    const holds = recipe.sources.map((source) => source.hold());
    const release = (): unknown => Promise.allSettled([retire(recipe), ...holds.map((letGo) => letGo())]);
    try {
      engine.tables.defineView([name], recipe.view, true, release);
    } catch (error) {
      for (const letGo of holds) void letGo();
      throw error;
    }
  }

  /**
   * Stops what is still running, and frees the threads, memory and local tables.
   * @example await db.close();
   */
  close(): Promise<void> {
    return this.engine.close();
  }

  /**
   * Closes the handle at the end of a block.
   * @example await using db = await open();
   */
  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  private tableOf(rows: Cursor<unknown> | Rows | (() => Rows), options: FromOptions): Recipe {
    const { engine } = this;
    if (rows instanceof Cursor) return recipeOf(rows, engine);
    if (typeof rows !== 'function' && !Array.isArray(rows)) return rowsRecipe(engine, rows, options);
    return { view: freshRowsView(engine, typeof rows === 'function' ? rows : () => rows, options), sources: [] };
  }
}

/**
 * Opens a handle. It starts threads only when a query needs them, and never keeps the process alive.
 * @example const db = await open({ memory: '512MB' });
 */
export async function open(options: OpenOptions = {}): Promise<Database> {
  const engine = new Engine(options as InternalOptions);
  await loadParser();
  return new Database(engine);
}
