import type { TextTable } from '../drivers/text/text-source.js';
import { Restart } from '../exec/execution.js';
import { countingSink } from '../exec/operators/row-steps.js';
import { explain } from '../plan/explain.js';
import { newColumn, toPlain } from '../plan/expressions.js';
import { columnsOf, type Relation } from '../plan/relations.js';
import type { Statement } from '../translate/statements.js';
import { unsupported } from '../values/errors.js';
import { textOf } from '../values/text.js';
import { TEXT, typeName } from '../values/types.js';
import { exportFile, exportOptions } from './export.js';
import type { Attempt } from './query.js';

/** Does what a statement says, and gives its result as a relation that has not run yet. A statement with no result has no columns. */
export type Task = (attempt: Attempt) => Promise<Relation>;

export const NOTHING: Relation = { kind: 'values', columns: [], rows: [] };

function textTable(names: readonly string[], rows: readonly (readonly string[])[]): Relation {
  return {
    kind: 'values',
    columns: names.map((name) => newColumn(name, TEXT)),
    rows: rows.map((row) => row.map((cell) => toPlain(textOf(cell)))),
  };
}

export async function perform(statement: Statement, attempt: Attempt): Promise<Relation> {
  const { query } = attempt;
  const { tables } = query.engine;
  const { attached } = query;
  switch (statement.kind) {
    case 'query':
      return statement.relation;
    case 'describe':
      await attempt.confirmTypes(attempt.plan(statement.relation));
      showDetected(statement.relation, attempt);
      return textTable(
        ['column_name', 'column_type'],
        columnsOf(statement.relation).map(({ name, type }) => [name, typeName(type)]),
      );
    case 'summarize':
      throw unsupported('SUMMARIZE');
    case 'explain':
      return textTable(
        ['plan'],
        (await explainPlan(attempt, statement.relation, statement.analyzes)).map((line) => [line]),
      );
    case 'show tables':
      return textTable(
        ['name', 'kind'],
        [...tables.list(), ...(await attached.list())].map(({ name, kind }) => [name, kind]).sort(),
      );
    case 'copy':
      query.rowsWritten = await exportFile(
        attempt,
        attempt.plan(statement.relation),
        exportOptions(statement.path, statement.options),
      );
      return NOTHING;
    case 'create view':
      tables.defineView(statement.name, statement.view, statement.replaces);
      return NOTHING;
    case 'create table':
      query.rowsWritten = await (attached.has(statement.name) ? attached : tables).createTable(attempt, statement);
      return NOTHING;
    case 'insert':
      query.rowsWritten = await (attached.has(statement.name)
        ? attached.insert(attempt, statement)
        : tables.insert(attempt, statement.name, statement.relation));
      return NOTHING;
    case 'drop':
      if (statement.names.some((name) => attached.has(name))) throw unsupported('DROP in an attached database');
      tables.drop(statement.names, statement.what, statement.ifExists);
      return NOTHING;
  }
}

/** Where the relation is just a file's columns, tells how the file is read. */
function showDetected(relation: Relation, attempt: Attempt): void {
  let source = relation;
  while (source.kind === 'project') source = source.input;
  const call = source.kind === 'scan' ? (source.table as Partial<TextTable>).call?.() : undefined;
  if (call) attempt.execution.notify(`read as ${call}`);
}

export async function explainPlan(attempt: Attempt, relation: Relation, analyzes: boolean): Promise<string[]> {
  const { execution, query } = attempt;
  const plan = attempt.plan(relation);
  if (!analyzes) return explain(plan, execution.settings);
  if (!execution.isTimed) {
    query.isTimed = true;
    throw new Restart(async () => undefined);
  }
  const start = performance.now();
  const { operation, stream } = await attempt.open(plan);
  await operation.drain(stream, countingSink(null));
  const lines = explain(plan, execution.settings, (node) => {
    const { rows = 0, milliseconds = 0 } = execution.tallies.get(execution.operatorNumber(node)) ?? {};
    return `  (${rows} ${rows === 1 ? 'row' : 'rows'}, ${milliseconds.toFixed(1)} ms)`;
  });
  return [
    ...lines,
    `${(performance.now() - start).toFixed(1)} ms in all; each operator's time is summed over its threads`,
  ];
}
