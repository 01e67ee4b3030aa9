import type { Column } from './expressions.js';
import { columnsOf, project, type Relation, type Shared } from './relations.js';
import { factorDisjunctions } from './rules/factor-disjunctions.js';
import { findJoinKeys } from './rules/find-join-keys.js';
import { foldConstants } from './rules/fold-constants.js';
import { guardWindowArguments } from './rules/guard-window-arguments.js';
import { inlineSingleUses } from './rules/inline-single-uses.js';
import { keepTopRows } from './rules/keep-top-rows.js';
import { normalizeIntervalKeys } from './rules/normalize-interval-keys.js';
import { orderAggregateInput } from './rules/order-aggregate-input.js';
import { orderJoins } from './rules/order-joins.js';
import { pruneColumns } from './rules/prune-columns.js';
import { pushFilters } from './rules/push-filters.js';
import { pushIntoSources } from './rules/push-into-sources.js';
import { pushSemiJoins } from './rules/push-semi-joins.js';
import { splitDistinctAggregates } from './rules/split-distinct-aggregates.js';
import { storeLoopInvariants } from './rules/store-loop-invariants.js';
import { unnestSubqueries } from './rules/unnest-subqueries.js';
import { useOrder } from './rules/use-order.js';
import { bottomUp, inputsOf, referencedColumns } from './traversal.js';
import type { Typer } from './typing.js';

export type Rule = (relation: Relation, typer: Typer) => Relation;

/** In the order they run. */
const RULES: readonly Rule[] = [
  unnestSubqueries,
  foldConstants,
  factorDisjunctions,
  pushFilters,
  pushSemiJoins,
  orderJoins,
  findJoinKeys,
  orderAggregateInput,
  splitDistinctAggregates,
  guardWindowArguments,
  normalizeIntervalKeys,
  pruneColumns,
  useOrder,
  keepTopRows,
  pushIntoSources,
  storeLoopInvariants,
];

/** The engine cannot run what these remove. Every other rule only makes a query faster. */
const LOWERINGS = new Set<Rule>([
  unnestSubqueries,
  orderAggregateInput,
  splitDistinctAggregates,
  guardWindowArguments,
  normalizeIntervalKeys,
  pruneColumns,
]);

export interface OptimizerOptions {
  /** Runs only the rules that the engine needs, so that tests can check the others against them. */
  readonly unoptimized?: boolean;
}

/** A checked tree as the tree of cursor operators that the engine runs, with the same columns. */
export function optimize(relation: Relation, typer: Typer, options: OptimizerOptions = {}): Relation {
  const rules = options.unoptimized ? RULES.filter((rule) => LOWERINGS.has(rule)) : RULES;
  const rewrite = (tree: Relation, columns: readonly Column[]): Relation =>
    rules.reduce((current, rule) => rule(current, typer), project(tree, columns) as Relation);
  return withDefinitions(rewrite(inlineSingleUses(relation), columnsOf(relation)), rewrite);
}

/** Rewrites each shared definition once, keeping the columns that any of its uses reads. */
function withDefinitions(root: Relation, rewrite: (tree: Relation, columns: readonly Column[]) => Relation): Relation {
  const uses = new Map<number, Shared[]>();
  const collect = (node: Relation): void => {
    if (node.kind === 'shared') uses.set(node.id, [...(uses.get(node.id) ?? []), node]);
    inputsOf(node).forEach(collect);
  };
  collect(root);
  if (uses.size === 0) return root;

  const definitions = new Map<number, Relation>();
  while (definitions.size < uses.size) {
    // A definition can use only older ones, so the newest has all its uses by now.
    const id = Math.max(...[...uses.keys()].filter((each) => !definitions.has(each)));
    const all = uses.get(id) as Shared[];
    const definition = rewrite(all[0].definition, referencedColumns(all.flatMap(({ sources }) => sources)));
    definitions.set(id, definition);
    collect(definition);
  }
  const linked = new Map<number, Relation>();
  const link = (tree: Relation): Relation =>
    bottomUp(tree, (node) => {
      if (node.kind !== 'shared') return node;
      if (!linked.has(node.id)) linked.set(node.id, link(definitions.get(node.id) as Relation));
      return { ...node, definition: linked.get(node.id) as Relation };
    });
  return link(root);
}
