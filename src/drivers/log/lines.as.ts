// biome-ignore-all lint/correctness/noPrecisionLoss: integer literals have 64 bits here

// Kernels for logs. The build joins this file to text/kernel.as.ts, whose constants and private functions it uses.

const LOG_SPACE: u8 = 32;
const LOG_QUOTE: u8 = 34;
const LOG_DASH: u8 = 45;
const LOG_BACKSLASH: u8 = 92;

function placesOf(at: u32, first: v128, second: v128): u64 {
  const bytes = v128.load(at);
  return <u64>(<u32>i8x16.bitmask(v128.or(i8x16.eq(bytes, first), i8x16.eq(bytes, second))));
}

/** The first of two bytes from `start`. With none before `end`, some place from `end` on. */
function findEither(start: u32, end: u32, first: v128, second: v128): u32 {
  let at = start;
  for (; at < end; at += 64) {
    const low = placesOf(at, first, second) | (placesOf(at + 16, first, second) << 16);
    const found = low | (placesOf(at + 32, first, second) << 32) | (placesOf(at + 48, first, second) << 48);
    if (found) return at + <u32>ctz(found);
  }
  return at;
}

/** Lists up to `most` whole lines that begin before `stop` and are not blank. One more start says where to go on. */
export function listLines(start: u32, stop: u32, end: u32, isLast: bool, most: i32, starts: u32, ends: u32): i32 {
  let count = 0;
  let line = start;
  while (count < most && line < stop) {
    const lineEnd = min(end, findEither(line, end, i8x16.splat(LF), i8x16.splat(CR)));
    const isReturn = load<u8>(lineEnd) === CR;
    // A CR at the very end may be half of a CRLF.
    if (!isLast && lineEnd + <u32>isReturn >= end) break;
    let first = line;
    while (first < lineEnd && (load<u8>(first) === LOG_SPACE || load<u8>(first) === 9)) first++;
    store<u32>(starts + (count << 2), line);
    store<u32>(ends + (count << 2), lineEnd);
    count += <i32>(first < lineEnd);
    line = min(end, lineEnd + 1 + <u32>(isReturn && load<u8>(lineEnd, 1) === LF));
  }
  store<u32>(starts + (count << 2), line);
  return count;
}

const LOG_TIME_BYTES: u32 = 26;

/** From 0, or 32 for three letters that name no month. */
function monthAt(at: u32): u32 {
  const first = i8x16.eq(v128.load8_splat(at), i8x16(74, 70, 77, 65, 77, 74, 74, 65, 83, 79, 78, 68, 0, 0, 0, 0));
  const second = i8x16(97, 101, 97, 112, 97, 117, 117, 117, 101, 99, 111, 101, 0, 0, 0, 0);
  const third = i8x16(110, 98, 114, 114, 121, 110, 108, 103, 112, 116, 118, 99, 0, 0, 0, 0);
  const rest = v128.and(i8x16.eq(v128.load8_splat(at, 1), second), i8x16.eq(v128.load8_splat(at, 2), third));
  return ctz(i8x16.bitmask(v128.and(first, rest)) & 0xfff);
}

/** `10/Oct/2000:13:55:36 -0700` in microseconds since 1970, or NaN. */
function logTimeAt(start: u32): f64 {
  const head = <u64>((load<u32>(start) & 0xffffff) ^ 0x2f3030);
  const middle = (load<u64>(start, 6) & 0xffffffffffff) ^ 0x3a303030302f;
  const clock = load<u64>(start, 12) ^ 0x30303a30303a3030;
  const zone = (load<u64>(start, 20) & 0xffffffff00ff) ^ 0x303030300020;
  const sign = 44 - <i32>load<u8>(start, 21);
  const years = middle * 10 + (middle >> 8);
  const times = clock * 10 + (clock >> 8);
  const offsets = zone * 10 + (zone >> 8);
  const year = <u32>((years >> 8) & 0xff) * 100 + <u32>((years >> 24) & 0xff) - FIRST_YEAR;
  const month = monthAt(start + 3);
  const day = <u32>((head * 10 + (head >> 8)) & 0xff) - 1;
  const hour = <i32>(times & 0xff);
  const offsetHour = <i32>((offsets >> 16) & 0xff);
  const wrong =
    misfits(head, 0x7f7676) |
    misfits(middle, 0x7f767676767f) |
    misfits(clock, 0x767a7f767a7f7676) |
    misfits(zone, 0x767a7676007f);
  if (wrong || year >= YEARS || month >= 12 || hour > 23 || offsetHour > 14 || sign * sign !== 1) return NaN;
  const entry = MONTH_STARTS + ((year * 12 + month) << 2);
  if (day >= load<u32>(entry, 4) - load<u32>(entry)) return NaN;
  const minutes = <i32>((times >> 24) & 0xff) - sign * (offsetHour * 60 + <i32>((offsets >> 32) & 0xff));
  const seconds = hour * 3600 + minutes * 60 + <i32>((times >> 48) & 0xff);
  return (<f64>(load<i32>(entry) + <i32>day) * 86400 + <f64>seconds) * 1e6;
}

