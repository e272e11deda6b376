EXEC ('CREATE SCHEMA shop');
CREATE TABLE shop.customers (id INT PRIMARY KEY, name NVARCHAR(50), city NVARCHAR(50), profile NVARCHAR(MAX));
CREATE TABLE shop.orders (
  id INT PRIMARY KEY, customer_id INT, status NVARCHAR(20), total DECIMAL(12, 2),
  placed_at DATETIME2, update_time DATETIME2,
  FOREIGN KEY (customer_id) REFERENCES shop.customers (id)
);
CREATE TABLE shop.salaries (id INT PRIMARY KEY, amount INT);
CREATE TABLE shop.notes (id INT PRIMARY KEY, body NVARCHAR(200));
CREATE TABLE shop.digits (n INT);
CREATE TABLE shop.samples (
  big BIGINT, precise DECIMAL(30, 10), word NVARCHAR(20), bytes VARBINARY(2), nothing INT
);
INSERT INTO shop.samples VALUES (
  9007199254740993, 12345678901234567890.0123456789, N'بوّاب', 0x00ff, NULL
);
CREATE TABLE shop.Account (Id integer);
CREATE TABLE shop.[account notes] ([the id] integer);
