// Calls through Bawwab beside calls made directly and through other gateways, one at a time.
// A missed target is reported. A call that is missing from the record fails the run.

import assert from "node:assert/strict";
import { test } from "node:test";
import { startBawwab } from "../support/bawwab.js";
import { memory } from "../support/memory.js";
import { newStore, postgresUrl, psql } from "../support/store.js";
import { connectEcho, startEcho, startPassThrough } from "./support/echo.js";
import { CALLERS, SECONDS, firstCall, load } from "./support/load.js";
import { startContextForge, startFastMcp } from "./support/peers.js";
import { assertRecorded } from "./support/record.js";
import { atLeast, atMost, format, printTable, verdict } from "./support/table.js";

/** @import { TestContext } from "node:test" */
/** @import { Database } from "../support/store.js" */
/** @import { Target } from "./support/load.js" */
/** @import { Goal } from "./support/table.js" */

/**
 * @typedef {object} Figures
 * @property {number} [reads] Per second, as are `writes`.
 * @property {number} [writes]
 * @property {number} [medianMs]
 * @property {number} [peakMb]
 * @property {number} [wrong]
 */

const WARM_UP_SECONDS = 1;

test("calls to an MCP server that answers at once", async (t) => {
  const fsync = await psql(postgresUrl(), "SHOW fsync");
  assert.equal(fsync, "on", "Run this under `.ci/with-postgres --fsync`, as `make bench` does.");
  const echo = await startEcho(t);

  /** @type {(name: string, measure: (t: TestContext) => Promise<Figures>) => Promise<Figures>} */
  const enter = async (name, measure) => {
    let figures = {};
    await t.test(name, async (t) => void (figures = await measure(t)));
    return figures;
  };

  // Each is stopped before the next starts, so that no backlog takes another's time.
  report({
    direct: await enter("direct", () => measure(echo)),
    nginx: await enter("nginx", async (t) => measure(await startPassThrough(t, echo))),
    sqlite: await enter("sqlite", (t) => measureBawwab(t, echo, "SQLite")),
    postgres: await enter("postgres", (t) => measureBawwab(t, echo, "PostgreSQL")),
    fastmcp: await enter("fastmcp", async (t) => measure(await startFastMcp(t, echo))),
    forge: await enter("contextforge", async (t) => measure(await startContextForge(t, echo))),
  });
});

/**
 * @param {TestContext} t
 * @param {Target} echo
 * @param {Database} database
 */
async function measureBawwab(t, echo, database) {
  // The tests' quieter level would spare each call its span.
  const asShipped = { BAWWAB_LOG_LEVEL: "info" };
  const bawwab = await startBawwab(t, [], asShipped, { store: await newStore(t, database) });
  const { keys, ...figures } = await measure(await connectEcho(bawwab, echo), "echo__write");
  await assertRecorded(bawwab.admin, keys);
  t.diagnostic(`Each of ${keys.length} answered calls has its steps.`);
  return figures;
}

/**
 * @param {Target} target
 * @param {string} [writingTool]
 */
async function measure(target, writingTool) {
  await firstCall(target);
  const warmUp = await load(target, 1, WARM_UP_SECONDS);
  const alone = await load(target, 1);
  const reads = await load(target, CALLERS);
  const writes = writingTool ? await load({ ...target, tool: writingTool }, CALLERS) : undefined;
  const loads = [warmUp, alone, reads, ...(writes ? [writes] : [])];
  return {
    medianMs: alone.medianMs,
    reads: reads.perSecond,
    writes: writes?.perSecond,
    peakMb: target.pid && (await memory(target.pid, "VmHWM")),
    wrong: loads.reduce((sum, { wrong }) => sum + wrong, 0),
    keys: loads.flatMap(({ keys }) => keys),
  };
}

/** @param {Record<string, Figures>} figures */
function report({ direct, nginx, fastmcp, forge, sqlite, postgres }) {
  /** @param {keyof Figures} name */
  const all = (name) => [direct, nginx, fastmcp, forge, sqlite].map((it) => it[name]);
  /** @param {number | undefined} value */
  const onlyBawwab = (value) => [undefined, undefined, undefined, undefined, value];
  const [reads, writes] = ["Reads", "Writes"].map((kind) => `${kind}/s, ${CALLERS} callers`);
  const ofReads = "SQLite reads";

  const contenders = ["Direct", "nginx", "fastmcp", "ContextForge", "Bawwab"];
  const rows = [
    row(reads, all("reads"), atLeast(0.3, "nginx"), nginx.reads),
    row("Median ms, 1 caller", all("medianMs"), atMost(3, "nginx"), nginx.medianMs),
    row(writes, onlyBawwab(sqlite.writes), atLeast(0.6, ofReads), sqlite.reads),
    row("Reads/s, PostgreSQL", onlyBawwab(postgres.reads), atLeast(0.5, ofReads), sqlite.reads),
    row(
      "Writes/s, PostgreSQL",
      onlyBawwab(postgres.writes),
      atLeast(0.6, "its reads"),
      postgres.reads,
    ),
    row("Peak MB", all("peakMb"), atMost(100)),
    row("Peak MB, PostgreSQL", onlyBawwab(postgres.peakMb), atMost(100)),
    row("Wrong answers", all("wrong"), atMost(0)),
    row("Wrong, PostgreSQL", onlyBawwab(postgres.wrong), atMost(0)),
  ];
  printTable([`${SECONDS} s each`, ...contenders, "Target", "Met"], rows);
}

/**
 * @param {string} name
 * @param {(number | undefined)[]} values The last is Bawwab's.
 * @param {Goal} goal
 * @param {number} [base] The figure that the goal is a multiple of.
 */
function row(name, values, goal, base) {
  const cells = values.map((it) => (it && base ? `${format(it)} (${format(it / base)}×)` : it));
  return [name, ...cells, ...verdict(goal, values.at(-1), base)];
}
