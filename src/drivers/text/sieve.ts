import { afterLineEnd, CR, findLineEnd } from '../csv/splitter.js';
import { firstInvalidLine } from './encoding.js';
import type { Fault, FieldWindows, Split } from './format.js';

/** A record that is skipped, by its offsets in the block. */
export interface Rejection {
  readonly start: number;
  readonly end: number;
  readonly cause: string;
}

const QUESTION_MARK = 0x3f;

/** Takes bad records out of batches, for `on_error => 'skip'`. What it takes depends on no block or range. */
export class Sieve {
  private rejections: Rejection[] = [];
  /** Where the block holds bytes that are not valid text. */
  private invalidPlaces: number[] = [];

  /** Notes the bytes that are not UTF-8, and makes them harmless to a format. */
  maskInvalidText({ block, at, end, isLast }: Split): void {
    const { buffer } = block.bytes;
    this.invalidPlaces = [];
    // A line may hold several records, so only the runs of bytes that are at fault are noted.
    for (let start = firstInvalidLine(buffer, at, end, isLast); start >= 0 && start < end; start++) {
      if (buffer[start] < 0x80) continue;
      let runEnd = start + 1;
      while (runEnd < end && buffer[runEnd] >= 0x80) runEnd++;
      if (firstInvalidLine(buffer, start, runEnd, isLast || runEnd < end) >= 0) {
        this.invalidPlaces.push(start);
        buffer.fill(QUESTION_MARK, start, runEnd);
      }
      start = runEnd;
    }
  }

  /** Moves the split past the record that has this fault. False if that takes more bytes. */
  passOver(split: Split, fault: Fault): boolean {
    const { buffer } = split.block.bytes;
    let end = fault.recordEnd;
    if (typeof end !== 'number') {
      const lineEnd = findLineEnd(buffer, Math.max(split.at, fault.offset), split.end);
      if (!split.isLast && lineEnd + Number(buffer[lineEnd] === CR) >= split.end) return false;
      end = afterLineEnd(buffer, lineEnd, split.end);
    }
    this.rejections.push({ start: split.at, end, cause: fault.problem });
    split.at = end;
    return true;
  }

  /** The rows of the batch that hold bytes which are not valid text. */
  invalidRows({ records, rows }: Split): number[] {
    const { starts, ends } = records as FieldWindows;
    const places = this.invalidPlaces;
    const found: number[] = [];
    for (let row = 0, next = 0; row < rows && next < places.length; row++) {
      while (places[next] < starts[row]) next++;
      if (places[next] < ends[row]) found.push(row);
    }
    return found;
  }

  /** Removes rows from the batch, each for its cause. */
  remove(split: Split, causes: ReadonlyMap<number, string>): void {
    if (causes.size === 0) return;
    const records = split.records as FieldWindows;
    for (const [row, cause] of causes)
      this.rejections.push({ start: records.starts[row], end: records.ends[row], cause });
    const kept = Array.from({ length: split.rows }, (_, row) => row).filter((row) => !causes.has(row));
    for (const { starts, ends } of [...split.fields, records]) {
      for (let row = 0; row < kept.length; row++) {
        starts[row] = starts[kept[row]];
        ends[row] = ends[kept[row]];
      }
    }
    split.rows = kept.length;
  }

  /** What has been rejected since the last call, in the order of the file. */
  take(): Rejection[] {
    return this.rejections.splice(0).sort((a, b) => a.start - b.start);
  }
}
