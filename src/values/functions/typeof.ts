import type { FunctionDescriptor, Overload } from '../descriptors.js';
import { textOf } from '../text.js';
import { type SqlType, TEXT, type TypeKind, typeName } from '../types.js';

const POSTGRES_NAMES: Partial<Record<TypeKind, string>> = {
  decimal: 'numeric',
  double: 'double precision',
  time: 'time without time zone',
  timestamp: 'timestamp without time zone',
  timestamptz: 'timestamp with time zone',
};

function postgresName(type: SqlType): string {
  return type.kind === 'list' ? `${postgresName(type.element)}[]` : (POSTGRES_NAMES[type.kind] ?? typeName(type));
}

function naming(nameOf: (type: SqlType) => string): Overload[] {
  const implement: Overload['implement'] = ({ types }) => {
    const name = textOf(nameOf(types[0]));
    return () => name;
  };
  return [{ parameters: ['any'], returns: TEXT, takesNulls: true, infallible: true, implement }];
}

export const typeFunctions: readonly FunctionDescriptor[] = [
  {
    names: ['typeof'],
    summary: "The name of the argument's type, as DESCRIBE gives it.",
    example: ['typeof(1.50)', 'decimal(38,2)'],
    overloads: naming(typeName),
  },
  {
    names: ['pg_typeof'],
    summary: "The name of the argument's type, as PostgreSQL spells it.",
    example: ['pg_typeof(1.50)', 'numeric'],
    overloads: naming(postgresName),
  },
];
