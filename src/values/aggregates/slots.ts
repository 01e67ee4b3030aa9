import type { States } from '../descriptors.js';
import { Text } from '../text.js';
import type { Value } from '../types.js';

// Values of any type in an aggregate's state.

const OBJECT_BYTES = 48;
const POINTER_BYTES = 8;

/** A copy that outlives the batch. */
export function kept(value: Value): Value {
  if (value instanceof Text) return value.keep();
  return Array.isArray(value) ? value.map(kept) : value;
}

/** Roughly the memory that a value holds on to. */
export function sizeOf(value: Value | undefined): number {
  if (value === undefined) return 0;
  if (value instanceof Text) return OBJECT_BYTES + value.end - value.start;
  if (Array.isArray(value)) return value.reduce((sum: number, element) => sum + sizeOf(element), OBJECT_BYTES);
  return typeof value === 'number' || value === null ? POINTER_BYTES : OBJECT_BYTES;
}

export function setExtra(states: States, at: number, value: Value): void {
  states.extraBytes += sizeOf(value) - sizeOf(states.extras[at]);
  states.extras[at] = value;
}

/** A slot holds one value: a number in the first of its two places, with a mark in the second. */
export const SLOT_WIDTH = 2;
const EMPTY = 0;
export const NUMBER = 1;
const EXTRA = 2;

export function isEmpty(states: States, at: number): boolean {
  return states.numbers[at + 1] === EMPTY;
}

export function store(states: States, at: number, value: Value): void {
  if (typeof value === 'number') {
    states.numbers[at] = value;
    states.numbers[at + 1] = NUMBER;
  } else {
    setExtra(states, at, kept(value));
    states.numbers[at + 1] = EXTRA;
  }
}

/** NULL if the slot is empty. */
export function load(states: States, at: number): Value {
  const mark = states.numbers[at + 1];
  return mark === NUMBER ? states.numbers[at] : mark === EMPTY ? null : (states.extras[at] as Value);
}

/** The list that a state gathers values in, or undefined before the first. */
export function gathered(states: States, at: number): Value[] | undefined {
  return states.extras[at] as Value[] | undefined;
}

/** The value must outlive the batch. */
export function gather(states: States, at: number, value: Value): void {
  const list = gathered(states, at);
  if (list) {
    list.push(value);
    states.extraBytes += sizeOf(value);
  } else setExtra(states, at, [value]);
}

export function mergeGathered(states: States, at: number, other: States, otherAt: number): void {
  for (const value of gathered(other, otherAt) ?? []) gather(states, at, value);
}
