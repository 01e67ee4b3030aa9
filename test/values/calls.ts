import { findAggregate } from '../../src/values/aggregates/index.js';
import { caster, TRIMMED_DECIMAL } from '../../src/values/casts.js';
import { States } from '../../src/values/descriptors.js';
import { SluiceError } from '../../src/values/errors.js';
import { exactLiteral } from '../../src/values/exact.js';
import { findFunction } from '../../src/values/functions/index.js';
import { chooseOverload } from '../../src/values/overloads.js';
import { packValue, unpackValue } from '../../src/values/packing.js';
import { printed } from '../../src/values/print.js';
import { ByteWriter, Text, textOf } from '../../src/values/text.js';
import { BOOLEAN, decimal, listOf, UNKNOWN } from '../../src/values/types.js';

// Calls descriptors directly. Arguments are SQL literals with casts, such as `'{1,2}'::int8[]`.

export const settings = { timezone: 'UTC', now: 0 };

export const quote = (text) => `'${text.replaceAll("'", "''")}'`;

const KINDS = { int8: 'integer', float8: 'double', jsonb: 'json', bool: 'boolean' };

export function typeNamed(name) {
  if (name.endsWith('[]')) return listOf(typeNamed(name.slice(0, -2)));
  if (name === 'numeric') return TRIMMED_DECIMAL;
  const scale = /^numeric\(38,(\d+)\)$/.exec(name)?.[1];
  return scale ? decimal(Number(scale)) : { kind: KINDS[name] ?? name };
}

/** In the middle of other bytes, as a field of a file is, so that reading past either end shows. */
function surrounded(source) {
  const { bytes, start, end } = textOf(`${source}${source}${source}1`);
  const length = (end - 1 - start) / 3;
  return new Text(bytes, start + length, start + 2 * length);
}

export function literal(sql) {
  const [, operand, typeName] = /^(.*)::(\w+(?:\(\d+,\d+\))?(?:\[\])*)$/s.exec(sql) ?? [];
  if (typeName) return cast(literal(operand), typeNamed(typeName));
  if (sql.startsWith('(')) return literal(sql.slice(1, -1));
  if (sql.startsWith("'")) return { value: surrounded(sql.slice(1, -1).replaceAll("''", "'")), type: UNKNOWN };
  if (sql === 'NULL') return { value: null, type: UNKNOWN };
  return exactLiteral(sql) ?? { value: JSON.parse(sql), type: BOOLEAN };
}

function cast({ value, type: from }, type) {
  return { value: value === null ? null : caster(from, type, settings)(value), type };
}

export function show({ value, type }) {
  return value === null ? null : printed(value, type, settings);
}

function bind({ overloads }, args, areConstant) {
  const choice = chooseOverload(
    overloads,
    args.map(({ type }) => type),
  );
  const overload = overloads[choice.index];
  const values = args.map((arg, i) => cast(arg, choice.types[i]).value);
  const site = { types: choice.types, constants: values.map((value) => (areConstant ? value : undefined)), settings };
  const type = typeof overload.returns === 'function' ? overload.returns(site) : overload.returns;
  return { overload, values, site, type };
}

/** A function's result as text. */
export function call(name, args, areConstant = true) {
  const { overload, values, site, type } = bind(findFunction(name), args.map(literal), areConstant);
  if (values.includes(null) && !overload.takesNulls) return null;
  return show({ value: overload.implement(site, type)(...values), type });
}

/** An aggregate's result as text. The rows from `split` on go to a second state, which is packed, unpacked and merged. */
export function aggregate(name, types, rows, split = rows.length) {
  const nulls = types.map((type) => literal(`NULL::${type}`));
  const { overload, site, type } = bind(findAggregate(name), nulls, false);
  const accumulator = overload.implement(site, type);
  const at = 3;
  const [first, second] = [rows.slice(0, split), rows.slice(split)].map((part) => {
    const states = new States(new Float64Array(at + accumulator.width));
    for (const row of part) {
      const values = row.map((cell, i) => cast(literal(`${cell}::${types[i]}`), site.types[i]).value);
      if (overload.takesNulls || !values.includes(null)) accumulator.add(states, at, ...values);
      for (const text of values) if (text instanceof Text) text.bytes.buffer.fill('!', text.start, text.end);
      accumulator.result(states, at);
    }
    return states;
  });
  if (second.extras[at] !== undefined) {
    const out = new ByteWriter();
    packValue(out, second.extras[at]);
    second.extras[at] = unpackValue(out.bytes, 0);
  }
  accumulator.merge(first, at, second, at);
  return show({ value: accumulator.result(first, at), type });
}

/** The result, or the code of the SluiceError. */
export function outcome(run) {
  try {
    return run();
  } catch (error) {
    if (error instanceof SluiceError) return { error: error.code };
    throw error;
  }
}

/** Every way to take one item from each list. */
export function combinations(lists) {
  return lists.reduce((rows, list) => rows.flatMap((row) => list.map((item) => [...row, item])), [[]]);
}

/** Whole numbers below a limit, the same on every run. */
export function seededRandom(seed) {
  let state = seed;
  return (limit) => {
    state = (state * 48271) % 2147483647;
    return state % limit;
  };
}
