// Two gateways that are written in Python, beside nginx and Bawwab. One round tells them apart.

import { test } from "node:test";
import { startForAgent } from "./support/contenders.js";
import { startEcho, startPassThrough } from "./support/echo.js";
import { CALLERS, SECONDS } from "./support/load.js";
import { takeTurn } from "./support/measure.js";
import { startContextForge, startFastMcp } from "./support/peers.js";
import { printTable } from "./support/table.js";

/** @import { Entry } from "./support/measure.js" */

test("calls through other gateways", async (t) => {
  const echo = await startEcho(t);
  /** @type {Record<string, Entry["start"]>} */
  const contenders = {
    nginx: (t) => startPassThrough(t, echo),
    "Bawwab on SQLite": (t) => startForAgent(t, echo, "SQLite"),
    fastmcp: (t) => startFastMcp(t, echo),
    ContextForge: (t) => startContextForge(t, echo),
  };
  const results = [];
  for (const [name, start] of Object.entries(contenders)) {
    // One caller goes first, since many leave a slow gateway with a backlog.
    const figures = await takeTurn(t, { name, start, loads: ["alone", "reads"] }, SECONDS);
    results.push({ name, ...figures });
  }

  const nginx = Number(results[0].reads);
  printTable(
    [
      `${SECONDS} s each`,
      `Reads/s, ${CALLERS} callers`,
      "Of nginx",
      "Median ms, one caller",
      "Peak MB",
      "Wrong",
    ],
    results.map((it) => [
      it.name,
      it.reads,
      Number(it.reads) / nginx,
      it.medianMs,
      it.peakMb,
      it.wrong,
    ]),
  );
});
