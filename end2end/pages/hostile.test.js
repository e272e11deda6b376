import assert from "node:assert/strict";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import {
  connectServer,
  createAgent,
  createAgentForPeople,
  giveStanding,
  heldCall,
} from "../support/admin.js";
import { startBawwab, startFresh } from "../support/bawwab.js";
import { openBrowser } from "../support/browser.js";
import { PASSWORD, leaveBy, openAsAdmin, press, visit } from "../support/console.js";
import { fill, mainButton, submit, submitRefused, tryFirst } from "../support/forms.js";
import { COMMENT, FLOOD, MARKUP, NAME, assertHarmless, assertLegible } from "../support/hostile.js";
import { listen } from "../support/http.js";
import { until } from "../support/lifetime.js";
import { everyPage } from "../support/pages.js";
import { startProvider } from "../support/provider.js";
import { restClient } from "../support/rest.js";
import { startShop } from "../support/shop.js";
import { LANGUAGES, wordsOf } from "../support/words.js";
import { createWorkflow } from "../support/workflows.js";

/** @import { TestContext } from "node:test" */
/** @import { Page } from "playwright-core" */

// The pages whose content has nobody else's text.
const UNTOUCHED = [
  "tools-catalog",
  "wizard-import",
  "wizard-connect",
  "wizard-database",
  "wizard-remote-agent",
  "wizard-catalog",
  "answered-questions",
  "call-log",
];

for (const language of LANGUAGES) {
  const say = wordsOf(language);

  test(`hostile text stays harmless and legible on every page (${language})`, async (t) => {
    const { url, admin, things, settled } = await startHostileTenant(t);
    const page = await openAsAdmin(t, { url, admin });
    const pages = everyPage(things);
    /** @type {(name: string, address: string, act?: () => Promise<unknown>) => Promise<void>} */
    const check = (name, address, act) =>
      t.test(name, async () => {
        await visit(page, address, language);
        await act?.();
        await assertHarmless(page, name);
        if (!UNTOUCHED.includes(name)) assertLegible(await wordsAndValues(page));
      });

    for (const [name, address] of Object.entries(pages)) await check(name, address);
    await check("result", `/approvals/${settled}`);
    await check("server-error", "/tools/broken?tab=connections");
    await check("title", pages.node, async () => assertLegible(await page.title()));
    await check("revealed", pages.approval, () =>
      press(page.getByRole("button", { name: say("reveal") })),
    );
    await check("confirmation", pages["agent-settings"], () =>
      fill(page, `/agents/${things.agent}/delete`),
    );
    await check("new-key", pages["admin-keys"], () => submit(page, "/admin/keys", { name: NAME }));
    await check("playground-result", `${pages.playground}?tool=shop.lookup`, () =>
      submit(page, `${pages.playground}/call`, { "/arguments/order": FLOOD }),
    );
    await check("search", `${pages["agent-systems"]}&tool=${encodeURIComponent(FLOOD)}`);
    await check("simulation", pages["tools-grants"], () =>
      tryFirst(page, "/grants", { subject: things.agent, tool_pattern: "*", effect: "deny" }),
    );
    await check("new-agent-summary", pages["wizard-grant"], async () => {
      await fill(page, "/tools/connect/grant", { new_agent: `${NAME.slice(0, 190)}Newcomer` });
      await page.locator("#summary").getByText("Newcomer").waitFor();
    });

    const [connection] = await admin.list(`/v1/connections?mcp_server_id=${things.connectorId}`);
    const [broken] = await admin.list("/v1/mcp-servers?slug=broken");
    const [agent, node] = [`/agents/${things.agent}`, pages.node];
    for (const [address, action] of [
      [pages.approval, `${pages.approval}/decide`],
      [pages["tools-grants"], "/grants"],
      [pages["tools-policies"], "/policies"],
      [pages.stops, "/stops"],
      [pages["connector-connections"], `/connections/${connection.id}`],
      ["/tools/broken?tab=settings", `/connectors/${broken.id}/settings`],
      [pages.limits, "/tools/shop/limits"],
      [pages["wizard-connect"], "/tools/connect/verify"],
      [pages["wizard-grant"], "/tools/connect/grant"],
      [pages["new-agent"], "/agents/new"],
      [pages["new-node"], "/agents/nodes/new"],
      [node, `${node}/rules`],
      [pages["agent-manifest"], `${agent}/manifest`],
      [pages["agent-settings"], `${agent}/settings`],
      [pages["playground-tool"], `${agent}/playground/call`],
      [pages["admin-credentials"], "/admin/secrets"],
      [pages["admin-users"], "/admin/users"],
      [pages["admin-sign-on"], "/admin/sign-on"],
      [pages["admin-keys"], "/admin/keys"],
      [pages["admin-webhooks"], "/admin/webhooks"],
      [pages["admin-streams"], "/admin/streams"],
      [pages["admin-settings"], "/admin/settings"],
    ]) {
      await t.test(`${action.replace(/\w+_[0-9a-f]{32}/, "…")} refuses a flood`, async () => {
        await visit(page, address, language);
        await assertFloodRefused(page, action);
      });
    }
  });

  test(`a stranger's hostile text is refused (${language})`, async (t) => {
    const { url, setupUrl } = await startFresh(t);
    const page = await openBrowser(t, url);
    const setup = new URL(setupUrl).pathname;

    await visit(page, setup, language);
    const founder = { tenant: FLOOD, name: NAME, email: "admin@example.com", password: PASSWORD };
    const summary = await submitRefused(page, setup, founder);
    assert.ok(summary.includes(`${say("field-tenant")}: ${say("flaw-too_long")}`), summary);
    await assertHarmless(page, "setup");

    await visit(page, `/sign-in?next=/${encodeURIComponent(NAME)}`, language);
    await submitRefused(page, "/sign-in", { email: NAME, password: FLOOD });
    await assertHarmless(page, "sign-in");
  });
}

