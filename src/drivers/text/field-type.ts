import type { Settings } from '../../values/descriptors.js';
import type { Text } from '../../values/text.js';
import { isExact, isNumeric, type SqlType, scaleOf, TEXT } from '../../values/types.js';
import { contentOf } from '../json/values.js';
import { type Decoder, fullDecoder, quickDecoder } from './decoders.js';
import * as fact from './evidence.js';
import { examinerOf, type FieldOptions, type Notation, notationOf, nullTest } from './field-options.js';
import { markOf, orderOf, provenMark, provenOrder, type Reading, readingOf, sameReading } from './reading.js';

export { fieldNotice } from './field-notice.js';
export type { FieldOptions } from './field-options.js';

export interface Place {
  readonly file: string;
  readonly offset: number;
}

export interface Witness extends Place {
  readonly value: string;
}

/**
 * The type of a column of a text file, and how its values are written. Plain data.
 * It depends on the set of values alone, so a value past the sample gives what it would have given in row 1.
 */
export interface FieldType extends Reading {
  /**
   * These spellings mean what they say and never widen the field, so they may be decoded without its parser:
   * `-?(0|[1-9]\d*)(\.\d+)?` within the scale and 15 digits, `YYYY-MM-DD`, `YYYY-MM-DD[ T]HH:MM:SS(.f{1,6})?`, that
   * with `Z` for a timestamptz, and any text.
   */
  readonly plain: boolean;
  readonly isDeclared: boolean;
  readonly notation: Notation;
  readonly evidence: fact.Evidence;
  /** The value that last changed how the field is read. */
  readonly witness?: Witness;
  /** The same, where that left it text. */
  readonly madeText?: Witness;
}

/** A field of which no value has been seen. */
export function initialField(options: FieldOptions): FieldType {
  if (options.all_varchar) return declaredField(TEXT, options);
  const notation = notationOf(options);
  return inferredField(notation, fact.evidenceFrom(notation.facts), undefined);
}

/** A field whose type the user gave, and which never widens. A `sampled` field tells how its values are written. */
export function declaredField(type: SqlType, options: FieldOptions, sampled?: FieldType): FieldType {
  const notation = notationOf(options);
  const facts = sampled === undefined || isSettled(sampled) ? notation.facts : sampled.evidence.facts;
  return fixedField(type, notation, facts);
}

function fixedField(type: SqlType, notation: Notation, facts: number): FieldType {
  const reading = { type, mark: markOf(facts), order: orderOf(facts) };
  const evidence = fact.evidenceFrom(facts);
  return { ...reading, plain: isPlain(reading, notation), isDeclared: true, notation, evidence };
}

export function isDeclared(field: FieldType): boolean {
  return field.isDeclared;
}

/** Whether no value can change the field any more. */
export function isSettled(field: FieldType): boolean {
  if (field.notation.isJson) return field.isDeclared || field.type.kind === 'json';
  return field.isDeclared || (field.type.kind === 'text' && field.doubt === undefined);
}

/** Whether two fields give the same for every value that both hold. */
export function readAlike(a: FieldType, b: FieldType): boolean {
  return sameReading(a, b);
}

/**
 * The narrowest field that also holds this value: the same object when the value is no news.
 * A value that fits may still be worth noting, such as the longest number so far; `readAlike` tells.
 */
export function widenField(field: FieldType, text: Text, place: Place): FieldType {
  if (isSettled(field)) return field;
  const evidence = fact.joinEvidence(field.evidence, examinerOf(field.notation)(text));
  if (evidence === field.evidence) return field;
  if (sameReading(field, readingOf(evidence))) return { ...field, evidence };
  return inferredField(field.notation, evidence, { value: excerpt(text), file: place.file, offset: place.offset });
}

/** The narrowest field that holds the values of both. */
export function mergeFields(a: FieldType, b: FieldType): FieldType {
  if (a.isDeclared !== b.isDeclared) return a.isDeclared ? a : b;
  const evidence = fact.joinEvidence(a.evidence, b.evidence);
  if (evidence === a.evidence) return a;
  if (a.isDeclared) return fixedField(a.type, a.notation, evidence.facts);
  const isAsBefore = sameReading(a, readingOf(evidence));
  return inferredField(a.notation, evidence, isAsBefore ? a.witness : (b.witness ?? a.witness));
}

const FILE_FACTS = fact.FILE_HAS_POINT | fact.FILE_HAS_COMMA | fact.FILE_HAS_DAY_FIRST | fact.FILE_HAS_MONTH_FIRST;

