// Calls through Bawwab beside calls through nginx, which only passes them on. The contenders take
// turns in each round. A call that is missing from the record fails the run.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setting } from "../support/setting.js";
import { postgresUrl, psql } from "../support/store.js";
import { startAgentgateway } from "./support/agentgateway.js";
import { startForAgent, startForPerson } from "./support/contenders.js";
import { startEcho, startPassThrough } from "./support/echo.js";
import { CALLERS } from "./support/load.js";
import { takeTurn } from "./support/measure.js";
import { format, printTable } from "./support/table.js";
import { atLeast, atMost, judge } from "./support/targets.js";
import { median } from "./support/timing.js";

/** @import { Target } from "./support/load.js" */
/** @import { Entry, Figures } from "./support/measure.js" */
/** @import { Goal } from "./support/targets.js" */
/** @typedef {Record<string, Figures>} Round By the contender's name. */

const ROUNDS = setting("BENCH_ROUNDS", 5);
// Shorter than elsewhere, since each round has a dozen loads.
const SECONDS = setting("BENCH_SECONDS", 3);
const LARGE_KB = 100;

const [NGINX, SQLITE, POSTGRES] = ["nginx", "Bawwab on SQLite", "Bawwab on PostgreSQL"];
const [PERSON, PEER] = ["Bawwab, a person under a policy", "agentgateway"];
/** @param {string} name */
const large = (name) => `${name}, ${LARGE_KB} KB`;

test("calls to an MCP server that answers at once", async (t) => {
  const fsync = await psql(postgresUrl(), "SHOW fsync");
  assert.equal(fsync, "on", "Run this under `.ci/with-postgres --fsync`, as `make bench` does.");
  const entries = listEntries(await startEcho(t), await startEcho(t, LARGE_KB));

  /** @type {Round[]} */
  const rounds = Array.from({ length: ROUNDS }, () => ({}));
  for (const round of rounds) {
    for (const entry of entries) round[entry.name] = await takeTurn(t, entry, SECONDS);
  }
  printFigures(rounds);
  printTargets(rounds);
});

/**
 * Those that are compared run close together, since a machine's speed drifts.
 * @type {(echo: Target, largeEcho: Target) => Entry[]}
 */
function listEntries(echo, largeEcho) {
  const binary = process.env.BENCH_AGENTGATEWAY;
  /** @type {(name: string, server: Target, loads: Entry["loads"]) => Entry[]} */
  const peer = (name, server, loads) =>
    binary ? [{ name, loads, start: (t) => startAgentgateway(t, binary, server) }] : [];
  /** @type {Entry["loads"][]} */
  const [reads, both, all] = [["reads"], ["reads", "alone"], ["reads", "alone", "writes"]];
  return [
    { name: "Direct", loads: both, start: () => echo },
    {
      name: POSTGRES,
      loads: ["reads", "writes"],
      start: (t) => startForAgent(t, echo, "PostgreSQL"),
    },
    { name: NGINX, loads: both, start: (t) => startPassThrough(t, echo) },
    { name: PERSON, loads: reads, start: (t) => startForPerson(t, echo) },
    { name: SQLITE, loads: all, start: (t) => startForAgent(t, echo, "SQLite") },
    ...peer(PEER, echo, both),
    ...peer(large(PEER), largeEcho, reads),
    { name: large(NGINX), loads: reads, start: (t) => startPassThrough(t, largeEcho) },
    { name: large(SQLITE), loads: reads, start: (t) => startForAgent(t, largeEcho, "SQLite") },
  ];
}

/** @param {Round[]} rounds */
function printFigures(rounds) {
  const rows = Object.keys(rounds[0]).map((name) => [
    name,
    medianOfAll(figures(rounds, name, "reads")),
    medianOfAll(ratios(rounds, name, "reads", name.endsWith(large("")) ? large(NGINX) : NGINX)),
    medianOfAll(figures(rounds, name, "catchUpSeconds")),
    medianOfAll(figures(rounds, name, "writes")),
    medianOfAll(figures(rounds, name, "medianMs")),
    medianOfAll(ratios(rounds, name, "medianMs", NGINX)),
    medianOfAll(figures(rounds, name, "peakMb")),
    wrongAnswers(rounds, name),
  ]);
  const rates = [`Reads/s, ${CALLERS} callers`, "Of nginx", "Catching up, s", "Writes/s"];
  const latency = ["Median ms, one caller", "Of nginx"];
  printTable(
    [`Median of ${ROUNDS}, ${SECONDS} s each`, ...rates, ...latency, "Peak MB", "Wrong"],
    rows,
  );
}

/** @param {Round[]} rounds */
function printTargets(rounds) {
  /** @type {(name: string, base: string) => number[]} */
  const rates = (name, base) => ratios(rounds, name, "reads", base);
  const latencies = ratios(rounds, SQLITE, "medianMs", NGINX);
  /** @type {[string, number[], Goal][]} */
  const targets = [
    ["Reads/s on SQLite", rates(SQLITE, NGINX), atLeast(0.4, "nginx")],
    ["Reads/s on PostgreSQL", rates(POSTGRES, NGINX), atLeast(0.3, "nginx")],
    ["Median latency, one caller", latencies, atMost(2.5, "nginx")],
    ["Peak MB on SQLite", figures(rounds, SQLITE, "peakMb"), atMost(60)],
    ["Peak MB on PostgreSQL", figures(rounds, POSTGRES, "peakMb"), atMost(60)],
    [`Reads/s of ${LARGE_KB} KB`, rates(large(SQLITE), large(NGINX)), atLeast(0.17, "nginx")],
    ["A person's reads/s under a policy", rates(PERSON, SQLITE), atLeast(0.9, "the plain rate")],
    ["Bytes stored for each small call", figures(rounds, SQLITE, "bytes"), atMost(900)],
  ];
  const rows = targets.map(([name, values, goal]) => {
    const figure = medianOfAll(values);
    return [name, values.map(format).join("  "), figure, ...judge(name, goal, figure)];
  });
  // nginx's count too, since they would lower the rate that Bawwab is compared with.
  const judged = Object.keys(rounds[0]).filter((name) => !name.startsWith(PEER));
  const wrong = sum(judged.map((name) => wrongAnswers(rounds, name)));
  rows.push(["Wrong answers, in all", "", wrong, ...judge("Wrong answers", atMost(0), wrong)]);
  printTable(["Measurement", "Each round", "Median", "Target", "Met"], rows);
}

/** @param {number[]} values Their median is given only if every round measured one. */
const medianOfAll = (values) => (values.some(Number.isNaN) ? undefined : median(values));

/** @type {(rounds: Round[], name: string, figure: keyof Figures) => number[]} */
const figures = (rounds, name, figure) => rounds.map((round) => round[name][figure] ?? NaN);

/**
 * Each is of two figures from the same round.
 * @type {(rounds: Round[], name: string, figure: keyof Figures, base: string) => number[]}
 */
function ratios(rounds, name, figure, base) {
  const bases = figures(rounds, base, figure);
  return figures(rounds, name, figure).map((value, at) => value / bases[at]);
}

/** @type {(rounds: Round[], name: string) => number} */
const wrongAnswers = (rounds, name) => sum(figures(rounds, name, "wrong"));

/** @param {number[]} values */
const sum = (values) => values.reduce((total, value) => total + value, 0);
