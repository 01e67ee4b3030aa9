import type { CallSite, Overload, Settings, Signature } from '../values/descriptors.js';
import { findFunction } from '../values/functions/index.js';
import { beginText, endText, Text } from '../values/text.js';
import { BOOLEAN, type Exact, type Interval, type SqlType, typeName, type Value } from '../values/types.js';
import type { Relation } from './relations.js';

/** A column of a relation. Its id is unique, so it means the same wherever the tree is rewritten. */
export interface Column {
  readonly kind: 'column';
  readonly id: number;
  readonly name: string;
  readonly type: SqlType;
}

/** A value that survives the trip to another thread: text is a string with one character per byte. */
export type PlainValue = null | boolean | Exact | string | Interval | readonly PlainValue[];

export interface Constant {
  readonly kind: 'constant';
  readonly value: PlainValue;
  readonly type: SqlType;
}

interface Composite {
  readonly args: readonly Expr[];
  readonly type: SqlType;
}

export interface Call extends Composite {
  readonly kind: 'call';
  readonly name: string;
  readonly overload: number;
}

export interface Cast extends Composite {
  readonly kind: 'cast';
  /** TRY_CAST: a value that cannot be cast becomes NULL. */
  readonly lenient: boolean;
}

/** Evaluates only the arguments it needs. `case` holds condition and result in turn, then the ELSE. */
export interface Conditional extends Composite {
  readonly kind: 'and' | 'or' | 'case' | 'coalesce';
}

/** Whether the one argument is among constants of its type. */
export interface Membership extends Composite {
  readonly kind: 'in';
  readonly values: readonly PlainValue[];
}

/** Stands in a tree only until it is turned into a join. For `any`, the one argument is the test on each row. */
export interface Subquery extends Composite {
  readonly kind: 'subquery';
  readonly form: 'scalar' | 'exists' | 'any';
  readonly relation: Relation;
}

export type Expr = Column | Constant | Call | Cast | Conditional | Membership | Subquery;

let lastId = 0;

export function newId(): number {
  return ++lastId;
}

export function newColumn(name: string, type: SqlType): Column {
  return { kind: 'column', id: newId(), name, type };
}

export function copyColumn({ name, type }: Column): Column {
  return newColumn(name, type);
}

export function toPlain(value: Value): PlainValue {
  if (value instanceof Text) return value.bytes.buffer.toString('latin1', value.start, value.end);
  return Array.isArray(value) ? value.map(toPlain) : (value as PlainValue);
}

export function fromPlain(value: PlainValue): Value {
  if (typeof value !== 'string') return Array.isArray(value) ? value.map(fromPlain) : (value as Value);
  const out = beginText();
  out.reserve(value.length);
  out.end += out.bytes.buffer.write(value, out.end, 'latin1');
  return endText();
}

export function constant(value: Value, type: SqlType): Constant {
  return { kind: 'constant', value: toPlain(value), type };
}

export const TRUE = constant(true, BOOLEAN);
export const FALSE = constant(false, BOOLEAN);

export function isConstant(expr: Expr, value: PlainValue): boolean {
  return expr.kind === 'constant' && expr.value === value;
}

export function isCall(expr: Expr, ...names: string[]): expr is Call {
  return expr.kind === 'call' && names.includes(expr.name);
}

export function overloadOf(call: Call): Overload {
  return findFunction(call.name)?.overloads[call.overload] as Overload;
}

export function siteOf(args: readonly Expr[], settings: Settings): CallSite {
  return {
    types: args.map((arg) => arg.type),
    constants: args.map((arg) => (arg.kind === 'constant' ? fromPlain(arg.value) : undefined)),
    settings,
  };
}

export function resultType(signature: Signature, args: readonly Expr[], settings: Settings): SqlType {
  return typeof signature.returns === 'function' ? signature.returns(siteOf(args, settings)) : signature.returns;
}

export function argsOf(expr: Expr): readonly Expr[] {
  return 'args' in expr ? expr.args : [];
}

export function mapArgs(expr: Expr, change: (arg: Expr) => Expr): Expr {
  if (!('args' in expr)) return expr;
  const args = expr.args.map(change);
  return args.every((arg, i) => arg === expr.args[i]) ? expr : { ...expr, args };
}

export function contains(expr: Expr, test: (part: Expr) => boolean): boolean {
  return test(expr) || argsOf(expr).some((arg) => contains(arg, test));
}

export function isVolatile(expr: Expr): boolean {
  return contains(expr, (part) => part.kind === 'call' && overloadOf(part).volatile === true);
}

function partsOf(kind: 'and' | 'or', expr: Expr): Expr[] {
  if (expr.kind === kind) return expr.args.flatMap((arg) => partsOf(kind, arg));
  return isConstant(expr, kind === 'and') ? [] : [expr];
}

function joinParts(kind: 'and' | 'or', exprs: readonly Expr[]): Expr {
  const args = exprs.flatMap((expr) => partsOf(kind, expr));
  if (args.length === 0) return kind === 'and' ? TRUE : FALSE;
  return args.length === 1 ? args[0] : { kind, args, type: BOOLEAN };
}

export const conjuncts = (expr: Expr): Expr[] => partsOf('and', expr);
export const disjuncts = (expr: Expr): Expr[] => partsOf('or', expr);
export const allOf = (exprs: readonly Expr[]): Expr => joinParts('and', exprs);
export const anyOf = (exprs: readonly Expr[]): Expr => joinParts('or', exprs);

function plainKey(value: PlainValue): string {
  if (Array.isArray(value)) return `[${value.map(plainKey)}]`;
  return typeof value === 'string' || typeof value === 'object' ? JSON.stringify(value) : String(value);
}

const keys = new WeakMap<Expr, string>();

/** The same string for expressions that are written alike. */
export function exprKey(expr: Expr): string {
  if (expr.kind === 'column') return `#${expr.id}`;
  let key = keys.get(expr);
  if (key === undefined) {
    key = `${ownKey(expr)}:${typeName(expr.type)}(${argsOf(expr).map(exprKey)})`;
    keys.set(expr, key);
  }
  return key;
}

function ownKey(expr: Expr): string {
  switch (expr.kind) {
    case 'constant':
      return plainKey(expr.value);
    case 'call':
      return expr.name;
    case 'cast':
      return expr.lenient ? 'try_cast' : 'cast';
    case 'in':
      return `in${plainKey(expr.values)}`;
    case 'subquery':
      return `subquery${newId()}`;
    default:
      return expr.kind;
  }
}

export function uniqueExprs<T extends Expr>(exprs: readonly T[]): T[] {
  return [...new Map(exprs.map((expr) => [exprKey(expr), expr])).values()];
}
