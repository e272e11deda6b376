// What an admin does through REST to put an agent to work.

import assert from "node:assert/strict";

/** @typedef {ReturnType<typeof import("./rest.js").restClient>} Admin */

const MANIFEST = { tools: { allow: ["*"] }, hitl: { default: "auto" } };

/**
 * Registers an MCP server, reviews all its tools and activates it.
 * @param {Admin} admin
 * @param {object} server
 * @param {string} server.slug
 * @param {string} server.endpoint
 * @param {string} [server.transport]
 * @param {string} [server.token]
 * @param {Record<string, string>} [server.policies]
 * @param {string} [server.otherwise] The policy of any other tool, in place of the suggested one.
 * @param {object} [server.scope]
 * @param {"shared" | "personal"} [server.account]
 * @returns {Promise<string>} The connector's id.
 */
export async function connectServer(admin, server) {
  const { slug, endpoint, transport = "http", token, policies, otherwise, scope } = server;
  const body = { slug, transport, endpoint, auth_kind: token ? "bearer" : "none" };
  const { id } = await admin.post("/v1/mcp-servers", { ...body, scope, account: server.account });
  if (token) await admin.post("/v1/connections", { mcp_server_id: id, credentials: { token } });
  await activate(admin, id, policies, otherwise);
  return id;
}

/**
 * Reviews all the tools of an MCP server that is connected, and activates it.
 * @param {Admin} admin
 * @param {string} id
 * @param {Record<string, string>} [policies]
 * @param {string} [otherwise]
 */
export async function activate(admin, id, policies = {}, otherwise) {
  const path = `/v1/mcp-servers/${id}`;

  const discovery = await admin.post(`${path}/test`);
  assert.equal(discovery.health, "connected", discovery.last_error ?? undefined);
  const tools = [];
  for (const { name, fingerprint, suggested_policy } of discovery.tools) {
    tools.push({ name, fingerprint, policy: policies[name] ?? otherwise ?? suggested_policy });
  }
  await admin.put(`${path}/tool-policy`, { tools });

  await admin.post(`${path}/lifecycle`, { action: "submit" });
  await admin.post(`${path}/lifecycle`, { action: "approve" });
}

/**
 * A published agent whose manifest asks for every tool, so that its grants alone decide.
 * @param {Admin} admin
 * @param {{grants: string[], hold_seconds?: number}} agent
 * @returns {Promise<{id: string, token: string}>}
 */
export async function createAgent(admin, { grants, hold_seconds }) {
  const agent = { name: "Assistant", manifest: MANIFEST, hold_seconds };
  const { id } = await admin.post("/v1/agents", agent);
  await admin.post(`/v1/agents/${id}/publish`);
  for (const tool_pattern of grants) {
    await admin.post("/v1/tool-grants", { agent_id: id, tool_pattern, effect: "allow" });
  }
  const { token } = await admin.post(`/v1/agents/${id}/tokens`, {});
  return { id, token };
}

/**
 * Like `createAgent`, for every member. Gives its id.
 * @param {Admin} admin
 * @param {string} tool_pattern
 * @returns {Promise<string>}
 */
export async function createAgentForPeople(admin, tool_pattern) {
  const people = { roles: ["member"] };
  const { id } = await admin.post("/v1/agents", { name: "Own", manifest: MANIFEST, people });
  await admin.post(`/v1/agents/${id}/publish`);
  await admin.post("/v1/tool-grants", { agent_id: id, tool_pattern, effect: "allow" });
  return id;
}

/**
 * @param {Admin} admin
 * @returns {Promise<{id: string, email: string, invite_url: string}>}
 */
export function inviteApprover(admin, email = "layla@example.com") {
  return admin.post("/v1/users", { email, roles: ["approver"] });
}

/** @param {Admin} admin */
export const pending = (admin) => admin.list("/v1/approvals?status=pending");

/**
 * @param {Admin} admin
 * @param {{id: string}} approval
 */
export const approve = (admin, { id }) =>
  admin.post(`/v1/approvals/${id}/decisions`, { decision: "approve" });

/**
 * The one call that waits.
 * @param {Admin} admin
 */
export async function heldCall(admin) {
  const calls = await pending(admin);
  assert.equal(calls.length, 1);
  return calls[0];
}

/**
 * Approves in advance, for a day, the calls whose `amount` is under 1. Gives its id.
 * @param {Admin} admin
 * @param {string} tool
 * @param {string} agent_id
 * @param {string} comment
 * @returns {Promise<string>}
 */
export async function giveStanding(admin, tool, agent_id, comment) {
  const when = [{ argument: "amount", op: "<", value: 1 }];
  const bounds = {
    when,
    budget: { sum: "amount", max: 50 },
    expires_at: new Date(Date.now() + 86_400_000),
  };
  return (await admin.post("/v1/standing-approvals", { tool, agent_id, comment, ...bounds })).id;
}
