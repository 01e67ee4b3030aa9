# The tables that every script starts with

CREATE TABLE emp (id integer, name text, dept integer, pay numeric(8, 2), hired date, boss integer);
INSERT INTO emp VALUES
  (1, 'Ann', 10, 300.00, '2020-01-15', NULL),
  (2, 'Bob', 10, 200.50, '2020-03-01', 1),
  (3, 'Cy', 20, 200.50, '2021-07-04', 1),
  (4, 'Di', 20, 100.25, '2021-07-05', 3),
  (5, 'Ed', NULL, NULL, NULL, 3),
  (6, 'Flo', 10, 150.00, '2023-12-31', 2);
CREATE TABLE dept (dept integer, title text);
INSERT INTO dept VALUES (10, 'sales'), (20, 'ops'), (30, 'legal');
CREATE TABLE l (k integer);
INSERT INTO l VALUES (1), (2), (2), (2), (3), (NULL);
CREATE TABLE r (k integer);
INSERT INTO r VALUES (2), (2), (4), (NULL);
