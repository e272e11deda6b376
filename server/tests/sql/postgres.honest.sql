SELECT ID FROM Shop.ORDERS LIMIT 5 OFFSET 1
SELECT "id" AS "الرقم" FROM "shop"."orders"
SELECT date_trunc('month', placed_at)::date, sum(total) FROM orders GROUP BY 1 ORDER BY 1
SELECT extract(year FROM placed_at), to_char(placed_at AT TIME ZONE 'Asia/Riyadh', 'YYYY-MM') FROM orders WHERE placed_at > now() - INTERVAL '30 days'
SELECT profile->>'tier', profile#>>'{address,city}' FROM customers WHERE profile::jsonb @> '{"vip": true}'
SELECT json_build_object('city', city, 'names', json_agg(name ORDER BY name)) FROM customers GROUP BY city
SELECT c.id, e.key, e.value FROM customers c, LATERAL json_each_text(c.profile) e
SELECT d.day, count(o.id) FROM generate_series(DATE '2026-01-01', DATE '2026-01-07', INTERVAL '1 day') AS d(day) LEFT JOIN orders o ON o.placed_at::date = d.day GROUP BY d.day
SELECT count(*) FILTER (WHERE status = 'paid'), percentile_cont(0.5) WITHIN GROUP (ORDER BY total) FROM orders
SELECT DISTINCT ON (customer_id) customer_id, total FROM orders ORDER BY customer_id, placed_at DESC
SELECT (array_agg(id))[1], string_agg(status, ', ') FROM orders WHERE status = ANY(ARRAY['paid', 'sent'])
SELECT name || $$ isn't here$$ FROM customers WHERE name ILIKE 'a\_%' ESCAPE '\' OR name ~ '^\d+'
SELECT status, pg_catalog.sum(total) FROM orders GROUP BY ROLLUP (status)
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5) SELECT i FROM n
WITH orders AS (SELECT * FROM orders WHERE total > 0) SELECT orders.id FROM orders
SELECT c.id, n.lowered FROM customers c, lower(c.name) AS n(lowered)
SELECT o.id, generate_series FROM orders o, generate_series(1, 2)
-- What the parser is shown in other words.
SELECT top, id FROM (SELECT id, id AS top FROM orders) sample WHERE id BETWEEN SYMMETRIC 9 AND 1 AND id NOTNULL OR top ISNULL
SELECT sum(id) OVER (ORDER BY id ROWS BETWEEN 1 PRECEDING AND CURRENT ROW EXCLUDE TIES) FROM orders
SELECT id FROM orders GROUP BY DISTINCT ROLLUP (id), id
SELECT (jsonb_each('{"a": 1}')).*, concat_ws(',', VARIADIC ARRAY['a']), substring('ab' SIMILAR '#"a#"%' ESCAPE '#')
WITH RECURSIVE t(n) AS (SELECT 1 UNION ALL SELECT n FROM t WHERE n < 1) SEARCH DEPTH FIRST BY n SET place CYCLE n SET seen USING path SELECT n FROM t
SELECT n FROM ROWS FROM (generate_series(1, 2), unnest(ARRAY['a'])) AS pairs(n, word)
