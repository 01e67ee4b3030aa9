import { isDeepStrictEqual } from 'node:util';
import { PGlite } from '@electric-sql/pglite';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { aggregate, call, combinations, literal, outcome, quote, seededRandom, show } from './calls.js';

let postgres: PGlite;

beforeAll(async () => {
  postgres = await PGlite.create();
  await postgres.exec(`
    CREATE FUNCTION attempt(query text) RETURNS text LANGUAGE plpgsql AS $$
    DECLARE result text;
    BEGIN EXECUTE query INTO result; RETURN result;
    EXCEPTION WHEN data_exception OR program_limit_exceeded THEN RETURN '<error>';
    END $$`);
});
afterAll(() => postgres.close());

const same = (ours, theirs) => ours === theirs;
const near = (ours, theirs) => Math.abs(ours - theirs) <= 1e-13 * Math.max(Math.abs(theirs), 1e-2);

/** Each case is an SQL expression, perhaps with FROM after it, and a function that gives our answer. */
async function expectAgreement(cases, agree = same) {
  const queries = cases.map(([sql, , from = '']) => `SELECT (${sql})::text ${from}`);
  const { rows } = await postgres.query('SELECT attempt(q) AS answer FROM unnest($1::text[]) q', [queries]);
  const differences = cases.flatMap(([, run], i) => {
    const result = outcome(run);
    const [ours, theirs] = [result?.error ? '<error>' : result, rows[i].answer];
    const isSame = ours === theirs || (ours !== null && theirs !== null && agree(ours, theirs));
    return isSame ? [] : `${queries[i]}: ${JSON.stringify(ours)}, not ${JSON.stringify(theirs)}`;
  });
  expect([...new Set(differences)].slice(0, 12)).toEqual([]);
}

function written(name, args) {
  if (/^\w/.test(name)) return `${name}(${args.join(', ')})`;
  return args.length === 1 ? `${name} (${args[0]})` : `(${args[0]}) ${name} (${args[1]})`;
}

/** Tests each name on every combination of the arguments. */
function check(names, lists, { agree = same, sql = written, variable = true } = {}) {
  test.each(names.split(' '))(`%s(${lists.map((list) => list[0]).join(', ')})`, (name) => {
    const cases = combinations([...lists, variable ? [true, false] : [true]]).map((row) => {
      const args = row.slice(0, -1);
      return [sql(name, args), () => call(name, args, row.at(-1))];
    });
    return expectAgreement(cases, agree);
  });
}

const words = (list) => list.split(' ');
const typed = (type, list) => list.map((item) => `${quote(item)}::${type}`);
const texts = (...list) => list.map(quote);

const INTEGERS = typed(
  'int8',
  words('0 1 -1 7 -12 3037000500 9007199254740991 -9007199254740993 9223372036854775807 -9223372036854775808'),
);
const DECIMALS = words('0.00 0.1 0.3 -2.5 2.675 7.50 -0.004 90071992547409.93 -12345678901234567.5');
const DOUBLES = typed('float8', words('0 1.5 -2.25 0.1 1e15 1e-5 1e308 NaN Infinity -Infinity'));
const SMALL = words('-7 -2 -1 0 1 2 3 9');
const TEXTS = texts('', 'a', 'hello world', '  pad  ', 'héllo wörld 😀!', 'a,b,,c,', 'aaa', "it's \\ MiXed_x1y");
const PARTS = texts('', 'a', 'aa', ',', 'ö', 'o w', '😀! ');

