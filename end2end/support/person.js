// An official client with a person behind it, who answers whatever a server asks.

import * as v2 from "@modelcontextprotocol/client";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import {
  ElicitRequestSchema,
  ResourceUpdatedNotificationSchema,
} from "@modelcontextprotocol/sdk/types.js";
import { defer } from "./lifetime.js";
import { bearer } from "./rest.js";

/** @import { TestContext } from "node:test" */
/** @import { Transport } from "@modelcontextprotocol/sdk/shared/transport.js" */

const INFO = { name: "bawwab-end2end", version: "1" };
const capabilities = { elicitation: { form: {}, url: {} } };
export const PASSWORD = "correct horse battery";
const FILLED = { name: "Layla", confirm: true, password: PASSWORD };

/** What the person was asked, and the resources that their client heard had changed. */
function newPerson() {
  /** @type {any[]} */
  const asked = [];
  /** @type {string[]} */
  const updated = [];
  /** @type {(request: {params: any}) => any} */
  const answer = ({ params }) => {
    asked.push(params);
    if (params.mode === "url") return { action: "accept" };
    const fields = Object.entries(FILLED).filter(([it]) => it in params.requestedSchema.properties);
    return { action: "accept", content: Object.fromEntries(fields) };
  };
  /** @type {(notice: {params: {uri: string}}) => void} */
  const hear = ({ params }) => void updated.push(params.uri);
  return { asked, updated, answer, hear };
}

/**
 * A client of 2025-11-25, over any transport.
 * @param {TestContext} t
 * @param {Transport} transport
 */
export async function connectOver(t, transport) {
  const { asked, updated, answer, hear } = newPerson();
  const client = new Client(INFO, { capabilities });
  client.setRequestHandler(ElicitRequestSchema, answer);
  client.setNotificationHandler(ResourceUpdatedNotificationSchema, hear);
  await client.connect(transport);
  defer(t, () => client.close());
  /** @param {string} uri */
  const subscribe = (uri) => client.subscribeResource({ uri });
  return { client, asked, updated, subscribe };
}

/** @type {(t: TestContext, endpoint: string, token?: string) => ReturnType<typeof connectOver>} */
export function connect2025(t, endpoint, token) {
  const requestInit = { headers: token ? bearer(token) : {} };
  return connectOver(t, new StreamableHTTPClientTransport(new URL(endpoint), { requestInit }));
}

/**
 * @param {TestContext} t
 * @param {string} endpoint
 * @param {string} token
 */
export async function connect2026(t, endpoint, token) {
  const { asked, updated, answer, hear } = newPerson();
  const client = new v2.Client(INFO, { capabilities, versionNegotiation: { mode: "auto" } });
  client.setRequestHandler("elicitation/create", answer);
  client.setNotificationHandler("notifications/resources/updated", hear);
  const options = { requestInit: { headers: bearer(token) } };
  await client.connect(new v2.StreamableHTTPClientTransport(new URL(endpoint), options));
  defer(t, () => client.close());
  /** @param {string} uri */
  const subscribe = (uri) => client.listen({ resourceSubscriptions: [uri] });
  return { client, asked, updated, subscribe };
}

export const CLIENTS = { "2025-11-25": connect2025, "2026-07-28": connect2026 };

/** @type {(result: any) => string} */
export const wordsOf = ({ content }) => content.map((/** @type {any} */ it) => it.text).join("\n");
