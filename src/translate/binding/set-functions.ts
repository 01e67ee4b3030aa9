import { constant, type Expr, newColumn } from '../../plan/expressions.js';
import type { Generator } from '../../plan/relations.js';
import { integer, TypeMismatch, type Typer } from '../../plan/typing.js';
import { SluiceError, unsupported } from '../../values/errors.js';
import { INTEGER, INTERVAL, isNumeric, listOf, TEXT, TIMESTAMP, TIMESTAMPTZ, typeName } from '../../values/types.js';

/** The rows of a set-returning function: generators that advance side by side, and its columns in terms of theirs. */
export interface RowSet {
  readonly generators: readonly Generator[];
  /** A column with no name goes by the function's, or by its alias in FROM. */
  readonly outputs: readonly { readonly name?: string; readonly expr: Expr }[];
}

type SetFunction = (typer: Typer, args: readonly Expr[]) => RowSet;

function generated(...generators: Generator[]): RowSet {
  return { generators, outputs: generators.map(({ column }) => ({ expr: column })) };
}

function elementsOf(list: Expr): Generator {
  if (list.type.kind !== 'list') throw new TypeMismatch(`unnest takes a list, not ${typeName(list.type)}`, [list]);
  return { kind: 'elements', args: [list], column: newColumn('unnest', list.type.element) };
}

/** A row for each element of the list that an ordinary function gives. */
function unnested(listFunction: string): SetFunction {
  return (typer, args) => generated(elementsOf(typer.call(listFunction, ...args)));
}

function jsonElements(asText: boolean): SetFunction {
  return (typer, args) => {
    const elements = elementsOf(typer.call('json_elements', ...args));
    const value = asText ? typer.call('#>>', elements.column, constant([], listOf(TEXT))) : elements.column;
    return { generators: [elements], outputs: [{ name: 'value', expr: value }] };
  };
}

function jsonMembers(operator: '->' | '->>'): SetFunction {
  return (typer, args) => {
    const keys = elementsOf(typer.call('json_keys', ...args));
    const value = typer.call(operator, args[0], keys.column);
    return {
      generators: [keys],
      outputs: [
        { name: 'key', expr: keys.column },
        { name: 'value', expr: value },
      ],
    };
  };
}

function unnest(_: Typer, args: readonly Expr[]): RowSet {
  if (args.length === 0) throw new SluiceError('INVALID_QUERY', 'unnest needs a list');
  const generators = args.map(elementsOf);
  // PostgreSQL would give the innermost elements and DuckDB the inner lists, so either answer could mislead.
  if (generators.some(({ column }) => column.type.kind === 'list'))
    throw unsupported('unnest of a list of lists', { hint: 'Take each inner list by generate_subscripts(list, 1).' });
  return generated(...generators);
}

function series(typer: Typer, given: readonly Expr[]): RowSet {
  if (given.length < 2 || given.length > 3)
    throw new SluiceError('INVALID_QUERY', 'generate_series takes a start, a stop and a step');
  const [start, stop, step] = given;
  const typed = given.find(({ type }) => type.kind !== 'unknown');
  let args: Expr[];
  if (!typed || isNumeric(typed.type)) {
    args = typer.unify([integer(1), start, stop, step ?? integer(1)], 'generate_series').slice(1);
  } else {
    if (!step)
      throw new TypeMismatch(`generate_series over ${typeName(typed.type)} needs an interval as its step`, given);
    const kinds = [start.type.kind, stop.type.kind];
    const type = kinds.includes('timestamp') && !kinds.includes('timestamptz') ? TIMESTAMP : TIMESTAMPTZ;
    args = [typer.cast(start, type), typer.cast(stop, type), typer.cast(step, INTERVAL)];
  }
  return generated({ kind: 'series', args, column: newColumn('generate_series', args[0].type) });
}

function subscripts(typer: Typer, args: readonly Expr[]): RowSet {
  return series(typer, [integer(1), typer.cast(typer.call('array_length', ...args), INTEGER)]);
}

function regexpMatches(typer: Typer, args: readonly Expr[]): RowSet {
  const flags = args[2] as Expr | undefined;
  if (flags?.kind === 'constant' && String(flags.value).includes('g'))
    throw unsupported("regexp_matches with the flag 'g'", {
      hint: 'Use unnest(regexp_extract_all(text, pattern, group)).',
    });
  const match = typer.call('regexp_match', ...args);
  const one = typer.call('list_value', match);
  return generated(elementsOf(typer.when(typer.call('is_null', match), constant(null, one.type), one)));
}

const DEFINITIONS: Readonly<Record<string, SetFunction>> = {
  unnest,
  generate_series: series,
  generate_subscripts: subscripts,
  string_to_table: unnested('string_to_array'),
  regexp_split_to_table: unnested('regexp_split_to_array'),
  regexp_matches: regexpMatches,
  json_object_keys: unnested('json_keys'),
  json_array_elements: jsonElements(false),
  json_array_elements_text: jsonElements(true),
  json_each: jsonMembers('->'),
  json_each_text: jsonMembers('->>'),
};

export const SET_FUNCTIONS = Object.keys(DEFINITIONS).flatMap((name) =>
  name.startsWith('json_') ? [name, name.replace('json', 'jsonb')] : name,
);

export function bindSetFunction(typer: Typer, name: string, args: readonly Expr[]): RowSet {
  return DEFINITIONS[name.replace('jsonb', 'json')](typer, args);
}
