import { parcelsOf, skipAtSource, sliceParcel } from '../exec/operators/parcels.js';
import type { Parcel } from '../exec/pipeline.js';
import type { TableField } from '../plan/catalog.js';
import { type Column, isVolatile } from '../plan/expressions.js';
import { columnsOf, type Relation } from '../plan/relations.js';
import { containsNode, exprsOf } from '../plan/traversal.js';
import { quoted, SluiceError } from '../values/errors.js';
import type { QueryOptions } from './options.js';
import type { Attempt, Query } from './query.js';
import { RowBuilder } from './row-builder.js';
import type { Task } from './statements.js';

/**
 * A row as an object.
 * @example const [first]: Row[] = await db.query('SELECT 1 AS one');
 */
export type Row = Record<string, unknown>;

/** Who gets the rows: a cursor's caller bit by bit, a caller all at once, or a function inside a cursor. */
type Audience = 'cursor' | 'all at once' | 'function';

/** Checking this many rows of a file before a function sees any costs no noticeable time, and rules out a late error. */
const MOST_ROWS_CONFIRMED_FOR_FUNCTION = 1_000_000;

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

/** Refuses to go on after rows were handed out, unless the new plan gives the same ones and any new column comes last. */
export function checkResumable(plan: Relation, before: readonly Column[], allowsNewColumns: boolean): void {
  const columns = columnsOf(plan);
  const moved = columns.find(({ name }, i) => (i < before.length ? name !== before[i].name : !allowsNewColumns));
  if (!moved && isRepeatable(plan)) return;
  const cause = moved ? `adds the column ${quoted(moved.name)}` : 'changes a type';
  throw new SluiceError('TYPE_CHANGED', `a late row ${cause}, but rows have been handed out already`, {
    column: moved?.name,
    hint: 'Name the columns in the option types, or fetch all the rows in one call.',
  });
}

/** A statement's rows, forward only. If the query must start again, it goes on after the rows that were handed out. */
export class ResultReader {
  columns: readonly Column[] = [];
  /** How many rows were handed out or skipped. */
  position = 0;
  hasEnded = false;
  private readonly events: AsyncGenerator<Beginning | Parcel>;
  /** Which of the columns that rows are built of are strings of digits. */
  private wide: boolean[] = [];
  private unwanted = 0;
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
    private readonly audience: Audience = 'cursor',
  ) {
    this.events = query.run((attempt) => this.attempt(attempt, task));
  }

  get fields(): TableField[] {
    return this.columns.map(({ name, type }, i) => ({ name, type, isWide: this.wide[i - this.unwanted] }));
  }

  /** The rows leave out the first `unwanted` columns, which must be as many in every call. */
  async fetch(count: number, unwanted = 0): Promise<unknown[]> {
    this.wide.splice(0, unwanted - this.unwanted);
    this.unwanted = unwanted;
    let rows: unknown[] = [];
    const onRestart = (): void => {
      rows = [];
    };
    while (rows.length < count && (await this.arrive(() => this.position + rows.length, onRestart))) {
      this.builder ??= new RowBuilder(
        this.columns.slice(unwanted),
        this.wide,
        this.options,
        this.query.settings,
        this.columns.slice(0, unwanted).map(({ type }) => type),
      );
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

  /** As `nextParcel`, but the rows stay. */
  async peek(): Promise<Parcel | undefined> {
    return (await this.arrive(() => this.position)) ? this.parcel : undefined;
  }

  async close(): Promise<void> {
    this.hasEnded = true;
    this.parcel = undefined;
    await this.query.close();
    await this.events.return(undefined);
  }

  private async *attempt(attempt: Attempt, task: Task): AsyncGenerator<Beginning | Parcel> {
    const plan = await attempt.begin(task, this.hasHandedOut);
    const columns = columnsOf(plan);
    // With all the rows at hand, the sample need not choose between numbers and strings.
    const goesBySample = this.audience !== 'all at once';
    if (goesBySample && !isRepeatable(plan)) await attempt.confirmTypes(plan);
    if (this.audience === 'function') await attempt.confirmTypes(plan, MOST_ROWS_CONFIRMED_FOR_FUNCTION);
    if (this.hasHandedOut) checkResumable(plan, this.columns, true);
    else
      this.wide = columns
        .slice(this.unwanted)
        .map(({ id }) => goesBySample && attempt.binding.fields.get(id)?.isWide === true);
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
