import { numeralAt, parseNumeral } from '../exact.js';
import { equalText, Text } from '../text.js';
import { jsonKind, scanJson, unquoteJson } from './scan.js';

// Each of these checks the whole document, so that a broken one is an error wherever the fault is.

/** The value under a key, the last if there are several. */
export function member(json: Text, key: Text): Text | null {
  let found: Text | null = null;
  scanJson(json, (start, end, keyStart, keyEnd) => {
    const mayFit = keyEnd - keyStart >= key.end - key.start + 2;
    if (mayFit && equalText(unquoteJson(new Text(json.bytes, keyStart, keyEnd)), key)) {
      found = new Text(json.bytes, start, end);
    }
  });
  return found;
}

/** Undefined unless it is an array. */
export function elements(json: Text): Text[] | undefined {
  const found: Text[] = [];
  scanJson(json, (start, end) => found.push(new Text(json.bytes, start, end)));
  return jsonKind(json) === 'array' ? found : undefined;
}

/** Undefined unless it is an object. */
export function members(json: Text): Map<string, Text> | undefined {
  const found = new Map<string, Text>();
  const isObject = jsonKind(json) === 'object';
  scanJson(json, (start, end, keyStart, keyEnd) => {
    if (isObject)
      found.set(String(unquoteJson(new Text(json.bytes, keyStart, keyEnd))), new Text(json.bytes, start, end));
  });
  return isObject ? found : undefined;
}

/** As `->>` gives it: a string without its quotes, and NULL for null. */
export function asText(json: Text | null): Text | null {
  if (json === null) return null;
  const kind = jsonKind(json);
  return kind === 'null' ? null : kind === 'string' ? unquoteJson(json) : json;
}

/** PostgreSQL's `@>`. Only at the top may an array hold a bare scalar. */
export function jsonContains(outer: Text, inner: Text): boolean {
  const [whole, part] = [scanJson(outer), scanJson(inner)];
  const isScalar = jsonKind(part) !== 'array' && jsonKind(part) !== 'object';
  return ((isScalar && elements(whole)) || [whole]).some((candidate) => holds(candidate, part));
}

function holds(outer: Text, inner: Text): boolean {
  const kind = jsonKind(inner);
  if (kind !== jsonKind(outer)) return false;
  if (kind === 'object') {
    const available = members(outer);
    return [...(members(inner) ?? [])].every(([key, wanted]) => {
      const value = available?.get(key);
      return value !== undefined && holds(value, wanted);
    });
  }
  if (kind === 'array') {
    const available = elements(outer) ?? [];
    return (elements(inner) ?? []).every((wanted) => available.some((value) => holds(value, wanted)));
  }
  if (kind === 'string') return equalText(unquoteJson(outer), unquoteJson(inner));
  const [a, b] = [parseNumeral(outer.toString()), parseNumeral(inner.toString())];
  if (!a || !b) return equalText(outer, inner);
  const scale = Math.max(a.scale, b.scale);
  return numeralAt(a, scale) === numeralAt(b, scale);
}
