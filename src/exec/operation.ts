import type { Table } from '../plan/catalog.js';
import type { Relation, Scan } from '../plan/relations.js';
import type { Execution } from './execution.js';
import type { KeyFilter } from './operators/join/key-filter.js';
import type { Piece, Stream } from './pipeline.js';

/** The contract of every source of rows. */
export interface ReadableTable extends Table {
  /** A stream of `scan.columns`. The key filters are hints: the engine applies them anyway. */
  read(scan: Scan, operation: Operation, keyFilters: readonly KeyFilter[]): Stream | Promise<Stream>;
  /**
   * For a table whose types come from a sample: checks these fields against all its rows, unless a scan has done so.
   * Throws `Restart` if they turn out otherwise.
   */
  confirmTypes?(fields: readonly number[], execution: Execution): Promise<void>;
}

/** What an operator needs on the coordinator: its inputs, and a way to run pipelines that count as its own. */
export class Operation {
  constructor(
    readonly execution: Execution,
    readonly input: (relation: Relation, keyFilters?: readonly KeyFilter[]) => Promise<Stream>,
    private readonly operator = 0,
  ) {}

  /** The stream with every piece that no operator has claimed yet counted as this one's. */
  claim(stream: Stream): Stream {
    if (!this.execution.isTimed) return stream;
    const branches = stream.branches.map((branch) => ({
      ...branch,
      source: this.own(branch.source),
      steps: branch.steps.map((step) => this.own(step)),
    }));
    return { ...stream, branches };
  }

  outputs<Output>(stream: Stream, sink: Piece, options?: { isSerial?: boolean }): AsyncGenerator<Output> {
    return this.execution.outputs(this.claim(stream), this.own(sink), options);
  }

  async drain<Output>(stream: Stream, sink: Piece): Promise<Output[]> {
    const all: Output[] = [];
    for await (const output of this.outputs<Output>(stream, sink)) all.push(output);
    return all;
  }

  private own(piece: Piece): Piece {
    return { operator: this.operator, ...piece };
  }
}