/**
 * Floods each field of a form. It must come back as it was typed, with a link to what is wrong.
 * @param {Page} page
 * @param {string} action
 */
async function assertFloodRefused(page, action) {
  const form = await fill(page, action);
  // A field for a secret always comes back empty.
  const fields = await form
    .locator("textarea:not(.masked):visible, [type=text]:visible, [type=email]:visible")
    .all();
  for (const field of fields) await field.fill(FLOOD);
  assert.equal(await leaveBy(mainButton(form)), 422);

  for (const field of fields)
    assert.ok((await field.inputValue()) === FLOOD, `${field} was changed`);
  const summary = page.getByRole("alert");
  const links = await summary.getByRole("link").all();
  assert.ok(links.length > 0, `The summary links to no field: ${await summary.innerText()}`);
  for (const link of links) {
    assert.ok(await form.locator(`${await link.getAttribute("href")}`).isVisible());
  }
  await assertHarmless(page, `refused${action.replaceAll("/", "-")}`);
}

/**
 * What can be read in the page's content, its fields included.
 * @param {Page} page
 */
async function wordsAndValues(page) {
  const main = page.locator("main");
  const values = await main
    .locator("[type=text]")
    .evaluateAll((all) => all.map((it) => it.getAttribute("value")?.replace("\u202e", "U+202E")));
  return [await main.textContent(), ...values].join("\n");
}

/**
 * A tenant where each user, agent and server has said the worst that Bawwab accepts.
 * @param {TestContext} t
 */
