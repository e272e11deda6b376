// The databases that a long bench runs on: both, unless BENCH_DATABASE names one.

import assert from "node:assert/strict";

/** @type {import("../../support/store.js").Database[]} */
const BOTH = ["SQLite", "PostgreSQL"];

export const DATABASES = BOTH.filter((it) => it === (process.env.BENCH_DATABASE || it));

assert.ok(DATABASES.length > 0, `BENCH_DATABASE must be ${BOTH.join(" or ")}.`);
