import type { InsertStmt, Node } from '@pgsql/types';
import type { Table } from '../../plan/catalog.js';
import { constant, type Expr, newColumn } from '../../plan/expressions.js';
import { columnsOf, project, type Relation } from '../../plan/relations.js';
import { TypeMismatch } from '../../plan/typing.js';
import { commonType } from '../../values/coercion.js';
import { SluiceError } from '../../values/errors.js';
import { suggestion } from '../../values/names.js';
import { typeName } from '../../values/types.js';
import { bodiesOf, bodyOf, itemsOf } from '../syntax/nodes.js';
import { type Binder, type Binding, NO_SURROUNDINGS } from './binder.js';
import { type DeclaredField, fieldIndex, refuseRepeats } from './create-table.js';
import { bindUntyped, standalone, valuesOf } from './query.js';
import { bindWith } from './with.js';

export interface Insert {
  readonly name: readonly string[];
  readonly table: Table;
  /** The rows to add, with the columns and types of the table. */
  readonly relation: Relation;
  /** The fields that some row has a value for, and those that some row leaves to their default. */
  readonly given: readonly number[];
  readonly omitted: readonly number[];
}

export function bindInsert(binder: Binder, insert: InsertStmt): Insert {
  const { binding, source } = binder;
  if (insert.onConflictClause) throw binder.unsupported('ON CONFLICT', insert.onConflictClause.location);
  if (insert.returningClause) throw binder.unsupported('RETURNING', insert.returningClause.exprs?.[0]);
  const name = source.tableName(insert.relation);
  const table = binding.catalog.lookup(name);
  if (typeof table === 'function')
    throw binder.error('INVALID_QUERY', `"${name.join('.')}" is a view, not a table`, insert.relation?.location);
  if (!table) {
    const hint = suggestion(name.join('.'), binding.catalog.names().tables);
    throw binder.error('UNKNOWN_NAME', `there is no table "${name.join('.')}"`, insert.relation?.location, hint);
  }
  const names = table.fields.map((field) => field.name);
  const listed = bodiesOf(insert.cols, 'ResTarget').map(({ name = '', location }) =>
    binder.at(location, () => fieldIndex(names, source.spelled(name, location))),
  );
  binder.at(insert.cols?.[0], () => refuseRepeats(listed.map((i) => names[i])));
  const [given, omitted] = [new Set<number>(), new Set<number>()];
  const adding = (relation: Relation): Insert => ({ name, table, relation, given: [...given], omitted: [...omitted] });
  const stored = (values: readonly (Expr | undefined)[]): Expr[] => {
    if (insert.cols ? values.length !== listed.length : values.length > names.length)
      throw new SluiceError(
        'INVALID_QUERY',
        `INSERT has ${values.length} values for ${listed.length || names.length} columns`,
      );
    return table.fields.map((field, i) => {
      const value = values[insert.cols ? listed.indexOf(i) : i];
      (value ? given : omitted).add(i);
      return assigned(binding, field, value);
    });
  };

  const surroundings = bindWith(binder, insert.withClause, NO_SURROUNDINGS);
  const select = bodyOf(insert.selectStmt, 'SelectStmt') ?? { valuesLists: [{ List: {} }] };
  if (select.valuesLists && !select.sortClause && !select.limitCount && !select.limitOffset && !select.withClause) {
    const expressions = standalone(binder, surroundings, 'VALUES');
    const rowOf = (items: Node[]): Expr[] =>
      binder.at(items[0], () =>
        stored(items.map((item) => ('SetToDefault' in item ? undefined : expressions.bind(item)))),
      );
    return adding(valuesOf(select.valuesLists.map(itemsOf).map(rowOf)));
  }
  const rows = bindUntyped(binder, select, surroundings);
  const columns = table.fields.map(({ name, type }) => newColumn(name, type));
  return adding(
    project(
      rows,
      columns,
      binder.at(select.targetList?.[0], () => stored(columnsOf(rows))),
    ),
  );
}

function assigned(binding: Binding, field: DeclaredField, value: Expr | undefined): Expr {
  if (value && field.type.kind !== 'text' && !commonType(value.type, field.type)) {
    throw new TypeMismatch(
      `the column "${field.name}" is ${typeName(field.type)}, but the value is ${typeName(value.type)}`,
      [value],
    );
  }
  return field.assign?.(binding, value) ?? binding.typer.cast(value ?? constant(null, field.type), field.type);
}
