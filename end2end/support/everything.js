// MCP's reference server.

import { fileURLToPath } from "node:url";
import { startProcess } from "./process.js";
import { startCountingProxy } from "./proxy.js";

const SCRIPT = import.meta.resolve("@modelcontextprotocol/server-everything/dist/index.js");

/**
 * Gives its endpoint, and the names of the tool calls that have reached it.
 * @param {import("node:test").TestContext} t
 */
export async function startEverything(t) {
  return startCountingProxy(t, `${await start(t, "streamableHttp")}/mcp`);
}

/**
 * Gives its endpoint.
 * @param {import("node:test").TestContext} t
 */
export async function startEverythingOverSse(t) {
  return `${await start(t, "sse")}/sse`;
}

/** @type {(t: import("node:test").TestContext, transport: string) => Promise<string>} */
async function start(t, transport) {
  const preload = ["--import", import.meta.resolve("./loopback.js")];
  const args = [...preload, fileURLToPath(SCRIPT), transport];
  // No environment, since its tool `get-env` gives it away.
  return (await startProcess(t, process.execPath, args, {})).printed("Bound to");
}
