import { type Column, fromPlain } from '../plan/expressions.js';
import { columnsOf, idsOf, type Relation, type Shared, type Union, type Values } from '../plan/relations.js';
import type { Execution } from './execution.js';
import { Operation, type ReadableTable } from './operation.js';
import { grouped } from './operators/groups/groups.js';
import { hashJoin } from './operators/join/hash-join.js';
import { type KeyFilter, keyFiltered } from './operators/join/key-filter.js';
import { mergeJoin, positionJoin } from './operators/merge/joinx.js';
import { merged } from './operators/merge/mergex.js';
import { encodeValues, limited, parcelStream } from './operators/parcels.js';
import { recursed } from './operators/recursion.js';
import { expanded, filtered, numbered, projected, typesOf } from './operators/row-steps.js';
import { sorted } from './operators/sort/sortx.js';
import { readStored, type Stored, storeInOrder } from './operators/storage.js';
import { unnested } from './operators/unnest.js';
import { windowed } from './operators/window/window.js';
import { type Stream, withStep } from './pipeline.js';
import { ROW_COUNTER } from './scheduling/pipeline-runner.js';

/** Turns a plan into a stream. An operator that must see all its input runs that input here; the others become steps. */
export class Executor {
  /** For the pipelines that belong to no operator, such as the last one. */
  readonly operation: Operation;
  private readonly shared = new Map<number, Promise<Stored>>();
  private readonly workingRows = new Map<number, Stored>();

  constructor(private readonly execution: Execution) {
    this.operation = this.operationFor(0);
  }

  /** A stream with exactly the relation's columns. */
  async open(relation: Relation): Promise<Stream> {
    return projected(await this.stream(relation, []), columnsOf(relation));
  }

  private operationFor(operator: number): Operation {
    return new Operation(this.execution, (relation, keyFilters = []) => this.stream(relation, keyFilters), operator);
  }

  private async stream(node: Relation, keyFilters: readonly KeyFilter[]): Promise<Stream> {
    this.execution.throwIfStopped();
    const operation = this.operationFor(this.execution.operatorNumber(node));
    const passing = keyFilters.filter(({ column }) => letsPass(node, column));
    const stream = keyFiltered(
      await this.operator(node, operation, passing, keyFilters),
      keyFilters.filter((each) => !passing.includes(each)),
    );
    if (!this.execution.isTimed) return stream;
    return operation.claim(withStep(stream, { name: ROW_COUNTER, spec: null, keepsRows: true }));
  }

  private async operator(
    node: Relation,
    operation: Operation,
    passing: readonly KeyFilter[],
    all: readonly KeyFilter[],
  ): Promise<Stream> {
    switch (node.kind) {
      case 'scan':
        return (node.table as ReadableTable).read(node, operation, all);
      case 'values':
        return valueStream(node);
      case 'filter':
        return filtered(await this.stream(node.input, passing), node.predicate);
      case 'project': {
        const sourceOf = ({ id }: Column): Column =>
          node.exprs[node.columns.findIndex((column) => column.id === id)] as Column;
        const below = passing.map((filter) => ({ ...filter, column: sourceOf(filter.column) }));
        return projected(await this.stream(node.input, below), node.columns, node.exprs);
      }
      case 'expand':
        return expanded(await this.stream(node.input, []), node.columns, node.variants);
      case 'unnest':
        return unnested(await this.stream(node.input, passing), node);
      case 'ordinal':
        return numbered(await this.stream(node.input, passing), node.column);
      case 'aggregate':
        return grouped(operation, await this.stream(node.input, passing), node);
      case 'join':
        if (node.method === 'merge') return mergeJoin(operation, node);
        return node.method === 'position' ? positionJoin(operation, node) : hashJoin(operation, node, passing);
      case 'sort':
        return sorted(operation, await this.stream(node.input, passing), node.keys, node.limit);
      case 'limit':
        return limited(operation, await this.stream(node.input, []), node.offset, node.count);
      case 'union':
        return this.union(node, operation);
      case 'window':
        return windowed(operation, await this.stream(node.input, []), node);
      case 'shared':
        return projected(readStored(await this.storedOnce(node, operation)), node.columns, node.sources);
      case 'recursive':
        return recursed(operation, node, (rows) => this.workingRows.set(node.id, rows));
      case 'working':
        return { ...readStored(this.workingRows.get(node.id) as Stored), columns: node.columns };
    }
  }

  private storedOnce({ id, definition }: Shared, operation: Operation): Promise<Stored> {
    if (!this.shared.has(id))
      this.shared.set(
        id,
        this.open(definition).then((stream) => storeInOrder(operation, stream)),
      );
    return this.shared.get(id) as Promise<Stored>;
  }

  private async union(node: Union, operation: Operation): Promise<Stream> {
    const inputs: Stream[] = [];
    for (const [k, input] of node.inputs.entries())
      inputs.push(projected(await this.stream(input, []), node.columns, node.sources[k]));
    if (node.mergeKeys) return merged(operation, inputs, node.mergeKeys);
    return {
      columns: node.columns,
      branches: inputs.flatMap(({ branches }) => branches),
      resources: inputs.flatMap(({ resources }) => resources),
    };
  }
}

/** Whether dropping rows by this column beneath the node drops just the same rows above it. */
function letsPass(node: Relation, column: Column): boolean {
  switch (node.kind) {
    case 'project':
      return node.exprs[node.columns.findIndex(({ id }) => id === column.id)].kind === 'column';
    case 'aggregate':
      return idsOf(node.keys).has(column.id);
    case 'join':
      return node.method !== 'merge' && node.method !== 'position' && node.mark?.column.id !== column.id;
    case 'sort':
      return node.limit === undefined;
    case 'filter':
    case 'unnest':
    case 'ordinal':
      return idsOf(columnsOf(node.input)).has(column.id);
    default:
      return false;
  }
}

function valueStream(node: Values): Stream {
  const parcel = encodeValues(
    typesOf(node),
    node.rows.map((row) => row.map(fromPlain)),
  );
  return parcelStream(node.columns, { bytes: parcel.length, tasks: () => [parcel] });
}
