import type { Node } from '@pgsql/types';
import type { Column } from '../../plan/expressions.js';
import { named } from '../../values/names.js';
import { bodiesOf, bodyOf, callOf, functionName, stringsOf } from '../syntax/nodes.js';
import type { ExpressionBinder } from './expressions.js';
import { Scope, type ScopeColumn } from './scope.js';

/** One column of a SELECT: an expression to bind, or a column that `*` stands for. */
export type SelectItem = { readonly alias?: string; readonly node: Node } | { readonly column: Column };

export function selectItems(expressions: ExpressionBinder, targets: readonly Node[] | undefined): SelectItem[] {
  const { binder, scope } = expressions;
  let items: SelectItem[] = [];
  let star: ScopeColumn[] = [];
  const starItems = (node: Node, name = '', table?: string): ScopeColumn[] => {
    const found = named(
      table === undefined ? star : named(star, table, (each) => each.table),
      name,
      (each) => each.column.name,
    );
    if (found.length > 0) return found;
    return binder.at(node, () => {
      throw new Scope(star).unknownColumn(name, table);
    });
  };
  for (const { name, val, location } of bodiesOf(targets, 'ResTarget')) {
    const fields = bodyOf(val, 'ColumnRef')?.fields ?? [];
    const excluded = callOf(val, '$exclude');
    const replacing = bodyOf(bodyOf(callOf(val, '$replace')?.args?.[0], 'SubLink')?.subselect, 'SelectStmt');
    if (fields.some((field) => 'A_Star' in field)) {
      if (scope.columns.length === 0) throw binder.error('INVALID_QUERY', 'SELECT * needs a FROM', location);
      star = binder
        .at(location, () => scope.star(expressions.namesOf(fields, location).at(-1)))
        .map((each) => ({ ...each }));
      items = [...items, ...star];
    } else if (excluded) {
      const dropped = (excluded.args ?? []).map((node) => {
        const reference = bodyOf(node, 'ColumnRef');
        if (!reference) throw binder.error('SYNTAX', 'EXCLUDE takes column names', node);
        return starItems(node, ...expressions.namesOf(reference.fields ?? [], reference.location).reverse());
      });
      items = items.filter((item) => !dropped.flat().includes(item as ScopeColumn));
    } else if (replacing) {
      for (const target of bodiesOf(replacing.targetList, 'ResTarget')) {
        const node = target.val as Node;
        if (target.name === undefined) throw binder.error('SYNTAX', 'REPLACE takes items such as a + 1 AS a', node);
        const [old, rival] = starItems(node, binder.source.aliasSpelled(target.name, target.location));
        if (rival) throw binder.error('AMBIGUOUS_NAME', `the column name "${old.column.name}" is ambiguous`, node);
        items = items.map((item) => (item === old ? { node, alias: old.column.name } : item));
      }
    } else
      items.push({
        node: val as Node,
        alias: name === undefined ? undefined : binder.source.aliasSpelled(name, location),
      });
  }
  return items;
}

const FIXED_NAMES: Readonly<Record<string, string>> = {
  CoalesceExpr: 'coalesce',
  A_ArrayExpr: 'array',
  GroupingFunc: 'grouping',
};

/** What PostgreSQL calls a result column that has no alias. `spell` gives a column reference the name that it has in its table. */
export function derivedName(node: Node | undefined, spell: (node: Node) => string): string {
  return strongName(node, spell) ?? weakName(node) ?? '?column?';
}

function strongName(node: Node | undefined, spell: (node: Node) => string): string | undefined {
  if (!node) return undefined;
  if ('ColumnRef' in node) return spell(node);
  if ('FuncCall' in node)
    return callOf(node, '$try') ? strongName(node.FuncCall.args?.[0], spell) : functionName(node.FuncCall);
  if ('TypeCast' in node) return strongName(node.TypeCast.arg, spell);
  if ('CollateClause' in node) return strongName(node.CollateClause.arg, spell);
  if ('A_Indirection' in node) return strongName(node.A_Indirection.arg, spell);
  if ('CaseExpr' in node) return strongName(node.CaseExpr.defresult, spell);
  if ('MinMaxExpr' in node) return node.MinMaxExpr.op === 'IS_LEAST' ? 'least' : 'greatest';
  if ('SQLValueFunction' in node) return node.SQLValueFunction.op?.replace(/^SVFOP_|_N$/g, '').toLowerCase();
  if ('A_Expr' in node) return node.A_Expr.kind === 'AEXPR_NULLIF' ? 'nullif' : undefined;
  if ('SubLink' in node) {
    const { subLinkType } = node.SubLink;
    if (subLinkType === 'EXPR_SUBLINK') return spell(node);
    return subLinkType === 'EXISTS_SUBLINK' ? 'exists' : subLinkType === 'ARRAY_SUBLINK' ? 'array' : undefined;
  }
  return FIXED_NAMES[Object.keys(node)[0]];
}

function weakName(node: Node | undefined): string | undefined {
  const cast = bodyOf(callOf(node, '$try')?.args?.[0] ?? node, 'TypeCast');
  if (cast) return stringsOf(cast.typeName?.names).at(-1);
  return bodyOf(node, 'CaseExpr') && 'case';
}
