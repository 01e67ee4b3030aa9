import type { SqlType } from '../../values/types.js';
import { defineFormat } from '../text/format.js';
import { type Cutter, EntryFormat } from './entry-format.js';
import { LogfmtCutter } from './logfmt.js';
import { matcherOf, PatternCutter, type Patterns, WholeCutter } from './patterns.js';
import { type Template, TemplateCutter } from './template.js';

export type Cutting = Template | Patterns | { readonly kind: 'logfmt' | 'whole' };

/** What the first line of an entry matches. */
export interface Start {
  readonly source: string;
  readonly isBuiltIn: boolean;
}

/** How a log is written, and the columns that come of it. */
export interface Grammar {
  readonly cutting: Cutting;
  readonly start?: Start;
  /** Its name, where that was detected. */
  readonly format?: string;
  readonly names: readonly string[];
  /** A column with none is typed from its values. */
  readonly types: readonly (SqlType | undefined)[];
}

function cutterFor(cutting: Cutting): Cutter {
  switch (cutting.kind) {
    case 'template':
      return new TemplateCutter(cutting);
    case 'patterns':
      return new PatternCutter(cutting);
    case 'logfmt':
      return new LogfmtCutter();
    case 'whole':
      return new WholeCutter();
  }
}

export const logFormat = defineFormat(
  'log',
  ({ cutting, start }: Pick<Grammar, 'cutting' | 'start'>) =>
    new EntryFormat(cutterFor(cutting), start && matcherOf(start.source, start.isBuiltIn).test),
);
