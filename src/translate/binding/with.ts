import type { CommonTableExpr, SelectStmt, WithClause } from '@pgsql/types';
import { copyColumn, newId } from '../../plan/expressions.js';
import { columnsOf, project, type Relation } from '../../plan/relations.js';
import { containsNode, outerColumns } from '../../plan/traversal.js';
import { SluiceError, unsupported } from '../../values/errors.js';
import { sameType } from '../../values/types.js';
import { bodiesOf, bodyOf } from '../syntax/nodes.js';
import type { Binder, Surroundings } from './binder.js';
import { bindQuery, bindUntyped, renamed } from './query.js';
import { unionAll } from './set-operations.js';

/** The surroundings with the queries of a WITH clause added. */
export function bindWith(binder: Binder, clause: WithClause | undefined, outer: Surroundings): Surroundings {
  const { ctes, recursive } = clause ?? {};
  let surroundings = outer;
  const seen = new Set<string>();
  for (const cte of bodiesOf(ctes, 'CommonTableExpr')) {
    const name = binder.source.spelled(cte.ctename ?? '', cte.location);
    if (seen.has(name.toLowerCase()))
      throw binder.error('INVALID_QUERY', `the WITH query "${name}" is named twice`, cte.location);
    seen.add(name.toLowerCase());
    const before = surroundings;
    const define = (): Relation =>
      binder.at(cte.location, () => bindWithQuery(binder, cte, name, recursive === true, before));
    const definition = define();
    const id = newId();
    // What depends on an outer row or on a round of a recursion cannot be computed once.
    const varies = outerColumns(definition).length > 0 || (before.isInRecursion && readsOuterRound(definition));
    const sources = columnsOf(definition);
    const use = varies
      ? define
      : (): Relation => ({ kind: 'shared', id, name, definition, columns: sources.map(copyColumn), sources });
    surroundings = withQuery(before, name, use);
  }
  return surroundings;
}

function withQuery(surroundings: Surroundings, name: string, use: () => Relation): Surroundings {
  return { ...surroundings, withQueries: new Map([...surroundings.withQueries, [name.toLowerCase(), { name, use }]]) };
}

function readsOuterRound(relation: Relation): boolean {
  const isOwn = (id: number): boolean => containsNode(relation, (node) => node.kind === 'recursive' && node.id === id);
  return containsNode(relation, (node) => node.kind === 'working' && !isOwn(node.id));
}

const MOST_WIDENINGS = 4;

function bindWithQuery(
  binder: Binder,
  cte: CommonTableExpr,
  name: string,
  mayRecurse: boolean,
  outer: Surroundings,
): Relation {
  const query = bodyOf(cte.ctequery, 'SelectStmt');
  if (!query) throw unsupported('a statement that changes data inside WITH');
  if (cte.search_clause || cte.cycle_clause) throw unsupported('SEARCH or CYCLE');
  const names = binder.source.allSpelled(cte.aliascolnames, cte.location);
  if (!mayRecurse || query.op !== 'SETOP_UNION') return renamed(bindQuery(binder, query, outer), names, name);

  const { typer } = binder;
  const surroundings = bindWith(binder, query.withClause, outer);
  const seed = renamed(bindQuery(binder, query.larg as SelectStmt, surroundings), names, name);
  const id = newId();
  let columns = columnsOf(seed).map(copyColumn);
  // The step may give a wider type than the seed, as when it divides: then it is bound again with that.
  for (let round = 0; round < MOST_WIDENINGS; round++) {
    let uses = 0;
    const working = (): Relation => {
      uses++;
      return { kind: 'working', id, columns: columns.map(copyColumn) };
    };
    const step = bindUntyped(binder, query.rarg as SelectStmt, {
      ...withQuery(surroundings, name, working),
      isInRecursion: true,
    });
    if (uses === 0) return renamed(bindQuery(binder, query, outer), names, name);
    if (query.sortClause || query.limitCount || query.limitOffset)
      throw unsupported('ORDER BY or LIMIT on a recursive query');
    const both = unionAll(typer, 'UNION', [seed, step]);
    if (both.columns.every(({ type }, i) => sameType(type, columns[i].type))) {
      const [first, next] = both.inputs.map((input, k) => project(input, both.sources[k]));
      return { kind: 'recursive', id, seed: first, step: next, distinct: !query.all, columns };
    }
    columns = [...both.columns];
  }
  const hint = 'Cast the growing value to a fixed type, such as numeric(18, 4) or double.';
  throw new SluiceError('TYPE_MISMATCH', `a column of the recursive query "${name}" gets a wider type in every round`, {
    hint,
  });
}
