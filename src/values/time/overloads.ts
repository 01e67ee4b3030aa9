import type { CallSite, Implementation, Overload, Parameter } from '../descriptors.js';
import { constantText } from '../functions/define.js';
import type { Text } from '../text.js';
import type { SqlType } from '../types.js';
import { sessionZone, type Zone } from './zones.js';

/** An overload that depends on the session's time zone. */
export function zoned(
  parameters: readonly Parameter[],
  returns: SqlType,
  make: (zone: Zone) => Implementation,
): Overload {
  return { parameters, returns, implement: (site) => make(zoneOf(site)) };
}

export function zoneOf(site: CallSite): Zone {
  return sessionZone(site.settings.timezone);
}

const MOST_PREPARED = 1000;

/** What a unit, zone or pattern stands for, worked out once for a constant and once per value otherwise. */
export function prepared<T>(site: CallSite, index: number, prepare: (argument: string) => T): (argument: Text) => T {
  const constant = constantText(site, index);
  if (constant !== undefined) {
    const only = prepare(constant.toString());
    return () => only;
  }
  const known = new Map<string, T>();
  return (argument) => {
    const key = argument.toString();
    if (known.size === MOST_PREPARED) known.clear();
    const value = known.get(key) ?? prepare(key);
    known.set(key, value);
    return value;
  };
}
