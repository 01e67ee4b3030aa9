import { type Column, type Expr, isConstant } from '../../../plan/expressions.js';
import { givesRight, type JoinType } from '../../../plan/relations.js';
import { columnLoop, type FilterLoop, filterLoop } from '../../codegen/loops.js';
import { Batch, type BatchColumn, NO_ROWS, Selector } from '../../data/batch.js';
import { hashRows } from '../../data/hashing.js';
import { RowLayout, RowReader } from '../../data/rows.js';
import { isNullAt, NumberVector, vectorFor, withRoom } from '../../data/vectors.js';
import type { Context } from '../../pipeline.js';
import { typesOf } from '../row-steps.js';
import { type JoinTable, MATCHED, NULL_ROW } from './join-table.js';

export interface ProbeSpec {
  readonly type: JoinType;
  readonly probeColumns: readonly Column[];
  /** The last one is the link. */
  readonly buildColumns: readonly Column[];
  readonly probeKeys: readonly number[];
  readonly buildKeys: readonly number[];
  readonly condition: Expr;
  /** What a mark join asks of each matching pair. */
  readonly test: Expr;
  /** For `x IN (…)` over a side that has rows: whether one of them is NULL. */
  readonly nullAware?: { readonly buildHasNull: boolean };
}

/** What is known of a probe row. */
const MISSED = 0;
const FOUND = 1;
const UNKNOWN = 2;

const CACHED_BYTES = 1 << 19;

/** Looks batches up in a join table. Its batches have the probe columns and then, where the join gives them, the build columns. */
export class Prober {
  readonly layout: RowLayout;
  /** Sums what is read only to bring it into the cache, so that the reads are not optimized away. */
  touched = 0;
  private readonly reader: RowReader;
  private readonly selector = new Selector();
  private readonly condition: FilterLoop | undefined;
  private readonly test: ((batch: Batch) => BatchColumn) | undefined;
  private readonly marks = new NumberVector();
  private readonly capacity: number;
  private table!: JoinTable;
  private batch = NO_ROWS;
  private hashes: Int32Array = new Int32Array(0);
  /** The next row of its chain that each probe row has to try. */
  private cursors: Int32Array = new Int32Array(0);
  /** The probe rows whose chains have not ended, in order. */
  private active: Int32Array = new Int32Array(0);
  private activeCount = 0;
  /** Pairs of a probe row and a build row. */
  private probeRows: Int32Array = new Int32Array(0);
  private buildRows: Int32Array = new Int32Array(0);
  private scratch: Int32Array = new Int32Array(0);

  constructor(
    private readonly spec: ProbeSpec,
    { settings, batchRows }: Context,
  ) {
    const built = spec.buildColumns.slice(0, -1);
    const paired = [...spec.probeColumns, ...built];
    this.capacity = batchRows;
    this.layout = new RowLayout(typesOf({ columns: spec.buildColumns }));
    this.reader = new RowReader(
      this.layout,
      built.map((_, i) => i),
    );
    this.condition = isConstant(spec.condition, true) ? undefined : filterLoop(spec.condition, paired, settings);
    this.test = isConstant(spec.test, true) ? undefined : columnLoop(spec.test, paired, settings);
  }

  /**
   * Gives the pairs that match, and notes in `found` which probe rows have one. With `isOnlyTable`, a left row without
   * a match comes in its place among the pairs; otherwise `conclude` gives it when all tables have been probed.
   */
  *probe(table: JoinTable, batch: Batch, found: Uint8Array, isOnlyTable: boolean): Generator<Batch> {
    this.begin(table, batch);
    const { type } = this.spec;
    if (!givesRight(type)) yield* this.findFirstMatches(found, () => {});
    else if (type === 'rightSemi' || type === 'rightAnti') yield* this.markBuildRows(found);
    else yield* this.findAllMatches(found, isOnlyTable && (type === 'left' || type === 'full'));
  }

  /** The probe rows that leave by what was found for them. */
  conclude(table: JoinTable, batch: Batch, found: Uint8Array): Batch {
    const { type } = this.spec;
    if (type === 'mark') return batch.plus(this.markColumn(batch, found));
    if (!['semi', 'anti', 'left', 'full'].includes(type)) return NO_ROWS;
    this.table = table;
    this.batch = batch;
    this.makeRoom(batch.count);
    const wanted = type === 'semi' ? FOUND : MISSED;
    let count = 0;
    for (let i = 0; i < batch.count; i++) {
      this.probeRows[count] = i;
      count += Number(found[i] === wanted);
    }
    if (!givesRight(type)) return this.selector.take(batch, this.probeRows, count);
    this.buildRows.fill(NULL_ROW, 0, count);
    return this.pairs(count);
  }

