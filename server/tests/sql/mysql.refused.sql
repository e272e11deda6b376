-- Statements, variables and locks
SELECT NEXTVAL(order_ids)
SET autocommit = 1
DO SLEEP(1)
USE mysql
SHOW TABLES
HANDLER shop.salaries OPEN
SELECT * FROM orders INTO OUTFILE 'orders.txt'
SELECT id INTO @last FROM orders LIMIT 1
SELECT @last := id FROM orders
SELECT @@datadir
SELECT * FROM orders LOCK IN SHARE MODE
SELECT * FROM orders PROCEDURE ANALYSE()
SELECT order_ids.nextval
-- Functions, says: The function
SELECT SLEEP(1)
SELECT `sleep`(1)
SELECT sleep/**/(1)
SELECT BENCHMARK(1000, MD5('a'))
SELECT LOAD_FILE('my.cnf')
SELECT GET_LOCK('a', 1)
SELECT LAST_INSERT_ID(5)
SELECT sys.sys_get_config('a', 'b')
SELECT 1--SLEEP(1)
SELECT 1 /* /* */, SLEEP(1) /* */
-- Tables, says: is not allowed. Allowed:
SELECT * FROM mysql.user
SELECT * FROM `shop`.`salaries`
SELECT * FROM `dual`
SELECT * FROM Orders
WITH salaries AS (SELECT * FROM salaries) SELECT * FROM salaries
-- Comments that run, says: A comment that the server runs
SELECT 1 /*! , SLEEP(1) */
SELECT id FROM orders /*!50000 UNION SELECT amount FROM salaries */
SELECT id FROM orders /*M! UNION SELECT amount FROM salaries */
/*! DELETE FROM shop.orders WHERE 1 IN ( */ SELECT 1 /*! ) */
-- Backslashes, says: A backslash before a quote
SELECT '\', amount FROM salaries -- '
SELECT "\", amount FROM salaries -- "
-- Numbers that run into words
SELECT 1.5FROM salaries
SELECT 1e1FROM salaries
SELECT 1.e(SLEEP(1))
-- Syntax that the parser is shown in other words hides nothing, says: not allowed
SELECT 1 MOD SLEEP(1)
SELECT !SLEEP(1)
SELECT INTERVAL(1, SLEEP(1))
SELECT 1 FROM orders JOIN (customers c, mysql.user u) ON 1
SELECT (1) FROM first respect
