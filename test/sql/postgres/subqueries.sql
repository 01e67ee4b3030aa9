# Scalar

SELECT name, (SELECT title FROM dept WHERE dept.dept = emp.dept), (SELECT count(*) FROM emp e WHERE e.boss = emp.id)
FROM emp
ORDER BY id
----
name | title | count
Ann | sales | 2
Bob | sales | 1
Cy | ops | 2
Di | ops | 0
Ed | NULL | 0
Flo | sales | 0

SELECT name FROM emp a WHERE pay > (SELECT avg(pay) FROM emp b WHERE b.dept = a.dept) ORDER BY id
----
name
Ann
Cy

SELECT id, (SELECT name FROM emp b WHERE b.hired < a.hired ORDER BY hired DESC LIMIT 1) FROM emp a ORDER BY id
----
id | name
1 | NULL
2 | Ann
3 | Bob
4 | Cy
5 | NULL
6 | Di

SELECT dept, (SELECT title FROM dept WHERE dept.dept = emp.dept),
  ARRAY(SELECT k FROM r WHERE k * 10 > emp.dept ORDER BY k DESC)
FROM emp
GROUP BY dept
HAVING count(*) < (SELECT count(*) FROM r)
ORDER BY 1
----
dept | title | array
10 | sales | {4,2,2}
20 | ops | {4}
NULL | NULL | {}

# IN and NOT IN with NULLs

SELECT DISTINCT k, k IN (SELECT k FROM r) AS a, k NOT IN (SELECT k FROM r WHERE k > 0) AS b,
  k NOT IN (SELECT k FROM r WHERE false) AS c
FROM l
ORDER BY k
----
k | a | b | c
1 | NULL | true | true
2 | true | false | true
3 | NULL | true | true
NULL | NULL | NULL | true

SELECT count(*) FROM l WHERE k NOT IN (SELECT k FROM r)
----
count
0

SELECT id FROM emp WHERE (dept, pay) IN (SELECT dept, max(pay) FROM emp GROUP BY dept) ORDER BY id
----
id
1
3

SELECT id, id NOT IN (SELECT boss FROM emp b WHERE b.dept = a.dept) AS leaf FROM emp a ORDER BY id
----
id | leaf
1 | false
2 | false
3 | false
4 | true
5 | true
6 | NULL

# ANY and ALL

SELECT DISTINCT k, k < ANY (SELECT k FROM r WHERE k < 3) AS a, k < ALL (SELECT k FROM r) AS b,
  k > ALL (SELECT k FROM r WHERE false) AS c
FROM l
ORDER BY k
----
k | a | b | c
1 | true | NULL | true
2 | false | false | true
3 | false | false | true
NULL | NULL | NULL | true

# An aggregate of outer columns belongs to the outer query

SELECT (SELECT max(id) FROM l LIMIT 1) FROM emp
----
max
6

SELECT dept, (SELECT max(k) FROM r WHERE k < count(id)), (SELECT sum(k + emp.dept) FROM r)
FROM emp
GROUP BY dept
HAVING EXISTS (SELECT FROM l WHERE k = min(emp.id))
ORDER BY 1
----
dept | max | sum
10 | 2 | 38
20 | NULL | 68

# Correlation through two levels

SELECT title
FROM dept d
WHERE EXISTS (SELECT FROM emp e WHERE EXISTS (SELECT FROM emp b WHERE b.id = e.boss AND b.dept = d.dept
  AND e.dept <> d.dept)) OR title = 'legal'
ORDER BY 1
----
title
legal
sales
