// One contender's turn: it starts, takes its loads and stops, so that its background work never
// takes another's time.

import assert from "node:assert/strict";
import { memory } from "../../support/memory.js";
import { CALLERS, firstCall, load } from "./load.js";
import { assertRecorded, bytesInUse, catchUp } from "./record.js";

/** @import { TestContext } from "node:test" */
/** @import { Target } from "./load.js" */

/**
 * @typedef {Target & {bawwab?: import("./record.js").Bawwab}} Contender
 * @typedef {"reads" | "alone" | "writes"} Kind
 *
 * @typedef {object} Entry
 * @property {string} name
 * @property {(t: TestContext) => Contender | Promise<Contender>} start
 * @property {Kind[]} loads In order. The first also warms it up.
 *
 * @typedef {object} Figures
 * @property {number} [reads] Per second, as are `writes`.
 * @property {number} [writes]
 * @property {number} [catchUpSeconds] After the reads. Their rate includes these.
 * @property {number} [medianMs] Of one caller.
 * @property {number} [peakMb]
 * @property {number} [bytes] That each read added to SQLite.
 * @property {number} wrong
 */

const WARM_UP_SECONDS = 1;

/**
 * @param {TestContext} t
 * @param {Entry} entry
 * @param {number} seconds Of each load.
 * @returns {Promise<Figures>}
 */
export async function takeTurn(t, { name, start, loads }, seconds) {
  /** @type {Figures | undefined} */
  let figures;
  await t.test(name, async (t) => void (figures = await measure(await start(t), loads, seconds)));
  assert.ok(figures, `${name} could not be measured.`);
  return figures;
}

/** @type {(contender: Contender, kinds: Kind[], seconds: number) => Promise<Figures>} */
async function measure(contender, kinds, seconds) {
  await firstCall(contender);
  const warmUp = await loadAndCatchUp(contender, kinds[0], WARM_UP_SECONDS);
  /** @type {Partial<Record<Kind, typeof warmUp>>} */
  const loads = {};
  for (const kind of kinds) loads[kind] = await loadAndCatchUp(contender, kind, seconds);
  // Before the record is read back, which is no part of the load.
  const peakMb = contender.pid && (await memory(contender.pid, "VmHWM"));

  const all = [warmUp, ...Object.values(loads)];
  const answered = all.flatMap(({ keys }) => keys);
  if (contender.bawwab) await assertRecorded(contender.bawwab, answered);
  return {
    reads: loads.reads?.perSecond,
    writes: loads.writes?.perSecond,
    catchUpSeconds: loads.reads?.catchUpSeconds,
    medianMs: loads.alone?.medianMs,
    peakMb,
    bytes: loads.reads?.bytes,
    wrong: all.reduce((sum, { wrong }) => sum + wrong, 0),
  };
}

/**
 * Bawwab's rate includes the time that it then needs to log and index the calls.
 * @param {Contender} contender
 * @param {Kind} kind
 * @param {number} seconds
 */
async function loadAndCatchUp({ bawwab, ...target }, kind, seconds) {
  const tool = kind === "writes" ? target.tool.replace(/read$/, "write") : target.tool;
  const sqlite = bawwab && !bawwab.store.database ? bawwab.store : undefined;
  const before = sqlite ? await bytesInUse(sqlite) : 0;
  const made = await load({ ...target, tool }, kind === "alone" ? 1 : CALLERS, seconds);
  const catchUpSeconds = bawwab && (await catchUp(bawwab));
  return {
    ...made,
    catchUpSeconds,
    perSecond: made.keys.length / (made.seconds + (catchUpSeconds ?? 0)),
    bytes: sqlite && ((await bytesInUse(sqlite)) - before) / made.keys.length,
  };
}
