// Checks JSON and cuts it into fields. The build joins this file to text/kernel.as.ts, whose constants it uses.
// The host puts a zero byte after the text, at which every loop stops.
// A function that reads something returns where it ends, or 0 once it has noted a failure. scanner.ts has the same constants.

const TAB: u8 = 9;
const SPACE: u8 = 32;
const QUOTE: u8 = 34;
const PLUS: u8 = 43;
const COMMA: u8 = 44;
const MINUS: u8 = 45;
const POINT: u8 = 46;
const COLON: u8 = 58;
const OPEN_ARRAY: u8 = 91;
const BACKSLASH: u8 = 92;
const CLOSE_ARRAY: u8 = 93;
const OPEN_OBJECT: u8 = 123;
const CLOSE_OBJECT: u8 = 125;
const TRUE: u32 = 0x65757274;
const NULL: u32 = 0x6c6c756e;
/** Without its first letter. */
const FALSE: u32 = 0x65736c61;
const DEEPEST = 1000;

/** Where the results are left. */
const REACHED: u32 = 16;
const FAILED_AT: u32 = 20;
const CAUSE: u32 = 24;

const WANTS_VALUE = 1;
const WANTS_KEY = 2;
const WANTS_COLON = 3;
const WANTS_OBJECT_END = 4;
const WANTS_ARRAY_END = 5;
const WANTS_DIGIT = 6;
const WANTS_ESCAPE = 7;
const WANTS_STRING_END = 8;
const WANTS_LINE_END = 9;
const WANTS_FILE_END = 10;
const IS_TOO_DEEP = 11;
const HAS_TOO_MANY_KEYS = 12;

// The table of keys: a header, hash buckets, the keys, and their spellings.
const KEY_COUNT: u32 = 0;
const SPELLINGS_USED: u32 = 4;
const BUCKETS: u32 = 64;
const BUCKET_BITS: u32 = 12;
/** It stands before the first key of each record. */
const OPENING: u32 = BUCKETS + (4 << BUCKET_BITS);
const KEY_BYTES: u32 = 128;
const KEY_ROOM: u32 = 12_000;
const SPELLINGS: u32 = OPENING + KEY_BYTES * (KEY_ROOM + 1);
const SPELLING_ROOM: u32 = 1 << 19;

// A key begins with two leads that have come after its value, such as `, "name": `. Each knows the key that it names.
const LONGEST_LEAD: u32 = 32;
const LEAD_MASK: u32 = 32;
const LEAD_LENGTH: u32 = 36;
const FOLLOWER: u32 = 40;
const LEAD_BYTES: u32 = 48;
const STARTS: u32 = 96;
const ENDS: u32 = 100;
const SPELLING: u32 = 104;
const SPELLING_LENGTH: u32 = 108;
const NEXT_IN_BUCKET: u32 = 112;

function fail(at: u32, cause: i32): u32 {
  store<u32>(FAILED_AT, at);
  store<i32>(CAUSE, cause);
  return 0;
}

function skipSpace(from: u32): u32 {
  if (load<u8>(from) > SPACE) return from;
  let at = from;
  for (let byte = load<u8>(at); byte <= SPACE; byte = load<u8>(++at)) {
    if (byte !== SPACE && byte !== LF && byte !== CR && byte !== TAB) break;
  }
  return at;
}

/** 16 or more for any other byte. */
function hexDigit(byte: u32): u32 {
  if (byte - ZERO < 10) return byte - ZERO;
  return (byte | 32) - 97 < 6 ? (byte | 32) - 87 : 16;
}

/** What a backslash and this letter stand for, or 0. */
function escaped(letter: u8): u8 {
  if (letter === QUOTE || letter === BACKSLASH || letter === 47) return letter;
  if (letter === 110) return LF;
  if (letter === 116) return TAB;
  if (letter === 114) return CR;
  return letter === 98 ? 8 : letter === 102 ? 12 : 0;
}