/** Goes through the `count` rows in `odd` for the times of an access log, and leaves the others there. */
export function decodeLogTimes(starts: u32, ends: u32, count: i32, values: u32, odd: u32): i32 {
  let oddCount = 0;
  for (let k = 0; k < count; k++) {
    const row = load<i32>(odd + (k << 2));
    const start = load<u32>(starts + (row << 2));
    const value = load<u32>(ends + (row << 2)) - start === LOG_TIME_BYTES ? logTimeAt(start) : NaN;
    store<f64>(values + (row << 3), value);
    if (F64.isNaN(value)) store<i32>(odd + (oddCount++ << 2), row);
  }
  return oddCount;
}

// A template is a list of steps, each a field and the literal after it. See `Extent` and `programOf` in template.ts.
// One step is taken in all records before the next: short loops whose turns do not wait for each other run fastest.
const STEP_BYTES: u32 = 32;
const EXTENT_BARE = 0;
const EXTENT_QUOTED = 1;
const EXTENT_LIST = 2;
const EXTENT_DIGITS = 3;
const EXTENT_TIME = 4;
const EXTENT_REST = 5;
const EXTENT_WORD = 6;
const MOST_DIGITS: u32 = 15;
const NO_MATCH: u32 = 0x7fff0000;

function hasLiteral(at: u32, end: u32, step: u32): bool {
  const length = load<u32>(step, 4);
  if (at + length > end) return false;
  for (let i: u32 = 0; i < length; i++) if (load<u8>(at + i) !== load<u8>(step + load<u32>(step, 8) + i)) return false;
  return true;
}

/** Whether a space lies inside a list such as `a, b : c`. */
function isInsideList(at: u32): bool {
  if (load<u8>(at) !== LOG_SPACE) return false;
  return load<u8>(at - 1) === 44 || load<u16>(at - 2) === 0x3a20 || load<u16>(at, 1) === 0x203a;
}

/** Where a field ends, byte by byte, or NO_MATCH. */
function findLiteral(extent: i32, start: u32, end: u32, step: u32): u32 {
  // A missing value ends at once, so that a line with more fields before it does not pass.
  if (extent !== EXTENT_QUOTED && load<u8>(start) === LOG_DASH && load<u8>(start, 1) === load<u8>(step, 16))
    return hasLiteral(start + 1, end, step) ? start + 1 : NO_MATCH;
  for (let at = start; at < end; at++) {
    if (extent === EXTENT_QUOTED && load<u8>(at) === LOG_BACKSLASH) {
      store<u32>(ESCAPES, 1);
      at++;
    } else if (hasLiteral(at, end, step) && !(extent === EXTENT_LIST && at > start && isInsideList(at))) return at;
  }
  return NO_MATCH;
}

function endOfDigits(start: u32): u32 {
  const others = i8x16.gt_u(i8x16.sub(v128.load(start), i8x16.splat(ZERO)), i8x16.splat(9));
  const length = <u32>ctz(i8x16.bitmask(others)) | <u32>(load<u8>(start) === LOG_DASH);
  return length - 1 < MOST_DIGITS ? start + length : NO_MATCH;
}

