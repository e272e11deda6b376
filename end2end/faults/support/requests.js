// Requests to a server that may be refusing, dying or dead.

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { until } from "../../support/lifetime.js";
import { ask, bearer } from "../../support/rest.js";

/** @import { Server } from "./server.js" */

/**
 * A call's outcome is `RESULT`, one of Bawwab's codes, `UNAVAILABLE` for any 503, or `NO_ANSWER`.
 * @typedef {{outcome: string, text?: string, approvalId?: string}} Answer
 */

/**
 * Gives nothing if the connection broke.
 * @param {Server} server
 * @param {Record<string, string>} headers
 * @param {string} method
 * @param {string} path
 * @param {object} [body] Sent as JSON, unless it is a form.
 * @returns {Promise<{status: number, body: any} | undefined>}
 */
export async function send(server, headers, method, path, body) {
  const url = server.url() ?? (await until("Bawwab to start again", server.url));
  const accept = "application/json, text/event-stream";
  const form = body instanceof URLSearchParams ? body : undefined;
  try {
    // It may be kept waiting for as long as a fault lasts.
    const init = { method, signal: null, ...(form && { body: form }) };
    const reply = await ask(url + path, { ...headers, accept }, form ? undefined : body, init);
    // As a client should, and so that refusals do not crowd out the rest.
    if (reply.status === 503) await sleep(50);
    return reply;
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
  }
}

/**
 * Gives nothing if Bawwab was dead or unavailable. Any other status that is not expected fails.
 * @param {Server} server
 * @param {Record<string, string>} headers
 * @param {number[]} expected
 * @param {string} method
 * @param {string} path
 * @param {object} [body]
 */
export async function askAs(server, headers, expected, method, path, body) {
  const reply = await send(server, headers, method, path, body);
  if (!reply || reply.status === 503) return undefined;
  assert.ok(expected.includes(reply.status), `${method} ${path}: ${JSON.stringify(reply)}`);
  return reply;
}

/** @type {(server: Server, expected: number[], method: string, path: string, body?: object) => ReturnType<typeof askAs>} */
export const askAsAdmin = (server, ...request) => askAs(server, server.admin().headers, ...request);

/**
 * @param {Server} server
 * @param {object} call
 * @param {string} call.token
 * @param {"mcp" | "rest"} call.over
 * @param {string} [call.slug]
 * @param {string} call.tool
 * @param {string} call.order
 * @param {object} [call.more] Its other arguments.
 * @returns {Promise<Answer>}
 */
export async function callTool(server, { token, over, slug = "shop", tool, order, more }) {
  const [name, args] = [`${slug}__${tool}`, { order, ...more }];
  const params = { name, arguments: args };
  const [path, request] =
    over === "mcp"
      ? ["/mcp", { jsonrpc: "2.0", id: 1, method: "tools/call", params }]
      : ["/v1/tool-calls", { tool: name, arguments: args }];
  const reply = await send(server, bearer(token), "POST", path, request);
  if (!reply) return { outcome: "NO_ANSWER" };

  const { status, body } = reply;
  const result = body.result ?? body;
  const { code, approval_id: approvalId } = result._meta?.["bawwab/outcome"] ?? body;
  if (status === 503 || code === "STORE_UNAVAILABLE") return { outcome: "UNAVAILABLE" };
  if (status === 202) return { outcome: "APPROVAL_PENDING", approvalId };
  if (code) return { outcome: code, approvalId };
  assert.ok(result.content, `${path} answered ${status}: ${JSON.stringify(body)}`);
  return { outcome: "RESULT", text: result.content[0].text };
}
