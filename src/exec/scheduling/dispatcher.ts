import { SluiceError } from '../../values/errors.js';
import type { Branch, Feed, Parcel } from '../pipeline.js';
import {
  type Assignment,
  fromFailure,
  type OperatorTally,
  type Output,
  type PipelineSpec,
  type Reply,
} from './messages.js';
import type { LaneLink, LaneListener, Pool } from './pool.js';

/** Enough to keep a lane busy while the coordinator's own thread takes a turn. */
const TASKS_PER_LANE = 3;
const UNREAD_TASKS_PER_LANE = 16;
const LONGEST_STRETCH_MILLISECONDS = 4;
const FOREVER_MILLISECONDS = 2 ** 30;

interface RunningTask {
  readonly lane: LaneLink;
  readonly feed: Feed | undefined;
  readonly task: unknown;
  readonly outputs: Output[];
  hasNews: boolean;
  isDone: boolean;
  report?: unknown;
  error?: unknown;
}

/** Lets one waiter sleep until something has changed. */
class Signal {
  private resolve: (() => void) | undefined;

  changed(): Promise<void> {
    return new Promise((resolve) => {
      this.resolve = resolve;
    });
  }

  notify(): void {
    this.resolve?.();
    this.resolve = undefined;
  }
}

/** Runs one pipeline: hands its tasks to lanes, and gives their outputs back in task order. */
export class Dispatcher implements LaneListener {
  private readonly id: number;
  /** Tasks whose outputs are not all read, in order. */
  private readonly unread: RunningTask[] = [];
  /** Each opened lane's unfinished tasks, in order. */
  private readonly unfinished = new Map<LaneLink, RunningTask[]>();
  private readonly forReader = new Signal();
  private readonly forFeeder = new Signal();
  private readonly forCloser = new Signal();
  private nextIndex = 0;
  private isFed = false;
  private feedError: unknown;
  private stopReason: unknown;
  private closing: Promise<void> | undefined;

  constructor(
    private readonly pool: Pool,
    private readonly lanes: readonly LaneLink[],
    private readonly mayStartLocally: boolean,
    private readonly spec: PipelineSpec,
    private readonly branches: readonly Branch[],
    private readonly onTallies: (tallies: ReadonlyMap<number, OperatorTally>) => void,
  ) {
    this.id = pool.newOwner();
  }

  async *outputs(): AsyncGenerator<unknown> {
    this.pool.listen(this.id, this);
    void this.feed();
    let since = performance.now();
    while (await this.until(() => (this.unread.length > 0 ? this.unread[0].hasNews : this.isFed))) {
      const running = this.unread[0];
      const confirm = (isDone: boolean): unknown =>
        running.feed?.confirm?.(running.task, running.report as never, isDone);
      await confirm(false);
      while (running.outputs.length > 0) {
        if (performance.now() - since > LONGEST_STRETCH_MILLISECONDS) {
          await new Promise(setImmediate);
          since = performance.now();
        }
        this.throwIfStopped();
        const { value, bytes } = running.outputs.shift() as Output;
        yield value;
        this.throwIfStopped();
        if (bytes === 0) continue;
        this.pool.arena.free((value as Parcel).data);
        running.lane.send({ kind: 'read', pipeline: this.id, bytes });
      }
      if (running.error) throw running.error;
      running.hasNews = false;
      if (!running.isDone) continue;
      await confirm(true);
      this.unread.shift();
      this.forFeeder.notify();
    }
    if (this.feedError) throw this.feedError;
  }

  /** Ends when no lane touches the pipeline's memory any more. A reader that is still waiting gets `reason`. */
  close(reason: unknown = new SluiceError('CLOSED', 'the query was closed')): Promise<void> {
    this.stop(reason);
    this.closing ??= this.closeLanes();
    return this.closing;
  }