// Two bitmaps with a bit for each byte, by its offset. Each value's place depends on the end of the one before, and a
// bitmap gives that end sooner than a vector comparison does.
let stringStops: u32 = 0;
let nonDigits: u32 = 0;
const BITS_AT_ONCE: u32 = 56;

function markSixteen(at: u32, stops: u32, others: u32): void {
  const bytes = v128.load(at);
  // With this bit flipped, the quote comes straight after the control characters.
  const quotesAndControls = i8x16.le_u(v128.xor(bytes, i8x16.splat(2)), i8x16.splat(SPACE));
  store<u16>(stops, i8x16.bitmask(v128.or(quotesAndControls, i8x16.eq(bytes, i8x16.splat(BACKSLASH)))));
  store<u16>(others, i8x16.bitmask(i8x16.gt_s(i8x16.add(bytes, i8x16.splat(<i8>(128 - ZERO))), i8x16.splat(-128 + 9))));
}

/** Must come before the text is read. Each bitmap is given by where the bit of offset 0 would lie. */
export function markJson(start: u32, end: u32, stops: u32, others: u32): void {
  stringStops = stops;
  nonDigits = others;
  for (let at = start & ~63; at <= end; at += 64) {
    const stop = stops + (at >> 3);
    const other = others + (at >> 3);
    markSixteen(at, stop, other);
    markSixteen(at + 16, stop + 2, other + 2);
    markSixteen(at + 32, stop + 4, other + 4);
    markSixteen(at + 48, stop + 6, other + 6);
  }
}

/** The next byte that is marked, or some byte before it. */
function towardMark(bitmap: u32, at: u32): u32 {
  return at + <u32>ctz((load<u64>(bitmap + (at >> 3)) >> (at & 7)) | ((<u64>1) << BITS_AT_ONCE));
}

function skipString(from: u32): u32 {
  const stop = towardMark(stringStops, from + 1);
  return load<u8>(stop) === QUOTE ? stop + 1 : skipJsonString(stop);
}

/** The rest of a string that is long or has escapes. Exported to keep it out of the loops that call it. */
export function skipJsonString(from: u32): u32 {
  let at = from;
  while (true) {
    at = towardMark(stringStops, at);
    const byte = load<u8>(at);
    if (byte === QUOTE) return at + 1;
    if (byte < SPACE) return fail(at, WANTS_STRING_END);
    if (byte !== BACKSLASH) continue;
    const letter = load<u8>(at, 1);
    at += 2;
    if (letter === 117) {
      for (const end = at + 4; at < end; at++) if (hexDigit(load<u8>(at)) > 15) return fail(at, WANTS_ESCAPE);
    } else if (escaped(letter) === 0) return fail(at - 1, WANTS_ESCAPE);
  }
}

function skipDigits(from: u32): u32 {
  let at = towardMark(nonDigits, from);
  if (at - from === BITS_AT_ONCE) while (<u32>load<u8>(at) - ZERO < 10) at++;
  return at;
}

function skipNumber(from: u32): u32 {
  let first = from;
  let at = skipDigits(first);
  if (at === first && load<u8>(first) === MINUS) at = skipDigits(++first);
  if (at === first) return fail(at, at === from ? WANTS_VALUE : WANTS_DIGIT);
  if (<i32>(load<u8>(first) === ZERO) & <i32>(at > first + 1)) return first + 1;
  if (load<u8>(at) === POINT) {
    const fraction = at + 1;
    at = skipDigits(fraction);
    if (at === fraction) return fail(at, WANTS_DIGIT);
  }
  if ((load<u8>(at) | 32) !== 101) return at;
  const exponent = at + 1 + <u32>(load<u8>(at, 1) === PLUS || load<u8>(at, 1) === MINUS);
  at = skipDigits(exponent);
  return at === exponent ? fail(at, WANTS_DIGIT) : at;
}

