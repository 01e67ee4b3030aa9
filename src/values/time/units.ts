/** Each unit of time and its other spellings, besides the plural. */
const SPELLINGS = {
  microsecond: ['us', 'usec', 'usecs', 'usecond', 'useconds'],
  millisecond: ['ms', 'msec', 'msecs', 'msecond', 'mseconds'],
  second: ['s', 'sec', 'secs'],
  minute: ['m', 'min', 'mins'],
  hour: ['h', 'hr', 'hrs'],
  day: ['d'],
  week: ['w'],
  month: ['mon', 'mons'],
  quarter: ['qtr'],
  year: ['y', 'yr', 'yrs'],
  decade: ['dec', 'decs'],
  century: ['c', 'cent', 'centuries'],
  millennium: ['mil', 'mils', 'millennia'],
};

export type Unit = keyof typeof SPELLINGS;

export const UNITS = Object.keys(SPELLINGS) as readonly Unit[];

export function findUnit(name: string): Unit | undefined {
  const word = name.toLowerCase();
  return UNITS.find((unit) => word === unit || word === `${unit}s` || SPELLINGS[unit].includes(word));
}

/** The length of each unit, in the part of an interval that counts it. */
export const UNIT_LENGTHS: Readonly<Record<Unit, readonly [part: 'months' | 'days' | 'micros', count: number]>> = {
  microsecond: ['micros', 1],
  millisecond: ['micros', 1000],
  second: ['micros', 1_000_000],
  minute: ['micros', 60_000_000],
  hour: ['micros', 3_600_000_000],
  day: ['days', 1],
  week: ['days', 7],
  month: ['months', 1],
  quarter: ['months', 3],
  year: ['months', 12],
  decade: ['months', 120],
  century: ['months', 1200],
  millennium: ['months', 12_000],
};
