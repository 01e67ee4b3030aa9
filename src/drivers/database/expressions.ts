import { type Call, type Column, type Expr, fromPlain, isCall, type PlainValue } from '../../plan/expressions.js';
import type { AggregateCall, SortKey } from '../../plan/relations.js';
import { referencedColumns } from '../../plan/traversal.js';
import { isTrimmed } from '../../values/coercion.js';
import { isExact, type SqlType, scaleOf, TEXT, type TypeKind, type Value } from '../../values/types.js';
import type { Bare, Dialect, Term } from './server.js';
import { joined, raw, type Sql, sql } from './sql.js';

const ORDERINGS = ['<', '<=', '>', '>='];
const LACKS_EXTREMES: readonly TypeKind[] = ['boolean', 'bytea'];

function allOrNone<T>(items: readonly (T | undefined)[]): T[] | undefined {
  return items.includes(undefined) ? undefined : (items as T[]);
}

/** Both servers compare exact numbers of any scale by value, so such a cast need not be sent. */
function withoutWidening(expr: Expr): Expr {
  if (expr.kind !== 'cast' || expr.type.kind !== 'decimal') return expr;
  const [{ type }] = expr.args;
  return isExact(type) && scaleOf(type) <= expr.type.scale ? withoutWidening(expr.args[0]) : expr;
}

export function accepts(bare: Bare, value: Value): boolean {
  return value === null || !bare.accepts || bare.accepts.test(String(value));
}

/** Writes expressions for a server. Each method gives undefined where the server's answer could differ from Sluice's. */
export class ExpressionPrinter {
  private readonly terms: ReadonlyMap<number, Term>;

  constructor(
    private readonly dialect: Dialect,
    columns: readonly Column[],
    terms: readonly Term[],
  ) {
    this.terms = new Map(columns.map(({ id }, i) => [id, terms[i]]));
  }

  /** What to send for a condition. Unless `isExact`, it lets through too many rows. */
  condition(expr: Expr): { parts: Sql[]; isExact: boolean } {
    const exact = this.value(expr);
    const hint = exact && !this.needsHint(expr) ? undefined : this.hint(expr);
    return { parts: [hint, exact].filter((part) => part !== undefined), isExact: exact !== undefined };
  }

  term(expr: Expr, name: string): Term | undefined {
    if (expr.kind === 'column') return this.terms.get(expr.id);
    // A number in GROUP BY or ORDER BY would be a position.
    const value = expr.kind === 'constant' ? undefined : this.value(expr);
    if (!value) return undefined;
    return {
      name,
      type: expr.type,
      output: value,
      value,
      isComputed: true,
      isLong: this.isLong(expr),
      origins: this.origins([expr]),
    };
  }

  sortKey({ expr, descending, nullsFirst }: SortKey): Sql | undefined {
    const term = this.term(expr, '');
    if (!term?.value || term.isLong) return undefined;
    const direction = raw(descending ? 'desc' : 'asc');
    return term.isRequired ? sql`${term.value} ${direction}` : this.dialect.sortKey(term.value, direction, nullsFirst);
  }

  aggregate({ name, args: [arg], filter, column, distinct, order }: AggregateCall): Term | undefined {
    const isExtreme = (name === 'min' || name === 'max') && !LACKS_EXTREMES.includes(arg.type.kind);
    if (distinct || order.length > 0 || !(name === 'count' || isExtreme || (name === 'sum' && isExact(arg.type))))
      return undefined;
    const isFiltered = filter.kind !== 'constant' || filter.value !== true;
    const operand = !arg ? raw(isFiltered ? 1 : '*') : name === 'count' ? this.presence(arg) : this.value(arg);
    const test = this.value(filter);
    if (!operand || !test) return undefined;
    const value = sql`${raw(name)}(${isFiltered ? sql`case when ${test} then ${operand} end` : operand})`;
    const isLong = isExtreme && this.isLong(arg);
    return {
      name: column.name,
      type: column.type,
      output: value,
      value,
      isLong,
      origins: this.origins(arg ? [arg] : []),
      isRequired: name === 'count',
    };
  }

