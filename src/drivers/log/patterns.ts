import { compileRegex } from '../../values/regex/compile.js';
import type { Split } from '../text/format.js';
import { type Cutter, clearFields, type Spans } from './entry-format.js';

/** Regular expressions whose named groups are fields. The first that matches counts. Plain data. */
export interface Patterns {
  readonly kind: 'patterns';
  readonly sources: readonly string[];
  readonly names: readonly string[];
  /** They are the named formats' own, which are written to run in linear time and capture only by name. */
  readonly isBuiltIn: boolean;
}

export interface Matcher {
  readonly groupNames: readonly (string | undefined)[];
  test(input: string): boolean;
  exec(input: string): ArrayLike<string | undefined> | null;
}

const GROUP_NAME = /\(\?<(\w+)>/g;

/** A dot matches line ends too, so that `.*` takes the rest of an entry of several lines. */
export function matcherOf(source: string, isBuiltIn: boolean): Matcher {
  if (!isBuiltIn) return compileRegex(source, 's', 'perl');
  const groupNames = [...source.matchAll(GROUP_NAME)].map(([, name]) => name);
  const regex = new RegExp(source.replace(GROUP_NAME, '('), 's');
  return { groupNames, test: (input) => regex.test(input), exec: (input) => regex.exec(input) };
}

export class PatternCutter implements Cutter {
  /** With each, the groups that bear each field's name. */
  private readonly matchers: readonly { matcher: Matcher; groups: readonly number[][] }[];

  constructor({ sources, names, isBuiltIn }: Patterns) {
    this.matchers = sources.map((source) => {
      const matcher = matcherOf(source, isBuiltIn);
      const groups = names.map((name) => matcher.groupNames.flatMap((each, i) => (each === name ? [i + 1] : [])));
      return { matcher, groups };
    });
  }

  cut(split: Split, entries: Spans, count: number): undefined {
    if (split.fields.length === 0) return;
    clearFields(split, count);
    for (let i = 0; i < count; i++) this.cutEntry(split, entries.starts[i], entries.ends[i], split.rows + i);
  }

  private cutEntry({ block, fields }: Split, start: number, end: number, row: number): void {
    const entry = block.bytes.buffer.toString('utf8', start, end);
    const isAscii = entry.length === end - start;
    for (const { matcher, groups } of this.matchers) {
      const match = matcher.exec(entry);
      if (!match) continue;
      for (const { field, starts, ends } of fields) {
        for (const group of groups[field]) {
          const value = match[group];
          if (!value) continue;
          // Any place that holds the same text will do as its window.
          const index = entry.indexOf(value);
          starts[row] = start + (isAscii ? index : Buffer.byteLength(entry.slice(0, index)));
          ends[row] = starts[row] + (isAscii ? value.length : Buffer.byteLength(value));
        }
      }
      return;
    }
  }
}

/** The one field is the entry. */
export class WholeCutter implements Cutter {
  cut({ fields, rows }: Split, entries: Spans, count: number): undefined {
    for (const { starts, ends } of fields) {
      starts.set(entries.starts.subarray(0, count), rows);
      ends.set(entries.ends.subarray(0, count), rows);
    }
  }
}
