import { estimatedRows } from '../../plan/estimates.js';
import type { Column, Expr } from '../../plan/expressions.js';
import type { Generator as RowGenerator, Unnest } from '../../plan/relations.js';
import { implementationOf, Typer } from '../../plan/typing.js';
import { comparator } from '../../values/compare.js';
import type { Settings } from '../../values/descriptors.js';
import { SluiceError } from '../../values/errors.js';
import type { Value } from '../../values/types.js';
import { Batch, Selector } from '../data/batch.js';
import { NumberVector, setValue, valueAt, vectorFor } from '../data/vectors.js';
import { defineStep, type Stream, withStep } from '../pipeline.js';
import { withColumns } from './row-steps.js';

/** Gives the next value, or undefined at the end. */
type Sequence = () => Value | undefined;

function elements([list]: readonly Value[]): Sequence {
  let next = 0;
  return () => (list as readonly Value[] | null)?.[next++];
}

function series(
  { args: [start, , step], column }: RowGenerator,
  settings: Settings,
): (args: readonly Value[]) => Sequence {
  const variable = ({ type }: Expr): Column => ({ ...column, type });
  const sum = new Typer(settings).call('+', variable(start), variable(step));
  const add = implementationOf(sum as Expr & { kind: 'call' }, settings) as (a: Value, b: Value) => Value;
  const compare = comparator(column.type);
  return ([first, last, stride]) => {
    if (first === null || last === null || stride === null) return () => undefined;
    const direction = Math.sign(compare(add(first, stride), first));
    if (direction === 0) throw new SluiceError('INVALID_VALUE', 'the step of a series must not be zero');
    let current: Value | undefined;
    let hasEnded = false;
    return () => {
      if (hasEnded) return undefined;
      current = current === undefined ? first : add(current, stride);
      const position = compare(current, last) * direction;
      hasEnded = position >= 0;
      return position > 0 ? undefined : current;
    };
  };
}

interface UnnestSpec {
  readonly generators: readonly RowGenerator[];
  readonly positions: readonly (readonly number[])[];
  readonly width: number;
}

const unnestStep = defineStep('unnest', ({ generators, positions, width }: UnnestSpec, { settings, batchRows }) => {
  const starters = generators.map((generator) =>
    generator.kind === 'series' ? series(generator, settings) : elements,
  );
  const outputs = generators.map(({ column }) => vectorFor(column.type));
  const ordinality = new NumberVector();
  const rows = new Int32Array(batchRows);
  const selector = new Selector();

  return function* (batch) {
    const input = new Batch(batch.count, batch.columns.slice(0, width));
    let count = 0;
    const begin = (): void => {
      count = 0;
      for (const vector of [...outputs, ordinality]) vector.reset(batchRows);
    };
    const taken = (): Batch => selector.take(input, rows, count).plus(...outputs, ordinality);
    begin();
    for (let row = 0; row < batch.count; row++) {
      const sequences = generators.map(({ args }, g) =>
        starters[g](args.map((arg, a) => valueAt(batch.vector(positions[g][a]), row, arg.type))),
      );
      for (let number = 1; ; number++) {
        let hasValue = false;
        for (let g = 0; g < sequences.length; g++) {
          const value = sequences[g]();
          hasValue ||= value !== undefined;
          setValue(outputs[g], count, value ?? null);
        }
        if (!hasValue) break;
        ordinality.values[count] = number;
        rows[count++] = row;
        if (count < batchRows) continue;
        yield taken();
        begin();
      }
    }
    yield taken();
  };
});

const BYTES_PER_GENERATED_ROW = 16;

export function unnested(input: Stream, node: Unnest): Stream {
  const { stream, positions: all } = withColumns(
    input,
    node.generators.flatMap(({ args }) => args),
  );
  const positions = node.generators.map(({ args }) => all.splice(0, args.length));
  const step = unnestStep({ generators: node.generators, positions, width: input.columns.length });
  const result = withStep(stream, step, [
    ...input.columns,
    ...node.generators.map(({ column }) => column),
    node.ordinality,
  ]);
  const effortOf = (bytes: number): number =>
    Math.max(1, (estimatedRows(node) * BYTES_PER_GENERATED_ROW) / Math.max(1, bytes));
  return { ...result, branches: result.branches.map((branch) => ({ ...branch, effort: effortOf(branch.feed.bytes) })) };
}
