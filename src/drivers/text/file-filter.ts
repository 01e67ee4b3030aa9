import { type Column, conjuncts, constant, isVolatile } from '../../plan/expressions.js';
import type { Filter } from '../../plan/relations.js';
import { simplify } from '../../plan/rules/fold-constants.js';
import { readsOnly, substitute, substitution } from '../../plan/traversal.js';
import type { Typer } from '../../plan/typing.js';
import { textOf } from '../../values/text.js';
import { TEXT } from '../../values/types.js';

/** Tells the names of files in which no row can pass the filter. `file` is the column `_file`. */
export function excludedBy({ predicate }: Filter, file: Column, typer: Typer): (name: string) => boolean {
  const conditions = conjuncts(predicate).filter((each) => readsOnly(each, new Set([file.id])) && !isVolatile(each));
  return (name) =>
    conditions.some((condition) => {
      const verdict = simplify(substitute(condition, substitution([file], [constant(textOf(name), TEXT)])), typer);
      return verdict.kind === 'constant' && !verdict.value;
    });
}
