import {
  allOf,
  anyOf,
  argsOf,
  conjuncts,
  disjuncts,
  type Expr,
  exprKey,
  isVolatile,
  overloadOf,
  uniqueExprs,
} from '../expressions.js';
import { columnsOf, filter, idsOf, type Join, type JoinType, type Relation } from '../relations.js';
import { mapInputs, readsOnly, substitute, substitution } from '../traversal.js';
import { mayFail } from '../typing.js';

/** Moves each condition as close to the scans as it can go. */
export function pushFilters(relation: Relation): Relation {
  return push(relation, []);
}

function push(relation: Relation, predicates: readonly Expr[]): Relation {
  switch (relation.kind) {
    case 'filter': {
      const own = conjuncts(relation.predicate);
      const [pinned, movable] = partition(own, isVolatile);
      return pinned.length > 0
        ? filter(push(relation.input, movable), allOf([...pinned, ...predicates]))
        : push(relation.input, [...own, ...predicates]);
    }
    case 'project': {
      const definitions = substitution(relation.columns, relation.exprs);
      const rewritten = (predicate: Expr): Expr => substitute(predicate, definitions);
      return pushThrough(relation, predicates, (each) => isSmallAndStable(rewritten(each)), rewritten);
    }
    case 'sort':
      return pushThrough(relation, predicates, () => relation.limit === undefined);
    case 'unnest':
      return pushThrough(relation, predicates, (each) => readsOnly(each, idsOf(columnsOf(relation.input))));
    case 'aggregate':
      return pushThrough(
        relation,
        predicates,
        (each) => relation.keys.length > 0 && readsOnly(each, idsOf(relation.keys)),
      );
    case 'window': {
      const keys = idsOf(relation.partition.filter((expr) => expr.kind === 'column'));
      return pushThrough(relation, predicates, (each) => readsOnly(each, keys));
    }
    case 'union': {
      const inputs = relation.inputs.map((input, k) => {
        const sources = substitution(relation.columns, relation.sources[k]);
        return push(
          input,
          predicates.map((predicate) => substitute(predicate, sources)),
        );
      });
      return { ...relation, inputs };
    }
    case 'join':
      // These check or count the rows of their inputs as they are.
      if (relation.method === 'position' || relation.method === 'merge') break;
      return pushIntoJoin(relation, predicates);
  }
  return filter(mapInputs(relation, pushFilters), allOf(uniqueExprs(predicates)));
}

const MOST_INLINED_NODES = 500;

/** Each projection can double a condition that is written out through it. */
function isSmallAndStable(expr: Expr): boolean {
  const size = (part: Expr): number => argsOf(part).reduce((sum, arg) => sum + size(arg), 1);
  return size(expr) < MOST_INLINED_NODES && !isVolatile(expr);
}

function partition(exprs: readonly Expr[], test: (expr: Expr) => boolean): [Expr[], Expr[]] {
  const passed = new Set(exprs.filter(test));
  return [[...passed], exprs.filter((expr) => !passed.has(expr))];
}

function pushThrough(
  relation: Relation,
  predicates: readonly Expr[],
  canPass: (predicate: Expr) => boolean,
  rewrite: (predicate: Expr) => Expr = (predicate) => predicate,
): Relation {
  const [passing, staying] = partition(predicates, canPass);
  const below = passing.map(rewrite).flatMap(conjuncts);
  return filter(
    mapInputs(relation, (input) => push(input, below)),
    allOf(staying),
  );
}

function pushIntoJoin(join: Join, predicates: readonly Expr[]): Relation {
  const leftIds = idsOf(columnsOf(join.left));
  const rightIds = idsOf(columnsOf(join.right));
  const type = narrowedType(join.type, predicates, leftIds, rightIds);
  let above = [...predicates];
  let condition = conjuncts(join.condition);
  if (type === 'inner') [above, condition] = [[], [...condition, ...above]];

  const take = (ids: ReadonlySet<number>, fromAbove: boolean, fromCondition: boolean): Expr[] => {
    const fits = (predicate: Expr): boolean => readsOnly(predicate, ids) && !isVolatile(predicate);
    const [first, restAbove] = partition(above, (predicate) => fromAbove && fits(predicate));
    const [second, restOfCondition] = partition(condition, (predicate) => fromCondition && fits(predicate));
    [above, condition] = [restAbove, restOfCondition];
    return [...first, ...second, ...(fromCondition ? condition.flatMap((each) => impliedOn(ids, each)) : [])];
  };
  const left = push(
    join.left,
    take(leftIds, type !== 'right' && type !== 'full', ['inner', 'right', 'semi'].includes(type)),
  );
  const right = push(join.right, take(rightIds, type === 'right', type !== 'right' && type !== 'full'));
  return filter({ ...join, type, left, right, condition: allOf(condition) }, allOf(above));
}

/** An outer join's added NULLs need not be made when a filter above drops them. */
function narrowedType(type: JoinType, predicates: readonly Expr[], left: Set<number>, right: Set<number>): JoinType {
  if (type !== 'left' && type !== 'right' && type !== 'full') return type;
  const keepsLeft = type !== 'right' && !predicates.some((predicate) => rejectsNulls(predicate, right));
  const keepsRight = type !== 'left' && !predicates.some((predicate) => rejectsNulls(predicate, left));
  if (keepsLeft) return keepsRight ? 'full' : 'left';
  return keepsRight ? 'right' : 'inner';
}

function rejectsNulls(predicate: Expr, ids: Set<number>): boolean {
  if (predicate.kind === 'and') return predicate.args.some((arg) => rejectsNulls(arg, ids));
  return predicate.kind === 'or' ? predicate.args.every((arg) => rejectsNulls(arg, ids)) : isNullWhen(predicate, ids);
}

function isNullWhen(expr: Expr, nullIds: Set<number>): boolean {
  if (expr.kind === 'column') return nullIds.has(expr.id);
  const strict = expr.kind === 'cast' || expr.kind === 'in' || (expr.kind === 'call' && !overloadOf(expr).takesNulls);
  return strict && expr.args.some((arg) => isNullWhen(arg, nullIds));
}

/** What an OR over both sides demands of one side alone. */
function impliedOn(ids: ReadonlySet<number>, predicate: Expr): Expr[] {
  if (predicate.kind !== 'or' || isVolatile(predicate)) return [];
  const branches = disjuncts(predicate).map((branch) =>
    conjuncts(branch).filter((part) => readsOnly(part, ids) && !mayFail(part)),
  );
  if (branches.some((branch) => branch.length === 0)) return [];
  const implied = anyOf(uniqueExprs(branches.map(allOf)));
  return exprKey(implied) === exprKey(predicate) ? [] : [implied];
}
