// A day with many held calls, as an approver meets it.

import assert from "node:assert/strict";
import { test } from "node:test";
import { heldCall, inviteApprover, pending } from "./support/admin.js";
import { outcomeCode } from "./support/agent.js";
import { openBrowser } from "./support/browser.js";
import { acceptInvitation, assertSays, press, visit } from "./support/console.js";
import { submit } from "./support/forms.js";
import { inspect } from "./support/inspect.js";
import { until } from "./support/lifetime.js";
import { startBusiness } from "./support/shop.js";
import { LANGUAGES, wordsOf } from "./support/words.js";

/**
 * The business with so many refunds waiting, and an approver who has the queue open.
 * @param {import("node:test").TestContext} t
 * @param {number} refunds
 * @param {import("./support/words.js").Language} language
 * @param {import("playwright-core").BrowserContextOptions} [options]
 */
async function openQueue(t, refunds, language, options) {
  const business = await startBusiness(t);
  /** @param {number} number */
  const refund = (number) =>
    business.agent.call("shop__refund", { order: `ORD-${number}`, amount: 40, note: "Late" });
  for (let number = 1; number <= refunds; number++) await refund(number);
  const page = await openBrowser(t, business.url, options);
  const layla = await inviteApprover(business.admin);
  await acceptInvitation(page, layla.invite_url);
  await visit(page, "/approvals", language);
  return { ...business, refund, page, layla };
}

for (const language of LANGUAGES) {
  const say = wordsOf(language);

  test(`sixty like refunds take two clicks, and a later one is left (${language})`, async (t) => {
    const { admin, shop, refund, page } = await openQueue(t, 60, language);
    assert.equal(await page.locator("#queue .telling").last().innerText(), "order: ORD-60");

    await press(page.getByRole("link", { name: say("several-like", { count: 60 }) }));
    await inspect(page, `several-${language}`);
    await refund(61);
    await press(page.getByRole("button", { name: say("several-approve") }));

    await assertSays(page, say("done-several"));
    await until("sixty refunds", () => shop.calls.length === 60);
    assert.equal((await heldCall(admin)).arguments.order, "ORD-61");
  });

  test(`a correction leads to the next call, and one approval to those like it (${language})`, async (t) => {
    const phone = { viewport: { width: 360, height: 740 } };
    const { admin, shop, agent, refund, page } = await openQueue(t, 2, language, phone);
    const [first, second] = await pending(admin);
    const place = Object.keys(first.arguments).indexOf("amount");

    await visit(page, `/approvals/${first.id}`, language);
    await submit(page, `/approvals/${first.id}/correct`, { [`argument:${place}`]: "٢٠" });
    await assertSays(page, say("done-rejected-next"));
    assert.equal(new URL(page.url()).pathname, `/approvals/${second.id}`);
    const told = await agent.call("approval_wait", { approval_id: first.id });
    assert.deepEqual(Object(told._meta)["bawwab/outcome"].suggested_arguments, {
      ...first.arguments,
      amount: 20,
    });

    await press(page.getByRole("link", { name: say("approve-and-allow") }));
    await submit(page, "/approvals/standing/new", { "budget.max": "1" });
    await assertSays(page, say("done-approved-and-allowed"));
    await refund(3);
    await until("both refunds", () => shop.calls.length === 2);
    assert.equal(outcomeCode(await refund(4)), "APPROVAL_PENDING");
    await visit(page, "/approvals", language);
    await assertSays(page, say("over-budget"));
    await inspect(page, `over-budget-${language}`);

    await page.reload();
    await press(page.getByRole("link", { name: say("approve-and-allow") }));
    await assertSays(page, say("standing-adds-up"));
    await submit(page, "/approvals/standing/new", {});
    const negative = await agent.call("shop__refund", { order: "ORD-5", amount: -900 });
    assert.equal(outcomeCode(negative), "APPROVAL_PENDING");
  });
}

test("an open queue says when it is out of date, and closes for someone who is suspended", async (t) => {
  const say = wordsOf("en");
  const { admin, page, layla } = await openQueue(t, 1, "en");
  const notice = page.getByText(say("offline"));
  assert.equal(await notice.isVisible(), false);

  // Its requests hang, as they do when a network goes.
  await page.route("**/approvals**", () => {});
  await notice.waitFor();
  await page.unrouteAll({ behavior: "ignoreErrors" });
  await notice.waitFor({ state: "hidden" });

  await admin.patch(`/v1/users/${layla.id}`, { status: "suspended" });
  await page.waitForURL(({ pathname }) => pathname === "/sign-in");
  assert.doesNotMatch(await page.content(), /ORD-1/);
});
