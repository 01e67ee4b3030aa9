import { ByteWriter, equalBytes, type Text } from '../text.js';
import type { Exact } from '../types.js';
import { daysFromCivil, isDayInRange, JULIAN_DAY_OF_1970, startOfIsoYear, validDate, yearOf } from './calendar.js';
import { SECOND, SECONDS_PER_DAY, timestampAt } from './micros.js';
import type { TimestampKind } from './parse.js';
import { Action, NO_BYTE, type Rules, Slot, type Step, stepsOf, type Word } from './pattern-steps.js';
import { type Element, type PatternField, strftimeElements } from './pattern-syntax.js';
import {
  FAILED,
  hasWord,
  hourOfDay,
  isDigit,
  isLetter,
  LOWER_CASE,
  MINUS,
  PLUS,
  SPACE,
  scanDigits,
  scanFraction,
  scanned,
  scanOffset,
  twoDigits,
  ZERO,
} from './scan.js';
import { sessionZone, toInstant, writtenZone, type Zone } from './zones.js';

// Reading text by a pattern.

/**
 * Gives the instant that a text names, taking one with no offset to be on the wall clock of `zone`.
 * So for a date or a timestamp without time zone, pass 'UTC'.
 */
export function strptimeParser(format: string, zone: string): (text: Text) => Exact | undefined {
  const reader = new PatternReader(strftimeElements(format), 'strptime');
  const localZone = sessionZone(zone);
  // Neighbouring lines of a log mostly share their timestamp.
  const last = new ByteWriter();
  let value: Exact | undefined;
  return (text) => {
    const length = text.end - text.start;
    if (length === last.end && equalBytes(text.bytes.view, text.start, last.bytes.view, 0, length)) return value;
    last.clear();
    last.text(text);
    value = reader.read(text, localZone);
    return value;
  };
}

const ZONE_FIELDS: readonly PatternField[] = ['offset', 'offsetHour', 'zone', 'epoch'];
const CLOCK_FIELDS: readonly PatternField[] = ['hour', 'hour12', 'minute', 'second', 'secondOfDay', 'fraction'];

function hasField(elements: readonly Element[], fields: readonly PatternField[]): boolean {
  return elements.some((element) => typeof element !== 'string' && fields.includes(element.field));
}

/** Which parts a strptime format has. */
export function formatKind(format: string): TimestampKind {
  const elements = strftimeElements(format);
  return hasField(elements, ZONE_FIELDS) ? 'timestamptz' : hasField(elements, CLOCK_FIELDS) ? 'timestamp' : 'date';
}

function skipBlanks(bytes: Uint8Array, start: number, end: number): number {
  let at = start;
  while (at < end && bytes[at] === SPACE) at++;
  return at;
}

/** The first of the words that stands here, in any letter case. The longest come first. */
function scanWord(bytes: Uint8Array, at: number, end: number, words: readonly Word[]): number {
  const start = bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16) | (LOWER_CASE * 0x010101);
  for (let index = 0; index < words.length; index++) {
    const { head, mask, tail, length, value } = words[index];
    if ((start & mask) !== head || at + length > end || (length > 3 && !hasWord(bytes, at + 3, end, tail))) continue;
    scanned.value = value;
    return at + length;
  }
  return FAILED;
}

export class PatternReader {
  private readonly steps: readonly Step[];
  private readonly values = new Float64Array(Slot.IGNORED + 1);
  private readonly defaults = new Float64Array(Slot.IGNORED + 1);
  private readonly isStrict: boolean;
  private readonly hasOffset: boolean;
  private readonly hasTwelveHours: boolean;
  private readonly dateForm: 'civil' | 'ordinal' | 'week' | 'isoOrdinal' | 'isoWeek' | 'julian';
  private namedZone: Zone | undefined = undefined;

