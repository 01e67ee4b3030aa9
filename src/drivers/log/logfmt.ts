import { type Bytes, equalBytes, type Text, textOf } from '../../values/text.js';
import type { FieldWindows, Split } from '../text/format.js';
import { type Cutter, clearFields, type Spans } from './entry-format.js';

const SPACE = 0x20;
const QUOTE = 0x22;
const EQUALS = 0x3d;
const BACKSLASH = 0x5c;

/** Finds the pairs of one entry. Words that have no `=` are passed over. */
class Pairs {
  count = 0;
  bareWords = 0;
  /** For each pair: where its key starts, its `=` stands and its value ends. */
  private marks = new Int32Array(96);

  /** An entry with a quote that never closes has no pairs. */
  read(buffer: Buffer, start: number, end: number): void {
    this.count = this.bareWords = 0;
    for (let at = start; at < end; at++) {
      if (buffer[at] <= SPACE) continue;
      const key = at;
      while (at < end && buffer[at] > SPACE && buffer[at] !== EQUALS && buffer[at] !== QUOTE) at++;
      const equals = at;
      const isPair = at > key && at < end && buffer[at] === EQUALS;
      if (isPair) at++;
      if (at < end && buffer[at] === QUOTE) {
        for (at++; at < end && buffer[at] !== QUOTE; at++) if (buffer[at] === BACKSLASH) at++;
        if (at++ >= end) {
          this.count = 0;
          return;
        }
      }
      while (at < end && buffer[at] > SPACE) at++;
      if (isPair) this.add(key, equals, at);
      else this.bareWords++;
    }
  }

  keyOf(pair: number, buffer: Buffer): string {
    return buffer.toString('utf8', this.marks[3 * pair], this.marks[3 * pair + 1]);
  }

  hasKey(pair: number, bytes: Bytes, key: Text): boolean {
    const start = this.marks[3 * pair];
    const length = key.end - key.start;
    return (
      this.marks[3 * pair + 1] - start === length && equalBytes(bytes.view, start, key.bytes.view, key.start, length)
    );
  }

  /** Escapes are resolved in the buffer, so a value can be taken only once. */
  takeValue(pair: number, buffer: Buffer, { starts, ends }: FieldWindows, row: number): void {
    const start = this.marks[3 * pair + 1] + 1;
    const end = this.marks[3 * pair + 2];
    starts[row] = ends[row] = -1;
    if (start === end) return;
    const isQuoted = buffer[start] === QUOTE && buffer[end - 1] === QUOTE;
    starts[row] = isQuoted ? start + 1 : start;
    ends[row] = isQuoted ? resolveEscapes(buffer, start + 1, end - 1) : end;
  }

  private add(key: number, equals: number, end: number): void {
    const at = 3 * this.count++;
    if (at === this.marks.length) {
      const larger = new Int32Array(2 * at);
      larger.set(this.marks);
      this.marks = larger;
    }
    this.marks[at] = key;
    this.marks[at + 1] = equals;
    this.marks[at + 2] = end;
  }
}

/** Resolves `\"` and `\\`, and gives the new end. */
function resolveEscapes(buffer: Buffer, start: number, end: number): number {
  let to = start;
  while (to < end && buffer[to] !== BACKSLASH) to++;
  if (to === end) return end;
  for (let from = to; from < end; from++) {
    const next = from + 1 < end ? buffer[from + 1] : 0;
    if (buffer[from] === BACKSLASH && (next === QUOTE || next === BACKSLASH)) from++;
    buffer[to++] = buffer[from];
  }
  buffer.fill(SPACE, to, end);
  return to;
}

/** The keys of an entry, and how many of its words are no pairs. */
export function keysIn({ bytes: { buffer }, start, end }: Text): { keys: string[]; bareWords: number } {
  const pairs = new Pairs();
  pairs.read(buffer, start, end);
  return { keys: Array.from({ length: pairs.count }, (_, i) => pairs.keyOf(i, buffer)), bareWords: pairs.bareWords };
}

interface Key {
  readonly text: Text;
  readonly wanted: FieldWindows | undefined;
}

const KEYS_PER_PLACE = 8;

/** `key=value key="a value"`, with a field for each key. Of two pairs with one key, the later counts. */
export class LogfmtCutter implements Cutter {
  private readonly pairs = new Pairs();
  private split: Split | undefined;
  private keys = new Map<string, Key>();
  /** The keys seen at each place in an entry, which spare most look-ups and their strings. */
  private recent: Key[][] = [];

  cut(split: Split, entries: Spans, count: number): undefined {
    const { block, rows } = split;
    const { pairs } = this;
    const { buffer } = block.bytes;
    if (split !== this.split) this.prepare(split);
    clearFields(split, count);
    for (let i = 0; i < count; i++) {
      pairs.read(buffer, entries.starts[i], entries.ends[i]);
      for (let pair = 0; pair < pairs.count; pair++) {
        const wanted = this.keyAt(pair, split)?.wanted;
        if (wanted) pairs.takeValue(pair, buffer, wanted, rows + i);
      }
    }
  }

  private prepare(split: Split): void {
    const wanted = new Map(split.fields.map((windows) => [windows.field, windows]));
    this.split = split;
    this.keys = new Map(
      split.keys.map((name, field) => [name, { text: textOf(name).keep(), wanted: wanted.get(field) }]),
    );
    this.recent = [];
  }

  private keyAt(pair: number, { block: { bytes }, newKeys }: Split): Key | undefined {
    this.recent[pair] ??= [];
    const recent = this.recent[pair];
    for (let k = 0; k < recent.length; k++) if (this.pairs.hasKey(pair, bytes, recent[k].text)) return recent[k];
    const name = this.pairs.keyOf(pair, bytes.buffer);
    const key = this.keys.get(name);
    if (!key) newKeys.add(name);
    else if (recent.length < KEYS_PER_PLACE) recent.push(key);
    return key;
  }
}
