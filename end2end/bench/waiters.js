// What agents cost PostgreSQL while they wait for held calls. The same calls are pending in both
// measurements, so only the waiting differs. An agent without its own result fails the run.

import assert from "node:assert/strict";
import { once } from "node:events";
import { get } from "node:http";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { approve, connectServer, createAgent } from "../support/admin.js";
import { startBawwab } from "../support/bawwab.js";
import { memory } from "../support/memory.js";
import { ask, bearer } from "../support/rest.js";
import { setting } from "../support/setting.js";
import { newStore, postgresUrl, psql } from "../support/store.js";
import { startEcho } from "./support/echo.js";
import { printTable } from "./support/table.js";
import { atMost, judge } from "./support/targets.js";

/** @import { Cell } from "./support/table.js" */
/** @import { Goal } from "./support/targets.js" */

const WAITERS = setting("BENCH_WAITERS", 2000);
const CONNECTIONS_OF_A_NODE = 27;
// An idle connection of PostgreSQL reports what it has done up to 10 s late.
const SETTLING_MS = 11_000;
// In a shorter count, one burst of background work, such as autovacuum's, can decide the result.
const COUNTING_MS = 60_000;
// Asked from another database, so that the question is not counted.
const OURS = "datname LIKE 'end2end%'";
const COUNTS = `SELECT
  (SELECT sum(xact_commit + xact_rollback) FROM pg_stat_database WHERE ${OURS}),
  count(*), count(*) FILTER (WHERE state <> 'idle')
  FROM pg_stat_activity WHERE ${OURS} AND backend_type = 'client backend'`;

test(`${WAITERS} agents waiting for held calls`, async (t) => {
  const store = await newStore(t, "PostgreSQL");
  const echo = await startEcho(t);
  const { url, admin, pid } = await startBawwab(t, ["--hold-seconds", "0"], {}, { store });
  await connectServer(admin, { slug: "echo", ...echo, policies: { write: "approve" } });
  await admin.post("/v1/tool-grants", { tool_pattern: "echo.*", effect: "allow" });

  const calls = [];
  for (let number = 0; number < WAITERS; number++) {
    const { token } = await createAgent(admin, { grants: [] });
    const [key, headers] = [`key-${number}`, bearer(token)];
    const call = { tool: "echo.write", arguments: { key } };
    const { status, body } = await ask(`${url}/v1/tool-calls`, headers, call);
    assert.equal(status, 202);
    calls.push({ key, headers, id: body.approval_id });
  }
  const idle = await measure(pid);

  let answered = 0;
  const waiters = [];
  for (const { key, headers, id } of calls) {
    // Not `fetch`, which gives up after five minutes.
    const request = get(`${url}/v1/tool-calls/${id}?wait_seconds=600`, { headers, agent: false });
    const answer = once(request, "response").then(([response]) => json(response));
    waiters.push({ key, id, answer: answer.finally(() => answered++) });
    await once(request, "finish");
  }
  const waiting = await measure(pid);
  /** @type {(name: string, figure: keyof typeof idle, goal?: Goal) => Cell[]} */
  const row = (name, figure, goal) => {
    const [before, after] = [idle[figure], waiting[figure]];
    return [name, before, after, ...(goal ? judge(name, goal, after, before) : [])];
  };
  printTable(
    ["", "None waiting", `${WAITERS} waiting`, "Target", "Met"],
    [
      row("Connections", "connections", atMost(CONNECTIONS_OF_A_NODE)),
      row("Not idle", "busy"),
      row("Transactions/s", "perSecond", atMost(1.5, "none")),
      row("MB", "mb"),
    ],
  );
  assert.equal(answered, 0, `${answered} agents were not waiting.`);

  for (const { key, id, answer } of waiters) {
    await approve(admin, { id });
    const { content } = /** @type {{content?: unknown}} */ (await answer);
    assert.deepEqual(content, [{ type: "text", text: `echo:${key}` }]);
  }
  t.diagnostic(`Each of ${answered} agents got its own result.`);
});

/** @param {number | undefined} pid */
async function measure(pid) {
  const count = async () => {
    const counts = await psql(postgresUrl(), COUNTS);
    const [transactions, connections, busy] = counts.split("|").map(Number);
    return { transactions, connections, busy, at: performance.now() / 1000 };
  };
  await sleep(SETTLING_MS);
  const before = await count();
  await sleep(COUNTING_MS);
  const { transactions, connections, busy, at } = await count();
  const perSecond = (transactions - before.transactions) / (at - before.at);
  return { connections, busy, perSecond, mb: await memory(pid, "VmRSS") };
}
