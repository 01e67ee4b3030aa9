# Each spelling

-- parameters: [1, "a", true, null, 2.5]
SELECT ? AS a, ? AS b, ? AS c, ? AS d, ? AS e
----
a | b | c | d | e
1 | a | true | NULL | 2.5

-- parameters: [1, 2]
SELECT $2 AS a, $1 AS b, $2 + $1 AS c
----
a | b | c
2 | 1 | 3

-- parameters: {"low": 2, "order": 3}
SELECT id FROM emp WHERE id BETWEEN :low AND :order AND id>=:low ORDER BY id
----
id
2
3

-- parameters: [2, "3"]
SELECT id, '?' AS mark, ':x' AS name /* ? */ FROM emp WHERE id=? OR id=?::int ORDER BY id
----
id | mark | name
2 | ? | :x
3 | ? | :x

# Text is typed by where it is used, and is never SQL

-- parameters: ["2021-07-05", "100.25", "1 day"]
SELECT name FROM emp WHERE hired = ? AND pay = ? AND hired + ?::interval > hired
----
name
Di

-- parameters: ["x' OR '1' = '1"]
SELECT count(*), $1 AS given FROM emp WHERE name = $1
----
count | given
0 | x' OR '1' = '1

-- parameters: ["1", "5", "2"]
SELECT * FROM generate_series(?, ?, ?)
----
generate_series
1
3
5

# Lists

-- parameters: [[1, 3], ["Cy", "Di"]]
SELECT id FROM emp WHERE id = ANY (?) AND name IN (?)
----
id
3

-- parameters: [[]]
SELECT count(*) FROM emp WHERE id <> ALL (?)
----
count
6

-- parameters: {"i": 2, "list": [5, 6]}
SELECT (:list)[:i] AS a, [:i, :i] AS b, x FROM unnest(:list) x
----
a | b | x
6 | {2,2} | 5
6 | {2,2} | 6

# Paths, options, limits and frames

-- parameters: ["test/sql/data/cities.csv", "1", 1]
SELECT * FROM ? LIMIT ? OFFSET ?
----
City | Country
Lima | PE

-- parameters: {"path": "test/sql/data/cities.csv", "delim": ";"}
SELECT count(*) FROM read_csv(:path, delim => :delim) a, :path b
----
count
4

-- parameters: [1, 2]
SELECT sum(id) OVER (ORDER BY id ROWS ? PRECEDING) FROM emp ORDER BY id LIMIT ?
----
sum
1
3

-- parameters: [2]
SELECT id % $1 AS odd, count(*) FROM emp GROUP BY id % $1 ORDER BY 1
----
odd | count
0 | 3
1 | 3

# Question marks count on through a script, and a view keeps its values

-- parameters: [7, 8, 7]
INSERT INTO l VALUES (?), (?); CREATE VIEW high AS SELECT k FROM l WHERE k > ?

TABLE high
----
k
8

# A value is missing

-- parameters: [1]
SELECT ?, ?
----
INVALID_PARAMETER: no value was given for the parameter $2
SELECT ?, ?
          ^

-- parameters: {"a": 1}
SELECT :a + :b
----
INVALID_PARAMETER: no value was given for the parameter :b
SELECT :a + :b
             ^

SELECT '{}'::json ? 'a'
----
SYNTAX: syntax error at or near "?"
SELECT '{}'::json ? 'a'
                  ^
? is a parameter. To test for a JSON key, use jsonb_exists(document, key).
