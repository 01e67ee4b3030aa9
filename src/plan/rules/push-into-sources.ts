import type { Relation } from '../relations.js';
import { bottomUp, inputsOf } from '../traversal.js';
import type { Typer } from '../typing.js';

/** Offers each operator that stands right above scans to their source, which may do that work itself. */
export function pushIntoSources(relation: Relation, typer: Typer): Relation {
  const offer = (node: Relation): Relation => {
    // A source that cannot compute a projection can still cut the rows beneath it.
    if (node.kind === 'limit' && node.input.kind === 'project') {
      const beneath = { ...node, input: node.input.input };
      const input = offer(beneath);
      return input === beneath ? node : { ...node.input, input };
    }
    const [first, ...others] = inputsOf(node);
    const isAboveScans = first?.kind === 'scan' && others.every((input) => input.kind === 'scan');
    return (isAboveScans && first.table.absorb?.(node, typer)) || node;
  };
  return bottomUp(relation, offer);
}