  hear(lane: LaneLink, reply: Reply): void {
    if (reply.kind === 'closed') {
      this.onTallies(reply.tallies);
      this.unfinished.delete(lane);
      this.forCloser.notify();
    } else if (reply.kind === 'progress') {
      const tasks = this.unfinished.get(lane) as RunningTask[];
      const running = tasks[0];
      running.outputs.push(...reply.outputs);
      Object.assign(running, { hasNews: true, isDone: reply.isDone, report: reply.report });
      if (reply.failure) running.error = fromFailure(reply.failure);
      if (reply.isDone) tasks.shift();
      this.forReader.notify();
    }
    this.forFeeder.notify();
  }

  lose(lane: LaneLink, cause: Error): void {
    if (!this.lanes.includes(lane)) return;
    this.unfinished.delete(lane);
    this.stop(new SluiceError('INTERNAL', `a worker thread ended: ${cause.message}`, {}, { cause }));
    this.forCloser.notify();
  }

  private stop(reason: unknown): void {
    this.stopReason ??= reason;
    this.forReader.notify();
    this.forFeeder.notify();
  }

  private throwIfStopped(): void {
    if (this.stopReason) throw this.stopReason;
  }

  /** Waits for a condition, and tells whether there is a task to read. */
  private async until(condition: () => boolean): Promise<boolean> {
    while (!this.stopReason && !condition()) await this.keptAlive(this.forReader);
    this.throwIfStopped();
    return this.unread.length > 0;
  }

  /** Workers never keep the process alive, so that a forgotten cursor does not; waiting for one must. */
  private async keptAlive(signal: Signal): Promise<void> {
    const timer = setTimeout(() => {}, FOREVER_MILLISECONDS);
    await signal.changed();
    clearTimeout(timer);
  }

  private async closeLanes(): Promise<void> {
    for (const lane of [...this.unfinished.keys()]) lane.send({ kind: 'close', pipeline: this.id });
    while (this.unfinished.size > 0) await this.keptAlive(this.forCloser);
    this.pool.listen(this.id, undefined);
    this.pool.arena.freeAll(this.id);
  }

  private async feed(): Promise<void> {
    const allHaveEnded = (): boolean => [...this.unfinished.values()].every((tasks) => tasks.length === 0);
    try {
      for (const [branch, { feed, waits }] of this.branches.entries()) {
        if (waits) await this.whenFeeder(allHaveEnded);
        for await (const task of feed.tasks()) {
          this.assign(await this.whenFeeder(() => this.freeLane()), { index: this.nextIndex++, branch, task }, feed);
        }
      }
      this.throwIfStopped();
      for (const lane of this.unfinished.keys()) this.assign(lane, { index: this.nextIndex }, undefined);
    } catch (error) {
      this.feedError = error;
    }
    this.isFed = true;
    this.forReader.notify();
  }

  private async whenFeeder<T>(attempt: () => T | undefined | false): Promise<T> {
    for (;;) {
      this.throwIfStopped();
      const result = attempt();
      if (result) return result;
      await this.forFeeder.changed();
    }
  }

  private freeLane(): LaneLink | undefined {
    if (this.unread.length >= UNREAD_TASKS_PER_LANE * this.lanes.length) return undefined;
    // The first rows should not wait for threads to start.
    if (this.nextIndex === 0 && this.mayStartLocally && !this.lanes.some((lane) => lane.isReady))
      return this.pool.local;
    const load = (lane: LaneLink): number => (lane.isReady ? (this.unfinished.get(lane)?.length ?? 0) : TASKS_PER_LANE);
    const idlest = this.lanes.reduce((best, lane) => (load(lane) < load(best) ? lane : best));
    return load(idlest) < TASKS_PER_LANE ? idlest : undefined;
  }

  private assign(lane: LaneLink, assignment: Assignment, feed: Feed | undefined): void {
    this.throwIfStopped();
    if (!this.unfinished.has(lane)) {
      lane.send({ kind: 'open', pipeline: this.id, spec: this.spec });
      this.unfinished.set(lane, []);
    }
    const running = { lane, feed, task: assignment.task, outputs: [], hasNews: false, isDone: false };
    this.unread.push(running);
    this.unfinished.get(lane)?.push(running);
    lane.send({ kind: 'run', pipeline: this.id, assignment });
  }
}
