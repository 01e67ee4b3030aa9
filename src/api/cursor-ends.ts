import { Readable } from 'node:stream';
import type { TextFormatName } from '../drivers/output/text-formats.js';
import { columnsOf } from '../plan/relations.js';
import type { Expression } from '../translate/cursors/fragment.js';
import { SluiceError } from '../values/errors.js';
import { uniqueNames } from '../values/names.js';
import { type Field, typeName } from '../values/types.js';
import type { Engine } from './engine.js';
import { type ExportOptions, exportFile, exportOptions, irrevocableText, textOptions } from './export.js';
import { GroupReader } from './group-reader.js';
import { checkCount, type QueryOptions } from './options.js';
import { Query } from './query.js';
import { type Recipe, retire, taskOf } from './recipe.js';
import { ResultReader } from './result-reader.js';
import { restRecipe } from './stages.js';
import { explainPlan } from './statements.js';

/**
 * One column of a result.
 * @example const [{ name, type }] = await cursor.columns();
 */
export interface ColumnInfo {
  readonly name: string;
  /** As DESCRIBE gives it. */
  readonly type: string;
}

/**
 * How far a cursor has got.
 * @example const progress = cursor.stats.bytesRead / cursor.stats.bytesToRead;
 */
export interface CursorStats {
  /** Rows that were fetched, skipped or exported. */
  readonly rows: number;
  /** By COPY, INSERT or CREATE TABLE AS. */
  readonly rowsWritten?: number;
  /** Bytes of files that have been scanned. */
  readonly bytesRead: number;
  /** Bytes that the scans begun so far have in all. */
  readonly bytesToRead: number;
  /** Bytes that operators have written to temporary files. */
  readonly bytesSpilled: number;
  /** From the first read to the end, or to now. */
  readonly milliseconds: number;
}

const DEFAULT_BATCH_ROWS = 1024;

/** The half of a cursor that runs it and gives its rows. */
export class CursorEnds<T> implements AsyncIterable<T>, AsyncDisposable {
  private reader: ResultReader | undefined;
  private groupReader: GroupReader | undefined;
  /** The query that gives the rows, whether to `reader` or as text. */
  private query: Query | undefined;
  /** The rows that were left when an operator or an export took them. */
  private rest: Recipe | undefined;
  private isReadFrom = false;
  private isExported = false;
  private isClosed = false;
  private failure: unknown;
  private lastCall: Promise<unknown> = Promise.resolve();

  /** @internal */
  constructor(
    readonly engine: Engine,
    private readonly recipe: Recipe,
    readonly options: QueryOptions,
  ) {}

  /**
   * Exactly `count` rows unless the data ends; without a count, all that are left. At the end, `[]`.
   * @example const page = await cursor.fetch(100);
   */
  async fetch(count = Number.POSITIVE_INFINITY): Promise<T[]> {
    checkCount('fetch', count);
    return count === 0 ? [] : ((await this.inTurn((reader) => reader.fetch(count), [])) as T[]);
  }

