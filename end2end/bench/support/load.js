// Calls over MCP, as fast as they are answered.

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { run } from "../../support/process.js";
import { bearer } from "../../support/rest.js";
import { setting } from "../../support/setting.js";
import { median } from "./timing.js";

/**
 * @typedef {object} Target
 * @property {string} endpoint
 * @property {string} token
 * @property {string} tool
 * @property {number} [pid]
 * @property {string} [session] MCP's, for a gateway that demands one.
 * @property {number} [leastBytes] A shorter answer is wrong.
 *
 * @typedef {object} Load
 * @property {string[]} keys Of the calls that were answered correctly. Only these count.
 * @property {number} seconds
 * @property {number} perSecond
 * @property {number | undefined} medianMs
 * @property {number} wrong Other answers, and broken connections.
 */

export const SECONDS = setting("BENCH_SECONDS", 5);
export const CALLERS = setting("BENCH_CALLERS", 32);

const SCRIPT = join(import.meta.dirname, "calls.lua");

/**
 * One call, however long it takes, so that a target that is wrongly set up says why.
 * @param {Target} target
 */
export async function firstCall(target) {
  assert.match(await call(target, "first"), /"echo:first"/);
}

/**
 * Gives the answer's text.
 * @param {Target} target
 * @param {string} key
 */
export async function call(target, key) {
  const params = { name: target.tool, arguments: { key } };
  return (await post(target, { id: 1, method: "tools/call", params })).text();
}

/**
 * @param {Target} target
 * @param {object} message
 */
export function post({ endpoint, token, session }, message) {
  const body = JSON.stringify({ jsonrpc: "2.0", ...message });
  return fetch(endpoint, { method: "POST", headers: headers(token, session), body });
}

/**
 * @param {Target} target
 * @param {number} callers
 * @returns {Promise<Load>}
 */
export async function load(target, callers, duration = SECONDS) {
  const { endpoint, token, tool, session, leastBytes = 0 } = target;
  const prefix = `${randomBytes(4).toString("hex")}-`;
  const args = [
    ...["--threads", "1", "--connections", `${callers}`, "--duration", `${duration}s`],
    ...Object.entries(headers(token, session)).flatMap((header) => ["--header", header.join(": ")]),
    ...["--script", SCRIPT, endpoint, "--", tool, prefix, `${leastBytes}`],
  ];
  const { stdout, stderr } = await run("wrk", args, { maxBuffer: Infinity });
  if (stderr) console.log(`A wrong answer from ${endpoint}: ${stderr}`);

  /** @type {{seconds: number, wrong: number, numbers: number[], latencies: number[]}} */
  const { seconds, wrong, numbers, latencies } = JSON.parse(stdout.slice(stdout.lastIndexOf("{")));
  return {
    keys: numbers.map((number) => prefix + number),
    seconds,
    perSecond: numbers.length / seconds,
    medianMs: latencies.length > 0 ? median(latencies) / 1000 : undefined,
    wrong,
  };
}

/**
 * @param {string} token
 * @param {string} [session]
 */
export function headers(token, session) {
  return {
    ...bearer(token),
    accept: "application/json, text/event-stream",
    "content-type": "application/json",
    "mcp-protocol-version": "2025-06-18",
    ...(session && { "mcp-session-id": session }),
  };
}
