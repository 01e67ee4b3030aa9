import { scaleOf } from '../../values/types.js';
import {
  type FieldType,
  isSettled,
  readAlike,
  shareNotation,
  suspectThousands,
  widenField,
} from '../text/field-type.js';
import type { Dialect } from './dialect.js';
import type { CsvInput } from './layout.js';
import { nextLine } from './lines.js';
import { type Piece, type Row, readRows, spanOf } from './rows.js';
import { CR, LF } from './splitter.js';

/** Each field, widened to hold its cells. A row with surplus fields or invalid text is an error or a reject, and shows nothing. */
export function widenByRows(fields: readonly FieldType[], rows: readonly Row[], file: string): FieldType[] {
  const whole = rows.filter((row) => spanOf(row) <= fields.length && row.isValid);
  return fields.map((initial, column) => {
    let field = initial;
    for (let i = 0; i < whole.length && !isSettled(field); i++) {
      const cell = whole[i].cells[column];
      if (cell) field = widenField(field, cell, { file, offset: whole[i].start });
    }
    return field;
  });
}

/** Byte offsets of a run of records, and how they are written. */
export interface Extent {
  readonly start: number;
  readonly end: number;
  readonly dialect: Dialect;
  readonly fieldsPerRecord: number;
}

export interface Sample {
  readonly fields: readonly FieldType[];
  readonly averageRowBytes: number;
}

/** Widens the fields by the first rows of the data, and by others from across the rest of it. */
export function sampleFields(
  input: CsvInput,
  data: Extent,
  first: readonly Row[],
  initial: readonly FieldType[],
): Sample {
  if (first.length === 0) return { fields: initial, averageRowBytes: Math.max(1, data.end - data.start) };
  const fields = widenByRows(initial, first, input.name).map((field, column) =>
    mayMarkThousands(field, first, column, data.dialect) ? suspectThousands(field) : field,
  );
  const rest = sampleRest(input, { ...data, start: first[first.length - 1].end }, averageBytes(first), fields);
  return { fields: shareNotation(rest.fields), averageRowBytes: averageBytes([...first, ...rest.rows]) };
}

function averageBytes(rows: readonly Row[]): number {
  return rows.reduce((bytes, row) => bytes + row.end - row.start, 0) / rows.length;
}

/** Semicolons go with decimal commas; and what writes `35` for a decimal does not write `1.200`. */
function mayMarkThousands({ type }: FieldType, rows: readonly Row[], column: number, dialect: Dialect): boolean {
  if (dialect.delimiter === ';') return true;
  if (scaleOf(type) !== 3) return false;
  const values = rows.flatMap(({ cells }) => cells[column]?.toString() ?? []);
  return values.some((value) => /^\d+$/.test(value)) && values.some((value) => /\.\d\d0$/.test(value));
}

const PLACES = 4;
const CELLS_A_PLACE = 100;
const FEWEST_ROWS_A_PLACE = 2;
const MOST_ROWS_A_PLACE = 25;
const LONGEST_PIECE = 1 << 16;

/** Widens the fields by rows from several places, the last of them the end, and gives the rows that it trusted. */
function sampleRest(
  input: CsvInput,
  rest: Extent,
  averageRowBytes: number,
  initial: readonly FieldType[],
): { fields: readonly FieldType[]; rows: Row[] } {
  const { start, end, dialect, fieldsPerRecord } = rest;
  const wanted = Math.min(MOST_ROWS_A_PLACE, Math.max(FEWEST_ROWS_A_PLACE, CELLS_A_PLACE / fieldsPerRecord));
  const length = Math.min(Math.ceil((wanted + 1) * averageRowBytes), LONGEST_PIECE, end - start);
  const places = start < end ? Math.min(PLACES, Math.ceil((end - start) / length)) : 0;
  let fields = initial;
  const trusted: Row[] = [];
  for (let place = 1; place <= places; place++) {
    const position = start + Math.floor(((end - start - length) * place) / places);
    const bytes = input.read(position, length);
    const first = position === start ? 0 : nextLine(bytes.buffer, 0, length);
    const piece = { bytes, position, start: first, end: length, isLast: position + length === end };
    const { rows, isBroken } = readRows(piece, dialect, 2 * MOST_ROWS_A_PLACE);
    if (isBroken || rows.some((row) => row.cells.length !== fieldsPerRecord || row.looseQuotes > 0)) continue;
    if (rows.length === 0 || rows.some((row) => !row.isValid)) continue;
    const wider = widenByRows(fields, rows, input.name);
    const isNews = wider.some((field, i) => !readAlike(field, fields[i]));
    if (isNews && !startsOutsideQuotes(input, piece, rest)) continue;
    if (isNews) fields = wider;
    trusted.push(...rows);
  }
  return { fields, rows: trusted };
}

const FIRST_SEARCH = 1 << 12;
const LONGEST_SEARCH = 1 << 20;

/**
 * Lines inside a quoted field can look just like rows. But such a field has to close, and at the end of a field: so a
 * piece is outside one if no quote follows it, or if the next quote that is not doubled has more text after it.
 */
function startsOutsideQuotes(input: CsvInput, piece: Piece, { end, dialect }: Extent): boolean {
  const { quote, delimiter } = dialect;
  const position = piece.position + piece.start;
  const escapeMark = dialect.escape || quote;
  // An escaped line end starts no record either.
  if (escapeMark !== quote && piece.bytes.buffer.subarray(0, piece.start).includes(escapeMark)) return false;
  if (quote === '') return true;
  for (let wanted = FIRST_SEARCH; wanted <= LONGEST_SEARCH; wanted *= 16) {
    const length = Math.min(wanted, end - position);
    const buffer = input.read(position, length).buffer.subarray(0, length);
    let at = buffer.indexOf(quote);
    while (at >= 0 && buffer[at + 1] === buffer[at]) at = buffer.indexOf(quote, at + 2);
    if (at >= 0) {
      if (escapeMark !== quote && buffer.subarray(0, at).includes(escapeMark)) return false;
      const next = buffer[at + 1] ?? LF;
      return next !== LF && next !== CR && !Buffer.from(` ${delimiter}`).includes(next);
    }
    if (position + length === end) return !input.isHead;
  }
  return false;
}
