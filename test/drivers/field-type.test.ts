import { describe, expect, test } from 'vitest';
import {
  declaredField,
  fieldNotice,
  fieldParser,
  initialField,
  isDeclared,
  mergeFields,
  readAlike,
  shareNotation,
  widenField,
} from '../../src/drivers/text/field-type.js';
import { textOf } from '../../src/values/text.js';
import { BOOLEAN, DATE, DOUBLE, decimal, INTEGER, TEXT, TIMESTAMP, typeName } from '../../src/values/types.js';
import { seededRandom } from '../harness.js';
import { settings, show } from './read-rows.js';

const widen = (field, value, offset = 0) => widenField(field, textOf(value), { file: 'f', offset });
const infer = (values, options = {}) => values.reduce(widen, initialField(options));
const read = (field, values, under = settings) =>
  values.map((value) => show(fieldParser(field, under)(textOf(value)), field.type));
const cells = (list) => list.split('|').map((cell) => (cell === '∅' ? null : cell));

describe('inferred types', () => {
  test.each([
    ['1|-20| 3 |-0', 'integer', '1|-20|3|0'],
    ['0.10|2|.5|−1.5', 'decimal(38,2)', '0.10|2.00|0.50|-1.50'],
    ['9223372036854775807|-9223372036854775808', 'integer', '9223372036854775807|-9223372036854775808'],
    ['9999999999999999999|1', 'decimal(38,0)', '9999999999999999999|1'],
    ['1.5e3|2|NaN|-inf', 'double', '1500|2|NaN|-Infinity'],
    ['5|NA|N/A|NULL|\\N|-|n/a|', 'integer', '5|∅|∅|∅|∅|∅|∅|∅'],
    ['true|FALSE|NA', 'boolean', 'true|false|∅'],
    ['1.234', 'decimal(38,3)', '1.234'],
    ['1.234|1,5', 'decimal(38,1)', '1234.0|1.5'],
    ['1,234|1.5', 'decimal(38,1)', '1234.0|1.5'],
    ['1,234|1,234,567', 'integer', '1234|1234567'],
    ['0,123|1,234', 'decimal(38,3)', '0.123|1.234'],
    ["1'234.50|1\u00a0000", 'decimal(38,2)', '1234.50|1000.00'],
    ['1 234|1 234,5', 'decimal(38,1)', '1234.0|1234.5'],
    ['1,5E+03', 'double', '1500'],
    [
      '2024-01-05|2024/1/6|7 Jan 2024|January 8, 2024|09-JAN-2024',
      'date',
      '2024-01-05|2024-01-06|2024-01-07|2024-01-08|2024-01-09',
    ],
    ['01/02/2024|13/02/2024', 'date', '2024-02-01|2024-02-13'],
    ['1/2/2024 1:05 PM|2/13/2024', 'timestamp', '2024-01-02T13:05:00|2024-02-13T00:00:00'],
    ['2024-01-05|2024-01-05 10:30:00.250000000', 'timestamp', '2024-01-05T00:00:00|2024-01-05T10:30:00.250'],
    [
      '2024-05-01T10:00:00.000-07:00|Wed, 01 May 2024 10:00:00 GMT|01/May/2024:10:00:00 +0530',
      'timestamptz',
      '2024-05-01T17:00:00Z|2024-05-01T10:00:00Z|2024-05-01T04:30:00Z',
    ],
    ['12:10:00 AM|9:30|1:00\u202fPM', 'time', '00:10:00|09:30:00|13:00:00'],
  ])('%s is %s', (values, type, expected) => {
    const field = infer(cells(values));
    expect([typeName(field.type), read(field, cells(values))]).toEqual([type, cells(expected)]);
    expect(fieldNotice(field, 'v')).toBeUndefined();
  });

  test.each([
    ...[
      '1|02134',
      '+4912345',
      'NO|NO',
      'T|F',
      'NA|',
      'NA|x',
      'Nan',
      '1.|2.',
      '0x1F',
      '1_000',
      '1e999',
      '1.2.3',
      '1.5|1,5',
    ],
    ...['192.168.100.200', '2024-02-30', '2024-01-05|5', '10:00|2024-01-05', '9007199254740993|1e3', 'true|1', '25:00'],
  ])('%s stays text', (values) => {
    const field = infer(cells(values));
    expect([field.type, read(field, cells(values)), fieldNotice(field, 'v')]).toEqual([TEXT, cells(values), undefined]);
  });

  test.each([
    ['1,234|5', 'decimal_separator'],
    ['01/02/2024|03/04/2024', "dateformat => '%d/%m/%Y' or '%m/%d/%Y'"],
    ['13/02/2024|02/13/2024', 'another order'],
    ['1/31/24', '%y'],
    ['2024-01-05T10:00:00.123456789Z', "'timestamptz'"],
    ['555 123 456', "'integer'"],
    [`1${'0'.repeat(38)}`, '38 digits'],
    ['$12.50', 'not a plain number'],
    ['5|(3)', 'not a plain number'],
  ])('%s stays text, with a notice', (values, words) => {
    const field = infer(cells(values));
    expect([field.type, read(field, cells(values))]).toEqual([TEXT, cells(values)]);
    expect(fieldNotice(field, 'v')).toContain(words);
  });

  test('an undecided column refuses the value that decides it', () => {
    const field = infer(['01/02/2024']);
    expect([field.plain, read(field, ['03/04/2024', '13/04/2024'])]).toEqual([false, ['03/04/2024', undefined]]);
  });

  test('remembers the value that made it text', () => {
    expect(infer(['1', '2', '00123', 'x']).madeText).toEqual({ value: '00123', file: 'f', offset: 2 });
    expect(mergeFields(infer(['1']), infer(['2024-01-05'])).madeText.value).toBe('2024-01-05');
  });

  test('other columns decide what one leaves open, and it says so', () => {
    const columns = [['1.234'], ['1,50'], ['01/02/2024'], ['31/01/2024']];
    const fields = shareNotation(columns.map((values) => infer(values)));
    expect(fields.flatMap((field, i) => read(field, columns[i]))).toEqual(['1234', '1.50', '2024-02-01', '2024-01-31']);
    expect(fields.map((field) => fieldNotice(field, 'v') !== undefined)).toEqual([true, false, true, false]);
  });

  test('a time with no offset among times with one is in the session zone', () => {
    const values = ['2024-01-05 09:00:00', '5 Jan 2024 09:00', '2024-01-05T09:00:00Z'];
    const expected = ['2024-01-05T00:00:00Z', '2024-01-05T00:00:00Z', '2024-01-05T09:00:00Z'];
    expect(read(infer(values), values, { timezone: 'Asia/Tokyo', now: 0 })).toEqual(expected);
  });
});

