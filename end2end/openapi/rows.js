// Real rows for schemathesis to name, since it would never guess an id.

import { createHash } from "node:crypto";
import {
  connectServer,
  createAgent,
  createAgentForPeople,
  giveStanding,
  inviteApprover,
} from "../support/admin.js";
import { acceptWithoutBrowser } from "../support/console.js";
import { until } from "../support/lifetime.js";
import { ask, bearer, demand } from "../support/rest.js";

/** @import { Admin } from "../support/admin.js" */
/** @typedef {{url: string, admin: Admin, shop: {endpoint: string, token: string}}} Place */
/** @typedef {Awaited<ReturnType<typeof makeCallers>>} Callers */
/** @typedef {Record<string, () => Promise<Record<string, string>>>} Makers */

const SPEC = "openapi: 3.1.0\npaths: {/entries: {get: {operationId: list}}}";

let names = 0;
const newName = () => `row-${++names}`;

/**
 * Makes the agent and the person that schemathesis acts as, beside the admin, and what they use.
 * @param {Place} place
 */
export async function makeCallers({ url, admin, shop }) {
  await connectServer(admin, { slug: "shop", ...shop, policies: { refund: "approve" } });
  await connectServer(admin, { slug: "own", ...shop, account: "personal" });
  const agent = await createAgent(admin, { grants: ["shop.*"] });
  const { invite_url } = await inviteApprover(admin);
  const person = { cookie: await acceptWithoutBrowser(url, invite_url) };
  return { agent, person, agentForPeople: await createAgentForPeople(admin, "own.*") };
}

/**
 * For each path that ends in a parameter, a way to make a row and give the path's parameters.
 * None gives a caller, so no generated request can lock the run out. One whose path has a `DELETE`
 * is used again during the run, and must work whatever has been changed by then.
 * @param {Place} place
 * @param {Callers} callers
 * @returns {Makers}
 */
export function makersOf(place, callers) {
  return {
    ...connectors(place),
    ...configuration(place, callers),
    ...record(place, callers),
    ...people(place, callers),
  };
}

/**
 * The value for each field of a body or a query that names a row.
 * @param {Record<string, Record<string, string>>} rows One from each maker, under its path.
 */
export function fieldsOf(rows) {
  /** @param {string} list */
  const idIn = (list) => rows[`/v1/${list}/{id}`].id;
  const lists = {
    agents: ["agent_id", "agent_ids"],
    approvals: ["ids"],
    connections: ["connection_id"],
    "http-credentials": ["http_credential_id"],
    "mcp-servers": ["connector_id", "mcp_server_id"],
    "org-nodes": ["node_id", "parent_id"],
    projects: ["project_id"],
    stops: ["stop_id"],
    "tool-grants": ["grant_id"],
    users: ["user_id", "lead_id", "supervisor_id"],
    workflows: ["workflow_id"],
  };
  const ids = Object.entries(lists).flatMap(([list, all]) => all.map((it) => [it, idIn(list)]));
  return { ...Object.fromEntries(ids), connector: "shop", tool: "shop.refund" };
}

/** @type {(admin: Admin, list: string, body: object) => Promise<{id: string}>} */
const create = async (admin, list, body) => ({ id: (await admin.post(`/v1/${list}`, body)).id });

