# WITH

WITH totals (d, total) AS (SELECT dept, sum(pay) FROM emp GROUP BY dept),
  best AS (SELECT max(total) AS total FROM totals)
SELECT d
FROM totals JOIN best USING (total)
----
d
10

WITH l AS (SELECT k + 1 AS k FROM l) SELECT max(k) FROM l
----
max
4

WITH draw AS (SELECT random() AS x) SELECT a.x = b.x AS same FROM draw a, draw b
----
same
true

# WITH RECURSIVE

WITH RECURSIVE n (i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n WHERE i < 100) SELECT sum(i) FROM n
----
sum
5050

WITH RECURSIVE chain AS (SELECT id, name AS path FROM emp WHERE boss IS NULL UNION ALL SELECT e.id, path || '>' || name
  FROM emp e JOIN chain c ON e.boss = c.id)
SELECT *
FROM chain
ORDER BY id
----
id | path
1 | Ann
2 | Ann>Bob
3 | Ann>Cy
4 | Ann>Cy>Di
5 | Ann>Cy>Ed
6 | Ann>Bob>Flo

WITH RECURSIVE ring (i) AS (SELECT 0 UNION SELECT (i + 1) % 3 FROM ring) SELECT i FROM ring ORDER BY i
----
i
0
1
2

WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n LIMIT 3
----
i
1
2
3

# VALUES and TABLE

VALUES (2, 'b'), (1, NULL), (1 + 2, 'c') ORDER BY 1
----
column1 | column2
1 | NULL
2 | b
3 | c

TABLE dept ORDER BY title LIMIT 2
----
dept | title
30 | legal
20 | ops

# Set operations

SELECT k FROM l UNION SELECT k FROM r ORDER BY k
----
k
1
2
3
4
NULL

SELECT count(*) FROM (TABLE l UNION ALL TABLE r UNION ALL SELECT NULL) t
----
count
11

SELECT k FROM l INTERSECT SELECT k FROM r ORDER BY k
----
k
2
NULL

SELECT k FROM l INTERSECT ALL SELECT k FROM r ORDER BY k
----
k
2
2
NULL

SELECT k FROM l EXCEPT SELECT k FROM r ORDER BY k
----
k
1
3

SELECT k FROM l EXCEPT ALL SELECT k FROM r ORDER BY k
----
k
1
2
3

SELECT 1 AS n UNION SELECT 2 INTERSECT SELECT 3 UNION ALL (SELECT k FROM r ORDER BY k LIMIT 1) ORDER BY n
----
n
1
2

SELECT DATE '2024-01-05' AS d, 'a' AS t UNION SELECT '2024-1-5', 'a'
----
d | t
2024-01-05 | a

SELECT t || '!' AS t FROM (SELECT 'a' AS t UNION SELECT 'b' EXCEPT SELECT 'a') u
----
t
b!

# Views, tables and scripts

CREATE VIEW paid (who) AS
SELECT name, pay
FROM emp
WHERE pay > 200;
CREATE TEMP TABLE kept AS
SELECT *
FROM paid;
INSERT INTO emp (name, id, pay) VALUES ('Gus', 7, 999.999)

SELECT who, paid.pay, kept.pay FROM paid LEFT JOIN kept USING (who) ORDER BY who
----
who | pay | pay
Ann | 300.00 | 300.00
Bob | 200.50 | 200.50
Cy | 200.50 | 200.50
Gus | 1000.00 | NULL

CREATE OR REPLACE VIEW paid (who) AS
SELECT name, pay
FROM emp
WHERE pay > 900;
DROP TABLE kept;
DROP TABLE IF EXISTS kept;
CREATE TABLE IF NOT EXISTS l (other text)

TABLE paid
----
who | pay
Gus | 1000.00

CREATE TABLE notes (id bigint PRIMARY KEY, body varchar(20) NOT NULL DEFAULT 'none', weight real);
INSERT INTO notes VALUES (1, DEFAULT, 0.5);
INSERT INTO notes (id)
SELECT max(k)
FROM l;
WITH n AS (SELECT 9 AS n) INSERT INTO notes VALUES ((SELECT n FROM n), 'x')

TABLE notes ORDER BY id
----
id | body | weight
1 | none | 0.5
3 | none | NULL
9 | x | NULL
