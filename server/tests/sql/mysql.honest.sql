SELECT `id` AS `الرقم` FROM `shop`.`orders` LIMIT 1, 5
SELECT id FROM orders WHERE status = "paid" # paid only
SELECT DATE_FORMAT(placed_at, '%Y-%m') AS ym, SUM(total) FROM orders GROUP BY ym
SELECT YEAR(placed_at), DATEDIFF(CURDATE(), placed_at) FROM orders WHERE placed_at > DATE_SUB(NOW(), INTERVAL 30 DAY)
SELECT TIMESTAMPDIFF(HOUR, placed_at, update_time) FROM orders
SELECT JSON_UNQUOTE(JSON_EXTRACT(profile, '$.tier')), JSON_OBJECT('id', id) FROM customers
SELECT j.tag FROM customers c, JSON_TABLE(c.profile, '$.tags[*]' COLUMNS (tag VARCHAR(20) PATH '$')) AS j
SELECT city, GROUP_CONCAT(name ORDER BY name SEPARATOR ', ') FROM customers GROUP BY city
SELECT IF(total > 100, 'large', 'small'), IFNULL(status, 'none'), CAST(total AS SIGNED), id DIV 2 FROM orders
SELECT name FROM customers WHERE name REGEXP '^\\d+' OR name LIKE 'a\_%'
SELECT status, SUM(total) FROM orders GROUP BY status WITH ROLLUP
SELECT NOW() FROM DUAL
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5) SELECT i FROM n
-- What the parser is shown in other words.
SELECT top, id MOD 2, MOD(id, 2), id MOD (3), !id, CASE id WHEN 1 THEN 2 END end FROM (SELECT id, id AS top FROM orders) sample
SELECT EXTRACT(YEAR_MONTH FROM NOW()), NOW() + INTERVAL '1 12' DAY_HOUR, 'a' SOUNDS LIKE 'b', TRIM(LEADING FROM ' a'), CHAR(65 USING utf8mb4)
SELECT c.id FROM customers c LEFT JOIN (orders o, orders p) ON o.id = c.id AND p.id = o.id
SELECT INTERVAL(id, 1, 5), CONVERT('a' USING utf8mb4) FROM orders LIMIT 2 OFFSET 1
