// An MCP server made with the official SDK. It wants a bearer token, and a test may change it.

import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { connectServer, createAgent } from "./admin.js";
import { connectAgent } from "./agent.js";
import { startBawwab } from "./bawwab.js";
import { listen } from "./http.js";

/** @import { TestContext } from "node:test" */
/** @import { CallToolRequest, CallToolResult, Tool } from "@modelcontextprotocol/sdk/types.js" */
/** @typedef {Record<string, Omit<Tool, "name">>} Tools */

const TEXT = { type: "string" };

/** @type {Tools} */
const TOOLS = {
  lookup: {
    description: "Finds an order by its number.",
    inputSchema: { type: "object", properties: { order: TEXT } },
    annotations: { readOnlyHint: true },
  },
  refund: {
    description: "Pays an order back.",
    inputSchema: {
      type: "object",
      properties: {
        order: TEXT,
        amount: { type: "number" },
        note: TEXT,
        customer: TEXT,
        card: { type: "string", writeOnly: true },
      },
    },
  },
  erase: {
    description: "Erases an order for good.",
    inputSchema: { type: "object", properties: { order: TEXT } },
    annotations: { destructiveHint: true },
  },
};

/**
 * What a test assigns to its `token`, `tools` or `answer` holds from the next request.
 * @param {TestContext} t
 */
export async function startShop(t) {
  const shop = {
    token: "the-key-to-the-shop",
    tools: structuredClone(TOOLS),
    /** @type {(tool: string, args: any) => CallToolResult | Promise<CallToolResult>} */
    answer: (tool) => ({ content: [{ type: "text", text: `Did ${tool}.` }] }),
    /** @type {CallToolRequest["params"][]} */
    calls: [],
    /** @type {() => unknown} */
    beforeList: () => undefined,
  };

  const origin = await listen(t, async (incoming, outgoing) => {
    const { authorization } = incoming.headers;
    // Like many a real server, it repeats the credential that it refuses.
    if (authorization !== `Bearer ${shop.token}`) {
      return outgoing.writeHead(401).end(`Unknown credential: ${authorization}`);
    }
    if (incoming.method !== "POST") return outgoing.writeHead(405).end();

    const mcp = new McpServer({ name: "shop", version: "1" }, { capabilities: { tools: {} } });
    // Its own handlers, so that a schema reaches Bawwab exactly as a test wrote it.
    mcp.server.setRequestHandler(ListToolsRequestSchema, async () => {
      await shop.beforeList();
      return { tools: Object.entries(shop.tools).map(([name, tool]) => ({ name, ...tool })) };
    });
    mcp.server.setRequestHandler(CallToolRequestSchema, ({ params }) => {
      shop.calls.push({ name: params.name, arguments: params.arguments });
      return shop.answer(params.name, params.arguments);
    });
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
    await mcp.connect(transport);
    return transport.handleRequest(incoming, outgoing);
  });
  return Object.assign(shop, { endpoint: `${origin}/mcp` });
}

/**
 * A Bawwab with the shop connected, and an agent that has its tools and never waits for a decision.
 * @param {TestContext} t
 */
export async function startBusiness(t) {
  const shop = await startShop(t);
  const { url, admin } = await startBawwab(t);
  const connectorId = await connectServer(admin, { slug: "shop", ...shop });
  const { id, token } = await createAgent(admin, { grants: ["shop.*"], hold_seconds: 0 });
  const agent = await connectAgent(t, `${url}/mcp`, token);
  return { url, admin, shop, connectorId, agent, agentId: id };
}
