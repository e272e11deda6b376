// A request for each thing that a demo can be asked for with GET.

import assert from "node:assert/strict";
import { connectServer, createAgentForPeople } from "../support/admin.js";
import { acceptWithoutBrowser } from "../support/console.js";
import { until } from "../support/lifetime.js";
import { thingsOfDemo } from "../support/pages.js";
import { ask, bearer, demand } from "../support/rest.js";
import { startShop } from "../support/shop.js";

/** @import { TestContext } from "node:test" */
/** @import { Admin } from "../support/admin.js" */
/** @typedef {"admin" | "agent" | "person"} Caller */
/** @typedef {ReturnType<typeof operationsOf>} Operations */
/** @typedef {{operation: string, caller: Caller, arguments: object}} Request */

/**
 * Each operation of the document. `module` is its name in the Python client.
 * @param {{paths: Record<string, Record<string, any>>}} document
 */
export function operationsOf({ paths }) {
  return Object.entries(paths).flatMap(([path, item]) =>
    Object.entries(item).map(([method, { operationId, tags, responses, security }]) => ({
      id: String(operationId),
      method,
      path,
      module: `${tags[0].replaceAll("-", "_")}.${operationId}`,
      statuses: Object.keys(responses).filter((status) => status !== "default"),
      caller: callerOf(security?.[0] ?? {}),
    })),
  );
}

/** @type {(schemes: object) => Caller} */
const callerOf = (schemes) =>
  "agent_token" in schemes ? "agent" : "session" in schemes ? "person" : "admin";

/**
 * Gives at least one request for every GET, and each caller's headers.
 * @param {TestContext} t
 * @param {{url: string, admin: Admin, inviteUrl: string, token: string, operations: Operations}} demo
 */
export async function everyRead(t, { url, admin, inviteUrl, token, operations }) {
  const person = { cookie: await acceptWithoutBrowser(url, inviteUrl) };
  const headers = { admin: admin.headers, agent: bearer(token), person };
  const given = await furnish(t, url, admin, headers);

  /**
   * Fills a path's parameters from the lists above them, in every way.
   * @param {string} path
   * @param {Caller} caller
   * @returns {Promise<object[]>}
   */
  async function fillings(path, caller) {
    const [, list, name, rest] = path.match(/^(.*?)\/\{(\w+)\}(.*)$/) ?? [];
    if (!list) return [{}];
    const { body } = await demand(url + list, headers[caller]);
    const each = body.data.map(async (/** @type {any} */ item) => {
      const value = item[name] ?? item.id;
      const inner = await fillings(`${list}/${value}${rest}`, caller);
      return inner.map((others) => ({ [name]: value, ...others }));
    });
    return (await Promise.all(each)).flat();
  }

  /** @type {Request[]} */
  const requests = [];
  for (const { id, path, module, caller } of operations.filter((it) => it.method === "get")) {
    const all = given[id] ?? (await fillings(path, caller));
    assert.ok(all.length > 0, `The demo has nothing to read at ${path}.`);
    requests.push(...all.map((it) => ({ operation: module, caller, arguments: it })));
  }
  return { headers, requests };
}

/**
 * Adds what the demo lacks, and gives the arguments that no list supplies.
 * @param {TestContext} t
 * @param {string} url
 * @param {Admin} admin
 * @param {Record<Caller, Record<string, string>>} headers
 * @returns {Promise<Record<string, object[]>>}
 */
async function furnish(t, url, admin, { agent: asAgent, person }) {
  const { agent } = await thingsOfDemo(t, admin);
  const shop = await startShop(t);
  const { endpoint } = shop;
  const { hostname: host, port } = new URL(endpoint);
  const database = { driver: "postgres", host, port, database: "sales", allowed_schemas: ["app"] };
  await admin.post("/v1/connectors", database);
  await admin.post("/v1/a2a/remote-agents", {
    slug: "travel",
    card_url: endpoint,
    auth_kind: "none",
  });
  await admin.post("/v1/openapi-connectors", {
    slug: "api",
    base_url: endpoint,
    spec: "openapi: 3.1.0\npaths: {/entries: {get: {operationId: list}}}",
  });

  await connectServer(admin, { slug: "own", ...shop, account: "personal" });
  const account = { credentials: { token: shop.token } };
  await demand(`${url}/v1/me/accounts/own`, person, account, { method: "PUT" });
  const agent_id = await createAgentForPeople(admin, "own.*");
  const { body: own } = await demand(`${url}/v1/me/tokens`, person, { agent_id });
  await demand(`${url}/v1/tool-calls`, bearer(own.token), { tool: "own.lookup" });
  await admin.post("/v1/stops", { agent_id: agent, reason: "A drill." });

  const refund = { tool: "shop.orders.refund", arguments: { order_id: "ORD-20417", amount: 30 } };
  const { body: held } = await demand(`${url}/v1/tool-calls`, asAgent, refund);
  const deny = { agent_id: agent, tool_pattern: "shop.*", effect: "deny" };
  const changes = [{ method: "POST", path: "/v1/tool-grants", body: deny }];
  const simulation = await admin.post("/v1/simulations", { changes });

  const redirect_uri = "https://client.example.com/back";
  const client = await admin.post("/v1/oauth-clients", {
    name: "Editor",
    redirect_uris: [redirect_uri],
  });
  const challenge = { code_challenge: "a".repeat(43), code_challenge_method: "S256" };

  const [logged] = await admin.list("/v1/calls?tool=shop.orders.get");
  const receipt = `${url}/v1/calls/${logged.id}/receipt`;
  await until("a receipt", async () => (await ask(receipt, admin.headers)).status === 200);
  return {
    collect_call: [{ id: held.id }],
    read_simulation: [{ id: simulation.id }],
    read_consent: [{ response_type: "code", client_id: client.id, redirect_uri, ...challenge }],
    read_receipt: [{ id: logged.id }],
    prove_consistency: [{ from_: 1, to: 2 }],
  };
}
