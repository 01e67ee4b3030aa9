import { lower } from '../characters.js';
import type { FunctionDescriptor, Overload } from '../descriptors.js';
import { beginText, endText, equalText, Text, textOf } from '../text.js';
import { INTEGER, TEXT, type Value } from '../types.js';
import { infallible } from './define.js';

// The parts of RFC 3986, as windows on the URL. Logs hold paths and broken URLs too, so nothing here is an error.

const HASH = 0x23;
const PERCENT = 0x25;
const AMPERSAND = 0x26;
const PLUS = 0x2b;
const SLASH = 0x2f;
const COLON = 0x3a;
const EQUALS = 0x3d;
const QUESTION = 0x3f;
const AT_SIGN = 0x40;
const OPEN_BRACKET = 0x5b;
const CLOSE_BRACKET = 0x5d;
const SPACE = 0x20;

/** The offset of the first of up to three bytes, or the text's end. */
function seek({ bytes: { buffer }, end }: Text, from: number, a: number, b = a, c = a): number {
  let at = from;
  while (at < end && buffer[at] !== a && buffer[at] !== b && buffer[at] !== c) at++;
  return at;
}

/** Where `//` stands before the host, or -1. */
function slashesAt(url: Text): number {
  const buffer = url.bytes.buffer;
  const at = seek(url, url.start, SLASH, QUESTION, HASH);
  const isDouble = at + 1 < url.end && buffer[at] === SLASH && buffer[at + 1] === SLASH;
  return isDouble && (at === url.start || buffer[at - 1] === COLON) ? at : -1;
}

function scheme(url: Text): Text | null {
  const slashes = slashesAt(url);
  return slashes > url.start ? lower(new Text(url.bytes, url.start, slashes - 1)) : null;
}

function hostAndPort(url: Text): Text | null {
  const slashes = slashesAt(url);
  if (slashes < 0) return null;
  const end = seek(url, slashes + 2, SLASH, QUESTION, HASH);
  let start = end;
  while (start > slashes + 2 && url.bytes.buffer[start - 1] !== AT_SIGN) start--;
  return start < end ? new Text(url.bytes, start, end) : null;
}

function endOfHost(both: Text): number {
  const isBracketed = both.bytes.buffer[both.start] === OPEN_BRACKET;
  return seek(both, isBracketed ? seek(both, both.start, CLOSE_BRACKET) : both.start, COLON);
}

function host(url: Text): Text | null {
  const both = hostAndPort(url);
  return both && lower(new Text(url.bytes, both.start, endOfHost(both)));
}

function port(url: Text): number | null {
  const both = hostAndPort(url);
  const digits = both ? url.bytes.buffer.toString('latin1', endOfHost(both) + 1, both.end) : '';
  return /^\d{1,5}$/.test(digits) ? Number(digits) : null;
}

function path(url: Text): Text {
  const slashes = slashesAt(url);
  const start = slashes < 0 ? url.start : seek(url, slashes + 2, SLASH, QUESTION, HASH);
  return new Text(url.bytes, start, seek(url, start, QUESTION, HASH));
}

function query(url: Text): Text | null {
  const mark = seek(url, url.start, QUESTION, HASH);
  if (mark === url.end || url.bytes.buffer[mark] === HASH) return null;
  return new Text(url.bytes, mark + 1, seek(url, mark, HASH));
}

function fragment(url: Text): Text | null {
  const mark = seek(url, url.start, HASH);
  return mark < url.end ? new Text(url.bytes, mark + 1, url.end) : null;
}

function parameter(url: Text, name: Text): Text | null {
  const pairs = query(url);
  for (let at = pairs?.start ?? 0; pairs && at < pairs.end; ) {
    const nameEnd = seek(pairs, at, EQUALS, AMPERSAND);
    const end = seek(pairs, nameEnd, AMPERSAND);
    if (equalText(decode(new Text(url.bytes, at, nameEnd), SPACE), name)) {
      return decode(new Text(url.bytes, Math.min(nameEnd + 1, end), end), SPACE);
    }
    at = end + 1;
  }
  return null;
}

function hexDigit(byte: number): number {
  return Number.parseInt(String.fromCharCode(byte), 16);
}

/** `plus` is the byte that `+` stands for. */
function decode(text: Text, plus: number): Text {
  if (seek(text, text.start, PERCENT, PLUS) === text.end) return text;
  const buffer = text.bytes.buffer;
  const out = beginText();
  let isAscii = true;
  for (let at = text.start; at < text.end; at++) {
    const mayBeEscape = buffer[at] === PERCENT && at + 2 < text.end;
    const escaped = mayBeEscape ? 16 * hexDigit(buffer[at + 1]) + hexDigit(buffer[at + 2]) : Number.NaN;
    out.byte(escaped >= 0 ? escaped : buffer[at] === PLUS ? plus : buffer[at]);
    if (escaped >= 0) at += 2;
    if (escaped >= 0x80) isAscii = false;
  }
  // Going through a string turns bytes that are not UTF-8 into U+FFFD.
  return isAscii ? endText() : textOf(endText().toString());
}

function encode(text: Text): Text {
  const escapeMark = (mark: string) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`;
  return textOf(encodeURIComponent(text.toString()).replace(/[!'()*]/g, escapeMark));
}

function ofText(run: (url: Text) => Value): Overload[] {
  return [infallible(['text'], TEXT, run)];
}

export const urlFunctions: readonly FunctionDescriptor[] = [
  {
    names: ['url_scheme'],
    summary: 'What stands before `://`, in lower case, or NULL.',
    example: [`url_scheme('https://example.com/a')`, 'https'],
    overloads: ofText(scheme),
  },
  {
    names: ['url_host'],
    summary: 'The host after `//`, in lower case, or NULL.',
    example: [`url_host('https://Example.com:8080/a')`, 'example.com'],
    overloads: ofText(host),
  },
  {
    names: ['url_port'],
    summary: 'The port if one is written, else NULL.',
    example: [`url_port('https://example.com:8080/a')`, '8080'],
    overloads: [infallible(['text'], INTEGER, port)],
  },
  {
    names: ['url_path'],
    summary: 'The path of a URL or of a request target, not decoded.',
    example: [`url_path('/search?q=sql')`, '/search'],
    overloads: ofText(path),
  },
  {
    names: ['url_query'],
    summary: 'What follows `?`, not decoded, or NULL.',
    example: [`url_query('/search?q=sql#top')`, 'q=sql'],
    overloads: ofText(query),
  },
  {
    names: ['url_fragment'],
    summary: 'What follows `#`, or NULL.',
    example: [`url_fragment('/search?q=sql#top')`, 'top'],
    overloads: ofText(fragment),
  },
  {
    names: ['url_param'],
    summary: 'The first value of a query parameter, decoded, with `+` as a space. NULL if it is not there.',
    example: [`url_param('/search?q=fast+sql&p=2', 'q')`, 'fast sql'],
    overloads: [infallible(['text', 'text'], TEXT, parameter)],
  },
  {
    names: ['url_decode'],
    summary: 'Decodes `%xx`. A `+` and a stray `%` stay; bytes that are not UTF-8 become U+FFFD.',
    example: [`url_decode('caf%C3%A9')`, 'café'],
    overloads: ofText((text) => decode(text, PLUS)),
  },
  {
    names: ['url_encode'],
    summary: 'Encodes all but ASCII letters, digits and `-._~` as `%xx`.',
    example: [`url_encode('a b/c')`, 'a%20b%2Fc'],
    overloads: ofText(encode),
  },
];
