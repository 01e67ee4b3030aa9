import { isUtf8 } from 'node:buffer';
import type { Settings } from '../../values/descriptors.js';
import type { Text } from '../../values/text.js';

/** Sessions are in UTC, whatever the handle's zone. */
export const IN_UTC: Settings = { timezone: 'UTC', now: 0 };

export function hexOf({ bytes, start, end }: Text): string {
  return bytes.buffer.toString('hex', start, end);
}

/** Undefined for bytes that are not UTF-8, which a server would refuse. */
export function stringOf(text: Text): string | undefined {
  return isUtf8(text.bytes.buffer.subarray(text.start, text.end)) ? text.toString() : undefined;
}
