// Servers' questions, tasks and notices, between the revisions that have them.

import assert from "node:assert/strict";
import { test } from "node:test";
import { approve, connectServer, createAgent, pending } from "../support/admin.js";
import { startBawwab } from "../support/bawwab.js";
import { startEverything } from "../support/everything.js";
import { until } from "../support/lifetime.js";
import { CLIENTS, wordsOf } from "../support/person.js";
import { startPythonServer } from "./support/python.js";

test("a server of either revision reaches a person behind a client of either", async (t) => {
  const [older, newer] = [await startEverything(t), await startPythonServer(t, "fixture.py")];
  const { url, admin } = await startBawwab(t);
  const policies = { confirm_delete: "approve", test_elicitation: "approve" };
  await connectServer(admin, { slug: "older", ...older, otherwise: "read" });
  await connectServer(admin, { slug: "newer", ...newer, policies, otherwise: "read" });

  for (const [revision, connect] of Object.entries(CLIENTS)) {
    const { token } = await createAgent(admin, { grants: ["*"], hold_seconds: 45 });
    const { client, asked, updated, subscribe } = await connect(t, `${url}/mcp`, token);
    /** @type {(name: string, given?: Record<string, unknown>) => Promise<string>} */
    const call = async (name, given = {}) => {
      asked.length = 0;
      return wordsOf(await client.callTool({ name, arguments: given }));
    };
    /** @param {string} name */
    const callOnceApproved = async (name) => {
      const held = until("the call to be held", async () => (await pending(admin))[0]);
      return (await Promise.all([call(name), held.then((it) => approve(admin, it))]))[0];
    };

    await t.test(`${revision}: a form names its server, and is answered`, async () => {
      older.calls.length = 0;
      assert.match(await call("older__trigger-elicitation-request"), /Name: Layla/);
      assert.match(asked[0].message, /^\[older\] Please/);
      assert.deepEqual(older.calls, ["trigger-elicitation-request"]);

      assert.match(await call("newer__test_input_required_result_multi_round"), /Layla.*step2/);
      assert.equal(asked.length, 2);
    });

    await t.test(`${revision}: a page is opened`, async () => {
      const page = { url: "https://pay.example.com/2" };
      assert.match(await call("older__trigger-url-elicitation", page), /User completed/);
      assert.equal(asked[0].url, page.url);

      assert.match(await call("newer__pay"), /"accept"/);
      assert.deepEqual([asked[0].message, asked[0].mode], ["[newer] Pay here.", "url"]);
    });

    await t.test(`${revision}: a page that must be opened first names its server`, async () => {
      const page = { url: "https://pay.example.com/3", errorPath: true };
      const shown = await call("older__trigger-url-elicitation", page).then(
        () => asked[0],
        (error) => error.data.elicitations[0],
      );
      assert.match(shown.message, /\[older\] it wants a page opened first/);
    });

    await t.test(`${revision}: a task is followed to its end, through its questions`, async () => {
      const topic = { topic: "python", ambiguous: true };
      assert.match(await call("older__simulate-research-query", topic), /Research Report/);
      assert.equal(asked.length, 1);

      assert.match(
        await call("newer__multi_input"),
        /"confirm": true.*Layla|Layla.*"confirm": true/,
      );
    });

    await t.test(`${revision}: an approved call is asked only to confirm`, async () => {
      assert.match(await callOnceApproved("newer__confirm_delete"), /"confirm": true/);
      assert.match(await callOnceApproved("newer__test_elicitation"), /change what was approved/);
      assert.deepEqual(asked, []);
    });

    await t.test(`${revision}: a subscribed resource's changes are heard`, async () => {
      const watched = "bawwab://newer/test://watched-resource";
      const document = "bawwab://older/demo://resource/static/document/features.md";
      await Promise.all([subscribe(watched), subscribe(document)]);

      await call("newer__touch", { uri: "test://static-text" });
      await call("newer__touch", { uri: "test://watched-resource" });
      await call("older__toggle-subscriber-updates");

      await until("both notices", () => new Set(updated).size === 2);
      assert.deepEqual(new Set(updated), new Set([watched, document]));
    });
  }
});
