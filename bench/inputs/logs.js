import { join } from 'node:path';
import { combinations, datesFrom, keysFor, listOf } from './fields.js';
import { DATA_FOLDER } from './files.js';
import { Random } from './random.js';

const DAY = 86_400;
const MONTHS = 'Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec'.split(' ');
const METHODS = ['GET', 'GET', 'GET', 'POST', 'PUT', 'HEAD'];
const STATUSES = [...Array(80).fill(200), ...Array(9).fill(304), ...Array(7).fill(404), 301, 302, 403, 500];
const SECTIONS = ['item', 'api', 'img', 'blog', 'search', 'user', 'cart', 'docs', 'checkout'];
const PLACES = combinations('Ash Bel Cam Dun Elm Fair Glen Hol Kirk Lyn'.split(' '), [
  'ton',
  'ford',
  'field',
  'mouth',
  'by',
]);
const AGENTS = [
  ...combinations(
    ['Windows NT 10.0; Win64; x64', 'Macintosh; Intel Mac OS X 14_5', 'X11; Linux x86_64'].map(
      (system) => `Mozilla/5.0 (${system})`,
    ),
    ['AppleWebKit/537.36 (KHTML, like Gecko) Chrome/126.0.0.0 Safari/537.36', 'Gecko/20100101 Firefox/128.0'],
    ' ',
  ),
  'curl/8.5.0',
  'Mozilla/5.0 (compatible; Examplebot/2.1; +http://example.org/bot.html)',
];

/** Visits whose time rises and never repeats, so that it can break ties. */
function* visits(rows, random) {
  const dates = datesFrom(2024, Math.ceil((2 * rows) / DAY));
  const clock = listOf(DAY, (second) => new Date(second * 1000).toISOString().slice(11, 19));
  const octets = listOf(65_536, (pair) => `${pair >> 8}.${pair & 255}`);
  const urls = listOf(9000, (page) => `/${random.pickSkewed(SECTIONS)}/${page}/index.html`);
  const ips = listOf(keysFor(rows), () => `${random.pick(octets)}.${random.pick(octets)}`);
  for (let row = 0; row < rows; row++) {
    const second = 2 * row + random.below(2);
    yield {
      ip: random.pick(ips),
      date: dates[Math.floor(second / DAY)],
      time: clock[second % DAY],
      method: random.pickSkewed(METHODS),
      url: random.pickSkewed(urls),
      previous: random.pickSkewed(urls),
    };
  }
}

function* combinedLines(rows) {
  const random = new Random(3);
  for (const { ip, date, time, method, url, previous } of visits(rows, random)) {
    const stamp = `${date.slice(8)}/${MONTHS[date.slice(5, 7) - 1]}/${date.slice(0, 4)}:${time} +0000`;
    const user = random.chance(0.1) ? `user${random.below(5000)}` : '-';
    const status = random.pick(STATUSES);
    const bytes = status === 304 ? '-' : random.below(1 + random.below(200_000));
    const referer = random.chance(0.4) ? '-' : `https://example.org${previous}`;
    yield `${ip} - ${user} [${stamp}] "${method} ${url} HTTP/1.1" ${status} ${bytes} "${referer}" "${random.pickSkewed(AGENTS)}"\n`;
  }
}

function* recordLines(rows) {
  const random = new Random(4);
  const keys = keysFor(rows);
  for (const { ip, date, time, method, url, previous } of visits(rows, random)) {
    yield `${ip}\t${date} ${time}\t${method}\t${url}\nfrom\t${previous}\n`;
    yield `${1 + random.below(keys)}\t${random.below(100)}\t${random.pickSkewed(PLACES)}\n`;
  }
}

/** A web server's log in the combined format, of about 200 bytes a line. */
export const combinedLog = (rows) => ({
  path: join(DATA_FOLDER, `combined-${rows}.log`),
  lines: () => combinedLines(rows),
});

/** Records of three lines with four, two and three fields, of about 100 bytes each. */
export const threeLineRecords = (rows) => ({
  path: join(DATA_FOLDER, `records-${rows}.txt`),
  lines: () => recordLines(rows),
});