describe('numbers', () => {
  check('+ - * % & | # = <> < <= > >= gcd lcm nullif greatest least', [INTEGERS, INTEGERS], { variable: false });
  check('+ - * % div = <> < <= > >=', [DECIMALS, [...DECIMALS, '3', 'NULL']], { variable: false });
  check('+ - = <> < <= > >= greatest least', [DOUBLES, DOUBLES], { variable: false });
  check('* / ^ atan2', Array(2).fill(typed('float8', words('0 1 -1 0.5 -3 200 NaN Infinity'))), { agree: near });
  check('/', [DECIMALS, DECIMALS], { agree: near });
  check('<< >>', [INTEGERS, words('0 1 21 31 40 63 64 -1')]);
  check('- + ~ abs to_hex', [INTEGERS]);
  check('- abs sign round trunc floor ceil', [DECIMALS]);
  check('round trunc', [DECIMALS, SMALL], { variable: false });
  check('round trunc', [DECIMALS, SMALL], { agree: near });
  check('round trunc', [typed('float8', words('2.675 1.005 -0.5 0.29 1234.5678 1e-7 1e20')), SMALL], {
    sql: (name, [value, places]) => `${name}(${value}::numeric, ${places})`,
    agree: (ours, theirs) => Number(ours) === Number(theirs),
  });
  check(
    'sqrt cbrt exp ln log sign degrees radians sin cos tan asin acos atan tanh asinh acosh',
    [typed('float8', words('0 0.5 1 -1 -2.5 100 1000 NaN Infinity'))],
    { agree: near },
  );
  check('log', [words('2 10 1 0 0.5'), words('1000 8 1 -1')], { agree: near });
  check('factorial', [words('0 5 20 33 -1')]);
  check('width_bucket', [words('-1 0 0.3 0.7 1'), words('0 1.0'), words('0 1.0'), words('0 10')]);
  check('to_char', [
    words('0 0.5 -0.5 -0.001 12 -12 485 1234.567 -1234.5 1000000'),
    texts(
      ...words('999 9999.99 0000 9,999.00 FM9,999.00 FM999.99 FM990.99 FM9999 FM0000 9G999D99 S9999 9999S 9990.0'),
      ...words('9999MI MI9999 SG9999 9999PR FM9999PR FM9999MI $9,999.99 990.9% FM999,999,990.00 L9999 9099'),
      '9999 "kg"',
    ),
  ]);
  check('to_number', [texts('1,234.50', '-1,234.50', '1,234.50-'), texts('9,999.99S', '9G999D99MI')], {
    variable: false,
  });
});

describe('casts', () => {
  const casts = (values, types) =>
    test(`${values[0]} and the like to ${types}`, () =>
      expectAgreement(
        combinations([values, words(types)]).map(([value, type]) => {
          const sql = `(${value})::${type}`;
          return [sql, () => show(literal(sql))];
        }),
      ));
  const numerals = words('0 -0 007 +5 1. .5 -2.345 1e3 1E-2 0x1F 1_000 1__0 1_ - . e1 1e 1.2.3 9223372036854775808');
  casts(texts(...numerals, '', ' 12 ', '1 2', '9007199254740993', '1e400'), 'int8 numeric(38,0) numeric(38,2)');
  casts(texts(...words('1 .5 1e15 1e-5 123456789012345.6 1e22 5e-324 1e-400 1e400 -0 nan -inf 1x'), ''), 'float8');
  casts(texts(...words('t TRUE y on of o off 1 0 2 no nope'), ' f ', ''), 'bool');
  casts([...INTEGERS, ...DECIMALS], 'int8 float8 numeric(38,1) numeric(38,22) text');
  casts(typed('float8', words('0.5 1.5 -2.5 2.675 1e18 1e19 0.1 1234567.891')), 'int8 numeric(38,2) numeric');
  casts(texts('\\x00ff', '\\x0', '\\xzz', 'é\\\\\\101', '\\9', ''), 'bytea');
  casts(
    texts('{}', '{1, 2 ,NULL}', '{"a b","",null,"NULL"}', '{a\\,b,"q\\"\\\\"}', '{a b}', '{1,}', '{1', '1', '{1} x'),
    'text[] int8[]',
  );
  casts(texts('{{1,2},{3,NULL}}'), 'int8[][]');
  casts(texts('{t,f}'), 'bool[]');
  casts(
    texts(
      ...words('1 01 -0.5e+3 1. tru true null "a\\u00e9" "\\x" "a [1,] [[],{}] {"a":1}x {"a"} {1:2}'),
      '',
      ' [ 1 ] ',
    ),
    'json',
  );
  casts(typed('jsonb', words('1 2.5 true "1" null [1]')), 'int8 float8 bool numeric(38,2)');
});

