import { READERS } from '../drivers/readers.js';
import type { TextSource } from '../drivers/text/text-source.js';
import { Execution, Restart, type Statistics } from '../exec/execution.js';
import { Executor } from '../exec/executor.js';
import type { Operation, ReadableTable } from '../exec/operation.js';
import type { Stream } from '../exec/pipeline.js';
import type { Table, TableField } from '../plan/catalog.js';
import { argsOf, type Column, type Expr } from '../plan/expressions.js';
import { optimize } from '../plan/optimizer.js';
import { columnsOf, type Relation, type Scan } from '../plan/relations.js';
import { containsNode, exprsOf, inputsOf, referencedColumns } from '../plan/traversal.js';
import { TypeMismatch, Typer } from '../plan/typing.js';
import { type Binding, type Catalog, Pending, type View } from '../translate/binding/binder.js';
import { tooDeep } from '../translate/syntax/parser.js';
import type { Settings } from '../values/descriptors.js';
import { SluiceError } from '../values/errors.js';
import { AttachedTables } from './attachments.js';
import type { Engine } from './engine.js';
import { STDIN } from './files.js';
import type { LazySource } from './lazy-source.js';
import { milliseconds, type QueryOptions } from './options.js';

/** One try at a statement: what it is bound with, and what runs it. */
export class Attempt {
  readonly binding: Binding;
  private readonly plans: Relation[] = [];

  constructor(
    readonly query: Query,
    readonly execution: Execution,
  ) {
    this.binding = { catalog: query, typer: new Typer(execution.settings), fields: new Map(), openViews: new Set() };
  }

  /** Binds and plans. A reader that has been given rows is refused where those would now be different. */
  async begin(task: (attempt: Attempt) => Promise<Relation>, hasGivenRows: boolean): Promise<Relation> {
    const { conflicts } = this.query;
    if (!hasGivenRows) conflicts.length = 0;
    const earlier = [...conflicts];
    const relation = await task(this).finally(() => {
      const [conflict] = earlier.flatMap((check) => check() ?? []);
      if (conflict) throw conflict;
    });
    this.query.columns = columnsOf(relation);
    return this.plan(relation);
  }

  plan(relation: Relation): Relation {
    const plan = optimize(relation, this.binding.typer, this.query.engine.options);
    this.plans.push(plan);
    return plan;
  }

  /** The fields of tables that the plans cast to another type. */
  castFields(): TableField[] {
    const casts = (expr: Expr): readonly Expr[] => (expr.kind === 'cast' ? expr.args : argsOf(expr).flatMap(casts));
    const inTree = (node: Relation): Expr[] => [...exprsOf(node).flatMap(casts), ...inputsOf(node).flatMap(inTree)];
    return referencedColumns(this.plans.flatMap(inTree)).flatMap(({ id }) => this.binding.fields.get(id) ?? []);
  }

  async open(plan: Relation): Promise<{ operation: Operation; stream: Stream }> {
    const executor = new Executor(this.execution);
    return { operation: executor.operation, stream: await executor.open(plan) };
  }

  /** Makes sure that no value past a sample can start the plan again: for output that cannot be taken back. */
  async confirmTypes(plan: Relation, mostRows = Number.POSITIVE_INFINITY): Promise<void> {
    const scans: Scan[] = [];
    containsNode(plan, (node) => node.kind === 'scan' && scans.push(node) < 0);
    for (const { table, fields } of scans)
      if (table.estimatedRows <= mostRows) await (table as ReadableTable).confirmTypes?.(fields, this.execution);
  }
}

const MOST_ATTEMPTS = 1000;

/** One statement from start to end, through however many attempts it takes. It is also the statement's catalog. */
export class Query implements Catalog {
  readonly statistics: Statistics = { bytesRead: 0, bytesToRead: 0, bytesSpilled: 0 };
  readonly settings: Settings;
  readonly attached: AttachedTables;
  /** EXPLAIN ANALYZE sets it for the next attempt. */
  isTimed = false;
  /** By COPY, INSERT or CREATE TABLE AS. */
  rowsWritten: number | undefined;
  /** Those of its result, as the last attempt had them. */
  columns: readonly Column[] | undefined;
  /** Some of its text has gone to a pipe or a device, which cannot start again. */
  hasWrittenForGood = false;
  /** How many rows have been made into text. */
  rowsSent = 0;
  /** The result columns that turned out to need strings of digits in JSON. */
  readonly wideColumns = new Set<string>();
  /** Each gives an error if rows that an earlier attempt gave would now be different. */
  readonly conflicts: (() => SluiceError | undefined)[] = [];
  /** What it reads besides files and tables. */
  readonly inputs = new Set<LazySource>();
  private readonly startedAt = performance.now();
  private endedAt: number | undefined;
  private closing: Promise<void> | undefined;
  /** Each file is looked at once, so that all its scans and attempts agree. */
  private readonly sources = new Map<string, TextSource | undefined>();
  private readonly notices = new Set<string>();
  private readonly stopped = new AbortController();
  private readonly cleanups: (() => unknown)[] = [];
  private execution: Execution | undefined;

