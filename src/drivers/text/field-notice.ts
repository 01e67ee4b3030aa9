import { quoted } from '../../values/errors.js';
import { isLetter } from '../../values/time/scan.js';
import * as fact from './evidence.js';
import type { FieldType } from './field-type.js';
import { markOf, provenMark, provenOrder } from './reading.js';

/** What the user should know of how a column is read, and the option that changes it. */
export function fieldNotice(field: FieldType, columnName: string): string | undefined {
  if (field.isDeclared) return undefined;
  const column = `column ${quoted(columnName)}`;
  const value = quoted(field.witness?.value ?? '');
  const staysText = `${column} is read as text, since`;
  const typed = (type: string) => `types => {'${columnName.replaceAll("'", "''")}': '${type}'}`;
  const formatOption = field.evidence.facts & fact.HAS_CLOCK ? 'timestampformat' : 'dateformat';
  switch (field.doubt) {
    case 'decimal-mark':
      return `${staysText} the comma in ${value} may mark thousands or decimals: give decimal_separator => '.' or ','`;
    case 'date-order':
      return `${staysText} dates like ${value} may have the day or the month first: give ${orderOptions(field)}`;
    case 'mixed-order':
      return `${staysText} ${value} has its day and month in another order than the other dates, or than dateformat`;
    case 'century':
      return `${staysText} dates like ${value} have no century: give ${formatOption}, with %y for the year`;
    case 'length':
      return `${staysText} with ${value} it needs more than 38 digits: ${typed('double')} rounds them`;
    case 'precision':
      return `${staysText} ${value} is finer than a microsecond: ${typed(roundedType(field))} rounds it`;
    case 'digit-groups':
      return field.witness?.value.includes(' ')
        ? `${staysText} ${value} may be a code or a number: ${typed('integer')} makes it a number`
        : undefined;
    default:
      return field.madeText && isDressedNumber(field.madeText.value)
        ? `${staysText} ${value} is not a plain number`
        : openChoiceNotice(field, column);
  }
}

function orderOptions({ witness }: FieldType): string {
  const between = /[-/.]/.exec(witness?.value ?? '')?.[0] ?? '/';
  return `dateformat => '${['%d', '%m', '%Y'].join(between)}' or '${['%m', '%d', '%Y'].join(between)}'`;
}

function roundedType({ evidence: { facts } }: FieldType): string {
  return facts & fact.IS_TIME ? 'time' : facts & fact.HAS_OFFSET ? 'timestamptz' : 'timestamp';
}

const AMOUNT =
  /^ *(?:-?[$€£¥] ?-?\d[\d.,]*|-?\d[\d.,\s]*[$€£¥%]|\([$€£¥]?\d[\d.,]*\)|\d[\d.,]*-|[０-９][０-９．，]*) *$/;
const SPREADSHEET_ERRORS = ['#DIV/0!', '#VALUE!', '#REF!', '#NAME?', '#NUM!'];

/** What a spreadsheet shows in a column of numbers: `$5`, `5%`, `(5)`, `5-`, or an error. */
function isDressedNumber(value: string): boolean {
  return !isLetter(value.charCodeAt(0)) && (SPREADSHEET_ERRORS.includes(value) || AMOUNT.test(value));
}

/** Where the column's own values could be read another way. */
function openChoiceNotice(field: FieldType, column: string): string | undefined {
  const { facts, pointScale } = field.evidence;
  if (field.order && !provenOrder(facts)) {
    return `${column} is read ${field.order}, like other dates in the file: give dateformat if it is not`;
  }
  if (!field.mark || provenMark(facts)) return undefined;
  if (facts & fact.HAS_COMMA || (field.mark === ',' && pointScale > 0)) {
    const mark = field.mark === '.' ? 'point' : 'comma';
    return `${column} is read with a decimal ${mark}, like other numbers in the file: give decimal_separator if it has none`;
  }
  if (pointScale === 0 || markOf(facts) || !(facts & fact.FILE_MAY_GROUP)) return undefined;
  return `${column} is read with a decimal point: if its points mark thousands, give decimal_separator => ','`;
}
