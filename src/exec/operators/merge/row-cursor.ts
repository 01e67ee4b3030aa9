import { anyOf, newColumn } from '../../../plan/expressions.js';
import type { SortKey } from '../../../plan/relations.js';
import { Typer } from '../../../plan/typing.js';
import { SluiceError } from '../../../values/errors.js';
import { printed } from '../../../values/print.js';
import { Bytes, ByteWriter, compareBytes } from '../../../values/text.js';
import { RowLayout, rowSize } from '../../data/rows.js';
import { asValue } from '../../data/vectors.js';
import type { Operation } from '../../operation.js';
import type { Parcel, Stream } from '../../pipeline.js';
import { parcelsOf } from '../parcels.js';
import { projected, typesOf } from '../row-steps.js';
import { type KeyField, withKey, withKeyFields } from '../sort/sort-keys.js';

/** Steps through the rows of a stream on the coordinator. Only a new parcel is waited for, not each row. */
export class RowCursor {
  readonly layout: RowLayout;
  bytes = Bytes.allocate(0);
  row = 0;
  /** The number of the current row, from 1. */
  number = 0;
  hasEnded = false;
  private end = 0;
  private readonly parcels: AsyncGenerator<Parcel>;

  constructor(
    operation: Operation,
    readonly stream: Stream,
  ) {
    this.layout = new RowLayout(typesOf(stream));
    this.parcels = parcelsOf(operation, stream);
  }

  /** Moves to the next row. If it says false, `refill` must be awaited to finish the move. */
  advance(): boolean {
    this.row += rowSize(this.bytes, this.row);
    if (this.row >= this.end) return false;
    this.arrive();
    return true;
  }

  async refill(): Promise<void> {
    const next = await this.parcels.next();
    this.hasEnded = next.done === true;
    if (next.done) return;
    this.bytes = Bytes.over(next.value.data);
    this.row = 0;
    this.end = next.value.length;
    this.arrive();
  }

  async close(): Promise<void> {
    await this.parcels.return(undefined);
  }

  protected arrive(): void {
    this.number++;
  }
}

/** Rows that must come in the order of some keys. Each is checked against the one before. */
export class OrderedCursor extends RowCursor {
  keyStart = 0;
  keyEnd = 0;
  /** One of the row's keys is NULL. In a join it matches nothing, and may stand anywhere. */
  hasNullKey = false;
  private readonly fields: readonly KeyField[];
  private readonly previous = new ByteWriter();

  constructor(
    private readonly operation: Operation,
    input: Stream,
    private readonly keys: readonly SortKey[],
    private readonly role: { readonly operator: string; readonly input: string; readonly ignoresNulls: boolean },
  ) {
    const { stream, fields } = withKeyFields(input, keys);
    const typer = new Typer(operation.execution.settings);
    const isNull = anyOf(fields.map(({ position }) => typer.call('is_null', stream.columns[position])));
    const flagged = projected(
      stream,
      [...stream.columns, newColumn('null key', isNull.type)],
      [...stream.columns, isNull],
    );
    super(operation, withKey(flagged, { fields, isUnique: false }));
    this.fields = fields;
  }

  compareKey(bytes: Bytes, start: number, end: number): number {
    return compareBytes(this.bytes.view, this.keyStart, this.keyEnd, bytes.view, start, end);
  }

  protected override arrive(): void {
    super.arrive();
    const { layout, bytes, row, previous } = this;
    const keyField = layout.types.length - 1;
    this.keyStart = layout.textStart(bytes.view, row, layout.slots[keyField]);
    this.keyEnd = row + bytes.view.getInt32(row + layout.slots[keyField], true);
    this.hasNullKey = this.role.ignoresNulls && layout.numberAt(bytes, row, keyField - 1) === 1;
    if (this.hasNullKey) return;
    if (this.compareKey(previous.bytes, 0, previous.end) < 0) throw this.outOfOrder();
    previous.clear();
    previous.copy(bytes, this.keyStart, this.keyEnd);
  }

  private outOfOrder(): SluiceError {
    const values = this.fields.map(({ position }) => {
      const type = this.layout.types[position];
      const value = asValue(this.layout.storedAt(this.bytes, this.row, position), type);
      return value === null ? 'NULL' : printed(value, type, this.operation.execution.settings);
    });
    const names = this.keys.map(({ expr }) => (expr.kind === 'column' ? expr.name : 'the key')).join(', ');
    const { operator, input } = this.role;
    const message = `${operator} needs inputs ordered by ${names}, but row ${this.number} of the ${input} input (${values.join(', ')}) is out of order`;
    return new SluiceError('NOT_ORDERED', message, { hint: 'Put sortx before it.', value: values.join(', ') });
  }
}
