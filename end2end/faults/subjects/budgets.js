// Racing payments under standing approvals. The approver rejects every payment that waits, so only
// a budget can let one reach the shop.

import { TOOLS } from "../support/business.js";
import { askAsAdmin, callTool } from "../support/requests.js";

/** @import { Actor, Setting, Subject } from "../support/trial.js" */
/** @typedef {{id: string, name: string, max: number, max_each: number}} Terms */
/** @typedef {Terms & {killsWhenPaid?: number, isUsedUp?: boolean}} Budget */

const USED_UP = "payment past a budget that was charged before a kill";
/** Old budgets are revoked, so that a long run does not slow down as it goes. */
const MOST_IN_FORCE = 10;
const CUSTOMERS = ["amal", "badr"];
const DAY_MS = 86_400_000;
const REFUNDED = ["rejected", "expired", "cancelled"];

/** @type {(payments: {amount: number}[]) => number} */
const total = (payments) => payments.reduce((sum, { amount }) => sum + amount, 0);

/** @type {(setting: Setting) => Promise<Subject>} */
export async function budgets({ server, trial, agent }) {
  /** @type {Budget[]} */
  const given = [];
  /** What was left of each budget just before it was revoked, by its id. */
  const left = /** @type {Map<string, number>} */ (new Map());
  let count = 0;

  /** @type {Actor} */
  const give = async (dice) => {
    const [name, max] = [`budget-${++count}`, dice.pick([6, 12, 24])];
    const limits = { max, max_each: (max * 2) / 3 };
    const reply = await askAsAdmin(server, [201], "POST", "/v1/standing-approvals", {
      tool: `shop.${TOOLS.covered}`,
      agent_id: agent.id,
      comment: name,
      when: [{ argument: "note", op: "=", value: name }],
      budget: { sum: "amount", per: "customer", ...limits },
      expires_at: new Date(Date.now() + DAY_MS),
    });
    if (!reply) return;
    given.push({ id: reply.body.id, name, ...limits });
  };

  const revokeOldest = async () => {
    const path = `/v1/standing-approvals/${given[left.size].id}`;
    const standing = (await askAsAdmin(server, [200], "GET", path))?.body;
    if (!standing) return;
    left.set(standing.id, standing.left);
    await askAsAdmin(server, [200, 204], "DELETE", path);
  };

  /** @type {Actor} */
  const spend = async (dice) => {
    if (given.length - left.size > MOST_IN_FORCE) return revokeOldest();
    const budget = given.at(-1);
    if (!budget || budget.isUsedUp) return give(dice);
    const pay = async () => {
      const more = {
        note: budget.name,
        amount: dice.pick([1, 2, 3]),
        customer: dice.pick(CUSTOMERS),
      };
      const call = { token: agent.token, tool: TOOLS.covered, order: `payment-${++count}`, more };
      const { outcome } = await callTool(server, { ...call, over: dice.pick(["mcp", "rest"]) });
      trial.note(`payment ${outcome}`);
      if (["RESULT", "APPROVAL_REJECTED"].includes(outcome)) budget.killsWhenPaid ??= trial.kills;
      if (outcome === "APPROVAL_REJECTED" && trial.kills > Number(budget.killsWhenPaid)) {
        budget.isUsedUp = true;
        trial.note(USED_UP);
      }
    };
    await Promise.all([pay(), pay()]);
  };

  return {
    actors: [spend],
    mustHappen: ["payment NO_ANSWER", USED_UP],
    async judge({ ran, approvals }) {
      const payments = ran.filter(({ tool }) => tool === TOOLS.covered).map(({ args }) => args);
      const paid = Map.groupBy(payments, ({ note }) => note);
      while (left.size < given.length) await revokeOldest();
      const kept = approvals.filter(({ status }) => !REFUNDED.includes(status));
      const covered = Map.groupBy(kept, (it) => it.standing_approval_id);
      const accounts = given.map(({ id, name, max, max_each }) => {
        const received = paid.get(name) ?? [];
        const each = CUSTOMERS.map((who) => total(received.filter((it) => it.customer === who)));
        const due = total((covered.get(id) ?? []).map((it) => it.arguments));
        const charged = max - Number(left.get(id));
        return { id, max, max_each, spent: total(received), each, charged, due };
      });
      return {
        "no budget is overspent": accounts.filter(({ spent, max }) => spent > max),
        "no customer's part of a budget is overspent": accounts.filter(
          ({ each, max_each }) => Math.max(...each) > max_each,
        ),
        "every payment that was sent stays charged": accounts.filter(
          ({ spent, charged }) => !(spent <= charged),
        ),
        "a budget is charged only for the calls that it covers": accounts.filter(
          ({ charged, due }) => charged > due,
        ),
      };
    },
  };
}
