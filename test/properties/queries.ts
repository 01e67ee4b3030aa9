import { Expressions } from './expressions.js';
import { TABLES } from './tables.js';

const sqlOf = (columns) => columns.map(({ sql }) => sql);
const KINDRED_TYPES = [
  ['small', 'wide', 'decimal'],
  ['date', 'timestamp', 'timestamptz'],
];
const UNORDERED_TYPES = ['boolean', 'bytea'];

/**
 * Random queries with one right answer: whatever depends on order is ordered by every column that could show it.
 * A query is `{ sql, types }`, and its columns are c0, c1 and so on. `outer` is the scope of the queries around it.
 */
export class Queries extends Expressions {
  names = 0;
  tables = TABLES.flatMap((table) => Array(table.rows > 0 ? 4 : 1).fill(table));

  statement() {
    const nesting = this.random.pick([0, 1, 1, 1, 2, 2]);
    const definitions = this.chance(0.2) ? this.several(1, 2, () => this.definition()) : [];
    const { sql, types } = this.query([], nesting);
    const prefix = definitions.length > 0 ? `WITH RECURSIVE ${definitions.join(', ')} ` : '';
    if (this.chance(0.7)) return { sql: prefix + sql, isOrdered: false };
    const rows = sql.includes('ORDER BY') ? `SELECT * FROM (${sql}) ordered` : sql;
    return { sql: `${prefix}${rows} ${this.orderByAll(types)}`, isOrdered: true };
  }

  name(prefix) {
    return `${prefix}${++this.names}`;
  }

  withDefinition(outer, nesting, wanted) {
    const { tables } = this;
    const definition = this.definition(outer);
    const { sql, types } = this.select(outer, nesting, wanted);
    this.tables = tables;
    return { sql: `SELECT * FROM (WITH RECURSIVE ${definition} ${sql}) defined`, types };
  }

  definition(outer = []) {
    const name = this.name('w');
    const { sql, types } = this.chance(0.4) ? this.recursion(name, outer) : this.query(outer, this.random.below(2));
    const table = { name, columns: types.map((type, i) => ({ name: `c${i}`, type })) };
    this.tables = [...this.tables, ...Array(10).fill(table)];
    return `${name} AS ${this.random.pick(['', '', 'MATERIALIZED '])}(${sql})`;
  }

  recursion(name, outer = []) {
    const [seed, other] = [this.table(), this.table()];
    const own = [{ sql: `${name}.c1`, type: 'small' }];
    const value = (scope) => `(${this.expression('small', [...scope, ...outer], 1)})::bigint`;
    const link = `${name}.c1 = ${this.leaf('small', other.scope)}`;
    const sql = `SELECT 0::bigint c0, ${value(seed.scope)} c1 FROM ${seed.sql} ${this.random.pick(['UNION', 'UNION ALL'])}
      SELECT ${name}.c0 + 1, ${value([...own, ...other.scope])}
      FROM ${name} ${this.random.pick(['JOIN', 'LEFT JOIN'])} ${other.sql} ON ${link} WHERE ${name}.c0 < 2`;
    return { sql, types: ['small', 'small'] };
  }

  /** `wanted` gives the types of the columns, where they matter. */
  query(outer, nesting, wanted = undefined) {
    if (this.chance(0.05)) return this.withDefinition(outer, nesting, wanted);
    const select = () => this.select(outer, nesting, wanted);
    const grouping = () => this.grouping(outer, nesting, wanted);
    return this.oneOf(
      select,
      select,
      select,
      grouping,
      grouping,
      () => this.windowed(outer, nesting, wanted),
      () => this.setOperation(outer, nesting, wanted),
      () => this.ordered(this.oneOf(select, select, grouping)),
    );
  }

  orderByAll(types) {
    return `ORDER BY ${this.shuffled(types.map((_, i) => this.sortKey(`${i + 1}`)))}`;
  }

  ordered({ sql, types }) {
    const range = this.random.pick(['', 'LIMIT 1', 'LIMIT 3', 'LIMIT 5 OFFSET 1', 'OFFSET 2', 'LIMIT 0', 'LIMIT 40']);
    return { sql: `${sql} ${this.orderByAll(types)} ${range}`, types };
  }

  output(scope, wanted, make) {
    const types = wanted ?? ['small', ...this.several(0, 3, () => this.typeIn(scope))];
    return { types, list: types.map((type, i) => `${make(type)} AS c${i}`).join(', ') };
  }

