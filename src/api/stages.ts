import type { Typing } from '../drivers/memory/conversion.js';
import { RowEncoder } from '../drivers/memory/row-encoder.js';
import { type Chunk, type ChunkSource, RowSpool } from '../drivers/memory/row-spool.js';
import { ownParcel } from '../exec/operators/parcels.js';
import type { TableField } from '../plan/catalog.js';
import type { View } from '../translate/binding/binder.js';
import { SluiceError } from '../values/errors.js';
import { uniqueNames } from '../values/names.js';
import type { Engine } from './engine.js';
import { LazySource } from './lazy-source.js';
import type { QueryOptions } from './options.js';
import { Query } from './query.js';
import { bindSpool, queryOf, type Recipe, taskOf } from './recipe.js';
import { ResultReader, type Row } from './result-reader.js';
import type { Task } from './statements.js';

// A stage is a query of its own whose rows pass through the calling thread into a spool, which another query scans.
// Either of the two can then start again without the caller's function seeing a row twice.

export const NO_ROWS = ownParcel(new Uint8Array(0), 0);

export function spoolOf(engine: Engine, source: ChunkSource, cursor: string, label: string): RowSpool {
  return new RowSpool(source, cursor, label, engine.environment.tempDir);
}

/** The chunks that `step` makes of a reader's rows. Where there are none, one still tells the fields. */
export function chunksOf(
  reader: () => ResultReader,
  step: (reader: ResultReader) => Promise<Chunk | undefined>,
): ChunkSource {
  let opened: ResultReader | undefined;
  let isFirst = true;
  return {
    async next() {
      opened ??= reader();
      const chunk = (await step(opened)) ?? (isFirst ? { fields: opened.fields, parcel: NO_ROWS } : undefined);
      isFirst &&= chunk?.fields.length === 0 && !opened.hasEnded;
      return chunk;
    },
    close: async () => opened?.close(),
  };
}

export function feeding(source: LazySource, engine: Engine, task: Task, { numbers }: QueryOptions): ResultReader {
  source.feeder = new Query(engine, {});
  return new ResultReader(source.feeder, task, { numbers }, 'function');
}

/** The rows that a reader has left, once `turn` has settled. */
export function restRecipe(
  engine: Engine,
  reader: () => ResultReader,
  turn: Promise<unknown>,
  close: () => Promise<void>,
): Recipe {
  const step = async (opened: ResultReader): Promise<Chunk | undefined> => {
    source.feeder = opened.query;
    const parcel = await opened.nextParcel();
    return parcel && { fields: opened.fields, parcel };
  };
  const create = (): RowSpool => {
    const chunks = chunksOf(reader, step);
    return spoolOf(engine, { next: () => turn.then(chunks.next), close }, 'cursor', 'the rows that are left');
  };
  const source: LazySource<RowSpool> = new LazySource(engine, create, close);
  return { view: (binding) => bindSpool(binding, source.use(queryOf(binding))), sources: [source] };
}

export function mappedRecipe(
  engine: Engine,
  input: Recipe,
  options: QueryOptions,
  size: number,
  map: (rows: Row[]) => Iterable<unknown> | Promise<Iterable<unknown>>,
): Recipe {
  const create = (): RowSpool => {
    const encoder = new RowEncoder({ timezone: engine.timezone, now: 0 });
    const step = async (reader: ResultReader): Promise<Chunk | undefined> => {
      const rows = (await reader.fetch(size)) as Row[];
      if (rows.length === 0) return undefined;
      const before = typingsOf(reader.fields, options);
      const mapped = await map(rows);
      if (typeof mapped !== 'object' || !mapped?.[Symbol.iterator])
        throw new SluiceError('INVALID_VALUE', 'the function of mapBatches must return an array of rows');
      for (const row of mapped) encoder.add(row);
      return encoder.take(before);
    };
    const chunks = chunksOf(() => feeding(source, engine, taskOf(input), options), step);
    return spoolOf(engine, chunks, 'mapBatches', "a function's rows");
  };
  const source: LazySource<RowSpool> = new LazySource(engine, create);
  const view: View = (binding) => {
    const spool = source.use(queryOf(binding));
    // This finds a table that reads itself, which would otherwise wait for itself.
    if (!spool.fields) input.view(binding);
    return bindSpool(binding, spool);
  };
  return { view, sources: [source, ...input.sources] };
}

function typingsOf(fields: readonly TableField[], { numbers }: QueryOptions): Map<string, Typing> {
  const names = uniqueNames(fields.map(({ name }) => name));
  return new Map(fields.map(({ type, isWide }, i) => [names[i], { type, isWide: isWide || numbers !== undefined }]));
}
