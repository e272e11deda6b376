import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { connectServer, createAgent } from "../support/admin.js";
import { connectAgent } from "../support/agent.js";
import { startBawwab } from "../support/bawwab.js";
import { startEverything } from "../support/everything.js";
import { PATIENCE_MS } from "../support/lifetime.js";
import { PYTHON, script } from "./support/python.js";

/** @typedef {{name: string, labels: Record<string, string>, value: number}} Sample */

const TOKEN = "the-operators-own-token";

/**
 * @param {string} url
 * @returns {Promise<Record<string, {type: string, samples: Sample[]}>>}
 */
async function scrape(url) {
  const headers = { authorization: `Bearer ${TOKEN}` };
  const signal = AbortSignal.timeout(PATIENCE_MS);
  const response = await fetch(`${url}/metrics`, { headers, signal });
  assert.equal(response.headers.get("content-type"), "text/plain; version=0.0.4; charset=utf-8");
  const input = await response.text();
  return JSON.parse(execFileSync(PYTHON, script("scrape.py"), { input, encoding: "utf8" }));
}

test("Prometheus's parser finds the metrics that the manual lists, and no other", async (t) => {
  const { endpoint } = await startEverything(t);
  const { url, admin } = await startBawwab(t, [], { BAWWAB_METRICS_TOKEN: `${TOKEN}\n` });
  await connectServer(admin, { slug: "everything", endpoint, policies: { "get-sum": "read" } });
  const { token } = await createAgent(admin, { grants: ["everything.get-sum"] });
  const agent = await connectAgent(t, `${url}/mcp`, token);
  await agent.call("everything__get-sum", { a: 2, b: 3 });
  const families = await scrape(url);

  const manual = await readFile(
    join(import.meta.dirname, "../../docs/operating/monitoring.md"),
    "utf8",
  );
  const rows = manual.matchAll(/^\| `(\w+?)(?:_total)?` \| (counter|gauge|histogram) \|/gm);
  assert.deepEqual(
    Object.fromEntries(Object.entries(families).map(([name, { type }]) => [name, type])),
    Object.fromEntries(Array.from(rows, ([, name, type]) => [name, type])),
  );

  /** @type {(family: string, fits: (sample: Sample) => boolean) => number | undefined} */
  const value = (family, fits) => families[family]?.samples.find(fits)?.value;
  const counted = value("bawwab_calls", ({ labels }) => labels.code === "OK");
  const timed = value("bawwab_call_duration_seconds", ({ labels }) => labels.le === "+Inf");
  assert.deepEqual([counted, timed], [1, 1]);
  assert.ok(Number(value("process_resident_memory_bytes", () => true)) > 1 << 20);
});
