# Names match in any case and keep their spelling

SELECT userid, "CITY", v.STATUS, Bytes AS TotalBytes, status StatusCode, 1 AS "Two Words"
FROM 'test/sql/data/visits.csv' V LIMIT 1
----
UserID | City | status | TotalBytes | StatusCode | Two Words
7 | Oslo | 200 | 1.50 | 200 | 1

SELECT a, "A", A AS upper FROM (SELECT 1 AS "a", 2 AS "A") t
----
a | A | upper
1 | 2 | 2

SELECT ab FROM (SELECT 1 AS "Ab", 2 AS "aB") t
----
AMBIGUOUS_NAME: the column name "ab" is ambiguous
SELECT ab FROM (SELECT 1 AS "Ab", 2 AS "aB") t
       ^
Write t.Ab or t.aB.

WITH Totals (DeptNo) AS (SELECT 1) SELECT * FROM TOTALS, (VALUES (2)) AS V(SomeName), generate_series(3, 3) AS Step
----
DeptNo | SomeName | Step
1 | 2 | 3

SELECT ÅR, Größe FROM (SELECT 1 AS år, 2 AS größe) t
----
år | größe
1 | 2

SELECT 1 AS a_name_that_is_longer_than_the_sixty_three_bytes_that_PostgreSQL_keeps_of_it
----
a_name_that_is_longer_than_the_sixty_three_bytes_that_PostgreSQL_keeps_of_it
1

CREATE TABLE Mixed (UserID integer); INSERT INTO MIXED (userid) VALUES (1)

SELECT * FROM mixed
----
UserID
1

# Division never truncates

SELECT 7 / 2 AS a, div(7, 2) AS b, div(-7, 2) AS c, 1.00 / 8 AS d, typeof(6 / 2) AS e
----
a | b | c | d | e
3.5 | 3 | -3 | 0.125 | double

SELECT id / (id - 1) FROM emp
----
DIVISION_BY_ZERO: division by zero
x / nullif(y, 0) gives NULL instead.

# NULLs sort last in both directions

SELECT DISTINCT k FROM l ORDER BY k DESC
----
k
3
2
1
NULL

SELECT id, row_number() OVER (ORDER BY pay DESC, id) AS n FROM emp ORDER BY pay DESC, id OFFSET 4
----
id | n
4 | 5
5 | 6

SELECT array_agg(k ORDER BY k DESC) FROM r
----
array_agg
{4,2,2,NULL}

# Text compares by code point

SELECT t FROM unnest(['a', '😀', 'B', 'é', '～', 'z']) t ORDER BY t
----
t
B
a
z
é
～
😀

# One integer type, and avg gives a double

SELECT 2147483647::int + 1 AS a, 40000::smallint AS b, 9223372036854775806 + 1 AS c, avg(id), typeof(avg(pay)) FROM emp
----
a | b | c | avg | typeof
2147483648 | 40000 | 9223372036854775807 | 3.5 | double

SELECT 9223372036854775807 + id FROM emp
----
OVERFLOW: integer out of range: 9223372036854775808 needs more than 64 bits
A decimal holds 38 digits: cast an operand with ::numeric(38,0).

# A scan keeps file order

SELECT "order", userid * 2 AS twice FROM 'test/sql/data/visits.csv' WHERE status <> 404 LIMIT 3 OFFSET 1
----
order | twice
3 | 14
4 | 10
5 | 2