  /** The build rows that leave once every probe row has been seen. */
  *leftovers(table: JoinTable): Generator<Batch> {
    const nulls = this.spec.probeColumns.map(({ type }) => vectorFor(type));
    for (const vector of nulls) {
      vector.reset(this.capacity);
      for (let i = 0; i < this.capacity; i++) vector.set(i, null);
    }
    const rows = new Int32Array(this.capacity);
    for (const batch of this.reader.batches(table.bytes, this.layout.fixedSize, table.shape.end, this.capacity)) {
      let count = 0;
      for (const row of this.reader.rows.subarray(0, batch.count)) {
        if (table.isMatched(row) === (this.spec.type === 'rightSemi')) rows[count++] = row;
      }
      yield new Batch(count, [...nulls, ...this.reader.batch(table.bytes, rows, count).columns]);
    }
  }

  private makeRoom(count: number): void {
    this.hashes = withRoom(this.hashes, count);
    this.cursors = withRoom(this.cursors, count);
    this.active = withRoom(this.active, count);
    // A batch of pairs may be followed by every probe row that missed.
    const pairs = count + Math.max(count, Math.min(this.capacity, count * this.table.shape.rows));
    this.probeRows = withRoom(this.probeRows, pairs);
    this.buildRows = withRoom(this.buildRows, pairs);
    this.scratch = withRoom(this.scratch, pairs);
  }

  private begin(table: JoinTable, batch: Batch): void {
    this.table = table;
    this.batch = batch;
    this.makeRoom(batch.count);
    hashRows(batch.vectors(this.spec.probeKeys), batch.count, this.hashes);
    this.startChains();
  }

  private startChains(): void {
    const { hashes, cursors, active } = this;
    const { heads, words, link, shape } = this.table;
    const mask = heads.length - 1;
    let count = 0;
    for (let i = 0; i < this.batch.count; i++) cursors[i] = heads[hashes[i] & mask];
    for (let i = 0; i < this.batch.count; i++) {
      active[count] = i;
      count += Number(cursors[i] !== NULL_ROW);
    }
    this.activeCount = count;
    if (shape.end < CACHED_BYTES) return;
    let sum = 0;
    for (let k = 0; k < count; k++) sum |= words[(cursors[active[k]] >> 2) + link];
    this.touched = sum;
  }

  /** Takes up to `each` rows with an equal hash from the chain of each active row, and `most` in all. Rows whose chains end stop being active. */
  private collect(each: number, most: number): number {
    const { hashes, cursors, active, probeRows, buildRows, activeCount } = this;
    const { words, link } = this.table;
    let count = 0;
    let stillActive = 0;
    for (let k = 0; k < activeCount; k++) {
      const i = active[k];
      const stop = Math.min(most, count + each);
      let row = cursors[i];
      while (row !== NULL_ROW && count < stop) {
        probeRows[count] = i;
        buildRows[count] = row;
        count += Number(words[(row >> 2) + link] === hashes[i]);
        row = words[(row >> 2) + link + 1] & ~MATCHED;
      }
      cursors[i] = row;
      if (row !== NULL_ROW) active[stillActive++] = i;
    }
    this.activeCount = stillActive;
    return count;
  }

  /** Keeps the pairs whose keys are equal and whose condition holds. */
  private verify(candidates: number): number {
    const { probeKeys, buildKeys } = this.spec;
    const { probeRows, buildRows, scratch } = this;
    scratch.fill(0, 0, candidates);
    const pairs = {
      picks: probeRows,
      bytes: this.table.bytes,
      rows: buildRows,
      from: 0,
      to: candidates,
      differs: scratch,
    };
    let anyDiffers = false;
    for (let k = 0; k < probeKeys.length; k++) {
      const key = this.batch.vector(probeKeys[k]);
      if (this.layout.markUnequal(key, buildKeys[k], pairs)) anyDiffers = true;
    }
    let count = candidates;
    if (anyDiffers) {
      count = 0;
      for (let k = 0; k < candidates; k++) if (scratch[k] === 0) scratch[count++] = k;
      this.keepPairs(scratch, count);
    }
    if (!this.condition || count === 0) return count;
    count = this.condition(this.pairs(count), scratch);
    this.keepPairs(scratch, count);
    return count;
  }

