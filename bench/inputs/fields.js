// What the generated files have in common.

export const rowsAt = (scale) => Math.max(1000, Math.round(10_000_000 * scale));

/** How many values a column of keys holds: a million at full size. */
export const keysFor = (rows) => Math.min(1_000_000, Math.ceil(rows / 10));

export const listOf = (length, valueAt) => Array.from({ length }, (_, index) => valueAt(index));

export const combinations = (firsts, seconds, separator = '') =>
  seconds.flatMap((second) => firsts.map((first) => first + separator + second));

export const quoted = (text) => `"${text.replaceAll('"', '""')}"`;

export function decimal(units, places) {
  const one = 10 ** places;
  return `${Math.floor(units / one)}.${String(one + (units % one)).slice(1)}`;
}

/** ISO dates of consecutive days from the first of January. */
export const datesFrom = (year, days) =>
  listOf(days, (day) => new Date(Date.UTC(year, 0, 1 + day)).toISOString().slice(0, 10));
