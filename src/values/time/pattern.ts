import { unsupported } from '../errors.js';
import type { Text } from '../text.js';
import type { Exact } from '../types.js';
import { daysFromCivil, isDayInRange, JULIAN_DAY_OF_1970, startOfIsoYear, validDate, yearOf } from './calendar.js';
import { DAY, SECOND, timestampAt } from './micros.js';
import type { TimestampKind } from './parse.js';
import { type Element, type FieldElement, type PatternField, strftimeElements } from './pattern-syntax.js';
import {
  FAILED,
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
  return (text) => reader.read(text, localZone);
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

// Where each field is kept while a text is read.
const YEAR = 0;
const MONTH = 1;
const DAY_OF_MONTH = 2;
const HOUR = 3;
const MINUTE = 4;
const SECONDS = 5;
const MICROS = 6;
const MERIDIEM = 7;
const OFFSET = 8;
const OFFSET_MINUTE = 9;
const ERA = 10;
const DAY_OF_YEAR = 11;
const WEEK = 12;
const WEEKDAY = 13;
const JULIAN = 14;
const SECOND_OF_DAY = 15;
const IGNORED = 16;

// biome-ignore format: a table
const SLOTS: Partial<Record<PatternField, number>> = {
  year: YEAR, yearEnding: YEAR, isoYear: YEAR, isoYearEnding: YEAR, era: ERA, quarter: IGNORED, month: MONTH,
  day: DAY_OF_MONTH, dayOfYear: DAY_OF_YEAR, isoDayOfYear: DAY_OF_YEAR, julian: JULIAN, epoch: SECOND_OF_DAY,
  isoWeek: WEEK, weekOfYear: WEEK, dayOfWeek: WEEKDAY, isoDayOfWeek: WEEKDAY, dayOfWeekFromOne: IGNORED,
  hour: HOUR, hour12: HOUR, meridiem: MERIDIEM, minute: MINUTE, second: SECONDS, secondOfDay: SECOND_OF_DAY,
  fraction: MICROS, offset: OFFSET, offsetHour: OFFSET, offsetMinute: OFFSET_MINUTE, zone: IGNORED,
};

// What a step reads.
const BYTE = 0;
const NUMBER = 1;
const WORD = 2;
const UTC_OFFSET = 3;
const FRACTION = 4;
const SHORT_YEAR = 5;
const BLANKS = 6;
const SEPARATOR = 7;
const ZONE_NAME = 8;
const ORDINAL = 9;
const SIGNED = 10;

const NO_BYTE = -1;
const LONGEST_NUMBER = 12;

class Step {
  /** The byte that must follow. Taking it here halves the number of steps. */
  terminator = NO_BYTE;

  constructor(
    readonly action: number,
    readonly slot = IGNORED,
    readonly fewest = 0,
    readonly most = 0,
    readonly words: readonly Buffer[] = [],
  ) {}
}

/** `strptime` wants the whole text to fit. PostgreSQL's `template` lets blanks, separators and the end differ. */
type Rules = 'strptime' | 'template';

function fieldStep({ field, width, words }: FieldElement, isDelimited: boolean, rules: Rules): Step {
  const slot = SLOTS[field];
  if (slot === undefined) throw unsupported(`reading ${field.replace(/[A-Z]/g, ' $&').toLowerCase()} by a pattern`);
  if (field === 'zone') return new Step(ZONE_NAME);
  if (words)
    return new Step(
      WORD,
      slot,
      0,
      0,
      words.map((word) => Buffer.from(word.toLowerCase())),
    );
  if (field === 'offset' || field === 'offsetHour') return new Step(UTC_OFFSET, slot);
  if (field === 'epoch') return new Step(SIGNED, slot, 1, LONGEST_NUMBER);
  if (field === 'fraction') return new Step(FRACTION, slot, 1, isDelimited ? 9 : width);
  const isOpenEnded = (rules === 'template' && isDelimited) || field === 'julian' || field === 'secondOfDay';
  const fewest = rules === 'strptime' && slot === YEAR ? width : 1;
  const action = field === 'yearEnding' || field === 'isoYearEnding' ? SHORT_YEAR : NUMBER;
  return new Step(action, slot, fewest, isOpenEnded ? LONGEST_NUMBER : width);
}

function stepsOf(elements: readonly Element[], rules: Rules): Step[] {
  const steps: Step[] = [];
  const addByte = (byte: number): void => {
    const last = steps.at(-1);
    if (rules === 'template') steps.push(new Step(SEPARATOR, IGNORED, byte));
    else if (last?.terminator === NO_BYTE) last.terminator = byte;
    else steps.push(Object.assign(new Step(BYTE), { terminator: byte }));
  };
  for (const [index, element] of elements.entries()) {
    if (typeof element === 'string') {
      Buffer.from(element).forEach(addByte);
      continue;
    }
    const next = elements.at(index + 1);
    const isDelimited = typeof next === 'object' ? next.words !== undefined : !/^\d/.test(next ?? '');
    if (rules === 'template' || (element.pad === ' ' && !element.words)) steps.push(new Step(BLANKS));
    steps.push(fieldStep(element, isDelimited || element.pad === '', rules));
    if (element.ordinals) steps.push(new Step(ORDINAL));
  }
  return steps;
}

function skipBlanks(bytes: Uint8Array, start: number, end: number): number {
  let at = start;
  while (at < end && bytes[at] === SPACE) at++;
  return at;
}

/** The longest of the words that stands here, in any letter case. */
function scanWord(bytes: Uint8Array, at: number, end: number, words: readonly Buffer[]): number {
  const initial = bytes[at] | LOWER_CASE;
  let longest = 0;
  for (let index = 0; index < words.length; index++) {
    const word = words[index];
    if (word[0] !== initial || word.length <= longest || at + word.length > end) continue;
    let same = 1;
    while (same < word.length && (bytes[at + same] | LOWER_CASE) === word[same]) same++;
    if (same < word.length) continue;
    longest = same;
    scanned.value = index;
  }
  return longest === 0 ? FAILED : at + longest;
}

export class PatternReader {
  private readonly steps: readonly Step[];
  private readonly values = new Float64Array(IGNORED + 1);
  private readonly defaults = new Float64Array(IGNORED + 1);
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
    this.hasTwelveHours = has('hour12') || (has('meridiem') && !has('hour'));
    if (has('julian')) this.dateForm = 'julian';
    else if (has('month') && has('day')) this.dateForm = 'civil';
    else if (has('isoWeek')) this.dateForm = 'isoWeek';
    else if (has('isoDayOfYear')) this.dateForm = 'isoOrdinal';
    else this.dateForm = has('dayOfYear') ? 'ordinal' : has('weekOfYear') ? 'week' : 'civil';
    for (const slot of [MONTH, DAY_OF_MONTH, DAY_OF_YEAR, WEEK, WEEKDAY]) this.defaults[slot] = 1;
    this.defaults[YEAR] = has('epoch') ? 1970 : this.isStrict ? 1900 : 0;
    this.values.set(this.defaults);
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
      if (step.action === NUMBER) {
        const start = at;
        const limit = Math.min(end, at + step.most);
        let value = 0;
        for (; at < limit && isDigit(bytes[at]); at++) value = value * 10 + bytes[at] - ZERO;
        if (at - start < step.fewest) return false;
        values[step.slot] = value;
      } else {
        at = this.scanOther(step, text.bytes.buffer, at, end);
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
      case WORD: {
        const next = scanWord(bytes, at, end, step.words);
        if (step.slot === MONTH) scanned.value++;
        return next;
      }
      case UTC_OFFSET:
        return scanOffset(bytes, at, end);
      case FRACTION:
        return scanFraction(bytes, at, Math.min(end, at + step.most));
      case SHORT_YEAR:
        return this.scanShortYear(step, bytes, at, end);
      case BLANKS:
        return skipBlanks(bytes, at, end);
      case SEPARATOR:
        return skipSeparator(step.fewest, bytes, at, end);
      case ZONE_NAME:
        return this.scanZoneName(bytes, at, end);
      case ORDINAL:
        return Math.min(end, at + 2);
      case SIGNED: {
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
    const hour = this.hasTwelveHours ? hourOfDay(values[HOUR], values[MERIDIEM] === 1) : values[HOUR];
    if (days === undefined || hour < 0 || hour > 23 || values[MINUTE] > 59 || values[SECONDS] > 59) return undefined;
    const offset = values[OFFSET] + Math.sign(values[OFFSET] || 1) * values[OFFSET_MINUTE] * 60;
    const seconds = (hour * 60 + values[MINUTE]) * 60 + values[SECONDS] + values[SECOND_OF_DAY] - offset;
    const moreDays = Math.floor(seconds / (DAY / SECOND));
    return timestampAt(days + moreDays, (seconds - moreDays * (DAY / SECOND)) * SECOND + values[MICROS]);
  }

  private days(): number | undefined {
    const values = this.values;
    const year = values[ERA] === 1 ? 1 - values[YEAR] : values[YEAR];
    if (this.dateForm === 'civil') return validDate(year, values[MONTH], values[DAY_OF_MONTH]);
    if (validDate(year, 1, 1) === undefined || values[WEEK] < 1 || values[WEEK] > 53) return undefined;
    const days = this.countedDays(year);
    return isDayInRange(days) && (this.dateForm !== 'ordinal' || yearOf(days) === year) ? days : undefined;
  }

  private countedDays(year: number): number {
    const values = this.values;
    const weeks = 7 * (values[WEEK] - 1);
    switch (this.dateForm) {
      case 'julian':
        return values[JULIAN] - JULIAN_DAY_OF_1970;
      case 'isoWeek':
        return startOfIsoYear(year) + weeks + ((values[WEEKDAY] + 6) % 7);
      case 'isoOrdinal':
        return startOfIsoYear(year) + values[DAY_OF_YEAR] - 1;
      default:
        return daysFromCivil(year, 1, weeks + values[DAY_OF_YEAR]);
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