function skipWord(at: u32): u32 {
  const isFalse = <u32>(load<u8>(at) === 102) & <u32>(load<u32>(at, 1) === FALSE);
  if (isFalse | <u32>(load<u32>(at) === TRUE) | <u32>(load<u32>(at) === NULL)) return at + 4 + isFalse;
  // The text may end inside a word.
  let end = at;
  while (end < at + 4 && <u32>load<u8>(end) - 97 < 26) end++;
  return fail(load<u8>(end) === 0 ? end : at, WANTS_VALUE);
}

function skipValue(at: u32, depth: i32): u32 {
  const first = load<u8>(at);
  if (first === QUOTE) return skipString(at);
  if (first < COLON) return skipNumber(at);
  return (first | 32) === OPEN_OBJECT ? skipJsonContainer(at, depth + 1) : skipWord(at);
}

function skipKey(at: u32): u32 {
  return load<u8>(at) === QUOTE ? skipString(at) : fail(at, WANTS_KEY);
}

function skipColon(from: u32): u32 {
  const at = skipSpace(from);
  return load<u8>(at) === COLON ? skipSpace(at + 1) : fail(at, WANTS_COLON);
}

/** Exported because it calls itself, and so cannot be inlined. */
export function skipJsonContainer(from: u32, depth: i32): u32 {
  if (depth > DEEPEST) return fail(from, IS_TOO_DEEP);
  const closing = load<u8>(from) === OPEN_ARRAY ? CLOSE_ARRAY : CLOSE_OBJECT;
  let at = skipSpace(from + 1);
  if (load<u8>(at) === closing) return at + 1;
  while (true) {
    if (closing === CLOSE_OBJECT) {
      at = skipKey(at);
      if (at) at = skipColon(at);
    }
    if (at) at = skipValue(at, depth);
    if (!at) return 0;
    at = skipSpace(at);
    if (load<u8>(at) === closing) return at + 1;
    if (load<u8>(at) !== COMMA) return fail(at, closing === CLOSE_OBJECT ? WANTS_OBJECT_END : WANTS_ARRAY_END);
    at = skipSpace(at + 1);
  }
}

/** From a record's value to the first byte of the next, or to the end of the last. */
function skipBetween(start: u32, valueEnd: u32, end: u32, isLast: bool, inArray: bool): u32 {
  let at = skipSpace(valueEnd);
  if (!inArray) {
    if (load<u8>(start) !== OPEN_OBJECT && at < end && !hasByteIn(valueEnd, at, LF, CR))
      return fail(at, WANTS_LINE_END);
  } else if (load<u8>(at) === COMMA) {
    at = skipSpace(at + 1);
    if (at === end) return fail(at, WANTS_VALUE);
  } else {
    if (load<u8>(at) !== CLOSE_ARRAY) return fail(at, WANTS_ARRAY_END);
    at = skipSpace(at + 1);
    if (at < end) return fail(at, WANTS_FILE_END);
  }
  return at === end && !isLast ? fail(at, WANTS_VALUE) : at;
}

function firstBytes(at: u32, count: u32): u64 {
  return count >= 8 ? load<u64>(at) : load<u64>(at) & (((<u64>1) << (count << 3)) - 1);
}

function isSpelt(key: u32, start: u32, length: u32): bool {
  if (load<u32>(key, SPELLING_LENGTH) !== length) return false;
  const spelling = load<u32>(key, SPELLING);
  for (let i: u32 = 0; i < length; i += 8) {
    if (firstBytes(start + i, length - i) !== firstBytes(spelling + i, length - i)) return false;
  }
  return true;
}

function clearKey(key: u32): void {
  memory.fill(key, 0, KEY_BYTES);
  // No text matches these leads.
  memory.fill(key, 0xff, LONGEST_LEAD + 4);
  memory.fill(key + LEAD_BYTES, 0xff, LONGEST_LEAD + 4);
}

