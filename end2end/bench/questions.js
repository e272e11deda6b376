// Searching, exporting and simulating a large record, beside one of a tenth its size.
// A wrong answer fails the run.

import assert from "node:assert/strict";
import { createWriteStream } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { test } from "node:test";
import { serve, startBawwab } from "../support/bawwab.js";
import { newFolder } from "../support/folder.js";
import { memory } from "../support/memory.js";
import { run } from "../support/process.js";
import { setting } from "../support/setting.js";
import { newStore, sql } from "../support/store.js";
import { measureCommand } from "./support/command.js";
import { DATABASES } from "./support/databases.js";
import { connectEcho, startEcho } from "./support/echo.js";
import { CALLS_PER_RUN, DAY, RARE_VALUE, historyOf } from "./support/history.js";
import { CALLERS, firstCall, load } from "./support/load.js";
import { recordHistory } from "./support/past.js";
import { assertFinds, firstPages, rareSearch } from "./support/searches.js";
import { assertSimulates, trialsOf } from "./support/simulations.js";
import { format, printTable } from "./support/table.js";
import { atLeast, atMost, judge } from "./support/targets.js";
import { medians, timed } from "./support/timing.js";

/** @import { TestContext } from "node:test" */
/** @import { Database } from "../support/store.js" */
/** @import { Past } from "./support/past.js" */
/** @import { Goal } from "./support/targets.js" */
/** @typedef {Awaited<ReturnType<typeof start>>} Server */

const CALLS = setting("BENCH_CALLS", 5_000_000);
const SIZES = [CALLS / 10, CALLS];
const [WARM_UPS, TIMINGS, GREPS] = [5, 15, 3];
const [PAGE_GOAL, MEMORY_GOAL] = [atMost(2), atMost(1.5)];
const [SEARCH_GOAL, SIMULATION_GOAL] = [atLeast(20), atLeast(10)];

assert.equal(CALLS % (10 * CALLS_PER_RUN), 0, "BENCH_CALLS must be a multiple of 200.");

for (const database of DATABASES) {
  test(`questions to a large record on ${database}`, async (t) => {
    // Before there is a large record whose upkeep could slow the door.
    let door = NaN;
    await t.test("the door", async (t) => void (door = await measureDoor(t, database)));

    /** @type {Past[]} */
    const pasts = [];
    const end = Date.now() - DAY / 24;
    for (const size of SIZES) pasts.push(await prepare(t, database, size, end));

    await t.test("first pages", (t) => timePages(t, pasts));
    await t.test("a rare value", (t) => timeRareValue(t, pasts));
    await t.test("simulations", (t) => timeSimulations(t, pasts, door));
    await t.test("audit verify", { skip: !process.env.BENCH_VERIFY }, () => timeVerify(pasts));
  });
}

/** @type {(t: TestContext, database: Database) => Promise<number>} Reads per second. */
async function measureDoor(t, database) {
  const asShipped = { BAWWAB_LOG_LEVEL: "info" };
  const echo = await startEcho(t);
  const bawwab = await startBawwab(t, [], asShipped, { store: await newStore(t, database) });
  const target = await connectEcho(bawwab, echo);
  await firstCall(target);
  await load(target, CALLERS, 1);
  const { perSecond, wrong } = await load(target, CALLERS);
  assert.equal(wrong, 0);
  printTable([database, `Reads/s, ${CALLERS} callers`], [["The door", perSecond]]);
  return perSecond;
}

/** @type {(t: TestContext, database: Database, size: number, end: number) => Promise<Past>} */
async function prepare(t, database, size, end) {
  const began = performance.now();
  const past = await recordHistory(t, database, historyOf(size, end));
  console.log(`Wrote ${format(size)} calls in ${format((performance.now() - began) / 1000)} s.`);
  // Any command that migrates logs the backlog as a server would, and this one does little else.
  const recover = ["recover", "--email", "admin@example.com"];
  const { seconds, peakMb } = await measureCommand(past.store, recover);
  const row = [size, seconds, size / seconds, peakMb];
  printTable(["Calls logged at the first start", "Seconds", "Calls/s", "Peak MB"], [row]);
  // PostgreSQL would do this by itself, in the middle of a measurement.
  if (past.store.database) await sql(past.store, "VACUUM ANALYZE");
  return past;
}

