import type { Settings } from '../values/descriptors.js';
import { printed } from '../values/print.js';
import { isNumeric, type SqlType, typeName } from '../values/types.js';
import { type Expr, fromPlain, isConstant, type PlainValue } from './expressions.js';
import type { AggregateCall, Join, Relation, SortKey, WindowCall } from './relations.js';
import { inputsOf } from './traversal.js';

const LISTED_VALUES = 8;
const OPERATOR_WORDS: Readonly<Record<string, string>> = {
  '~~': 'LIKE',
  '!~~': 'NOT LIKE',
  '~~*': 'ILIKE',
  '!~~*': 'NOT ILIKE',
  is_distinct_from: 'IS DISTINCT FROM',
};

/** The tree of cursor operators, one line each, with what `note` has to say of it. */
export function explain(root: Relation, settings: Settings, note: (node: Relation) => string = () => ''): string[] {
  const writer = new PlanWriter(settings);
  const shown = new Set<number>();
  const lines = (node: Relation, depth: number): string[] => {
    const isFirstUse = node.kind === 'shared' && !shown.has(node.id);
    if (isFirstUse) shown.add(node.id);
    const inputs = isFirstUse ? [node.definition] : inputsOf(node);
    const line = `${'  '.repeat(depth)}${writer.operator(node)}${note(node)}`;
    return [line, ...inputs.flatMap((input) => lines(input, depth + 1))];
  };
  return lines(root, 0);
}

class PlanWriter {
  constructor(private readonly settings: Settings) {}

  operator(node: Relation): string {
    switch (node.kind) {
      case 'scan':
        return `${node.table.cursor} ${node.table.label} [${this.list(node.columns)}] ${node.table.detail?.(node) ?? ''}`.trimEnd();
      case 'values':
        return `values ${node.rows.length} ${node.rows.length === 1 ? 'row' : 'rows'}`;
      case 'filter':
        return `where ${this.expr(node.predicate)}`;
      case 'project':
        return `select ${node.exprs.map((expr, i) => this.named(expr, node.columns[i].name)).join(', ')}`;
      case 'expand':
        return `expand ${node.variants.length} times`;
      case 'unnest':
        return `unnest ${node.generators.map(({ kind, args }) => `${kind}(${this.list(args)})`).join(', ')}`;
      case 'ordinal':
        return 'number rows';
      case 'aggregate': {
        const name = node.streaming ? 'groups streaming' : 'groups';
        return `${name} [${this.list(node.keys)}] ${node.calls.map((call) => this.call(call)).join(', ')}`.trimEnd();
      }
      case 'join':
        return this.join(node);
      case 'sort':
        return `${node.limit === undefined ? 'sortx' : `top ${node.limit} by`} ${this.order(node.keys)}`;
      case 'limit':
        return [node.offset > 0 && `skip ${node.offset}`, Number.isFinite(node.count) && `fetch ${node.count}`]
          .filter(Boolean)
          .join(' ');
      case 'union':
        return node.mergeKeys ? `mergex ${this.order(node.mergeKeys)}` : 'conjx';
      case 'window': {
        const calls = node.calls.map((call) => this.call(call)).join(', ');
        return `window ${calls} by [${this.list(node.partition)}] order [${this.order(node.order)}]`;
      }
      case 'shared':
        return `stored ${node.name} [${this.list(node.columns)}]`;
      case 'recursive':
        return node.distinct ? 'recurse distinct' : 'recurse';
      case 'working':
        return 'rows of the last round';
    }
  }

  private join(node: Join): string {
    const name = node.method === 'merge' ? 'joinx' : node.method === 'position' ? 'pjoin' : 'join';
    const conditions = [
      ...node.keys.map(
        (key) => `${this.expr(key.left)} ${key.nullsMatch ? 'IS NOT DISTINCT FROM' : '='} ${this.expr(key.right)}`,
      ),
      ...[node.condition, ...(node.mark ? [node.mark.test] : [])]
        .filter((expr) => !isConstant(expr, true))
        .map((expr) => (expr.kind === 'or' ? this.operand(expr) : this.expr(expr))),
    ];
    const type = node.type.replace(/[A-Z]/, (letter) => ` ${letter.toLowerCase()}`);
    return `${name} ${type}${conditions.length > 0 ? ` on ${conditions.join(' AND ')}` : ''}`;
  }

  private call(call: AggregateCall | WindowCall): string {
    const args = call.args.length === 0 && call.name === 'count' ? '*' : this.list(call.args);
    return `${call.name}(${args})${isConstant(call.filter, true) ? '' : ` FILTER (${this.expr(call.filter)})`}`;
  }

  private order(keys: readonly SortKey[]): string {
    return keys
      .map((key) => `${this.expr(key.expr)}${key.descending ? ' DESC' : ''}${key.nullsFirst ? ' NULLS FIRST' : ''}`)
      .join(', ');
  }

  private named(expr: Expr, name: string): string {
    const written = this.expr(expr);
    return written === name || name === '?column?' ? written : `${written} AS ${name}`;
  }

  private list(exprs: readonly Expr[]): string {
    return exprs.map((expr) => this.expr(expr)).join(', ');
  }

  private literal(value: PlainValue, type: SqlType): string {
    if (value === null) return 'NULL';
    const text = printed(fromPlain(value), type, this.settings);
    return isNumeric(type) || type.kind === 'boolean' ? text : `'${text.replaceAll("'", "''")}'`;
  }

  private operand(expr: Expr): string {
    const infix = expr.kind === 'and' || expr.kind === 'or' || (expr.kind === 'call' && !/^[a-z]/.test(expr.name));
    return infix ? `(${this.expr(expr)})` : this.expr(expr);
  }

  private expr(expr: Expr): string {
    switch (expr.kind) {
      case 'column':
        return expr.name;
      case 'constant':
        return this.literal(expr.value, expr.type);
      case 'cast':
        return `${this.operand(expr.args[0])}::${typeName(expr.type)}`;
      case 'and':
      case 'or':
        return expr.args
          .map((arg) => (arg.kind === 'or' ? this.operand(arg) : this.expr(arg)))
          .join(` ${expr.kind.toUpperCase()} `);
      case 'in': {
        const values = expr.values.slice(0, LISTED_VALUES).map((value) => this.literal(value, expr.args[0].type));
        return `${this.operand(expr.args[0])} IN (${values.join(', ')}${expr.values.length > LISTED_VALUES ? ', …' : ''})`;
      }
      case 'case': {
        const word = (i: number): string => (i % 2 === 1 ? 'THEN' : i === expr.args.length - 1 ? 'ELSE' : 'WHEN');
        return `CASE ${expr.args.map((arg, i) => `${word(i)} ${this.expr(arg)}`).join(' ')} END`;
      }
      case 'call': {
        const symbol = OPERATOR_WORDS[expr.name] ?? expr.name;
        if (/^[a-z]/.test(symbol)) return `${symbol}(${this.list(expr.args)})`;
        const operands = expr.args.map((arg) => this.operand(arg));
        return operands.length === 1 ? `${symbol}${operands[0]}` : operands.join(` ${symbol} `);
      }
      default:
        return `${expr.kind}(${this.list(expr.args)})`;
    }
  }
}
