import type { Binding } from '../translate/binding/binder.js';
import type { Bound } from '../translate/binding/scope.js';
import { bindJoin, bindPositionJoin, bindUnion } from '../translate/cursors/combining.js';
import type { Expression } from '../translate/cursors/fragment.js';
import {
  bindAlias,
  bindColumns,
  bindDerive,
  bindDistinct,
  bindGroups,
  bindLimit,
  bindSort,
  bindWhere,
} from '../translate/cursors/single-input.js';
import { SluiceError } from '../values/errors.js';
import { CursorEnds } from './cursor-ends.js';
import type { Engine } from './engine.js';
import { filteredRecipe } from './function-filter.js';
import { checkJoinOptions, type JoinOptions } from './join-options.js';
import { checkCount } from './options.js';
import type { Recipe } from './recipe.js';
import type { Row } from './result-reader.js';
import { mappedRecipe } from './stages.js';

type Expressions = Expression | readonly Expression[];
type AnyCursor = CursorEnds<unknown>;

/** The rows of a cursor, for a query of this handle. */
export function recipeOf(cursor: unknown, engine: Engine): Recipe {
  if (cursor instanceof CursorEnds && cursor.engine === engine) return cursor.remainder();
  throw new SluiceError('INVALID_OPTION', 'a cursor of the same handle is needed here', {
    hint: 'db.from makes one of an array, or of a cursor of another handle.',
  });
}

function atLeastOne(operator: string, given: readonly Expressions[]): Expression[] {
  const expressions = given.flat();
  if (expressions.length === 0) throw new SluiceError('INVALID_OPTION', `${operator} needs at least one expression`);
  return expressions;
}

/**
 * Rows that are read once, from front to back. Nothing runs until the first of them is asked for. An operator gives a
 * new cursor; on a cursor that has been read from, it takes the rows that are left.
 * @example const page = await db.file('sales.csv').where('amount > 100').sortx('amount DESC').fetch(20);
 */
export class Cursor<T = Row> extends CursorEnds<T> {
  /**
   * The rows that meet a condition. A function gets each row once, as an object, and may be async.
   * @example cursor.where(sql`status = ${status}`).where((row) => allowed.has(row.ip));
   */
  where(condition: Expression | ((row: T) => unknown)): Cursor<T> {
    if (typeof condition !== 'function')
      return this.derived((binding, [input]) => bindWhere(binding, input, condition));
    const recipe = filteredRecipe(this.engine, this.remainder(), this.options, condition as (row: Row) => unknown);
    return new Cursor(this.engine, recipe, this.options);
  }

  /**
   * These columns and no others.
   * @example cursor.select('id', 'price * quantity AS total');
   */
  select<R = Row>(...expressions: readonly Expressions[]): Cursor<R> {
    const items = atLeastOne('select', expressions);
    return this.derived((binding, [input]) => bindColumns(binding, input, items));
  }

  /**
   * All the columns and some more. One whose AS names an existing column replaces it.
   * @example cursor.derive('price * quantity AS total', 'upper(name) AS name');
   */
  derive<R = T & Row>(...expressions: readonly Expressions[]): Cursor<R> {
    const items = atLeastOne('derive', expressions);
    return this.derived((binding, [input]) => bindDerive(binding, input, items));
  }

  /**
   * Gives the rows a table name, to tell columns of one name apart after a join.
   * @example people.as('a').join(people.as('b'), { on: 'city' }).select('a.name', 'b.name AS neighbour');
   */
  as(name: string): Cursor<T> {
    return this.derived((_, [input]) => bindAlias(input, String(name)));
  }

  /**
   * The first rows. The input is read no further than it must be.
   * @example cursor.limit(10);
   */
  limit(count: number): Cursor<T> {
    checkCount('limit', count);
    return this.derived((_, [input]) => bindLimit(input, count));
  }

  /**
   * The rows that a function makes of each `size` rows; the last batch may be shorter. It may be async, and may give
   * any number of rows. A column that keeps its name keeps its type, where the values still fit it.
   * @example cursor.mapBatches(1000, (rows) => rows.map((row) => ({ ...row, country: lookUp(row.ip) })));
   */
  mapBatches<R = Row>(size: number, map: (rows: T[]) => Iterable<R> | Promise<Iterable<R>>): Cursor<R> {
    checkCount('mapBatches', size, 1);
    if (typeof map !== 'function') throw new SluiceError('INVALID_OPTION', 'mapBatches takes a size and a function');
    const recipe = mappedRecipe(this.engine, this.remainder(), this.options, size, (rows) => map(rows as T[]));
    return new Cursor(this.engine, recipe, this.options);
  }

