import type { Split } from '../text/format.js';
import type { Cutter, Spans } from './entry-format.js';

/** How far a field reaches. The kernel has the same numbers. */
export const Extent = {
  /** To the literal after it. */
  BARE: 0,
  /** The same, but a backslash escapes. */
  QUOTED: 1,
  /** As BARE, but `, ` and ` : ` are inside it. */
  LIST: 2,
  DIGITS: 3,
  /** `10/Oct/2000:13:55:36 -0700`. */
  TIME: 4,
  REST: 5,
  WORD: 6,
  /** The step is there for its literal. */
  NOTHING: 7,
} as const;

export interface Step {
  readonly extent: number;
  readonly literal: string;
}

/** A format made of fields and literals. Plain data. */
export interface Template {
  readonly kind: 'template';
  readonly steps: readonly Step[];
  /** For each field its step, and its part of a request: 1 to 3 for method, path and protocol, or 0 for all. */
  readonly fields: readonly { readonly step: number; readonly part: number }[];
}

const STEP_BYTES = 32;

/** For each step: its extent, its literal's length and distance from the step, the literal's first eight bytes and their mask. */
function programOf(steps: readonly Step[]): Buffer {
  const literals = steps.map(({ literal }) => Buffer.from(literal));
  const table = Buffer.alloc(steps.length * STEP_BYTES);
  let literalAt = table.length;
  for (const [i, literal] of literals.entries()) {
    const at = i * STEP_BYTES;
    table.writeInt32LE(steps[i].extent, at);
    table.writeInt32LE(literal.length, at + 4);
    table.writeInt32LE(literalAt - at, at + 8);
    table.fill(0xff, at + 24, at + 24 + literal.copy(table, at + 16, 0, 8));
    literalAt += literal.length;
  }
  return Buffer.concat([table, ...literals]);
}

/** Matches in one pass from left to right. A whole entry is matched whichever fields are wanted, so that they agree. */
export class TemplateCutter implements Cutter {
  private readonly program: Buffer;

  constructor(private readonly template: Template) {
    this.program = programOf(template.steps);
  }

  cut({ block, fields, rows }: Split, entries: Spans, count: number): undefined {
    if (fields.length === 0) return;
    const { kernel, masksAt: programAt, separatorsAt: windowsAt } = block;
    const { steps } = this.template;
    block.loadCalendar();
    block.bytes.buffer.set(this.program, programAt);
    kernel.matchTemplate(entries.starts.byteOffset, entries.ends.byteOffset, count, programAt, steps.length, windowsAt);
    for (const wanted of fields) {
      const { step, part } = this.template.fields[wanted.field];
      const starts = wanted.starts.byteOffset + 4 * rows;
      const ends = wanted.ends.byteOffset + 4 * rows;
      kernel.stepWindows(windowsAt, step, steps.length, count, steps[step].extent === Extent.QUOTED, starts, ends);
      if (part > 0) kernel.narrowRequests(part, count, starts, ends);
    }
  }
}
