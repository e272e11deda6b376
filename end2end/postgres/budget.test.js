// "Refunds under 100 need nobody, up to 500 a day for each customer, and over 100 need finance."

import assert from "node:assert/strict";
import { test } from "node:test";
import { connectServer, createAgent } from "../support/admin.js";
import { newCluster } from "../support/cluster.js";
import { assertSays, openAsAdmin, press, visit } from "../support/console.js";
import { fill, submit } from "../support/forms.js";
import { until } from "../support/lifetime.js";
import { ask, bearer } from "../support/rest.js";
import { startShop } from "../support/shop.js";
import { wordsOf } from "../support/words.js";

/** @import { Page } from "playwright-core" */

const CALLS = 200;
const CALLERS = 16;
const AMOUNT = 20;
const CUSTOMERS = ["amal", "badr", "dana", "fahd", "hind"];
const KILLS_AT = [40, 110];
const TAKEOVER_MS = 45_000;
const say = wordsOf("ar");

test("a refund rule that is set up in Arabic holds under racing calls and kills", async (t) => {
  const shop = await startShop(t);
  const { url, instances, found } = await newCluster(t);
  const pair = instances.slice(0, 2);
  const servers = await Promise.all(pair.map((it) => it.start()));
  const admin = (await found())();
  await connectServer(admin, { slug: "shop", ...shop });
  const { id, token } = await createAgent(admin, { grants: ["shop.*"], hold_seconds: 0 });
  await admin.post("/v1/users", { email: "mona@example.com", roles: ["finance"] });
  const page = await openAsAdmin(t, { url, admin });
  await setUpRule(page, id);
  /** @type {(at: string, values: object) => ReturnType<typeof ask>} */
  const refund = (at, values) =>
    ask(`${at}/v1/tool-calls`, bearer(token), { tool: "shop.refund", arguments: values });

  const large = await refund(url, { amount: 101, customer: "amal" });
  const { requirements } = await admin.get(`/v1/approvals/${large.body.approval_id}`);
  assert.ok(JSON.stringify(requirements).includes('"role":"finance"'));

  let next = 0;
  const restarts = KILLS_AT.map(async (at, which) => {
    await until("the moment to kill", () => next >= at, TAKEOVER_MS, 1);
    await servers[which].stop("SIGKILL");
    servers[which] = await pair[which].start();
  });
  const caller = async () => {
    while (next < CALLS) {
      const order = next++;
      const values = {
        order: `ORD-${order}`,
        amount: AMOUNT,
        customer: CUSTOMERS[order % CUSTOMERS.length],
      };
      // As an agent does, it sends the same call again when its connection breaks.
      let tries = order;
      await until(
        "an answer",
        () => refund(pair[tries++ % 2].url, values).catch(() => null),
        TAKEOVER_MS,
      );
    }
  };
  await Promise.all([...restarts, ...Array.from({ length: CALLERS }, caller)]);

  const covered = await until(
    "every covered call to end",
    async () => {
      const all = (await admin.listAll("/v1/approvals")).filter((it) => it.standing_approval_id);
      return all.every(({ status }) => status !== "approved" && status !== "running") && all;
    },
    TAKEOVER_MS,
    1000,
  );
  assert.ok(covered);
  const sent = shop.calls.map((it) => Object(it.arguments));
  assert.equal(new Set(sent.map(({ order }) => order)).size, sent.length);
  const orders = covered.map((it) => it.arguments.order);
  assert.deepEqual(
    sent.filter(({ order }) => !orders.includes(order)),
    [],
  );
  for (const customer of CUSTOMERS) {
    assert.equal(covered.filter((it) => it.arguments.customer === customer).length * AMOUNT, 500);
  }
  const succeeded = covered.filter(({ status }) => status === "succeeded").length;
  t.diagnostic(`${covered.length} covered, ${sent.length} sent, ${succeeded} known to have run`);
  assert.ok(succeeded <= sent.length && succeeded > 0);

  await visit(page, "/approvals/standing", "ar");
  await assertSays(page, say("standing-left", { left: "2500", max: "5000" }));
});

/**
 * @param {Page} page
 * @param {string} agent
 */
async function setUpRule(page, agent) {
  const addCondition = () => press(page.getByRole("button", { name: say("condition-add") }));
  /** @param {string} op */
  const amountIs = (op) => ({
    "when[0].argument": "amount",
    "when[0].op": op,
    "when[0].value": "١٠٠",
  });

  await visit(page, "/tools?tab=policies", "ar");
  await fill(page, "/policies", { subject: agent, tool_pattern: "shop.refund" });
  await addCondition();
  await submit(page, "/policies", { ...amountIs(">"), approver_role: "finance" });
  await assertSays(page, `amount ${say("operator-greater")} 100`);

  await visit(page, "/approvals/standing/new?tool=shop.refund", "ar");
  await addCondition();
  await submit(page, "/approvals/standing/new", {
    subject: agent,
    ...amountIs("<"),
    "budget.sum": "amount",
    "budget.max": "٥٠٠٠",
    "budget.period_seconds": "86400",
    "budget.per": "customer",
    "budget.max_each": "٥٠٠",
  });
  await assertSays(page, say("standing-status-active"));
}
