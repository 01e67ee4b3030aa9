import type { CallSite, Implementation, Overload, Parameter, Signature } from '../descriptors.js';
import { SluiceError } from '../errors.js';
import { equalText, Text } from '../text.js';
import type { ListType, SqlType } from '../types.js';

// What the families of functions are written with.

/** An overload that needs nothing from its call site and may raise an error. */
export function fallible(
  parameters: readonly Parameter[],
  returns: Signature['returns'],
  run: Implementation,
): Overload {
  return { parameters, returns, implement: () => run };
}

/** An overload that needs nothing from its call site and raises no error. */
export function infallible(
  parameters: readonly Parameter[],
  returns: Signature['returns'],
  run: Implementation,
): Overload {
  return { parameters, returns, infallible: true, implement: () => run };
}

export function firstType(site: CallSite): SqlType {
  return site.types[0];
}

export function elementType(list: SqlType): SqlType {
  return (list as ListType).element;
}

export function invalidArgument(message: string, hint?: string): never {
  throw new SluiceError('INVALID_VALUE', message, hint === undefined ? {} : { hint });
}

const LARGEST_RESULT = 256 * 1024 * 1024;

/** Stops one call from making more than 256 MB. */
export function limitSize(functionName: string, bytes: number): void {
  if (bytes > LARGEST_RESULT) {
    throw new SluiceError('LIMIT_EXCEEDED', `the result of ${functionName} would be larger than 256 MB`);
  }
}

export function constantText(site: CallSite, index: number): Text | undefined {
  const constant = site.constants[index];
  return constant instanceof Text ? constant : undefined;
}

/** Prepares an argument such as a pattern anew only when it differs from the one before. */
export function rememberingLast<Prepared>(prepare: (text: Text) => Prepared): (text: Text) => Prepared {
  let last: { text: Text; prepared: Prepared } | undefined;
  return (text) => {
    if (!last || !equalText(last.text, text)) {
      const kept = text.keep();
      last = { text: kept, prepared: prepare(kept) };
    }
    return last.prepared;
  };
}

/** Signatures whose parameters after the first `required` may be left out. */
export function withOptional(required: number, overload: Overload): Overload[] {
  const { parameters } = overload;
  return parameters.slice(required - 1).map((_, i) => ({ ...overload, parameters: parameters.slice(0, required + i) }));
}
