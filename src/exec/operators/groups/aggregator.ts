import { type Column, newColumn, siteOf } from '../../../plan/expressions.js';
import type { AggregateCall } from '../../../plan/relations.js';
import { aggregateOverload } from '../../../plan/typing.js';
import { type Accumulator, type Settings, States } from '../../../values/descriptors.js';
import { unpackValue } from '../../../values/packing.js';
import type { Bytes } from '../../../values/text.js';
import { BYTEA, DOUBLE, type Value } from '../../../values/types.js';
import {
  type MergeLoop,
  mergeLoop,
  type PlacedCall,
  type ResultLoop,
  resultLoop,
  type UpdateLoop,
  updateLoop,
} from '../../codegen/loops.js';
import { Batch } from '../../data/batch.js';
import type { RowWriter } from '../../data/row-writer.js';
import { RowLayout, RowReader } from '../../data/rows.js';
import { TextVector, type Vector, vectorFor } from '../../data/vectors.js';
import type { Workspace } from '../../memory/workspace.js';
import type { Context } from '../../pipeline.js';
import { typesOf } from '../row-steps.js';
import type { Partitioner } from '../storage.js';
import { FIRST_GROUP, GroupTable, type GroupUser } from './group-table.js';
import { orderedAccumulator } from './ordered-accumulator.js';

export interface GroupingSpec {
  readonly columns: readonly Column[];
  readonly keys: readonly Column[];
  readonly calls: readonly AggregateCall[];
}

function accumulatorOf(call: AggregateCall, settings: Settings): Accumulator {
  const accumulator = aggregateOverload(call).implement(siteOf(call.args, settings), call.column.type);
  return call.order.length > 0 ? orderedAccumulator(accumulator, call.order, call.args.length) : accumulator;
}

/** A partial result is a row too: the keys, the states' extras packed into one field, and the states' numbers. */
export function partialColumns({ keys, calls }: GroupingSpec, settings: Settings): Column[] {
  const width = calls.reduce((sum, call) => sum + accumulatorOf(call, settings).width, 0);
  return [...keys, newColumn('extras', BYTEA), ...Array.from({ length: width }, () => newColumn('state', DOUBLE))];
}

function doublesOver({ buffer }: Bytes): Float64Array {
  return new Float64Array(buffer.buffer, buffer.byteOffset, buffer.length >> 3);
}

/** Groups and their running states, fed with input rows or with the partial results of other aggregators. */
export class Aggregator {
  readonly layout: RowLayout;
  private readonly workspace: Workspace;
  private readonly table: GroupTable;
  private readonly calls: readonly PlacedCall[];
  private readonly keyPositions: readonly number[];
  private readonly states = new States(new Float64Array(0));
  private readonly other = new States(new Float64Array(0));
  private readonly noExtras = new TextVector();
  private readonly packedExtras = new TextVector();
  private readonly reader: RowReader;
  private readonly results: readonly Vector[];
  /** Where the states begin and end in a row, counted in doubles. */
  private readonly firstState: number;
  private readonly endOfStates: number;
  private statesOf: Bytes | undefined;
  private update: UpdateLoop | undefined;
  private mergeStates: MergeLoop | undefined;
  private finish: ResultLoop | undefined;

  constructor(
    private readonly spec: GroupingSpec,
    private readonly context: Context,
  ) {
    this.layout = new RowLayout(typesOf({ columns: partialColumns(spec, context.settings) }));
    this.workspace = context.workspace();
    this.table = new GroupTable(this.layout, this.workspace);
    this.reader = new RowReader(this.layout);
    this.keyPositions = spec.keys.map((key) => spec.columns.findIndex(({ id }) => id === key.id));
    this.results = spec.calls.map(({ column }) => vectorFor(column.type));
    this.endOfStates = this.layout.fixedSize / 8;
    this.firstState = (this.layout.slots[spec.keys.length + 1] ?? this.layout.fixedSize) / 8;
    let at = this.firstState;
    this.calls = spec.calls.map((call) => {
      const accumulator = accumulatorOf(call, context.settings);
      at += accumulator.width;
      return { call, accumulator, at: at - accumulator.width };
    });
  }

