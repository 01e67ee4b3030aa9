# Regular expressions and text

SELECT 'GET /a/12' ~ '\d+$' AS a, regexp_replace('a1b2', '\d', '#', 'g'), substring('id=42;' FROM 'id=(\d+)'), (regexp_match('k=v', '(.)=(.)'))[2]
----
a | regexp_replace | substring | regexp_match
true | a#b# | 42 | v

SELECT split_part('a/b/c', '/', 2), split_part('a/b/c', '/', -1), lpad('7', 3, '0'), rpad('ab', 4, '.'),
  trim(BOTH 'x' FROM 'xax'), md5('abc')
----
split_part | split_part | lpad | rpad | btrim | md5
b | c | 007 | ab.. | a | 900150983cd24fb0d6963f7d28e17f72

# Time

SELECT date_trunc('week', t), date_bin('15 minutes', t, TIMESTAMP '2000-01-01'), extract(dow FROM t),
  to_char(t, 'Mon DD, YYYY HH12:MI AM'), t - TIMESTAMP '2024-03-01' AS since
FROM (VALUES (TIMESTAMP '2024-03-10 14:37:05')) v(t)
----
date_trunc | date_bin | extract | to_char | since
2024-03-04 00:00:00 | 2024-03-10 14:30:00 | 0 | Mar 10, 2024 02:37 PM | 9 days 14:37:05

SELECT TIMESTAMPTZ '2024-07-01 12:00Z' AT TIME ZONE 'Asia/Tokyo' AS a,
  TIMESTAMP '2024-07-01 12:00' AT TIME ZONE 'America/New_York' AS b, to_timestamp(86400) AS c,
  to_timestamp('05/01/2024', 'DD/MM/YYYY') AS d, INTERVAL '90' MINUTE * 2 AS e
----
a | b | c | d | e
2024-07-01 21:00:00 | 2024-07-01 16:00:00+00 | 1970-01-02 00:00:00+00 | 2024-01-05 00:00:00+00 | 03:00:00

# JSON

SELECT j -> 'a' AS a, j -> 'a' ->> 1 AS b, j ->> 'none' AS c, (j #>> '{a,0}')::int + 1 AS d
FROM (VALUES ('{"a": [1, "x"]}'::json)) v(j)
----
a | b | c | d
[1, "x"] | x | NULL | 2
