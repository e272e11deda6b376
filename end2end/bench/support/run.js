// Runs the bench files that it is given, one at a time, and ends with one table of their targets.
// It fails unless every target was measured and met.

import assert from "node:assert/strict";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { run } from "node:test";
import { spec } from "node:test/reporters";
import { printTable } from "./table.js";

/** @import { Verdict } from "./targets.js" */

const files = process.argv.slice(2);
assert.ok(files.length > 0, "Name at least one file of end2end/bench.");

const folder = await mkdtemp(join(tmpdir(), "bawwab-"));
const kept = (process.env.BENCH_VERDICTS = join(folder, "verdicts.jsonl"));
await writeFile(kept, "");

/** @type {Verdict[]} A test that fails may not have reached its targets. */
const failures = [];
const tests = run({ files, concurrency: 1 }).on("test:fail", ({ file = "", name, nesting }) => {
  if (nesting > 0) return;
  failures.push({ bench: basename(file, ".js"), name: `Failed: ${name}`, met: "not measured" });
});
await pipeline(tests, new spec(), process.stdout, { end: false });

const lines = (await readFile(kept, "utf8")).split("\n").filter(Boolean);
await rm(folder, { recursive: true });
/** @type {Verdict[]} */
const verdicts = [...lines.map((line) => JSON.parse(line)), ...failures];
printTable(
  ["Bench", "Measurement", "Figure", "Target", "Met"],
  verdicts.map(({ bench, name, figure, target, met }) => [bench, name, figure, target, met]),
);
const count = (/** @type {Verdict["met"]} */ met) => verdicts.filter((it) => it.met === met).length;
console.log(`${count("yes")} met, ${count("NO")} missed, ${count("not measured")} not measured.`);
process.exitCode = count("yes") === verdicts.length ? 0 : 1;
