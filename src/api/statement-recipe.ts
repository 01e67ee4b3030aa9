import { columnsOf, type Relation } from '../plan/relations.js';
import { copyRelation } from '../plan/traversal.js';
import { type Binding, type Parameters, Pending, type View } from '../translate/binding/binder.js';
import { boundQuery } from '../translate/binding/scope.js';
import { bindStatement, type Statement } from '../translate/statements.js';
import type { ParsedStatement } from '../translate/syntax/parser.js';
import { SluiceError } from '../values/errors.js';
import type { Engine } from './engine.js';
import { Query } from './query.js';
import { queryOf, type Recipe } from './recipe.js';
import { NOTHING, perform, type Task } from './statements.js';

const WITH_EFFECTS: readonly Statement['kind'][] = ['copy', 'create view', 'create table', 'insert', 'drop'];

/** A statement that is parsed when first needed. Anything but a plain query is performed at most once. */
export function statementRecipe(engine: Engine, parse: () => ParsedStatement, parameters: Parameters): Recipe {
  let parsed: ParsedStatement | undefined;
  let outcome: Relation | undefined;
  const bind = (binding: Binding): Statement => {
    parsed ??= parse();
    return bindStatement(binding, parsed, parameters);
  };
  const run: Task = async (attempt) => {
    if (outcome) return outcome;
    const statement = bind(attempt.binding);
    const relation = await perform(statement, attempt);
    if (statement.kind !== 'query') outcome = relation;
    return relation;
  };
  const columns: Task = async (attempt) =>
    outcome ?? (WITH_EFFECTS.includes(bind(attempt.binding).kind) ? NOTHING : run(attempt));
  const explain: Task = async ({ binding }) => {
    const statement = bind(binding);
    return ('relation' in statement && statement.relation) || NOTHING;
  };
  const view: View = (binding) => {
    if (outcome && columnsOf(outcome).length > 0) return boundQuery(copyRelation(outcome));
    const statement = bind(binding);
    if (statement.kind === 'query') return boundQuery(statement.relation);
    if (WITH_EFFECTS.includes(statement.kind))
      throw new SluiceError('INVALID_QUERY', `${statement.kind.toUpperCase()} gives no rows for a cursor operator`);
    const performing = new Query(engine, {});
    queryOf(binding).onClose(() => performing.close());
    throw new Pending(performing.complete(run));
  };
  return { view, sources: [], statement: { run, columns, explain } };
}
