import { ParcelLog } from '../drivers/memory/parcel-log.js';
import { parcelTable } from '../drivers/memory/parcel-table.js';
import type { ReadableTable } from '../exec/operation.js';
import { decodeValues, parcelsOf } from '../exec/operators/parcels.js';
import { typesOf } from '../exec/operators/row-steps.js';
import type { Parcel } from '../exec/pipeline.js';
import type { Table } from '../plan/catalog.js';
import { allOf } from '../plan/expressions.js';
import { aggregate, filter, limit, project, type Relation, scan } from '../plan/relations.js';
import { integer } from '../plan/typing.js';
import type { View } from '../translate/binding/binder.js';
import type { CreateTable } from '../translate/statements.js';
import { SluiceError } from '../values/errors.js';
import { named, suggestion } from '../values/names.js';
import { printed } from '../values/print.js';
import type { Attempt } from './query.js';

/** A table made by CREATE TABLE. Each INSERT adds all its rows or none. */
class LocalTable {
  private readonly log: ParcelLog;
  private lastInsert: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly name: string,
    private readonly definition: CreateTable,
    private readonly tempDir: string,
  ) {
    this.log = new ParcelLog(tempDir);
  }

  /** The rows that it has now. */
  table(): ReadableTable {
    return this.tableOf([this.log]);
  }

  /** Tells how many rows were added. */
  async insert(attempt: Attempt, rows: Relation): Promise<number> {
    const added = new ParcelLog(this.tempDir);
    try {
      const { operation, stream } = await attempt.open(attempt.plan(rows));
      for await (const parcel of parcelsOf(operation, stream)) added.append(parcel);
      // Two inserts at once must not each pass the check of a key that they share.
      const turn = this.lastInsert.then(async () => {
        await this.check(attempt, added);
        this.log.appendAll(added);
      });
      this.lastInsert = turn.catch(() => {});
      await turn;
      return added.rows;
    } finally {
      added.release();
    }
  }

  release(): void {
    this.log.release();
  }

  private tableOf(logs: readonly ParcelLog[]): ReadableTable {
    const lengths = logs.map((log) => log.length);
    const sum = (measure: 'rows' | 'bytes'): number => logs.reduce((total, log) => total + log[measure], 0);
    function* tasks(): Generator<Parcel> {
      for (const [i, log] of logs.entries()) yield* log.parcels(lengths[i]);
    }
    return parcelTable(
      { cursor: 'table', label: this.name, fields: this.definition.fields, estimatedRows: sum('rows') },
      () => ({ bytes: sum('bytes'), tasks }),
    );
  }

  private async check(attempt: Attempt, added: ParcelLog): Promise<void> {
    const { typer } = attempt.binding;
    const { fields, uniqueKeys } = this.definition;
    for (const [i, { name, isRequired }] of fields.entries()) {
      const rows = isRequired ? scan(this.tableOf([added])) : undefined;
      if (
        rows &&
        (await firstRow(attempt, project(filter(rows, typer.call('is_null', rows.columns[i])), []))) !== undefined
      ) {
        throw new SluiceError('INVALID_VALUE', `the column "${name}" of ${this.name} must not be NULL`, {
          column: name,
        });
      }
    }
    for (const key of uniqueKeys) {
      const rows = scan(this.tableOf([this.log, added]));
      const columns = key.map((field) => rows.columns[field]);
      const count = typer.aggregate('count');
      const groups = aggregate(
        filter(rows, allOf(columns.map((column) => typer.call('not', typer.call('is_null', column))))),
        columns,
        [count],
      );
      const value = await firstRow(
        attempt,
        project(filter(groups, typer.call('>', count.column, integer(1))), columns),
      );
      if (value !== undefined) {
        throw new SluiceError(
          'INVALID_VALUE',
          `the key (${columns.map(({ name }) => name).join(', ')}) of ${this.name} would hold (${value}) twice`,
          { value },
        );
      }
    }
  }
}

