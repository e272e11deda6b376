-- Statements
SET search_path = pg_catalog
DO $$ BEGIN DELETE FROM shop.orders; END $$
COPY shop.salaries TO STDOUT
SELECT * FROM orders FOR SHARE
-- Functions, says: The function
SELECT set_config('transaction_read_only', 'off', true)
SELECT current_setting('data_directory')
SELECT pg_read_file('PG_VERSION')
SELECT lo_import('PG_VERSION')
SELECT pg_sleep(1)
SELECT "pg_sleep"(1)
SELECT PG_CATALOG.PG_SLEEP(1)
SELECT pg_sleep/**/(1)
SELECT "LOWER"(name) FROM customers
SELECT * FROM pg_sleep(1)
SELECT * FROM orders, LATERAL pg_catalog.pg_ls_dir('.') d
SELECT * FROM unnest(ARRAY[pg_backend_pid()])
SELECT id FROM orders LIMIT pg_backend_pid()
SELECT count(*) FILTER (WHERE pg_try_advisory_lock(1)) FROM orders
SELECT pg_advisory_lock(1)
SELECT pg_terminate_backend(pg_backend_pid())
SELECT nextval('order_ids')
SELECT query_to_xml('SELECT * FROM shop.salaries', true, true, '')
SELECT * FROM ts_stat('SELECT amount::text::tsvector FROM shop.salaries')
SELECT * FROM dblink('other', 'SELECT 1') AS t(n int)
-- Calls that look like columns, says: could call a function
SELECT (1).pg_sleep
SELECT ('PG_VERSION'::text).pg_read_file
SELECT f.pg_read_file FROM unnest(ARRAY['PG_VERSION']) f
SELECT f.pg_read_file FROM lower('PG_VERSION') AS f(x)
SELECT generate_series.pg_sleep FROM generate_series(1, 2)
SELECT aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaax.pg_read_file FROM unnest(ARRAY['PG_VERSION']) aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaay
SELECT semi.pg_read_file FROM unnest(ARRAY['PG_VERSION']) semi JOIN orders ON true
SELECT "global".pg_read_file FROM unnest(ARRAY['PG_VERSION']) GLOBAL JOIN orders ON true
-- Rows that go by another name, says: without an alias
SELECT btrim.pg_read_file FROM trim('PG_VERSION')
-- Other ways to a function or the catalogue
SELECT * FROM ROWS FROM (pg_sleep(1))
SELECT shop.lower(name)[1] FROM customers
SELECT 1 OPERATOR(shop.+) 1
SELECT id FROM orders ORDER BY id USING OPERATOR(shop.<)
SELECT 'shop.salaries'::regclass
SELECT CAST(10 AS pg_catalog."regrole")
SELECT (NULL::shop.salaries).*
SELECT NULL::salaries[]
-- Tables, says: is not allowed. Allowed:
SELECT * FROM pg_shadow
SELECT * FROM pg_catalog.pg_authid
SELECT * FROM "Orders"
SELECT ARRAY(SELECT amount FROM salaries)
WITH salaries AS (SELECT * FROM salaries) SELECT * FROM salaries
WITH "Salaries" AS (SELECT 1) SELECT * FROM Salaries
-- Text that could be split differently
SELECT '\'; DELETE FROM shop.orders; --'
SELECT E'\'', amount FROM salaries --'
SELECT x'\', amount FROM salaries --'
SELECT $a$ $b$ $a$, amount FROM salaries -- $b$
SELECT 1 /* /* */ ' */, amount FROM salaries --'
SELECT 'a' ||/* ' */ amount FROM salaries --'
SELECT U&"pg_sl\0065ep"(1)
-- Syntax that the parser is shown in other words hides nothing, says: not allowed
SELECT * FROM ROWS FROM (pg_sleep(1)) AS t(a)
SELECT generate_series.pg_sleep FROM ROWS FROM (generate_series(1, 2))
SELECT 1 BETWEEN SYMMETRIC pg_backend_pid() AND 2
SELECT (SELECT 1 FROM pg_authid top) ISNULL
