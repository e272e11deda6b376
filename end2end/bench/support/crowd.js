// What makes a tenant large: connectors and agents that are added through REST, and rows that are
// written straight into a stopped server's SQLite file.

import { join } from "node:path";
import { connectServer, createAgent } from "../../support/admin.js";
import { startMock } from "../../support/mock.js";
import { setting } from "../../support/setting.js";

/** @import { TestContext } from "node:test" */
/** @import { Admin } from "../../support/admin.js" */

const { DatabaseSync } = /** @type {any} */ (process.getBuiltinModule("node:sqlite"));

const PERCENT = setting("BENCH_PERCENT", 100);
export const AGENTS = 100 * PERCENT;
export const GRANTS = 1000 * PERCENT;
export const CONNECTORS = 2 * PERCENT;
export const TOOLS_EACH = 50;
const DEPARTMENTS = PERCENT;

/**
 * @param {number} connector
 * @param {number} tool
 */
const fullName = (connector, tool) => `system-${connector}.tool_${tool}`;

/**
 * Each is reviewed and active, and its server answers for as long as `t` lasts.
 * @param {TestContext} t
 * @param {Admin} admin
 */
export async function addConnectors(t, admin, connectors = CONNECTORS) {
  for (let connector = 0; connector < connectors; connector++) {
    const tools = Array.from({ length: TOOLS_EACH }, (_, at) => tool(connector, at));
    const endpoint = await startMock(t, { tools });
    await connectServer(admin, { slug: `system-${connector}`, endpoint });
  }
}

/**
 * Published agents with a token each, in departments of 100. Each is granted one whole connector
 * and one tool of another.
 * @param {Admin} admin
 * @param {number} agents
 * @param {number} connectors How many were added.
 */
export async function addAgents(admin, agents, connectors) {
  let node_id = "";
  for (let at = 0; at < agents; at++) {
    if (at % 100 === 0) {
      const department = { name: `Department ${at / 100}`, kind: "department" };
      node_id = (await admin.post("/v1/org-nodes", department)).id;
    }
    const grants = [
      `system-${at % connectors}.*`,
      fullName((at + 1) % connectors, at % TOOLS_EACH),
    ];
    const { id } = await createAgent(admin, { grants });
    await admin.patch(`/v1/agents/${id}`, { name: `Agent ${at}`, node_id });
  }
}

/**
 * No two have the same schema.
 * @param {number} connector
 * @param {number} at
 */
function tool(connector, at) {
  const serial = connector * TOOLS_EACH + at;
  const properties = {
    key: { type: "string", maxLength: 64, description: `The key of a record of kind ${serial}.` },
    limit: { type: "integer", minimum: 1, maximum: 100 + serial },
    state: { enum: ["open", "closed", `state_${serial}`] },
    [`labels_${serial}`]: { type: "array", items: { type: "string" } },
  };
  return {
    name: `tool_${at}`,
    description: `Finds records of kind ${serial} by key, and narrows them by state and labels.`,
    inputSchema: { type: "object", properties, required: ["key"], additionalProperties: false },
    annotations: { readOnlyHint: true },
  };
}

/**
 * Copies of one agent, in departments, and grants: 1% tenant-wide, 9% on the departments and the
 * rest on agents. The first agent itself gets its share.
 * @param {string} folder
 * @param {string} first Its id.
 */
export function addAgentsAndGrants(folder, first) {
  /** @type {(prefix: string, serial: number) => string} */
  const id = (prefix, serial) => `${prefix}_${serial.toString(16).padStart(32, "0")}`;
  const department = (/** @type {number} */ serial) => id("org", serial % DEPARTMENTS);
  const agent = (/** @type {number} */ serial) => (serial ? id("agt", serial) : first);

  const database = new DatabaseSync(join(folder, "bawwab.db"));
  /** @type {(table: string, values: string) => {run: (...values: unknown[]) => void}} */
  const insert = (table, values) =>
    database.prepare(`INSERT INTO ${table} SELECT tenant_id, ${values}, created_at
      FROM agents WHERE tenant_id = (SELECT id FROM tenants) AND id = '${first}'`);
  const addNode = insert(
    "org_nodes (tenant_id, id, name, kind, hitl_rules, created_at)",
    "?, ?, 'department', '[]'",
  );
  const addAgent = insert(
    "agents (tenant_id, id, name, node_id, status, supervisor_id, published, created_at)",
    "?, ?, ?, status, supervisor_id, published",
  );
  const addGrant = insert(
    "grants (tenant_id, id, agent_id, node_id, tool_pattern, effect, created_at)",
    "?, ?, ?, ?, ?",
  );

  database.exec("BEGIN");
  for (let at = 0; at < DEPARTMENTS; at++) addNode.run(department(at), `Department ${at}`);
  database.prepare("UPDATE agents SET node_id = ? WHERE id = ?").run(department(0), first);
  for (let at = 1; at < AGENTS; at++) addAgent.run(agent(at), `Agent ${at}`, department(at));
  for (let at = 0; at < GRANTS; at++) {
    const onAgent = at >= GRANTS / 10 ? agent(at % AGENTS) : null;
    const onNode = !onAgent && at >= GRANTS / 100 ? department(at) : null;
    // A prime stride spreads one subject's grants over many tools.
    const serial = (at * 7919 + Math.floor(at / AGENTS)) % (CONNECTORS * TOOLS_EACH);
    const pattern = fullName(Math.floor(serial / TOOLS_EACH), serial % TOOLS_EACH);
    addGrant.run(id("grt", at), onAgent, onNode, pattern, at % 7 ? "allow" : "deny");
  }
  database.exec("COMMIT");
  database.close();
}
