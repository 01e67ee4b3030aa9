// biome-ignore-all lint/correctness/noPrecisionLoss: integer literals have 64 bits here

// The SIMD kernels, in AssemblyScript. Every argument that names a place is a byte offset into the imported memory.
// They take only the common, unambiguous spellings, and leave everything else to the TypeScript readers.

const LF: u8 = 10;
const CR: u8 = 13;
const ZERO: u8 = 48;

/** Where `findEnds` leaves the doubled quotes that it saw, and which kind of byte stopped it. */
const ESCAPES: u32 = 0;
const UNEXPECTED: u32 = 8;
/** Doubles from 10^0 up, then for each month from January 1900 the days since 1970. The host fills both. */
const POWERS_OF_TEN: u32 = 64;
const MONTH_STARTS: u32 = 256;
const FIRST_YEAR: u32 = 1900;
const YEARS: u32 = 256;

const EXPECTS_QUOTES = 1;
const EXPECTS_CR = 2;

function maskOf(a: v128, b: v128, c: v128, d: v128, byte: v128): u64 {
  const low = <u32>(i8x16.bitmask(i8x16.eq(a, byte)) | (i8x16.bitmask(i8x16.eq(b, byte)) << 16));
  const high = <u32>(i8x16.bitmask(i8x16.eq(c, byte)) | (i8x16.bitmask(i8x16.eq(d, byte)) << 16));
  return <u64>low | ((<u64>high) << 32);
}

function holds(a: v128, b: v128, c: v128, d: v128, byte: v128): bool {
  return v128.any_true(
    v128.or(v128.or(i8x16.eq(a, byte), i8x16.eq(b, byte)), v128.or(i8x16.eq(c, byte), i8x16.eq(d, byte))),
  );
}

function writeFour(bits: u64, base: u32, out: u32): u64 {
  let rest = bits;
  store<u32>(out, base + <u32>ctz(rest));
  rest &= rest - 1;
  store<u32>(out, base + <u32>ctz(rest), 4);
  rest &= rest - 1;
  store<u32>(out, base + <u32>ctz(rest), 8);
  rest &= rest - 1;
  store<u32>(out, base + <u32>ctz(rest), 12);
  return rest & (rest - 1);
}

/** Writes two masks for each 64 bytes: where fields end, and where records do. Returns where it stopped. */
function classify(expects: i32, start: u32, end: u32, delimiter: u8, quote: u8, masks: u32): u32 {
  const delimiters = i8x16.splat(delimiter);
  const quotes = i8x16.splat(quote);
  const lineFeeds = i8x16.splat(LF);
  const returns = i8x16.splat(CR);
  // What the last bit of the 64 before said.
  let wasInside: u64 = 0;
  let mayOpen: u64 = 1;
  let hasClosed: u64 = 0;
  let hadReturn: u64 = 0;
  let at = start;
  for (let out = masks; at < end; at += 64, out += 16) {
    const a = v128.load(at);
    const b = v128.load(at, 16);
    const c = v128.load(at, 32);
    const d = v128.load(at, 48);
    if (!(expects & EXPECTS_QUOTES) && holds(a, b, c, d, quotes)) {
      store<u32>(UNEXPECTED, EXPECTS_QUOTES);
      break;
    }
    if (!(expects & EXPECTS_CR) && holds(a, b, c, d, returns)) {
      store<u32>(UNEXPECTED, EXPECTS_CR);
      break;
    }
    let lineEnds = maskOf(a, b, c, d, lineFeeds);
    let ends = maskOf(a, b, c, d, delimiters) | lineEnds;
    let carriageReturns: u64 = expects & EXPECTS_CR ? maskOf(a, b, c, d, returns) : 0;
    if (expects & EXPECTS_QUOTES) {
      const marks = maskOf(a, b, c, d, quotes);
      let inside = marks ^ (marks << 1);
      inside ^= inside << 2;
      inside ^= inside << 4;
      inside ^= inside << 8;
      inside ^= inside << 16;
      inside ^= (inside << 32) ^ wasInside;
      lineEnds &= ~inside;
      ends &= ~inside;
      carriageReturns &= ~inside;
      const opening = marks & inside;
      const closing = marks ^ opening;
      const afterClosing = (closing << 1) | hasClosed;
      // Parity is right only while each quote opens a field, ends one, or is doubled.
      if ((opening & ~(((ends | closing) << 1) | mayOpen)) | (afterClosing & ~(ends | opening | carriageReturns)))
        break;
      store<u64>(ESCAPES, load<u64>(ESCAPES) | (afterClosing & opening));
      wasInside = <u64>(<i64>inside >> 63);
      mayOpen = (ends | closing) >> 63;
      hasClosed = closing >> 63;
    }
    if (expects & EXPECTS_CR) {
      if (((carriageReturns << 1) | hadReturn) & ~lineEnds) break;
      hadReturn = carriageReturns >> 63;
    }
    store<u64>(out, ends);
    store<u64>(out, lineEnds, 8);
  }
  return at;
}

