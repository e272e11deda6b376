// Clients generated from the OpenAPI document, with the commands and programs of their guide.

import assert from "node:assert/strict";
import { readFile, symlink, writeFile } from "node:fs/promises";
import { delimiter, dirname, join } from "node:path";
import { test } from "node:test";
import { PYTHON } from "../mcp/support/python.js";
import { approve } from "../support/admin.js";
import { readDemo, serve } from "../support/bawwab.js";
import { newFolder } from "../support/folder.js";
import { PATIENCE_MS, until } from "../support/lifetime.js";
import { ROOT, codeBlocks } from "../support/markdown.js";
import { run } from "../support/process.js";
import { everyRead, operationsOf } from "./reads.js";

/** @import { TestContext } from "node:test" */
/** @typedef {Awaited<ReturnType<typeof startReader>>} Reader */

const BLOCKS = codeBlocks(await readFile(join(ROOT, "docs/guides/generate-a-client.md"), "utf8"));
const PACKAGES = join(ROOT, "end2end/node_modules");
const TSC = "tsc --noEmit --strict --module nodenext --target es2024 --types node";

test("the TypeScript client has every operation, and runs the guide's program", async (t) => {
  const reader = await startReader(t);
  await symlink(PACKAGES, join(reader.folder, "node_modules"));
  await generate(reader, "npx openapi-typescript");

  const types = await readFile(join(reader.folder, "bawwab.d.ts"), "utf8");
  const lost = reader.operations.filter(({ id }) => !types.includes(`operations["${id}"]`));
  assert.deepEqual(lost, []);
  // This is the type of an object that can have no fields.
  assert.deepEqual(types.match(/^ .*Record<string, never>.*/gm), null);
  // A manifest's fields have defaults, so a request need not give them.
  const manifest = `import type { components } from "./bawwab.js";
    export const least: components["schemas"]["Manifest"] = { tools: {}, hitl: {} };`;
  await writeFile(join(reader.folder, "manifest.mts"), manifest);

  await writeFile(join(reader.folder, "refund.mts"), blockOf("ts"));
  await reader.shell(`npx ${TSC} refund.mts manifest.mts`);
  await printsWhatIsShown(reader, "node --experimental-strip-types refund.mts");
});

test("the Python client has every operation, and runs the guide's program", async (t) => {
  const reader = await startReader(t);
  await generate(reader, "openapi-python-client generate");

  for (const { module, statuses } of reader.operations) {
    const path = join(reader.folder, "bawwab/api", `${module.replace(".", "/")}.py`);
    const source = await readFile(path, "utf8");
    assert.deepEqual(source.match(/(?<=status_code == )\d+/g), statuses, module);
  }

  await writeFile(join(reader.folder, "refund.py"), blockOf("python"));
  // The generator's own templates do not pass `--strict`.
  await reader.shell("mypy --strict --follow-imports silent --cache-dir /dev/null refund.py");
  await printsWhatIsShown(reader, "python refund.py");

  await t.test("it reads every answer whole", async (t) => {
    const { headers, requests } = await everyRead(t, reader);
    const { id } = await reader.admin.post("/v1/agents", { name: "New", manifest: { tools: {} } });
    // This is the one operation whose body may be left out.
    requests.push({ operation: "agents.publish", caller: "admin", arguments: { id } });

    const reading = reader.shell(`PYTHONPATH=. python "${import.meta.dirname}/read_back.py"`);
    reading.child.stdin?.end(JSON.stringify({ url: reader.url, headers, requests }));
    assert.equal((await reading).stdout, "");
  });
});

/**
 * What the guide's reader has: a demo, an empty folder, and a shell with the guide's variables.
 * @param {TestContext} t
 */
async function startReader(t) {
  const server = await serve(t, ["--demo", "--hold-seconds", "0"]);
  const demo = await readDemo(server);
  const token = (await server.printed('"Authorization": "Bearer')).replace('"', "");
  const filledIn = {
    BAWWAB: demo.url,
    KEY: demo.admin.headers.authorization.replace("Bearer ", ""),
    TENANT: demo.admin.headers["x-tenant-id"],
    TOKEN: token,
  };
  assert.deepEqual(blockOf("sh").match(/\w+(?==)/g), Object.keys(filledIn));

  const folder = await newFolder(t);
  const PATH = [dirname(PYTHON), process.env.PATH].join(delimiter);
  const env = { ...filledIn, PATH, HOME: folder, npm_config_offline: "true" };
  const options = { env, cwd: folder, timeout: 6 * PATIENCE_MS, signal: t.signal };
  /** @param {string} command */
  const shell = (command) => run("bash", ["-c", command], options);
  const operations = operationsOf(await demo.admin.get("/v1/openapi.json"));
  return { ...demo, token, folder, shell, operations };
}

/**
 * The guide's first block in this language.
 * @param {string} language
 */
function blockOf(language) {
  const block = BLOCKS.find((it) => it.language === language);
  assert.ok(block, `The guide has no ${language} block.`);
  return block.code;
}

/**
 * Runs the guide's command that starts so. Both generators write their warnings to stderr.
 * @param {Reader} reader
 * @param {string} start
 */
async function generate({ shell }, start) {
  const command = BLOCKS.flatMap(({ code }) => code.split("\n")).find((it) => it.startsWith(start));
  assert.ok(command, `The guide does not run ${start}.`);
  assert.equal((await shell(command)).stderr, "");
}

/**
 * Runs a program of the guide, and approves the call that it says it waits for.
 * @param {Reader} reader
 * @param {string} command
 */
async function printsWhatIsShown({ shell, admin, url }, command) {
  const running = shell(command);
  let printed = "";
  running.child.stdout?.on("data", (text) => (printed += text));
  const held = until("a call to be held", () => printed.match(/apr_\w+/)?.[0]);
  const [{ stdout }] = await Promise.all([running, held.then((id) => approve(admin, { id }))]);
  const asShown = stdout.replace(url, "http://127.0.0.1:8080").replace(await held, "apr_…");
  assert.equal(asShown, blockOf("text"));
}
