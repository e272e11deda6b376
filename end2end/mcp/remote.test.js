import assert from "node:assert/strict";
import { test } from "node:test";
import { createAgent } from "../support/admin.js";
import { connectAgent, outcomeCode } from "../support/agent.js";
import { startBawwab } from "../support/bawwab.js";
import { until } from "../support/lifetime.js";
import { startProcess } from "../support/process.js";
import { PYTHON, script } from "./support/python.js";

/** @import { TestContext } from "node:test" */
/** @import { Admin } from "../support/admin.js" */
/**
 * @typedef {object} Tool
 * @property {string} name
 * @property {string} fingerprint
 * @property {string} suggested_policy
 * @property {string | null} error
 */

for (const version of ["1.0", "0.3"]) {
  test(`an agent works with one built on the official A2A SDK, in ${version}`, async (t) => {
    const card_url = await start(t, "travel.py", version);
    const { url, admin } = await startBawwab(t);
    await adopt(admin, "/v1/a2a/remote-agents", { slug: "travel", card_url, auth_kind: "none" });
    const [agent, other] = [await hire(t, url, admin), await hire(t, url, admin)];

    /** @type {(args: Record<string, unknown>) => Promise<any>} */
    const delegate = (args) => agent.answer("travel__delegate", args);
    /** @type {(task_id: string, state: string) => Promise<any>} */
    const reached = (task_id, state) =>
      until(`the task to be ${state}`, async () => {
        const task = await delegate({ task_id });
        return task.state === state && task;
      });

    await t.test("ask waits for a message or a finished task", async () => {
      const { message, context_id } = await agent.answer("travel__ask", { message: "Hello" });
      assert.deepEqual(message, [{ text: `Hello in ${version}` }]);

      const task = await agent.answer("travel__ask", { message: "مسقط", context_id });
      assert.deepEqual([task.state, task.context_id], ["completed", context_id]);
      assert.deepEqual(task.artifacts[0].parts, [{ text: "Booked: مسقط" }]);
    });

    await t.test("delegate starts a task, replies to it and collects its artifacts", async () => {
      const { task_id } = await delegate({ message: "Book a trip" });
      assert.deepEqual((await reached(task_id, "input_required")).message, [{ text: "Where to?" }]);
      const intruding = await other.call("travel__delegate", { task_id, message: "Oslo" });
      assert.equal(outcomeCode(intruding), "INVALID_ARGUMENTS");

      await delegate({ task_id, message: "Tunis" });
      assert.deepEqual((await reached(task_id, "completed")).artifacts, [
        { name: "ticket", description: null, parts: [{ text: "Booked: Tunis" }] },
      ]);
    });

    await t.test("delegate cancels a task", async () => {
      const { task_id } = await delegate({ message: "Book a trip" });
      await reached(task_id, "input_required");
      assert.equal((await delegate({ task_id, cancel: true })).state, "canceled");
    });
  });
}

test("an agent calls an API whose document FastAPI generated", async (t) => {
  const base_url = await start(t, "library.py");
  const { url, admin } = await startBawwab(t);
  const spec_url = `${base_url}/openapi.json`;
  const tools = await adopt(admin, "/v1/openapi-connectors", { slug: "lib", base_url, spec_url });
  assert.deepEqual(
    Object.fromEntries(tools.map((it) => [it.name, it.error ?? it.suggested_policy])),
    {
      add_shelf_shelves__post: "approve",
      find_shelves: "read",
      read_shelf: "read",
      remove_shelf: "block",
      upload_cover: "approve",
    },
  );
  const agent = await hire(t, url, admin);

  const name = "poetry / شعر";
  const body = { name, note: null, shelves: [{ name: "odes", note: "Old", shelves: [] }] };
  assert.deepEqual(await agent.answer("lib__add_shelf_shelves__post", { body }), {
    status: 201,
    body,
  });
  assert.deepEqual(await agent.answer("lib__read_shelf", { name }), { status: 200, body });
  const found = await agent.answer("lib__find_shelves", { name: ["maps", name], limit: null });
  assert.deepEqual(found.body, [name]);

  const cover = { base64: "iVBORwD/", filename: 'a"\r\nX: b.png', media_type: "image/png" };
  const upload = {
    cover,
    pages: ["a\r\n--", { text: "ب", filename: "ب.txt" }],
    tags: ["x", "شعر"],
  };
  assert.deepEqual((await agent.answer("lib__upload_cover", { body: upload })).body, {
    files: [
      ["a%22%0D%0AX: b.png", "image/png", "89504e4700ff"],
      ["pages", "application/octet-stream", "610d0a2d2d"],
      ["ب.txt", "application/octet-stream", "d8a8"],
    ],
    tags: upload.tags,
  });

  const nameless = { body: { name: "maps", shelves: [{}] } };
  assert.equal(
    outcomeCode(await agent.call("lib__add_shelf_shelves__post", nameless)),
    "INVALID_ARGUMENTS",
  );
  assert.deepEqual(await agent.answer("lib__remove_shelf", { name }), { status: 204, body: null });
  const gone = await agent.call("lib__read_shelf", { name });
  assert.equal(gone.isError, true);
  assert.deepEqual(gone.structuredContent, { status: 404, body: { detail: "No such shelf" } });
});

/** @type {(t: TestContext, name: string, ...args: string[]) => Promise<string>} */
async function start(t, name, ...args) {
  return (await startProcess(t, PYTHON, [...script(name), ...args], {})).printed("Bound to");
}

/**
 * Activates a connector whose calls all run at once. Gives every tool that it found.
 * @type {(admin: Admin, collection: string, definition: object) => Promise<Tool[]>}
 */
async function adopt(admin, collection, definition) {
  const path = `${collection}/${(await admin.post(collection, definition)).id}`;
  /** @type {{last_error: string | null, tools: Tool[]}} */
  const found = await admin.post(`${path}/test`);
  assert.equal(found.last_error, null);
  const tools = found.tools
    .filter(({ error }) => !error)
    .map(({ name, fingerprint }) => ({ name, fingerprint, policy: "read" }));
  await admin.put(`${path}/tool-policy`, { tools });
  await admin.post(`${path}/lifecycle`, { action: "submit" });
  await admin.post(`${path}/lifecycle`, { action: "approve" });
  return found.tools;
}

/**
 * @param {TestContext} t
 * @param {string} url
 * @param {Admin} admin
 */
async function hire(t, url, admin) {
  const { token } = await createAgent(admin, { grants: ["*"] });
  const { call } = await connectAgent(t, `${url}/mcp`, token);
  /** @type {(name: string, args: Record<string, unknown>) => Promise<any>} */
  const answer = async (name, args) => {
    const result = await call(name, args);
    assert.ok(!result.isError, JSON.stringify(result));
    return result.structuredContent;
  };
  return { call, answer };
}
