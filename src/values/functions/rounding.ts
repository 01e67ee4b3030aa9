import type { CallSite, FunctionDescriptor, Overload } from '../descriptors.js';
import { digitsAt, doubleAt } from '../doubles.js';
import { addDecimals, divideRounding, divideTruncating, powerOfTen, remainder, rescale } from '../exact.js';
import { DOUBLE, decimal, type Exact, INTEGER, MAX_DIGITS, type SqlType, scaleOf } from '../types.js';
import { infallible } from './define.js';

/** Divides by a power of ten, dealing with the remainder in its own way. */
type Division = (value: Exact, unit: Exact) => Exact;

function divideDown(value: Exact, unit: Exact): Exact {
  const whole = divideTruncating(value, unit);
  return remainder(value, unit) < 0 ? addDecimals(whole, -1) : whole;
}

function divideUp(value: Exact, unit: Exact): Exact {
  const whole = divideTruncating(value, unit);
  return remainder(value, unit) > 0 ? addDecimals(whole, 1) : whole;
}

function toWhole(divide: Division, roundDouble: (value: number) => number): Overload[] {
  return [
    infallible(['double'], DOUBLE, roundDouble),
    infallible(['integer'], INTEGER, (value: Exact) => value),
    {
      parameters: ['decimal'],
      returns: decimal(0),
      infallible: true,
      implement: ({ types }) => {
        const unit = powerOfTen(scaleOf(types[0]));
        return (value: Exact) => divide(value, unit);
      },
    },
  ];
}

/** A constant number of places is the result's scale. */
function placesType({ types, constants }: CallSite): SqlType {
  const places = constants[1];
  return typeof places === 'number' ? decimal(Math.min(Math.max(places, 0), MAX_DIGITS)) : types[0];
}

/** Past these every double is unchanged, or zero. */
const MOST_PLACES = 340;
const FEWEST_PLACES = -310;

function clamped(places: Exact): number {
  return Math.min(Math.max(Number(places), FEWEST_PLACES), MOST_PLACES);
}

/** `wholeUnits` gives a double as a whole number of 10^-places. */
function toPlaces(divide: Division, wholeUnits: (value: number, places: number) => Exact): Overload[] {
  return [
    {
      parameters: ['decimal', 'integer'],
      returns: placesType,
      implement: ({ types }, result) => {
        const [from, to] = [scaleOf(types[0]), scaleOf(result)];
        return (value: Exact, wanted: Exact) => {
          const places = Math.min(clamped(wanted), from);
          return rescale(divide(value, powerOfTen(from - places)), places, to);
        };
      },
    },
    {
      parameters: ['double', 'integer'],
      returns: placesType,
      implement: (_, result) => {
        const scale = scaleOf(result);
        if (result.kind === 'decimal') {
          return (value: number, wanted: Exact) => {
            const places = Math.min(clamped(wanted), scale);
            return rescale(wholeUnits(value, places), places, scale);
          };
        }
        return (value: number, wanted: Exact) =>
          Number.isFinite(value) ? Number(`${wholeUnits(value, clamped(wanted))}e${-clamped(wanted)}`) : value;
      },
    },
  ];
}

/** Where the places asked for reach past 15 digits, every digit counts. */
export function roundedUnits(value: number, places: number): Exact {
  return Math.abs(value) * 10 ** places < 1e14 ? doubleAt(value, places) : digitsAt(String(value), places);
}

function truncatedUnits(value: number, places: number): Exact {
  const digits = String(value);
  const exact = Math.max(places, 20 - Math.floor(Math.log10(Math.abs(value) || 1)));
  return divideTruncating(digitsAt(digits, exact), powerOfTen(exact - places));
}

export const roundingFunctions: readonly FunctionDescriptor[] = [
  {
    names: ['round'],
    summary:
      'Rounds to a whole number or to a number of places, a half away from zero. With constant places the result is a decimal of that scale.',
    example: ['round(2 / 3, 2)', '0.67'],
    overloads: [
      ...toWhole(divideRounding, (value) => Math.sign(value) * Math.round(Math.abs(value)) + 0),
      ...toPlaces(divideRounding, roundedUnits),
    ],
  },
  {
    names: ['trunc'],
    summary: 'Drops the fraction, or what follows a number of places.',
    example: ['trunc(-2.789, 1)', '-2.7'],
    overloads: [
      ...toWhole(divideTruncating, (value) => Math.trunc(value) + 0),
      ...toPlaces(divideTruncating, truncatedUnits),
    ],
  },
  {
    names: ['floor'],
    summary: 'Rounds down.',
    example: ['floor(-2.5)', '-3'],
    overloads: toWhole(divideDown, Math.floor),
  },
  {
    names: ['ceil', 'ceiling'],
    summary: 'Rounds up.',
    example: ['ceil(2.1)', '3'],
    overloads: toWhole(divideUp, (value) => Math.ceil(value) + 0),
  },
];
