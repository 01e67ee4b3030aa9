import { SluiceError } from '../values/errors.js';
import type { Engine } from './engine.js';
import type { Query } from './query.js';

export interface Closable {
  close(): Promise<void>;
}

/**
 * What a cursor reads that outlasts one query, such as a generator's spool. It is made when first bound, and ends when
 * a cursor over it has closed and nothing holds it. Then it is made afresh, unless it can be had only once.
 */
export class LazySource<T extends Closable = Closable> implements Closable {
  /** The query that feeds it, if one does. */
  feeder: Query | undefined;
  private live: T | undefined;
  private holders = 0;
  private isRetiring = false;
  private isSpent = false;

  constructor(
    private readonly engine: Engine,
    private readonly create: () => T,
    /** For what can be had only once: ends it where it was never begun. */
    private readonly discard?: () => Promise<void>,
  ) {}

  use(query: Query): T {
    if (this.isSpent)
      throw new SluiceError('CLOSED', 'these rows can be read only once, and a cursor over them has closed', {
        hint: 'To read them several times, use an array or db.register.',
      });
    if (!query.inputs.has(this)) query.onClose(this.hold());
    query.inputs.add(this);
    this.engine.sources.add(this);
    this.live ??= this.create();
    return this.live;
  }

  /** Gives the function that lets go. */
  hold(): () => Promise<void> {
    this.holders++;
    return async () => {
      if (--this.holders === 0 && this.isRetiring) await this.close();
    };
  }

  async retire(): Promise<void> {
    this.isRetiring = true;
    if (this.holders === 0) await this.close();
  }

  async close(): Promise<void> {
    const { live, isSpent } = this;
    this.live = undefined;
    this.isRetiring = false;
    this.isSpent = this.discard !== undefined;
    this.engine.sources.delete(this);
    if (!isSpent) await (live ? live.close() : this.discard?.());
  }
}
