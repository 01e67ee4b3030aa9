import type { Node } from '@pgsql/types';
import type { Table, TableField } from '../../plan/catalog.js';
import { type Constant, constant } from '../../plan/expressions.js';
import type { Relation } from '../../plan/relations.js';
import type { Typer } from '../../plan/typing.js';
import { type ErrorCode, SluiceError } from '../../values/errors.js';
import { fromJavaScript } from '../../values/javascript.js';
import type { ParameterKey } from '../syntax/additions.js';
import { locationOf } from '../syntax/nodes.js';
import { type ParsedStatement, tooDeep } from '../syntax/parser.js';
import type { ExpressionBinder } from './expressions.js';
import type { Bound, Scope } from './scope.js';

/** A table that is a query: a view, a cursor, or a WITH query. It is bound afresh for each use. */
export type View = (binding: Binding) => Bound;

/** The tables that SQL can name. A method may throw `Pending`. */
export interface Catalog {
  lookup(name: readonly string[]): Table | View | undefined;
  /** A table function such as `read_csv`, with JavaScript values as its arguments. `$file` is a bare path. */
  read(reader: string, args: readonly unknown[], options: Readonly<Record<string, unknown>>): Table | View | undefined;
  /** For a hint at what a misspelt name meant. */
  names(): { readonly tables: readonly string[]; readonly readers: readonly string[] };
}

/** Binding never waits. A catalog that must throws this, and the statement is bound again when `ready` has settled. */
export class Pending extends Error {
  constructor(readonly ready: Promise<unknown>) {
    super('a table is not ready yet');
  }
}

export type Parameters = readonly unknown[] | Readonly<Record<string, unknown>>;

/** What all the parts of one statement share, views and cursors included. */
export interface Binding {
  readonly catalog: Catalog;
  readonly typer: Typer;
  /** The field of a table that each scanned column is, by column id. */
  readonly fields: Map<number, TableField>;
  /** The views being bound, to catch one that uses itself. */
  readonly openViews: Set<View>;
}

/** What a query inherits from those around it. */
export interface Surroundings {
  readonly outer?: Scope;
  /** What binds the expression that this is a subquery of. */
  readonly enclosing?: ExpressionBinder;
  readonly isInRecursion?: boolean;
  readonly withQueries: ReadonlyMap<string, { readonly name: string; readonly use: () => Relation }>;
}

export const NO_SURROUNDINGS: Surroundings = { withQueries: new Map() };

const DEEPEST_EXPRESSION = 600;
const DEEPEST_QUERY = 100;

/** One piece of SQL text with its parameters, being bound. */
export class Binder {
  readonly typer: Typer;
  private readonly room = { expression: DEEPEST_EXPRESSION, query: DEEPEST_QUERY };

  constructor(
    readonly binding: Binding,
    readonly source: ParsedStatement,
    private readonly parameters: Parameters,
  ) {
    this.typer = binding.typer;
  }

  /** The same text and parameters, for a later statement that uses what this one defined. */
  again(binding: Binding): Binder {
    return new Binder(binding, this.source, this.parameters);
  }

  /** Runs `action`, and points any error of it that has no place yet at this location. */
  at<T>(where: Node | number | undefined, action: () => T): T {
    try {
      return action();
    } catch (error) {
      const location = typeof where === 'object' ? locationOf(where) : where;
      const isPlaceless = error instanceof SluiceError && error.position === undefined && error.line === undefined;
      throw isPlaceless && location !== undefined && location >= 0 ? error.with(this.source.place(location)) : error;
    }
  }

  /** Runs `action` one level further in. Every later step recurses as deeply as binding does. */
  nested<T>(kind: 'expression' | 'query', action: () => T): T {
    if (--this.room[kind] < 0) throw tooDeep();
    const result = action();
    this.room[kind]++;
    return result;
  }

  unsupported(feature: string, where?: Node | number, hint?: string): SluiceError {
    return this.error('UNSUPPORTED', `${feature} is not supported`, where, hint);
  }

  error(code: ErrorCode, message: string, where?: Node | number, hint?: string): SluiceError {
    const location = typeof where === 'object' ? locationOf(where) : where;
    return new SluiceError(code, message, {
      ...(location !== undefined && this.source.place(location)),
      ...(hint && { hint }),
    });
  }

  /** The JavaScript value of the parameter with this key. */
  parameterValue(key: ParameterKey): unknown {
    const values = this.parameters as Readonly<Record<ParameterKey, unknown>>;
    // `-p 1=x` gives the first positional parameter by name.
    const found = typeof key === 'number' && !Array.isArray(values) ? key + 1 : key;
    if (
      Object.hasOwn(values, found) &&
      values[found] !== undefined &&
      !(Array.isArray(values) && typeof key === 'string')
    )
      return values[found];
    throw new SluiceError(
      'INVALID_PARAMETER',
      `no value was given for the parameter ${typeof key === 'number' ? `$${key + 1}` : `:${key}`}`,
    );
  }

  parameter(number: number): Constant {
    const { value, type } = fromJavaScript(this.parameterValue(this.source.rewritten.parameters[number - 1]));
    return constant(value, type);
  }
}