  constructor(elements: readonly Element[], rules: Rules) {
    const has = (...fields: PatternField[]): boolean => hasField(elements, fields);
    this.steps = stepsOf(elements, rules);
    this.isStrict = rules === 'strptime';
    this.hasOffset = has('offset', 'offsetHour', 'epoch');
    this.hasTwelveHours = has('hour12', 'meridiem');
    if (has('julian')) this.dateForm = 'julian';
    else if (has('month') && has('day')) this.dateForm = 'civil';
    else if (has('isoWeek')) this.dateForm = 'isoWeek';
    else if (has('isoDayOfYear')) this.dateForm = 'isoOrdinal';
    else this.dateForm = has('dayOfYear') ? 'ordinal' : has('weekOfYear') ? 'week' : 'civil';
    for (const slot of [Slot.MONTH, Slot.DAY_OF_MONTH, Slot.DAY_OF_YEAR, Slot.WEEK, Slot.WEEKDAY])
      this.defaults[slot] = 1;
    this.defaults[Slot.YEAR] = has('epoch') ? 1970 : this.isStrict ? 1900 : 0;
    this.defaults[Slot.HOUR] = this.hasTwelveHours ? 12 : 0;
    this.reset();
  }

  /** The instant, taking a text with no offset to be on the wall clock of `zone`. */
  read(text: Text, zone: Zone): Exact | undefined {
    const wallClock = this.scan(text) ? this.wallClock() : undefined;
    if (wallClock === undefined || this.hasOffset) return wallClock;
    return toInstant(wallClock, this.namedZone ?? zone);
  }

  /** The day as it is written, whatever time and offset follow. */
  readDate(text: Text): number | undefined {
    return this.scan(text) && this.wallClock() !== undefined ? this.days() : undefined;
  }

  private scan(text: Text): boolean {
    const { steps, values, isStrict } = this;
    const bytes = text.bytes.buffer;
    const end = text.end;
    let at = text.start;
    // Only a text that may end early can leave a field as the text before had it.
    if (!isStrict) this.reset();
    for (let index = 0; index < steps.length; index++) {
      const step = steps[index];
      if (at >= end && !isStrict) return true;
      const pair = step.action === Action.NUMBER && step.most === 2 && at + 2 <= end ? twoDigits(bytes, at) : FAILED;
      if (pair >= 0) {
        values[step.slot] = pair;
        at += 2;
      } else if (step.action === Action.NUMBER) {
        const start = at;
        const limit = Math.min(end, at + step.most);
        let value = 0;
        for (; at < limit && isDigit(bytes[at]); at++) value = value * 10 + bytes[at] - ZERO;
        if (at - start < step.fewest) return false;
        values[step.slot] = value;
      } else {
        at = this.scanOther(step, bytes, at, end);
        if (at === FAILED) return false;
        values[step.slot] = scanned.value;
      }
      if (step.terminator === NO_BYTE) continue;
      if (at >= end || bytes[at++] !== step.terminator) return false;
      if (step.terminator === SPACE) at = skipBlanks(bytes, at, end);
    }
    return at === end || !isStrict;
  }

  private reset(): void {
    this.values.set(this.defaults);
    this.namedZone = undefined;
  }

  private scanOther(step: Step, bytes: Buffer, at: number, end: number): number {
    switch (step.action) {
      case Action.WORD:
        return scanWord(bytes, at, end, step.words);
      case Action.UTC_OFFSET:
        return scanOffset(bytes, at, end);
      case Action.FRACTION:
        return scanFraction(bytes, at, Math.min(end, at + step.most));
      case Action.SHORT_YEAR:
        return this.scanShortYear(step, bytes, at, end);
      case Action.BLANKS:
        return skipBlanks(bytes, at, end);
      case Action.SEPARATOR:
        return skipSeparator(step.fewest, bytes, at, end);
      case Action.ZONE_NAME:
        return this.scanZoneName(bytes, at, end);
      case Action.ORDINAL:
        return Math.min(end, at + 2);
      case Action.EPOCH: {
        const isNegative = bytes[at] === MINUS;
        const next = scanDigits(bytes, isNegative ? at + 1 : at, Math.min(end, at + step.most));
        if (isNegative) scanned.value = 0 - scanned.value;
        return next;
      }
      default:
        return at;
    }
  }

