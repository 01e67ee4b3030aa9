import type { A_Expr, Node } from '@pgsql/types';
import { allOf, anyOf, type Constant, type Expr, FALSE, type PlainValue } from '../../plan/expressions.js';
import { literal, type Typer } from '../../plan/typing.js';
import { SluiceError, unsupported } from '../../values/errors.js';
import { BOOLEAN, listOf } from '../../values/types.js';
import { bodyOf, itemsOf, stringsOf } from '../syntax/nodes.js';
import type { ExpressionBinder } from './expressions.js';

/** The items of `(a, b)`, or the one node that is not such a row. */
export function rowItems(node: Node | undefined): Node[] {
  return bodyOf(node, 'RowExpr')?.args ?? [node as Node];
}

/** Rows compare field by field, the first difference deciding. */
export function compareRows(typer: Typer, operator: string, left: readonly Expr[], right: readonly Expr[]): Expr {
  if (left.length !== right.length) throw new SluiceError('INVALID_QUERY', 'the rows have different numbers of fields');
  const each = (name: string): Expr[] => left.map((item, i) => typer.call(name, item, right[i]));
  if (left.length === 1) return each(operator)[0];
  if (operator === '=') return allOf(each('='));
  if (operator === '<>' || operator === 'is_distinct_from') return anyOf(each(operator));
  if (!/^[<>]=?$/.test(operator)) throw unsupported(`${operator} on rows`);
  const rest = compareRows(typer, operator, left.slice(1), right.slice(1));
  return anyOf([typer.call(operator[0], left[0], right[0]), allOf([typer.call('=', left[0], right[0]), rest])]);
}

export function bindOperator(expressions: ExpressionBinder, { kind, name, lexpr, rexpr }: A_Expr): Expr {
  const { typer } = expressions;
  const symbol = stringsOf(name).at(-1) ?? '';
  const compare = (operator: string): Expr =>
    compareRows(typer, operator, expressions.bindAll(rowItems(lexpr)), expressions.bindAll(rowItems(rexpr)));
  switch (kind) {
    case 'AEXPR_DISTINCT':
      return compare('is_distinct_from');
    case 'AEXPR_NOT_DISTINCT':
      return typer.call('not', compare('is_distinct_from'));
    case 'AEXPR_NULLIF':
      return typer.call('nullif', expressions.bind(lexpr), expressions.bind(rexpr));
    case 'AEXPR_IN': {
      const among = bindIn(expressions, lexpr, itemsOf(rexpr));
      return symbol === '=' ? among : typer.call('not', among);
    }
    case 'AEXPR_OP_ANY':
    case 'AEXPR_OP_ALL':
      return quantified(typer, kind === 'AEXPR_OP_ANY', symbol, expressions.bind(lexpr), expressions.bind(rexpr));
    case 'AEXPR_BETWEEN':
    case 'AEXPR_NOT_BETWEEN':
    case 'AEXPR_BETWEEN_SYM':
    case 'AEXPR_NOT_BETWEEN_SYM': {
      const [subject, low, high] = [lexpr, ...itemsOf(rexpr)].map((node) => expressions.repeatable(node));
      const between = (from: Expr, to: Expr): Expr =>
        allOf([typer.call('>=', subject(), from), typer.call('<=', subject(), to)]);
      const inside = anyOf([between(low(), high()), ...(kind.endsWith('SYM') ? [between(high(), low())] : [])]);
      return kind.includes('NOT') ? typer.call('not', inside) : inside;
    }
    default:
      return lexpr ? compare(symbol) : typer.call(symbol, expressions.bind(rexpr));
  }
}

function bindIn(expressions: ExpressionBinder, left: Node | undefined, list: readonly Node[]): Expr {
  const { typer } = expressions;
  const subjects = rowItems(left).map((node) => expressions.repeatable(node));
  const subject = (): Expr[] => subjects.map((each) => each());
  const rows = list.map((node) => expressions.bindAll(rowItems(node)));
  if (subjects.length > 1 || rows.some((row) => row.length > 1))
    return anyOf(rows.map((row) => compareRows(typer, '=', subject(), row)));
  const items = rows.flat();
  const [first] = subject();
  // `id IN (?)` with an array for its parameter.
  if (items.length === 1 && items[0].type.kind === 'list' && first.type.kind !== 'list')
    return quantified(typer, true, '=', first, items[0]);
  const constants = items.filter((item) => item.kind === 'constant');
  const others = items.filter((item) => item.kind !== 'constant').map((item) => typer.call('=', subject()[0], item));
  return anyOf([...(constants.length > 0 ? [amongConstants(typer, first, constants)] : []), ...others]);
}

function amongConstants(typer: Typer, subject: Expr, constants: readonly Constant[]): Expr {
  if (constants.length <= 1) return constants.length === 0 ? FALSE : typer.call('=', subject, constants[0]);
  const [value, ...items] = typer.unify([subject, ...constants], 'IN');
  if (!items.every((item) => item.kind === 'constant')) return anyOf(items.map((item) => typer.call('=', value, item)));
  return { kind: 'in', args: [value], values: items.map((item) => item.value), type: BOOLEAN };
}

function quantified(typer: Typer, isAny: boolean, operator: string, subject: Expr, given: Expr): Expr {
  const list = given.type.kind === 'unknown' ? typer.cast(given, listOf(typer.settle(subject).type)) : given;
  if (
    list.kind === 'constant' &&
    list.value !== null &&
    list.type.kind === 'list' &&
    operator === (isAny ? '=' : '<>')
  ) {
    const { element: type } = list.type;
    const among = amongConstants(
      typer,
      subject,
      (list.value as readonly PlainValue[]).map((value) => ({ kind: 'constant', value, type })),
    );
    return isAny ? among : typer.call('not', among);
  }
  return typer.call(isAny ? 'compare_any' : 'compare_all', subject, list, literal(operator));
}
