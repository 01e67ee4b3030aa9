import { jsonKind, unquoteJson } from '../../values/json/scan.js';
import type { Text } from '../../values/text.js';
import { timestampKind } from '../../values/time/parse.js';
import type { SqlType } from '../../values/types.js';
import type { Block } from '../text/block.js';
import type { ColumnMemory } from '../text/column-decoder.js';
import * as fact from '../text/evidence.js';

// What the shared field types and decoders need to know of values that are written in JSON.

const QUOTE = 0x22;

/** A string's text, and any other value as it is written. */
export function contentOf(value: Text): Text {
  return value.bytes.buffer[value.start] === QUOTE ? unquoteJson(value) : value;
}

/** A string may be a date in ISO form or in the user's format, or stand for NULL. It is never a number or a boolean. */
export function jsonExaminer(examine: fact.Examiner): fact.Examiner {
  return (value) => {
    const kind = jsonKind(value);
    if (kind === 'object' || kind === 'array') return fact.evidenceFrom(fact.JSON_KINDS);
    const content = contentOf(value);
    const evidence = examine(content);
    const { facts } = evidence;
    if (facts === 0 || facts === fact.IS_MARKER) return evidence;
    if (kind === 'boolean') return fact.evidenceFrom(facts | fact.IS_JSON_BOOLEAN);
    if (kind === 'number') return { ...evidence, facts: facts | fact.IS_JSON_NUMBER };
    const isDate = facts & fact.IS_FORMATTED || timestampKind(content);
    return fact.evidenceFrom((isDate ? facts : fact.IS_TEXT) | fact.IS_JSON_STRING);
  };
}

/** Fills `texts` from the column's windows, and lists in `odd` the values that are not plainly of its type. */
export function decodeTexts(
  block: Block,
  { starts, ends }: ColumnMemory,
  count: number,
  type: SqlType,
  texts: Omit<ColumnMemory, 'values'>,
  odd: Int32Array,
): number {
  return block.kernel.decodeJsonTexts(
    starts.byteOffset,
    ends.byteOffset,
    count,
    type.kind !== 'json',
    block.spareAt - block.dataAt,
    texts.starts.byteOffset,
    texts.ends.byteOffset,
    odd.byteOffset,
  );
}
