import { quoted } from '../../values/errors.js';
import { findLineEnd } from '../csv/splitter.js';
import { Fault, type Split } from '../text/format.js';
import { MANY_KEYS_HINT } from '../text/keys.js';
import type { Cause, Outcome } from './scanner.js';

const EXCERPT_BYTES = 24;

const WANTED: Readonly<Record<Exclude<Cause, 'depth' | 'keys' | 'string-end'>, string>> = {
  value: 'a value',
  key: 'a key in double quotes',
  colon: 'a colon',
  'object-end': 'a comma or }',
  'array-end': 'a comma or ]',
  digit: 'a digit',
  escape: 'a valid escape after the backslash',
  'line-end': 'the end of the line',
  'file-end': 'nothing after the array',
};

/** Why the record at `split.at` is not JSON. Where each record `isOneLine`, the fault is on that line. */
export function jsonFault(
  split: Pick<Split, 'block' | 'at' | 'end'>,
  { at, cause }: NonNullable<Outcome['failure']>,
  isOneLine: boolean,
): Fault {
  const { buffer } = split.block.bytes;
  if (cause === 'keys')
    return new Fault(at, 'the file has too many different keys', { code: 'LIMIT_EXCEEDED', hint: MANY_KEYS_HINT });
  if (cause === 'depth') return new Fault(at, 'the JSON is nested more than 1000 deep', { code: 'LIMIT_EXCEEDED' });
  if (at >= split.end) return new Fault(split.at, 'the JSON is cut off: the file ends too early');
  if (isOneLine && at >= findLineEnd(buffer, split.at, split.end))
    return new Fault(split.at, 'the JSON is cut off: the line ends too early');
  const value = buffer
    .toString('utf8', at, findLineEnd(buffer, at, Math.min(split.end, at + EXCERPT_BYTES)))
    .replace(/\ufffd$/, '');
  if (cause === 'string-end') {
    const found = value === '' ? 'a line end' : `the control character ${quoted(value[0])}`;
    return new Fault(at, `invalid JSON: a string holds ${found}, which must be escaped`);
  }
  const found = value === '' ? 'the end of the line' : value[0] === '\ufeff' ? 'a byte-order mark' : quoted(value);
  const hint = cause === 'file-end' ? "If each line is an array, give format => 'lines'." : undefined;
  return new Fault(at, `invalid JSON: expected ${WANTED[cause]}, but found ${found}`, { value, hint });
}
