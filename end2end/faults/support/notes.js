// An MCP server that is its own OAuth provider. It rotates refresh tokens, and ends a grant whose
// token comes twice. Unlike `oidc-provider`, it forgets nothing in a long run.

import { randomUUID } from "node:crypto";
import { json, text } from "node:stream/consumers";
import { listen } from "../../support/http.js";
import { readingTool } from "../../support/mock.js";

/** @import { IncomingMessage } from "node:http" */

/**
 * @typedef {{owner: string, access?: string, hasEnded: boolean}} Grant
 * @typedef {object} Voucher A code or a refresh token.
 * @property {Grant} grant
 * @property {number} uses
 * @property {string} [bought] The access token that it was exchanged for.
 * @typedef {[status: number, body?: object]} Reply
 */

/**
 * @param {import("node:test").TestContext} t
 * @param {() => Promise<unknown>} afterRotating What delays the answer to a refresh.
 */
export async function startNotes(t, afterRotating) {
  /** @type {Map<string, Voucher>} */
  const vouchers = new Map();
  /** @type {Map<string, Grant>} */
  const grantByAccess = new Map();
  /** The access tokens that have come back, so Bawwab surely received them. */
  const presented = new Set();
  /** @type {{order: string, grant: Grant}[]} */
  const ran = [];

  /** @param {Grant} grant */
  const newVoucher = (grant) => {
    const secret = randomUUID();
    vouchers.set(secret, { grant, uses: 0 });
    return secret;
  };

  /** @type {(form: URLSearchParams) => Promise<Reply>} */
  const exchange = async (form) => {
    const voucher = vouchers.get(form.get("code") ?? form.get("refresh_token") ?? "");
    if (voucher && ++voucher.uses > 1) voucher.grant.hasEnded = true;
    if (!voucher || voucher.grant.hasEnded) return [400, { error: "invalid_grant" }];
    const { grant } = voucher;
    const access_token = (grant.access = voucher.bought = randomUUID());
    grantByAccess.set(access_token, grant);
    if (form.has("refresh_token")) await afterRotating();
    return [200, { token_type: "Bearer", access_token, refresh_token: newVoucher(grant) }];
  };

  /** @type {(incoming: IncomingMessage) => Promise<Reply>} */
  const serveMcp = async (incoming) => {
    const token = incoming.headers.authorization?.replace("Bearer ", "") ?? "";
    presented.add(token);
    const grant = grantByAccess.get(token);
    if (grant?.access !== token || grant.hasEnded) return [401];
    if (incoming.method !== "POST") return [405];
    const { id, method, params } = /** @type {any} */ (await json(incoming));
    /** @type {(result: object) => Reply} */
    const answer = (result) => [200, { jsonrpc: "2.0", id, result }];
    switch (method) {
      case "initialize": {
        const { protocolVersion } = params;
        const serverInfo = { name: "notes", version: "1" };
        return answer({ protocolVersion, capabilities: { tools: {} }, serverInfo });
      }
      case "tools/list":
        return answer({ tools: [readingTool("whoami")] });
      case "tools/call":
        ran.push({ order: params.arguments.order, grant });
        return answer({ content: [{ type: "text", text: grant.owner }] });
      default:
        return [id === undefined ? 202 : 400];
    }
  };

  /** @type {(incoming: IncomingMessage) => Promise<Reply>} */
  const route = async (incoming) => {
    if (incoming.url === "/mcp") return serveMcp(incoming);
    if (incoming.url === "/token") return exchange(new URLSearchParams(await text(incoming)));
    if (incoming.url !== "/.well-known/oauth-authorization-server") return [404];
    const [authorization_endpoint, token_endpoint] = [`${issuer}/authorize`, `${issuer}/token`];
    return [200, { issuer, authorization_endpoint, token_endpoint }];
  };
  const issuer = await listen(t, async (incoming, outgoing) => {
    const [status, body] = await route(incoming);
    outgoing.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
  });

  return {
    endpoint: `${issuer}/mcp`,
    ran,
    /**
     * Gives the new grant, and the query with which the browser would return.
     * @param {string} owner
     * @param {string} authorizationUrl
     */
    consent(owner, authorizationUrl) {
      /** @type {Grant} */
      const grant = { owner, hasEnded: false };
      const state = new URL(authorizationUrl).searchParams.get("state");
      return { grant, callback: { state, code: newVoucher(grant) } };
    },
    /** The tokens that were exchanged again although Bawwab had received their successors. */
    reused: () => [...vouchers.values()].filter((it) => it.uses > 1 && presented.has(it.bought)),
  };
}
