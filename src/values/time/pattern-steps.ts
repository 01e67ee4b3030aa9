import { unsupported } from '../errors.js';
import type { Element, FieldElement, PatternField } from './pattern-syntax.js';

// A pattern as the steps that read a text by it.

/** `strptime` wants the whole text to fit. PostgreSQL's `template` lets blanks, separators and the end differ. */
export type Rules = 'strptime' | 'template';

/** Where each field is kept while a text is read. */
export enum Slot {
  YEAR,
  MONTH,
  DAY_OF_MONTH,
  HOUR,
  MINUTE,
  SECONDS,
  MICROS,
  MERIDIEM,
  OFFSET,
  ERA,
  DAY_OF_YEAR,
  WEEK,
  WEEKDAY,
  JULIAN,
  SECOND_OF_DAY,
  EPOCH,
  IGNORED,
}

/** What a step reads. */
export enum Action {
  NOTHING,
  NUMBER,
  WORD,
  UTC_OFFSET,
  FRACTION,
  SHORT_YEAR,
  BLANKS,
  SEPARATOR,
  ZONE_NAME,
  ORDINAL,
  EPOCH,
}

// biome-ignore format: a table
const SLOTS: Partial<Record<PatternField, Slot>> = {
  year: Slot.YEAR, yearEnding: Slot.YEAR, isoYear: Slot.YEAR, isoYearEnding: Slot.YEAR, era: Slot.ERA,
  quarter: Slot.IGNORED, month: Slot.MONTH, isoWeek: Slot.WEEK, weekOfYear: Slot.WEEK,
  day: Slot.DAY_OF_MONTH, dayOfYear: Slot.DAY_OF_YEAR, isoDayOfYear: Slot.DAY_OF_YEAR, julian: Slot.JULIAN,
  dayOfWeek: Slot.WEEKDAY, isoDayOfWeek: Slot.WEEKDAY, dayOfWeekFromOne: Slot.IGNORED,
  hour: Slot.HOUR, hour12: Slot.HOUR, meridiem: Slot.MERIDIEM, minute: Slot.MINUTE,
  second: Slot.SECONDS, secondOfDay: Slot.SECOND_OF_DAY, epoch: Slot.EPOCH, fraction: Slot.MICROS,
  offset: Slot.OFFSET, offsetHour: Slot.OFFSET, zone: Slot.IGNORED,
};

export const NO_BYTE = -1;
const LONGEST_NUMBER = 12;

/** In lower case, with up to three letters packed in `head` so that one comparison rules most words out. */
export interface Word {
  readonly head: number;
  readonly mask: number;
  readonly tail: string;
  readonly length: number;
  readonly value: number;
}

function packWord(word: string, value: number): Word {
  const letters = Buffer.from(word.toLowerCase());
  const packed = Math.min(letters.length, 3);
  const tail = letters.toString('latin1', packed);
  return { head: letters.readUIntLE(0, packed), mask: (1 << (8 * packed)) - 1, tail, length: letters.length, value };
}

export class Step {
  /** The byte that must follow. Taking it here halves the number of steps. */
  terminator = NO_BYTE;

  /** `fewest` and `most` count digits. */
  constructor(
    readonly action: Action,
    readonly slot = Slot.IGNORED,
    readonly fewest = 0,
    readonly most = 0,
    readonly words: readonly Word[] = [],
  ) {}
}

/** A field is delimited unless digits may follow it at once. */
function fieldStep({ field, width, words }: FieldElement, isDelimited: boolean, rules: Rules): Step {
  const slot = SLOTS[field];
  if (slot === undefined) throw unsupported(`reading the ${field.replace(/[A-Z]/g, ' $&').toLowerCase()} by a pattern`);
  if (field === 'zone') return new Step(Action.ZONE_NAME);
  if (words) {
    const packed = words.map((word, index) => packWord(word, field === 'month' ? index + 1 : index));
    return new Step(
      Action.WORD,
      slot,
      0,
      0,
      packed.sort((a, b) => b.length - a.length),
    );
  }
  if (slot === Slot.OFFSET) return new Step(Action.UTC_OFFSET, slot);
  if (field === 'epoch') return new Step(Action.EPOCH, slot, 1, LONGEST_NUMBER);
  if (field === 'fraction') return new Step(Action.FRACTION, slot, 1, isDelimited ? 9 : width);
  const isOpenEnded = (rules === 'template' && isDelimited) || field === 'julian' || field === 'secondOfDay';
  const fewest = rules === 'strptime' && slot === Slot.YEAR ? width : 1;
  const action = field === 'yearEnding' || field === 'isoYearEnding' ? Action.SHORT_YEAR : Action.NUMBER;
  return new Step(action, slot, fewest, isOpenEnded ? LONGEST_NUMBER : width);
}

/** An offset's minutes are read along with its hours. */
function withoutOffsetMinutes(elements: readonly Element[]): readonly Element[] {
  const fields = elements.map((element) => (typeof element === 'string' ? undefined : element.field));
  const hours = fields.indexOf('offsetHour');
  const minutes = fields.indexOf('offsetMinute');
  return hours >= 0 && (minutes === hours + 1 || minutes === hours + 2)
    ? elements.toSpliced(hours + 1, minutes - hours)
    : elements;
}

export function stepsOf(pattern: readonly Element[], rules: Rules): Step[] {
  const elements = withoutOffsetMinutes(pattern);
  const steps: Step[] = [];
  const addByte = (byte: number): void => {
    const last = steps.at(-1);
    if (rules === 'template') steps.push(new Step(Action.SEPARATOR, Slot.IGNORED, byte));
    else if (last?.terminator === NO_BYTE) last.terminator = byte;
    else steps.push(Object.assign(new Step(Action.NOTHING), { terminator: byte }));
  };
  for (const [index, element] of elements.entries()) {
    if (typeof element === 'string') {
      Buffer.from(element).forEach(addByte);
      continue;
    }
    const next = elements.at(index + 1);
    const isDelimited = typeof next === 'object' ? next.words !== undefined : !/^\d/.test(next ?? '');
    if (rules === 'template' || (element.pad === ' ' && !element.words)) steps.push(new Step(Action.BLANKS));
    steps.push(fieldStep(element, isDelimited || element.pad === '', rules));
    if (element.ordinals) steps.push(new Step(Action.ORDINAL));
  }
  return steps;
}