  select(outer, nesting, wanted) {
    const { sql, scope } = this.filtered(outer, nesting);
    const visible = this.chance(0.2) ? [...scope, ...outer] : scope;
    const { types, list } = this.output(scope, wanted, (type) =>
      this.expression(type, visible, this.random.below(3), this.chance(0.6) ? nesting : 0),
    );
    if (this.chance(0.9)) return { sql: `SELECT ${this.chance(0.15) ? 'DISTINCT ' : ''}${list} ${sql}`, types };
    const order = types.map((_, i) => this.sortKey(`c${i}`));
    const first = `SELECT DISTINCT ON (c0) * FROM (SELECT ${list} ${sql}) every ORDER BY ${order}`;
    return { sql: `SELECT * FROM (${first}) firsts`, types };
  }

  setOperation(outer, nesting, wanted) {
    const left = this.select(outer, nesting, wanted);
    const right = this.query(outer, nesting - 1, left.types);
    const operator = this.random.pick(['UNION', 'UNION', 'INTERSECT', 'EXCEPT']) + this.random.pick(['', ' ALL']);
    return { sql: `(${left.sql}) ${operator} (${right.sql})`, types: left.types };
  }

  grouping(outer, nesting, wanted, keyCount = this.random.below(3)) {
    const { sql, scope } = this.chance(0.2) ? this.sortedSource(outer, nesting) : this.filtered(outer, nesting);
    const keys = (this.chance(0.5) ? scope : this.shuffled(scope)).slice(0, keyCount);
    const names = sqlOf(keys);
    const sets = [
      `ROLLUP (${names})`,
      `CUBE (${names})`,
      `GROUPING SETS ((${names[0]}), (${names.at(-1)}), (), (${names}))`,
    ];
    const hasSets = keys.length > 0 && this.chance(0.2);
    const results = (type) => [
      ...keys,
      { type, sql: this.aggregate(type, scope, outer, nesting) },
      ...(hasSets ? [{ type: 'small', sql: `grouping(${names})::bigint` }] : []),
    ];
    const { types, list } = this.output(scope, wanted, (type) =>
      nesting > 0 && keys.length > 0 && this.chance(0.1)
        ? this.subquery(type, keys, nesting - 1)
        : this.expression(type, results(type), this.random.below(2)),
    );
    const groupBy = keys.length > 0 ? `GROUP BY ${hasSets ? this.random.pick(sets) : names}` : '';
    const having = this.chance(0.2) ? `HAVING ${this.expression('boolean', results('small'), 1)}` : '';
    return { sql: `SELECT ${list} ${sql} ${groupBy} ${having}`, types };
  }

  /** A value that reads the scope itself: an aggregate of outer columns alone would belong to the outer query. */
  argument(type, scope, outer, nesting) {
    const own = scope.filter((column) => column.type === type);
    if (own.length > 0 && this.chance(0.6)) return this.random.pick(own).sql;
    const value = () => this.expression(type, [...scope, ...outer], 1, nesting);
    return `CASE WHEN ${this.random.pick(scope).sql} IS NOT NULL THEN ${value()} END`;
  }

  /** Each takes the clauses that follow its closing bracket. */
  plainAggregates(type, argument) {
    const call =
      (name, of, cast = '') =>
      (clauses, distinct = '') =>
        `${name}(${distinct}${argument(of)})${clauses}${cast}`;
    const extremes = UNORDERED_TYPES.includes(type) ? [] : [call('min', type), call('max', type)];
    const own = {
      small: [
        (clauses) => `count(*)${clauses}`,
        call('count', 'text'),
        call('count', 'wide'),
        call('sum', 'small', '::bigint'),
      ],
      decimal: [call('sum', 'decimal')],
      double: [call('sum', 'double')],
      boolean: [call('bool_and', 'boolean'), call('bool_or', 'boolean')],
      bytea: [(clauses) => `(count(*)${clauses})::text::bytea`],
    };
    return [...extremes, ...(own[type] ?? [])];
  }

  filterClause(scope) {
    return this.chance(0.2) ? ` FILTER (WHERE ${this.expression('boolean', scope, 1)})` : '';
  }

  aggregate(type, scope, outer, nesting) {
    const argument = (of) => this.argument(of, scope, outer, this.chance(0.3) ? nesting : 0);
    const distinct = this.chance(0.25) ? 'DISTINCT ' : '';
    const clauses = this.filterClause(scope);
    if ((type === 'text' || type === 'list') && this.chance(0.6)) {
      const value = this.argument(type === 'text' ? 'text' : 'small', scope, outer, 0);
      const order = [...(distinct ? [] : [this.random.pick(scope).sql]), value].map((key) => this.sortKey(key));
      const call = type === 'text' ? `string_agg(${distinct}${value}, '-'` : `array_agg(${distinct}${value}`;
      return `${call} ORDER BY ${order})${clauses}`;
    }
    if (this.chance(0.1)) return `percentile_disc(0.5) WITHIN GROUP (ORDER BY ${argument(type)})${clauses}`;
    return this.random.pick(this.plainAggregates(type, argument))(clauses, distinct);
  }

