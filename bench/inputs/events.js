import { join } from 'node:path';
import { combinations, decimal, keysFor, listOf } from './fields.js';
import { DATA_FOLDER } from './files.js';
import { Random, scramble } from './random.js';

const START = Date.UTC(2024, 0, 1);
const KINDS = ['view', 'click', 'search', 'cart', 'purchase', 'login'];
const COUNTRIES = 'US DE JP BR IN FR GB CA MX KR'.split(' ');
const SECTIONS = ['item', 'api', 'blog', 'search', 'checkout'];
const DEVICES = combinations(
  ['{"os":"iOS"', '{"os":"Android"', '{"os":"Windows"'],
  ['"screen":[390,844]}', '"screen":[1920,1080]}'],
  ',',
);
const NOTES = ['timed out after "30s"', 'café closed\nretrying', '接続エラー'].map((note) => JSON.stringify(note));

function* records(rows) {
  const random = new Random(6);
  const keys = keysFor(rows);
  const urls = listOf(9000, (page) => `/${random.pickSkewed(SECTIONS)}/${page}`);
  for (let row = 0; row < rows; row++) {
    const members = [
      `"id":${7_000_000_000 + row}`,
      `"ts":"${new Date(START + 1000 * (3 * row + random.below(3))).toISOString().slice(0, 19)}"`,
      `"kind":"${random.pickSkewed(KINDS)}"`,
      `"user_id":${1 + random.below(keys)}`,
      `"session":"s${scramble(1 + random.below(keys)).toString(36)}"`,
      `"url":"${random.pickSkewed(urls)}"`,
      `"country":${random.chance(0.05) ? 'null' : `"${random.pickSkewed(COUNTRIES)}"`}`,
      random.chance(0.3) && `"amount":${decimal(99 + random.below(50_000), 2)}`,
      `"bytes":${random.below(1 + random.below(200_000))}`,
      `"cached":${random.chance(0.4)}`,
      `"device":${random.pickSkewed(DEVICES)}`,
      random.chance(0.05) && `"note":${random.pick(NOTES)}`,
    ];
    yield `{${members.filter(Boolean).join(',')}}`;
  }
}

function* asLines(rows) {
  for (const record of records(rows)) yield `${record}\n`;
}

function* asArray(rows) {
  let before = '[';
  for (const record of records(rows)) {
    yield before + record;
    before = ',';
  }
  yield ']\n';
}

/** An application's events: two keys that are often missing, nulls, a nested object and some escapes. */
export const eventLines = (rows) => ({ path: join(DATA_FOLDER, `events-${rows}.jsonl`), lines: () => asLines(rows) });

/** The same, as one array on one line. */
export const eventArray = (rows) => ({ path: join(DATA_FOLDER, `events-${rows}.json`), lines: () => asArray(rows) });
