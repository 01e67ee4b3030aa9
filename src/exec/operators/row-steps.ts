import { type Column, conjuncts, type Expr, newColumn } from '../../plan/expressions.js';
import type { SqlType } from '../../values/types.js';
import { columnLoop, filterLoop } from '../codegen/loops.js';
import { Batch, Selector } from '../data/batch.js';
import { NumberVector, withRoom } from '../data/vectors.js';
import { type Context, defineSink, defineStep, type Stream, withStep } from '../pipeline.js';

// Steps that work on one row at a time and keep nothing.

const filterStep = defineStep(
  'filter',
  ({ predicate, columns }: { predicate: Expr; columns: readonly Column[] }, { settings }) => {
    const passing = filterLoop(predicate, columns, settings);
    const selector = new Selector();
    let rows: Int32Array | undefined;
    return (batch) => {
      rows = withRoom(rows, batch.count);
      const count = passing(batch, rows);
      return [count === batch.count ? batch : selector.take(batch, rows, count)];
    };
  },
  { isPure: true },
);

const MOST_SEPARATE_CONDITIONS = 8;

/** Each condition gets a loop of its own, which runs without branches over the rows that are left. */
export function filtered(stream: Stream, predicate: Expr): Stream {
  const parts = conjuncts(predicate);
  return (parts.length > MOST_SEPARATE_CONDITIONS ? [predicate] : parts).reduce(
    (current, part) => withStep(current, filterStep({ predicate: part, columns: stream.columns })),
    stream,
  );
}

interface ProjectSpec {
  readonly variants: readonly (readonly Expr[])[];
  readonly columns: readonly Column[];
}

function projector({ variants, columns }: ProjectSpec, { settings }: Context): (batch: Batch) => Iterable<Batch> {
  const loops = variants.map((exprs) => exprs.map((expr) => columnLoop(expr, columns, settings)));
  return function* (batch) {
    for (const variant of loops)
      yield new Batch(
        batch.count,
        variant.map((loop) => loop(batch)),
      );
  };
}

const projectStep = defineStep('project', projector, { keepsRows: true, isPure: true });
const expandStep = defineStep('expand', projector);

export function projected(stream: Stream, columns: readonly Column[], exprs: readonly Expr[] = columns): Stream {
  const isSame = (expr: Expr, i: number): boolean => expr.kind === 'column' && expr.id === stream.columns[i].id;
  if (exprs.length === stream.columns.length && exprs.every(isSame)) return { ...stream, columns };
  return withStep(stream, projectStep({ variants: [exprs], columns: stream.columns }), columns);
}

export function expanded(stream: Stream, columns: readonly Column[], variants: ProjectSpec['variants']): Stream {
  return withStep(stream, expandStep({ variants, columns: stream.columns }), columns);
}

/** The stream with a column for each expression, and where those columns are. */
export function withColumns(stream: Stream, exprs: readonly Expr[]): { stream: Stream; positions: number[] } {
  const columns = [...stream.columns];
  const all: Expr[] = [...columns];
  const positions = exprs.map((expr) => {
    const known = expr.kind === 'column' ? columns.findIndex(({ id }) => id === expr.id) : -1;
    if (known >= 0) return known;
    columns.push(newColumn('?column?', expr.type));
    return all.push(expr) - 1;
  });
  return { stream: projected(stream, columns, all), positions };
}

export function typesOf({ columns }: { columns: readonly Column[] }): SqlType[] {
  return columns.map(({ type }) => type);
}

const ROWS_PER_TASK = 2 ** 31;

/** Gives numbers that rise with the order of the rows, whichever threads take which tasks. */
export class RowNumbering {
  private task = -1;
  private next = 0;

  constructor(private readonly context: Context) {}

  /** The first of `count` numbers. */
  take(count: number): number {
    if (this.task !== this.context.taskIndex) {
      this.task = this.context.taskIndex;
      this.next = this.task * ROWS_PER_TASK;
    }
    this.next += count;
    return this.next - count;
  }
}

const ordinalStep = defineStep(
  'ordinal',
  (_: null, context) => {
    const numbering = new RowNumbering(context);
    const ordinals = new NumberVector();
    return (batch) => {
      const first = numbering.take(batch.count);
      ordinals.reset(batch.count);
      for (let i = 0; i < batch.count; i++) ordinals.values[i] = first + i;
      return [batch.plus(ordinals)];
    };
  },
  { keepsRows: true },
);

export function numbered(stream: Stream, column: Column): Stream {
  return withStep(stream, ordinalStep(null), [...stream.columns, column]);
}

/** Emits the number of rows of each task. */
export const countingSink = defineSink('count', (_: null, context) => {
  let rows = 0;
  return {
    push(batch) {
      rows += batch.count;
    },
    endTask() {
      context.emit(rows);
      rows = 0;
    },
  };
});