describe('options', () => {
  test.each([
    [{ decimal_separator: ',' }, '1.234|1,234', '1234.000|1.234'],
    [{ decimal_separator: '.' }, '1,234', '1234'],
    [{ nullstr: ['?', '-999'] }, '1|?|-999', '1|∅|∅'],
    [{ nullstr: '?', all_varchar: true }, '01|?|NA', '01|∅|NA'],
    [{ dateformat: '%m/%d/%y' }, '01/02/24|2024-03-04', '2024-01-02|2024-03-04'],
    [{ dateformat: '%d/%m/%Y' }, '01/02/2024 10:00', '2024-02-01T10:00:00'],
    [{ dateformat: '%d/%m/%Y' }, '01/02/2024|12/31/2024', '01/02/2024|12/31/2024'],
    [{ dateformat: '%d%m%Y' }, '01022024|11022024', '2024-02-01|2024-02-11'],
    [{ dateformat: '%Y%m%d' }, '20240105|7', '20240105|7'],
    [{ timestampformat: '%H.%M %d.%m.%Y' }, '10.30 01.02.2024', '2024-02-01T10:30:00'],
  ])('%j reads %s', (options, values, expected) => {
    expect(read(infer(cells(values), options), cells(values))).toEqual(cells(expected));
  });

  test.each([
    [
      INTEGER,
      ['007', '+5', '1.0', '1e3', 'NA', '1.5', '1,234', 'x'],
      ['7', '5', '1', '1000', null, undefined, undefined, undefined],
    ],
    [decimal(2), ['1.500', '0.001', '1,234.5'], ['1.50', undefined, '1234.50']],
    [DOUBLE, ['9007199254740993', '1e999'], ['9007199254740992', undefined]],
    [BOOLEAN, ['t', 'NO', '2'], ['true', 'false', undefined]],
    [DATE, ['13/02/2024', '01/02/2024', '2024-01-05 10:00'], ['2024-02-13', undefined, undefined]],
    [TIMESTAMP, ['2024-01-05 10:00:00.0000001', '2024-01-05 10:00Z'], ['2024-01-05T10:00:00', undefined]],
    [TEXT, ['1', 'NA', ''], ['1', 'NA', '']],
  ])('a field declared %j never widens', (type, values, expected) => {
    const field = declaredField(type, {});
    expect(read(field, values)).toEqual(expected);
    expect(isDeclared(field) && values.reduce(widen, field) === field).toBe(true);
  });
});