  windowed(outer, nesting, wanted) {
    const { sql, scope } = this.chance(0.3)
      ? this.sortedSource(outer, nesting)
      : this.derived(this.select(outer, nesting - 1));
    const partition = () => (this.chance(0.6) ? `PARTITION BY ${this.leaf(this.typeIn(scope), scope)}` : '');
    // There is one total order, as two could number equal rows differently.
    const total = `${partition()} ORDER BY ${this.shuffled(sqlOf(scope)).map((key) => this.sortKey(key))}`;
    const byValue = () => `${partition()} ORDER BY ${this.sortKey(scope[0].sql)}`;
    const { types, list } = this.output(scope, wanted, (type) => {
      const argument = (of) => this.expression(of, [...scope, ...outer], this.random.below(2));
      const aggregate = (window) =>
        this.random.pick(this.plainAggregates(type, argument))(`${this.filterClause(scope)} OVER (${window})`);
      const anyFrame = () => `OVER (${total} ${this.frame(this.random.pick(['ROWS', 'GROUPS']))})`;
      const ranks = [
        () => `${this.random.pick(['row_number()', 'ntile(3)'])} OVER (${total})::bigint`,
        () => `${this.random.pick(['rank()', 'dense_rank()'])} OVER (${byValue()})`,
      ];
      return this.oneOf(
        () => this.leaf(type, scope),
        () => this.leaf(type, scope),
        () => aggregate(this.oneOf(partition, byValue)),
        () => aggregate(`${total} ${this.frame('ROWS')}`),
        () => aggregate(`${byValue()} ${this.frame(this.random.pick(['RANGE', 'GROUPS']))}`),
        () =>
          `${this.random.pick(['lag', 'lead'])}(${argument(type)}${this.random.pick(['', ', 2', `, -1, ${argument(type)}`])}) OVER (${total})`,
        () => `${this.random.pick(['first_value', 'last_value'])}(${argument(type)}) ${anyFrame()}`,
        () => `nth_value(${argument(type)}, 2) ${anyFrame()}`,
        ...(type === 'small' ? ranks : []),
        ...(type === 'text' ? [() => `string_agg(${argument(type)}, '-') ${anyFrame()}`] : []),
      );
    });
    return { sql: `SELECT ${list} ${sql.startsWith('FROM') ? '' : 'FROM '}${sql}`, types };
  }

  frame(unit) {
    const offset = () => this.random.below(4);
    const bounds = () => [
      'UNBOUNDED PRECEDING',
      `${offset()} PRECEDING`,
      'CURRENT ROW',
      `${offset()} FOLLOWING`,
      'UNBOUNDED FOLLOWING',
    ];
    const start = this.random.below(4);
    const end = Math.max(1, start + this.random.below(5 - start));
    const exclusion = this.chance(0.35) ? `EXCLUDE ${this.random.pick(['CURRENT ROW', 'GROUP', 'TIES'])}` : '';
    return `${unit} BETWEEN ${bounds()[start]} AND ${bounds()[end]} ${exclusion}`;
  }

  table() {
    const { name, columns } = this.random.pick(this.tables);
    const alias = this.name('t');
    return {
      sql: `${name} ${alias}`,
      scope: columns.map((column) => ({ sql: `${alias}.${column.name}`, type: column.type })),
    };
  }

  derived({ sql, types }) {
    const alias = this.name('t');
    return { sql: `(${sql}) ${alias}`, scope: types.map((type, i) => ({ sql: `${alias}.c${i}`, type })) };
  }

  sortedTable(outer, nesting) {
    const { sql, types } = this.select(outer, nesting - 1);
    const keys = types.slice(0, 2).map((_, i) => (this.chance(0.7) ? `${i + 1}` : this.sortKey(`${i + 1}`)));
    return this.derived({ sql: `${sql} ORDER BY ${keys}`, types });
  }

  /** Ordered inputs, for which the planner picks merge joins, streaming groups and windows with no sort. */
  sortedSource(outer, nesting) {
    const left = this.sortedTable(outer, nesting);
    if (this.chance(0.5)) return { ...left, sql: `FROM ${left.sql}` };
    const right = this.sortedTable(outer, nesting);
    const type = this.random.pick(['', 'LEFT', 'RIGHT', 'FULL']);
    const sql = `FROM ${left.sql} ${type} JOIN ${right.sql} ON ${left.scope[0].sql} = ${right.scope[0].sql}`;
    return { sql, scope: [...left.scope, ...right.scope] };
  }

  item(outer, nesting) {
    return nesting > 0 && this.chance(0.3) ? this.derived(this.query(outer, nesting - 1)) : this.table();
  }

