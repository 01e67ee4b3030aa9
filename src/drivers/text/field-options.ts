import { quoted, SluiceError } from '../../values/errors.js';
import { equalText, type Text, textOf } from '../../values/text.js';
import { formatKind, strptimeParser } from '../../values/time/pattern.js';
import { jsonExaminer } from '../json/values.js';
import * as fact from './evidence.js';

/** The options of a text reader that say how values are written. */
export interface FieldOptions {
  readonly nullstr?: string | readonly string[];
  readonly decimal_separator?: string;
  readonly dateformat?: string;
  readonly timestampformat?: string;
  readonly all_varchar?: boolean;
  /** Set by the reader: each value comes as JSON writes it, a string with its quotes. */
  readonly isJson?: boolean;
}

/** FieldOptions, checked. Plain data. */
export interface Notation {
  readonly nulls: readonly string[];
  /** strptime formats. */
  readonly formats: readonly string[];
  /** What the options settle before any value is seen. */
  readonly facts: number;
  readonly isJson?: boolean;
}

export function notationOf(options: FieldOptions): Notation {
  const { nullstr, decimal_separator: mark, dateformat, timestampformat, isJson } = options;
  if (mark !== undefined && mark !== '.' && mark !== ',') {
    throw new SluiceError('INVALID_OPTION', `decimal_separator must be '.' or ',', not ${quoted(mark)}`);
  }
  const formats = [dateformat, timestampformat].filter((format) => format !== undefined);
  let facts = mark === undefined ? 0 : mark === '.' ? fact.RULES_OUT_COMMA : fact.RULES_OUT_POINT;
  // A date format also gives the order for timestamps, and the reverse.
  const leading = formats.length > 0 ? /^%-?([dm]).%-?[dm]/.exec(formats[0])?.[1] : undefined;
  if (leading) facts |= leading === 'd' ? fact.RULES_OUT_MONTH_FIRST : fact.RULES_OUT_DAY_FIRST;
  return { nulls: typeof nullstr === 'string' ? [nullstr] : (nullstr ?? []), formats, facts, isJson };
}

/** Tells the user's own spellings of NULL. */
export function nullTest({ nulls }: Notation): (text: Text) => boolean {
  const spellings = nulls.map(textOf);
  return (text) => spellings.some((spelling) => equalText(spelling, text));
}

const examiners = new WeakMap<Notation, fact.Examiner>();

/** What a value shows, given the user's options. */
export function examinerOf(notation: Notation): fact.Examiner {
  let examiner = examiners.get(notation);
  if (examiner) return examiner;
  examiner = notation.nulls.length === 0 && notation.formats.length === 0 ? fact.evidenceOf : makeExaminer(notation);
  if (notation.isJson) examiner = jsonExaminer(examiner);
  examiners.set(notation, examiner);
  return examiner;
}

function makeExaminer(notation: Notation): fact.Examiner {
  const isNull = nullTest(notation);
  const formats = notation.formats.map((format) => ({
    parse: strptimeParser(format, 'UTC'),
    facts: fact.FACTS_OF_KIND[formatKind(format)] | fact.IS_FORMATTED,
  }));
  return (text) => {
    if (isNull(text)) return fact.evidenceFrom(0);
    const evidence = fact.evidenceOf(text);
    const format = formats.find(({ parse }) => parse(fact.trimmed(text)) !== undefined);
    if (format === undefined) return evidence;
    if (!(evidence.facts & fact.IS_NUMBER)) return fact.evidenceFrom(format.facts);
    // The other values of the column tell whether it is a number or a date.
    return { ...evidence, facts: (evidence.facts | format.facts) & ~(fact.IS_NUMBER | fact.IS_DATE) };
  };
}
