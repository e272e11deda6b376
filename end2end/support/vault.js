// The real Vault, which keeps its data in memory and lives as long as one test.

import assert from "node:assert/strict";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { HOST, newPlace } from "./place.js";
import { startProcess } from "./process.js";
import { demand } from "./rest.js";

/** @param {import("node:test").TestContext} t */
export async function startVault(t) {
  const { folder, port, origin } = await newPlace(t);
  const config = join(folder, "vault.hcl");
  // Otherwise it also listens on the next port, which another test may have.
  await writeFile(config, "disable_clustering = true");
  const dev = ["-dev", "-dev-no-store-token", `-dev-listen-address=${HOST}:${port}`];
  const args = ["server", ...dev, `-config=${config}`, "-log-level=error"];
  const env = { PATH: process.env.PATH, HOME: folder };
  const server = await startProcess(t, "vault", args, env).catch((error) =>
    assert.fail(`Vault did not start (${error}). \`.ci/need vault\` says how to get it.`),
  );
  const key = await server.printed("Unseal Key:");
  const root = { "x-vault-token": await server.printed("Root Token:") };
  /** @type {(path: string, body?: object) => Promise<any>} */
  const post = async (path, body = {}) => (await demand(`${origin}/v1/${path}`, root, body)).body;

  // The policy that the guide gives, for every tenant at once.
  const policy = 'path "secret/data/bawwab/*" { capabilities = ["read"] }';
  await post("sys/policies/acl/bawwab", { policy });

  return {
    url: origin,
    /** @type {(path: string, data: Record<string, string>) => Promise<unknown>} */
    write: (path, data) => post(path.replace("secret/", "secret/data/"), { data }),
    /** @type {() => Promise<string>} */
    newToken: async () =>
      (await post("auth/token/create", { policies: ["bawwab"] })).auth.client_token,
    /** @param {string} token */
    revoke: (token) => post("auth/token/revoke", { token }),
    seal: () => post("sys/seal"),
    unseal: () => post("sys/unseal", { key }),
    stop: () => server.stop("SIGKILL"),
  };
}
