import type { TextFormatName } from '../drivers/output/text-formats.js';
import { columnsOf } from '../plan/relations.js';
import { SluiceError } from '../values/errors.js';
import { uniqueNames } from '../values/names.js';
import { typeName } from '../values/types.js';
import type { Engine } from './engine.js';
import { checkFormat, type ExportOptions, exportFile, exportOptions, irrevocableText } from './export.js';
import type { QueryOptions } from './options.js';
import { Query } from './query.js';
import { ResultReader } from './result-reader.js';
import { explainPlan, type Task } from './statements.js';

export type Row = Record<string, unknown>;

export interface ColumnInfo {
  readonly name: string;
  /** As DESCRIBE gives it. */
  readonly type: string;
}

const DEFAULT_BATCH_ROWS = 1024;

function checkCount(method: string, count: number, least = 0): void {
  if (!(Number.isSafeInteger(count) || count === Number.POSITIVE_INFINITY) || count < least) {
    throw new SluiceError('INVALID_OPTION', `${method} takes a whole number from ${least}, not ${count}`);
  }
}

/** Rows that are read once, from front to back. Nothing runs until the first of them is asked for. */
export class Cursor<T = Row> implements AsyncIterable<T> {
  private reader: ResultReader | undefined;
  private isClosed = false;
  private lastCall: Promise<unknown> = Promise.resolve();

  /** @internal */
  constructor(
    private readonly engine: Engine,
    private readonly task: Task,
    private readonly options: QueryOptions,
  ) {}

  /**
   * Exactly `count` rows unless the data ends; without a count, all that are left. At the end, `[]`.
   * @example const page = await cursor.fetch(100);
   */
  async fetch(count = Number.POSITIVE_INFINITY): Promise<T[]> {
    checkCount('fetch', count);
    return (await this.inTurn((reader) => reader.fetch(count), [])) as T[];
  }

  /**
   * Passes over rows without decoding them, and tells how many there were.
   * @example await cursor.skip(50_000);
   */
  async skip(count = Number.POSITIVE_INFINITY): Promise<number> {
    checkCount('skip', count);
    return count === 0 ? 0 : this.inTurn((reader) => reader.skip(count), 0);
  }

  /**
   * The rows in arrays of `size`; the last may be shorter. Leaving the loop closes the cursor.
   * @example for await (const rows of cursor.batches(10_000)) send(rows);
   */
  async *batches(size = DEFAULT_BATCH_ROWS): AsyncGenerator<T[]> {
    checkCount('batches', size, 1);
    try {
      for (let rows = await this.fetch(size); rows.length > 0; rows = await this.fetch(size)) yield rows;
    } finally {
      await this.close();
    }
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<T> {
    for await (const rows of this.batches()) yield* rows;
  }

  /**
   * The names and types of the columns.
   * @example const names = (await cursor.columns()).map((column) => column.name);
   */
  async columns(): Promise<ColumnInfo[]> {
    const columns =
      this.reader?.columns ?? (await this.newQuery().complete(async (attempt) => columnsOf(await this.task(attempt))));
    const names = uniqueNames(columns.map(({ name }) => name));
    return columns.map(({ name, type }, i) => ({
      name: this.options.rowMode === 'array' ? name : names[i],
      type: typeName(type),
    }));
  }

  /**
   * The cursor operators that would run, one a line.
   * @example console.log(await cursor.explain());
   */
  explain(): Promise<string> {
    return this.newQuery().complete(async (attempt) =>
      (await explainPlan(attempt, await this.task(attempt), false)).join('\n'),
    );
  }

  /**
   * Writes the rows to a file, and tells how many. The file is replaced only when all are written.
   * @example await cursor.export('report.csv.gz');
   */
  async export(path: string, options: ExportOptions = {}): Promise<number> {
    const target = { ...exportOptions(path, options), numbers: this.options.numbers };
    return this.newQuery().complete(async (attempt) => exportFile(attempt, await this.task(attempt), target));
  }

  /** @internal The rows as text, in pieces that are valid until the next is asked for. */
  text(format: TextFormatName): AsyncGenerator<Uint8Array> {
    return this.newQuery().run(
      irrevocableText(this.task, { format: checkFormat(format), numbers: this.options.numbers }),
    );
  }

  /**
   * Stops the query and frees what it holds. It also happens at the end, on an error, and on leaving a `for await`.
   * @example await cursor.close();
   */
  async close(): Promise<void> {
    this.isClosed = true;
    await this.reader?.close();
  }

  private newQuery(): Query {
    return new Query(this.engine, this.options);
  }

  /** Calls run one after another, however they are awaited. */
  private inTurn<R>(action: (reader: ResultReader) => Promise<R>, atEnd: R): Promise<R> {
    const call = this.lastCall.then(async () => {
      if (this.isClosed) return atEnd;
      this.reader ??= new ResultReader(this.newQuery(), this.task, this.options);
      try {
        return await action(this.reader);
      } catch (error) {
        await this.close();
        throw error;
      }
    });
    this.lastCall = call.catch(() => {});
    return call;
  }
}