  constructor(
    readonly engine: Engine,
    { signal, timeout }: QueryOptions,
  ) {
    engine.throwIfClosed();
    const limit = timeout === undefined ? undefined : milliseconds(timeout);
    this.settings = { timezone: engine.timezone, now: Date.now() * 1000 };
    this.attached = new AttachedTables(engine.attachments, () => this.execution as Execution, this.conflicts);
    engine.queries.add(this);
    if (limit !== undefined) {
      const timer = setTimeout(
        () => this.close(new SluiceError('TIMEOUT', `the query took longer than ${limit} ms`)),
        limit,
      ).unref();
      this.cleanups.push(() => clearTimeout(timer));
    }
    const abort = (): unknown =>
      this.close(new SluiceError('ABORTED', 'the query was aborted', {}, { cause: signal?.reason }));
    signal?.addEventListener('abort', abort);
    this.cleanups.push(() => signal?.removeEventListener('abort', abort));
    if (signal?.aborted) abort();
  }

  /** Runs `body`, and runs it again from the start whenever a table turns out to be other than it seemed. Then it closes. */
  async *run<T>(body: (attempt: Attempt) => AsyncIterable<T>): AsyncGenerator<T> {
    let prepare: Restart['prepare'] | undefined;
    try {
      for (let attempts = 0; attempts < MOST_ATTEMPTS; attempts++) {
        const attempt = new Attempt(this, await this.newExecution());
        try {
          if (!prepare) {
            yield* body(attempt);
            return;
          }
          const conflict = await prepare(attempt.execution);
          this.conflicts.push(() => conflict);
          prepare = undefined;
        } catch (error) {
          prepare = await this.recover(error, attempt);
        }
      }
      throw new SluiceError('INTERNAL', 'the query starts again without end');
    } finally {
      await this.close();
    }
  }

  /** As `run`, for a body with one result. */
  async complete<T>(body: (attempt: Attempt) => Promise<T>): Promise<T> {
    let result!: T;
    const once = async function* (attempt: Attempt): AsyncGenerator<T> {
      yield await body(attempt);
    };
    for await (result of this.run(once));
    return result;
  }

  throwIfStopped(): void {
    this.stopped.signal.throwIfAborted();
  }

  /** Stops the work. Whoever waits for it gets `reason`. */
  close(reason: unknown = new SluiceError('CLOSED', 'the query was closed')): Promise<void> {
    this.stopped.abort(reason);
    this.endedAt ??= performance.now();
    this.closing ??= (async () => {
      await this.execution?.close(reason);
      // What a generator throws as it is ended must not hide the query's own outcome.
      while (this.cleanups.length > 0) await Promise.allSettled([this.cleanups.pop()?.()]);
      this.engine.queries.delete(this);
      if (this.engine.queries.size === 0) this.engine.tables.releaseDropped();
    })();
    return this.closing;
  }

  onClose(action: () => Promise<void>): void {
    if (this.closing) void Promise.allSettled([this.closing.then(action)]);
    else this.cleanups.push(action);
  }

  get milliseconds(): number {
    return (this.endedAt ?? performance.now()) - this.startedAt;
  }

  /** Its own statistics, with those of the queries that feed it. */
  totals(): Statistics {
    const queries = new Set<Query>([this]);
    for (const { inputs } of queries) for (const { feeder } of inputs) if (feeder) queries.add(feeder);
    const sum = (key: keyof Statistics): number =>
      [...queries].reduce((total, each) => total + each.statistics[key], 0);
    return { bytesRead: sum('bytesRead'), bytesToRead: sum('bytesToRead'), bytesSpilled: sum('bytesSpilled') };
  }