/** Notes the lowest record end in the mask. With none there, what it writes is overwritten later. */
function writeRowEnd(wantsFields: bool, lineEnds: u64, ends: u64, at: u32, out: u32, row: u32): void {
  const next = out + ((<u32>popcnt(ends & (lineEnds ^ (lineEnds - 1)))) << 2);
  store<u32>(row, next);
  if (!wantsFields) store<u32>(lineEnds ? next - 4 : next, at + <u32>ctz(lineEnds));
}

function listEnds(wantsFields: bool, start: u32, end: u32, masks: u32, separators: u32, rowEnds: u32): i32 {
  let out = separators + 4;
  let row = rowEnds + 4;
  store<u32>(separators, start - 1);
  store<u32>(rowEnds, out);
  for (let at = start, mask = masks; at < end; at += 64, mask += 16) {
    const ends = load<u64>(mask);
    const lineEnds = load<u64>(mask, 8);
    const count = <u32>popcnt(ends);
    // Writing more than there is costs less than a branch for each.
    writeRowEnd(wantsFields, lineEnds, ends, at, out, row);
    for (let next = row + 4, later = lineEnds & (lineEnds - 1); later; next += 4, later &= later - 1) {
      writeRowEnd(wantsFields, later, ends, at, out, next);
    }
    row += (<u32>popcnt(lineEnds)) << 2;
    if (wantsFields) {
      let rest = writeFour(writeFour(writeFour(ends, at, out), at, out + 16), at, out + 32);
      if (count > 12) for (let next = out + 48; rest; next += 16) rest = writeFour(rest, at, next);
    }
    out += count << 2;
  }
  return ((row - rowEnds) >> 2) - 1;
}

/**
 * Finds the delimiters and line ends outside quotes, from a record's start. It stops early at a stray quote, a lone CR
 * or a kind of byte that it was not told to expect, and returns where it did. Two short loops run faster than one long one,
 * so it only leaves `masks` for `listRecords`.
 */
export function findEnds(expects: i32, start: u32, end: u32, delimiter: u8, quote: u8, masks: u32): u32 {
  store<u64>(ESCAPES, 0);
  store<u32>(UNEXPECTED, 0);
  if (expects === 0) return classify(0, start, end, delimiter, quote, masks);
  if (expects === EXPECTS_QUOTES) return classify(EXPECTS_QUOTES, start, end, delimiter, quote, masks);
  if (expects === EXPECTS_CR) return classify(EXPECTS_CR, start, end, delimiter, quote, masks);
  return classify(EXPECTS_QUOTES | EXPECTS_CR, start, end, delimiter, quote, masks);
}

/**
 * `separators` gets the offset before `start` and then that of each field's end; without `wantsFields`, only each record's
 * last is filled in. `rowEnds` gets, for each record and one more, the place there of its first. Returns the number of records.
 */
export function listRecords(wantsFields: bool, start: u32, end: u32, masks: u32, separators: u32, rowEnds: u32): i32 {
  if (wantsFields) return listEnds(true, start, end, masks, separators, rowEnds);
  return listEnds(false, start, end, masks, separators, rowEnds);
}

/** How many records in a row, up to `most`, begin before `stop`, have `width` fields and are more than bare separators. */
export function countRegular(rowEnds: u32, most: i32, width: u32, stop: u32): i32 {
  const shortest: u32 = width > 1 ? width + 2 : 0;
  let first = load<u32>(rowEnds);
  let before = load<u32>(first - 4);
  let count = 0;
  for (; count < most; count++) {
    const next = load<u32>(rowEnds + (count << 2), 4);
    const end = load<u32>(next - 4);
    if (next - first !== width << 2 || before + 1 >= stop) break;
    if (end - before < shortest && (end - before === width || load<u8>(end - 1) === CR)) break;
    first = next;
    before = end;
  }
  return count;
}

