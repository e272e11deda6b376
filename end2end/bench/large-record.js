// Every page and list with a large record beside one of a tenth its size, and calls during a purge.

import assert from "node:assert/strict";
import { test } from "node:test";
import { runBawwab, startDemo } from "../support/bawwab.js";
import { acceptWithoutBrowser } from "../support/console.js";
import { until } from "../support/lifetime.js";
import { everyPage, thingsOfDemo } from "../support/pages.js";
import { setting } from "../support/setting.js";
import { newStore, sql } from "../support/store.js";
import { connectEcho, startEcho } from "./support/echo.js";
import { everyList } from "./support/lists.js";
import { CALLERS, firstCall, load } from "./support/load.js";
import { STEPS_PER_PENDING, multiply } from "./support/multiply.js";
import { format, printTable } from "./support/table.js";
import { atMost, judge } from "./support/targets.js";
import { medians, timed } from "./support/timing.js";

/** @import { TestContext } from "node:test" */
/** @import { Database } from "../support/store.js" */
/** @typedef {{url: string, cookie: string}} Request */

const STEPS = setting("BENCH_STEPS", 5_000_000);
const [WARM_UPS, TIMINGS] = [10, 15];
const MOST_RATIO = 2;
const LONGEST_WAIT_MS = 300_000;
const PAUSE_MS = 500;

assert.equal(STEPS % (10 * STEPS_PER_PENDING), 0, "BENCH_STEPS must be a multiple of 5000.");

/** @type {(what: string, isDone: () => Promise<boolean>) => Promise<unknown>} */
const untilAtLength = (what, isDone) => until(what, isDone, LONGEST_WAIT_MS, PAUSE_MS);

for (const database of /** @type {const} */ (["SQLite", "PostgreSQL"])) {
  test(`pages and lists with a large record on ${database}`, (t) => timePages(t, database));
  test(`reads during a purge on ${database}`, (t) => timePurge(t, database));
}

/** @type {(t: TestContext, database: Database) => Promise<void>} */
async function timePages(t, database) {
  const small = await requestsTo(t, await startLarge(t, database, STEPS / 10, 1));
  const large = await requestsTo(t, await startLarge(t, database, STEPS, 1));

  /** @type {[string, number, number, number][]} */
  const rows = [];
  for (const name of Object.keys(small)) {
    const both = [small[name], large[name]];
    await medians(both, WARM_UPS, timeRequest);
    const [smallMs, largeMs] = await medians(both, TIMINGS, timeRequest);
    rows.push([name, smallMs, largeMs, largeMs / smallMs]);
  }
  const sizes = [STEPS / 10, STEPS].map((steps) => `ms, ${format(steps)} steps`);
  printTable([`${database}, median of ${TIMINGS}`, ...sizes, "Ratio"], rows);
  const [[name, , , ratio]] = rows.toSorted((one, other) => other[3] - one[3]);
  const worst = [
    name,
    ratio,
    ...judge(`${database}, times slower at worst: ${name}`, atMost(MOST_RATIO), ratio),
  ];
  printTable([`The worst of ${rows.length}`, "Ratio", "Target", "Met"], [worst]);
}

/** @type {(t: TestContext, database: Database) => Promise<void>} */
async function timePurge(t, database) {
  const { url, admin, store } = await startLarge(t, database, STEPS / 10, 25);
  const target = await connectEcho({ url, admin }, await startEcho(t));
  const dayAgo = (Date.now() - 86_400_000) * 1000;
  // Each call has two steps.
  const old = async () =>
    2 * Number(await sql(store, `SELECT COUNT(*) FROM calls WHERE ended_at < ${dayAgo}`));

  await firstCall(target);
  await load(target, CALLERS, 1);
  const without = await load(target, CALLERS);

  await admin.patch("/v1/settings", { retention_days: 1 });
  const all = STEPS / 10;
  await untilAtLength("the purge to reach the steps", async () => (await old()) < all);
  const [before, began] = [await old(), performance.now()];
  const during = await load(target, CALLERS);
  const [seconds, after] = [(performance.now() - began) / 1000, await old()];

  assert.ok(after > 0, "The purge ended first. Raise BENCH_STEPS or lower BENCH_SECONDS.");
  assert.equal(without.wrong + during.wrong, 0);
  const rows = [
    ["Without a purge", without.perSecond],
    [
      "During one",
      during.perSecond,
      during.perSecond / without.perSecond,
      (before - after) / seconds,
    ],
  ];
  printTable([database, `Reads/s, ${CALLERS} callers`, "Ratio", "Steps deleted/s"], rows);
}

/**
 * The demo, stopped, given a large record, and started again.
 * @param {TestContext} t
 * @param {Database} database
 * @param {number} steps
 * @param {number} hoursAgo
 */
async function startLarge(t, database, steps, hoursAgo) {
  const store = await newStore(t, database);
  /** @type {Awaited<ReturnType<typeof thingsOfDemo>> | undefined} */
  let things;
  let email = "";
  await t.test(`a demo to hold ${steps} steps`, async (t) => {
    const { admin } = await startDemo(t, store);
    things = await thingsOfDemo(t, admin);
    email = (await admin.get("/v1/session")).user.email;
  });
  assert.ok(things);
  const run = await multiply(store, things, steps, hoursAgo);
  // Any command that migrates seals and logs the record, and this one does little else.
  const sealingMs = await timed(() => runBawwab(store, ["recover", "--email", email], 0));
  t.diagnostic(
    `Sealed and logged ${format((steps / sealingMs) * 1000)} steps a second on ${database}.`,
  );
  if (store.database) await sql(store, "VACUUM ANALYZE");
  const demo = await startDemo(t, store);

  // A server tallies steps as they come. These came all at once.
  const isTallied = async () => (await sql(store, "SELECT tallied_until FROM tenants")) !== "0";
  await untilAtLength("the tally", isTallied);
  return { ...demo, store, things: { ...things, run } };
}

/**
 * By name: all that the admin can open, and the queue for a member who can decide nothing in it.
 * @param {TestContext} t
 * @param {Awaited<ReturnType<typeof startLarge>>} demo
 * @returns {Promise<Record<string, Request>>}
 */
async function requestsTo(t, { url, admin, inviteUrl, things }) {
  const { lists, untimed } = await everyList(admin, things);
  t.diagnostic(`The demo has nothing to ask these about: ${untimed.join(", ")}`);
  const member = await admin.post("/v1/users", { email: "member@example.com", roles: ["member"] });
  const queue = ["/", "/approvals", "/v1/session", "/v1/approvals?status=pending"];

  /** @type {(cookie: string, paths: string[][]) => [string, Request][]} */
  const as = (cookie, paths) => paths.map(([name, path]) => [name, { url: url + path, cookie }]);
  return Object.fromEntries([
    ...as(
      await acceptWithoutBrowser(url, inviteUrl),
      Object.entries({ ...everyPage(things), ...lists }),
    ),
    ...as(
      await acceptWithoutBrowser(url, member.invite_url),
      queue.map((path) => [`${path} as a member`, path]),
    ),
  ]);
}

/** @param {Request} request */
function timeRequest({ url, cookie }) {
  return timed(async () => {
    const response = await fetch(url, { headers: { cookie }, redirect: "manual" });
    await response.arrayBuffer();
    assert.equal(response.status, 200, url);
  });
}
