-- A log has three lines for each visit. Each visit becomes one row of a file with tabs and a header.
-- sluice -f examples/records-to-rows.sql -p log=examples/data/visits.txt -p out=visits.tsv
COPY (
  SELECT l3_c1 AS UserID, l1_c2 AS Time, l1_c1 AS IP, l1_c4 AS URL, l3_c3 AS Location
  FROM read_records(:log, lines => 3)
) TO :out
