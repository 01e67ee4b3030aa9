import type { Relation } from '../plan/relations.js';
import type { Settings } from '../values/descriptors.js';
import { SluiceError } from '../values/errors.js';
import { Store } from './memory/store.js';
import { bytesOf, type Piece, type Resource, type Stream } from './pipeline.js';
import { Dispatcher } from './scheduling/dispatcher.js';
import type { OperatorTally } from './scheduling/messages.js';
import type { Pool } from './scheduling/pool.js';

/** Sizes that never change an answer. Tests make them tiny to cross every boundary. */
export interface Tuning {
  readonly batchRows: number;
  /** How much of a file one task reads. */
  readonly rangeBytes: number;
  /** Even the smallest work goes to all threads. */
  readonly alwaysParallel: boolean;
}

export const DEFAULT_TUNING: Tuning = {
  batchRows: 4096,
  rangeBytes: 4 << 20,
  alwaysParallel: false,
};

export interface Environment {
  readonly pool: Pool;
  readonly tempDir: string;
  readonly tuning: Tuning;
}

export interface Statistics {
  /** Bytes of files that scans have gone through. */
  bytesRead: number;
  /** Bytes that the scans begun so far have in all. */
  bytesToRead: number;
  bytesSpilled: number;
}

/**
 * Thrown when a source finds that it is not as it was taken to be. `prepare` learns the truth; then the query starts
 * again. It gives an error where rows that were already handed out would have been different.
 */
export class Restart extends Error {
  constructor(readonly prepare: (execution: Execution) => Promise<SluiceError | undefined>) {
    super('the query must start again');
  }
}

/** One run of a plan. It owns every pipeline and store of that run, so that closing it leaves nothing behind. */
export class Execution {
  /** Rows and time for each operator, when the run is timed. */
  readonly tallies = new Map<number, OperatorTally>();
  private readonly operators = new Map<Relation, number>();
  private readonly dispatchers = new Set<Dispatcher>();
  private readonly resources = new Set<Resource>();
  private closing: Promise<void> | undefined;
  private stopReason: unknown;

  constructor(
    readonly environment: Environment,
    readonly settings: Settings,
    readonly statistics: Statistics,
    readonly notify: (notice: string) => void,
    readonly isTimed = false,
  ) {
    environment.pool.hold();
  }

  get workLimit(): number {
    return this.environment.pool.workLimit;
  }

  operatorNumber(node: Relation): number {
    if (!this.operators.has(node)) this.operators.set(node, this.operators.size + 1);
    return this.operators.get(node) as number;
  }

  /** The resource, to be released once: by whoever is done with it first, or else when the run closes. */
  own(resource: Resource): Resource {
    const once: Resource = { release: () => (this.resources.delete(once) ? resource.release() : undefined) };
    this.resources.add(once);
    if (this.stopReason) {
      void once.release();
      throw this.stopReason;
    }
    return once;
  }

  newStore(): { store: Store; resource: Resource } {
    const { pool, tempDir } = this.environment;
    const store = Store.create(pool.arena, pool.newOwner(), tempDir);
    const release = (): void => {
      this.statistics.bytesSpilled += store.spilledBytes;
      store.release();
    };
    return { store, resource: this.own({ release }) };
  }

  throwIfStopped(): void {
    if (this.stopReason) throw this.stopReason;
  }

  /** Runs a stream into a sink, and gives what the sink emits, in the order of the rows. */
  async *outputs<Output>(stream: Stream, sink: Piece, options: { isSerial?: boolean } = {}): AsyncGenerator<Output> {
    this.throwIfStopped();
    const { pool, tuning } = this.environment;
    const lanes = pool.lanesFor(tuning.alwaysParallel ? Number.POSITIVE_INFINITY : bytesOf(stream));
    const spec = {
      branches: stream.branches.map(({ source, steps }) => ({ source, steps })),
      sink,
      settings: this.settings,
      arena: pool.arena.memory,
      batchRows: tuning.batchRows,
      workLimit: pool.workLimit,
      isTimed: this.isTimed,
    };
    const dispatcher = new Dispatcher(
      pool,
      options.isSerial ? lanes.slice(-1) : lanes,
      !options.isSerial && !tuning.alwaysParallel,
      spec,
      stream.branches,
      (tallies) => this.add(tallies),
    );
    this.dispatchers.add(dispatcher);
    try {
      yield* dispatcher.outputs() as AsyncGenerator<Output>;
    } finally {
      await dispatcher.close();
      this.dispatchers.delete(dispatcher);
      for (const resource of stream.resources) await resource.release();
    }
  }

  /** Stops all work. Whoever is waiting for it gets `reason`. */
  close(reason: unknown = new SluiceError('CLOSED', 'the query was closed')): Promise<void> {
    this.stopReason ??= reason;
    this.closing ??= (async () => {
      await Promise.all([...this.dispatchers].map((dispatcher) => dispatcher.close(reason)));
      await Promise.allSettled([...this.resources].map(async (resource) => resource.release()));
      this.environment.pool.letGo();
    })();
    return this.closing;
  }

  private add(tallies: ReadonlyMap<number, OperatorTally>): void {
    for (const [operator, { rows, milliseconds }] of tallies) {
      const known = this.tallies.get(operator) ?? { rows: 0, milliseconds: 0 };
      this.tallies.set(operator, { rows: known.rows + rows, milliseconds: known.milliseconds + milliseconds });
    }
  }
}
