import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { approve, connectServer, createAgent, pending } from "../support/admin.js";
import { startBawwab } from "../support/bawwab.js";
import { defer } from "../support/lifetime.js";
import { EXPECTED_FAILURES } from "./expected-failures.js";
import { startPythonServer } from "./support/python.js";
import { startShim } from "./support/shim.js";
import { NEXT, STABLE, runSuite, scenariosOf } from "./support/suite.js";

/** @import { TestContext } from "node:test" */
/** @import { Admin } from "../support/admin.js" */
/** @import { Check } from "./support/suite.js" */

/** The tools that the suite expects to answer with a task. */
const HELD = ["slow_compute", "failing_job", "protocol_error_job", "confirm_delete"];

const RUNS = [
  { release: STABLE, revision: "2025-11-25" },
  { release: NEXT, revision: "2025-06-18" },
  { release: NEXT, revision: "2025-11-25" },
  { release: NEXT, revision: "2026-07-28" },
];

test("Bawwab passes the official conformance suite", async (t) => {
  const fixture = await startPythonServer(t, "fixture.py");
  const { url, admin } = await startBawwab(t);
  await connectServer(admin, {
    slug: "fixture",
    endpoint: fixture.endpoint,
    policies: Object.fromEntries(HELD.map((tool) => [tool, "approve"])),
    otherwise: "read",
  });
  keepApproving(t, admin);

  /**
   * Each run is a new agent, since one that repeats a held call is given the earlier outcome.
   * @type {(t: TestContext, release: string, selection: string[]) => ReturnType<typeof runSuite>}
   */
  const run = async (t, release, selection) => {
    const { token } = await createAgent(admin, { grants: ["fixture.*"] });
    return runSuite(t, release, await startShim(t, `${url}/mcp/fixture`, token), selection);
  };

  for (const { release, revision } of RUNS) {
    await t.test(`${release}, on ${revision}`, async (t) => {
      fixture.calls.length = 0;
      const selection = release === NEXT ? ["--spec-version", revision] : [];
      const results = await run(t, release, ["--suite", "all", ...selection]);
      for (const scenario of await scenariosOf(release, revision)) {
        await t.test(scenario, (t) => judge(t, scenario, results.get(scenario)));
      }
      // Their scenarios would take a refusal at the door for the tool's own answer.
      assert.ok(fixture.calls.includes("test_simple_text"));
      assert.ok(fixture.calls.includes("test_error_handling"));
    });
  }

  await t.test(`${NEXT}, on extensions`, async (t) => {
    for (const scenario of await scenariosOf(NEXT, "extension")) {
      await t.test(scenario, async (t) => {
        const results = await run(t, NEXT, ["--scenario", scenario]);
        judge(t, scenario, results.get(scenario));
      });
    }
  });
});

/**
 * The person whom the suite's tasks wait for. The calls that it means to cancel are left waiting.
 * @param {TestContext} t
 * @param {Admin} admin
 */
function keepApproving(t, admin) {
  let working = true;
  const work = async () => {
    while (working) {
      for (const approval of await pending(admin)) {
        const { seconds, label } = approval.arguments;
        const cancelled = seconds === 60 || label === "capability-meta-opt";
        if (!cancelled) await approve(admin, approval);
      }
      await sleep(100);
    }
  };
  const done = work();
  defer(t, () => {
    working = false;
    return done;
  });
}

/**
 * Only the expected checks may fail. What the suite merely recommends, or skips, is printed.
 * @param {TestContext} t
 * @param {string} scenario
 * @param {Check[] | undefined} checks
 */
function judge(t, scenario, checks) {
  assert.ok(checks?.length, "The scenario did not run.");
  const notes = new Set();
  const failures = [];
  const unmet = [];
  for (const { id, status, errorMessage, description, details } of checks) {
    const reason = EXPECTED_FAILURES[scenario] ?? EXPECTED_FAILURES[`${scenario}:${id}`];
    const message = errorMessage ?? details?.note ?? details?.message ?? description;
    if (reason && (status === "FAILURE" || status === "WARNING")) {
      unmet.push(scenario, `${scenario}:${id}`);
      notes.add(`Fails as expected. ${reason}`);
    } else if (status === "FAILURE") {
      failures.push(`${id}: ${message}`);
    } else if (status === "WARNING" || status === "SKIPPED") {
      notes.add(`${status}: ${message}`);
    }
  }
  notes.forEach((note) => t.diagnostic(note));
  assert.deepEqual(failures, []);

  for (const entry of Object.keys(EXPECTED_FAILURES)) {
    if (entry.split(":")[0] !== scenario) continue;
    assert.ok(unmet.includes(entry), `${entry} passes. Take it out of expected-failures.js.`);
  }
}
