import { Restart } from '../../exec/execution.js';
import { isTrimmed, TRIMMED_DECIMAL } from '../../values/coercion.js';
import type { Field } from '../../values/types.js';

/** What the remote tables of one statement share, through all its attempts. */
export class TableScope {
  private aliases = 0;
  private readonly places = new Map<string, number>();

  newAlias(): string {
    return `t${++this.aliases}`;
  }

  /** A number with no declared scale is held with as many places as its values have been found to need. */
  scaled<T extends Field>(fields: readonly T[]): T[] {
    return fields.map((field) => {
      const scale = this.places.get(field.name);
      return scale && isTrimmed(field.type) ? { ...field, type: { ...TRIMMED_DECIMAL, scale } } : field;
    });
  }

  /** `origins` are the columns that the value came from. */
  widen(origins: readonly string[], places: number): void {
    const narrow = origins.filter((name) => (this.places.get(name) ?? TRIMMED_DECIMAL.scale) < places);
    for (const name of narrow) this.places.set(name, places);
    if (narrow.length > 0) throw new Restart(async () => undefined);
  }
}
