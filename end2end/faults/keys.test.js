import assert from "node:assert/strict";
import { test } from "node:test";
import { heldCall } from "../support/admin.js";
import { until } from "../support/lifetime.js";
import { bearer } from "../support/rest.js";
import { TOOLS, openBusiness, receipt } from "./support/business.js";
import { send } from "./support/requests.js";
import { startServer } from "./support/server.js";

test("after kill -9, each Idempotency-Key gives the truth", async (t) => {
  const server = await startServer(t);
  const never = new Promise(() => {});
  const { shop, agent } = await openBusiness(
    t,
    server,
    async (tool) => tool === TOOLS.write && never,
  );
  await server.admin().patch(`/v1/agents/${agent.id}`, { hold_seconds: 30 });
  /** @param {string} tool */
  const call = (tool) => {
    const headers = { ...bearer(agent.token), "idempotency-key": tool };
    const asked = { tool: `shop.${tool}`, arguments: { order: tool } };
    return send(server, headers, "POST", "/v1/tool-calls", asked);
  };
  /** @param {string} tool */
  const truth = (tool) =>
    until(
      "the key to be settled",
      async () => {
        const reply = await call(tool);
        return reply?.body.code === "REQUEST_IN_PROGRESS" ? undefined : reply?.body;
      },
      60_000,
    );

  await call(TOOLS.read);
  const cutOff = Promise.all([call(TOOLS.write), call(TOOLS.held)]);
  const isHeld = async () => (await server.admin().list("/v1/approvals")).length === 1;
  await until("both calls to be under way", async () => shop.calls.length === 2 && isHeld());
  await server.stop("SIGKILL");
  await cutOff;
  await server.start();

  assert.equal((await truth(TOOLS.read)).content[0].text, receipt(TOOLS.read));
  assert.equal((await truth(TOOLS.write)).code, "OUTCOME_UNKNOWN");
  assert.equal((await truth(TOOLS.held)).approval_id, (await heldCall(server.admin())).id);
  assert.equal(shop.calls.length, 2);
});