function windowsOf(
  isPlain: bool,
  separators: u32,
  width: u32,
  count: i32,
  quote: i32,
  endsLine: bool,
  hasEscapes: bool,
  starts: u32,
  ends: u32,
): void {
  let at = separators - 4;
  for (let i = 0; i < count << 2; i += 4, at += width << 2) {
    let start = load<i32>(at) + 1;
    let end = load<i32>(at, 4);
    if (!isPlain && endsLine) end -= <i32>(load<u8>(end - 1) === CR) & <i32>(end > start);
    const empty = (end - start - 1) >> 31;
    if (quote >= 0) {
      const isQuoted = <i32>(load<u8>(start) === quote);
      start += isQuoted;
      end -= isQuoted;
      if (!isPlain && hasEscapes && isQuoted) end = undoubleQuotes(start, end, <u8>quote);
    }
    store<i32>(starts + i, start | empty);
    store<i32>(ends + i, end | empty);
  }
}

/** One field of `count` regular records as windows without quotes, -1 for an empty one. `separators` is at the field's end in the first. */
export function fieldWindows(
  separators: u32,
  width: u32,
  count: i32,
  quote: i32,
  endsLine: bool,
  hasEscapes: bool,
  starts: u32,
  ends: u32,
): void {
  if (quote < 0 && !endsLine) windowsOf(true, separators, width, count, -1, false, false, starts, ends);
  else windowsOf(false, separators, width, count, quote, endsLine, hasEscapes, starts, ends);
}

function undoubleQuotes(start: i32, end: i32, quote: u8): i32 {
  let from = start;
  const quotes = i8x16.splat(quote);
  while (!v128.any_true(i8x16.eq(v128.load(from), quotes))) from += 16;
  from += ctz(i8x16.bitmask(i8x16.eq(v128.load(from), quotes)));
  let to = from;
  for (; from < end; to++) {
    const byte = load<u8>(from);
    store<u8>(to, byte);
    from += 1 + <i32>(byte === quote);
  }
  // The rest must stay valid text.
  for (let i = to; i < end; i++) store<u8>(i, quote);
  return to;
}

// The decoders below fill `values`, with NaN for NULL and for what they do not know. They list the rows of the latter
// in `odd`, and return how many there are.

const ZEROS: u64 = 0x3030303030303030;
const DIGIT_HEADROOM: u64 = 0x7676767676767676;

/** Not zero unless each of eight bytes, XORed with what a pattern has there, is within its limit: 9 for a digit, 0 for a mark. */
function misfits(differences: u64, headroom: u64): u64 {
  return ((differences + headroom) | differences) & 0x8080808080808080;
}

function eightDigits(digits: u64): u64 {
  const pairs = ((digits * 2561) >> 8) & 0x00ff00ff00ff00ff;
  const fours = ((pairs * 6553601) >> 16) & 0x0000ffff0000ffff;
  return (fours * 42949672960001) >> 32;
}

/** Any plain number of up to 15 digits, times 10^scale; or with a negative scale as a double. Else NaN. */
function numberAt(start: i32, end: i32, scale: i32): f64 {
  const isNegative = <i32>(load<u8>(start) === 45);
  const length = end - start - isNegative;
  if (<u32>(length - 1) >= 16) return NaN;
  const bytes = v128.load(end - 16);
  const others = i8x16.bitmask(i8x16.gt_u(i8x16.sub(bytes, i8x16.splat(ZERO)), i8x16.splat(9))) >>> (16 - length);
  const whole = others ? ctz(others) : length;
  const fraction = others ? length - whole - 1 : 0;
  const kept = scale < 0 ? fraction : scale;
  const first = start + isNegative;
  if (others && (others & (others - 1) || load<u8>(first + whole) !== 46 || fraction === 0 || whole === 0)) return NaN;
  if ((<i32>(load<u8>(first) === ZERO) & <i32>(whole > 1)) | <i32>(fraction > kept) | <i32>(whole + kept > 15))
    return NaN;
  const magnitude =
    <f64>digitsBefore(first + whole, whole) * powerOfTen(kept) +
    <f64>digitsBefore(end, fraction) * powerOfTen(kept - fraction);
  if (scale < 0) return copysign(magnitude / powerOfTen(fraction), <f64>-isNegative);
  return magnitude * <f64>(1 - 2 * isNegative) + 0;
}

