// Writes a fixture of the built binary's format to server/tests/formats, for formats.rs.

import { copyFile, mkdir, readdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import {
  approve,
  connectServer,
  createAgent,
  createAgentForPeople,
  giveStanding,
  inviteApprover,
} from "./support/admin.js";
import { foundTenant, runBawwab, startBawwab } from "./support/bawwab.js";
import { PASSWORD, acceptWithoutBrowser } from "./support/console.js";
import { startEverything } from "./support/everything.js";
import { listen } from "./support/http.js";
import { connect2025 } from "./support/person.js";
import { startProvider } from "./support/provider.js";
import { bearer, demand } from "./support/rest.js";
import { startShop } from "./support/shop.js";
import { executionWhen, sendEvent } from "./support/workflows.js";

const ROOT = join(import.meta.dirname, "..");

const TRACEPARENT = `00-${"1".repeat(32)}-${"2".repeat(16)}-01`;

/** What the suite must find again, beside each run's steps. */
const LISTS = [
  ...["users", "api-keys", "org-nodes", "agents", "tool-grants", "approval-policies", "secrets"],
  ...["mcp-servers", "connections", "webhooks", "approvals", "runs", "audit-log?limit=200"],
  ...["projects", "http-credentials", "workflows", "stops"],
  ...["oauth-clients", "standing-approvals", "calls"],
];

test("a fixture is made", async (t) => {
  const shop = await startShop(t);
  const { url, store } = await startBawwab(t);
  const made = await foundTenant(store, "Globex", url);
  const admin = made.adminAt(url);
  /** @type {(path: string, body: object, headers: Record<string, string>) => Promise<any>} */
  const post = async (path, body, headers) => (await demand(url + path, headers, body)).body;

  const { email, invite_url } = await inviteApprover(admin);
  const cookie = await acceptWithoutBrowser(url, invite_url);
  const asked = { kind: "department", name: "خدمة العملاء" };
  const unit = await post("/v1/org-nodes", asked, { ...admin.headers, "idempotency-key": "once" });

  await connectServer(admin, { slug: "shop", ...shop, policies: { erase: "approve" } });
  const agent = await createAgent(admin, { grants: ["shop.*"], hold_seconds: 0 });
  const denial = { agent_id: agent.id, tool_pattern: "shop.erase", effect: "deny" };
  await admin.post("/v1/tool-grants", denial);
  await admin.post("/v1/approval-policies", { tool_pattern: "shop.refund", risk_tier: "medium" });
  const asAgent = { ...bearer(agent.token), traceparent: TRACEPARENT };
  /** @type {(tool: string, args: object) => Promise<any>} */
  const call = (tool, args) => post("/v1/tool-calls", { tool, arguments: args }, asAgent);
  await call("shop.lookup", { order: "A-1" });
  const finished = (await call("shop.refund", { order: "A-1", amount: 5 })).approval_id;
  await approve(admin, { id: finished });
  await demand(`${url}/v1/tool-calls/${finished}?wait_seconds=30`, asAgent);
  const standing = await giveStanding(admin, "shop.refund", agent.id, "Small change");
  await call("shop.refund", { order: "A-3", amount: 0.5 });
  // A restore would end it, and its row would differ.
  await admin.delete(`/v1/standing-approvals/${standing}`);
  const when = [{ argument: "amount", op: ">", value: 1000 }];
  await admin.post("/v1/approval-policies", { tool_pattern: "shop.refund", when });
  const mistaken = (await call("shop.refund", { order: "A-4", amount: 2000 })).approval_id;
  const correction = { decision: "reject", arguments: { order: "A-4", amount: 20 } };
  await admin.post(`/v1/approvals/${mistaken}/decisions`, correction);
  const waiting = { order: "A-2", amount: 40, card: "a hidden number" };
  const pending = { id: (await call("shop.refund", waiting)).approval_id, arguments: waiting };
  const elsewhere = await listen(t, async (_, outgoing) => outgoing.end());
  await admin.post("/v1/webhooks", { url: `${elsewhere}/news`, events: ["approval.decided"] });

  await connectServer(admin, { slug: "own", ...shop, account: "personal" });
  const account = { credentials: { token: shop.token } };
  await demand(`${url}/v1/me/accounts/own`, { cookie }, account, { method: "PUT" });
  const agent_id = await createAgentForPeople(admin, "own.*");
  const personal_token = (await post("/v1/me/tokens", { agent_id }, { cookie })).token;
  await post("/v1/tool-calls", { tool: "own.lookup", arguments: {} }, bearer(personal_token));
  await admin.post("/v1/oauth-clients", { name: "Editor" });

  const project = await admin.post("/v1/projects", { name: "Returns" });
  const hired = { agent_id: agent.id, connectors: [{ slug: "shop" }] };
  await admin.post(`/v1/projects/${project.id}/engagements`, hired);
  const secret = { kind: "bearer", credentials: { token: "the-key-to-the-ledger" } };
  await admin.post("/v1/http-credentials", { name: "Ledger", base_url: elsewhere, ...secret });
  const look = {
    name: "shop.lookup",
    arguments: { order: { value: "/orders?api_key=sealed" } },
  };
  const nodes = [{ name: "look", action: { tool: look } }];
  const workflow = await admin.post("/v1/workflows", { name: "Look", agent_id: agent.id, nodes });
  const trigger = await admin.post("/v1/triggers", { name: "Orders", workflow_id: workflow.id });
  await sendEvent(trigger, {});
  await executionWhen(admin, workflow.id, "succeeded");

  const headers = { "PRIVATE-TOKEN": "sealed-in-a-header" };
  const depot = { slug: "depot", endpoint: elsewhere, auth_kind: "none", headers };
  const connector_id = (await admin.post("/v1/mcp-servers", depot)).id;
  await admin.post("/v1/stops", { connector_id, reason: "It is being moved." });
  const { issuer } = await startProvider(t, () => "nobody", {});
  const client = { client_id: "bawwab", client_secret: "the-secret-of-the-client" };
  const group_roles = [{ group: "leads", roles: ["approver"] }];
  const { sign_on } = await admin.put("/v1/sign-on", { issuer, ...client, group_roles });

  // A subscription and a call that was asked a question, as their tables keep them.
  await connectServer(admin, { slug: "all", ...(await startEverything(t)), otherwise: "read" });
  const reader = await createAgent(admin, { grants: ["all.*"] });
  const person = await connect2025(t, `${url}/mcp/all`, reader.token);
  await person.subscribe("demo://resource/static/document/features.md");
  await person.client.callTool({ name: "trigger-elicitation-request" });

  await admin.post("/v1/streams", { url: `${elsewhere}/logs`, auth_value: "the-key-to-the-siem" });
  const [refund] = await admin.list("/v1/calls?q=A-1");
  const receipt = await admin.get(`/v1/calls/${refund.id}/receipt`);

  const steps = (await admin.list("/v1/runs")).map((run) => `runs/${run.id}/steps`);
  /** @type {Record<string, unknown[]>} */
  const lists = {};
  for (const list of [...LISTS, ...steps]) lists[`/v1/${list}`] = await admin.list(`/v1/${list}`);
  const facts = {
    tenant_id: made.tenant_id,
    api_key: made.api_key,
    sign_in: { email, password: PASSWORD },
    cookie,
    org_node: { id: unit.id, asked },
    token: agent.token,
    personal_token,
    shop_token: shop.token,
    tools: Object.entries(shop.tools).map(([name, tool]) => ({ name, ...tool })),
    finished,
    pending,
    workflow: `/v1/workflows/${workflow.id}`,
    trigger,
    sign_on,
    receipt,
    lists,
  };

  const format = (await readdir(join(ROOT, "migrations"))).sort().at(-1)?.slice(0, 4);
  const folder = join(ROOT, `server/tests/formats/${format}`);
  await mkdir(folder);
  await runBawwab(store, ["backup", join(folder, "backup.jsonl")]);
  await copyFile(join(store.data, "secret_key"), join(folder, "secret_key"));
  await writeFile(join(folder, "facts.json"), `${JSON.stringify(facts)}\n`);
});