/** The key that is spelt so, added if it is new. Exported to keep it out of the loop that calls it. */
export function findJsonKey(table: u32, start: u32, length: u32): u32 {
  let hash: u64 = 0;
  for (let i: u32 = 0; i < length; i += 8)
    hash = (rotl(hash, 29) ^ firstBytes(start + i, length - i)) * 0x9e3779b97f4a7;
  const bucket = table + BUCKETS + ((<u32>(hash >> (64 - BUCKET_BITS))) << 2);
  for (let key = load<u32>(bucket); key; key = load<u32>(key, NEXT_IN_BUCKET)) {
    if (isSpelt(key, start, length)) return key;
  }
  const count = load<u32>(table, KEY_COUNT) + 1;
  const used = load<u32>(table, SPELLINGS_USED);
  if (count > KEY_ROOM || used + length > SPELLING_ROOM) return fail(start, HAS_TOO_MANY_KEYS);
  const key = table + OPENING + count * KEY_BYTES;
  clearKey(key);
  memory.copy(table + SPELLINGS + used, start, length);
  store<u32>(key, table + SPELLINGS + used, SPELLING);
  store<u32>(key, length, SPELLING_LENGTH);
  store<u32>(key, load<u32>(bucket), NEXT_IN_BUCKET);
  store<u32>(bucket, key);
  store<u32>(table, count, KEY_COUNT);
  store<u32>(table, used + length, SPELLINGS_USED);
  return key;
}

export function clearJsonKeys(table: u32): void {
  memory.fill(table, 0, OPENING);
  clearKey(table + OPENING);
}

function leadsOn(key: u32, at: u32): bool {
  const low = i8x16.bitmask(i8x16.eq(v128.load(at), v128.load(key)));
  const high = i8x16.bitmask(i8x16.eq(v128.load(at, 16), v128.load(key, 16)));
  return (~(low | (high << 16)) & load<i32>(key, LEAD_MASK)) === 0;
}

function rememberLead(key: u32, start: u32, length: u32, follower: u32): void {
  if (length > LONGEST_LEAD) return;
  for (let i: u32 = 0; i < LEAD_BYTES; i += 16) v128.store(key + i, v128.load(key + i), LEAD_BYTES);
  v128.store(key, v128.load(start));
  v128.store(key, v128.load(start, 16), 16);
  store<u32>(key, <u32>-1 >> (LONGEST_LEAD - length), LEAD_MASK);
  store<u32>(key, length, LEAD_LENGTH);
  store<u32>(key, follower, FOLLOWER);
}

function writeWindow(key: u32, cell: u32, start: u32, end: u32): void {
  if (!load<u32>(key, STARTS)) return;
  const absent = -(<i32>(load<u32>(start) === NULL));
  store<i32>(load<u32>(key, STARTS) + cell, start | absent);
  store<i32>(load<u32>(key, ENDS) + cell, end | absent);
}

/** Records mostly repeat the keys of the one before, so one comparison checks all that lies between two values. */
function readObject(table: u32, from: u32, cell: u32): u32 {
  let at = from;
  let key = table + OPENING;
  while (true) {
    if (leadsOn(key, at)) {
      at = skipSpace(at + load<u32>(key, LEAD_LENGTH));
      key = load<u32>(key, FOLLOWER);
    } else if (load<u8>(at) === CLOSE_OBJECT) return at + 1;
    else if (leadsOn(key + LEAD_BYTES, at)) {
      at = skipSpace(at + load<u32>(key + LEAD_BYTES, LEAD_LENGTH));
      key = load<u32>(key + LEAD_BYTES, FOLLOWER);
    } else {
      const lead = at;
      at = skipSpace(at + <u32>(lead === from));
      if (load<u8>(at) === CLOSE_OBJECT) return at + 1;
      if (lead !== from) {
        if (load<u8>(at) !== COMMA) return fail(at, WANTS_OBJECT_END);
        at = skipSpace(at + 1);
      }
      const keyEnd = skipKey(at);
      const follower = keyEnd ? findJsonKey(table, at, keyEnd - at) : 0;
      at = follower ? skipColon(keyEnd) : 0;
      if (!at) return 0;
      rememberLead(key, lead, at - lead, follower);
      key = follower;
    }
    const end = skipValue(at, 1);
    if (!end) return 0;
    writeWindow(key, cell, at, end);
    at = end;
  }
}