  /**
   * Sorts, on disk where memory is short. Equal rows keep their order, and NULLs come last unless a key says otherwise.
   * @example cursor.sortx('amount DESC', 'day NULLS FIRST');
   */
  sortx(...keys: readonly Expressions[]): Cursor<T> {
    const order = atLeastOne('sortx', keys);
    return this.derived((binding, [input]) => bindSort(binding, input, order));
  }

  /**
   * The first `count` rows in the order of the keys, without sorting the others.
   * @example cursor.top(10, 'amount DESC', 'id');
   */
  top(count: number, ...keys: readonly Expressions[]): Cursor<T> {
    checkCount('top', count);
    return this.sortx(atLeastOne('top', keys)).limit(count);
  }

  /**
   * Merges cursors that are each ordered by the keys, and fails if one is not. Columns match as in `conjx`.
   * @example monday.mergex([tuesday, wednesday], ['user', 'time DESC']);
   */
  mergex(others: AnyCursor | readonly AnyCursor[], keys: Expressions): Cursor<T> {
    const order = atLeastOne('mergex', [keys ?? []]);
    return this.derived((binding, inputs) => bindUnion(binding, inputs, order), [others].flat());
  }

  /**
   * One row for each value of the keys, ordered by them. With no keys, one row for all.
   * @example cursor.groups(['region', 'year(day) AS year'], { orders: 'count(*)', total: 'sum(amount)' });
   */
  groups<R = Row>(keys: Expressions, aggregates: Readonly<Record<string, Expression>> = {}): Cursor<R> {
    const list = [keys].flat();
    if (Object.getPrototypeOf(aggregates ?? 0) !== Object.prototype)
      throw new SluiceError('INVALID_OPTION', "groups takes its aggregates by name, as in { pv: 'count(*)' }");
    atLeastOne('groups', [list, Object.values(aggregates)]);
    return this.derived((binding, [input]) => bindGroups(binding, input, list, aggregates));
  }

  /**
   * The different rows, or the different values of some expressions, in no set order.
   * @example cursor.distinct('country', 'city');
   */
  distinct<R = T>(...expressions: readonly Expressions[]): Cursor<R> {
    return this.derived((binding, [input]) => bindDistinct(binding, input, expressions.flat()));
  }

  /**
   * Joins two cursors that are both ordered by the keys, in a single pass, and fails if one is not.
   * @example orders.sortx('user').joinx(users, { on: { left: 'user', right: 'id' } });
   */
  joinx<R = Row>(other: AnyCursor, options: JoinOptions): Cursor<R> {
    const { type, pairs } = checkJoinOptions(options);
    return this.derived((binding, inputs) => bindJoin(binding, inputs, { type, method: 'merge' }, pairs), [other]);
  }

  /**
   * Joins through a hash table of the other cursor. The rows of this one keep their order.
   * @example orders.join(db.file('states.csv'), { on: 'state', type: 'left' });
   */
  join<R = Row>(other: AnyCursor, options: JoinOptions): Cursor<R> {
    const { type, pairs } = checkJoinOptions(options);
    return this.derived((binding, inputs) => bindJoin(binding, inputs, { type, method: 'lookup' }, pairs), [other]);
  }

  /**
   * Puts the Nth row of the other cursor beside the Nth of this one. The shorter is filled with NULLs.
   * @example db.file('questions.txt').pjoin(db.file('answers.txt'));
   */
  pjoin<R = Row>(other: AnyCursor): Cursor<R> {
    return this.derived((_, inputs) => bindPositionJoin(inputs), [other]);
  }

  /**
   * These rows, then those of each other cursor. Columns match by name if the names are the same, and else by position.
   * @example january.conjx(february, march);
   */
  conjx(...others: readonly (AnyCursor | readonly AnyCursor[])[]): Cursor<T> {
    return this.derived((binding, inputs) => bindUnion(binding, inputs), others.flat());
  }

  private derived<R>(bind: (binding: Binding, inputs: Bound[]) => Bound, others: readonly AnyCursor[] = []): Cursor<R> {
    const cursors = [this, ...others];
    const inputs = cursors.map((cursor) => recipeOf(cursor, this.engine));
    const recipe: Recipe = {
      view: (binding) =>
        bind(
          binding,
          inputs.map(({ view }) => view(binding)),
        ),
      sources: [...new Set(inputs.flatMap(({ sources }) => sources))],
    };
    const signals = [...new Set(cursors.flatMap(({ options }) => options.signal ?? []))];
    const signal = signals.length > 1 ? AbortSignal.any(signals) : signals[0];
    return new Cursor(this.engine, recipe, { ...this.options, signal });
  }
}
