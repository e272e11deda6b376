// Every page and tab that an admin can open.

import assert from "node:assert/strict";
import { giveStanding } from "./admin.js";
import { listen } from "./http.js";
import { createWorkflow } from "./workflows.js";

/**
 * Their addresses, by name. The pages of single things show these.
 * @param {object} things
 * @param {string} things.connector Its slug.
 * @param {{name: string, fingerprint: string}} things.tool One of its reviewed tools.
 * @param {string} things.agent
 * @param {string} things.node
 * @param {string} things.approval
 * @param {string} things.standing
 * @param {string} things.run
 * @param {string} things.call
 * @param {string} things.webhook
 * @param {{workflow: string, credential: string, node: string}} things.flow
 * @param {{project_id: string, agent_id: string, id: string}} things.question A pending one.
 * @returns {Record<string, string>}
 */
export function everyPage(things) {
  const { connector, tool, agent, node, approval, run, webhook, question, flow } = things;
  const answers = `connector=${connector}&tool=${tool.fingerprint.slice(0, 32)}&agent_ids=${agent}`;
  const toolName = encodeURIComponent(tool.name);
  return {
    home: "/",
    own: "/me",
    approvals: "/approvals",
    "approvals-history": "/approvals?history=true",
    approval: `/approvals/${approval}`,
    "approvals-several": "/approvals/several",
    "standing-approvals": "/approvals/standing",
    "standing-approval": `/approvals/standing/${things.standing}`,
    "standing-tool": "/approvals/standing/new",
    "standing-new": `/approvals/standing/new?approval=${approval}`,
    "answered-questions": "/approvals/questions",
    ...tabs("tools", "/tools", ["connectors", "catalog", "grants", "policies"]),
    ...tabs("connector", `/tools/${connector}`, ["tools", "connections", "agents"]),
    ...tabs("connector", `/tools/${connector}`, ["scope", "settings", "history"]),
    limits: `/tools/${connector}/limits?tool=${toolName}`,
    "wizard-choose": "/tools/connect",
    "wizard-import": "/tools/connect/import",
    "wizard-connect": "/tools/connect/verify",
    "wizard-database": "/tools/connect/verify?kind=database",
    "wizard-remote-agent": "/tools/connect/verify?kind=a2a",
    "wizard-openapi": "/tools/connect/verify?kind=openapi",
    "wizard-catalog": "/tools/connect/verify?catalog=github",
    "wizard-verified": `/tools/connect/verify?${answers}`,
    "wizard-tools": `/tools/connect/tools?${answers}`,
    "wizard-grant": `/tools/connect/grant?${answers}`,
    "wizard-done": `/tools/connect/done?${answers}`,
    agents: "/agents",
    "new-agent": "/agents/new",
    "new-node": "/agents/nodes/new",
    node: `/agents/nodes/${node}`,
    ...tabs("agent", `/agents/${agent}`, ["systems", "manifest", "tokens", "settings"]),
    playground: `/agents/${agent}/playground`,
    "playground-tool": `/agents/${agent}/playground?tool=${connector}.${toolName}`,
    projects: "/projects",
    project: `/projects/${question.project_id}`,
    hire: `/projects/${question.project_id}/hire?agent_id=${question.agent_id}`,
    question: `/approvals/questions/${question.id}`,
    stops: "/stops",
    runs: "/runs",
    run: `/runs/${run}`,
    calls: "/calls",
    call: `/calls/${things.call}`,
    "call-log": "/calls/log",
    suggestions: "/suggestions",
    ...tabs("workflows", "/workflows", ["workflows", "triggers", "credentials"]),
    workflow: `/workflows/${flow.workflow}`,
    "request-node": `/workflows/${flow.workflow}/nodes?uses=${flow.credential}`,
    "tool-node": `/workflows/${flow.workflow}/nodes?uses=${connector}.${toolName}`,
    "edited-node": `/workflows/${flow.workflow}/nodes?node=${flow.node}`,
    audit: "/audit",
    ...tabs("admin", "/admin", ["credentials", "users", "sign-on", "clients"]),
    ...tabs("admin", "/admin", ["keys", "webhooks", "streams", "settings"]),
    deliveries: `/admin/webhooks/${webhook}/deliveries`,
  };
}

/**
 * @param {string} name
 * @param {string} path
 * @param {string[]} names
 */
function tabs(name, path, names) {
  return Object.fromEntries(names.map((tab) => [`${name}-${tab}`, `${path}?tab=${tab}`]));
}

/**
 * The demo's billing agent and its payment, which needs two people. The demo has no webhook and
 * no stream, so this adds them and gives them something to deliver.
 * @param {import("node:test").TestContext} t
 * @param {import("./admin.js").Admin} admin
 */
export async function thingsOfDemo(t, admin) {
  const pending = await admin.list("/v1/approvals?status=pending");
  const payment = pending.find(({ tool }) => tool === "shop.suppliers.pay");
  const agent = await admin.get(`/v1/agents/${payment.agent_id}`);
  const [shop] = await admin.list("/v1/mcp-servers?slug=shop");
  /** @type {{tools: {name: string, fingerprint: string}[]}} */
  const { tools } = await admin.get(`/v1/mcp-servers/${shop.id}/tool-policy`);
  const tool = tools.find(({ name }) => name === "suppliers.pay");
  assert.ok(tool);

  const receiver = await listen(t, async (_, outgoing) => outgoing.end());
  const webhook = await admin.post("/v1/webhooks", { url: receiver, events: ["approval.decided"] });
  await admin.post("/v1/streams", { url: receiver });
  const refund = pending.find(({ tool }) => tool === "shop.orders.refund");
  await admin.post(`/v1/approvals/${refund.id}/decisions`, { decision: "reject" });

  return {
    connector: shop.slug,
    tool,
    agent: agent.id,
    node: agent.node_id,
    approval: payment.id,
    standing: await giveStanding(admin, refund.tool, refund.agent_id, "Small refunds"),
    run: refund.run_id,
    call: payment.call_id,
    webhook: webhook.id,
    question: (await admin.list("/v1/scope-questions"))[0],
    flow: await createWorkflow(t, admin, agent.id, "Refunds"),
  };
}