  /** A condition between two scopes. */
  link(left, right, operator = this.chance(0.65) ? '=' : this.operator()) {
    const shared = left.filter(({ type }) => right.some((column) => column.type === type));
    if (shared.length === 0) return 'true';
    const { sql, type } = this.random.pick(shared);
    const comparable = this.chance(0.2) ? (KINDRED_TYPES.find((types) => types.includes(type)) ?? [type]) : [type];
    const other = this.random.pick(right.filter((column) => comparable.includes(column.type))).sql;
    return `${sql} ${operator} ${this.chance(0.15) ? `coalesce(${other}, ${this.leaf(type, right)})` : other}`;
  }

  joined(left, outer, nesting) {
    const on = (type, right, sql = right.sql) => {
      const scope = [...left.scope, ...right.scope];
      const link = this.link(left.scope, right.scope, type === 'FULL' ? '=' : undefined);
      const connective = type === 'FULL' || this.chance(0.8) ? 'AND' : 'OR';
      const more = this.chance(0.35)
        ? `${connective} ${this.expression('boolean', [...scope, ...outer], 1, type !== 'FULL' && this.chance(0.3) ? nesting : 0)}`
        : '';
      return {
        sql: `${left.sql} ${type} JOIN ${sql} ON ${sql !== right.sql && this.chance(0.6) ? 'true' : link} ${more}`,
        scope,
      };
    };
    if (nesting > 0 && this.chance(0.25)) {
      const right = this.derived(this.query([...left.scope, ...outer], nesting - 1));
      return on(this.random.pick(['', 'LEFT']), right, `LATERAL ${right.sql}`);
    }
    if (this.chance(0.08)) {
      const alias = this.name('t');
      const call = this.oneOf(
        () => `unnest(${this.expression('list', left.scope, 1)})`,
        () => `generate_series(1, least(${this.leaf('small', left.scope)}, 3))`,
      );
      const right = { sql: `${call} ${alias}(x)`, scope: [{ sql: `${alias}.x`, type: 'small' }] };
      return on(this.random.pick(['', 'LEFT']), right, `LATERAL ${right.sql}`);
    }
    return on(this.random.pick(['', '', 'LEFT', 'LEFT', 'RIGHT', 'FULL']), this.item(outer, nesting));
  }

  using() {
    const [left, right] = [this.random.pick(TABLES), this.random.pick(TABLES)];
    const type = this.random.pick(['', 'LEFT', 'RIGHT', 'FULL']);
    const joined = `${left.name} x ${type} JOIN ${right.name} y USING (${this.random.pick(['k', 'k, s'])})`;
    const sql = `SELECT k c0, x.k c1, y.n c2, y.s c3 FROM ${joined}`;
    return this.derived({ sql, types: ['small', 'small', 'small', 'text'] });
  }

  filtered(outer, nesting) {
    if (nesting >= 0 && this.chance(0.06)) return this.sortedSource(outer, nesting);
    let source = this.chance(0.04) ? this.using() : this.item(outer, nesting);
    for (let joins = this.random.pick(nesting < 0 ? [0] : [0, 0, 0, 1, 1, 2]); joins > 0; joins--) {
      source = this.joined(source, outer, nesting);
    }
    const conditions = [
      ...(outer.length > 0 && this.chance(0.75) ? [this.link(source.scope, outer)] : []),
      ...(this.chance(0.5)
        ? [this.expression('boolean', [...source.scope, ...outer], this.random.below(3), nesting)]
        : []),
    ];
    const where = conditions.length > 0 ? ` WHERE ${conditions.join(this.chance(0.85) ? ' AND ' : ' OR ')}` : '';
    return { sql: `FROM ${source.sql}${where}`, scope: source.scope };
  }

  subquery(type, scope, nesting) {
    const outer = this.chance(0.8) ? scope : [];
    const scalar = () =>
      this.oneOf(
        () => {
          const source = this.filtered(outer, nesting);
          return `(SELECT ${this.aggregate(type, source.scope, outer, nesting)} ${source.sql})`;
        },
        () =>
          `(SELECT * FROM (${this.query(outer, nesting, [type]).sql}) candidates ORDER BY ${this.sortKey('1')} LIMIT 1)`,
      );
    if (type !== 'boolean') return scalar();
    const compared = (operator, types = [this.typeIn(scope)]) =>
      `((${types.map((each) => this.expression(each, scope, 0))}) ${operator} (${this.query(outer, nesting, types).sql}))`;
    return this.oneOf(
      scalar,
      () => `EXISTS (${this.query(outer, nesting).sql})`,
      () => `(NOT EXISTS (${this.query(outer, nesting).sql}))`,
      () => compared('IN'),
      () => compared('NOT IN'),
      () => compared(this.random.pick(['IN', 'NOT IN']), ['small', this.typeIn(scope)]),
      () => compared(`${this.inequality()} ${this.random.pick(['ANY', 'ALL'])}`),
    );
  }
}
