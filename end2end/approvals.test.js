import assert from "node:assert/strict";
import { test } from "node:test";
import { heldCall, inviteApprover } from "./support/admin.js";
import { outcomeCode } from "./support/agent.js";
import { openBrowser } from "./support/browser.js";
import { acceptInvitation, approve, assertSays, press, visit } from "./support/console.js";
import { until } from "./support/lifetime.js";
import { startBusiness } from "./support/shop.js";
import { LANGUAGES, wordsOf } from "./support/words.js";

/** @import { BrowserContextOptions, Page } from "playwright-core" */

const REFUND = { order: "ORD-7", amount: 120, card: "4111 1111 1111 1111" };

for (const language of LANGUAGES) {
  const say = wordsOf(language);

  test(`two approvers decide one call (${language})`, async (t) => {
    const { url, admin, shop, agent } = await startBusiness(t);
    await admin.post("/v1/approval-policies", { tool_pattern: "shop.refund", min_approvers: 2 });
    assert.equal(outcomeCode(await agent.call("shop__refund", REFUND)), "APPROVAL_PENDING");
    const path = `/approvals/${(await heldCall(admin)).id}`;
    /** @type {(email: string, options: BrowserContextOptions) => Promise<Page>} */
    const arrive = async (email, options) => {
      const page = await openBrowser(t, url, options);
      await acceptInvitation(page, (await inviteApprover(admin, email)).invite_url);
      await visit(page, path, language);
      return page;
    };
    const layla = await arrive("layla@example.com", {});
    const omar = await arrive("omar@example.com", { viewport: { width: 360, height: 740 } });

    // The card is redacted until she asks, and her asking is on the record.
    await assertSays(layla, say("approval-title", { agent: "Assistant", tool: "refund" }));
    await assertSays(layla, say("decisions", { given: 0, needed: 2 }));
    assert.ok(!(await layla.content()).includes(REFUND.card));
    await layla.locator("[name=comment]").fill("Half typed");
    await press(layla.getByRole("button", { name: say("reveal") }));
    await assertSays(layla, REFUND.card);
    assert.equal(await layla.locator("[name=comment]").inputValue(), "Half typed");
    const reveals = await admin.list("/v1/audit-log?action=approval.reveal");
    assert.deepEqual(
      reveals.map(({ actor }) => actor.email),
      ["layla@example.com"],
    );

    // Had Enter decided, the comment on her decision would be the unfinished one.
    await layla.locator("[name=comment]").fill("Unfinished");
    await layla.keyboard.press("Enter");
    await approve(layla, "The photo shows it");
    await assertSays(layla, say("you-have-decided"));
    assert.equal(await layla.locator("[name=decision]").count(), 0);
    assert.equal((await heldCall(admin)).approvals_needed, 1);
    assert.deepEqual(shop.calls, []);

    // Her decision reaches his phone by itself, and what she revealed does not.
    await omar.getByText("The photo shows it").waitFor();
    await assertSays(omar, say("decisions", { given: 1, needed: 2 }));
    assert.ok(!(await omar.content()).includes(REFUND.card));
    await approve(omar, "Agreed");

    for (const page of [omar, layla]) {
      await page.locator("[data-status=succeeded]").waitFor();
      await assertSays(page, "Did refund.");
    }
    assert.deepEqual(shop.calls, [{ name: "refund", arguments: REFUND }]);
    /** @type {{decisions: {email: string, comment: string}[]}} */
    const { decisions } = await admin.get(`/v1${path}`);
    assert.deepEqual(
      decisions.map(({ email, comment }) => [email, comment]),
      [
        ["layla@example.com", "The photo shows it"],
        ["omar@example.com", "Agreed"],
      ],
    );
  });

  test(`rejecting and approving work with JavaScript off (${language})`, async (t) => {
    const { url, admin, shop, agent } = await startBusiness(t);
    const page = await openBrowser(t, url, { javaScriptEnabled: false });
    await acceptInvitation(page, (await inviteApprover(admin)).invite_url);

    await agent.call("shop__refund", { amount: 9000 });
    await visit(page, "/approvals", language);
    await press(page.locator("[name=decision][value=reject]"));
    await assertSays(page, say("APPROVAL_REJECTED"));

    await agent.call("shop__refund", REFUND);
    const path = `/approvals/${(await heldCall(admin)).id}`;
    await visit(page, path, language);
    await approve(page, "Checked with the customer");
    await until("the outcome", async () => {
      await visit(page, path, language);
      return page.locator("[data-status=succeeded]").isVisible();
    });
    assert.deepEqual(shop.calls, [{ name: "refund", arguments: REFUND }]);
  });
}
