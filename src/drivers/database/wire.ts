import { Batch } from '../../exec/data/batch.js';
import { type Context, defineSource } from '../../exec/pipeline.js';
import { type Failure, toFailure } from '../../exec/scheduling/messages.js';
import { caster } from '../../values/casts.js';
import { isTrimmed } from '../../values/coercion.js';
import { quoted, SluiceError } from '../../values/errors.js';
import type { Text } from '../../values/text.js';
import { type Field, MAX_DIGITS, scaleOf, TEXT, type TypeKind, type Value } from '../../values/types.js';
import { BLOCK_BYTES, Block, COLUMN_BYTES } from '../text/block.js';
import { ColumnDecoder, type ColumnMemory } from '../text/column-decoder.js';
import { declaredField } from '../text/field-type.js';

// Rows cross the wire as delimited text. The coordinator cuts it into chunks, and the lanes decode those.

export interface WireFormat {
  /** How many bytes of the protocol stand before each row. */
  readonly rowPrefix: number;
  readonly fieldEnd: number;
  readonly rowEnd: number;
  /** A field that holds this byte is NULL or has escapes. */
  readonly special: number;
  /** How many bytes stand before the hexadecimal digits of a bytea. */
  readonly hexPrefix: number;
  /** The server can hold dates that are in no calendar. */
  readonly hasBadDates: boolean;
}

const BACKSLASH = 0x5c;

/** What PostgreSQL's COPY writes. */
export const COPY_TEXT: WireFormat = {
  rowPrefix: 5,
  fieldEnd: 9,
  rowEnd: 10,
  special: BACKSLASH,
  hexPrefix: 2,
  hasBadDates: false,
};
/** Three bytes that UTF-8 never uses, so that nothing needs an escape. */
export const MARKED_TEXT: WireFormat = {
  rowPrefix: 0,
  fieldEnd: 0xff,
  rowEnd: 0xfd,
  special: 0xfe,
  hexPrefix: 0,
  hasBadDates: true,
};

export interface WireField extends Field {
  /** A 4-byte float that comes with the digits of a double. */
  readonly isSingle?: boolean;
  /** For a computed field, the names of the columns that it is made of. */
  readonly origins?: readonly string[];
}

export interface WireSpec {
  readonly format: WireFormat;
  readonly database: string;
  readonly fields: readonly WireField[];
  readonly wanted: readonly number[];
}

/** What a lane tells of one chunk. */
export interface WireReport {
  rows: number;
  readonly notices: string[];
  /** A number with no declared scale had more places than its field holds. The chunk was not read to its end. */
  finer?: { readonly field: number; readonly places: number; readonly failure: Failure };
}

const KERNEL_KINDS: readonly TypeKind[] = ['integer', 'decimal', 'double', 'date', 'timestamp', 'timestamptz'];
const ESCAPED: Readonly<Record<number, number>> = { 98: 8, 102: 12, 110: 10, 114: 13, 116: 9, 118: 11 };
const CELL_BYTES = 16;
const EACH_BYTE = 0x01010101;

/** Its lowest bit is in the word's first zero byte. */
function zeroBytes(word: number): number {
  return (word - EACH_BYTE) & ~word & 0x80808080;
}

/** Undoes a field's escapes in place, and gives its new end, or -1 for NULL. */
function unescaped(bytes: Uint8Array, start: number, end: number, special: number): number {
  if (special !== BACKSLASH || (bytes[start] === BACKSLASH && bytes[start + 1] === 0x4e)) return -1;
  let to = start;
  for (let at = start; at < end; at++) {
    bytes[to++] = bytes[at] === BACKSLASH ? (ESCAPED[bytes[++at]] ?? bytes[at]) : bytes[at];
  }
  return to;
}

/** The double with the fewest digits that is the same 4-byte float, as PostgreSQL prints one. */
function shortestSingle(value: number): number {
  for (let digits = 1; digits < 9; digits++) {
    const short = Number(value.toPrecision(digits));
    if (Math.fround(short) === Math.fround(value)) return short;
  }
  return Number(value.toPrecision(9));
}

class ChunkReader {
  private readonly capacity: number;
  private readonly memories: ColumnMemory[];
  private readonly decoders: Map<number, ColumnDecoder>;
  private report: WireReport = { rows: 0, notices: [] };
  private at = 0;

  constructor(
    private readonly spec: WireSpec,
    private readonly context: Context,
    readonly block: Block,
  ) {
    // A query with no columns still gives one.
    const width = Math.max(1, spec.fields.length);
    const capacity = Math.min(context.batchRows, Math.floor(COLUMN_BYTES / CELL_BYTES / (width + 1)));
    const memory = block.words.buffer;
    const placeOf = (column: number): number => block.columnsAt + column * capacity * CELL_BYTES;
    this.capacity = capacity;
    this.memories = Array.from({ length: width }, (_, i) => ({
      values: new Float64Array(memory, placeOf(i), capacity),
      starts: new Int32Array(memory, placeOf(i) + 8 * capacity, capacity),
      ends: new Int32Array(memory, placeOf(i) + 12 * capacity, capacity),
    }));
    const odd = new Int32Array(memory, placeOf(width), capacity);
    this.decoders = new Map(
      spec.wanted.map((i) => {
        const { type, isSingle } = spec.fields[i];
        const plain = ['text', 'json', 'bytea', ...KERNEL_KINDS].includes(type.kind) && !isSingle;
        const field = { ...declaredField(TEXT, {}), type, plain };
        return [i, new ColumnDecoder(field, block, this.memories[i], odd, context.settings, this.parser(i))];
      }),
    );
  }

