DROP SCHEMA IF EXISTS shop CASCADE;
CREATE SCHEMA shop;
CREATE TABLE shop.customers (id INT PRIMARY KEY, name VARCHAR(50), city VARCHAR(50), profile JSON);
CREATE TABLE shop.orders (
  id INT PRIMARY KEY, customer_id INT, status VARCHAR(20), total DECIMAL(12, 2),
  placed_at TIMESTAMPTZ, update_time TIMESTAMPTZ,
  FOREIGN KEY (customer_id) REFERENCES shop.customers (id)
);
CREATE TABLE shop.salaries (id INT PRIMARY KEY, amount INT);
CREATE TABLE shop.notes (id INT PRIMARY KEY, body VARCHAR(200));
CREATE TABLE shop.digits (n INT);
CREATE TYPE shop.mood AS ENUM ('calm', 'cross');
CREATE TABLE shop.samples (
  big BIGINT, precise NUMERIC(30, 10), word TEXT, bytes BYTEA, nothing INT,
  moment TIMESTAMPTZ, day DATE, document JSONB, mood shop.mood, ratio FLOAT8,
  token UUID, list INT[], flag BOOLEAN, place POINT
);
INSERT INTO shop.samples VALUES (
  9007199254740993, 12345678901234567890.0123456789, 'بوّاب', '\x00ff', NULL,
  '2026-01-02 06:04:05+03', '2026-01-02', '{"a": [1]}', 'cross', 0.5,
  '0f8fad5b-d9cb-469f-a165-70867728950e', '{1,NULL,3}', TRUE, '(1,2)'
);

CREATE TABLE shop.sales (at timestamptz, total integer);
INSERT INTO shop.sales VALUES ('2026-03-01 01:00', 100), ('2026-03-01 12:00', 5);
CREATE VIEW shop.locker AS SELECT pg_try_advisory_lock(7)::integer AS got;
CREATE VIEW shop.huge AS SELECT repeat('x', 50000000) AS body;
CREATE TABLE shop."Account" ("Id" integer);
CREATE TABLE shop."account notes" (id integer);
