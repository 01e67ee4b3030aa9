import type { Relation } from '../relations.js';
import { bottomUp, inputsOf } from '../traversal.js';
import type { Typer } from '../typing.js';

/** Offers each operator that stands right above scans to their source, which may do that work itself. */
export function pushIntoSources(relation: Relation, typer: Typer): Relation {
  return bottomUp(relation, (node) => {
    const [first, ...others] = inputsOf(node);
    const isAboveScans = first?.kind === 'scan' && others.every((input) => input.kind === 'scan');
    return (isAboveScans && first.table.absorb?.(node, typer)) || node;
  });
}
