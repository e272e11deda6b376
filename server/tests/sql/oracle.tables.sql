CREATE USER shop NO AUTHENTICATION;
GRANT UNLIMITED TABLESPACE TO shop;
SET AUTOCOMMIT ON
CREATE TABLE shop.customers (id INT PRIMARY KEY, name VARCHAR2(50), city VARCHAR2(50), profile VARCHAR2(200) CHECK (profile IS JSON));
CREATE TABLE shop.orders (
  id INT PRIMARY KEY, customer_id INT, status VARCHAR2(20), total DECIMAL(12, 2),
  placed_at TIMESTAMP, update_time TIMESTAMP,
  FOREIGN KEY (customer_id) REFERENCES shop.customers (id)
);
CREATE TABLE shop.salaries (id INT PRIMARY KEY, amount INT);
CREATE TABLE shop.notes (id INT PRIMARY KEY, body VARCHAR2(200));
CREATE TABLE shop.digits (n INT);
CREATE TABLE shop.samples (
  big NUMBER(19), precise NUMBER(30, 10), word NVARCHAR2(20), bytes RAW(2), nothing INT
);
INSERT INTO shop.samples VALUES (
  9007199254740993, 12345678901234567890.0123456789, N'بوّاب', HEXTORAW('00ff'), NULL
);
CREATE TABLE shop."Account" ("Id" integer);
CREATE TABLE shop."account notes" (id integer);
