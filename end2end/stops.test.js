import assert from "node:assert/strict";
import { test } from "node:test";
import { approve, pending } from "./support/admin.js";
import { outcomeCode } from "./support/agent.js";
import { assertSays, openAsAdmin, press, visit } from "./support/console.js";
import { submit } from "./support/forms.js";
import { inspect } from "./support/inspect.js";
import { until } from "./support/lifetime.js";
import { startBusiness } from "./support/shop.js";
import { LANGUAGES, wordsOf } from "./support/words.js";

for (const language of LANGUAGES) {
  const say = wordsOf(language);

  test(`an admin stops an agent, and chooses which approved call runs (${language})`, async (t) => {
    const { url, admin, shop, agent, agentId } = await startBusiness(t);
    const page = await openAsAdmin(t, { url, admin });
    const banner = page.getByText(say("stop-banner"));
    for (const amount of [1, 2]) await agent.call("shop__refund", { amount });
    const calls = await pending(admin);

    await visit(page, `/agents/${agentId}`, language);
    assert.equal(await banner.count(), 0);
    await press(page.getByRole("link", { name: say("stop-calls") }));
    await submit(page, "/stops", { reason: "It refunds every order." });
    const [stop] = await admin.list("/v1/stops");
    assert.equal(stop.agent_id, agentId);
    assert.equal(outcomeCode(await agent.call("shop__lookup")), "STOPPED");

    for (const call of calls) await approve(admin, call);
    await visit(page, `/approvals/${calls[0].id}`, language);
    await inspect(page, "stopped-call");
    await press(page.getByRole("link", { name: say("stop-banner-link") }));
    await assertSays(page, "It refunds every order.");
    await inspect(page, "stop-in-force");
    assert.deepEqual(shop.calls, []);

    await submit(page, `/stops/${stop.id}/lift`, { run: [calls[0].id] });
    assert.equal(await banner.count(), 0);
    await until("the chosen call", () => shop.calls.length);
    assert.deepEqual(shop.calls, [{ name: "refund", arguments: calls[0].arguments }]);
    assert.deepEqual(
      (await pending(admin)).map(({ id }) => id),
      [calls[1].id],
    );
  });
}

test("the banner reaches an open page without a reload", async (t) => {
  const { url, admin } = await startBusiness(t);
  const page = await openAsAdmin(t, { url, admin });
  const banner = page.getByText(wordsOf("en")("stop-banner"));
  await visit(page, "/tools", "en");

  const { id } = await admin.post("/v1/stops", { reason: "A key has leaked." });
  await banner.waitFor();
  await admin.delete(`/v1/stops/${id}`);
  await banner.waitFor({ state: "detached" });
});