  /** Whether the server can find a column's rows by an index. */
  isIndexed(expr: Expr, other: Expr): boolean {
    const [bare, otherBare] = [this.bare(expr), this.bare(other)];
    return bare?.isIndexed === true && bare.family === otherBare?.family;
  }

  private value(given: Expr): Sql | undefined {
    const expr = withoutWidening(given);
    switch (expr.kind) {
      case 'column':
        return this.terms.get(expr.id)?.value;
      case 'constant':
        return this.exactLiterals([expr.value], expr.type);
      case 'call':
        return this.call(expr);
      case 'in': {
        const isBare = this.bare(expr.args[0])?.isExact;
        const operand = this.value(expr.args[0]);
        const list = this.exactLiterals(expr.values, expr.args[0].type);
        return (isBare && this.hint(expr)) || (operand && list && sql`(${operand} in (${list}))`);
      }
      case 'and':
      case 'or': {
        const args = this.values(expr.args);
        return args && sql`(${joined(args, ` ${expr.kind} `)})`;
      }
      case 'coalesce': {
        const args = this.values(expr.args);
        return args && sql`coalesce(${joined(args)})`;
      }
      case 'case': {
        const args = this.values(expr.args);
        const word = (i: number): Sql => raw(i % 2 === 1 ? 'then' : i === expr.args.length - 1 ? 'else' : 'when');
        const parts = args?.map((arg, i) => sql`${word(i)} ${arg}`);
        return parts && sql`(case ${joined(parts, ' ')} end)`;
      }
      default:
        return undefined;
    }
  }

  private call(call: Call): Sql | undefined {
    const { name, args, type } = call;
    if (name === 'is_null') {
      const operand = this.presence(args[0]);
      return operand && sql`(${operand} is null)`;
    }
    if (name === '=' && this.isExactBare(call)) return this.hint(call);
    const [a, b] = this.values(args) ?? [];
    if (!a) return undefined;
    if (name === '=' || name === '<>' || ORDERINGS.includes(name)) return sql`(${a} ${raw(name)} ${b})`;
    switch (name) {
      case 'not':
        return sql`(not ${a})`;
      case 'is_distinct_from':
        return sql`(not ${this.dialect.same(a, b)})`;
      case '~~':
      case '!~~': {
        const pattern = this.pattern(call);
        const matches = pattern === undefined ? undefined : this.dialect.like(a, pattern, true);
        return matches && name === '!~~' ? sql`(not ${matches})` : matches;
      }
      case '+':
      case '-':
      case '*': {
        // A product of numbers with no declared scale is rounded here.
        const isSame = b && args.every((arg) => isExact(arg.type)) && !(name === '*' && isTrimmed(type));
        const [x, y] = isSame ? [a, b].map((arg, i) => this.dialect.widened(arg, args[i].type)) : [];
        return x && y && this.dialect.widened(a, type) && sql`(${x} ${raw(name)} ${y})`;
      }
      default:
        return undefined;
    }
  }