  /**
   * The next run of rows with equal keys; NULLs are equal here. At the end, `[]`.
   * @example const ordersOfOneCustomer = await cursor.fetchGroup('customer');
   */
  async fetchGroup(key: Expression | readonly Expression[]): Promise<T[]> {
    const fetch = (reader: ResultReader): Promise<unknown[]> => {
      this.groupReader ??= new GroupReader(reader);
      return this.groupReader.fetch([key].flat());
    };
    return (await this.inTurn(fetch, [])) as T[];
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

  /**
   * The rows one by one, each as soon as it is there. Leaving the loop closes the cursor.
   * @example for await (const row of cursor) console.log(row);
   */
  async *[Symbol.asyncIterator](): AsyncGenerator<T> {
    const atHand = async (reader: ResultReader): Promise<unknown[]> =>
      reader.fetch(Math.min(DEFAULT_BATCH_ROWS, (await reader.peek())?.rows ?? 0));
    try {
      for (let rows = await this.inTurn(atHand, []); rows.length > 0; rows = await this.inTurn(atHand, []))
        for (const row of rows) yield row as T;
    } finally {
      await this.close();
    }
  }

  /**
   * The names and types of the columns. It takes no rows, and runs no statement that has effects.
   * @example const names = (await cursor.columns()).map((column) => column.name);
   */
  async columns(): Promise<ColumnInfo[]> {
    await this.lastCall;
    const task = taskOf(this.recipe, 'columns');
    const columns: readonly Field[] =
      this.query?.columns ??
      (await new Query(this.engine, this.options).complete(async (attempt) => columnsOf(await task(attempt))));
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
  async explain(): Promise<string> {
    const task = taskOf(this.recipe, 'explain');
    return new Query(this.engine, this.options).complete(async (attempt) =>
      (await explainPlan(attempt, await task(attempt), false)).join('\n'),
    );
  }

  /**
   * Writes the rows that are left to a file, and tells how many. The file is replaced only when all are written.
   * @example await cursor.export('report.csv.gz');
   */
  async export(path: string, options: ExportOptions = {}): Promise<number> {
    const target = { ...exportOptions(path, options), numbers: this.options.numbers };
    const { query, recipe } = this.takeAll();
    return query.complete(async (attempt) => exportFile(attempt, await attempt.begin(taskOf(recipe), false), target));
  }

  /**
   * The rows that are left as a stream of text. A slow reader holds back the query, and destroying the stream closes it.
   * @example await pipeline(cursor.toStream('jsonl'), response);
   */
  toStream(format: TextFormatName = 'csv', options: Pick<ExportOptions, 'delimiter' | 'header'> = {}): Readable {
    const pieces = this.text(format, options);
    const push = async (): Promise<unknown> => {
      const { done, value } = await pieces.next();
      return done ? stream.push(null) : value.length === 0 ? push() : stream.push(Buffer.from(value));
    };
    const stream: Readable = new Readable({
      read: () => void push().catch((error) => stream.destroy(error)),
      destroy: (error, done) => void this.close().then(() => done(error), done),
    });
    return stream;
  }

  /** @internal The rows as text, in pieces that are valid until the next is asked for. */
  text(format: TextFormatName, options: Pick<ExportOptions, 'delimiter' | 'header'> = {}): AsyncGenerator<Uint8Array> {
    const output = { ...textOptions(format, options), numbers: this.options.numbers };
    const { query, recipe } = this.takeAll();
    return query.run(irrevocableText(taskOf(recipe), output));
  }

  /**
   * What has been read and given so far.
   * @example console.log(`${cursor.stats.rows} rows in ${cursor.stats.milliseconds} ms`);
   */
  get stats(): CursorStats {
    const { query, reader } = this;
    return {
      rows: reader && reader.query === query ? reader.position : (query?.rowsSent ?? 0),
      ...(query?.rowsWritten !== undefined && { rowsWritten: query.rowsWritten }),
      ...(query?.totals() ?? { bytesRead: 0, bytesToRead: 0, bytesSpilled: 0 }),
      milliseconds: query?.milliseconds ?? 0,
    };
  }

  /**
   * Stops the query and closes what it reads. It also happens at the end, on an error, and on leaving a `for await`.
   * @example await cursor.close();
   */
  async close(): Promise<void> {
    this.isClosed = true;
    if (this.isExported) await this.query?.close();
    await (this.rest ? retire(this.rest) : this.closeReader());
  }

  /**
   * Closes the cursor at the end of a block.
   * @example await using cursor = db.file('people.txt');
   */
  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  /** @internal What an operator reads: all the rows, or of a cursor that has been read from, those that are left. */
  remainder(): Recipe {
    if (this.isExported || (this.isClosed && !this.isReadFrom && !this.rest)) {
      const view = (): never => {
        throw new SluiceError('CLOSED', 'the cursor is closed');
      };
      return { view, sources: [] };
    }
    if (!this.isReadFrom) return this.recipe;
    const reader = (): ResultReader => {
      if (this.failure || !this.reader) throw this.failure ?? new SluiceError('CLOSED', 'the cursor is closed');
      return this.reader;
    };
    this.rest ??= restRecipe(this.engine, reader, this.lastCall, () => this.closeReader());
    return this.rest;
  }

  private async closeReader(): Promise<void> {
    this.isClosed = true;
    await (this.reader ? this.reader.close() : retire(this.recipe));
  }

  private takeAll(): { query: Query; recipe: Recipe } {
    const recipe = this.remainder();
    const query = this.queryOver(recipe);
    if (!this.isExported) this.query = query;
    this.isExported = true;
    this.isClosed ||= !this.rest;
    return { query, recipe };
  }

  private queryOver(recipe: Recipe): Query {
    const query = new Query(this.engine, this.options);
    query.onClose(() => retire(recipe));
    return query;
  }

  /** Calls run one after another, however they are awaited. */
  private inTurn<R>(action: (reader: ResultReader) => Promise<R>, atEnd: R): Promise<R> {
    if (this.isClosed) return this.lastCall.then(() => atEnd);
    if (this.rest)
      return Promise.reject(new SluiceError('CLOSED', 'an operator or an export has taken the rows that were left'));
    this.isReadFrom = true;
    const call = this.lastCall.then(async () => {
      if (this.isClosed) return atEnd;
      try {
        this.reader ??= new ResultReader(this.queryOver(this.recipe), taskOf(this.recipe), this.options);
        this.query ??= this.reader.query;
        return await action(this.reader);
      } catch (error) {
        this.failure = error;
        await this.closeReader();
        throw error;
      }
    });
    this.lastCall = call.catch(() => {});
    return call;
  }
}
