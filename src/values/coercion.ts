import { type DecimalType, decimal, listOf, type SqlType, scaleOf, type TypeKind } from './types.js';

/** A `numeric` with no declared scale. */
export const TRIMMED_DECIMAL: DecimalType = { kind: 'decimal', scale: 18, trimmed: true };

export function isTrimmed(type: SqlType): boolean {
  return type.kind === 'decimal' && type.trimmed === true;
}

/** Each kind is cast without asking to those after it. */
const LADDERS: readonly (readonly TypeKind[])[] = [
  ['integer', 'decimal', 'double'],
  ['date', 'timestamp', 'timestamptz'],
];

/** How many steps an implicit cast takes, or undefined if there is none. */
export function wideningSteps(from: TypeKind, to: TypeKind): number | undefined {
  if (from === to) return 0;
  const ladder = LADDERS.find((kinds) => kinds.includes(from));
  const steps = ladder ? ladder.indexOf(to) - ladder.indexOf(from) : 0;
  return steps > 0 ? steps : undefined;
}

/** The decimal that holds the places of two exact types. */
export function widerDecimal(a: SqlType, b: SqlType): DecimalType {
  const wider = decimal(Math.max(scaleOf(a), scaleOf(b)));
  return isTrimmed(a) || isTrimmed(b) ? { ...wider, trimmed: true } : wider;
}

/** The type that values of both types are cast to where they meet. */
export function commonType(a: SqlType, b: SqlType): SqlType | undefined {
  if (a.kind === 'unknown') return b;
  if (b.kind === 'unknown') return a;
  if (a.kind === 'list' && b.kind === 'list') {
    const element = commonType(a.element, b.element);
    return element && listOf(element);
  }
  const [narrower, wider] = wideningSteps(a.kind, b.kind) === undefined ? [b, a] : [a, b];
  if (wideningSteps(narrower.kind, wider.kind) === undefined) return undefined;
  return wider.kind === 'decimal' ? widerDecimal(a, b) : wider;
}
