import { quoted, SluiceError } from '../errors.js';
import type { Exact } from '../types.js';
import { SECOND, SECONDS_PER_DAY, shift, unitsOf } from './micros.js';

const LARGEST_OFFSET = 16 * 3600 - 1;

/** Offsets are seconds east of Greenwich. */
export interface Zone {
  /** The offset, where it never changes. */
  readonly fixed: number | undefined;
  /** The offset at an instant, given in seconds since 1970. */
  offsetAt(seconds: number): number;
  /** Such as CEST, where the zone has a well-known one at that instant. */
  abbreviationAt(seconds: number): string | undefined;
}

export function fixedZone(offset: number): Zone {
  return { fixed: offset, offsetAt: () => offset, abbreviationAt: () => (offset === 0 ? 'UTC' : undefined) };
}

export const UTC = fixedZone(0);

export function offsetOf(instant: Exact, zone: Zone): number {
  return zone.fixed ?? zone.offsetAt(unitsOf(instant, SECOND));
}

export function toWallClock(instant: Exact, zone: Zone): Exact {
  return zone === UTC ? instant : shift(instant, offsetOf(instant, zone) * SECOND);
}

/** As in PostgreSQL, a skipped time takes the offset before the change and a repeated one the offset after it. */
export function toInstant(wallClock: Exact, zone: Zone): Exact {
  if (zone === UTC) return wallClock;
  const seconds = unitsOf(wallClock, SECOND);
  const before = zone.offsetAt(seconds - SECONDS_PER_DAY);
  const after = zone.offsetAt(seconds + SECONDS_PER_DAY);
  const offset = before === after || zone.offsetAt(seconds - after) === after ? after : before;
  return shift(wallClock, -offset * SECOND);
}

const CACHED_DAYS = 1 << 15;
const LAST_SECOND_OF_INTL = 8.64e12;
const ABBREVIATING_LOCALES = ['en-US', 'en-GB', 'en-AU', 'en-IN', 'en-ZA', 'en-CA', 'en-HK', 'ja-JP'];

const intlTime = (seconds: number): number => Math.min(seconds, LAST_SECOND_OF_INTL) * 1000;

/** A zone of the IANA database. Intl takes microseconds to answer, so each day is asked about once. */
class RegionZone implements Zone {
  readonly fixed = undefined;
  /** For each day: its number, the second from which the later offset holds (0 if unfilled), and both offsets. */
  private readonly days = new Int32Array(4 * CACHED_DAYS);
  private readonly abbreviations = new Map<string, string | undefined>();
  private namers: readonly Intl.DateTimeFormat[] | undefined = undefined;

  constructor(private readonly format: Intl.DateTimeFormat) {}

  offsetAt(seconds: number): number {
    const day = Math.floor(seconds / SECONDS_PER_DAY);
    const at = (day & (CACHED_DAYS - 1)) << 2;
    const days = this.days;
    if (days[at] !== day || days[at + 1] === 0) this.learn(day, at);
    return seconds - day * SECONDS_PER_DAY < days[at + 1] ? days[at + 2] : days[at + 3];
  }

  /** Intl gives a zone's abbreviation only in the English of its own part of the world. */
  abbreviationAt(seconds: number): string | undefined {
    const offset = this.offsetAt(seconds);
    const key = `${Math.floor(seconds / SECONDS_PER_DAY)} ${offset}`;
    if (!this.abbreviations.has(key)) {
      const { timeZone } = this.format.resolvedOptions();
      this.namers ??= ABBREVIATING_LOCALES.map(
        (locale) => new Intl.DateTimeFormat(locale, { timeZone, timeZoneName: 'short' }),
      );
      const names = this.namers.map((namer) => namer.format(intlTime(seconds)).split(' ').at(-1) ?? '');
      this.abbreviations.set(
        key,
        names.find((name) => /^[A-Z]+$/.test(name)),
      );
    }
    return this.abbreviations.get(key);
  }

  /** No zone changes its offset twice in a day. */
  private learn(day: number, at: number): void {
    const start = day * SECONDS_PER_DAY;
    const before = this.ask(start);
    const after = this.ask(start + SECONDS_PER_DAY);
    let change = SECONDS_PER_DAY;
    for (let unchanged = 0; before !== after && change - unchanged > 1; ) {
      const middle = (unchanged + change) >> 1;
      if (this.ask(start + middle) === before) unchanged = middle;
      else change = middle;
    }
    this.days.set([day, change, before, after], at);
  }

