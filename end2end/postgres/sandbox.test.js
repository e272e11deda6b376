// A sandbox hides files, and PostgreSQL is reached by a socket: only its password keeps a server out.

import assert from "node:assert/strict";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { filesystem } from "../mcp/support/servers.js";
import { foundTenant, serve } from "../support/bawwab.js";
import { newFolder } from "../support/folder.js";
import { startPostgres } from "../support/postgres.js";
import { newStore } from "../support/store.js";

/** @import { TestContext } from "node:test" */
/** @import { Store } from "../support/store.js" */

test("a confined server starts when the password is in a variable", async (t) => {
  const { health } = await checkServer(t, await newStore(t), "variable");
  assert.equal(health, "connected");
});

test("it does not when any process can read the password in a flag", async (t) => {
  const { last_error } = await checkServer(t, await newStore(t), "flag");
  assert.match(last_error, /could write Bawwab's database/);
});

test("nor when PostgreSQL asks for none", async (t) => {
  const store = { data: await newFolder(t), database: (await startPostgres(t)).url };
  const { last_error } = await checkServer(t, store, "variable");
  assert.match(last_error, /could write Bawwab's database/);
});

/**
 * Starts Bawwab with a stdio server, and gives what checking that server answers.
 * @param {TestContext} t
 * @param {Store} store
 * @param {"flag" | "variable"} addressIn
 */
async function checkServer(t, store, addressIn) {
  const file = join(await newFolder(t), "stdio-servers.json");
  await writeFile(file, JSON.stringify({ files: (await filesystem(t)).program }));
  const flags = ["--stdio-servers", file];
  const { url } = await (addressIn === "flag"
    ? serve(t, flags, {}, { store })
    : serve(t, flags, { BAWWAB_DATABASE_URL: store.database }, { store: { data: store.data } }));

  const admin = (await foundTenant(store)).adminAt(url);
  const server = { slug: "files", transport: "stdio", endpoint: "files", auth_kind: "none" };
  const { id } = await admin.post("/v1/mcp-servers", server);
  return admin.post(`/v1/mcp-servers/${id}/test`);
}
