// A question, its answer and a subscription, when each request may reach another instance.

import assert from "node:assert/strict";
import { test } from "node:test";
import { connectServer, createAgent } from "../support/admin.js";
import { newCluster } from "../support/cluster.js";
import { startEverything } from "../support/everything.js";
import { until } from "../support/lifetime.js";
import { CLIENTS, wordsOf } from "../support/person.js";

const DOCUMENT = "demo://resource/static/document/features.md";

test("three instances relay a server's questions and notices as one", async (t) => {
  const everything = await startEverything(t);
  const { url, instances, found } = await newCluster(t);
  await Promise.all(instances.map((instance) => instance.start()));
  const admin = (await found())();
  await connectServer(admin, { slug: "everything", ...everything, otherwise: "read" });

  for (const [revision, connect] of Object.entries(CLIENTS)) {
    await t.test(revision, async (t) => {
      const { token } = await createAgent(admin, { grants: ["*"] });
      const headers = { authorization: `Bearer ${token}` };
      for (const instance of instances) {
        const list = () => fetch(`${instance.url}/v1/tools`, { headers }).then((it) => it.text());
        await until("the grant to reach it", async () => (await list()).includes("echo"));
      }
      const { client, updated, subscribe } = await connect(t, `${url}/mcp/everything`, token);

      everything.calls.length = 0;
      const answer = await client.callTool({ name: "trigger-elicitation-request", arguments: {} });
      assert.match(wordsOf(answer), /Name: Layla/);
      assert.equal(everything.calls.length, 1);

      // Each instance has a session of its own at the server, and any may have the stream.
      await subscribe(DOCUMENT);
      for (const instance of instances) {
        const there = await connect(t, `${instance.url}/mcp/everything`, token);
        await there.client.callTool({ name: "toggle-subscriber-updates", arguments: {} });
      }
      await until("a notice", () => updated.includes(DOCUMENT));
    });
  }
});
