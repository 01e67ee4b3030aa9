# Ranking

SELECT id, row_number() OVER (ORDER BY pay, id), rank() OVER w, dense_rank() OVER w, percent_rank() OVER w,
  cume_dist() OVER w, ntile(4) OVER (ORDER BY id)
FROM emp
WINDOW w AS (ORDER BY pay)
ORDER BY id
----
id | row_number | rank | dense_rank | percent_rank | cume_dist | ntile
1 | 5 | 5 | 4 | 0.8 | 0.8333333333333334 | 1
2 | 3 | 3 | 3 | 0.4 | 0.6666666666666666 | 1
3 | 4 | 3 | 3 | 0.4 | 0.6666666666666666 | 2
4 | 1 | 1 | 1 | 0 | 0.16666666666666666 | 2
5 | 6 | 6 | 5 | 1 | 1 | 3
6 | 2 | 2 | 2 | 0.2 | 0.3333333333333333 | 4

SELECT DISTINCT dense_rank() OVER (ORDER BY k) FROM l ORDER BY dense_rank() OVER (ORDER BY k)
----
dense_rank
1
2
3
4

# Navigation

SELECT id, lag(id) OVER w, lead(name, 2, '-') OVER w, first_value(id) OVER w, last_value(id) OVER w,
  nth_value(id, 2) OVER w
FROM emp
WINDOW d AS (PARTITION BY dept), w AS (d ORDER BY id)
ORDER BY id
----
id | lag | lead | first_value | last_value | nth_value
1 | NULL | Flo | 1 | 1 | NULL
2 | 1 | - | 1 | 2 | 2
3 | NULL | - | 3 | 3 | NULL
4 | 3 | - | 3 | 4 | 4
5 | NULL | - | 5 | 5 | NULL
6 | 2 | - | 1 | 6 | 2

# ROWS, RANGE and GROUPS

SELECT id, sum(id) OVER () AS whole, sum(id) OVER (ORDER BY pay) AS peers,
  sum(id) OVER (ORDER BY id ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING) AS near,
  min(pay) OVER (ORDER BY id ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING) AS later
FROM emp
ORDER BY id
----
id | whole | peers | near | later
1 | 21 | 16 | 3 | 100.25
2 | 21 | 15 | 6 | 100.25
3 | 21 | 15 | 9 | 100.25
4 | 21 | 4 | 12 | 150.00
5 | 21 | 21 | 15 | 150.00
6 | 21 | 10 | 11 | NULL

SELECT id, count(*) OVER (ORDER BY pay RANGE BETWEEN 50 PRECEDING AND 0.5 FOLLOWING) AS a,
  count(*) OVER (ORDER BY hired RANGE '60 days' PRECEDING) AS b, sum(id) OVER (ORDER BY id DESC RANGE 1 PRECEDING) AS c
FROM emp
ORDER BY id
----
id | a | b | c
1 | 1 | 1 | 3
2 | 2 | 2 | 5
3 | 2 | 1 | 7
4 | 1 | 2 | 9
5 | 1 | 1 | 11
6 | 2 | 1 | 6

SELECT id, sum(id) OVER (w GROUPS 1 PRECEDING) AS a, sum(id) OVER (w GROUPS 1 PRECEDING EXCLUDE GROUP) AS b,
  sum(id) OVER (w GROUPS 1 PRECEDING EXCLUDE TIES) AS c, sum(id) OVER (w GROUPS 1 PRECEDING EXCLUDE CURRENT ROW) AS d
FROM emp
WINDOW w AS (ORDER BY dept)
ORDER BY id
----
id | a | b | c | d
1 | 9 | NULL | 1 | 8
2 | 9 | NULL | 2 | 7
3 | 16 | 9 | 12 | 13
4 | 16 | 9 | 13 | 12
5 | 12 | 7 | 12 | 7
6 | 9 | NULL | 6 | 3

# With FILTER, and over groups

SELECT id, count(*) FILTER (WHERE dept = 10) OVER (ORDER BY id),
  string_agg(name, '') OVER (ORDER BY id ROWS 1 PRECEDING)
FROM emp
ORDER BY id
----
id | count | string_agg
1 | 1 | Ann
2 | 2 | AnnBob
3 | 2 | BobCy
4 | 2 | CyDi
5 | 2 | DiEd
6 | 3 | EdFlo

SELECT dept, sum(sum(id)) OVER (ORDER BY dept), rank() OVER (ORDER BY count(*) DESC)
FROM emp
GROUP BY dept
ORDER BY dept
----
dept | sum | rank
10 | 9 | 1
20 | 16 | 2
NULL | 21 | 3