/** Whether a time is valid and differs from a `known` valid one in no more than its minutes and seconds. */
function isInSameHour(start: u32, known: u32): bool {
  const head = (load<u64>(start) ^ load<u64>(known)) | (load<u64>(start, 6) ^ load<u64>(known, 6));
  const zone = (load<u64>(start, 18) ^ load<u64>(known, 18)) >> 16;
  return (head | zone | misfits(load<u64>(start, 12) ^ 0x30303a30303a3030, 0x767a7f767a7f7676)) === 0;
}

/** From where each record's field `starts`, fills in its end, and after the ends the start of the next field. */
function takeStep(extent: i32, step: u32, recordEnds: u32, starts: u32, size: u32): void {
  const length = load<u32>(step, 4);
  const literal = load<u64>(step, 16);
  const mask = load<u64>(step, 24);
  const mark = extent === EXTENT_WORD ? i8x16.splat(LOG_SPACE) : v128.load8_splat(step, 16);
  const other = i8x16.splat(extent === EXTENT_WORD ? 9 : LOG_BACKSLASH);
  let knownTime: u32 = 0;
  let hasMisses = false;
  for (let i: u32 = 0; i < size; i += 4) {
    const start = load<u32>(starts + i);
    const end = load<u32>(recordEnds + i);
    let to = start;
    if (start <= end) {
      if (extent === EXTENT_BARE) to += ctz(i8x16.bitmask(i8x16.eq(v128.load(start), mark)) | 0x10000);
      else if (extent === EXTENT_QUOTED) to = findEither(start, end, mark, other);
      else if (extent === EXTENT_WORD) to = min(end, findEither(start, end, mark, other));
      else if (extent === EXTENT_DIGITS) to = endOfDigits(start);
      else if (extent === EXTENT_REST) to = end;
      else if (extent === EXTENT_TIME) {
        const isValid = (knownTime !== 0 && isInSameHour(start, knownTime)) || !F64.isNaN(logTimeAt(start));
        if (isValid) knownTime = start;
        to = isValid ? start + LOG_TIME_BYTES : NO_MATCH;
      }
      if (extent === EXTENT_BARE && to === start + 16) to = findEither(to, end, mark, mark);
      if (extent === EXTENT_LIST || to + length > end || (load<u64>(to) ^ literal) & mask) {
        to = NO_MATCH;
        hasMisses = true;
      }
    }
    store<u32>(starts + size + i, to);
    store<u32>(starts + 2 * size + i, to + length);
  }
  if (hasMisses || length > 8) lookCloser(extent, step, recordEnds, starts, size);
}

/** For the fields that did not end at the first chance, and for long literals. Exported so as not to be inlined. */
export function lookCloser(extent: i32, step: u32, recordEnds: u32, starts: u32, size: u32): void {
  for (let i: u32 = 0; i < size; i += 4) {
    const start = load<u32>(starts + i);
    const end = load<u32>(recordEnds + i);
    if (start > end || hasLiteral(load<u32>(starts + size + i), end, step)) continue;
    const to = extent <= EXTENT_LIST ? findLiteral(extent, start, end, step) : NO_MATCH;
    store<u32>(starts + size + i, to);
    store<u32>(starts + 2 * size + i, to + load<u32>(step, 4));
  }
}

/** Resolves `\"` and `\\`, and gives the new end. Other escapes stand for bytes that may not be text, and stay. */
function resolveBackslashes(start: u32, end: u32): u32 {
  let to = min(end, findEither(start, end, i8x16.splat(LOG_BACKSLASH), i8x16.splat(LOG_BACKSLASH)));
  for (let from = to; from < end; from++, to++) {
    const next = load<u8>(from, 1);
    if (load<u8>(from) === LOG_BACKSLASH && (next === LOG_QUOTE || next === LOG_BACKSLASH)) from++;
    store<u8>(to, load<u8>(from));
  }
  for (let i = to; i < end; i++) store<u8>(i, LOG_SPACE);
  return to;
}

