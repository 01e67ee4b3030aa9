import { RowLayout, RowReader } from '../../exec/data/rows.js';
import { type Execution, Restart } from '../../exec/execution.js';
import type { ReadableTable } from '../../exec/operation.js';
import { encodeVectors } from '../../exec/operators/parcels.js';
import type { Parcel } from '../../exec/pipeline.js';
import type { TableField } from '../../plan/catalog.js';
import type { Settings } from '../../values/descriptors.js';
import { quoted, SluiceError } from '../../values/errors.js';
import { uniqueNames } from '../../values/names.js';
import { Bytes } from '../../values/text.js';
import { sameType, typeName } from '../../values/types.js';
import { vectorOf, widenedVector } from './conversion.js';
import { ParcelLog } from './parcel-log.js';
import { parcelTable } from './parcel-table.js';

/** Some rows. Its fields hold all that those of the chunks before it did. */
export interface Chunk {
  readonly fields: readonly TableField[];
  readonly parcel: Parcel;
}

/** Rows that can be had only once. The first chunk may have no rows, to tell the fields. */
export interface ChunkSource {
  /** All its rows are in memory, so the types are taken from all of them. */
  readonly isAtHand?: boolean;
  next(): Promise<Chunk | undefined>;
  close(): Promise<void>;
}

export interface SpooledTable extends ReadableTable {
  /** Its source may be slow, or have no end. */
  readonly isOpenEnded: boolean;
  /** The error for a reader that has been given rows of this table, if they would be different by now. */
  conflict(): SluiceError | undefined;
}

/** A stretch of chunks with the same names and types. */
interface Era {
  fields: readonly TableField[];
  readonly firstChunk: number;
  readonly firstRow: number;
}

const ASSUMED_SIZE = { rows: 100_000, bytes: 4 << 20 };

/** Keeps what a source has given, so that a query can start again with wider types and the source is still read once. */
export class RowSpool {
  private readonly log: ParcelLog;
  private readonly eras: Era[] = [];
  private hasEnded = false;
  private failure: unknown;
  private pulling: Promise<void> | undefined;
  /** Set once, so that each attempt has the same plan and so the same order of rows. */
  private size: typeof ASSUMED_SIZE | undefined;

  constructor(
    private readonly source: ChunkSource,
    private readonly cursor: string,
    private readonly label: string,
    tempDir: string,
  ) {
    this.log = new ParcelLog(tempDir);
  }

  get fields(): readonly TableField[] | undefined {
    return this.eras.at(-1)?.fields;
  }

  get isEmpty(): boolean {
    return this.hasEnded && this.log.rows === 0;
  }

  get isPrepared(): boolean {
    return this.hasEnded || (this.log.rows > 0 && !this.source.isAtHand);
  }

  /** Reads enough to tell the fields. */
  async prepare(): Promise<void> {
    while (!this.isPrepared) {
      await this.pull();
      await new Promise(setImmediate);
    }
  }

  /** The table as it is known now. `expected` stands in for the fields until a chunk has come. */
  table(expected: readonly TableField[] = [], onScan?: (fields: readonly number[]) => void): SpooledTable {
    const fields = this.fields ?? expected;
    const eras = this.eras.length;
    const used = new Set<number>();
    this.size ??= this.hasEnded ? { rows: this.log.rows, bytes: this.log.bytes } : ASSUMED_SIZE;
    const { rows, bytes } = this.size;
    const table = { cursor: this.cursor, label: this.label, fields, estimatedRows: rows };
    return {
      ...table,
      isOpenEnded: !this.hasEnded,
      conflict: () => this.conflictSince(fields, used),
      read: (scan, operation, keyFilters) => {
        onScan?.(scan.fields);
        for (const field of scan.fields) used.add(field);
        const tasks = (): AsyncGenerator<Parcel> => this.parcels(fields, eras, operation.execution);
        return parcelTable(table, () => ({ bytes, tasks })).read(scan, operation, keyFilters);
      },
    };
  }

  async close(): Promise<void> {
    this.failure ??= new SluiceError('CLOSED', 'the cursor was closed');
    this.log.release();
    await this.source.close();
  }

  private async *parcels(
    fields: readonly TableField[],
    knownEras: number,
    execution: Execution,
  ): AsyncGenerator<Parcel> {
    for (let index = 0, era = 0; ; index++) {
      while (index === this.log.length && !this.hasEnded) {
        execution.throwIfStopped();
        await this.pull();
      }
      while (this.eras[era + 1]?.firstChunk <= index) era++;
      const own = this.eras[era]?.fields ?? fields;
      const isAlike = sameFields(own, fields);
      if (!isAlike && era >= knownEras) throw new Restart(async () => undefined);
      if (index === this.log.length) return;
      execution.throwIfStopped();
      yield isAlike ? this.log.at(index) : recoded(this.log.at(index), own, fields, execution.settings);
    }
  }

  /** Scans that want the next chunk at once share one call of the source. */
  private pull(): Promise<void> {
    this.pulling ??= this.append().finally(() => {
      this.pulling = undefined;
    });
    return this.pulling;
  }

  private async append(): Promise<void> {
    try {
      const chunk = this.failure ? undefined : await this.source.next();
      if (this.failure) throw this.failure;
      this.hasEnded = chunk === undefined;
      if (!chunk) return;
      const { fields, parcel } = chunk;
      const last = this.eras.at(-1);
      if (last && sameFields(last.fields, fields)) last.fields = fields;
      else this.eras.push({ fields, firstChunk: this.log.length, firstRow: this.log.rows });
      if (parcel.rows > 0) this.log.append(parcel);
    } catch (error) {
      this.failure ??= error || new SluiceError('INVALID_VALUE', `${this.label} threw ${error}`);
      throw this.failure;
    }
  }

  private conflictSince(before: readonly TableField[], used: ReadonlySet<number>): SluiceError | undefined {
    for (const { fields, firstRow } of this.eras) {
      for (const [i, position] of positionsIn(fields, before).entries()) {
        const { name, type } = before[i];
        if (!used.has(i) || type.kind === 'text' || type.kind === 'unknown' || fields[position]?.type.kind !== 'text')
          continue;
        const message = `a value after row ${firstRow} of ${this.label} makes the column ${quoted(name)} text, but rows have been handed out with it as ${typeName(type)}`;
        const hint = 'Give the column values of one kind, or fetch all the rows in one call.';
        return new SluiceError('TYPE_CHANGED', message, { column: name, hint });
      }
    }
    return undefined;
  }
}

function sameFields(a: readonly TableField[], b: readonly TableField[]): boolean {
  return a.length === b.length && a.every(({ name, type }, i) => name === b[i].name && sameType(type, b[i].type));
}

/** Where each wanted field is among the given ones, or -1. */
function positionsIn(given: readonly TableField[], wanted: readonly TableField[]): number[] {
  const [have, want] = [given, wanted].map((fields) => uniqueNames(fields.map(({ name }) => name)));
  return want.map((name) => have.indexOf(name));
}

function recoded(parcel: Parcel, from: readonly TableField[], to: readonly TableField[], settings: Settings): Parcel {
  const { data, length, rows } = parcel;
  const [before, after] = [from, to].map((fields) => new RowLayout(fields.map(({ type }) => type)));
  const [batch] = new RowReader(before).batches(Bytes.over(data), 0, length, rows);
  const vectors = positionsIn(from, to).map((position, i) =>
    position < 0
      ? vectorOf(to[i].type, rows, () => null)
      : widenedVector(batch.vector(position), rows, from[position].type, to[i].type, settings),
  );
  return encodeVectors(after, vectors, rows);
}