/** Lets the columns of one file that prove a decimal mark or an order of dates decide it for those that do not. */
export function shareNotation(fields: readonly FieldType[]): FieldType[] {
  let shared = 0;
  for (const { type, order, evidence } of fields) {
    const mark = isNumeric(type) ? provenMark(evidence.facts) : undefined;
    if (mark) shared |= mark === '.' ? fact.FILE_HAS_POINT : fact.FILE_HAS_COMMA;
    if (order && provenOrder(evidence.facts))
      shared |= order === 'day-first' ? fact.FILE_HAS_DAY_FIRST : fact.FILE_HAS_MONTH_FIRST;
  }
  return fields.map((field) => {
    const facts = (field.evidence.facts & ~FILE_FACTS) | shared;
    if (isSettled(field) || facts === field.evidence.facts) return field;
    return inferredField(field.notation, { ...field.evidence, facts }, field.witness);
  });
}

/** Whether other columns may decide how this one is read, since its own values leave the mark or the order open. */
export function borrowsNotation(field: FieldType): boolean {
  const { facts, pointScale } = field.evidence;
  if (isSettled(field)) return false;
  if (facts & fact.DEPENDS_ON_ORDER) return !provenOrder(facts);
  return (facts & fact.IS_NUMBER) !== 0 && !provenMark(facts) && (pointScale > 0 || (facts & fact.HAS_COMMA) !== 0);
}

/** The field as it was before any value was seen. */
export function withoutSample(field: FieldType): FieldType {
  const facts = field.notation.facts | (field.evidence.facts & fact.FILE_MAY_GROUP);
  return field.isDeclared ? field : inferredField(field.notation, fact.evidenceFrom(facts), undefined);
}

/** Has `fieldNotice` speak up if every point in the column could mark thousands. How it is read stays the same. */
export function suspectThousands(field: FieldType): FieldType {
  return { ...field, evidence: fact.joinEvidence(field.evidence, fact.evidenceFrom(fact.FILE_MAY_GROUP)) };
}

function inferredField(notation: Notation, evidence: fact.Evidence, witness: Witness | undefined): FieldType {
  const reading = readingOf(evidence);
  const madeText = reading.type.kind === 'text' ? witness : undefined;
  const { type, mark, order, doubt } = reading;
  return {
    type,
    mark,
    order,
    doubt,
    plain: isPlain(reading, notation),
    isDeclared: false,
    notation,
    evidence,
    witness,
    madeText,
  };
}

function isPlain({ type, mark, doubt }: Reading, { nulls, formats, isJson }: Notation): boolean {
  if (isJson && (type.kind === 'json' || type.kind === 'boolean')) return nulls.length === 0;
  if (type.kind === 'text') return doubt === undefined && nulls.length === 0;
  if (nulls.some((spelling) => /^-?\d/.test(spelling))) return false;
  if (isNumeric(type)) return mark !== ',' || (isExact(type) && scaleOf(type) === 0);
  return formats.length === 0 && (type.kind === 'date' || type.kind === 'timestamp' || type.kind === 'timestamptz');
}

const LONGEST_EXCERPT = 400;

function excerpt({ bytes, start, end }: Text): string {
  return bytes.buffer.toString('utf8', start, Math.min(end, start + LONGEST_EXCERPT));
}

/** Gives a field's value, null for NULL, or undefined where the field must be widened or, if declared, is wrong. */
export function fieldParser(field: FieldType, settings: Settings): Decoder {
  const { kind } = field.type;
  const { isJson } = field.notation;
  const isText = kind === 'text' || kind === 'unknown' || (kind === 'json' && isJson);
  const parse = isText ? textParser(field) : typedParser(field, settings);
  if (field.notation.nulls.length === 0) return parse;
  const isNull = nullTest(field.notation);
  return (text) => (isNull(isJson ? contentOf(text) : text) ? null : parse(text));
}

function holds(field: FieldType, news: fact.Evidence): boolean {
  if (field.isDeclared) return true;
  const evidence = fact.joinEvidence(field.evidence, news);
  return evidence === field.evidence || sameReading(field, readingOf(evidence));
}

function textParser(field: FieldType): Decoder {
  if (isSettled(field)) return (text) => text;
  const examine = examinerOf(field.notation);
  return (text) => (holds(field, examine(text)) ? text : undefined);
}

function typedParser(field: FieldType, settings: Settings): Decoder {
  const { formats, isJson } = field.notation;
  const examine = examinerOf(field.notation);
  const decode = fullDecoder(field, formats, settings);
  const parse: Decoder = (text) => {
    const evidence = examine(text);
    if (evidence.facts === fact.IS_MARKER) return field.type.kind === 'json' ? (decode(text) ?? null) : null;
    return holds(field, evidence) ? decode(fact.trimmed(isJson ? contentOf(text) : text)) : undefined;
  };
  if ((formats.length > 0 || isJson) && !isNumeric(field.type)) return parse;
  const quick = quickDecoder(field, field.evidence.facts, settings);
  return (text) => quick(text) ?? parse(text);
}