/** A record that is no object has one field, whose key has no spelling; `null` has none. */
function readBareValue(table: u32, at: u32, cell: u32): u32 {
  const end = skipValue(at, 0);
  if (!end || load<u32>(at) === NULL) return end;
  const key = findJsonKey(table, at, 0);
  if (key) writeWindow(key, cell, at, end);
  return key ? end : 0;
}

/**
 * Writes the windows of wanted keys, and of the records if `starts` is given, from `firstRow` on; returns the next row.
 * It stops before a record that fails, and before one that adds a key, so that the host can say where that key's windows go.
 */
export function readJsonRecords(
  table: u32,
  from: u32,
  stop: u32,
  end: u32,
  isLast: bool,
  inArray: bool,
  firstRow: u32,
  capacity: u32,
  starts: u32,
  ends: u32,
): u32 {
  const keyCount = load<u32>(table, KEY_COUNT);
  let at = from;
  let row = firstRow;
  store<i32>(CAUSE, 0);
  for (; row < capacity && at < stop; row++) {
    const cell = row << 2;
    const valueEnd = load<u8>(at) === OPEN_OBJECT ? readObject(table, at, cell) : readBareValue(table, at, cell);
    const next = valueEnd ? skipBetween(at, valueEnd, end, isLast, inArray) : 0;
    if (!next || load<u32>(table, KEY_COUNT) !== keyCount) break;
    if (starts) {
      store<u32>(starts + cell, at);
      store<u32>(ends + cell, valueEnd);
    }
    at = next;
  }
  store<u32>(REACHED, at);
  return row;
}

/** Only checks the records that begin before `stop`. */
export function skipJsonRecords(from: u32, stop: u32, end: u32, isLast: bool, inArray: bool): void {
  let at = from;
  store<i32>(CAUSE, 0);
  while (at < stop) {
    const valueEnd = skipValue(at, 0);
    const next = valueEnd ? skipBetween(at, valueEnd, end, isLast, inArray) : 0;
    if (!next) break;
    at = next;
  }
  store<u32>(REACHED, at);
}

// The functions below take values that have been checked.

function hasByteIn(start: u32, end: u32, lowest: u8, highest: u8): bool {
  for (let at = start; at < end; at += 16) {
    const found = i8x16.bitmask(
      i8x16.le_u(i8x16.sub(v128.load(at), i8x16.splat(lowest)), i8x16.splat(highest - lowest)),
    );
    if (found) return at + ctz(found) < end;
  }
  return false;
}

function codeUnitAt(at: u32): u32 {
  let unit: u32 = 0;
  for (let i: u32 = 2; i < 6; i++) unit = (unit << 4) | hexDigit(load<u8>(at + i));
  return unit;
}

function writeCharacter(code: u32, out: u32): u32 {
  const following: u32 = <u32>(code >= 0x80) + <u32>(code >= 0x800) + <u32>(code >= 0x10000);
  store<u8>(out, following ? (0xff80 >> following) | (code >> (6 * following)) : code);
  for (let i: u32 = 1; i <= following; i++) store<u8>(out + i, 0x80 | ((code >> (6 * (following - i))) & 0x3f));
  return out + following + 1;
}

/** The character of the `\u` escape at `at`, or of the surrogate pair that begins there. */
function characterAt(at: u32): u32 {
  const code = codeUnitAt(at);
  if (code >> 10 !== 0x36 || load<u16>(at, 6) !== 0x755c || codeUnitAt(at + 6) >> 10 !== 0x37) return code;
  return 0x10000 + ((code & 0x3ff) << 10) + (codeUnitAt(at + 6) & 0x3ff);
}