  /** A condition on bare columns that holds wherever this one does, so that the server can use an index. */
  private hint(expr: Expr): Sql | undefined {
    if (expr.kind === 'and' || expr.kind === 'or') {
      const hints = expr.args.map((arg) => this.hint(arg) ?? this.value(arg));
      const parts = expr.kind === 'or' ? allOrNone(hints) : hints.filter((hint) => hint !== undefined);
      return parts?.length ? sql`(${joined(parts, ` ${expr.kind} `)})` : undefined;
    }
    if (expr.kind === 'in') {
      const bare = this.bare(expr.args[0]);
      const list = bare && this.bareLiterals(bare, expr.values, expr.args[0].type);
      return bare && list && sql`(${bare.sql} in (${list}))`;
    }
    if (expr.kind !== 'call') return undefined;
    if (expr.name === '~~') {
      const [bare, pattern] = [this.bare(expr.args[0]), this.pattern(expr)];
      if (!bare?.takesPatterns || pattern === undefined || bare.accepts?.test(pattern) === false) return undefined;
      return /^[%_]/.test(pattern) ? undefined : this.dialect.like(bare.sql, pattern, false);
    }
    if (expr.name !== '=' && !ORDERINGS.includes(expr.name)) return undefined;
    const bare = this.bare(expr.args[0]) ?? this.bare(expr.args[1]);
    if (!bare || (expr.name !== '=' && !bare.isOrdered)) return undefined;
    const [a, b] = expr.args.map((arg) => {
      if (arg.kind === 'constant') return this.bareLiterals(bare, [arg.value], arg.type);
      return this.bare(arg)?.family === bare.family ? this.bare(arg)?.sql : undefined;
    });
    return a && b && sql`(${a} ${raw(expr.name)} ${b})`;
  }

  /** Whether the exact form hides a column from its index. */
  private needsHint(expr: Expr): boolean {
    if (expr.kind === 'and' || expr.kind === 'or') return expr.args.some((arg) => this.needsHint(arg));
    const bares = 'args' in expr ? expr.args.flatMap((arg) => this.bare(arg) ?? []) : [];
    return bares.some((bare) => !bare.isExact || isCall(expr, '~~'));
  }

  private isExactBare(equality: Call): boolean {
    const isExactSide = (arg: Expr): boolean => arg.kind === 'constant' || this.bare(arg)?.isExact === true;
    return equality.args.every(isExactSide) && this.hint(equality) !== undefined;
  }

  private bare(given: Expr): Bare | undefined {
    const expr = withoutWidening(given);
    return expr.kind === 'column' ? this.terms.get(expr.id)?.bare : undefined;
  }

  /** Something that is NULL just when the expression is. */
  private presence(expr: Expr): Sql | undefined {
    const term = expr.kind === 'column' ? this.terms.get(expr.id) : undefined;
    return term?.bare?.isExact ? term.bare.sql : this.value(expr);
  }

  private origins(exprs: readonly Expr[]): string[] {
    const terms = referencedColumns(exprs).flatMap(({ id }) => this.terms.get(id) ?? []);
    return terms.flatMap(({ name, origins }) => origins ?? name);
  }

  private isLong(expr: Expr): boolean {
    if (expr.type.kind !== 'text' && expr.type.kind !== 'bytea') return false;
    if (expr.kind === 'constant') return String(expr.value).length > 255;
    if (expr.kind === 'column') return this.terms.get(expr.id)?.isLong === true;
    return expr.args.some((arg) => this.isLong(arg));
  }

  /** A constant pattern without escapes. */
  private pattern({ args }: Call): string | undefined {
    if (args.length !== 2 || args[0].type.kind !== 'text') return undefined;
    const value = args[1].kind === 'constant' ? fromPlain(args[1].value) : null;
    const isPlain = value !== null && this.dialect.literal(value, TEXT) && !String(value).includes('\\');
    return isPlain ? String(value) : undefined;
  }

  private values(exprs: readonly Expr[]): Sql[] | undefined {
    return allOrNone(exprs.map((expr) => this.value(expr)));
  }

  private literals(values: readonly PlainValue[], type: SqlType): Sql[] | undefined {
    if (values.length === 0) return undefined;
    return allOrNone(values.map((value) => this.dialect.literal(fromPlain(value), type)))?.map(raw);
  }

  private exactLiterals(values: readonly PlainValue[], type: SqlType): Sql | undefined {
    const literals = this.literals(values, type);
    return literals && joined(type.kind === 'text' ? literals.map(this.dialect.exactText) : literals);
  }

  private bareLiterals(bare: Bare, values: readonly PlainValue[], type: SqlType): Sql | undefined {
    const literals = values.every((value) => accepts(bare, fromPlain(value))) ? this.literals(values, type) : undefined;
    return literals && joined(literals);
  }
}
