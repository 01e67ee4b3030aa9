import { Program } from '../exec/codegen/compile.js';
import type { Batch } from '../exec/data/batch.js';
import { hashText } from '../exec/data/hashing.js';
import { RowLayout, RowReader } from '../exec/data/rows.js';
import { type NumberVector, type TextVector, valueAt } from '../exec/data/vectors.js';
import type { Parcel } from '../exec/pipeline.js';
import type { Settings } from '../values/descriptors.js';
import { precisionLoss } from '../values/errors.js';
import { exactLiteral, rescale } from '../values/exact.js';
import { toJavaScript } from '../values/javascript.js';
import { uniqueNames } from '../values/names.js';
import { printedBy, printer } from '../values/print.js';
import { Bytes } from '../values/text.js';
import { type Exact, type Field, isExact, type SqlType, scaleOf, type Value } from '../values/types.js';
import type { QueryOptions } from './options.js';

const BATCH_ROWS = 1024;
const INTERNED_SLOTS = 1024;
const LONGEST_INTERNED = 32;

/** Gives short ASCII texts that repeat the same string, which saves making and keeping one for each row. */
class Interner {
  private strings: (string | undefined)[] | undefined;
  private misses = 0;
  private tries = 0;

  convert({ bytes: { buffer, view }, starts, ends }: TextVector, count: number, out: unknown[]): void {
    const isWorthIt = count > 16 && (this.tries < 4 * INTERNED_SLOTS || 2 * this.misses < this.tries);
    if (isWorthIt) this.strings ??= new Array(INTERNED_SLOTS);
    for (let i = 0; i < count; i++) {
      const [start, end] = [starts[i], ends[i]];
      if (start < 0) out[i] = null;
      else if (!isWorthIt || end - start > LONGEST_INTERNED) out[i] = buffer.toString(undefined, start, end);
      else out[i] = this.intern(buffer, start, end, hashText(0, view, start, end) & (INTERNED_SLOTS - 1));
    }
  }

  private intern(buffer: Buffer, start: number, end: number, slot: number): string {
    const strings = this.strings as (string | undefined)[];
    const known = strings[slot];
    this.tries++;
    if (known?.length === end - start) {
      let i = 0;
      while (i < known.length && known.charCodeAt(i) === buffer[start + i] && buffer[start + i] < 0x80) i++;
      if (i === known.length) return known;
    }
    this.misses++;
    strings[slot] = buffer.toString(undefined, start, end);
    return strings[slot];
  }
}

/** Makes JavaScript rows of parcels. An exact column is numbers, unless one of its values needs a string of digits: then all are. */
export class RowBuilder {
  readonly keys: readonly (string | number)[];
  private readonly reader: RowReader;
  private readonly values: unknown[][];
  private readonly interners: readonly Interner[];
  private readonly assemble: (values: unknown[][], count: number, rows: unknown[]) => void;

  constructor(
    private readonly fields: readonly Field[],
    /** Which columns are strings of digits. It is changed in place. */
    private readonly wide: boolean[],
    private readonly options: QueryOptions,
    private readonly settings: Settings,
    /** The types of fields that stand first in the encoded rows, and are not wanted. */
    unwanted: readonly SqlType[] = [],
  ) {
    this.keys = options.rowMode === 'array' ? fields.map((_, i) => i) : uniqueNames(fields.map(({ name }) => name));
    this.reader = new RowReader(
      new RowLayout([...unwanted, ...fields.map(({ type }) => type)]),
      fields.map((_, i) => unwanted.length + i),
    );
    this.values = fields.map(() => []);
    this.interners = fields.map(() => new Interner());
    this.assemble = assembler(this.keys);
  }

  /** Looks for values that need strings, without making rows. */
  inspect({ data, length }: Parcel): void {
    for (const batch of this.reader.batches(Bytes.over(data), 0, length, BATCH_ROWS)) {
      for (const [i, { type }] of this.fields.entries()) if (isExact(type)) this.convertExact(batch, i, [], true);
    }
  }

