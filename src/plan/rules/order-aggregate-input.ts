import { INTEGER } from '../../values/types.js';
import { newColumn } from '../expressions.js';
import { type AggregateCall, ascending, type Relation } from '../relations.js';
import { bottomUp } from '../traversal.js';
import { aggregateOverload } from '../typing.js';

/** `string_agg` and its like see their rows in the order of the input, however threads share the work. */
export function orderAggregateInput(relation: Relation): Relation {
  return bottomUp(relation, (node) => {
    if (node.kind !== 'aggregate') return node;
    const column = newColumn('ordinal', INTEGER);
    const ordered = (call: AggregateCall): AggregateCall => {
      if (!aggregateOverload(call).orderSensitive) return { ...call, order: [] };
      const ties = call.distinct ? call.args.filter((arg) => arg.kind !== 'constant') : [column];
      return { ...call, order: [...call.order, ...ties.map(ascending)] };
    };
    const calls = node.calls.map(ordered);
    const needsOrdinal = calls.some((call) => !call.distinct && call.order.length > 0);
    return { ...node, calls, input: needsOrdinal ? { kind: 'ordinal', input: node.input, column } : node.input };
  });
}
