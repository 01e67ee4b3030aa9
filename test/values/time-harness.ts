import { SluiceError } from '../../src/values/errors.js';
import { exactToString } from '../../src/values/exact.js';
import { ByteWriter, textOf } from '../../src/values/text.js';
import { timeCaster } from '../../src/values/time/casts.js';
import { timeFunctions } from '../../src/values/time/functions.js';
import { timePrinter } from '../../src/values/time/print.js';

// Calls time functions straight through their descriptors. An argument is [type, text].

export const NOW = Date.UTC(2024, 2, 5, 23, 30) * 1000;

function read([kind, text], settings) {
  if (text === null) return null;
  if (kind === 'text') return textOf(text);
  if (kind === 'integer' || kind === 'double') return Number(text);
  return timeCaster({ kind: 'text' }, { kind }, settings)(textOf(text));
}

export function print(type, value, timezone = 'UTC', style = 'sql') {
  if (value === null) return null;
  if (['text', 'integer', 'double', 'boolean'].includes(type.kind)) return String(value);
  if (type.kind === 'decimal') return exactToString(value, type.scale).replace(/\.?0*$/, '');
  const out = new ByteWriter(1);
  timePrinter(type, { timezone, now: NOW }, style)(out, value);
  return out.written().toString();
}

/** The result as text. A name such as `::date` is a cast. */
export function call(name, args, { timezone = 'UTC', constant = true } = {}) {
  const settings = { timezone, now: NOW };
  const values = args.map((arg) => read(arg, settings));
  const types = args.map(([kind]) => ({ kind }));
  if (name.startsWith('::')) {
    const to = { kind: name.slice(2) };
    return print(to, timeCaster(types[0], to, settings)(values[0]), timezone);
  }
  const overload = timeFunctions
    .find(({ names }) => names.includes(name))
    .overloads.find(({ parameters }) => String(parameters) === String(args.map(([kind]) => kind)));
  const site = { types, constants: constant ? values : [], settings };
  const result = typeof overload.returns === 'function' ? overload.returns(site) : overload.returns;
  const value = overload.implement(site, result)(...values);
  if (Object.is(value, -0) || (typeof value === 'bigint' && Number.isSafeInteger(Number(value)))) {
    throw new Error(`${name} gave ${value} in a form that is not canonical`);
  }
  return print(result, value, timezone);
}

export function orError(run) {
  try {
    return run();
  } catch (error) {
    if (error instanceof SluiceError) return 'error';
    throw error;
  }
}

/** Whole numbers from `low` to `high`, the same on every run. */
export function seeded(seed) {
  let state = seed;
  return (low, high) => {
    state = (state * 48_271) % 2_147_483_647;
    return low + Math.floor((state / 2_147_483_647) * (high - low + 1));
  };
}
