import { quoted, SluiceError } from '../errors.js';
import { DAY_NAMES, MONTH_NAMES } from './calendar.js';

// The two pattern languages, strftime's and to_char's, both turned into one list of elements.

export type PatternField =
  | 'year'
  | 'yearEnding'
  | 'isoYear'
  | 'isoYearEnding'
  | 'century'
  | 'era'
  | 'quarter'
  | 'month'
  | 'day'
  | 'dayOfYear'
  | 'isoDayOfYear'
  | 'dayOfWeek'
  | 'dayOfWeekFromOne'
  | 'isoDayOfWeek'
  | 'isoWeek'
  | 'weekOfYear'
  | 'weekOfMonth'
  | 'sundayWeek'
  | 'mondayWeek'
  | 'julian'
  | 'epoch'
  | 'hour'
  | 'hour12'
  | 'meridiem'
  | 'minute'
  | 'second'
  | 'secondOfDay'
  | 'fraction'
  | 'offset'
  | 'offsetHour'
  | 'offsetMinute'
  | 'zone';

export interface FieldElement {
  readonly field: PatternField;
  /** How many digits or letters it is padded to. */
  readonly width: number;
  readonly pad: '0' | ' ' | '';
  /** The field is written as one of these words, which count from 1 for a month and otherwise from 0. */
  readonly words?: readonly string[];
  /** The suffixes of ordinal numbers: th, st, nd, rd. */
  readonly ordinals?: readonly string[];
}

/** A string stands for itself. */
export type Element = FieldElement | string;

const digits = (field: PatternField, width: number, pad: FieldElement['pad'] = '0'): FieldElement => ({
  field,
  width,
  pad,
});
const words = (field: PatternField, names: readonly string[], width = 0): FieldElement => ({
  field,
  width,
  pad: ' ',
  words: names,
});
const abbreviated = (names: readonly string[]): string[] => names.map((name) => name.slice(0, 3));

/** The widths of the offsets `+01` (with minutes where it has them), `+0100` and `+01:00`. */
export const OFFSET_WIDTHS = { short: 3, basic: 5, extended: 6 } as const;

/** A string is a pattern that the code is short for. */
function strftimeCodes(): Record<string, FieldElement | string> {
  return {
    Y: digits('year', 4),
    y: digits('yearEnding', 2),
    G: digits('isoYear', 4),
    m: digits('month', 2),
    B: words('month', MONTH_NAMES),
    b: words('month', abbreviated(MONTH_NAMES)),
    h: '%b',
    d: digits('day', 2),
    e: digits('day', 2, ' '),
    j: digits('dayOfYear', 3),
    A: words('dayOfWeek', DAY_NAMES),
    a: words('dayOfWeek', abbreviated(DAY_NAMES)),
    w: digits('dayOfWeek', 1),
    u: digits('isoDayOfWeek', 1),
    V: digits('isoWeek', 2),
    U: digits('sundayWeek', 2),
    W: digits('mondayWeek', 2),
    H: digits('hour', 2),
    k: digits('hour', 2, ' '),
    I: digits('hour12', 2),
    l: digits('hour12', 2, ' '),
    p: words('meridiem', ['AM', 'PM']),
    M: digits('minute', 2),
    S: digits('second', 2),
    g: digits('fraction', 3),
    f: digits('fraction', 6),
    n: digits('fraction', 9),
    s: digits('epoch', 1),
    z: digits('offset', OFFSET_WIDTHS.basic),
    ':z': digits('offset', OFFSET_WIDTHS.extended),
    Z: words('zone', []),
    F: '%Y-%m-%d',
    D: '%m/%d/%y',
    T: '%H:%M:%S',
    R: '%H:%M',
    x: '%F',
    X: '%T',
    c: '%F %T',
  };
}

export function strftimeElements(format: string): Element[] {
  const codes = strftimeCodes();
  return [...format.matchAll(/%(-?)(:z|.?)|[^%]+/gsu)].flatMap(([whole, unpadded, code]): Element[] => {
    if (code === undefined) return [whole];
    if (code === '%') return ['%'];
    const meaning = codes[code];
    if (meaning === undefined) {
      throw new SluiceError('INVALID_VALUE', `unknown code ${quoted(whole)} in the format ${quoted(format)}`, {
        hint: 'The usual codes are %Y %m %d %H %M %S %f %z; %% is a percent sign.',
        value: format,
      });
    }
    if (typeof meaning === 'string') return strftimeElements(meaning);
    return [unpadded ? { ...meaning, pad: '' } : meaning];
  });
}