function powerOfTen(exponent: i32): f64 {
  return load<f64>(exponent << 3, POWERS_OF_TEN);
}

/** The last `count` of the eight bytes before `end`, less what the pattern has there; zeros for the others. */
function lastBytes(end: i32, count: i32, pattern: u64): u64 {
  return (load<u64>(end - 8) ^ pattern) & (count === 0 ? 0 : (<u64>-1) << (64 - (count << 3)));
}

function digitsBefore(end: i32, count: i32): i64 {
  if (count <= 8) return eightDigits(lastBytes(end, count, ZEROS));
  return eightDigits(lastBytes(end - 8, count - 8, ZEROS)) * 100_000_000 + eightDigits(load<u64>(end - 8) ^ ZEROS);
}

/** For numbers that mostly have no sign and, with `hasPoint`, all the fraction digits of the scale. */
function decodeFixed(hasPoint: bool, starts: u32, ends: u32, count: i32, scale: i32, values: u32, odd: u32): i32 {
  const point: u64 = hasPoint ? (<u64>0xff) << (56 - (scale << 3)) : 0;
  const pattern = ZEROS ^ (point & 0x1e1e1e1e1e1e1e1e);
  const headroom = DIGIT_HEADROOM | (point & 0x7f7f7f7f7f7f7f7f);
  const beforePoint = (point & 0x0101010101010101) - 1;
  const shortest = hasPoint ? scale + 2 : 1;
  let oddCount = 0;
  for (let i = 0; i < count << 2; i += 4) {
    const start = load<i32>(starts + i);
    const end = load<i32>(ends + i);
    const length = end - start;
    if (<u32>(length - shortest) <= <u32>(15 - shortest)) {
      let last = load<u64>(end - 8) ^ pattern;
      let wrong = <u64>(<i32>(load<u8>(start) === ZERO) & <i32>(length > shortest));
      let high: u64 = 0;
      if (length <= 8) last &= (<u64>-1) << (64 - (length << 3));
      else {
        high = (load<u64>(end - 16) ^ ZEROS) & ((<u64>-1) << (128 - (length << 3)));
        wrong |= misfits(high, DIGIT_HEADROOM);
        high = eightDigits(high) * (hasPoint ? 10_000_000 : 100_000_000);
      }
      if ((wrong | misfits(last, headroom)) === 0) {
        if (hasPoint) last = (last & ~beforePoint) | ((last & beforePoint) << 8);
        store<f64>(values + (i << 1), <f64>(<i64>(high + eightDigits(last))));
        continue;
      }
    }
    store<f64>(values + (i << 1), NaN);
    if (start >= 0) store<i32>(odd + (oddCount++ << 2), i >> 2);
  }
  return oddCount;
}

/** Plain numbers of up to 15 digits, times 10^scale; or with a negative scale as doubles. */
export function decodeNumbers(starts: u32, ends: u32, count: i32, scale: i32, values: u32, odd: u32): i32 {
  let left = 0;
  if (scale === 0) left = decodeFixed(false, starts, ends, count, 0, values, odd);
  else if (<u32>scale <= 6) left = decodeFixed(true, starts, ends, count, scale, values, odd);
  else {
    for (let row = 0; row < count; row++) {
      store<f64>(values + (row << 3), NaN);
      if (load<i32>(starts + (row << 2)) >= 0) store<i32>(odd + (left++ << 2), row);
    }
  }
  let oddCount = 0;
  for (let k = 0; k < left; k++) {
    const row = load<i32>(odd + (k << 2));
    const value = numberAt(load<i32>(starts + (row << 2)), load<i32>(ends + (row << 2)), scale);
    store<f64>(values + (row << 3), value);
    if (F64.isNaN(value)) store<i32>(odd + (oddCount++ << 2), row);
  }
  return oddCount;
}

const NO_DAY = i32.MIN_VALUE;

