import type { Text } from '../text.js';
import type { Interval } from '../types.js';
import { DAYS_PER_MONTH, validInterval } from './interval.js';
import { DAY, roundToEven } from './micros.js';
import { findUnit, UNIT_LENGTHS, type Unit } from './units.js';

type Term = readonly [amount: string, unit: Unit];

/** `1 day 2 hours ago`, `1 day 02:00:00`, `1-6` or `P1DT2H`. A last number with no unit counts `bareUnit`. */
export function parseInterval(text: Text, bareUnit: Unit = 'second'): Interval | undefined {
  const source = text.toString().trim();
  if (source.startsWith('P')) return sum(isoTerms(source), 1);
  const ago = /(?<![a-z])ago$/i.exec(source);
  return sum(verboseTerms(source.slice(source.startsWith('@') ? 1 : 0, ago?.index), bareUnit), ago ? -1 : 1);
}

const NUMBER = String.raw`[+-]?(?:\d+(?:\.\d*)?|\.\d+)`;

const ISO_UNITS: readonly Unit[] = ['year', 'month', 'week', 'day', 'hour', 'minute', 'second'];
const designated = (letters: string): string => letters.replace(/./g, (letter) => `(?:(${NUMBER})${letter})?`);
const ISO_DESIGNATED = new RegExp(`^P${designated('YMWD')}(?:T${designated('HMS')})?$`);
const ISO_POSITIONAL = /^P(\d+)-(\d+)-()(\d+)(?:T(\d+):(\d+):(\d+(?:\.\d+)?))?$/;

function isoTerms(source: string): Term[] {
  const amounts = (ISO_DESIGNATED.exec(source) ?? ISO_POSITIONAL.exec(source))?.slice(1) ?? [];
  return amounts.flatMap((amount, i): Term[] => (amount ? [[amount, ISO_UNITS[i]]] : []));
}

const CLOCK = /^([+-]?)(\d+):(\d\d?(?:\.\d*)?)(?::(\d\d?(?:\.\d*)?))?$/;
const YEARS_AND_MONTHS = /^([+-]?)(\d+)-(0?\d|1[01])$/;
const AMOUNT = new RegExp(`^${NUMBER}$`);

/** No terms where the text is not an interval. */
function verboseTerms(source: string, bareUnit: Unit): Term[] {
  const tokens = source.replace(/([+-])\s+/g, '$1').match(/[a-z]+|[^a-z\s,]+/gi) ?? [];
  const terms: Term[] = [];
  for (let i = 0; i < tokens.length; i++) {
    const token = tokens[i];
    const next = tokens.at(i + 1);
    if (AMOUNT.test(token)) {
      const named = next === undefined ? undefined : findUnit(next);
      const unit = named ?? (next === undefined ? bareUnit : CLOCK.test(next) ? 'day' : undefined);
      if (!unit) return [];
      if (named) i++;
      terms.push([token, unit]);
    } else {
      const compound = compoundTerms(token);
      if (!compound) return [];
      terms.push(...compound);
    }
  }
  return new Set(terms.map(([, unit]) => unit)).size === terms.length ? terms : [];
}

/** `1-6` is years and months; `1:30` is hours and minutes, but `1:30.5` minutes and seconds. */
function compoundTerms(token: string): Term[] | undefined {
  const [, sign, ...parts] = CLOCK.exec(token) ?? YEARS_AND_MONTHS.exec(token) ?? [];
  if (sign === undefined) return undefined;
  const terms = (amounts: string[], units: Unit[]): Term[] => units.map((unit, i) => [sign + amounts[i], unit]);
  if (!token.includes(':')) return terms(parts, ['year', 'month']);
  const isShort = parts[2] === undefined && parts[1].includes('.');
  const [hours, minutes, seconds = '0'] = isShort ? ['0', ...parts] : parts;
  if (minutes.includes('.') || Number(minutes) > 59 || Number(seconds) >= 61) return undefined;
  return terms([hours, minutes, seconds], ['hour', 'minute', 'second']);
}

/** A fraction of a year is rounded to months; any other fraction spills into the smaller parts. */
function sum(terms: readonly Term[], sign: number): Interval | undefined {
  if (terms.length === 0) return undefined;
  const total = { months: 0, days: 0, micros: 0 };
  for (const [amount, unit] of terms) {
    const [part, length] = UNIT_LENGTHS[unit];
    const [whole, digits = ''] = amount.replace(/^[+-]/, '').split('.');
    const direction = amount.startsWith('-') ? -sign : sign;
    const fraction = direction * Number(`0.${digits}`) * length;
    total[part] += direction * Number(whole) * length;
    if (!Number.isSafeInteger(total[part])) return undefined;
    if (part === 'micros') total.micros += roundFraction(fraction);
    else if (part === 'months' && unit !== 'month') total.months += roundToEven(fraction);
    else {
      const days = unit === 'month' ? fraction * DAYS_PER_MONTH : fraction;
      total.days += Math.trunc(days);
      total.micros += roundFraction((days % 1) * DAY);
    }
  }
  return validInterval(total.months, total.days, total.micros);
}

/** A half goes towards zero. */
const roundFraction = (micros: number): number => Math.trunc(micros) + roundToEven(micros % 1);
