// How often `tools.search` finds the right tool among the operations of seven vendors' APIs.

import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { startBawwab } from "../support/bawwab.js";
import { newFolder } from "../support/folder.js";
import { listen } from "../support/http.js";
import { run } from "../support/process.js";
import { bearer, demand } from "../support/rest.js";
import { atLeast, atMost, judge } from "./support/targets.js";
import REQUESTS from "./support/tool-requests.json" with { type: "json" };

/** @import { Admin } from "../support/admin.js" */

/** Each vendor's own npm package, and its OpenAPI document in that. */
const DOCUMENTS = {
  okta: ["@okta/openapi@2.15.0", "dist/spec.json"],
  twilio: ["@twilio-alpha/mcp@0.7.0", "twilio-oai/spec/json/twilio_api_v2010.json"],
  netlify: ["@netlify/open-api@2.63.1", "dist/swagger.json"],
  doppler: ["@dopplerhq/mcp-server@1.0.5", "doppler-openapi.json"],
  shipengine: ["shipengine-openapi@1.4.0", "openapi.json"],
  figma: ["@figma/rest-api-spec@0.43.0", "openapi/openapi.yaml"],
  notion: ["@notionhq/notion-mcp-server@2.5.2", "scripts/notion-openapi.json"],
};

test("finding the right tool among a thousand", async (t) => {
  const { url, admin } = await startBawwab(t);
  let count = 0;
  for (const [slug, [release, path]] of Object.entries(DOCUMENTS)) {
    const cwd = await newFolder(t);
    const packed = (await run("npm", ["pack", "--silent", release], { cwd })).stdout.trim();
    await run("tar", ["-xzf", packed, `package/${path}`], { cwd });
    const document = await readFile(join(cwd, "package", path));
    count += await connect(admin, slug, await listen(t, async (_, out) => out.end(document)));
  }
  const manifest = { tools: { allow: ["*"], builtin: ["tools.call"] }, hitl: { default: "auto" } };
  const { id } = await admin.post("/v1/agents", { name: "Seeker", manifest });
  await admin.post(`/v1/agents/${id}/publish`);
  await admin.post("/v1/tool-grants", { agent_id: id, tool_pattern: "*", effect: "allow" });
  const headers = bearer((await admin.post(`/v1/agents/${id}/tokens`, {})).token);

  const list = JSON.stringify((await demand(`${url}/v1/tools`, headers)).body);
  t.diagnostic(`${count} tools, and a list of ${list.length} bytes`);
  for (const [set, requests] of Object.entries(REQUESTS)) {
    let [first, inFive, largest] = [0, 0, 0];
    for (const { query, tools } of requests) {
      const search = { tool: "tools.search", arguments: { query } };
      const { body } = await demand(`${url}/v1/tool-calls`, headers, search);
      /** @type {{name: string}[]} */
      const found = body.structuredContent.tools;
      const place = found.slice(0, 5).findIndex(({ name }) => tools.includes(name));
      first += Number(place === 0);
      inFive += Number(place >= 0);
      largest = Math.max(largest, Buffer.byteLength(JSON.stringify(body)));
    }
    t.diagnostic(`${set}, of ${requests.length}: ${first} first, ${inFive} in the first five`);
    t.diagnostic(`${set}: answers of at most ${largest} bytes`);
    judge(`In the first five, ${set}`, atLeast(0.9, "the requests"), inFive, requests.length);
    judge(`Bytes of the largest answer, ${set}`, atMost(8000), largest);
  }
});

/**
 * Imports the document at `spec_url`, and gives the number of tools that it adopted.
 * @param {Admin} admin
 * @param {string} slug
 * @param {string} spec_url
 */
async function connect(admin, slug, spec_url) {
  const { id } = await admin.post("/v1/openapi-connectors", { slug, base_url: spec_url, spec_url });
  const path = `/v1/openapi-connectors/${id}`;
  const tools = [];
  for (const { name, fingerprint, error } of (await admin.post(`${path}/test`)).tools) {
    if (!error) tools.push({ name, fingerprint, policy: "read" });
  }
  await admin.put(`${path}/tool-policy`, { tools });
  for (const action of ["submit", "approve"]) await admin.post(`${path}/lifecycle`, { action });
  return tools.length;
}
