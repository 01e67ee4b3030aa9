import { type Column, newColumn, TRUE } from '../../../plan/expressions.js';
import { ascending, columnsOf, givesRight, idsOf, type Join, type JoinType } from '../../../plan/relations.js';
import { Typer } from '../../../plan/typing.js';
import { INTEGER } from '../../../values/types.js';
import { RowLayout } from '../../data/rows.js';
import { emptyPart, type Part, Store, slicePart } from '../../memory/store.js';
import { LARGEST_REGION } from '../../memory/workspace.js';
import type { Operation } from '../../operation.js';
import { type Branch, defineSource, defineStep, type Stream, streamOf, withStep } from '../../pipeline.js';
import { countingSink, filtered, numbered, projected, typesOf, withColumns } from '../row-steps.js';
import { sorted } from '../sort/sortx.js';
import {
  consumeStored,
  PartReader,
  partitionCount,
  readStored,
  type Stored,
  type StoreSpec,
  storeByHash,
  storeInOrder,
} from '../storage.js';
import { JoinTable, linkStep, regionBytes, shapeOf, type TableShape } from './join-table.js';
import type { KeyFilter } from './key-filter.js';
import { needsLeftKeys, storedKeyFilters } from './lookup.js';
import { Prober, type ProbeSpec } from './prober.js';

const MOST_FILTERED_KEYS = 4_000_000;
/** These give no row for a probe row without a match. */
const DROPS_MISSES: readonly JoinType[] = ['inner', 'semi', 'right', 'rightSemi', 'rightAnti'];
const HAS_LEFTOVERS: readonly JoinType[] = ['right', 'full', 'rightSemi', 'rightAnti'];

interface SharedTable {
  readonly shape: TableShape;
  readonly region: Uint8Array;
}

const buildingSource = defineSource(
  'build join table',
  (spec: StoreSpec & SharedTable & { filterFields: number[] }, context) => {
    const table = new JoinTable(new RowLayout(spec.types), spec.shape, spec.region);
    return (part: Part) => table.build(new Store(spec.store, context.arena), part, spec.filterFields);
  },
);

const probeStep = defineStep('probe', (spec: ProbeSpec & SharedTable, context) => {
  const prober = new Prober(spec, context);
  const table = new JoinTable(prober.layout, spec.shape, spec.region);
  let found = new Uint8Array(0);
  return function* (batch) {
    found = found.length < batch.count ? new Uint8Array(batch.count) : found.fill(0);
    yield* prober.probe(table, batch, found, true);
    if (!givesRight(spec.type)) yield prober.conclude(table, batch, found);
  };
});

const leftoverSource = defineSource('unmatched rows', (spec: ProbeSpec & SharedTable, context) => {
  const prober = new Prober(spec, context);
  return () => prober.leftovers(new JoinTable(prober.layout, spec.shape, spec.region));
});

interface PartitionPair {
  readonly build: Part;
  readonly probe: Part;
}

/** Joins one partition of each side. A build side that is still too large, as when one key has most rows, is taken a block at a time. */
const partitionSource = defineSource(
  'join partition',
  (spec: ProbeSpec & { build: StoreSpec; probe: StoreSpec }, context) => {
    const prober = new Prober(spec, context);
    const reader = new PartReader(spec.probe, context);
    const store = new Store(spec.build.store, context.arena);
    const workspace = context.workspace();
    return function* ({ build, probe }: PartitionPair) {
      const blocks = build.rows > 0 ? slicePart(build, workspace.limit / 2) : [emptyPart()];
      const found = new Uint8Array(probe.rows);
      for (const [number, block] of blocks.entries()) {
        const shape = shapeOf(prober.layout, block, 0);
        const region = workspace.bytes(regionBytes(shape)).buffer;
        const table = new JoinTable(prober.layout, shape, region);
        yield* table.build(store, block, []);
        let first = 0;
        for (const batch of reader.batches(probe)) {
          const foundHere = found.subarray(first, first + batch.count);
          first += batch.count;
          yield* prober.probe(table, batch, foundHere, false);
          if (number === blocks.length - 1) yield prober.conclude(table, batch, foundHere);
        }
        if (HAS_LEFTOVERS.includes(spec.type)) yield* prober.leftovers(table);
        workspace.free(region);
      }
    };
  },
);

/** Hashes the right side once for all threads, and streams the left side past it. If it does not fit, both sides are partitioned. */
export async function hashJoin(operation: Operation, node: Join, keyFilters: readonly KeyFilter[]): Promise<Stream> {
  const passed = passDown(node, keyFilters);
  let openLeft = (own: readonly KeyFilter[]): Stream | Promise<Stream> =>
    operation.input(node.left, [...passed.left, ...own]);
  if (needsLeftKeys(node)) {
    const left = withColumns(
      await openLeft([]),
      node.keys.map((key) => key.left),
    );
    const stored = await storeInOrder(operation, left.stream);
    passed.right.push(...storedKeyFilters(node, 'right', stored, left.positions));
    openLeft = () => consumeStored(stored);
  }
  const right = withColumns(
    await operation.input(node.right, passed.right),
    node.keys.map((key) => key.right),
  );
  const link = linkStep({ positions: right.positions, nullsMatch: node.keys.map((key) => key.nullsMatch) });
  const build = await storeInOrder(
    operation,
    withStep(right.stream, link, [...right.stream.columns, newColumn('link', INTEGER)]),
  );
  const join = new HashJoin(operation, node, build, right.positions);
  return projected(await join.run(openLeft), columnsOf(node));
}

