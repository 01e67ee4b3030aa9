// Compares two CSV answers by value, line by line, since an answer can be larger than memory.
import { closeSync, openSync, readSync } from 'node:fs';

const RELATIVE_TOLERANCE = 1e-9;
const FIELD = /,(?:"((?:[^"]|"")*)"(?=,|$)|([^,]*))/g;
const FRACTION = /^-?\d+\.\d+$/;
const MOMENT = /^(\d{4}-\d\d-\d\d)[ T](\d\d:\d\d:\d\d)(\.\d+)?(?:Z|\+00|\+00:00)?$/;

/** Latin-1 keeps one character per byte, so a block may end anywhere. */
function* linesOf(path) {
  const descriptor = openSync(path, 'r');
  const block = Buffer.allocUnsafe(1 << 16);
  let rest = '';
  try {
    for (let size = readSync(descriptor, block); size > 0; size = readSync(descriptor, block)) {
      const lines = (rest + block.latin1Slice(0, size)).split('\n');
      rest = lines.pop();
      yield* lines;
    }
    if (rest) yield rest;
  } finally {
    closeSync(descriptor);
  }
}

/** An empty field is null, and a quoted one is text. */
function fieldsOf(line) {
  return Array.from(`,${line}`.matchAll(FIELD), ([, quoted, bare]) => quoted?.replaceAll('""', '"') ?? (bare || null));
}

const trimZeros = (fraction) => fraction.replace(/\.?0*$/, '');

/** One spelling for each value: `1.50` is `1.5`, and a timestamp at midnight is its date. */
function canonical(field) {
  if (FRACTION.test(field)) return trimZeros(field);
  const [, date, time, fraction = ''] = MOMENT.exec(field) ?? [];
  return date ? `${date} ${time}${trimZeros(fraction)}`.replace(/ 00:00:00$/, '') : field;
}

function sameValue(a, b, isDouble) {
  if (a === b) return true;
  if (a === null || b === null) return false;
  if (isDouble) return Math.abs(a - b) <= RELATIVE_TOLERANCE * Math.abs(a);
  return canonical(a) === canonical(b);
}

function sameRow(a, b, isDouble) {
  if (a === b) return true;
  if (a === undefined || b === undefined) return false;
  const [left, right] = [fieldsOf(a), fieldsOf(b)];
  return left.length === right.length && left.every((value, i) => sameValue(value, right[i], isDouble[i]));
}

const shown = (line) => (line === undefined ? 'no row' : JSON.stringify(Buffer.from(line, 'latin1').toString()));

/**
 * Describes the first difference between two answers, or gives undefined when they agree.
 * Columns pair by position; only those named in `doubles` may differ by rounding.
 */
export function firstDifference(expectedPath, actualPath, doubles = []) {
  const [expected, actual] = [linesOf(expectedPath), linesOf(actualPath)];
  try {
    const isDouble = fieldsOf(expected.next().value ?? '').map((name) => doubles.includes(name));
    actual.next();
    for (let row = 1; ; row++) {
      const [a, b] = [expected.next().value, actual.next().value];
      if (a === undefined && b === undefined) return row === 1 ? 'no rows on either side to compare' : undefined;
      if (!sameRow(a, b, isDouble)) return `row ${row} is ${shown(b)}, not ${shown(a)}`;
    }
  } finally {
    expected.return();
    actual.return();
  }
}
