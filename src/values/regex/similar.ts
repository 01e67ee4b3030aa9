import { invalidRegex } from './syntax.js';

const TOKEN = /\\.|\[\^?\]?(?:\[:\w+:\]|\\.|[^\\\]])*\]|[^\\]/gsu;
const TRANSLATIONS: Readonly<Record<string, string>> = { _: '.', '(': '(?:', '.': '\\.', '^': '\\^', $: '\\$' };

/** A SIMILAR TO pattern, with `\` as its escape, as a regular expression. The part between two `\"` is its group. */
export function similarToRegex(pattern: string): string {
  const tokens: readonly string[] = pattern.match(TOKEN) ?? [];
  const isMarked = tokens.includes('\\"');
  const parts = [''];
  for (const token of tokens) {
    // What comes before the marked part takes as little as it can.
    const anyRun = isMarked && parts.length === 1 ? '.*?' : '.*';
    if (token === '\\"') parts.push('');
    else parts[parts.length - 1] += token === '%' ? anyRun : (TRANSLATIONS[token] ?? token);
  }
  if (parts.length > 3) throw invalidRegex(pattern, 'it marks more than one part');
  return isMarked ? `^(?:${parts[0]})(${parts[1]})(?:${parts[2] ?? ''})$` : `^(?:${parts[0]})$`;
}
