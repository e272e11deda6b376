// Bawwab at work while it is killed, its database fails and its connections are cut.
// FAULT_KILLS is the least number of kills. FAULT_SEED repeats a run's choices, but not its timing.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { test } from "node:test";
import { until } from "../support/lifetime.js";
import { startPostgres } from "../support/postgres.js";
import { setting } from "../support/setting.js";
import { TOOLS, openBusiness } from "./support/business.js";
import { judge } from "./support/claims.js";
import { newDice } from "./support/dice.js";
import { actAsAdmin, actAsAgent, actAsApprover, newMemory } from "./support/people.js";

import { startServer } from "./support/server.js";

/** @import { TestContext } from "node:test" */
/** @import { Evidence } from "./support/claims.js" */
/** @import { Dice } from "./support/dice.js" */
/** @import { Server } from "./support/server.js" */
/** @typedef {() => Promise<() => unknown>} Fault Begins it, and gives the way to end it. */

const SEED = process.env.FAULT_SEED || randomUUID().slice(0, 8);
const KILLS = setting("FAULT_KILLS", 8);
/** A run goes on until everything has happened, but for no more than this many further kills. */
const SPARE_KILLS = 50;

/** Without each of these, some claim would hold for want of a case. */
const MUST_HAPPEN = [
  ...["read RESULT", "write RESULT", "held RESULT", "blocked TOOL_BLOCKED"],
  ...["held APPROVAL_REJECTED", "write NO_ANSWER", "held NO_ANSWER"],
  ...["write UNAVAILABLE", "write OUTCOME_UNKNOWN", "grant made", "grant deleted"],
  ...["kill during an approved call", "recovery without a restart"],
];

console.log(`FAULT_SEED=${SEED}`);

test("on SQLite, faults lose nothing and repeat nothing", async (t) => {
  const server = await startServer(t);
  await workThroughFaults(t, server, { "full disk": server.fillDisk });
});

test("on PostgreSQL, faults lose nothing and repeat nothing", async (t) => {
  const postgres = await startPostgres(t);
  const server = await startServer(t, postgres.url);
  const faults = { "database crash": postgres.crash, "read-only database": postgres.makeReadOnly };
  await workThroughFaults(t, server, faults);
});

/**
 * @param {TestContext} t
 * @param {Server} server
 * @param {Record<string, Fault>} storeFaults
 */
async function workThroughFaults(t, server, storeFaults) {
  const memory = newMemory();
  /** @type {Evidence["ran"]} */
  const ran = [];
  const shopDice = newDice(SEED, "shop");
  let approvedCallsRunning = 0;
  const { relay, agent } = await openBusiness(t, server, async (tool, order) => {
    ran.push({ tool, order, hadConsent: memory.consented.has(order) });
    const isHeld = Number(tool === TOOLS.held);
    approvedCallsRunning += isHeld;
    await shopDice.pause(isHeld ? 200 : 40);
    approvedCallsRunning -= isHeld;
  });
  /** @type {Record<string, Fault>} */
  const faults = {
    ...storeFaults,
    "cut connections": async () => {
      const cutting = setInterval(relay.hangUp, 60);
      return () => clearInterval(cutting);
    },
  };

  /** @type {string[]} */
  const events = [];
  const tally = () => {
    const calls = memory.calls.map(({ kind, outcome }) => `${kind} ${outcome}`);
    const grants = [...memory.grants.values()].map((known) => `grant ${known}`);
    return Map.groupBy([...events, ...calls, ...grants].sort(), String);
  };
  const missing = (seen = tally()) =>
    [...MUST_HAPPEN, ...Object.keys(faults)].filter((event) => !seen.has(event));
  /** @param {string} kind */
  const untilOneSucceeds = (kind, since = memory.calls.length) =>
    until(`a ${kind} call to succeed again`, () =>
      memory.calls.slice(since).some((it) => it.kind === kind && it.outcome === "RESULT"),
    );

  let [kills, isOver] = [0, false];
  /** @param {Dice} dice */
  const doHarm = async (dice) => {
    await untilOneSucceeds(dice.pick(["read", "write", "held"]));
    await dice.pause(300);
    const fault = dice.pick([...Object.keys(faults), "no other fault"]);
    events.push(fault);
    const mend = await faults[fault]?.();
    await dice.pause(500);
    const mendsFirst = dice.oneIn(2);
    if (mend && mendsFirst) {
      await mend();
      await untilOneSucceeds("write");
      events.push("recovery without a restart");
    }
    // Chance alone seldom finds this moment, which is the one at which a call could be repeated.
    if (dice.oneIn(2) && mendsFirst) await until("an approved call", () => approvedCallsRunning);
    if (approvedCallsRunning > 0) events.push("kill during an approved call");
    events.push("kill");
    await server.stop("SIGKILL");
    if (mend && !mendsFirst) await mend();
    await server.start();
    isOver ||= ++kills >= KILLS && (missing().length === 0 || kills >= KILLS + SPARE_KILLS);
  };

  /** @type {((dice: Dice) => Promise<unknown>)[]} */
  const actors = [
    doHarm,
    (dice) => actAsApprover(server, memory, dice),
    (dice) => actAsAdmin(server, memory, dice),
    .../** @type {const} */ (["read", "write", "write", "held", "held", "held", "blocked"]).map(
      (kind) => (/** @type {Dice} */ dice) => actAsAgent(server, memory, dice, agent.token, kind),
    ),
  ];
  const acting = actors.map(async (act, place) => {
    const dice = newDice(SEED, `actor ${place}`);
    try {
      while (!isOver) await act(dice).then(() => dice.pause(100));
    } finally {
      isOver = true;
    }
  });
  // All of them stop before the first failure is told, so that none outlives the test.
  await Promise.allSettled(acting);
  await Promise.all(acting);

  const record = await readRecord(server);
  const breaches = judge({ memory, ran, ...record });
  events.push(...record.approvals.map(({ status }) => `approval ${status}`));
  tally().forEach((times, event) => t.diagnostic(`${event}: ${times.length}`));

  const broken = Object.entries(breaches).filter(([, cases]) => cases.length > 0);
  assert.deepEqual(Object.fromEntries(broken), {});
  assert.match(await server.verifyAuditLog(), /^Acme: \d+ entries, intact/);
  assert.deepEqual(missing(), [], "The faults did not bring about every case.");
}

/**
 * Once the calls that were cut short have been run or given up.
 * @param {Server} server
 */
async function readRecord(server) {
  const admin = server.admin();
  /** @param {string} status */
  const hasNone = async (status) =>
    (await admin.get(`/v1/approvals?status=${status}`)).data.length === 0;
  await until("approved calls to start", () => hasNone("approved"));
  await until("running calls to end", () => hasNone("running"), 60_000);

  const readSteps = async () => {
    const steps = [];
    for (const { id } of await admin.listAll("/v1/runs")) {
      steps.push(await admin.listAll(`/v1/runs/${id}/steps`));
    }
    return steps.flat();
  };
  const allHaveEnded = async () => {
    const ofType = Map.groupBy(await readSteps(), ({ type }) => type);
    const ended = new Set(ofType.get("tool.result")?.map(({ call_id }) => call_id));
    return ofType.get("tool.called")?.every(({ call_id }) => ended.has(call_id));
  };
  await until("the calls that were cut off to become unknown", allHaveEnded, 30_000);
  return {
    steps: await readSteps(),
    approvals: await admin.listAll("/v1/approvals"),
    grants: await admin.listAll("/v1/tool-grants"),
    audit: await admin.listAll("/v1/audit-log"),
  };
}
