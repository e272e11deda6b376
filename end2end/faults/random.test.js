// Bawwab at work while it is killed, its database fails and its connections are cut.
// FAULT_KILLS is the least number of kills. FAULT_SEED repeats a run's choices, but not its timing.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { test } from "node:test";
import { until } from "../support/lifetime.js";
import { startPostgres } from "../support/postgres.js";
import { setting } from "../support/setting.js";
import { accounts } from "./subjects/accounts.js";
import { budgets } from "./subjects/budgets.js";
import { clients } from "./subjects/clients.js";
import { keys } from "./subjects/keys.js";
import { log } from "./subjects/log.js";
import { streams } from "./subjects/streams.js";
import { TOOLS, openBusiness } from "./support/business.js";
import { judge } from "./support/claims.js";
import { newDice } from "./support/dice.js";
import { actAsAdmin, actAsAgent, actAsApprover, newMemory } from "./support/people.js";
import { readRecord } from "./support/record.js";
import { startServer } from "./support/server.js";
import { newTrial } from "./support/trial.js";

/** @import { TestContext } from "node:test" */
/** @import { Evidence } from "./support/claims.js" */
/** @import { Dice } from "./support/dice.js" */
/** @import { Server } from "./support/server.js" */
/** @import { Actor, Subject } from "./support/trial.js" */
/** @typedef {() => Promise<() => unknown>} Fault Begins it, and gives the way to end it. */

const SEED = process.env.FAULT_SEED || randomUUID().slice(0, 8);
const KILLS = setting("FAULT_KILLS", 8);
/** A run goes on until everything has happened, but for no more than this many further kills. */
const SPARE_KILLS = 50;
const SUBJECTS = [budgets, clients, accounts, keys, log, streams];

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
  const [memory, trial] = [newMemory(), newTrial()];
  /** @type {Evidence["ran"]} */
  const ran = [];
  const shopDice = newDice(SEED, "shop");
  let approvedCallsRunning = 0;
  const business = await openBusiness(t, server, async (tool, order, args) => {
    ran.push({ tool, order, args, hadConsent: memory.consented.has(order) });
    const isHeld = Number(tool === TOOLS.held);
    approvedCallsRunning += isHeld;
    await shopDice.pause(isHeld ? 200 : 40);
    approvedCallsRunning -= isHeld;
  });
  const { relay, agent } = business;
  /** @type {Subject[]} */
  const subjects = [];
  for (const start of SUBJECTS) subjects.push(await start({ t, server, trial, ...business }));
  /** @type {Record<string, Fault>} */
  const faults = {
    ...storeFaults,
    "cut connections": async () => {
      const cutting = setInterval(relay.hangUp, 60);
      return () => clearInterval(cutting);
    },
  };

  const tally = () => {
    const calls = memory.calls.map(({ kind, outcome }) => `${kind} ${outcome}`);
    const grants = [...memory.grants.values()].map((known) => `grant ${known}`);
    const seen = new Map(trial.seen);
    for (const event of [...calls, ...grants]) seen.set(event, (seen.get(event) ?? 0) + 1);
    return seen;
  };
  const awaited = [MUST_HAPPEN, Object.keys(faults), ...subjects.map((it) => it.mustHappen)].flat();
  const missing = (seen = tally()) => awaited.filter((event) => !seen.has(event));
  /** @param {string} kind */
  const untilOneSucceeds = (kind, since = memory.calls.length) =>
    until(`a ${kind} call to succeed again`, () =>
      memory.calls.slice(since).some((it) => it.kind === kind && it.outcome === "RESULT"),
    );

  /** @param {Dice} dice */
  const doHarm = async (dice) => {
    await untilOneSucceeds(dice.pick(["read", "write", "held"]));
    await dice.pause(300);
    const fault = dice.pick([...Object.keys(faults), "no other fault"]);
    trial.note(fault);
    const mend = await faults[fault]?.();
    await dice.pause(500);
    const mendsFirst = dice.oneIn(2);
    if (mend && mendsFirst) {
      await mend();
      await untilOneSucceeds("write");
      trial.note("recovery without a restart");
    }
    // Chance alone seldom finds this moment, which is the one at which a call could be repeated.
    if (dice.oneIn(2) && mendsFirst) await until("an approved call", () => approvedCallsRunning);
    if (approvedCallsRunning > 0) trial.note("kill during an approved call");
    await server.stop("SIGKILL");
    trial.noteKill();
    if (mend && !mendsFirst) await mend();
    await server.start();
    const spare = trial.kills - KILLS;
    if (spare >= SPARE_KILLS || (spare >= 0 && missing().length === 0)) trial.end();
  };

  /** @type {Actor[]} */
  const actors = [
    doHarm,
    (dice) => actAsApprover(server, memory, dice),
    (dice) => actAsAdmin(server, memory, dice),
    .../** @type {const} */ (["read", "write", "write", "held", "held", "held", "blocked"]).map(
      (kind) => (/** @type {Dice} */ dice) => actAsAgent(server, memory, dice, agent.token, kind),
    ),
    ...subjects.flatMap((it) => it.actors),
  ];
  const acting = actors.map(async (act, place) => {
    const dice = newDice(SEED, `actor ${place}`);
    try {
      while (!trial.isOver) await act(dice).then(() => dice.pause(100));
    } finally {
      trial.end();
    }
  });
  // All of them stop before the first failure is told, so that none outlives the test.
  await Promise.allSettled(acting);
  await Promise.all(acting);

  await Promise.all(subjects.map((it) => it.settle?.()));
  const evidence = { memory, ran, ...(await readRecord(server)) };
  const breaches = judge(evidence);
  for (const subject of subjects) Object.assign(breaches, await subject.judge(evidence));
  for (const { status } of evidence.approvals) trial.note(`approval ${status}`);
  for (const [event, times] of [...tally()].sort()) t.diagnostic(`${event}: ${times}`);

  const broken = Object.entries(breaches).filter(([, cases]) => cases.length > 0);
  assert.deepEqual(Object.fromEntries(broken), {});
  assert.deepEqual(missing(), [], "The faults did not bring about every case.");
}
