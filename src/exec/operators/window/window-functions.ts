import { isConstant, siteOf } from '../../../plan/expressions.js';
import type { WindowCall } from '../../../plan/relations.js';
import { aggregateOverload } from '../../../plan/typing.js';
import { type Accumulator, type Settings, States } from '../../../values/descriptors.js';
import { SluiceError } from '../../../values/errors.js';
import type { Value } from '../../../values/types.js';
import { frameRanges, type Position, type RowAccess } from './frames.js';
import { clearStates, type RowAdder, SlidingState } from './sliding-state.js';

/** Gives the value for the current row. It is called for every row of a partition, in order. */
export type WindowFunction = (position: Position) => Value;

export function windowFunction(call: WindowCall, access: RowAccess, settings: Settings): WindowFunction {
  if (call.overload !== undefined) return frameAggregate(call, access, settings);
  const [first, second, third] = call.args.map((arg) => access.valuesOf(arg));
  switch (call.name) {
    case 'row_number':
      return ({ row, partitionStart }) => row - partitionStart + 1;
    case 'rank':
      return ({ peerStart, partitionStart }) => peerStart - partitionStart + 1;
    case 'dense_rank':
      return ({ peerGroup }) => peerGroup + 1;
    case 'percent_rank':
      return ({ peerStart, partitionStart, partitionEnd }) =>
        (peerStart - partitionStart) / Math.max(1, partitionEnd - partitionStart - 1);
    case 'cume_dist':
      return ({ peerEnd, partitionStart, partitionEnd }) =>
        (peerEnd - partitionStart) / (partitionEnd - partitionStart);
    case 'ntile':
      return (position) => tile(position, positive(first(position.partitionStart), 'ntile'));
    case 'lag':
    case 'lead': {
      const direction = call.name === 'lag' ? -1 : 1;
      return ({ row, partitionStart, partitionEnd }) => {
        const distance = second(row);
        if (distance === null) return null;
        const target = row + direction * Number(distance);
        return target >= partitionStart && target < partitionEnd ? first(target) : third(row);
      };
    }
    default: {
      const rangesAt = frameRanges(call.frame, access);
      return (position) => {
        const ranges = rangesAt(position);
        const n = call.name === 'nth_value' ? positive(second(position.row), 'nth_value') : 1;
        const row = call.name === 'last_value' ? lastRow(ranges) : n === null ? -1 : nthRow(ranges, n);
        return row < 0 ? null : first(row);
      };
    }
  }
}

function positive(value: Value, name: string): number | null {
  if (value !== null && Number(value) < 1)
    throw new SluiceError('INVALID_VALUE', `the argument of ${name} must be greater than zero`);
  return value === null ? null : Number(value);
}

/** The first tiles take one row more, where the rows do not divide evenly. */
function tile({ row, partitionStart, partitionEnd }: Position, tiles: number | null): Value {
  if (tiles === null) return null;
  const size = Math.floor((partitionEnd - partitionStart) / tiles);
  const larger = (partitionEnd - partitionStart) % tiles;
  const pastLarger = row - partitionStart - larger * (size + 1);
  return (
    1 + (pastLarger < 0 ? Math.floor((row - partitionStart) / (size + 1)) : larger + Math.floor(pastLarger / size))
  );
}

function nthRow(ranges: readonly number[], n: number): number {
  let toPass = n - 1;
  for (let i = 0; i < ranges.length; i += 2) {
    if (ranges[i] + toPass < ranges[i + 1]) return ranges[i] + toPass;
    toPass -= ranges[i + 1] - ranges[i];
  }
  return -1;
}

function lastRow(ranges: readonly number[]): number {
  for (let i = ranges.length - 1; i > 0; i -= 2) if (ranges[i] > ranges[i - 1]) return ranges[i] - 1;
  return -1;
}

function rowAdder(call: WindowCall, accumulator: Accumulator, access: RowAccess): RowAdder {
  const readers = call.args.map((arg) => access.valuesOf(arg));
  const passes = isConstant(call.filter, true) ? undefined : access.valuesOf(call.filter);
  const { takesNulls } = aggregateOverload(call);
  const add = accumulator.add as (states: States, at: number, ...args: Value[]) => void;
  return (states, at, row) => {
    if (passes && !passes(row)) return;
    if (readers.length === 1) {
      const value = readers[0](row);
      if (takesNulls || value !== null) add(states, at, value);
      return;
    }
    const args = readers.map((read) => read(row));
    if (takesNulls || !args.includes(null)) add(states, at, ...args);
  };
}

function frameAggregate(call: WindowCall, access: RowAccess, settings: Settings): WindowFunction {
  const accumulator = aggregateOverload(call).implement(siteOf(call.args, settings), call.column.type);
  const rangesAt = frameRanges(call.frame, access);
  const sliders = Array.from(
    { length: call.frame.exclude === 'none' ? 1 : 3 },
    () => new SlidingState(accumulator, rowAdder(call, accumulator, access), rowAdder(call, accumulator, access)),
  );
  const whole = new States(new Float64Array(accumulator.width));
  let [lastStart, lastEnd] = [-1, -1];
  let result: Value = null;
  return (position) => {
    const ranges = rangesAt(position);
    if (sliders.length === 1 && ranges[0] === lastStart && ranges[1] === lastEnd) return result;
    lastStart = ranges[0];
    lastEnd = ranges[1];
    for (let i = 0; i < sliders.length; i++) sliders[i].moveTo(ranges[2 * i], ranges[2 * i + 1]);
    if (sliders.length === 1 && sliders[0].isAllBack) result = accumulator.result(sliders[0].back, 0);
    else {
      clearStates(whole, accumulator.width);
      for (const slider of sliders) slider.mergeInto(whole);
      result = accumulator.result(whole, 0);
    }
    return result;
  };
}
