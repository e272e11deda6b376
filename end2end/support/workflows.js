// A workflow for the pages to show, and the system that sends it events.

import { createHmac, randomUUID } from "node:crypto";
import { listen } from "./http.js";
import { until } from "./lifetime.js";

/**
 * Signs an event as Standard Webhooks describes, posts it, and gives the answer's status.
 * @param {{url: string, signing_secret: string}} trigger
 * @param {object} event
 */
export async function sendEvent({ url, signing_secret }, event) {
  const [id, body] = [randomUUID(), JSON.stringify(event)];
  const timestamp = String(Math.floor(Date.now() / 1000));
  const key = Buffer.from(signing_secret.replace("whsec_", ""), "base64");
  const signature = createHmac("sha256", key).update(`${id}.${timestamp}.${body}`).digest("base64");
  const headers = {
    "webhook-id": id,
    "webhook-timestamp": timestamp,
    "webhook-signature": `v1,${signature}`,
  };
  return (await fetch(url, { method: "POST", headers, body })).status;
}

/**
 * A credential, a workflow that has run once, and its trigger, all of one name.
 * @param {import("node:test").TestContext} t
 * @param {import("./admin.js").Admin} admin
 * @param {string} agent_id
 * @param {string} name
 * @returns {Promise<{workflow: string, credential: string, node: string}>}
 */
export async function createWorkflow(t, admin, agent_id, name) {
  const base_url = await listen(t, async (_, outgoing) => outgoing.end("{}"));
  const secret = { kind: "bearer", credentials: { token: "the-key-to-the-ledger" } };
  const credential = await admin.post("/v1/http-credentials", { name, base_url, ...secret });
  const http_request = {
    http_credential_id: credential.id,
    method: "POST",
    path: "/orders/{event.id}",
    body: { object: { [name]: { value: name }, order: { ref: "event.id" } } },
  };
  const nodes = [{ name: "order", action: { http_request } }];
  const { id } = await admin.post("/v1/workflows", { name, agent_id, nodes });
  await sendEvent(await admin.post("/v1/triggers", { name, workflow_id: id }), { id: 7 });
  await executionWhen(admin, id, "succeeded");
  return { workflow: id, credential: credential.id, node: "order" };
}

/**
 * @param {import("./admin.js").Admin} admin
 * @param {string} workflow
 * @param {string} status
 */
export function executionWhen(admin, workflow, status) {
  return until(`an execution to be ${status}`, async () => {
    const executions = await admin.list(`/v1/workflows/${workflow}/executions`);
    return executions.find((it) => it.status === status);
  });
}
