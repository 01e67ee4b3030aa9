import { type Accumulator, States } from '../../../values/descriptors.js';

/** Adds the row with this number to a state. */
export type RowAdder = (states: States, at: number, row: number) => void;

const BLOCK_ROWS = 1024;

/** Makes the first `length` numbers of the states fresh. */
export function clearStates(states: States, length: number): void {
  if (states.numbers.length < length) states.numbers = new Float64Array(2 * length);
  else for (let i = 0; i < length; i++) states.numbers[i] = 0;
  if (states.extras.length > 0) states.extras = [];
}

/**
 * An aggregate over a range of rows that moves forward, at a constant cost per row for any aggregate. Rows that enter
 * are added to `back`. When the start passes `middle`, the rows in range become the front, with a state for each of
 * its suffixes. Those are kept for one block of rows at a time, so a long frame takes little memory.
 */
export class SlidingState {
  readonly back: States;
  private readonly blockSuffixes = new States(new Float64Array(0));
  private readonly rowSuffixes = new States(new Float64Array(0));
  private readonly width: number;
  private start = 0;
  private middle = 0;
  private end = 0;
  private frontStart = 0;
  private block = -1;

  constructor(
    private readonly accumulator: Accumulator,
    private readonly addEntering: RowAdder,
    private readonly addFront: RowAdder,
  ) {
    this.width = accumulator.width;
    this.back = new States(new Float64Array(this.width));
  }

  /** Whether `back` alone holds the range. */
  get isAllBack(): boolean {
    return this.start === this.middle;
  }

  moveTo(start: number, end: number): void {
    if (start < this.start || end < this.end || (start >= this.end && start !== this.start)) {
      this.middle = start;
      this.end = start;
      clearStates(this.back, this.width);
    } else if (start > this.middle) this.turnIntoFront(start);
    this.start = start;
    for (; this.end < end; this.end++) this.addEntering(this.back, 0, this.end);
  }

  mergeInto(target: States): void {
    if (!this.isAllBack) {
      const block = Math.floor((this.start - this.frontStart) / BLOCK_ROWS);
      if (block !== this.block) this.openBlock(block);
      this.accumulator.merge(target, 0, this.rowSuffixes, ((this.start - this.frontStart) % BLOCK_ROWS) * this.width);
    }
    this.accumulator.merge(target, 0, this.back, 0);
  }

  private turnIntoFront(start: number): void {
    const { width, blockSuffixes } = this;
    this.frontStart = start;
    this.middle = this.end;
    this.block = -1;
    clearStates(this.back, width);
    const blocks = Math.ceil((this.middle - start) / BLOCK_ROWS);
    clearStates(blockSuffixes, (blocks + 1) * width);
    for (let block = blocks - 1; block > 0; block--) {
      const first = start + block * BLOCK_ROWS;
      for (let row = first; row < Math.min(first + BLOCK_ROWS, this.middle); row++)
        this.addFront(blockSuffixes, block * width, row);
      this.accumulator.merge(blockSuffixes, block * width, blockSuffixes, (block + 1) * width);
    }
  }

  private openBlock(block: number): void {
    const { width, rowSuffixes } = this;
    const first = this.frontStart + block * BLOCK_ROWS;
    const count = Math.min(BLOCK_ROWS, this.middle - first);
    this.block = block;
    clearStates(rowSuffixes, (count + 1) * width);
    this.accumulator.merge(rowSuffixes, count * width, this.blockSuffixes, (block + 1) * width);
    for (let i = count - 1; i >= 0; i--) {
      this.addFront(rowSuffixes, i * width, first + i);
      this.accumulator.merge(rowSuffixes, i * width, rowSuffixes, (i + 1) * width);
    }
  }
}
