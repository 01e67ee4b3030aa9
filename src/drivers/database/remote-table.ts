import type { Operation, ReadableTable } from '../../exec/operation.js';
import type { KeyFilter } from '../../exec/operators/join/key-filter.js';
import { type Stream, streamOf } from '../../exec/pipeline.js';
import { fromFailure } from '../../exec/scheduling/messages.js';
import { estimatedRows } from '../../plan/estimates.js';
import type { Relation, Scan } from '../../plan/relations.js';
import { inputsOf } from '../../plan/traversal.js';
import type { Typer } from '../../plan/typing.js';
import type { Field } from '../../values/types.js';
import type { Attachment } from './attachment.js';
import { planLookup } from './key-lookup.js';
import { Pushdown, type Remote } from './pushdown.js';
import { printSelect, type Select, withTerms } from './select.js';
import { type Reading, UNKNOWN_ROWS } from './server.js';
import type { TableScope } from './table-scope.js';
import { type WireField, type WireReport, wireSource } from './wire.js';

const ASSUMED_CELL_BYTES = 10;

interface Traffic {
  rows: number;
  statements: number;
  keys?: number;
}

interface Fetch {
  readonly readings: AsyncIterable<Reading> | Iterable<Reading>;
  readonly fields: readonly WireField[];
  readonly wanted: readonly number[];
  /** How many keys are looked up, if any are. */
  readonly keys?: number;
}

function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** Rows that a server computes. */
abstract class ServerTable implements ReadableTable {
  readonly cursor = 'database';
  readonly label: string;
  private readonly traffic = new WeakMap<Scan, Traffic>();

  constructor(
    readonly attachment: Attachment,
    readonly fields: readonly Field[],
    readonly estimatedRows: number,
    protected readonly scope: TableScope,
  ) {
    this.label = attachment.name;
  }

  protected abstract statement(scan: Scan): string;
  protected abstract fetch(scan: Scan, operation: Operation, filters: readonly KeyFilter[]): Promise<Fetch>;

  detail(scan: Scan): string {
    const traffic = this.traffic.get(scan);
    if (!traffic) return this.statement(scan);
    const { rows, keys, statements } = traffic;
    const lookup =
      keys === undefined ? '' : `looked up ${counted(keys, 'key')} in ${counted(statements, 'statement')}, `;
    return `${this.statement(scan)}  (${lookup}moved ${counted(rows, 'row')})`;
  }

  async read(scan: Scan, operation: Operation, filters: readonly KeyFilter[]): Promise<Stream> {
    const { execution } = operation;
    const { attachment, scope } = this;
    const { readings, fields, wanted, keys } = await this.fetch(scan, operation, filters);
    const traffic = this.traffic.get(scan) ?? { rows: 0, statements: 0 };
    if (keys !== undefined) traffic.keys = (traffic.keys ?? 0) + keys;
    this.traffic.set(scan, traffic);
    const source = wireSource({
      format: attachment.server.dialect.wire,
      database: attachment.name,
      fields: fields.map(({ name, type, isSingle }) => ({ name, type, isSingle })),
      wanted,
    });
    const rowsCounted = new WeakMap<Uint8Array, number>();
    return streamOf<Uint8Array>(scan.columns, source, {
      bytes: (keys ?? this.estimatedRows) * fields.length * ASSUMED_CELL_BYTES,
      async *tasks() {
        for await (const reading of readings) {
          traffic.statements++;
          yield* attachment.session(execution).read(reading);
        }
      },
      confirm(chunk, report: WireReport | undefined) {
        if (!report) return;
        if (report.finer) {
          const { name, origins = [name] } = fields[report.finer.field];
          scope.widen(origins, report.finer.places);
          throw fromFailure(report.finer.failure);
        }
        traffic.rows += report.rows - (rowsCounted.get(chunk) ?? 0);
        rowsCounted.set(chunk, report.rows);
        for (const notice of report.notices) execution.notify(notice);
      },
    });
  }
}

/** A table or a view, with whatever operators it has taken over. */
export class RemoteTable extends ServerTable {
  readonly looksUpKeys: boolean;

  constructor(
    attachment: Attachment,
    fields: readonly Field[],
    rows: number,
    scope: TableScope,
    /** Each scan of a table needs an alias of its own. */
    private readonly select: (alias: string) => Select,
    /** The estimate before any filter, whose guessed share must not rule a lookup out. */
    private readonly mostRows = rows,
  ) {
    super(attachment, fields, rows, scope);
    this.looksUpKeys = attachment.pushesDown;
  }

  absorb(node: Relation, typer: Typer): Relation | undefined {
    const { attachment, scope } = this;
    const newAlias = (): string => scope.newAlias();
    const scans = inputsOf(node) as Scan[];
    const tables = scans.flatMap(({ table }) =>
      table instanceof RemoteTable && table.attachment === attachment ? table : [],
    );
    if (!attachment.pushesDown || tables.length < scans.length) return undefined;
    const inputs = scans.map((scan, i) => tables[i].remote(scan, newAlias()));
    const absorbed = new Pushdown(attachment.server.dialect, typer, newAlias).absorb(node, inputs);
    if (!absorbed) return undefined;
    const { select, columns, rest, share } = absorbed;
    const rows = share === undefined ? estimatedRows(node) : this.estimatedRows * share;
    const mostRows = Math.max(...tables.map((table) => table.mostRows));
    const table = new RemoteTable(attachment, columns, rows, scope, () => select, mostRows);
    const scan: Scan = { kind: 'scan', table, columns, fields: columns.map((_, i) => i) };
    return rest?.(scan) ?? scan;
  }

  protected statement(scan: Scan): string {
    return this.attachment.server.dialect.text(printSelect(this.remote(scan).select));
  }

  protected async fetch(scan: Scan, operation: Operation, filters: readonly KeyFilter[]): Promise<Fetch> {
    const { dialect } = this.attachment.server;
    const remote = this.remote(scan);
    const lookup = await planLookup(
      operation,
      dialect,
      { ...remote, rows: this.mostRows },
      this.looksUpKeys ? filters : [],
    );
    async function* readings(): AsyncGenerator<Reading> {
      for await (const select of lookup?.selects() ?? [remote.select])
        yield { text: dialect.text(dialect.reading(select)) };
    }
    const fields = remote.select.terms;
    return { readings: readings(), fields, wanted: [...fields.keys()], keys: lookup?.keys };
  }

  private remote({ columns, fields }: Scan, alias = 't'): Remote {
    return { select: withTerms(this.select(alias), fields), columns };
  }
}

/** A statement in the database's own SQL, which is sent as it is. */
export class NativeTable extends ServerTable {
  constructor(
    attachment: Attachment,
    private readonly text: string,
    fields: readonly WireField[],
    scope: TableScope,
  ) {
    super(attachment, scope.scaled(fields), UNKNOWN_ROWS, scope);
  }

  protected statement(): string {
    return this.text.replace(/\s*\n\s*/g, ' ');
  }

  protected async fetch(scan: Scan): Promise<Fetch> {
    return { readings: [{ text: this.text, nativeFields: this.fields }], fields: this.fields, wanted: scan.fields };
  }
}
