import type {
  ColumnDef,
  CopyStmt,
  CreateStmt,
  DefElem,
  DropStmt,
  InsertStmt,
  Node,
  RangeVar,
  SelectStmt,
  TypeName,
} from '@pgsql/types';
import type { Table } from '../plan/catalog.js';
import { constant, type Expr, newColumn } from '../plan/expressions.js';
import { columnsOf, project, type Relation } from '../plan/relations.js';
import { TypeMismatch } from '../plan/typing.js';
import { commonType } from '../values/coercion.js';
import { SluiceError, unsupported } from '../values/errors.js';
import { named, suggestion } from '../values/names.js';
import { type Field, typeName } from '../values/types.js';
import { Binder, type Binding, NO_SURROUNDINGS, type Parameters, type View } from './binding/binder.js';
import { bindType, castTo } from './binding/casts.js';
import { bindQuery, bindUntyped, renamed, standalone, valuesOf } from './binding/query.js';
import { boundQuery } from './binding/scope.js';
import { bodiesOf, bodyOf, itemsOf, stringsOf, wordsFor } from './syntax/nodes.js';
import type { ParsedStatement } from './syntax/parser.js';

/** A column of CREATE TABLE. */
export interface DeclaredField extends Field {
  readonly isRequired?: boolean;
  /** The value to store for one that is given, or for none. */
  readonly assign?: (binding: Binding, value: Expr | undefined) => Expr;
}

/** A checked statement. A name is a list of its dotted parts. */
export type Statement =
  | { readonly kind: 'query' | 'describe' | 'summarize'; readonly relation: Relation }
  | { readonly kind: 'explain'; readonly relation: Relation; readonly analyzes: boolean }
  | {
      readonly kind: 'copy';
      readonly relation: Relation;
      readonly path: unknown;
      readonly options: Readonly<Record<string, unknown>>;
    }
  | { readonly kind: 'create view'; readonly name: readonly string[]; readonly view: View; readonly replaces: boolean }
  | CreateTable
  | { readonly kind: 'insert'; readonly name: readonly string[]; readonly table: Table; readonly relation: Relation }
  | {
      readonly kind: 'drop';
      readonly names: readonly (readonly string[])[];
      readonly what: 'table' | 'view';
      readonly ifExists: boolean;
    }
  | { readonly kind: 'show tables' };

export interface CreateTable {
  readonly kind: 'create table';
  readonly name: readonly string[];
  readonly ifAbsent: boolean;
  readonly fields: readonly DeclaredField[];
  /** The fields of each primary key or UNIQUE constraint. */
  readonly uniqueKeys: readonly (readonly number[])[];
  readonly relation?: Relation;
}

export function bindStatement(binding: Binding, source: ParsedStatement, parameters: Parameters): Statement {
  return new StatementBinder(new Binder(binding, source, parameters), parameters).bind(source.node);
}

class StatementBinder {
  constructor(
    private readonly binder: Binder,
    private readonly parameters: Parameters,
  ) {}

  bind(node: Node): Statement {
    const { binder } = this;
    if ('SelectStmt' in node) return { kind: binder.source.rewritten.prefix ?? 'query', relation: this.query(node) };
    if ('ExplainStmt' in node) {
      const { analyze = false, ...others } = this.options(node.ExplainStmt.options);
      if (Object.keys(others).length > 0) throw unsupported(`EXPLAIN ${Object.keys(others)[0].toUpperCase()}`);
      return { kind: 'explain', relation: this.query(node.ExplainStmt.query), analyzes: isOn(analyze) };
    }
    if ('ViewStmt' in node) {
      const { view: range, query, aliases, replace = false } = node.ViewStmt;
      const name = this.nameOf(range);
      const names = stringsOf(aliases).map((each) => binder.source.spelled(each));
      const view: View = (binding) => {
        const relation = new StatementBinder(
          new Binder(binding, binder.source, this.parameters),
          this.parameters,
        ).query(query);
        return boundQuery(renamed(relation, names, name.join('.')));
      };
      view(binder.binding);
      return { kind: 'create view', name, view, replaces: replace };
    }
    if (
      'CreateTableAsStmt' in node &&
      node.CreateTableAsStmt.objtype === 'OBJECT_TABLE' &&
      !node.CreateTableAsStmt.into?.skipData
    ) {
      const { into, query, if_not_exists: ifAbsent = false } = node.CreateTableAsStmt;
      const name = this.nameOf(into?.rel);
      const relation = renamed(
        this.query(query),
        stringsOf(into?.colNames).map((each) => binder.source.spelled(each)),
        name.join('.'),
      );
      const fields = columnsOf(relation).map(({ name, type }) => ({ name, type }));
      return { kind: 'create table', name, ifAbsent, fields: checkedFields(fields), uniqueKeys: [], relation };
    }
    if ('CreateStmt' in node) return this.createTable(node.CreateStmt);
    if ('InsertStmt' in node) return this.insert(node.InsertStmt);
    if ('CopyStmt' in node) return this.copy(node.CopyStmt);
    if ('DropStmt' in node) return this.drop(node.DropStmt);
    if (bodyOf(node, 'VariableShowStmt')?.name === 'tables') return { kind: 'show tables' };
    throw unsupported(
      wordsFor(node).replace(/^VARIABLE |^INDEX$/, (word) => (word === 'INDEX' ? 'CREATE INDEX' : '')),
      binder.source.place(0),
    );
  }

