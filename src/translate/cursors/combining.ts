import { contains, type Expr, TRUE } from '../../plan/expressions.js';
import { type Join, type JoinKey, join, type Relation } from '../../plan/relations.js';
import { mapInputs } from '../../plan/traversal.js';
import { SluiceError, unsupported } from '../../values/errors.js';
import { named } from '../../values/names.js';
import type { Binding } from '../binding/binder.js';
import { joinUsing } from '../binding/from.js';
import type { Bound, ScopeColumn } from '../binding/scope.js';
import { unionAll } from '../binding/set-operations.js';
import { bodiesOf } from '../syntax/nodes.js';
import { expressionsOver, listFor, parseClause } from './clauses.js';
import type { Expression } from './fragment.js';
import { bindOrder, resultOf, shownColumns } from './single-input.js';

// The cursor operators that have several inputs.

export interface KeyPair {
  readonly left: Expression;
  readonly right: Expression;
  /** It was given once for both sides, so the result has the column once. */
  readonly isShared: boolean;
}

function keysOf(binding: Binding, input: Bound, key: Expression): Expr[] {
  const { binder, select } = parseClause(binding, 'targetList', listFor(binding, input, 'targetList', [key]));
  return bodiesOf(select.targetList, 'ResTarget').map(({ name, val, location }) => {
    if (name !== undefined) throw binder.error('SYNTAX', 'a join key takes no AS', location);
    const expr = expressionsOver(input, binder, 'a join key').bind(val);
    if (hasSubquery(expr)) throw unsupported('a subquery in a join key');
    return expr;
  });
}

function hasSubquery(expr: Expr): boolean {
  return contains(expr, (part) => part.kind === 'subquery');
}

export function bindJoin(
  binding: Binding,
  [left, right]: readonly Bound[],
  { type, method }: Pick<Join, 'type' | 'method'>,
  pairs: readonly KeyPair[],
): Bound {
  const keys: JoinKey[] = [];
  const sharedNames: string[] = [];
  for (const pair of pairs) {
    const [lefts, rights] = [keysOf(binding, left, pair.left), keysOf(binding, right, pair.right)];
    if (lefts.length !== rights.length)
      throw new SluiceError('INVALID_OPTION', `a join has ${lefts.length} left keys for ${rights.length} right keys`);
    for (const [i, key] of lefts.entries()) {
      if (pair.isShared && key.type.kind === 'boolean' && key.kind !== 'column')
        throw new SluiceError('INVALID_OPTION', '`on` takes keys, not a condition', {
          hint: "Write on: 'id', or on: { left: 'id', right: 'user_id' }.",
        });
      const [a, b] = binding.typer.unify([key, rights[i]], 'a join key');
      keys.push({ left: a, right: b, nullsMatch: false });
      if (pair.isShared && key.kind === 'column') sharedNames.push(key.name);
    }
  }
  const base: Join = { ...join(type, left.relation, right.relation), keys, method };
  if (type === 'semi' || type === 'anti') return { relation: base, columns: left.columns };
  const { relation, columns } = joinUsing(binding, base, left, right, sharedNames);
  return { relation: byKeysAlone(relation), columns };
}

/** USING states as a condition what the keys say already. */
function byKeysAlone(relation: Relation): Relation {
  return relation.kind === 'join' ? { ...relation, condition: TRUE } : mapInputs(relation, byKeysAlone);
}

export function bindPositionJoin([left, right]: readonly Bound[]): Bound {
  return {
    relation: { ...join('full', left.relation, right.relation), method: 'position' },
    columns: [...left.columns, ...right.columns],
  };
}

/** One input after another, or merged by keys. A hidden column that all inputs have stays. */
export function bindUnion(binding: Binding, given: readonly Bound[], mergeBy?: readonly Expression[]): Bound {
  // An empty array has no columns to match.
  const inputs = given.filter(({ relation }) => relation.kind !== 'values' || relation.columns.length > 0);
  if (inputs.length === 0) return given[0];
  const operator = mergeBy ? 'mergex' : 'conjx';
  const first = shownColumns(inputs[0]);
  const hiddenIn = ({ columns }: Bound, name: string): ScopeColumn[] =>
    columns.filter((each) => each.isHidden && each.column.name === name);
  const hidden = inputs[0].columns
    .map(nameOf)
    .filter((name) => inputs.every((input) => hiddenIn(input, name).length === 1));
  const relations = inputs.map((input) =>
    resultOf(input, [
      ...aligned(first, shownColumns(input), operator),
      ...hidden.flatMap((name) => hiddenIn(input, name)),
    ]),
  );
  const union = unionAll(binding.typer, operator, relations);
  const columns = union.columns.map((column, i) => ({ column, isHidden: i >= first.length }));
  const mergeKeys = mergeBy && bindOrder(binding, { relation: union, columns }, mergeBy);
  if (mergeKeys?.some(({ expr }) => hasSubquery(expr))) throw unsupported('a subquery in a key of mergex');
  return { relation: { ...union, mergeKeys }, columns };
}

function nameOf({ column }: ScopeColumn): string {
  return column.name;
}

/** By name where the names are the same, and else by position, unless that would part two columns of one name. */
function aligned(first: readonly ScopeColumn[], own: readonly ScopeColumn[], operator: string): readonly ScopeColumn[] {
  const matches = first.map((each) => named(own, nameOf(each), nameOf));
  if (own.length === first.length) {
    if (matches.every((found, i) => found.length === 0 || found.includes(own[i]))) return own;
    if (matches.every((found) => found.length === 1) && new Set(matches.flat()).size === own.length)
      return matches.flat();
  }
  const [a, b] = [first, own].map((columns) => columns.map(nameOf).join(', '));
  throw new SluiceError('INVALID_QUERY', `${operator} cannot match the columns (${a}) with (${b})`, {
    hint: 'Use select to give the inputs the same columns.',
  });
}
