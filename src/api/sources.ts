import { Readable } from 'node:stream';
import { fileURLToPath } from 'node:url';
import { IteratedRows, type Rows, stopRows } from '../drivers/memory/iterated-rows.js';
import { RowEncoder } from '../drivers/memory/row-encoder.js';
import { RowSpool } from '../drivers/memory/row-spool.js';
import type { Table } from '../plan/catalog.js';
import { newColumn } from '../plan/expressions.js';
import { project } from '../plan/relations.js';
import type { Binding, View } from '../translate/binding/binder.js';
import { bindTable } from '../translate/binding/from.js';
import { type Bound, boundQuery } from '../translate/binding/scope.js';
import { bindFields } from '../translate/cursors/single-input.js';
import { SluiceError } from '../values/errors.js';
import { parseType } from '../values/type-names.js';
import type { Engine } from './engine.js';
import { LazySource } from './lazy-source.js';
import { checkOptionNames, type QueryOptions } from './options.js';
import type { Query } from './query.js';
import { bindSpool, queryOf, type Recipe, retire } from './recipe.js';

/**
 * The options of the file's reader, such as `read_csv`, and those of a query.
 * @example db.file('people.txt', { delim: '|', types: { zip: 'text' }, fields: [1, 2, 'State'] });
 */
export interface FileOptions extends QueryOptions {
  /** The columns to keep, by name or by position from 1. */
  readonly fields?: readonly (string | number)[];
  readonly [readerOption: string]: unknown;
}

/**
 * For rows from JavaScript.
 * @example db.from(orders, { types: { day: 'date', amount: 'decimal(12,2)' } });
 */
export interface FromOptions extends QueryOptions {
  /** Casts these columns. They are there even when no row has them. */
  readonly types?: Readonly<Record<string, string>>;
}

export function fileRecipe(given: string | URL | readonly string[], { fields, ...options }: FileOptions): Recipe {
  const path = given instanceof URL ? (given.protocol === 'file:' ? fileURLToPath(given) : given.href) : given;
  if (fields !== undefined && (!Array.isArray(fields) || fields.length === 0))
    throw new SluiceError('INVALID_OPTION', 'fields takes a list of names or positions');
  const stem = typeof path === 'string' ? /([^/\\.]*)[^/\\]*$/.exec(path)?.[1] : undefined;
  const view: View = (binding) => {
    const bound = bindTable(binding, binding.catalog.read('$file', [path], options) as Table, stem);
    return fields ? bindFields(bound, fields) : bound;
  };
  return { view, sources: [] };
}

export function rowsRecipe(engine: Engine, rows: Rows, options: FromOptions = {}): Recipe {
  if (typeof rows !== 'object' || rows === null || !(Symbol.iterator in rows || Symbol.asyncIterator in rows))
    throw new SluiceError('INVALID_OPTION', 'rows must be an array, an iterable, an async iterable or a Readable');
  if (rows instanceof Readable && !rows.readableObjectMode)
    throw new SluiceError('INVALID_OPTION', 'a stream of bytes has no rows', {
      hint: 'Pass a stream in object mode, or read a file with db.file.',
    });
  checkOptionNames(options, ['types']);
  const { types = {} } = options;
  const create = (): RowSpool => {
    const encoder = new RowEncoder({ timezone: engine.timezone, now: 0 }, Object.keys(types));
    return new RowSpool(new IteratedRows(rows, encoder), 'from', 'the given rows', engine.environment.tempDir);
  };
  const isCollection = Array.isArray(rows) || rows instanceof Set || rows instanceof Map;
  // A stream that fails before it is read would otherwise end the process; reading it gives the error.
  if (rows instanceof Readable) rows.on('error', () => {});
  const source = new LazySource(engine, create, isCollection ? undefined : () => stopRows(rows));
  return {
    view: (binding) => withTypes(binding, bindSpool(binding, source.use(queryOf(binding))), types),
    sources: [source],
  };
}

function withTypes({ typer }: Binding, input: Bound, types: Readonly<Record<string, string>>): Bound {
  if (Object.keys(types).length === 0) return input;
  const exprs = input.columns.map(({ column }) =>
    Object.hasOwn(types, column.name) ? typer.cast(column, parseType(types[column.name])) : column,
  );
  const columns = exprs.map((expr, i) =>
    expr.kind === 'column' ? expr : newColumn(input.columns[i].column.name, expr.type),
  );
  return boundQuery(project(input.relation, columns, exprs));
}

/** Each query gets rows of its own, which end with it. */
export function freshRowsView(engine: Engine, rows: () => Rows, options: FromOptions): View {
  const recipes = new WeakMap<Query, Recipe>();
  return (binding) => {
    const query = queryOf(binding);
    if (!recipes.has(query)) {
      const recipe = rowsRecipe(engine, rows(), options);
      recipes.set(query, recipe);
      query.onClose(() => retire(recipe));
    }
    return (recipes.get(query) as Recipe).view(binding);
  };
}
