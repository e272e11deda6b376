// The built binary, on data of its own.

import assert from "node:assert/strict";
import { PATIENCE_MS } from "./lifetime.js";
import { HOST } from "./place.js";
import { run, startProcess } from "./process.js";
import { restClient } from "./rest.js";
import { flagsOf, newStore } from "./store.js";

/** @import { TestContext } from "node:test" */
/** @import { Store } from "./store.js" */

/**
 * @typedef {object} Launch
 * @property {Store} [store] In place of a new one.
 * @property {number} [port] In place of a free one.
 * @property {string[]} [launcher] A command that becomes the server, such as `prlimit`.
 */

// Every flag is also a variable, and a developer's own must not reach the tests. Nor must the
// address of their collector.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(BAWWAB|OTEL)_/.test(name)),
);

/**
 * A server with one tenant, and that tenant's admin.
 * @param {TestContext} t
 * @param {string[]} flags
 * @param {NodeJS.ProcessEnv} variables
 * @param {Launch} [launch]
 */
export async function startBawwab(t, flags = [], variables = {}, launch) {
  const { url, store, pid } = await serve(t, flags, variables, launch);
  /** @param {string} name */
  const addTenant = async (name) => (await foundTenant(store, name, url)).adminAt(url);
  return { url, admin: await addTenant("Acme"), pid, addTenant, store };
}

/**
 * A server that nobody has set up yet.
 * @param {TestContext} t
 */
export async function startFresh(t) {
  const { url, printed } = await serve(t);
  return { url, setupUrl: await printed("Make the first admin:") };
}

/**
 * @param {TestContext} t
 * @param {Store} [store] If it is to outlive the server.
 */
export async function startDemo(t, store) {
  return readDemo(await serve(t, ["--demo"], {}, { store }));
}

/**
 * The ways in that a demo prints.
 * @param {{printed: (label: string) => Promise<string>}} server
 */
export async function readDemo({ printed }) {
  const url = await printed("Bawwab is listening on");
  const apiKey = await printed("Authorization: Bearer");
  const admin = restClient(url, await printed("X-Tenant-Id:"), apiKey);
  return { url, admin, inviteUrl: await printed("Sign in:") };
}

/**
 * A server that is listening.
 * @param {TestContext} t
 * @param {string[]} flags
 * @param {NodeJS.ProcessEnv} variables
 * @param {Launch} launch
 */
export async function serve(
  t,
  flags = [],
  variables = {},
  { store, port = 0, launcher = [] } = {},
) {
  store ??= await newStore(t);
  const args = ["serve", "--listen", `${HOST}:${port}`, "--allow-egress", HOST, ...flagsOf(store)];
  const itsEnv = { ...env, BAWWAB_LOG_LEVEL: "warn", ...variables };
  const [command, ...rest] = [...launcher, binary(), ...args, ...flags];
  const server = await startProcess(t, command, rest, itsEnv);
  return { ...server, store, url: await server.printed("Bawwab is listening on") };
}

/**
 * Makes a tenant, whose admin can then act at any server of the store.
 * @param {Store} store
 * @param {string} [publicUrl]
 */
export async function foundTenant(store, name = "Acme", publicUrl) {
  const args = ["init", "--tenant", name, "--admin", "admin@example.com", "--json"];
  if (publicUrl) args.push("--public-url", publicUrl);
  /** @type {{tenant_id: string, api_key: string}} */
  const { tenant_id, api_key } = JSON.parse(await runBawwab(store, args));
  /** @param {string} url */
  const adminAt = (url) => restClient(url, tenant_id, api_key);
  return { tenant_id, api_key, adminAt };
}

/**
 * Runs a command to its end, and gives what it printed.
 * @param {Store} store
 * @param {string[]} args
 * @param {number} [timeout]
 */
export async function runBawwab(store, args, timeout = PATIENCE_MS) {
  return (await run(binary(), [...args, ...flagsOf(store)], { env, timeout })).stdout;
}

/**
 * Runs a command that works through REST, such as `apply`, and gives what it printed.
 * @param {{url: string, tenant_id: string, api_key: string}} admin
 * @param {string[]} args
 */
export async function runAsAdmin({ url, tenant_id, api_key }, args) {
  const itsEnv = { ...env, BAWWAB_URL: url, BAWWAB_TENANT_ID: tenant_id, BAWWAB_API_KEY: api_key };
  return (await run(binary(), args, { env: itsEnv, timeout: PATIENCE_MS })).stdout;
}

function binary() {
  const path = process.env.BAWWAB_BIN;
  assert.ok(path, "Set BAWWAB_BIN to the built binary, or run `make test-all`.");
  return path;
}
