// Changes of rules to try on a history, each with the answer that it must get.

import assert from "node:assert/strict";
import { until } from "../../support/lifetime.js";
import { CUSTOMERS, FIRST_CUSTOMER } from "./history.js";

/** @import { Call } from "./history.js" */
/** @import { Past } from "./past.js" */
/** @typedef {{change: object, counts: Record<string, number>}} Trial */

const LONGEST_WAIT_MS = 1_800_000;
const PAUSE_MS = 100;

/**
 * @param {Past} past
 * @returns {Record<string, Trial>}
 */
export function trialsOf({ history, agents }) {
  /** @type {(path: string, body: object, kind: string, fits: (call: Call) => boolean) => Trial} */
  const trial = (path, body, kind, fits) => {
    const none = { newly_refused: 0, newly_held: 0, newly_allowed: 0, undecidable: 0 };
    /** @type {Trial["counts"]} */
    const counts = { calls: history.size, ...none };
    for (const call of history.matching(fits)) if (call.outcome !== "refused") counts[kind] += 1;
    assert.ok(counts[kind] > 0, "The history is too short for this change to matter.");
    return { change: { method: "POST", path, body }, counts };
  };

  // Every tool has this argument, so every call that the door lets through must be opened.
  const when = [{ argument: "customer_id", op: ">", value: FIRST_CUSTOMER + 0.9 * CUSTOMERS }];
  return {
    "A policy on an argument": trial(
      "/v1/approval-policies",
      { tool_pattern: "shop.*", when },
      "newly_held",
      (it) => it.customer > when[0].value,
    ),
    "A deny": trial(
      "/v1/tool-grants",
      { agent_id: agents.support, tool_pattern: "shop.get_order", effect: "deny" },
      "newly_refused",
      (it) => it.agent === "support" && it.tool === "get_order",
    ),
  };
}

/**
 * @param {import("../../support/admin.js").Admin} admin
 * @param {Trial} trial
 */
export async function assertSimulates(admin, { change, counts }) {
  let answer = await admin.post("/v1/simulations", { changes: [change], wait_seconds: 5 });
  const hasEnded = async () => {
    if (answer.status === "running") answer = await admin.get(`/v1/simulations/${answer.id}`);
    return answer.status !== "running";
  };
  await until("the simulation", hasEnded, LONGEST_WAIT_MS, PAUSE_MS);
  assert.equal(answer.status, "done");
  assert.deepEqual(Object.fromEntries(Object.keys(counts).map((it) => [it, answer[it]])), counts);
}
