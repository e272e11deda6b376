// agentgateway 1.1.0 in front of the echo server, checking and recording nothing.

import assert from "node:assert/strict";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { HOST, newPlace, untilListening } from "../../support/place.js";
import { startProcess } from "../../support/process.js";
import { headers, post } from "./load.js";

/** @import { TestContext } from "node:test" */
/** @import { Target } from "./load.js" */

/**
 * It passes the caller's token on. It listens on every interface, since that version cannot be told
 * to listen on one.
 * @param {TestContext} t
 * @param {string} binary
 * @param {Target} echo
 * @returns {Promise<Target>}
 */
export async function startAgentgateway(t, binary, echo) {
  const { folder, port, origin } = await newPlace(t);
  const anyPort = `${HOST}:0`;
  const backend = { mcp: { targets: [{ name: "echo", mcp: { host: echo.endpoint } }] } };
  const config = {
    config: {
      enableIpv6: false,
      adminAddr: anyPort,
      statsAddr: anyPort,
      readinessAddr: anyPort,
      // By default it prints a line for each call.
      logging: { level: "warn" },
    },
    binds: [{ port, listeners: [{ routes: [{ backends: [backend] }] }] }],
  };
  const file = join(folder, "config.json");
  await writeFile(file, JSON.stringify(config));
  const server = await startProcess(t, binary, ["--file", file], { HOME: folder });
  await untilListening(server, port);
  return openSession({ ...echo, endpoint: `${origin}/mcp`, pid: server.pid });
}

/**
 * Its stateless mode would be slower, since that greets the echo server anew for each call.
 * @param {Target} target
 * @returns {Promise<Target>}
 */
async function openSession(target) {
  const params = {
    protocolVersion: headers(target.token)["mcp-protocol-version"],
    capabilities: {},
    clientInfo: { name: "bench", version: "1" },
  };
  const response = await post(target, { id: 1, method: "initialize", params });
  const [session, text] = [response.headers.get("mcp-session-id"), await response.text()];
  assert.ok(session, `agentgateway opened no session: ${response.status} ${text}`);
  const opened = { ...target, session };
  assert.equal((await post(opened, { method: "notifications/initialized" })).status, 202);
  return opened;
}
