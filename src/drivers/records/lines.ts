import type { Bytes } from '../../values/text.js';
import type { Dialect } from '../csv/dialect.js';
import { RecordSplitter } from '../csv/splitter.js';

export function dialectOf(delimiter: string, quote: string): Dialect {
  return { delimiter, quote, escape: quote, comment: '', trim: false, runs: false };
}

/** Splits single lines. A quote cannot reach past its line, so in a line where one stays open, quotes are characters. */
export class LineSplitter {
  private readonly quoting: RecordSplitter;
  private readonly plain: RecordSplitter;

  constructor(dialect: Dialect) {
    this.quoting = new RecordSplitter(dialect);
    this.plain = new RecordSplitter(dialectOf(dialect.delimiter, ''));
  }

  /** Gives the splitter that holds the fields. */
  split(bytes: Bytes, start: number, end: number): RecordSplitter {
    if (this.quoting.split(bytes, start, end, true) >= 0) return this.quoting;
    this.plain.split(bytes, start, end, true);
    return this.plain;
  }
}

const FIELDS_IN_SHAPE = 8;

/** What tells the lines of a record apart: the number of fields, and the kind of character that the first ones begin with. */
export function shapeOf(line: string, delimiter: string): string {
  const fields = line.split(delimiter);
  const kinds = fields
    .slice(0, FIELDS_IN_SHAPE)
    .map(([first = '']) => (/\d/.test(first) ? '0' : first < 'A' ? first : first < 'a' ? 'A' : 'a'));
  return `${fields.length} ${kinds.join()}`;
}
