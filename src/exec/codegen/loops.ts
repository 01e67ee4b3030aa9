import { type Column, conjuncts, type Expr } from '../../plan/expressions.js';
import type { AggregateCall } from '../../plan/relations.js';
import { aggregateOverload } from '../../plan/typing.js';
import type { Accumulator, Settings, States } from '../../values/descriptors.js';
import { storageOf, typeName } from '../../values/types.js';
import type { Batch, BatchColumn } from '../data/batch.js';
import { setValue, type Vector, vectorFor } from '../data/vectors.js';
import { Program } from './compile.js';
import { RowLoop } from './row-loop.js';

/** Lists the rows that pass, and tells how many there are. */
export type FilterLoop = (batch: Batch, rows: Int32Array) => number;

export function filterLoop(predicate: Expr, columns: readonly Column[], settings: Settings): FilterLoop {
  const loop = new RowLoop(columns, settings);
  loop.program.line('let kept = 0;');
  loop.forEachRow(() => {
    const parts = conjuncts(predicate);
    for (const part of parts.slice(0, -1)) loop.require(part, 'continue;');
    const passes = parts.length > 0 ? loop.value(parts[parts.length - 1], 'continue;') : 'true';
    // Counting instead of branching costs the same whatever share of the rows passes.
    loop.program.line(`rows[kept] = i; kept += ${passes} | 0;`);
  });
  loop.program.line('return kept;');
  return loop.program.compile('batch', 'rows');
}

/** Computes an expression for each row of a batch. The column is valid until the next call. */
export function columnLoop(expr: Expr, columns: readonly Column[], settings: Settings): (batch: Batch) => BatchColumn {
  if (expr.kind === 'column') {
    const position = columns.findIndex(({ id }) => id === expr.id);
    if (position >= 0) return (batch) => batch.columns[position];
  }
  const loop = new RowLoop(columns, settings);
  const store = storageOf(expr.type) === 'packed' ? 'setPacked' : 'set';
  loop.program.line('out.reset(batch.count);');
  loop.forEachRow(() => {
    const value = loop.value(
      expr,
      `{ out.${storageOf(expr.type) === 'number' ? 'setOdd' : store}(i, null); continue; }`,
    );
    loop.program.line(`out.${store}(i, ${expr.type.kind === 'boolean' ? `${value} | 0` : value});`);
  });
  loop.program.line('return out;');
  const fill = loop.program.compile<(batch: Batch, out: Vector) => Vector>('batch', 'out');
  const out = vectorFor(expr.type);
  return (batch) => fill(batch, out);
}

/** An aggregate call, its accumulator, and where its state lies in a group's row, counted in doubles. */
export interface PlacedCall {
  readonly call: AggregateCall;
  readonly accumulator: Accumulator;
  readonly at: number;
}

/** Adds some rows of a batch each to the group whose row lies at `groups[i]`. */
export type UpdateLoop = (batch: Batch, groups: Int32Array, states: States, from: number, to: number) => void;

/** V8 inlines only so much into one function, and a number that is passed to a real call gets boxed. */
const CALLS_PER_LOOP = 2;

export function updateLoop(calls: readonly PlacedCall[], columns: readonly Column[], settings: Settings): UpdateLoop {
  const loops = Array.from({ length: Math.ceil(calls.length / CALLS_PER_LOOP) }, (_, i) =>
    fusedUpdateLoop(calls.slice(i * CALLS_PER_LOOP, (i + 1) * CALLS_PER_LOOP), columns, settings),
  );
  return (batch, groups, states, from, to) => {
    for (let i = 0; i < loops.length; i++) loops[i](batch, groups, states, from, to);
  };
}

function fusedUpdateLoop(calls: readonly PlacedCall[], columns: readonly Column[], settings: Settings): UpdateLoop {
  const loop = new RowLoop(columns, settings);
  loop.program.block('for (let i = from; i < to; i++)', () => {
    loop.program.line('const group = groups[i] >> 3;');
    for (const { call, accumulator, at } of calls) {
      loop.escapable((skip) => {
        for (const condition of conjuncts(call.filter)) loop.require(condition, skip);
        const { takesNulls } = aggregateOverload(call);
        const args = call.args.map((arg) => (takesNulls ? loop.valueOrNull(arg) : loop.value(arg, skip)));
        const order = call.order.map(({ expr }) => loop.valueOrNull(expr));
        const add = loop.program.bind(
          accumulator.add,
          `${accumulator.add} ${call.args.map(({ type }) => typeName(type))}`,
        );
        loop.program.line(`${add}(${['states', `group + ${at}`, ...order, ...args]});`);
      });
    }
  });
  return loop.program.compile('batch', 'groups', 'states', 'from', 'to');
}

/** Merges the states in the rows at `rows[i]` into those at `groups[i]`. */
export type MergeLoop = (
  states: States,
  groups: Int32Array,
  other: States,
  rows: Int32Array,
  from: number,
  to: number,
) => void;

export function mergeLoop(calls: readonly PlacedCall[]): MergeLoop {
  const program = new Program();
  program.block('for (let i = from; i < to; i++)', () => {
    for (const { accumulator, at } of calls) {
      const merge = program.bind(accumulator.merge, `${accumulator.merge}`);
      program.line(`${merge}(states, (groups[i] >> 3) + ${at}, other, (rows[i] >> 3) + ${at});`);
    }
  });
  return program.compile('states', 'groups', 'other', 'rows', 'from', 'to');
}

/** Fills a vector for each call with the results of the groups at `groups`. */
export type ResultLoop = (states: States, groups: Int32Array, count: number, results: readonly Vector[]) => void;

export function resultLoop(calls: readonly PlacedCall[]): ResultLoop {
  const program = new Program();
  for (const k of calls.keys()) program.line(`const out${k} = results[${k}]; out${k}.reset(count);`);
  program.block('for (let i = 0; i < count; i++)', () => {
    for (const [k, { call, accumulator, at }] of calls.entries()) {
      const result = program.bind(accumulator.result, `${call.name} ${call.overload}`);
      program.line(`${program.bind(setValue)}(out${k}, i, ${result}(states, (groups[i] >> 3) + ${at}));`);
    }
  });
  return program.compile('states', 'groups', 'count', 'results');
}