async function firstRow(attempt: Attempt, relation: Relation): Promise<string | undefined> {
  const { operation, stream } = await attempt.open(attempt.plan(limit(relation, 1)));
  const types = typesOf(stream);
  for await (const parcel of parcelsOf(operation, stream)) {
    return decodeValues(types, parcel)[0]
      .map((value, i) => printed(value, types[i], attempt.execution.settings))
      .join(', ');
  }
  return undefined;
}

export interface Entry {
  readonly name: string;
  readonly kind: 'table' | 'view';
  readonly content: LocalTable | View;
  /** For a view that holds something, when it is dropped or replaced. */
  readonly release?: () => void;
}

/** The tables and views that live as long as the handle. */
export class LocalTables {
  private readonly entries = new Map<string, Entry>();
  /** A running query may still read them. */
  private readonly dropped: LocalTable[] = [];

  constructor(private readonly tempDir: string) {}

  list(): Entry[] {
    return [...this.entries.values()];
  }

  lookup(name: readonly string[]): Table | View | undefined {
    const content = this.find(name)?.content;
    return content instanceof LocalTable ? content.table() : content;
  }

  defineView(name: readonly string[], view: View, replaces: boolean, release?: () => void): void {
    const existing = this.find(name);
    if (existing && !(replaces && existing.kind === 'view')) throw alreadyThere(existing);
    if (existing) this.entries.delete(existing.name);
    existing?.release?.();
    this.entries.set(ownName(name), { name: ownName(name), kind: 'view', content: view, release });
  }

  async createTable(attempt: Attempt, definition: CreateTable): Promise<number | undefined> {
    const name = ownName(definition.name);
    const existing = this.find(definition.name);
    if (existing && definition.ifAbsent) return undefined;
    if (existing) throw alreadyThere(existing);
    const table = new LocalTable(name, definition, this.tempDir);
    const rows = definition.relation && (await table.insert(attempt, definition.relation));
    const rival = this.find(definition.name);
    if (rival) {
      table.release();
      throw alreadyThere(rival);
    }
    this.entries.set(name, { name, kind: 'table', content: table });
    return rows;
  }

  insert(attempt: Attempt, name: readonly string[], rows: Relation): Promise<number> {
    const content = this.find(name)?.content;
    if (!(content instanceof LocalTable))
      throw new SluiceError('INVALID_QUERY', `${name.join('.')} cannot be inserted into`);
    return content.insert(attempt, rows);
  }

  drop(names: readonly (readonly string[])[], kind: Entry['kind'], ifExists: boolean): void {
    const entries = names.flatMap((name) => {
      const entry = this.find(name);
      if (entry && entry.kind !== kind)
        throw new SluiceError('INVALID_QUERY', `"${entry.name}" is a ${entry.kind}`, {
          hint: `Use DROP ${entry.kind.toUpperCase()}.`,
        });
      if (entry || ifExists) return entry ?? [];
      throw new SluiceError('UNKNOWN_NAME', `there is no ${kind} "${name.join('.')}"`, {
        hint: suggestion(name.join('.'), [...this.entries.keys()]),
      });
    });
    for (const { name, content, release } of entries) {
      release?.();
      this.entries.delete(name);
      if (content instanceof LocalTable) this.dropped.push(content);
    }
  }

  /** For when no query is running. */
  releaseDropped(): void {
    for (const table of this.dropped.splice(0)) table.release();
  }

  close(): void {
    for (const { content, release } of this.entries.values()) {
      if (content instanceof LocalTable) content.release();
      release?.();
    }
    this.entries.clear();
    this.releaseDropped();
  }

  private find(name: readonly string[]): Entry | undefined {
    return name.length === 1 ? named(this.entries.values(), name[0], (entry) => entry.name)[0] : undefined;
  }
}

function ownName(name: readonly string[]): string {
  if (name.length > 1) throw new SluiceError('UNKNOWN_NAME', `there is no database or schema "${name[0]}"`);
  return name[0];
}

function alreadyThere({ name, kind }: Entry): SluiceError {
  return new SluiceError(
    'INVALID_QUERY',
    `there is a ${kind} "${name}" already`,
    kind === 'view' ? { hint: 'Use CREATE OR REPLACE VIEW.' } : {},
  );
}