  private keepPairs(kept: Int32Array, count: number): void {
    const { probeRows, buildRows } = this;
    for (let k = 0; k < count; k++) {
      probeRows[k] = probeRows[kept[k]];
      buildRows[k] = buildRows[kept[k]];
    }
  }

  private pairs(count: number): Batch {
    const built = this.reader.batch(this.table.bytes, this.buildRows, count);
    return this.selector.take(this.batch, this.probeRows, count).plus(...built.columns);
  }

  private *findAllMatches(found: Uint8Array, withMisses: boolean): Generator<Batch> {
    const marksBuildRows = this.spec.type === 'right' || this.spec.type === 'full';
    let settled = 0;
    do {
      let count = this.verify(this.collect(this.capacity, this.capacity));
      if (this.spec.type !== 'inner') for (let k = 0; k < count; k++) found[this.probeRows[k]] = FOUND;
      if (marksBuildRows) for (let k = 0; k < count; k++) this.table.setMatched(this.buildRows[k]);
      if (withMisses) {
        const end = this.activeCount > 0 ? this.active[0] : this.batch.count;
        count = this.insertMisses(found, settled, end, count);
        settled = end;
      }
      yield this.pairs(count);
    } while (this.activeCount > 0);
  }

  /** Adds a pair with the NULL row for each probe row from `start` to `end` that missed, keeping the pairs in probe order. */
  private insertMisses(found: Uint8Array, start: number, end: number, count: number): number {
    const { probeRows, buildRows } = this;
    let total = count;
    for (let i = start; i < end; i++) total += Number(found[i] === MISSED);
    for (let i = end - 1, from = count - 1, to = total - 1; to > from; i--) {
      if (found[i] !== MISSED) continue;
      for (; from >= 0 && probeRows[from] > i; from--, to--) {
        probeRows[to] = probeRows[from];
        buildRows[to] = buildRows[from];
      }
      probeRows[to] = i;
      buildRows[to--] = NULL_ROW;
    }
    return total;
  }

  /** Goes a few rows down every chain at a time, and leaves a chain at its first match. */
  private *findFirstMatches(
    found: Uint8Array,
    onMatch: (probeRow: number, buildRow: number) => void,
  ): Generator<Batch> {
    for (let each = 1; this.dropActive(found, FOUND) > 0; each *= 2) {
      const most = Math.max(this.activeCount, this.capacity);
      const count = this.verify(this.collect(Math.min(each, Math.floor(most / this.activeCount)), most));
      const tests = this.test && (new Batch(count, [this.test(this.pairs(count))]).vector(0) as NumberVector);
      for (let k = 0; k < count; k++) {
        const outcome = tests ? tests.values[k] : 1;
        if (found[this.probeRows[k]] === FOUND || outcome === 0) continue;
        found[this.probeRows[k]] = outcome === 1 ? FOUND : UNKNOWN;
        onMatch(this.probeRows[k], this.buildRows[k]);
      }
      yield NO_ROWS;
    }
  }

  private dropActive(states: Uint8Array, unwanted: number): number {
    const { active } = this;
    let count = 0;
    for (let k = 0; k < this.activeCount; k++) {
      active[count] = active[k];
      count += Number(states[active[k]] !== unwanted);
    }
    this.activeCount = count;
    return count;
  }

  private *markBuildRows(found: Uint8Array): Generator<Batch> {
    if (!this.condition) {
      // Rows with equal keys are marked together, so only the first probe row with a key need go down the whole chain.
      const isFirst = new Uint8Array(this.batch.count);
      yield* this.findFirstMatches(found.fill(MISSED), (probeRow, buildRow) => {
        isFirst[probeRow] = Number(!this.table.isMatched(buildRow));
        this.table.setMatched(buildRow);
      });
      this.startChains();
      this.dropActive(isFirst, 0);
    }
    while (this.activeCount > 0) {
      const count = this.verify(this.collect(this.capacity, this.capacity));
      for (let k = 0; k < count; k++) this.table.setMatched(this.buildRows[k]);
      yield NO_ROWS;
    }
  }

  private markColumn(batch: Batch, found: Uint8Array): NumberVector {
    const { nullAware, probeKeys } = this.spec;
    const key = nullAware && batch.vector(probeKeys[0]);
    this.marks.reset(batch.count);
    for (let i = 0; i < batch.count; i++) {
      const isUnknown =
        found[i] === UNKNOWN || (found[i] === MISSED && key && (nullAware.buildHasNull || isNullAt(key, i)));
      this.marks.values[i] = isUnknown ? Number.NaN : found[i];
    }
    return this.marks;
  }
}
