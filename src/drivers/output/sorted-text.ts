import type { Operation } from '../../exec/operation.js';
import { projected } from '../../exec/operators/row-steps.js';
import { sorted } from '../../exec/operators/sort/sortx.js';
import { type Parcel, type Stream, withStep } from '../../exec/pipeline.js';
import { newColumn } from '../../plan/expressions.js';
import type { Relation, Sort } from '../../plan/relations.js';
import { referencedColumns } from '../../plan/traversal.js';
import { BYTEA } from '../../values/types.js';
import { type OutputSpec, printedSink, printStep } from './text-formats.js';

/** The full sort that a plan ends with, if nothing follows it but a choice of columns. */
export function finalSort(plan: Relation): Sort | undefined {
  const onlyChooses =
    plan.kind === 'project' && plan.exprs.every((expr, i) => expr.kind === 'column' && expr.id === plan.columns[i].id);
  if (onlyChooses) return finalSort(plan.input);
  return plan.kind === 'sort' && plan.limit === undefined ? plan : undefined;
}

/** Prints the rows before they are sorted, while they are in the cache, so that the sort moves one field and not each column. */
export async function* sortedText(
  operation: Operation,
  input: Stream,
  { keys }: Sort,
  output: OutputSpec,
): AsyncGenerator<Parcel> {
  const text = newColumn('text', BYTEA);
  const printed = withStep(input, printStep({ output, input: input.columns }), [...input.columns, text]);
  const needed = projected(printed, [text, ...referencedColumns(keys.map(({ expr }) => expr))]);
  yield* operation.outputs<Parcel>(await sorted(operation, needed, keys, undefined, 1), printedSink(null));
}