/** @type {(place: Place) => Makers} */
function connectors({ admin, shop: { endpoint, token } }) {
  const { hostname: host, port } = new URL(endpoint);
  const database = { driver: "postgres", host, port, database: "sales", allowed_schemas: ["app"] };
  /** @type {(list: string, body: object) => Promise<{id: string}>} */
  const connector = (list, body) => create(admin, list, { slug: newName(), ...body });
  const server = async () => {
    const default_secret = await secret();
    return connector("mcp-servers", { endpoint, auth_kind: "bearer", default_secret });
  };
  const secret = async () => {
    const name = newName();
    await admin.put(`/v1/secrets/${name}`, { value: token });
    return name;
  };
  return {
    "/v1/mcp-servers/{id}": server,
    "/v1/integrations/{id}": server,
    "/v1/connectors/{id}": () => connector("connectors", database),
    "/v1/a2a/remote-agents/{id}": () =>
      connector("a2a/remote-agents", { card_url: endpoint, auth_kind: "none" }),
    "/v1/openapi-connectors/{id}": () =>
      connector("openapi-connectors", { base_url: endpoint, spec: SPEC }),
    "/v1/connections/{id}": async () => {
      const { id } = await connector("mcp-servers", { endpoint, auth_kind: "oauth" });
      return create(admin, "connections", { connector_id: id });
    },
    "/v1/secrets/{name}": async () => ({ name: await secret() }),
    "/v1/catalog/{key}": async () => ({ key: (await admin.get("/v1/catalog")).data[0].key }),
  };
}

/** @type {(place: Place, callers: Callers) => Makers} */
function configuration({ admin, shop: { endpoint, token } }, callers) {
  /** @type {(list: string, body?: object) => Promise<{id: string}>} */
  const named = (list, body) => create(admin, list, { name: newName(), ...body });
  /** @type {(list: string, body: object) => Promise<{id: string}>} */
  const forAnAgent = async (list, body) =>
    create(admin, list, { agent_id: (await named("agents")).id, ...body });
  const workflow = () => named("workflows", { agent_id: callers.agent.id });
  const trigger = async () => named("triggers", { workflow_id: (await workflow()).id });
  const webhook = () => named("webhooks", { url: endpoint });
  return {
    "/v1/agents/{id}": () => createAgent(admin, { grants: [] }).then(({ id }) => ({ id })),
    "/v1/agents/{id}/tokens/{token_id}": async () => {
      const { id } = await named("agents");
      return { id, token_id: (await create(admin, `agents/${id}/tokens`, {})).id };
    },
    "/v1/org-nodes/{id}": () => named("org-nodes", { kind: "department" }),
    "/v1/projects/{id}": () => named("projects"),
    "/v1/projects/{id}/engagements/{engagement_id}": async () => {
      const { id } = await named("projects");
      const hired = await create(admin, `projects/${id}/engagements`, {
        agent_id: callers.agent.id,
      });
      return { id, engagement_id: hired.id };
    },
    "/v1/tool-grants/{id}": () =>
      forAnAgent("tool-grants", { tool_pattern: "shop.*", effect: "allow" }),
    "/v1/approval-policies/{id}": () => forAnAgent("approval-policies", { tool_pattern: "shop.*" }),
    "/v1/stops/{id}": () => forAnAgent("stops", { reason: "A drill." }),
    "/v1/standing-approvals/{id}": async () => ({
      id: await giveStanding(admin, "shop.refund", callers.agent.id, newName()),
    }),
    "/v1/streams/{id}": async () => {
      const { id } = await named("streams", { url: endpoint });
      // The shop would refuse its batches, and fill the output with warnings.
      await admin.patch(`/v1/streams/${id}`, { enabled: false });
      return { id };
    },
    "/v1/webhooks/{id}": webhook,
    "/v1/webhooks/{id}/deliveries/{delivery_id}": async () => {
      const { id } = await webhook();
      await admin.post(`/v1/webhooks/${id}/test`);
      const { data } = await admin.get(`/v1/webhooks/${id}/deliveries`);
      return { id, delivery_id: data[0].id };
    },
    "/v1/http-credentials/{id}": () =>
      named("http-credentials", { base_url: endpoint, kind: "bearer", credentials: { token } }),
    "/v1/workflows/{id}": workflow,
    "/v1/triggers/{id}": trigger,
    "/hooks/{id}": trigger,
  };
}

