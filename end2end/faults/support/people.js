// Those who keep working through the faults, and what each of them was told.

import assert from "node:assert/strict";
import { TOOLS } from "./business.js";
import { callTool, send } from "./requests.js";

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
});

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
 * Decides the calls that wait, and rejects one whose card shows an earlier one that may have run. Now
 * and then it sends a decision twice at once.
 * @param {Server} server
 * @param {Memory} memory
 * @param {Dice} dice
 */
export async function actAsApprover(server, memory, dice) {
  const pending = await ask(server, [200], "GET", "/v1/approvals?status=pending");
  for (const { id, arguments: args, earlier } of pending?.body.data ?? []) {
    const isRepeat = ["succeeded", "outcome_unknown"].includes(earlier?.status);
    const decision = dice.oneIn(4) || isRepeat ? "reject" : "approve";
    if (decision === "approve") memory.consented.add(args.order);
    const decide = () =>
      ask(server, [201, 409], "POST", `/v1/approvals/${id}/decisions`, { decision });
    const replies = await Promise.all(dice.oneIn(4) ? [decide(), decide()] : [decide()]);
    for (const reply of replies) {
      if (!reply || reply.status === 409) continue;
      assert.ok(!memory.decisions.has(id), `${id} took a second decision`);
      memory.decisions.set(id, decision);
    }
  }
}

/**
 * Makes a grant, and usually deletes it again.
 * @param {Server} server
 * @param {Memory} memory
 * @param {Dice} dice
 */
export async function actAsAdmin(server, memory, dice) {
  const grant = { tool_pattern: `depot.shelf-${++orders}`, effect: "deny" };
  const id = (await ask(server, [201], "POST", "/v1/tool-grants", grant))?.body.id;
  if (!id) return;
  memory.grants.set(id, "made");
  if (dice.oneIn(4)) return;
  const deleted = await ask(server, [204], "DELETE", `/v1/tool-grants/${id}`);
  memory.grants.set(id, deleted ? "deleted" : "perhaps deleted");
}

/**
 * A request with the admin's key. Gives nothing if Bawwab was dead or unavailable.
 * @param {Server} server
 * @param {number[]} expected
 * @param {string} method
 * @param {string} path
 * @param {object} [body]
 */
async function ask(server, expected, method, path, body) {
  const reply = await send(server, server.admin().headers, method, path, body);
  if (!reply || reply.status === 503) return undefined;
  assert.ok(expected.includes(reply.status), `${method} ${path}: ${JSON.stringify(reply)}`);
  return reply;
}
