import assert from "node:assert/strict";
import { test } from "node:test";
import { connectAgent, outcomeCode } from "./support/agent.js";
import { assertSays, openAsAdmin, press, visit } from "./support/console.js";
import { mainButton, submit, submitRefused } from "./support/forms.js";
import { startBusiness } from "./support/shop.js";
import { LANGUAGES, wordsOf } from "./support/words.js";

for (const language of LANGUAGES) {
  const say = wordsOf(language);

  test(`an agent is hired for one order, and let go (${language})`, async (t) => {
    const business = await startBusiness(t);
    const { admin, connectorId, agentId, shop } = business;
    const connector = `/v1/mcp-servers/${connectorId}`;
    const page = await openAsAdmin(t, business, { javaScriptEnabled: false });
    await admin.post(`${connector}/lifecycle`, { action: "rework" });
    await visit(page, "/tools/shop?tab=scope", language);
    await submit(page, `/connectors/${connectorId}/scope`, { arguments: "order" });
    await activate(admin, connector);

    await visit(page, "/projects", language);
    await submit(page, "/projects/create", { name: "Returns" });
    const [project] = await admin.list("/v1/projects");
    const path = `/projects/${project.id}`;
    await press(page.getByRole("link", { name: say("hire") }));
    await submit(page, `${path}/hire`, { agent_id: agentId });
    const hire = `${path}/hire/${agentId}`;
    const why = await submitRefused(page, hire, { "given:shop": true, "scope:shop": "ORD-*" });
    assert.ok(why.includes(say("field-scope")), why);
    await submit(page, hire, { "scope:shop": "ORD-7" });
    await assertSays(page, say("done-hired"));

    await visit(page, `/agents/${agentId}?tab=tokens`, language);
    await submit(page, `/agents/${agentId}/tokens`, { project_id: project.id });
    const token = await page.locator(".notice .copyable pre").innerText();
    const agent = await connectAgent(t, `${business.url}/mcp`, token);
    assert.equal(outcomeCode(await agent.call("shop__lookup", { order: "ORD-8" })), "OUT_OF_SCOPE");
    await agent.call("shop__lookup", { order: "ORD-7" });
    assert.deepEqual(shop.calls, [{ name: "lookup", arguments: { order: "ORD-7" } }]);

    const [engagement] = await admin.list(`/v1${path}/engagements`);
    await visit(page, path, language);
    await submit(page, `${path}/engagements/${engagement.id}/end`);
    await assert.rejects(agent.toolNames());
  });

  test(`a scope question is answered from what the system lists (${language})`, async (t) => {
    const business = await startBusiness(t);
    const { admin, connectorId, agentId, shop } = business;
    const connector = `/v1/mcp-servers/${connectorId}`;
    await admin.post(`${connector}/lifecycle`, { action: "rework" });
    const discovery = { tool: "lookup", path: "orders" };
    await admin.patch(connector, { scope: { arguments: ["order"], discovery } });
    await activate(admin, connector);
    const orders = Array.from({ length: 300 }, (_, number) => `ORD-${number}`);
    shop.answer = () => ({ content: [{ type: "text", text: JSON.stringify({ orders }) }] });
    const { id: project_id } = await admin.post("/v1/projects", { name: "Returns" });
    const engagement = { agent_id: agentId, connectors: [{ slug: "shop" }] };
    await admin.post(`/v1/projects/${project_id}/engagements`, engagement);
    const { token } = await admin.post(`/v1/agents/${agentId}/tokens`, { project_id });
    const agent = await connectAgent(t, `${business.url}/mcp`, token);
    const refused = await agent.call("shop__lookup", { order: "ORD-666" });
    assert.equal(outcomeCode(refused), "SCOPE_LOCKED");

    const page = await openAsAdmin(t, business);
    await visit(page, "/", language);
    await press(page.getByRole("link", { name: say("question-waits") }));
    assert.equal(await page.locator("nav [data-waiting]").innerText(), "1");
    await press(page.locator("a[href^='/approvals/questions/']"));
    assert.ok(!(await page.content()).includes("ORD-666"));
    await page.locator("[name=scope][value=ORD-8]").check();
    await assertSays(page, say("question-more-options"));
    await page.locator("[name=other]").fill("Typed");
    await page.locator("[name=q]").fill("299");
    await press(page.locator("[name=search]"));
    await page.locator("[name=scope][value=ORD-299]").check();
    await press(mainButton(page.locator("main form")));
    const [answered] = await admin.list("/v1/scope-questions?status=answered");
    assert.deepEqual(answered.scope.toSorted(), ["ORD-299", "ORD-8", "Typed"]);
    await assertSays(page, say("question-answered"));

    assert.equal(await page.locator("nav [data-waiting]").count(), 0);
    assert.equal(outcomeCode(await agent.call("shop__lookup", { order: "ORD-8" })), undefined);
    assert.equal(outcomeCode(await agent.call("shop__lookup", { order: "ORD-7" })), "OUT_OF_SCOPE");
  });
}

/**
 * @param {import("./support/admin.js").Admin} admin
 * @param {string} connector The path of a draft.
 */
async function activate(admin, connector) {
  await admin.post(`${connector}/lifecycle`, { action: "submit" });
  await admin.post(`${connector}/lifecycle`, { action: "approve" });
}
