// The official clients, each behind the same few functions.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { inspect } from "node:util";
import * as v2 from "@modelcontextprotocol/client";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { takeResult } from "@modelcontextprotocol/sdk/shared/responseMessage.js";
import { defer, until } from "../../support/lifetime.js";
import { bearer } from "../../support/rest.js";
import { PYTHON, script } from "./python.js";

/** @import { TestContext } from "node:test" */
/** @typedef {{name: string, arguments: Record<string, unknown>}} Call */
/** @typedef {{result: any, progress: number[]}} Answer */
/** @typedef {{revision?: string, call: (call: Call) => Promise<Answer>}} Agent */
/** @typedef {{status: string, ending: () => Promise<{result: any}>}} Task */

const INFO = { name: "bawwab-end2end", version: "1" };

/**
 * @param {TestContext} t
 * @param {string} endpoint
 * @param {string} token
 */
export async function connectTypeScript1(t, endpoint, token) {
  const { listChanged, lists } = watchLists();
  const client = new Client(INFO, { listChanged });
  let streaming = false;
  const transport = new StreamableHTTPClientTransport(new URL(endpoint), {
    requestInit: { headers: bearer(token) },
    fetch: async (url, init) => {
      const response = await fetch(url, init);
      streaming ||= init?.method === "GET" && response.ok;
      return response;
    },
  });
  await client.connect(transport);
  defer(t, () => client.close());

  return {
    revision: transport.protocolVersion,
    list: () => client.listTools(),
    /** @param {Call} call */
    call: (call) => withProgress((options) => client.callTool(call, undefined, options)),
    /** @type {(call: Call) => Promise<Task>} */
    startTask: async (call) => {
      // It asks for a task only if the list says that the tool can be one.
      await client.listTools();
      const messages = client.experimental.tasks.callToolStream(call);
      const { value: first } = await messages.next();
      assert.ok(first?.type === "taskCreated", `Not a task: ${inspect(first)}`);
      const ending = async () => ({ result: await takeResult(messages) });
      return { status: first.task.status, ending };
    },
    /** The lists that it fetches when told of a change. Its stream opens after `connect` ends. */
    listen: () => until("the stream of notices to open", () => streaming).then(() => lists),
  };
}

/**
 * @param {TestContext} t
 * @param {string} endpoint
 * @param {string} token
 */
export async function connectTypeScript2(t, endpoint, token) {
  const { listChanged, lists } = watchLists();
  const client = new v2.Client(INFO, { listChanged, versionNegotiation: { mode: "auto" } });
  const options = { requestInit: { headers: bearer(token) } };
  await client.connect(new v2.StreamableHTTPClientTransport(new URL(endpoint), options));
  defer(t, () => client.close());

  return {
    revision: client.getNegotiatedProtocolVersion(),
    list: () => client.listTools(),
    /** @param {Call} call */
    call: (call) => withProgress((options) => client.callTool(call, options)),
    /** The lists that it fetches when told of a change. */
    listen: async () => {
      assert.ok(client.autoOpenedSubscription, "The client could not subscribe to notices.");
      return lists;
    },
  };
}

/**
 * @param {TestContext} t
 * @param {string} endpoint
 * @param {string} token
 * @param {string[]} flags
 * @param {(url: string) => Promise<unknown>} [browse] Signs a person in, if `token` is empty.
 */
export async function connectPython(t, endpoint, token, flags = [], browse) {
  const child = spawn(PYTHON, [...script("agent.py"), endpoint, ...flags], {
    env: { TOKEN: token },
    stdio: ["pipe", "pipe", "inherit"],
  });
  await once(child, "spawn");
  defer(t, () => child.kill("SIGKILL"));

  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const next = async () => {
    const { done, value } = await lines.next();
    assert.ok(!done, "The Python client ended early.");
    return JSON.parse(value);
  };

  if (browse) await browse((await next()).open);
  return {
    revision: (await next()).revision,
    /** @param {Call} call */
    call: (call) => {
      child.stdin.write(`${JSON.stringify(call)}\n`);
      return next();
    },
    next,
  };
}

/**
 * @param {TestContext} t
 * @param {string} endpoint
 * @param {string} token
 */
export async function connectPythonWithTasks(t, endpoint, token) {
  const agent = await connectPython(t, endpoint, token, ["--tasks"]);
  return {
    /** @type {(call: Call) => Promise<Task>} */
    startTask: async (call) => {
      const first = await agent.call(call);
      assert.ok(first.task, `Not a task: ${JSON.stringify(first)}`);
      return { status: first.task, ending: agent.next };
    },
  };
}

/** @param {(options: {onprogress: (step: {progress: number}) => void}) => Promise<unknown>} call */
async function withProgress(call) {
  /** @type {number[]} */
  const progress = [];
  const result = await call({ onprogress: (step) => void progress.push(step.progress) });
  return { result, progress };
}

function watchLists() {
  /** @type {string[][]} */
  const lists = [];
  /** @type {(error: Error | null, tools: {name: string}[] | null) => void} */
  const onChanged = (error, tools) => {
    assert.ifError(error);
    lists.push((tools ?? []).map(({ name }) => name));
  };
  return { lists, listChanged: { tools: { onChanged } } };
}
