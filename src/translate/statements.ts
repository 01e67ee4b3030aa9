import type { CopyStmt, DefElem, DropStmt, ExplainStmt, Node, SelectStmt, ViewStmt } from '@pgsql/types';
import type { Relation } from '../plan/relations.js';
import { Binder, type Binding, type Parameters, type View } from './binding/binder.js';
import { bindCreateTable, bindCreateTableAs, type CreateTable } from './binding/create-table.js';
import { bindInsert, type Insert } from './binding/insert.js';
import { bindStatementQuery, renamed } from './binding/query.js';
import { boundQuery } from './binding/scope.js';
import { bodiesOf, bodyOf, itemsOf } from './syntax/nodes.js';
import type { ParsedStatement } from './syntax/parser.js';

export type { CreateTable };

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
  | ({ readonly kind: 'insert' } & Insert)
  | {
      readonly kind: 'drop';
      readonly names: readonly (readonly string[])[];
      readonly what: 'table' | 'view';
      readonly ifExists: boolean;
    }
  | { readonly kind: 'show tables' };

const INSTEAD: Readonly<Record<string, string>> = {
  SET: 'Settings such as the time zone are options of the command and of open().',
  UPDATE: 'Select the changed rows into a new table or file.',
  DELETE: 'Select the other rows into a new table or file.',
};

export function bindStatement(binding: Binding, source: ParsedStatement, parameters: Parameters): Statement {
  const binder = new Binder(binding, source, parameters);
  const { node } = source;
  if ('SelectStmt' in node)
    return { kind: source.rewritten.prefix ?? 'query', relation: bindStatementQuery(binder, node) };
  if ('ExplainStmt' in node) return bindExplain(binder, node.ExplainStmt);
  if ('ViewStmt' in node) return bindCreateView(binder, node.ViewStmt);
  if ('CreateStmt' in node) return bindCreateTable(binder, node.CreateStmt);
  if ('CreateTableAsStmt' in node && node.CreateTableAsStmt.objtype === 'OBJECT_TABLE')
    return bindCreateTableAs(binder, node.CreateTableAsStmt);
  if ('InsertStmt' in node) return { kind: 'insert', ...bindInsert(binder, node.InsertStmt) };
  if ('CopyStmt' in node) return bindCopy(binder, node.CopyStmt);
  if ('DropStmt' in node) return bindDrop(binder, node.DropStmt);
  if (bodyOf(node, 'VariableShowStmt')?.name === 'tables') return { kind: 'show tables' };
  throw binder.unsupported(source.command, 0, INSTEAD[source.command]);
}

function bindExplain(binder: Binder, { query, options }: ExplainStmt): Statement {
  const other = bodiesOf(options, 'DefElem').find(({ defname }) => defname !== 'analyze');
  if (other) throw binder.unsupported(`EXPLAIN ${other.defname?.toUpperCase()}`, other.location);
  const { analyze = false } = optionValues(options);
  return { kind: 'explain', relation: bindStatementQuery(binder, query), analyzes: isOn(analyze) };
}

function bindCreateView(binder: Binder, { view: target, query, aliases, replace = false }: ViewStmt): Statement {
  const name = binder.source.tableName(target);
  const names = binder.source.allSpelled(aliases);
  const view: View = (binding) =>
    boundQuery(renamed(bindStatementQuery(binder.again(binding), query), names, name.join('.')));
  view(binder.binding);
  return { kind: 'create view', name, view, replaces: replace };
}

function bindCopy(binder: Binder, copy: CopyStmt): Statement {
  if (copy.is_from) throw binder.unsupported('COPY … FROM', 0, "Use INSERT INTO t SELECT * FROM 'file'.");
  if (copy.is_program || copy.filename === undefined)
    throw binder.unsupported(`COPY … TO ${copy.is_program ? 'PROGRAM' : 'STDOUT'}`, 0);
  const fields: Node[] = copy.attlist ?? [{ A_Star: {} }];
  const whole: SelectStmt = {
    targetList: fields.map((field) => ({ ResTarget: { val: { ColumnRef: { fields: [field] } } } })),
    fromClause: [{ RangeVar: copy.relation ?? {} }],
  };
  const { copyTarget } = binder.source.rewritten;
  const { header, ...others } = optionValues(copy.options);
  return {
    kind: 'copy',
    relation: bindStatementQuery(binder, copy.query ?? { SelectStmt: whole }),
    path: copyTarget === undefined ? copy.filename : binder.parameterValue(copyTarget),
    options: { ...others, ...(header !== undefined && { header: isOn(header) }) },
  };
}

function bindDrop(binder: Binder, { objects = [], removeType, missing_ok: ifExists = false }: DropStmt): Statement {
  const what = removeType === 'OBJECT_TABLE' ? 'table' : removeType === 'OBJECT_VIEW' ? 'view' : undefined;
  if (!what) throw binder.unsupported(binder.source.command, 0);
  return { kind: 'drop', what, names: objects.map((object) => binder.source.allSpelled(itemsOf(object))), ifExists };
}

function optionValues(nodes: readonly Node[] | undefined): Record<string, unknown> {
  const optionValue = ({ arg }: DefElem): unknown => {
    if (!arg) return true;
    if ('Boolean' in arg) return arg.Boolean.boolval === true;
    return 'Integer' in arg ? (arg.Integer.ival ?? 0) : (bodyOf(arg, 'String')?.sval ?? '');
  };
  return Object.fromEntries(bodiesOf(nodes, 'DefElem').map((option) => [option.defname, optionValue(option)]));
}

function isOn(value: unknown): boolean {
  return !/^(false|off|0)$/i.test(String(value));
}