  /** Two digits start at 1969 in POSIX, and at 1970 in PostgreSQL, which puts three nearest to 2020 too. */
  private scanShortYear(step: Step, bytes: Buffer, at: number, end: number): number {
    const next = scanDigits(bytes, at, Math.min(end, at + step.most));
    if (next - at < step.fewest) return FAILED;
    const year = scanned.value;
    if (next - at < 4)
      scanned.value += year < (this.isStrict ? 69 : 70) ? 2000 : year < 100 ? 1900 : year < 520 ? 2000 : 1000;
    return next;
  }

  private scanZoneName(bytes: Buffer, at: number, end: number): number {
    const name = /^[\w/+:-]*/.exec(bytes.toString('latin1', at, end))?.[0] ?? '';
    this.namedZone = writtenZone(name);
    return this.namedZone ? at + name.length : FAILED;
  }

  /** Less the offset, if the text had one. */
  private wallClock(): Exact | undefined {
    const values = this.values;
    const days = this.days();
    const hour = this.hour();
    if (days === undefined || hour < 0 || values[Slot.MINUTE] > 59 || values[Slot.SECONDS] > 59) return undefined;
    const ofDay = (hour * 60 + values[Slot.MINUTE]) * 60 + values[Slot.SECONDS] + values[Slot.SECOND_OF_DAY];
    if (ofDay >= SECONDS_PER_DAY) return undefined;
    const seconds = ofDay + values[Slot.EPOCH] - values[Slot.OFFSET];
    const moreDays = Math.floor(seconds / SECONDS_PER_DAY);
    return timestampAt(days + moreDays, (seconds - moreDays * SECONDS_PER_DAY) * SECOND + values[Slot.MICROS]);
  }

  private hour(): number {
    const hour = this.values[Slot.HOUR];
    if (!this.hasTwelveHours) return hour;
    return hour === 0 ? FAILED : hourOfDay(hour, this.values[Slot.MERIDIEM] === 1);
  }

  private days(): number | undefined {
    const values = this.values;
    const year = values[Slot.ERA] === 1 ? 1 - values[Slot.YEAR] : values[Slot.YEAR];
    if (this.dateForm === 'civil') return validDate(year, values[Slot.MONTH], values[Slot.DAY_OF_MONTH]);
    if (validDate(year, 1, 1) === undefined || values[Slot.WEEK] < 1 || values[Slot.WEEK] > 53) return undefined;
    const days = this.countedDays(year);
    return isDayInRange(days) && (this.dateForm !== 'ordinal' || yearOf(days) === year) ? days : undefined;
  }

  private countedDays(year: number): number {
    const values = this.values;
    const weeks = 7 * (values[Slot.WEEK] - 1);
    switch (this.dateForm) {
      case 'julian':
        return values[Slot.JULIAN] - JULIAN_DAY_OF_1970;
      case 'isoWeek':
        return startOfIsoYear(year) + weeks + ((values[Slot.WEEKDAY] + 6) % 7);
      case 'isoOrdinal':
        return startOfIsoYear(year) + values[Slot.DAY_OF_YEAR] - 1;
      default:
        return daysFromCivil(year, 1, weeks + values[Slot.DAY_OF_YEAR]);
    }
  }
}

const isAlphanumeric = (byte: number): boolean => isDigit(byte) || isLetter(byte) || byte >= 0x80;

/** In a template a letter stands for any one byte, and a separator for any separator or none. */
function skipSeparator(expected: number, bytes: Uint8Array, start: number, end: number): number {
  if (isAlphanumeric(expected)) return start + 1;
  const at = expected === SPACE ? start : skipBlanks(bytes, start, end);
  // A sign may belong to an offset.
  const isSign = (bytes[at] === PLUS || bytes[at] === MINUS) && bytes[at] !== expected && bytes[at - 1] === SPACE;
  return at >= end || isAlphanumeric(bytes[at]) || isSign ? at : at + 1;
}
