import { DuckDBInstance } from '@duckdb/node-api';
import { expect, test } from 'vitest';
import { call, seeded } from './time-harness.js';

// The functions that PostgreSQL lacks are spelled and meant as in DuckDB.

const random = seeded(7);
const moment = () => new Date(random(-2e9, 2e9) * 1500 + random(0, 999)).toISOString().slice(0, -1);
const timestamp = () => ['timestamp', moment()];
const date = () => ['date', moment().slice(0, 10)];

const FIELDS = 'year quarter month week day dayofweek dayofyear hour minute second dayname monthname last_day epoch_ms';
const UNITS = 'microsecond millisecond second minute hour day week month quarter year decade century millennium';
const WIDTHS = ['5 minutes', '7 hours', '1 day', '2 weeks', '1 month', '5 months', '1 year'];

test('they agree with DuckDB', async () => {
  const cases = Array.from({ length: 8 }, () =>
    [timestamp, date].flatMap((value) => [
      ...FIELDS.split(' ').map((name) => [name, value()]),
      ...UNITS.split(' ').map((unit) => ['date_diff', ['text', unit], value(), value()]),
      ...WIDTHS.flatMap((width) => [
        ['time_bucket', ['interval', width], value()],
        ['time_bucket', ['interval', width], value(), value()],
      ]),
      ['strftime', value(), ['text', '%a %A %b %B %d %-d %j %U %W %G %V %u %w %y %I %p %c %f %g']],
    ]),
  ).flat();
  const expressions = cases.map(
    ([name, ...args]) => `${name}(${args.map(([kind, text]) => `'${text}'::${kind}`)})::text`,
  );
  const connection = await (await DuckDBInstance.create(':memory:', { threads: '1' })).connect();
  const [answers] = (await connection.runAndReadAll(`SELECT ${expressions}`)).getRows();
  connection.closeSync();
  expect(cases.map(([name, ...args], i) => `${expressions[i]} = ${call(name, args)}`)).toEqual(
    answers.map((answer, i) => `${expressions[i]} = ${answer}`),
  );
});
