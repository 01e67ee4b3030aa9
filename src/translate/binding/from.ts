import type { Alias, FuncCall, JoinExpr, Node, RangeFunction, RangeVar } from '@pgsql/types';
import type { Table } from '../../plan/catalog.js';
import { allOf, type Expr, fromPlain, newColumn } from '../../plan/expressions.js';
import { extend, type Join, type JoinType, join, ONE_ROW, project, type Relation, scan } from '../../plan/relations.js';
import { aggregateNames } from '../../values/aggregates/index.js';
import { SluiceError, unsupported } from '../../values/errors.js';
import { findFunction } from '../../values/functions/index.js';
import { toJavaScript } from '../../values/javascript.js';
import { suggestion } from '../../values/names.js';
import { INTEGER } from '../../values/types.js';
import { bareName, bodyOf, callOf, functionName, itemsOf, locationOf, stringsOf, wordsFor } from '../syntax/nodes.js';
import type { Binder, Binding, Surroundings, View } from './binder.js';
import { bindGenerators, GENERATORS } from './calls.js';
import { ExpressionBinder } from './expressions.js';
import { bindQuery, standalone } from './query.js';
import { type Bound, boundQuery, Scope, type ScopeColumn } from './scope.js';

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
        this.aliased(this.tableFunction(node.RangeFunction, lateral), node.RangeFunction.alias, locationOf(call)),
      );
    }
    const query = bodyOf(bodyOf(node, 'RangeSubselect')?.subquery, 'SelectStmt');
    if (!('RangeSubselect' in node) || !query)
      throw binder.error('UNSUPPORTED', `${wordsFor(node)} in FROM is not supported`, node);
    const relation = bindQuery(binder, query, node.RangeSubselect.lateral ? lateral : this.surroundings);
    return this.aliased(
      boundQuery(relation),
      node.RangeSubselect.alias,
      locationOf(query.targetList?.at(-1) ?? itemsOf(query.valuesLists?.at(-1))[0] ?? node),
    );
  }

  private aliased(bound: Bound, alias: Alias | undefined, location?: number): Bound {
    if (!alias) return bound;
    const spelled = (name: string): string => this.binder.source.spelled(name, location);
    const table = spelled(alias.aliasname ?? '');
    if (this.aliases.has(table)) throw new SluiceError('INVALID_QUERY', `the table name "${table}" is given twice`);
    this.aliases.add(table);
    const names = stringsOf(alias.colnames).map(spelled);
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

  private table({ catalogname, schemaname, relname = '', location }: RangeVar): Bound {
    const { binding, source } = this.binder;
    const parts = [catalogname, schemaname, relname].flatMap((part) =>
      part === undefined ? [] : source.spelled(part, location),
    );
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
    if (node.join_using_alias) throw unsupported('an alias for USING');
    if (node.isNatural || node.usingClause) {
      const rightScope = new Scope(right.columns.filter((each) => !each.isHidden));
      const common = (): string[] =>
        new Scope(left.columns)
          .star()
          .map(({ column }) => column.name)
          .filter((name) => rightScope.findOwn(name));
      const names = node.isNatural ? common() : stringsOf(node.usingClause).map((name) => binder.source.spelled(name));
      return binder.at(node.rarg, () => joinUsing(binder.binding, base, left, right, names));
    }
    const columns = [...left.columns, ...right.columns];
    const expressions = new ExpressionBinder(binder, new Scope(columns, surroundings.outer), surroundings, {
      name: 'ON',
    });
    return { relation: { ...base, condition: expressions.condition(node.quals) }, columns };
  }

  private tableFunction(node: RangeFunction, surroundings: Surroundings): Bound {
    const expressions = standalone(this.binder, surroundings, 'FROM');
    const nodes = (node.functions ?? []).map((item) => itemsOf(item)[0]);
    const calls = nodes.map((each) => bodyOf(each, 'FuncCall'));
    const name = calls[0] ? functionName(calls[0]) : '';
    if (node.coldeflist) throw unsupported('a column definition list');
    // The one column of a function takes the name of the table.
    const ownName = node.alias && !node.alias.colnames ? this.binder.source.spelled(node.alias.aliasname ?? '') : name;
    if (calls.every((call) => call && GENERATORS.includes(functionName(call)))) {
      const generators = calls.flatMap((call) => bindGenerators(expressions, call as FuncCall));
      const ordinality = newColumn('ordinality', INTEGER);
      const values = generators.map(({ column }) => (generators.length === 1 ? { ...column, name: ownName } : column));
      const relation: Relation = { kind: 'unnest', input: ONE_ROW, generators, ordinality };
      return {
        relation,
        columns: [...values, ...(node.ordinality ? [ordinality] : [])].map((column) => ({ column, table: name })),
      };
    }
    if (nodes.length > 1 || node.ordinality)
      throw unsupported(`ROWS FROM or WITH ORDINALITY with ${name}`, { hint: "A file's rows have the column _line." });
    if (calls[0] && !findFunction(name) && !aggregateNames().includes(name))
      return this.reader(expressions, calls[0], name);
    const value = this.binder.typer.settle(expressions.bind(nodes[0]));
    return boundQuery(project(ONE_ROW, [newColumn(ownName, value.type)], [value]), name);
  }

  private reader(expressions: ExpressionBinder, call: FuncCall, name: string): Bound {
    const { binding } = this.binder;
    const args: unknown[] = [];
    const options = new Map<string, unknown>();
    for (const node of call.args ?? []) {
      const [arrow, equals] = [bodyOf(node, 'NamedArgExpr'), bodyOf(node, 'A_Expr')];
      const option = arrow?.name ?? (stringsOf(equals?.name)[0] === '=' ? bareName(equals?.lexpr) : undefined);
      if (option === undefined) args.push(this.argument(expressions, node));
      else options.set(option.toLowerCase(), this.argument(expressions, (arrow?.arg ?? equals?.rexpr) as Node));
    }
    const table = binding.catalog.read(name, args, Object.fromEntries(options));
    if (!table) {
      const hint = suggestion(name, [...binding.catalog.names().readers, ...GENERATORS], 'The table functions are');
      throw new SluiceError('UNKNOWN_NAME', `there is no table function ${name}`, { hint });
    }
    // `FROM 'data/orders.csv'` can be called `orders`.
    const stem = name === '$file' && typeof args[0] === 'string' ? /([^/\\.]*)[^/\\]*$/.exec(args[0])?.[1] : undefined;
    return bindTable(binding, table, stem ?? name);
  }

  /** A constant as a JavaScript value. */
  private argument(expressions: ExpressionBinder, node: Node): unknown {
    const { binder } = this;
    const parameter = bodyOf(node, 'ParamRef')?.number;
    if (parameter)
      return binder.at(node, () => binder.parameterValue(binder.source.rewritten.parameters[parameter - 1]));
    const entries = callOf(node, '$map')?.args?.map((each) => this.argument(expressions, each));
    if (entries) return Object.fromEntries(entries.flatMap((key, i) => (i % 2 === 0 ? [[key, entries[i + 1]]] : [])));
    const expr = expressions.bind(node);
    if (expr.kind !== 'constant')
      throw binder.error('INVALID_OPTION', 'the arguments of a table function must be constants', node);
    return expr.value === null ? null : toJavaScript(expr.type, binder.typer.settings)(fromPlain(expr.value) as never);
  }
}