/** UTF-8 has no form for one. */
function isHalfOfPair(code: u32): bool {
  return code >> 11 === 0x1b;
}

function writeUnescaped(start: u32, end: u32, to: u32): u32 {
  let out = to;
  for (let at = start; at < end; ) {
    if (load<u8>(at) !== BACKSLASH) store<u8>(out++, load<u8>(at++));
    else if (load<u8>(at, 1) !== 117) {
      store<u8>(out++, escaped(load<u8>(at, 1)));
      at += 2;
    } else {
      const code = characterAt(at);
      at += code > 0xffff ? 12 : 6;
      out = writeCharacter(isHalfOfPair(code) ? 0xfffd : code, out);
    }
  }
  return out;
}

/** Without the white space and the escapes that writers differ in, so that equal values have equal bytes. */
function writeCompact(start: u32, end: u32, to: u32): u32 {
  let out = to;
  let isInString = false;
  for (let at = start; at < end; ) {
    const byte = load<u8>(at);
    if (byte !== BACKSLASH) {
      if (isInString || byte > SPACE) store<u8>(out++, byte);
      if (byte === QUOTE) isInString = !isInString;
      at++;
      continue;
    }
    const letter = load<u8>(at, 1);
    const code = letter === 117 ? characterAt(at) : <u32>escaped(letter);
    if (code < SPACE || code === QUOTE || code === BACKSLASH || isHalfOfPair(code)) {
      store<u16>(out, load<u16>(at));
      out += 2;
      at += 2;
    } else {
      out = writeCharacter(code, out);
      at += letter !== 117 ? 2 : code > 0xffff ? 12 : 6;
    }
  }
  return out;
}

/**
 * Windows on values as a column holds them: compact JSON or, if it `unquotes`, strings as the text they
 * stand for. What must be rewritten goes `spare` bytes further on. Lists in `odd` the rows that it could not unquote.
 */
export function decodeJsonTexts(
  starts: u32,
  ends: u32,
  count: i32,
  unquotes: bool,
  spare: u32,
  textStarts: u32,
  textEnds: u32,
  odd: u32,
): i32 {
  let oddCount = 0;
  for (let i = 0; i < count << 2; i += 4) {
    let start = load<i32>(starts + i);
    let end = load<i32>(ends + i);
    if (start >= 0 && (!unquotes || load<u8>(start) !== QUOTE)) {
      if (unquotes) store<i32>(odd + (oddCount++ << 2), i >> 2);
      if (hasByteIn(start, end, 0, SPACE) || hasByteIn(start, end, BACKSLASH, BACKSLASH)) {
        end = writeCompact(start, end, start + spare);
        start += spare;
      }
    } else if (start >= 0 && hasByteIn(++start, --end, BACKSLASH, BACKSLASH)) {
      end = writeUnescaped(start, end, start + spare);
      start += spare;
    }
    store<i32>(textStarts + i, start);
    store<i32>(textEnds + i, end);
  }
  return oddCount;
}

export function decodeJsonBooleans(starts: u32, count: i32, values: u32, odd: u32): i32 {
  let oddCount = 0;
  for (let row = 0; row < count; row++) {
    const start = load<i32>(starts + (row << 2));
    const first = start < 0 ? 0 : <i32>load<u8>(start);
    const isBoolean = <i32>(first === 116) | <i32>(first === 102);
    store<f64>(values + (row << 3), isBoolean ? <f64>(first === 116) : NaN);
    if (!isBoolean && start >= 0) store<i32>(odd + (oddCount++ << 2), row);
  }
  return oddCount;
}

/** Takes `bytes` off both ends of each window. */
export function narrowWindows(starts: u32, ends: u32, count: i32, bytes: i32): void {
  for (let i = 0; i < count << 2; i += 4) {
    if (load<i32>(starts + i) < 0) continue;
    store<i32>(starts + i, load<i32>(starts + i) + bytes);
    store<i32>(ends + i, load<i32>(ends + i) - bytes);
  }
}
