import assert from "node:assert/strict";
import { copyFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { connectServer, createAgent, heldCall, inviteApprover } from "./support/admin.js";
import { runBawwab, serve, startBawwab } from "./support/bawwab.js";
import { openBrowser } from "./support/browser.js";
import { acceptWithoutBrowser, assertSays, signIn, visit } from "./support/console.js";
import { newFolder } from "./support/folder.js";
import { submit } from "./support/forms.js";
import { inspect } from "./support/inspect.js";
import { ask, bearer } from "./support/rest.js";
import { startShop } from "./support/shop.js";
import { newStore } from "./support/store.js";
import { LANGUAGES, wordsOf } from "./support/words.js";

for (const language of LANGUAGES) {
  const say = wordsOf(language);

  test(`a restore waits for its review (${language})`, async (t) => {
    const shop = await startShop(t);
    const before = await startBawwab(t);
    await connectServer(before.admin, { slug: "shop", ...shop });
    const agent = () => createAgent(before.admin, { grants: ["shop.*"], hold_seconds: 0 });
    const [kept, revoked] = [await agent(), await agent()];
    const [token] = await before.admin.list(`/v1/agents/${revoked.id}/tokens`);
    const { email, invite_url } = await inviteApprover(before.admin);
    await acceptWithoutBrowser(before.url, invite_url);
    await ask(`${before.url}/v1/tool-calls`, bearer(kept.token), { tool: "shop.refund" });
    const held = await heldCall(before.admin);

    const [backup, store] = [join(await newFolder(t), "backup.jsonl"), await newStore(t)];
    await runBawwab(before.store, ["backup", backup]);
    await copyFile(join(before.store.data, "secret_key"), join(store.data, "secret_key"));
    const review = (await runBawwab(store, ["restore", backup])).match(/\/restore\/\S+/)?.[0];
    assert.ok(review);
    const { url } = await serve(t, [], {}, { store });
    /** @type {(caller: {token: string}) => Promise<string>} */
    const lookUp = async ({ token }) =>
      (await ask(`${url}/v1/tool-calls`, bearer(token), { tool: "shop.lookup" })).body.code;
    assert.equal(await lookUp(kept), "RESTORE_PENDING");

    const page = await openBrowser(t, url);
    await visit(page, review, language);
    await inspect(page, "restore");
    await submit(page, review, { revoke_tokens: [token.id] });
    await assertSays(page, say("done-resumed"));
    assert.deepEqual([await lookUp(kept), await lookUp(revoked)], ["STOPPED", "UNAUTHENTICATED"]);

    await signIn(page, email);
    await visit(page, `/approvals/${held.id}`, language);
    await assertSays(page, say("may-have-run"));
    await inspect(page, "restored-call");
    assert.deepEqual(shop.calls, []);
  });
}
