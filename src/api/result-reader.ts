import { parcelsOf, skipAtSource, sliceParcel } from '../exec/operators/parcels.js';
import type { Parcel } from '../exec/pipeline.js';
import { type Column, isVolatile } from '../plan/expressions.js';
import { columnsOf, type Relation } from '../plan/relations.js';
import { containsNode, exprsOf } from '../plan/traversal.js';
import type { QueryOptions } from './options.js';
import type { Attempt, Query } from './query.js';
import { RowBuilder } from './row-builder.js';
import type { Task } from './statements.js';

/** An attempt has begun: what earlier ones gave and was not handed out is void. */
interface Beginning {
  readonly columns: readonly Column[];
  /** How many leading rows the source has dropped by itself. */
  readonly skipped: number;
}

/** Whether a second run gives the same rows in the same order. */
function isRepeatable(plan: Relation): boolean {
  const mayRestartLate = containsNode(
    plan,
    (node) => node.kind === 'union' || (node.kind === 'join' && node.method !== undefined),
  );
  return !containsNode(plan, (node) => exprsOf(node).some(isVolatile) || (mayRestartLate && node.kind === 'aggregate'));
}

/** A statement's rows, forward only. If the query must start again, it goes on after the rows that were handed out. */
export class ResultReader {
  columns: readonly Column[] = [];
  /** How many rows were handed out or skipped. */
  position = 0;
  hasEnded = false;
  private readonly events: AsyncGenerator<Beginning | Parcel>;
  private readonly wide: boolean[] = [];
  private builder: RowBuilder | undefined;
  /** The rest of the last parcel, and the number of its first row. */
  private parcel: Parcel | undefined;
  private next = 0;
  private skipTo = 0;
  private hasHandedOut = false;

  constructor(
    readonly query: Query,
    task: Task,
    private readonly options: QueryOptions,
    /** One that hands out everything at once need not go by the sample to choose between numbers and strings. */
    private readonly readsAll = false,
  ) {
    this.events = query.run((attempt) => this.attempt(attempt, task));
  }

  async fetch(count: number): Promise<unknown[]> {
    let rows: unknown[] = [];
    const onRestart = (): void => {
      rows = [];
    };
    while (rows.length < count && (await this.arrive(() => this.position + rows.length, onRestart))) {
      this.builder ??= new RowBuilder(this.columns, this.wide, this.options, this.query.settings);
      const parcel = this.parcel as Parcel;
      if (!this.hasHandedOut && rows.length === 0 && count < parcel.rows) this.builder.inspect(parcel);
      this.builder.build(this.take(count - rows.length), rows, !this.hasHandedOut);
    }
    this.position += rows.length;
    this.hasHandedOut ||= rows.length > 0;
    return rows;
  }

  /** Tells how many rows there were to skip. */
  async skip(count: number): Promise<number> {
    const from = this.position;
    this.skipTo = from + count;
    await this.arrive(() => this.skipTo);
    this.position = Math.min(this.skipTo, this.next);
    return this.position - from;
  }

  /** The next rows as they are encoded, valid until the next call; nothing at the end. */
  async nextParcel(): Promise<Parcel | undefined> {
    if (!(await this.arrive(() => this.position))) return undefined;
    const parcel = this.take(Number.POSITIVE_INFINITY);
    this.position += parcel.rows;
    this.hasHandedOut = true;
    return parcel;
  }

  /** Whether there is another row. Without one, the query has closed. */
  hasMore(): Promise<boolean> {
    return this.arrive(() => this.position);
  }

  async close(): Promise<void> {
    this.hasEnded = true;
    this.parcel = undefined;
    await this.query.close();
    await this.events.return(undefined);
  }

  private async *attempt(attempt: Attempt, task: Task): AsyncGenerator<Beginning | Parcel> {
    if (attempt.conflict && this.hasHandedOut) throw attempt.conflict;
    const plan = attempt.plan(await task(attempt));
    const columns = columnsOf(plan);
    if (!this.readsAll && !isRepeatable(plan)) await attempt.confirmTypes(plan);
    if (!this.hasHandedOut)
      for (const [i, { id }] of columns.entries())
        this.wide[i] = !this.readsAll && attempt.binding.fields.get(id)?.isWide === true;
    const { operation, stream } = await attempt.open(plan);
    yield { columns, skipped: await skipAtSource(stream, Math.max(this.position, this.skipTo)) };
    yield* parcelsOf(operation, stream);
  }

  /** Moves on until the parcel begins with the row of this number, and tells whether there is one. */
  private async arrive(wanted: () => number, onRestart?: () => void): Promise<boolean> {
    while (!this.hasEnded) {
      if (this.parcel) {
        // A query that was stopped has given back the parcel's memory.
        this.query.throwIfStopped();
        if (this.next >= wanted()) return true;
        this.take(wanted() - this.next);
        continue;
      }
      const { done, value } = await this.events.next();
      if (done) this.hasEnded = true;
      else if ('data' in value) this.parcel = value;
      else {
        this.columns = value.columns;
        this.next = value.skipped;
        this.builder = undefined;
        onRestart?.();
      }
    }
    return false;
  }

  private take(most: number): Parcel {
    const parcel = this.parcel as Parcel;
    const count = Math.min(most, parcel.rows);
    const taken = sliceParcel(parcel, 0, count);
    this.parcel =
      count < parcel.rows
        ? { data: parcel.data.subarray(taken.length), length: parcel.length - taken.length, rows: parcel.rows - count }
        : undefined;
    this.next += count;
    return taken;
  }
}