  private ask(seconds: number): number {
    const [, offset] = this.format.format(intlTime(seconds)).split('GMT');
    return parseOffset(offset) ?? 0;
  }
}

/** `+5`, `-0800`, `+05:30` or `-04:56:02`, as seconds with the same sign. */
export function parseOffset(text: string): number | undefined {
  const match = /^([+-])(\d\d?)(?::?([0-5]\d)(?::([0-5]\d))?)?$/.exec(text);
  if (!match) return undefined;
  const seconds = Number(match[2]) * 3600 + Number(match[3] ?? 0) * 60 + Number(match[4] ?? 0);
  if (seconds > LARGEST_OFFSET) return undefined;
  return match[1] === '-' ? 0 - seconds : seconds;
}

/** Hours east, as PostgreSQL reads them. IST is left out: India, Ireland and Israel all use it. */
// biome-ignore format: a table
const ABBREVIATIONS: Readonly<Record<string, number>> = {
  wet: 0, bst: 1, cet: 1, cest: 2, met: 1, mest: 2, mez: 1, mesz: 2, eet: 2, eest: 3, msk: 3,
  wat: 1, sast: 2, eat: 3, pkt: 5, ict: 7, hkt: 8, sgt: 8, pht: 8, myt: 8, jst: 9, kst: 9,
  awst: 8, acst: 9.5, acdt: 10.5, aest: 10, aedt: 11, nzst: 12, nzdt: 13,
  brt: -3, nst: -3.5, ndt: -2.5, ast: -4, adt: -3, est: -5, edt: -4, cst: -6, cdt: -5, mst: -7, mdt: -6,
  pst: -8, pdt: -7, akst: -9, akdt: -8, hst: -10,
};

/** Intl knows other three-letter names, with meanings of its own: its BST is Bangladesh. */
const THREE_LETTER_REGIONS = /^(cet|eet|met|wet|est|mst|hst|prc|roc|rok)$/;

function regionZone(name: string): Zone | undefined {
  if (/^(z|zulu|(etc\/)?(utc|uct|gmt))$/.test(name)) return UTC;
  if (!/^[a-z]/.test(name) || (name.length === 3 && !THREE_LETTER_REGIONS.test(name))) return undefined;
  try {
    return new RegionZone(new Intl.DateTimeFormat('en-US', { timeZone: name, timeZoneName: 'longOffset' }));
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

const zones = new Map<string, Zone>();

/** An IANA name in any letter case, or an ISO 8601 offset. */
function findZone(name: string): Zone | undefined {
  const known = zones.get(name);
  if (known) return known;
  const lowered = name.toLowerCase();
  const offset = parseOffset(name);
  const zone = zones.get(lowered) ?? (offset === undefined ? regionZone(lowered) : fixedZone(offset));
  if (zone) zones.set(name, zone).set(lowered, zone);
  return zone;
}

const ZONE_HINT = 'Use an IANA name such as Europe/Berlin, or UTC.';

/** The zone that the `timezone` option names. There `+05:30` is east of Greenwich. */
export function sessionZone(name: string): Zone {
  const zone = findZone(name);
  if (!zone) throw new SluiceError('INVALID_OPTION', `unknown time zone ${quoted(name)}`, { hint: ZONE_HINT });
  return zone;
}

export function checkZone(name: string): void {
  sessionZone(name);
}

/** A zone as it is written after a time: also an abbreviation, or POSIX's `UTC+3`, which is west of Greenwich. */
export function writtenZone(name: string): Zone | undefined {
  const lowered = name.toLowerCase();
  if (Object.hasOwn(ABBREVIATIONS, lowered)) return fixedZone(ABBREVIATIONS[lowered] * 3600);
  const west = /^(utc|gmt)/.test(lowered) ? parseOffset(name.slice(3)) : undefined;
  return west === undefined ? findZone(name) : fixedZone(0 - west);
}

/** The zone of AT TIME ZONE, where PostgreSQL reads even a bare `+3` as west of Greenwich. */
export function argumentZone(name: string): Zone {
  const west = parseOffset(/^\d/.test(name) ? `+${name}` : name);
  const zone = west === undefined ? writtenZone(name) : fixedZone(0 - west);
  if (!zone)
    throw new SluiceError('INVALID_VALUE', `unknown time zone ${quoted(name)}`, { hint: ZONE_HINT, value: name });
  return zone;
}
