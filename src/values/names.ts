import { closest, distance } from 'fastest-levenshtein';

/** The items with this name in any letter case, or only those that spell it exactly if there are such. */
export function named<T>(items: Iterable<T>, name: string, nameOf: (item: T) => string | undefined): T[] {
  const lower = name.toLowerCase();
  const alike = [...items].filter((item) => nameOf(item)?.toLowerCase() === lower);
  const exact = alike.filter((item) => nameOf(item) === name);
  return exact.length > 0 ? exact : alike;
}

const MOST_LISTED = 12;

/** A hint at the name that was probably meant, or else at those there are. */
export function suggestion(name: string, candidates: readonly string[], listedAs?: string): string | undefined {
  if (candidates.length === 0) return undefined;
  const lowered = candidates.map((candidate) => candidate.toLowerCase());
  const nearest = closest(name.toLowerCase(), lowered);
  if (distance(name.toLowerCase(), nearest) <= Math.max(2, name.length / 3))
    return `Did you mean "${candidates[lowered.indexOf(nearest)]}"?`;
  return (
    listedAs &&
    `${listedAs} ${candidates.slice(0, MOST_LISTED).join(', ')}${candidates.length > MOST_LISTED ? ', …' : '.'}`
  );
}

/** Names that can be keys of one object: a repeated `a` becomes `a_1`. */
export function uniqueNames(names: readonly string[]): string[] {
  const given = new Set(names);
  const taken = new Set<string>();
  return names.map((name) => {
    let unique = name;
    for (let n = 1; taken.has(unique) || (unique !== name && given.has(unique)); n++) unique = `${name}_${n}`;
    taken.add(unique);
    return unique;
  });
}
