// The same requests, sent to a real server directly and through Bawwab, get the same answers.

import assert from "node:assert/strict";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { connectServer, createAgent } from "../support/admin.js";
import { startBawwab } from "../support/bawwab.js";
import { newFolder } from "../support/folder.js";
import { listen } from "../support/http.js";
import { connect2025, connectOver } from "../support/person.js";
import { everything, filesystem, git, memory, playwright } from "./support/servers.js";

/** @import { TestContext } from "node:test" */
/** @import { Client } from "@modelcontextprotocol/sdk/client/index.js" */
/** @import { Server } from "./support/servers.js" */
/** @typedef {(client: Client) => Promise<any>} Ask */

/** @type {(name: string, given?: Record<string, unknown>) => Ask} */
const tool = (name, given) => (client) => client.callTool({ name, arguments: given ?? {} });

const DOCUMENT = "demo://resource/static/document/architecture.md";
const TEMPLATE = "demo://resource/dynamic/text/{resourceId}";

/** @type {Ask[]} */
const OF_EVERYTHING = [
  tool("get-tiny-image"),
  tool("get-structured-content", { location: "Chicago" }),
  tool("get-annotated-message", { messageType: "error", includeImage: true }),
  tool("get-resource-links", { count: 2 }),
  tool("trigger-elicitation-request"),
  (client) => client.readResource({ uri: DOCUMENT }),
  (client) => client.readResource({ uri: "demo://resource/dynamic/text/7" }),
  (client) => client.getPrompt({ name: "simple-prompt" }),
  (client) => client.getPrompt({ name: "args-prompt", arguments: { city: "جدة" } }),
  (client) => {
    const ref = { type: /** @type {const} */ ("ref/prompt"), name: "completable-prompt" };
    const context = { arguments: { department: "Sales" } };
    return client.complete({ ref, argument: { name: "name", value: "" }, context });
  },
  (client) => {
    const ref = { type: /** @type {const} */ ("ref/resource"), uri: TEMPLATE };
    return client.complete({ ref, argument: { name: "resourceId", value: "3" } });
  },
  // Its link is to a resource that exists only in the caller's session.
  async (client) => {
    const file = { name: "a.gz", data: "data:text/plain,hello", outputType: "resourceLink" };
    const { content } = await tool("gzip-file-as-resource", file)(client);
    return client.readResource({ uri: content[0].uri });
  },
];

test("a client gets through Bawwab what it gets directly", { concurrency: 2 }, async (t) => {
  const site = await listen(t, async (_, response) => {
    response.writeHead(200, { "content-type": "text/html" }).end("<h1>Open</h1><a href=/>Door</a>");
  });
  const [files, repository] = [await filesystem(t), await git(t)];
  const entities = [{ name: "Door", entityType: "thing", observations: ["مفتوح"] }];
  /** @type {[Server, Ask[]][]} */
  const cases = [
    [await everything(t), OF_EVERYTHING],
    [files, [tool(files.read.tool, files.read.arguments), tool("read_text_file", { path: "/no" })]],
    [repository, ["git_log", "git_status"].map((it) => tool(it, repository.read.arguments))],
    [
      await memory(t),
      [
        tool("create_entities", { entities }),
        tool("search_nodes", { query: "Door" }),
        tool("delete_entities", { entityNames: ["Door"] }),
      ],
    ],
    [
      await playwright(t),
      [
        (client) => tool("browser_navigate", { url: site })(client).then((it) => it.isError),
        tool("browser_snapshot"),
        tool("browser_close"),
      ],
    ],
  ];
  const file = join(await newFolder(t), "stdio-servers.json");
  await writeFile(
    file,
    JSON.stringify(Object.fromEntries(cases.map(([it]) => [it.slug, it.program]))),
  );
  const { url, admin } = await startBawwab(t, ["--stdio-servers", file]);
  const { token } = await createAgent(admin, { grants: ["*"] });

  for (const [{ slug, endpoint, program }, asks] of cases) {
    await t.test(slug, async (t) => {
      const transport = endpoint ? "http" : "stdio";
      await connectServer(admin, {
        slug,
        transport,
        endpoint: endpoint ?? slug,
        otherwise: "read",
      });
      const direct = await (program
        ? connectOver(t, new StdioClientTransport({ ...program, stderr: "ignore" }))
        : connect2025(t, String(endpoint)));
      const through = await connect2025(t, `${url}/mcp/${slug}`, token);

      assert.deepEqual(await offerOf(through.client), await offerOf(direct.client));
      const [got, expected] = [
        await answers(through.client, asks),
        await answers(direct.client, asks),
      ];
      assert.deepEqual(got, expected);
      assert.ok(!expected[0]?.isError && expected[0] !== true, JSON.stringify(expected[0]));
    });
  }
});

/**
 * All that a client is told before it asks for anything. Whether a tool runs as a task is Bawwab's
 * to say, since it follows a server's tasks itself.
 * @param {Client} client
 */
async function offerOf(client) {
  const has = client.getServerCapabilities() ?? {};
  /** @type {(list: any[] | undefined) => object} */
  const byName = (list = []) =>
    Object.fromEntries(list.map((it) => [it.name, { ...it, execution: undefined }]));
  return {
    instructions: client.getInstructions(),
    tools: byName((await client.listTools()).tools),
    resources: byName(has.resources && (await client.listResources()).resources),
    templates: byName(has.resources && (await client.listResourceTemplates()).resourceTemplates),
    prompts: byName(has.prompts && (await client.listPrompts()).prompts),
  };
}

/** @type {(client: Client, asks: Ask[]) => Promise<any[]>} */
async function answers(client, asks) {
  const all = [];
  for (const ask of asks) all.push(await ask(client));
  return JSON.parse(JSON.stringify(all).replaceAll(/\d+:\d\d:\d\d\s[AP]M/g, "a time"));
}