async function startHostileTenant(t) {
  const { url, admin } = await startBawwab(t);
  const { user } = await admin.get("/v1/session");
  await admin.patch("/v1/settings", { name: NAME });
  await admin.patch(`/v1/users/${user.id}`, { name: NAME });
  await admin.post("/v1/users", {
    email: `"\u202e${"w".repeat(230)}@example.com`,
    name: NAME,
    roles: [],
  });
  await admin.post("/v1/api-keys", { name: NAME });
  await admin.post("/v1/oauth-clients", { name: NAME });
  const node = await admin.post("/v1/org-nodes", { kind: "department", name: NAME });
  const { issuer } = await startProvider(t, () => "nobody", {});
  const group_roles = [{ group: NAME, roles: ["admin"] }];
  await admin.put("/v1/sign-on", { issuer, client_id: NAME, client_secret: NAME, group_roles });

  // A system that fails, and says why.
  const failing = await listen(t, async (incoming, outgoing) => {
    const { id } = Object(await json(incoming));
    const answer = { jsonrpc: "2.0", id, error: { code: -32000, message: FLOOD } };
    outgoing.writeHead(id === undefined ? 500 : 200, { "content-type": "application/json" });
    outgoing.end(JSON.stringify(answer));
  });
  const endpoint = `${failing}/${NAME}`;
  const broken = await admin.post("/v1/mcp-servers", {
    slug: "broken",
    name: NAME,
    endpoint,
    auth_kind: "none",
  });
  await admin.post(`/v1/mcp-servers/${broken.id}/test`);
  const events = ["approval.requested"];
  const webhook = await admin.post("/v1/webhooks", { name: NAME, url: failing, events });
  await admin.post("/v1/streams", { name: NAME, url: failing });

  const shop = await startShop(t);
  const text = { type: "string", title: FLOOD, description: FLOOD, default: FLOOD };
  const properties = {
    [FLOOD]: text,
    choice: { enum: [NAME, FLOOD] },
    amount: { type: "number" },
    card: { type: "string", writeOnly: true },
  };
  /** @type {import("../support/shop.js").Tools[string]} */
  const definition = {
    title: FLOOD,
    description: FLOOD,
    inputSchema: { type: "object", properties },
  };
  shop.tools = { ...shop.tools, [NAME]: definition };
  // Its name has an invisible character, for which blocking is suggested.
  const policies = { [NAME]: "approve" };
  const connectorId = await connectServer(admin, { slug: "shop", ...shop, policies });
  const connector = `/v1/mcp-servers/${connectorId}`;
  const headers = { "x-note": MARKUP.padEnd(1000, "W") };
  await admin.post(`${connector}/lifecycle`, { action: "rework", comment: COMMENT });
  await admin.patch(connector, { name: NAME, headers });
  for (const action of ["submit", "approve"])
    await admin.post(`${connector}/lifecycle`, { action });
  const [connection] = await admin.list(`/v1/connections?mcp_server_id=${connectorId}`);
  await admin.patch(`/v1/connections/${connection.id}`, { label: NAME });

  await createAgentForPeople(admin, "shop.*");
  const { id: agent, token } = await createAgent(admin, { grants: ["shop.*"], hold_seconds: 0 });
  await admin.patch(`/v1/agents/${agent}`, { name: NAME, node_id: node.id });
  const tool_pattern = `shop.${NAME}`;
  await admin.post("/v1/tool-grants", { node_id: node.id, tool_pattern, effect: "allow" });
  await admin.post("/v1/approval-policies", { node_id: node.id, tool_pattern });
  const hitl = { default: "auto", rules: [{ tool_pattern, action: "require_approval" }] };
  const asked = { allow: ["*", tool_pattern], builtin: ["run.note"] };
  await admin.put(`/v1/agents/${agent}/manifest`, { tools: asked, hitl });
  await admin.post(`/v1/agents/${agent}/publish`);

  // Calls that are refused, that fail, that are approved and that wait.
  const caller = restClient(url, (await admin.get("/v1/session")).tenant_id, token);
  const hold = (/** @type {number} */ amount) =>
    caller.post("/v1/tool-calls", {
      tool: tool_pattern,
      arguments: { [FLOOD]: FLOOD, choice: NAME, amount, card: `${NAME}.` },
      reason: COMMENT,
    });
  /** @type {(tool: string, values: object) => Promise<unknown>} */
  const call = (tool, values) => caller.post("/v1/tool-calls", { tool, arguments: values });
  await call("run.note", { text: COMMENT });
  await assert.rejects(call(FLOOD, { [NAME]: FLOOD }), /NOT_GRANTED/);
  // Often enough to make a suggestion.
  for (let count = 0; count < 5; count++)
    await assert.rejects(call("shop.refund", { amount: FLOOD }), /INVALID_ARGUMENTS/);
  shop.answer = () => assert.fail(FLOOD);
  await assert.rejects(call("shop.lookup", {}), /UPSTREAM_ERROR/);
  shop.answer = () => ({ content: [{ type: "text", text: FLOOD }] });
  await hold(1);
  const settled = (await heldCall(admin)).id;
  await admin.post(`/v1/approvals/${settled}/decisions`, { decision: "approve", comment: COMMENT });
  await until("the outcome", async () => (await admin.get(`/v1/approvals/${settled}`)).result);
  await hold(2);
  const { id: approval, run_id: run } = await heldCall(admin);

  // A project in which the agent meets a locked connector.
  const desk = await startShop(t);
  const scope = { arguments: ["order"], hint: NAME, discovery: { tool: "lookup", path: "orders" } };
  await connectServer(admin, { slug: "desk", ...desk, scope });
  desk.answer = () => ({ content: [{ type: "text", text: JSON.stringify({ orders: [NAME] }) }] });
  await admin.post("/v1/tool-grants", { agent_id: agent, tool_pattern: "desk.*", effect: "allow" });
  const hired = { agent_id: agent, connectors: [{ slug: "desk" }] };
  const { id: project_id } = await admin.post("/v1/projects", { name: NAME });
  await admin.post(`/v1/projects/${project_id}/engagements`, hired);
  const opened = await admin.post("/v1/runs", { agent_id: agent, project_id });
  const worker = restClient(url, (await admin.get("/v1/session")).tenant_id, opened.token);
  await worker.post("/v1/tool-calls", { tool: "scope.request", arguments: { connector: "desk" } });
  const [question] = await admin.list("/v1/scope-questions");

  // Then the server changes one tool and adds two, of which one has too long a name to adopt.
  shop.tools = { ...shop.tools, erase: definition, [`${NAME}?`]: definition, [FLOOD]: definition };
  await admin.post(`${connector}/test`);
  /** @type {{tools: {name: string, fingerprint: string}[]}} */
  const { tools } = await admin.get(`${connector}/tool-policy`);
  const tool = tools.find(({ name }) => name === NAME);
  assert.ok(tool);

  const idle = await admin.post("/v1/agents", { name: `${NAME.slice(0, 190)}Idle` });
  await admin.post("/v1/stops", { agent_id: idle.id, reason: COMMENT });
  const things = {
    connector: "shop",
    connectorId,
    tool,
    agent,
    node: node.id,
    approval,
    standing: await giveStanding(admin, tool_pattern, agent, COMMENT),
    run,
    call: (await admin.get(`/v1/approvals/${approval}`)).call_id,
    webhook: webhook.id,
    question,
    flow: await createWorkflow(t, admin, agent, NAME),
  };
  return { url, admin, things, settled };
}
