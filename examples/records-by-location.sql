-- A log has three lines for each visit. Which places have at least so many visits?
-- sluice -f examples/records-by-location.sql -p log=examples/data/visits.txt -p least=2
SELECT l3_c3 AS Location, count(*) AS pv
FROM read_records(:log, lines => 3)
GROUP BY Location
HAVING pv >= :least
ORDER BY Location