describe('the type depends on the set of values alone', () => {
  const FAMILIES = [
    `0|7|-12|007|+1|1.5|0.25|1.234|12.500|1,5|1,234|0,125|1,234.5|1.234,5|1.234.567|1 234|1'234|.5|1e3|1,5e3|NaN|20240105|123456789012345|9007199254740993|9999999999999999999|${'9'.repeat(38)}|0.${'1'.repeat(34)}|192.168.100.200|1e999`,
    '2024-01-05|2024/1/5|01/02/2024|03/03/2024|13/02/2024|02/13/2024|1/2/24|5 Jan 2024|20240105|01/02/2024 10:00|2024-01-05 10:30:00|2024-01-05T10:30:00.5Z|2024-01-05 10:30+01:00|2024-01-05 10:30:00.1234567|13/02/2024 10:00 +0100',
    '10:30|1:02:03 PM|10:30:00.1234567',
    'true|False| true',
  ].map(cells);
  const ANYWHERE = ['NA', '', '-', ' ', 'x', '?', ' 5 ', '2024-01-05'];
  const OPTIONS = [
    {},
    {},
    {},
    { decimal_separator: ',' },
    { nullstr: ['?', '7'] },
    { dateformat: '%d/%m/%Y' },
    { dateformat: '%Y%m%d' },
  ];
  const HINTS = [[], [], ['1,5'], ['1.5'], ['13/02/2024']];
  const PLAIN = {
    integer: ['0', '-12', '123456789012345'],
    double: ['7', '1.234', '0.25'],
    date: ['2024-01-05'],
    timestamp: ['2024-01-05 10:30:00'],
    timestamptz: ['2024-01-05T10:30:00.5Z'],
    text: ['?', 'NA', '5'],
  };

  function* cases(seed) {
    const random = seededRandom(seed);
    for (let round = 0; round < 4000; round++) {
      const family = FAMILIES[random.pick([0, 0, 0, 0, 1, 1, 1, 2, 3])];
      const values = Array.from({ length: 1 + random.below(4) }, () =>
        random.pick(random.below(8) ? family : ANYWHERE),
      );
      const options = random.pick(OPTIONS);
      const [start] = shareNotation([initialField(options), infer(random.pick(HINTS), options)]);
      yield {
        random,
        values,
        start,
        other: random.pick(family),
        label: JSON.stringify([values, options, start.evidence.facts]),
      };
    }
  }

  test('in any order, and merged from parts', () => {
    for (const { random, values, start, label } of cases(1)) {
      const field = values.reduce(widen, start);
      const cut = random.below(values.length + 1);
      const parts = [values.slice(cut), values.slice(0, cut)].map((part) => structuredClone(part.reduce(widen, start)));
      expect(readAlike(values.toReversed().reduce(widen, start), field), label).toBe(true);
      expect(readAlike(mergeFields(parts[0], parts[1]), field), label).toBe(true);
      expect(values.reduce(widen, field), label).toBe(field);
    }
  });

  test('when only misfits widen it, each followed by a new scan', () => {
    for (const { values, start, label } of cases(2)) {
      let field = start;
      for (let scans = 0; read(field, values).includes(undefined); scans++) {
        expect(scans, label).toBeLessThan(20);
        field = widen(field, values[read(field, values).indexOf(undefined)]);
      }
      const expected = values.reduce(widen, start);
      expect([field.type, read(field, values)], label).toEqual([expected.type, read(expected, values)]);
    }
  });

  test('a parser refuses exactly the values that change the reading', () => {
    for (const { values, start, other, label } of cases(3)) {
      const field = values.reduce(widen, start);
      expect(read(field, [other])[0] !== undefined, `${label} ${other}`).toBe(readAlike(widen(field, other), field));
    }
  });

  test('a plain field takes the common spellings as an unadorned one does', () => {
    for (const { values, start, label } of cases(4)) {
      const field = values.reduce(widen, start);
      if (!field.plain) continue;
      const { kind, scale } = field.type;
      const spellings = PLAIN[kind] ?? ['7', '1.5', '1.234'].filter((value) => scale < 15 && value.length - 2 <= scale);
      expect(read(field, spellings), label).toEqual(read(declaredField(field.type, {}), spellings));
    }
  });
});
