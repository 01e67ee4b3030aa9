/** Readable bytes kept after the last text in a buffer, so that loops may go four bytes at a time. */
export const SLACK = 8;

/** One stretch of memory under both of the views that text is read through. */
export class Bytes {
  readonly buffer: Buffer;
  readonly view: DataView;

  constructor(memory: ArrayBufferLike, offset = 0, length = memory.byteLength - offset) {
    this.buffer = Buffer.from(memory, offset, length);
    this.view = new DataView(memory, offset, length);
  }

  static allocate(capacity: number): Bytes {
    return new Bytes(new ArrayBuffer(capacity + SLACK));
  }

  static over(array: ArrayBufferView): Bytes {
    return new Bytes(array.buffer, array.byteOffset, array.byteLength);
  }
}

/** UTF-8 text, as a window on bytes that belong to a batch. Whoever keeps it longer than the batch calls `keep`. */
export class Text {
  constructor(
    readonly bytes: Bytes,
    readonly start: number,
    readonly end: number,
  ) {}

  toString(): string {
    return this.bytes.buffer.toString('utf8', this.start, this.end);
  }

  /** A copy that stays valid. */
  keep(): Text {
    const out = beginText();
    out.text(this);
    return endText();
  }
}

const LONGEST_LOOPED_COPY = 256;

/** May overwrite up to three bytes after the copy. Eight bytes go as a double, whose bits V8 never changes. */
export function copyBytes(from: Bytes, start: number, end: number, to: Bytes, at: number): void {
  const source = from.view;
  const target = to.view;
  const length = end - start;
  if (length > LONGEST_LOOPED_COPY) from.buffer.copy(to.buffer, at, start, end);
  else if (length >= 8) {
    for (let i = 0; i < length - 8; i += 8) target.setFloat64(at + i, source.getFloat64(start + i, true), true);
    target.setFloat64(at + length - 8, source.getFloat64(end - 8, true), true);
  } else if (length > 0) {
    const last = (length - 4) & ((3 - length) >> 31);
    target.setInt32(at, source.getInt32(start, true), true);
    target.setInt32(at + last, source.getInt32(start + last, true), true);
  }
}

/** Whether two stretches of `length` bytes are the same. The last word overlaps the one before. */
export function equalBytes(a: DataView, aStart: number, b: DataView, bStart: number, length: number): boolean {
  if (length < 8) {
    const last = (length - 4) & ((3 - length) >> 31);
    const outside = ((length - 4) >> 31) << (length << 3);
    const first = a.getInt32(aStart, true) ^ b.getInt32(bStart, true);
    return ((first | (a.getInt32(aStart + last, true) ^ b.getInt32(bStart + last, true))) & ~outside) === 0;
  }
  for (let i = 0; i < length - 8; i += 8) if (!equalWords(a, aStart + i, b, bStart + i)) return false;
  return equalWords(a, aStart + length - 8, b, bStart + length - 8);
}

/** Eight bytes. Equal doubles are equal bytes, except for the zeros, and the converse holds except for NaN. */
function equalWords(a: DataView, aAt: number, b: DataView, bAt: number): boolean {
  const x = a.getFloat64(aAt, true);
  const y = b.getFloat64(bAt, true);
  if (x === y && x !== 0) return true;
  return !(x < y || x > y) && compareBytes(a, aAt, aAt + 8, b, bAt, bAt + 8) === 0;
}

export function equalText(a: Text, b: Text): boolean {
  const length = a.end - a.start;
  return length === b.end - b.start && equalBytes(a.bytes.view, a.start, b.bytes.view, b.start, length);
}

/** Byte order, which for UTF-8 is code-point order. */
export function compareBytes(
  a: DataView,
  aStart: number,
  aEnd: number,
  b: DataView,
  bStart: number,
  bEnd: number,
): number {
  const length = Math.min(aEnd - aStart, bEnd - bStart);
  let i = 0;
  while (i + 4 <= length && a.getInt32(aStart + i, true) === b.getInt32(bStart + i, true)) i += 4;
  for (; i < length; i++) {
    const difference = a.getUint8(aStart + i) - b.getUint8(bStart + i);
    if (difference !== 0) return difference;
  }
  return aEnd - aStart - (bEnd - bStart);
}

export function compareText(a: Text, b: Text): number {
  return compareBytes(a.bytes.view, a.start, a.end, b.bytes.view, b.start, b.end);
}

/** Appends to a buffer that grows. What stands before `start` is left behind in the old buffer when it does. */
export class ByteWriter {
  bytes: Bytes;
  start = 0;
  end = 0;
  private capacity: number;

  constructor(private readonly smallest = 256) {
    this.bytes = Bytes.allocate(smallest);
    this.capacity = smallest;
  }

  /** Makes room for `length` more bytes. It may replace `bytes` and move `end`. */
  reserve(length: number): void {
    if (this.end + length > this.capacity) this.grow(length);
  }

  byte(value: number): void {
    this.reserve(1);
    this.bytes.buffer[this.end++] = value;
  }

  copy(from: Bytes, start: number, end: number): void {
    this.reserve(end - start);
    copyBytes(from, start, end, this.bytes, this.end);
    this.end += end - start;
  }

  text(text: Text): void {
    this.copy(text.bytes, text.start, text.end);
  }

  string(value: string): void {
    this.reserve(value.length * 3);
    const buffer = this.bytes.buffer;
    let copied = 0;
    // A loop beats the call into Node for short ASCII.
    if (value.length <= 32) {
      for (; copied < value.length && value.charCodeAt(copied) < 0x80; copied++) {
        buffer[this.end + copied] = value.charCodeAt(copied);
      }
    }
    this.end += copied === value.length ? copied : buffer.write(value, this.end);
  }

  /** What has been written since `start`, not copied. */
  written(): Buffer {
    return this.bytes.buffer.subarray(this.start, this.end);
  }

  clear(): void {
    this.start = 0;
    this.end = 0;
  }

  private grow(length: number): void {
    const kept = this.written();
    this.capacity = Math.max(this.smallest, 2 * kept.length + length);
    this.bytes = Bytes.allocate(this.capacity);
    this.bytes.buffer.set(kept);
    this.start = 0;
    this.end = kept.length;
  }
}

// New texts are cut from one buffer after another and never overwritten; the collector frees each buffer.
const newTexts = new ByteWriter(1 << 15);

/** Starts a new text. No other may be made until `endText`. */
export function beginText(): ByteWriter {
  newTexts.start = newTexts.end;
  return newTexts;
}

export function endText(): Text {
  return new Text(newTexts.bytes, newTexts.start, newTexts.end);
}

export function textOf(value: string): Text {
  beginText().string(value);
  return endText();
}
