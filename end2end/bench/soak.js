// Whether memory stays flat while reads go on for minutes, on SQLite.
// A wrong answer fails the run, and so does a record with too few or too many calls.

import assert from "node:assert/strict";
import { test } from "node:test";
import { startBawwab } from "../support/bawwab.js";
import { memory } from "../support/memory.js";
import { setting } from "../support/setting.js";
import { newStore, sql } from "../support/store.js";
import { connectEcho, startEcho } from "./support/echo.js";
import { CALLERS, load } from "./support/load.js";
import { printTable } from "./support/table.js";
import { atMost, judge } from "./support/targets.js";

const SECONDS = setting("BENCH_SOAK_SECONDS", 600);
// wrk and Node keep something for each call of a load, so no load is longer than this.
const SLICE_SECONDS = 10;
const MOST_GROWTH = 1.1;
const MOST_MB = 100;

test(`${CALLERS} callers of reads for ${SECONDS} s`, async (t) => {
  const echo = await startEcho(t);
  const bawwab = await startBawwab(t, [], {}, { store: await newStore(t, "SQLite") });
  const target = await connectEcho(bawwab, echo);

  const minutes = [];
  let [answered, slices] = [0, 0];
  for (const length of split(SECONDS, 60)) {
    let perSecond = 0;
    for (const seconds of split(length, SLICE_SECONDS)) {
      const slice = await load(target, CALLERS, seconds);
      assert.equal(slice.wrong, 0);
      perSecond += (slice.perSecond * seconds) / length;
      answered += slice.keys.length;
      slices += 1;
    }
    minutes.push({ perSecond, mb: await memory(bawwab.pid, "VmRSS") });
  }

  const rows = minutes.map(({ perSecond, mb }, at) => [at + 1, perSecond, mb]);
  printTable(["Minute", "Reads/s", "Resident MB at its end"], rows);
  const [first, ...later] = minutes.map(({ mb }) => mb);
  const [last, peak] = [later.at(-1), await memory(bawwab.pid, "VmHWM")];
  printTable(
    [`${SECONDS} s`, "MB", "Target", "Met"],
    [
      ["Peak", peak, ...judge("Peak MB", atMost(MOST_MB), peak)],
      [
        "Last minute",
        last,
        ...judge("MB in the last minute", atMost(MOST_GROWTH, "the first"), last, first),
      ],
    ],
  );

  // When a slice ends, each caller may leave a call whose answer it never reads.
  const most = answered + slices * CALLERS;
  const ended = "SELECT COUNT(*) FROM calls WHERE ended_at IS NOT NULL";
  const recorded = Number(await sql(bawwab.store, ended));
  const counts = `${answered} answered calls have ${recorded} records.`;
  assert.ok(answered > 0 && recorded >= answered && recorded <= most, counts);
  t.diagnostic(counts);
});

/**
 * Parts of that size, and then what is left.
 * @param {number} whole
 * @param {number} size
 */
function* split(whole, size) {
  for (let left = whole; left > 0; left -= size) yield Math.min(left, size);
}
