import type { Field } from '../values/types.js';
import type { Relation, Scan } from './relations.js';
import type { Typer } from './typing.js';

export interface TableField extends Field {
  /** Left out of `*`. */
  readonly hidden?: boolean;
  /** It is known to hold a value that a JavaScript number cannot. */
  readonly isWide?: boolean;
  /** No value past a sample can change its type. */
  readonly isSettled?: boolean;
  /** Why the column has its type, for an error about that type. */
  readonly typeNote?: () => Promise<string>;
}

/** What the planner knows of a source of rows. Whoever made it knows how to read it. */
export interface Table {
  /** The cursor that reads it, as EXPLAIN names it. */
  readonly cursor: string;
  readonly label: string;
  readonly fields: readonly TableField[];
  readonly estimatedRows: number;
  /** For EXPLAIN: what a scan asks of its source and, once it has run, what that gave. */
  detail?(scan: Scan): string;
  /** It can fetch just the rows that have certain keys. */
  readonly looksUpKeys?: boolean;
  /**
   * Takes over an operator whose inputs are all scans, the first of this table. It gives a relation with the same columns
   * and rows: a scan of a table that does the work, under a filter if that table may give too many rows.
   */
  absorb?(node: Relation, typer: Typer): Relation | undefined;
}
