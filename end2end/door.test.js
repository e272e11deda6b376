import assert from "node:assert/strict";
import { test } from "node:test";
import { connectServer, createAgent, inviteApprover } from "./support/admin.js";
import { connectAgent, outcomeCode } from "./support/agent.js";
import { startBawwab } from "./support/bawwab.js";
import { openBrowser } from "./support/browser.js";
import { acceptInvitation, approve, visit } from "./support/console.js";
import { startEverything } from "./support/everything.js";
import { until } from "./support/lifetime.js";

test("a real agent's calls are governed, held, approved in a browser and recorded", async (t) => {
  const everything = await startEverything(t);
  const { url, admin } = await startBawwab(t);
  await connectServer(admin, {
    slug: "everything",
    endpoint: everything.endpoint,
    policies: { "get-sum": "read", "get-tiny-image": "read", echo: "approve", "get-env": "block" },
  });
  const { id: agentId, token } = await createAgent(admin, {
    grants: ["everything.get-sum", "everything.echo", "everything.get-env"],
    hold_seconds: 45,
  });
  const approver = await inviteApprover(admin);
  const page = await openBrowser(t, url);
  await acceptInvitation(page, approver.invite_url);
  const agent = await connectAgent(t, `${url}/mcp`, token);

  // The agent sees what is granted and not blocked.
  assert.deepEqual(await agent.toolNames(), [
    "approval_wait",
    "everything__echo",
    "everything__get-sum",
  ]);

  // A read runs.
  const sum = await agent.call("everything__get-sum", { a: 2, b: 3 });
  assert.deepEqual(sum.content, [{ type: "text", text: "The sum of 2 and 3 is 5." }]);

  // A blocked and an ungranted tool are refused at the door.
  assert.equal(outcomeCode(await agent.call("everything__get-env")), "TOOL_BLOCKED");
  assert.equal(outcomeCode(await agent.call("everything__get-tiny-image")), "NOT_GRANTED");
  assert.deepEqual(everything.calls, ["get-sum"]);

  // A held call keeps the agent waiting while a person approves it in Arabic.
  const message = "افتح يا سمسم";
  const comment = "لا مانع";
  const approveHeldCall = async () => {
    const pending = async () => (await admin.list("/v1/approvals?status=pending"))[0];
    const { id } = await until("the call to be held", pending);
    await visit(page, `/approvals/${id}`, "ar");
    await page.getByText(message).first().waitFor();
    assert.deepEqual(everything.calls, ["get-sum"]);
    await approve(page, comment);
    await page.locator("[data-status=succeeded]").first().waitFor();
    return admin.get(`/v1/approvals/${id}`);
  };
  const [echo, approval] = await Promise.all([
    agent.call("everything__echo", { message }),
    approveHeldCall(),
  ]);

  // It ran once, on that person's word, and the agent has the server's own answer.
  assert.deepEqual(echo, { content: [{ type: "text", text: `Echo: ${message}` }] });
  assert.deepEqual(everything.calls, ["get-sum", "echo"]);
  assert.equal(approval.decisions.length, 1);
  assert.equal(approval.decisions[0].user_id, approver.id);
  assert.equal(approval.decisions[0].comment, comment);

  // One run shows every step.
  const runs = await admin.list(`/v1/runs?agent_id=${agentId}`);
  assert.equal(runs.length, 1);
  const steps = await admin.list(`/v1/runs/${runs[0].id}/steps`);
  assert.deepEqual(
    steps.map(({ type, tool, code }) =>
      type === "tool.refused" ? [type, tool, code] : [type, tool],
    ),
    [
      ["tool.called", "everything.get-sum"],
      ["tool.result", "everything.get-sum"],
      ["tool.refused", "everything.get-env", "TOOL_BLOCKED"],
      ["tool.refused", "everything.get-tiny-image", "NOT_GRANTED"],
      ["approval.requested", "everything.echo"],
      ["approval.decided", "everything.echo"],
      ["tool.called", "everything.echo"],
      ["tool.result", "everything.echo"],
    ],
  );
});
