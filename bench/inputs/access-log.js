import { join } from 'node:path';
import { combinations, datesFrom, decimal, keysFor, listOf, quoted } from './fields.js';
import { DATA_FOLDER } from './files.js';
import { Random, scramble } from './random.js';

const DAY = 86_400;
const METHODS = ['GET', 'GET', 'GET', 'POST', 'PUT', 'HEAD'];
const STATUSES = [...Array(80).fill(200), ...Array(9).fill(304), ...Array(7).fill(404), 301, 302, 403, 500];
const SECTIONS = ['item', 'api', 'img', 'blog', 'search', 'user', 'cart', 'docs', 'checkout'];
const CITIES = combinations(
  'Ash Bel Cam Dun Elm Fair Glen Hol Ips Kirk Lyn Mar Nor Oak Pem Red Stan Thorn Wal York'.split(' '),
  'ton by ford ham field mouth wick bridge dale port'.split(' '),
);
const AGENTS = combinations(
  ['Chrome/126', 'Safari/17', 'Firefox/128', 'Edge/125'],
  ['(Win, x64)', '(iOS, 17)', '(Mac, arm)', '(X11, x64)'],
  ' ',
).map(quoted);
const QUOTING_AGENTS = ['Bot/2.1 ("crawler", v2)', 'Tab/9 (10" screen, arm)'].map(quoted);

function* lines(rows) {
  const random = new Random(1);
  const keys = keysFor(rows);
  const dates = datesFrom(2024, Math.ceil((2 * rows) / DAY));
  const clock = listOf(DAY, (second) => new Date(second * 1000).toISOString().slice(11, 19));
  const octets = listOf(65_536, (pair) => `${pair >> 8}.${pair & 255}`);
  const urls = listOf(9000, (page) => `/${random.pickSkewed(SECTIONS)}/${page}`);
  const latencies = listOf(5000, (milliseconds) => decimal(milliseconds + 1, 3));
  yield 'ts,ip,user_id,session,method,url,status,bytes,latency,city,agent\n';
  for (let row = 0; row < rows; row++) {
    const second = 2 * row + random.below(2);
    const fields = [
      `${dates[Math.floor(second / DAY)]} ${clock[second % DAY]}`,
      `${random.pick(octets)}.${random.pick(octets)}`,
      1 + random.below(keys),
      `s${scramble(1 + random.below(keys)).toString(36)}`,
      random.pickSkewed(METHODS),
      random.pickSkewed(urls),
      random.pick(STATUSES),
      random.below(1 + random.below(200_000)),
      random.pickSkewed(latencies),
      random.pickSkewed(CITIES),
      random.pickSkewed(random.chance(0.01) ? QUOTING_AGENTS : AGENTS),
    ];
    yield `${fields.join(',')}\n`;
  }
}

/** A web server's log with a quoted field in every row. `ts` rises and never repeats, so it can break ties. */
export const accessLog = (rows) => ({ path: join(DATA_FOLDER, `access-${rows}.csv`), lines: () => lines(rows) });