describe('text', () => {
  check('length octet_length bit_length lower upper initcap reverse ascii btrim ltrim rtrim md5 quote_literal', [
    TEXTS,
  ]);
  check('lower upper', [texts('ÿ', 'ΟΔΟΣ', 'École')]);
  check('substr left right repeat lpad rpad', [TEXTS, SMALL]);
  check('substr', [TEXTS, SMALL, words('-1 0 2 20')]);
  check('lpad rpad', [TEXTS, words('0 4 18'), texts('', 'é-x')]);
  check('strpos starts_with btrim ltrim rtrim || = < >= string_to_array', [TEXTS, [...PARTS, 'NULL']]);
  check('split_part', [TEXTS, PARTS, words('-6 -2 -1 0 1 2 5')], { variable: false });
  check('replace translate', [TEXTS, PARTS, texts('', 'é+')]);
  check('overlay', [TEXTS, texts('é+'), words('0 1 3 20'), words('-1 0 2')]);
  check('chr', [words('0 65 233 128512')]);
  check('concat concat_ws', [texts('-', '').concat('NULL'), words('1.50 NULL true'), [`'{a,"b c"}'::text[]`, 'NULL']]);
  check('||', [texts('a'), words('1.50 true NULL')]);
  check('format', [
    texts('%s|%s', '%2$s%%%1$s', '%5s|%-5s|', '%L %L', '%s%s%s', '%d', '%'),
    texts("é'"),
    words('1 NULL'),
  ]);
  check('encode', [
    typed('bytea', ['', '\\x00ff5c41', 'x'.repeat(57), 'y'.repeat(56), 'z'.repeat(99)]),
    texts('hex', 'base64', 'escape', 'no'),
  ]);
  check('decode', [texts('', '6869', 'aGk=', 'aGk', '\\000!'), texts('hex', 'base64', 'escape')]);
  check('sha224 sha256 sha384 sha512 md5 length', [typed('bytea', ['', 'abc', '\\xff'])]);
  check('substr', [typed('bytea', ['\\x0102ff']), SMALL, words('-1 0 2')]);
});

describe('patterns', () => {
  const random = seededRandom(7);
  const joined = (pieces, most) => Array.from({ length: random(most) }, () => pieces[random(pieces.length)]).join('');
  const several = (count, pieces, most) => texts(...Array.from({ length: count }, () => joined(pieces, most)));

  check('~~ !~~*', [several(16, [...'aaabbé%A'], 12), several(60, [...'aab%%%_é', '\\%'], 6)]);
  check('like_escape', [texts('a!%', 'a\\!!b', '!\\'), texts('!', '', '\\', 'ab')]);

  const pieces = words('a a b b . a* b+ a? .* [ab]{1,2} (a|ab) (?:b|ba)* (?:ab)? | ^ $ \\y c');
  check('regexp_substr regexp_count', [several(10, [...'aabbc '], 9), several(150, pieces, 5)], { variable: false });

  const lines = texts('', 'GET /a/12.png 200', 'héllo Wörld_1 😀 x', 'a\nb-c]\\', 'aab aab');
  const patterns = texts(
    ...words(
      '\\d+ (\\w+)\\s(\\S+) [[:upper:]][[:alpha:]]+ \\yW\\w*\\y \\m\\w\\M ^b a.b b$ [^a]+ []\\\\-]+ [\\W\\d]+ \\W+',
    ),
    ...words(
      '(a)|(G) (a)\\1 \\w+(?=\\.) (?<!a)b (?i)get x* /(.*?)[/.] (GET|POST) \\x61{2} a{,2} \\u00e9 😀. \\Aa|x\\Z',
    ),
    ...words('( ) [a a** \\q a{3,1} [z-a] [[:no:]] \\2 \\'),
    '',
  );
  check('~ ~* !~ regexp_match regexp_split_to_array regexp_count regexp_instr substring', [lines, patterns]);
  check('regexp_like regexp_match', [lines, texts('^B', 'a.b', 'a$', 'a a b', '12.p'), texts(...'inmspwxqgz')]);
  check('regexp_replace', [lines, patterns, texts('<\\1\\&\\\\$1>'), texts('', 'g')], { variable: false });
  check('regexp_replace', [lines, texts('\\w'), texts('#'), words('0 1 3 99'), words('-1 0 2')]);
  check('regexp_substr', [
    lines,
    texts('(\\w)(\\w)', '\\w'),
    words('1 15'),
    words('0 2'),
    texts('i'),
    words('0 1 2 3'),
  ]);
  check('regexp_instr', [lines, texts('\\w+'), words('1 4'), words('1 3'), words('0 1 2')]);

  test('SIMILAR TO', () =>
    expectAgreement(
      combinations([
        texts('abc', 'a.c', 'a%c', 'ab', '$^', 'a_c'),
        texts('a_c', 'a.c', '%(b|d)%', 'a[%_]c', 'a\\%c', '[[:alpha:]]+', 'ab|x', '$^', 'a[^]b]c', '[a-c]{2}'),
      ]).map(([text, pattern]) => [
        `${text} SIMILAR TO ${pattern}`,
        () => call('~', [text, quote(call('similar_to_escape', [pattern]))]),
      ]),
    ));
  check('substring', [texts('foobar'), texts('%#"o_b#"%', '#"o_b#"%', '%#"o%#"r'), texts('#')]);
});

