import { newColumn } from '../../../plan/expressions.js';
import type { SortKey } from '../../../plan/relations.js';
import { packNumber, packText } from '../../../values/packing.js';
import type { ByteWriter } from '../../../values/text.js';
import { BYTEA } from '../../../values/types.js';
import type { Batch } from '../../data/batch.js';
import { NumberVector, TextVector, type Vector } from '../../data/vectors.js';
import { type Context, defineStep, type Stream, withStep } from '../../pipeline.js';
import { RowNumbering, withColumns } from '../row-steps.js';

export interface KeyField {
  readonly position: number;
  readonly descending: boolean;
  readonly nullsFirst: boolean;
}

export interface KeySpec {
  readonly fields: readonly KeyField[];
  /** The row's number ends the key. No two keys are then equal, so any sort is stable and any range can be split. */
  readonly isUnique: boolean;
}

const LOWEST = 0;
const PRESENT = 1;
const HIGHEST = 0xff;

/** Writes each row's sort keys as one string of bytes that compares as the row does. */
export class KeyEncoder {
  private readonly keys = new TextVector();
  private readonly numbering: RowNumbering;

  constructor(
    private readonly spec: KeySpec,
    context: Context,
  ) {
    this.numbering = new RowNumbering(context);
  }

  encode(batch: Batch): TextVector {
    const { keys } = this;
    const { fields, isUnique } = this.spec;
    const vectors = fields.map(({ position }) => batch.vector(position));
    const first = this.numbering.take(batch.count);
    keys.reset(batch.count);
    for (let i = 0; i < batch.count; i++) {
      const out = keys.begin(i);
      for (let k = 0; k < vectors.length; k++) writeField(out, vectors[k], i, fields[k]);
      if (isUnique) writeRowNumber(out, first + i);
      keys.finish(i);
    }
    return keys;
  }
}

/** A packed number never begins with two bytes of 0 or of 0xff, so only a text needs a byte to tell it from NULL. */
function writeField(out: ByteWriter, vector: Vector, row: number, { descending, nullsFirst }: KeyField): void {
  if (vector instanceof NumberVector) {
    const value = vector.get(row);
    if (value === null) writeNull(out, nullsFirst);
    else packNumber(out, value, descending);
  } else if (vector.starts[row] < 0) writeNull(out, nullsFirst);
  else {
    out.byte(PRESENT);
    packText(out, vector.bytes, vector.starts[row], vector.ends[row], descending);
  }
}

function writeNull(out: ByteWriter, nullsFirst: boolean): void {
  out.byte(nullsFirst ? LOWEST : HIGHEST);
  out.byte(nullsFirst ? LOWEST : HIGHEST);
}

function writeRowNumber(out: ByteWriter, number: number): void {
  out.reserve(8);
  out.bytes.view.setFloat64(out.end, number);
  out.end += 8;
}

const keyStep = defineStep(
  'sort key',
  (spec: KeySpec, context) => {
    const encoder = new KeyEncoder(spec, context);
    return (batch) => [batch.plus(encoder.encode(batch))];
  },
  { keepsRows: true, isPure: true },
);

/** The stream with a column for each key, and how to find them. */
export function withKeyFields(input: Stream, keys: readonly SortKey[]): { stream: Stream; fields: KeyField[] } {
  const { stream, positions } = withColumns(
    input,
    keys.map(({ expr }) => expr),
  );
  return {
    stream,
    fields: keys.map(({ descending, nullsFirst }, k) => ({ position: positions[k], descending, nullsFirst })),
  };
}

export const KEY_COLUMN = newColumn('sort key', BYTEA);

/** Adds the encoded key as the last column. */
export function withKey(stream: Stream, spec: KeySpec): Stream {
  return withStep(stream, keyStep(spec), [...stream.columns, KEY_COLUMN]);
}
