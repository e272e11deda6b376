// An MCP server on the official SDK that takes only the tokens of a real OAuth provider.

import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { errors } from "oidc-provider";
import { listen } from "./http.js";
import { startProvider } from "./provider.js";

/** @import { IncomingMessage, ServerResponse } from "node:http" */
/** @import Provider, { ClientMetadata } from "oidc-provider" */

const SCOPE = "notes";

/**
 * With `client` it knows that one alone. Without, clients register themselves.
 * @param {import("node:test").TestContext} t
 * @param {ClientMetadata} [client]
 * @param {() => string} account Whose consent it is.
 */
export async function startNotes(t, client, account = () => "huda") {
  const origin = await listen(t, (...exchange) => serve(provider, endpoint, ...exchange));
  /** @type {string} */
  const endpoint = `${origin}/mcp`;
  /** @type {Provider} */
  const provider = await startProvider(t, account, configuration(endpoint, client));

  /** @type {Record<"access" | "refresh", {destroy(): Promise<void>}[]>} */
  const issued = { access: [], refresh: [] };
  provider.on("access_token.saved", (token) => issued.access.push(token));
  provider.on("refresh_token.saved", (token) => issued.refresh.push(token));
  let refreshes = 0;
  provider.on("grant.success", ({ oidc }) => {
    if (oidc.params?.grant_type === "refresh_token") refreshes += 1;
  });
  /** @type {string[]} */
  const revokedGrants = [];
  provider.on("grant.revoked", (_, id) => revokedGrants.push(id));
  /** @type {(tokens: {destroy(): Promise<void>}[]) => Promise<unknown>} */
  const destroy = (tokens) => Promise.all(tokens.map((token) => token.destroy()));

  return {
    issuer: provider.issuer,
    endpoint,
    refreshes: () => refreshes,
    revokedGrants,
    expireAccess: () => destroy(issued.access),
    revoke: () => destroy([...issued.access, ...issued.refresh]),
  };
}

/**
 * @param {string} endpoint
 * @param {ClientMetadata} [client]
 * @returns {import("oidc-provider").Configuration}
 */
function configuration(endpoint, client) {
  return {
    clients: client ? [client] : [],
    findAccount: (_, accountId) => ({ accountId, claims: () => ({ sub: accountId }) }),
    // A refresh token that comes twice then ends the whole grant.
    rotateRefreshToken: true,
    features: {
      registration: { enabled: !client },
      revocation: { enabled: true },
      resourceIndicators: {
        getResourceServerInfo: (_, resource) => {
          if (resource !== endpoint) throw new errors.InvalidTarget();
          return { scope: SCOPE, audience: endpoint, accessTokenFormat: "opaque" };
        },
      },
    },
  };
}

/**
 * @param {Provider} provider
 * @param {string} endpoint
 * @param {IncomingMessage} incoming
 * @param {ServerResponse} outgoing
 */
async function serve(provider, endpoint, incoming, outgoing) {
  const about = new URL("/.well-known/oauth-protected-resource/mcp", endpoint);
  if (incoming.url === about.pathname) {
    const metadata = {
      resource: endpoint,
      authorization_servers: [provider.issuer],
      scopes_supported: [SCOPE],
    };
    outgoing.writeHead(200, { "content-type": "application/json" });
    return outgoing.end(JSON.stringify(metadata));
  }
  const presented = incoming.headers.authorization?.replace("Bearer ", "");
  const token = presented ? await provider.AccessToken.find(presented) : undefined;
  if (token?.aud !== endpoint || !token.scopes.has(SCOPE)) {
    const challenge = `Bearer error="invalid_token", resource_metadata="${about}"`;
    return outgoing.writeHead(401, { "www-authenticate": challenge }).end();
  }
  if (incoming.method !== "POST") return outgoing.writeHead(405).end();

  const mcp = new McpServer({ name: "notes", version: "1" });
  mcp.registerTool("whoami", { annotations: { readOnlyHint: true } }, () => ({
    content: [{ type: "text", text: token.accountId }],
  }));
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
  await mcp.connect(transport);
  return transport.handleRequest(incoming, outgoing);
}
