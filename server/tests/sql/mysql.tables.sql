DROP DATABASE IF EXISTS shop;
CREATE DATABASE shop CHARACTER SET utf8mb4;
SET time_zone = '+03:00';
CREATE TABLE shop.customers (id INT PRIMARY KEY, name VARCHAR(50), city VARCHAR(50), profile JSON);
CREATE TABLE shop.orders (
  id INT PRIMARY KEY, customer_id INT, status VARCHAR(20), total DECIMAL(12, 2),
  placed_at DATETIME, update_time DATETIME,
  FOREIGN KEY (customer_id) REFERENCES shop.customers (id)
);
CREATE TABLE shop.salaries (id INT PRIMARY KEY, amount INT);
CREATE TABLE shop.notes (id INT PRIMARY KEY, body VARCHAR(200));
CREATE TABLE shop.digits (n INT);
CREATE TABLE shop.samples (
  big BIGINT, precise DECIMAL(30, 10), word TEXT, bytes VARBINARY(2), nothing INT,
  moment TIMESTAMP NULL, day DATE, document JSON, mood ENUM('calm', 'cross'), ratio DOUBLE,
  huge BIGINT UNSIGNED
);
INSERT INTO shop.samples VALUES (
  9007199254740993, 12345678901234567890.0123456789, 'بوّاب', x'00ff', NULL,
  '2026-01-02 06:04:05', '2026-01-02', '{"a": [1]}', 'cross', 0.5,
  18446744073709551615
);

CREATE TABLE shop.sales (at TIMESTAMP NULL, total INTEGER);
INSERT INTO shop.sales VALUES (FROM_UNIXTIME(1772316000), 100), (FROM_UNIXTIME(1772355600), 5);
CREATE VIEW shop.locker AS SELECT GET_LOCK('shop', 0) AS got;
CREATE TABLE shop.Account (Id integer);
CREATE TABLE shop.`account notes` (`the id` integer);
