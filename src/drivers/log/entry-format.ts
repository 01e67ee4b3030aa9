import { afterLineEnd, findLineEnd } from '../csv/splitter.js';
import type { Block } from '../text/block.js';
import type { Fault, RecordFormat, Split } from '../text/format.js';

/** Few enough that their bytes and windows stay in the nearest caches. */
export const MOST_ENTRIES = 128;

/** Stretches of a block, without their line ends. Both arrays lie in the block. */
export interface Spans {
  readonly starts: Int32Array;
  readonly ends: Int32Array;
}

/** Finds the fields of entries. It may use the block's room for separators and masks. */
export interface Cutter {
  /** Fills the wanted fields from row `split.rows` on. It stops at a faulty entry, whose start is the fault's offset. */
  cut(split: Split, entries: Spans, count: number): Fault | undefined;
}

/** Makes the wanted fields of the next rows NULL. */
export function clearFields({ fields, rows }: Split, count: number): void {
  for (const { starts, ends } of fields) {
    starts.fill(-1, rows, rows + count);
    ends.fill(-1, rows, rows + count);
  }
}

function spansIn({ words, rowEndsAt }: Block, place: number): Spans {
  const room = MOST_ENTRIES + 1;
  const at = (rowEndsAt >> 2) + 2 * place * room;
  return { starts: words.subarray(at, at + room), ends: words.subarray(at + room, at + 2 * room) };
}

function listLines(
  block: Block,
  from: number,
  stop: number,
  end: number,
  isLast: boolean,
  most: number,
  into: Spans,
): number {
  return block.kernel.listLines(from, stop, end, isLast, most, into.starts.byteOffset, into.ends.byteOffset);
}

/** Each line that is not blank is an entry; or with `isStart`, each line that passes it and those after it that do not. */
export class EntryFormat implements RecordFormat {
  constructor(
    private readonly cutter: Cutter,
    private readonly isStart?: (line: string) => boolean,
  ) {}

  guessStart(block: Block, from: number, end: number, isLast: boolean): number {
    const { buffer } = block.bytes;
    let at = afterLineEnd(buffer, findLineEnd(buffer, from, end), end);
    if (!this.isStart) return at < end || isLast ? at : -1;
    const lines = spansIn(block, 1);
    for (; listLines(block, at, end, end, isLast, 1, lines) > 0; at = lines.starts[1])
      if (this.isStart(buffer.toString('utf8', lines.starts[0], lines.ends[0]))) return lines.starts[0];
    return isLast ? end : -1;
  }

  split(split: Split): void {
    const { block, records } = split;
    const entries = spansIn(block, 0);
    while (split.rows < split.capacity && split.at < split.stop) {
      const most = Math.min(MOST_ENTRIES, split.capacity - split.rows);
      const listed = this.isStart
        ? listEntries(split, most, entries, this.isStart)
        : listLines(block, split.at, split.stop, split.end, split.isLast, most, entries);
      const fault = this.cutter.cut(split, entries, listed);
      const count = fault ? entries.starts.indexOf(fault.offset) : listed;
      records?.starts.set(entries.starts.subarray(0, count), split.rows);
      records?.ends.set(entries.ends.subarray(0, count), split.rows);
      split.rows += count;
      split.at = entries.starts[count];
      if (fault) throw fault;
      if (count < most) return;
    }
  }
}

/** As `listLines`. An entry is whole once the first line of the next one is. */
function listEntries(split: Split, most: number, { starts, ends }: Spans, isStart: (line: string) => boolean): number {
  const { block, stop, end, isLast } = split;
  const lines = spansIn(block, 1);
  let count = 0;
  let isOpen = false;
  starts[0] = split.at;
  for (let from = split.at, listed = most; listed === most; from = lines.starts[listed]) {
    listed = listLines(block, from, end, end, isLast, most, lines);
    for (let i = 0; i < listed; i++) {
      const start = lines.starts[i];
      if (!isOpen) starts[0] = start;
      else if (isStart(block.bytes.buffer.toString('utf8', start, lines.ends[i]))) starts[++count] = start;
      if (count === most || starts[count] >= stop) return count;
      isOpen = true;
      ends[count] = lines.ends[i];
    }
  }
  if (!isLast) return count;
  if (isOpen) count++;
  starts[count] = end;
  return count;
}
