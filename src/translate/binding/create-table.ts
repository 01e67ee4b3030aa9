import type { ColumnDef, Constraint, CreateStmt, CreateTableAsStmt, TypeName } from '@pgsql/types';
import { constant, type Expr } from '../../plan/expressions.js';
import { columnsOf, type Relation } from '../../plan/relations.js';
import { SluiceError } from '../../values/errors.js';
import { named, suggestion } from '../../values/names.js';
import type { Field } from '../../values/types.js';
import { bodiesOf, bodyOf } from '../syntax/nodes.js';
import { type Binder, type Binding, NO_SURROUNDINGS } from './binder.js';
import { bindType, castTo } from './casts.js';
import { bindStatementQuery, renamed, standalone } from './query.js';

/** A column of CREATE TABLE. */
export interface DeclaredField extends Field {
  readonly isRequired?: boolean;
  /** The value to store for one that is given, or for none. */
  readonly assign?: (binding: Binding, value: Expr | undefined) => Expr;
}

export interface CreateTable {
  readonly kind: 'create table';
  readonly name: readonly string[];
  readonly ifAbsent: boolean;
  readonly fields: readonly DeclaredField[];
  /** The fields of each primary key or UNIQUE constraint. */
  readonly uniqueKeys: readonly (readonly number[])[];
  readonly relation?: Relation;
}

const CONSTRAINTS = ['PRIMARY', 'UNIQUE', 'NOTNULL', 'NULL', 'DEFAULT'];

export function bindCreateTableAs(
  binder: Binder,
  { into, query, if_not_exists: ifAbsent = false }: CreateTableAsStmt,
): CreateTable {
  if (into?.skipData) throw binder.unsupported('WITH NO DATA', 0, 'Use LIMIT 0.');
  const name = binder.source.tableName(into?.rel);
  const relation = renamed(bindStatementQuery(binder, query), binder.source.allSpelled(into?.colNames), name.join('.'));
  const fields = columnsOf(relation).map(({ name, type }) => ({ name, type }));
  refuseRepeats(fields.map((field) => field.name));
  return { kind: 'create table', name, ifAbsent, fields, uniqueKeys: [], relation };
}

export function bindCreateTable(binder: Binder, create: CreateStmt): CreateTable {
  const { source } = binder;
  const { tableElts: elements = [], if_not_exists: ifAbsent = false } = create;
  if (elements.some((element) => 'TableLikeClause' in element)) throw binder.unsupported('LIKE in CREATE TABLE', 0);
  if (create.inhRelations || create.partspec) throw binder.unsupported('a partitioned or inheriting table', 0);
  const definitions = elements.flatMap((element) => bodyOf(element, 'ColumnDef') ?? []);
  if (definitions.length === 0) throw binder.error('INVALID_QUERY', 'a table needs at least one column', 0);
  const names = definitions.map(({ colname = '', location }) => source.spelled(colname, location));
  refuseRepeats(names);

  const checked = ({ contype = 'CONSTR_NULL', keys, location, nulls_not_distinct }: Constraint, own?: number) => {
    const kind = nulls_not_distinct ? 'NULLS NOT DISTINCT' : contype.replace('CONSTR_', '');
    if (!CONSTRAINTS.includes(kind))
      throw binder.unsupported(`${kind.replace('FOREIGN', '$& KEY')} in CREATE TABLE`, location);
    const listed = (): number[] => source.allSpelled(keys, location).map((key) => fieldIndex(names, key));
    return { kind, fields: own === undefined ? binder.at(location, listed) : [own] };
  };
  const constraints = [
    ...definitions.flatMap(({ constraints }, i) => bodiesOf(constraints, 'Constraint').map((each) => checked(each, i))),
    ...elements.flatMap((element) => ('Constraint' in element ? checked(element.Constraint) : [])),
  ];
  const keysOf = (...kinds: string[]): number[][] =>
    constraints.filter(({ kind }) => kinds.includes(kind)).map(({ fields }) => fields);
  const required = new Set(keysOf('PRIMARY', 'NOTNULL').flat());
  const fields = definitions.map((definition, i) => ({
    name: names[i],
    isRequired: required.has(i),
    ...binder.at(definition.typeName?.location, () => storage(binder, definition)),
  }));
  return {
    kind: 'create table',
    name: source.tableName(create.relation),
    ifAbsent,
    fields,
    uniqueKeys: keysOf('PRIMARY', 'UNIQUE'),
  };
}

function storage(binder: Binder, { typeName, constraints }: ColumnDef): Pick<DeclaredField, 'type' | 'assign'> {
  const written = typeName as TypeName;
  const type = bindType(written);
  const fallback = bodiesOf(constraints, 'Constraint').find(({ contype }) => contype === 'CONSTR_DEFAULT')?.raw_expr;
  const assign = (binding: Binding, value: Expr | undefined): Expr => {
    const given =
      value ??
      (fallback ? standalone(binder.again(binding), NO_SURROUNDINGS, 'DEFAULT').bind(fallback) : constant(null, type));
    // A declared length is not kept: cutting a text to it would lose data.
    return binding.typer.cast(
      (type.kind === 'list' ? type.element : type).kind === 'text' ? given : castTo(binding.typer, given, written),
      type,
    );
  };
  // A DEFAULT that cannot be stored is a mistake of this statement.
  assign(binder.binding, undefined);
  return { type, assign };
}

export function fieldIndex(names: readonly string[], name: string): number {
  const [found] = named(names, name, (each) => each);
  if (found !== undefined) return names.indexOf(found);
  throw new SluiceError('UNKNOWN_NAME', `there is no column "${name}"`, {
    hint: suggestion(name, names, 'The columns are'),
  });
}

export function refuseRepeats(names: readonly string[]): void {
  const repeated = names.find((name, i) => names.indexOf(name) < i);
  if (repeated !== undefined) throw new SluiceError('INVALID_QUERY', `the column "${repeated}" is named twice`);
}
