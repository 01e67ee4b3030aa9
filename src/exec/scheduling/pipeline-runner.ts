import type { Settings } from '../../values/descriptors.js';
import { SLACK } from '../../values/text.js';
import { type Batch, NO_ROWS } from '../data/batch.js';
import { Arena } from '../memory/arena.js';
import { Workspace } from '../memory/workspace.js';
import { build, type Context, type Parcel, type Piece, type Sink, type Source, type Step } from '../pipeline.js';
import {
  type Assignment,
  type Failure,
  type OperatorTally,
  type Output,
  type PipelineSpec,
  type Progress,
  toFailure,
} from './messages.js';

const MOST_UNREAD_BYTES = 1 << 23;
const SMALLEST_SHARED_PARCEL = 1 << 13;

/** The step that EXPLAIN ANALYZE puts after each operator. The runner does its counting. */
export const ROW_COUNTER = 'count rows';

/** One thread's copy of a pipeline, and its queue of tasks. A task can stop after any batch and go on later. */
export class PipelineRunner implements Context {
  readonly settings: Settings;
  readonly batchRows: number;
  readonly arena: Arena;
  readonly queue: Assignment[] = [];
  readonly tallies = new Map<number, OperatorTally>();
  taskIndex = 0;
  unreadBytes = 0;
  private readonly branches: Source<unknown>[] = [];
  private readonly closers: (() => void)[] = [];
  private sink: Sink | undefined;
  private current: Iterator<unknown> | undefined;
  private outputs: Output[] = [];
  private lastReport: unknown;
  private isWaiting = false;
  private hasFailed = false;

  constructor(
    private readonly id: number,
    private readonly spec: PipelineSpec,
    private readonly wake: () => void,
  ) {
    this.settings = spec.settings;
    this.batchRows = spec.batchRows;
    this.arena = new Arena(spec.arena);
  }

  get canRun(): boolean {
    const isHeldBack = this.unreadBytes > Math.min(MOST_UNREAD_BYTES, this.spec.workLimit / 2);
    return this.queue.length > 0 && !isHeldBack && !this.isWaiting && !this.hasFailed;
  }

  /** Works on the oldest task until it ends, must wait, or the time is up. */
  run(until: number): Progress | undefined {
    let isDone = false;
    let failure: Failure | undefined;
    try {
      this.current ??= this.begin(this.queue[0]);
      do isDone = this.current.next().done === true;
      while (!isDone && this.canRun && performance.now() < until);
      if (!isDone) this.sink?.pause?.();
    } catch (error) {
      failure = toFailure(error);
      this.hasFailed = true;
    }
    if (isDone) {
      this.queue.shift();
      this.current = undefined;
    }
    const outputs = this.outputs;
    if (!isDone && !failure && outputs.length === 0) return undefined;
    this.outputs = [];
    return { kind: 'progress', pipeline: this.id, outputs, report: this.lastReport, isDone, failure };
  }

  close(): void {
    this.current?.return?.();
    for (const action of this.closers) action();
  }

  workspace(): Workspace {
    return new Workspace(this.arena, this.id, this.spec.workLimit);
  }

  emit(value: unknown): void {
    this.outputs.push({ value, bytes: 0 });
  }

  emitParcel(source: Uint8Array, rows: number): void {
    const size = source.length + SLACK;
    const data = (size >= SMALLEST_SHARED_PARCEL && this.arena.allocate(size, this.id)) || new Uint8Array(size);
    data.set(source);
    this.outputs.push({ value: { data, length: source.length, rows } satisfies Parcel, bytes: size });
    this.unreadBytes += size;
  }

  report(report: unknown): void {
    this.lastReport = report;
  }

  *wait<T>(promise: Promise<T>): Generator<Batch, T> {
    let outcome!: PromiseSettledResult<T>;
    this.isWaiting = true;
    void Promise.allSettled([promise]).then(([settled]) => {
      outcome = settled;
      this.isWaiting = false;
      this.wake();
    });
    yield NO_ROWS;
    if (outcome.status === 'rejected') throw outcome.reason;
    return outcome.value;
  }

  onClose(action: () => void): void {
    this.closers.push(action);
  }

  private *begin({ index, branch, task }: Assignment): Generator<unknown> {
    this.taskIndex = index;
    this.lastReport = undefined;
    this.sink ??= build<Sink>(this.spec.sink, this);
    const sink = this.sink;
    if (branch === undefined) {
      yield* this.timed(this.spec.sink, () => sink.finish?.() ?? [])(undefined);
      return;
    }
    this.branches[branch] ??= this.buildBranch(
      this.spec.branches[branch].source,
      this.spec.branches[branch].steps,
      sink,
    );
    yield* this.branches[branch](task);
    sink.endTask?.();
  }

  private buildBranch(sourcePiece: Piece, stepPieces: readonly Piece[], sink: Sink): Source<unknown> {
    const source = this.timed(sourcePiece, build<Source<unknown>>(sourcePiece, this));
    function* intoSink(batch: Batch): Generator<Batch> {
      sink.push(batch);
      for (const _ of sink.relieve?.() ?? []) yield NO_ROWS;
      yield NO_ROWS;
    }
    const steps = [
      ...stepPieces.map((piece) =>
        piece.name === ROW_COUNTER ? this.counter(piece) : this.timed(piece, build<Step>(piece, this)),
      ),
      this.timed(this.spec.sink, intoSink),
    ];
    return (task) => through(source(task), steps);
  }

  private tally({ operator = 0 }: Piece): OperatorTally {
    if (!this.tallies.has(operator)) this.tallies.set(operator, { rows: 0, milliseconds: 0 });
    return this.tallies.get(operator) as OperatorTally;
  }

  private counter(piece: Piece): Step {
    const tally = this.tally(piece);
    return (batch) => {
      tally.rows += batch.count;
      return [batch];
    };
  }

  private timed<In, Out>(piece: Piece, work: (input: In) => Iterable<Out>): (input: In) => Iterable<Out> {
    if (!this.spec.isTimed) return work;
    const tally = this.tally(piece);
    return function* (input) {
      let since = performance.now();
      for (const result of work(input)) {
        tally.milliseconds += performance.now() - since;
        yield result;
        since = performance.now();
      }
      tally.milliseconds += performance.now() - since;
    };
  }
}

/** Pushes each batch through the steps, depth first. It yields whenever a batch has been used up, and nothing else. */
function* through(batches: Iterable<Batch>, steps: readonly Step[]): Generator<Batch> {
  const open = [batches[Symbol.iterator]()];
  try {
    while (open.length > 0) {
      const next = open[open.length - 1].next();
      if (next.done) open.pop();
      else if (next.value.count === 0) yield NO_ROWS;
      else open.push(steps[open.length - 1](next.value)[Symbol.iterator]());
    }
  } finally {
    for (const iterator of open.reverse()) iterator.return?.();
  }
}
