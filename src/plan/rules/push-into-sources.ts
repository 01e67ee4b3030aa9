import { isVolatile } from '../expressions.js';
import type { Limit, Project, Relation, Sort } from '../relations.js';
import { bottomUp, exprsOf, inputsOf, mapExprs, substitute, substitution } from '../traversal.js';
import type { Typer } from '../typing.js';

/** Offers each operator that stands right above scans to their source, which may do that work itself. */
export function pushIntoSources(relation: Relation, typer: Typer): Relation {
  const offer = (node: Relation): Relation | undefined => {
    if ((node.kind === 'limit' || node.kind === 'sort') && node.input.kind === 'project')
      return offerBeneath(node, node.input);
    const [first, ...others] = inputsOf(node);
    const isAboveScans = first?.kind === 'scan' && others.every((input) => input.kind === 'scan');
    return isAboveScans ? first.table.absorb?.(node, typer) : undefined;
  };
  /** A source that cannot compute a projection can still order and cut the rows beneath it. */
  const offerBeneath = (node: Limit | Sort, projection: Project): Relation | undefined => {
    const sources = substitution(projection.columns, projection.exprs);
    const beneath = mapExprs({ ...node, input: projection.input }, (expr) => substitute(expr, sources));
    const input = exprsOf(beneath).some(isVolatile) ? undefined : offer(beneath);
    return input && { ...projection, input };
  };
  return bottomUp(relation, (node) => offer(node) ?? node);
}
