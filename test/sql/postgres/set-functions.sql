# generate_series and unnest

SELECT g, g.g FROM generate_series(10, 1, -4) g
----
g | g
10 | 10
6 | 6
2 | 2

SELECT d, d::date FROM generate_series(DATE '2024-01-31', DATE '2024-03-31', INTERVAL '1 month') d
----
d | d
2024-01-31 00:00:00+00 | 2024-01-31
2024-02-29 00:00:00+00 | 2024-02-29
2024-03-29 00:00:00+00 | 2024-03-29

SELECT * FROM generate_series(TIMESTAMP '2024-01-01', '2024-01-01 01:00', '30 minutes')
----
generate_series
2024-01-01 00:00:00
2024-01-01 00:30:00
2024-01-01 01:00:00

SELECT * FROM unnest(ARRAY['a', 'b'], ARRAY[1]) WITH ORDINALITY AS t(x, y, n)
----
x | y | n
a | 1 | 1
b | NULL | 2

SELECT * FROM ROWS FROM (generate_series(1, 2), unnest(ARRAY['a']))
----
generate_series | unnest
1 | a
2 | NULL

SELECT id, i FROM emp LEFT JOIN generate_series(2, boss) i ON true WHERE id > 2 ORDER BY 1, 2
----
id | i
3 | NULL
4 | 2
4 | 3
5 | 2
5 | 3
6 | 2

SELECT generate_series(1, 3), unnest(ARRAY['a', 'b']), generate_subscripts(ARRAY[7, 8], 1)
----
generate_series | unnest | generate_subscripts
1 | a | 1
2 | b | 2
3 | NULL | NULL

SELECT unnest(ARRAY[min(id), max(id)]) FROM emp
----
unnest
1
6

# Grouping by their rows

SELECT unnest(ARRAY[id, boss]) AS who, count(*), sum(pay) FROM emp WHERE id < 4 GROUP BY 1 ORDER BY 1
----
who | count | sum
1 | 3 | 701.00
2 | 1 | 200.50
3 | 1 | 200.50
NULL | 1 | 300.00

SELECT upper(unnest(string_to_array('a b a', ' '))), count(*)
FROM dept
GROUP BY unnest(string_to_array('a b a', ' '))
ORDER BY 1
----
upper | count
A | 6
B | 3

# Text

SELECT regexp_split_to_table('a1b22c', '\d+'), string_to_table('x,,y', ',')
----
regexp_split_to_table | string_to_table
a | x
b | ''
c | y

SELECT m, m[2] FROM regexp_matches('a=1 b=2', '(\w)=(\d)') m
----
m | m
{a,1} | 1

SELECT name, regexp_matches(name, '[no]') FROM emp ORDER BY id
----
name | regexp_matches
Ann | {n}
Bob | {o}
Flo | {o}

# JSON

SELECT value, e ->> 'a' AS a FROM json_array_elements('[{"a": 1}, {"b": 2}]') e
----
value | a
{"a": 1} | 1
{"b": 2} | NULL

SELECT jsonb_array_elements_text('["x", 1, null, [2]]')
----
jsonb_array_elements_text
x
1
NULL
[2]

SELECT * FROM jsonb_each_text('{"a": "x", "b": null}')
----
key | value
a | x
b | NULL

SELECT id, e.* FROM emp, json_each(json_build_object('name', name, 'boss', boss)) e WHERE id = 1 ORDER BY key
----
id | key | value
1 | boss | null
1 | name | "Ann"

SELECT * FROM json_object_keys('{"a": 1, "b": 2}') WITH ORDINALITY
----
json_object_keys | ordinality
a | 1
b | 2
