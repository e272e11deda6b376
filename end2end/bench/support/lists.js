// Every list in the OpenAPI document, bare and with each of its filters.

/** @import { Admin } from "../../support/admin.js" */
/** @typedef {{parameters?: {name: string, in: string}[], security?: object[]}} Operation */

const NOBODY = "0".repeat(31) + "f";
const UNPAGED = [
  "/v1/activity",
  "/v1/session",
  "/v1/call-log",
  "/v1/agent-summaries",
  "/v1/tool-summaries",
];

/**
 * Their addresses by name, and the names of those that the demo has nothing for.
 * @param {Admin} admin
 * @param {{agent: string, run: string}} things The agent and the run that have most of the record.
 */
export async function everyList(admin, { agent, run }) {
  const [connection] = await admin.list("/v1/connections");
  const [grant] = (await admin.get("/v1/tool-grants")).data;
  const [call] = (await admin.get(`/v1/calls?agent_id=${agent}&outcome=succeeded`)).data;
  const hoursAgo = (/** @type {number} */ hours) => new Date(Date.now() - hours * 3_600_000);
  /** @type {Record<string, Record<string, string>>} What matches much, and what matches little. */
  const filters = {
    agent_id: { busy: agent, none: `agt_${NOBODY}` },
    actor_id: { busy: agent, none: `agt_${NOBODY}` },
    project_id: { none: `prj_${NOBODY}` },
    user_id: { none: `usr_${NOBODY}` },
    grant_id: { some: grant.id, none: `grt_${NOBODY}` },
    stop_id: { none: `sto_${NOBODY}` },
    connector: { shop: "shop" },
    tool: { busy: call.tool, none: await uncalledTool(admin) },
    risk_tier: { medium: "medium", critical: "critical" },
    active: { true: "true" },
    invited: { true: "true" },
    outcome: { succeeded: "succeeded", held: "held", unknown: "unknown" },
    q: { busy: "ORD-20419", none: "nowhere" },
    kind: { wide_grant: "wide_grant", repeated_refusal: "repeated_refusal" },
    node_id: { none: `org_${NOBODY}` },
    connector_id: { some: connection.connector_id },
    mcp_server_id: { some: connection.connector_id },
    slug: { shop: "shop" },
    history: { true: "true" },
    action: { credential: "credential", grant: "grant", "grant.create": "grant.create" },
    target: { busy: connection.id, none: `cxn_${NOBODY}` },
    since: { old: hoursAgo(12).toISOString(), new: hoursAgo(-1).toISOString() },
    until: { old: hoursAgo(12).toISOString() },
  };
  /** @type {Record<string, Record<string, string>>} */
  const statuses = {
    "/v1/approvals": { pending: "pending", succeeded: "succeeded", failed: "failed" },
    "/v1/scope-questions": { pending: "pending", answered: "answered" },
  };
  /** @type {Record<string, string>} */
  const most = { "/v1/agents": agent, "/v1/runs": run };

  /** @type {Record<string, string>} */
  const lists = Object.fromEntries(UNPAGED.map((path) => [path, path]));
  lists["/v1/integrations/{id}/mentions"] = `/v1/integrations/${connection.connector_id}/mentions`;
  const untimed = [];
  /** @type {{paths: Record<string, {get?: Operation}>}} */
  const { paths } = await admin.get("/v1/openapi.json");
  for (const [template, { get }] of Object.entries(paths)) {
    const names = (get?.parameters ?? []).filter((it) => it.in === "query").map((it) => it.name);
    const isForAgents = get?.security?.every((scheme) => "agent_token" in scheme);
    if (!names.includes("cursor") || isForAgents) continue;

    const [parent, child] = template.split("/{id}");
    const id = child && (most[parent] ?? (await admin.get(parent)).data[0]?.id);
    if (child && !id) {
      untimed.push(template);
      continue;
    }
    const path = (lists[template] = template.replace("{id}", id));
    for (const name of names.filter((it) => it !== "limit" && it !== "cursor")) {
      const values = name === "status" ? statuses[template] : filters[name];
      if (!values) untimed.push(`${template}?${name}`);
      for (const [label, value] of Object.entries(values ?? {})) {
        lists[`${template}?${name}=${label}`] = `${path}?${name}=${value}`;
      }
    }
  }
  return { lists, untimed };
}

/**
 * A search for a tool that does not exist would be refused.
 * @param {Admin} admin
 */
async function uncalledTool(admin) {
  const [shop] = await admin.list("/v1/mcp-servers?slug=shop");
  for (const { name } of (await admin.get(`/v1/mcp-servers/${shop.id}/tool-policy`)).tools) {
    const tool = `shop.${name}`;
    if ((await admin.get(`/v1/calls?tool=${tool}&limit=1`)).data.length === 0) return tool;
  }
  throw new Error("The demo has called every tool of its shop.");
}
