// biome-ignore-all lint/correctness/noPrecisionLoss: integer literals have 64 bits here

// The SIMD kernels, in AssemblyScript. Every argument that names a place is a byte offset into the imported memory.
// They take only the common, unambiguous spellings, and leave everything else to the TypeScript readers.

const LF: u8 = 10;
const CR: u8 = 13;
const ZERO: u8 = 48;

/** Where `index` leaves its results: how far it got, whether a field has doubled quotes, and which byte class stopped it. */
const INDEXED_TO: u32 = 0;
const HAS_ESCAPES: u32 = 4;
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

function indexAs(expects: i32, start: u32, end: u32, delimiter: u8, quote: u8, separators: u32, rowEnds: u32): i32 {
  const delimiters = i8x16.splat(delimiter);
  const quotes = i8x16.splat(quote);
  const lineFeeds = i8x16.splat(LF);
  const returns = i8x16.splat(CR);
  // What the last bit of the 64 before said.
  let wasInside: u64 = 0;
  let mayOpen: u64 = 1;
  let hasClosed: u64 = 0;
  let hadReturn: u64 = 0;
  let escapes: u64 = 0;
  let unexpected = 0;
  let out = separators + 4;
  let row = rowEnds + 4;
  let at = start;
  store<u32>(separators, start - 1);
  store<u32>(rowEnds, out);
  for (; at < end; at += 64) {
    const a = v128.load(at);
    const b = v128.load(at, 16);
    const c = v128.load(at, 32);
    const d = v128.load(at, 48);
    if (!(expects & EXPECTS_QUOTES) && holds(a, b, c, d, quotes)) {
      unexpected = EXPECTS_QUOTES;
      break;
    }
    if (!(expects & EXPECTS_CR) && holds(a, b, c, d, returns)) {
      unexpected = EXPECTS_CR;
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
      escapes |= afterClosing & opening;
      wasInside = <u64>(<i64>inside >> 63);
      mayOpen = (ends | closing) >> 63;
      hasClosed = closing >> 63;
    }
    if (expects & EXPECTS_CR) {
      if (((carriageReturns << 1) | hadReturn) & ~lineEnds) break;
      hadReturn = carriageReturns >> 63;
    }
    // Writing more than there is costs less than a branch for each.
    store<u32>(row, out + ((<u32>popcnt(ends & (lineEnds ^ (lineEnds - 1)))) << 2));
    const rowCount = <u32>popcnt(lineEnds);
    for (let next = row + 4, later = lineEnds & (lineEnds - 1); later; next += 4, later &= later - 1) {
      store<u32>(next, out + ((<u32>popcnt(ends & (later ^ (later - 1)))) << 2));
    }
    row += rowCount << 2;
    let rest = writeFour(writeFour(writeFour(ends, at, out), at, out + 16), at, out + 32);
    for (let next = out + 48; rest; next += 32) rest = writeFour(writeFour(rest, at, next), at, next + 16);
    out += (<u32>popcnt(ends)) << 2;
  }
  store<u32>(INDEXED_TO, at);
  store<u32>(HAS_ESCAPES, escapes !== 0);
  store<u32>(UNEXPECTED, unexpected);
  return ((row - rowEnds) >> 2) - 1;
}

/**
 * Finds the delimiters and line ends outside quotes, from a record's start. It stops early at a stray quote, a lone CR
 * or a kind of byte that it was not told to expect. `separators` gets their offsets, after the offset before `start`.
 * `rowEnds` gets, for each record and one more, the place in `separators` of its first field's end. Returns the number of records.
 */