  /** Adds the parcel's rows to `rows`. Unless those are all there have been, a column can no longer turn into strings. */
  build({ data, length }: Parcel, rows: unknown[], mayWiden: boolean): void {
    for (const batch of this.reader.batches(Bytes.over(data), 0, length, BATCH_ROWS)) {
      for (const [i, { type }] of this.fields.entries()) {
        if (type.kind === 'text' || type.kind === 'unknown')
          this.interners[i].convert(batch.vector(i) as TextVector, batch.count, this.values[i]);
        else if (this.options.asText) this.convert(batch, i, this.digitsOf(i));
        else if (isExact(type)) this.convertExact(batch, i, rows, mayWiden);
        else this.convert(batch, i, toJavaScript(type, this.settings));
      }
      this.assemble(this.values, batch.count, rows);
    }
  }

  private convert(batch: Batch, field: number, change: (value: never) => unknown): void {
    const [vector, out, { type }] = [batch.vector(field), this.values[field], this.fields[field]];
    for (let i = 0; i < batch.count; i++) {
      const value = valueAt(vector, i, type);
      out[i] = value === null ? null : change(value as never);
    }
  }

  private digitsOf(field: number): (value: Value) => string {
    const print = printer(this.fields[field].type, this.settings);
    return (value) => printedBy(print, value).toString();
  }

  private convertExact(batch: Batch, field: number, earlier: unknown[], mayWiden: boolean): void {
    const { type } = this.fields[field];
    const { numbers } = this.options;
    if (!numbers && !this.wide[field]) {
      const misfit = toNumbers(
        batch.vector(field) as NumberVector,
        batch.count,
        toJavaScript(type, this.settings),
        this.values[field],
      );
      if (misfit === undefined) return;
      if (!mayWiden) throw precisionLoss(this.fields[field].name, misfit);
      this.wide[field] = true;
      this.respell(earlier as Record<string | number, unknown>[], field);
    }
    this.convert(batch, field, numbers === 'bigint' && scaleOf(type) === 0 ? BigInt : this.digitsOf(field));
  }

  /** A number that was handed over has exactly the digits that it prints with. */
  private respell(rows: readonly Record<string | number, unknown>[], field: number): void {
    const [key, digits] = [this.keys[field], this.digitsOf(field)];
    for (const row of rows) {
      const number = row[key] === null ? undefined : exactLiteral(String(row[key]));
      if (number) row[key] = digits(rescale(number.value, scaleOf(number.type), scaleOf(this.fields[field].type)));
    }
  }
}

/** Gives the digits of the first value that is no number, if there is one. */
function toNumbers(
  vector: NumberVector,
  count: number,
  convert: (value: never) => unknown,
  out: unknown[],
): string | undefined {
  for (let i = 0; i < count; i++) {
    const value: Exact | null = vector.get(i);
    const converted = value === null ? null : convert(value as never);
    if (typeof converted === 'string') return converted;
    out[i] = converted;
  }
  return undefined;
}

/** Each object is a copy of one that has all the keys as its own, so that all share a shape and `__proto__` is a key like any other. */
function assembler(keys: readonly (string | number)[]): (values: unknown[][], count: number, rows: unknown[]) => void {
  const program = new Program();
  for (const i of keys.keys()) program.line(`const column${i} = columns[${i}];`);
  program.block('for (let i = 0; i < count; i++)', () => {
    if (typeof keys[0] === 'number') program.line(`const row = [${keys.map((_, i) => `column${i}[i]`)}];`);
    else {
      const template = JSON.parse(`{${keys.map((key) => `${JSON.stringify(key)}:null`)}}`);
      program.line(`const row = { ...${program.bind(template, JSON.stringify(keys))} };`);
      for (const [i, key] of keys.entries()) program.line(`row[${program.bind(key)}] = column${i}[i];`);
    }
    program.line('rows.push(row);');
  });
  return program.compile('columns', 'count', 'rows');
}
