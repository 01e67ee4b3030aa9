# Statements

UPDATE emp SET id = 1
----
UNSUPPORTED: UPDATE is not supported
UPDATE emp SET id = 1
^
Select the changed rows into a new table or file.

DELETE FROM emp
----
UNSUPPORTED: DELETE is not supported
DELETE FROM emp
^
Select the other rows into a new table or file.

CREATE UNIQUE INDEX i ON emp (id)
----
UNSUPPORTED: CREATE INDEX is not supported
CREATE UNIQUE INDEX i ON emp (id)
^

ALTER TABLE emp ADD x integer
----
UNSUPPORTED: ALTER TABLE is not supported
ALTER TABLE emp ADD x integer
^

CREATE MATERIALIZED VIEW v AS SELECT 1
----
UNSUPPORTED: CREATE MATERIALIZED VIEW is not supported
CREATE MATERIALIZED VIEW v AS SELECT 1
^

DROP SCHEMA s
----
UNSUPPORTED: DROP SCHEMA is not supported
DROP SCHEMA s
^

BEGIN
----
UNSUPPORTED: BEGIN is not supported
BEGIN
^

SET timezone = 'UTC'
----
UNSUPPORTED: SET is not supported
SET timezone = 'UTC'
^
Settings such as the time zone are options of the command and of open().

COPY emp FROM 'a.csv'
----
UNSUPPORTED: COPY … FROM is not supported
COPY emp FROM 'a.csv'
^
Use INSERT INTO t SELECT * FROM 'file'.

COPY emp TO STDOUT
----
UNSUPPORTED: COPY … TO STDOUT is not supported
COPY emp TO STDOUT
^

EXPLAIN (VERBOSE) SELECT 1
----
UNSUPPORTED: EXPLAIN VERBOSE is not supported
EXPLAIN (VERBOSE) SELECT 1
         ^

INSERT INTO l VALUES (1) RETURNING k
----
UNSUPPORTED: RETURNING is not supported
INSERT INTO l VALUES (1) RETURNING k
                                   ^

INSERT INTO l VALUES (1) ON CONFLICT DO NOTHING
----
UNSUPPORTED: ON CONFLICT is not supported
INSERT INTO l VALUES (1) ON CONFLICT DO NOTHING
                         ^

CREATE TABLE t (a integer CHECK (a > 0))
----
UNSUPPORTED: CHECK in CREATE TABLE is not supported
CREATE TABLE t (a integer CHECK (a > 0))
                          ^

CREATE TABLE t (a integer REFERENCES emp)
----
UNSUPPORTED: FOREIGN KEY in CREATE TABLE is not supported
CREATE TABLE t (a integer REFERENCES emp)
                          ^

# Clauses

SELECT id INTO t FROM emp
----
UNSUPPORTED: SELECT INTO is not supported
SELECT id INTO t FROM emp
               ^
Use CREATE TABLE … AS SELECT.

SELECT id FROM emp FOR UPDATE
----
UNSUPPORTED: SELECT FOR UPDATE is not supported
SELECT id FROM emp FOR UPDATE
^

SELECT id FROM emp TABLESAMPLE SYSTEM (1)
----
UNSUPPORTED: TABLESAMPLE is not supported
SELECT id FROM emp TABLESAMPLE SYSTEM (1)
                               ^
Use WHERE random() < 0.01.

SELECT id FROM emp LIMIT (SELECT 1)
----
UNSUPPORTED: a LIMIT that is not a constant is not supported
SELECT id FROM emp LIMIT (SELECT 1)
                         ^

SELECT id FROM emp ORDER BY id USING <
----
UNSUPPORTED: ORDER BY … USING is not supported

WITH gone AS (DELETE FROM emp) SELECT 1
----
UNSUPPORTED: a statement that changes data inside WITH is not supported
WITH gone AS (DELETE FROM emp) SELECT 1
     ^

# Expressions

SELECT to_json(e) FROM emp e
----
UNSUPPORTED: a whole row as a value is not supported
SELECT to_json(e) FROM emp e
               ^
Name its columns, or use json_build_object.

SELECT (1, 2)
----
UNSUPPORTED: a whole row as a value is not supported
SELECT (1, 2)
       ^
Name its columns, or use json_build_object.

SELECT name COLLATE "en_US" FROM emp
----
UNSUPPORTED: the collation "en_US" is not supported
SELECT name COLLATE "en_US" FROM emp
            ^
Text compares by code point.

SELECT current_user
----
UNSUPPORTED: CURRENT_USER is not supported
SELECT current_user
       ^
To use it as a column name, put it in double quotes.

SELECT concat(VARIADIC ARRAY['a', 'b'])
----
UNSUPPORTED: VARIADIC is not supported
SELECT concat(VARIADIC ARRAY['a', 'b'])
       ^
To join the elements of a list, use array_to_string.

SELECT unnest([[1], [2]])
----
UNSUPPORTED: unnest of a list of lists is not supported
SELECT unnest([[1], [2]])
       ^
Take each inner list by generate_subscripts(list, 1).

SELECT '{ab}'::varchar(1)[]
----
UNSUPPORTED: a length or precision in a cast to a list is not supported
SELECT '{ab}'::varchar(1)[]
             ^

SELECT rank(3) WITHIN GROUP (ORDER BY id) FROM emp
----
UNSUPPORTED: rank WITHIN GROUP is not supported
SELECT rank(3) WITHIN GROUP (ORDER BY id) FROM emp
       ^

SELECT name IS JSON FROM emp
----
UNSUPPORTED: IS JSON is not supported
SELECT name IS JSON FROM emp
       ^

SELECT json_each('{}')
----
UNSUPPORTED: json_each with several columns outside FROM is not supported
SELECT json_each('{}')
       ^
Write FROM t, json_each(…).

SELECT regexp_matches('a', 'a', 'g')
----
UNSUPPORTED: regexp_matches with the flag 'g' is not supported
SELECT regexp_matches('a', 'a', 'g')
       ^
Use unnest(regexp_extract_all(text, pattern, group)).

SELECT count(DISTINCT id) OVER (ROWS 1 PRECEDING) FROM emp
----
UNSUPPORTED: DISTINCT over this frame is not supported
SELECT count(DISTINCT id) OVER (ROWS 1 PRECEDING) FROM emp
       ^
It works over a whole partition, and over RANGE or GROUPS from UNBOUNDED PRECEDING.

SELECT random() AS x FROM emp WHERE x < 0.5
----
UNSUPPORTED: using the alias "x" of a random value is not supported
SELECT random() AS x FROM emp WHERE x < 0.5
                                    ^
Each use would draw a value of its own. Select it in a subquery first.
