import { TRIMMED_DECIMAL } from '../coercion.js';
import type { CallSite, FunctionDescriptor } from '../descriptors.js';
import { quoted, unsupported } from '../errors.js';
import { absolute, exactToString, numeralAt } from '../exact.js';
import { invalidValue, parseDecimal } from '../parse.js';
import { type Text, textOf } from '../text.js';
import { type DecimalType, decimal, type Exact, MAX_DIGITS, scaleOf, TEXT } from '../types.js';
import { constantText, invalidArgument, rememberingLast } from './define.js';
import { roundedUnits } from './rounding.js';

// PostgreSQL's templates for numbers, in the C locale.

interface Template {
  /** Marks in upper case, and each literal character after a `"`. */
  readonly tokens: readonly string[];
  /** The digits before the point, and after it. */
  readonly whole: number;
  readonly places: number;
  /** FM: no padding. */
  readonly isCompact: boolean;
}

const TOKEN = /"(?:[^"\\]|\\.)*"?|\\"|FM|MI|PL|PR|SG|TH|RN|EEEE|./gisu;
const MARK = /^(?:[09.,SL]|FM|MI|PL|PR|SG)$/;
const SYNONYMS: Readonly<Record<string, string>> = { D: '.', G: ',' };

const isDigit = (token: string) => token === '9' || token === '0';

