import { commonType, TRIMMED_DECIMAL, wideningSteps, widerDecimal } from './coercion.js';
import type { Parameter, Signature } from './descriptors.js';
import { decimal, INTEGER, listOf, type SqlType, TEXT, UNKNOWN } from './types.js';

const COST = {
  sharedType: 1,
  anyType: 3,
  unknownAsText: 2,
  unknownAsOther: 8,
  wideningStep: 20,
  wholeDecimalAsInteger: 200,
};

interface Fit {
  readonly type: SqlType;
  readonly cost: number;
}

/** The overload with the cheapest implicit casts, the first on a tie, and the type to cast each argument to. */
export function chooseOverload(
  overloads: readonly Signature[],
  types: readonly SqlType[],
): { index: number; types: SqlType[] } | undefined {
  let chosen: { index: number; types: SqlType[] } | undefined;
  let lowest = Number.POSITIVE_INFINITY;
  for (const [index, signature] of overloads.entries()) {
    const fits = fitSignature(signature, types);
    const cost = fits?.reduce((sum, fit) => sum + fit.cost, 0) ?? lowest;
    if (fits && cost < lowest) {
      chosen = { index, types: fits.map((fit) => fit.type) };
      lowest = cost;
    }
  }
  return chosen;
}

function fitSignature({ parameters: declared, variadic }: Signature, types: readonly SqlType[]): Fit[] | undefined {
  if (variadic ? types.length < declared.length : types.length !== declared.length) return undefined;
  const parameters = types.map((_, i) => declared[Math.min(i, declared.length - 1)]);
  const shared = sharedType(parameters, types);
  if (!shared) return undefined;
  const fits = types.map((type, i) =>
    type.kind === 'unknown' ? fitUnknown(parameters[i], shared, types) : fitKnown(parameters[i], shared, type),
  );
  return fits.every((fit) => fit !== undefined) ? fits : undefined;
}

/** What `T` stands for. */
function sharedType(parameters: readonly Parameter[], types: readonly SqlType[]): SqlType | undefined {
  const members = types.flatMap((type, i) => {
    if (parameters[i] === 'T[]') return [type.kind === 'list' ? type.element : UNKNOWN];
    return parameters[i] === 'T' ? [type] : [];
  });
  const shared = members.reduce<SqlType | undefined>((a, b) => a && commonType(a, b), UNKNOWN);
  // `price = '1.555'` must not round the literal to the column's scale.
  const isOpen = shared?.kind === 'decimal' && members.some((type) => type.kind === 'unknown');
  return isOpen ? widerDecimal(shared, TRIMMED_DECIMAL) : shared && settled(shared);
}

/** With text in place of what is still unknown. */
function settled(type: SqlType): SqlType {
  if (type.kind === 'list') return listOf(settled(type.element));
  return type.kind === 'unknown' ? TEXT : type;
}

function fitUnknown(parameter: Parameter, shared: SqlType, neighbours: readonly SqlType[]): Fit {
  const type = typeForUnknown(parameter, shared);
  const looseness = parameter === 'any' ? COST.anyType : parameter.startsWith('T') ? COST.sharedType : 0;
  if (parameter === 'T' && type.kind !== 'text') return { type, cost: looseness };
  if (neighbours.some((neighbour) => neighbour.kind === type.kind)) return { type, cost: looseness };
  return { type, cost: looseness + (type.kind === 'text' ? COST.unknownAsText : COST.unknownAsOther) };
}

function typeForUnknown(parameter: Parameter, shared: SqlType): SqlType {
  switch (parameter) {
    case 'any':
      return TEXT;
    case 'list':
      return listOf(TEXT);
    case 'T':
      return shared;
    case 'T[]':
      return listOf(shared);
    case 'decimal':
      return TRIMMED_DECIMAL;
    default:
      return { kind: parameter };
  }
}

function fitKnown(parameter: Parameter, shared: SqlType, type: SqlType): Fit | undefined {
  if (parameter === 'any') return { type: settled(type), cost: COST.anyType };
  if (parameter === 'T') return { type: shared, cost: COST.sharedType };
  if (parameter === 'T[]' || parameter === 'list') {
    if (type.kind !== 'list') return undefined;
    return { type: parameter === 'list' ? settled(type) : listOf(shared), cost: COST.sharedType };
  }
  if (parameter === 'integer' && type.kind === 'decimal' && type.scale === 0) {
    return { type: INTEGER, cost: COST.wholeDecimalAsInteger };
  }
  const steps = wideningSteps(type.kind, parameter);
  if (steps === undefined) return undefined;
  if (steps === 0) return { type, cost: 0 };
  return { type: parameter === 'decimal' ? decimal(0) : { kind: parameter }, cost: steps * COST.wideningStep };
}
