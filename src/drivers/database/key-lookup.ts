import type { Operation } from '../../exec/operation.js';
import type { KeyFilter } from '../../exec/operators/join/key-filter.js';
import { distinctKeys } from '../../exec/operators/join/lookup.js';
import { decodeValues, parcelsOf } from '../../exec/operators/parcels.js';
import { consumeStored, type Stored } from '../../exec/operators/storage.js';
import type { Column } from '../../plan/expressions.js';
import type { Value } from '../../values/types.js';
import { accepts } from './expressions.js';
import type { Select } from './select.js';
import type { Dialect, Term } from './server.js';
import { joined, raw, type Sql, sql } from './sql.js';

/** With more, MySQL gives up on the index or refuses the packet. */
const BATCH_KEYS = 10_000;
const BATCH_BYTES = 1 << 19;
/** Looking a key up costs about as much as reading this many rows. */
const ROWS_PER_KEY = 8;
/** Counting the keys of a side this much larger than the table would cost more than it could save. */
const MOST_ROWS_TO_COUNT = 50;

interface KeySet {
  readonly term: Term;
  readonly keys: Stored;
  readonly count: number;
  readonly batches: number;
}

/** The statements that fetch only the rows with a join's keys. */
export interface Lookup {
  readonly keys: number;
  selects(): AsyncIterable<Select>;
}

/** Undefined where the real number of keys makes it better to read all `rows` of the query. */
export async function planLookup(
  operation: Operation,
  dialect: Dialect,
  query: { select: Select; columns: readonly Column[]; rows: number },
  filters: readonly KeyFilter[],
): Promise<Lookup | undefined> {
  const { select, columns, rows } = query;
  if (select.range) return undefined;
  const sets: KeySet[] = [];
  for (const filter of filters) {
    const term = select.terms[columns.findIndex(({ id }) => id === filter.column.id)];
    // Of a grouped query, only the keys can be tested before grouping.
    const canTest = term?.value && (!select.groupBy || select.groupBy.includes(term.value));
    if (!canTest || filter.rows > MOST_ROWS_TO_COUNT * rows) continue;
    const keys = await distinctKeys(operation, filter);
    const [{ rows: count, bytes }] = keys.parts;
    const batches = Math.ceil(Math.max(count / BATCH_KEYS, bytes / BATCH_BYTES));
    // Without an index each batch would read the whole table, and batches would break an order.
    const canBatch = term.bare?.isIndexed && select.orderBy.length === 0;
    if (count * ROWS_PER_KEY <= rows && (batches <= 1 || canBatch)) sets.push({ term, keys, count, batches });
    else await keys.resource.release();
  }
  if (sets.length === 0) return undefined;

  // One column goes in batches. The other columns of a composite key narrow each batch, if their keys fit in it.
  const [leading, ...others] = sets.toSorted((a, b) => b.batches - a.batches || b.count - a.count);
  async function* selects(): AsyncGenerator<Select> {
    const where = [...select.where];
    for (const set of others.filter(({ batches }) => batches <= 1)) {
      const { value: test } = await tests(operation, dialect, set).next();
      if (!test) return;
      where.push(test);
    }
    for await (const test of tests(operation, dialect, leading)) yield { ...select, where: [...where, test] };
  }
  return { keys: leading.count, selects };
}

/** A condition for each batch of keys. No row meets two of them. */
async function* tests(operation: Operation, dialect: Dialect, set: KeySet): AsyncGenerator<Sql, undefined> {
  const { term, keys, count, batches } = set;
  const size = Math.ceil(count / batches);
  let batch = new KeyBatch(dialect, term);
  for await (const parcel of parcelsOf(operation, consumeStored(keys))) {
    for (const [key] of decodeValues(keys.types, parcel)) {
      if (batch.size === size) {
        yield batch.test();
        batch = new KeyBatch(dialect, term);
      }
      batch.add(key);
    }
  }
  if (batch.size > 0) yield batch.test();
}

class KeyBatch {
  private readonly accepted: string[] = [];
  private readonly others: string[] = [];

  constructor(
    private readonly dialect: Dialect,
    private readonly term: Term,
  ) {}

  get size(): number {
    return this.accepted.length + this.others.length;
  }

  /** A key that the column cannot hold is left out. */
  add(key: Value): void {
    const { bare, type } = this.term;
    const literal = this.dialect.literal(key, type);
    if (literal === undefined) return;
    if (bare && accepts(bare, key)) this.accepted.push(literal);
    else if (!bare?.holdsOnlyAccepted) this.others.push(literal);
  }

  test(): Sql {
    const { bare, value } = this.term;
    const among = (operand: Sql, literals: readonly string[]): Sql => sql`${operand} in (${raw(literals.join(', '))})`;
    const parts = this.others.length > 0 ? [among(value as Sql, this.others)] : [];
    if (bare && this.accepted.length > 0) {
      const found = among(bare.sql, this.accepted);
      // Where 'a' finds 'A', the row would come again with the batch that has 'A'.
      parts.push(bare.isExact ? found : sql`${found} and ${among(value as Sql, this.accepted)}`);
    }
    return sql`(${joined(parts, ' or ')})`;
  }
}
