import type { Documented } from './descriptors.js';

/** A section of the function reference. */
export interface Family<Descriptor> {
  readonly title: string;
  readonly descriptors: readonly Descriptor[];
}

/** Descriptors under each of their names. Those that share a name become one, with the overloads of all in order. */
export function byName<Descriptor extends Documented & { readonly overloads: readonly unknown[] }>(
  descriptors: readonly Descriptor[],
): Map<string, Descriptor> {
  const named = new Map<string, Descriptor>();
  for (const descriptor of descriptors) {
    for (const name of descriptor.names) {
      const earlier = named.get(name);
      // A merged descriptor goes by the shared name alone: its other spellings lack some of the overloads.
      const overloads = earlier && [...earlier.overloads, ...descriptor.overloads];
      named.set(name, earlier ? { ...earlier, names: [name], overloads } : descriptor);
    }
  }
  return named;
}
