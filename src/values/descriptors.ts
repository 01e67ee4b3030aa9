import type { SqlType, TypeKind, Value } from './types.js';

/** What a statement runs under. Plain data. */
export interface Settings {
  readonly timezone: string;
  /** The start of the statement, in microseconds since 1970. */
  readonly now: number;
}

/** One use of a function in a query. */
export interface CallSite {
  readonly types: readonly SqlType[];
  /** Each argument's value where it is a constant. */
  readonly constants: readonly (Value | undefined)[];
  readonly settings: Settings;
}

/**
 * What an argument must be, or be cast to. `decimal` keeps the argument's scale, and takes an integer as scale 0.
 * `any` and `list` take the argument as it is. All `T` arguments, and the elements of all `T[]`, share one type.
 */
export type Parameter = Exclude<TypeKind, 'unknown'> | 'any' | 'T' | 'T[]';

export interface Signature {
  readonly parameters: readonly Parameter[];
  /** The last parameter may be repeated. */
  readonly variadic?: boolean;
  readonly returns: SqlType | ((site: CallSite) => SqlType);
}

/** Takes the arguments as `Value` describes them, which the type checker cannot follow. */
export type Implementation = (...args: never[]) => Value;

export interface Overload extends Signature {
  /** It is called for NULL arguments too. Otherwise any NULL argument gives NULL with no call. */
  readonly takesNulls?: boolean;
  /** Two calls may differ, so it is never folded or moved. */
  readonly volatile?: boolean;
  /** It raises no error for any argument, so it may be evaluated on rows that a later step drops. */
  readonly infallible?: boolean;
  /** Called once for each use: prepare here whatever depends on types and constants alone. */
  readonly implement: (site: CallSite, result: SqlType) => Implementation;
}

export interface Documented {
  /** The name, then its other spellings. An operator is named by its symbol. */
  readonly names: readonly string[];
  readonly summary: string;
  /** An SQL expression and its result as text, shown in the reference and checked by a test. */
  readonly example: readonly [sql: string, result: string];
}

export interface FunctionDescriptor extends Documented {
  readonly overloads: readonly Overload[];
}

/** The running state of many groups. Each accumulator owns `width` numbers from `at`, all 0 at first. */
export class States {
  /** State that is not a double (a bigint, a text, a list), under the same `at`. */
  extras: (Value | undefined)[] = [];
  /** Roughly what `extras` holds, so that the engine knows when to spill. */
  extraBytes = 0;

  constructor(public numbers: Float64Array) {}
}

export interface Accumulator {
  readonly width: number;
  readonly add: (states: States, at: number, ...args: never[]) => void;
  /** Adds the rows behind another state, which come later in order. That state stays as it is and shares nothing mutable. */
  readonly merge: (states: States, at: number, other: States, otherAt: number) => void;
  /** Rows may still be added afterwards. */
  readonly result: (states: States, at: number) => Value;
}

export interface AggregateOverload extends Signature {
  /** Rows with a NULL argument are added too. Otherwise they are passed over. */
  readonly takesNulls?: boolean;
  /** The result depends on the order of the rows. */
  readonly orderSensitive?: boolean;
  readonly implement: (site: CallSite, result: SqlType) => Accumulator;
}

export interface AggregateDescriptor extends Documented {
  /** Written `f(direct…) WITHIN GROUP (ORDER BY x)`. The parameters are x, the direct ones, and whether the order is descending. */
  readonly withinGroup?: boolean;
  readonly overloads: readonly AggregateOverload[];
}