/** Fills `windows` with `count` starts and `count` ends for each step, and then with -1 for each record that does not match. */
export function matchTemplate(starts: u32, ends: u32, count: u32, program: u32, steps: u32, windows: u32): void {
  const size = count << 2;
  const programEnd = program + steps * STEP_BYTES;
  store<u32>(ESCAPES, 0);
  memory.copy(windows, starts, size);
  let last = windows;
  for (let step = program; step < programEnd; step += STEP_BYTES, last += 2 * size) {
    const extent = load<i32>(step);
    if (extent === EXTENT_BARE) takeStep(EXTENT_BARE, step, ends, last, size);
    else if (extent === EXTENT_QUOTED) takeStep(EXTENT_QUOTED, step, ends, last, size);
    else if (extent === EXTENT_DIGITS) takeStep(EXTENT_DIGITS, step, ends, last, size);
    else if (extent === EXTENT_TIME) takeStep(EXTENT_TIME, step, ends, last, size);
    else takeStep(extent, step, ends, last, size);
  }
  for (let i: u32 = 0; i < size; i += 4) {
    const at = load<u32>(last + i);
    const end = load<u32>(ends + i);
    store<i32>(last + i, at === end || (at < end && load<u8>(at) <= LOG_SPACE) ? 0 : -1);
  }
  if (!load<u32>(ESCAPES)) return;
  for (let step = program, first = windows; step < programEnd; step += STEP_BYTES, first += 2 * size) {
    for (let i: u32 = 0; i < size && load<i32>(step) === EXTENT_QUOTED; i += 4) {
      const end = first + size + i;
      if (!load<i32>(last + i)) store<u32>(end, resolveBackslashes(load<u32>(first + i), load<u32>(end)));
    }
  }
}

/** One step's windows. A dash is NULL, and so is nothing unless it stood in quotes. */
export function stepWindows(
  windows: u32,
  step: u32,
  steps: u32,
  count: u32,
  isQuoted: bool,
  starts: u32,
  ends: u32,
): void {
  const size = count << 2;
  const first = windows + 2 * size * step;
  const failures = windows + 2 * size * steps;
  for (let i: u32 = 0; i < size; i += 4) {
    const failure = load<i32>(failures + i);
    const start = load<i32>(first + i) & ~failure;
    const end = load<i32>(first + size + i);
    const isDash = <i32>(end - start === 1) & <i32>(load<u8>(start) === LOG_DASH);
    const missing = failure | -(isDash | (<i32>(end === start) & <i32>!isQuoted));
    store<i32>(starts + i, start | missing);
    store<i32>(ends + i, end | missing);
  }
}

/** The length of a method, in capitals and perhaps with a dash, before a space; or 0. */
function methodLength(start: i32, end: i32): i32 {
  const bytes = v128.load(start);
  const capitals = i8x16.le_u(i8x16.sub(bytes, i8x16.splat(65)), i8x16.splat(25));
  const marks = v128.or(i8x16.eq(bytes, i8x16.splat(LOG_DASH)), i8x16.eq(bytes, i8x16.splat(95)));
  const length = ctz(~(i8x16.bitmask(capitals) | (i8x16.bitmask(marks) & ~1)));
  return start + length + 1 < end && load<u8>(start + length) === LOG_SPACE ? length : 0;
}

/** The space before a last word such as `HTTP/1.1`, or `end`. */
function endOfPath(path: i32, end: i32): i32 {
  const spaces = i8x16.bitmask(i8x16.eq(v128.load(end - 16), i8x16.splat(LOG_SPACE)));
  const space = end + 15 - clz(spaces);
  const isProtocol = (load<u64>(space) & 0xffffffffffff) === 0x2f5054544820;
  return isProtocol && spaces !== 0 && space >= path - 1 && space + 6 < end ? space : end;
}

/** Narrows requests to their method (1), path (2) or protocol (3). What is no request has none of them. */
export function narrowRequests(part: i32, count: i32, starts: u32, ends: u32): void {
  for (let i = 0; i < count << 2; i += 4) {
    let start = load<i32>(starts + i);
    let end = load<i32>(ends + i);
    if (start < 0) continue;
    const length = methodLength(start, end);
    if (part === 1) end = start + length;
    else if (part === 2) {
      start += length + 1;
      end = endOfPath(start, end);
    } else start = endOfPath(start + length + 1, end) + 1;
    const missing = -(<i32>(length === 0) | <i32>(start >= end));
    store<i32>(starts + i, start | missing);
    store<i32>(ends + i, end | missing);
  }
}
