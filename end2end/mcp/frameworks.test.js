// Agent frameworks on their defaults, each with the manual's recipe and a scripted model.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { approve, connectServer, createAgent, heldCall } from "../support/admin.js";
import { startBawwab } from "../support/bawwab.js";
import { PATIENCE_MS } from "../support/lifetime.js";
import { ROOT, codeBlocks } from "../support/markdown.js";
import { run } from "../support/process.js";
import { startShop } from "../support/shop.js";
import { PYTHON } from "./support/python.js";

const GUIDE = join(ROOT, "docs/guides/write-an-agent-that-waits.md");
const FRAMEWORKS = {
  "openai-agents": [PYTHON, "python/openai"],
  "pydantic-ai": [PYTHON, "python/pydantic"],
  "langchain-mcp-adapters": [join(ROOT, "target/langchain/bin/python"), "langchain/langchain"],
};

test(
  "a framework learns that its call waits, goes on, and collects it later",
  { concurrency: true },
  async (t) => {
    const each = Object.entries(FRAMEWORKS).map(([name, [python, program]]) =>
      t.test(name, (t) => waitsAndCollects(t, python, join(import.meta.dirname, program))),
    );
    await Promise.all(each);
  },
);

/**
 * @param {import("node:test").TestContext} t
 * @param {string} python
 * @param {string} program The path of its two files, up to `_recipe.py` and `_scripted.py`.
 */
async function waitsAndCollects(t, python, program) {
  const recipe = await readFile(`${program}_recipe.py`, "utf8");
  assert.ok(codeBlocks(await readFile(GUIDE, "utf8")).some(({ code }) => code === recipe));

  const [shop, { url, admin }] = [await startShop(t), await startBawwab(t)];
  await connectServer(admin, { slug: "shop", ...shop });
  const { token } = await createAgent(admin, { grants: ["shop.*"] });
  const env = { URL: `${url}/mcp`, TOKEN: token, PYTHONPATH: join(import.meta.dirname, "python") };
  /** @type {(...calls: [string, object][]) => Promise<string[]>} */
  const turn = async (...calls) => {
    const args = ["-B", `${program}_scripted.py`, JSON.stringify(calls)];
    return JSON.parse((await run(python, args, { env, timeout: 6 * PATIENCE_MS })).stdout);
  };

  const waiting = await turn(
    ["shop__refund", { amount: 120 }],
    ["approval_wait", {}],
    ["approval_wait", {}],
  );
  const held = await heldCall(admin);
  assert.equal(waiting.length, 3);
  for (const text of waiting) {
    assert.match(text, /Not done yet/);
    assert.ok(text.includes(`${url}/approvals/${held.id}`), text);
  }
  assert.equal(held.agent_was_told, true);

  await approve(admin, held);
  const [collected] = await turn(
    ["approval_wait", { approval_id: held.id }],
    ["shop__refund", { amount: 900 }],
  );
  assert.match(collected, /Did refund\./);

  const { id } = await heldCall(admin);
  const correction = { decision: "reject", comment: "Only half.", arguments: { amount: 450 } };
  await admin.post(`/v1/approvals/${id}/decisions`, correction);
  const [rejected] = await turn(["approval_wait", { approval_id: id }]);
  assert.match(rejected, /Only half\..*450/s);
  assert.doesNotMatch(rejected, /another way/);
  assert.deepEqual(shop.calls, [{ name: "refund", arguments: { amount: 120 } }]);
}
