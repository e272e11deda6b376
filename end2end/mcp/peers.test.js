import assert from "node:assert/strict";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { approve, connectServer, createAgent, heldCall, pending } from "../support/admin.js";
import { startBawwab } from "../support/bawwab.js";
import { newFolder } from "../support/folder.js";
import { until } from "../support/lifetime.js";
import {
  connectPython,
  connectPythonWithTasks,
  connectTypeScript1,
  connectTypeScript2,
} from "./support/clients.js";
import { everything, filesystem, git, notes } from "./support/servers.js";

/** @import { TestContext } from "node:test" */
/** @import { Admin } from "../support/admin.js" */
/** @import { Agent, Answer } from "./support/clients.js" */
/** @import { Peer } from "./support/servers.js" */

const TYPESCRIPT = [
  { name: "typescript1", revision: "2025-11-25", connect: connectTypeScript1 },
  { name: "typescript2", revision: "2026-07-28", connect: connectTypeScript2 },
];
const CLIENTS = [...TYPESCRIPT, { name: "python", revision: "2026-07-28", connect: connectPython }];
// One for each revision that has tasks. The second TypeScript client does not know them.
const TASK_CLIENTS = [
  { name: "typescript1", connect: connectTypeScript1 },
  { name: "python", connect: connectPythonWithTasks },
];

test("the official clients reach real servers through one Bawwab", async (t) => {
  const peers = [await everything(t), await notes(t), await filesystem(t), await git(t)];
  const { url, admin } = await startWith(t, peers);
  const endpoint = `${url}/mcp`;

  for (const { name, revision, connect } of CLIENTS) {
    await t.test(`${name}, on ${revision}`, async (t) => {
      const { token } = await createAgent(admin, { grants: ["*"], hold_seconds: 45 });
      const agent = await connect(t, endpoint, token);
      assert.equal(agent.revision, revision);

      for (const peer of peers) {
        await t.test(`reads from ${peer.slug}`, () => reads(agent, peer));
        await t.test(`writes to ${peer.slug} once approved`, () =>
          writes(admin, agent, peer, name),
        );
      }
      await t.test("is told that a call waits, and collects it later", async (t) => {
        const onDefaults = await createAgent(admin, { grants: ["*"] });
        await collectsLater(admin, await connect(t, endpoint, onDefaults.token), url);
      });
      await t.test("hears of a slow call's progress", () => hearsProgress(agent));
    });
  }

  for (const { name, connect } of TYPESCRIPT) {
    await t.test(`${name} is told when its tools change`, async (t) => {
      const { id, token } = await createAgent(admin, { grants: ["notes.revision"] });
      const lists = await (await connect(t, endpoint, token)).listen();

      const grant = { agent_id: id, tool_pattern: "everything.get-sum", effect: "allow" };
      await admin.post("/v1/tool-grants", grant);

      await until("a list with the new tool", () => lists.at(-1)?.includes("everything__get-sum"));
    });
  }

  for (const { name, connect } of TASK_CLIENTS) {
    await t.test(`${name} gets a held call as a task`, async (t) => {
      const [peer] = peers;
      const before = await peer.writes();
      const { token } = await createAgent(admin, { grants: ["*"] });
      const agent = await connect(t, `${endpoint}/everything`, token);

      // The call is answered while nobody has decided.
      const task = await agent.startTask({ name: "echo", arguments: { message: "later" } });
      assert.equal(task.status, "working");
      assert.equal(await peer.writes(), before);

      const [approval] = await pending(admin);
      await approve(admin, approval);

      assert.equal(textOf(await task.ending()), "Echo: later");
      assert.equal(await peer.writes(), before + 1);
    });
  }
});

/**
 * @param {TestContext} t
 * @param {Peer[]} peers
 */
async function startWith(t, peers) {
  const file = join(await newFolder(t), "stdio-servers.json");
  const programs = Object.fromEntries(peers.map(({ slug, program }) => [slug, program]));
  await writeFile(file, JSON.stringify(programs));

  const bawwab = await startBawwab(t, ["--stdio-servers", file]);
  for (const { slug, endpoint, write } of peers) {
    const server = { slug, transport: endpoint ? "http" : "stdio", endpoint: endpoint ?? slug };
    const policies = { [write.tool]: "approve" };
    await connectServer(bawwab.admin, { ...server, policies, otherwise: "read" });
  }
  return bawwab;
}

/** @type {(agent: Agent, peer: Peer) => Promise<void>} */
async function reads(agent, { slug, read }) {
  const answer = await agent.call({ name: `${slug}__${read.tool}`, arguments: read.arguments });
  assert.match(textOf(answer), read.gives);
}

/** @type {(admin: Admin, agent: Agent, peer: Peer, word: string) => Promise<void>} */
async function writes(admin, agent, peer, word) {
  const { slug, write } = peer;
  const before = await peer.writes();
  const approveOnceHeld = async () => {
    const approval = await until("the call to be held", async () => (await pending(admin))[0]);
    assert.equal(await peer.writes(), before);
    await approve(admin, approval);
  };

  const call = { name: `${slug}__${write.tool}`, arguments: await write.arguments(word) };
  const [answer] = await Promise.all([agent.call(call), approveOnceHeld()]);

  assert.match(textOf(answer), write.gives);
  assert.ok(textOf(answer).includes(word));
  assert.equal(await peer.writes(), before + 1);
}

/** @type {(admin: Admin, agent: Agent, url: string) => Promise<void>} */
async function collectsLater(admin, agent, url) {
  const { result } = await agent.call({
    name: "everything__echo",
    arguments: { message: "later" },
  });
  const { id } = await heldCall(admin);
  const outcome = { code: "APPROVAL_PENDING", approval_id: id, url: `${url}/approvals/${id}` };
  assert.deepEqual([result.isError, result._meta["bawwab/outcome"]], [true, outcome]);

  await approve(admin, { id });
  const answer = await agent.call({ name: "approval_wait", arguments: { approval_id: id } });
  assert.equal(textOf(answer), "Echo: later");
}

/** @param {Agent} agent */
async function hearsProgress(agent) {
  const name = "everything__trigger-long-running-operation";
  const answer = await agent.call({ name, arguments: { duration: 1, steps: 3 } });
  assert.match(textOf(answer), /completed/);
  // A client may drop the last step, which arrives together with the result.
  assert.deepEqual(answer.progress.slice(0, 2), [1, 2]);
}

/** @param {Pick<Answer, "result">} answer */
function textOf({ result }) {
  assert.ok(!result.isError, JSON.stringify(result));
  return result.content[0].text;
}