export function index(
  expects: i32,
  start: u32,
  end: u32,
  delimiter: u8,
  quote: u8,
  separators: u32,
  rowEnds: u32,
): i32 {
  if (expects === 0) return indexAs(0, start, end, delimiter, quote, separators, rowEnds);
  if (expects === EXPECTS_QUOTES) return indexAs(EXPECTS_QUOTES, start, end, delimiter, quote, separators, rowEnds);
  if (expects === EXPECTS_CR) return indexAs(EXPECTS_CR, start, end, delimiter, quote, separators, rowEnds);
  return indexAs(EXPECTS_QUOTES | EXPECTS_CR, start, end, delimiter, quote, separators, rowEnds);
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
  let at = separators - 4;
  for (let i = 0; i < count << 2; i += 4, at += width << 2) {
    let start = load<i32>(at) + 1;
    let end = load<i32>(at, 4);
    if (endsLine) end -= <i32>(load<u8>(end - 1) === CR) & <i32>(end > start);
    const empty = -(<i32>(start === end));
    if (quote >= 0) {
      const isQuoted = <i32>(load<u8>(start) === quote);
      start += isQuoted;
      end -= isQuoted;
      if (hasEscapes && isQuoted) end = undoubleQuotes(start, end, <u8>quote);
    }
    store<i32>(starts + i, start | empty);
    store<i32>(ends + i, end | empty);
  }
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

/** Plain numbers of up to 15 digits, times 10^scale; or with a negative scale as doubles. */
export function decodeNumbers(starts: u32, ends: u32, count: i32, scale: i32, values: u32, odd: u32): i32 {
  const places = i8x16(15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0);
  let oddCount = 0;
  for (let i = 0; i < count; i++) {
    const start = load<i32>(starts + (i << 2));
    const end = load<i32>(ends + (i << 2));
    let value = NaN;
    if (start >= 0) {
      const isNegative = <i32>(load<u8>(start) === 45);
      const length = end - start - isNegative;
      const zeros = i8x16.splat(ZERO);
      const inField = i8x16.gt_s(i8x16.splat(<i8>length), places);
      let digits = v128.and(i8x16.sub(v128.load(end - 16), zeros), inField);
      const others = i8x16.bitmask(i8x16.add_sat_u(digits, i8x16.splat(118)));
      let fraction = 0;
      let whole = length;
      let isPlain = <u32>(length - 1) < 16;
      if (others) {
        fraction = 15 - ctz(others);
        whole = length - fraction - 1;
        isPlain =
          isPlain && (others & (others - 1)) === 0 && load<u8>(end - fraction - 1) === 46 && fraction > 0 && whole > 0;
        const moved = i8x16.shuffle(digits, i8x16.splat(0), 16, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14);
        digits = v128.bitselect(digits, moved, i8x16.gt_s(i8x16.splat(<i8>fraction), places));
      }
      const kept = scale < 0 ? fraction : scale;
      const hasLeadingZero = <i32>(load<u8>(start + isNegative) === ZERO) & <i32>(whole > 1);
      if (isPlain && !hasLeadingZero && fraction <= kept && whole + kept <= 15) {
        const pairs = i16x8.shr_u(i16x8.mul(digits, i16x8.splat(2561)), 8);
        const fours = i32x4.dot_i16x8_s(pairs, i32x4.splat(0x10064));
        const eights = i32x4.dot_i16x8_s(i16x8.narrow_i32x4_u(fours, fours), i32x4.splat(0x12710));
        const both = i64x2.extract_lane(eights, 0);
        const magnitude = (both & 0xffffffff) * 100_000_000 + (both >>> 32);
        value = <f64>((magnitude ^ -(<i64>isNegative)) + isNegative);
        if (scale < 0) value = copysign(value / load<f64>(POWERS_OF_TEN + (fraction << 3)), <f64>-isNegative);
        else value *= load<f64>(POWERS_OF_TEN + ((scale - fraction) << 3));
      } else store<i32>(odd + (oddCount++ << 2), i);
    }
    store<f64>(values + (i << 3), value);
  }
  return oddCount;
}

const NO_DAY = i32.MIN_VALUE;

/** Whether eight bytes, each XORed with what the pattern has there, are at most their limits: 9 for a digit, 0 for a mark. */
function fits(differences: u64, headroom: u64): bool {
  return (((differences + headroom) | differences) & 0x8080808080808080) === 0;
}

/** `YYYY-MM-DD` as days since 1970. */
function dayAt(start: i32): i32 {
  const head = load<u64>(start) ^ 0x2d30302d30303030;
  const tail = <u32>load<u16>(start, 8) ^ 0x3030;
  const pairs = head * 10 + (head >> 8);
  const year = <u32>(pairs & 0xff) * 100 + <u32>((pairs >> 16) & 0xff) - FIRST_YEAR;
  const month = <u32>((pairs >> 40) & 0xff) - 1;
  const day = (tail & 0xff) * 10 + (tail >> 8) - 1;
  if (!fits(head, 0x7f76767f76767676) || !fits(tail, 0x7676) || year >= YEARS || month >= 12) return NO_DAY;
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
  if (day === NO_DAY || (mark !== 32 && mark !== 84) || !fits(clock, 0x767a7f767a7f7676) || hour > 23) return NaN;
  let seconds = hour * 3600 + <i32>((pairs >> 24) & 0xff) * 60 + <i32>((pairs >> 48) & 0xff);
  let at = start + 19;
  let micros: f64 = 0;
  if (at < end && load<u8>(at) === 46) {
    let digits = 0;
    for (at++; at < end && <u32>load<u8>(at) - ZERO < 10; at++) digits = digits * 10 + load<u8>(at) - ZERO;
    if (<u32>(at - start - 21) >= 6) return NaN;
    micros = <f64>digits * load<f64>(POWERS_OF_TEN + ((start + 26 - at) << 3));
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
      !fits(offset, 0x767a7f7676) ||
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
