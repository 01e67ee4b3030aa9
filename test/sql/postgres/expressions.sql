# Three-valued logic

SELECT a, b, a AND b AS "and", a OR b AS "or", NOT a AS "not"
FROM (VALUES (1, true), (2, false), (3, NULL)) x(i, a), (VALUES (1, true), (2, false), (3, NULL)) y(j, b)
ORDER BY i, j
----
a | b | and | or | not
true | true | true | true | false
true | false | false | true | false
true | NULL | NULL | true | false
false | true | false | true | true
false | false | false | false | true
false | NULL | false | NULL | true
NULL | true | NULL | true | NULL
NULL | false | false | NULL | NULL
NULL | NULL | NULL | NULL | NULL

SELECT id, pay > 150 IS TRUE AS t, pay > 150 IS NOT FALSE AS nf, pay > 150 IS UNKNOWN AS u,
  dept IS DISTINCT FROM 10 AS d
FROM emp
WHERE id > 3
ORDER BY id
----
id | t | nf | u | d
4 | false | false | false | true
5 | false | true | true | true
6 | false | false | false | false

SELECT true OR false AND false AS a, 2 + 3 * 4 AS b, -2 ^ 2 AS c, -7 % 3 AS d, 1 != 2 AS e
----
a | b | c | d | e
true | 14 | 4 | -1 | true

# CASE, COALESCE and NULLIF evaluate only what they need

SELECT id, CASE dept WHEN 10 THEN 'a' WHEN 20 THEN 'b' END, CASE WHEN id = 4 THEN 0 ELSE 12 % (id - 4) END AS safe,
  coalesce(boss, id % 0 * 0, 0)
FROM emp
WHERE id > 1
ORDER BY id
----
id | case | safe | coalesce
2 | a | 0 | 1
3 | b | 0 | 1
4 | b | 0 | 3
5 | NULL | 0 | 3
6 | a | 0 | 2

SELECT nullif(dept, 10), greatest(id, boss, 2), least(id, boss) FROM emp ORDER BY id
----
nullif | greatest | least
NULL | 2 | 1
NULL | 2 | 1
20 | 3 | 1
20 | 4 | 3
NULL | 5 | 3
NULL | 6 | 2

# Casts

SELECT '12'::int + 1 AS a, 2.5::int AS b, 2.5::float8::int AS c, 1.005::numeric(5, 2) AS d, 12::text || 'x' AS e, 'yes'::boolean AS f, 'abcdef'::varchar(3) AS g, CAST('2024-02-29 10:00' AS timestamp)::date AS h
----
a | b | c | d | e | f | g | h
13 | 3 | 2 | 1.01 | 12x | true | abc | 2024-02-29

SELECT ARRAY[]::int[] AS a, '{1,2}'::int[] AS b, ARRAY['2024-01-05']::date[] AS c, (ARRAY[5, 6, 7])[2] AS d,
  (ARRAY[5, 6, 7])[2:] AS e
----
a | b | c | d | e
{} | {1,2} | {2024-01-05} | 6 | {6,7}

# IN, BETWEEN, LIKE and ANY

SELECT k, k IN (1, 3) AS a, k IN (1, NULL) AS b, k NOT IN (1, NULL) AS c, k BETWEEN 2 AND 3 AS d,
  k NOT BETWEEN SYMMETRIC 3 AND 2 AS e, k = ANY (ARRAY[1, 2]) AS f, k > ALL ('{0,1}') AS g
FROM (SELECT DISTINCT k FROM l) t
ORDER BY k
----
k | a | b | c | d | e | f | g
1 | true | true | false | false | true | true | false
2 | false | NULL | NULL | true | false | true | true
3 | true | NULL | NULL | true | false | false | true
NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL

SELECT name
FROM emp
WHERE name LIKE '_o%' OR name ILIKE 'a%' OR name SIMILAR TO '(C|D)y' OR name LIKE ANY (ARRAY['%lo'])
ORDER BY id
----
name
Ann
Bob
Cy
Flo

SELECT '50%' LIKE '50!%' ESCAPE '!' AS a, 'a' NOT LIKE 'A' AS b, (1, 2) < (1, 3) AS c, (1, 2) IN ((1, 2), (3, 4)) AS d, (1, NULL) IS NULL AS e
----
a | b | c | d | e
true | true | true | true | false

# Text, numbers and dates

SELECT upper(name), length(name), substring(name FROM 2 FOR 1), position('o' IN name), trim(LEADING 'B' FROM name),
  name || '-' || id AS label
FROM emp
WHERE id = 2
----
upper | length | substring | position | ltrim | label
BOB | 3 | o | 2 | ob | Bob-2

SELECT round(pay, 1), ceil(pay), floor(-pay), abs(-pay), pay * 1.1 AS more, round(2.675, 2) AS exact, 0.1 + 0.2 AS sum
FROM emp
WHERE id = 4
----
round | ceil | floor | abs | more | exact | sum
100.3 | 101 | -101 | 100.25 | 110.275 | 2.68 | 0.3

SELECT extract(year FROM hired), date_trunc('month', hired::timestamp), hired + 1 AS next,
  hired - DATE '2023-01-01' AS days, hired + INTERVAL '2 months' AS later
FROM emp
WHERE id = 6
----
extract | date_trunc | next | days | later
2023 | 2023-12-01 00:00:00 | 2024-01-01 | 364 | 2024-02-29 00:00:00

SELECT E'a\tb' = 'a' || chr(9) || 'b' AS a,
  $$it's$$ AS b, 'it''s' AS c, U&'\00e9' AS d, 1_000 AS e, 0x1F AS f, 1e3 AS g /* a comment */
----
a | b | c | d | e | f | g
true | it's | it's | é | 1000 | 31 | 1000

# Floating-point and text columns, and NULLs of no type

CREATE TABLE f (pk INTEGER PRIMARY KEY, a FLOAT, b REAL, c VARCHAR(8));
INSERT INTO f VALUES (0, 22.5, 1, 'x'), (1, 43.96, NULL, 'y');
CREATE TABLE g (pk INTEGER PRIMARY KEY, a FLOAT, b REAL, c TEXT);
INSERT INTO g
SELECT *
FROM f

SELECT pk, - a * + 2 AS twice, CAST(a AS INTEGER)
FROM g
WHERE (a IN (43.96, 7) AND b IS NULL) OR pk IN (SELECT b - 1 FROM f WHERE a BETWEEN 1.5 AND 23)
ORDER BY 1 DESC
----
pk | twice | a
1 | -87.92 | 44
0 | -45 | 22

SELECT count(*)
FROM (f AS cor0 CROSS JOIN g cor1)
WHERE NOT NULL IS NOT NULL AND NOT cor0.a > - CAST(NULL AS REAL) IS TRUE
----
count
4

SELECT NULLIF(1, NULL), COALESCE(NULL, NULL), CASE NULL WHEN NULL THEN 1 END, NULL BETWEEN NULL AND NULL AS a,
  NULL IN (NULL) AS b, max(x)
FROM (SELECT NULL AS x) t
----
nullif | coalesce | case | a | b | max
1 | NULL | NULL | NULL | NULL | NULL

# Names of result columns

SELECT 1, id, emp.name, id + 1, lower(name), id::text, 1::int, CASE WHEN true THEN 1 END, (SELECT max(k) FROM l),
  EXISTS (SELECT FROM l), ARRAY[1], coalesce(id, 0)
FROM emp
WHERE id = 1
----
?column? | id | name | ?column? | lower | id | int4 | case | max | exists | array | coalesce
1 | 1 | Ann | 2 | ann | 1 | 1 | 1 | 3 | true | {1} | 1
