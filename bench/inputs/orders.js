import { join } from 'node:path';
import { combinations, datesFrom, decimal, keysFor, quoted } from './fields.js';
import { DATA_FOLDER } from './files.js';
import { Random } from './random.js';

export const ORDER_ID_STEP = 7;
// Stepping by a prime visits every id once, out of order.
const SHUFFLE_PRIME = 7_368_787;
const ORDER_DAYS = 1826;
const NAMES = combinations(
  'Zoë José Anna Søren Łucja Omar Renée Ivan 美咲 Liam'.split(' '),
  'Müller García Smith Dvořák Rossi 田中 Öztürk Novak Lê Kim'.split(' '),
  ' ',
);
const COUNTRIES = 'France España 日本 Canada Türkiye Polska México Italia Česko 한국 Perú Norge Ελλάδα India'.split(
  ' ',
);
const PRODUCTS = combinations(
  'Tea Käse Café Soap Crème Rice 抹茶 Jalapeño Honey Açaí'.split(' '),
  'box jar set mini XL bio duo tin'.split(' '),
  ' ',
);
const STATES = ['paid', 'sent', 'open', 'returned'];
const NOTES = ['gift', 'très urgent', '置き配', quoted('ring twice, then wait'), quoted('mark it "fragile"')];

function* lines(rows) {
  const random = new Random(2);
  const keys = keysFor(rows);
  const dates = datesFrom(2020, ORDER_DAYS + 14);
  yield 'order_id,customer_id,recipient,ordered,shipped,country,product,quantity,amount,discount,state,note\r\n';
  for (let row = 0; row < rows; row++) {
    const recipient = random.below(keys);
    const day = random.below(ORDER_DAYS);
    const fields = [
      5_000_000_000 + ORDER_ID_STEP * ((row * SHUFFLE_PRIME) % rows),
      8_000_000_000 + 1009 * random.below(keys),
      `${NAMES[recipient % NAMES.length]} ${Math.floor(recipient / NAMES.length)}`,
      dates[day],
      random.chance(0.1) ? '' : dates[day + random.below(14)],
      random.pickSkewed(COUNTRIES),
      random.pick(PRODUCTS),
      random.chance(0.02) ? '' : 1 + random.below(20),
      decimal(99 + random.below(1 + random.below(300_000)), 2),
      random.chance(0.7) ? '' : decimal(5 + 5 * random.below(8), 2),
      random.pickSkewed(STATES),
      random.chance(0.85) ? '' : random.pick(NOTES),
    ];
    yield `${fields.join(',')}\r\n`;
  }
}

/** A shop's export: CRLF, empty cells, non-ASCII text, ids above 2^32, dates and money. `order_id` never repeats. */
export const orders = (rows) => ({ path: join(DATA_FOLDER, `orders-${rows}.csv`), lines: () => lines(rows) });
