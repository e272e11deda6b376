//! Routes under `/v1/me`. They take a person's own session, and no API key.

pub(super) mod access;
pub(super) mod accounts;