function parseTemplate(text: Text): Template {
  const source = text.toString();
  const all = (source.match(TOKEN) ?? []).flatMap((written) => {
    const token = SYNONYMS[written.toUpperCase()] ?? written.toUpperCase();
    if (/^(?:TH|RN|EEEE|V|B|C)$/.test(token)) throw unsupported(`${token} in a number template`);
    if (MARK.test(token)) return token;
    const literal = written.length === 1 ? written : written.replace(/\\(.)|"/gs, '$1');
    return Array.from(literal, (character) => `"${character}`);
  });
  const tokens = all.filter((token) => token !== 'FM');
  const point = tokens.indexOf('.');
  if (point !== tokens.lastIndexOf('.')) invalidArgument(`the template ${quoted(source)} has two decimal points`);
  const places = point < 0 ? 0 : tokens.slice(point).filter(isDigit).length;
  if (places > MAX_DIGITS) invalidArgument(`the template ${quoted(source)} has more than ${MAX_DIGITS} places`);
  return { tokens, whole: tokens.filter(isDigit).length - places, places, isCompact: all.includes('FM') };
}

/** What stands at each of the template's digits: undefined before the number starts, '' for a dropped zero. */
function digitsFor(value: Exact | undefined, { tokens, whole, places, isCompact }: Template): (string | undefined)[] {
  const marks = tokens.filter(isDigit);
  const [integer, fraction = ''] = exactToString(absolute(value ?? 0), places).split('.');
  const dropsZero = integer === '0' && places > 0 && !(isCompact && value === 0 && !marks.includes('0', whole));
  const shown = dropsZero ? '' : integer;
  if (value === undefined || shown.length > whole) return marks.map(() => '#');
  const digits = shown.padStart(whole, '0') + fraction;
  const first = Math.min(whole - shown.length, marks.includes('0') ? marks.indexOf('0') : whole);
  const last = isCompact ? Math.max(whole, digits.replace(/0+$/, '').length, marks.lastIndexOf('0') + 1) : marks.length;
  return marks.map((_, i) => (i < first ? undefined : i < last ? digits[i] : ''));
}

/** `value` is at the template's scale, and undefined if it is not finite. */
function formatNumber(value: Exact | undefined, isNegative: boolean, template: Template): Text {
  const { tokens, isCompact } = template;
  const digits = digitsFor(value, template);
  const blank = isCompact ? '' : ' ';
  const sign = isNegative ? '-' : '+';
  const isSignLast = tokens.indexOf('S') > tokens.findIndex(isDigit);
  const lastOfNumber = tokens.findLastIndex((token) => isDigit(token) || token === '.');
  // These cling to the number, wherever the template has them.
  let [before, after] = [isNegative ? '-' : blank, ''];
  if (tokens.includes('S')) [before, after] = isSignLast ? ['', sign] : [sign, ''];
  else if (tokens.includes('PR')) [before, after] = isNegative ? ['<', '>'] : [blank, blank];
  else if (tokens.includes('MI') || tokens.includes('SG')) before = '';
  const marks: Record<string, string> = {
    MI: isNegative ? '-' : blank,
    PL: isNegative ? blank : '+',
    SG: sign,
    L: ' ',
    S: '',
    PR: '',
  };
  let result = '';
  let hasStarted = false;
  for (const [i, token] of tokens.entries()) {
    if (isDigit(token) || token === '.') {
      const character = token === '.' ? token : digits.shift();
      result += character === undefined ? blank : hasStarted ? character : before + character;
      hasStarted ||= character !== undefined;
    } else if (token === ',') result += hasStarted ? token : blank;
    else result += marks[token] ?? token.slice(1);
    if (i === lastOfNumber) result += after;
  }
  return textOf(result);
}

function exactFormatter({ types }: CallSite) {
  const templateFor = rememberingLast(parseTemplate);
  const scale = scaleOf(types[0]);
  return (value: Exact, text: Text) => {
    const template = templateFor(text);
    const rounded = numeralAt({ digits: BigInt(value), scale, whole: false }, template.places);
    return formatNumber(rounded, rounded < 0, template);
  };
}

function doubleFormatter() {
  const templateFor = rememberingLast(parseTemplate);
  return (value: number, text: Text) => {
    const template = templateFor(text);
    const rounded = Number.isFinite(value) ? roundedUnits(value, template.places) : undefined;
    return formatNumber(rounded, (rounded ?? value) < 0, template);
  };
}

function readType(site: CallSite): DecimalType {
  const template = constantText(site, 1);
  return template ? decimal(parseTemplate(template).places) : TRIMMED_DECIMAL;
}

/** Drops the template's literals and separators. Where PostgreSQL would ignore surplus digits, this refuses them. */
function readNumber(text: Text, { tokens, whole, places }: Template, type: DecimalType): Exact {
  const source = text.toString();
  const ignored = new Set([
    ' ',
    ...tokens.flatMap((token) => (token === ',' ? token : (token.match(/(?<=^").+/su) ?? []))),
  ]);
  const bare = [...source].filter((character) => /\d/.test(character) || !ignored.has(character)).join('');
  const match = /^([-+<]?)(\d*)(?:\.(\d*))?([-+>]?)$/.exec(tokens.includes('L') ? bare.replace(/\p{Sc}/u, '') : bare);
  const [, before, integer, fraction = '', after] = match ?? [];
  if (!match || integer + fraction === '') throw invalidValue(source, type);
  if (integer.length > whole || /[1-9]/.test(fraction.slice(places))) {
    invalidArgument(`${quoted(source)} has more digits than its template`);
  }
  return parseDecimal(textOf(`${/[-<]/.test(before + after) ? '-' : ''}${integer}.${fraction}`), type);
}

export const numberFormatFunctions: readonly FunctionDescriptor[] = [
  {
    names: ['to_char'],
    summary: 'A number laid out by a template of `9 0 . , D G S MI PL SG PR L FM` and literal text.',
    example: [`to_char(1234.5, 'FM9,999.00')`, '1,234.50'],
    overloads: [
      { parameters: ['decimal', 'text'], returns: TEXT, implement: exactFormatter },
      { parameters: ['double', 'text'], returns: TEXT, implement: doubleFormatter },
    ],
  },
  {
    names: ['to_number'],
    summary: 'Reads a number laid out by such a template. More digits than the template has are an error.',
    example: [`to_number('$1,234.50', 'L9,999.99')`, '1234.50'],
    overloads: [
      {
        parameters: ['text', 'text'],
        returns: readType,
        implement: (site) => {
          const [templateFor, type] = [rememberingLast(parseTemplate), readType(site)];
          return (text: Text, template: Text) => readNumber(text, templateFor(template), type);
        },
      },
    ],
  },
];