/** @type {(place: Place, callers: Callers) => Makers} */
function record({ url, admin, shop }, { agent }) {
  /** @type {(tool: string, args: object, token?: string) => Promise<any>} */
  const call = async (tool, args, token = agent.token) =>
    (await demand(`${url}/v1/tool-calls`, bearer(token), { tool, arguments: args })).body;
  const hold = () => call("shop.refund", { order: newName(), amount: 30 });
  return {
    "/v1/tool-calls/{id}": async () => ({ id: (await hold()).id }),
    "/v1/approvals/{id}": async () => ({ id: (await hold()).approval_id }),
    "/v1/runs/{id}": async () => ({
      id: (await admin.post("/v1/runs", { agent_id: agent.id })).id,
    }),
    "/v1/calls/{id}": async () => {
      await call("shop.lookup", {});
      const [{ id }] = await admin.list("/v1/calls?tool=shop.lookup");
      const receipt = `${url}/v1/calls/${id}/receipt`;
      await until("a receipt", async () => (await ask(receipt, admin.headers)).status === 200);
      return { id };
    },
    "/v1/simulations/{id}": () => {
      const body = { agent_id: agent.id, tool_pattern: "shop.erase", effect: "deny" };
      const changes = [{ method: "POST", path: "/v1/tool-grants", body }];
      return create(admin, "simulations", { changes, wait_seconds: 20 });
    },
    "/v1/scope-questions/{id}": async () => {
      const connector = newName();
      await connectServer(admin, { slug: connector, ...shop, scope: { arguments: ["order"] } });
      const { id: agent_id } = await createAgent(admin, { grants: [`${connector}.*`] });
      const { id: project_id } = await create(admin, "projects", { name: newName() });
      const hired = { agent_id, connectors: [{ slug: connector }] };
      await admin.post(`/v1/projects/${project_id}/engagements`, hired);
      const { token } = await admin.post("/v1/runs", { agent_id, project_id });
      await call("scope.request", { connector }, token);
      return { id: (await admin.list("/v1/scope-questions"))[0].id };
    },
  };
}

/** @type {(place: Place, callers: Callers) => Makers} */
function people({ url, admin, shop }, { person, agentForPeople: agent_id }) {
  const redirect_uri = shop.endpoint;
  const client = () =>
    create(admin, "oauth-clients", { name: newName(), redirect_uris: [redirect_uri], agent_id });
  const account = async () => {
    const body = { credentials: { token: shop.token } };
    await demand(`${url}/v1/me/accounts/own`, person, body, { method: "PUT" });
    return { slug: "own" };
  };
  return {
    "/v1/users/{id}": () =>
      create(admin, "users", { email: `${newName()}@example.com`, roles: ["member"] }),
    "/v1/users/{id}/accounts/{slug}": async () => {
      const { body: me } = await demand(`${url}/v1/session`, person);
      return { id: me.user.id, ...(await account()) };
    },
    "/v1/api-keys/{id}": () => create(admin, "api-keys", { name: newName() }),
    "/v1/oauth-clients/{id}": client,
    "/v1/me/accounts/{slug}": account,
    "/v1/me/tokens/{id}": async () => ({
      id: (await demand(`${url}/v1/me/tokens`, person, { agent_id })).body.id,
    }),
    "/v1/me/clients/{id}": async () => {
      await admin.patch("/v1/settings", { allowed_clients: null });
      const [{ id: client_id }, code_verifier] = [await client(), "a".repeat(43)];
      const code_challenge = createHash("sha256").update(code_verifier).digest("base64url");
      const proof = { code_challenge, code_challenge_method: "S256" };
      const request = { response_type: "code", client_id, redirect_uri, ...proof };
      const { body } = await demand(`${url}/v1/me/consent`, person, { request, agent_id });
      const code = String(new URL(body.redirect_to).searchParams.get("code"));
      const form = {
        grant_type: "authorization_code",
        code,
        client_id,
        redirect_uri,
        code_verifier,
      };
      const init = { method: "POST", body: new URLSearchParams(form) };
      await demand(`${url}/oauth/token`, {}, undefined, init);
      return { id: (await demand(`${url}/v1/me/clients`, person)).body.data[0].id };
    },
  };
}
