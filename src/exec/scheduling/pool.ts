import type { Worker } from 'node:worker_threads';
import { Arena } from '../memory/arena.js';
import { tuneCompilerForOneRun } from './compiler-tuning.js';
import { Lane } from './lane.js';
import type { Reply, Request } from './messages.js';

export interface PoolOptions {
  readonly threads: number;
  readonly memory: number;
  readonly workerFile: () => string;
  /** The calling thread takes its share of large work too. Right for a command, wrong for a service. */
  readonly usesCallingThread: boolean;
}

export interface LaneListener {
  hear(lane: LaneLink, reply: Reply): void;
  /** The lane's thread has ended, with whatever it was doing. */
  lose(lane: LaneLink, cause: Error): void;
}

/** The coordinator's end of a lane. */
export interface LaneLink {
  isReady: boolean;
  send(request: Request): void;
}

/** Lanes make little garbage, and by default each would let 48 MB of it gather. */
const WORKER_LIMITS = { maxYoungGenerationSizeMb: 6 };
const IDLE_MILLISECONDS = 30_000;
/** Below this, starting threads takes longer than the work. */
const WORTH_STARTING_THREADS = 8 << 20;
const WORTH_RUNNING_THREADS = 1 << 20;
const LEAST_MEMORY_PER_THREAD = 16 << 20;

/** A handle's threads and memory. Both are taken when first needed and given back after a while of idleness. */
export class Pool {
  readonly threads: number;
  private readonly workers = new Map<LaneLink, Worker>();
  private readonly listeners = new Map<number, LaneListener>();
  readonly local: LaneLink;
  private currentArena: Arena | undefined;
  private isTuned = false;
  private users = 0;
  private lastId = 0;
  private idleTimer: NodeJS.Timeout | undefined;

  constructor(private readonly options: PoolOptions) {
    this.threads = Math.min(options.threads, Math.max(2, Math.floor(options.memory / LEAST_MEMORY_PER_THREAD)));
    const lane = new Lane((reply) => this.hear(this.local, reply));
    this.local = { isReady: true, send: (request) => lane.receive(request) };
  }

  get arena(): Arena {
    this.currentArena ??= Arena.create(this.options.memory);
    return this.currentArena;
  }

  /** What one operator may work in on one thread. A pipeline has up to two such, and they share half of the budget. */
  get workLimit(): number {
    return Math.min(2 ** 30, Math.max(1024, Math.floor(this.options.memory / (4 * this.threads))));
  }

  /** A number for a pipeline or a store, which also marks its pages in the arena. */
  newOwner(): number {
    this.lastId = (this.lastId % (2 ** 31 - 1)) + 1;
    return this.lastId;
  }

  /** A query holds the pool from its start to its end. */
  hold(): void {
    this.users++;
  }

  letGo(): void {
    if (--this.users > 0) return;
    this.idleTimer ??= setTimeout(() => this.users === 0 && this.close(), IDLE_MILLISECONDS).unref();
    this.idleTimer.refresh();
  }

  lanesFor(bytes: number): LaneLink[] {
    if (bytes < (this.workers.size > 0 ? WORTH_RUNNING_THREADS : WORTH_STARTING_THREADS)) return [this.local];
    this.startWorkers();
    return [...(this.options.usesCallingThread ? [this.local] : []), ...this.workers.keys()];
  }

  startWorkers(): void {
    while (this.workers.size < this.threads - (this.options.usesCallingThread ? 1 : 0)) this.startWorker();
    this.tuneCompiler();
  }

  listen(pipeline: number, listener: LaneListener | undefined): void {
    if (listener) this.listeners.set(pipeline, listener);
    else this.listeners.delete(pipeline);
  }

  async close(): Promise<void> {
    clearTimeout(this.idleTimer);
    this.idleTimer = undefined;
    this.currentArena = undefined;
    const workers = [...this.workers.values()];
    this.workers.clear();
    await Promise.all(workers.map((worker) => worker.terminate()));
  }

  private hear(lane: LaneLink, reply: Reply): void {
    if (reply.kind !== 'ready') this.listeners.get(reply.pipeline)?.hear(lane, reply);
    else {
      lane.isReady = true;
      this.tuneCompiler();
      for (const listener of this.listeners.values()) listener.hear(lane, reply);
    }
  }

  private lose(lane: LaneLink, cause: Error): void {
    this.workers.delete(lane);
    for (const listener of [...this.listeners.values()]) listener.lose(lane, cause);
  }

  private tuneCompiler(): void {
    if (this.isTuned || !this.options.usesCallingThread || [...this.workers.keys()].some((lane) => !lane.isReady))
      return;
    this.isTuned = true;
    tuneCompilerForOneRun();
  }

  private startWorker(): void {
    const { Worker } = process.getBuiltinModule('node:worker_threads');
    // A spill file outlives the thread that opened it, and the parent's flags may name a script of their own.
    const worker = new Worker(this.options.workerFile(), {
      trackUnmanagedFds: false,
      execArgv: [],
      resourceLimits: WORKER_LIMITS,
    });
    const lane: LaneLink = { isReady: false, send: (request) => worker.postMessage(request) };
    let cause = new Error('it was stopped');
    worker.on('message', (reply: Reply) => this.hear(lane, reply));
    worker.on('error', (error) => {
      cause = error;
    });
    // A lost message would leave a task without its end, or give that end to the next task.
    worker.on('messageerror', (error) => {
      cause = error;
      worker.removeAllListeners('message');
      void worker.terminate();
    });
    worker.on('exit', () => this.lose(lane, cause));
    worker.unref();
    this.workers.set(lane, worker);
  }
}
