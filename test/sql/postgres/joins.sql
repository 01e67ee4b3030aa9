# Inner and outer

SELECT name, title FROM emp JOIN dept ON emp.dept = dept.dept ORDER BY id
----
name | title
Ann | sales
Bob | sales
Cy | ops
Di | ops
Flo | sales

SELECT name, title FROM emp e LEFT JOIN dept d ON e.dept = d.dept AND pay > 200 ORDER BY id
----
name | title
Ann | sales
Bob | sales
Cy | ops
Di | NULL
Ed | NULL
Flo | NULL

SELECT name, title FROM emp e RIGHT JOIN dept d ON e.dept = d.dept AND id > 3 ORDER BY d.dept, id
----
name | title
Flo | sales
Di | ops
NULL | legal

SELECT l.k, r.k FROM l FULL JOIN r ON l.k = r.k ORDER BY 1, 2
----
k | k
1 | NULL
2 | 2
2 | 2
2 | 2
2 | 2
2 | 2
2 | 2
3 | NULL
NULL | 4
NULL | NULL
NULL | NULL

SELECT name FROM emp LEFT JOIN dept USING (dept) WHERE title IS NULL
----
name
Ed

SELECT count(*) FROM l CROSS JOIN r, dept
----
count
72

SELECT count(*) FROM l JOIN r ON l.k IS NOT DISTINCT FROM r.k
----
count
7

# USING and NATURAL

SELECT * FROM dept NATURAL JOIN emp WHERE id = 4
----
dept | title | id | name | pay | hired | boss
20 | ops | 4 | Di | 100.25 | 2021-07-05 | 3

SELECT DISTINCT k, l.k, r.k FROM l FULL JOIN r USING (k) ORDER BY 1
----
k | k | k
1 | 1 | NULL
2 | 2 | 2
3 | 3 | NULL
4 | NULL | 4
NULL | NULL | NULL

SELECT j.*, j.dept, name FROM emp JOIN dept USING (dept) AS j WHERE id = 1
----
dept | dept | name
10 | 10 | Ann

SELECT x.title, x.name FROM (emp JOIN dept USING (dept)) AS x WHERE x.id = 3
----
title | name
ops | Cy

SELECT title, e.name, b.name
FROM dept d LEFT JOIN (emp e JOIN emp b ON b.id = e.boss AND b.id > 1) ON e.dept = d.dept
ORDER BY d.dept
----
title | name | name
sales | Flo | Bob
ops | Di | Cy
legal | NULL | NULL

# Without equal keys

SELECT a.id, count(b.id) FROM emp a LEFT JOIN emp b ON b.pay > a.pay GROUP BY a.id ORDER BY a.id
----
id | count
1 | 0
2 | 1
3 | 1
4 | 4
5 | 0
6 | 3

SELECT id, k FROM emp JOIN r ON k BETWEEN id - 1 AND id OR k = boss * 2 WHERE id > 3 ORDER BY 1, 2
----
id | k
4 | 4
5 | 4
6 | 4

# LATERAL

SELECT title, name
FROM dept d, LATERAL (SELECT name FROM emp WHERE emp.dept = d.dept ORDER BY pay LIMIT 2) low
ORDER BY 1, 2
----
title | name
ops | Cy
ops | Di
sales | Bob
sales | Flo

SELECT title, n, total
FROM dept d LEFT JOIN LATERAL (SELECT count(*) AS n, sum(pay) AS total FROM emp WHERE emp.dept = d.dept) s ON n <> 2
ORDER BY 1
----
title | n | total
legal | 0 | NULL
ops | NULL | NULL
sales | 3 | 650.50

SELECT id, what, amount
FROM emp CROSS JOIN LATERAL (VALUES ('dept', dept), ('boss', boss)) v(what, amount)
WHERE id < 3
ORDER BY 1, 2
----
id | what | amount
1 | boss | NULL
1 | dept | 10
2 | boss | 1
2 | dept | 10

# Semi and anti

SELECT title FROM dept WHERE EXISTS (SELECT 1 FROM emp WHERE emp.dept = dept.dept AND pay > 250)
----
title
sales

SELECT k FROM l WHERE NOT EXISTS (SELECT FROM r WHERE r.k = l.k) ORDER BY k
----
k
1
3
NULL
