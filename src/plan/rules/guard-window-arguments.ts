import { constant, isConstant } from '../expressions.js';
import type { Relation, WindowCall } from '../relations.js';
import { bottomUp } from '../traversal.js';
import { mayFail, type Typer } from '../typing.js';

/** A window stores its arguments for every row, and they must not fail on a row that the FILTER leaves out. */
export function guardWindowArguments(relation: Relation, typer: Typer): Relation {
  const guarded = (call: WindowCall): WindowCall => {
    if (isConstant(call.filter, true)) return call;
    const args = call.args.map((arg) => (mayFail(arg) ? typer.when(call.filter, arg, constant(null, arg.type)) : arg));
    return { ...call, args };
  };
  return bottomUp(relation, (node) => (node.kind === 'window' ? { ...node, calls: node.calls.map(guarded) } : node));
}
