// A tenant with very many agents, grants and tools, beside one with one of each, on SQLite.
// A wrong answer fails the run.

import assert from "node:assert/strict";
import { test } from "node:test";
import { connectServer, createAgent } from "../support/admin.js";
import { foundTenant, serve } from "../support/bawwab.js";
import { memory } from "../support/memory.js";
import { newPlace } from "../support/place.js";
import { sql } from "../support/store.js";
import * as crowd from "./support/crowd.js";
import { startEcho } from "./support/echo.js";
import { CALLERS, firstCall, load } from "./support/load.js";
import { printTable } from "./support/table.js";
import { atLeast, atMost, judge } from "./support/targets.js";
import { medians, timed } from "./support/timing.js";

/** @import { TestContext } from "node:test" */
/** @import { Target } from "./support/load.js" */
/** @import { Cell } from "./support/table.js" */
/** @import { Goal } from "./support/targets.js" */
/** @typedef {Awaited<ReturnType<typeof prepare>>} Tenant */

const ROUNDS = 3;
const CHANGES = 21;

test("a large configuration beside a small one", async (t) => {
  const echo = await startEcho(t);
  const [small, large] = [await prepare(t, echo, false), await prepare(t, echo, true)];
  const both = [await start(t, small), await start(t, large)];

  /** @type {Cell[][]} */
  const rows = [];
  /**
   * @param {string} name
   * @param {number} turns
   * @param {(server: (typeof both)[0]) => number | Promise<number>} measure
   * @param {Goal} [goal]
   */
  const compare = async (name, turns, measure, goal) => {
    const [few, many] = await medians(both, turns, measure);
    rows.push([name, few, many, many / few, ...(goal ? judge(name, goal, many, few) : [])]);
  };

  await compare("Ready, ms", 1, (it) => it.readyMs, atMost(5000));
  await compare("Peak MB when ready", 1, ({ pid }) => memory(pid, "VmHWM"));
  await compare("First call, ms", 1, ({ target }) => timed(() => firstCall(target)));
  for (const { target } of both) await load(target, CALLERS, 1);
  await compare(`Reads/s, ${CALLERS} callers`, ROUNDS, readsPerSecond, atLeast(0.8, "small"));
  await compare("Grant on an agent, ms", CHANGES, (it) => timeGrant(it, { agent_id: it.agentId }));
  await compare("Tenant-wide grant, ms", CHANGES, (it) => timeGrant(it, {}));
  await compare("Peak MB after those", 1, ({ pid }) => memory(pid, "VmHWM"));
  await compare("Compiling every schema, ms", 1, timeCompiling);
  await compare("Peak MB, every schema compiled", 1, ({ pid }) => memory(pid, "VmHWM"));
  await compare("Full load, ms", ROUNDS, async ({ store, admin }) => {
    // A version that the journal says nothing about makes the server load everything.
    await sql(store, "UPDATE tenants SET version = version + 1");
    return timed(() => admin.get("/v1/connections?limit=1"));
  });

  const { AGENTS, GRANTS, CONNECTORS, TOOLS_EACH } = crowd;
  const size = `${AGENTS} agents, ${GRANTS} grants, ${CONNECTORS} × ${TOOLS_EACH} tools`;
  printTable([size, "Small", "Large", "Large ÷ small", "Target", "Met"], rows);
});

/**
 * The data of a server that has stopped.
 * @param {TestContext} t
 * @param {Target} echo
 * @param {boolean} isLarge
 */
async function prepare(t, echo, isLarge) {
  const { folder, port, origin } = await newPlace(t);
  const store = { data: folder };
  const admin = (await foundTenant(store)).adminAt(origin);
  let agent = { id: "", token: "" };
  await t.test(`setting up the ${isLarge ? "large" : "small"} tenant`, async (settingUp) => {
    await serve(settingUp, [], {}, { store, port });
    await connectServer(admin, { slug: "echo", ...echo, otherwise: "read" });
    agent = await createAgent(admin, { grants: [] });
    // Tenant-wide, so that each call searches every level before it finds its grant.
    await admin.post("/v1/tool-grants", { tool_pattern: "echo.*", effect: "allow" });
    if (isLarge) await crowd.addConnectors(t, admin);
  });
  if (isLarge) crowd.addAgentsAndGrants(folder, agent.id);
  const target = { endpoint: `${origin}/mcp`, token: agent.token, tool: "echo__read" };
  // The echo has two tools.
  const tools = 2 + (isLarge ? crowd.CONNECTORS * crowd.TOOLS_EACH : 0);
  return { store, port, admin, agentId: agent.id, target, tools };
}

/**
 * @param {TestContext} t
 * @param {Tenant} tenant
 */
async function start(t, tenant) {
  const began = performance.now();
  const { url, pid } = await serve(t, [], {}, tenant);
  assert.ok((await fetch(`${url}/readyz`)).ok);
  return { ...tenant, pid, readyMs: performance.now() - began };
}

/** @param {Tenant} tenant */
async function readsPerSecond({ target }) {
  const { perSecond, wrong } = await load(target, CALLERS);
  assert.equal(wrong, 0);
  return perSecond;
}

/**
 * From the request until its answer, by when the grant is on disk and in force.
 * @param {Tenant} tenant
 * @param {object} subject
 */
function timeGrant({ admin }, subject) {
  const grant = { ...subject, tool_pattern: "echo.write", effect: "deny" };
  return timed(() => admin.post("/v1/tool-grants", grant));
}

/**
 * The effective configuration of an agent that is granted everything. It compiles every schema.
 * @param {Tenant} tenant
 */
async function timeCompiling({ admin, tools }) {
  const { id } = await createAgent(admin, { grants: ["*"] });
  return timed(async () => {
    const given = await admin.get(`/v1/agents/${id}/effective-config`);
    assert.equal(given.tools.length, tools);
  });
}
