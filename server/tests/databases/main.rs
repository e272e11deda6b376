//! Agents and real databases, through a login that could do anything.
//!
//! `make test-databases` runs it, beside a throwaway PostgreSQL, PgBouncer, MySQL and MariaDB. SQL
//! Server and Oracle take part when `BAWWAB_TEST_MSSQL_URL` or `BAWWAB_TEST_ORACLE_URL` is set.
#![cfg(test)]

mod engine;
mod logins;
mod names;
mod pooler;
mod reading;
mod redirects;
mod settings;
#[path = "../suite/support/mod.rs"]
#[expect(dead_code, unused_imports, reason = "the main suite uses the rest")]
mod support;
mod tls;
mod writing;