/** Filters from the joins above go to the side that has their column, and across an equality to the other side too. */
function passDown(node: Join, filters: readonly KeyFilter[]): { left: KeyFilter[]; right: KeyFilter[] } {
  const all = filters.flatMap((filter) => {
    const pairs = node.nullAware
      ? []
      : node.keys.flatMap(({ left, right }) => [
          [left, right],
          [right, left],
        ]);
    const equal = pairs
      .filter(([own]) => own.kind === 'column' && own.id === filter.column.id)
      .map(([, other]) => other);
    return [filter, ...equal.filter((other) => other.kind === 'column').map((column) => ({ ...filter, column }))];
  });
  const [left, right] = [node.left, node.right].map((side) =>
    all.filter(({ column }) => idsOf(columnsOf(side)).has(column.id)),
  );
  return { left, right };
}

class HashJoin {
  private readonly rows: Part;

  constructor(
    private readonly operation: Operation,
    private readonly node: Join,
    private readonly build: Stored,
    private readonly buildKeys: readonly number[],
  ) {
    this.rows = build.parts[0];
  }

  async run(openLeft: (filters: readonly KeyFilter[]) => Stream | Promise<Stream>): Promise<Stream> {
    const { operation, node, build, rows } = this;
    const filters = DROPS_MISSES.includes(node.type) ? storedKeyFilters(node, 'left', build, this.buildKeys) : [];
    const filtering = rows.rows <= MOST_FILTERED_KEYS ? filters : [];
    const layout = new RowLayout(build.types);
    const shape = shapeOf(layout, rows, filtering.length);
    const { store: owner, resource } = operation.execution.newStore();
    const bytes = regionBytes(shape);
    const region =
      bytes <= LARGEST_REGION && operation.execution.environment.pool.arena.allocateStored(bytes, owner.handle.owner);
    if (!region) return this.partitioned(await openLeft(filters));

    const builder = buildingSource({
      store: build.store,
      types: build.types,
      shape,
      region,
      filterFields: filtering.map(({ field }) => field),
    });
    await operation.drain(streamOf([], builder, { bytes, tasks: () => [rows] }), countingSink(null));
    const { filters: bits } = new JoinTable(layout, shape, region);
    const left = await openLeft(filters.map((filter, i) => ({ ...filter, bits: bits[i] })));
    const { stream, spec } = await this.probing(left);
    await build.resource.release();

    const probed = withStep(stream, probeStep({ ...spec, shape, region }), this.outputColumns(spec));
    const effort = node.keys.length === 0 ? Math.max(1, rows.rows) : 1;
    const branches: Branch[] = probed.branches.map((branch) => ({ ...branch, effort: effort * (branch.effort ?? 1) }));
    if (HAS_LEFTOVERS.includes(node.type)) {
      branches.push({
        source: leftoverSource({ ...spec, shape, region }),
        feed: { bytes, tasks: () => [null] },
        steps: [],
        waits: true,
      });
    }
    return { ...probed, branches, resources: [...probed.resources, resource] };
  }

  private async partitioned(left: Stream): Promise<Stream> {
    const { operation, node, build } = this;
    const ordinal = node.method === 'lookup' ? newColumn('ordinal', INTEGER) : undefined;
    const { stream, spec } = await this.probing(ordinal ? numbered(left, ordinal) : left);
    const count = node.keys.length === 0 ? 1 : partitionCount(this.rows.bytes, operation.execution.workLimit / 3);
    const builds = count === 1 ? build : await storeByHash(operation, consumeStored(build), this.buildKeys, count, 1);
    const probes = await storeByHash(operation, stream, spec.probeKeys, count, 1);
    const pairs = builds.parts.flatMap((part, i): PartitionPair[] => {
      const canCut = !HAS_LEFTOVERS.includes(node.type);
      const slices = canCut ? slicePart(probes.parts[i], Math.max(4 * part.bytes, 1 << 22)) : [probes.parts[i]];
      return slices.map((probe) => ({ build: part, probe }));
    });
    const source = partitionSource({
      ...spec,
      build: { store: builds.store, types: builds.types },
      probe: { store: probes.store, types: typesOf(stream) },
    });
    const feed = {
      bytes: pairs.reduce((sum, pair) => sum + pair.build.bytes + pair.probe.bytes, 0),
      tasks: () => pairs,
    };
    const joined = streamOf(this.outputColumns(spec), source, feed, [builds.resource, probes.resource]);
    return ordinal ? sorted(operation, joined, [ascending(ordinal)]) : joined;
  }

  private async probing(left: Stream): Promise<{ stream: Stream; spec: ProbeSpec }> {
    const { node } = this;
    const { stream, positions } = withColumns(
      left,
      node.keys.map((key) => key.left),
    );
    const spec = {
      type: node.type,
      probeColumns: stream.columns,
      buildColumns: this.build.columns,
      probeKeys: positions,
      buildKeys: this.buildKeys,
      condition: node.condition,
      test: node.mark?.test ?? TRUE,
      nullAware: node.nullAware && this.rows.rows > 0 ? { buildHasNull: await this.buildHasNull() } : undefined,
    };
    return { stream, spec };
  }

  private async buildHasNull(): Promise<boolean> {
    const isNull = new Typer(this.operation.execution.settings).call('is_null', this.build.columns[this.buildKeys[0]]);
    const counts = await this.operation.drain<number>(filtered(readStored(this.build), isNull), countingSink(null));
    return counts.some((count) => count > 0);
  }

  private outputColumns({ type, probeColumns, buildColumns }: ProbeSpec): Column[] {
    if (givesRight(type)) return [...probeColumns, ...buildColumns.slice(0, -1)];
    return [...probeColumns, ...(this.node.mark ? [this.node.mark.column] : [])];
  }
}
