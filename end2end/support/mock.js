// An MCP server that lists and answers whatever a test gives it.

import { json } from "node:stream/consumers";
import { listen } from "./http.js";

/** @import { ServerResponse } from "node:http" */

/** @param {string} name */
export const readingTool = (name) => ({
  name,
  inputSchema: { type: "object" },
  annotations: { readOnlyHint: true },
});

/**
 * Gives its endpoint.
 * @param {import("node:test").TestContext} t
 * @param {object} server
 * @param {object[]} [server.tools]
 * @param {(args: any, outgoing: ServerResponse) => object | Promise<object>} [server.call]
 * @param {boolean} [server.streams] Whether it answers with an event, in place of plain JSON.
 */
export async function startMock(t, { tools = [readingTool("get")], call = () => ({}), streams }) {
  const origin = await listen(t, async (incoming, outgoing) => {
    if (incoming.method !== "POST") return outgoing.writeHead(405).end();
    const { id, method, params } = /** @type {any} */ (await json(incoming));
    /** @param {object} result */
    const answer = (result) => {
      const message = JSON.stringify({ jsonrpc: "2.0", id, result });
      return outgoing.end(streams ? `event: message\ndata: ${message}\n\n` : message);
    };
    outgoing.setHeader("content-type", streams ? "text/event-stream" : "application/json");
    switch (method) {
      case "initialize": {
        const { protocolVersion } = params;
        const serverInfo = { name: "mock", version: "1" };
        return answer({ protocolVersion, capabilities: { tools: {} }, serverInfo });
      }
      case "tools/list":
        return answer({ tools });
      case "tools/call":
        return answer(await call(params.arguments, outgoing));
      default:
        return outgoing.writeHead(id === undefined ? 202 : 400).end();
    }
  });
  return `${origin}/mcp`;
}
