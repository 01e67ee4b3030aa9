import { isAscii } from 'node:buffer';
import { quoted } from '../../values/errors.js';
import { type Cutter, EntryFormat, type Spans } from '../log/entry-format.js';
import { defineFormat, Fault, type FieldWindows, type Split } from '../text/format.js';

const SPACE = 0x20;

/** Cuts lines at fixed numbers of characters. Spaces around a value are padding. */
class FixedCutter implements Cutter {
  /** The characters before each field, and before the end of the last. */
  private readonly edges: Int32Array;
  /** The same in bytes, for a line that is not ASCII. */
  private readonly byteEdges: Int32Array;

  constructor(widths: readonly number[]) {
    this.edges = new Int32Array(widths.length + 1);
    for (const [i, width] of widths.entries()) this.edges[i + 1] = this.edges[i] + width;
    this.byteEdges = new Int32Array(this.edges.length);
  }

  cut({ block, fields, rows }: Split, { starts, ends }: Spans, count: number): Fault | undefined {
    const { buffer } = block.bytes;
    const isPlain = count === 0 || isAscii(buffer.subarray(starts[0], ends[count - 1]));
    for (let i = 0; i < count; i++) {
      const start = starts[i];
      const end = ends[i];
      const edges = isPlain ? this.edges : this.measure(buffer, start, end);
      const rest = start + edges[edges.length - 1];
      for (let at = rest; at < end; at++)
        if (buffer[at] > SPACE) return this.surplus(start, buffer.toString('utf8', rest, end));
      for (const wanted of fields)
        trimInto(wanted, rows + i, buffer, start + edges[wanted.field], Math.min(end, start + edges[wanted.field + 1]));
    }
    return undefined;
  }

  private measure(buffer: Buffer, start: number, end: number): Int32Array {
    const { edges, byteEdges } = this;
    for (let field = 1, at = start, characters = 0; field < edges.length; field++) {
      for (; characters < edges[field] && at < end; characters++) {
        const lead = buffer[at];
        at += lead < 0xc0 ? 1 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
      }
      byteEdges[field] = at - start;
    }
    return byteEdges;
  }

  private surplus(start: number, value: string): Fault {
    const problem = `the widths add up to ${this.edges.at(-1)} characters, and ${quoted(value)} is left over`;
    return new Fault(start, problem, {
      column: this.edges.length,
      value,
      hint: 'Add a width for the rest of the line.',
    });
  }
}

function trimInto({ starts, ends }: FieldWindows, row: number, buffer: Buffer, from: number, to: number): void {
  let start = from;
  let end = to;
  while (start < end && buffer[start] === SPACE) start++;
  while (start < end && buffer[end - 1] === SPACE) end--;
  starts[row] = start < end ? start : -1;
  ends[row] = start < end ? end : -1;
}

export const fixedFormat = defineFormat(
  'fixed',
  (widths: readonly number[]) => new EntryFormat(new FixedCutter(widths)),
);