/** `YYYY-MM-DD` as days since 1970. */
function dayAt(start: i32): i32 {
  const head = load<u64>(start) ^ 0x2d30302d30303030;
  const tail = <u32>load<u16>(start, 8) ^ 0x3030;
  const pairs = head * 10 + (head >> 8);
  const year = <u32>(pairs & 0xff) * 100 + <u32>((pairs >> 16) & 0xff) - FIRST_YEAR;
  const month = <u32>((pairs >> 40) & 0xff) - 1;
  const day = (tail & 0xff) * 10 + (tail >> 8) - 1;
  if (misfits(head, 0x7f76767f76767676) | misfits(tail, 0x7676) | (year / YEARS) | <u64>(month >= 12)) return NO_DAY;
  const entry = MONTH_STARTS + ((year * 12 + month) << 2);
  return day < load<u32>(entry, 4) - load<u32>(entry) ? load<i32>(entry) + day : NO_DAY;
}

export function decodeDates(starts: u32, ends: u32, count: i32, values: u32, odd: u32): i32 {
  let oddCount = 0;
  for (let i = 0; i < count; i++) {
    const start = load<i32>(starts + (i << 2));
    const day = load<i32>(ends + (i << 2)) - start === 10 ? dayAt(start) : NO_DAY;
    if (day === NO_DAY && start >= 0) store<i32>(odd + (oddCount++ << 2), i);
    store<f64>(values + (i << 3), day === NO_DAY ? NaN : <f64>day);
  }
  return oddCount;
}

/** `YYYY-MM-DD HH:MM:SS`, with a T or a space and up to six more digits; with `isZoned`, then `Z`, `+HH` or `+HH:MM`. */
function microsAt(start: i32, end: i32, isZoned: bool): f64 {
  const day = dayAt(start);
  const mark = load<u8>(start, 10);
  const clock = load<u64>(start, 11) ^ 0x30303a30303a3030;
  const pairs = clock * 10 + (clock >> 8);
  const hour = <i32>(pairs & 0xff);
  if (day === NO_DAY || (mark !== 32 && mark !== 84) || misfits(clock, 0x767a7f767a7f7676) || hour > 23) return NaN;
  let seconds = hour * 3600 + <i32>((pairs >> 24) & 0xff) * 60 + <i32>((pairs >> 48) & 0xff);
  let at = start + 19;
  let micros: f64 = 0;
  if (at < end && load<u8>(at) === 46) {
    let digits = 0;
    for (at++; at < end && <u32>load<u8>(at) - ZERO < 10; at++) digits = digits * 10 + load<u8>(at) - ZERO;
    if (<u32>(at - start - 21) >= 6) return NaN;
    micros = <f64>digits * powerOfTen(start + 26 - at);
  }
  const rest = end - at;
  if (!isZoned ? rest !== 0 : rest !== 1 || load<u8>(at) !== 90) {
    const sign = 44 - <i32>load<u8>(at);
    const offset = (load<u64>(at, 1) ^ 0x30303a3030) & (rest === 3 ? 0xffff : 0xffffffffff);
    const parts = offset * 10 + (offset >> 8);
    if (
      !isZoned ||
      (rest !== 3 && rest !== 6) ||
      sign * sign !== 1 ||
      misfits(offset, 0x767a7f7676) ||
      (parts & 0xff) > 14
    )
      return NaN;
    seconds -= sign * (<i32>(parts & 0xff) * 3600 + <i32>((parts >> 24) & 0xff) * 60);
  }
  return (<f64>day * 86400 + <f64>seconds) * 1e6 + micros;
}

export function decodeTimestamps(starts: u32, ends: u32, count: i32, isZoned: bool, values: u32, odd: u32): i32 {
  let oddCount = 0;
  for (let i = 0; i < count; i++) {
    const start = load<i32>(starts + (i << 2));
    const end = load<i32>(ends + (i << 2));
    const value = end - start >= 19 ? microsAt(start, end, isZoned) : NaN;
    if (F64.isNaN(value) && start >= 0) store<i32>(odd + (oddCount++ << 2), i);
    store<f64>(values + (i << 3), value);
  }
  return oddCount;
}

/** The LFs and lone CRs from `start` to `end`. It looks at the byte at `end`. */
export function countLineEnds(start: u32, end: u32): i32 {
  let count = 0;
  for (let at = start; at < end; at += 16) {
    const bytes = v128.load(at);
    const loneReturns = v128.andnot(i8x16.eq(bytes, i8x16.splat(CR)), i8x16.eq(v128.load(at, 1), i8x16.splat(LF)));
    const found = i8x16.bitmask(v128.or(i8x16.eq(bytes, i8x16.splat(LF)), loneReturns));
    count += popcnt(end - at < 16 ? found & ((1 << (end - at)) - 1) : found);
  }
  return count;
}
