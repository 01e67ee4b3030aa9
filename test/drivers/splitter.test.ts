import { describe, expect, test } from 'vitest';
import { isPlainDialect } from '../../src/drivers/csv/dialect.js';
import { BROKEN_QUOTE, INCOMPLETE, RecordSplitter } from '../../src/drivers/csv/splitter.js';
import { seededRandom } from '../harness.js';
import { bytesOf } from './read-rows.js';

const RFC = { delimiter: ',', quote: '"', escape: '"', comment: '', trim: false, runs: false };

/** With `step`, the bytes arrive a few at a time. */
function split(content, changes = {}, step = Number.POSITIVE_INFINITY) {
  const bytes = bytesOf(content);
  const size = Buffer.byteLength(content);
  const splitter = new RecordSplitter({ ...RFC, ...changes });
  const records = [];
  for (let at = 0, end = Math.min(step, size); at < size; ) {
    const next = splitter.split(bytes, at, end, end === size);
    if (next === INCOMPLETE && end < size) end = Math.min(end + step, size);
    else if (next < 0) return [...records, { result: next, openQuote: splitter.openQuote }];
    else {
      const { starts, ends, count } = splitter;
      const cell = (_, i) => (starts[i] < 0 ? null : bytes.buffer.toString('utf8', starts[i], ends[i]));
      records.push(Array.from({ length: count }, cell));
      at = next;
    }
  }
  return records;
}

describe('RecordSplitter', () => {
  test.each([
    ['mixed line ends', 'a\r\nb\rc\n\nd', {}, [['a'], ['b'], ['c'], [], ['d']]],
    ['NULL and the empty string', ',"",\n""', {}, [[null, '', null], ['']]],
    ['quoted marks', '"a,""b""\r\nc",d', {}, [['a,"b"\r\nc', 'd']]],
    [
      'a quote inside a field',
      'disk,5" drive\nx,a""b',
      {},
      [
        ['disk', '5" drive'],
        ['x', 'a""b'],
      ],
    ],
    ['text after a closing quote', '"5" drive,"a""b"c', {}, [['"5" drive', '"a""b"c']]],
    ['no quoting', '"a,b"', { quote: '', escape: '' }, [['"a', 'b"']]],
    ['backslashes', String.raw`"a\"b\\",c\,d,\N,C:\temp`, { escape: '\\' }, [['a"b\\', 'c,d', '\\N', 'C:\\temp']]],
    ['padding', ' a , " b,c " ,  \n', { trim: true }, [['a', ' b,c ', null]]],
    ['runs', '  a   "b c" d  \n \n', { delimiter: ' ', runs: true }, [['a', 'b c', 'd'], []]],
    ['a long delimiter', 'a:b::"c"::', { delimiter: '::' }, [['a:b', 'c', null]]],
    ['a delimiter beyond ASCII', '£§b', { delimiter: '§' }, [['£', 'b']]],
    ['comments', '//a,"\n/b,//', { comment: '//' }, [[], ['/b', '//']]],
    ['a quote that never closes', '1,"x\n2,y', {}, [{ result: INCOMPLETE, openQuote: 2 }]],
    ['a quote that would swallow lines', '1,"x\n2,y\n3,"z"', {}, [{ result: BROKEN_QUOTE, openQuote: 2 }]],
  ])('%s', (_, content, changes, records) => {
    expect(split(content, changes)).toEqual(records);
  });

  test('tells blank rows', () => {
    const isBlank = (line) => {
      const splitter = new RecordSplitter(RFC);
      splitter.split(bytesOf(line), 0, line.length, true);
      return splitter.isBlank();
    };
    expect(['\n', ',,', '  \n', '""', '" "', ',a'].map(isBlank)).toEqual([true, true, true, false, false, false]);
  });

  test('gives the same records however the bytes arrive', () => {
    const random = seededRandom(1);
    const dialects = [
      {},
      { escape: '\\' },
      { trim: true },
      { delimiter: ' ', runs: true },
      { delimiter: ',a', comment: 'a#' },
    ];
    for (let round = 0; round < 5000; round++) {
      const content = Array.from({ length: 14 }, () => random.pick([...'a,,"" \\#\r\né'])).join('');
      const dialect = random.pick(dialects);
      expect(split(content, dialect, 1), JSON.stringify(content)).toEqual(split(content, dialect));
    }
  });

  test('reads back what RFC 4180 writes', () => {
    const random = seededRandom(2);
    const cell = () => Array.from({ length: random.below(4) }, () => random.pick([...'a," \\\r\né'])).join('');
    const rows = Array.from({ length: 300 }, () => Array.from({ length: 1 + random.below(40) }, cell));
    const lines = rows.map((row) => row.map((value) => `"${value.replaceAll('"', '""')}"`).join(','));
    expect(split(lines.join('\r\n'))).toEqual(rows);
  });
});

test('only one-byte delimiters with RFC quoting or none are plain', () => {
  const changes = [
    {},
    { quote: '', escape: '' },
    { delimiter: '§' },
    { escape: '\\' },
    { comment: '#' },
    { trim: true },
  ];
  expect(changes.map((change) => isPlainDialect({ ...RFC, ...change }))).toEqual([
    true,
    true,
    false,
    false,
    false,
    false,
  ]);
});
