// schemathesis derives requests from the OpenAPI document, and holds the answers to it.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { PYTHON } from "../mcp/support/python.js";
import { startBawwab } from "../support/bawwab.js";
import { newFolder } from "../support/folder.js";
import { listen } from "../support/http.js";
import { startShop } from "../support/shop.js";
import { fieldsOf, makeCallers, makersOf } from "./rows.js";

const SEED = process.env.OPENAPI_SEED || "1";
const EXAMPLES = process.env.OPENAPI_EXAMPLES;
const LENGTH = ["--max-examples", ...(EXAMPLES ? [EXAMPLES] : ["4", "--phases", "fuzzing"])];

// These answer 404 until single sign-on is set up, which takes an identity provider.
const NEED_SIGN_ON = ["POST /v1/sign-on/begin", "DELETE /v1/sign-on", "POST /v1/me/identity"];

test("every answer fits the OpenAPI document, whatever is sent", async (t) => {
  const shop = await startShop(t);
  const ours = new URL(shop.endpoint);
  // hooks.py turns every address into the shop's. As the proxy, it would also get any other.
  const { url, admin } = await startBawwab(t, ["--proxy", ours.origin, "--hold-seconds", "0"]);
  // `domains` are those of emails, and are never dialled.
  const hosts = fieldsOfType("HostName", await admin.get("/v1/openapi.json"));
  assert.deepEqual(hosts, ["host", "domains"]);

  const callers = await makeCallers({ url, admin, shop });
  const { agent, person } = callers;
  const own = ["/v1/users", "/v1/api-keys", "/v1/agents", `/v1/agents/${agent.id}/tokens`];
  const spared = (await Promise.all(own.map(admin.list))).flat().map(({ id }) => id);

  const makers = makersOf({ url, admin, shop }, callers);
  /** @type {Record<string, Record<string, string>>} */
  const rows = {};
  for (const [path, make] of Object.entries(makers)) rows[path] = await make();
  const rowMaker = await listen(t, async (incoming, outgoing) => {
    const path = await text(incoming);
    try {
      outgoing.end(JSON.stringify(await makers[path]()));
    } catch (error) {
      t.diagnostic(`No row could be made for ${path}: ${String(error)}`);
      outgoing.writeHead(500).end();
    }
  });

  const cwd = await newFolder(t);
  const env = {
    SCHEMATHESIS_HOOKS: join(import.meta.dirname, "hooks.py"),
    OUR_ENDPOINT: ours.href,
    SPARED_IDS: spared.join(" "),
    ROWS: JSON.stringify(rows),
    FIELDS: JSON.stringify(fieldsOf(rows)),
    ROW_MAKER: rowMaker,
    ANSWERS_FILE: join(cwd, "answers.tsv"),
    API_KEY: admin.headers.authorization.replace("Bearer ", ""),
    TENANT_ID: admin.headers["x-tenant-id"],
    AGENT_TOKEN: agent.token,
    SESSION: person.cookie.replace("bawwab_session=", ""),
    PYTHONHASHSEED: "0",
  };
  const config = ["--config-file", join(import.meta.dirname, "schemathesis.toml")];
  const run = ["run", `${url}/v1/openapi.json`, "--seed", SEED, ...LENGTH];
  const args = ["-B", "-m", "schemathesis.cli", ...config, ...run];
  const options = { env, cwd, signal: t.signal };
  const [status] = await once(spawn(PYTHON, args, { ...options, stdio: "inherit" }), "exit");

  // The audit log has everything that was stored, and the key still opens it.
  const stored = JSON.stringify(await admin.listAll("/v1/audit-log"));
  assert.deepEqual(new Set(stored.match(/https?:\/\/[^/"]*/g)), new Set([ours.origin]));
  assert.equal(status, 0, "schemathesis found the failures above.");

  const notFound = await mostlyNotFound(env.ANSWERS_FILE);
  const missed = notFound.filter((operation) => !NEED_SIGN_ON.includes(operation));
  assert.deepEqual(missed, [], "These mostly answered 404. Give them real rows in rows.js.");
});

/**
 * The operations for which more than half of the answers were 404.
 * @param {string} file Has a line for each answer, with its operation and its status.
 */
async function mostlyNotFound(file) {
  const lines = (await readFile(file, "utf8")).trim().split("\n");
  /** @type {Map<string, number>} */
  const excess = new Map();
  for (const [operation, status] of lines.map((line) => line.split("\t"))) {
    excess.set(operation, (excess.get(operation) ?? 0) + (status === "404" ? 1 : -1));
  }
  return [...excess].filter(([, more]) => more > 0).map(([operation]) => operation);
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
