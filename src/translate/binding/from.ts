import type { Alias, JoinExpr, Node, RangeVar } from '@pgsql/types';
import type { Table } from '../../plan/catalog.js';
import { allOf, type Expr, newColumn } from '../../plan/expressions.js';
import { extend, type Join, type JoinType, join, ONE_ROW, scan } from '../../plan/relations.js';
import { SluiceError } from '../../values/errors.js';
import { suggestion } from '../../values/names.js';
import { bodyOf, itemsOf, locationOf } from '../syntax/nodes.js';
import type { Binder, Binding, Surroundings, View } from './binder.js';
import { ExpressionBinder } from './expressions.js';
import { bindQuery } from './query.js';
import { type Bound, boundQuery, Scope, type ScopeColumn } from './scope.js';
import { bindTableFunction } from './table-functions.js';

const JOIN_TYPES: Readonly<Record<string, JoinType>> = {
  JOIN_INNER: 'inner',
  JOIN_LEFT: 'left',
  JOIN_RIGHT: 'right',
  JOIN_FULL: 'full',
};

export function bindFrom(binder: Binder, items: readonly Node[], surroundings: Surroundings): Bound {
  const from = new FromBinder(binder, surroundings);
  let bound: Bound | undefined;
  for (const item of items) {
    const next = from.item(item, bound?.columns ?? []);
    bound = bound
      ? { relation: join('inner', bound.relation, next.relation), columns: [...bound.columns, ...next.columns] }
      : next;
  }
  return bound ?? { relation: ONE_ROW, columns: [] };
}

export function bindTable(binding: Binding, table: Table | View, name?: string): Bound {
  if (typeof table === 'function') {
    if (binding.openViews.has(table)) throw new SluiceError('INVALID_QUERY', `the view "${name}" uses itself`);
    binding.openViews.add(table);
    const { relation, columns } = table(binding);
    binding.openViews.delete(table);
    return { relation, columns: columns.map((each) => ({ ...each, table: name })) };
  }
  const relation = scan(table);
  for (const [i, field] of table.fields.entries()) binding.fields.set(relation.columns[i].id, field);
  return {
    relation,
    columns: relation.columns.map((column, i) => ({ column, table: name, isHidden: table.fields[i].hidden })),
  };
}

/** A join on equal names, which then stand once and first, as with USING. */
export function joinUsing(binding: Binding, base: Join, left: Bound, right: Bound, names: readonly string[]): Bound {
  const { typer } = binding;
  const pairs = names.map((name) =>
    [left, right].map(({ columns }) => {
      const scope = new Scope(columns);
      const found = scope.findOwn(name);
      if (!found) throw scope.unknownColumn(name);
      return found;
    }),
  );
  const sides = pairs.map((pair) =>
    typer.unify(
      pair.map(({ column }) => column),
      'USING',
    ),
  );
  const exprs = sides.map(([a, b]) => (base.type === 'full' ? typer.coalesce(a, b) : base.type === 'right' ? b : a));
  const merged = exprs.map((expr, i) => {
    const { name } = pairs[i][0].column;
    return expr.kind === 'column' ? { ...expr, name } : newColumn(name, expr.type);
  });
  const isComputed = (_: Expr, i: number): boolean => exprs[i].kind !== 'column';
  const joined = { ...base, condition: allOf(sides.map(([a, b]) => typer.call('=', a, b))) };
  const used = new Set(pairs.flat());
  const rest = [...left.columns, ...right.columns].map((each) =>
    used.has(each) ? { ...each, needsTable: true } : each,
  );
  return {
    relation: extend(joined, merged.filter(isComputed), exprs.filter(isComputed)),
    columns: [...merged.map((column) => ({ column })), ...rest],
  };
}

class FromBinder {
  private readonly aliases = new Set<string>();

  constructor(
    private readonly binder: Binder,
    private readonly surroundings: Surroundings,
  ) {}

