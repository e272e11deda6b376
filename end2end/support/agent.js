// An agent: the official TypeScript client, holding a token.

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { defer } from "./lifetime.js";
import { bearer } from "./rest.js";

/** @typedef {Record<string, unknown>} Values */

/**
 * @param {import("node:test").TestContext} t
 * @param {string} endpoint
 * @param {string} token
 */
export async function connectAgent(t, endpoint, token) {
  const client = new Client({ name: "bawwab-end2end", version: "1" });
  const requestInit = { headers: bearer(token) };
  await client.connect(new StreamableHTTPClientTransport(new URL(endpoint), { requestInit }));
  defer(t, () => client.close());

  return {
    toolNames: async () => (await client.listTools()).tools.map(({ name }) => name).sort(),
    /** @type {(name: string, args?: Values, meta?: Values) => ReturnType<Client["callTool"]>} */
    call: (name, args = {}, _meta) => client.callTool({ name, arguments: args, _meta }),
  };
}

/**
 * Bawwab's code on a call that it refused or holds.
 * @param {Awaited<ReturnType<Client["callTool"]>>} result
 */
export function outcomeCode(result) {
  const outcome = /** @type {{code: string} | undefined} */ (result._meta?.["bawwab/outcome"]);
  return result.isError ? outcome?.code : undefined;
}
