import type { KeyPair } from '../translate/cursors/combining.js';
import { type Expression, Sql } from '../translate/cursors/fragment.js';
import { quoted, SluiceError } from '../values/errors.js';
import { checkOptionNames } from './options.js';

const JOIN_TYPES = ['inner', 'left', 'right', 'full', 'semi', 'anti'] as const;

type Keys = Expression | readonly Expression[];
type Pair = { readonly left: Keys; readonly right: Keys };

/**
 * How two cursors are joined.
 * @example orders.join(users, { on: ['shop', { left: 'user_id', right: 'id' }], type: 'left' });
 */
export interface JoinOptions {
  /** A name that both sides have, which the result has once and first; a pair of a left and a right key; or a list of these. */
  readonly on: Expression | Pair | readonly (Expression | Pair | readonly [Expression, Expression])[];
  /** `inner` by default. `semi` and `anti` give the left rows that have a match, or have none. */
  readonly type?: (typeof JOIN_TYPES)[number];
}

export function checkJoinOptions(options: JoinOptions): { type: (typeof JOIN_TYPES)[number]; pairs: KeyPair[] } {
  checkOptionNames(options ?? {}, ['on', 'type']);
  const { on = [], type = 'inner' } = options ?? {};
  if (!JOIN_TYPES.includes(type))
    throw new SluiceError('INVALID_OPTION', `there is no join type ${quoted(String(type))}`, {
      hint: `The types are ${JOIN_TYPES.join(', ')}.`,
    });
  const pairs = [on].flat().flatMap(pairsOf);
  if (pairs.length === 0) throw invalidKeys();
  return { type, pairs };
}

function pairsOf(key: unknown): KeyPair[] {
  if (typeof key === 'string' || key instanceof Sql) return [{ left: key, right: key, isShared: true }];
  const pair = Array.isArray(key) && key.length === 2 ? { left: key[0], right: key[1] } : (key as Partial<Pair> | null);
  const [lefts, rights]: Expression[][] = [pair?.left, pair?.right].map((side) => [side ?? []].flat());
  if (lefts.length === 0 || lefts.length !== rights.length) throw invalidKeys();
  return lefts.map((left, i) => ({ left, right: rights[i], isShared: false }));
}

function invalidKeys(): SluiceError {
  return new SluiceError('INVALID_OPTION', 'a join needs `on`: a name, a { left, right } pair, or a list of these');
}
