import assert from "node:assert/strict";
import { generateKeyPairSync } from "node:crypto";
import { test } from "node:test";
import { approve, heldCall } from "./support/admin.js";
import { until } from "./support/lifetime.js";
import { verifyReceipt } from "./support/receipt.js";
import { demand } from "./support/rest.js";
import { startBusiness } from "./support/shop.js";

/** @import { Receipt } from "./support/receipt.js" */

test("a script that shares no code with Bawwab checks its receipts", async (t) => {
  const { url, admin, agent, agentId } = await startBusiness(t);
  const { tenant_id, user } = await admin.get("/v1/session");
  const published = await demand(`${url}/.well-known/bawwab-log-keys/${tenant_id}`, {});
  const [key] = published.body.split("\n");
  /** @type {(id: string) => Promise<Receipt>} */
  const receiptOf = (id) => admin.get(`/v1/calls/${id}/receipt`);
  const newest = async () => (await admin.get("/v1/calls?limit=1")).data[0].id;

  await t.test("at every place in the tree, as it grows", async () => {
    const ids = [];
    // Whole trees and ragged ones, in which a proof skips levels.
    for (let count = 1; count <= 7; count++) {
      await agent.call("shop__lookup", { order: `طلب ${count}` });
      ids.push(await newest());
      for (const [place, id] of ids.entries()) {
        const receipt = await receiptOf(id);
        const statement = verifyReceipt(receipt, key);
        assert.deepEqual([statement.id, statement.agent_id], [id, agentId]);
        assert.deepEqual(JSON.parse(`${receipt.arguments?.json}`), { order: `طلب ${place + 1}` });
        assert.match(`${receipt.result?.json}`, /Did lookup/);
      }
    }
  });

  await t.test("of an approved call, with who approved and without what was redacted", async () => {
    await agent.call("shop__refund", { amount: 5, card: "4111-1111" });
    const held = await heldCall(admin);
    await approve(admin, held);
    await until("the result", async () => (await admin.get(`/v1/approvals/${held.id}`)).result);

    const receipt = await receiptOf(held.call_id);
    const { outcome, decisions } = verifyReceipt(receipt, key);
    assert.deepEqual([outcome, decisions.length, decisions[0].user_id], ["succeeded", 1, user.id]);
    assert.doesNotMatch(JSON.stringify(receipt), /4111-1111/);
  });

  await t.test("and refuses one in which anything was changed", async () => {
    const { data } = await admin.get("/v1/calls?q=3&tool=shop.lookup");
    const receipt = await receiptOf(data[0].id);
    const { statement, index, proof, checkpoint } = receipt;
    assert.ok(receipt.arguments && verifyReceipt(receipt, key));

    /** @type {[Partial<Receipt>, RegExp][]} */
    const changes = [
      [{ arguments: { ...receipt.arguments, json: '{"order":"4"}' } }, /"arguments" differs/],
      [{ result: receipt.arguments }, /"result" differs/],
      [{ detail: receipt.arguments }, /"detail" differs/],
      [{ statement: statement.replace("succeeded", "failed") }, /not in the log/],
      [{ index: index + 1 }, /not in the log/],
      [{ index: index + 2 ** proof.length }, /not in the log/],
      [{ proof: proof.toReversed() }, /not in the log/],
      [{ proof: proof.slice(0, -1) }, /not in the log/],
      [{ proof: [...proof, proof[0]] }, /not in the log/],
      [{ checkpoint: checkpoint.replace("\n", "\n1") }, /not signed/],
    ];
    for (const [change, why] of changes) {
      const changed = { ...receipt, ...change };
      assert.throws(() => verifyReceipt(changed, key), why, JSON.stringify(change));
    }

    // It keeps the name and the id, so that only the signature can tell.
    const { x = "" } = generateKeyPairSync("ed25519").publicKey.export({ format: "jwk" });
    const other = Buffer.concat([Buffer.of(1), Buffer.from(x, "base64url")]).toString("base64");
    assert.throws(() => verifyReceipt(receipt, key.slice(0, -other.length) + other), /not signed/);
  });
});
