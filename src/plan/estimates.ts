import { type Column, type Expr, isCall } from './expressions.js';
import { columnsOf, type Join, type Relation } from './relations.js';
import { inputsOf } from './traversal.js';

// A text file has no statistics beyond its size, so these are rules of thumb.

const EQUALITY = 0.1;
const OTHER_TEST = 0.35;
const ROWS_PER_GROUP = 5;
const ELEMENTS_PER_LIST = 10;
const UNKNOWN_ROWS = 1000;

export function selectivity(predicate: Expr): number {
  switch (predicate.kind) {
    case 'constant':
      return predicate.value ? 1 : 0;
    case 'and':
      return predicate.args.reduce((share, arg) => share * selectivity(arg), 1);
    case 'or':
      return 1 - predicate.args.reduce((share, arg) => share * (1 - selectivity(arg)), 1);
    case 'in':
      return Math.min(0.5, predicate.values.length * EQUALITY);
    default:
      if (isCall(predicate, 'not')) return 1 - selectivity(predicate.args[0]);
      if (isCall(predicate, '<>', '!~~', 'is_distinct_from')) return 1 - EQUALITY;
      return isCall(predicate, '=', '~~', '~~*', 'is_null') ? EQUALITY : OTHER_TEST;
  }
}

const knownRows = new WeakMap<Relation, number>();

export function estimatedRows(relation: Relation): number {
  let rows = knownRows.get(relation);
  if (rows === undefined) {
    rows = Math.max(1, estimate(relation));
    knownRows.set(relation, rows);
  }
  return rows;
}

/** Records an estimate that was made with more knowledge than the node alone gives. */
export function withEstimate<T extends Relation>(relation: T, rows: number): T {
  knownRows.set(relation, Math.max(1, rows));
  return relation;
}

function estimate(relation: Relation): number {
  switch (relation.kind) {
    case 'scan':
      return relation.table.estimatedRows;
    case 'values':
      return relation.rows.length;
    case 'filter':
      return estimatedRows(relation.input) * selectivity(relation.predicate);
    case 'expand':
      return estimatedRows(relation.input) * relation.variants.length;
    case 'unnest':
      return estimatedRows(relation.input) * generatedRows(relation.generators[0].args);
    case 'aggregate':
      return relation.keys.length === 0 ? 1 : estimatedRows(relation.input) / ROWS_PER_GROUP;
    case 'limit':
      return Math.min(relation.count, estimatedRows(relation.input));
    case 'join':
      return joinedRows(relation);
    case 'shared':
      return estimatedRows(relation.definition);
    case 'recursive':
      return UNKNOWN_ROWS;
    case 'working':
      return ELEMENTS_PER_LIST;
    default:
      return inputsOf(relation).reduce((sum, input) => sum + estimatedRows(input), 0);
  }
}

function generatedRows(args: readonly Expr[]): number {
  const [start, stop, step] = args.map((arg) => (arg.kind === 'constant' ? Number(arg.value) : Number.NaN));
  return (stop - start) / step + 1 || ELEMENTS_PER_LIST;
}

function joinedRows(join: Join): number {
  const [left, right] = [estimatedRows(join.left), estimatedRows(join.right)];
  switch (join.type) {
    case 'mark':
    case 'left':
      return left;
    case 'right':
      return right;
    case 'semi':
      return Math.min(left / 2, right * ROWS_PER_GROUP);
    case 'anti':
      return left / 2;
    case 'rightSemi':
    case 'rightAnti':
      return right / 2;
    default:
      return join.keys.length === 0 && join.condition.kind === 'constant' ? left * right : Math.max(left, right);
  }
}

/** At most how many different values a column holds: the size of the table it comes from, before any filter. */
export function distinctBound(relation: Relation, column: Column): number {
  if (relation.kind === 'project') {
    const expr = relation.exprs[relation.columns.findIndex(({ id }) => id === column.id)];
    return expr.kind === 'column' ? distinctBound(relation.input, expr) : estimatedRows(relation);
  }
  const source = inputsOf(relation).find((input) => columnsOf(input).some(({ id }) => id === column.id));
  return source ? distinctBound(source, column) : estimatedRows(relation);
}
