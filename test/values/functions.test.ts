import { expect, test } from 'vitest';
import { aggregate, call, outcome, quote, seededRandom } from './calls.js';

// What PostgreSQL lacks, or does otherwise.

const FULL_URL = `'HTTPS://me:p@ss@Example.com:8443/a/b%20c?x=1&q=caf%C3%A9+au&flag&x=2#top?y=3'`;
const error = (code) => ({ error: code });

test.each([
  ['url_scheme', [FULL_URL], 'https'],
  ['url_host', [FULL_URL], 'example.com'],
  ['url_port', [FULL_URL], '8443'],
  ['url_path', [FULL_URL], '/a/b%20c'],
  ['url_query', [FULL_URL], 'x=1&q=caf%C3%A9+au&flag&x=2'],
  ['url_fragment', [FULL_URL], 'top?y=3'],
  ['url_param', [FULL_URL, `'q'`], 'café au'],
  ['url_param', [FULL_URL, `'x'`], '1'],
  ['url_param', [FULL_URL, `'flag'`], ''],
  ['url_param', [FULL_URL, `'y'`], null],
  ['url_host', [`'http://[::1]:80'`], '[::1]'],
  ['url_port', [`'http://[::1]'`], null],
  ['url_host', [`'/go?to=http://example.com'`], null],
  ['url_host', [`'-'`], null],
  ['url_path', [`'http://example.com?a'`], ''],
  ['url_query', [`'/a#b?c'`], null],
  ['url_decode', [`'%41+%zz%ff%4'`], 'A+%zz\ufffd%4'],
  ['url_encode', [`'é ~!'`], '%C3%A9%20~%21'],
  ['ip_in_subnet', [`'::ffff:10.0.0.1'`, `'10.0.0.0/8'`], 'true'],
  ['ip_in_subnet', [`'example.com'`, `'10.0.0.0/8'`], null],
  ['ip_in_subnet', [`'10.0.0.256'`, `'10.0.0.0/8'`], null],
  ['ip_in_subnet', [`'1::2::3'`, `'::/0'`], null],
  ['ip_in_subnet', [`'10.0.0.1'`, `'10.0.0.0/33'`], error('INVALID_VALUE')],
  ['contains', [`'sluice'`, `'ice'`], 'true'],
  ['ends_with', [`'ce'`, `'ece'`], 'false'],
  ['upper', [`'ßa'`], 'ßA'],
  ['~~', [`'a'`, `'a\\'`], error('INVALID_VALUE')],
  ['~~', [quote('a'.repeat(5000)), quote(`${'%a_'.repeat(40)}%b`)], 'false'],
  ['regexp_extract', [`'a1'`, `'\\bb'`], ''],
  ['regexp_extract', [`'a1'`, `'a'`, '1'], error('INVALID_VALUE')],
  ['regexp_extract_all', [`'a1 b22'`, `'\\w(\\d+)'`, '1'], '{1,22}'],
  ['->>', [`'{"a": 1, "b": }'::text`, `'a'`], error('INVALID_VALUE')],
  ['json_valid', [quote('['.repeat(100_000))], 'false'],
  ['json_keys', [`'{"a": 1, "\\u00e9": 2}'`], '{a,é}'],
  ['to_number', [`'12345'`, `'999'`], error('INVALID_VALUE')],
  ['to_char', ['2.675::float8', `'FM9.99'`], '2.68'],
  ['to_char', ['5', `'RN'`], error('UNSUPPORTED')],
  ['repeat', [`'ab'`, '200000000'], error('LIMIT_EXCEEDED')],
  ['lpad', [`'ab'`, '9223372036854775807'], error('LIMIT_EXCEEDED')],
  ['format', [`'%999999999s'`, '1'], error('LIMIT_EXCEEDED')],
  ['single_row', ['7', '1'], '7'],
  ['single_row', ['NULL', '2'], error('TOO_MANY_ROWS')],
  ['list_value', [], '{}'],
  ['list_value', ['1', '2.5'], '{1.0,2.5}'],
  ['random', ['4', '4'], '4'],
  ['pg_typeof', [`'{}'::float8[]`], 'double precision[]'],
])('case %#: %s', (name, args, expected) => {
  expect(outcome(() => call(name, args))).toEqual(expected);
});

const rowsOf = (text) => text.split(' ').map((row) => row.split(','));

test.each([
  ['count_if', 'bool', 'true NULL false true', '2'],
  ['first', 'text', `NULL 'a'`, null],
  ['last', 'text', `'a' NULL 'b'`, 'b'],
  ['arg_min', 'text int8', `'a',2 'b',1 'c',1 'd',NULL`, 'b'],
  ['arg_max', 'int8 text', `1,'b' 2,'c' 3,'a'`, '2'],
  ['median', 'int8', '9 1 4 2', '3'],
  ['mode', 'text', `'b' 'a' 'b'`, 'b'],
  ['quantile_disc', 'int8 float8', '9,0.5 1,0.5 4,0.5 2,0.5', '2'],
  ['sum', 'float8', '1e16 1 0.1 -1e16 0.2', '1.3'],
  ['avg', 'numeric(38,1)', '0.1 0.2', '0.15'],
  ['variance', 'float8', '1000000001 1000000002 1000000003', '1'],
])('%s(%s), wherever its rows are split', (name, types, text, expected) => {
  const rows = rowsOf(text);
  for (let split = 0; split <= rows.length; split++) {
    expect(aggregate(name, types.split(' '), rows, split)).toBe(expected);
  }
});

test('selection finds what sorting does', () => {
  const random = seededRandom(3);
  for (let round = 0; round < 50; round++) {
    const values = Array.from({ length: 1 + 2 * random(30) }, () => random(20));
    const rows = values.map((value) => [value]);
    expect(aggregate('median', ['int8'], rows)).toBe(String(values.sort((a, b) => a - b)[values.length >> 1]));
  }
});
