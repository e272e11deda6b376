// Real servers. A peer also says how to read from it, how to write a word to it, and how many writes
// it has had, as seen from its own side.

import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { LOOPBACK_ONLY, findChromium } from "../../support/browser.js";
import { startEverything } from "../../support/everything.js";
import { newFolder } from "../../support/folder.js";
import { run } from "../../support/process.js";
import { PYTHON, startPythonServer } from "./python.js";

/** @import { TestContext } from "node:test" */
/** @typedef {Record<string, unknown>} Arguments */
/** @typedef {(word: string) => Arguments | Promise<Arguments>} ArgumentsFor */
/**
 * @typedef {object} Server
 * @property {string} slug
 * @property {string} [endpoint] Over HTTP.
 * @property {{command: string, args: string[], env?: Record<string, string>}} [program] Over stdio.
 */
/** @typedef {Server & Uses} Peer */
/**
 * @typedef {object} Uses
 * @property {{tool: string, arguments: Arguments, gives: RegExp}} read
 * @property {{tool: string, arguments: ArgumentsFor, gives: RegExp}} write
 * @property {() => number | Promise<number>} writes
 */

/** @type {(t: TestContext) => Promise<Peer>} */
export async function everything(t) {
  const { endpoint, calls } = await startEverything(t);
  return {
    slug: "everything",
    endpoint,
    read: { tool: "get-sum", arguments: { a: 2, b: 3 }, gives: /^The sum of 2 and 3 is 5\.$/ },
    write: { tool: "echo", arguments: (message) => ({ message }), gives: /^Echo: \w+$/ },
    writes: () => calls.filter((name) => name === "echo").length,
  };
}

/** @type {(t: TestContext) => Promise<Peer>} */
export async function notes(t) {
  const { endpoint, calls } = await startPythonServer(t, "notes.py");
  return {
    slug: "notes",
    endpoint,
    read: { tool: "revision", arguments: {}, gives: /^Called in 2026-07-28$/ },
    write: { tool: "add_note", arguments: (text) => ({ text }), gives: /^Noted: \w+$/ },
    writes: () => calls.filter((name) => name === "add_note").length,
  };
}

/** @type {(t: TestContext) => Promise<Peer>} */
export async function filesystem(t) {
  const folder = await newFolder(t);
  const path = join(folder, "list.txt");
  await writeFile(path, "The list\nEND\n");
  const server = import.meta.resolve("@modelcontextprotocol/server-filesystem/dist/index.js");
  return {
    slug: "files",
    program: { command: process.execPath, args: [fileURLToPath(server), folder] },
    read: { tool: "read_text_file", arguments: { path }, gives: /^The list\n/ },
    write: {
      tool: "edit_file",
      arguments: (word) => ({ path, edits: [{ oldText: "END", newText: `* ${word}\nEND` }] }),
      gives: /^\+\* \w+$/m,
    },
    writes: async () => (await readFile(path, "utf8")).split("*").length - 1,
  };
}

/** @type {(t: TestContext) => Promise<Peer>} */
export async function git(t) {
  const repo_path = await newFolder(t);
  // No HOME, so that a developer's own settings and hooks stay out of it.
  const env = { PATH: process.env.PATH };
  /** @param {string[]} args */
  const inRepository = async (...args) => (await run("git", args, { cwd: repo_path, env })).stdout;
  await inRepository("init");
  await inRepository("config", "user.name", "Layla");
  await inRepository("config", "user.email", "layla@example.com");
  await inRepository("commit", "--allow-empty", "--message", "Open the door");
  return {
    slug: "repo",
    program: { command: PYTHON, args: ["-m", "mcp_server_git", "--repository", repo_path] },
    read: { tool: "git_log", arguments: { repo_path }, gives: /Open the door/ },
    write: {
      tool: "git_checkout",
      arguments: async (branch_name) => {
        await inRepository("branch", branch_name);
        return { repo_path, branch_name };
      },
      gives: /^Switched to branch '\w+'$/,
    },
    // The reflog has every checkout, even one of the current branch.
    writes: async () => (await inRepository("reflog")).split("checkout:").length - 1,
  };
}

/** @type {(t: TestContext) => Promise<Server>} */
export async function memory(t) {
  const server = import.meta.resolve("@modelcontextprotocol/server-memory/dist/index.js");
  const env = { MEMORY_FILE_PATH: join(await newFolder(t), "memory.jsonl") };
  return {
    slug: "memory",
    program: { command: process.execPath, args: [fileURLToPath(server)], env },
  };
}

/** @type {(t: TestContext) => Promise<Server>} */
export async function playwright(t) {
  const folder = await newFolder(t);
  const config = join(folder, "config.json");
  const launchOptions = {
    executablePath: findChromium(),
    args: LOOPBACK_ONLY,
    headless: true,
    chromiumSandbox: false,
  };
  const browser = { browserName: "chromium", isolated: true, launchOptions };
  await writeFile(config, JSON.stringify({ browser, outputDir: folder }));
  const server = new URL("cli.js", import.meta.resolve("@playwright/mcp/package.json"));
  const args = [fileURLToPath(server), "--config", config];
  return { slug: "browser", program: { command: process.execPath, args, env: { HOME: folder } } };
}