  private query(node: Node | undefined): Relation {
    const select = bodyOf(node, 'SelectStmt');
    if (!select) throw unsupported(`${wordsFor(node as Node)} in the place of a query`);
    return bindQuery(this.binder, select, NO_SURROUNDINGS);
  }

  private nameOf({ catalogname, schemaname, relname, location }: RangeVar = {}): string[] {
    return [catalogname, schemaname, relname].flatMap((part) =>
      part === undefined ? [] : this.binder.source.spelled(part, location),
    );
  }

  private options(nodes: readonly Node[] | undefined): Record<string, unknown> {
    const optionValue = ({ arg }: DefElem): unknown => {
      if (!arg) return true;
      if ('Boolean' in arg) return arg.Boolean.boolval === true;
      return 'Integer' in arg ? (arg.Integer.ival ?? 0) : (bodyOf(arg, 'String')?.sval ?? '');
    };
    return Object.fromEntries(bodiesOf(nodes, 'DefElem').map((option) => [option.defname, optionValue(option)]));
  }

  private copy({ query, relation: table, attlist, filename, is_from, is_program, options }: CopyStmt): Statement {
    const { binder } = this;
    if (is_from) throw unsupported('COPY … FROM', { hint: "Use INSERT INTO t SELECT * FROM 'file'." });
    if (is_program || filename === undefined) throw unsupported(`COPY … TO ${is_program ? 'PROGRAM' : 'STDOUT'}`);
    const fields: Node[] = attlist ?? [{ A_Star: {} }];
    const whole: SelectStmt = {
      targetList: fields.map((field) => ({ ResTarget: { val: { ColumnRef: { fields: [field] } } } })),
      fromClause: [{ RangeVar: table ?? {} }],
    };
    const { copyTarget } = binder.source.rewritten;
    const { header, ...others } = this.options(options);
    return {
      kind: 'copy',
      relation: this.query(query ?? { SelectStmt: whole }),
      path: copyTarget === undefined ? filename : binder.parameterValue(copyTarget),
      options: { ...others, ...(header !== undefined && { header: isOn(header) }) },
    };
  }

  private drop({ objects = [], removeType, missing_ok: ifExists = false }: DropStmt): Statement {
    const what = removeType?.replace('OBJECT_', '').toLowerCase();
    if (what !== 'table' && what !== 'view') throw unsupported(`DROP ${what?.toUpperCase()}`);
    const names = objects.map((object) => stringsOf(itemsOf(object)).map((part) => this.binder.source.spelled(part)));
    return { kind: 'drop', what, names, ifExists };
  }

  private createTable({ relation, tableElts = [], if_not_exists: ifAbsent = false }: CreateStmt): CreateTable {
    const { binder } = this;
    const definitions = tableElts.flatMap((element) => bodyOf(element, 'ColumnDef') ?? []);
    const names = definitions.map(({ colname = '', location }) => binder.source.spelled(colname, location));
    const uniqueKeys: number[][] = [];
    const required = new Set<number>();
    const constrain = (node: Node, own: number[]): void => {
      const { contype, keys, location } = bodyOf(node, 'Constraint') ?? {};
      const fields = keys ? stringsOf(keys).map((key) => fieldIndex(names, key)) : own;
      if (
        !['CONSTR_PRIMARY', 'CONSTR_UNIQUE', 'CONSTR_NOTNULL', 'CONSTR_NULL', 'CONSTR_DEFAULT'].includes(contype ?? '')
      ) {
        throw binder.error(
          'UNSUPPORTED',
          `${contype?.replace('CONSTR_', '') ?? 'LIKE'} in CREATE TABLE is not supported`,
          location,
        );
      }
      if (contype === 'CONSTR_PRIMARY' || contype === 'CONSTR_UNIQUE') uniqueKeys.push(fields);
      if (contype === 'CONSTR_PRIMARY' || contype === 'CONSTR_NOTNULL') for (const field of fields) required.add(field);
    };
    for (const [i, { constraints = [] }] of definitions.entries())
      for (const constraint of constraints) constrain(constraint, [i]);
    for (const element of tableElts) if (!('ColumnDef' in element)) constrain(element, []);
    const fields = definitions.map((definition, i) =>
      binder.at(definition.location, () => this.declaredField(definition, names[i], required.has(i))),
    );
    return { kind: 'create table', name: this.nameOf(relation), ifAbsent, fields: checkedFields(fields), uniqueKeys };
  }