  get groupCount(): number {
    return this.table.count;
  }

  get isFull(): boolean {
    // Extras live on the collected heap, where they take about twice what they hold.
    return this.table.isFull(this.context.batchRows) || this.workspace.isFull(2 * this.states.extraBytes);
  }

  clear(): void {
    this.table.clear();
    this.states.extras = [];
    this.states.extraBytes = 0;
  }

  add(batch: Batch): void {
    this.update ??= updateLoop(this.calls, this.spec.columns, this.context.settings);
    const { update } = this;
    this.find(batch.vectors(this.keyPositions), batch.count, (groups, from, to) =>
      update(batch, groups, this.currentStates(), from, to),
    );
  }

  /** Adds partial results, which lie in `bytes` at `rows`. */
  merge(batch: Batch, bytes: Bytes, rows: Int32Array): void {
    const keyCount = this.spec.keys.length;
    const { other } = this;
    other.numbers = doublesOver(bytes);
    other.extras = [];
    const extras = batch.vector(keyCount) as TextVector;
    for (let i = 0; i < batch.count; i++) {
      if (extras.starts[i] < 0) continue;
      const pairs = unpackValue(extras.bytes, extras.starts[i]) as Value[];
      for (let k = 0; k < pairs.length; k += 2) other.extras[(rows[i] >> 3) + (pairs[k] as number)] = pairs[k + 1];
    }
    const keys = this.spec.keys.map((_, i) => batch.vector(i));
    this.mergeStates ??= mergeLoop(this.calls);
    const { mergeStates } = this;
    this.find(keys, batch.count, (groups, from, to) =>
      mergeStates(this.currentStates(), groups, other, rows, from, to),
    );
  }

  /** Without keys there is one group, even for no rows. */
  ensureGroup(): void {
    this.find([], 1);
  }

  /** Writes the partial results, yielding after each batch of them. */
  *writePartials(writer: RowWriter, partitioner: Partitioner): Generator<void> {
    for (const batch of this.groups()) {
      const { count } = batch;
      if (this.states.extras.length === 0) writer.copy(this.table.rows, this.reader.rows, count, partitioner(batch));
      else writer.write(batch.vectors().with(this.spec.keys.length, this.packExtras(count)), count, partitioner(batch));
      yield;
    }
  }

  *finals(): Generator<Batch> {
    for (const { count, columns } of this.groups()) {
      this.finish ??= resultLoop(this.calls);
      this.finish(this.currentStates(), this.reader.rows, count, this.results);
      yield new Batch(count, [...columns.slice(0, this.spec.keys.length), ...this.results]);
    }
  }

  private groups(): Iterable<Batch> {
    return this.reader.batches(this.table.rows, FIRST_GROUP, this.table.end, this.context.batchRows);
  }

  private find(keys: readonly Vector[], count: number, use?: GroupUser): void {
    if (this.noExtras.starts.length < count) {
      this.noExtras.reset(count);
      this.noExtras.starts.fill(-1);
      this.noExtras.ends.fill(-1);
    }
    this.table.find([...keys, this.noExtras], keys.length, count, use);
  }

  /** The table's rows move when it grows. */
  private currentStates(): States {
    if (this.statesOf !== this.table.rows) {
      this.statesOf = this.table.rows;
      this.states.numbers = doublesOver(this.table.rows);
    }
    return this.states;
  }

  private packExtras(count: number): TextVector {
    this.packedExtras.reset(count);
    for (let i = 0; i < count; i++) {
      const pairs: Value[] = [];
      for (let at = this.firstState; at < this.endOfStates; at++) {
        const extra = this.states.extras[(this.reader.rows[i] >> 3) + at];
        if (extra !== undefined) pairs.push(at, extra);
      }
      this.packedExtras.setPacked(i, pairs.length > 0 ? pairs : null);
    }
    return this.packedExtras;
  }
}