describe('lists', () => {
  const lists = [...typed('int8[]', words('{} {1} {2,1,NULL} {1,2,1}')), 'NULL::int8[]'];
  const elements = [...typed('int8', words('1 5')), 'NULL::int8'];
  check('= < >= || array_cat @> <@ &&', [lists, lists]);
  check('|| array_append array_position array_remove', [lists, elements]);
  check('|| array_prepend', [elements, lists]);
  check('array_replace', [lists, elements, elements]);
  check('cardinality array_reverse array_sort to_json', [lists]);
  check('array_length array_lower', [[...lists, `'{{1,2,3},{4,5,6}}'::int8[][]`], words('0 1 2')]);
  check('array_to_string', [lists, [`'-'`, 'NULL'], [`'?'`, 'NULL']]);
  check('list_element', [lists, SMALL], { sql: (_, [list, index]) => `(${list})[${index}]` });
  check('list_slice', [lists, SMALL, SMALL], { sql: (_, [list, from, to]) => `(${list})[${from}:${to}]` });

  const quantified = (name, [value, list, operator]) => `${value} ${operator.slice(1, -1)} ${name.slice(-3)} (${list})`;
  const withOperator = (values, candidates, operators) =>
    check('compare_any compare_all', [values, candidates, texts(...words(operators))], {
      sql: quantified,
      variable: false,
    });
  withOperator(elements, lists, '= <> < >=');
  withOperator(texts('ab', 'X'), typed('text[]', ['{a%,x}', '{%b,NULL}']), '~~ !~~*');
});

describe('JSON', () => {
  const documents = typed('json', [
    ' {"a": {"b": [10, 1.50, "x\\ny"]}, "n": null, "\\u00e9": 12345678901234567890, "a2": 1, "a2": true} ',
    '[1, "two", null, {"a": []}]',
    '"text"',
    '{}',
  ]);
  check('-> ->>', [documents, [...texts('a', 'n', 'é', 'a2', '', '0'), ...SMALL]]);
  check('#> #>>', [documents, texts('{}', '{a,b}', '{a,b,2}', '{a,b,-2}', '{3,a}', '{x,y}', '{n}', '{NULL}')]);
  check('json_extract_path json_extract_path_text', [documents, texts('a', '3'), texts('a', 'b')]);
  check('json_typeof json_array_length', [documents]);
  const parts = typed(
    'jsonb',
    words('{"a":1,"b":[1,2]} {"a":1.0} {"b":[2]} {"b":2} [1,"a",[3]] [[3]] [3] 1 "a" {} []'),
  );
  check('@> <@', [parts, parts]);
  check('jsonb_exists', [parts, texts('a', 'c')]);
  check('||', [parts, parts], { agree: (ours, theirs) => isDeepStrictEqual(JSON.parse(ours), JSON.parse(theirs)) });
  const values = [...typed('text', ['é"\\\n\u0001']), ...words('1.50 true'), ...typed('float8', ['NaN', '1e20'])];
  check('to_json', [[...values, `'\\x01'::bytea`, `'2024-01-05 10:00'::timestamp`, `'1 day'::interval`]]);
  check('json_build_object json_build_array', Array(2).fill([...values, 'NULL']));
});

describe('IP addresses', () => {
  const networks = texts(
    ...words('10.1.2.3 10.0.0.0/8 10.1.2.0/31 0.0.0.0/0 192.168.0.1 192.168.0.0/17 255.255.255.255'),
    ...words(':: ::/0 ::1 2001:db8::/32 2001:DB8:0:0:1::7 2001:db8::/65 64:ff9b::10.1.2.3 64:ff9b::/96'),
  );
  check('<<= << >>= >>', [networks, networks], { sql: (name, [a, b]) => `${a}::inet ${name} ${b}::inet` });
});