/** @type {(t: TestContext, pasts: Past[]) => Promise<void>} */
async function timePages(t, pasts) {
  const servers = await Promise.all(pasts.map((past) => start(t, past)));
  const pages = pasts.map(firstPages);
  const rows = [];
  for (const name of Object.keys(pages[0])) {
    /** @param {number} at */
    const ask = (at) => timed(() => assertFinds(servers[at].admin, pages[at][name]));
    await medians([0, 1], WARM_UPS, ask);
    const found = pages.map((it) => it[name].ids.length).join(", ");
    const times = await medians([0, 1], TIMINGS, ask);
    rows.push([name, found, ...compare(`Times slower: ${name}`, servers, times, PAGE_GOAL)]);
  }
  printTable([`First page, median of ${TIMINGS}`, "Found", ...headings("ms")], rows);
  await printPeaks("Searching", servers);
}

/** @type {(t: TestContext, pasts: Past[]) => Promise<void>} */
async function timeRareValue(t, pasts) {
  const servers = await Promise.all(pasts.map((past) => start(t, past)));
  const file = join(await newFolder(t), "calls.jsonl");
  for (const [at, server] of servers.entries()) {
    const seconds = (await timed(() => exportCalls(server, file))) / 1000;
    assert.equal(parseInt((await run("wc", ["-l", file])).stdout), SIZES[at]);
    printTable(
      ["Calls exported", "Seconds", "Calls/s"],
      [[SIZES[at], seconds, SIZES[at] / seconds]],
    );
  }
  await printPeaks("Exporting", servers);

  const search = rareSearch(pasts[1]);
  assert.equal(search.ids.length, 1);
  const grep = async () => {
    // It is fastest in this locale.
    const env = { ...process.env, LC_ALL: "C" };
    const { stdout } = await run("grep", ["-F", RARE_VALUE, file], { env });
    assert.equal(JSON.parse(stdout).id, search.ids[0]);
  };
  const [grepMs] = await medians([grep], GREPS, timed);
  const [searchMs] = await medians([() => assertFinds(servers[1].admin, search)], TIMINGS, timed);
  printTable(
    ["A rare value", "ms, search", "ms, grep -F", "Ratio", "Target", "Met"],
    [
      [
        `${format(CALLS)} calls`,
        ...compare("Times faster than grep", servers, [searchMs, grepMs], SEARCH_GOAL),
      ],
    ],
  );
}

/** @type {(server: Server, file: string) => Promise<void>} */
async function exportCalls({ url, admin }, file) {
  const { status, body } = await fetch(`${url}/v1/calls/export`, { headers: admin.headers });
  assert.ok(status === 200 && body, `The export answered ${status}.`);
  await pipeline(body, createWriteStream(file));
}

/** @type {(t: TestContext, pasts: Past[], door: number) => Promise<void>} */
async function timeSimulations(t, pasts, door) {
  const servers = await Promise.all(pasts.map((past) => start(t, past)));
  const [small, large] = pasts.map(trialsOf);
  for (const name of Object.keys(large)) {
    await assertSimulates(servers[0].admin, small[name]);
    const ms = await timed(() => assertSimulates(servers[1].admin, large[name]));
    printTable(
      ["Simulation", "Calls/s, the door", "Calls/s, simulated", "Ratio", "Target", "Met"],
      [
        [
          name,
          ...compare(
            `Times the door's rate: ${name}`,
            servers,
            [door, (CALLS / ms) * 1000],
            SIMULATION_GOAL,
          ),
        ],
      ],
    );
  }
  await printPeaks("Simulating", servers);
}

/** @param {Past[]} pasts */
async function timeVerify(pasts) {
  for (const { store, history } of pasts) {
    const { seconds, peakMb, printed } = await measureCommand(store, ["audit", "verify"]);
    assert.match(printed, new RegExp(`\\b${history.size} calls`));
    printTable(["Calls verified", "Seconds", "Peak MB"], [[history.size, seconds, peakMb]]);
  }
}

/**
 * A new server, whose peak memory is that of one kind of work.
 * @param {TestContext} t
 * @param {Past} past
 */
async function start(t, { store, adminAt }) {
  const { url, pid } = await serve(t, [], {}, { store });
  return { url, pid, admin: adminAt(url), database: store.database ? "PostgreSQL" : "SQLite" };
}

/** @type {(work: string, servers: Server[]) => Promise<void>} */
async function printPeaks(work, servers) {
  const peaks = await Promise.all(servers.map(({ pid }) => memory(pid, "VmHWM")));
  printTable(
    ["Peak memory", ...headings("MB")],
    [[work, ...compare(`Times the memory: ${work}`, servers, peaks, MEMORY_GOAL)]],
  );
}

/** @type {(name: string, servers: Server[], figures: number[], goal: Goal) => (string | number)[]} */
function compare(name, [{ database }], [base, figure], goal) {
  return [base, figure, figure / base, ...judge(`${database}. ${name}`, goal, figure / base)];
}

/** @param {string} unit */
function headings(unit) {
  return [...SIZES.map((size) => `${unit}, ${format(size)} calls`), "Ratio", "Target", "Met"];
}
