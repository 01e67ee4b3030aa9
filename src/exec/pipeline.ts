import type { Column } from '../plan/expressions.js';
import type { Settings } from '../values/descriptors.js';
import { SluiceError } from '../values/errors.js';
import type { Batch } from './data/batch.js';
import type { Arena } from './memory/arena.js';
import type { Workspace } from './memory/workspace.js';

// A pipeline is a source, some steps and a sink. It is plain data: each thread builds its own copy from it,
// and then runs the source's small tasks through that copy.

/** What the pieces of a pipeline can use on the thread that runs them. */
export interface Context {
  readonly settings: Settings;
  readonly batchRows: number;
  readonly arena: Arena;
  /** The task's place in the order of all rows. */
  taskIndex: number;
  /** Working memory for one operator, given back when the pipeline closes. */
  workspace(): Workspace;
  /** Sends plain data to the coordinator, in order. */
  emit(output: unknown): void;
  /** Sends a copy of some bytes. The pipeline pauses while too many are unread. */
  emitParcel(data: Uint8Array, rows: number): void;
  /** Tells the feed how the current task is going; the last report counts. */
  report(report: unknown): void;
  /** For a source to `yield*`: other pipelines have the thread until the promise settles. */
  wait<T>(promise: Promise<T>): Generator<Batch, T>;
  onClose(action: () => void): void;
}

/** Bytes from a pipeline, with slack after `length`. Valid until the next output is asked for. */
export interface Parcel {
  readonly data: Uint8Array;
  readonly length: number;
  readonly rows: number;
}

export type Source<Task> = (task: Task) => Iterable<Batch>;
export type Step = (batch: Batch) => Iterable<Batch>;

export interface Sink {
  push(batch: Batch): void;
  /** Runs after each push: the place for long work such as a spill, yielding now and then. */
  relieve?(): Iterable<unknown>;
  /** The thread's turn is over: send what a reader may be waiting for. */
  pause?(): void;
  endTask?(): void;
  /** Runs once on each thread that had tasks, yielding now and then. */
  finish?(): Iterable<unknown>;
}

export interface Traits {
  /** One row leaves for each row that enters. */
  readonly keepsRows?: boolean;
  /** It only drops or computes, so trying it on a sample is cheap and leaves no trace. */
  readonly isPure?: boolean;
}

/** A source, step or sink as plain data. */
export interface Piece extends Traits {
  readonly name: string;
  readonly spec: unknown;
  /** The operator whose time it counts as, in EXPLAIN ANALYZE. */
  readonly operator?: number;
}

const builders = new Map<string, (spec: never, context: Context) => unknown>();

function define<Spec>(
  name: string,
  build: (spec: Spec, context: Context) => unknown,
  traits?: Traits,
): (spec: Spec) => Piece {
  builders.set(name, build);
  return (spec) => ({ name, spec, ...traits });
}

type Definer<Built> = <Spec>(
  name: string,
  build: (spec: Spec, context: Context) => Built,
  traits?: Traits,
) => (spec: Spec) => Piece;

/** Each gives a function that describes the piece. Every thread must load the module that defines it. */
export const defineSource: Definer<Source<never>> = define;
export const defineStep: Definer<Step> = define;
export const defineSink: Definer<Sink> = define;

export function build<Built>({ name, spec }: Piece, context: Context): Built {
  const builder = builders.get(name);
  if (!builder) throw new SluiceError('INTERNAL', `this thread has not loaded the pipeline piece ${name}`);
  return builder(spec as never, context) as Built;
}

/** Small tasks spread evenly over the data, each with the index of the real task that it lies in. */
export interface Sample<Task> {
  readonly tasks: readonly { readonly index: number; readonly task: Task }[];
  readonly bytes: number;
}

/** The coordinator's half of a source: it cuts the work into tasks, in the order of their rows. */
export interface Feed<Task = unknown> {
  /** About how many bytes there are to read. Small work starts no thread. */
  readonly bytes: number;
  tasks(): Iterable<Task> | AsyncIterable<Task>;
  /** Called in task order, before a task's first output is used and again at its end. It throws to refuse the task. */
  confirm?(task: Task, report: never, isDone: boolean): void | Promise<void>;
  sample?(count: number): Sample<Task>;
  /** Drops up to `rows` leading rows without decoding them, and tells how many. */
  skip?(rows: number): number | Promise<number>;
}

export interface Branch {
  readonly source: Piece;
  readonly feed: Feed;
  readonly steps: readonly Piece[];
  /** Its tasks start only when all earlier ones have ended. */
  readonly waits?: boolean;
  /** How many times more work than the feed's bytes suggest. */
  readonly effort?: number;
}

/** Rows that are not computed yet: the rows of each branch in turn. It is run once. */
export interface Stream {
  readonly columns: readonly Column[];
  readonly branches: readonly Branch[];
  /** What it reads from, released when it has run. */
  readonly resources: readonly Resource[];
}

export interface Resource {
  release(): void | Promise<void>;
}

/** The resources that the list holds when it is released. */
export function allResources(resources: readonly Resource[]): Resource {
  return {
    async release() {
      for (const resource of resources) await resource.release();
    },
  };
}

export function streamOf<Task>(
  columns: readonly Column[],
  source: Piece,
  feed: Feed<Task>,
  resources: readonly Resource[] = [],
): Stream {
  return { columns, branches: [{ source, feed, steps: [] }], resources };
}

export function withStep(stream: Stream, step: Piece, columns = stream.columns): Stream {
  return {
    ...stream,
    columns,
    branches: stream.branches.map((branch) => ({ ...branch, steps: [...branch.steps, step] })),
  };
}

export function bytesOf(stream: Stream): number {
  return stream.branches.reduce((sum, { feed, effort = 1 }) => sum + feed.bytes * effort, 0);
}
