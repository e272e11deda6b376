// schemathesis derives requests from the OpenAPI document, and holds the answers to it.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { test } from "node:test";
import { PYTHON } from "../mcp/support/python.js";
import { connectServer, createAgent } from "../support/admin.js";
import { startBawwab } from "../support/bawwab.js";
import { newFolder } from "../support/folder.js";
import { startShop } from "../support/shop.js";

const SEED = process.env.OPENAPI_SEED || "1";
const EXAMPLES = process.env.OPENAPI_EXAMPLES;
const LENGTH = ["--max-examples", ...(EXAMPLES ? [EXAMPLES] : ["4", "--phases", "fuzzing"])];

test("every answer fits the OpenAPI document, whatever is sent", async (t) => {
  const shop = await startShop(t);
  const ours = new URL(shop.endpoint);
  // hooks.py turns every address into the shop's. As the proxy, it would also get any other.
  const { url, admin } = await startBawwab(t, ["--proxy", ours.origin, "--hold-seconds", "0"]);
  // `domains` are those of emails, and are never dialled.
  const hosts = fieldsOfType("HostName", await admin.get("/v1/openapi.json"));
  assert.deepEqual(hosts, ["host", "domains"]);

  const agent = await furnish(admin, shop);
  const own = ["/v1/users", "/v1/api-keys", "/v1/agents", `/v1/agents/${agent.id}/tokens`];
  const spared = (await Promise.all(own.map(admin.list))).flat().map(({ id }) => id);

  const env = {
    SCHEMATHESIS_HOOKS: join(import.meta.dirname, "hooks.py"),
    OUR_ENDPOINT: ours.href,
    SPARED_IDS: spared.join(" "),
    API_KEY: admin.headers.authorization.replace("Bearer ", ""),
    TENANT_ID: admin.headers["x-tenant-id"],
    AGENT_TOKEN: agent.token,
    PYTHONHASHSEED: "0",
  };
  const config = ["--config-file", join(import.meta.dirname, "schemathesis.toml")];
  const run = ["run", `${url}/v1/openapi.json`, "--seed", SEED, ...LENGTH];
  const args = ["-B", "-m", "schemathesis.cli", ...config, ...run];
  const options = { env, cwd: await newFolder(t), signal: t.signal };
  const [status] = await once(spawn(PYTHON, args, { ...options, stdio: "inherit" }), "exit");

  // The audit log has everything that was stored, and the key still opens it.
  const stored = JSON.stringify(await admin.listAll("/v1/audit-log"));
  assert.deepEqual(new Set(stored.match(/https?:\/\/[^/"]*/g)), new Set([ours.origin]));
  assert.equal(status, 0, "schemathesis found the failures above.");
});

/**
 * Makes things that random input seldom does, so that their routes answer more than 404.
 * @param {import("../support/admin.js").Admin} admin
 * @param {{endpoint: string, token: string}} shop
 */
async function furnish(admin, { endpoint, token }) {
  await connectServer(admin, { slug: "shop", endpoint, token });
  const agent = await createAgent(admin, { grants: ["shop.*"] });
  for (const tool of ["shop.lookup", "shop.refund", "shop.none"]) {
    await admin.post(`/v1/agents/${agent.id}/playground`, { tool });
  }
  const { hostname: host, port } = new URL(endpoint);
  const database = { driver: "postgres", host, port, database: "sales", allowed_schemas: ["app"] };
  await admin.post("/v1/connectors", database);
  const remote = { slug: "travel", card_url: endpoint, auth_kind: "none" };
  await admin.post("/v1/a2a/remote-agents", remote);
  await admin.post("/v1/openapi-connectors", {
    slug: "api",
    base_url: endpoint,
    spec_url: endpoint,
  });
  await admin.post("/v1/approval-policies", { tool_pattern: "shop.erase" });
  await admin.post("/v1/projects", { name: "Returns" });
  await admin.post("/v1/webhooks", { url: endpoint });
  const workflow = await admin.post("/v1/workflows", { name: "Nightly", agent_id: agent.id });
  await admin.post("/v1/triggers", { name: "Clock", workflow_id: workflow.id });
  return agent;
}

/**
 * The names of the fields that have this schema.
 * @param {string} schema
 * @param {any} document
 */
function fieldsOfType(schema, { components }) {
  const fields = Object.values(components.schemas).flatMap((it) =>
    Object.entries(it.properties ?? {}),
  );
  const fitting = fields.filter(([, type]) => JSON.stringify(type).includes(`/${schema}"`));
  return [...new Set(fitting.map(([name]) => name))];
}
