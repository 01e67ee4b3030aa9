import type { Bytes } from '../../../values/text.js';
import { hashRows } from '../../data/hashing.js';
import type { RowLayout } from '../../data/rows.js';
import { allRows, type Vector, withRoom } from '../../data/vectors.js';
import { type Workspace, zero } from '../../memory/workspace.js';

const FIRST_SLOTS = 256;
const FIRST_ROW_BYTES = 2048;
/** Offset 0 marks an empty slot, so no row lies there. */
export const FIRST_GROUP = 8;
const CACHED_SLOTS = 1 << 15;

/**
 * Finds the row of each distinct key. A row holds the keys, which are the first fields of its layout, and then
 * whatever the user keeps for the group, zero at first. Slots hold a hash and a row's offset, with open addressing.
 */
export class GroupTable {
  count = 0;
  rows: Bytes;
  end = FIRST_GROUP;
  /** The input rows that began a group in the last call. */
  added: Int32Array = new Int32Array(0);
  addedCount = 0;
  /** Sums what is read only to bring it into the cache, so that the reads are not optimized away. */
  touched = 0;
  private slots: Int32Array;
  private groups: Int32Array = new Int32Array(0);
  private hashes: Int32Array = new Int32Array(0);
  private sizes: Int32Array = new Int32Array(0);
  private differs: Int32Array = new Int32Array(0);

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
    return this.workspace.isFull(moreSlots + (rowBytes > this.rows.buffer.length ? 2 * this.rows.buffer.length : 0));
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

  /** The offset of each input row's group. `fields` are the keys and any other fields that a new row starts with. */
  find(fields: readonly Vector[], keyCount: number, count: number): Int32Array {
    this.makeRoom(count);
    // Without keys every row has the first group, which the array may say already.
    if (keyCount === 0 && this.count > 0 && this.groups[count - 1] === FIRST_GROUP) return this.groups;
    const keys = fields.slice(0, keyCount);
    hashRows(keys, count, this.hashes);
    if (this.slots.length > 2 * CACHED_SLOTS) this.prefetch(count);
    this.addedCount = 0;
    // Equal hashes are taken for equal keys at first, which keeps each loop simple and lets its cache misses overlap.
    this.probe(fields, count);
    this.layout.write(fields, this.added, 0, this.addedCount, this.rows, this.groups);
    if (this.anyDiffers(keys, allRows(count), this.groups, count)) this.resolveCollisions(fields, keys, count);
    return this.groups;
  }

  private makeRoom(count: number): void {
    if (this.groups.length < count) {
      [this.groups, this.hashes, this.sizes, this.differs, this.added] = [0, 1, 2, 3, 4].map(() =>
        withRoom(undefined, count),
      );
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

  private prefetch(count: number): void {
    const { slots, hashes } = this;
    const mask = slots.length - 2;
    let sum = 0;
    for (let i = 0; i < count; i++) sum |= slots[hashes[i] & mask];
    this.touched = sum;
  }

  private probe(fields: readonly Vector[], count: number): void {
    const { slots, hashes, groups } = this;
    const mask = slots.length - 2;
    for (let i = 0; i < count; i++) {
      const hash = hashes[i];
      let slot = hash & mask;
      while (slots[slot] !== hash && slots[slot + 1] !== 0) slot = (slot + 2) & mask;
      const group = slots[slot + 1];
      groups[i] = group !== 0 ? group : this.add(fields, count, i, slot);
    }
  }

  private add(fields: readonly Vector[], count: number, row: number, slot: number): number {
    if (this.addedCount === 0) this.layout.measure(fields, count, this.sizes);
    const group = this.end;
    this.end += this.sizes[row];
    if (this.end + FIRST_GROUP > this.rows.buffer.length) {
      this.rows = this.workspace.grown(
        this.rows,
        group,
        Math.max(this.end, 2 * (this.rows.buffer.length - FIRST_GROUP)),
      );
    }
    const view = this.rows.view;
    for (let at = group + this.layout.fixedSize - 8; at > group; at -= 8) view.setFloat64(at, 0, true);
    this.slots[slot] = this.hashes[row];
    this.slots[slot + 1] = group;
    this.added[this.addedCount++] = row;
    this.count++;
    return group;
  }

  private anyDiffers(keys: readonly Vector[], picks: Int32Array, groups: Int32Array, count: number): boolean {
    let any = false;
    for (let field = 0; field < keys.length; field++) {
      if (this.layout.markUnequal(keys[field], field, picks, this.rows, groups, count, this.differs)) any = true;
    }
    return any;
  }

  private resolveCollisions(fields: readonly Vector[], keys: readonly Vector[], count: number): void {
    const collided = allRows(count)
      .subarray(0, count)
      .filter((row) => this.differs[row] !== 0);
    const { slots, hashes } = this;
    const mask = slots.length - 2;
    for (const row of collided) {
      const holdsKey = (slot: number): boolean =>
        slots[slot] === hashes[row] && !this.anyDiffers(keys, Int32Array.of(row), slots.subarray(slot + 1), 1);
      let slot = hashes[row] & mask;
      while (slots[slot + 1] !== 0 && !holdsKey(slot)) slot = (slot + 2) & mask;
      const isNew = slots[slot + 1] === 0;
      this.groups[row] = isNew ? this.add(fields, count, row, slot) : slots[slot + 1];
      if (isNew) this.layout.write(fields, this.added, this.addedCount - 1, this.addedCount, this.rows, this.groups);
    }
    this.differs.fill(0);
  }
}
