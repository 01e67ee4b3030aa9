import { findAggregate } from '../values/aggregates/index.js';
import { caster, isLossless } from '../values/casts.js';
import { commonType } from '../values/coercion.js';
import {
  type AggregateOverload,
  type Implementation,
  type Settings,
  type Signature,
  States,
} from '../values/descriptors.js';
import { SluiceError } from '../values/errors.js';
import { exactLiteral } from '../values/exact.js';
import { findFunction } from '../values/functions/index.js';
import { chooseOverload } from '../values/overloads.js';
import { textOf } from '../values/text.js';
import {
  BOOLEAN,
  INTEGER,
  isExact,
  type SqlType,
  sameType,
  TEXT,
  TIMESTAMP,
  typeName,
  UNKNOWN,
} from '../values/types.js';
import {
  type Constant,
  constant,
  contains,
  type Expr,
  fromPlain,
  newColumn,
  overloadOf,
  resultType,
  siteOf,
  TRUE,
} from './expressions.js';
import type { AggregateCall } from './relations.js';

/** Arguments of the wrong types. It keeps them, so that the binder can say why a column has its type. */
export class TypeMismatch extends SluiceError {
  readonly #operands: readonly Expr[];

  constructor(message: string, operands: readonly Expr[], hint?: string) {
    super('TYPE_MISMATCH', message, hint ? { hint } : {});
    this.#operands = operands;
  }

  get operands(): readonly Expr[] {
    return this.#operands;
  }
}

export function integer(value: number): Constant {
  return constant(value, INTEGER);
}

/** Text as if it stood in quotes: typed by where it is used. */
export function literal(text: string): Constant {
  return constant(textOf(text), UNKNOWN);
}

export function mayFail(expr: Expr): boolean {
  return contains(expr, (part) => {
    if (part.kind === 'cast') return !part.lenient && !isLossless(part.args[0].type, part.type);
    return part.kind === 'call' && !overloadOf(part).infallible;
  });
}

export function aggregateOverload(call: { name: string; overload?: number }): AggregateOverload {
  return findAggregate(call.name)?.overloads[call.overload ?? 0] as AggregateOverload;
}

const OPPOSITES = new Map(Object.entries({ '=': '<>', '<>': '=', '<': '>=', '>=': '<', '>': '<=', '<=': '>' }));

function isLiteral(expr: Expr): expr is Constant & { value: string } {
  return expr.kind === 'constant' && expr.type.kind === 'unknown' && expr.value !== null;
}

/** Builds checked expressions: chooses overloads, adds the implicit casts, and computes what is constant. */
export class Typer {
  constructor(readonly settings: Settings) {}

  call(name: string, ...given: Expr[]): Expr {
    const descriptor = findFunction(name);
    if (!descriptor) throw new SluiceError('UNKNOWN_NAME', `there is no function or operator ${name}`);
    const { overload, args, type } = this.resolve(name, descriptor.overloads, given);
    return this.tryFolding({ kind: 'call', name: descriptor.names[0], overload, args, type });
  }

  aggregate(name: string, ...given: Expr[]): AggregateCall {
    const { overload, args, type } = this.resolve(name, findAggregate(name)?.overloads ?? [], given);
    return { column: newColumn(name, type), name, overload, args, filter: TRUE, distinct: false, order: [] };
  }

  resultOfNoRows(call: AggregateCall): Constant {
    const accumulator = aggregateOverload(call).implement(siteOf(call.args, this.settings), call.column.type);
    return constant(accumulator.result(new States(new Float64Array(accumulator.width)), 0), call.column.type);
  }

  cast(expr: Expr, type: SqlType, lenient = false): Expr {
    if (sameType(expr.type, type)) return expr;
    if (expr.kind === 'constant' && expr.value === null) return constant(null, type);
    if (!caster(expr.type, type, this.settings)) {
      throw new TypeMismatch(`cannot cast ${typeName(expr.type)} to ${typeName(type)}`, [expr]);
    }
    const cast: Expr = { kind: 'cast', args: [expr], type, lenient };
    // A bad literal is a mistake in the SQL, wherever it stands.
    return isLiteral(expr) ? this.fold(cast) : this.tryFolding(cast);
  }

  condition(expr: Expr, clause: string): Expr {
    if (expr.type.kind === 'boolean' || expr.type.kind === 'unknown') return this.cast(expr, BOOLEAN);
    throw new TypeMismatch(`${clause} takes a boolean, not ${typeName(expr.type)}`, [expr]);
  }

  /** The expressions cast to the one type that holds them all. */
  unify(given: readonly Expr[], clause: string): Expr[] {
    const exprs = this.widenLiterals(given);
    const type = exprs.reduce<SqlType>((common, expr) => {
      const wider = commonType(common, expr.type);
      if (wider) return wider;
      throw new TypeMismatch(`${clause} cannot mix ${typeName(common)} and ${typeName(expr.type)}`, exprs);
    }, UNKNOWN);
    return exprs.map((expr) => this.cast(expr, type.kind === 'unknown' && exprs.some(isLiteral) ? TEXT : type));
  }