  *batches(chunk: Uint8Array): Generator<Batch> {
    const { block, spec, decoders } = this;
    const end = block.dataAt + chunk.length;
    block.bytes.buffer.set(chunk, block.dataAt);
    this.report = { rows: 0, notices: [] };
    this.context.report(this.report);
    for (this.at = block.dataAt; this.at < end; ) {
      const count = this.split(end);
      for (const [i, decoder] of decoders) {
        if (spec.fields[i].type.kind === 'bytea') this.decodeHex(this.memories[i], count);
        decoder.decode(count);
      }
      if (this.report.finer) return;
      this.report.rows += count;
      yield new Batch(
        count,
        spec.wanted.map((i) => (decoders.get(i) as ColumnDecoder).vector),
      );
    }
  }

  /** Looks for separators four bytes at a time. */
  private split(stop: number): number {
    const { rowPrefix, fieldEnd, rowEnd, special } = this.spec.format;
    const { capacity, block } = this;
    const { words } = block;
    const { buffer: bytes, view } = block.bytes;
    const last = this.memories.length - 1;
    const firstStarts = this.memories[0].starts.byteOffset >> 2;
    const specials = Math.imul(special, EACH_BYTE);
    let at = this.at;
    let row = 0;
    for (; row < capacity && at < stop; row++) {
      at += rowPrefix;
      for (let field = 0, slot = firstStarts + row; field <= last; field++, slot += (capacity * CELL_BYTES) >> 2) {
        const separators = Math.imul(field === last ? rowEnd : fieldEnd, EACH_BYTE);
        const start = at;
        let isSpecial = false;
        while (at < stop) {
          const word = view.getInt32(at, true);
          const found = zeroBytes(word ^ separators) | zeroBytes(word ^ specials);
          if (found === 0) {
            at += 4;
            continue;
          }
          at += (31 - Math.clz32(found & -found)) >> 3;
          if (bytes[at] !== special) break;
          isSpecial = true;
          at++;
        }
        const end = isSpecial ? unescaped(bytes, start, at, special) : at;
        words[slot] = end < 0 ? -1 : start;
        words[slot + capacity] = end;
        at++;
      }
    }
    if (at > stop)
      throw new SluiceError('DATABASE', `${this.spec.database}: a row has fewer columns than were described`);
    this.at = at;
    return row;
  }

  private decodeHex({ starts, ends }: ColumnMemory, count: number): void {
    const bytes = this.block.bytes.buffer;
    for (let row = 0; row < count; row++) {
      if (starts[row] < 0) continue;
      const digits = bytes.toString('latin1', starts[row] + this.spec.format.hexPrefix, ends[row]);
      ends[row] = starts[row] + bytes.write(digits, starts[row], 'hex');
    }
  }

  /** For the values that no kernel takes. */
  private parser(field: number): (text: Text) => Value {
    const { name, type, isSingle } = this.spec.fields[field];
    const { format, database } = this.spec;
    if (type.kind === 'boolean')
      return ({ bytes, start }) => bytes.buffer[start] === 0x74 || bytes.buffer[start] === 0x31;
    const parse = caster(TEXT, type, { ...this.context.settings, timezone: 'UTC' }) as (text: Text) => Value;
    const place = `column ${quoted(name)} of ${database}`;
    const mayBeNoDate = format.hasBadDates && (type.kind === 'date' || type.kind.startsWith('timestamp'));
    const notice = `${place} holds dates that are in no calendar, as 0000-00-00 is; they are read as NULL`;
    return (text) => {
      try {
        return isSingle ? shortestSingle(parse(text) as number) : parse(text);
      } catch (error) {
        if (!(error instanceof SluiceError)) throw error;
        if (mayBeNoDate) {
          if (!this.report.notices.includes(notice)) this.report.notices.push(notice);
          return null;
        }
        const hint = `Convert it on the server, with query('${database}', 'SELECT …').`;
        const misfit = new SluiceError(error.code, `${place}: ${error.message}`, {
          column: name,
          value: error.value,
          hint,
        });
        const places = isTrimmed(type) ? (/\.(\d*[1-9])/.exec(text.toString())?.[1].length ?? 0) : 0;
        if (places <= scaleOf(type) || places > MAX_DIGITS) throw misfit;
        if (places > (this.report.finer?.places ?? 0))
          this.report.finer = { field, places, failure: toFailure(misfit) };
        return null;
      }
    };
  }
}

export const wireSource = defineSource('database rows', (spec: WireSpec, context) => {
  let reader: ChunkReader | undefined;
  context.onClose(() => reader?.block.giveBack());
  return (chunk: Uint8Array) => {
    if (!reader || reader.block.capacity < chunk.length) {
      reader?.block.giveBack();
      const room = chunk.length <= BLOCK_BYTES ? BLOCK_BYTES : 2 * chunk.length;
      reader = new ChunkReader(spec, context, Block.take(room));
    }
    return reader.batches(chunk);
  };
});
