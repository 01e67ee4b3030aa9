import { type ColumnSource, NumberVector, TextVector, type Vector, withRoom } from './vectors.js';

/** Rows of a source that are gathered only if something reads the column. */
export class Deferred {
  isGathered = false;

  constructor(
    readonly source: ColumnSource,
    readonly rows: Int32Array,
    readonly into: Vector,
  ) {}
}

export type BatchColumn = Vector | Deferred;

export class Batch {
  constructor(
    readonly count: number,
    readonly columns: readonly BatchColumn[],
  ) {}

  vector(position: number): Vector {
    const column = this.columns[position];
    if (!(column instanceof Deferred)) return column;
    if (!column.isGathered) {
      column.source.gather(column.rows, this.count, column.into);
      column.isGathered = true;
    }
    return column.into;
  }

  vectors(positions?: readonly number[]): Vector[] {
    return positions ? positions.map((position) => this.vector(position)) : this.columns.map((_, i) => this.vector(i));
  }

  plus(...columns: readonly BatchColumn[]): Batch {
    return new Batch(this.count, [...this.columns, ...columns]);
  }
}

/** Yielded by long work that has no rows to give yet, so that other work gets its turn. */
export const NO_ROWS = new Batch(0, []);

/** Picks rows of batches without copying a column until it is read. Each pick reuses the memory of the one before. */
export class Selector {
  private readonly targets: Vector[] = [];
  private readonly composed: Int32Array[] = [];

  take(batch: Batch, rows: Int32Array, count: number): Batch {
    const earlier: Int32Array[] = [];
    const columns = batch.columns.map((column, position) => {
      const vector = column instanceof Deferred ? column.into : column;
      this.targets[position] ??= vector instanceof NumberVector ? new NumberVector() : new TextVector();
      if (!(column instanceof Deferred) || column.isGathered) return new Deferred(vector, rows, this.targets[position]);
      let slot = earlier.indexOf(column.rows);
      if (slot < 0) {
        slot = earlier.push(column.rows) - 1;
        this.composed[slot] = compose(column.rows, rows, count, withRoom(this.composed[slot], count));
      }
      return new Deferred(column.source, this.composed[slot], this.targets[position]);
    });
    return new Batch(count, columns);
  }
}

function compose(first: Int32Array, second: Int32Array, count: number, into: Int32Array): Int32Array {
  for (let i = 0; i < count; i++) into[i] = first[second[i]];
  return into;
}
