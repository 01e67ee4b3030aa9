import type { Bytes } from '../../../values/text.js';
import { hashRows } from '../../data/hashing.js';
import type { RowLayout } from '../../data/rows.js';
import { allRows, type Vector } from '../../data/vectors.js';
import { type Workspace, zero } from '../../memory/workspace.js';

const FIRST_SLOTS = 256;
const FIRST_ROW_BYTES = 2048;
/** Offset 0 marks an empty slot, so no row lies there. */
export const FIRST_GROUP = 8;
const CACHED_GROUPS = 1 << 14;
/** Few enough rows that the processor still knows the pages they touched in one loop when the next loop begins. */
const STRETCH_ROWS = 512;

/** Row i of the input, from `from` to `to`, belongs to the group whose row lies at `groups[i]`. */
export type GroupUser = (groups: Int32Array, from: number, to: number) => void;

/** One entry for each input row. A lookup never pauses, so the tables of a thread share them. */
const scratch = {
  groups: new Int32Array(0),
  hashes: new Int32Array(0),
  sizes: new Int32Array(0),
  differs: new Int32Array(0),
  added: new Int32Array(0),
  others: new Int32Array(0),
};

/**
 * Finds the row of each distinct key. A row holds the keys, which are the first fields of its layout, and then
 * whatever the user keeps for the group, zero at first. Slots hold a hash and a row's offset, with open addressing.
 */
export class GroupTable {
  count = 0;
  rows: Bytes;
  end = FIRST_GROUP;
  /** How many input rows began a group in the last call. */
  addedCount = 0;
  /** Sums what is read only to bring it into the cache, so that the reads are not optimized away. */
  touched = 0;
  private slots: Int32Array;

  constructor(
    private readonly layout: RowLayout,
    private readonly workspace: Workspace,
  ) {
    this.slots = zero(workspace.integers(2 * FIRST_SLOTS));
    this.rows = workspace.bytes(FIRST_ROW_BYTES);
  }

  /** Whether another batch could make it outgrow its workspace. */
  isFull(batchRows: number): boolean {
    const moreSlots = 4 * (this.count + batchRows) > this.slots.length ? 2 * this.slots.byteLength : 0;
    const rowBytes = this.end + (this.end / Math.max(1, this.count)) * batchRows;
    return this.workspace.isFull(moreSlots + (rowBytes > this.rows.buffer.length ? this.nextRowBytes : 0));
  }

  /** The input rows that began a group in the last call. */
  get added(): Int32Array {
    return scratch.added;
  }

  clear(): void {
    this.count = 0;
    this.end = FIRST_GROUP;
    if (!this.workspace.isFull()) zero(this.slots);
    else {
      this.workspace.free(this.slots);
      this.workspace.free(this.rows.buffer);
      this.slots = zero(this.workspace.integers(2 * FIRST_SLOTS));
      this.rows = this.workspace.bytes(FIRST_ROW_BYTES);
    }
  }

  /**
   * Finds each input row's group, and gives them to `use` a stretch at a time, while their rows are still in the cache.
   * `fields` are the keys and any other fields that a new row starts with.
   */
  find(fields: readonly Vector[], keyCount: number, count: number, use?: GroupUser): void {
    this.makeRoom(count);
    this.addedCount = 0;
    if (keyCount === 0 && this.count > 0) {
      use?.(scratch.groups.fill(FIRST_GROUP, 0, count), 0, count);
      return;
    }
    const keys = fields.slice(0, keyCount);
    hashRows(keys, count, scratch.hashes);
    const isLarge = this.count > CACHED_GROUPS;
    for (let from = 0, to = 0; from < count; from = to) {
      to = isLarge ? Math.min(count, from + STRETCH_ROWS) : count;
      const firstAdded = this.addedCount;
      // Equal hashes are taken for equal keys at first, which keeps each loop simple and lets its cache misses overlap.
      const otherCount = this.tryFirstSlots(from, to);
      this.layout.measure(fields, otherCount, scratch.sizes, scratch.others);
      this.probe(otherCount);
      if (this.addedCount > firstAdded)
        this.layout.write(fields, scratch.added, firstAdded, this.addedCount, this.rows, scratch.groups);
      if (isLarge) this.prefetchRows(from, to);
      if (this.anyDiffers(keys, from, to)) this.resolveCollisions(fields, keys, from, to);
      use?.(scratch.groups, from, to);
    }
  }