  lookup(name: readonly string[]): Table | View | undefined {
    const local = this.engine.tables.lookup(name);
    return (
      local ??
      this.attached.lookup(name) ??
      (name.join('.').toLowerCase() === STDIN && this.engine.files.stdin ? this.read('$file', [STDIN], {}) : undefined)
    );
  }

  read(reader: string, args: readonly unknown[], options: Readonly<Record<string, unknown>>): Table | undefined {
    if (reader === 'query') return this.attached.native(args, options);
    const key = JSON.stringify([reader, args, options], (_, value) =>
      typeof value === 'bigint' ? String(value) : value,
    );
    if (!this.sources.has(key)) this.sources.set(key, this.engine.files.open(reader, args, options));
    return this.sources.get(key)?.table();
  }

  names(): { tables: string[]; readers: string[] } {
    return {
      tables: this.engine.tables.list().map(({ name }) => name),
      readers: [...READERS.keys(), 'query'].filter((name) => !name.startsWith('$')),
    };
  }

  private async newExecution(): Promise<Execution> {
    await this.execution?.close();
    this.throwIfStopped();
    const notify = (notice: string): void => {
      if (!this.notices.has(notice)) this.engine.notify(notice);
      this.notices.add(notice);
    };
    Object.assign(this.statistics, { bytesRead: 0, bytesToRead: 0 });
    this.execution = new Execution(this.engine.environment, this.settings, this.statistics, notify, this.isTimed);
    return this.execution;
  }

  /** Gives what must be done before the next attempt, or throws if there is to be none. */
  private async recover(error: unknown, attempt: Attempt): Promise<Restart['prepare'] | undefined> {
    if (error instanceof Pending) error.ready.catch(() => {});
    this.throwIfStopped();
    if (error instanceof Restart) return error.prepare;
    if (error instanceof Pending) {
      await this.unlessStopped(error.ready);
      return undefined;
    }
    if (error instanceof RangeError && error.message.includes('call stack')) throw tooDeep();
    // A name that is no column yet may also have been taken for an alias, where none is allowed.
    const isAboutNames = error instanceof SluiceError && ['UNKNOWN_NAME', 'INVALID_QUERY'].includes(error.code);
    if (isAboutNames && (await this.findKeys(attempt.execution))) return undefined;
    const isAboutTypes =
      error instanceof SluiceError && ['TYPE_MISMATCH', 'INVALID_VALUE', 'OVERFLOW'].includes(error.code);
    if (!isAboutTypes) throw error;
    // What does not fit the sample's types may fit the real ones, as when a late value makes a column text.
    const operands = error instanceof TypeMismatch ? referencedColumns(error.operands) : undefined;
    const fields = operands?.flatMap(({ id }) => attempt.binding.fields.get(id) ?? []);
    const isSurely = operands?.length === fields?.length && fields?.every(({ isSettled }) => isSettled);
    if (!isSurely && (await this.surveyAll(attempt.execution))) {
      this.conflicts.push(() => error);
      return undefined;
    }
    const suspects = fields ?? (error.code === 'INVALID_VALUE' ? attempt.castFields() : []);
    const notes = await Promise.all(suspects.flatMap(({ typeNote }) => typeNote?.() ?? []));
    throw notes.length > 0 ? Object.assign(error, { hint: [...notes, error.hint ?? ''].join(' ').trim() }) : error;
  }

  /** Tells whether a key past a sample has added a column to some file. */
  private async findKeys(execution: Execution): Promise<boolean> {
    let hasGained = false;
    for (const source of this.sources.values()) {
      if (!source?.mayGainColumns) continue;
      const before = source.layout;
      await source.survey(execution, [], true);
      hasGained ||= source.layout !== before;
    }
    return hasGained;
  }

  /** Tells whether any type has changed. */
  private async surveyAll(execution: Execution): Promise<boolean> {
    let hasChanged = false;
    for (const source of this.sources.values()) {
      const before = source?.layout;
      await source?.survey(execution, [...(before?.columns.keys() ?? [])]);
      hasChanged ||= source?.layout !== before;
    }
    return hasChanged;
  }

  private unlessStopped(promise: Promise<unknown>): Promise<unknown> {
    const { signal } = this.stopped;
    return new Promise((resolve, reject) => {
      const stop = (): void => reject(signal.reason);
      signal.addEventListener('abort', stop);
      if (signal.aborted) stop();
      promise.then(resolve, reject).finally(() => signal.removeEventListener('abort', stop));
    });
  }
}
