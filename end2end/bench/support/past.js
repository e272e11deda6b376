// Data that holds a history. Each agent really calls each tool once, and the rest are modelled on
// those rows. A payload is bound to its call's id, so each is sealed here.

import assert from "node:assert/strict";
import { text } from "node:stream/consumers";
import { connectServer, createAgent } from "../../support/admin.js";
import { foundTenant, serve } from "../../support/bawwab.js";
import { listen } from "../../support/http.js";
import { ask } from "../../support/rest.js";
import { newStore, sql } from "../../support/store.js";
import { AGENTS, CALLS_PER_RUN, TOOLS, argumentsOf, idOf, mayCall, resultOf } from "./history.js";
import { keysOf } from "./keys.js";
import { headers } from "./load.js";
import { insert, select } from "./rows.js";
import { forgetLog } from "./unlog.js";

/** @import { TestContext } from "node:test" */
/** @import { Admin } from "../../support/admin.js" */
/** @import { Database, Store } from "../../support/store.js" */
/** @import { Call, History } from "./history.js" */
/** @typedef {Awaited<ReturnType<typeof recordHistory>>} Past */

const AS_IN_MODEL = `tenant_id agent_id token_id tool fingerprint grant_id config_version
  connection_id step_kind code rule`.split(/\s+/);

const inputSchema = {
  type: "object",
  properties: {
    customer_id: { type: "integer" },
    order_id: { type: "string" },
    amount: { type: "number" },
    note: { type: "string" },
  },
  required: ["customer_id"],
};
/** @type {Record<string, object>} */
const RESULTS = {
  initialize: {
    protocolVersion: "2025-06-18",
    capabilities: { tools: {} },
    serverInfo: { name: "shop", version: "1" },
  },
  "tools/list": { tools: TOOLS.map((name) => ({ name, description: name, inputSchema })) },
  "tools/call": { content: [] },
};

/**
 * Its calls are in no log or index until it is next opened.
 * @param {TestContext} t
 * @param {Database} database
 * @param {History} history
 */
export async function recordHistory(t, database, history) {
  const store = await newStore(t, database);
  const { adminAt } = await foundTenant(store);
  const { url, stop } = await serve(t, [], {}, { store });
  const agents = await makeModelCalls(t, url, adminAt(url));
  const refusal = (await adminAt(url).get("/v1/calls?outcome=refused")).data[0].detail;
  await stop("SIGTERM");

  await replaceCalls(store, history, agents, refusal);
  await forgetLog(store);
  // PostgreSQL would have done this by itself as the rows came.
  if (store.database) await sql(store, "VACUUM ANALYZE");
  return { store, adminAt, history, agents };
}

/**
 * Gives the agents' ids by name.
 * @type {(t: TestContext, url: string, admin: Admin) => Promise<Record<string, string>>}
 */
async function makeModelCalls(t, url, admin) {
  await connectServer(admin, { slug: "shop", endpoint: await startShop(t), otherwise: "read" });
  /** @type {Record<string, string>} */
  const agents = {};
  for (const name of AGENTS) {
    const allowed = TOOLS.filter((tool) => mayCall(name, tool)).map((tool) => `shop.${tool}`);
    const grants = allowed.length === TOOLS.length ? ["shop.*"] : allowed;
    const { id, token } = await createAgent(admin, { grants });
    const params = TOOLS.map((tool) => ({ name: `shop__${tool}`, arguments: { customer_id: 1 } }));
    for (const call of params) await callTool(url, token, call);
    agents[name] = id;
  }
  return agents;
}

/** @type {(url: string, token: string, params: object) => Promise<unknown>} */
function callTool(url, token, params) {
  return ask(`${url}/mcp`, headers(token), { jsonrpc: "2.0", id: 1, method: "tools/call", params });
}

/** @param {TestContext} t */
function startShop(t) {
  return listen(t, async (incoming, outgoing) => {
    if (incoming.method !== "POST") return outgoing.writeHead(405).end();
    const { id, method } = JSON.parse(await text(incoming));
    if (id === undefined) return outgoing.writeHead(202).end();
    const error = { code: -32601, message: "Method not found" };
    const outcome = method in RESULTS ? { result: RESULTS[method] } : { error };
    outgoing.setHeader("content-type", "application/json");
    return outgoing.end(JSON.stringify({ jsonrpc: "2.0", id, ...outcome }));
  });
}

/**
 * @param {Store} store
 * @param {History} history
 * @param {Record<string, string>} agents
 * @param {string} refusal The detail of a refused call.
 */
async function replaceCalls(store, { size, callAt }, agents, refusal) {
  const { seal } = await keysOf(store);
  const rows = await select(store, AS_IN_MODEL, "calls");
  const models = new Map(rows.map((row) => [`${row.agent_id} ${row.tool}`, row]));
  /** @param {Call} call */
  const modelOf = ({ agent, tool }) =>
    models.get(`${agents[agent]} shop.${tool}`) ?? assert.fail(`${agent} did not call ${tool}.`);
  const runs = await select(store, ["agent_id", "token_id"], "runs");
  const tokens = new Map(runs.map((run) => [run.agent_id, run.token_id]));
  await sql(store, "DELETE FROM calls; DELETE FROM runs");

  await insert(store, "runs", size / CALLS_PER_RUN, (run) => {
    const [first, last] = [0, CALLS_PER_RUN - 1].map((at) => callAt(run * CALLS_PER_RUN + at));
    const { tenant_id, agent_id } = modelOf(first);
    const token_id = tokens.get(agent_id) ?? null;
    const times = { started_at: first.at * 1000, last_active_at: last.at * 1000 };
    return { tenant_id, agent_id, token_id, id: idOf("run", first), ...times };
  });
  await insert(store, "calls", size, (n) => {
    const call = callAt(n);
    const [model, id] = [modelOf(call), idOf("cal", call)];
    const duration_ms = call.outcome === "refused" ? null : 20 + (n % 180);
    const response = call.outcome === "refused" ? { d: refusal } : { r: resultOf(call) };
    return Object.assign({}, model, {
      id,
      run_id: idOf("run", callAt(n - (n % CALLS_PER_RUN))),
      started_at: call.at * 1000,
      step_at: call.at * 1000,
      ended_at: (call.at + (duration_ms ?? 0)) * 1000,
      duration_ms,
      outcome: call.outcome,
      request: seal(model.tenant_id, id, "request", { a: argumentsOf(call) }),
      response: seal(model.tenant_id, id, "response", response),
    });
  });
}
