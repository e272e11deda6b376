// Reading a few rows, and writing millions, behind a stopped server's back.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { sql } from "../../support/store.js";

/** @import { Store } from "../../support/store.js" */
/** @typedef {string | number | null} Value */

const ROWS_AT_ONCE = 200;

/**
 * @param {Store} store
 * @param {string[]} columns
 * @param {string} from
 * @returns {Promise<Record<string, any>[]>}
 */
export async function select(store, columns, from) {
  const pairs = columns.map((name) => `'${name}', "${name}"`);
  const object = `${store.database ? "json_build_object" : "json_object"}(${pairs})`;
  const lines = (await sql(store, `SELECT ${object} FROM ${from}`)).split("\n");
  return lines.filter(Boolean).map((line) => JSON.parse(line));
}

/**
 * The database's own client takes each batch while the next is made.
 * @param {Store} store
 * @param {string} table
 * @param {number} count
 * @param {(n: number) => Record<string, Value>} rowAt All have the same keys in the same order.
 */
export async function insert({ data, database }, table, count, rowAt) {
  const into = `${table} (${Object.keys(rowAt(0))})`;
  /** @type {(rows: Value[][]) => string} */
  const asText = database
    ? (rows) => rows.map((row) => `${row.map(copied).join("\t")}\n`).join("")
    : (rows) => `INSERT INTO ${into} VALUES ${rows.map((row) => `(${row.map(quoted)})`)};\n`;

  function* input() {
    // SQLite is faster without its log, and the server turns that on again.
    if (!database) yield "PRAGMA journal_mode = OFF; PRAGMA cache_size = -200000; BEGIN;\n";
    for (let first = 0; first < count; first += ROWS_AT_ONCE) {
      const length = Math.min(ROWS_AT_ONCE, count - first);
      yield asText(Array.from({ length }, (_, at) => Object.values(rowAt(first + at))));
    }
    if (!database) yield "COMMIT;\n";
  }

  const [command, ...args] = database
    ? ["psql", "-Xq", "-c", `COPY ${into} FROM STDIN`, database]
    : ["sqlite3", "-bail", join(data, "bawwab.db")];
  const client = spawn(command, args, { stdio: ["pipe", "ignore", "inherit"] });
  const [[code]] = await Promise.all([once(client, "exit"), pipeline(input, client.stdin)]);
  assert.equal(code, 0, `${command} could not fill ${table}.`);
}

/** @param {Value} value */
function quoted(value) {
  return typeof value === "string" ? `'${value.replaceAll("'", "''")}'` : (value ?? "NULL");
}

/** @param {Value} value It has no tab, line break or backslash. */
function copied(value) {
  return value ?? "\\N";
}
