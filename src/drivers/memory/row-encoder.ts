import { RowLayout } from '../../exec/data/rows.js';
import { encodeVectors } from '../../exec/operators/parcels.js';
import type { TableField } from '../../plan/catalog.js';
import type { Settings } from '../../values/descriptors.js';
import { quoted, SluiceError } from '../../values/errors.js';
import { UNKNOWN } from '../../values/types.js';
import { type Typing, widened, widenedVector } from './conversion.js';
import { inferredVector, keptVector, type TypedVector } from './javascript-column.js';
import type { Chunk } from './row-spool.js';

const MOST_COLUMNS = 16_384;

/** Turns JavaScript rows into chunks. Columns are added and types widen as the values demand. */
export class RowEncoder {
  /** How many rows wait for `take`. */
  count = 0;
  private taken = 0;
  private readonly names: string[] = [];
  private readonly positions = new Map<string, number>();
  private readonly typings: Typing[] = [];
  private columns: unknown[][] = [];

  constructor(
    private readonly settings: Settings,
    /** Columns to have even if no row does. */
    names: readonly string[] = [],
  ) {
    for (const name of names) this.positionOf(name);
  }

  /** An object's keys name its columns, an array's are `c1`, `c2` and so on, and anything else is the column `value`. */
  add(row: unknown): void {
    if (Array.isArray(row)) for (let i = 0; i < row.length; i++) this.put(this.positionOf(`c${i + 1}`), row[i]);
    else if (typeof row === 'object' && !(row instanceof Date || (row && Symbol.toStringTag in row))) {
      // The values are read now, since a generator may fill the same object again.
      let expected = 0;
      for (const key in row) {
        const position = this.names[expected] === key ? expected : this.positionOf(key);
        this.put(position, (row as Record<string, unknown>)[key]);
        expected = position + 1;
      }
    } else if (row !== undefined) this.put(this.positionOf('value'), row);
    this.count++;
  }

  /** A column named in `before` keeps that type where its values fit it. */
  take(before?: ReadonlyMap<string, Typing>): Chunk {
    const { count, settings } = this;
    const vectors = this.columns.map((values, i) => {
      while (values.length < count) values.push(null);
      values.length = count;
      const own = this.typed(values, this.names[i], before?.get(this.names[i]));
      this.typings[i] = widened(this.typings[i], own);
      return widenedVector(own.vector, count, own.type, this.typings[i].type, settings);
    });
    const fields = this.typings.map((typing, i): TableField => ({ name: this.names[i], ...typing }));
    this.columns = this.columns.map(() => []);
    this.taken += count;
    this.count = 0;
    return { fields, parcel: encodeVectors(new RowLayout(fields.map(({ type }) => type)), vectors, count) };
  }

  private put(position: number, value: unknown): void {
    const values = this.columns[position];
    while (values.length < this.count) values.push(null);
    values.push(value ?? null);
  }

  private positionOf(name: string): number {
    if (!this.positions.has(name)) {
      if (this.names.length === MOST_COLUMNS)
        throw new SluiceError('LIMIT_EXCEEDED', `the rows have more than ${MOST_COLUMNS} different keys`);
      this.positions.set(name, this.names.push(name) - 1);
      this.typings.push({ type: UNKNOWN });
      this.columns.push([]);
    }
    return this.positions.get(name) as number;
  }

  private typed(values: readonly unknown[], column: string, before: Typing | undefined): TypedVector {
    try {
      return (before && keptVector(values, before, this.settings)) ?? inferredVector(values, this.settings);
    } catch (cause) {
      if (!(cause instanceof SluiceError)) throw cause;
      const row = this.taken + 1 + values.findIndex((value) => this.isRefused(value));
      const message = `row ${row}, column ${quoted(column)}: ${cause.message}`;
      throw new SluiceError('INVALID_VALUE', message, { column, hint: cause.hint }, { cause });
    }
  }

  private isRefused(value: unknown): boolean {
    try {
      inferredVector([value], this.settings);
      return false;
    } catch {
      return true;
    }
  }
}
