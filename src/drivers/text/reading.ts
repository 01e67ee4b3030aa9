import {
  BOOLEAN,
  DATE,
  DOUBLE,
  decimal,
  INTEGER,
  JSON_TYPE,
  MAX_DIGITS,
  type SqlType,
  sameType,
  TEXT,
  TIME,
  TIMESTAMP,
  TIMESTAMPTZ,
  UNKNOWN,
} from '../../values/types.js';
import type { DateOrder } from './date-notation.js';
import * as fact from './evidence.js';
import type { DecimalMark } from './number-notation.js';

/** Why a column is text though no value in it is plainly text. */
export type Doubt =
  'only-markers' | 'decimal-mark' | 'digit-groups' | 'length' | 'date-order' | 'mixed-order' | 'century' | 'precision';

/** How to read a column, which follows from its evidence alone. */
export interface Reading {
  readonly type: SqlType;
  readonly mark?: DecimalMark;
  /** Only where some date depends on it. */
  readonly order?: DateOrder;
  readonly doubt?: Doubt;
}

const FAMILIES = fact.IS_TEXT | fact.IS_BOOLEAN | fact.IS_NUMBER | fact.IS_DATE | fact.IS_TIME;
const AS_TEXT: Reading = { type: TEXT };
const AS_JSON: Reading = { type: JSON_TYPE };

function undecided(doubt: Doubt): Reading {
  return { type: TEXT, doubt };
}

export function readingOf(evidence: fact.Evidence): Reading {
  const { facts } = evidence;
  const jsonKinds = facts & fact.JSON_KINDS;
  if (jsonKinds & (jsonKinds - 1)) return AS_JSON;
  const family = facts & FAMILIES;
  if (family === fact.IS_NUMBER) return numberReading(evidence);
  if (facts & fact.IS_NON_FINITE) return family === 0 ? undecided('only-markers') : AS_TEXT;
  if (family === fact.IS_DATE || (family === 0 && facts & fact.IS_FORMATTED)) return dateReading(facts);
  if (family === 0) return facts & fact.IS_MARKER ? undecided('only-markers') : { type: UNKNOWN };
  if (facts & fact.IS_FORMATTED) return AS_TEXT;
  if (family === fact.IS_TIME) return facts & fact.IS_TOO_FINE ? undecided('precision') : { type: TIME };
  return family === fact.IS_BOOLEAN ? { type: BOOLEAN } : AS_TEXT;
}

export function sameReading(a: Reading, b: Reading): boolean {
  return sameType(a.type, b.type) && a.mark === b.mark && a.order === b.order && a.doubt === b.doubt;
}

/** `first` or `second` where the facts have just one of their bits. */
function either<T>(facts: number, firstBit: number, first: T, secondBit: number, second: T): T | undefined {
  const found = facts & (firstBit | secondBit);
  return found === firstBit ? first : found === secondBit ? second : undefined;
}

/** The decimal mark that the column's own values or the user's option prove. */
export function provenMark(facts: number): DecimalMark | undefined {
  return either(facts, fact.RULES_OUT_COMMA, '.', fact.RULES_OUT_POINT, ',');
}

export function provenOrder(facts: number): DateOrder | undefined {
  return either(facts, fact.RULES_OUT_MONTH_FIRST, 'day-first', fact.RULES_OUT_DAY_FIRST, 'month-first');
}

export function markOf(facts: number): DecimalMark | undefined {
  return provenMark(facts) ?? either(facts, fact.FILE_HAS_POINT, '.', fact.FILE_HAS_COMMA, ',');
}

export function orderOf(facts: number): DateOrder | undefined {
  return (
    provenOrder(facts) ?? either(facts, fact.FILE_HAS_DAY_FIRST, 'day-first', fact.FILE_HAS_MONTH_FIRST, 'month-first')
  );
}

function numberReading({ facts, pointScale, commaScale, pointDigits, commaDigits }: fact.Evidence): Reading {
  if (facts & fact.RULES_OUT_POINT && facts & fact.RULES_OUT_COMMA) return AS_TEXT;
  const isDouble = (facts & (fact.HAS_EXPONENT | fact.IS_NON_FINITE)) !== 0;
  if (isDouble && facts & fact.EXCEEDS_DOUBLE) return facts & fact.IS_JSON_NUMBER ? AS_JSON : AS_TEXT;
  const mark = markOf(facts) ?? (facts & fact.HAS_COMMA ? undefined : '.');
  if (mark === undefined) return undecided('decimal-mark');
  const scale = mark === '.' ? pointScale : commaScale;
  if (facts & fact.MAY_BE_CODE && scale === 0) return undecided('digit-groups');
  if (isDouble) return { type: DOUBLE, mark };
  if ((mark === '.' ? pointDigits : commaDigits) + scale > MAX_DIGITS) return undecided('length');
  return { type: scale > 0 || facts & fact.EXCEEDS_INTEGER ? decimal(scale) : INTEGER, mark };
}

function dateReading(facts: number): Reading {
  if (facts & fact.HAS_SHORT_YEAR) return undecided('century');
  if (facts & fact.RULES_OUT_DAY_FIRST && facts & fact.RULES_OUT_MONTH_FIRST) return undecided('mixed-order');
  if (facts & fact.IS_TOO_FINE) return undecided('precision');
  const type = facts & fact.HAS_OFFSET ? TIMESTAMPTZ : facts & fact.HAS_CLOCK ? TIMESTAMP : DATE;
  if (!(facts & fact.DEPENDS_ON_ORDER)) return { type };
  const order = orderOf(facts);
  return order === undefined ? undecided('date-order') : { type, order };
}
