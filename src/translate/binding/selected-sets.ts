import { type Expr, exprKey, newColumn } from '../../plan/expressions.js';
import { idsOf, type Relation } from '../../plan/relations.js';
import { mapExprs, readsAny } from '../../plan/traversal.js';
import type { Typer } from '../../plan/typing.js';
import { SluiceError, unsupported } from '../../values/errors.js';
import { INTEGER } from '../../values/types.js';
import { bindSetFunction, type RowSet } from './set-functions.js';

interface SelectedSet extends RowSet {
  readonly readsAggregates: boolean;
}

/** The set-returning functions of one select list. They multiply the rows last, unless the rows are grouped by them. */
export class SelectedSets {
  private readonly pending = new Map<string, SelectedSet>();

  get results(): Set<number> {
    return resultsOf([...this.pending.values()]);
  }

  add(typer: Typer, name: string, args: readonly Expr[], readsAggregates: boolean): Expr {
    const key = JSON.stringify([name, args.map(exprKey)]);
    const set = this.pending.get(key) ?? { ...bindSetFunction(typer, name, args), readsAggregates };
    if (set.outputs.length > 1)
      throw unsupported(`${name} with several columns outside FROM`, { hint: `Write FROM t, ${name}(…).` });
    this.pending.set(key, set);
    return set.outputs[0].expr;
  }

  /** Applies those that the keys of a grouping read. */
  beneath(input: Relation, keys: readonly Expr[]): Relation {
    const taken = [...this.pending].filter(([, set]) => keys.some((key) => readsAny(key, resultsOf([set]))));
    for (const [key, set] of taken) {
      if (set.readsAggregates)
        throw new SluiceError('INVALID_QUERY', 'an aggregate or a window function is not allowed in GROUP BY');
      this.pending.delete(key);
    }
    return multiplied(
      input,
      taken.map(([, set]) => set),
    );
  }

  /** Applies the others. */
  over(input: Relation, rewrite: (expr: Expr) => Expr): Relation {
    return this.pending.size === 0 ? input : mapExprs(multiplied(input, [...this.pending.values()]), rewrite);
  }
}

function resultsOf(sets: readonly RowSet[]): Set<number> {
  return idsOf(sets.flatMap(({ generators }) => generators.map(({ column }) => column)));
}

function multiplied(input: Relation, sets: readonly RowSet[]): Relation {
  const generators = sets.flatMap((set) => set.generators);
  return sets.length === 0
    ? input
    : { kind: 'unnest', input, generators, ordinality: newColumn('ordinality', INTEGER) };
}
