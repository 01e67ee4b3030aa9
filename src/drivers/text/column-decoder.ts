import { NumberVector, setValue, TextVector, type Vector, vectorFor } from '../../exec/data/vectors.js';
import type { Settings } from '../../values/descriptors.js';
import { Text } from '../../values/text.js';
import { scaleOf, storageOf } from '../../values/types.js';
import { decodeTexts } from '../json/values.js';
import type { Block } from './block.js';
import { type FieldType, fieldParser } from './field-type.js';

/** The arrays of one column in a block. */
export interface ColumnMemory {
  readonly starts: Int32Array;
  readonly ends: Int32Array;
  readonly values: Float64Array;
}

/** Turns the windows of one column into values. Plain spellings are left to a kernel, the rest to the field's parser. */
export class ColumnDecoder {
  readonly vector: Vector;
  private readonly windows: TextVector;

  constructor(
    readonly field: FieldType,
    private readonly block: Block,
    private readonly memory: ColumnMemory,
    /** Room for a list of rows, which the columns share. */
    private readonly odd: Int32Array,
    settings: Settings,
    private readonly parse = fieldParser(field, settings),
  ) {
    const storage = storageOf(field.type);
    // Text in JSON is not its window, so it gets a second pair of arrays in the room that numbers would take.
    const { buffer, byteOffset, length } = memory.values;
    const half = (i: number): Int32Array => new Int32Array(buffer, byteOffset + 4 * length * i, length);
    this.windows = field.notation.isJson
      ? new TextVector(block.bytes, half(0), half(1))
      : new TextVector(block.bytes, memory.starts, memory.ends);
    this.vector =
      storage === 'number'
        ? new NumberVector(memory.values)
        : storage === 'text'
          ? this.windows
          : vectorFor(field.type);
  }

  textAt(row: number): Text {
    return new Text(this.block.bytes, this.memory.starts[row], this.memory.ends[row]);
  }

  /** Gives the first row whose value does not fit the field, or -1. With `misfits`, it lists all such rows there instead. */
  decode(count: number, misfits?: number[]): number {
    const { vector, windows, odd } = this;
    const { plain, notation, type } = this.field;
    const isText = vector === windows;
    const oddTexts = isText && notation.isJson ? decodeTexts(this.block, this.memory, count, type, windows, odd) : 0;
    vector.reset(count);
    const oddCount = !plain ? this.listPresent(count) : isText ? oddTexts : this.decodePlain(count);
    for (let k = 0; k < oddCount; k++) {
      const row = odd[k];
      const value = this.parse(this.textAt(row));
      if (value === undefined) {
        if (!misfits) return row;
        misfits.push(row);
      } else if (vector !== windows || value === null) setValue(vector, row, value);
    }
    return -1;
  }

  private listPresent(count: number): number {
    let present = 0;
    for (let row = 0; row < count; row++) {
      if (this.memory.starts[row] >= 0) this.odd[present++] = row;
      else this.vector.set(row, null);
    }
    return present;
  }

  private decodePlain(count: number): number {
    const { kernel } = this.block;
    const { type, notation } = this.field;
    const [starts, ends, values, odd] = [this.memory.starts, this.memory.ends, this.memory.values, this.odd].map(
      (array) => array.byteOffset,
    );
    if (type.kind === 'boolean') return kernel.decodeJsonBooleans(starts, count, values, odd);
    if (type.kind !== 'date' && !type.kind.startsWith('timestamp')) {
      return kernel.decodeNumbers(starts, ends, count, type.kind === 'double' ? -1 : scaleOf(type), values, odd);
    }
    this.block.loadCalendar();
    // Of all JSON values, only a string is a date once its first and last bytes are off.
    if (notation.isJson) kernel.narrowWindows(starts, ends, count, 1);
    const oddCount =
      type.kind === 'date'
        ? kernel.decodeDates(starts, ends, count, values, odd)
        : kernel.decodeTimestamps(starts, ends, count, type.kind === 'timestamptz', values, odd);
    if (notation.isJson) kernel.narrowWindows(starts, ends, count, -1);
    else if (type.kind === 'timestamptz') return kernel.decodeLogTimes(starts, ends, oddCount, values, odd);
    return oddCount;
  }
}