  /** A quoted literal that nothing has typed is text. */
  settle(expr: Expr): Expr {
    return isLiteral(expr) ? this.cast(expr, TEXT) : expr;
  }

  when(condition: Expr, result: Expr, otherwise: Expr): Expr {
    return { kind: 'case', args: [condition, result, otherwise], type: result.type };
  }

  coalesce(...given: Expr[]): Expr {
    const args = this.unify(given, 'COALESCE');
    return { kind: 'coalesce', args, type: args[0].type };
  }

  /** NOT, as the opposite comparison where there is one. */
  negated(condition: Expr): Expr {
    const opposite = condition.kind === 'call' && OPPOSITES.get(condition.name);
    return opposite ? this.call(opposite, ...condition.args) : this.call('not', condition);
  }

  same(a: Expr, b: Expr): Expr {
    return this.call('not', this.call('is_distinct_from', a, b));
  }

  /** A call or cast of constants as its value. One that fails is kept: a CASE may never reach it. */
  tryFolding(expr: Expr): Expr {
    try {
      return this.fold(expr);
    } catch (error) {
      if (error instanceof SluiceError) return expr;
      throw error;
    }
  }

  fold(expr: Expr): Expr {
    if (expr.kind !== 'call' && expr.kind !== 'cast') return expr;
    const overload = expr.kind === 'call' ? overloadOf(expr) : undefined;
    const hasNull = expr.args.some((arg) => arg.kind === 'constant' && arg.value === null);
    if (hasNull && !overload?.takesNulls) return constant(null, expr.type);
    if (overload?.volatile || !expr.args.every((arg) => arg.kind === 'constant')) return expr;
    const values = expr.args.map((arg) => fromPlain(arg.value)) as never[];
    return constant(implementationOf(expr, this.settings)(...values), expr.type);
  }

  private resolve(
    name: string,
    overloads: readonly Signature[],
    given: readonly Expr[],
  ): { overload: number; args: Expr[]; type: SqlType } {
    const typesOf = (exprs: readonly Expr[]): SqlType[] => exprs.map((expr) => expr.type);
    const choice = chooseOverload(overloads, typesOf(given));
    if (!choice) throw mismatch(name, overloads, given);
    const widened = given.map((expr, i) => this.widenLiteral(expr, choice.types[i]));
    if (widened.some((expr, i) => expr !== given[i])) return this.resolve(name, overloads, widened);
    const args = given.map((expr, i) => this.cast(expr, choice.types[i]));
    return { overload: choice.index, args, type: resultType(overloads[choice.index], args, this.settings) };
  }

  private widenLiterals(exprs: readonly Expr[]): Expr[] {
    const typed = exprs.find((expr) => expr.type.kind !== 'unknown');
    return exprs.map((expr) => (typed ? this.widenLiteral(expr, typed.type) : expr));
  }

  /** Beside an integer or a date, `'1.25'` keeps its digits and `'2024-01-05 10:00'` its time. */
  private widenLiteral(expr: Expr, wanted: SqlType): Expr {
    if (!isLiteral(expr)) return expr;
    if (wanted.kind === 'date' && expr.value.includes(':')) return this.cast(expr, TIMESTAMP);
    const number = isExact(wanted) ? exactLiteral(expr.value.trim()) : undefined;
    return number ? constant(number.value, number.type) : expr;
  }
}

function mismatch(name: string, overloads: readonly Signature[], args: readonly Expr[]): TypeMismatch {
  const types = args.map((arg) => typeName(arg.type));
  if (!/^\w/.test(name)) {
    const written = types.length === 1 ? `${name} ${types[0]}` : types.join(` ${name} `);
    return new TypeMismatch(`there is no operator ${written}`, args, 'Cast one side, as in x::integer or x::text.');
  }
  const forms = overloads.map((each) => `${name}(${each.parameters.join(', ')}${each.variadic ? '…' : ''})`);
  return new TypeMismatch(`${name} does not take (${types.join(', ')})`, args, `There is ${forms.join(', ')}.`);
}

/** The function that computes a call or a cast from its arguments. */
export function implementationOf(expr: Extract<Expr, { kind: 'call' | 'cast' }>, settings: Settings): Implementation {
  if (expr.kind === 'call') return overloadOf(expr).implement(siteOf(expr.args, settings), expr.type);
  const convert = caster(expr.args[0].type, expr.type, settings) as Implementation;
  if (!expr.lenient) return convert;
  return (value) => {
    const stackTraceLimit = Error.stackTraceLimit;
    // Collecting a stack for each bad value would cost far more than the cast.
    Error.stackTraceLimit = 0;
    try {
      return convert(value);
    } catch (error) {
      if (error instanceof SluiceError) return null;
      throw error;
    } finally {
      Error.stackTraceLimit = stackTraceLimit;
    }
  };
}
