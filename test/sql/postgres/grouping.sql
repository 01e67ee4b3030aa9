# Plain aggregates

SELECT count(*), count(pay), sum(pay), min(name), max(hired), avg(id)::float8 FROM emp
----
count | count | sum | min | max | avg
6 | 5 | 951.25 | Ann | 2023-12-31 | 3.5

SELECT count(*), count(pay), sum(pay), min(name), string_agg(name, ','), array_agg(id) FROM emp WHERE id > 9
----
count | count | sum | min | string_agg | array_agg
0 | 0 | NULL | NULL | NULL | NULL

SELECT dept, count(*), sum(pay) FROM emp GROUP BY dept HAVING count(*) > 1 OR dept IS NULL ORDER BY dept
----
dept | count | sum
10 | 3 | 650.50
20 | 2 | 300.75
NULL | 1 | NULL

SELECT id % 2 AS odd, id % 2 + 1 AS next, max(id) FROM emp GROUP BY 1 ORDER BY sum(id) DESC
----
odd | next | max
0 | 1 | 6
1 | 2 | 5

SELECT 1 AS one FROM emp HAVING count(*) > 9
----
one

# DISTINCT, FILTER and ORDER BY inside an aggregate

SELECT count(DISTINCT dept) AS a, sum(DISTINCT pay) AS b, count(*) FILTER (WHERE pay > 150) AS c,
  count(DISTINCT boss) FILTER (WHERE id > 3) AS d, count(DISTINCT (dept, boss)) AS e
FROM emp
----
a | b | c | d | e
2 | 750.75 | 3 | 2 | 6

SELECT dept, string_agg(name, '/' ORDER BY pay, id), array_agg(id ORDER BY id DESC),
  string_agg(DISTINCT boss::text, '+' ORDER BY boss::text) AS bosses
FROM emp
GROUP BY dept
ORDER BY dept
----
dept | string_agg | array_agg | bosses
10 | Flo/Bob/Ann | {6,2,1} | 1+2
20 | Di/Cy | {4,3} | 1+3
NULL | Ed | {5} | 3

SELECT string_agg(DISTINCT k::text, ','), array_agg(DISTINCT k) FROM l
----
string_agg | array_agg
1,2,3 | {1,2,3,NULL}

# Statistics

SELECT bool_and(pay > 100), bool_or(pay > 300), variance(id)::float8, round(stddev(id)::numeric, 6) AS stddev,
  round(corr(id, pay)::numeric, 6) AS corr
FROM emp
----
bool_and | bool_or | variance | stddev | corr
true | false | 3.5 | 1.870829 | -0.772410

SELECT percentile_cont(0.3) WITHIN GROUP (ORDER BY id), percentile_disc(0.25) WITHIN GROUP (ORDER BY id DESC),
  mode() WITHIN GROUP (ORDER BY dept)
FROM emp
----
percentile_cont | percentile_disc | mode
2.5 | 5 | 10

# ROLLUP, CUBE and GROUPING SETS

SELECT dept, boss, count(*), grouping(dept, boss) FROM emp WHERE id > 2 GROUP BY ROLLUP (dept, boss) ORDER BY 4, 1, 2
----
dept | boss | count | grouping
10 | 2 | 1 | 0
20 | 1 | 1 | 0
20 | 3 | 1 | 0
NULL | 3 | 1 | 0
10 | NULL | 1 | 1
20 | NULL | 2 | 1
NULL | NULL | 1 | 1
NULL | NULL | 4 | 3

SELECT dept, id > 3 AS late, sum(dept) FROM emp WHERE dept > 0 GROUP BY CUBE (1, 2) ORDER BY 1, 2
----
dept | late | sum
10 | false | 20
10 | true | 10
10 | NULL | 30
20 | false | 20
20 | true | 20
20 | NULL | 40
NULL | false | 40
NULL | true | 30
NULL | NULL | 70

SELECT dept, count(DISTINCT boss) FROM emp GROUP BY GROUPING SETS ((dept), (), ()) ORDER BY grouping(dept), 1
----
dept | count
10 | 2
20 | 2
NULL | 1
NULL | 3
NULL | 3

SELECT dept, count(*) FROM emp WHERE false GROUP BY ROLLUP (dept)
----
dept | count
NULL | 0

SELECT 'all' AS k, true AS flag, 'all' AS other, count(*) FROM emp GROUP BY ROLLUP (k, flag) ORDER BY 1, 2
----
k | flag | other | count
all | true | all | 6
all | NULL | all | 6
NULL | NULL | all | 6

# A subquery as a key

SELECT CASE WHEN id IN (SELECT k FROM r) THEN 'listed' END, count(*)
FROM emp
GROUP BY CASE WHEN id IN (SELECT k FROM r) THEN 'listed' END
ORDER BY 1
----
case | count
listed | 2
NULL | 4

SELECT DISTINCT (SELECT max(k) FROM r) FROM emp ORDER BY (SELECT max(k) FROM r)
----
max
4

# DISTINCT, ORDER BY and LIMIT

SELECT id, count(*) OVER (PARTITION BY (dept, boss > 0)) FROM emp ORDER BY (dept, id)
----
id | count
1 | 1
2 | 2
6 | 2
3 | 2
4 | 2
5 | 1

SELECT DISTINCT k FROM l ORDER BY k NULLS FIRST
----
k
NULL
1
2
3

SELECT DISTINCT ON (dept) dept, name FROM emp ORDER BY dept, pay, id
----
dept | name
10 | Flo
20 | Di
NULL | Ed

SELECT name FROM emp ORDER BY pay DESC NULLS LAST, id DESC LIMIT 2 OFFSET 1
----
name
Cy
Bob

SELECT k FROM l ORDER BY k FETCH FIRST 2 ROWS WITH TIES
----
k
1
2
2
2

SELECT -id AS id FROM emp ORDER BY id LIMIT ALL OFFSET 4
----
id
-2
-1

SELECT id FROM emp LIMIT 0
----
id
