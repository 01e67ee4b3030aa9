import { literal, TYPES } from './tables.js';

// A scope is a list of `{ sql, type }`. Text between « and » spells out a departure, and only the oracle sees it.

export const forSluice = (sql) => sql.replace(/«.*?»/g, '');
export const forOracle = (sql) => sql.replace(/[«»]/g, '');

const COMPARISONS = ['=', '=', '<>', '<', '<=', '>', '>='];

/** `{type}` stands for an expression of that type. None of these fails on any row. */
const TEMPLATES = {
  small: [
    '({small} + {small})',
    '({small} - {small})',
    '({small} * {small} % 5)',
    '(- {small})',
    'abs({small})',
    'length({text})::bigint',
    '({wide} % 3)',
    '({small} % nullif({small}, 0))',
    '{boolean}::int::bigint',
    'extract(day FROM {date})::bigint',
  ],
  wide: ['({wide} + {small})', '(- {wide})', '({wide} - {wide})', '{small}'],
  decimal: ['({decimal} + {decimal})', '({decimal} * {small})', '({wide} + 0.5)'],
  double: ['({double} + {double})', '({small}«::float8» / 4)', '{small}::float8', 'abs({double})'],
  text: [
    '({text} || {text})',
    'upper(left({text}, 1))',
    'substr({text}, 2)',
    '{wide}::text',
    'concat({text}, {small})',
    "replace({text}, 'a', 'é')",
  ],
  boolean: [
    '({boolean} AND {boolean})',
    '({boolean} OR {boolean})',
    '({boolean} OR {boolean})',
    '(NOT {boolean})',
    '({boolean} IS NOT TRUE)',
    '({boolean} IS FALSE)',
    '({small} BETWEEN {small} AND {small})',
    '({small} IN (1, 2, 7))',
    '({small} NOT IN (0, {small}))',
    "({text} IN ('a', '', 'é', NULL))",
    "({text} LIKE 'a%')",
    "({text} NOT LIKE '%_b')",
    '({wide} = {decimal})',
    '({small} = {decimal})',
    '({small} < {double})',
    '({date} <= {timestamp})',
  ],
  date: ['({date} + {small}::int)', '{timestamp}::date'],
  timestamp: ["date_trunc('hour', {timestamp})", '{date}::timestamp'],
};

/** DuckDB means something else by these. */
const POSTGRES_TEMPLATES = {
  decimal: ['round({decimal}, 1)', '{small}::numeric(38,1)'],
  timestamp: ['({timestamp} + {interval})'],
  small: ['cardinality({list})::bigint', '({list})[2]'],
  boolean: [
    '(({small}, {text}) < ({small}, {text}))',
    '({small} = ANY (({list})::bigint[]))',
    '({small} <> ALL (({list})::bigint[]))',
  ],
  list: ['ARRAY[{small}, {small}]::bigint[]', '({list} || {small})'],
};

/** Random typed expressions. */
export class Expressions {
  constructor(random, { portable = false } = {}) {
    this.random = random;
    this.templates = (type) => [...(TEMPLATES[type] ?? []), ...((!portable && POSTGRES_TEMPLATES[type]) || [])];
  }

  chance(share) {
    return this.random.next() < share;
  }

  oneOf(...makers) {
    return this.random.pick(makers)();
  }

  several(least, most, make) {
    return Array.from({ length: least + this.random.below(most - least + 1) }, (_, i) => make(i));
  }

  typeIn(scope) {
    return this.chance(0.3) ? 'small' : this.random.pick(scope).type;
  }

  leaf(type, scope) {
    const fitting = scope.filter((column) => column.type === type);
    if (fitting.length > 0 && this.chance(0.9)) return this.random.pick(fitting).sql;
    return literal(type, this.chance(0.1) ? null : this.random.pick(TYPES[type].values));
  }

  /** `depth` bounds the nesting of operators, and `nesting` that of subqueries. */
  expression(type, scope, depth, nesting = 0) {
    if (nesting > 0 && this.chance(type === 'boolean' ? 0.4 : 0.15)) return this.subquery(type, scope, nesting - 1);
    if (type === 'boolean' && this.chance(depth > 0 ? 0.4 : 0.9)) return this.comparison(scope, depth - 1, nesting);
    if (depth <= 0 || this.chance(0.35)) return this.leaf(type, scope);
    const templates = this.templates(type);
    const general = [
      `CASE WHEN {boolean} THEN {${type}} ELSE {${type}} END`,
      `CASE {small} WHEN 1 THEN {${type}} WHEN {small} THEN {${type}} END`,
      `coalesce({${type}}, {${type}})`,
      `nullif({${type}}, {${type}})`,
      `greatest({${type}}, {${type}})`,
    ];
    const template = this.random.pick(templates.length > 0 && this.chance(0.7) ? templates : general);
    return template.replace(/\{(\w+)\}/g, (_, inner) => this.expression(inner, scope, depth - 1, nesting));
  }

  comparison(scope, depth, nesting) {
    const type = this.typeIn(scope);
    const operand = () => (depth < 0 ? this.leaf(type, scope) : this.expression(type, scope, depth, nesting));
    if (this.chance(0.2)) return `(${operand()} IS ${this.random.pick(['', 'NOT ', 'NOT '])}NULL)`;
    return `(${operand()} ${this.operator()} ${operand()})`;
  }

  operator() {
    return this.chance(0.15) ? this.random.pick(['IS DISTINCT FROM', 'IS NOT DISTINCT FROM']) : this.inequality();
  }

  inequality() {
    return this.random.pick(COMPARISONS);
  }

  sortKey(sql) {
    return sql + this.random.pick(['', '', '', ' DESC« NULLS LAST»', ' NULLS FIRST', ' DESC NULLS FIRST']);
  }

  shuffled(items) {
    return items
      .map((item) => [this.random.next(), item])
      .sort(([a], [b]) => a - b)
      .map(([, item]) => item);
  }
}
