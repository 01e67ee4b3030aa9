import type { Text } from '../../values/text.js';
import { isLetter } from '../../values/time/scan.js';
import {
  type Examiner,
  evidenceOf,
  IS_BOOLEAN,
  IS_DATE,
  IS_FORMATTED,
  IS_MARKER,
  IS_NON_FINITE,
  IS_NUMBER,
  IS_TIME,
} from '../text/evidence.js';
import type { Row } from './rows.js';

/** What a cell looks like, for telling names from data. A code is digits that are no number, such as `02134`. */
export type CellKind = 'missing' | 'number' | 'date' | 'time' | 'boolean' | 'code' | 'word';

export function kindOf(cell: Text | null | undefined): CellKind {
  return kindUnder(evidenceOf, cell);
}

/** `examine` may know the user's spellings of NULL and of dates. */
export function kindUnder(examine: Examiner, cell: Text | null | undefined): CellKind {
  if (!cell) return 'missing';
  const { facts } = examine(cell);
  if (facts === 0 || facts & (IS_MARKER | IS_NON_FINITE)) return 'missing';
  if (facts & IS_NUMBER) return 'number';
  if (facts & (IS_DATE | IS_FORMATTED)) return 'date';
  if (facts & IS_TIME) return 'time';
  if (facts & IS_BOOLEAN) return 'boolean';
  if (isLetter(cell.bytes.buffer[cell.start])) return 'word';
  return /^ *[-+($€£]*\d[-\d.,:/ ()]*(?:[%€] *)?$/.test(cell.toString()) ? 'code' : 'word';
}

const CELLS_JUDGED = 5;

/** The kind of a column's first values from row `from`: `word` if any is one, `missing` if it has none. */
export function kindBelow(
  rows: readonly Row[],
  from: number,
  column: number,
  examine: Examiner = evidenceOf,
): CellKind {
  let found: CellKind = 'missing';
  for (let i = from, judged = 0; i < rows.length && judged < CELLS_JUDGED && found !== 'word'; i++) {
    const kind = kindUnder(examine, rows[i].cells[column]);
    if (kind === 'missing') continue;
    found = found === 'missing' || found === kind || kind === 'word' ? kind : 'code';
    judged++;
  }
  return found;
}

/** Numbers, dates and the like, among which a word stands out. */
export function isData(kind: CellKind): boolean {
  return kind !== 'word' && kind !== 'missing';
}