  /** Pages cost nothing until they are touched, so where the budget allows, long strides save copying. */
  private get nextRowBytes(): number {
    const bytes = this.rows.buffer.length - FIRST_GROUP;
    return (64 * bytes <= this.workspace.limit ? 8 : 2) * bytes;
  }

  private makeRoom(count: number): void {
    if (scratch.groups.length < count) {
      for (const name of Object.keys(scratch) as (keyof typeof scratch)[]) scratch[name] = new Int32Array(2 * count);
    }
    let length = this.slots.length;
    while (4 * (this.count + count) > length) length *= 2;
    if (length > this.slots.length) this.rehash(length);
  }

  private rehash(length: number): void {
    const old = this.slots;
    const slots = zero(this.workspace.integers(length));
    const mask = length - 2;
    for (let from = 0; from < old.length; from += 2) {
      if (old[from + 1] === 0) continue;
      let slot = old[from] & mask;
      while (slots[slot + 1] !== 0) slot = (slot + 2) & mask;
      slots[slot] = old[from];
      slots[slot + 1] = old[from + 1];
    }
    this.workspace.free(old);
    this.slots = slots;
  }

  /** Most rows find their hash in the first slot. This loop has no branch, so its cache misses overlap; it lists the others. */
  private tryFirstSlots(from: number, to: number): number {
    const { slots } = this;
    const { hashes, groups, others } = scratch;
    const mask = slots.length - 2;
    for (let i = from; i < to; i++) {
      const slot = hashes[i] & mask;
      groups[i] = slots[slot + 1] & -(Number(slots[slot] === hashes[i]) | 0);
    }
    let count = 0;
    for (let i = from; i < to; i++) {
      others[count] = i;
      count += (groups[i] - 1) >>> 31;
    }
    return count;
  }

  private prefetchRows(from: number, to: number): void {
    const { groups } = scratch;
    const { buffer } = this.rows;
    const last = ((this.end / this.count) | 0) - 1;
    const end = this.end;
    let sum = 0;
    for (let i = from; i < to; i++) sum |= buffer[groups[i]] | buffer[Math.min(end, groups[i] + last)];
    this.touched = sum;
  }

  private probe(otherCount: number): void {
    const { slots } = this;
    const { hashes, groups, others } = scratch;
    const mask = slots.length - 2;
    for (let k = 0; k < otherCount; k++) {
      const i = others[k];
      const hash = hashes[i];
      let slot = hash & mask;
      while (slots[slot] !== hash && slots[slot + 1] !== 0) slot = (slot + 2) & mask;
      const group = slots[slot + 1];
      groups[i] = group !== 0 ? group : this.add(i, slot);
    }
  }

  private add(row: number, slot: number): number {
    const group = this.end;
    this.end += scratch.sizes[row];
    if (this.end + FIRST_GROUP > this.rows.buffer.length) {
      this.rows = this.workspace.grown(this.rows, group, Math.max(this.end, this.nextRowBytes));
    }
    const view = this.rows.view;
    for (let at = group + this.layout.fixedSize - 8; at > group; at -= 8) view.setFloat64(at, 0, true);
    this.slots[slot] = scratch.hashes[row];
    this.slots[slot + 1] = group;
    scratch.added[this.addedCount++] = row;
    this.count++;
    return group;
  }

  private anyDiffers(keys: readonly Vector[], from: number, to: number): boolean {
    const pairs = { picks: allRows(to), bytes: this.rows, rows: scratch.groups, from, to, differs: scratch.differs };
    let any = false;
    for (let field = 0; field < keys.length; field++)
      if (this.layout.markUnequal(keys[field], field, pairs)) any = true;
    return any;
  }

  private resolveCollisions(fields: readonly Vector[], keys: readonly Vector[], from: number, to: number): void {
    const { slots } = this;
    const { hashes, groups, differs } = scratch;
    const mask = slots.length - 2;
    for (let row = from; row < to; row++) {
      for (let slot = hashes[row] & mask; differs[row] !== 0; slot = (slot + 2) & mask) {
        const isNew = slots[slot + 1] === 0;
        if (!isNew && slots[slot] !== hashes[row]) continue;
        differs[row] = 0;
        if (isNew) this.layout.measure(fields, 1, scratch.sizes, Int32Array.of(row));
        groups[row] = isNew ? this.add(row, slot) : slots[slot + 1];
        if (isNew) this.layout.write(fields, scratch.added, this.addedCount - 1, this.addedCount, this.rows, groups);
        else this.anyDiffers(keys, row, row + 1);
      }
    }
  }
}
