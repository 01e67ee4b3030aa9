// biome-ignore-all lint/correctness/noPrecisionLoss: integer literals have 64 bits here

// Kernels for logs. The build joins this file to text/kernel.as.ts, whose constants and private functions it uses.

const LOG_SPACE: u8 = 32;
const LOG_QUOTE: u8 = 34;
const LOG_DASH: u8 = 45;
const LOG_BACKSLASH: u8 = 92;

/** The first of two bytes from `start`. With none before `end`, some place from `end` on. */
function findEither(start: u32, end: u32, first: v128, second: v128): u32 {
  let at = start;
  for (; at < end; at += 32) {
    const a = v128.load(at);
    const b = v128.load(at, 16);
    const low = i8x16.bitmask(v128.or(i8x16.eq(a, first), i8x16.eq(a, second)));
    const found = low | (i8x16.bitmask(v128.or(i8x16.eq(b, first), i8x16.eq(b, second))) << 16);
    if (found) return at + ctz(found);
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
const STEP_BYTES: u32 = 32;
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
  if (at + length > end || (load<u64>(at) ^ load<u64>(step, 16)) & load<u64>(step, 24)) return false;
  for (let i: u32 = 8; i < length; i++) if (load<u8>(at + i) !== load<u8>(step + load<u32>(step, 8) + i)) return false;
  return true;
}

/** Whether a space lies inside a list such as `a, b : c`. */
function isInsideList(at: u32): bool {
  if (load<u8>(at) !== LOG_SPACE) return false;
  return load<u8>(at - 1) === 44 || load<u16>(at - 2) === 0x3a20 || load<u16>(at, 1) === 0x203a;
}

function endOfBare(start: u32, end: u32, step: u32, isList: bool): u32 {
  // A missing value ends at once, so that a line with more fields before it does not pass.
  if (load<u8>(start) === LOG_DASH && load<u8>(start, 1) === load<u8>(step, 16)) return start + 1;
  const mark = v128.load8_splat(step, 16);
  let at = findEither(start, end, mark, mark);
  while (at < end && (!hasLiteral(at, end, step) || (isList && at > start && isInsideList(at))))
    at = findEither(at + 1, end, mark, mark);
  return at;
}

function endOfDigits(start: u32, end: u32): u32 {
  const others = i8x16.gt_u(i8x16.sub(v128.load(start), i8x16.splat(ZERO)), i8x16.splat(9));
  const length = <u32>ctz(i8x16.bitmask(others));
  if (length - 1 < MOST_DIGITS && start < end) return min(end, start + length);
  return load<u8>(start) === LOG_DASH ? start + 1 : NO_MATCH;
}

/** Resolves `\"` and `\\` in a window. Other escapes stand for bytes that may not be text, and stay as they are. */
function resolveBackslashes(window: u32): void {
  const end = load<u32>(window, 4);
  let to = load<u32>(window);
  for (let from = to; from < end; from++, to++) {
    const next = load<u8>(from, 1);
    if (load<u8>(from) === LOG_BACKSLASH && (next === LOG_QUOTE || next === LOG_BACKSLASH)) from++;
    store<u8>(to, load<u8>(from));
  }
  store<u32>(window, to, 4);
  for (; to < end; to++) store<u8>(to, LOG_SPACE);
}

function matchRecord(start: u32, end: u32, program: u32, programEnd: u32, windows: u32): bool {
  let at = start;
  let hasEscapes = false;
  for (let step = program, window = windows; step < programEnd; step += STEP_BYTES, window += 8) {
    const extent = load<i32>(step);
    let to = at;
    if (extent === EXTENT_QUOTED) {
      for (; ; to++) {
        to = findEither(to, end, i8x16.splat(LOG_QUOTE), i8x16.splat(LOG_BACKSLASH));
        if (to >= end) return false;
        if (load<u8>(to) === LOG_BACKSLASH) {
          hasEscapes = true;
          to++;
        } else if (hasLiteral(to, end, step)) break;
      }
    } else {
      if (extent <= EXTENT_LIST) to = endOfBare(at, end, step, extent === EXTENT_LIST);
      else if (extent === EXTENT_DIGITS) to = endOfDigits(at, end);
      else if (extent === EXTENT_TIME) to = F64.isNaN(logTimeAt(at)) ? NO_MATCH : at + LOG_TIME_BYTES;
      else if (extent === EXTENT_REST) to = end;
      else if (extent === EXTENT_WORD) to = min(end, findEither(at, end, i8x16.splat(LOG_SPACE), i8x16.splat(9)));
      if (!hasLiteral(to, end, step)) return false;
    }
    store<u32>(window, at);
    store<u32>(window, to, 4);
    at = to + load<u32>(step, 4);
  }
  if (at < end && load<u8>(at) > LOG_SPACE) return false;
  for (let step = program, window = windows; hasEscapes && step < programEnd; step += STEP_BYTES, window += 8)
    if (load<i32>(step) === EXTENT_QUOTED) resolveBackslashes(window);
  return true;
}

/** Gives each record a row in `windows`, with a start and an end for each step: all -1 if it does not match. */
export function matchTemplate(starts: u32, ends: u32, count: i32, program: u32, steps: u32, windows: u32): void {
  for (let i = 0, row = windows; i < count << 2; i += 4, row += steps << 3) {
    if (!matchRecord(load<u32>(starts + i), load<u32>(ends + i), program, program + steps * STEP_BYTES, row))
      memory.fill(row, 0xff, steps << 3);
  }
}

/** One step's windows, from its place in the first row. A dash is NULL, and so is nothing unless it stood in quotes. */
export function stepWindows(windows: u32, steps: u32, count: i32, isQuoted: bool, starts: u32, ends: u32): void {
  for (let i = 0, window = windows; i < count << 2; i += 4, window += steps << 3) {
    const start = load<i32>(window);
    const end = load<i32>(window, 4);
    const isDash = <i32>(end - start === 1) & <i32>(load<u8>(max(start, 0)) === LOG_DASH);
    const missing = -(isDash | (<i32>(end === start) & <i32>!isQuoted));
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
