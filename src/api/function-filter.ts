import type { Chunk, RowSpool } from '../drivers/memory/row-spool.js';
import { rowSize } from '../exec/data/rows.js';
import { RowList } from '../exec/operators/merge/pairs.js';
import { copyParcel } from '../exec/operators/parcels.js';
import { constant, newColumn } from '../plan/expressions.js';
import { extend, type Relation } from '../plan/relations.js';
import type { View } from '../translate/binding/binder.js';
import type { Bound, ScopeColumn } from '../translate/binding/scope.js';
import { resultOf, shownColumns } from '../translate/cursors/single-input.js';
import { unsupported } from '../values/errors.js';
import { Bytes } from '../values/text.js';
import type { Engine } from './engine.js';
import { LazySource } from './lazy-source.js';
import type { QueryOptions } from './options.js';
import { bindSpool, queryOf, type Recipe } from './recipe.js';
import type { ResultReader, Row } from './result-reader.js';
import { chunksOf, feeding, NO_ROWS, spoolOf } from './stages.js';
import type { Task } from './statements.js';

/** Keeps the encoded rows that a function accepts, so that their values and types stay exactly as they were. */
class FunctionFilter {
  readonly spool: RowSpool;
  /** The input's columns that `*` leaves out. Only those that a scan asks for are read, since `_line` takes a survey. */
  private others: readonly ScopeColumn[] = [];
  private readonly carried = new Set<number>();
  private hasBegun = false;

  constructor(
    engine: Engine,
    private readonly input: Recipe,
    private readonly accepts: (row: Row) => unknown,
    open: (task: Task) => ResultReader,
  ) {
    const task: Task = async ({ binding }) => this.carrying(input.view(binding));
    this.spool = spoolOf(
      engine,
      chunksOf(
        () => open(task),
        (reader) => this.step(reader),
      ),
      'where',
      "a function's rows",
    );
  }

  readonly view: View = (binding) => {
    const bound = this.input.view(binding);
    const shown = shownColumns(bound);
    this.others = bound.columns.filter((each) => !shown.includes(each));
    const all = [...this.others, ...shown];
    const expected = all.map(({ column: { id, name, type } }) => ({
      name,
      type,
      isWide: binding.fields.get(id)?.isWide,
    }));
    const { relation, columns } = bindSpool(binding, this.spool, expected, (fields) => this.demand(fields));
    const described = columns.map(({ column }, i) => ({ ...(all[i]?.column.name === column.name && all[i]), column }));
    return { relation, columns: [...described.slice(this.others.length), ...described.slice(0, this.others.length)] };
  };

  close(): Promise<void> {
    return this.spool.close();
  }

  private demand(fields: readonly number[]): void {
    for (const field of fields.filter((each) => each < this.others.length && !this.carried.has(each))) {
      if (this.hasBegun)
        throw unsupported(`reading ${this.others[field].column.name} from rows that a function has begun to filter`, {
          hint: 'Select it before where.',
        });
      this.carried.add(field);
    }
  }

  private carrying(bound: Bound): Relation {
    const shown = shownColumns(bound);
    const others = bound.columns.filter((each) => !shown.includes(each)).map(({ column }) => column);
    const columns = others.map(({ type }) => newColumn('?column?', type));
    const exprs = others.map((column, i) => (this.carried.has(i) ? column : constant(null, column.type)));
    this.hasBegun = true;
    return resultOf({ ...bound, relation: extend(bound.relation, columns, exprs) }, [
      ...columns.map((column) => ({ column })),
      ...shown,
    ]);
  }

  private async step(reader: ResultReader): Promise<Chunk | undefined> {
    const ahead = await reader.peek();
    if (!ahead && this.spool.fields) return undefined;
    const skipped = this.others.length;
    const parcel = ahead ? copyParcel(ahead) : NO_ROWS;
    const rows = (await reader.fetch(parcel.rows, skipped)) as Row[];
    const [bytes, kept] = [Bytes.over(parcel.data), new RowList()];
    for (let i = 0, at = 0; i < rows.length; i++, at += rowSize(bytes, at)) {
      const verdict = this.accepts.call(undefined, rows[i]);
      if (verdict instanceof Promise ? await verdict : verdict) kept.add(bytes, at);
    }
    const fields = reader.fields.map((field, i) =>
      i < skipped ? { ...field, name: this.others[i].column.name } : field,
    );
    return { fields, parcel: kept.take() };
  }
}

export function filteredRecipe(
  engine: Engine,
  input: Recipe,
  options: QueryOptions,
  accepts: (row: Row) => unknown,
): Recipe {
  const source: LazySource<FunctionFilter> = new LazySource(
    engine,
    () => new FunctionFilter(engine, input, accepts, (task) => feeding(source, engine, task, options)),
  );
  return { view: (binding) => source.use(queryOf(binding)).view(binding), sources: [source, ...input.sources] };
}