const ROMAN_MONTHS = 'I II III IV V VI VII VIII IX X XI XII'.split(' ');
const ORDINALS = ['th', 'st', 'nd', 'rd'];
const upper = (text: string): string => text.toUpperCase();
const lower = (text: string): string => text.toLowerCase();

function templateCodes(): Map<string, FieldElement> {
  const numbers = {
    YYYY: digits('year', 4),
    IYYY: digits('isoYear', 4),
    ...Object.fromEntries([1, 2, 3].map((n) => ['YYY'.slice(0, n), digits('yearEnding', n)])),
    ...Object.fromEntries([1, 2, 3].map((n) => ['IYY'.slice(0, n), digits('isoYearEnding', n)])),
    ...Object.fromEntries([1, 2, 3, 4, 5, 6].map((n) => [`FF${n}`, digits('fraction', n)])),
    CC: digits('century', 2),
    Q: digits('quarter', 1),
    MM: digits('month', 2),
    DD: digits('day', 2),
    DDD: digits('dayOfYear', 3),
    IDDD: digits('isoDayOfYear', 3),
    D: digits('dayOfWeekFromOne', 1),
    ID: digits('isoDayOfWeek', 1),
    IW: digits('isoWeek', 2),
    WW: digits('weekOfYear', 2),
    W: digits('weekOfMonth', 1),
    J: digits('julian', 1),
    HH24: digits('hour', 2),
    HH12: digits('hour12', 2),
    HH: digits('hour12', 2),
    MI: digits('minute', 2),
    SS: digits('second', 2),
    SSSS: digits('secondOfDay', 1),
    SSSSS: digits('secondOfDay', 1),
    MS: digits('fraction', 3),
    US: digits('fraction', 6),
    OF: digits('offset', OFFSET_WIDTHS.short),
    TZH: digits('offsetHour', 2),
    TZM: digits('offsetMinute', 2),
  };
  const meridiem = words('meridiem', ['AM', 'PM']);
  const dottedMeridiem = words('meridiem', ['A.M.', 'P.M.']);
  const era = words('era', ['AD', 'BC']);
  const dottedEra = words('era', ['A.D.', 'B.C.']);
  const names = {
    Month: words('month', MONTH_NAMES, 9),
    Mon: words('month', abbreviated(MONTH_NAMES)),
    RM: words('month', ROMAN_MONTHS, 4),
    Day: words('dayOfWeek', DAY_NAMES, 9),
    Dy: words('dayOfWeek', abbreviated(DAY_NAMES)),
    AM: meridiem,
    PM: meridiem,
    'A.M.': dottedMeridiem,
    'P.M.': dottedMeridiem,
    AD: era,
    BC: era,
    'A.D.': dottedEra,
    'B.C.': dottedEra,
    TZ: words('zone', ['UTC']),
  };
  const codes = new Map<string, FieldElement>();
  for (const [code, element] of Object.entries({ ...numbers, ...names })) {
    codes.set(code, element);
    for (const recase of [upper, lower]) codes.set(recase(code), { ...element, words: element.words?.map(recase) });
  }
  return codes;
}

/** The patterns of PostgreSQL's to_char, to_timestamp and to_date. */
export function templateElements(template: string): Element[] {
  if (/Y,YYY/i.test(template)) throw new SluiceError('UNSUPPORTED', 'the pattern Y,YYY is not supported');
  const codes = templateCodes();
  const longestFirst = [...codes.keys()]
    .sort((a, b) => b.length - a.length)
    .join('|')
    .replaceAll('.', '\\.');
  const token = new RegExp(
    String.raw`(FM|fm|TM|tm)?(${longestFirst})(TH|th)?|"((?:\\.|[^"])*)"?|FX|fx|FM|fm|\\(")|(.)`,
    'gsu',
  );
  return [...template.matchAll(token)].map(([, prefix, code, suffix, quotation, quote, other]) => {
    const element = codes.get(code);
    if (!element) return quotation?.replace(/\\(.)/gsu, '$1') ?? quote ?? other ?? '';
    const isUnpadded = prefix !== undefined && (upper(prefix) === 'FM' || element.words !== undefined);
    const ordinals = suffix && !element.words ? ORDINALS.map(suffix === 'TH' ? upper : lower) : undefined;
    return { ...element, pad: isUnpadded ? '' : element.pad, ordinals };
  });
}
