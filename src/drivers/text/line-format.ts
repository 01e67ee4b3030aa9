import { type Input, readPiece } from '../bytes/input.js';
import { afterLineEnd, CR, findLineEnd, LF } from '../csv/splitter.js';
import type { Block } from './block.js';
import { initialField } from './field-type.js';
import { defineFormat, type RecordFormat, type Split } from './format.js';
import type { TextLayout } from './text-source.js';

const SAMPLE_BYTES = 1 << 14;
const BYTE_ORDER_MARK = '\ufeff';

/** Each line is a record of one field, exactly as it stands. */
class LineFormat implements RecordFormat {
  guessStart({ bytes: { buffer } }: Block, from: number, end: number, isLast: boolean): number {
    const start = afterLineEnd(buffer, findLineEnd(buffer, from, end), end);
    return start < end || isLast ? start : -1;
  }

  split(split: Split): void {
    const { fields, records, end } = split;
    const buffer = split.block.bytes.buffer.subarray(0, end);
    const next = (byte: number): number => {
      const found = buffer.indexOf(byte, split.at);
      return found < 0 ? end : found;
    };
    for (let lf = -1, cr = -1; split.rows < split.capacity && split.at < split.stop; split.rows++) {
      const { at, rows } = split;
      if (lf < at) lf = next(LF);
      if (cr < at) cr = next(CR);
      const lineEnd = Math.min(lf, cr);
      // A CR at the very end may be half of a CRLF.
      if (!split.isLast && (lineEnd === end || (lineEnd === cr && cr + 1 === end))) return;
      split.at = afterLineEnd(buffer, lineEnd, end);
      for (const { starts, ends } of fields) {
        starts[rows] = at;
        ends[rows] = lineEnd;
      }
      if (!records) continue;
      records.starts[rows] = at;
      records.ends[rows] = split.at;
    }
  }
}

const lineFormat = defineFormat('lines', (_: null) => new LineFormat());

export function linesLayout(input: Input): TextLayout {
  const length = Math.min(input.size, SAMPLE_BYTES);
  const sample = readPiece(input, 0, length).buffer.toString('utf8', 0, length);
  const dataStart = sample.startsWith(BYTE_ORDER_MARK) ? Buffer.byteLength(BYTE_ORDER_MARK) : 0;
  return {
    cursor: 'file',
    label: input.name,
    files: [{ input, format: lineFormat(null), dataStart, dataEnd: input.size, fieldOf: [0] }],
    columns: [{ name: 'line', field: initialField({ all_varchar: true }) }],
    averageRowBytes: Math.max(1, length / sample.split(/\r\n?|\n/).length),
    notices: [],
  };
}
