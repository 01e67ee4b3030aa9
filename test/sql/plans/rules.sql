# Constants are folded

EXPLAIN SELECT id + 2 * 3 AS n FROM emp WHERE hired < DATE '2020-01-01' + 31 AND (1 = 1 OR id = 2)
----
plan
select id + 6 AS n
  where hired < '2020-02-01'
    table emp [id, hired]

# Only the columns that are used are read

EXPLAIN SELECT city FROM (SELECT *, bytes * 2 AS unused FROM 'test/sql/data/visits.csv') t
----
plan
file test/sql/data/visits.csv [City]

# Filters move below joins and groupings, but not to the kept side of an outer join

EXPLAIN SELECT name FROM emp, dept WHERE emp.dept = dept.dept AND pay > 200 AND title = 'ops'
----
plan
select name
  join inner on dept = dept
    select name, dept
      where pay > 200.00
        table emp [name, dept, pay]
    select dept
      where title = 'ops'
        table dept [dept, title]

EXPLAIN SELECT * FROM (SELECT dept, count(*) AS n FROM emp GROUP BY dept) t WHERE dept = 10 AND n > 1
----
plan
select dept, n
  where count > 1
    groups [dept] count(*)
      where dept = 10
        table emp [dept]

EXPLAIN SELECT name, title FROM emp LEFT JOIN dept ON emp.dept = dept.dept AND pay > 200 AND title = 'ops'
----
plan
select name, title
  join left on dept = dept AND pay > 200.00
    table emp [name, dept, pay]
    where title = 'ops'
      table dept [dept, title]

# What the branches of an OR share becomes a join key

EXPLAIN SELECT name FROM emp e, dept d WHERE (e.dept = d.dept AND id = 1) OR (e.dept = d.dept AND title = 'ops')
----
plan
select name
  join inner on dept = dept AND (id = 1 OR title = 'ops')
    table emp [id, name, dept]
    table dept [dept, title]

# The smaller side is built, and joins are ordered so that none is a cross join

EXPLAIN SELECT name FROM dept JOIN emp USING (dept)
----
plan
select name
  join inner on dept = dept
    table emp [name, dept]
    table dept [dept]

EXPLAIN SELECT name FROM dept, r, emp WHERE emp.dept = dept.dept AND emp.id = r.k
----
plan
select name
  join inner on id = k
    select id, name
      join inner on dept = dept
        table emp [id, name, dept]
        table dept [dept]
    table r [k]

# Subqueries become joins, and a semi join moves to the table that it tests

EXPLAIN SELECT name FROM emp a WHERE pay > (SELECT avg(pay) FROM emp b WHERE b.dept = a.dept)
----
plan
select name
  join inner on dept = dept AND pay::double > avg
    table emp [name, dept, pay]
    select dept, avg
      groups [all, dept] avg(pay)
        select dept, pay, true AS all
          table emp [dept, pay]

EXPLAIN SELECT name FROM emp WHERE NOT EXISTS (SELECT FROM r WHERE k = id)
----
plan
select name
  join anti on id = k
    table emp [id, name]
    table r [k]

EXPLAIN SELECT name, title FROM emp JOIN dept USING (dept) WHERE id IN (SELECT k FROM r)
----
plan
select name, title
  join inner on dept = dept
    select name, dept
      join semi on id = k
        table emp [id, name, dept]
        table r [k]
    table dept [dept, title]

# A sort under a limit keeps only the top rows

EXPLAIN SELECT name FROM emp ORDER BY pay DESC LIMIT 2 OFFSET 1
----
plan
skip 1 fetch 2
  select name
    top 3 by pay DESC
      table emp [name, pay]

# DISTINCT and ORDER BY inside aggregates

EXPLAIN SELECT dept, count(DISTINCT boss) FROM emp GROUP BY dept
----
plan
groups [dept] count(boss)
  groups [dept, boss]
    table emp [dept, boss]

EXPLAIN SELECT string_agg(name, ',' ORDER BY pay) FROM emp
----
plan
groups [] string_agg(name, ',')
  number rows
    table emp [name, pay]

# Ordered inputs are merged, grouped as they stream, and not sorted again

EXPLAIN SELECT * FROM (SELECT k FROM l ORDER BY k) a JOIN (SELECT k FROM r ORDER BY k) b USING (k)
----
plan
select k
  joinx inner on k = k
    sortx k
      table l [k]
    sortx k
      table r [k]

EXPLAIN SELECT k, count(*) FROM (SELECT k FROM l ORDER BY k) t GROUP BY k ORDER BY k
----
plan
groups streaming [k] count(*)
  sortx k
    table l [k]

EXPLAIN SELECT id, sum(pay) OVER (ORDER BY id) FROM emp ORDER BY id
----
plan
select id, sum
  window sum(pay) by [] order [id]
    table emp [id, pay]

# A WITH query is computed once if it is used twice, and inlined if it is used once

EXPLAIN WITH n AS (SELECT dept, count(*) AS n FROM emp GROUP BY dept) SELECT a.dept FROM n a JOIN n b ON a.n = b.n + 1
----
plan
select dept
  join inner on n = n + 1
    stored n [dept, n]
      select dept, n
        groups [dept] count(*)
          table emp [dept]
    stored n [n]

EXPLAIN WITH e AS (SELECT * FROM emp) SELECT name FROM e WHERE id = 1
----
plan
select name
  where id = 1
    table emp [id, name]

# What a recursion reads in every round is stored

EXPLAIN WITH RECURSIVE c AS (SELECT 1 AS id UNION ALL SELECT e.id FROM emp e JOIN c ON e.boss = c.id WHERE pay > 0)
SELECT *
FROM c
----
plan
select id
  recurse
    select 1 AS id
      values 1 row
    select id
      join inner on id = boss
        rows of the last round
        stored invariant [id, boss]
          select id, boss
            where pay > 0.00
              table emp [id, pay, boss]

# EXPLAIN ANALYZE gives rows and time

EXPLAIN ANALYZE SELECT city, count(*) FROM 'test/sql/data/visits.csv' WHERE status = 200 GROUP BY city
----
plan
groups [City] count(*)  (2 rows, … ms)
  where status = 200  (3 rows, … ms)
    file test/sql/data/visits.csv [City, status]  (5 rows, … ms)
… ms in all; each operator's time is summed over its threads

EXPLAIN ANALYZE WITH n AS (SELECT DISTINCT k FROM l) SELECT k FROM n UNION ALL SELECT k FROM n
----
plan
conjx  (8 rows, … ms)
  stored n [k]  (4 rows, … ms)
    groups [k]  (4 rows, … ms)
      table l [k]  (6 rows, … ms)
  stored n [k]  (4 rows, … ms)
… ms in all; each operator's time is summed over its threads
