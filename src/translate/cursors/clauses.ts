import type { SelectStmt } from '@pgsql/types';
import { SluiceError } from '../../values/errors.js';
import { named } from '../../values/names.js';
import { Binder, type Binding, NO_SURROUNDINGS } from '../binding/binder.js';
import { ExpressionBinder } from '../binding/expressions.js';
import { type Bound, Scope } from '../binding/scope.js';
import { bodyOf } from '../syntax/nodes.js';
import { parseScript } from '../syntax/parser.js';
import { tokenize } from '../syntax/tokens.js';
import { concatenated, type Expression, quotedName, rendered, type Sql } from './fragment.js';

// An operator's expressions are parsed as one clause of a SELECT that has no other.

const CLAUSES = {
  targetList: { opening: 'SELECT ', wanted: 'an expression, with or without AS' },
  whereClause: { opening: 'SELECT WHERE ', wanted: 'a condition' },
  sortClause: { opening: 'SELECT ORDER BY ', wanted: 'a sort key' },
} as const;
const IN_EVERY_SELECT = ['limitOption', 'op'];

export type ClauseName = keyof typeof CLAUSES;

export interface Parsed {
  readonly binder: Binder;
  readonly select: SelectStmt;
}

export function parseSelect(binding: Binding, query: Sql): Parsed {
  const { text, values } = rendered(query);
  const semicolon = tokenize(text).find(({ word }) => word === ';');
  if (semicolon)
    throw new SluiceError('SYNTAX', 'an expression cannot hold ";"', { sql: text, position: semicolon.position });
  const [statement] = parseScript(text);
  return { binder: new Binder(binding, statement, values), select: bodyOf(statement.node, 'SelectStmt') ?? {} };
}

/** Refuses whatever reaches beyond the clause. */
export function parseClause(binding: Binding, clause: ClauseName, expression: Expression): Parsed {
  const { opening, wanted } = CLAUSES[clause];
  const parsed = parseSelect(binding, concatenated([opening, expression]));
  const parts = Object.keys(parsed.select).filter((key) => !IN_EVERY_SELECT.includes(key));
  if (parts.length === 1 && parts[0] === clause) return parsed;
  throw new SluiceError('SYNTAX', `only ${wanted} can stand here`, {
    sql: parsed.binder.source.sql,
    position: opening.length,
  });
}

/** The expressions as one list, each checked alone. A string that is a column's very name needs no quotes. */
export function listFor(binding: Binding, input: Bound, clause: ClauseName, expressions: readonly Expression[]): Sql {
  const items = expressions.map((each) => {
    const isName =
      typeof each === 'string' && each !== '*' && named(input.columns, each, ({ column }) => column.name)[0];
    if (isName) return quotedName(each);
    parseClause(binding, clause, each);
    return each;
  });
  // A line end closes any comment.
  return concatenated(items, '\n, ');
}

export function expressionsOver({ columns }: Bound, binder: Binder, operator: string): ExpressionBinder {
  return new ExpressionBinder(binder, new Scope(columns), NO_SURROUNDINGS, { name: operator });
}
