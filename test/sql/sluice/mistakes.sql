# The nearest name

SELECT nmae FROM emp
----
UNKNOWN_NAME: there is no column "nmae"
SELECT nmae FROM emp
       ^
Did you mean "name"?

SELECT e.salary FROM emp e
----
UNKNOWN_NAME: there is no column "e.salary"
SELECT e.salary FROM emp e
       ^
The columns are id, name, dept, pay, hired, boss.

SELECT 'é😀', x.id FROM emp e
----
UNKNOWN_NAME: there is no table "x" in FROM
SELECT 'é😀', x.id FROM emp e
              ^
Did you mean "e"?

SELECT * FROM emps
----
UNKNOWN_NAME: there is no table "emps"
SELECT * FROM emps
              ^
Did you mean "emp"?

SELECT * FROM visits.csv
----
UNKNOWN_NAME: there is no table "visits.csv"
SELECT * FROM visits.csv
              ^
A file's path goes in single quotes: 'visits.csv'.

SELECT lenght(name) FROM emp
----
UNKNOWN_NAME: there is no function lenght
SELECT lenght(name) FROM emp
       ^
Did you mean "length"?

SELECT * FROM read_cvs('a.csv')
----
UNKNOWN_NAME: there is no table function read_cvs
SELECT * FROM read_cvs('a.csv')
              ^
Did you mean "read_csv"?

SELECT 1::integr
----
UNKNOWN_NAME: there is no type "integr"
SELECT 1::integr
          ^
The types are decimal, boolean, integer, double, text, date, time, timestamp, timestamptz, interval, json, bytea and lists of them.

SELECT dept FROM emp, dept
----
AMBIGUOUS_NAME: the column name "dept" is ambiguous
SELECT dept FROM emp, dept
       ^
Write emp.dept or dept.dept.

SELECT (SELECT e.id FROM dept e LIMIT 1) FROM emp e
----
UNKNOWN_NAME: there is no column "e.id"
SELECT (SELECT e.id FROM dept e LIMIT 1) FROM emp e
               ^
The columns are dept, title.

SELECT * FROM emp JOIN dept USING (title)
----
UNKNOWN_NAME: there is no column "title"
SELECT * FROM emp JOIN dept USING (title)
                       ^
The columns are id, name, dept, pay, hired, boss.

SELECT * FROM l a, r a
----
INVALID_QUERY: the table name "a" is given twice
SELECT * FROM l a, r a
                   ^

# Reserved words

SELECT order FROM 'test/sql/data/visits.csv'
----
SYNTAX: syntax error at or near "FROM"
SELECT order FROM 'test/sql/data/visits.csv'
             ^
order is a reserved word. To use it as a name, put it in double quotes: "order".

SELECT id, from FROM emp
----
SYNTAX: syntax error at or near "from"
SELECT id, from FROM emp
           ^
from is a reserved word. To use it as a name, put it in double quotes: "from".

SELECT id FROM emp WHERE group = 1
----
SYNTAX: syntax error at or near "group"
SELECT id FROM emp WHERE group = 1
                         ^
group is a reserved word. To use it as a name, put it in double quotes: "group".

SELECT max(end) FROM emp
----
SYNTAX: syntax error at or near "end"
SELECT max(end) FROM emp
           ^
end is a reserved word. To use it as a name, put it in double quotes: "end".

SELECT id FROM emp ORDER BY desc
----
SYNTAX: syntax error at or near "desc"
SELECT id FROM emp ORDER BY desc
                            ^
desc is a reserved word. To use it as a name, put it in double quotes: "desc".

CREATE TABLE t (id integer, order integer)
----
SYNTAX: syntax error at or near "order"
CREATE TABLE t (id integer, order integer)
                            ^
order is a reserved word. To use it as a name, put it in double quotes: "order".

# Syntax

SELECT id FROM emp WHERE
----
SYNTAX: syntax error at end of input
SELECT id FROM emp WHERE
                        ^

SELECT id, FROM emp
----
SYNTAX: syntax error at or near "FROM"
SELECT id, FROM emp
           ^
Remove the comma before FROM. If a column is called from, put it in double quotes: "from".

SELECT 'abc
----
SYNTAX: unterminated quoted string
SELECT 'abc
       ^