describe('aggregates', () => {
  /** Each set of rows is aggregated whole, and split at each place. */
  function checkAggregates(names, types, rowSets, { agree = same, sql = written } = {}) {
    const columns = types.map((_, i) => `c${i}`);
    test.each(words(names))(`%s(${types})`, (name) => {
      const cases = [[], ...rowSets].flatMap((rows) => {
        const values = (rows.length > 0 ? rows : [types.map(() => 'NULL')]).map(
          (row) => `(${row.map((cell, i) => `(${cell})::${types[i]}`)})`,
        );
        const from = `FROM (VALUES ${values}) t(${columns}) WHERE ${rows.length > 0}`;
        const expression = sql(name, columns, rows[0]);
        return [...rows.keys(), rows.length].map((at) => [expression, () => aggregate(name, types, rows, at), from]);
      });
      return expectAgreement(cases, agree);
    });
  }
  const column = (...sets) => sets.map((set) => words(set).map((cell) => [cell]));
  const integers = column('NULL', '5', '3 NULL -1 12 3', '9007199254740991 2 9223372036854775807 -5 9007199254740993');
  const doubles = column('1.5 -2 8 0.25 8', '7', `1 'NaN' 2`, `'Infinity' 1`);
  const letters = column(`'b' NULL 'é' 'B' ''`, 'NULL');

  checkAggregates('count sum min max bit_and bit_or bit_xor array_agg json_agg', ['int8'], integers);
  checkAggregates('avg', ['int8'], integers, { agree: near });
  checkAggregates('sum min max', ['numeric(38,2)'], column('0.10 0.20 -7', '90071992547409.91 0.02 1e30'));
  checkAggregates('sum avg min max stddev stddev_pop variance var_pop', ['float8'], doubles, { agree: near });
  checkAggregates('sum avg min max', ['interval'], column(`'1mon' '3days' '36:00:01'`));
  checkAggregates('min max any_value array_agg json_agg', ['text'], letters);
  checkAggregates('min max', ['int8[]'], column(`'{1,NULL}' '{1,2}' '{1}'`));
  checkAggregates('bool_and bool_or every', ['bool'], column('true NULL true', 'false true', 'false', 'NULL'));
  const pairs = (firsts, seconds) => words(firsts).map((first, i) => [first, words(seconds)[i]]);
  checkAggregates('string_agg json_object_agg', ['text', 'text'], [pairs(`'a' '' 'b' 'c'`, `'-' '+' NULL '/'`)]);
  checkAggregates('string_agg', ['text', 'text'], [pairs(`NULL 'a' NULL 'b'`, `'1' '2' '3' '4'`)]);
  checkAggregates(
    'corr covar_samp covar_pop regr_slope regr_intercept regr_r2 regr_count regr_avgx regr_avgy regr_sxx regr_syy regr_sxy',
    ['float8', 'float8'],
    [pairs('1 4 NULL 2.5 9', '2 3 1 -1 7'), pairs('1', '2'), pairs('3 3', '1 2'), pairs('1 2', '5 5')],
    { agree: near },
  );

  const ordered = (value, isDescending) => `WITHIN GROUP (ORDER BY ${value} ${isDescending === 'true' ? 'DESC' : ''})`;
  const samples = (values, fractions) =>
    combinations([words(fractions), ['false', 'true']]).map((rest) => words(values).map((value) => [value, ...rest]));
  const percentile = (type) => ({
    sql: (name, [value], [, fraction, order] = ['', 'NULL']) =>
      `${name}((${fraction})::${type}) ${ordered(value, order)}`,
  });
  const percentiles = (names, [type, values], [fractionType, fractions]) =>
    checkAggregates(names, [type, fractionType, 'bool'], samples(values, fractions), percentile(fractionType));
  percentiles('percentile_cont percentile_disc', ['float8', '5 1 NULL 9 5 2 30'], ['float8', '0 0.3 0.5 1 1.5']);
  percentiles('percentile_cont percentile_disc', ['float8', '5 1 9 2'], ['float8[]', `'{0.75,NULL,0.1}'`]);
  percentiles('percentile_cont', ['interval', `'1day' '2:00' '5days'`], ['float8', '0.25']);
  percentiles('percentile_disc', ['text', `'b' 'a' 'c'`], ['float8', '0.34']);
  checkAggregates(
    'mode',
    ['int8', 'bool'],
    ['true', 'false'].map((order) => words('3 1 7 3 1').map((x) => [x, order])),
    {
      sql: (_, [value], [, order] = []) => `mode() ${ordered(value, order)}`,
    },
  );
});
