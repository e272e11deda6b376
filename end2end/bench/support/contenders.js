// Bawwab on its default settings, in front of the echo server, for each kind of caller.

import assert from "node:assert/strict";
import { startBawwab } from "../../support/bawwab.js";
import { newStore } from "../../support/store.js";
import { connectEcho } from "./echo.js";
import { call } from "./load.js";
import { connectPerson } from "./person.js";

/** @import { TestContext } from "node:test" */
/** @import { Database } from "../../support/store.js" */
/** @import { Target } from "./load.js" */
/** @import { Contender } from "./measure.js" */

/** @type {(t: TestContext, echo: Target, database: Database) => Promise<Contender>} */
export async function startForAgent(t, echo, database) {
  const bawwab = await startAsShipped(t, database);
  return { ...(await connectEcho(bawwab, echo)), bawwab };
}

/**
 * A policy has conditions on the person's tool. A load's keys meet the first and not the second.
 * @type {(t: TestContext, echo: Target) => Promise<Contender>}
 */
export async function startForPerson(t, echo) {
  const bawwab = await startAsShipped(t, "SQLite");
  const target = await connectPerson(bawwab, echo, ["echo"]);
  const when = [
    { argument: "key", op: "!=", value: "public" },
    { argument: "key", op: "starts_with", value: "secret" },
  ];
  const policy = { tool_pattern: "echo.read", approver_role: "admin", when };
  await bawwab.admin.post("/v1/approval-policies", policy);
  // This shows that the policy applies. It also leaves a held call, as a policy in use does.
  assert.match(await call(target, "secret"), /APPROVAL_PENDING/);
  return { ...target, bawwab };
}

/** @type {(t: TestContext, database: Database) => ReturnType<typeof startBawwab>} */
async function startAsShipped(t, database) {
  // The tests' quieter level would spare each call its span.
  return startBawwab(t, [], { BAWWAB_LOG_LEVEL: "info" }, { store: await newStore(t, database) });
}