SELECT (1 + 2
----
SYNTAX: syntax error at end of input
SELECT (1 + 2
             ^

SELECT `id` FROM emp
----
SYNTAX: syntax error at or near "`"
SELECT `id` FROM emp
       ^
A name goes in double quotes.

SELECT TOP 3 id FROM emp
----
SYNTAX: syntax error at or near "3"
SELECT TOP 3 id FROM emp
           ^
For the first rows, end the query with LIMIT.

SELECT id
FROM emp
WHERE id = = 1
----
SYNTAX: syntax error at or near "="
WHERE id = = 1
           ^

# Types

SELECT id + name FROM emp
----
TYPE_MISMATCH: there is no operator integer + text
SELECT id + name FROM emp
          ^
Cast one side, as in x::integer or x::text.

SELECT id FROM emp WHERE id
----
TYPE_MISMATCH: WHERE takes a boolean, not integer
SELECT id FROM emp WHERE id
                         ^

SELECT id FROM emp WHERE hired > 'soon'
----
INVALID_VALUE: "soon" is not a valid date
SELECT id FROM emp WHERE hired > 'soon'
                               ^

SELECT CASE WHEN true THEN id ELSE name END FROM emp
----
TYPE_MISMATCH: CASE cannot mix integer and text
SELECT CASE WHEN true THEN id ELSE name END FROM emp
       ^

SELECT id FROM emp UNION SELECT title FROM dept
----
TYPE_MISMATCH: UNION cannot mix integer and text
SELECT id FROM emp UNION SELECT title FROM dept
                                ^

SELECT id, name FROM emp UNION SELECT 1
----
INVALID_QUERY: the sides of UNION have 2 and 1 columns
SELECT id, name FROM emp UNION SELECT 1
                                      ^

# Aggregates, windows and subqueries out of place

SELECT name, count(*) FROM emp GROUP BY dept
----
INVALID_QUERY: the column "name" must be in GROUP BY or inside an aggregate
SELECT name, count(*) FROM emp GROUP BY dept
       ^
GROUP BY ALL groups by every item that is not an aggregate.

SELECT id FROM emp WHERE count(*) > 1
----
INVALID_QUERY: the aggregate count is not allowed in WHERE
SELECT id FROM emp WHERE count(*) > 1
                         ^
Use HAVING.

SELECT sum(count(*)) FROM emp
----
INVALID_QUERY: the aggregate count is not allowed in the argument of an aggregate
SELECT sum(count(*)) FROM emp
           ^

SELECT count(*) FROM emp GROUP BY 1
----
INVALID_QUERY: an aggregate or a window function is not allowed in GROUP BY
SELECT count(*) FROM emp GROUP BY 1
                                  ^

SELECT id FROM emp WHERE rank() OVER () = 1
----
INVALID_QUERY: a window function is not allowed in WHERE
SELECT id FROM emp WHERE rank() OVER () = 1
                         ^
To filter on one, use QUALIFY.

SELECT rank() FROM emp
----
INVALID_QUERY: rank needs an OVER clause
SELECT rank() FROM emp
       ^

SELECT id FROM emp ORDER BY 2
----
INVALID_QUERY: ORDER BY 2 is not a position in the select list
SELECT id FROM emp ORDER BY 2
                            ^

SELECT DISTINCT dept FROM emp ORDER BY id
----
INVALID_QUERY: with SELECT DISTINCT, ORDER BY can use only what is selected
SELECT DISTINCT dept FROM emp ORDER BY id
                                       ^

SELECT (SELECT id FROM emp)
----
TOO_MANY_ROWS: a subquery used as a value returned more than one row
Aggregate the rows, add LIMIT 1, or use IN.

SELECT id FROM emp WHERE 1 = (SELECT max(id) FROM l)
----
INVALID_QUERY: the aggregate max is not allowed in WHERE
SELECT id FROM emp WHERE 1 = (SELECT max(id) FROM l)
                                     ^
Use HAVING.

SELECT 1 IN (SELECT id, name FROM emp)
----
INVALID_QUERY: the subquery gives 2 columns, where 1 is wanted
SELECT 1 IN (SELECT id, name FROM emp)
         ^

SELECT id FROM emp LIMIT -1
----
INVALID_VALUE: LIMIT must not be negative
SELECT id FROM emp LIMIT -1
                         ^

# Tables

CREATE TABLE emp (id integer)
----
INVALID_QUERY: there is a table "emp" already

CREATE TABLE t (a integer, a text)
----
INVALID_QUERY: the column "a" is named twice

CREATE TABLE t (a integer DEFAULT 'x')
----
INVALID_VALUE: "x" is not a valid integer
CREATE TABLE t (a integer DEFAULT 'x')
                  ^

INSERT INTO l VALUES (1, 2)
----
INVALID_QUERY: INSERT has 2 values for 1 columns
INSERT INTO l VALUES (1, 2)
                      ^

INSERT INTO l (k, K) VALUES (1, 2)
----
INVALID_QUERY: the column "k" is named twice
INSERT INTO l (k, K) VALUES (1, 2)
               ^

INSERT INTO l SELECT name FROM emp
----
TYPE_MISMATCH: the column "k" is integer, but the value is text
INSERT INTO l SELECT name FROM emp
                     ^

# An INSERT adds all its rows or none

CREATE TABLE keyed (id integer PRIMARY KEY)

INSERT INTO keyed VALUES (1), (2), (1)
----
INVALID_VALUE: the key (id) of keyed would hold (1) twice

INSERT INTO keyed VALUES (1), (NULL)
----
INVALID_VALUE: the column "id" of keyed must not be NULL

SELECT count(*) FROM keyed
----
count
0
