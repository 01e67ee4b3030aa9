/** How a delimited file is written. Plain data. The quote and the escape are single ASCII characters. */
export interface Dialect {
  readonly delimiter: string;
  /** Empty for none. */
  readonly quote: string;
  /** The quote itself as in RFC 4180, or a character such as the backslash. */
  readonly escape: string;
  /** What a comment line starts with. Empty for none. */
  readonly comment: string;
  /** Spaces around fields are padding. */
  readonly trim: boolean;
  /** A run of delimiters is one delimiter, and none at either end of a line. */
  readonly runs: boolean;
}

/** Whether delimiters, quotes and line ends alone say where the fields are, so that the SIMD index can find them. */
export function isPlainDialect({ delimiter, quote, escape: escapeMark, comment, trim, runs }: Dialect): boolean {
  const isOneByte = delimiter.length === 1 && delimiter.charCodeAt(0) < 0x80;
  return isOneByte && (escapeMark === quote || escapeMark === '') && comment === '' && !trim && !runs;
}
