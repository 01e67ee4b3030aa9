import { comparator } from '../../values/compare.js';
import { equalText, type Text } from '../../values/text.js';
import { type SqlType, storageOf, type Value } from '../../values/types.js';
import { hashText } from '../data/hashing.js';

const LONGEST_SCANNED_LIST = 6;

/** Tests a value against the constants of an IN list, none of them NULL. */
export function membershipTest(values: readonly Value[], type: SqlType): (value: never) => boolean {
  switch (storageOf(type)) {
    case 'number': {
      const set = new Set(values);
      return (value) => set.has(value);
    }
    case 'text':
      return values.length <= LONGEST_SCANNED_LIST
        ? (text) => includesText(values as Text[], text)
        : hashedTexts(values as Text[]);
    case 'packed': {
      const compare = comparator(type);
      return (value) => values.some((other) => compare(value, other) === 0);
    }
  }
}

function includesText(texts: readonly Text[], text: Text): boolean {
  for (let i = 0; i < texts.length; i++) if (equalText(texts[i], text)) return true;
  return false;
}

function hashedTexts(texts: readonly Text[]): (text: Text) => boolean {
  const mask = 2 ** Math.ceil(Math.log2(4 * texts.length)) - 1;
  const buckets = Array.from({ length: mask + 1 }, (): Text[] => []);
  const bucketOf = ({ bytes, start, end }: Text): Text[] => buckets[hashText(0, bytes.view, start, end) & mask];
  for (const text of texts) bucketOf(text).push(text);
  return (text) => includesText(bucketOf(text), text);
}
