// Secrets that stay in a real Vault. The cases share it and one Bawwab, and so run in turn.

import assert from "node:assert/strict";
import { readFile, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { activate, createAgent } from "./support/admin.js";
import { foundTenant, runAsAdmin, runBawwab, serve } from "./support/bawwab.js";
import { assertSays, openAsAdmin, visit } from "./support/console.js";
import { newFolder } from "./support/folder.js";
import { submit, submitRefused } from "./support/forms.js";
import { listen } from "./support/http.js";
import { until } from "./support/lifetime.js";
import { startMock } from "./support/mock.js";
import { ask, bearer } from "./support/rest.js";
import { startVault } from "./support/vault.js";
import { wordsOf } from "./support/words.js";
import { executionWhen, sendEvent } from "./support/workflows.js";

const CACHE_SECONDS = 1;
// Every value in the vault starts with this, so that one search finds any of them.
const MARK = "kept-in-vault";

test("secrets stay in a vault", async (t) => {
  const [vault, folder] = [await startVault(t), await newFolder(t)];
  const [tokenFile, log] = [join(folder, "token"), join(folder, "log")];
  const firstToken = await vault.newToken();
  await writeFile(tokenFile, firstToken);
  const variables = {
    BAWWAB_VAULT_URL: vault.url,
    BAWWAB_VAULT_ALLOW: "secret/bawwab/{tenant}",
    BAWWAB_VAULT_TOKEN_FILE: tokenFile,
    BAWWAB_VAULT_CACHE_SECONDS: String(CACHE_SECONDS),
    BAWWAB_LOG_LEVEL: "trace",
  };
  const launcher = ["sh", "-c", 'exec "$@" 2>"$0"', log];
  const { url, store } = await serve(t, [], variables, { launcher });
  const [acme, globex] = [
    await foundTenant(store, "Acme", url),
    await foundTenant(store, "Globex"),
  ];
  const admin = acme.adminAt(url);
  const own = `secret/bawwab/${acme.tenant_id}`;
  const reference = { path: `${own}/shop`, field: "token" };
  /** @param {string} name */
  const rotate = (name) => vault.write(reference.path, { token: `${MARK}-${name}` });
  /** @param {string} name */
  const header = (name) => `Bearer ${MARK}-${name}`;

  /** @type {(string | undefined)[]} The credential of each call that reached a system. */
  const heard = [];
  /** @type {(credential?: string) => Promise<boolean>} */
  let accepts = async () => true;
  const endpoint = await startMock(t, {
    async call(_, outgoing) {
      const { authorization } = outgoing.req.headers;
      heard.push(authorization);
      if (!(await accepts(authorization))) outgoing.statusCode = 401;
      return { content: [{ type: "text", text: `You sent ${authorization}.` }] };
    },
  });
  await rotate("first");
  await admin.put("/v1/secrets/shop-token", { vault: reference });
  const server = { slug: "shop", endpoint, auth_kind: "bearer", default_secret: "shop-token" };
  const shop = await admin.post("/v1/mcp-servers", server);
  await activate(admin, shop.id);
  const agent = await createAgent(admin, { grants: ["shop.*"] });

  /** Gives its answer, and what the system heard of it. */
  const call = async () => {
    heard.length = 0;
    const answer = await ask(`${url}/v1/tool-calls`, bearer(agent.token), { tool: "shop.get" });
    return { ...answer, sent: [...heard] };
  };
  const check = () => admin.post(`/v1/mcp-servers/${shop.id}/test`);
  const health = async () => (await admin.list("/v1/connections"))[0];
  /** @type {(vault: object, as?: typeof admin) => Promise<string>} */
  const refusal = async (vault, { headers } = admin) => {
    const answer = await ask(`${url}/v1/secrets/refused`, headers, { vault }, { method: "PUT" });
    assert.equal(answer.body.code, "INVALID_INPUT");
    return answer.body.errors[0].detail;
  };
  /** @param {RegExp} cause */
  const assertOutage = async (cause) => {
    await until("the last value to grow old", async () => (await call()).status !== 200);
    const { body, sent } = await call();
    assert.equal(body.code, "UPSTREAM_ERROR");
    assert.deepEqual(sent, []);
    await until("health to be broken", async () => (await health()).health === "broken");
    assert.equal((await health()).last_error_code, "vault");
    assert.match((await check()).last_error, cause);
  };
  const assertRecovery = async () => {
    await until("a call to pass", async () => (await call()).status === 200);
    await until("health to recover", async () => (await health()).health === "connected");
  };

  await t.test("a call carries the vault's value, which the agent never sees", async () => {
    const { body, sent } = await call();
    assert.deepEqual(sent, [header("first")]);
    assert.match(JSON.stringify(body), /You sent .*\[redacted\]/);
  });

  await t.test("a rotation is picked up once the cache time has passed", async () => {
    const before = performance.now();
    // A check always asks the vault, so the cache time starts again here.
    await check();
    await rotate("second");
    await until("the new value", async () => (await call()).sent[0] === header("second"));
    assert.ok(performance.now() - before >= CACHE_SECONDS * 1000);
  });

  await t.test("a rotation is picked up at once when the system answers 401", async () => {
    await check();
    accepts = async (credential) => {
      await rotate("third");
      return credential === header("third");
    };
    const { status, sent } = await call();
    assert.deepEqual([status, sent], [200, [header("second"), header("third")]]);
  });

  await t.test("a rejected call is not repeated while the vault has the same value", async () => {
    accepts = async () => false;
    const { body, sent } = await call();
    accepts = async () => true;
    assert.deepEqual([body.code, sent], ["UPSTREAM_ERROR", [header("third")]]);
    await assertRecovery();
  });

  await t.test("a tenant reads only under its own path", async () => {
    // Bawwab's token can read all of these, so it is Bawwab that refuses.
    const [shared, theirs] = ["secret/bawwab/shared", `secret/bawwab/${globex.tenant_id}/shop`];
    const written = [shared, theirs, `${own}-2/shop`];
    for (const path of written) await vault.write(path, { token: `${MARK}-other` });
    const outside = /does not let this tenant read/;
    for (const path of [...written, `${own}/../shared`, `${own}/%2e%2e/shared`]) {
      assert.match(await refusal({ path, field: "token" }), outside);
    }
    const other = globex.adminAt(url);
    assert.match(await refusal(reference, other), outside);
    await other.put("/v1/secrets/shop-token", { vault: { path: theirs, field: "token" } });
    assert.deepEqual(await admin.get("/v1/vault"), { paths: [own] });
  });

  await t.test("a missing path or field is refused with its cause", async () => {
    assert.match(await refusal({ ...reference, path: `${own}/shpo` }), /no KV version 2 secret/);
    assert.match(await refusal({ ...reference, field: "tokn" }), /`tokn` .* is missing/);
    assert.match(await refusal({ ...reference, username_field: "usr" }), /`usr` .* is missing/);
    assert.equal((await ask(`${url}/v1/secrets/refused`, admin.headers)).status, 404);
  });

  await t.test("HTTP credentials send a token and a login from the vault", async () => {
    const [path, password] = [`${own}/ledger`, `${MARK}-ledger`];
    await vault.write(path, { user: "clerk", password });
    heard.length = 0;
    const base_url = await listen(t, async (incoming, outgoing) => {
      heard.push(incoming.headers.authorization);
      outgoing.end("{}");
    });
    const nodes = [];
    for (const { kind, credentials, username_field } of [
      { kind: "bearer", credentials: { token: "unused" } },
      { kind: "basic", credentials: { username: "unused" }, username_field: "user" },
    ]) {
      const credential = { name: kind, kind, base_url, credentials };
      const { id, secret } = await admin.post("/v1/http-credentials", credential);
      const login = { path, field: "password", username_field };
      await admin.put(`/v1/secrets/${secret}`, { vault: login });
      const http_request = { http_credential_id: id, method: "GET", path: "/orders" };
      nodes.push({ name: kind, action: { http_request } });
    }
    const { id } = await admin.post("/v1/workflows", { name: "Sync", agent_id: agent.id, nodes });
    await sendEvent(await admin.post("/v1/triggers", { name: "Sync", workflow_id: id }), {});
    await executionWhen(admin, id, "succeeded");
    assert.deepEqual(heard, [`Bearer ${password}`, `Basic ${btoa(`clerk:${password}`)}`]);
  });

  await t.test("an admin sets a reference in the console", async (t) => {
    const [say, path, form] = [wordsOf("en"), `${own}/console`, "/admin/secrets/shop-token"];
    await vault.write(path, { key: `${MARK}-console` });
    const page = await openAsAdmin(t, { url, admin });
    await visit(page, "/admin", "en");
    assert.match(await submitRefused(page, form, { path, field: "kye" }), /`?kye`? .* is missing/);
    await submit(page, form, { field: "key" });
    await assertSays(page, say("secret-in-vault", { path, field: "key" }));
    assert.ok(!(await page.content()).includes(MARK));
    assert.deepEqual((await call()).sent, [header("console")]);
  });

  await t.test("an export has the reference, and applying it sets that again", async () => {
    const [file, key] = [join(folder, "acme.toml"), { url, ...acme }];
    await admin.put("/v1/secrets/shop-token", { vault: reference });
    const exported = await runAsAdmin(key, ["export"]);
    assert.ok(exported.includes(reference.path) && !exported.includes(MARK), exported);
    await writeFile(file, exported);

    await admin.put("/v1/secrets/shop-token", { value: "typed-by-hand" });
    assert.deepEqual((await call()).sent, ["Bearer typed-by-hand"]);
    await runAsAdmin(key, ["apply", file]);
    assert.deepEqual((await admin.get("/v1/secrets/shop-token")).vault, reference);
    assert.deepEqual((await call()).sent, [header("third")]);
    await runAsAdmin(key, ["apply", "--check", file]);
  });

  await t.test("a replaced token file is picked up", async () => {
    await vault.revoke(firstToken);
    await assertOutage(/refuses Bawwab's token/);
    await writeFile(`${tokenFile}.new`, `${await vault.newToken()}\n`);
    await rename(`${tokenFile}.new`, tokenFile);
    await assertRecovery();
  });

  await t.test("no call is sent while the vault is sealed", async () => {
    await vault.seal();
    await assertOutage(/sealed/);
    await vault.unseal();
    await assertRecovery();
  });

  await t.test("no call is sent while the vault is down", async () => {
    await vault.stop();
    await assertOutage(/cannot be reached/);
  });

  await t.test("no value is in the store, the audit log or the log", async () => {
    const backup = join(folder, "backup.jsonl");
    await runBawwab(store, ["backup", backup]);
    const kept = {
      store: await readFile(backup, "utf8"),
      audit: JSON.stringify(await admin.listAll("/v1/audit-log")),
      log: await readFile(log, "utf8"),
    };
    assert.ok(kept.store.includes(reference.path) && kept.audit.includes(reference.path));
    for (const [place, text] of Object.entries(kept)) {
      assert.ok(text && !text.includes(MARK) && !text.includes(firstToken), place);
    }

    // A search cannot find a value that is encrypted, so look where that would be.
    const lines = kept.store
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    const start = lines.findIndex(({ table }) => table?.name === "secrets");
    const end = lines.findIndex(({ row }, at) => at > start && !row);
    const column = lines[start].table.columns.indexOf("value");
    const values = lines.slice(start + 1, end).map(({ row }) => row[column]);
    assert.deepEqual(new Set(values), new Set([null]));
  });
});
