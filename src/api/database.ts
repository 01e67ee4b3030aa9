import type { Parameters } from '../translate/binding/binder.js';
import { bindStatement } from '../translate/statements.js';
import { type ParsedStatement, parseScript } from '../translate/syntax/parser.js';
import { loadParser } from '../translate/syntax/postgres.js';
import { SluiceError } from '../values/errors.js';
import { Cursor, type Row } from './cursor.js';
import { Engine } from './engine.js';
import type { InternalOptions, OpenOptions, QueryOptions } from './options.js';
import { Query } from './query.js';
import { ResultReader } from './result-reader.js';
import { perform, type Task } from './statements.js';

function taskOf(statement: () => ParsedStatement, parameters: Parameters): Task {
  let parsed: ParsedStatement | undefined;
  return (attempt) => {
    parsed ??= statement();
    return perform(bindStatement(attempt.binding, parsed, parameters), attempt);
  };
}

/** A handle: threads, a memory budget, and the tables and views that were made on it. */
export class Database {
  /** @internal */
  constructor(private readonly engine: Engine) {}

  /**
   * Runs a statement, or several in turn, and gives the rows of the last.
   * @example const rows = await db.query('SELECT * FROM read_csv(?) WHERE status = ?', [path, 404]);
   */
  async query<T = Row>(sql: string, parameters: Parameters = [], options: QueryOptions = {}): Promise<T[]> {
    let rows: unknown[] = [];
    for (const statement of parseScript(sql)) {
      const reader = new ResultReader(
        new Query(this.engine, options),
        taskOf(() => statement, parameters),
        options,
        true,
      );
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
  cursor<T = Row>(sql: string, parameters: Parameters = [], options: QueryOptions = {}): Cursor<T> {
    const only = (): ParsedStatement => {
      const statements = parseScript(sql);
      if (statements.length !== 1)
        throw new SluiceError('INVALID_QUERY', `a cursor takes one statement, not ${statements.length}`);
      return statements[0];
    };
    return new Cursor(this.engine, taskOf(only, parameters), options);
  }

  /** @internal A cursor for each statement of a script. Each must be read to its end before the next is begun. */
  script<T = Row>(sql: string, parameters: Parameters, options: QueryOptions): Cursor<T>[] {
    return parseScript(sql).map(
      (statement) =>
        new Cursor(
          this.engine,
          taskOf(() => statement, parameters),
          options,
        ),
    );
  }

  /**
   * Stops what is still running, and frees the threads, memory and local tables.
   * @example await db.close();
   */
  close(): Promise<void> {
    return this.engine.close();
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
