import type { Settings } from '../../values/descriptors.js';
import { type ErrorCode, type ErrorDetails, SluiceError } from '../../values/errors.js';
import type { ArenaMemory } from '../memory/arena.js';
import type { Piece } from '../pipeline.js';

export interface PipelineSpec {
  readonly branches: readonly { readonly source: Piece; readonly steps: readonly Piece[] }[];
  readonly sink: Piece;
  readonly settings: Settings;
  readonly arena: ArenaMemory;
  readonly batchRows: number;
  /** How many bytes one operator may work in, on one thread. */
  readonly workLimit: number;
  readonly isTimed: boolean;
}

/** With no branch, the task is to finish the sink. */
export interface Assignment {
  readonly index: number;
  readonly branch?: number;
  readonly task?: unknown;
}

/** From the coordinator to a lane. */
export type Request =
  | { readonly kind: 'open'; readonly pipeline: number; readonly spec: PipelineSpec }
  | { readonly kind: 'run'; readonly pipeline: number; readonly assignment: Assignment }
  | { readonly kind: 'read'; readonly pipeline: number; readonly bytes: number }
  | { readonly kind: 'close'; readonly pipeline: number };

export interface Failure extends ErrorDetails {
  readonly code: ErrorCode;
  readonly message: string;
}

export interface Output {
  readonly value: unknown;
  /** For a parcel: the bytes that count against the lane until they are read. */
  readonly bytes: number;
}

/** How the lane's oldest unfinished task of a pipeline has got on. */
export interface Progress {
  readonly kind: 'progress';
  readonly pipeline: number;
  readonly outputs: readonly Output[];
  readonly report: unknown;
  readonly isDone: boolean;
  readonly failure?: Failure;
}

export interface OperatorTally {
  rows: number;
  milliseconds: number;
}

export type Reply =
  | Progress
  | { readonly kind: 'closed'; readonly pipeline: number; readonly tallies: ReadonlyMap<number, OperatorTally> }
  | { readonly kind: 'ready' };

export function toFailure(error: unknown): Failure {
  if (error instanceof SluiceError) return { ...error, message: error.message };
  const text = error instanceof Error ? (error.stack ?? error.message) : String(error);
  return {
    code: error instanceof RangeError && /alloc|length|stack/i.test(error.message) ? 'LIMIT_EXCEEDED' : 'INTERNAL',
    message: text,
  };
}

export function fromFailure({ code, message, ...details }: Failure): SluiceError {
  return new SluiceError(code, message, details);
}
