import assert from "node:assert/strict";
import { test } from "node:test";
import { outcomeCode } from "./support/agent.js";
import { assertSays, openAsAdmin, press, visit } from "./support/console.js";
import { submit, tryFirst } from "./support/forms.js";
import { startBusiness } from "./support/shop.js";
import { wordsOf } from "./support/words.js";

const say = wordsOf("en");

test("an admin finds a call by a value, and tries a grant on the past before saving", async (t) => {
  const { url, admin, shop, agent, agentId } = await startBusiness(t);
  for (const order of ["4410", "4411", "44110"]) await agent.call("shop__lookup", { order });
  const page = await openAsAdmin(t, { url, admin });

  await press(page.getByRole("navigation").getByRole("link", { name: say("calls"), exact: true }));
  const calls = page.locator('tbody a[href^="/calls/"]');
  assert.equal(await calls.count(), 3);
  await page.getByLabel(say("calls-search")).fill("4411");
  await press(page.getByRole("button", { name: say("calls-find") }));
  assert.equal(await calls.count(), 1);
  await press(calls);
  for (const text of ["Assistant", "shop.*", '"4411"', "Did lookup."]) await assertSays(page, text);

  const grants = await admin.list("/v1/tool-grants");
  const typed = { subject: agentId, tool_pattern: "shop.lookup", effect: "deny" };
  await visit(page, "/tools?tab=grants", "en");
  await tryFirst(page, "/grants", typed);
  const form = page.locator('form[action="/grants"]');
  assert.deepEqual(await form.locator(".simulation dl > div > *").allInnerTexts(), [
    ...[say("simulation-refused"), "3", say("simulation-held"), "0"],
    ...[say("simulation-allowed"), "0", say("ruling-undecidable"), "0"],
  ]);
  await assertSays(page, say("simulation-not-saved"));
  assert.deepEqual(await admin.list("/v1/tool-grants"), grants);
  assert.equal(shop.calls.length, 3);
  for (const [name, value] of Object.entries(typed)) {
    assert.equal(await form.locator(`[name=${name}]`).inputValue(), value);
  }

  await submit(page, "/grants");
  assert.equal(outcomeCode(await agent.call("shop__lookup", { order: "4411" })), "NOT_GRANTED");
});
