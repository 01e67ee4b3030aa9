import { Bytes } from '../../../values/text.js';
import type { Value } from '../../../values/types.js';
import { listRows, RowLayout, RowReader } from '../../data/rows.js';
import { allRows, asValue, keepStored, type StoredValue, sameStored, withRoom } from '../../data/vectors.js';
import type { Arena } from '../../memory/arena.js';
import { type Extent, extentsOf, type Part, Store } from '../../memory/store.js';
import type { StoreSpec } from '../storage.js';

/** Sorted rows in a store, numbered from 0. A window partition may be far larger than memory, so they are read a page at a time. */
export class Pages {
  readonly layout: RowLayout;
  readonly extents: readonly Extent[];
  /** The number of each page's first row, and then of all rows. */
  readonly firstRows: number[] = [0];
  readonly rows: number;

  constructor(
    readonly spec: StoreSpec,
    part: Part,
    readonly arena: Arena,
  ) {
    this.layout = new RowLayout(spec.types);
    this.extents = extentsOf(part);
    for (const [i, { rows }] of this.extents.entries()) this.firstRows.push(this.firstRows[i] + rows);
    this.rows = part.rows;
  }

  pageOf(row: number): number {
    let low = 0;
    for (let high = this.extents.length - 1; low < high; ) {
      const middle = (low + high + 1) >> 1;
      if (this.firstRows[middle] <= row) low = middle;
      else high = middle - 1;
    }
    return low;
  }
}

/** One place in the rows. Everything that moves through them has its own, so each reads a page once. */
export class RowSeeker {
  bytes = Bytes.allocate(0);
  offsets: Int32Array = new Int32Array(0);
  first = 0;
  end = 0;
  private readonly store: Store;

  constructor(protected readonly pages: Pages) {
    this.store = new Store(pages.spec.store, pages.arena);
  }

  /** Loads the row's page, and tells where in it the row is. */
  seek(row: number): number {
    if (row < this.first || row >= this.end) this.load(this.pages.pageOf(row));
    return row - this.first;
  }

  /** A text is valid until the seeker moves to another page. */
  stored(row: number, field: number): StoredValue {
    const index = this.seek(row);
    return this.pages.layout.storedAt(this.bytes, this.offsets[index], field);
  }

  value(row: number, field: number): Value {
    return asValue(this.stored(row, field), this.pages.layout.types[field]);
  }

  protected load(page: number): void {
    const extent = this.pages.extents[page];
    this.bytes = this.store.read(extent);
    this.offsets = withRoom(this.offsets, extent.rows);
    listRows(this.bytes, 0, extent.length, this.offsets, extent.rows);
    this.first = this.pages.firstRows[page];
    this.end = this.first + extent.rows;
  }
}

/** Finds where the values of some fields change: the ends of partitions, or of peer groups. */
export class Boundaries extends RowSeeker {
  private readonly reader: RowReader;
  private readonly before: RowSeeker;
  /** Whether each row of the page differs from the one before. */
  private differs: Int32Array = new Int32Array(0);
  private lastValues: StoredValue[] = [];

  constructor(
    pages: Pages,
    private readonly fields: readonly number[],
  ) {
    super(pages);
    this.reader = new RowReader(pages.layout, fields);
    this.before = new RowSeeker(pages);
  }

  /** The first row after `row` that begins a new group, or else `limit`. */
  after(row: number, limit: number): number {
    if (this.fields.length === 0) return limit;
    for (let next = row + 1; next < limit; next++) {
      const index = this.seek(next);
      if (this.differs[index] !== 0) return next;
    }
    return limit;
  }

  protected override load(page: number): void {
    const { fields, pages } = this;
    const first = pages.firstRows[page];
    const follows = this.end === first;
    const previous = follows
      ? this.lastValues
      : fields.map((field) => this.before.stored(Math.max(0, first - 1), field));
    super.load(page);
    const count = this.end - first;
    this.differs = withRoom(this.differs, count).fill(0);
    const later = this.reader.batch(this.bytes, this.offsets.subarray(1), count - 1);
    const pairs = {
      picks: allRows(count),
      bytes: this.bytes,
      rows: this.offsets,
      from: 0,
      to: count - 1,
      differs: this.differs.subarray(1),
    };
    for (const [k, field] of fields.entries()) pages.layout.markUnequal(later.vector(k), field, pairs);
    this.differs[0] = Number(fields.some((field, k) => !sameStored(this.stored(first, field), previous[k])));
    this.lastValues = fields.map((field) => keepStored(this.stored(this.end - 1, field)));
  }
}