  /** `before` holds the columns to the left, which a LATERAL item or a function may read. */
  item(node: Node, before: readonly ScopeColumn[]): Bound {
    const { binder } = this;
    const lateral = { ...this.surroundings, outer: new Scope(before, this.surroundings.outer) };
    if ('RangeVar' in node)
      return binder.at(node, () => this.aliased(this.table(node.RangeVar), node.RangeVar.alias, locationOf(node)));
    if ('JoinExpr' in node) return this.aliased(this.join(node.JoinExpr, before), node.JoinExpr.alias);
    if ('RangeFunction' in node) {
      const [call] = itemsOf(node.RangeFunction.functions?.[0]);
      return binder.at(call, () =>
        this.aliased(
          bindTableFunction(binder, node.RangeFunction, lateral),
          node.RangeFunction.alias,
          locationOf(call),
        ),
      );
    }
    const query = bodyOf(bodyOf(node, 'RangeSubselect')?.subquery, 'SelectStmt');
    if (!('RangeSubselect' in node) || !query)
      throw 'RangeTableSample' in node
        ? binder.unsupported('TABLESAMPLE', node, 'Use WHERE random() < 0.01.')
        : binder.unsupported('JsonTable' in node ? 'JSON_TABLE' : 'XMLTABLE', node);
    const relation = bindQuery(binder, query, node.RangeSubselect.lateral ? lateral : this.surroundings);
    return this.aliased(
      boundQuery(relation),
      node.RangeSubselect.alias,
      locationOf(query.targetList?.at(-1) ?? itemsOf(query.valuesLists?.at(-1))[0] ?? node),
    );
  }

  private aliased(bound: Bound, alias: Alias | undefined, location?: number): Bound {
    if (!alias) return bound;
    const { source } = this.binder;
    const table = source.spelled(alias.aliasname ?? '', location);
    if (this.aliases.has(table)) throw new SluiceError('INVALID_QUERY', `the table name "${table}" is given twice`);
    this.aliases.add(table);
    const names = source.allSpelled(alias.colnames, location);
    const reachable = bound.columns.filter((each) => !each.needsTable);
    const shown = reachable.filter((each) => !each.isHidden);
    if (names.length > shown.length)
      throw new SluiceError(
        'INVALID_QUERY',
        `"${table}" has ${shown.length} columns, but ${names.length} names are given`,
      );
    const columns = reachable.map((each) => ({
      ...each,
      table,
      column: { ...each.column, name: names[shown.indexOf(each)] ?? each.column.name },
    }));
    return { relation: bound.relation, columns };
  }

  private table(range: RangeVar): Bound {
    const { binding, source } = this.binder;
    const parts = source.tableName(range);
    const name = parts[parts.length - 1];
    const withQuery = parts.length === 1 ? this.surroundings.withQueries.get(name.toLowerCase()) : undefined;
    if (withQuery) return boundQuery(withQuery.use(), name);
    const table = binding.catalog.lookup(parts);
    if (table) return bindTable(binding, table, name);
    const known = [
      ...[...this.surroundings.withQueries.values()].map((each) => each.name),
      ...binding.catalog.names().tables,
    ];
    const written = parts.join('.');
    const hint =
      suggestion(written, known) ??
      `A file's path goes in single quotes: '${/\.\w{2,7}$/.test(written) ? written : `${written}.csv`}'.`;
    throw new SluiceError('UNKNOWN_NAME', `there is no table "${written}"`, { hint });
  }

  private join(node: JoinExpr, before: readonly ScopeColumn[]): Bound {
    const { binder, surroundings } = this;
    const type = JOIN_TYPES[node.jointype ?? ''];
    const left = this.item(node.larg as Node, before);
    const right = this.item(
      node.rarg as Node,
      type === 'inner' || type === 'left' ? [...before, ...left.columns] : before,
    );
    const base = join(type, left.relation, right.relation);
    if (node.isNatural || node.usingClause) {
      const rightScope = new Scope(right.columns.filter((each) => !each.isHidden));
      const common = (): string[] =>
        new Scope(left.columns)
          .star()
          .map(({ column }) => column.name)
          .filter((name) => rightScope.findOwn(name));
      const names = node.isNatural
        ? common()
        : binder.source.allSpelled(node.usingClause, locationOf(node.rarg as Node));
      const { relation, columns } = binder.at(node.rarg, () => joinUsing(binder.binding, base, left, right, names));
      const table = node.join_using_alias?.aliasname;
      const aliased = table ? columns.slice(0, names.length).map((each) => ({ ...each, table, needsTable: true })) : [];
      return { relation, columns: [...columns, ...aliased] };
    }
    const columns = [...left.columns, ...right.columns];
    const expressions = new ExpressionBinder(binder, new Scope(columns, surroundings.outer), surroundings, {
      name: 'ON',
    });
    return { relation: { ...base, condition: expressions.condition(node.quals) }, columns };
  }
}