  private declaredField(
    { typeName: written, constraints }: ColumnDef,
    name: string,
    isRequired: boolean,
  ): DeclaredField {
    const type = bindType(written as TypeName);
    const fallback = bodiesOf(constraints, 'Constraint').find(({ contype }) => contype === 'CONSTR_DEFAULT')?.raw_expr;
    const assign = (binding: Binding, value: Expr | undefined): Expr => {
      const binder = new Binder(binding, this.binder.source, this.parameters);
      const given =
        value ?? (fallback ? standalone(binder, NO_SURROUNDINGS, 'DEFAULT').bind(fallback) : constant(null, type));
      // A declared length is not kept: cutting a text to it would lose data.
      return binding.typer.cast(type.kind === 'text' ? given : castTo(binding.typer, given, written as TypeName), type);
    };
    return { name, type, isRequired, assign };
  }

  private insert({
    relation: target,
    cols,
    selectStmt,
    withClause,
    onConflictClause,
    returningClause,
  }: InsertStmt): Statement {
    const { binder } = this;
    const { binding, typer } = binder;
    if (onConflictClause || returningClause) throw unsupported(onConflictClause ? 'ON CONFLICT' : 'RETURNING');
    const name = this.nameOf(target);
    const table = binding.catalog.lookup(name);
    if (!table || typeof table === 'function') {
      const hint = suggestion(name.join('.'), binding.catalog.names().tables);
      throw binder.error(
        table ? 'INVALID_QUERY' : 'UNKNOWN_NAME',
        `there is no table "${name.join('.')}" to insert into`,
        target?.location,
        hint,
      );
    }
    const fields: readonly DeclaredField[] = table.fields;
    const listed = bodiesOf(cols, 'ResTarget').map(({ name = '', location }) =>
      binder.at(location, () =>
        fieldIndex(
          fields.map((field) => field.name),
          binder.source.spelled(name, location),
        ),
      ),
    );
    const assigned = (values: readonly (Expr | undefined)[]): Expr[] => {
      if (cols ? values.length !== listed.length : values.length > fields.length) {
        throw new SluiceError(
          'INVALID_QUERY',
          `INSERT has ${values.length} values for ${cols ? listed.length : fields.length} columns`,
        );
      }
      return fields.map((field, i) => {
        const value = values[cols ? listed.indexOf(i) : i];
        if (value && field.type.kind !== 'text' && !commonType(value.type, field.type)) {
          throw new TypeMismatch(
            `the column "${field.name}" is ${typeName(field.type)}, but the value is ${typeName(value.type)}`,
            [value],
          );
        }
        return field.assign?.(binding, value) ?? typer.cast(value ?? constant(null, field.type), field.type);
      });
    };
    const select = bodyOf(selectStmt, 'SelectStmt') ?? { valuesLists: [{ List: {} }] };
    if (select.valuesLists && !select.sortClause && !select.limitCount && !select.limitOffset && !withClause) {
      const expressions = standalone(binder, NO_SURROUNDINGS, 'VALUES');
      const rowOf = (items: Node[]): Expr[] =>
        binder.at(items[0], () =>
          assigned(items.map((item) => ('SetToDefault' in item ? undefined : expressions.bind(item)))),
        );
      return { kind: 'insert', name, table, relation: valuesOf(select.valuesLists.map(itemsOf).map(rowOf)) };
    }
    const rows = bindUntyped(binder, { withClause, ...select }, NO_SURROUNDINGS);
    const columns = fields.map(({ name, type }) => newColumn(name, type));
    return { kind: 'insert', name, table, relation: project(rows, columns, assigned(columnsOf(rows))) };
  }
}

function isOn(value: unknown): boolean {
  return !/^(false|off|0)$/i.test(String(value));
}

function fieldIndex(names: readonly string[], name: string): number {
  const [found] = named(names, name, (each) => each);
  if (found === undefined)
    throw new SluiceError('UNKNOWN_NAME', `there is no column "${name}"`, {
      hint: suggestion(name, names, 'The columns are'),
    });
  return names.indexOf(found);
}

function checkedFields<T extends Field>(fields: readonly T[]): readonly T[] {
  const repeated = fields.find(({ name }, i) => fields.findIndex((other) => other.name === name) < i);
  if (repeated) throw new SluiceError('INVALID_QUERY', `the column "${repeated.name}" is named twice`);
  return fields;
}
