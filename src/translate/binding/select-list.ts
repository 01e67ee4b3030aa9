import type { Node } from '@pgsql/types';
import type { Column } from '../../plan/expressions.js';
import { bodiesOf, bodyOf, callOf, functionName, stringsOf } from '../syntax/nodes.js';
import type { ExpressionBinder } from './expressions.js';

/** One column of a SELECT: an expression to bind, or a column that `*` stands for. */
export type SelectItem = { readonly alias?: string; readonly node: Node } | { readonly column: Column };

export function selectItems(expressions: ExpressionBinder, targets: readonly Node[] | undefined): SelectItem[] {
  const { binder, scope } = expressions;
  const items: SelectItem[] = [];
  let starStart = 0;
  for (const { name, val, location } of bodiesOf(targets, 'ResTarget')) {
    const fields = bodyOf(val, 'ColumnRef')?.fields ?? [];
    const excluded = callOf(val, '$exclude');
    if (fields.some((field) => 'A_Star' in field)) {
      if (scope.columns.length === 0) throw binder.error('INVALID_QUERY', 'SELECT * needs a FROM', location);
      starStart = items.length;
      items.push(
        ...binder
          .at(location, () => scope.star(expressions.namesOf(fields, location).at(-1)))
          .map(({ column }) => ({ column })),
      );
    } else if (excluded) {
      const dropped = expressions.bindAll(excluded.args).map((expr) => expr.kind === 'column' && expr.id);
      items.push(...items.splice(starStart).filter((item) => !('column' in item && dropped.includes(item.column.id))));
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
