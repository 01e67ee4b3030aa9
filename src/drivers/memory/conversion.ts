import { setValue, type Vector, valueAt, vectorFor } from '../../exec/data/vectors.js';
import { caster } from '../../values/casts.js';
import { commonType } from '../../values/coercion.js';
import type { Settings } from '../../values/descriptors.js';
import { toJavaScript } from '../../values/javascript.js';
import { textOf } from '../../values/text.js';
import { type SqlType, sameType, TEXT, type Value } from '../../values/types.js';

export interface Typing {
  readonly type: SqlType;
  /** It holds an exact number that a double would change. */
  readonly isWide?: boolean;
}

/** The type that holds the values of both unchanged: text, where no other does. */
export function widened(a: Typing, b: Typing): Typing {
  const isWide = a.isWide || b.isWide;
  const type = commonType(a.type, b.type);
  return !type || (isWide && type.kind === 'double') ? { type: TEXT } : { type, isWide };
}

/** A value that turns into text is spelt as JavaScript had it. */
export function widener(from: SqlType, to: SqlType, settings: Settings): (value: never) => Value {
  if (to.kind !== 'text' || ['text', 'json', 'bytea'].includes(from.kind))
    return caster(from, to, settings) as (value: never) => Value;
  const convert = toJavaScript(from, settings);
  return (value) => textOf(from.kind === 'list' ? JSON.stringify(convert(value)) : String(convert(value)));
}

export function vectorOf(type: SqlType, count: number, valueIn: (row: number) => Value): Vector {
  const vector = vectorFor(type);
  vector.reset(count);
  for (let row = 0; row < count; row++) setValue(vector, row, valueIn(row));
  return vector;
}

export function widenedVector(vector: Vector, count: number, from: SqlType, to: SqlType, settings: Settings): Vector {
  if (sameType(from, to)) return vector;
  const widen = widener(from, to, settings);
  return vectorOf(to, count, (row) => {
    const value = valueAt(vector, row, from);
    return value === null ? null : widen(value as never);
  });
}
