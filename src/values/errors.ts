/** What went wrong, stable across releases. */
export type ErrorCode =
  | 'SYNTAX'
  | 'UNKNOWN_NAME'
  | 'AMBIGUOUS_NAME'
  | 'TYPE_MISMATCH'
  | 'INVALID_QUERY'
  | 'UNSUPPORTED'
  | 'INVALID_OPTION'
  | 'INVALID_PARAMETER'
  | 'INVALID_VALUE'
  | 'OVERFLOW'
  | 'DIVISION_BY_ZERO'
  | 'TOO_MANY_ROWS'
  | 'NOT_ORDERED'
  | 'FILE_NOT_FOUND'
  | 'BAD_ROW'
  | 'TYPE_CHANGED'
  | 'PRECISION_LOSS'
  | 'IO'
  | 'DATABASE'
  | 'READ_ONLY'
  | 'LIMIT_EXCEEDED'
  | 'ABORTED'
  | 'TIMEOUT'
  | 'CLOSED'
  | 'INTERNAL';

export interface ErrorDetails {
  /** What to do about it. */
  readonly hint?: string;
  /** The statement that `position` points into. */
  readonly sql?: string;
  /** Index into `sql`, from 0. */
  readonly position?: number;
  readonly file?: string;
  /** Line of `file`, from 1. */
  readonly line?: number;
  /** The column's name, or its number from 1 where it has none. */
  readonly column?: string | number;
  readonly value?: string;
}

/**
 * Every failure that Sluice reports. `code` is stable; the message is for people.
 *
 * @example
 * try { await db.query('SELECT 1 / 0'); } catch (error) { if (error instanceof SluiceError) console.log(error.code); }
 */
export class SluiceError extends Error implements ErrorDetails {
  readonly code: ErrorCode;
  readonly hint?: string;
  readonly sql?: string;
  readonly position?: number;
  readonly file?: string;
  readonly line?: number;
  readonly column?: string | number;
  readonly value?: string;

  constructor(code: ErrorCode, message: string, details: ErrorDetails = {}, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
    Object.assign(this, details);
  }

  /** The same error, with those of the details that it did not have yet. */
  with(details: ErrorDetails): SluiceError {
    return Object.assign(this, { ...details, ...this });
  }
}
SluiceError.prototype.name = 'SluiceError';

export function unsupported(feature: string, details?: ErrorDetails): SluiceError {
  return new SluiceError('UNSUPPORTED', `${feature} is not supported`, details);
}

const LONGEST_QUOTED_VALUE = 80;

/** A user's value as it stands in a message: quoted, on one line and not too long. */
export function quoted(value: string): string {
  return JSON.stringify(value.length > LONGEST_QUOTED_VALUE ? `${value.slice(0, LONGEST_QUOTED_VALUE)}…` : value);
}

/** A column that was being given as numbers has a value that a JavaScript number would change. */
export function precisionLoss(column: string, value: string): SluiceError {
  const hint = "Ask for numbers: 'string' or 'bigint', or cast the column to text.";
  return new SluiceError('PRECISION_LOSS', `${value} in column ${quoted(column)} does not fit a JavaScript number`, {
    column,
    value,
    hint,
  });
}
