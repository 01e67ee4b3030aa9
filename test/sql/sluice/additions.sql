# A path or a reader as a table

SELECT visits."order", country FROM 'test/sql/data/visits.csv' JOIN 'test/sql/data/cities.csv' c USING (city) ORDER BY 1
----
order | Country
1 | NO
2 | PE
3 | NO
5 | PE

SELECT * FROM read_csv('test/sql/data/cities.csv', delim => ';', header => false, types => {'c1': 'text'}) LIMIT 1
----
c1 | c2
City | Country

SELECT _line, _raw FROM 'test/sql/data/cities.csv'
----
_line | _raw
2 | Oslo;NO
3 | Lima;PE

FROM 'test/sql/data/cities.csv' WHERE country == 'PE'
----
City | Country
Lima | PE

# GROUP BY ALL and ORDER BY ALL

SELECT city, status = 200 AS ok, count(*), sum(bytes) FROM 'test/sql/data/visits.csv' GROUP BY ALL ORDER BY ALL
----
City | ok | count | sum
Lima | false | 1 | 0.25
Lima | true | 1 | 2.00
Oslo | true | 2 | 1.50
NULL | false | 1 | 10.00

SELECT unnest(string_to_array(tags, ',')) AS tag, count(*)
FROM 'test/sql/data/visits.csv'
GROUP BY ALL
ORDER BY ALL DESC
----
tag | count
c | 1
b | 3
a | 2

SELECT 'all' AS label, count(*) FROM emp GROUP BY ALL
----
label | count
all | 6

# QUALIFY

SELECT dept, name FROM emp QUALIFY row_number() OVER (PARTITION BY dept ORDER BY pay DESC) = 1 ORDER BY dept
----
dept | name
10 | Ann
20 | Cy
NULL | Ed

SELECT name, rank() OVER w AS place FROM emp WINDOW w AS (ORDER BY pay DESC) QUALIFY place = 2 ORDER BY name
----
name | place
Bob | 2
Cy | 2

SELECT * FROM (SELECT dept, count(*) AS n FROM emp GROUP BY dept QUALIFY n = max(n) OVER ()) t
----
dept | n
10 | 3

# EXCLUDE and REPLACE

SELECT * EXCLUDE (PAY, hired) FROM emp WHERE id = 2
----
id | name | dept | boss
2 | Bob | 10 | 1

SELECT d.* EXCLUDE dept, e.* EXCLUDE (dept, pay, hired, boss) REPLACE (upper(name) AS NAME, -id AS id)
FROM emp e JOIN dept d ON d.dept = e.dept
WHERE id = 2
----
title | id | name
sales | -2 | BOB

SELECT * EXCLUDE (r.k) FROM l JOIN r ON l.k + 1 = r.k AND r.k = 4
----
k
3

SELECT DISTINCT ON (dept) * REPLACE (2 * replace('1,0', ',', '')::int AS title) FROM dept ORDER BY dept LIMIT 1
----
dept | title
10 | 20

SELECT * EXCLUDE (titel) FROM dept
----
UNKNOWN_NAME: there is no column "titel"
SELECT * EXCLUDE (titel) FROM dept
                  ^
Did you mean "title"?

SELECT * REPLACE (1 AS titel) FROM dept
----
UNKNOWN_NAME: there is no column "titel"
SELECT * REPLACE (1 AS titel) FROM dept
                  ^
Did you mean "title"?

# TRY_CAST and lists

SELECT t, TRY_CAST(t AS integer) AS n, TRY_CAST(t AS date) AS d, TRY_CAST(t AS numeric(2, 1)) AS small
FROM unnest(['12', '3', 'x', '2024-01-05']) t
----
t | n | d | small
12 | 12 | NULL | NULL
3 | 3 | NULL | 3.0
x | NULL | NULL | NULL
2024-01-05 | NULL | 2024-01-05 | NULL

SELECT [1, 2] AS a, [[1], [2, 3]][2] AS b, [id, boss][1] AS c, 2 = ANY ([id, 2]) AS d, string_to_array(name,
  'n')[1] AS e, '{1}'::numeric(3, 1)[] AS f
FROM emp
WHERE id = 1
----
a | b | c | d | e | f
{1,2} | {2,3} | 1 | true | A | {1.0}

# A select alias in WHERE, GROUP BY, HAVING and later items

SELECT id * 2 AS twice, twice + 1 AS more FROM emp WHERE twice > 10
----
twice | more
12 | 13

SELECT id % 2 AS odd, sum(id) AS total FROM emp GROUP BY odd HAVING total > 10
----
odd | total
0 | 12

# An input column wins over an alias

SELECT id + 10 AS id FROM emp WHERE id = 1
----
id
11

SELECT count(*) AS n, 0 AS dept FROM emp GROUP BY dept HAVING dept = 20
----
n | dept
2 | 0

# DESCRIBE and SHOW TABLES

DESCRIBE 'test/sql/data/visits.csv'
----
column_name | column_type
UserID | integer
user | text
order | integer
City | text
status | integer
bytes | decimal(38,2)
tags | text

DESCRIBE SELECT hired, pay * pay AS square, [id] AS ids, now(), 1 / 2 AS half FROM emp
----
column_name | column_type
hired | date
square | decimal(38,4)
ids | integer[]
now | timestamptz
half | double

SHOW TABLES
----
name | kind
dept | table
emp | table
l | table
r | table

# user is a plain name

SELECT user, v.user AS again, "order" FROM 'test/sql/data/visits.csv' v WHERE user = 'cy'
----
user | again | order
cy | cy | 4

# DISTINCT in a window aggregate

SELECT id, count(DISTINCT dept) OVER () AS a, count(DISTINCT boss) OVER (PARTITION BY dept) AS b,
  sum(DISTINCT pay) OVER (ORDER BY id) AS c, count(DISTINCT dept) FILTER (WHERE id > 3) OVER (ORDER BY id) AS d
FROM emp
ORDER BY id
----
id | a | b | c | d
1 | 2 | 2 | 300.00 | 0
2 | 2 | 2 | 500.50 | 0
3 | 2 | 2 | 500.50 | 0
4 | 2 | 2 | 600.75 | 1
5 | 2 | 1 | 600.75 | 1
6 | 2 | 2 | 750.75 | 2

# Functions that PostgreSQL lacks

SELECT median(id), arg_min(name, pay), arg_max(name, hired), if(count(*) > 5, 'many', 'few'), ifnull(NULL, 1) FROM emp
----
median | arg_min | arg_max | if | ifnull
3.5 | Di | Flo | many | 1

SELECT strftime(strptime('10/Oct/2023', '%d/%b/%Y'), '%Y-%m-%d') AS day, url_host('https://a.example/x?q=1'),
  url_param('/x?q=1', 'q'), ip_in_subnet('10.1.2.3', '10.0.0.0/8')
----
day | url_host | url_param | ip_in_subnet
2023-10-10 | a.example | 1 | true
