// A form sends what was typed, and saves what it shows.

import assert from "node:assert/strict";
import { test } from "node:test";
import { createAgent } from "./support/admin.js";
import { assertSays, openAsAdmin, press, visit } from "./support/console.js";
import { submit, submitRefused } from "./support/forms.js";
import { listen } from "./support/http.js";
import { until } from "./support/lifetime.js";
import { startBusiness } from "./support/shop.js";
import { wordsOf } from "./support/words.js";
import { sendEvent } from "./support/workflows.js";

const say = wordsOf("en");

test("a form does what it shows", async (t) => {
  const { url, admin, shop, connectorId, agentId } = await startBusiness(t);
  const page = await openAsAdmin(t, { url, admin });
  const playground = `/agents/${agentId}/playground`;
  const chooseAnother = () => press(page.getByRole("link", { name: say("choose-another") }));

  await t.test("the Playground keeps line breaks", async () => {
    const order = "update orders set total = 0 -- refund\nwhere id = 3";
    await visit(page, `${playground}?tool=shop.lookup`, "en");
    await submit(page, `${playground}/call`, { "/arguments/order": order });
    assert.deepEqual(shop.calls, [{ name: "lookup", arguments: { order } }]);
  });

  await t.test("the Playground never shows one tool and calls another", async () => {
    await visit(page, `${playground}?tool=shop.lookup`, "en");
    assert.equal(await page.locator("select[name=tool]").count(), 0);
    await chooseAnother();
    assert.equal(await page.locator(`form[action="${playground}/call"]`).count(), 0);
    await submit(page, playground, { tool: "shop.refund" });
    await submit(page, `${playground}/call`);
    const [{ tool, requested_by }] = await admin.list("/v1/approvals");
    assert.deepEqual([tool, requested_by.email], ["shop.refund", "admin@example.com"]);
  });

  await t.test("the Playground names a tool that does not exist", async () => {
    await visit(page, `${playground}?tool=shop.nope`, "en");
    assert.equal(await page.locator(".empty code").textContent(), "shop.nope");
    assert.equal(await page.locator("select[name=tool]").count(), 1);
  });

  await t.test("Hire takes the agent that it shows, and a scope that is only typed", async () => {
    const connector = `/v1/mcp-servers/${connectorId}`;
    await admin.post(`${connector}/lifecycle`, { action: "rework" });
    await admin.patch(connector, { scope: { arguments: ["order"] } });
    for (const action of ["submit", "approve"])
      await admin.post(`${connector}/lifecycle`, { action });
    const other = await createAgent(admin, { grants: ["shop.*"] });
    const project = `/projects/${(await admin.post("/v1/projects", { name: "Returns" })).id}`;

    await visit(page, `${project}/hire?agent_id=${agentId}`, "en");
    assert.equal(await page.locator("select[name=agent_id]").count(), 0);
    await chooseAnother();
    await submit(page, `${project}/hire`, { agent_id: other.id });
    await submit(page, `${project}/hire/${other.id}`, {
      "given:shop": false,
      "scope:shop": "ORD-7",
    });
    const [{ agent_id, connectors }] = await admin.list(`/v1${project}/engagements`);
    assert.deepEqual([agent_id, connectors[0].scope], [other.id, ["ORD-7"]]);
  });

  await t.test("a rule with no pattern is an error, and goes only when it is ticked", async () => {
    const rules = async () => (await admin.get("/v1/settings")).hitl_rules;
    await visit(page, "/admin?tab=settings", "en");
    const why = await submitRefused(page, "/admin/settings", { "hitl_rules[0].action": "block" });
    assert.ok(why.includes(say("flaw-required")), why);
    await submit(page, "/admin/settings", { "hitl_rules[0].tool_pattern": "shop.erase" });
    await submitRefused(page, "/admin/settings", { "hitl_rules[0].tool_pattern": "" });
    assert.equal((await rules())[0].action, "block");
    await submit(page, "/admin/settings", { "hitl_rules[0].remove": true });
    assert.deepEqual(await rules(), []);
  });

  await t.test("a new user name keeps its password", async (t) => {
    /** @type {string | undefined} */
    let heard;
    const base_url = await listen(t, async (incoming, outgoing) => {
      heard = incoming.headers.authorization;
      outgoing.end();
    });
    const secret = { kind: "basic", credentials: { username: "old", password: "the-password" } };
    const { id } = await admin.post("/v1/http-credentials", { name: "Till", base_url, ...secret });
    await visit(page, "/workflows?tab=credentials", "en");
    await submit(page, `/workflows/credentials/${id}`, { username: "new" });

    const http_request = { http_credential_id: id, method: "GET", path: "/" };
    const nodes = [{ name: "ask", action: { http_request } }];
    const workflow = await admin.post("/v1/workflows", { name: "Ask", agent_id: agentId, nodes });
    await sendEvent(await admin.post("/v1/triggers", { name: "Go", workflow_id: workflow.id }), {});
    assert.equal(await until("the request", () => heard), `Basic ${btoa("new:the-password")}`);
  });

  await t.test("a deny names the agents that escape it", async () => {
    await visit(page, "/tools?tab=grants", "en");
    await submit(page, "/grants", {
      subject: "tenant",
      tool_pattern: "shop.refund",
      effect: "deny",
    });
    await assertSays(page, say("done-but-escaped"));
    await assertSays(page, say("grant-escaped", { agents: "Assistant" }));
  });
});
