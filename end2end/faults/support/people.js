// Those who keep working through the faults, and what each of them was told.

import assert from "node:assert/strict";
import { TOOLS } from "./business.js";
import { askAsAdmin, callTool } from "./requests.js";

/** @import { Dice } from "./dice.js" */
/** @import { Answer } from "./requests.js" */
/** @import { Server } from "./server.js" */

/** @typedef {Answer & {kind: keyof TOOLS, order: string}} Call */
/** @typedef {ReturnType<typeof newMemory>} Memory */

export const newMemory = () => ({
  /** @type {Call[]} */
  calls: [],
  /** The orders for which an approval has been sent, whether or not it arrived. */
  consented: /** @type {Set<string>} */ (new Set()),
  /** The decisions that were acknowledged, by their approval's id. */
  decisions: /** @type {Map<string, string>} */ (new Map()),
  /** The grants that were acknowledged as made, and what is known of each since. */
  grants: /** @type {Map<string, "made" | "perhaps deleted" | "deleted">} */ (new Map()),
  /** The grants that the admin has yet to delete, oldest first. */
  keptGrants: /** @type {string[]} */ ([]),
});

/** Every change loads all the grants, so more would slow a long run down as it goes. */
const MOST_KEPT_GRANTS = 50;

let orders = 0;

/**
 * Makes one call. It repeats a held one that has no outcome yet, which is safe since the repeat waits.
 * @param {Server} server
 * @param {Memory} memory
 * @param {Dice} dice
 * @param {string} token
 * @param {Call["kind"]} kind
 */
export async function actAsAgent(server, memory, dice, token, kind) {
  const order = `order-${++orders}`;
  const over = dice.pick(/** @type {const} */ (["mcp", "rest"]));
  for (let tries = 0; tries < 3; tries++) {
    const answer = await callTool(server, { token, over, tool: TOOLS[kind], order });
    memory.calls.push({ ...answer, kind, order });
    if (kind !== "held" || ["RESULT", "APPROVAL_REJECTED"].includes(answer.outcome)) return;
  }
}

/**
 * Decides the calls that wait, and rejects one whose card shows an earlier one that may have run, or
 * that is past its budget. Now and then it sends a decision twice at once.
 * @param {Server} server
 * @param {Memory} memory
 * @param {Dice} dice
 */
export async function actAsApprover(server, memory, dice) {
  const pending = await askAsAdmin(server, [200], "GET", "/v1/approvals?status=pending");
  for (const { id, tool, arguments: args, earlier } of pending?.body.data ?? []) {
    const isRepeat = ["succeeded", "outcome_unknown"].includes(earlier?.status);
    const isPastBudget = tool === `shop.${TOOLS.covered}`;
    const decision = dice.oneIn(4) || isRepeat || isPastBudget ? "reject" : "approve";
    if (decision === "approve") memory.consented.add(args.order);
    const decide = () =>
      askAsAdmin(server, [201, 409], "POST", `/v1/approvals/${id}/decisions`, { decision });
    const replies = await Promise.all(dice.oneIn(4) ? [decide(), decide()] : [decide()]);
    for (const reply of replies) {
      if (!reply || reply.status === 409) continue;
      assert.ok(!memory.decisions.has(id), `${id} took a second decision`);
      memory.decisions.set(id, decision);
    }
  }
}

/**
 * Makes a grant, and usually deletes it again. Otherwise it may delete an old one.
 * @param {Server} server
 * @param {Memory} memory
 * @param {Dice} dice
 */
export async function actAsAdmin(server, memory, dice) {
  const grant = { tool_pattern: `depot.shelf-${++orders}`, effect: "deny" };
  const id = (await askAsAdmin(server, [201], "POST", "/v1/tool-grants", grant))?.body.id;
  if (!id) return;
  memory.grants.set(id, "made");
  const keepsIt = dice.oneIn(4);
  if (keepsIt && memory.keptGrants.push(id) <= MOST_KEPT_GRANTS) return;
  const doomed = keepsIt ? memory.keptGrants.shift() : id;
  const deleted = await askAsAdmin(server, [204], "DELETE", `/v1/tool-grants/${doomed}`);
  memory.grants.set(doomed, deleted ? "deleted" : "perhaps deleted");
}
