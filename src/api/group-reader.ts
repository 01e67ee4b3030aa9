import { isDeepStrictEqual } from 'node:util';
import { parcelTable } from '../drivers/memory/parcel-table.js';
import { copyParcel, decodeValues, parcelsOf } from '../exec/operators/parcels.js';
import { typesOf } from '../exec/operators/row-steps.js';
import type { Parcel } from '../exec/pipeline.js';
import { containsNode } from '../plan/traversal.js';
import { bindTable } from '../translate/binding/from.js';
import type { Expression } from '../translate/cursors/fragment.js';
import { bindColumns } from '../translate/cursors/single-input.js';
import { SluiceError } from '../values/errors.js';
import { toJavaScript } from '../values/javascript.js';
import { Query } from './query.js';
import type { ResultReader } from './result-reader.js';

/** Fetches runs of equal keys. The keys of the rows ahead are computed a parcel at a time, by the engine. */
export class GroupReader {
  private ahead = { expressions: [] as readonly Expression[], from: 0, keys: [] as string[] };

  constructor(private readonly reader: ResultReader) {}

  async fetch(expressions: readonly Expression[]): Promise<unknown[]> {
    const { reader } = this;
    const parts: unknown[][] = [];
    let key: string | undefined;
    if (!isDeepStrictEqual(expressions, this.ahead.expressions)) this.ahead.keys = [];
    for (let parcel = await reader.peek(); parcel; parcel = await reader.peek()) {
      if (reader.position >= this.ahead.from + this.ahead.keys.length)
        this.ahead = { expressions, from: reader.position, keys: await this.keysOf(copyParcel(parcel), expressions) };
      const { from, keys } = this.ahead;
      let end = reader.position - from;
      key ??= keys[end];
      while (keys[end] === key) end++;
      parts.push(await reader.fetch(from + end - reader.position));
      if (end < keys.length) break;
    }
    return parts.flat();
  }

  /** A key is spelt by its JavaScript value, which stays the same when its type widens. */
  private keysOf(parcel: Parcel, expressions: readonly Expression[]): Promise<string[]> {
    const { fields, query } = this.reader;
    const table = parcelTable(
      { cursor: 'cursor', label: 'the rows ahead', fields, estimatedRows: parcel.rows },
      () => ({
        bytes: parcel.length,
        tasks: () => [parcel],
      }),
    );
    return new Query(query.engine, {}).complete(async (attempt) => {
      const { relation } = bindColumns(attempt.binding, bindTable(attempt.binding, table), expressions);
      const plan = attempt.plan(relation);
      if (containsNode(plan, ({ kind }) => kind !== 'project' && kind !== 'scan'))
        throw new SluiceError('INVALID_QUERY', 'a key of fetchGroup must be computed from its own row alone');
      const { operation, stream } = await attempt.open(plan);
      const types = typesOf(stream);
      const converters = types.map((type) => toJavaScript(type, query.settings));
      const keys: string[] = [];
      for await (const each of parcelsOf(operation, stream)) {
        for (const row of decodeValues(types, each)) {
          const values = row.map((value, i) => (value === null ? null : converters[i](value as never)));
          keys.push(JSON.stringify(values.map((value) => (typeof value === 'number' ? String(value) : value))));
        }
      }
      return keys;
    });
  }
}
