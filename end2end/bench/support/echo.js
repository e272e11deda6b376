// nginx in two roles: as an MCP server that answers at once, and as the thinnest gateway to it.

import { connectServer, createAgent } from "../../support/admin.js";
import { KEEP_ALIVE, runNginx } from "../../support/nginx.js";
import { HOST, newPlace } from "../../support/place.js";

/** @import { TestContext } from "node:test" */
/** @import { Admin } from "../../support/admin.js" */
/** @import { Target } from "./load.js" */

const TOKEN = "the-key-to-the-echo";

const inputSchema = {
  type: "object",
  properties: { key: { type: "string", maxLength: 64 } },
  required: ["key"],
  additionalProperties: false,
};
const TOOLS = [
  { name: "read", description: "Echoes a key.", inputSchema, annotations: { readOnlyHint: true } },
  { name: "write", description: "Echoes a key, and does not claim to be read-only.", inputSchema },
];

const KILOBYTE = "The order was packed, weighed and sent. ".repeat(25);

/**
 * The answer to each method. nginx fills in the words that start with `$`.
 * @param {string[]} texts Of a call's result.
 */
const resultsWith = (texts) => ({
  "tools/call": { content: texts.map((text) => ({ type: "text", text })) },
  "tools/list": { tools: TOOLS },
  initialize: {
    protocolVersion: "2025-06-18",
    capabilities: { tools: {} },
    serverInfo: { name: "echo", version: "1" },
  },
  ping: {},
});

/**
 * @param {TestContext} t
 * @param {number} kilobytes Of text that follows the echo in each result.
 * @returns {Promise<Target>}
 */
export async function startEcho(t, kilobytes = 0) {
  // nginx refuses a value of over 4 KB in its configuration, so a variable is repeated.
  const padding = kilobytes > 0 ? ["$kilobyte".repeat(kilobytes)] : [];
  const outcomes = Object.entries(resultsWith(["echo:$key", ...padding])).map(
    ([method, result]) => `${method} '"result":${JSON.stringify(result)}';`,
  );
  const maps = String.raw`
    map $request_body $id { '~"id":\s*(\d+|"[^"]*")' $1; }
    map $request_body $method { '~"method":\s*"([^"]*)"' $1; }
    map $request_body $key { '~"key":\s*"([^"]*)"' $1; }
    map "" $kilobyte { default "${KILOBYTE}"; }
    map $method $outcome {
      ${outcomes.join("\n")}
      default '"error":{"code":-32601,"message":"Method not found"}';
    }`;
  // "return" comes before the body is read. So a mirror reads it, "empty_gif" refuses the POST, and
  // the page for that error is the answer. Any other method keeps its 405.
  const locations = `
    default_type application/json;
    location = /mcp {
      if ($http_authorization != "Bearer ${TOKEN}") { return 401; }
      if ($request_method != POST) { error_page 405 @refuse; return 405; }
      mirror /nowhere;
      empty_gif;
      error_page 405 = @answer;
    }
    location = /nowhere { internal; return 204; }
    location @refuse { return 405; }
    location @answer {
      if ($id = "") { return 202; }
      return 200 '{"jsonrpc":"2.0","id":$id,$outcome}';
    }
    location / { return 404; }`;
  const origin = await startNginx(t, 1, maps, locations);
  const leastBytes = kilobytes * KILOBYTE.length;
  return { endpoint: `${origin}/mcp`, token: TOKEN, tool: "read", leastBytes };
}

/**
 * Puts Bawwab in front of it, and gives its tool `read` as an agent finds it there.
 * @param {{url: string, admin: Admin, pid?: number}} bawwab
 * @param {Target} echo
 * @returns {Promise<Target>}
 */
export async function connectEcho({ url, admin, pid }, echo) {
  // Neither tool waits for a person. Only `read` has the hint that spares it a sync on SQLite.
  await connectServer(admin, { slug: "echo", ...echo, otherwise: "read" });
  const { token } = await createAgent(admin, { grants: ["echo.*"] });
  return { ...echo, endpoint: `${url}/mcp`, token, tool: "echo__read", pid };
}

/**
 * It has a worker for each core, as Bawwab has a thread. It never spools an answer to disk.
 * @param {TestContext} t
 * @param {Target} echo
 * @returns {Promise<Target>}
 */
export async function startPassThrough(t, echo) {
  const { host } = new URL(echo.endpoint);
  const upstream = `upstream echo { server ${host}; keepalive 64; ${KEEP_ALIVE} }`;
  const location = `
    location / {
      proxy_pass http://echo;
      proxy_http_version 1.1;
      proxy_set_header Connection "";
      proxy_max_temp_file_size 0;
    }`;
  return { ...echo, endpoint: `${await startNginx(t, "auto", upstream, location)}/mcp` };
}

/**
 * Gives its origin.
 * @param {TestContext} t
 * @param {number | "auto"} workers
 * @param {string} inHttp
 * @param {string} inServer
 */
async function startNginx(t, workers, inHttp, inServer) {
  const place = await newPlace(t);
  const server = `server { listen ${HOST}:${place.port}; ${inServer} }`;
  await runNginx(t, place, workers, `${inHttp} ${server}`);
  return place.origin;
}
